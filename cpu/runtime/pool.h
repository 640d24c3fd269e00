// Shares the items of a job among the threads of a pool.
#ifndef REFRACT_CPU_POOL_H
#define REFRACT_CPU_POOL_H

#include "runtime/runtime.h"

typedef struct Job {
    const refract_cpu_shader *shader;
    const refract_cpu_state *state;
    uint64_t total;
    const void *details;
    // `rows` has room for the shader's inputs and then its outputs.
    refract_cpu_status (*run)(const struct Job *job, refract_cpu_thread *thread,
                              refract_cpu_row *rows, uint64_t first, uint64_t count);
} Job;

// Returns the first failure, after which no more items are begun.
refract_cpu_status pool_run(refract_cpu_pool *pool, const Job *job);

#endif
