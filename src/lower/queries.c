// What several emitters ask about a program, answered once so that they agree.
#include "lower/target.h"

void target_check_shared_memory(Env *env, Stage stage, const IrGlobal *global, SourceLoc loc)
{
    if (!stage_has_thread_groups(stage) && stage != STAGE_LIBRARY)
        diag_error(env, loc, DIAG_STAGE, "a %s shader cannot use the groupshared '%s'",
                   stage_name(stage), atom_text(env, global->name));
}

bool target_takes_derivatives(const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        if (ir_op_info[ir_inst(fn, ref)->op].effect == IR_EFFECT_QUAD)
            return true;
    }
    return false;
}

bool target_reads_quads(const IrFunction *fn)
{
    for (IrOp op = 0; op < OP_COUNT; op++) {
        if (ir_op_has_trait(op, IR_TRAIT_READS_QUAD) && ir_has_op(fn, op))
            return true;
    }
    return false;
}

QuadShape target_quad_shape(const IrEntryPoint *entry)
{
    const IrFunction *fn = entry->function;
    const uint32_t *size = entry->group_size;
    bool is_even = size[0] % 2 == 0 && size[1] % 2 == 0;
    if (entry->quads)
        return entry->quads;
    bool reads_quads = target_reads_quads(fn);
    if (!stage_has_thread_groups(entry->stage) ||
        !((reads_quads && is_even) || target_takes_derivatives(fn)))
        return QUADS_UNDECLARED;
    if (!is_even && (size[0] % 4 != 0 || size[1] * size[2] != 1))
        diag_error(fn->module->env, entry->loc, DIAG_STAGE,
                   "derivatives need a thread group that is even in x and y, or one row of a "
                   "multiple of 4 threads");
    return is_even ? QUADS_SQUARE : QUADS_LINEAR;
}

bool target_uses_ordered_views(const ProgramLayout *layout)
{
    for (uint32_t i = 0; i < layout->global_count; i++) {
        if (!layout->bindings[i].is_used)
            continue;
        const IrResourceType *resource = layout_resource_at(layout->module, ir_global_ref(i));
        if (resource && (resource->flags & IR_RESOURCE_RASTERIZER_ORDERED))
            return true;
    }
    return false;
}

bool target_is_joined_companion(const Env *env, const IrGlobal *global)
{
    return global->binding.role == IR_ROLE_COMPANION_TEXTURE && !env->options->vulkan.fxc_bindings;
}
