// Vector and matrix ops spelled in arithmetic.
#include "ir/expand.h"
#include "ir/matrix.h"

static IrRef dot(IrBuilder *b, IrRef x, IrRef y)
{
    return ir_binary(b, OP_DOT, x, y);
}

static IrRef dot_by_components(IrBuilder *b, IrRef x, IrRef y)
{
    IrRef products = ir_binary(b, OP_MUL, x, y);
    IrRef sum = ir_extract(b, products, 0);
    for (uint32_t i = 1; i < ir_width(ir_value_type(b, x)); i++)
        sum = ir_binary(b, OP_ADD, sum, ir_extract(b, products, i));
    return sum;
}

static IrRef reflect(IrBuilder *b, IrRef incident, IrRef normal)
{
    IrRef cosine = dot(b, incident, normal);
    IrRef twice = ir_binary(b, OP_ADD, cosine, cosine);
    return ir_binary(b, OP_SUB, incident, ir_binary(b, OP_MUL, normal, twice));
}

static IrRef one_minus(IrBuilder *b, IrRef x)
{
    return ir_binary(b, OP_SUB, ir_const_float(b->module, ir_value_type(b, x), 1), x);
}

static IrRef refract(IrBuilder *b, IrRef incident, IrRef normal, IrRef ratio)
{
    IrRef cosine = dot(b, incident, normal);
    IrRef sine_squared = one_minus(b, ir_binary(b, OP_MUL, cosine, cosine));
    IrRef ratio_squared = ir_binary(b, OP_MUL, ratio, ratio);
    IrRef radicand = one_minus(b, ir_binary(b, OP_MUL, ratio_squared, sine_squared));
    IrRef root = ir_unary(b, OP_SQRT, radicand);
    IrRef bend = ir_binary(b, OP_ADD, ir_binary(b, OP_MUL, ratio, cosine), root);
    IrRef along = ir_binary(b, OP_MUL, incident, ratio);
    IrRef refracted = ir_binary(b, OP_SUB, along, ir_binary(b, OP_MUL, normal, bend));
    IrRef passes = ir_binary_const(b, OP_GE, radicand, 0);
    return ir_select(b, passes, refracted, ir_const_zero(b->module, ir_value_type(b, incident)));
}

static IrRef face_forward(IrBuilder *b, IrRef normal, IrRef incident, IrRef reference)
{
    IrRef faces = ir_binary_const(b, OP_LT, dot(b, incident, reference), 0);
    return ir_select(b, faces, normal, ir_unary(b, OP_NEGATE, normal));
}

static IrRef weigh_rows(IrBuilder *b, IrRef weights, IrRef matrix)
{
    IrRef first_weight = ir_extract(b, weights, 0);
    IrRef sum = ir_binary(b, OP_MUL, ir_extract(b, matrix, 0), first_weight);
    for (uint32_t i = 1; i < ir_rows(ir_value_type(b, matrix)); i++) {
        IrRef row = ir_extract(b, matrix, i);
        sum = ir_ternary(b, OP_MAD, ir_extract(b, weights, i), row, sum);
    }
    return sum;
}

IrRef ir_expand_product_by_mads(IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_VECTOR_TIMES_MATRIX)
        return weigh_rows(b, inst->args[0], inst->args[1]);
    return weigh_rows(b, inst->args[1], ir_transpose_by_rows(b, inst->args[0]));
}

IrRef ir_expand_geometry(IrBuilder *b, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_DOT:
        return dot_by_components(b, args[0], args[1]);
    case OP_LENGTH:
        return ir_unary(b, OP_SQRT, dot(b, args[0], args[0]));
    case OP_DISTANCE:
        return ir_unary(b, OP_LENGTH, ir_binary(b, OP_SUB, args[0], args[1]));
    case OP_NORMALIZE:
        return ir_binary(b, OP_MUL, args[0], ir_unary(b, OP_RSQRT, dot(b, args[0], args[0])));
    case OP_CROSS:
        return ir_cross_by_components(b, args[0], args[1]);
    case OP_REFLECT:
        return reflect(b, args[0], args[1]);
    case OP_REFRACT:
        return refract(b, args[0], args[1], args[2]);
    case OP_FACE_FORWARD:
        return face_forward(b, args[0], args[1], args[2]);
    case OP_TRANSPOSE:
        return ir_transpose_by_rows(b, args[0]);
    case OP_DETERMINANT:
        return ir_determinant_by_rows(b, args[0]);
    case OP_VECTOR_TIMES_MATRIX:
    case OP_MATRIX_TIMES_VECTOR:
    case OP_MATRIX_TIMES_MATRIX:
        return ir_product_by_rows(b, args[0], args[1]);
    default:
        return IR_NONE;
    }
}
