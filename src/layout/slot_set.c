// Sorted ranges on one line of numbers, on which each space has a stretch of its own.
#include "layout/slot_set.h"

#include <string.h>

static uint64_t position_of(Slot slot)
{
    return map_pair_key(slot.space, slot.number);
}

// The last number of a space is never given out, so ranges of two spaces do not meet.
static uint64_t end_of_space(Slot slot)
{
    return map_pair_key(slot.space, UINT32_MAX);
}

static SlotRange range_of(Slot first, uint32_t count)
{
    bool reaches_end = count == 0 || count > UINT32_MAX - first.number;
    return (SlotRange){position_of(first),
                       reaches_end ? end_of_space(first) : position_of(first) + count};
}

// The first range that ends at `position` or later.
static uint32_t search(const SlotSet *set, uint64_t position)
{
    uint32_t low = 0;
    uint32_t high = set->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (set->items[middle].end < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void slot_set_take(Arena *arena, SlotSet *set, Slot first, uint32_t count)
{
    SlotRange range = range_of(first, count);
    uint32_t begin = search(set, range.first);
    uint32_t end = begin;
    for (; end < set->count && set->items[end].first <= range.end; end++) {
        if (set->items[end].first < range.first)
            range.first = set->items[end].first;
        if (set->items[end].end > range.end)
            range.end = set->items[end].end;
    }
    VEC_RESERVE(arena, set, (size_t)set->count + 1);
    memmove(&set->items[begin + 1], &set->items[end], (set->count - end) * sizeof(SlotRange));
    set->items[begin] = range;
    set->count = set->count + 1 - (end - begin);
}

bool slot_set_is_free(const SlotSet *set, Slot first, uint32_t count)
{
    SlotRange range = range_of(first, count);
    uint32_t next = search(set, range.first + 1);
    return next == set->count || set->items[next].first >= range.end;
}

bool slot_set_covers(const SlotSet *set, Slot first, uint32_t count)
{
    SlotRange range = range_of(first, count);
    uint32_t next = search(set, range.end);
    return next < set->count && set->items[next].first <= range.first;
}

bool slots_overlap(Slot a, uint32_t a_count, Slot b, uint32_t b_count)
{
    SlotRange left = range_of(a, a_count);
    SlotRange right = range_of(b, b_count);
    return left.first < right.end && right.first < left.end;
}

bool slot_set_take_next(Arena *arena, SlotSet *set, Slot *slot, uint32_t count)
{
    Slot candidate = *slot;
    for (uint32_t i = search(set, position_of(candidate) + 1);
         i < set->count && set->items[i].first < range_of(candidate, count).end; i++)
        candidate.number = (uint32_t)set->items[i].end;
    if (max_u32(count, 1) > UINT32_MAX - candidate.number)
        return false;
    slot_set_take(arena, set, candidate, count);
    *slot = candidate;
    return true;
}
