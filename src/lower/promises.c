// Spells out the promises of ir/meaning.h that a target does not keep by itself.
//
// Needs:  optimised code. It must run once, since what it leaves still has the same ops.
// Leaves: each op only with operands for which ops.def defines it without any promise.
#include <math.h>

#include "ir/fold.h"
#include "ir/range.h"
#include "ir/rewrite.h"
#include "lower/lower.h"

// Returns IR_NONE if the instruction keeps the promise as it is.
typedef IrRef Spelling(IrBuilder *b, const IrInst *inst);

static IrRef is_equal(IrBuilder *b, IrRef x, int64_t number)
{
    return ir_binary(b, OP_EQ, x, ir_const_int(b->module, ir_value_type(b, x), number));
}

static IrRef least_signed(IrBuilder *b, IrType type)
{
    return ir_const_int(b->module, type, (int64_t)(UINT64_MAX << (ir_bit_size(type) - 1)));
}

// Machines may trap on a zero divisor, and on the least integer divided by -1. Both divide by 1
// instead, which for the second gives the wrapped result.
static IrRef defined_division(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRef y = inst->args[1];
    IrRange divisors = ir_range_of(b->fn, y);
    bool may_overflow = ir_range_holds(divisors, -1) && ir_range_of(b->fn, x).least < 0;
    if (!ir_range_holds(divisors, 0) && !may_overflow)
        return IR_NONE;

    IrRef is_zero = is_equal(b, y, 0);
    IrRef traps = is_zero;
    if (may_overflow) {
        IrRef is_least = ir_binary(b, OP_EQ, x, least_signed(b, inst->type));
        traps = ir_binary(b, OP_OR, traps, ir_binary(b, OP_AND, is_least, is_equal(b, y, -1)));
    }
    IrRef one = ir_const_int(b->module, inst->type, 1);
    IrRef result = ir_binary(b, inst->op, x, ir_select(b, traps, one, y));
    IrRef by_zero =
        ir_select(b, ir_binary_const(b, OP_LT, x, 0), one, ir_const_int(b->module, inst->type, -1));
    return ir_select(b, is_zero, by_zero, result);
}

// Not MAX, which some targets leave undefined for a NaN.
static IrRef positive_part(IrBuilder *b, IrRef x)
{
    IrRange range = ir_range_of(b->fn, x);
    if (range.least > -1 && !range.may_be_nan)
        return x;
    return ir_select(b, ir_binary_const(b, OP_GT, x, 0), x, ir_const_like(b, x, 0));
}

static IrRef unwrapped_conversion(IrBuilder *b, const IrInst *inst)
{
    IrRef x = ir_is_signed(inst->type) ? inst->args[0] : positive_part(b, inst->args[0]);
    return x == inst->args[0] ? IR_NONE : ir_convert(b, x, inst->type);
}

static IrRef saturating_conversion(IrBuilder *b, const IrInst *inst)
{
    IrRef x = inst->args[0];
    IrRange range = ir_range_of(b->fn, x);
    bool is_signed = ir_is_signed(inst->type);
    uint32_t magnitude_bits = ir_bit_size(inst->type) - is_signed;
    double limit = ldexp(1, (int)magnitude_bits);
    if (range.least > (is_signed ? -limit : -1) && range.most < limit && !range.may_be_nan)
        return IR_NONE;

    // A half cannot hold the limits.
    bool is_double = ir_scalar_of(ir_value_type(b, x)) == IR_F64;
    x = ir_convert(b, x, is_double ? IR_F64 : IR_F32);
    IrRef inside = is_signed ? x : positive_part(b, x);
    if (is_signed && range.may_be_nan)
        inside = ir_select(b, ir_unary(b, OP_IS_NAN, x), ir_const_like(b, x, 0), x);
    if (is_signed && range.least <= -limit)
        inside = ir_binary_const(b, OP_MAX, inside, -limit);
    if (range.most < limit)
        return ir_convert(b, inside, inst->type);

    double below_limit = is_double ? nextafter(limit, 0) : nextafterf((float)limit, 0);
    IrRef result = ir_convert(b, ir_binary_const(b, OP_MIN, inside, below_limit), inst->type);
    IrRef most =
        ir_const_int(b->module, inst->type, (int64_t)(UINT64_MAX >> (64 - magnitude_bits)));
    return ir_select(b, ir_binary_const(b, OP_GE, x, limit), most, result);
}

static bool are_limits_in_order(const IrFunction *fn, const IrInst *inst)
{
    const IrRef *limits = inst->op == OP_CLAMP ? inst->args + 1 : inst->args;
    IrRange low = ir_range_of(fn, limits[0]);
    IrRange high = ir_range_of(fn, limits[1]);
    return inst->op == OP_CLAMP ? low.most <= high.least : low.most < high.least;
}

static IrRef by_formula_if_crossed(IrBuilder *b, const IrInst *inst)
{
    if (are_limits_in_order(b->fn, inst))
        return IR_NONE;
    if (inst->op == OP_CLAMP)
        return ir_expand(b, inst);
    // Only the first half of the formula depends on the limits.
    IrRef offset = ir_binary(b, OP_SUB, inst->args[2], inst->args[0]);
    IrRef length = ir_binary(b, OP_SUB, inst->args[1], inst->args[0]);
    IrRef share = ir_unary(b, OP_SATURATE, ir_binary(b, OP_DIV, offset, length));
    return ir_ternary(b, OP_SMOOTHSTEP, ir_const_like(b, share, 0), ir_const_like(b, share, 1),
                      share);
}

static IrRef angle_without_negative_zero(IrBuilder *b, const IrInst *inst)
{
    IrRef y = inst->args[0];
    y = ir_select(b, ir_binary_const(b, OP_EQ, y, 0), ir_const_like(b, y, 0), y);
    return ir_binary(b, OP_ATAN2, y, inst->args[1]);
}

static bool is_count_in_range(const IrFunction *fn, const IrInst *shift)
{
    IrRange counts = ir_range_of(fn, shift->args[1]);
    return counts.least >= 0 && counts.most < ir_bit_size(shift->type);
}

static IrRef wrapped_shift(IrBuilder *b, const IrInst *inst)
{
    if (is_count_in_range(b->fn, inst))
        return IR_NONE;
    uint32_t most = ir_bit_size(inst->type) - 1;
    return ir_binary(b, inst->op, inst->args[0], ir_binary_const(b, OP_AND, inst->args[1], most));
}

typedef enum Operands {
    ANY_OPERANDS,
    INTEGER_OPERANDS,
    FLOAT_TO_INTEGER,
} Operands;

// The first row that applies to an instruction spells it.
static const struct {
    IrOp op;
    Operands operands;
    IrPromise promise;
    Spelling *spell;
} spellings[] = {
    {OP_DIV, INTEGER_OPERANDS, IR_PROMISE_DIVISION, defined_division},
    {OP_REM, INTEGER_OPERANDS, IR_PROMISE_DIVISION, defined_division},
    {OP_CONVERT, FLOAT_TO_INTEGER, IR_PROMISE_SATURATION, saturating_conversion},
    {OP_CONVERT, FLOAT_TO_INTEGER, IR_PROMISE_NO_WRAPPING, unwrapped_conversion},
    {OP_F32_TO_F16, ANY_OPERANDS, IR_PROMISE_TRUNCATED_HALVES, ir_expand},
    {OP_CLAMP, ANY_OPERANDS, IR_PROMISE_CROSSED_LIMITS, by_formula_if_crossed},
    {OP_SMOOTHSTEP, ANY_OPERANDS, IR_PROMISE_CROSSED_LIMITS, by_formula_if_crossed},
    {OP_ATAN2, ANY_OPERANDS, IR_PROMISE_UNSIGNED_ZERO, angle_without_negative_zero},
    {OP_ASIN, ANY_OPERANDS, IR_PROMISE_POLYNOMIAL_ARCS, ir_expand},
    {OP_ACOS, ANY_OPERANDS, IR_PROMISE_POLYNOMIAL_ARCS, ir_expand},
    {OP_SHL, ANY_OPERANDS, IR_PROMISE_WRAPPED_SHIFTS, wrapped_shift},
    {OP_SHR, ANY_OPERANDS, IR_PROMISE_WRAPPED_SHIFTS, wrapped_shift},
};

static bool has_operands(const IrFunction *fn, const IrInst *inst, Operands operands)
{
    if (operands == ANY_OPERANDS)
        return true;
    return ir_is_integer(inst->type) &&
           ir_is_float(ir_type_of(fn, inst->args[0])) == (operands == FLOAT_TO_INTEGER);
}

static Spelling *find_spelling(const IrFunction *fn, const IrInst *inst, uint32_t owed)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (spellings[i].op == inst->op && (spellings[i].promise & owed) &&
            has_operands(fn, inst, spellings[i].operands))
            return spellings[i].spell;
    }
    return NULL;
}

// Whether the ranges of the operands settle it. These are the promises that most often need
// nothing.
static bool is_kept_anyway(const IrFunction *fn, const IrInst *inst, Spelling *spell)
{
    if (spell == wrapped_shift)
        return ir_is_constant(inst->args[1]) || is_count_in_range(fn, inst);
    return spell == by_formula_if_crossed && are_limits_in_order(fn, inst);
}

static bool may_need_spelling(const IrFunction *fn, const IrInst *inst, const IrOpSet *ops,
                              uint32_t owed)
{
    if (!ir_op_set_has(ops, inst->op))
        return false;
    Spelling *spell = find_spelling(fn, inst, owed);
    return spell && !is_kept_anyway(fn, inst, spell);
}

static void spell_out(IrFunction *fn, uint32_t owed)
{
    IrOpSet ops = {0};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (spellings[i].promise & owed)
            ir_op_set_add(&ops, spellings[i].op);
    }
    if (!ir_op_sets_meet(&fn->ops, &ops))
        return;
    IrRef first = IR_FUNCTION_REGION;
    while (first < ir_inst_count(fn) && !may_need_spelling(fn, ir_inst(fn, first), &ops, owed))
        first++;
    if (first == ir_inst_count(fn))
        return;

    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        Spelling *spell = ir_op_set_has(&ops, in.op) ? find_spelling(fn, &in, owed) : NULL;
        IrRef value = spell ? spell(b, &in) : IR_NONE;
        if (value)
            ir_rewrite_as(&rw, value);
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}

void lower_promises(IrFunction *fn, uint32_t kept_by_target)
{
    spell_out(fn, fn->module->meaning.promises & ~kept_by_target);
    if (ir_has_op(fn, OP_TERMINATE))
        lower_terminations(fn);
    bool target_demotes = kept_by_target & IR_PROMISE_HELPERS;
    if (!ir_has_op(fn, OP_DISCARD) || ir_promises(fn->module, IR_PROMISE_HELPERS) == target_demotes)
        return;
    if (target_demotes)
        lower_discards_to_returns(fn);
    else
        lower_discards_to_late_kill(fn);
}
