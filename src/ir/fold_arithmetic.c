// Algebraic rules. The builder has put the constant operand of a commuting op second.
#include <math.h>

#include "ir/fold.h"
#include "ir/power.h"

// Larger addends are often there to force a rounding, as in (x + 2^23) - 2^23.
#define LARGEST_MERGED_ADDEND 1024.0

static bool equals(const IrBuilder *b, IrRef value, double number)
{
    return ir_const_equals(b->module, value, number);
}

// Whether `value` is a constant whose components all pass the test.
static bool all_components(const IrBuilder *b, IrRef value, bool (*test)(double))
{
    if (!ir_is_constant(value))
        return false;
    for (uint32_t i = 0; i < ir_width(ir_value_type(b, value)); i++) {
        if (!test(ir_const_as_float(b->module, value, i)))
            return false;
    }
    return true;
}

static bool is_small(double x)
{
    return fabs(x) <= LARGEST_MERGED_ADDEND;
}

// Neither it nor its reciprocal leaves the normal range of a half.
static bool is_moderate(double x)
{
    return fabs(x) >= 0x1p-14 && fabs(x) <= 0x1p14;
}

// The same for a float.
static bool is_invertible(double x)
{
    return fabs(x) >= 0x1p-60 && fabs(x) <= 0x1p60;
}

static bool is_power_of_two(double x)
{
    int exponent = 0;
    return frexp(x, &exponent) == 0.5;
}

static bool is_in_safe_range(const IrBuilder *b, IrRef value)
{
    IrType type = ir_value_type(b, value);
    bool is_narrow = ir_bit_size(type) < 32 || ir_is_minimum_precision(type);
    return all_components(b, value, is_narrow ? is_moderate : is_invertible);
}

// `value` if it is this op with a constant second operand, and may be regrouped.
static const IrInst *match_with_constant(const IrBuilder *b, IrRef value, IrOp op)
{
    const IrInst *inner = ir_match(b, value, op);
    return inner && ir_is_constant(inner->args[1]) && ir_may_be_inexact(b, inner) ? inner : NULL;
}

// (x + c1) + c2, with either sign for each constant.
static IrRef merge_addends(IrBuilder *b, const IrInst *inst)
{
    const IrInst *inner = match_with_constant(b, inst->args[0], OP_ADD);
    if (!inner)
        inner = match_with_constant(b, inst->args[0], OP_SUB);
    if (!inner || !ir_is_constant(inst->args[1]))
        return IR_NONE;
    if (ir_is_float(inst->type) && !(all_components(b, inner->args[1], is_small) &&
                                     all_components(b, inst->args[1], is_small)))
        return IR_NONE;
    IrOp combine = inner->op == inst->op ? OP_ADD : OP_SUB;
    IrRef addend = ir_binary(b, combine, inner->args[1], inst->args[1]);
    return ir_binary(b, inner->op, inner->args[0], addend);
}

static IrRef fold_add(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    if (ir_may_form(b, OP_SUB)) {
        if (ir_match(b, y, OP_NEGATE))
            return ir_binary(b, OP_SUB, x, ir_inst(b->fn, y)->args[0]);
        if (ir_match(b, x, OP_NEGATE))
            return ir_binary(b, OP_SUB, y, ir_inst(b->fn, x)->args[0]);
    }
    if (!ir_may_be_inexact(b, inst))
        return IR_NONE;
    return equals(b, y, 0) ? x : merge_addends(b, inst);
}

static IrRef fold_sub(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    if (ir_match(b, y, OP_NEGATE))
        return ir_binary(b, OP_ADD, x, ir_inst(b->fn, y)->args[0]);
    if (!ir_may_be_inexact(b, inst))
        return IR_NONE;
    if (equals(b, y, 0))
        return x;
    if (equals(b, x, 0) && ir_may_form(b, OP_NEGATE))
        return ir_unary(b, OP_NEGATE, y);
    if (x == y)
        return ir_const_zero(b->module, inst->type);
    const IrInst *sum = ir_match(b, x, OP_ADD);
    if (sum && ir_is_integer(inst->type) && (sum->args[0] == y || sum->args[1] == y))
        return sum->args[sum->args[0] == y];
    return merge_addends(b, inst);
}

static IrRef fold_mul(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    const IrInst *negated = ir_match(b, x, OP_NEGATE);
    if (negated && (ir_is_constant(y) || ir_match(b, y, OP_NEGATE)))
        return ir_binary(b, OP_MUL, negated->args[0], ir_unary(b, OP_NEGATE, y));
    if (!ir_is_constant(y))
        return IR_NONE;
    if (equals(b, y, 1))
        return x;
    if (equals(b, y, -1) && ir_may_form(b, OP_NEGATE))
        return ir_unary(b, OP_NEGATE, x);
    if (!ir_may_be_inexact(b, inst))
        return IR_NONE;
    if (equals(b, y, 0))
        return ir_const_zero(b->module, inst->type);
    const IrInst *inner = match_with_constant(b, x, OP_MUL);
    if (!inner)
        return IR_NONE;
    IrRef factor = ir_binary(b, OP_MUL, inner->args[1], y);
    if (ir_is_float(inst->type) && !is_in_safe_range(b, factor))
        return IR_NONE;
    return ir_binary(b, OP_MUL, inner->args[0], factor);
}

static bool is_unsigned_power_of_two(IrBuilder *b, IrRef divisor)
{
    return ir_scalar_is_one_of(ir_value_type(b, divisor), IR_UNSIGNED) && ir_is_constant(divisor) &&
           equals(b, ir_unary(b, OP_COUNT_BITS, divisor), 1);
}

static IrRef fold_div(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    if (equals(b, y, 1))
        return x;
    if (is_unsigned_power_of_two(b, y))
        return ir_binary(b, OP_SHR, x, ir_convert(b, ir_unary(b, OP_LOWEST_BIT, y), inst->type));
    if (!ir_is_float(inst->type))
        return IR_NONE;
    // Doubles are chosen for their last bits.
    bool is_inexact = ir_may_be_inexact(b, inst) && ir_bit_size(inst->type) == 32;
    if (is_in_safe_range(b, y) && (is_inexact || all_components(b, y, is_power_of_two)))
        return ir_binary(b, OP_MUL, x, ir_unary(b, OP_RCP, y));
    const IrInst *root = ir_match(b, y, OP_SQRT);
    if (root && is_inexact && equals(b, x, 1) && ir_may_form(b, OP_RSQRT))
        return ir_unary(b, OP_RSQRT, root->args[0]);
    return IR_NONE;
}

static IrRef fold_rem(IrBuilder *b, const IrInst *inst)
{
    if (!is_unsigned_power_of_two(b, inst->args[1]))
        return IR_NONE;
    return ir_binary(b, OP_AND, inst->args[0], ir_binary_const(b, OP_SUB, inst->args[1], 1));
}

static IrRef fold_mad(IrBuilder *b, const IrInst *inst)
{
    for (uint32_t i = 0; i < 3; i++) {
        if (equals(b, inst->args[i], 0) || (i < 2 && equals(b, inst->args[i], 1)))
            return ir_expand(b, inst);
    }
    return IR_NONE;
}

static IrRef fold_min_max(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    if (x == y)
        return x;
    if (ir_match(b, x, OP_SATURATE) && equals(b, y, inst->op == OP_MIN ? 1 : 0))
        return x;
    const IrInst *same = ir_match(b, x, inst->op);
    if (same && ir_is_constant(y) && ir_is_constant(same->args[1]))
        return ir_binary(b, inst->op, same->args[0], ir_binary(b, inst->op, same->args[1], y));
    if (!ir_is_float(inst->type) || !ir_may_form(b, OP_SATURATE))
        return IR_NONE;

    // max(min(NaN, 1), 0) is 1, unlike saturate(NaN).
    bool is_min = inst->op == OP_MIN;
    const IrInst *other = ir_match(b, x, is_min ? OP_MAX : OP_MIN);
    if (other && equals(b, y, is_min) && equals(b, other->args[1], !is_min) &&
        (is_min || ir_may_be_inexact(b, inst)))
        return ir_unary(b, OP_SATURATE, other->args[0]);
    return IR_NONE;
}

static IrRef integer_power(IrBuilder *b, IrRef x, uint32_t exponent)
{
    if (exponent == 1)
        return x;
    IrRef half = integer_power(b, x, exponent / 2);
    IrRef square = ir_binary(b, OP_MUL, half, half);
    return exponent % 2 ? ir_binary(b, OP_MUL, square, x) : square;
}

// Whether multiplying takes no more instructions than a logarithm, a product and an exponential,
// on a machine that takes logarithms, exponentials and reciprocals one component at a time.
static bool is_cheap_power(double exponent, uint32_t width)
{
    if (fabs(exponent) > UINT16_MAX || exponent != trunc(exponent))
        return false;
    uint32_t cost = exponent < 0 ? width : 0;
    for (uint32_t rest = (uint32_t)fabs(exponent); rest > 1; rest /= 2)
        cost += 1 + rest % 2;
    return cost <= 2 * width + 1;
}

IrRef ir_multiply_out(IrBuilder *b, IrRef base, IrRef exponent)
{
    if (!ir_is_constant(exponent) || ir_is_undefined(b->module, exponent))
        return IR_NONE;
    double count = ir_const_as_float(b->module, exponent, 0);
    bool is_wanted = b->module->meaning.multiplies_out_powers
                         ? is_cheap_power(count, ir_width(ir_value_type(b, base)))
                         : count == 0 || count == 1 || count == 2;
    if (!is_wanted || !equals(b, exponent, count))
        return IR_NONE;
    if (count == 0)
        return ir_const_like(b, base, 1);
    IrRef product = integer_power(b, base, (uint32_t)fabs(count));
    return count < 0 ? ir_binary(b, OP_DIV, ir_const_like(b, base, 1), product) : product;
}

// Shaders rely on products for negative bases, so they are made at every level.
static IrRef fold_pow(IrBuilder *b, const IrInst *inst)
{
    IrRef product = ir_multiply_out(b, inst->args[0], inst->args[1]);
    if (product)
        return product;
    if (equals(b, inst->args[0], 2) && ir_may_be_inexact(b, inst))
        return ir_unary(b, OP_EXP2, inst->args[1]);
    // fxc takes every power of zero for zero.
    if (equals(b, inst->args[0], 0) && ir_may_be_inexact(b, inst) &&
        b->module->profile.model < MODEL(6, 0))
        return inst->args[0];
    return IR_NONE;
}

static IrRef fold_lerp(IrBuilder *b, const IrInst *inst)
{
    if (!ir_may_be_inexact(b, inst))
        return IR_NONE;
    if (inst->args[0] == inst->args[1] || equals(b, inst->args[2], 0))
        return inst->args[0];
    if (equals(b, inst->args[2], 1))
        return inst->args[1];
    if (equals(b, inst->args[0], 0))
        return ir_binary(b, OP_MUL, inst->args[1], inst->args[2]);
    return IR_NONE;
}

static bool is_whole_number(const IrBuilder *b, IrRef value)
{
    const IrInst *inst = ir_inst(b->fn, value);
    switch (inst->op) {
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND:
    case OP_SIGN:
    case OP_STEP:
        return true;
    case OP_CONVERT:
        return !ir_is_float(ir_value_type(b, inst->args[0]));
    default:
        return false;
    }
}

static IrRef fold_abs(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    const IrInst *inner = ir_inst(b->fn, x);
    if (inner->op == OP_ABS || inner->op == OP_SATURATE || inner->op == OP_LENGTH ||
        ir_scalar_is_one_of(inst->type, IR_UNSIGNED))
        return x;
    return inner->op == OP_NEGATE ? ir_unary(b, OP_ABS, inner->args[0]) : IR_NONE;
}

// Components that are multiplied by zero drop out.
static IrRef fold_dot(IrBuilder *b, const IrInst *inst)
{
    IrRef weights = inst->args[1];
    if (!ir_is_constant(weights) || !ir_may_be_inexact(b, inst))
        return IR_NONE;
    uint32_t width = ir_width(ir_value_type(b, weights));
    uint8_t kept[IR_MAX_WIDTH];
    uint32_t count = 0;
    for (uint32_t i = 0; i < width; i++) {
        if (ir_const_as_float(b->module, weights, i) != 0)
            kept[count++] = (uint8_t)i;
    }
    if (count == 0)
        return ir_const_zero(b->module, inst->type);
    if (count == width)
        return IR_NONE;
    IrRef x = ir_swizzle(b, inst->args[0], kept, count);
    return ir_binary(b, OP_DOT, x, ir_swizzle(b, weights, kept, count));
}

IrRef ir_fold_arithmetic(IrBuilder *b, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_NEGATE:
        return ir_match(b, args[0], OP_NEGATE) ? ir_inst(b->fn, args[0])->args[0] : IR_NONE;
    case OP_ADD:
        return fold_add(b, inst);
    case OP_SUB:
        return fold_sub(b, inst);
    case OP_MUL:
        return fold_mul(b, inst);
    case OP_DIV:
        return fold_div(b, inst);
    case OP_REM:
        return fold_rem(b, inst);
    case OP_MAD:
        return fold_mad(b, inst);
    case OP_ABS:
        return fold_abs(b, inst);
    case OP_MIN:
    case OP_MAX:
        return fold_min_max(b, inst);
    case OP_CLAMP:
        if (!ir_is_float(inst->type) || !equals(b, args[1], 0) || !equals(b, args[2], 1))
            return IR_NONE;
        return ir_may_form(b, OP_SATURATE) ? ir_unary(b, OP_SATURATE, args[0]) : IR_NONE;
    case OP_NORMALIZE:
        return ir_match(b, args[0], OP_NORMALIZE) && ir_may_be_inexact(b, inst) ? args[0] : IR_NONE;
    case OP_SATURATE:
    case OP_PRECISE:
        return ir_match(b, args[0], inst->op) ? args[0] : IR_NONE;
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND:
        return is_whole_number(b, args[0]) ? args[0] : IR_NONE;
    case OP_POW:
        return fold_pow(b, inst);
    case OP_LERP:
        return fold_lerp(b, inst);
    case OP_DOT:
        return fold_dot(b, inst);
    default:
        return IR_NONE;
    }
}
