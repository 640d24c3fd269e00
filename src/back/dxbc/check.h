// A checker of the rules that Direct3D's specification sets for code of shader models 4 and 5.
// Wine runs much that Windows would refuse, so running code does not show that it is legal.
#ifndef REFRACT_BACK_DXBC_CHECK_H
#define REFRACT_BACK_DXBC_CHECK_H

#include "base/arena.h"

// `code` is the contents of a SHDR or SHEX part. Returns NULL, or the first broken rule with the
// instruction that breaks it.
const char *dxbc_check(Arena *arena, Bytes code);

#endif
