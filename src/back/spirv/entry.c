// Writes an entry point: its function, its declaration and its execution modes.
#include <string.h>

#include "back/spirv/emitter.h"

static const struct {
    uint16_t model;
    uint16_t capability;
} stages[] = {
    [STAGE_VERTEX] = {SpvExecutionModelVertex, SpvCapabilityShader},
    [STAGE_HULL] = {SpvExecutionModelTessellationControl, SpvCapabilityTessellation},
    [STAGE_DOMAIN] = {SpvExecutionModelTessellationEvaluation, SpvCapabilityTessellation},
    [STAGE_GEOMETRY] = {SpvExecutionModelGeometry, SpvCapabilityGeometry},
    [STAGE_PIXEL] = {SpvExecutionModelFragment, SpvCapabilityShader},
    [STAGE_COMPUTE] = {SpvExecutionModelGLCompute, SpvCapabilityShader},
    [STAGE_AMPLIFICATION] = {SpvExecutionModelTaskEXT, SpvCapabilityMeshShadingEXT},
    [STAGE_MESH] = {SpvExecutionModelMeshEXT, SpvCapabilityMeshShadingEXT},
    [STAGE_RAY_GENERATION] = {SpvExecutionModelRayGenerationKHR, SpvCapabilityRayTracingKHR},
    [STAGE_INTERSECTION] = {SpvExecutionModelIntersectionKHR, SpvCapabilityRayTracingKHR},
    [STAGE_ANY_HIT] = {SpvExecutionModelAnyHitKHR, SpvCapabilityRayTracingKHR},
    [STAGE_CLOSEST_HIT] = {SpvExecutionModelClosestHitKHR, SpvCapabilityRayTracingKHR},
    [STAGE_MISS] = {SpvExecutionModelMissKHR, SpvCapabilityRayTracingKHR},
    [STAGE_CALLABLE] = {SpvExecutionModelCallableKHR, SpvCapabilityRayTracingKHR},
};

static void set_mode(SpirvEmitter *e, uint32_t mode)
{
    if (!spirv_has_inline_mode(e, mode))
        spirv_write(&e->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                    WORDS(e->function_id, mode));
}

static void set_mode_to(SpirvEmitter *e, SpvExecutionMode mode, uint32_t value)
{
    spirv_write(&e->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                WORDS(e->function_id, mode, value));
}

static void set_depth_modes(SpirvEmitter *e, IrSystemValue output)
{
    if (output == IR_SV_DEPTH || output == IR_SV_DEPTH_GREATER_EQUAL ||
        output == IR_SV_DEPTH_LESS_EQUAL)
        set_mode(e, SpvExecutionModeDepthReplacing);
    if (output == IR_SV_DEPTH_GREATER_EQUAL)
        set_mode(e, SpvExecutionModeDepthGreater);
    if (output == IR_SV_DEPTH_LESS_EQUAL)
        set_mode(e, SpvExecutionModeDepthLess);
    if (output == IR_SV_DEPTH && e->entry->leaves_depth_unchanged)
        set_mode(e, SpvExecutionModeDepthUnchanged);
    if (output == IR_SV_STENCIL_REF)
        set_mode(e, SpvExecutionModeStencilRefReplacingEXT);
}

static void set_pixel_modes(SpirvEmitter *e)
{
    const IrEntryPoint *entry = e->entry;
    set_mode(e, SpvExecutionModeOriginUpperLeft);
    if (entry->early_depth_stencil || entry->post_depth_coverage)
        set_mode(e, SpvExecutionModeEarlyFragmentTests);
    if (entry->needs_full_quads) {
        spirv_require(&e->out, SPV_CAPABILITY_QUAD_CONTROL);
        spirv_require_extension(&e->out, "SPV_KHR_quad_control", "full_quads");
        set_mode(e, SPV_EXECUTION_MODE_REQUIRE_FULL_QUADS);
    }
    if (entry->post_depth_coverage) {
        spirv_require(&e->out, SpvCapabilitySampleMaskPostDepthCoverage);
        set_mode(e, SpvExecutionModePostDepthCoverage);
    }
    for (uint32_t i = 0; i < e->varyings->varyings.count; i++) {
        const IrGlobal *global = ir_global(e->module, e->varyings->varyings.items[i].global);
        set_depth_modes(e, global->varying.system_value);
    }
    if (e->is_ordered && varying_runs_per_sample(e->module, e->entry)) {
        spirv_require(&e->out, SpvCapabilityFragmentShaderSampleInterlockEXT);
        set_mode(e, SpvExecutionModeSampleInterlockOrderedEXT);
    } else if (e->is_ordered) {
        spirv_require(&e->out, SpvCapabilityFragmentShaderPixelInterlockEXT);
        set_mode(e, SpvExecutionModePixelInterlockOrderedEXT);
    }
}

static void set_domain(SpirvEmitter *e)
{
    if (e->entry->domain == IR_DOMAIN_ISOLINE)
        set_mode(e, SpvExecutionModeIsolines);
    else if (e->entry->domain == IR_DOMAIN_TRIANGLE)
        set_mode(e, SpvExecutionModeTriangles);
    else if (e->entry->domain == IR_DOMAIN_QUAD)
        set_mode(e, SpvExecutionModeQuads);
}

static void set_tessellator_modes(SpirvEmitter *e)
{
    const IrEntryPoint *entry = e->entry;
    set_domain(e);
    if (entry->partitioning == IR_PARTITIONING_FRACTIONAL_ODD)
        set_mode(e, SpvExecutionModeSpacingFractionalOdd);
    else if (entry->partitioning == IR_PARTITIONING_FRACTIONAL_EVEN)
        set_mode(e, SpvExecutionModeSpacingFractionalEven);
    else
        set_mode(e, SpvExecutionModeSpacingEqual);

    if (entry->output_primitive == IR_PRIMITIVE_POINT)
        set_mode(e, SpvExecutionModePointMode);
    else if (entry->output_primitive == IR_PRIMITIVE_TRIANGLE_CW)
        set_mode(e, SpvExecutionModeVertexOrderCw);
    else if (entry->output_primitive == IR_PRIMITIVE_TRIANGLE_CCW)
        set_mode(e, SpvExecutionModeVertexOrderCcw);
}

static void set_geometry_modes(SpirvEmitter *e)
{
    static const uint16_t inputs[IR_PRIMITIVE_PATCH + 1] = {
        [IR_PRIMITIVE_LINE] = SpvExecutionModeInputLines,
        [IR_PRIMITIVE_TRIANGLE] = SpvExecutionModeTriangles,
        [IR_PRIMITIVE_LINE_ADJACENT] = SpvExecutionModeInputLinesAdjacency,
        [IR_PRIMITIVE_TRIANGLE_ADJACENT] = SpvExecutionModeInputTrianglesAdjacency,
    };
    const IrEntryPoint *entry = e->entry;
    if (entry->input_primitive == IR_PRIMITIVE_PATCH)
        diag_error(e->env, entry->loc, DIAG_UNSUPPORTED,
                   "a geometry shader that takes a patch is not supported on Vulkan");
    uint32_t input = inputs[entry->input_primitive];
    set_mode(e, input ? input : SpvExecutionModeInputPoints);
    set_mode(e, entry->output_primitive == IR_PRIMITIVE_TRIANGLE
                    ? SpvExecutionModeOutputTriangleStrip
                : entry->output_primitive == IR_PRIMITIVE_LINE ? SpvExecutionModeOutputLineStrip
                                                               : SpvExecutionModeOutputPoints);
    set_mode_to(e, SpvExecutionModeOutputVertices, max_u32(entry->output_vertices, 1));
    set_mode_to(e, SpvExecutionModeInvocations, max_u32(entry->instance_count, 1));
}

static void set_mesh_modes(SpirvEmitter *e)
{
    const IrEntryPoint *entry = e->entry;
    set_mode(e, entry->output_primitive == IR_PRIMITIVE_POINT ? SpvExecutionModeOutputPoints
                : entry->output_primitive == IR_PRIMITIVE_LINE
                    ? SpvExecutionModeOutputLinesEXT
                    : SpvExecutionModeOutputTrianglesEXT);
    set_mode_to(e, SpvExecutionModeOutputVertices, max_u32(entry->output_vertices, 1));
    set_mode_to(e, SpvExecutionModeOutputPrimitivesEXT, max_u32(entry->output_primitives, 1));
}

// A constant that is this built-in overrides the mode.
static void specialize_group_size(SpirvEmitter *e)
{
    const IrRef *constants = e->entry->group_size_constants;
    if (!constants[0] && !constants[1] && !constants[2])
        return;
    SpvId sizes[COUNT_OF(e->entry->group_size)];
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = constants[i] ? spirv_specialization_constant(e, constants[i])
                                : spirv_constant(e, spirv_u32(e, e->entry->group_size[i]));
    SpvId type = spirv_type(e, ir_vector_type(IR_U32, COUNT_OF(sizes)));
    SpvId id = spirv_declare(&e->out, SpvOpSpecConstantComposite, type, sizes, COUNT_OF(sizes));
    spirv_decorate_with(&e->out, id, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
}

static void set_group_modes(SpirvEmitter *e)
{
    const uint32_t *size = e->entry->group_size;
    if (e->entry->wave_sizes.least)
        diag_warning(e->env, e->entry->loc, DIAG_IGNORED_ATTRIBUTE,
                     "SPIR-V cannot hold 'WaveSize'; ask for it in the pipeline, with "
                     "VK_EXT_subgroup_size_control");
    specialize_group_size(e);
    if (!spirv_has_inline_mode(e, SpvExecutionModeLocalSize) &&
        !spirv_has_inline_mode(e, SpvExecutionModeLocalSizeId) &&
        !spirv_has_inline_mode(e, SPV_EXECUTION_MODE_TILE_SHADING_RATE))
        spirv_write(&e->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                    WORDS(e->function_id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    if (e->quads == QUADS_SQUARE) {
        spirv_require(&e->out, SpvCapabilityComputeDerivativeGroupQuadsNV);
        set_mode(e, SpvExecutionModeDerivativeGroupQuadsNV);
    } else if (e->quads == QUADS_LINEAR) {
        spirv_require(&e->out, SpvCapabilityComputeDerivativeGroupLinearNV);
        set_mode(e, SpvExecutionModeDerivativeGroupLinearNV);
    }
}

static void set_float_modes(SpirvEmitter *e)
{
    const Options *options = e->env->options;
    if (options->ieee_strict) {
        spirv_require(&e->out, SpvCapabilitySignedZeroInfNanPreserve);
        set_mode_to(e, SpvExecutionModeSignedZeroInfNanPreserve, WORD_BITS);
    }
    if (options->denormals == DENORMALS_PRESERVE) {
        spirv_require(&e->out, SpvCapabilityDenormPreserve);
        set_mode_to(e, SpvExecutionModeDenormPreserve, WORD_BITS);
    } else if (options->denormals == DENORMALS_FLUSH) {
        spirv_require(&e->out, SpvCapabilityDenormFlushToZero);
        set_mode_to(e, SpvExecutionModeDenormFlushToZero, WORD_BITS);
    }
}

static void set_modes(SpirvEmitter *e)
{
    spirv_inline_modes(e);
    set_float_modes(e);
    if (e->options->maximal_reconvergence) {
        spirv_require_extension(&e->out, "SPV_KHR_maximal_reconvergence", "maximal reconvergence");
        set_mode(e, SPV_EXECUTION_MODE_MAXIMALLY_RECONVERGES);
    }
    switch (e->entry->stage) {
    case STAGE_PIXEL:
        set_pixel_modes(e);
        return;
    case STAGE_COMPUTE:
    case STAGE_AMPLIFICATION:
        set_group_modes(e);
        return;
    case STAGE_MESH:
        set_group_modes(e);
        set_mesh_modes(e);
        return;
    case STAGE_HULL:
        // HLSL describes the tessellator here, and GLSL in the next stage.
        if (e->entry->domain != IR_DOMAIN_NONE)
            set_tessellator_modes(e);
        set_mode_to(e, SpvExecutionModeOutputVertices, max_u32(e->entry->output_vertices, 1));
        break;
    case STAGE_DOMAIN:
        if (e->module->meaning.domain_describes_tessellator)
            set_tessellator_modes(e);
        else
            set_domain(e);
        break;
    case STAGE_GEOMETRY:
        set_geometry_modes(e);
        break;
    default:
        break;
    }
    if (target_takes_derivatives(e->fn))
        diag_error(e->env, e->entry->loc, DIAG_STAGE, "a %s shader cannot take derivatives",
                   stage_name(e->entry->stage));
}

static void write_function(SpirvEmitter *e)
{
    SpvId result = spirv_type(e, IR_VOID);
    SpvId type = spirv_intern(&e->out, SpvOpTypeFunction, 0, &result, 1);
    spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpFunction,
                WORDS(result, e->function_id, SpvFunctionControlMaskNone, type));
    spirv_code_begin(e);
    spirv_write_body(e);
    spirv_code_end(e);
    spirv_write(&e->out, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
}

static void declare_entry_point(SpirvEmitter *e)
{
    const char *name = atom_text(e->env, e->entry->name);
    spirv_name(&e->out, e->function_id, name);
    if (e->options->entry_point_name && e->module->entry_points.count == 1)
        name = e->options->entry_point_name;
    uint32_t start = spirv_begin(&e->out, SECTION_ENTRY_POINTS, SpvOpEntryPoint,
                                 WORDS(stages[e->entry->stage].model, e->function_id));
    spirv_append_text(&e->out, SECTION_ENTRY_POINTS, name, strlen(name));
    spirv_append(&e->out, SECTION_ENTRY_POINTS, e->interface.items, e->interface.count);
    spirv_end(&e->out, SECTION_ENTRY_POINTS, start);
}

void spirv_write_entry_point(SpirvEmitter *e)
{
    e->out.loc = e->entry->loc;
    e->function_id = spirv_new_id(&e->out);
    e->interface.count = 0;
    e->push_constants = IR_NONE;
    e->is_ordered = e->entry->stage == STAGE_PIXEL && target_uses_ordered_views(e->layout);
    bool is_export = e->entry->stage == STAGE_LIBRARY;
    if (!is_export && !spirv_has_older_rays(e))
        spirv_require(&e->out, stages[e->entry->stage].capability);
    spirv_require_as_asked(e);
    if (is_export) {
        spirv_write_export(e);
        return;
    }

    spirv_declare_varyings(e);
    write_function(e);
    e->out.loc = e->entry->loc;
    if (e->options->preserve_bindings)
        spirv_declare_unused_resources(e);
    set_modes(e);
    declare_entry_point(e);
}
