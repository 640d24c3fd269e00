// The order of the lowerings, which is the same for every target.
#include "lower/target.h"

#include "ir/pass.h"
#include "lower/buffers.h"
#include "lower/words.h"
#include "opt/opt.h"

static void check_stage(const TargetInfo *target, Env *env, Stage stage, SourceLoc loc)
{
    if (!(target->stages >> stage & 1))
        diag_fatal(env, loc, DIAG_UNSUPPORTED, "the target %s does not support %s shaders",
                   env->options->target.name, stage_name(stage));
}

void target_check_stages(const TargetInfo *target, const IrModule *module)
{
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        check_stage(target, module->env, module->entry_points.items[i]->stage,
                    module->entry_points.items[i]->loc);
    if (module->profile.stage == STAGE_LIBRARY)
        check_stage(target, module->env, STAGE_LIBRARY, LOC_NONE);
}

static void keep_promises(const IrEntryPoint *entry, IrFunction *fn, uint32_t kept)
{
    IR_PASS(fn, PASS_LOWER_PROMISES, lower_promises(fn, kept));
    IR_PASS(fn, PASS_LOWER_SYSTEM_VALUES, lower_system_values(entry, fn, kept));
}

void lower_meaning(const TargetInfo *target, IrModule *module)
{
    uint32_t kept = target->kept_promises ? target->kept_promises(module) : IR_ALL_PROMISES;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        IrEntryPoint *entry = module->entry_points.items[i];
        if (!target->has_orders)
            IR_PASS(entry->function, PASS_LOWER_OPS, lower_orders(entry->function, entry->stage));
        keep_promises(entry, entry->function, kept);
        if (entry->patch_function)
            keep_promises(entry, entry->patch_function, kept);
        if (entry->patch_function && (target->traits & TARGET_HAS_JOINED_HULL))
            lower_hull_phases(entry);
    }
}

static void lower_missing_ops(const TargetInfo *target, IrFunction *fn)
{
    for (IrOp op = 0; op < OP_COUNT; op++) {
        if (ir_op_has_trait(op, IR_TRAIT_COMPOSITE) &&
            !(target->has_composite_op && target->has_composite_op(op)))
            ir_ban(fn, op);
    }
    lower_ops(fn, target->missing_ops, target->missing_op_count);
}

const Interface *lower_for_target(const TargetInfo *target, const ProgramLayout *layout,
                                  const IrEntryPoint *entry, IrFunction *fn, const bool *is_flat)
{
    const IrModule *module = fn->module;
    bool splits_matrices =
        target_version(module->env->options, &module->profile) < target->has_matrices_from;
    Interface *interface = NULL;
    IR_PASS(fn, PASS_LOWER_BUFFERS, lower_buffers(fn, layout, is_flat));
    if (target->reads_words)
        IR_PASS(fn, PASS_LOWER_BUFFERS, lower_words(fn, layout));
    IR_PASS(fn, PASS_LOWER_AGGREGATES, lower_aggregates(fn, target->split_spaces, splits_matrices));
    if (target_has(module->env->options, TARGET_LACKS_1D_TEXTURES))
        IR_PASS(fn, PASS_LOWER_OPS, lower_1d_textures(fn));
    IR_PASS(fn, PASS_LOWER_OPS, lower_missing_ops(target, fn));
    if (target->lower_own)
        IR_PASS(fn, PASS_LOWER_TARGET, target->lower_own(entry, fn));
    if (target->has_only_scalars)
        IR_PASS(fn, PASS_LOWER_SCALARS, lower_scalars(fn));
    if (target->interface) {
        interface = interface_choose(target->interface, entry, fn);
        IR_PASS(fn, PASS_LOWER_INTERFACE, lower_interface(interface, fn));
    }
    if (!fn->has_no_dead_code)
        IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
    if (target->exits)
        IR_PASS(fn, PASS_LOWER_EXITS, lower_exits(fn, target->exits));
    if (target->pays_for_parts && module->env->options->optimization_level) {
        IR_PASS(fn, PASS_LOWER_WIDTHS, lower_widths(fn));
        IR_PASS(fn, PASS_LOWER_LOADS, lower_loads(fn));
    }
    return interface;
}
