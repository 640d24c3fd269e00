// What fxc refuses below model 4, but only in code that survives optimisation.
#include "front/irgen/irgen.h"
#include "ir/constant.h"

#include <math.h>

// A pixel shader may share its input struct with a vertex shader, position and all.
static void check_position_is_unread(const IrEntryPoint *entry)
{
    const IrModule *module = entry->function->module;
    Env *env = module->env;
    bool *used = ARENA_ARRAY(env->arena, bool, module->globals.count);
    ir_mark_used_globals(entry, used);
    for (uint32_t i = 0; i < entry->inputs.count; i++) {
        const IrGlobal *input = ir_global(module, entry->inputs.items[i]);
        const char *semantic = atom_text(env, input->varying.semantic);
        if (used[ir_ref_index(entry->inputs.items[i])] &&
            input->varying.system_value == IR_SV_POSITION &&
            !text_equal_ignoring_case(semantic, "VPOS"))
            diag_error(env, input->loc, DIAG_SEMANTIC,
                       "a pixel shader below model 4 cannot read '%s'; model 3 has 'VPOS'",
                       semantic);
    }
}

static bool is_finite(const IrModule *module, IrRef ref)
{
    if (!ir_is_constant(ref))
        return true;
    const IrConstant *constant = ir_constant(module, ref);
    if (constant->kind != IR_CONSTANT_NUMERIC || !ir_is_float(constant->type))
        return true;
    for (uint32_t i = 0; i < ir_width(constant->type); i++) {
        if (!isfinite(ir_const_as_float(module, ref, i)))
            return false;
    }
    return true;
}

static void check_constants_are_finite(const IrFunction *fn)
{
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < inst->count; i++) {
            if (!is_finite(fn->module, inst->args[i])) {
                diag_error(fn->module->env, inst->loc, DIAG_TARGET_LIMIT,
                           "a constant is infinite or not a number, which needs shader model 4.0");
                return;
            }
        }
    }
}

void irgen_check_optimized(const IrEntryPoint *entry)
{
    if (entry->function->module->env->options->profile.model >= MODEL(4, 0))
        return;
    if (entry->stage == STAGE_PIXEL)
        check_position_is_unread(entry);
    check_constants_are_finite(entry->function);
}
