// fxc computes constant expressions in double precision, whatever their float type, and rounds only
// the result. So in its dialect the value of such an expression is at first a constant of doubles.
// Literals and `const` variables start such values; other variables and calls round them.
#ifndef REFRACT_FRONT_IRGEN_UNROUNDED_H
#define REFRACT_FRONT_IRGEN_UNROUNDED_H

#include "front/irgen/generator.h"

// Whether values of the type may be unrounded.
static inline bool irgen_folds_in_double(const Generator *gen, const AstType *type)
{
    return ast_scalar_is_float((AstScalar)type->scalar) && type->scalar != AST_DOUBLE &&
           gen->rules->folds_in_double && ast_type_is_numeric(type);
}

static inline bool irgen_is_unrounded(Emitter *e, IrRef value, const AstType *type)
{
    return irgen_folds_in_double(e->gen, type) &&
           ir_scalar_of(ir_value_type(e->b, value)) == IR_F64;
}

static inline IrRef irgen_round(Emitter *e, IrRef value, const AstType *type)
{
    return irgen_is_unrounded(e, value, type) ? ir_convert(e->b, value, irgen_type(e->gen, type))
                                              : value;
}

// expr.c. As irgen_value, but the value may be unrounded.
IrRef irgen_unrounded_value(Emitter *e, const AstExpr *expr);

// constant.c. As irgen_variable_constant, but the value may be unrounded.
IrRef irgen_unrounded_constant(Emitter *e, const AstVariable *variable);

// unrounded.c. These take expressions whose type folds in double.

IrRef irgen_unrounded_variable(Emitter *e, const AstExpr *expr);
IrRef irgen_unrounded_builtin(Emitter *e, const AstExpr *call);
// Pushes the values of the operands, and gives the type of the result. Either that and the floats
// among them are all unrounded, or none is.
IrType irgen_push_unrounded_operands(Emitter *e, const AstExpr *list);

// Of two unrounded values. Unlike OP_REM, it does not round the quotient on the way.
IrRef irgen_unrounded_remainder(Emitter *e, IrRef dividend, IrRef divisor);

// For any EXPR_CONVERT, given the value of its operand.
IrRef irgen_unrounded_conversion(Emitter *e, const AstExpr *expr, IrRef operand);

#endif
