// Builds random programs with every kind of region, exit and variable, and no undefined value.
#ifndef REFRACT_TESTS_RANDOM_IR_H
#define REFRACT_TESTS_RANDOM_IR_H

#include "ir/ir.h"

// The program's first three globals, each an array of this many u32.
enum {
    RANDOM_IR_INPUT,
    RANDOM_IR_OUTPUT,
    RANDOM_IR_STATIC,
    RANDOM_IR_GLOBALS
};
enum {
    RANDOM_IR_WORDS = 4
};

// The module has one entry point.
IrModule *random_ir_module(Env *env, uint32_t seed);

#endif
