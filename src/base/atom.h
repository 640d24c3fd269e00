// Interned strings. Atoms are small and dense, so facts about names live in plain arrays.
#ifndef REFRACT_BASE_ATOM_H
#define REFRACT_BASE_ATOM_H

#include "base/common.h"

typedef struct AtomTable AtomTable;

Atom atom_intern(Env *env, const char *text, size_t length);
Atom atom_from_text(Env *env, const char *text);

// Zero-terminated. The text of ATOM_NONE is empty.
const char *atom_text(const Env *env, Atom atom);
uint32_t atom_length(const Env *env, Atom atom);

// Every atom so far is below this.
uint32_t atom_count(const Env *env);

#endif
