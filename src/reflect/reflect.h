// Reflection: what a compiled program shows to its host, in the terms of the source. The model is
// that of the public header, and is the same for every target.
#ifndef REFRACT_REFLECT_REFLECT_H
#define REFRACT_REFLECT_REFLECT_H

#include "layout/program.h"
#include "layout/symbols.h"
#include "reflect/json_writer.h"
#include "refract_reflect.h"

// Everything that the result points to, text included, is allocated in `arena`.
const refract_reflection *reflect_program(const ProgramLayout *program,
                                          const HostSymbolVec *symbols, Arena *arena);

// Its last step, which adds the names that the back end has chosen.
void reflect_symbols(refract_reflection *reflection, const ProgramLayout *program,
                     const HostSymbolVec *symbols, Arena *arena);

// As the JSON has it.
const char *reflect_symbol_kind_name(refract_symbol_kind kind);

void reflect_write_json(Buffer *out, const refract_reflection *reflection);
// The same, but leaves the outermost object open for more keys.
void reflect_open_json(JsonWriter *json, const refract_reflection *reflection);

#endif
