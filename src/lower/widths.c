// Computes on whole vectors where the code would first cut each of them down, and then only picks
// components from the result:
//
//     float4(a.rgb * b.rgb + c.rgb, 1)     becomes     float4((a * b + c).rgb, 1)
//
// The components that come with them are never used, and float arithmetic cannot trap on them.
//
// Needs:  no dead code. It edits in place, so that it can run after lower_exits.
// Leaves: NOPs.
#include "ir/constant.h"
#include "lower/lower.h"

typedef struct Value {
    uint8_t whole_uses; // By what needs its very type. Counts up to two.
    bool has_picked_components;
    uint8_t wide; // The width at which it could be had with no swizzle, or zero.
    bool is_widened;
} Value;

static bool is_only_operand(const Value *value)
{
    return value->whole_uses == 1 && !value->has_picked_components;
}

static void note_uses(const IrFunction *fn, Value *values)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        bool picks = inst->op == OP_VECTOR || inst->op == OP_EXTRACT;
        for (uint32_t i = 0; i < inst->count; i++) {
            if (!ir_is_inst(inst->args[i]))
                continue;
            Value *operand = &values[inst->args[i]];
            operand->has_picked_components |= picks;
            operand->whole_uses += !picks && operand->whole_uses < 2;
        }
    }
}

static bool is_float_arithmetic(const IrInst *inst)
{
    bool computes = ir_op_class(inst->op) == IR_CLASS_ARITHMETIC ||
                    ir_op_class(inst->op) == IR_CLASS_TRANSCENDENTAL;
    return computes && ir_is_float(inst->type) && inst->op != OP_SELECT;
}

static uint32_t possible_width(const IrFunction *fn, const Value *values, IrRef ref)
{
    const IrInst *inst = ir_inst(fn, ref);
    if (inst->op == OP_VECTOR) {
        IrRef uncut = ir_uncut_vector(fn, ref);
        return uncut ? ir_width(ir_type_of(fn, uncut)) : 0;
    }
    uint32_t width = 0;
    for (uint32_t i = 0; i < inst->count && is_float_arithmetic(inst); i++) {
        IrRef operand = inst->args[i];
        if (ir_is_constant(operand))
            continue;
        if (!is_only_operand(&values[operand]))
            return 0;
        if (ir_splat_lane(fn, operand).source)
            continue;
        if (!values[operand].wide || (width && width != values[operand].wide))
            return 0;
        width = values[operand].wide;
    }
    return width;
}

static IrRef widened_constant(IrModule *module, IrRef constant, IrType type)
{
    uint32_t last = ir_width(ir_constant(module, constant)->type) - 1;
    uint64_t bits[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_width(type); i++)
        bits[i] = ir_const_bits(module, constant, min_u32(i, last));
    return ir_const_from_bits(module, type, bits);
}

static void widen_splat(const IrFunction *fn, IrInst *splat, IrType type)
{
    IrLane lane = ir_vector_lane(splat, 0);
    uint32_t width = ir_width(type);
    IrRef *args = ARENA_ARRAY(fn->module->env->arena, IrRef, (size_t)2 * width);
    for (uint32_t i = 0; i < width; i++) {
        args[i] = lane.source;
        args[width + i] = ir_literal(lane.component);
    }
    splat->type = type;
    splat->count = 2 * width;
    splat->args = args;
}

static void widen(IrFunction *fn, Value *values, IrRef ref)
{
    IrInst *insts = fn->code.insts.items;
    IrType type = insts[ref].type = ir_vector_type(ir_scalar_of(insts[ref].type), values[ref].wide);
    IrRef *args = ir_editable_args(&insts[ref]);
    for (uint32_t i = 0; i < insts[ref].count; i++) {
        IrRef operand = args[i];
        if (ir_is_constant(operand)) {
            args[i] = widened_constant(fn->module, operand, type);
        } else if (insts[operand].op != OP_VECTOR) {
            values[operand].is_widened = true;
        } else if (ir_splat_lane(fn, operand).source) {
            widen_splat(fn, &insts[operand], type);
        } else {
            args[i] = insts[operand].args[0];
            values[args[i]].whole_uses = 2; // So that it keeps the width that it has.
            insts[operand] = (IrInst){.op = OP_NOP};
        }
    }
}

void lower_widths(IrFunction *fn)
{
    if (!ir_has_op(fn, OP_VECTOR))
        return;
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    Value *values = ARENA_ARRAY(scratch, Value, ir_inst_count(fn));
    note_uses(fn, values);
    IrRefVec candidates = {0};
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        if (!ir_is_vector(ir_inst(fn, ref)->type))
            continue;
        values[ref].wide = (uint8_t)possible_width(fn, values, ref);
        if (values[ref].wide && ir_inst(fn, ref)->op != OP_VECTOR)
            VEC_PUSH(scratch, &candidates, ref);
    }
    while (candidates.count) {
        IrRef ref = VEC_POP(&candidates);
        if (values[ref].is_widened || values[ref].whole_uses == 0)
            widen(fn, values, ref);
    }
    arena_release(scratch, mark);
}
