// Each space is a tree that halves its numbers, and exists only along the edges of what is taken.
// Every node knows its free runs, so each operation follows a few paths of at most 32 steps.
#include "layout/slot_set.h"

#define SPACE_SIZE ((uint64_t)UINT32_MAX + 1)

// A stretch of which something is taken. One that is all free is NULL.
typedef struct Node {
    struct Node *halves[2];
    uint32_t free_at_start;
    uint32_t free_at_end;
    uint32_t longest_free; // If zero, the halves do not count.
} Node;

typedef struct Range {
    uint64_t first;
    uint64_t end;
} Range;

// The tree covers the least power of two that holds all that is taken, since most numbers are
// small.
typedef struct Space {
    Node *root;
    uint64_t size;
} Space;

// The last number of a space is never given out.
static Range range_of(Slot first, uint32_t count)
{
    bool reaches_end = count == 0 || count > UINT32_MAX - first.number;
    return (Range){first.number, reaches_end ? UINT32_MAX : first.number + count};
}

static Range half_of(Range span, int half)
{
    uint64_t middle = (span.first + span.end) / 2;
    return half ? (Range){middle, span.end} : (Range){span.first, middle};
}

static void summarize(Node *node, uint32_t half_size)
{
    const Node all_free = {
        .free_at_start = half_size, .free_at_end = half_size, .longest_free = half_size};
    const Node *low = node->halves[0] ? node->halves[0] : &all_free;
    const Node *high = node->halves[1] ? node->halves[1] : &all_free;
    node->free_at_start = low->free_at_start + (node->halves[0] ? 0 : high->free_at_start);
    node->free_at_end = high->free_at_end + (node->halves[1] ? 0 : low->free_at_end);
    node->longest_free = max_u32(max_u32(low->longest_free, high->longest_free),
                                 low->free_at_end + high->free_at_start);
}

static Node *take(Arena *arena, Node *node, Range span, Range range)
{
    if (range.end <= span.first || span.end <= range.first || (node && node->longest_free == 0))
        return node;
    if (!node)
        node = ARENA_NEW(arena, Node);
    if (range.first <= span.first && span.end <= range.end) {
        *node = (Node){0};
        return node;
    }
    for (int half = 0; half < 2; half++)
        node->halves[half] = take(arena, node->halves[half], half_of(span, half), range);
    summarize(node, (uint32_t)((span.end - span.first) / 2));
    return node;
}

// Moves `*start` up past all in the span that rules it out. Returns whether the run is complete.
static bool find_run(const Node *node, Range span, uint64_t *start, uint64_t size)
{
    if (span.end <= *start)
        return false;
    if (!node)
        return span.end - *start >= size;
    bool enters_at_start = *start <= span.first;
    if (enters_at_start && span.first + node->free_at_start - *start >= size)
        return true;
    if (node->longest_free == 0 || (enters_at_start && node->longest_free < size)) {
        *start = span.end - node->free_at_end;
        return false;
    }
    return find_run(node->halves[0], half_of(span, 0), start, size) ||
           find_run(node->halves[1], half_of(span, 1), start, size);
}

// The lowest number from `from` on at which so many are free, or the size of a space.
static uint64_t lowest_run(const SlotSet *set, Slot from, uint64_t size)
{
    uint64_t start = from.number;
    const Space *space = map_get_pointer(&set->spaces, from.space);
    if (space)
        find_run(space->root, (Range){0, space->size}, &start, size);
    return start + size <= SPACE_SIZE ? start : SPACE_SIZE;
}

static void widen(Arena *arena, Space *space)
{
    if (space->root) {
        Node *root = ARENA_NEW(arena, Node);
        root->halves[0] = space->root;
        summarize(root, (uint32_t)space->size);
        space->root = root;
    }
    space->size *= 2;
}

void slot_set_take(Arena *arena, SlotSet *set, Slot first, uint32_t count)
{
    Range range = range_of(first, count);
    if (range.first == range.end)
        return;
    Space *space = map_get_pointer(&set->spaces, first.space);
    if (!space) {
        space = ARENA_NEW(arena, Space);
        space->size = 1;
        map_put_pointer(arena, &set->spaces, first.space, space);
    }
    while (space->size < range.end)
        widen(arena, space);
    space->root = take(arena, space->root, (Range){0, space->size}, range);
}

bool slot_set_is_free(const SlotSet *set, Slot first, uint32_t count)
{
    Range range = range_of(first, count);
    return lowest_run(set, first, range.end - range.first) == range.first;
}

bool slot_set_covers(const SlotSet *set, Slot first, uint32_t count)
{
    return lowest_run(set, first, 1) >= range_of(first, count).end;
}

bool slots_overlap(Slot a, uint32_t a_count, Slot b, uint32_t b_count)
{
    Range left = range_of(a, a_count);
    Range right = range_of(b, b_count);
    return a.space == b.space && left.first < right.end && right.first < left.end;
}

bool slot_set_take_next(Arena *arena, SlotSet *set, Slot *slot, uint32_t count)
{
    const Space *space = map_get_pointer(&set->spaces, slot->space);
    uint64_t start = slot->number;
    if (count > 0)
        start = lowest_run(set, *slot, count);
    else if (space && space->size - space->root->free_at_end > start)
        start = space->size - space->root->free_at_end;
    if (start + max_u32(count, 1) > UINT32_MAX)
        return false;
    slot->number = (uint32_t)start;
    slot_set_take(arena, set, *slot, count);
    return true;
}
