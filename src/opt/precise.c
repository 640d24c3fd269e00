// Marks as precise the arithmetic that a precise value depends on. It runs after inlining, since
// `precise` reaches back into callees, and before any rule that could change a result.
#include "ir/rewrite.h"
#include "opt/demand.h"
#include "opt/opt.h"

static bool is_float_arithmetic(const IrInst *inst)
{
    return ir_is_float(inst->type) && (ir_op_info[inst->op].scalars & IR_FLOATS) &&
           inst->op != OP_BITCAST;
}

void opt_precise(IrFunction *fn)
{
    Env *env = fn->module->env;
    bool marks_all = env->options->ieee_strict;
    if (!marks_all && !ir_has_op(fn, OP_PRECISE))
        return;

    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    const Demand *demand = opt_find_demand(&rw.old, DEMAND_FROM_PRECISE, env->scratch);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.op == OP_PRECISE) {
            ir_rewrite_as(&rw, in.args[0]);
            continue;
        }
        if (is_float_arithmetic(&in) && (marks_all || demand[ir_rewrite_position(&rw)]))
            b->flags = IR_FLAG_PRECISE;
        ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}
