// What the two halves of linking share: link.c pairs the varyings, and adapt.c rewrites the code.
//
// The stage before is the *writer*, and the stage after it the *reader*. Each output that survives
// has a *twin*: an input of the reader with the same semantic and the same type.
#ifndef REFRACT_API_PROGRAM_LINK_H
#define REFRACT_API_PROGRAM_LINK_H

#include "layout/varying.h"

typedef struct LinkedOutput {
    IrRef ref;
    IrGlobal *global;
    IrRef twin; // IR_NONE until the reader needs one.
} LinkedOutput;

typedef struct Linker {
    Env *env;
    IrEntryPoint *writer;
    IrEntryPoint *reader;
    IrModule *from;
    IrModule *to;
    // Registers follow from the order of all varyings, so both sides must list the same.
    bool has_signatures;
    VEC(LinkedOutput) outputs; // Those that take part.
    WordMap vectors;           // From a semantic with its index to one more than a place there.
    IrRefVec adapted;          // The inputs that are no twins, though the code reads them.
} Linker;

// link.c

// The output that holds one vector of an input, counted as semantic indices are. May be NULL.
LinkedOutput *link_find_source(Linker *linker, const IrGlobal *input, uint32_t vector);
// Gives an output a twin that is interpolated as `input` is, unless it has one.
void link_require_twin(Linker *linker, LinkedOutput *output, const IrGlobal *input);

// adapt.c

// Makes the reader put each adapted input together from twins. What no output gives is still read
// from the input itself.
void link_adapt_inputs(Linker *linker, IrFunction *fn);
// Removes the stores to these globals, and what only they needed.
void link_drop_outputs(IrFunction *fn, const bool *is_dropped);

#endif
