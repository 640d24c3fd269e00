// Functions that describe a program to SDL's GPU API or to sokol. Each is defined only if that
// library's header was included first.
#include <string.h>

#include "api/program/header.h"
#include "layout/varying.h"

enum {
    SOKOL_ATTRIBUTES = 16
};

// SDL

static const char *sdl_format(const ProgramShader *shader)
{
    switch (shader->request.back_end) {
    case TARGET_PART_SPIRV:
        return "SPIRV";
    case TARGET_PART_DXBC:
        return "DXBC";
    case TARGET_PART_DXIL:
        return "DXIL";
    default:
        return "MSL";
    }
}

static void set_number(HeaderWriter *w, const char *field, uint32_t value)
{
    buffer_format(&w->out, "    info.%s = %u;\n", field, value);
}

static void write_sdl_counts(HeaderWriter *w, const ProgramShader *shader)
{
    Stage stage = program_stage_of(shader);
    const uint32_t *counts = w->build->plan.counts[stage];
    set_number(w, "num_samplers", counts[SLOT_TEXTURE]);
    set_number(w, "num_uniform_buffers", counts[SLOT_CONSTANTS]);
    if (stage != STAGE_COMPUTE) {
        set_number(w, "num_storage_textures", counts[SLOT_UNSAMPLED_TEXTURE]);
        set_number(w, "num_storage_buffers", counts[SLOT_BUFFER]);
        buffer_format(&w->out, "    info.stage = SDL_GPU_SHADERSTAGE_%s;\n",
                      stage == STAGE_VERTEX ? "VERTEX" : "FRAGMENT");
        return;
    }
    set_number(w, "num_readonly_storage_textures", counts[SLOT_UNSAMPLED_TEXTURE]);
    set_number(w, "num_readonly_storage_buffers", counts[SLOT_BUFFER]);
    set_number(w, "num_readwrite_storage_textures", counts[SLOT_WRITABLE_TEXTURE]);
    set_number(w, "num_readwrite_storage_buffers", counts[SLOT_WRITABLE_BUFFER]);
    for (uint32_t i = 0; i < 3; i++)
        set_number(w, HEADER_TEXT(w, "threadcount_%c", "xyz"[i]),
                   shader->made.reflection->entry_points[0]->group_size[i]);
}

static void write_sdl_stage(HeaderWriter *w, uint32_t first)
{
    const ProgramBuild *build = w->build;
    const ProgramShader *shaders = build->shaders.items;
    const char *type = program_stage_of(&shaders[first]) == STAGE_COMPUTE
                           ? "SDL_GPUComputePipelineCreateInfo"
                           : "SDL_GPUShaderCreateInfo";
    buffer_format(&w->out,
                  "\n// Has no code if the program has none of these formats.\n"
                  "static inline %s %s_sdl_%s(SDL_GPUShaderFormat formats)\n{\n"
                  "    %s info;\n    memset(&info, 0, sizeof info);\n",
                  type, w->prefix, shaders[first].made.stage, type);
    write_sdl_counts(w, &shaders[first]);
    for (uint32_t i = first; i < build->shaders.count; i += build->stage_count)
        buffer_format(&w->out,
                      "    if (!info.code && (formats & SDL_GPU_SHADERFORMAT_%s)) {\n"
                      "        info.format = SDL_GPU_SHADERFORMAT_%s;\n"
                      "        info.code = %s_shaders[%u].code;\n"
                      "        info.code_size = %s_shaders[%u].size;\n"
                      "        info.entrypoint = %s_shaders[%u].entry_point;\n    }\n",
                      sdl_format(&shaders[i]), sdl_format(&shaders[i]), w->prefix, i, w->prefix, i,
                      w->prefix, i);
    buffer_append_text(&w->out, "    return info;\n}\n");
}

void header_write_sdl(HeaderWriter *w)
{
    buffer_append_text(&w->out, "\n#ifdef SDL_gpu_h_");
    for (uint32_t i = 0; i < w->build->stage_count; i++)
        write_sdl_stage(w, i);
    buffer_append_text(&w->out, "#endif\n");
}

// sokol

static void set_field(HeaderWriter *w, const char *owner, const char *field, const char *value)
{
    buffer_format(&w->out, "    %sdesc.%s.%s = %s;\n", w->is_in_branch ? "    " : "", owner, field,
                  value);
}

static void set_count(HeaderWriter *w, const char *owner, const char *field, uint32_t value)
{
    set_field(w, owner, field, HEADER_TEXT(w, "%u", value));
}

static const char *sokol_stage(Stage stage)
{
    return stage == STAGE_VERTEX  ? "SG_SHADERSTAGE_VERTEX"
           : stage == STAGE_PIXEL ? "SG_SHADERSTAGE_FRAGMENT"
                                  : "SG_SHADERSTAGE_COMPUTE";
}

static const char *number_kind(IrType type)
{
    return ir_is_float(type) ? "FLOAT" : ir_is_signed(type) ? "SINT" : "UINT";
}

static const char *image_type(const IrResourceType *type)
{
    if (type->dimension == IR_DIMENSION_CUBE)
        return "SG_IMAGETYPE_CUBE";
    if (type->dimension == IR_DIMENSION_3D)
        return "SG_IMAGETYPE_3D";
    return type->flags & IR_RESOURCE_ARRAYED ? "SG_IMAGETYPE_ARRAY" : "SG_IMAGETYPE_2D";
}

// sokol's names are those of GLSL, with SN for `_snorm`.
static const char *pixel_format(HeaderWriter *w, const Planned *image)
{
    IrImageFormat format = image->global->binding.image_format;
    IrType texel = image->type->element;
    if (!ir_format_is_known(format) && image->global->binding.is_unorm)
        return "SG_PIXELFORMAT_RGBA8";
    if (!ir_format_is_known(format) && image->global->binding.is_snorm)
        return "SG_PIXELFORMAT_RGBA8SN";
    if (!ir_format_is_known(format))
        format =
            ir_format_with(ir_channel_kind(texel), ir_width(texel) == 3 ? 4 : ir_width(texel), 32);
    const char *name = ir_format_info[format].glsl_name;
    size_t length = strcspn(name, "_");
    bool is_signed = name[length - 1] == 'i' && name[length - 2] != 'u';
    char *text = HEADER_TEXT(w, "SG_PIXELFORMAT_%.*s%s", (int)(length - is_signed), name,
                             is_signed      ? "si"
                             : name[length] ? "sn"
                                            : "");
    for (char *at = text; *at; at++)
        *at = to_upper(*at);
    return text;
}

// sokol takes the numbers of all its back ends, whichever runs.
static void write_places(HeaderWriter *w, const Planned *resource, const char *owner)
{
    const BindingPlan *plan = &w->build->plan;
    SlotKind kind = resource->kind;
    const char *table = kind == SLOT_SAMPLER            ? "sampler"
                        : ir_is_texture(resource->type) ? "texture"
                                                        : "buffer";
    Slot in_set = scheme_place(plan, resource, TARGET_IS_VULKAN);
    set_field(w, owner, "stage", sokol_stage(resource->stage));
    set_count(w, owner, HEADER_TEXT(w, "hlsl_register_%c_n", layout_register_class(resource->type)),
              scheme_place(plan, resource, 0).number);
    set_count(w, owner, HEADER_TEXT(w, "msl_%s_n", table),
              scheme_place(plan, resource, TARGET_IS_METAL).number);
    set_count(w, owner, HEADER_TEXT(w, "wgsl_group%u_binding_n", in_set.space), in_set.number);
    set_count(w, owner, HEADER_TEXT(w, "spirv_set%u_binding_n", in_set.space), in_set.number);
    if (kind <= SLOT_WRITABLE_BUFFER || kind == SLOT_BUFFER)
        set_count(w, owner, "glsl_binding_n",
                  scheme_place(plan, resource, TARGET_IS_OPENGL).number);
}

static const char *owner_of(HeaderWriter *w, const Planned *resource)
{
    switch (resource->kind) {
    case SLOT_CONSTANTS:
        return HEADER_TEXT(w, "uniform_blocks[%u]", resource->slot);
    case SLOT_SAMPLER:
        return HEADER_TEXT(w, "samplers[%u]", resource->slot);
    case SLOT_TEXTURE:
        return HEADER_TEXT(w, "views[%u].texture", resource->slot);
    case SLOT_WRITABLE_TEXTURE:
        return HEADER_TEXT(w, "views[%u].storage_image", resource->slot);
    default:
        return HEADER_TEXT(w, "views[%u].storage_buffer", resource->slot);
    }
}

static void write_sokol_resource(HeaderWriter *w, const Planned *resource)
{
    const char *owner = owner_of(w, resource);
    const IrResourceType *type = resource->type;
    write_places(w, resource, owner);
    if (ir_is_texture(type))
        set_field(w, owner, "image_type", image_type(type));
    if (resource->kind == SLOT_TEXTURE) {
        set_field(w, owner, "sample_type",
                  HEADER_TEXT(w, "SG_IMAGESAMPLETYPE_%s",
                              resource->is_compared ? "DEPTH"
                              : !resource->is_sampled && ir_is_float(type->element)
                                  ? "UNFILTERABLE_FLOAT"
                                  : number_kind(type->element)));
        set_count(w, owner, "multisampled", (type->flags & IR_RESOURCE_MULTISAMPLED) != 0);
    } else if (resource->kind == SLOT_WRITABLE_TEXTURE) {
        set_field(w, owner, "access_format", pixel_format(w, resource));
        set_count(w, owner, "writeonly", !resource->is_read);
    } else if (resource->kind == SLOT_SAMPLER) {
        set_field(w, owner, "sampler_type",
                  type->flags & IR_RESOURCE_COMPARISON ? "SG_SAMPLERTYPE_COMPARISON"
                  : resource->is_spare                 ? "SG_SAMPLERTYPE_NONFILTERING"
                                                       : "SG_SAMPLERTYPE_FILTERING");
    } else if (resource->kind != SLOT_CONSTANTS) {
        set_count(w, owner, "readonly", resource->kind == SLOT_BUFFER);
    }
}

static void write_sokol_attributes(HeaderWriter *w)
{
    const ProgramShader *vertex = &w->build->shaders.items[0];
    for (uint32_t i = 0; w->attributes && i < vertex->module->globals.count; i++) {
        const IrGlobal *input = vertex->module->globals.items[i];
        if (!w->attributes[i].has_location)
            continue;
        VaryingShape shape = varying_shape(vertex->module, input);
        if ((uint64_t)w->attributes[i].location + shape.count > SOKOL_ATTRIBUTES)
            diag_fatal(w->env, input->loc, DIAG_TARGET_LIMIT, "sokol has %d vertex attributes",
                       SOKOL_ATTRIBUTES);
        for (uint32_t k = 0; k < shape.count; k++) {
            const char *owner = HEADER_TEXT(w, "attrs[%u]", w->attributes[i].location + k);
            set_field(w, owner, "base_type",
                      HEADER_TEXT(w, "SG_SHADERATTRBASETYPE_%s", number_kind(shape.scalar)));
            set_field(w, owner, "hlsl_sem_name",
                      HEADER_TEXT(w, "\"%s\"", atom_text(w->env, input->varying.semantic)));
            set_count(w, owner, "hlsl_sem_index", input->varying.semantic_index + k);
        }
    }
}

static void write_sokol_pairs(HeaderWriter *w)
{
    const BindingPlan *plan = &w->build->plan;
    for (uint32_t i = 0; i < plan->pairs.count; i++) {
        const char *owner = HEADER_TEXT(w, "texture_sampler_pairs[%u]", i);
        set_field(w, owner, "stage", sokol_stage(plan->pairs.items[i].texture->stage));
        set_count(w, owner, "view_slot", plan->pairs.items[i].texture->slot);
        set_count(w, owner, "sampler_slot", plan->pairs.items[i].sampler->slot);
    }
}

static void name_texture_unit(HeaderWriter *w, const refract_symbol *unit)
{
    const BindingPlan *plan = &w->build->plan;
    for (uint32_t i = 0; i < plan->pairs.count; i++) {
        const PlannedPair *pair = &plan->pairs.items[i];
        if (pair->texture->slot != unit->resource->slot ||
            (unit->sampler ? pair->sampler->slot != unit->sampler->slot : !pair->sampler->is_spare))
            continue;
        set_field(w, HEADER_TEXT(w, "texture_sampler_pairs[%u]", i), "glsl_name",
                  HEADER_TEXT(w, "\"%s\"", unit->name));
        return;
    }
    diag_error(w->env, LOC_NONE, DIAG_BINDING,
               "on OpenGL, sokol cannot both compare with '%s' and load from it",
               unit->resource->name);
}

static void write_uniform_blocks(HeaderWriter *w, const refract_reflection *reflection)
{
    for (size_t i = 0; i < reflection->resource_count; i++) {
        const refract_resource *buffer = reflection->resources[i];
        if (buffer->kind != REFRACT_RESOURCE_CONSTANT_BUFFER || !buffer->is_used)
            continue;
        const char *owner = HEADER_TEXT(w, "uniform_blocks[%u]", buffer->slot);
        set_count(w, owner, "size", buffer->size);
        set_field(w, owner, "layout", "SG_UNIFORMLAYOUT_STD140");
    }
}

static void write_opengl_names(HeaderWriter *w, const refract_reflection *reflection)
{
    for (size_t i = 0; i < reflection->symbol_count; i++) {
        const refract_symbol *symbol = reflection->symbols[i];
        if (symbol->kind == REFRACT_SYMBOL_TEXTURE_UNIT)
            name_texture_unit(w, symbol);
        if (symbol->kind != REFRACT_SYMBOL_UNIFORM_ARRAY)
            continue;
        const char *owner =
            HEADER_TEXT(w, "uniform_blocks[%u].glsl_uniforms[0]", symbol->resource->slot);
        set_field(w, owner, "type", "SG_UNIFORMTYPE_FLOAT4");
        set_count(w, owner, "array_count", layout_register_count(symbol->resource->size));
        set_field(w, owner, "glsl_name", HEADER_TEXT(w, "\"%s\"", symbol->name));
    }
}

static void write_sokol_shader(HeaderWriter *w, uint32_t index)
{
    const ProgramShader *shader = &w->build->shaders.items[index];
    Stage stage = program_stage_of(shader);
    const char *owner = stage == STAGE_VERTEX  ? "vertex_func"
                        : stage == STAGE_PIXEL ? "fragment_func"
                                               : "compute_func";
    const char *row = HEADER_TEXT(w, "%s_shaders[%u]", w->prefix, index);
    if (target_has(&shader->request.options, TARGET_IS_TEXT)) {
        set_field(w, owner, "source", HEADER_TEXT(w, "(const char *)%s.code", row));
    } else {
        set_field(w, owner, "bytecode.ptr", HEADER_TEXT(w, "%s.code", row));
        set_field(w, owner, "bytecode.size", HEADER_TEXT(w, "%s.size", row));
    }
    set_field(w, owner, "entry", HEADER_TEXT(w, "%s.entry_point", row));
    if (shader->request.back_end == TARGET_PART_HLSL)
        set_field(w, owner, "d3d11_target", HEADER_TEXT(w, "\"%s\"", shader->module->profile.name));
    for (uint32_t i = 0; stage == STAGE_COMPUTE && i < 3; i++)
        set_count(w, "mtl_threads_per_threadgroup", HEADER_TEXT(w, "%c", "xyz"[i]),
                  shader->made.reflection->entry_points[0]->group_size[i]);
    write_uniform_blocks(w, shader->made.reflection);
    if (target_has(&shader->request.options, TARGET_IS_OPENGL))
        write_opengl_names(w, shader->made.reflection);
}

static const char *sokol_condition(const Options *options)
{
    if (target_has(options, TARGET_IS_METAL))
        return "backend == SG_BACKEND_METAL_MACOS || backend == SG_BACKEND_METAL_IOS ||\n"
               "        backend == SG_BACKEND_METAL_SIMULATOR";
    if (target_has(options, TARGET_IS_OPENGL))
        return target_has(options, TARGET_IS_ES) ? "backend == SG_BACKEND_GLES3"
                                                 : "backend == SG_BACKEND_GLCORE";
    if (target_has(options, TARGET_IS_VULKAN))
        return "backend == SG_BACKEND_VULKAN";
    return target_has(options, TARGET_IS_WEBGPU) ? "backend == SG_BACKEND_WGPU"
                                                 : "backend == SG_BACKEND_D3D11";
}

void header_write_sokol(HeaderWriter *w)
{
    const ProgramBuild *build = w->build;
    buffer_format(&w->out,
                  "\n#ifdef SOKOL_GFX_INCLUDED\n"
                  "// Has no code if the program has no target for this back end.\n"
                  "static inline sg_shader_desc %s_sokol_desc(sg_backend backend)\n{\n"
                  "    sg_shader_desc desc;\n    memset(&desc, 0, sizeof desc);\n"
                  "    desc.label = \"%s\";\n",
                  w->prefix, w->prefix);
    write_sokol_attributes(w);
    for (uint32_t i = 0; i < build->plan.resources.count; i++)
        write_sokol_resource(w, build->plan.resources.items[i]);
    write_sokol_pairs(w);
    for (uint32_t i = 0; i < build->shaders.count; i += build->stage_count) {
        buffer_format(&w->out, "    if (%s) {\n",
                      sokol_condition(&build->shaders.items[i].request.options));
        w->is_in_branch = true;
        for (uint32_t k = 0; k < build->stage_count; k++)
            write_sokol_shader(w, i + k);
        buffer_append_text(&w->out, "        return desc;\n    }\n");
    }
    buffer_append_text(&w->out, "    return desc;\n}\n#endif\n");
}
