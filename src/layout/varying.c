// What a semantic means at one point of the pipeline.
#include "layout/varying.h"

IrSystemValue varying_meaning(const IrEntryPoint *entry, const IrGlobal *global)
{
    IrSystemValue value = global->varying.system_value;
    bool is_input = global->space == IR_SPACE_INPUT;
    bool is_vertex_input = is_input && entry->stage == STAGE_VERTEX;
    switch (value) {
    case IR_SV_POSITION:
    case IR_SV_CLIP_DISTANCE:
    case IR_SV_CULL_DISTANCE:
    case IR_SV_LAYER:
    case IR_SV_VIEWPORT:
        return is_vertex_input || global->varying.is_per_patch ? IR_SV_NONE : value;
    case IR_SV_VERTEX_ID:
    case IR_SV_INSTANCE_ID:
        return is_vertex_input ? value : IR_SV_NONE;
    default:
        return value;
    }
}

IrType varying_type(const IrModule *module, const IrGlobal *global)
{
    return global->varying.is_arrayed ? ir_part_type(module, global->type, 0) : global->type;
}

bool varying_is_by_columns(const IrEntryPoint *entry, const IrGlobal *global)
{
    const IrModule *module = entry->function->module;
    bool is_render_target = entry->stage == STAGE_PIXEL && global->space == IR_SPACE_OUTPUT;
    return ir_is_matrix(ir_innermost_element(module, global->type)) && !global->row_major &&
           (is_render_target || module->env->options->vulkan.fxc_bindings);
}
