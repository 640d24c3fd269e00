// An arena is a stack of pages. Big blocks get a page of their own and leave the open one open.
#include "base/arena.h"

#include <string.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "base/task.h"

enum {
    LARGEST_SHARED_PAGE = 64 << 10,
    LARGEST_SHARED_BLOCK = LARGEST_SHARED_PAGE / 4,
};

static char *push_page(Arena *arena, size_t size)
{
    ArenaPage *page = pool_take(arena->pool, size);
    page->next = arena->pages;
    arena->pages = page;
    return (char *)(page + 1);
}

void *arena_alloc_slow(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        task_end(arena->pool->env, OUTCOME_MEMORY_LIMIT);
    size_t needed = size + sizeof(ArenaPage);
    if (size > LARGEST_SHARED_BLOCK)
        return push_page(arena, needed);

    // An arena that holds little, such as a result's, stays small.
    size_t doubled = arena->pages ? arena->pages->size * 2 : 0;
    if (doubled > LARGEST_SHARED_PAGE)
        doubled = LARGEST_SHARED_PAGE;
    char *memory = push_page(arena, needed > doubled ? needed : doubled);
    arena->next = memory + size;
    arena->end = (char *)arena->pages + arena->pages->size;
    return memory;
}

void *arena_alloc_array(Arena *arena, size_t count, size_t item_size)
{
    const size_t cannot_overflow = (size_t)1 << (sizeof(size_t) * 4 - 1);
    if ((count | item_size) >= cannot_overflow && item_size && count > SIZE_MAX / 2 / item_size)
        task_end(arena->pool->env, OUTCOME_MEMORY_LIMIT);
    return arena_alloc(arena, count * item_size);
}

void *arena_alloc_zeroed(Arena *arena, size_t count, size_t item_size)
{
    return memset(arena_alloc_array(arena, count, item_size), 0, count * item_size);
}

void *arena_grow(Arena *arena, void *memory, size_t size, size_t used, size_t new_size)
{
    bool is_last = memory && (char *)memory + arena_round_size(size) == arena->next;
    if (is_last && arena_round_size(new_size) < (size_t)(arena->end - (char *)memory)) {
        SANITIZER_OPEN(memory, new_size);
        arena->next = (char *)memory + arena_round_size(new_size);
        return memory;
    }
    void *bigger = arena_alloc(arena, new_size);
    if (memory)
        memcpy(bigger, memory, used);
    return bigger;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    if (size)
        memcpy(copy, data, size);
    return copy;
}

char *arena_copy_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    Buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&buffer, format, arguments);
    va_end(arguments);
    return buffer.data;
}

ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->pages, arena->next, arena->end};
}

void arena_release(Arena *arena, ArenaMark mark)
{
    while (arena->pages != mark.page) {
        ArenaPage *page = arena->pages;
        arena->pages = page->next;
        pool_give_back(arena->pool, page);
    }
    SANITIZER_CLOSE(mark.next, (size_t)(mark.end - mark.next));
    arena->next = mark.next;
    arena->end = mark.end;
}

void arena_release_all(Arena *arena)
{
    arena_release(arena, (ArenaMark){0});
}

size_t arena_size(const Arena *arena)
{
    size_t size = 0;
    for (const ArenaPage *page = arena->pages; page; page = page->next)
        size += page->size;
    return size;
}
