// Tells the builder what a target lacks. It then expands that wherever it occurs, now or later.
#include "ir/expand.h"
#include "ir/rewrite.h"
#include "lower/lower.h"

// A bit for each IrOpClass.
typedef struct Classes {
    uint32_t banned;
    uint32_t expanded;
} Classes;

static void add_missing_op(IrFunction *fn, const IrMissingOp *row, Classes *classes)
{
    bool is_banned = !row->scalars && !row->expand;
    if (!is_banned)
        VEC_PUSH(fn->module->env->arena, &fn->partly_missing, *row);
    if (row->op == OP_NOP)
        *(is_banned ? &classes->banned : &classes->expanded) |= 1u << row->op_class;
    else if (is_banned)
        ir_ban(fn, row->op);
    else
        ir_op_set_add(&fn->expanded, row->op);
}

static void add_classes(IrFunction *fn, Classes classes)
{
    for (IrOp op = 0; op < OP_COUNT; op++) {
        if (classes.banned >> ir_op_class(op) & 1)
            ir_ban(fn, op);
        else if (classes.expanded >> ir_op_class(op) & 1)
            ir_op_set_add(&fn->expanded, op);
    }
}

static bool is_expanded_by(const IrFunction *fn, const IrInst *inst, const IrMissingOp *row)
{
    bool is_one_component = row->expand == ir_expand_by_components && !ir_is_vector(inst->type);
    return ir_is_missing(fn, inst, row) && !is_one_component;
}

static bool has_missing_op(const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (!ir_op_set_has(&fn->expanded, inst->op))
            continue;
        if (ir_op_set_has(&fn->banned, inst->op))
            return true;
        for (uint32_t i = 0; i < fn->partly_missing.count; i++) {
            if (is_expanded_by(fn, inst, &fn->partly_missing.items[i]))
                return true;
        }
    }
    return false;
}

void lower_ops(IrFunction *fn, const IrMissingOp *rows, uint32_t count)
{
    const IrModule *module = fn->module;
    uint32_t version = target_version(module->env->options, &module->profile);
    Classes classes = {0};
    for (const IrMissingOp *row = rows; row < rows + count; row++) {
        if (!row->until || version < row->until)
            add_missing_op(fn, row, &classes);
    }
    add_classes(fn, classes);
    if (ir_op_sets_meet(&fn->ops, &fn->expanded) && has_missing_op(fn))
        ir_refold(fn);
}
