// After allocation: removes phis and the moves that do nothing, and turns each run of copies into
// moves in an order that overwrites nothing still to be read.
#include "back/vec4/passes.h"

typedef struct Sequencer {
    Vec4Code *code;
    VEC(Vec4Inst *) pending;
    U32Vec readers; // By register and component: the pending moves that read it.
    uint32_t first_spare;
    uint32_t spares_used; // In this run.
} Sequencer;

// Returns whether any lane is left.
static bool drop_idle_lanes(const Vec4Code *code, Vec4Inst *move)
{
    if (move->flags & VEC4_SATURATE || move->sources[0].modifiers)
        return true;
    uint32_t mask = 0;
    for (uint32_t k = 0; k < move->result_count; k++)
        mask |= (uint32_t)!vec4_is_same_component(code, move->results[k], move->sources[0].lanes[k])
                << k;
    vec4_keep_lanes(move, mask);
    return mask != 0;
}

static uint32_t *readers_of(Sequencer *sequencer, Vec4Lane lane)
{
    const Vec4LaneInfo *info = vec4_lane(sequencer->code, lane);
    uint32_t index = info->home * 4 + info->component;
    while (sequencer->readers.count <= index)
        VEC_PUSH(sequencer->code->arena, &sequencer->readers, 0);
    return &sequencer->readers.items[index];
}

static void count_reads(Sequencer *sequencer, const Vec4Inst *move, int change)
{
    for (uint32_t k = 0; k < move->result_count; k++) {
        if (vec4_is_temp(sequencer->code, move->sources[0].lanes[k]))
            *readers_of(sequencer, move->sources[0].lanes[k]) += (uint32_t)change;
    }
}

// Copies between the same two registers become one move.
static void add_pending(Sequencer *sequencer, Vec4Inst *copy)
{
    enum {
        SEARCH_DISTANCE = 16
    };
    const Vec4Code *code = sequencer->code;
    count_reads(sequencer, copy, 1);
    uint32_t count = sequencer->pending.count;
    for (uint32_t i = count; i-- > 0 && count - i <= SEARCH_DISTANCE;) {
        Vec4Inst *other = sequencer->pending.items[i];
        if (vec4_origin(code, other->results[0]) != vec4_origin(code, copy->results[0]) ||
            vec4_origin(code, other->sources[0].lanes[0]) !=
                vec4_origin(code, copy->sources[0].lanes[0]))
            continue;
        for (uint32_t k = 0; k < copy->result_count; k++)
            vec4_add_lane(other, copy->results[k], copy, k);
        return;
    }
    copy->kind = VEC4_MOVE;
    VEC_PUSH(code->arena, &sequencer->pending, copy);
}

// A move reads all of its own source before it writes.
static bool try_to_emit(Sequencer *sequencer, Vec4Inst *move, Vec4Inst *anchor)
{
    count_reads(sequencer, move, -1);
    for (uint32_t k = 0; k < move->result_count; k++) {
        if (*readers_of(sequencer, move->results[k]) > 0) {
            count_reads(sequencer, move, 1);
            return false;
        }
    }
    vec4_insert_before(sequencer->code, anchor, move);
    return true;
}

static bool reads_allocated(const Sequencer *sequencer, const Vec4Inst *move)
{
    const Vec4LaneInfo *info = vec4_lane(sequencer->code, move->sources[0].lanes[0]);
    return info->kind == VEC4_LANE_TEMP && info->home < sequencer->first_spare;
}

// Saves the source of one move in a spare register.
static void break_cycle(Sequencer *sequencer, Vec4Inst *anchor)
{
    Vec4Code *code = sequencer->code;
    uint32_t chosen = 0;
    while (!reads_allocated(sequencer, sequencer->pending.items[chosen]))
        chosen++;
    Vec4Inst *move = sequencer->pending.items[chosen];
    Vec4Inst *save = vec4_clone(code, move);
    uint32_t spare = sequencer->first_spare + sequencer->spares_used++;
    code->temp_count = max_u32(code->temp_count, spare + 1);
    count_reads(sequencer, move, -1);
    for (uint32_t k = 0; k < move->result_count; k++) {
        Vec4Lane lane = vec4_temp(code, vec4_lane(code, move->sources[0].lanes[k])->precision);
        vec4_lane(code, lane)->home = spare;
        vec4_lane(code, lane)->is_placed = true;
        vec4_lane(code, lane)->component = (uint8_t)k;
        save->results[k] = move->sources[0].lanes[k] = lane;
    }
    count_reads(sequencer, move, 1);
    vec4_insert_before(code, anchor, save);
}

static void flush(Sequencer *sequencer, Vec4Inst *anchor)
{
    sequencer->spares_used = 0;
    while (sequencer->pending.count > 0) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < sequencer->pending.count; i++) {
            if (!try_to_emit(sequencer, sequencer->pending.items[i], anchor))
                sequencer->pending.items[kept++] = sequencer->pending.items[i];
        }
        if (kept == sequencer->pending.count)
            break_cycle(sequencer, anchor);
        sequencer->pending.count = kept;
    }
}

void vec4_sequence_copies(Vec4Code *code)
{
    Sequencer sequencer = {.code = code, .first_spare = code->temp_count};
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        if (inst->kind == VEC4_COPY) {
            vec4_remove(code, inst);
            if (drop_idle_lanes(code, inst))
                add_pending(&sequencer, inst);
            continue;
        }
        flush(&sequencer, inst);
        if (inst->kind == VEC4_PHI || (inst->kind == VEC4_MOVE && !drop_idle_lanes(code, inst)))
            vec4_remove(code, inst);
    }
}
