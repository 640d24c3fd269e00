// Pointers during selection. A pointer emits nothing but index arithmetic: it becomes an address,
// which the load or store that uses it turns into operands.
#ifndef REFRACT_BACK_DXBC_ADDRESS_H
#define REFRACT_BACK_DXBC_ADDRESS_H

#include "back/dxbc/selector.h"

struct DxbcAddress {
    IrType type; // Of what lies there.
    IrSpace space;
    IrRef global;
    uint32_t number;  // Of the indexable array or shared memory.
    uint32_t storage; // Of an indexable array.
    // The first index picks the vertex of an input, or the structure in shared memory.
    bool awaits_outer_index;
    Vec4Index outer;
    Vec4Index row; // A register, an element of a signature, or bytes of shared memory.
    // In a register. It counts values, of which a double is one.
    Vec4Index component;
    uint32_t component_count; // That a varying component index chooses among.
    // A matrix among the inputs or outputs, with a column to each element; or a row of it.
    bool is_transposed;
};

// The address of a variable, a global or an ACCESS that has been selected.
DxbcAddress dxbc_address_of(DxbcSelector *selector, IrRef pointer);
DxbcAddress dxbc_address_of_variable(DxbcSelector *selector, IrType type);
DxbcAddress dxbc_address_of_part(DxbcSelector *selector, DxbcAddress whole, IrRef index);

// The lanes of what lies at an address, which must be in registers and have a constant component.
Vec4Value dxbc_lanes_at(DxbcSelector *selector, const DxbcAddress *address);
DxbcMemory dxbc_shared_memory_at(DxbcSelector *selector, const DxbcAddress *address);

#endif
