// Checks the inputs and outputs of an entry point. DXIL is stricter than the language about the
// types of system values, and about which go together.
#include "back/dxil/checks.h"

#include "layout/varying.h"

enum {
    MAX_NAME_LENGTH = 64,

    FLOATS = 1 << IR_F32 | 1 << IR_F16 | 1 << IR_MIN_F16,
    UINTS = 1 << IR_U32 | 1 << IR_U16 | 1 << IR_MIN_U16,
};

// That of a value which has none here is checked well enough by the language.
typedef struct ValueType {
    uint32_t scalars;
    uint8_t columns;
    char name[8];
} ValueType;

static const ValueType value_types[] = {
    [DXIL_SEMANTIC_POSITION] = {FLOATS, 4, "float4"},
    [DXIL_SEMANTIC_BARYCENTRICS] = {FLOATS, 3, "float3"},
    [DXIL_SEMANTIC_VERTEX_ID] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_INSTANCE_ID] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_PRIMITIVE_ID] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_RENDER_TARGET_ARRAY_INDEX] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_VIEWPORT_ARRAY_INDEX] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_SAMPLE_INDEX] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_STENCIL_REF] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_SHADING_RATE] = {UINTS, 1, "uint"},
    [DXIL_SEMANTIC_COVERAGE] = {1 << IR_U32, 1, "uint"},
    [DXIL_SEMANTIC_IS_FRONT_FACE] = {1 << IR_BOOL | 1 << IR_U32 | 1 << IR_I32, 1, "bool"},
    [DXIL_SEMANTIC_CULL_PRIMITIVE] = {1 << IR_BOOL, 1, "bool"},
};

static const IrGlobal *global_of(const DxilShader *shader, const DxilElement *element)
{
    return ir_global(shader->module, element->first->global);
}

static void refuse(const DxilShader *shader, const DxilElement *element, const char *reason)
{
    diag_error(shader->env, global_of(shader, element)->loc, DIAG_SEMANTIC, "'%s' %s",
               element->name, reason);
}

static const DxilElement *find(const DxilElements *elements, DxilSemanticKind semantic)
{
    for (const DxilElement *at = elements->items; at < elements->items + elements->count; at++) {
        if (at->semantic == semantic)
            return at;
    }
    return NULL;
}

// Single elements

static void check_type(const DxilShader *shader, const DxilElement *element)
{
    if (element->semantic == DXIL_SEMANTIC_TARGET && element->rows > 1)
        refuse(shader, element, "cannot take several registers in DXIL");
    if (element->semantic >= COUNT_OF(value_types))
        return;
    const ValueType *type = &value_types[element->semantic];
    // Other languages may have an `int`, which the signature shows as a `uint`.
    IrType scalar = shader->module->meaning.is_checked_as_dxil
                        ? varying_shape(shader->module, global_of(shader, element)).scalar
                        : element->first->scalar;
    if (type->scalars && (!ir_scalar_is_one_of(scalar, type->scalars) ||
                          element->columns != type->columns || element->rows != 1))
        refuse(shader, element, arena_format(shader->arena, "must be a %s in DXIL", type->name));
}

static void check_interpolation(const DxilShader *shader, const DxilElement *element)
{
    const IrGlobal *global = global_of(shader, element);
    uint32_t declared = global->varying.interpolation;
    if (declared == 0 || element->interpolation == D3D_INTERPOLATE_UNDEFINED)
        return;
    if (declared & IR_INTERPOLATE_FLAT) {
        if (element->semantic == DXIL_SEMANTIC_POSITION ||
            element->semantic == DXIL_SEMANTIC_BARYCENTRICS)
            refuse(shader, element, "cannot be 'nointerpolation'");
    } else if (!ir_is_float(element->first->scalar)) {
        refuse(shader, element, "is an integer, which cannot be interpolated");
    } else if (global->varying.is_per_primitive && global->space == IR_SPACE_OUTPUT) {
        refuse(shader, element, "belongs to a primitive, so it cannot be interpolated");
    }
}

static void check_name(const DxilShader *shader, const DxilElement *element)
{
    if (element->semantic != DXIL_SEMANTIC_ARBITRARY)
        return;
    if (atom_length(shader->env, element->first->semantic) > MAX_NAME_LENGTH)
        refuse(shader, element, "is longer than the 64 characters that DXIL allows");
    if (text_equal_ignoring_case(element->name, ir_system_value_semantic(IR_SV_VERTEX_ID)))
        refuse(shader, element, "can only be the input of a vertex shader in DXIL");
    if (shader->module->profile.stage == STAGE_MESH &&
        text_equal_ignoring_case(element->name, ir_system_value_semantic(IR_SV_INSTANCE_ID)))
        refuse(shader, element, "cannot be the output of a mesh shader in DXIL");
}

// These count even if they are not read, although no signature lists them.
static void check_models(const DxilShader *shader, const IrRefVec *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        const IrGlobal *input = ir_global(shader->module, inputs->items[i]);
        IrSystemValue value = input->varying.system_value;
        uint32_t minor = value == IR_SV_START_VERTEX || value == IR_SV_START_INSTANCE
                             ? 8
                             : value == IR_SV_VIEW_ID;
        if (shader->model < MODEL(6, minor))
            diag_error(shader->env, input->loc, DIAG_SEMANTIC, "'%s' needs shader model 6.%u",
                       ir_system_value_semantic(value), minor);
    }
}

// Stages

static void check_barycentrics(const DxilShader *shader, const DxilElements *inputs)
{
    bool has_kind[2] = {false};
    for (const DxilElement *at = inputs->items; at < inputs->items + inputs->count; at++) {
        if (at->semantic != DXIL_SEMANTIC_BARYCENTRICS)
            continue;
        bool *has = &has_kind[(at->first->interpolation & IR_INTERPOLATE_NO_PERSPECTIVE) != 0];
        if (*has)
            refuse(shader, at, "can be an input twice only if one of the two is 'noperspective'");
        *has = true;
    }
}

// The depth at a pixel's centre may lie outside its primitive, and so be no bound.
static void check_conservative_depth(const DxilShader *shader, const DxilEntry *entry)
{
    const DxilElements *outputs = &entry->signatures[DXIL_SIGNATURE_OUTPUT];
    const DxilElement *position =
        find(&entry->signatures[DXIL_SIGNATURE_INPUT], DXIL_SEMANTIC_POSITION);
    bool is_conservative = find(outputs, DXIL_SEMANTIC_DEPTH_GREATER_EQUAL) ||
                           find(outputs, DXIL_SEMANTIC_DEPTH_LESS_EQUAL);
    if (is_conservative && position &&
        !(position->first->interpolation & IR_INTERPOLATE_CENTROID) &&
        !varying_runs_per_sample(shader->module, entry->source))
        refuse(shader, position,
               "must be 'centroid' or 'sample' in a shader that writes a bounded depth");
}

static void check_factors(const DxilShader *shader, const DxilEntry *entry,
                          DxilSemanticKind semantic, const char *name, uint32_t count)
{
    const DxilElements *constants = &entry->signatures[DXIL_SIGNATURE_PATCH];
    if (count > 0 && entry->source->stage == STAGE_HULL && !find(constants, semantic))
        diag_error(shader->env, entry->source->loc, DIAG_SEMANTIC,
                   "the patch constant function must give '%s'", name);
    for (const DxilElement *at = constants->items; at < constants->items + constants->count; at++) {
        if (at->semantic == semantic &&
            (at->rows != count || at->columns != 1 || at->first->semantic_index != 0))
            refuse(shader, at,
                   count ? arena_format(shader->arena, "must be a float[%u] in this domain", count)
                         : "does not exist in this domain");
    }
}

static void check_patch(const DxilShader *shader, const DxilEntry *entry)
{
    if (entry->source->stage == STAGE_HULL && entry->source->output_vertices == 0)
        diag_error(shader->env, entry->source->loc, DIAG_UNSUPPORTED,
                   "DXIL does not support hull shaders without control points");
    uint32_t inside = entry->source->domain - IR_DOMAIN_ISOLINE;
    check_factors(shader, entry, DXIL_SEMANTIC_TESS_FACTOR,
                  ir_system_value_semantic(IR_SV_TESS_FACTOR), inside + 2);
    check_factors(shader, entry, DXIL_SEMANTIC_INSIDE_TESS_FACTOR,
                  ir_system_value_semantic(IR_SV_INSIDE_TESS_FACTOR), inside);
}

void dxil_check_signatures(const DxilShader *shader, const DxilEntry *entry)
{
    const IrEntryPoint *source = entry->source;
    for (DxilSignatureKind kind = 0; kind < DXIL_SIGNATURE_COUNT; kind++) {
        for (uint32_t i = 0; i < entry->signatures[kind].count; i++) {
            const DxilElement *element = &entry->signatures[kind].items[i];
            check_type(shader, element);
            check_interpolation(shader, element);
            check_name(shader, element);
        }
    }
    if (!shader->may_raise_model)
        check_models(shader, &source->inputs);
    if (source->stage == STAGE_PIXEL) {
        signature_check_alternatives(shader->module, source);
        check_barycentrics(shader, &entry->signatures[DXIL_SIGNATURE_INPUT]);
        check_conservative_depth(shader, entry);
    } else if (source->stage == STAGE_HULL || source->stage == STAGE_DOMAIN) {
        check_patch(shader, entry);
    }
}
