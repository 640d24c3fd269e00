// Evaluates checked expressions while the source is still being parsed, with the IR's evaluator.
//
// Constant are literals, `const` locals and statics whose initializers are constant, and what
// operators, conversions, constructors, accesses and pure intrinsics make of them.
#ifndef REFRACT_FRONT_IRGEN_CONSTANT_H
#define REFRACT_FRONT_IRGEN_CONSTANT_H

#include "front/ast/ast.h"
#include "layout/layout.h"

// Both return false, and report nothing, if the expression is not constant. It holds no poison.

// For a bool or integer scalar. The value is sign-extended if the type is signed.
bool irgen_constant_integer(AstUnit *unit, const AstExpr *expr, int64_t *value);

// For a floating-point scalar.
bool irgen_constant_real(AstUnit *unit, const AstExpr *expr, double *value);

// Call it when the unit is taken over by another compile, whose profile may name another stage.
void irgen_follow_profile(AstUnit *unit);

// Where the fields of a struct lie, under its own packing.
const Layout *irgen_early_layout(AstUnit *unit, const AstType *block);

#endif
