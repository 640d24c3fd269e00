// What the files of the builder share. Nothing outside ir/ includes this.
#ifndef REFRACT_IR_BUILDER_STATE_H
#define REFRACT_IR_BUILDER_STATE_H

#include "ir/builder.h"
#include "ir/range.h"

typedef struct OpenRegion {
    IrOp op;      // As asked for. What was stored may be a BLOCK instead.
    IrRef opener; // IR_NONE if the region cannot be reached.
    // The constant that picks the arm, if it is known. Only that arm is stored, in a BLOCK.
    IrRef decider;
    bool has_taken_arm;
    bool has_last_arm; // ELSE, or the default.
    bool repeats;
    IrRange selectors;        // Of a switch.
    uint32_t label_count;     // Those so far that lie in that range.
    uint32_t numbered_before; // The values that stay visible when an arm closes.
    uint32_t last_exit;       // One more than its index in `exits`.
    uint32_t first_parameter; // In `parameters`.
    // The types of the values that exits give, if any is an aggregate and is stored in parts.
    const IrType *whole_types;
    uint32_t whole_count;
} OpenRegion;

typedef struct ExitRecord {
    IrRef inst;
    IrRegion region;
    uint32_t previous; // To the same region, as `last_exit`.
} ExitRecord;

typedef struct NumberedValue {
    uint32_t hash;
    IrRef inst;
    uint32_t epoch;    // Zero for what does not read memory.
    uint32_t previous; // In the same bucket: one more than its index.
} NumberedValue;

typedef struct IrBuilderState {
    VEC(OpenRegion) regions;
    VEC(ExitRecord) exits;
    IrRefVec parameters;
    IrRefVec leaves;
    IrRefVec results;

    // The values in sight, as a stack threaded through hash buckets.
    VEC(NumberedValue) numbered;
    uint32_t *buckets;
    uint32_t bucket_count;
    uint32_t epoch; // Advances whenever memory may have changed.

    IrFunction scratch_function;
    struct IrBuilderState *next_spare;
} IrBuilderState;

static inline Arena *builder_arena(const IrBuilder *b)
{
    return b->module->env->arena;
}

void ir_grow_code(IrFunction *fn, const IrInst *inst);

// Storing has two steps, so that a caller can look at the operands as it copies them. The first
// returns where they go.
static inline IrRef *ir_make_room(IrFunction *fn, const IrInst *inst)
{
    IrCode *code = &fn->code;
    if (code->insts.count == code->insts.capacity ||
        code->operands_capacity - code->operands_used <= inst->count)
        ir_grow_code(fn, inst);
    return code->operands + code->operands_used;
}

static inline IrRef ir_commit(IrFunction *fn, const IrInst *inst, const IrRef *args)
{
    IrRef ref = fn->code.insts.count++;
    IrInst *stored = &fn->code.insts.items[ref];
    fn->code.operands_used += inst->count;
    ir_op_set_add(&fn->ops, inst->op);
    *stored = *inst;
    stored->args = args;
    return ref;
}

// Stores an instruction as it is, with a copy of its operands.
IrRef ir_append(IrFunction *fn, const IrInst *inst);

// Gives the function empty storage, with only the NOP at index 0.
void ir_acquire_code(IrFunction *fn);
// Makes room for a copy of `model` at once, since each step of growing leaves its memory behind.
void ir_reserve_like(IrFunction *fn, const IrFunction *model);
void ir_release_code(IrModule *module, const IrCode *code);

// Returns an equal instruction that is in sight, or else stores this one and remembers it.
IrRef ir_number_value(IrBuilder *b, const IrInst *inst, uint32_t epoch);
// Forgets all but the first `count` values.
void ir_forget_values(IrBuilderState *state, uint32_t count);

#endif
