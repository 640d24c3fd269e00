// Finds what a function's effects depend on, component by component.
#ifndef REFRACT_OPT_DEMAND_H
#define REFRACT_OPT_DEMAND_H

#include "ir/ir.h"

typedef uint16_t Demand;

typedef enum DemandRoots {
    DEMAND_FROM_EFFECTS,
    DEMAND_FROM_PRECISE, // Only from the operands of PRECISE.
} DemandRoots;

// For each instruction: the mask of a vector's components that are needed, perhaps with bits
// beyond them. For anything else it is
// nonzero if the instruction is needed. ELSE, CASE, END and UNREACHABLE go with their region.
Demand *opt_find_demand(const IrFunction *fn, DemandRoots roots, Arena *arena);

#endif
