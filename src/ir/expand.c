// Ops spelled in simpler ones. An expansion that does not apply to its operands' type gives
// IR_NONE, and the op stays: a machine that lacks signed division still divides floats.
#include <math.h>

#include "ir/expand.h"

static IrRef negate_if(IrBuilder *b, IrRef condition, IrRef value)
{
    return ir_select(b, condition, ir_unary(b, OP_NEGATE, value), value);
}

static IrRef signed_division(IrBuilder *b, IrOp op, IrRef x, IrRef y)
{
    IrType type = ir_value_type(b, x);
    IrType magnitude = ir_integer_type(type, false);
    IrRef dividend = ir_bitcast(b, ir_unary(b, OP_ABS, x), magnitude);
    IrRef divisor = ir_bitcast(b, ir_unary(b, OP_ABS, y), magnitude);
    IrRef result = ir_bitcast(b, ir_binary(b, op, dividend, divisor), type);
    bool is_signed_as_x = op == OP_REM || y == ir_bitcast(b, divisor, type);
    IrRef sign = is_signed_as_x ? x : ir_binary(b, OP_XOR, x, y);
    return negate_if(b, ir_binary_const(b, OP_LT, sign, 0), result);
}

IrRef ir_expand_remainder(IrBuilder *b, const IrInst *inst)
{
    if (ir_is_float(inst->type) && (ir_const_equals(b->module, inst->args[1], INFINITY) ||
                                    ir_const_equals(b->module, inst->args[1], -INFINITY)))
        return inst->args[0];
    IrRef quotient = ir_binary(b, OP_DIV, inst->args[0], inst->args[1]);
    if (ir_is_float(inst->type))
        quotient = ir_unary(b, OP_TRUNC, quotient);
    return ir_binary(b, OP_SUB, inst->args[0], ir_binary(b, OP_MUL, quotient, inst->args[1]));
}

static IrRef sign_of(IrBuilder *b, IrRef x)
{
    IrType type = ir_value_type(b, x);
    if (ir_is_signed(type))
        return ir_binary_const(b, OP_MIN, ir_binary_const(b, OP_MAX, x, -1), 1);
    if (ir_is_integer(type))
        return ir_binary_const(b, OP_MIN, x, 1);
    IrRef positive = ir_convert(b, ir_binary_const(b, OP_GT, x, 0), type);
    return ir_binary(b, OP_SUB, positive, ir_convert(b, ir_binary_const(b, OP_LT, x, 0), type));
}

static IrRef smoothstep(IrBuilder *b, IrRef low, IrRef high, IrRef x)
{
    IrRef offset = ir_binary(b, OP_SUB, x, low);
    IrRef range = ir_binary(b, OP_SUB, high, low);
    IrRef t = ir_unary(b, OP_SATURATE, ir_binary(b, OP_DIV, offset, range));
    IrRef slope = ir_binary_const(b, OP_ADD, ir_binary_const(b, OP_MUL, t, -2), 3);
    return ir_binary(b, OP_MUL, ir_binary(b, OP_MUL, t, t), slope);
}

// Not a comparison with infinity, which the optimiser may take to be true.
static IrRef is_finite(IrBuilder *b, IrRef x)
{
    IrRef is_nan = ir_unary(b, OP_IS_NAN, x);
    return ir_unary(b, OP_NOT, ir_binary(b, OP_OR, is_nan, ir_unary(b, OP_IS_INF, x)));
}

// Pairs up halves, so that a vector machine takes two steps for four components.
static IrRef reduce(IrBuilder *b, IrOp op, IrRef vector)
{
    uint32_t width = ir_width(ir_value_type(b, vector));
    if (width == 1)
        return vector;
    uint32_t half = width / 2;
    IrRef low = ir_slice(b, vector, 0, half);
    IrRef total = reduce(b, op, ir_binary(b, op, low, ir_slice(b, vector, half, half)));
    return width % 2 ? ir_binary(b, op, total, ir_extract(b, vector, width - 1)) : total;
}

static IrRef extract_by_selects(IrBuilder *b, IrRef whole, IrRef index)
{
    IrRef chosen = ir_extract(b, whole, 0);
    for (uint32_t i = 1; i < ir_part_count(b->module, ir_value_type(b, whole)); i++) {
        IrRef is_this = ir_binary_const(b, OP_EQ, index, i);
        chosen = ir_select(b, is_this, ir_extract(b, whole, i), chosen);
    }
    return chosen;
}

static IrRef insert_by_select(IrBuilder *b, IrRef vector, IrRef index, IrRef scalar)
{
    uint64_t positions[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < IR_MAX_WIDTH; i++)
        positions[i] = i;
    IrType type = ir_with_scalar(ir_value_type(b, vector), ir_value_type(b, index));
    IrRef is_target = ir_binary(b, OP_EQ, index, ir_const_from_bits(b->module, type, positions));
    return ir_select(b, is_target, scalar, vector);
}

// Direct3D's standard patterns, in sixteenths of a pixel. That of n samples starts at index n.
static IrRef sample_position(IrBuilder *b, IrRef texture, IrRef index)
{
    enum {
        MAX_SAMPLES = 16
    };
    static const int8_t patterns[2 * MAX_SAMPLES][2] = {
        {0, 0},  {0, 0},   {4, 4},   {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},
        {1, -3}, {-1, 3},  {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
        {1, 1},  {-1, -3}, {-3, 2},  {4, -1},  {-5, -2}, {2, 5},   {5, 3},  {3, -5},
        {-2, 6}, {0, -7},  {-4, -6}, {-6, 4},  {-8, 0},  {7, -4},  {6, 7},  {-7, -8},
    };
    IrRef positions[COUNT_OF(patterns)];
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        IrRef x = ir_const_float(b->module, IR_F32, patterns[i][0] / 16.0);
        IrRef y = ir_const_float(b->module, IR_F32, patterns[i][1] / 16.0);
        positions[i] = ir_concatenate(b, (const IrRef[]){x, y}, 2);
    }
    IrType type = ir_array_type(b->module, ir_vector_type(IR_F32, 2), COUNT_OF(patterns));
    IrRef table = ir_constant_table(b->module, ir_const_from_parts(b->module, type, positions));

    index = ir_convert(b, index, IR_U32);
    IrRef count = ir_emit(b, OP_SAMPLE_COUNT, IR_U32, &texture, 1);
    IrRef exists = ir_binary(b, OP_LT, index, count);
    IrRef is_known = ir_binary(b, OP_AND, exists, ir_binary_const(b, OP_LE, count, MAX_SAMPLES));
    IrRef entry =
        ir_select(b, is_known, ir_binary(b, OP_ADD, count, index), ir_const_u32(b->module, 0));
    return ir_load(b, ir_access(b, table, entry));
}

static IrRef expand_rounding(IrBuilder *b, IrOp op, IrRef x)
{
    switch (op) {
    case OP_FLOOR:
        return ir_binary(b, OP_SUB, x, ir_unary(b, OP_FRAC, x));
    case OP_CEIL:
        return ir_binary(b, OP_ADD, x, ir_unary(b, OP_FRAC, ir_unary(b, OP_NEGATE, x)));
    default: {
        IrRef magnitude = ir_unary(b, OP_FLOOR, ir_unary(b, OP_ABS, x));
        return negate_if(b, ir_binary_const(b, OP_LT, x, 0), magnitude);
    }
    }
}

static IrRef expand_arithmetic(IrBuilder *b, IrOp op, IrRef x, IrRef y, IrRef z)
{
    IrType type = ir_value_type(b, x);
    switch (op) {
    case OP_SUB:
        return ir_binary(b, OP_ADD, x, ir_unary(b, OP_NEGATE, y));
    case OP_DIV:
    case OP_REM:
        return ir_is_signed(type) ? signed_division(b, op, x, y) : IR_NONE;
    case OP_MAD:
        return ir_binary(b, OP_ADD, ir_binary(b, OP_MUL, x, y), z);
    case OP_ABS:
        if (ir_is_float(type))
            return IR_NONE;
        return ir_is_signed(type) ? ir_binary(b, OP_MAX, x, ir_unary(b, OP_NEGATE, x)) : x;
    case OP_SIGN:
        return sign_of(b, x);
    case OP_CLAMP:
        return ir_binary(b, OP_MIN, ir_binary(b, OP_MAX, x, y), z);
    case OP_SATURATE: // MAX goes first, since it takes a NaN to 0.
        return ir_binary_const(b, OP_MIN, ir_binary_const(b, OP_MAX, x, 0), 1);
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
        return expand_rounding(b, op, x);
    case OP_AS_WHOLE:
        return x;
    case OP_RCP:
        return ir_binary(b, OP_DIV, ir_const_like(b, x, 1), x);
    case OP_SQRT:
        return ir_unary(b, OP_RCP, ir_unary(b, OP_RSQRT, x));
    case OP_LERP:
        return ir_binary(b, OP_ADD, ir_binary(b, OP_MUL, ir_binary(b, OP_SUB, y, x), z), x);
    case OP_STEP:
        return ir_convert(b, ir_binary(b, OP_GE, y, x), type);
    case OP_SMOOTHSTEP:
        return smoothstep(b, x, y, z);
    case OP_IS_NAN:
        return ir_binary(b, OP_NE, x, x);
    case OP_IS_INF:
        return ir_binary_const(b, OP_EQ, ir_unary(b, OP_ABS, x), INFINITY);
    case OP_IS_FINITE:
        return is_finite(b, x);
    case OP_ANY:
    case OP_ALL:
        return reduce(b, op == OP_ANY ? OP_OR : OP_AND, x);
    case OP_FWIDTH: {
        IrRef across = ir_unary(b, OP_ABS, ir_unary(b, OP_DDX, x));
        return ir_binary(b, OP_ADD, across, ir_unary(b, OP_ABS, ir_unary(b, OP_DDY, x)));
    }
    case OP_EXTRACT_AT:
        return extract_by_selects(b, x, y);
    case OP_INSERT_AT:
        return insert_by_select(b, x, y, z);
    case OP_SAMPLE_POSITION:
        return sample_position(b, x, y);
    default:
        return IR_NONE;
    }
}

IrRef ir_expand(IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_UNWRITTEN)
        return ir_const_zero(b->module, inst->type);
    if (inst->op == OP_REM && ir_is_float(inst->type))
        return ir_expand_remainder(b, inst);
    if (inst->count == 0)
        return IR_NONE;
    if (ir_op_class(inst->op) == IR_CLASS_PACKED)
        return ir_expand_packed(b, inst);
    IrRef second = inst->count > 1 ? inst->args[1] : IR_NONE;
    IrRef third = inst->count > 2 ? inst->args[2] : IR_NONE;
    IrRef value = expand_arithmetic(b, inst->op, inst->args[0], second, third);
    if (!value)
        value = ir_expand_bits(b, inst);
    if (!value)
        value = ir_expand_wave(b, inst);
    if (!value)
        value = ir_expand_geometry(b, inst);
    return value ? value : ir_expand_transcendental(b, inst);
}
