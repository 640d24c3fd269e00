// The command's allocator.
#ifndef REFRACT_CLI_MEMORY_H
#define REFRACT_CLI_MEMORY_H

#include <stdatomic.h>

#include "refract.h"

typedef struct Memory {
    char *region;
    atomic_size_t used;
} Memory;

// Options for a context that allocates from `memory`, which must outlive it. Any thread may use it.
refract_context_options memory_start(Memory *memory);

#endif
