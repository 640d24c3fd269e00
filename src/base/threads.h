// Runs one function on several threads.
#ifndef REFRACT_BASE_THREADS_H
#define REFRACT_BASE_THREADS_H

#include "base/common.h"

// At least 1.
size_t threads_processor_count(void);

// Calls `function` on the caller's thread and on up to `count - 1` new ones, as far as the system
// grants them, and waits for all.
void threads_run(size_t count, void (*function)(void *user), void *user);

#endif
