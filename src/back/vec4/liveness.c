// Finds the times at which each temporary holds a value that is still needed.
//
// The code is structured, so no data flow is solved. From each use, climb through the arms around
// it to the arm of the definition: the lane lives from the start of each, and through the whole of
// each loop. It does not live in the other arms of a branch, which is what lets a value that one
// arm changes stay in its register.
#include "back/vec4/passes.h"

static uint32_t after_reading(const Vec4Inst *inst)
{
    return 2 * inst->position + 1;
}

// Uses come in order, so a new range can only swallow or extend the last ones.
static void add_range(Arena *arena, Vec4Ranges *ranges, Vec4Range range)
{
    while (ranges->count > 0 && VEC_LAST(ranges).end >= range.start) {
        Vec4Range last = VEC_POP(ranges);
        range.start = min_u32(range.start, last.start);
        range.end = max_u32(range.end, last.end);
    }
    VEC_PUSH(arena, ranges, range);
}

static void add_use(const Vec4Code *code, Vec4Ranges *path, Vec4Ranges *ranges, Vec4Lane lane,
                    const Vec4Inst *reader)
{
    const Vec4Inst *definition = vec4_lane(code, lane)->definition;
    if (ranges->count == 0)
        diag_internal(code->env, reader->loc, "a register is read before it is written");
    uint32_t known_end = VEC_LAST(ranges).end;
    uint32_t end = after_reading(reader);
    path->count = 0;
    for (uint32_t number = reader->arm;;) {
        if (number == definition->arm || number == 0) {
            VEC_PUSH(code->arena, path, (Vec4Range){ranges->items[0].start, end});
            break;
        }
        const Vec4Arm *arm = &code->arms.items[number];
        if (arm->opener->kind == VEC4_LOOP)
            end = after_reading(arm->end);
        VEC_PUSH(code->arena, path, (Vec4Range){after_reading(arm->begin), end});
        end = after_reading(arm->opener);
        // An earlier use in this region has done the rest.
        if (known_end > end)
            break;
        number = arm->parent;
    }
    while (path->count > 0)
        add_range(code->arena, ranges, VEC_POP(path));
}

static void add_definition(const Vec4Code *code, Vec4Lifetime *lifetimes, const Vec4Inst *inst,
                           Vec4Lane lane)
{
    if (!vec4_is_temp(code, lane))
        return;
    // Not every translator reads all sources before it writes the first of two results.
    uint32_t start = after_reading(inst) - (inst->second_result != VEC4_NO_LANE);
    add_range(code->arena, &lifetimes[lane].ranges, (Vec4Range){start, after_reading(inst) + 1});
}

Vec4Lifetime *vec4_liveness(Vec4Code *code)
{
    // Most lanes need one range. The spare one keeps the arena from growing the last in place.
    Vec4Lifetime *lifetimes = ARENA_ARRAY(code->arena, Vec4Lifetime, code->lanes.count);
    Vec4Range *first_ranges = ARENA_ARRAY(code->arena, Vec4Range, code->lanes.count + 1);
    for (Vec4Lane lane = 0; lane < code->lanes.count; lane++)
        lifetimes[lane].ranges = (Vec4Ranges){.items = &first_ranges[lane], .capacity = 1};

    Vec4Ranges path = {0};
    for (const Vec4Inst *inst = code->first; inst; inst = inst->next) {
        Vec4Lane reads[VEC4_MAX_READS];
        uint32_t count = vec4_list_reads(code, inst, reads);
        for (uint32_t i = 0; i < count; i++)
            add_use(code, &path, &lifetimes[reads[i]].ranges, reads[i], inst);
        // A copy is the last thing on its edge, so only what lives at the phi is in its way.
        if (inst->kind == VEC4_COPY)
            continue;
        for (uint32_t i = 0; i < inst->result_count; i++)
            add_definition(code, lifetimes, inst, inst->results[i]);
        add_definition(code, lifetimes, inst, inst->second_result);
    }
    return lifetimes;
}
