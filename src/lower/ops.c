// Bans ops. The builder then expands them wherever they occur, now or later.
#include "ir/rewrite.h"
#include "lower/lower.h"

void lower_ops(IrFunction *fn, const IrOp *ops, uint32_t count)
{
    bool occurs = false;
    for (uint32_t i = 0; i < count; i++) {
        ir_op_set_add(&fn->banned, ops[i]);
        occurs |= ir_has_op(fn, ops[i]);
    }
    if (occurs)
        ir_refold(fn);
}
