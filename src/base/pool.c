// Pages come in powers of two, with one free list for each size.
#include "base/pool.h"

#include <stdlib.h>

#include "base/task.h"

enum {
    MAX_FREE_BYTES = 64 << 20
};

static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

Allocator allocator_default(void)
{
    return (Allocator){default_allocate, default_release, NULL};
}

void pool_init(PagePool *pool, Allocator allocator)
{
    *pool = (PagePool){.allocator = allocator};
}

static void release_page(const PagePool *pool, ArenaPage *page)
{
    SANITIZER_OPEN(page, page->size);
    pool->allocator.release(pool->allocator.user, page, page->size);
}

void pool_finish(PagePool *pool)
{
    for (uint32_t i = 0; i < POOL_SIZE_CLASSES; i++) {
        while (pool->free_pages[i]) {
            ArenaPage *page = pool->free_pages[i];
            pool->free_pages[i] = page->next;
            release_page(pool, page);
        }
    }
    pool->free_bytes = 0;
}

// POOL_SIZE_CLASSES if no page is big enough.
static uint32_t size_class_of(size_t size)
{
    uint32_t size_class = 0;
    while (size_class < POOL_SIZE_CLASSES && (size_t)POOL_SMALLEST_PAGE << size_class < size)
        size_class++;
    return size_class;
}

ArenaPage *pool_take(PagePool *pool, size_t size)
{
    task_check_cancel(pool->env);
    uint32_t size_class = size_class_of(size);
    size = (size_t)POOL_SMALLEST_PAGE << size_class;
    if (size_class == POOL_SIZE_CLASSES || pool->used_bytes + size > pool->used_limit)
        task_end(pool->env, OUTCOME_MEMORY_LIMIT);

    ArenaPage *page = pool->free_pages[size_class];
    if (page) {
        pool->free_pages[size_class] = page->next;
        pool->free_bytes -= size;
    } else {
        page = pool->allocator.allocate(pool->allocator.user, size);
        if (!page)
            task_end(pool->env, OUTCOME_OUT_OF_MEMORY);
        page->size = size;
        SANITIZER_CLOSE(page + 1, size - sizeof *page);
    }
    pool->used_bytes += size;
    return page;
}

void pool_take_pages(PagePool *pool, ArenaPage *const *pages, uint32_t count)
{
    const size_t is_wanted = 1; // A bit that no size has.
    for (uint32_t i = 0; i < count; i++) {
        pool->free_bytes -= pages[i]->size;
        pool->used_bytes += pages[i]->size;
        pages[i]->size |= is_wanted;
    }
    for (uint32_t i = 0; i < POOL_SIZE_CLASSES; i++) {
        for (ArenaPage **link = &pool->free_pages[i], *page; (page = *link);) {
            if (page->size & is_wanted)
                *link = page->next;
            else
                link = &page->next;
            page->size &= ~is_wanted;
        }
    }
}

void pool_give_back(PagePool *pool, ArenaPage *page)
{
    pool->used_bytes -= page->size;
    if (!pool->keeps_all_pages && pool->free_bytes + page->size > MAX_FREE_BYTES) {
        release_page(pool, page);
        return;
    }
    uint32_t size_class = size_class_of(page->size);
    page->next = pool->free_pages[size_class];
    pool->free_pages[size_class] = page;
    pool->free_bytes += page->size;
    SANITIZER_CLOSE(page + 1, page->size - sizeof *page);
}
