// Ops on the bits of a 32-bit word, spelled in integer arithmetic.
#include "ir/expand.h"

enum {
    FLOAT_MAGNITUDE = 0x7fffffff,
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_OF_LEAST_NORMAL_HALF = 0x38800000,
    HALF_EXPONENT_ADJUSTMENT = 0x38000000,
    HALF_MANTISSA_SHIFT = 13,
    HALF_BITS = 16,
    HALF_SIGN = 0x8000,
    HALF_MAGNITUDE = 0x7fff,
    HALF_LEAST_NORMAL = 0x400,
    HALF_LARGEST = 0x7bff,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7fff,
    HALF_DENORMAL_SCALE = 1 << 24,
    BYTE_BITS = 8,
    BYTE_MASK = 0xff,
};

// Rounds toward zero, as Direct3D does.
static IrRef float_to_half(IrBuilder *b, IrRef value)
{
    IrRef bits = ir_bitcast(b, ir_convert(b, value, IR_F32), IR_U32);
    IrRef magnitude = ir_binary_const(b, OP_AND, bits, FLOAT_MAGNITUDE);
    IrRef normal = ir_binary_const(b, OP_SUB, magnitude, HALF_EXPONENT_ADJUSTMENT);
    normal = ir_binary_const(b, OP_SHR, normal, HALF_MANTISSA_SHIFT);
    normal = ir_binary_const(b, OP_MIN, normal, HALF_LARGEST);

    IrRef tiny = ir_binary_const(b, OP_MIN, magnitude, FLOAT_OF_LEAST_NORMAL_HALF);
    IrRef scaled = ir_binary_const(b, OP_MUL, ir_bitcast(b, tiny, IR_F32), HALF_DENORMAL_SCALE);
    IrRef is_denormal = ir_binary_const(b, OP_LT, magnitude, FLOAT_OF_LEAST_NORMAL_HALF);
    IrRef finite = ir_select(b, is_denormal, ir_convert(b, scaled, IR_U32), normal);

    IrRef is_nan = ir_binary_const(b, OP_GT, magnitude, FLOAT_INFINITY);
    IrRef special = ir_select(b, is_nan, ir_const_like(b, bits, HALF_NAN),
                              ir_const_like(b, bits, HALF_INFINITY));
    IrRef is_finite = ir_binary_const(b, OP_LT, magnitude, FLOAT_INFINITY);
    IrRef sign = ir_binary_const(b, OP_AND, ir_binary_const(b, OP_SHR, bits, HALF_BITS), HALF_SIGN);
    return ir_binary(b, OP_OR, ir_select(b, is_finite, finite, special), sign);
}

static IrRef byte_of(IrBuilder *b, IrRef word, uint32_t shift)
{
    return ir_binary_const(b, OP_AND, ir_binary_const(b, OP_SHR, word, shift), BYTE_MASK);
}

static IrRef masked_sum_of_differences(IrBuilder *b, IrRef reference, IrRef source, IrRef sum)
{
    for (uint32_t shift = 0; shift < WORD_BITS; shift += BYTE_BITS) {
        IrRef wanted = byte_of(b, reference, shift);
        IrRef found = byte_of(b, source, shift);
        IrRef lesser = ir_binary(b, OP_MIN, wanted, found);
        IrRef difference = ir_binary(b, OP_SUB, ir_binary(b, OP_MAX, wanted, found), lesser);
        IrRef counts = ir_binary_const(b, OP_NE, wanted, 0);
        sum = ir_select(b, counts, ir_binary(b, OP_ADD, sum, difference), sum);
    }
    return sum;
}

static IrRef bits_of(IrBuilder *b, IrRef value)
{
    bool is_float = ir_is_float(ir_value_type(b, value));
    return is_float ? ir_bitcast(b, ir_convert(b, value, IR_F32), IR_U32)
                    : ir_convert(b, value, IR_U32);
}

static IrRef half_to_float(IrBuilder *b, IrRef value)
{
    IrRef half = bits_of(b, value);
    IrRef magnitude = ir_binary_const(b, OP_AND, half, HALF_MAGNITUDE);
    IrRef shifted = ir_binary_const(b, OP_SHL, magnitude, HALF_MANTISSA_SHIFT);
    IrRef normal = ir_binary_const(b, OP_ADD, shifted, HALF_EXPONENT_ADJUSTMENT);
    IrRef special = ir_binary_const(b, OP_OR, shifted, FLOAT_INFINITY);
    IrRef scaled =
        ir_binary_const(b, OP_MUL, ir_convert(b, magnitude, IR_F32), 1.0 / HALF_DENORMAL_SCALE);
    IrRef denormal = ir_bitcast(b, scaled, IR_U32);
    IrRef bits = ir_select(b, ir_binary_const(b, OP_LT, magnitude, HALF_INFINITY), normal, special);
    bits = ir_select(b, ir_binary_const(b, OP_LT, magnitude, HALF_LEAST_NORMAL), denormal, bits);
    IrRef sign = ir_binary_const(b, OP_SHL, ir_binary_const(b, OP_AND, half, HALF_SIGN), HALF_BITS);
    return ir_bitcast(b, ir_binary(b, OP_OR, bits, sign), IR_F32);
}

// Combines each run of 1, 2, 4, 8 and then 16 bits with its neighbour: by adding them, which
// counts the bits, or by swapping them, which reverses them.
static IrRef combine_runs(IrBuilder *b, IrRef bits, bool swaps)
{
    static const uint32_t low_runs[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff};
    for (uint32_t step = 0; step < COUNT_OF(low_runs); step++) {
        IrRef low = ir_binary_const(b, OP_AND, bits, low_runs[step]);
        IrRef high =
            ir_binary_const(b, OP_AND, ir_binary_const(b, OP_SHR, bits, 1 << step), low_runs[step]);
        bits = ir_binary(b, OP_ADD, swaps ? ir_binary_const(b, OP_SHL, low, 1 << step) : low, high);
    }
    return bits;
}

// One less than the number of bits, which are all those up to some position.
static IrRef top_of_run(IrBuilder *b, IrRef run)
{
    return ir_binary_const(b, OP_SUB, combine_runs(b, run, false), 1);
}

static IrRef highest_bit(IrBuilder *b, IrRef value)
{
    if (ir_is_signed(ir_value_type(b, value)))
        value = ir_binary(b, OP_XOR, value, ir_binary_const(b, OP_SHR, value, 31));
    IrRef bits = bits_of(b, value);
    for (uint32_t shift = 1; shift < 32; shift *= 2)
        bits = ir_binary(b, OP_OR, bits, ir_binary_const(b, OP_SHR, bits, shift));
    return top_of_run(b, bits);
}

static IrRef lowest_bit(IrBuilder *b, IrRef value)
{
    IrRef bits = bits_of(b, value);
    IrRef run = ir_binary(b, OP_XOR, bits, ir_binary_const(b, OP_SUB, bits, 1));
    return top_of_run(b, ir_select(b, ir_binary_const(b, OP_NE, bits, 0), run, bits));
}

IrRef ir_expand_bits(IrBuilder *b, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_COUNT_BITS:
    case OP_REVERSE_BITS:
        return ir_convert(b, combine_runs(b, bits_of(b, args[0]), inst->op == OP_REVERSE_BITS),
                          inst->type);
    case OP_HIGHEST_BIT:
        return highest_bit(b, args[0]);
    case OP_LOWEST_BIT:
        return lowest_bit(b, args[0]);
    case OP_F16_TO_F32:
        return half_to_float(b, args[0]);
    case OP_F32_TO_F16:
        return float_to_half(b, args[0]);
    case OP_MSAD:
        return masked_sum_of_differences(b, args[0], args[1], args[2]);
    default:
        return IR_NONE;
    }
}
