// Spells in other ops what SPIR-V and the languages built on it lack, or have only for some types.
#ifndef REFRACT_LOWER_KHRONOS_H
#define REFRACT_LOWER_KHRONOS_H

#include "ir/builder.h"

// Returns the instruction's new value, or IR_NONE if it has none.
typedef IrRef Expansion(IrBuilder *b, const IrInst *inst);
// Returns NULL if the instruction can stay.
typedef Expansion *ExpansionFinder(const IrFunction *fn, const IrInst *inst);

ExpansionFinder lower_find_khronos_expansion;

void lower_by_expansion(IrFunction *fn, ExpansionFinder *find);

#endif
