// Adds the functions about processes, which WASI lacks. The host defines getpid.
#ifndef REFRACT_WEB_UNISTD_H
#define REFRACT_WEB_UNISTD_H

#include_next <unistd.h>

#define getpid host_process_id
__attribute__((import_module("refract"), import_name("process_id"))) pid_t host_process_id(void);

// No other program can be started.
static inline int execv(const char *path, char *const arguments[])
{
    return -1;
}

static inline int execvp(const char *name, char *const arguments[])
{
    return -1;
}

#endif
