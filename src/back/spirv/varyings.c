// Decorates inputs and outputs, and reads the built-ins behind intrinsics.
#include "back/spirv/emitter.h"

static const char *full_semantic(SpirvEmitter *e, const IrVarying *varying)
{
    const char *semantic = atom_text(e->env, varying->semantic);
    if (varying->semantic_index == 0 && !varying->index_is_spelled)
        return semantic;
    return arena_format(e->arena, "%s%u", semantic, varying->semantic_index);
}

// These change while the shader runs.
static bool is_volatile(const SpirvEmitter *e, IrSystemValue value)
{
    if (value == IR_SV_LANE_INDEX || value == IR_SV_LANE_COUNT)
        return e->entry->stage >= STAGE_RAY_GENERATION;
    if (value == IR_SV_IS_HELPER_LANE)
        return e->out.version >= SPIRV_VERSION(1, 6);
    return value == IR_SV_RAY_T && e->entry->stage == STAGE_INTERSECTION;
}

static void decorate_builtin(SpirvEmitter *e, SpvId id, const NativeValue *builtin)
{
    uint32_t capability = builtin->value == IR_SV_RAW
                              ? spirv_builtin_capability(builtin->code, e->entry->stage)
                              : builtin->feature;
    bool is_layering =
        capability == SpvCapabilityShaderLayer || capability == SpvCapabilityShaderViewportIndex;
    if (is_layering && e->out.version < SPIRV_VERSION(1, 5))
        spirv_require(&e->out, SpvCapabilityShaderViewportIndexLayerEXT);
    else
        spirv_require(&e->out, capability);
    if (builtin->code == SpvBuiltInViewportIndex)
        spirv_require(&e->out, SpvCapabilityMultiViewport);
    Stage stage = e->entry->stage;
    if (builtin->code == SpvBuiltInPointSize && stage >= STAGE_HULL && stage <= STAGE_GEOMETRY)
        spirv_require(&e->out, stage == STAGE_GEOMETRY ? SpvCapabilityGeometryPointSize
                                                       : SpvCapabilityTessellationPointSize);
    spirv_decorate_with(&e->out, id, SpvDecorationBuiltIn, builtin->code);
    if (is_volatile(e, builtin->value) && !e->module->meaning.has_formal_memory_model)
        spirv_decorate(&e->out, id, SpvDecorationVolatile);
}

// Vulkan wants that said of every integer and double that a pixel shader reads.
static bool must_be_flat(const SpirvEmitter *e, IrType type)
{
    IrType element = ir_innermost_element(e->module, type);
    return e->entry->stage == STAGE_PIXEL &&
           (ir_is_integer(element) || ir_scalar_of(element) == IR_F64);
}

static void decorate_interpolation(SpirvEmitter *e, SpvId id, const IrGlobal *global,
                                   const NativeVarying *native)
{
    bool is_input = global->space == IR_SPACE_INPUT;
    if (e->entry->stage == (is_input ? STAGE_VERTEX : STAGE_PIXEL))
        return;
    if (e->entry->stage == STAGE_PIXEL && global->varying.is_arrayed) {
        spirv_require(&e->out, SpvCapabilityFragmentBarycentricKHR);
        spirv_decorate(&e->out, id, SpvDecorationPerVertexKHR);
    }
    uint32_t modes = global->varying.interpolation;
    if (native->builtin)
        modes &= global->varying.system_value == IR_SV_BARYCENTRICS ||
                         native->builtin->code == SpvBuiltInFragCoord
                     ? IR_INTERPOLATE_CENTROID | IR_INTERPOLATE_SAMPLE
                     : 0;
    if (must_be_flat(e, global->type) || (modes & IR_INTERPOLATE_FLAT))
        spirv_decorate(&e->out, id, SpvDecorationFlat);
    else if (modes & IR_INTERPOLATE_NO_PERSPECTIVE)
        spirv_decorate(&e->out, id, SpvDecorationNoPerspective);
    if (modes & IR_INTERPOLATE_SAMPLE) {
        spirv_require(&e->out, SpvCapabilitySampleRateShading);
        spirv_decorate(&e->out, id, SpvDecorationSample);
    } else if (modes & IR_INTERPOLATE_CENTROID) {
        spirv_decorate(&e->out, id, SpvDecorationCentroid);
    }
}

void spirv_decorate_varying(SpirvEmitter *e, IrRef ref, SpvId id)
{
    SpirvWriter *w = &e->out;
    const IrGlobal *global = ir_global(e->module, ref);
    const IrVarying *varying = &global->varying;
    const NativeVarying *native = interface_find(e->varyings, ref);
    if (!native)
        diag_internal(e->env, global->loc, "SPIR-V: a varying is not in its entry point");

    if (native->builtin) {
        decorate_builtin(e, id, native->builtin);
    } else {
        spirv_name(w, id,
                   e->module->meaning.links_by_name
                       ? atom_text(e->env, global->name)
                       : arena_format(e->arena, "%s.var.%s",
                                      global->space == IR_SPACE_INPUT ? "in" : "out",
                                      full_semantic(e, varying)));
        spirv_decorate_with(w, id, SpvDecorationLocation,
                            layout_binding(e->layout, native->declared)->location);
    }
    if (varying->component)
        spirv_decorate_with(w, id, SpvDecorationComponent, varying->component);
    if (varying->blend_index.is_given)
        spirv_decorate_with(w, id, SpvDecorationIndex, varying->blend_index.value);
    if (varying->is_per_patch && (!native->builtin || native->builtin->length > 1))
        spirv_decorate(w, id, SpvDecorationPatch);
    if (varying->is_per_primitive && varying->system_value != IR_SV_PRIMITIVE_INDICES)
        spirv_decorate(w, id, SpvDecorationPerPrimitiveEXT);
    if (varying->is_per_primitive && e->entry->stage == STAGE_PIXEL)
        spirv_require(w, SpvCapabilityMeshShadingEXT);
    if (ir_is_invariant(global))
        spirv_decorate(w, id, SpvDecorationInvariant);
    if (e->entry->stream_mask > 1 && global->space == IR_SPACE_OUTPUT) {
        spirv_require(w, SpvCapabilityGeometryStreams);
        spirv_decorate_with(w, id, SpvDecorationStream, varying->stream);
    }
    if (spirv_holds_size(e, global->type, 16))
        spirv_require(w, SpvCapabilityStorageInputOutput16);
    decorate_interpolation(e, id, global, native);
    if (e->options->reflect && varying->semantic)
        spirv_reflect_semantic(e, id, full_semantic(e, varying));
}

// In the source's order. An input that is never read is left out, unless it has an effect.
void spirv_declare_varyings(SpirvEmitter *e)
{
    for (uint32_t i = 0; i < e->varyings->varyings.count; i++) {
        const NativeVarying *varying = &e->varyings->varyings.items[i];
        const IrGlobal *global = ir_global(e->module, varying->global);
        if (!varying->declared)
            continue;
        e->out.loc = global->loc;
        if (global->space == IR_SPACE_OUTPUT || e->options->preserve_interface ||
            layout_binding(e->layout, varying->declared)->is_used ||
            varying_asks_for_samples(e->entry, global))
            spirv_global_variable(e, varying->global);
    }
    e->out.loc = e->entry->loc;
}

IrRef spirv_read_system_value(SpirvEmitter *e, const IrInst *inst)
{
    IrSystemValue value = (IrSystemValue)ir_ref_index(inst->args[0]);
    if (value == IR_SV_IS_HELPER_LANE && spirv_demotes(e->module) && !is_volatile(e, value)) {
        spirv_require(&e->out, SpvCapabilityDemoteToHelperInvocation);
        return spirv_op(e, SpvOpIsHelperInvocationEXT, IR_BOOL, NULL, 0);
    }
    IrRef input = interface_find_value(e->varyings, value)->global;
    IrType type = ir_global(e->module, input)->type;
    IrRef pointer = ir_literal(spirv_global_variable(e, input)->id);
    SpirvSharing sharing = {.is_volatile = is_volatile(e, value) &&
                                           e->module->meaning.has_formal_memory_model};
    return spirv_convert(e, spirv_access(e, type, pointer, IR_NONE, sharing), type, inst->type);
}
