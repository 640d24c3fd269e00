// For targets whose inputs and outputs are not shaped as the source's are.
#ifndef REFRACT_LOWER_VARYINGS_H
#define REFRACT_LOWER_VARYINGS_H

#include "ir/ir.h"

// One component of a global of the target's own, which is a scalar, a vector or an array of those,
// inside one more array if its varying is arrayed. A vector belongs to one element alone.
typedef struct VaryingPlace {
    IrRef global;
    uint32_t index; // Into the array, if it is one.
    uint32_t component;
} VaryingPlace;

typedef struct VaryingRules {
    // Elements are what has a semantic index: a scalar or a vector of the source's global.
    VaryingPlace (*find)(void *user, IrRef global, uint32_t element, uint32_t component);
    void *user;
    bool matrices_by_rows; // Otherwise the elements of a column-major matrix are its columns.
} VaryingRules;

// The type of a varying's elements, and how many it has.
IrType varying_element_type(const IrModule *module, const IrGlobal *global, bool matrices_by_rows);
uint32_t varying_element_count(const IrModule *module, const IrGlobal *global,
                               bool matrices_by_rows);

// Redirects every load, store and evaluation of an input or output, converting the values. Only the
// vertex may then be chosen at run time. Split aggregates and matrices in those spaces first.
void lower_varyings(IrFunction *fn, const VaryingRules *rules);

#endif
