// Checks the rules of ops.def.
#ifndef REFRACT_IR_VALIDATE_H
#define REFRACT_IR_VALIDATE_H

#include "ir/ir.h"

// Returns NULL, or the first broken rule, with its instruction in `where`.
const char *ir_validate(const IrFunction *fn, IrRef *where);

// The part of that which concerns the types of one instruction.
const char *ir_validate_types(const IrFunction *fn, const IrInst *inst);

#endif
