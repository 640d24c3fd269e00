// Bounds on float values, from a short look at what computes them. They spare the checks around a
// conversion to an integer.
#include <math.h>

#include "back/spirv/emitter.h"

enum {
    MAX_DEPTH = 5,
    MAX_FRAMEBUFFER_SIZE = 1 << 20, // Far above that of any device.
};

static const SpirvRange unbounded = {-INFINITY, INFINITY, true};

static SpirvRange range_of(const SpirvEmitter *e, IrRef value, uint32_t depth);

static SpirvRange join(SpirvRange a, SpirvRange b)
{
    return (SpirvRange){fmin(a.least, b.least), fmax(a.most, b.most), a.may_be_nan || b.may_be_nan};
}

static bool is_finite(SpirvRange range)
{
    return !range.may_be_nan && isfinite(range.least) && isfinite(range.most);
}

static SpirvRange constant_range(const SpirvEmitter *e, IrRef constant)
{
    if (ir_is_undefined(e->module, constant))
        return (SpirvRange){0};
    SpirvRange range = {INFINITY, -INFINITY, false};
    for (uint32_t i = 0; i < ir_width(spirv_type_of(e, constant)); i++) {
        double value = ir_const_as_float(e->module, constant, i);
        if (isnan(value))
            return unbounded;
        range = join(range, (SpirvRange){value, value, false});
    }
    return range;
}

static bool is_pixel_coordinate(const SpirvEmitter *e, IrLane lane)
{
    const IrInst *load = ir_inst(e->fn, lane.source);
    if (load->op != OP_LOAD || lane.component > 1 || e->entry->stage != STAGE_PIXEL)
        return false;
    uint32_t index = map_get(&e->program->varying_index, load->args[0]);
    const SpirvVarying *varying = index ? &e->program->varyings.items[index - 1] : NULL;
    return varying && varying->is_builtin && varying->builtin.builtin == SpvBuiltInFragCoord;
}

static SpirvRange lanes_range(const SpirvEmitter *e, IrRef value, uint32_t depth)
{
    SpirvRange range = {INFINITY, -INFINITY, false};
    for (uint32_t i = 0; i < ir_width(spirv_type_of(e, value)); i++) {
        IrLane lane = ir_trace_lane(e->fn, value, i);
        if (is_pixel_coordinate(e, lane))
            range = join(range, (SpirvRange){0, MAX_FRAMEBUFFER_SIZE, false});
        else if (ir_is_scalar_or_vector(spirv_type_of(e, lane.source)))
            range = join(range, range_of(e, lane.source, depth));
        else
            return unbounded;
    }
    return range;
}

// MIN and MAX give the other operand for a NaN.
static SpirvRange extreme_range(SpirvRange a, SpirvRange b, double choose(double, double))
{
    SpirvRange range = {choose(a.least, b.least), choose(a.most, b.most), false};
    if (a.may_be_nan)
        range = join(range, b);
    return b.may_be_nan ? join(range, (SpirvRange){a.least, a.most, a.may_be_nan}) : range;
}

static SpirvRange arithmetic_range(IrOp op, SpirvRange a, SpirvRange b)
{
    if (!is_finite(a) || !is_finite(b))
        return unbounded;
    if (op == OP_ADD)
        return (SpirvRange){a.least + b.least, a.most + b.most, false};
    if (op == OP_SUB)
        return (SpirvRange){a.least - b.most, a.most - b.least, false};
    double corners[] = {a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most};
    return (SpirvRange){fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                        fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])), false};
}

static SpirvRange instruction_range(const SpirvEmitter *e, IrRef value, uint32_t depth)
{
    const IrInst *inst = ir_inst(e->fn, value);
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_VECTOR:
    case OP_EXTRACT:
        return lanes_range(e, value, depth);
    case OP_SATURATE:
    case OP_STEP:
        return (SpirvRange){0, 1, false};
    case OP_SELECT:
        return join(range_of(e, args[1], depth), range_of(e, args[2], depth));
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_ROUND: {
        SpirvRange range = range_of(e, args[0], depth);
        return (SpirvRange){floor(range.least), ceil(range.most), range.may_be_nan};
    }
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP: {
        SpirvRange range = extreme_range(range_of(e, args[0], depth), range_of(e, args[1], depth),
                                         inst->op == OP_MIN ? fmin : fmax);
        return inst->op == OP_CLAMP ? extreme_range(range, range_of(e, args[2], depth), fmin)
                                    : range;
    }
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return arithmetic_range((IrOp)inst->op, range_of(e, args[0], depth),
                                range_of(e, args[1], depth));
    default:
        return unbounded;
    }
}

static SpirvRange range_of(const SpirvEmitter *e, IrRef value, uint32_t depth)
{
    if (ir_is_constant(value))
        return constant_range(e, value);
    if (depth == 0)
        return unbounded;
    SpirvRange range = instruction_range(e, value, depth - 1);
    // Beyond this a float may have overflowed, and what follows may be a NaN.
    double limit = ldexp(1, ir_scalar_of(spirv_type_of(e, value)) == IR_F32 ? 127 : 15);
    return (SpirvRange){range.least < -limit ? -INFINITY : range.least,
                        range.most > limit ? INFINITY : range.most, range.may_be_nan};
}

SpirvRange spirv_float_range(const SpirvEmitter *e, IrRef value)
{
    return range_of(e, value, MAX_DEPTH);
}
