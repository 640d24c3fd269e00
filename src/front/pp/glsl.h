// The rows of glsl_extensions.def, for the parser of GLSL.
#ifndef REFRACT_FRONT_PP_GLSL_H
#define REFRACT_FRONT_PP_GLSL_H

#include "base/common.h"

// NULL if the profile lacks it.
const char *pp_glsl_extension_name(uint32_t row, bool is_es);

#endif
