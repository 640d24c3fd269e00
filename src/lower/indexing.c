// No target indexes an array value at run time, so such values go to memory: constants to a table,
// and others to a variable that is filled as soon as its parts exist, and so outside of the loop
// that reads it.
#include "ir/rewrite.h"
#include "lower/lower.h"

typedef struct Slot {
    IrRef complete_at; // The instruction after which the value can be made.
    IrRef first_due;   // Of the values that go to memory after this instruction.
    IrRef next_due;
    bool is_indexed;
    IrRef pointer; // In the new function.
} Slot;

static bool indexes_aggregate(const IrFunction *fn, const IrInst *inst)
{
    return inst->op == OP_EXTRACT_AT && !ir_is_vector(ir_type_of(fn, inst->args[0]));
}

// Whether the value is a part of one that is in memory anyway.
static bool is_read_from_memory(const IrFunction *fn, IrRef value)
{
    while (ir_inst(fn, value)->op == OP_EXTRACT)
        value = ir_inst(fn, value)->args[0];
    return ir_inst(fn, value)->op == OP_EXTRACT_AT;
}

static void schedule(const IrFunction *fn, Slot *slots)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        slots[ref].complete_at = inst->op == OP_CONSTRUCT ? IR_NONE : ref;
        for (uint32_t i = 0; i < inst->count && inst->op == OP_CONSTRUCT; i++) {
            if (ir_is_inst(inst->args[i]))
                slots[ref].complete_at =
                    max_u32(slots[ref].complete_at, slots[inst->args[i]].complete_at);
        }
        if (!slots[ref].complete_at)
            slots[ref].complete_at = ref;

        IrRef whole = indexes_aggregate(fn, inst) ? inst->args[0] : IR_NONE;
        if (!ir_is_inst(whole) || slots[whole].is_indexed || is_read_from_memory(fn, whole))
            continue;
        Slot *anchor = &slots[slots[whole].complete_at];
        slots[whole].is_indexed = true;
        slots[whole].next_due = anchor->first_due;
        anchor->first_due = whole;
    }
}

static IrRef build_early(IrRewrite *rw, IrRef old)
{
    const IrInst *inst = ir_inst(&rw->old, old);
    if (inst->op != OP_CONSTRUCT)
        return ir_reader_map(&rw->reader, old);
    Arena *scratch = rw->old.module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    IrRef *parts = ARENA_ARRAY(scratch, IrRef, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        parts[i] = build_early(rw, inst->args[i]);
    IrRef value = ir_construct(&rw->builder, inst->type, parts);
    arena_release(scratch, mark);
    return value;
}

static void store_due_values(IrRewrite *rw, Slot *slots)
{
    IrRef previous_value = IR_NONE;
    IrRef variable = IR_NONE;
    for (IrRef due = slots[ir_rewrite_position(rw)].first_due; due; due = slots[due].next_due) {
        IrRef value = build_early(rw, due);
        if (value != previous_value) {
            const IrInst *old = ir_inst(&rw->old, due);
            variable = ir_variable(&rw->builder, old->type, old->name);
            ir_store(&rw->builder, variable, value);
        }
        slots[due].pointer = variable;
        previous_value = value;
    }
}

// Returns the pointer to what the instruction extracts, if that is in memory.
static IrRef pointer_to_part(IrRewrite *rw, const Slot *slots, const IrInst *in)
{
    IrBuilder *b = &rw->builder;
    const IrInst *old = ir_inst(&rw->old, ir_rewrite_position(rw));
    if (indexes_aggregate(&rw->old, old)) {
        IrRef whole = old->args[0];
        IrRef pointer =
            ir_is_inst(whole) ? slots[whole].pointer : ir_constant_table(b->module, whole);
        return ir_access(b, pointer, in->args[1]);
    }
    if (in->op != OP_EXTRACT || ir_is_vector(ir_type_of(&rw->old, old->args[0])) ||
        !is_read_from_memory(&rw->old, old->args[0]))
        return IR_NONE;
    return ir_access_part(b, slots[old->args[0]].pointer, ir_ref_index(in->args[1]));
}

static bool has_work(const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        if (indexes_aggregate(fn, ir_inst(fn, ref)))
            return true;
    }
    return false;
}

void lower_indexing(IrFunction *fn)
{
    fn->indexes_only_memory = true;
    fn->makes_tables = false;
    if (!ir_has_op(fn, OP_EXTRACT_AT) || !has_work(fn))
        return;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    Slot *slots = ARENA_ARRAY(fn->module->env->scratch, Slot, ir_inst_count(&rw.old));
    schedule(&rw.old, slots);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        IrRef pointer = pointer_to_part(&rw, slots, &in);
        if (pointer) {
            slots[ir_rewrite_position(&rw)].pointer = pointer;
            ir_rewrite_as(&rw, ir_load(b, pointer));
        } else {
            ir_rewrite_keep(&rw);
        }
        store_due_values(&rw, slots);
    }
    ir_rewrite_end(&rw);
}
