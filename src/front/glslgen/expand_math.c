// Expansions of GLSL's operators on matrices and aggregates, and of its arithmetic functions.
#include "front/glslgen/expand.h"

IrRef glsl_emit_builtin(Emitter *e, const AstExpr *expr, const IrRef *arguments)
{
    uint32_t id = expr->list.builtin;
    GlslCall call = {e,
                     e->b,
                     e->gen->module,
                     expr,
                     id >> GLSL_DETAIL_SHIFT,
                     irgen_type(e->gen, expr->type),
                     arguments,
                     expr->list.count};
    switch ((GlslExpansion)(id & ((1u << GLSL_DETAIL_SHIFT) - 1))) {
#define EXPANSION(name)                                                                            \
    case GLSL_##name:                                                                              \
        return glsl_expand_##name(&call);
#include "front/glsl/expansions.def"
#undef EXPANSION
    default:
        return IR_NONE;
    }
}

// The operands that are left over are optional ones.
IrRef glsl_expand_op(const GlslCall *call)
{
    IrOp op = (IrOp)call->detail;
    if (ir_op_has_trait(op, IR_TRAIT_PER_COMPONENT))
        return call->count == 1 ? ir_unary(call->b, op, call->args[0])
                                : ir_binary(call->b, op, call->args[0], call->args[1]);
    IrRef operands[IR_SLOT_COUNT] = {IR_NONE};
    for (uint32_t i = 0; i < call->count; i++)
        operands[i] = call->args[i];
    return ir_emit(call->b, op, call->result, operands, ir_op_info[op].operand_count);
}

IrRef glsl_expand_product(const GlslCall *call)
{
    return ir_matrix_product(call->b, call->args[1], call->args[0]);
}

IrRef glsl_expand_multiply_assign(const GlslCall *call)
{
    IrRef product = ir_matrix_product(call->b, call->args[1], ir_load(call->b, call->args[0]));
    ir_store(call->b, call->args[0], product);
    return product;
}

static IrRef compare(IrBuilder *b, IrOp op, IrRef x, IrRef y)
{
    IrType type = ir_value_type(b, x);
    if (ir_is_scalar_or_vector(type))
        return ir_unary(b, op == OP_EQ ? OP_ALL : OP_ANY, ir_binary(b, op, x, y));
    IrRef result = ir_const_bool(b->module, op == OP_EQ);
    for (uint32_t i = 0; i < ir_part_count(b->module, type); i++) {
        IrRef part = ir_extract(b, x, i);
        result = ir_binary(b, op == OP_EQ ? OP_AND : OP_OR, result,
                           compare(b, op, part, ir_extract(b, y, i)));
    }
    return result;
}

IrRef glsl_expand_equal(const GlslCall *call)
{
    return compare(call->b, (IrOp)call->detail, call->args[0], call->args[1]);
}

// A matrix from a scalar on its diagonal, or from another matrix in the corner of the identity.
IrRef glsl_expand_resize(const GlslCall *call)
{
    IrRef source = call->args[0];
    IrType from = ir_value_type(call->b, source);
    IrRef zero = ir_const_zero(call->module, ir_scalar_of(from));
    IrRef diagonal =
        ir_is_scalar(from) ? source : ir_const_float(call->module, ir_scalar_of(from), 1);
    IrRef columns[AST_MAX_DIMENSION];
    for (uint32_t column = 0; column < ir_rows(call->result); column++) {
        IrRef old = column < ir_rows(from) ? ir_extract(call->b, source, column) : IR_NONE;
        IrLane lanes[AST_MAX_DIMENSION];
        for (uint32_t row = 0; row < ir_width(call->result); row++)
            lanes[row] = old && row < ir_width(from) ? (IrLane){old, row}
                                                     : (IrLane){row == column ? diagonal : zero, 0};
        columns[column] = ir_vector(call->b, lanes, ir_width(call->result));
    }
    return ir_construct(call->b, call->result, columns);
}

IrRef glsl_expand_outer_product(const GlslCall *call)
{
    IrRef columns[AST_MAX_DIMENSION];
    for (uint32_t i = 0; i < ir_rows(call->result); i++)
        columns[i] =
            ir_binary(call->b, OP_MUL, call->args[0], ir_extract(call->b, call->args[1], i));
    return ir_construct(call->b, call->result, columns);
}

// x * s - y * t
static IrRef difference_of_products(IrBuilder *b, IrRef x, IrRef s, IrRef y, IrRef t)
{
    IrRef first = ir_binary(b, OP_MUL, x, s);
    return ir_binary(b, OP_SUB, first, ir_binary(b, OP_MUL, y, t));
}

// One row of cofactors: (cross(x, u) + s * w, -dot(x, s)), or its negation.
static IrRef cofactors_of_4(IrBuilder *b, IrRef x, IrRef w, IrRef u, IrRef s, bool is_negated)
{
    IrRef crossed = is_negated ? ir_binary(b, OP_CROSS, u, x) : ir_binary(b, OP_CROSS, x, u);
    IrRef parts[2] = {
        ir_binary(b, is_negated ? OP_SUB : OP_ADD, crossed, ir_binary(b, OP_MUL, s, w))};
    parts[1] = ir_binary(b, OP_DOT, x, s);
    if (!is_negated)
        parts[1] = ir_unary(b, OP_NEGATE, parts[1]);
    return ir_concatenate(b, parts, 2);
}

// Gives vectors whose dot product with the one of the same index is the determinant, and with the
// others zero.
static void find_cofactors(IrBuilder *b, const IrRef *vectors, uint32_t size, IrRef *cofactors)
{
    if (size == 2) {
        IrRef negated[2] = {ir_unary(b, OP_NEGATE, vectors[0])};
        negated[1] = ir_unary(b, OP_NEGATE, vectors[1]);
        cofactors[0] = ir_vector(b, (IrLane[]){{vectors[1], 1}, {negated[1], 0}}, 2);
        cofactors[1] = ir_vector(b, (IrLane[]){{negated[0], 1}, {vectors[0], 0}}, 2);
        return;
    }
    if (size == 3) {
        for (uint32_t i = 0; i < size; i++)
            cofactors[i] = ir_binary(b, OP_CROSS, vectors[(i + 1) % size], vectors[(i + 2) % size]);
        return;
    }
    IrRef xyz[AST_MAX_DIMENSION];
    IrRef w[AST_MAX_DIMENSION];
    for (uint32_t i = 0; i < AST_MAX_DIMENSION; i++) {
        xyz[i] = ir_slice(b, vectors[i], 0, 3);
        w[i] = ir_extract(b, vectors[i], 3);
    }
    for (uint32_t pair = 0; pair < AST_MAX_DIMENSION; pair += 2) {
        uint32_t other = 2 - pair;
        IrRef crossed = ir_binary(b, OP_CROSS, xyz[other], xyz[other + 1]);
        IrRef weighted =
            difference_of_products(b, xyz[other], w[other + 1], xyz[other + 1], w[other]);
        cofactors[pair] = cofactors_of_4(b, xyz[pair + 1], w[pair + 1], weighted, crossed, false);
        cofactors[pair + 1] = cofactors_of_4(b, xyz[pair], w[pair], weighted, crossed, true);
    }
}

IrRef glsl_expand_inverse(const GlslCall *call)
{
    IrBuilder *b = call->b;
    uint32_t size = ir_rows(call->result);
    IrRef vectors[AST_MAX_DIMENSION] = {IR_NONE};
    IrRef cofactors[AST_MAX_DIMENSION];
    for (uint32_t i = 0; i < size; i++)
        vectors[i] = ir_extract(b, call->args[0], i);
    find_cofactors(b, vectors, size, cofactors);
    IrRef scale = ir_unary(b, OP_RCP, ir_binary(b, OP_DOT, vectors[0], cofactors[0]));
    return ir_transpose(b, ir_binary(b, OP_MUL, ir_construct(b, call->result, cofactors), scale));
}

IrRef glsl_expand_mod(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef quotient = ir_unary(b, OP_FLOOR, ir_binary(b, OP_DIV, call->args[0], call->args[1]));
    return ir_binary(b, OP_SUB, call->args[0], ir_binary(b, OP_MUL, call->args[1], quotient));
}

IrRef glsl_expand_choose(const GlslCall *call)
{
    return ir_select(call->b, call->args[2], call->args[1], call->args[0]);
}

// Direct3D fuses only doubles, and GLSL lets the rest be two operations.
IrRef glsl_expand_fma(const GlslCall *call)
{
    bool is_fused = ir_scalar_of(call->result) == IR_F64 ||
                    target_has(call->module->env->options, TARGET_HAS_FLOAT_FMA);
    return ir_ternary(call->b, is_fused ? OP_FMA : OP_MAD, call->args[0], call->args[1],
                      call->args[2]);
}

// A thread group that does not say how it forms quads has only zero.
static IrRef derivative(const GlslCall *call, IrOp op)
{
    if (!glsl_takes_derivatives(glsl_shader_of(call->e->gen)))
        return ir_const_zero(call->module, call->result);
    return ir_unary(call->b, op, call->args[0]);
}

IrRef glsl_expand_derivative(const GlslCall *call)
{
    return derivative(call, (IrOp)call->detail);
}

IrRef glsl_expand_fwidth(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrOp along_y = call->detail == OP_DDX_FINE ? OP_DDY_FINE : OP_DDY_COARSE;
    IrRef across = ir_unary(b, OP_ABS, derivative(call, (IrOp)call->detail));
    return ir_binary(b, OP_ADD, across, ir_unary(b, OP_ABS, derivative(call, along_y)));
}

IrRef glsl_expand_zero(const GlslCall *call)
{
    return ir_const_zero(call->module, call->result);
}

// The other arguments are hints.
IrRef glsl_expand_first(const GlslCall *call)
{
    return call->args[0];
}

// The least or the greatest, or for OP_CLAMP the one between them.
IrRef glsl_expand_of_three(const GlslCall *call)
{
    IrBuilder *b = call->b;
    const IrRef *args = call->args;
    IrOp op = (IrOp)call->detail;
    if (op != OP_CLAMP)
        return ir_binary(b, op, ir_binary(b, op, args[0], args[1]), args[2]);
    IrRef low = ir_binary(b, OP_MIN, args[0], args[1]);
    return ir_ternary(b, OP_CLAMP, args[2], low, ir_binary(b, OP_MAX, args[0], args[1]));
}
