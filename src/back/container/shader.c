// Gathers the parts of a shader's container, in fxc's order.
#include "back/container/shader.h"

#include "back/container/description.h"
#include "back/container/root_signature.h"

enum {
    FEATURE_LEVEL_11_0_UAVS = 8
};

typedef struct Assembly {
    Env *env;
    const ContainerShader *shader;
    refract_d3d_shader description;
    Container container;
} Assembly;

static uint32_t features_of_resources(const ProgramLayout *layout, Stage stage, uint32_t model,
                                      uint32_t render_targets)
{
    uint32_t features = 0;
    uint32_t slots = render_targets;
    for (uint32_t i = 0; i < layout->global_count; i++) {
        const Binding *binding = &layout->bindings[i];
        if (!binding->is_bound)
            continue;
        const IrResourceType *type = layout_resource_at(layout->module, ir_global_ref(i));
        if (model < MODEL(5, 0) &&
            (type->kind == IR_RESOURCE_STRUCTURED_BUFFER || type->kind == IR_RESOURCE_RAW_BUFFER))
            features |= FEATURE_RAW_AND_STRUCTURED_IN_MODEL_4;
        if (binding->register_class != 'u')
            continue;
        if (stage != STAGE_PIXEL && stage != STAGE_COMPUTE)
            features |= FEATURE_UAVS_AT_EVERY_STAGE;
        // In model 5.1 a range counts as one slot, wherever it lies, if its first element is used.
        slots = model < MODEL(5, 1) ? binding->slot.number + binding->used_count
                                    : slots + binding->uses_first_element;
        if (slots > FEATURE_LEVEL_11_0_UAVS)
            features |= FEATURE_64_UAVS;
        if (type->flags & IR_RESOURCE_RASTERIZER_ORDERED)
            features |= FEATURE_RASTERIZER_ORDERED_VIEWS;
    }
    return features;
}

static uint32_t features_of_signature(const Signature *signature, bool is_before_rasterizer)
{
    uint32_t features = 0;
    for (uint32_t i = 0; i < signature->elements.count; i++) {
        const SignatureElement *element = &signature->elements.items[i];
        if (element->system_value == IR_SV_STENCIL_REF)
            features |= FEATURE_STENCIL_REF;
        if (is_before_rasterizer &&
            (element->system_value == IR_SV_LAYER || element->system_value == IR_SV_VIEWPORT))
            features |= FEATURE_LAYER_BEFORE_RASTERIZER;
    }
    return features;
}

static uint32_t features_of_signatures(const Signatures *signatures, Stage stage)
{
    return features_of_signature(&signatures->inputs, stage != STAGE_PIXEL) |
           features_of_signature(&signatures->outputs, stage != STAGE_GEOMETRY) |
           features_of_signature(&signatures->patch_constants, false);
}

// It counts as soon as it is declared, and has no element in the signature.
static bool declares_inner_coverage(const IrModule *module, const IrEntryPoint *entry)
{
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        if (ir_global(module, entry->inputs.items[i])->varying.system_value == IR_SV_INNER_COVERAGE)
            return true;
    }
    return false;
}

static void add_part(Assembly *assembly, uint32_t tag, Bytes bytes)
{
    VEC_PUSH(assembly->env->scratch, &assembly->container.parts, (ContainerPart){tag, bytes});
}

static void add_words(Assembly *assembly, uint32_t tag, const uint32_t *words, uint32_t count)
{
    Buffer out = {.arena = assembly->env->scratch};
    buffer_append_words(&out, words, count);
    add_part(assembly, tag, buffer_bytes(&out));
}

static void add_signature(Assembly *assembly, const Signature *signature, bool is_output,
                          uint32_t tag, uint32_t tag_with_precision)
{
    Arena *scratch = assembly->env->scratch;
    if (assembly->shader->features & FEATURE_MINIMUM_PRECISION)
        tag = tag_with_precision;
    const refract_d3d_signature *described = description_of_signature(
        assembly->env, scratch, signature, assembly->shader->entry->domain, is_output);
    add_part(assembly, tag, description_write_signature(scratch, described, tag));
}

static void add_interface(Assembly *assembly)
{
    const Signatures *signatures = assembly->shader->signatures;
    Stage stage = assembly->shader->entry->stage;
    if (!assembly->env->options->direct3d.strip_reflection) {
        Arena *scratch = assembly->env->scratch;
        description_add_resources(&assembly->description, assembly->shader->layout, scratch);
        add_part(assembly, TAG_RESOURCES,
                 description_write_resources(scratch, &assembly->description));
    }
    add_signature(assembly, &signatures->inputs, false, TAG_INPUTS, TAG_INPUTS_1);
    if (stage == STAGE_DOMAIN)
        add_signature(assembly, &signatures->patch_constants, false, TAG_PATCH_CONSTANTS,
                      TAG_PATCH_CONSTANTS_1);
    bool has_streams =
        stage == STAGE_GEOMETRY && d3d_model_of(&assembly->description) >= MODEL(5, 0);
    add_signature(assembly, &signatures->outputs, true, has_streams ? TAG_OUTPUTS_5 : TAG_OUTPUTS,
                  TAG_OUTPUTS_1);
    if (stage == STAGE_HULL)
        add_signature(assembly, &signatures->patch_constants, true, TAG_PATCH_CONSTANTS,
                      TAG_PATCH_CONSTANTS_1);
}

static void add_statistics(Assembly *assembly)
{
    bool is_model_4 = d3d_model_of(&assembly->description) < MODEL(5, 0);
    add_words(assembly, TAG_STATISTICS, assembly->shader->statistics,
              is_model_4 ? REFRACT_D3D_GS_INSTANCES : STAT_COUNT);
}

static void add_parts(Assembly *assembly)
{
    Env *env = assembly->env;
    const ContainerShader *shader = assembly->shader;
    Stage stage = shader->entry->stage;
    uint32_t model = d3d_model_of(&assembly->description);
    uint32_t features = features_of_signatures(shader->signatures, stage);
    uint32_t render_targets = stage == STAGE_PIXEL ? shader->signatures->outputs.register_count : 0;
    features |=
        shader->features | features_of_resources(shader->layout, stage, model, render_targets);
    if (declares_inner_coverage(shader->layout->module, shader->entry))
        features |= FEATURE_INNER_COVERAGE;
    if (stage == STAGE_COMPUTE)
        features &= ~(uint32_t)FEATURE_RAW_AND_STRUCTURED_IN_MODEL_4; // The stage implies it.

    // The level 9 profiles put their code first.
    bool is_level_9 = shader->layout->module->profile.variant != PROFILE_PLAIN;
    if (shader->level_9_code.data)
        add_part(assembly, TAG_LEVEL_9_CODE, shader->level_9_code);
    if (!is_level_9)
        add_interface(assembly);
    if (shader->linkage.data)
        add_part(assembly, TAG_LINKAGE, shader->linkage);
    // The other tag keeps runtimes that know only Direct3D 10 from loading the code.
    bool is_extended =
        model >= MODEL(5, 0) || stage == STAGE_COMPUTE ||
        (features & (FEATURE_MINIMUM_PRECISION | FEATURE_RAW_AND_STRUCTURED_IN_MODEL_4) &&
         !is_level_9);
    add_part(assembly, is_extended ? TAG_CODE_5 : TAG_CODE_4, shader->code);
    if (is_level_9) {
        add_statistics(assembly);
        add_interface(assembly);
    }
    if (features)
        add_words(assembly, TAG_FEATURES, (const uint32_t[]){features, 0}, 2);
    if (shader->entry->root_signature && model >= MODEL(5, 0))
        add_part(assembly, TAG_ROOT_SIGNATURE,
                 root_signature_compile_part(env, shader->entry, shader->layout));
    if (!is_level_9)
        add_statistics(assembly);
}

Bytes container_write_shader(Env *env, const ContainerShader *shader)
{
    ArenaMark mark = arena_mark(env->scratch);
    Assembly assembly = {
        .env = env,
        .shader = shader,
        .description = {.version = read_u32(shader->code.data),
                        .creator = "Refract " REFRACT_VERSION,
                        .compile_flags = env->options->direct3d.recorded_flags},
    };
    add_parts(&assembly);
    container_strip(&assembly.container, container_strip_flags(&env->options->direct3d));
    Bytes bytes = container_serialize(env->arena, &assembly.container);
    arena_release(env->scratch, mark);
    return bytes;
}
