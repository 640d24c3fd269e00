// Removes the lanes and instructions that nothing reads, numbers what is left, and counts uses.
//
// One backward walk is enough, because the parameters of loops count as read: the optimiser has
// already removed those that are not.
#include "back/vec4/passes.h"

// A run of copies happens at once, and so do the phis of a marker.
void vec4_number_instructions(Vec4Code *code)
{
    uint32_t position = 0;
    for (Vec4Inst *inst = code->first; inst; inst = inst->next) {
        bool joins_run =
            inst->kind == VEC4_COPY && inst->previous && inst->previous->kind == VEC4_COPY;
        position += !joins_run && inst->kind != VEC4_PHI;
        inst->position = position;
    }
}

static bool is_needed(const Vec4Code *code, Vec4Lane lane)
{
    return lane && (!vec4_is_temp(code, lane) || vec4_lane(code, lane)->use_count > 0);
}

static bool is_loop_phi(const Vec4Code *code, const Vec4Inst *inst)
{
    const Vec4Inst *begin = code->arms.items[inst->arm].begin;
    return inst->kind == VEC4_PHI && begin && begin->position == inst->position;
}

// Returns whether the instruction stays.
static bool trim_results(const Vec4Code *code, Vec4Inst *inst)
{
    if (vec4_is_control(inst) || inst->flags & VEC4_LOOP_EDGE || is_loop_phi(code, inst))
        return true;
    uint32_t needed = 0;
    for (uint32_t i = 0; i < inst->result_count; i++)
        needed |= (uint32_t)is_needed(code, inst->results[i]) << i;
    if (!is_needed(code, inst->second_result))
        inst->second_result = VEC4_NO_LANE;
    if (!needed && !inst->second_result && !(inst->flags & VEC4_EFFECT))
        return false;
    if (inst->flags & VEC4_PER_LANE) {
        if (needed != (1u << inst->result_count) - 1)
            vec4_keep_lanes(inst, needed);
    } else if (!(inst->flags & VEC4_PINNED)) {
        for (uint32_t i = 0; i < inst->result_count; i++)
            inst->results[i] = needed >> i & 1 ? inst->results[i] : VEC4_NO_LANE;
    }
    return true;
}

static void count_reads(Vec4Code *code, const Vec4Inst *inst)
{
    const Vec4Place *place = vec4_place_of(code, inst->results[0]);
    bool is_store = inst->kind == VEC4_MOVE && place && !vec4_place_is_relative(place);
    Vec4Lane reads[VEC4_MAX_READS];
    uint32_t count = vec4_list_reads(code, inst, reads);
    for (uint32_t i = 0; i < count; i++) {
        Vec4LaneInfo *info = vec4_lane(code, reads[i]);
        info->use_count++;
        info->first_use = inst->position;
        info->is_read_elsewhere |= !is_store;
    }
}

void vec4_remove_dead_lanes(Vec4Code *code)
{
    for (Vec4Lane lane = 0; lane < code->lanes.count; lane++) {
        vec4_lane(code, lane)->use_count = 0;
        vec4_lane(code, lane)->is_read_elsewhere = false;
    }
    vec4_number_instructions(code);
    for (Vec4Inst *inst = code->last; inst; inst = inst->previous) {
        if (trim_results(code, inst))
            count_reads(code, inst);
        else
            vec4_remove(code, inst);
    }
}

static uint32_t storage_of(const Vec4Code *code, Vec4Lane lane)
{
    const Vec4Place *place = vec4_place_of(code, lane);
    return place ? place->storage : 0;
}

// For each storage, the components that are read in any of its rows.
static uint8_t *find_read_components(const Vec4Code *code)
{
    uint8_t *masks = ARENA_ARRAY(code->arena, uint8_t, code->storage_count);
    for (const Vec4Inst *inst = code->first; inst; inst = inst->next) {
        for (uint32_t i = 0; i < inst->source_count; i++) {
            for (uint32_t k = 0; k < inst->sources[i].count; k++) {
                Vec4Lane lane = inst->sources[i].lanes[k];
                masks[storage_of(code, lane)] |= 1u << vec4_lane(code, lane)->component;
            }
        }
    }
    return masks;
}

bool vec4_remove_unread_columns(Vec4Code *code)
{
    if (code->storage_count <= VEC4_OUTPUT_STORAGE + 1)
        return false;
    const uint8_t *masks = find_read_components(code);
    bool has_changed = false;
    for (Vec4Inst *inst = code->last; inst; inst = inst->previous) {
        uint32_t storage = inst->kind == VEC4_MOVE ? storage_of(code, inst->results[0]) : 0;
        if (storage <= VEC4_OUTPUT_STORAGE)
            continue;
        uint32_t needed = 0;
        for (uint32_t i = 0; i < inst->result_count; i++)
            needed |= (masks[storage] >> vec4_lane(code, inst->results[i])->component & 1u) << i;
        has_changed |= needed != (1u << inst->result_count) - 1;
        if (needed)
            vec4_keep_lanes(inst, needed);
        else
            vec4_remove(code, inst);
    }
    return has_changed;
}
