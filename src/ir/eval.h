// The one evaluator: what ops give for known operands. Values are bits, as in IrConstant.
#ifndef REFRACT_IR_EVAL_H
#define REFRACT_IR_EVAL_H

#include "ir/op.h"
#include "ir/type.h"

// One component of an op that works per component, on up to three operands of the scalar type
// `operand`. Returns false for an op that is defined by its expansion, or by other lanes.
bool ir_eval(IrOp op, IrType result, IrType operand, const uint64_t in[3], uint64_t *out);

// Both convert, from any scalar type.
int64_t ir_bits_to_int(IrType scalar, uint64_t bits);
double ir_bits_to_float(IrType scalar, uint64_t bits);

// As OP_CONVERT.
uint64_t ir_convert_bits(IrType to, IrType from, uint64_t bits);

// The bits that a value of this scalar type may have set.
uint64_t ir_value_mask(IrType scalar);

#endif
