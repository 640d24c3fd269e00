// The headers that are built in, as they are in DXC. They are found after all others.
#ifndef REFRACT_FRONT_PP_HEADERS_H
#define REFRACT_FRONT_PP_HEADERS_H

#include "base/source.h"

// NULL if there is none of that name.
const SourceFile *pp_builtin_header(Arena *arena, const char *name);

#endif
