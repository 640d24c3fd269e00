// Rules for products of matrices. They look at how an operand was put together, and turn or negate
// the other operand instead.
#include "ir/fold.h"

enum {
    MAX_ROWS = 4
};

// The matrix whose transpose `value` is, or IR_NONE. It is also found where each row gathers one
// component from the same vectors, which is what remains of a transpose that was cut down.
static IrRef transposed_operand(IrBuilder *b, IrRef value)
{
    const IrInst matrix = *ir_inst(b->fn, value);
    if (matrix.op != OP_CONSTRUCT)
        return matrix.op == OP_TRANSPOSE ? matrix.args[0] : IR_NONE;
    const IrInst first = *ir_inst(b->fn, matrix.args[0]);
    uint32_t width = ir_width(matrix.type);
    for (uint32_t row = 0; row < matrix.count; row++) {
        const IrInst *gather = ir_match(b, matrix.args[row], OP_VECTOR);
        if (!gather)
            return IR_NONE;
        for (uint32_t i = 0; i < width; i++) {
            IrLane lane = ir_vector_lane(gather, i);
            if (lane.source != first.args[i] || lane.component != row)
                return IR_NONE;
        }
    }
    IrRef columns[MAX_ROWS] = {IR_NONE};
    for (uint32_t i = 0; i < width; i++)
        columns[i] = ir_slice(b, first.args[i], 0, matrix.count);
    return ir_construct(b, ir_transposed_type(matrix.type), columns);
}

// The matrix whose rows `value` negates one by one, or IR_NONE.
static IrRef negated_operand(IrBuilder *b, IrRef value)
{
    const IrInst matrix = *ir_inst(b->fn, value);
    if (matrix.op != OP_CONSTRUCT)
        return IR_NONE;
    IrRef rows[MAX_ROWS] = {IR_NONE};
    for (uint32_t i = 0; i < matrix.count; i++) {
        const IrInst *negation = ir_match(b, matrix.args[i], OP_NEGATE);
        if (!negation)
            return IR_NONE;
        rows[i] = negation->args[0];
    }
    return ir_construct(b, matrix.type, rows);
}

// A matrix with one row that is not zero acts as that row.
static IrRef fold_lone_row(IrBuilder *b, const IrInst *inst, IrRef matrix, IrRef vector)
{
    const IrInst *rows = ir_match(b, matrix, OP_CONSTRUCT);
    if (!rows || !ir_may_be_inexact(b, inst))
        return IR_NONE;
    uint32_t index = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        if (!ir_const_equals(b->module, rows->args[i], 0)) {
            index = i;
            count++;
        }
    }
    if (count != 1)
        return IR_NONE;
    IrRef row = rows->args[index];
    if (inst->op == OP_VECTOR_TIMES_MATRIX)
        return ir_binary(b, OP_MUL, row, ir_extract(b, vector, index));
    IrRef dot = ir_binary(b, OP_DOT, row, vector);
    return ir_insert(b, ir_const_zero(b->module, inst->type), index, dot);
}

static IrRef ordered_product(IrBuilder *b, IrRef matrix, IrRef vector, bool matrix_is_first)
{
    return matrix_is_first ? ir_matrix_product(b, matrix, vector)
                           : ir_matrix_product(b, vector, matrix);
}

static IrRef fold_product_with_vector(IrBuilder *b, const IrInst *inst)
{
    bool matrix_is_first = inst->op == OP_MATRIX_TIMES_VECTOR;
    IrRef matrix = inst->args[!matrix_is_first];
    IrRef vector = inst->args[matrix_is_first];
    IrRef turned = transposed_operand(b, matrix);
    if (turned)
        return ordered_product(b, turned, vector, !matrix_is_first);
    IrRef positive = negated_operand(b, matrix);
    if (positive)
        return ordered_product(b, positive, ir_unary(b, OP_NEGATE, vector), matrix_is_first);
    return fold_lone_row(b, inst, matrix, vector);
}

IrRef ir_fold_matrices(IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_VECTOR_TIMES_MATRIX || inst->op == OP_MATRIX_TIMES_VECTOR)
        return fold_product_with_vector(b, inst);
    const IrInst *left = ir_match(b, inst->args[0], OP_TRANSPOSE);
    if (!left)
        return IR_NONE;
    if (inst->op == OP_DETERMINANT)
        return ir_determinant(b, left->args[0]);
    const IrInst *right = ir_match(b, inst->args[1], OP_TRANSPOSE);
    return right ? ir_transpose(b, ir_matrix_product(b, right->args[0], left->args[0])) : IR_NONE;
}
