// What the JIT library offers to the runtime, which finds it by the name below.
#ifndef REFRACT_CPU_JIT_H
#define REFRACT_CPU_JIT_H

#include "refract_cpu.h"

#define JIT_SYMBOL "refract_jit_1"

typedef struct JitCode {
    void *owner; // For `release`.
    const void *module;
    refract_cpu_code code;
} JitCode;

typedef struct Jit {
    // Takes the output of --target llvm. On failure it returns zero and fills `message`.
    int (*compile)(const char *text, size_t size, JitCode *result, char *message);
    void (*release)(void *owner);
} Jit;

#endif
