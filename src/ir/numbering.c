// Value numbering. Values leave the table in the reverse order of their arrival, as arms close.
#include "ir/builder_state.h"

enum {
    FIRST_BUCKETS = 128
};

// Most values are new, so one walk over the operands also copies them to where they would be
// stored.
static uint32_t hash_and_copy(const IrInst *inst, uint32_t epoch, IrRef *copies)
{
    const uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
    const IrRef *args = inst->args;
    uint64_t hash = (inst->type + (epoch << 16 | inst->op << 8)) * odd_multiplier;
    for (size_t i = 0, count = inst->count; i < count; i++) {
        IrRef operand = copies[i] = args[i];
        hash = (hash + operand) * odd_multiplier;
    }
    return (uint32_t)(hash >> 32);
}

static bool same_inst(const IrInst *a, const IrInst *b)
{
    if (a->op != b->op || a->type != b->type || a->count != b->count || a->flags != b->flags)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->args[i] != b->args[i])
            return false;
    }
    return true;
}

static uint32_t *bucket_of(const IrBuilderState *state, uint32_t hash)
{
    return &state->buckets[hash & (state->bucket_count - 1)];
}

static void link_value(IrBuilderState *state, uint32_t index)
{
    NumberedValue *value = &state->numbered.items[index];
    uint32_t *bucket = bucket_of(state, value->hash);
    value->previous = *bucket;
    *bucket = index + 1;
}

static NEVER_INLINE void grow_buckets(IrBuilder *b)
{
    IrBuilderState *state = b->state;
    state->bucket_count = state->bucket_count ? 4 * state->bucket_count : FIRST_BUCKETS;
    state->buckets = ARENA_ARRAY(builder_arena(b), uint32_t, state->bucket_count);
    for (uint32_t i = 0; i < state->numbered.count; i++)
        link_value(state, i);
}

IrRef ir_number_value(IrBuilder *b, const IrInst *inst, uint32_t epoch)
{
    IrBuilderState *state = b->state;
    if (state->numbered.count >= state->bucket_count)
        grow_buckets(b);

    IrRef *args = ir_make_room(b->fn, inst);
    uint32_t hash = hash_and_copy(inst, epoch, args);
    uint32_t *bucket = bucket_of(state, hash);
    for (uint32_t next = *bucket; next;) {
        const NumberedValue *value = &state->numbered.items[next - 1];
        if (value->hash == hash && value->epoch == epoch &&
            same_inst(ir_inst(b->fn, value->inst), inst))
            return value->inst;
        next = value->previous;
    }

    IrRef ref = ir_commit(b->fn, inst, args);
    VEC_PUSH(builder_arena(b), &state->numbered, (NumberedValue){hash, ref, epoch, *bucket});
    *bucket = state->numbered.count;
    return ref;
}

void ir_forget_values(IrBuilderState *state, uint32_t count)
{
    const NumberedValue *values = state->numbered.items;
    uint32_t *buckets = state->buckets;
    uint32_t mask = state->bucket_count - 1;
    for (uint32_t i = state->numbered.count; i > count; i--)
        buckets[values[i - 1].hash & mask] = values[i - 1].previous;
    state->numbered.count = min_u32(state->numbered.count, count);
}
