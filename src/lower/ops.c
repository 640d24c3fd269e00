// Bans ops. The builder then expands them wherever they occur, now or later.
#include "ir/rewrite.h"
#include "lower/lower.h"

// Returns whether any of them occurs.
static bool ban(IrFunction *fn, const IrOp *ops, uint32_t count)
{
    bool occurs = false;
    for (uint32_t i = 0; i < count; i++) {
        ir_op_set_add(&fn->banned, ops[i]);
        occurs |= ir_has_op(fn, ops[i]);
    }
    return occurs;
}

void lower_ops(IrFunction *fn, const IrOp *ops, uint32_t count)
{
    if (ban(fn, ops, count))
        ir_refold(fn);
}

void lower_composite_ops(IrFunction *fn, const IrOp *others, uint32_t count)
{
    static const IrOp composite[] = {
        OP_STEP,
        OP_SMOOTHSTEP,
        OP_IS_NAN,
        OP_ALL,
        OP_LENGTH,
        OP_DISTANCE,
        OP_NORMALIZE,
        OP_CROSS,
        OP_REFLECT,
        OP_REFRACT,
        OP_FACE_FORWARD,
        OP_TRANSPOSE,
        OP_DETERMINANT,
        OP_VECTOR_TIMES_MATRIX,
        OP_MATRIX_TIMES_VECTOR,
        OP_MATRIX_TIMES_MATRIX,
        OP_FWIDTH,
        OP_EXTRACT_AT,
        OP_INSERT_AT,
        OP_SIGN,
        OP_CLAMP,
    };
    bool occurs = ban(fn, composite, COUNT_OF(composite));
    if (ban(fn, others, count) || occurs)
        ir_refold(fn);
}
