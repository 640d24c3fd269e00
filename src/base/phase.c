// The times that --time prints.
#include <string.h>

#include "base/system.h"
#include "base/task.h"

struct PhaseTime {
    PhaseTime *next;
    const char *name;
    uint64_t nanoseconds;
};

uint64_t phase_begin(const Env *env)
{
    return env->options->time ? system_nanoseconds() : 0;
}

void phase_end(Env *env, const char *name, uint64_t begin)
{
    task_check_cancel(env);
    if (!env->options->time)
        return;
    uint64_t elapsed = system_nanoseconds() - begin;
    PhaseTime **link = &env->phases;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = ARENA_NEW(env->arena, PhaseTime);
        (*link)->name = name;
    }
    (*link)->nanoseconds += elapsed;
}

void phase_report(Env *env)
{
    for (const PhaseTime *phase = env->phases; phase; phase = phase->next) {
        unsigned long microseconds = (unsigned long)(phase->nanoseconds / 1000);
        buffer_format(&env->log, "time %-24s %6lu.%03lu ms\n", phase->name, microseconds / 1000,
                      microseconds % 1000);
    }
}
