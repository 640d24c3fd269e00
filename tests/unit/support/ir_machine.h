// Runs IR with integer and boolean values, so that tests can compare it before and after a pass.
#ifndef REFRACT_TESTS_IR_MACHINE_H
#define REFRACT_TESTS_IR_MACHINE_H

#include "ir/ir.h"

// Runs a function with no parameters. Global i is `memory[i]`, one word for each component.
void ir_machine_run(const IrFunction *fn, uint32_t *const *memory);

#endif
