// Questions about instructions that many passes ask.
#include "base/diag.h"
#include "ir/constant.h"
#include "ir/order.h"

IrLane ir_trace_lane(const IrFunction *fn, IrRef value, uint32_t component)
{
    // The builder traces the lanes that it stores, so one step is enough.
    const IrInst *inst = ir_inst(fn, value);
    if (inst->op == OP_VECTOR)
        return ir_vector_lane(inst, component);
    if (inst->op == OP_EXTRACT && ir_is_vector(ir_type_of(fn, inst->args[0])))
        return (IrLane){inst->args[0], ir_ref_index(inst->args[1])};
    return (IrLane){value, component};
}

IrLane ir_splat_lane(const IrFunction *fn, IrRef value)
{
    const IrLane none = {IR_NONE, 0};
    if (ir_is_constant(value))
        return ir_const_is_splat(fn->module, value) ? (IrLane){value, 0} : none;
    const IrInst *vector = ir_inst(fn, value);
    if (vector->op != OP_VECTOR)
        return none;
    uint32_t width = ir_width(vector->type);
    for (uint32_t i = 1; i < width; i++) {
        bool differs =
            vector->args[i] != vector->args[0] || vector->args[width + i] != vector->args[width];
        if (differs && !ir_is_undefined(fn->module, vector->args[i]))
            return none;
    }
    return ir_vector_lane(vector, 0);
}

IrRef ir_uncut_vector(const IrFunction *fn, IrRef value)
{
    const IrInst *vector = ir_inst(fn, value);
    if (vector->op != OP_VECTOR)
        return IR_NONE;
    IrRef source = vector->args[0];
    for (uint32_t i = 0; i < ir_width(vector->type); i++) {
        if (vector->args[i] != source || ir_vector_lane(vector, i).component != i)
            return IR_NONE;
    }
    return ir_type_of(fn, source) != vector->type ? source : IR_NONE;
}

IrAtomic ir_atomic_of(const IrInst *inst)
{
    const IrRef *operands = inst->args + (inst->op == OP_BUFFER_ATOMIC ? 3 : 1);
    return (IrAtomic){ir_ref_index(operands[0]) & IR_COMBINE_MASK, operands[1], operands[2]};
}

IrType ir_result_type(IrOp op, IrType operand)
{
    switch (ir_op_info[op].result) {
    case IR_RESULT_NONE:
        return IR_VOID;
    case IR_RESULT_SCALAR:
        return ir_scalar_of(operand);
    case IR_RESULT_BOOLS:
        return ir_with_scalar(operand, IR_BOOL);
    case IR_RESULT_UINTS:
        return ir_with_scalar(operand, IR_U32);
    default:
        break;
    }
    if (op == OP_F32_TO_F16 || op == OP_F16_TO_F32)
        return ir_with_scalar(operand, op == OP_F32_TO_F16 ? IR_U32 : IR_F32);
    return operand;
}

IrOp ir_opposite_comparison(const IrFunction *fn, const IrInst *inst)
{
    if (inst->op == OP_EQ || inst->op == OP_NE)
        return inst->op == OP_EQ ? OP_NE : OP_EQ;
    if (ir_op_class(inst->op) != IR_CLASS_COMPARISON || ir_is_float(ir_type_of(fn, inst->args[0])))
        return OP_NOP; // With a NaN, neither would hold.
    switch (inst->op) {
    case OP_LT:
        return OP_GE;
    case OP_LE:
        return OP_GT;
    case OP_GT:
        return OP_LE;
    default:
        return OP_LT;
    }
}

static bool is_writable_handle(const IrFunction *fn, IrRef handle)
{
    IrType type = ir_type_of(fn, handle);
    return !ir_is_compound(type) || (ir_resource(fn->module, type)->flags & IR_RESOURCE_WRITABLE);
}

IrEffect ir_effect(const IrFunction *fn, const IrInst *inst)
{
    IrEffect effect = ir_op_info[inst->op].effect;
    if (effect != IR_EFFECT_READ)
        return effect;
    switch (inst->op) {
    case OP_LOAD:
        return ir_space_is_read_only(ir_space_of(ir_type_of(fn, inst->args[0]))) ? IR_EFFECT_PURE
                                                                                 : effect;
    case OP_BUFFER_LOAD:
    case OP_TEXEL_LOAD:
        return is_writable_handle(fn, inst->args[0]) ? effect : IR_EFFECT_PURE;
    default:
        return effect;
    }
}

bool ir_barrier_needs_group(const IrInst *barrier)
{
    uint32_t memory = ir_ref_index(barrier->args[0]);
    return (memory != IR_MEMORY_ALL && (memory & IR_MEMORY_SHARED)) ||
           (ir_ref_index(barrier->args[1]) & (IR_SCOPE_SYNC | IR_SCOPE_GROUP));
}

bool ir_has_stray_index(const IrFunction *fn, const IrInst *inst)
{
    if ((inst->op != OP_ACCESS && inst->op != OP_EXTRACT_AT) || !ir_is_constant(inst->args[1]))
        return false;
    uint32_t count = ir_part_count(fn->module, ir_pointee(ir_type_of(fn, inst->args[0])));
    return count != 0 && ir_const_as_index(fn->module, inst->args[1]) >= count;
}

IrRef ir_pointer_root(const IrFunction *fn, IrRef pointer)
{
    while (ir_inst(fn, pointer)->op == OP_ACCESS)
        pointer = ir_inst(fn, pointer)->args[0];
    return pointer;
}

IrRef ir_root_global(const IrFunction *fn, IrRef handle_or_pointer)
{
    IrRef ref = handle_or_pointer;
    while (!ir_is_global(ref)) {
        const IrInst *inst = ir_inst(fn, ref);
        switch (inst->op) {
        case OP_ACCESS:
        case OP_BUFFER_POINTER:
        case OP_RAW_POINTER:
        case OP_TEXEL_POINTER:
        case OP_HANDLE:
            ref = inst->args[0];
            break;
        default:
            return IR_NONE;
        }
    }
    return ref;
}

const IrInst *ir_resolved_handle(const IrFunction *fn, IrRef handle)
{
    const IrInst *inst = ir_inst(fn, handle);
    if (inst->op != OP_HANDLE)
        diag_internal(fn->module->env, inst->loc, "a resource was not resolved");
    return inst;
}

uint32_t *ir_count_uses(const IrFunction *fn, Arena *arena)
{
    uint32_t *uses = ARENA_ARRAY(arena, uint32_t, ir_inst_count(fn));
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < inst->count; i++) {
            if (ir_is_inst(inst->args[i]))
                uses[inst->args[i]]++;
        }
    }
    return uses;
}

IrRef *ir_link_regions(const IrFunction *fn, Arena *arena)
{
    // Going backwards, an opener's entry holds its earliest marker so far.
    IrRef *links = ARENA_ARRAY(arena, IrRef, ir_inst_count(fn));
    for (IrRef ref = ir_inst_count(fn) - 1; ref > IR_FUNCTION_REGION; ref--) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op != OP_ELSE && inst->op != OP_CASE && inst->op != OP_END)
            continue;
        IrRef opener = inst->args[0];
        links[ref] = inst->op == OP_END ? opener : links[opener];
        links[opener] = ref;
    }
    return links;
}

IrRef ir_region_end(const IrFunction *fn, const IrRef *links, IrRef opener)
{
    IrRef marker = links[opener];
    while (ir_inst(fn, marker)->op != OP_END)
        marker = links[marker];
    return marker;
}

IrRef *ir_find_ends(const IrFunction *fn, Arena *arena)
{
    IrRef *ends = ARENA_ARRAY(arena, IrRef, ir_inst_count(fn));
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_END && inst->args[0] < ref)
            ends[inst->args[0]] = ref;
    }
    return ends;
}

IrRef *ir_find_parents(const IrFunction *fn, Arena *arena)
{
    IrRef *parents = ARENA_ARRAY(arena, IrRef, ir_inst_count(fn));
    IrRef innermost = IR_NONE;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        IrOp op = ir_inst(fn, ref)->op;
        parents[ref] = innermost;
        if (ir_op_has_trait(op, IR_TRAIT_OPENS))
            innermost = ref;
        else if (op == OP_END)
            innermost = parents[innermost];
    }
    return parents;
}

uint32_t ir_count_following(const IrFunction *fn, IrRef ref, IrOp op)
{
    uint32_t count = 0;
    while (ref + count + 1 < ir_inst_count(fn) && ir_inst(fn, ref + count + 1)->op == op)
        count++;
    return count;
}

static void mark_globals_of(const IrFunction *fn, bool *used)
{
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        for (uint32_t i = 0; i < inst->count; i++) {
            if (ir_is_global(inst->args[i]))
                used[ir_ref_index(inst->args[i])] = true;
        }
    }
}

void ir_mark_used_globals(const IrEntryPoint *entry, bool *used)
{
    mark_globals_of(entry->function, used);
    if (entry->patch_function)
        mark_globals_of(entry->patch_function, used);
}
