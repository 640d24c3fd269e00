// Touching fresh memory takes longer than compiling does: about 0.7 ms for each MiB in pages of
// 4 KiB, but 0.05 ms in huge pages. So on Linux the library's pages are cut from one region that
// asks for those. The library reuses its pages itself, so nothing is given back to the region.
#include "memory.h"

#include <stdint.h>
#include <stdlib.h>

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)

#include <sys/mman.h>

enum {
    REGION_SIZE = 256 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
    // The region starts with small pages, so that the smallest compiles need no huge one.
    SMALL_PAGE_BYTES = 224 << 10,
    SMALLEST_BLOCK = 4096,
};

static void *allocate(void *user, size_t size)
{
    Memory *memory = user;
    if (size % SMALLEST_BLOCK || size > REGION_SIZE || memory->used > REGION_SIZE - size)
        return malloc(size);
    size_t offset = atomic_fetch_add(&memory->used, size);
    return offset <= REGION_SIZE - size ? memory->region + offset : malloc(size);
}

static void release(void *user, void *block, size_t size)
{
    const Memory *memory = user;
    (void)size;
    if ((uintptr_t)block - (uintptr_t)memory->region >= REGION_SIZE)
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
