#include "ir/range.h"

#include <math.h>

#include "ir/constant.h"

enum {
    MAX_DEPTH = 5,
    MAX_FRAMEBUFFER_SIZE = 1 << 20, // Far above that of any device.
    LEAST_PRECISION_BITS = 16,
};

#define LARGEST_EXACT_INTEGER 0x1p53
#define ROUNDING_MARGIN 0x1p-9 // Relative, and more than a half's.

static const IrRange unbounded = {-INFINITY, INFINITY, true};

static IrRange range_of(const IrFunction *fn, IrRef value, uint32_t depth);

static IrRange between(double least, double most)
{
    return (IrRange){least, most, false};
}

static IrRange join(IrRange a, IrRange b)
{
    return (IrRange){a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most,
                     a.may_be_nan || b.may_be_nan};
}

static bool is_finite(IrRange range)
{
    return !range.may_be_nan && isfinite(range.least) && isfinite(range.most);
}

static IrRange integer_range(bool is_signed, uint32_t bits)
{
    double count = bits < 64 ? (double)((uint64_t)1 << bits) : INFINITY;
    return is_signed ? between(-count / 2, count / 2 - 1) : between(0, count - 1);
}

static IrRange type_range(IrType type)
{
    if (ir_is_float(type))
        return unbounded;
    return ir_is_bool(type) ? between(0, 1) : integer_range(ir_is_signed(type), ir_bit_size(type));
}

// What may become of exact bounds in this type: integers wrap, and floats round, flush or overflow.
static IrRange as_computed(IrType type, IrRange exact)
{
    bool is_narrow = ir_is_minimum_precision(type) || ir_bit_size(type) == LEAST_PRECISION_BITS;
    if (!ir_is_float(type)) {
        IrRange safe =
            is_narrow ? integer_range(ir_is_signed(type), LEAST_PRECISION_BITS) : type_range(type);
        bool fits = !exact.may_be_nan && exact.least >= fmax(safe.least, -LARGEST_EXACT_INTEGER) &&
                    exact.most <= fmin(safe.most, LARGEST_EXACT_INTEGER);
        return fits ? exact : type_range(type);
    }
    double largest = is_narrow ? 0x1p15 : 0x1p127;
    double smallest = is_narrow ? 0x1p-14 : 0x1p-126;
    double least = fmin(exact.least, largest);
    double most = fmax(exact.most, -largest);
    least -= fabs(least) * ROUNDING_MARGIN;
    most += fabs(most) * ROUNDING_MARGIN;
    if (least != 0 && fabs(least) < smallest)
        least = least > 0 ? 0 : -smallest;
    if (most != 0 && fabs(most) < smallest)
        most = most < 0 ? 0 : smallest;
    return (IrRange){least < -largest ? -INFINITY : least, most > largest ? INFINITY : most,
                     exact.may_be_nan};
}

static IrRange constant_range(const IrModule *module, IrRef constant)
{
    IrType type = ir_constant(module, constant)->type;
    if (ir_is_undefined(module, constant))
        return between(0, 0);
    IrRange range = between(INFINITY, -INFINITY);
    for (uint32_t i = 0; i < ir_width(type); i++) {
        double value = ir_const_as_float(module, constant, i);
        if (isnan(value) || (!ir_is_float(type) && fabs(value) >= LARGEST_EXACT_INTEGER))
            return type_range(type);
        range = join(range, between(value, value));
    }
    return range;
}

// The threads that a group has along an axis, or zero if the code cannot know.
static double group_extent(const IrEntryPoint *entry, uint32_t axis)
{
    return axis < COUNT_OF(entry->group_size) && !entry->group_size_constants[axis]
               ? entry->group_size[axis]
               : 0;
}

// Returns false unless the lane is a system value whose range the entry point limits.
static bool input_range(const IrFunction *fn, IrLane lane, IrRange *range)
{
    const IrModule *module = fn->module;
    const IrInst *load = ir_inst(fn, lane.source);
    if (load->op != OP_LOAD || !ir_is_global(load->args[0]) || module->entry_points.count != 1)
        return false;
    const IrEntryPoint *entry = module->entry_points.items[0];
    const IrGlobal *input = ir_global(module, load->args[0]);
    double count = 0;
    switch (input->space == IR_SPACE_INPUT ? input->varying.system_value : IR_SV_NONE) {
    case IR_SV_POSITION:
        count = entry->stage == STAGE_PIXEL && lane.component <= 1 ? MAX_FRAMEBUFFER_SIZE : 0;
        break;
    case IR_SV_GROUP_THREAD_ID:
        count = group_extent(entry, lane.component);
        break;
    case IR_SV_GROUP_INDEX:
        count = group_extent(entry, 0) * group_extent(entry, 1) * group_extent(entry, 2);
        break;
    default:
        break;
    }
    *range = as_computed(load->type, between(0, count - 1));
    return count > 0;
}

static IrRange lanes_range(const IrFunction *fn, IrRef value, uint32_t depth)
{
    IrType type = ir_type_of(fn, value);
    IrRange range = between(INFINITY, -INFINITY);
    IrRef previous = IR_NONE;
    for (uint32_t i = 0; i < ir_width(type); i++) {
        IrLane lane = ir_trace_lane(fn, value, i);
        IrRange own;
        if (input_range(fn, lane, &own))
            range = join(range, own);
        else if (lane.source == value)
            return type_range(type);
        else if (lane.source != previous)
            range = join(range, range_of(fn, previous = lane.source, depth));
    }
    return range;
}

// MIN and MAX give the other operand for a NaN.
static IrRange extreme_range(IrRange a, IrRange b, double choose(double, double))
{
    IrRange range = between(choose(a.least, b.least), choose(a.most, b.most));
    if (a.may_be_nan)
        range = join(range, between(b.least, b.most));
    if (b.may_be_nan)
        range = join(range, between(a.least, a.most));
    range.may_be_nan = a.may_be_nan && b.may_be_nan;
    return range;
}

static IrRange magnitude_range(IrRange a)
{
    double least = ir_range_holds(a, 0) ? 0 : fmin(fabs(a.least), fabs(a.most));
    return (IrRange){least, fmax(fabs(a.least), fabs(a.most)), a.may_be_nan};
}

static IrRange arithmetic_range(IrOp op, IrRange a, IrRange b)
{
    if (!is_finite(a) || !is_finite(b))
        return unbounded;
    if (op == OP_ADD)
        return between(a.least + b.least, a.most + b.most);
    if (op == OP_SUB)
        return between(a.least - b.most, a.most - b.least);
    double corners[] = {a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most};
    return between(fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                   fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])));
}

// These only make an integer that is not negative smaller.
static IrRange reduced_range(IrOp op, IrType type, IrRange a, IrRange b)
{
    if (op == OP_AND && (a.least >= 0 || b.least >= 0))
        return between(0, fmin(a.least >= 0 ? a.most : INFINITY, b.least >= 0 ? b.most : INFINITY));
    if (op == OP_REM && a.least >= 0 && b.least > 0)
        return between(0, fmin(a.most, b.most - 1));
    if (op == OP_DIV && a.least >= 0 && b.least > 0)
        return between(0, floor(a.most / b.least));
    if (op == OP_SHR && a.least >= 0 && b.least >= 0 && b.most < ir_bit_size(type))
        return between(0, floor(ldexp(a.most, -(int)b.least)));
    return unbounded;
}

static IrRange converted_range(const IrFunction *fn, const IrInst *inst, uint32_t depth)
{
    IrType from = ir_type_of(fn, inst->args[0]);
    if (inst->op == OP_BITCAST && (ir_is_float(from) || ir_is_float(inst->type)))
        return unbounded;
    IrRange range = range_of(fn, inst->args[0], depth);
    if (ir_is_float(from) && !ir_is_float(inst->type))
        return (IrRange){trunc(range.least), trunc(range.most), range.may_be_nan};
    return range;
}

// The bounds of an op that may round or wrap, before it does.
static IrRange exact_range(const IrFunction *fn, const IrInst *inst, uint32_t depth)
{
    const IrRef *args = inst->args;
    const IrRange not_negative = {0, INFINITY, true};
    switch (inst->op) {
    case OP_CONVERT:
    case OP_BITCAST:
        return converted_range(fn, inst, depth);
    case OP_ABS:
        return magnitude_range(range_of(fn, args[0], depth));
    case OP_NEGATE: {
        IrRange range = range_of(fn, args[0], depth);
        return (IrRange){-range.most, -range.least, range.may_be_nan};
    }
    case OP_LENGTH:
    case OP_DISTANCE:
    case OP_SQRT:
    case OP_EXP:
    case OP_EXP2:
        return not_negative;
    case OP_DOT:
        return args[0] == args[1] ? not_negative : unbounded;
    case OP_FRAC:
        return (IrRange){0, 1, true};
    case OP_SIN:
    case OP_COS:
        return (IrRange){-1, 1, true};
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: {
        IrRange first = range_of(fn, args[0], depth);
        if (is_finite(first))
            return arithmetic_range(inst->op, first, range_of(fn, args[1], depth));
        return inst->op == OP_MUL && args[0] == args[1] ? not_negative : unbounded;
    }
    case OP_AND:
    case OP_REM:
    case OP_DIV:
    case OP_SHR:
        if (!ir_is_integer(inst->type))
            return unbounded;
        return reduced_range(inst->op, inst->type, range_of(fn, args[0], depth),
                             range_of(fn, args[1], depth));
    default:
        return unbounded;
    }
}

static IrRange range_of(const IrFunction *fn, IrRef value, uint32_t depth)
{
    if (ir_is_constant(value))
        return constant_range(fn->module, value);
    const IrInst *inst = ir_inst(fn, value);
    const IrRef *args = inst->args;
    if (depth-- == 0 || ir_is_bool(inst->type))
        return type_range(inst->type);
    switch (inst->op) {
    case OP_LOAD:
        return ir_is_global(args[0]) ? lanes_range(fn, value, depth) : type_range(inst->type);
    case OP_PARAM:
    case OP_RESULT:
        return type_range(inst->type);
    case OP_VECTOR:
    case OP_EXTRACT:
        return lanes_range(fn, value, depth);
    case OP_SATURATE:
    case OP_STEP:
        return between(0, 1);
    case OP_SIGN:
        return (IrRange){-1, 1, ir_is_float(inst->type)};
    case OP_SELECT:
    case OP_WITHIN:
        return join(range_of(fn, args[1], depth), range_of(fn, args[2], depth));
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND: {
        IrRange range = range_of(fn, args[0], depth);
        return (IrRange){floor(range.least), ceil(range.most), range.may_be_nan};
    }
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP: {
        IrRange range = extreme_range(range_of(fn, args[0], depth), range_of(fn, args[1], depth),
                                      inst->op == OP_MIN ? fmin : fmax);
        return inst->op == OP_CLAMP ? extreme_range(range, range_of(fn, args[2], depth), fmin)
                                    : range;
    }
    default:
        return as_computed(inst->type, exact_range(fn, inst, depth));
    }
}

IrRange ir_range_of(const IrFunction *fn, IrRef value)
{
    return range_of(fn, value, MAX_DEPTH);
}

uint32_t ir_highest_index(const IrFunction *fn, IrRef index, uint32_t count)
{
    double most = ir_range_of(fn, index).most;
    return most >= 0 && most < count - 1 ? (uint32_t)most : count - 1;
}
