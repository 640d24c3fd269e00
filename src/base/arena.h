// Bump allocation. Allocation never returns NULL: running out of memory ends the API call.
#ifndef REFRACT_BASE_ARENA_H
#define REFRACT_BASE_ARENA_H

#include "base/common.h"
#include "base/sanitizer.h"

typedef struct ArenaPage ArenaPage;
typedef struct PagePool PagePool;

typedef struct Arena {
    char *next;
    char *end;
    ArenaPage *pages;
    PagePool *pool;
} Arena;

typedef struct ArenaMark {
    ArenaPage *page;
    char *next;
    char *end;
} ArenaMark;

enum {
    ARENA_ALIGNMENT = 8
};

void *arena_alloc_slow(Arena *arena, size_t size);

static inline size_t arena_round_size(size_t size)
{
    return (size + SANITIZER_GAP + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

// Returns uninitialised memory.
static inline void *arena_alloc(Arena *arena, size_t size)
{
    size_t rounded = arena_round_size(size);
    void *memory = arena->next;
    if (rounded < (size_t)(arena->end - arena->next))
        arena->next += rounded;
    else
        memory = arena_alloc_slow(arena, rounded);
    SANITIZER_OPEN(memory, size);
    return memory;
}

void *arena_alloc_array(Arena *arena, size_t count, size_t item_size);
void *arena_alloc_zeroed(Arena *arena, size_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_copy_text(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Makes a block of `size` bytes bigger, in place if it can, and keeps its first `used` bytes.
void *arena_grow(Arena *arena, void *memory, size_t size, size_t used, size_t new_size);

// Frees everything allocated since the mark was taken.
ArenaMark arena_mark(const Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_release_all(Arena *arena);

// The bytes of all its pages.
size_t arena_size(const Arena *arena);

// Both return zeroed memory.
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc_zeroed(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc_zeroed(arena, count, sizeof(Type)))

#endif
