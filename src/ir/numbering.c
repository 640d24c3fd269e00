// Value numbering. Values leave the table in the reverse order of their arrival, as arms close.
#include "ir/builder_state.h"

enum {
    FIRST_BUCKETS = 128
};

static uint32_t hash_inst(const IrInst *inst, uint32_t epoch)
{
    const uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = (map_pair_key(inst->type, epoch << 8 | inst->op)) * odd_multiplier;
    for (uint32_t i = 0; i < inst->count; i++)
        hash = (hash + (hash >> 32) + inst->args[i]) * odd_multiplier;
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

static void grow_buckets(IrBuilder *b)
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

    uint32_t hash = hash_inst(inst, epoch);
    for (uint32_t next = *bucket_of(state, hash); next;) {
        const NumberedValue *value = &state->numbered.items[next - 1];
        if (value->hash == hash && value->epoch == epoch &&
            same_inst(ir_inst(b->fn, value->inst), inst))
            return value->inst;
        next = value->previous;
    }

    IrRef ref = ir_append(b->fn, inst);
    VEC_PUSH(builder_arena(b), &state->numbered, (NumberedValue){hash, ref, epoch, 0});
    link_value(state, state->numbered.count - 1);
    return ref;
}

void ir_forget_values(IrBuilderState *state, uint32_t count)
{
    while (state->numbered.count > count) {
        const NumberedValue *value = &VEC_POP(&state->numbered);
        *bucket_of(state, value->hash) = value->previous;
    }
}
