// The parser and checker of GLSL.
#ifndef REFRACT_FRONT_GLSL_GLSL_H
#define REFRACT_FRONT_GLSL_GLSL_H

#include "front/ast/ast.h"
#include "front/pp/token.h"

// The unit is of no use if errors were reported. Without `is_whole_shader`, what OpenGL leaves to
// its linker is not checked, and there is no entry point.
AstUnit *glsl_parse(Env *env, TokenList tokens, bool is_whole_shader);

#endif
