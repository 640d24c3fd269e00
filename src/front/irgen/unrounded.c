// Carries fxc's double precision through variables, conversions and intrinsics; see unrounded.h.
#include "front/irgen/unrounded.h"

#include "front/builtins/emit.h"
#include "front/builtins/table.h"

#include <math.h>

static IrType unrounded_type(Emitter *e, const AstType *type)
{
    return ir_with_scalar(irgen_type(e->gen, type), IR_F64);
}

IrRef irgen_unrounded_variable(Emitter *e, const AstExpr *expr)
{
    IrRef value = irgen_value(e, expr);
    if (!(expr->variable->qualifiers & AST_CONST) || !ir_is_constant(value) ||
        ir_is_undefined(e->gen->module, value))
        return value;
    IrRef unrounded = irgen_unrounded_constant(e, expr->variable);
    return unrounded != IR_NONE ? unrounded : value;
}

IrType irgen_push_unrounded_operands(Emitter *e, const AstExpr *list)
{
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    bool is_constant = true;
    for (uint32_t i = 0; i < list->list.count; i++) {
        const AstExpr *operand = list->list.operands[i];
        IrRef value = is_constant ? irgen_unrounded_value(e, operand) : irgen_value(e, operand);
        is_constant &= irgen_is_unrounded(e, value, operand->type);
        irgen_push(e, value);
    }
    if (is_constant)
        return unrounded_type(e, list->type);
    for (uint32_t i = 0; i < list->list.count; i++) {
        IrRef *value = &operands->items[first + i];
        *value = irgen_round(e, *value, list->list.operands[i]->type);
    }
    return irgen_type(e->gen, list->type);
}

IrRef irgen_unrounded_remainder(Emitter *e, IrRef dividend, IrRef divisor)
{
    IrModule *module = e->gen->module;
    IrLane dividends[IR_MAX_WIDTH];
    IrLane divisors[IR_MAX_WIDTH];
    IrLane remainders[IR_MAX_WIDTH];
    uint32_t count = irgen_lanes(e, dividend, dividends);
    irgen_lanes(e, divisor, divisors);
    for (uint32_t i = 0; i < count; i++) {
        if (!ir_is_constant(dividends[i].source) || !ir_is_constant(divisors[i].source))
            return ir_binary(e->b, OP_REM, dividend, divisor);
        double x = ir_const_as_float(module, dividends[i].source, dividends[i].component);
        double y = ir_const_as_float(module, divisors[i].source, divisors[i].component);
        double remainder = fmod(x, y);
        // Hosts disagree on the sign of a new NaN.
        remainders[i] =
            (IrLane){ir_const_float(module, IR_F64, isnan(remainder) ? NAN : remainder), 0};
    }
    return irgen_from_lanes(e, ir_value_type(e->b, dividend), remainders);
}

IrRef irgen_unrounded_builtin(Emitter *e, const AstExpr *call)
{
    bool is_mad = builtin_id_row(call->list.builtin)->op == OP_MAD; // It takes rounded operands.
    if (!builtin_folds(call->list.builtin) || is_mad || !e->b->is_reachable)
        return irgen_builtin_call(e, call);
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    IrType type = irgen_push_unrounded_operands(e, call);
    e->b->loc = call->loc;
    const IrRef *arguments = operands->items + first;
    IrRef value;
    if (e->has_failed || e->lacks_constant)
        value = irgen_undefined(e, call->type);
    else if (builtin_id_row(call->list.builtin)->op == OP_REM && ir_scalar_of(type) == IR_F64)
        value = irgen_unrounded_remainder(e, arguments[0], arguments[1]);
    else
        value = builtin_emit(e->b, call->list.builtin, type, arguments, call->list.count);
    operands->count = first;
    return value;
}

static bool is_constant_integer(const AstExpr *expr, IrRef value)
{
    bool may_change = expr->kind == EXPR_VARIABLE && !(expr->variable->qualifiers & AST_CONST);
    return ir_is_constant(value) && ast_type_is_numeric(expr->type) &&
           !ast_scalar_is_float(expr->type->scalar) && !may_change;
}

IrRef irgen_unrounded_conversion(Emitter *e, const AstExpr *expr, IrRef operand)
{
    const AstType *from = expr->operand->type;
    bool is_unrounded = irgen_is_unrounded(e, operand, from);
    if (irgen_folds_in_double(e->gen, expr->type) &&
        (is_unrounded || is_constant_integer(expr->operand, operand)))
        return irgen_convert_numeric(e, operand, unrounded_type(e, expr->type));
    if (is_unrounded)
        operand = ir_convert(e->b, operand, IR_F32);
    return irgen_convert(e, operand, from, expr->type);
}
