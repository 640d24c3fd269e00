// Generates the values of expressions.
#include "front/irgen/bit_fields.h"
#include "front/irgen/unrounded.h"

static const IrOp operators[] = {
    [AST_OP_ADD] = OP_ADD,         [AST_OP_SUBTRACT] = OP_SUB,     [AST_OP_MULTIPLY] = OP_MUL,
    [AST_OP_DIVIDE] = OP_DIV,      [AST_OP_REMAINDER] = OP_REM,    [AST_OP_SHIFT_LEFT] = OP_SHL,
    [AST_OP_SHIFT_RIGHT] = OP_SHR, [AST_OP_BIT_AND] = OP_AND,      [AST_OP_BIT_OR] = OP_OR,
    [AST_OP_BIT_XOR] = OP_XOR,     [AST_OP_LESS] = OP_LT,          [AST_OP_GREATER] = OP_GT,
    [AST_OP_LESS_EQUAL] = OP_LE,   [AST_OP_GREATER_EQUAL] = OP_GE, [AST_OP_EQUAL] = OP_EQ,
    [AST_OP_NOT_EQUAL] = OP_NE,    [AST_OP_AND] = OP_AND,          [AST_OP_OR] = OP_OR,
    [AST_OP_NEGATE] = OP_NEGATE,   [AST_OP_NOT] = OP_NOT,          [AST_OP_BIT_NOT] = OP_NOT,
};

static IrRef not_constant(Emitter *e, const AstExpr *expr)
{
    e->has_failed |= e->b->is_reachable;
    return irgen_undefined(e, expr->type);
}

static IrRef literal_value(Emitter *e, const AstExpr *literal, IrType type)
{
    if (ast_scalar_is_float(literal->type->scalar))
        return ir_const_float(e->gen->module, type, literal->real);
    return ir_const_int(e->gen->module, type, (int64_t)literal->integer);
}

static bool has_zero_component(Emitter *e, IrRef value)
{
    IrModule *module = e->gen->module;
    IrType type = ir_value_type(e->b, value);
    if (!ir_is_constant(value) || ir_is_undefined(module, value) || ir_is_matrix(type))
        return false;
    for (uint32_t i = 0; i < ir_width(type); i++) {
        if (ir_const_bits(module, value, i) == 0)
            return true;
    }
    return false;
}

static bool overflows_division(Emitter *e, IrRef dividend, IrRef divisor)
{
    IrModule *module = e->gen->module;
    return ir_scalar_of(ir_value_type(e->b, dividend)) == IR_I32 &&
           ir_const_equals(module, dividend, INT32_MIN) && ir_const_equals(module, divisor, -1);
}

// fxc refuses a division by a constant zero. DXC makes zero of it, and of one that overflows.
static IrRef integer_division(Emitter *e, IrOp op, const AstExpr *divisor, IrRef left, IrRef right)
{
    IrModule *module = e->gen->module;
    if (e->b->is_reachable && has_zero_component(e, right)) {
        if (e->is_evaluating)
            e->has_failed = true;
        else if (e->gen->rules->refuses_zero_divisors)
            (irgen_refuses_divisor(e->gen, divisor) ? diag_error : diag_warning)(
                e->gen->env, e->b->loc, DIAG_DIVISION_BY_ZERO, "integer division by zero");
    }
    if (!e->gen->rules->refuses_zero_divisors &&
        (ir_const_equals(module, right, 0) || overflows_division(e, left, right)))
        return ir_const_zero(module, ir_value_type(e->b, left));
    return ir_binary(e->b, op, left, right);
}

// fxc compiles `flag == true` as arithmetic for Direct3D 9, which keeps the flag in a `c` register.
static bool compares_flag_with_one(Emitter *e, IrRef flag, IrRef one)
{
    const IrInst *source = ir_inst(e->b->fn, flag);
    source = source->op == OP_CONVERT ? ir_inst(e->b->fn, source->args[0]) : source;
    return source->op == OP_LOAD && source->type == IR_BOOL &&
           ir_const_equals(e->gen->module, one, 1);
}

static IrRef as_number(Emitter *e, IrRef value)
{
    return ir_unary(e->b, OP_AS_WHOLE, ir_convert(e->b, value, IR_F32));
}

static IrRef apply_operator(Emitter *e, const AstExpr *expr, IrRef left, IrRef right)
{
    IrOp op = operators[expr->op];
    IrType type = ir_value_type(e->b, left);
    if (expr == e->asserted.expr) {
        e->asserted.left = left;
        e->asserted.right = right;
    }
    if ((op == OP_DIV || op == OP_REM) && ir_is_integer(type))
        return integer_division(e, op, expr->right, left, right);
    if ((op == OP_EQ || op == OP_NE) && e->gen->module->profile.model < MODEL(4, 0) &&
        (compares_flag_with_one(e, left, right) || compares_flag_with_one(e, right, left))) {
        right = as_number(e, right);
        return ir_binary(e->b, op, as_number(e, left), right);
    }
    uint32_t scalars = ir_op_info[op].scalars;
    if (!ir_is_bool(type) || scalars == 0 || (scalars & IR_BOOLS))
        return ir_binary(e->b, op, left, right);

    // Booleans count as 0 and 1.
    left = ir_convert(e->b, left, IR_I32);
    right = ir_convert(e->b, right, IR_I32);
    return ir_convert(e->b, ir_binary(e->b, op, left, right), IR_BOOL);
}

static void exit_with(Emitter *e, IrRegion region, IrRef value)
{
    ir_exit(e->b, region, &value, value != IR_NONE);
}

static IrRef region_value(Emitter *e, const AstType *type)
{
    ir_end(e->b);
    IrType ir_type = irgen_type(e->gen, type);
    return ir_type == IR_VOID ? IR_NONE : ir_result(e->b, 0, ir_type);
}

static IrRef logical_value(Emitter *e, const AstExpr *expr, IrRef left)
{
    bool is_and = expr->op == AST_OP_AND;
    IrRef decided = ir_const_bool(e->gen->module, !is_and);
    IrRegion region = ir_if(e->b, left, 0);
    exit_with(e, region, is_and ? irgen_value(e, expr->right) : decided);
    ir_else(e->b);
    exit_with(e, region, is_and ? decided : irgen_value(e, expr->right));
    return region_value(e, expr->type);
}

static const AstExpr *next_in_chain(const AstExpr *expr)
{
    switch (expr->kind) {
    case EXPR_BINARY:
    case EXPR_LOGICAL:
    case EXPR_COMMA:
        return expr->left;
    case EXPR_CONVERT:
        return expr->operand;
    default:
        return NULL;
    }
}

static IrRef binary_value(Emitter *e, const AstExpr *expr, IrRef left)
{
    const AstType *type = expr->left->type;
    bool is_unrounded = irgen_is_unrounded(e, left, type);
    IrRef right =
        is_unrounded ? irgen_unrounded_value(e, expr->right) : irgen_value(e, expr->right);
    e->b->loc = expr->loc;
    if (is_unrounded && !irgen_is_unrounded(e, right, type))
        left = irgen_round(e, left, type);
    else if (is_unrounded && expr->op == AST_OP_REMAINDER)
        return irgen_unrounded_remainder(e, left, right);
    return apply_operator(e, expr, left, right);
}

static IrRef continue_chain(Emitter *e, const AstExpr *expr, IrRef left)
{
    e->b->loc = expr->loc;
    switch (expr->kind) {
    case EXPR_CONVERT:
        return irgen_unrounded_conversion(e, expr, left);
    case EXPR_LOGICAL:
        return logical_value(e, expr, left);
    case EXPR_COMMA:
        return irgen_value(e, expr->right);
    default:
        return binary_value(e, expr, left);
    }
}

// Walks down the left operands with a loop, since a + b + c + ... can be of any length.
static IrRef chain_value(Emitter *e, const AstExpr *expr)
{
    Generator *gen = e->gen;
    uint32_t first = gen->chain.count;
    for (const AstExpr *next; (next = next_in_chain(expr)) != NULL; expr = next)
        VEC_PUSH(gen->env->arena, &gen->chain, expr);
    IrRef value = irgen_unrounded_value(e, expr);
    while (gen->chain.count > first)
        value = continue_chain(e, VEC_POP(&gen->chain), value);
    return value;
}

// fxc turns !(a < b) into a >= b, which differs for a NaN, unless -Gis forbids it.
static IrRef logical_not(Emitter *e, const AstExpr *operand, IrRef value)
{
    static const IrOp opposites[] = {
        [OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE, [OP_GE] = OP_LT};
    const IrInst test = *ir_inst(e->b->fn, value);
    if (e->gen->rules->inverts_comparisons && !e->gen->env->options->ieee_strict &&
        operand->kind == EXPR_BINARY && test.op < COUNT_OF(opposites) && opposites[test.op])
        return ir_binary(e->b, opposites[test.op], test.args[0], test.args[1]);
    return ir_unary(e->b, OP_NOT, value);
}

static IrRef unary_value(Emitter *e, const AstExpr *expr)
{
    IrRef operand = irgen_unrounded_value(e, expr->operand);
    e->b->loc = expr->loc;
    if (expr->op == AST_OP_NOT)
        return logical_not(e, expr->operand, operand);
    if (expr->op == AST_OP_NEGATE && expr->type->scalar == AST_BOOL)
        return operand;
    return ir_unary(e->b, operators[expr->op], operand);
}

static IrRef select_value(Emitter *e, const AstExpr *expr)
{
    IrRef condition = irgen_value(e, expr->choice.condition);
    IrRef if_true = irgen_value(e, expr->choice.if_true);
    IrRef if_false = irgen_value(e, expr->choice.if_false);
    e->b->loc = expr->loc;
    return if_true == IR_NONE ? IR_NONE : ir_select(e->b, condition, if_true, if_false);
}

static IrRef conditional_value(Emitter *e, const AstExpr *expr)
{
    IrRef condition = irgen_value(e, expr->choice.condition);
    e->b->loc = expr->loc;
    IrRegion region = ir_if(e->b, condition, 0);
    exit_with(e, region, irgen_value(e, expr->choice.if_true));
    ir_else(e->b);
    exit_with(e, region, irgen_value(e, expr->choice.if_false));
    return region_value(e, expr->type);
}

// Pops the operands from `first` on, which hold the components of the type.
static IrRef join_components(Emitter *e, uint32_t first, IrType type)
{
    IrRefVec *operands = &e->gen->operands;
    IrLane lanes[IR_MAX_WIDTH];
    uint32_t count = 0;
    for (uint32_t i = first; i < operands->count; i++)
        count += irgen_lanes(e, operands->items[i], lanes + count);
    operands->count = first;
    return irgen_from_lanes(e, type, lanes);
}

static IrRef construct_value(Emitter *e, const AstExpr *expr)
{
    IrType type = irgen_type(e->gen, expr->type);
    uint32_t first = e->gen->operands.count;
    if (irgen_folds_in_double(e->gen, expr->type)) {
        type = irgen_push_unrounded_operands(e, expr);
    } else {
        for (uint32_t i = 0; i < expr->list.count; i++)
            irgen_push(e, irgen_value(e, expr->list.operands[i]));
    }
    e->b->loc = expr->loc;
    return ir_is_numeric(type) ? join_components(e, first, type) : irgen_from_parts(e, first, type);
}

static IrRef flatten_value(Emitter *e, const AstExpr *expr)
{
    uint32_t first = e->gen->operands.count;
    for (uint32_t i = 0; i < expr->list.count; i++) {
        const AstExpr *operand = expr->list.operands[i];
        IrRef value = irgen_value(e, operand);
        if (expr->op == AST_FLATTEN_CAST)
            return irgen_cast_words(e, value, operand->type, expr->type);
        if (expr->list.count == 1 && ir_value_type(e->b, value) == irgen_type(e->gen, expr->type))
            return value;
        irgen_push_leaves(e, value, operand->type);
    }
    e->b->loc = expr->loc;
    return irgen_from_leaves(e, first, expr->type);
}

static IrRef loaded_value(Emitter *e, const AstExpr *expr)
{
    Place place;
    irgen_place(e, expr, &place);
    if (irgen_is_query_variable(e->gen, expr->type)) {
        if (!e->is_evaluating)
            diag_error(e->gen->env, expr->loc, DIAG_UNSUPPORTED, "a ray query cannot be copied");
        return not_constant(e, expr);
    }
    if (expr->type->has_objects)
        irgen_check_object_load(e, expr, &place);
    return place_load(e, &place);
}

static IrRef swizzle_value(Emitter *e, const AstExpr *expr)
{
    const AstExpr *base = expr->swizzle.base;
    Place place = place_of_value(irgen_unrounded_value(e, base), base->type);
    e->b->loc = expr->loc;
    place_swizzle(e, &place, expr->swizzle.components, expr->type);
    return place.ref;
}

// Performs it, and gives its value. fxc finds the destination first, and DXC the value.
static IrRef assign(Emitter *e, const AstExpr *expr, Place *place)
{
    bool is_place_first = e->gen->rules->evaluates_places_first;
    if (is_place_first)
        irgen_place(e, expr->left, place);
    IrRef value = irgen_value(e, expr->right);
    if (!is_place_first)
        irgen_place(e, expr->left, place);
    e->b->loc = expr->loc;
    irgen_check_component_store(e, expr->left, place);

    IrRef old = IR_NONE;
    if (expr->kind != EXPR_ASSIGN) {
        const AstType *common = expr->right->type;
        old = place_load(e, place);
        value = apply_operator(e, expr, irgen_convert(e, old, place->type, common), value);
        value = irgen_convert(e, value, common, place->type);
    }
    irgen_trace_place(e, expr->left, value);
    place_store(e, place, value);
    if (expr->kind == EXPR_POSTFIX)
        return old;
    if (place->kind != PLACE_BITS)
        return value;
    IrRef zero = ir_const_zero(e->gen->module, irgen_storage_type(e->gen, place->field));
    return irgen_read_bits(e, irgen_write_bits(e, zero, place->field, value), place->field);
}

static IrRef assignment_value(Emitter *e, const AstExpr *expr)
{
    Place place;
    return assign(e, expr, &place);
}

void irgen_assignment_place(Emitter *e, const AstExpr *expr, Place *place)
{
    if (e->is_evaluating)
        *place = place_of_value(not_constant(e, expr), expr->type);
    else
        assign(e, expr, place);
}

static IrRef heap_entry_value(Emitter *e, const AstExpr *expr)
{
    IrRef index = irgen_value(e, expr->operand);
    e->b->loc = expr->loc;
    return irgen_heap_entry(e, expr->type, index);
}

// Only literals and variables are rounded for certain.
static IrRef expression_value(Emitter *e, const AstExpr *expr)
{
    if (e->has_failed)
        return irgen_undefined(e, expr->type);
    switch ((AstExprKind)expr->kind) {
    case EXPR_LITERAL:
        return literal_value(e, expr, irgen_type(e->gen, expr->type));
    case EXPR_STRING:
        return ir_const_u32(e->gen->module, 0);
    case EXPR_VARIABLE:
    case EXPR_MEMBER:
    case EXPR_INDEX:
    case EXPR_SUBSCRIPT:
    case EXPR_CONTENTS:
        return loaded_value(e, expr);
    case EXPR_SWIZZLE:
        return swizzle_value(e, expr);
    case EXPR_HEAP_ENTRY:
        return e->is_evaluating ? not_constant(e, expr) : heap_entry_value(e, expr);
    case EXPR_CONVERT:
    case EXPR_BINARY:
    case EXPR_LOGICAL:
    case EXPR_COMMA:
        return chain_value(e, expr);
    case EXPR_CONSTRUCT:
        return construct_value(e, expr);
    case EXPR_FLATTEN:
        return flatten_value(e, expr);
    case EXPR_UNARY:
        return unary_value(e, expr);
    case EXPR_SELECT:
        return select_value(e, expr);
    case EXPR_CONDITIONAL:
        return conditional_value(e, expr);
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN:
    case EXPR_POSTFIX:
        return e->is_evaluating ? not_constant(e, expr) : assignment_value(e, expr);
    case EXPR_CALL:
        return e->is_evaluating ? not_constant(e, expr) : irgen_call(e, expr);
    case EXPR_BUILTIN:
        return irgen_folds_in_double(e->gen, expr->type) ? irgen_unrounded_builtin(e, expr)
                                                         : irgen_builtin_call(e, expr);
    case EXPR_ERROR:
    case EXPR_OUT_ARGUMENT:
        break;
    }
    if (!e->is_evaluating)
        diag_internal(e->gen->env, expr->loc, "this expression has no value");
    return not_constant(e, expr);
}

IrRef irgen_unrounded_value(Emitter *e, const AstExpr *expr)
{
    if (expr->kind == EXPR_LITERAL && irgen_folds_in_double(e->gen, expr->type))
        return literal_value(e, expr, IR_F64);
    if (expr->kind == EXPR_VARIABLE && irgen_folds_in_double(e->gen, expr->type))
        return irgen_unrounded_variable(e, expr);
    return expression_value(e, expr);
}

IrRef irgen_value(Emitter *e, const AstExpr *expr)
{
    return irgen_round(e, expression_value(e, expr), expr->type);
}

void irgen_effects(Emitter *e, const AstExpr *expr)
{
    Place unused;
    irgen_place(e, expr, &unused);
}
