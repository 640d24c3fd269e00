// The builder's rules. Each returns the value that stands for the instruction, or IR_NONE.
//
// A rule looks back a fixed distance and only simplifies, so folding always ends.
#ifndef REFRACT_IR_FOLD_H
#define REFRACT_IR_FOLD_H

#include "ir/expand.h"

IrRef ir_fold(IrBuilder *b, const IrInst *inst);

// Whether an instruction without a value can be left out.
bool ir_does_nothing(const IrBuilder *b, const IrInst *inst);

// VECTOR, CONSTRUCT, the extracts, INSERT_AT and TRANSPOSE.
IrRef ir_fold_parts(IrBuilder *b, const IrInst *inst);
// Conversions, comparisons, bitwise ops and SELECT.
IrRef ir_fold_logic(IrBuilder *b, const IrInst *inst);
IrRef ir_fold_arithmetic(IrBuilder *b, const IrInst *inst);
// Products and DETERMINANT.
IrRef ir_fold_matrices(IrBuilder *b, const IrInst *inst);

// The instruction that defines `value` if it has this op, else NULL.
static inline const IrInst *ir_match(const IrBuilder *b, IrRef value, IrOp op)
{
    const IrInst *inst = ir_inst(b->fn, value);
    return inst->op == op ? inst : NULL;
}

static inline bool ir_may_form(const IrBuilder *b, IrOp op)
{
    return !ir_op_set_has(&b->fn->banned, op);
}

// Whether a rule may change rounding, the sign of a zero, or what becomes of infinities and NaNs.
static inline bool ir_may_be_inexact(const IrBuilder *b, const IrInst *inst)
{
    return !ir_is_float(inst->type) || (b->fn->allows_inexact && !(inst->flags & IR_FLAG_PRECISE));
}

#endif
