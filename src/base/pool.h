// The pages that arenas are made of. A pool keeps freed pages for the next compile.
#ifndef REFRACT_BASE_POOL_H
#define REFRACT_BASE_POOL_H

#include "base/arena.h"

typedef struct Allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} Allocator;

struct ArenaPage {
    ArenaPage *next;
    size_t size; // A power of two. It includes this header.
};

enum {
    POOL_SMALLEST_PAGE = 8192,
    POOL_SIZE_CLASSES = 18
};

struct PagePool {
    Allocator allocator;
    ArenaPage *free_pages[POOL_SIZE_CLASSES];
    size_t free_bytes;
    size_t used_bytes;
    size_t used_limit;
    bool keeps_all_pages; // Until the pool is finished, so that their addresses stay its own.
    Env *env;             // The running task, which a failure ends.
};

Allocator allocator_default(void);

void pool_init(PagePool *pool, Allocator allocator);
// Every page must have been given back.
void pool_finish(PagePool *pool);

// Returns a page of at least `size` bytes, header included.
ArenaPage *pool_take(PagePool *pool, size_t size);
// Takes these very pages, which must be free.
void pool_take_pages(PagePool *pool, ArenaPage *const *pages, uint32_t count);
void pool_give_back(PagePool *pool, ArenaPage *page);

#endif
