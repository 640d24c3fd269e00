// Rules for conversions, comparisons, bitwise operations and selects.
#include "ir/eval.h"
#include "ir/fold.h"
#include "ir/range.h"

static bool equals(const IrBuilder *b, IrRef value, double number)
{
    return ir_const_equals(b->module, value, number);
}

static bool is_all_ones(const IrBuilder *b, IrRef value)
{
    return ir_is_constant(value) && ir_splat_lane(b->fn, value).source &&
           ir_const_bits(b->module, value, 0) == ir_value_mask(ir_value_type(b, value));
}

// Conversions

// Whether every value of `from` is also a value of `to`.
static bool is_lossless(IrType to, IrType from)
{
    if (ir_is_bool(from))
        return true;
    if (ir_is_bool(to) || ir_is_minimum_precision(to) || ir_is_float(to) != ir_is_float(from))
        return false;
    // A minimum precision may have all its bits.
    if (ir_is_minimum_precision(from) && ir_bit_size(to) == ir_bit_size(from))
        return ir_is_signed(to) == ir_is_signed(from);
    return ir_bit_size(to) > ir_bit_size(from) && (ir_is_signed(to) || !ir_is_signed(from));
}

static IrRef fold_convert(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrType from = ir_value_type(b, x);
    IrType to = inst->type;
    if (from == to)
        return x;
    if (ir_is_bool(to))
        return ir_binary_const(b, OP_NE, x, 0);
    if (ir_is_integer(from) && to == ir_integer_type(from, !ir_is_signed(from)))
        return ir_bitcast(b, x, to);

    const IrInst *inner = ir_inst(b->fn, x);
    if (inner->op == OP_CONVERT && is_lossless(from, ir_value_type(b, inner->args[0])))
        return ir_convert(b, inner->args[0], to);
    if (inner->op == OP_TRUNC && ir_is_integer(to))
        return ir_convert(b, inner->args[0], to);
    // A choice between constants is converted for free.
    if (inner->op == OP_SELECT && ir_is_constant(inner->args[1]) &&
        ir_is_constant(inner->args[2])) {
        IrRef if_true = ir_convert(b, inner->args[1], to);
        return ir_select(b, inner->args[0], if_true, ir_convert(b, inner->args[2], to));
    }
    return IR_NONE;
}

static IrRef fold_bitcast(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    const IrInst *inner = ir_inst(b->fn, x);
    if (ir_value_type(b, x) == inst->type)
        return x;
    if (inner->op == OP_BITCAST)
        return ir_bitcast(b, inner->args[0], inst->type);
    if (inner->op == OP_CONVERT && ir_is_bool(ir_value_type(b, inner->args[0])) &&
        ir_is_integer(inner->type) && ir_is_integer(inst->type))
        return ir_convert(b, inner->args[0], inst->type);
    return IR_NONE;
}

static IrRef fold_packing(IrBuilder *b, const IrInst *inst)
{
    const IrInst *inverse = ir_match(b, inst->args[0], inst->op == OP_PACK ? OP_UNPACK : OP_PACK);
    return inverse && ir_value_type(b, inverse->args[0]) == inst->type ? inverse->args[0] : IR_NONE;
}

// Comparisons

// A value that is one of two constants, by a condition, is compared as those constants.
static IrRef compare_choice(IrBuilder *b, const IrInst *inst)
{
    const IrInst *choice = ir_inst(b->fn, inst->args[0]);
    IrRef if_true;
    IrRef if_false;
    if (choice->op == OP_CONVERT && ir_is_bool(ir_value_type(b, choice->args[0]))) {
        if_true = ir_const_int(b->module, choice->type, 1);
        if_false = ir_const_zero(b->module, choice->type);
    } else if (choice->op == OP_SELECT && ir_is_constant(choice->args[1]) &&
               ir_is_constant(choice->args[2])) {
        if_true = choice->args[1];
        if_false = choice->args[2];
    } else {
        return IR_NONE;
    }
    if_true = ir_binary(b, inst->op, if_true, inst->args[1]);
    if_false = ir_binary(b, inst->op, if_false, inst->args[1]);
    return ir_select(b, choice->args[0], if_true, if_false);
}

// With a NaN only NE holds, so that the other results are sure only if they are false.
static IrRef compare_ranges(IrBuilder *b, const IrInst *inst)
{
    bool is_reversed = inst->op == OP_GT || inst->op == OP_GE;
    IrRange low = ir_range_of(b->fn, inst->args[is_reversed]);
    IrRange high = ir_range_of(b->fn, inst->args[!is_reversed]);
    if (inst->op == OP_EQ || inst->op == OP_NE) {
        bool are_apart = low.most < high.least || high.most < low.least;
        return are_apart ? ir_const_int(b->module, inst->type, inst->op == OP_NE) : IR_NONE;
    }
    bool is_strict = inst->op == OP_LT || inst->op == OP_GT;
    if (is_strict ? low.least >= high.most : low.least > high.most)
        return ir_const_zero(b->module, inst->type);
    bool holds = is_strict ? low.most < high.least : low.most <= high.least;
    return holds && !low.may_be_nan && !high.may_be_nan ? ir_const_int(b->module, inst->type, 1)
                                                        : IR_NONE;
}

static IrRef fold_comparison(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    IrType type = ir_value_type(b, x);
    IrOp op = inst->op;
    if (x == y && !ir_is_float(type))
        return ir_const_int(b->module, inst->type, op == OP_EQ || op == OP_LE || op == OP_GE);
    bool has_exact_bounds = ir_is_float(type) || ir_bit_size(type) <= WORD_BITS;
    if (has_exact_bounds && (ir_is_constant(x) || ir_is_constant(y))) {
        IrRef known = compare_ranges(b, inst);
        if (known)
            return known;
    }
    if (!ir_is_constant(y))
        return IR_NONE;
    if (ir_is_bool(type) && (equals(b, y, 0) || equals(b, y, 1)))
        return equals(b, y, op == OP_EQ) ? x : ir_unary(b, OP_NOT, x);
    if (ir_scalar_is_one_of(type, IR_UNSIGNED) && equals(b, y, 0) && (op == OP_LT || op == OP_GE))
        return ir_const_int(b->module, inst->type, op == OP_GE);

    const IrInst *cast = ir_match(b, x, OP_BITCAST);
    if (cast && (op == OP_EQ || op == OP_NE) && ir_is_integer(type)) {
        IrType original = ir_value_type(b, cast->args[0]);
        if (ir_is_integer(original))
            return ir_binary(b, op, cast->args[0], ir_bitcast(b, y, original));
    }
    return compare_choice(b, inst);
}

// Bits

static IrRef fold_not(IrBuilder *b, const IrInst *inst)
{
    const IrInst *inner = ir_inst(b->fn, inst->args[0]);
    if (inner->op == OP_NOT)
        return inner->args[0];
    IrOp opposite = ir_opposite_comparison(b->fn, inner);
    return opposite != OP_NOP ? ir_binary(b, opposite, inner->args[0], inner->args[1]) : IR_NONE;
}

// Whether all the bits that a scalar may have lie below those of a constant mask.
static bool lies_below_mask(const IrBuilder *b, IrRef value, IrRef mask)
{
    uint64_t bits = ir_const_bits(b->module, mask, 0);
    IrRange range = ir_range_of(b->fn, value);
    return range.least >= 0 && range.most < (double)(bits & (0 - bits));
}

static IrRef fold_bitwise(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    if (x == y)
        return inst->op == OP_XOR ? ir_const_zero(b->module, inst->type) : x;
    if (!ir_is_constant(y))
        return IR_NONE;
    if (equals(b, y, 0))
        return inst->op == OP_AND ? ir_const_zero(b->module, inst->type) : x;
    if (is_all_ones(b, y)) {
        if (inst->op == OP_XOR)
            return ir_unary(b, OP_NOT, x);
        return inst->op == OP_AND ? x : y;
    }
    const IrInst *inner = ir_inst(b->fn, x);
    if (inner->op == inst->op && ir_is_constant(inner->args[1]))
        return ir_binary(b, inst->op, inner->args[0], ir_binary(b, inst->op, inner->args[1], y));

    // A field of a packed word does not depend on the field below it. fxc does not see that, and so
    // keeps the resources that the lower field needs.
    if (inst->op == OP_AND && inner->op == OP_OR && ir_is_scalar(inst->type) &&
        ir_is_integer(inst->type) && !b->module->meaning.places_as_fxc) {
        for (uint32_t side = 0; side < 2; side++) {
            if (lies_below_mask(b, inner->args[side], y))
                return ir_binary(b, OP_AND, inner->args[!side], y);
        }
    }

    // A mask that keeps all that a shift left over does nothing.
    bool is_zero_filling =
        inner->op == OP_SHL || (inner->op == OP_SHR && !ir_is_signed(inst->type));
    if (inst->op == OP_AND && is_zero_filling && ir_is_constant(inner->args[1])) {
        IrRef ones = ir_const_int(b->module, inst->type, -1);
        IrRef possible = ir_binary(b, inner->op, ones, inner->args[1]);
        if (ir_binary(b, OP_AND, possible, y) == possible)
            return x;
    }
    return IR_NONE;
}

static IrRef fold_shift(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef count = inst->args[1];
    if (equals(b, x, 0) || equals(b, count, 0))
        return x;
    uint32_t most = ir_bit_size(inst->type) - 1;
    if (!ir_is_constant(count) || ir_const_lies_within(b->module, count, 0, most))
        return IR_NONE;
    return ir_binary(b, inst->op, x, ir_binary_const(b, OP_AND, count, most));
}

// Selects

static IrRef select_by_constant(IrBuilder *b, const IrInst *inst)
{
    if (!ir_is_vector(inst->type))
        return inst->args[ir_const_bits(b->module, inst->args[0], 0) ? 1 : 2];
    uint32_t mask = 0;
    for (uint32_t i = 0; i < ir_width(inst->type); i++)
        mask |= (uint32_t)ir_const_bits(b->module, inst->args[0], i) << i;
    return ir_merge_components(b, inst->args[2], inst->args[1], mask);
}

static IrRef select_booleans(IrBuilder *b, IrRef condition, IrRef if_true, IrRef if_false)
{
    if (equals(b, if_true, 1) || if_true == condition)
        return ir_binary(b, OP_OR, condition, if_false);
    if (equals(b, if_false, 0) || if_false == condition)
        return ir_binary(b, OP_AND, condition, if_true);
    if (equals(b, if_true, 0) && equals(b, if_false, 1))
        return ir_unary(b, OP_NOT, condition);
    return IR_NONE;
}

// x < 0 ? -x : x, in any of its spellings. It differs from abs(x) in the sign of a zero or a NaN.
static bool chooses_magnitude(const IrBuilder *b, const IrInst *inst)
{
    const IrInst *test = ir_inst(b->fn, inst->args[0]);
    bool tests_below = test->op == OP_LT || test->op == OP_LE;
    if (!tests_below && test->op != OP_GT && test->op != OP_GE)
        return false;
    IrRef x = inst->args[tests_below ? 2 : 1];
    const IrInst *negation = ir_match(b, inst->args[tests_below ? 1 : 2], OP_NEGATE);
    return negation && negation->args[0] == x && test->args[0] == x &&
           equals(b, test->args[1], 0) && ir_is_float(inst->type) &&
           ir_may_be_inexact(b, negation) && ir_may_be_inexact(b, inst) && ir_may_form(b, OP_ABS);
}

static IrRef fold_select(IrBuilder *b, const IrInst *inst)
{
    IrRef condition = inst->args[0];
    IrRef if_true = inst->args[1];
    IrRef if_false = inst->args[2];
    if (if_true == if_false || ir_is_undefined(b->module, if_false))
        return if_true;
    if (ir_is_undefined(b->module, if_true))
        return if_false;
    if (ir_is_constant(condition))
        return select_by_constant(b, inst);

    if (chooses_magnitude(b, inst))
        return ir_unary(b, OP_ABS, ir_inst(b->fn, condition)->args[0]);
    const IrInst *negated = ir_match(b, condition, OP_NOT);
    if (negated)
        return ir_select(b, negated->args[0], if_false, if_true);
    const IrInst *inner = ir_match(b, if_true, OP_SELECT);
    if (inner && inner->args[0] == condition)
        return ir_select(b, condition, inner->args[1], if_false);
    inner = ir_match(b, if_false, OP_SELECT);
    if (inner && inner->args[0] == condition)
        return ir_select(b, condition, if_true, inner->args[2]);
    return ir_is_bool(inst->type) ? select_booleans(b, condition, if_true, if_false) : IR_NONE;
}

IrRef ir_fold_logic(IrBuilder *b, const IrInst *inst)
{
    switch (inst->op) {
    case OP_CONVERT:
        return fold_convert(b, inst);
    case OP_BITCAST:
        return fold_bitcast(b, inst);
    case OP_PACK:
    case OP_UNPACK:
        return fold_packing(b, inst);
    case OP_EQ:
    case OP_NE:
    case OP_LT:
    case OP_LE:
    case OP_GT:
    case OP_GE:
        return fold_comparison(b, inst);
    case OP_NOT:
        return fold_not(b, inst);
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return fold_bitwise(b, inst);
    case OP_SHL:
    case OP_SHR:
        return fold_shift(b, inst);
    case OP_SELECT:
        return fold_select(b, inst);
    case OP_ANY:
    case OP_ALL: {
        IrLane lane = ir_splat_lane(b->fn, inst->args[0]);
        return lane.source ? ir_extract(b, lane.source, lane.component) : IR_NONE;
    }
    default:
        return IR_NONE;
    }
}
