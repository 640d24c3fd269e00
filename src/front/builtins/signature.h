// Gives types to the patterns of one row, from the arguments of a call.
#ifndef REFRACT_FRONT_BUILTINS_SIGNATURE_H
#define REFRACT_FRONT_BUILTINS_SIGNATURE_H

#include "front/builtins/table.h"

// `patterns` has one for each argument. Fills in all of `match` but its id, or returns false if
// the arguments do not fit.
bool builtin_bind_signature(AstUnit *unit, const BuiltinCall *call, const BuiltinRow *row,
                            const BuiltinPattern *patterns, BuiltinMatch *match);

#endif
