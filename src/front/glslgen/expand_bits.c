// Expansions of the functions that work on the bits of integers and floats.
#include "front/glslgen/expand.h"

enum {
    HALF_BITS = 16,
    HALF_MASK = 0xffff,
};

IrRef glsl_expand_bitcast(const GlslCall *call)
{
    return ir_bitcast(call->b, call->args[0], call->result);
}

typedef struct FloatFormat {
    IrType bits_type;
    uint32_t fraction_bits;
    int32_t bias;
} FloatFormat;

static FloatFormat format_of(IrType type)
{
    return ir_scalar_of(type) == IR_F64 ? (FloatFormat){IR_I64, 52, 1023}
                                        : (FloatFormat){IR_I32, 23, 127};
}

// A half is exact as a float.
static IrRef at_least_float(IrBuilder *b, IrRef value)
{
    return ir_scalar_of(ir_value_type(b, value)) == IR_F16 ? ir_convert(b, value, IR_F32) : value;
}

// Denormals count as zero.
IrRef glsl_expand_frexp(const GlslCall *call)
{
    IrBuilder *b = call->b;
    FloatFormat format = format_of(call->result);
    IrRef value = at_least_float(b, call->args[0]);
    IrRef bits = ir_bitcast(b, value, format.bits_type);
    IrRef biased = ir_binary_const(
        b, OP_AND, ir_binary_const(b, OP_SHR, bits, format.fraction_bits), 2 * format.bias + 1);
    IrRef is_zero = ir_binary_const(b, OP_EQ, biased, 0);
    IrRef exponent = ir_binary_const(b, OP_SUB, biased, format.bias - 1);
    exponent = ir_select(b, is_zero, biased, exponent);
    ir_store(b, call->args[1],
             ir_convert(b, exponent, ir_pointee(ir_value_type(b, call->args[1]))));
    IrRef scaled =
        ir_binary(b, OP_SUB, bits, ir_binary_const(b, OP_SHL, exponent, format.fraction_bits));
    return ir_convert(b, ir_bitcast(b, scaled, ir_value_type(b, value)), call->result);
}

// In two steps, since the power of two itself may be out of range.
IrRef glsl_expand_ldexp(const GlslCall *call)
{
    IrBuilder *b = call->b;
    FloatFormat format = format_of(call->result);
    IrRef exponent = ir_binary_const(b, OP_MAX, call->args[1], -2 * (format.bias - 1));
    exponent =
        ir_convert(b, ir_binary_const(b, OP_MIN, exponent, 2 * format.bias), format.bits_type);
    IrRef halves[2] = {ir_binary_const(b, OP_SHR, exponent, 1)};
    halves[1] = ir_binary(b, OP_SUB, exponent, halves[0]);
    IrRef value = at_least_float(b, call->args[0]);
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        IrRef bits = ir_binary_const(b, OP_SHL, ir_binary_const(b, OP_ADD, halves[i], format.bias),
                                     format.fraction_bits);
        value = ir_binary(b, OP_MUL, value, ir_bitcast(b, bits, ir_value_type(b, value)));
    }
    return ir_convert(b, value, call->result);
}

// The IR takes shift counts modulo the width, so a field of no bits is a case of its own.
IrRef glsl_expand_extract_bits(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef offset = ir_convert(b, call->args[1], call->result);
    IrRef count = ir_convert(b, call->args[2], call->result);
    IrRef spare = ir_binary(
        b, OP_SUB,
        ir_const_int(call->module, ir_scalar_of(call->result), ir_bit_size(call->result)), count);
    IrRef at_top = ir_binary(b, OP_SHL, call->args[0], ir_binary(b, OP_SUB, spare, offset));
    IrRef field = ir_binary(b, OP_SHR, at_top, spare);
    IrRef is_empty = ir_binary_const(b, OP_EQ, count, 0);
    return ir_select(b, is_empty, ir_const_zero(call->module, call->result), field);
}

IrRef glsl_expand_insert_bits(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef offset = ir_convert(b, call->args[2], call->result);
    IrRef count = ir_convert(b, call->args[3], call->result);
    IrRef ones = ir_const_int(call->module, ir_scalar_of(call->result), -1);
    IrRef low = ir_unary(b, OP_NOT, ir_binary(b, OP_SHL, ones, count));
    IrRef mask = ir_binary(
        b, OP_SHL,
        ir_select(b, ir_binary_const(b, OP_EQ, count, ir_bit_size(call->result)), ones, low),
        offset);
    IrRef changes =
        ir_binary(b, OP_XOR, call->args[0], ir_binary(b, OP_SHL, call->args[1], offset));
    return ir_binary(b, OP_XOR, call->args[0], ir_binary(b, OP_AND, changes, mask));
}

IrRef glsl_expand_carry(const GlslCall *call)
{
    IrBuilder *b = call->b;
    const IrRef *args = call->args;
    IrRef result = ir_binary(b, (IrOp)call->detail, args[0], args[1]);
    IrRef wraps = ir_binary(b, OP_LT, call->detail == OP_ADD ? result : args[0], args[1]);
    ir_store(b, args[2], ir_convert(b, wraps, IR_U32));
    return result;
}

// By halves, so that it needs no 64-bit integers.
static IrRef high_product(IrBuilder *b, IrRef x, IrRef y)
{
    IrRef x_low = ir_binary_const(b, OP_AND, x, HALF_MASK);
    IrRef x_high = ir_binary_const(b, OP_SHR, x, HALF_BITS);
    IrRef y_low = ir_binary_const(b, OP_AND, y, HALF_MASK);
    IrRef y_high = ir_binary_const(b, OP_SHR, y, HALF_BITS);
    IrRef lowest = ir_bitcast(b, ir_binary(b, OP_MUL, x_low, y_low), IR_U32);
    IrRef carry = ir_bitcast(b, ir_binary_const(b, OP_SHR, lowest, HALF_BITS), ir_value_type(b, x));
    IrRef first = ir_binary(b, OP_ADD, ir_binary(b, OP_MUL, x_high, y_low), carry);
    IrRef second = ir_binary(b, OP_MUL, x_low, y_high);
    second = ir_binary(b, OP_ADD, second, ir_binary_const(b, OP_AND, first, HALF_MASK));
    IrRef high = ir_binary(b, OP_MUL, x_high, y_high);
    high = ir_binary(b, OP_ADD, high, ir_binary_const(b, OP_SHR, first, HALF_BITS));
    return ir_binary(b, OP_ADD, high, ir_binary_const(b, OP_SHR, second, HALF_BITS));
}

IrRef glsl_expand_wide_product(const GlslCall *call)
{
    const IrRef *args = call->args;
    ir_store(call->b, args[2], high_product(call->b, args[0], args[1]));
    ir_store(call->b, args[3], ir_binary(call->b, OP_MUL, args[0], args[1]));
    return IR_NONE;
}

// Joins the low bits of each component into one word, the first lowest.
static IrRef join_fields(IrBuilder *b, IrRef fields)
{
    uint32_t count = ir_width(ir_value_type(b, fields));
    uint32_t size = WORD_BITS / count;
    fields = ir_binary_const(b, OP_AND, ir_bitcast(b, fields, IR_U32), (1u << size) - 1);
    IrRef word = ir_extract(b, fields, 0);
    for (uint32_t i = 1; i < count; i++)
        word = ir_binary(b, OP_OR, word,
                         ir_binary_const(b, OP_SHL, ir_extract(b, fields, i), i * size));
    return word;
}

static IrRef split_fields(IrBuilder *b, IrRef word, uint32_t count, IrType scalar)
{
    uint32_t size = WORD_BITS / count;
    uint64_t shifts[AST_MAX_DIMENSION];
    for (uint32_t i = 0; i < count; i++)
        shifts[i] = WORD_BITS - (i + 1) * size;
    IrRef to_top = ir_const_from_bits(b->module, ir_vector_type(scalar, count), shifts);
    return ir_binary_const(b, OP_SHR, ir_binary(b, OP_SHL, ir_bitcast(b, word, scalar), to_top),
                           WORD_BITS - size);
}

static IrRef add_saturating(IrBuilder *b, IrRef x, IrRef y)
{
    IrType type = ir_value_type(b, x);
    IrRef sum = ir_binary(b, OP_ADD, x, y);
    IrRef is_less = ir_binary(b, OP_LT, sum, x);
    if (!ir_is_signed(type))
        return ir_select(b, is_less, ir_const_int(b->module, type, -1), sum);
    IrRef is_negative = ir_binary_const(b, OP_LT, y, 0);
    int64_t greatest = INT64_MAX >> (64 - ir_bit_size(type));
    IrRef limit = ir_select(b, is_negative, ir_const_int(b->module, type, -greatest - 1),
                            ir_const_int(b->module, type, greatest));
    return ir_select(b, ir_binary(b, OP_NE, is_less, is_negative), limit, sum);
}

// A scalar is four bytes. A third argument is added with saturation.
IrRef glsl_expand_integer_dot(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef factors[2];
    for (uint32_t i = 0; i < COUNT_OF(factors); i++) {
        IrType type = ir_value_type(b, call->args[i]);
        factors[i] = ir_is_scalar(type) ? split_fields(b, call->args[i], AST_MAX_DIMENSION, type)
                                        : call->args[i];
        factors[i] = ir_convert(b, factors[i], call->result);
    }
    IrRef dot = ir_binary(b, OP_DOT, factors[0], factors[1]);
    return call->count > 2 ? add_saturating(b, dot, call->args[2]) : dot;
}

static double greatest_field(uint32_t count, bool is_signed)
{
    return (1u << (WORD_BITS / count - is_signed)) - 1;
}

IrRef glsl_expand_pack_norm(const GlslCall *call)
{
    IrBuilder *b = call->b;
    bool is_signed = call->detail;
    IrRef value = ir_binary_const(b, OP_MIN,
                                  ir_binary_const(b, OP_MAX, call->args[0], is_signed ? -1 : 0), 1);
    value = ir_binary_const(b, OP_MUL, value,
                            greatest_field(ir_width(ir_value_type(b, value)), is_signed));
    return join_fields(b, ir_convert(b, ir_unary(b, OP_ROUND, value), IR_I32));
}

IrRef glsl_expand_unpack_norm(const GlslCall *call)
{
    IrBuilder *b = call->b;
    bool is_signed = call->detail;
    uint32_t count = ir_width(call->result);
    IrRef fields = split_fields(b, call->args[0], count, is_signed ? IR_I32 : IR_U32);
    IrRef value =
        ir_binary_const(b, OP_DIV, ir_convert(b, fields, IR_F32), greatest_field(count, is_signed));
    return is_signed ? ir_binary_const(b, OP_MAX, value, -1) : value;
}

IrRef glsl_expand_pack_half(const GlslCall *call)
{
    return join_fields(call->b,
                       IR_EMIT(call->b, OP_F32_TO_F16, ir_vector_type(IR_U32, 2), call->args[0]));
}

IrRef glsl_expand_unpack_half(const GlslCall *call)
{
    return IR_EMIT(call->b, OP_F16_TO_F32, call->result,
                   split_fields(call->b, call->args[0], 2, IR_U32));
}
