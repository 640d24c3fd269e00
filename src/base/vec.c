// Vectors double when they are full.
#include "base/vec.h"

#include "base/pool.h"
#include "base/task.h"

enum {
    FIRST_CAPACITY = 4
};

void *vec_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t needed,
               size_t item_size)
{
    uint64_t wanted = *capacity ? (uint64_t)*capacity * 2 : FIRST_CAPACITY;
    if (wanted < needed)
        wanted = needed;
    if (wanted > UINT32_MAX || wanted * item_size > SIZE_MAX / 2)
        task_end(arena->pool->env, OUTCOME_MEMORY_LIMIT);
    items = arena_grow(arena, items, *capacity * item_size, count * item_size,
                       (size_t)wanted * item_size);
    *capacity = (uint32_t)wanted;
    return items;
}
