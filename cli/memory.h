// The command's allocator.
#ifndef REFRACT_CLI_MEMORY_H
#define REFRACT_CLI_MEMORY_H

#include <stdatomic.h>
#include <stddef.h>

#include "refract.h"

enum {
    MEMORY_SCRAP_BYTES = 4096
};

typedef struct Memory {
    char *region;
    atomic_size_t used;
    // For the context and its results. Starting malloc costs a twentieth of a small compile.
    _Alignas(max_align_t) char scraps[MEMORY_SCRAP_BYTES];
    atomic_size_t used_scraps;
} Memory;

// Options for a context that allocates from `memory`, which must outlive it. Any thread may use it.
refract_context_options memory_start(Memory *memory);

#endif
