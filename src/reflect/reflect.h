// Reflection: what a compiled program shows to its host, in the terms of the source. The model is
// that of the public header, and is the same for every target.
#ifndef REFRACT_REFLECT_REFLECT_H
#define REFRACT_REFLECT_REFLECT_H

#include "layout/program.h"
#include "layout/symbols.h"
#include "refract_reflect.h"

// Everything that the result points to, text included, is allocated in `arena`.
const refract_reflection *reflect_program(const ProgramLayout *program, Arena *arena);

// The same, with what the back end has since reported.
const refract_reflection *reflect_with_symbols(const refract_reflection *reflection,
                                               const ProgramLayout *program,
                                               const SymbolVec *symbols, Arena *arena);

void reflect_write_json(Buffer *out, const refract_reflection *reflection);

#endif
