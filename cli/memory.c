// Touching fresh memory takes longer than compiling does. So on Linux the library's pages are cut
// from one region, which the kernel fills in few steps: a block at a time at first, since most
// compiles need little, and then in huge pages. The library reuses its pages itself, so nothing is
// given back to the region.
#include "memory.h"

#include <stdint.h>
#include <stdlib.h>

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)

#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 // From Linux 5.14. Before that, the pages come one by one.
#endif

enum {
    REGION_SIZE = 256 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
    SMALL_PAGE_BYTES = 576 << 10, // About what costs as much as one huge page.
    PAGE_BYTES = 4096,
    LARGEST_FILLED_BLOCK = 64 << 10, // Larger ones are mostly room for a list to grow.
};

// Returns NULL if there is no more room.
static void *cut(char *room, size_t room_size, atomic_size_t *used, size_t size)
{
    if (size > room_size || *used > room_size - size)
        return NULL;
    size_t offset = atomic_fetch_add(used, size);
    return offset <= room_size - size ? room + offset : NULL;
}

static void *cut_pages(Memory *memory, size_t size)
{
    char *block = cut(memory->region, REGION_SIZE, &memory->used, size);
    if (block && size <= LARGEST_FILLED_BLOCK && block + size <= memory->region + SMALL_PAGE_BYTES)
        madvise(block, size, MADV_POPULATE_WRITE);
    return block;
}

static size_t scrap_size(size_t size)
{
    size_t alignment = _Alignof(max_align_t);
    return (size + alignment - 1) / alignment * alignment;
}

static void *cut_scrap(Memory *memory, size_t size)
{
    return cut(memory->scraps, sizeof memory->scraps, &memory->used_scraps, scrap_size(size));
}

static void *allocate(void *user, size_t size)
{
    void *block = size % PAGE_BYTES ? cut_scrap(user, size) : cut_pages(user, size);
    return block ? block : malloc(size);
}

static void release(void *user, void *block, size_t size)
{
    Memory *memory = user;
    size_t offset = (uintptr_t)block - (uintptr_t)memory->scraps;
    size_t end = offset + scrap_size(size);
    // If it is the last scrap, the next job of a batch can have it.
    if (offset < sizeof memory->scraps)
        atomic_compare_exchange_strong(&memory->used_scraps, &end, offset);
    else if ((uintptr_t)block - (uintptr_t)memory->region >= REGION_SIZE)
        free(block);
}

refract_context_options memory_start(Memory *memory)
{
    refract_context_options options = {.struct_size = sizeof options};
    char *mapping = mmap(NULL, REGION_SIZE + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return options;
    memory->region = mapping + (0 - ((uintptr_t)mapping + SMALL_PAGE_BYTES)) % HUGE_PAGE_SIZE;
    memory->used = 0;
    memory->used_scraps = 0;
    madvise(memory->region + SMALL_PAGE_BYTES, REGION_SIZE - SMALL_PAGE_BYTES, MADV_HUGEPAGE);
    options.allocate = allocate;
    options.release = release;
    options.allocator_user = memory;
    return options;
}

#else

refract_context_options memory_start(Memory *memory)
{
    (void)memory;
    return (refract_context_options){.struct_size = sizeof(refract_context_options)};
}

#endif
