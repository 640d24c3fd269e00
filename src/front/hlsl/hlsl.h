// The HLSL front end: parses and checks tokens, in the dialect that the options choose.
#ifndef REFRACT_FRONT_HLSL_HLSL_H
#define REFRACT_FRONT_HLSL_HLSL_H

#include "front/ast/ast.h"
#include "front/pp/token.h"

// Returns the checked unit with its entry points chosen, or NULL after reporting errors.
// The profile and the entry point's name come from the options. An effect or root signature
// profile gives a unit without entry points.
AstUnit *hlsl_parse(Env *env, TokenList tokens);

#endif
