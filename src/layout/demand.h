// Finds which components of each value reach an effect, looking into matrices too.
#ifndef REFRACT_LAYOUT_DEMAND_H
#define REFRACT_LAYOUT_DEMAND_H

#include "ir/ir.h"

enum {
    DEMAND_ROW_BITS = 4
};

#define DEMAND_ALL UINT32_MAX

// For each instruction. A vector has a bit for each component, and a matrix DEMAND_ROW_BITS for
// each row; bits past the type mean nothing. An array or struct has the number of its parts up to
// the last that is needed.
const uint32_t *demand_find(const IrFunction *fn, Arena *arena);

#endif
