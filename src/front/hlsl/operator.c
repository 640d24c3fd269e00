// Types the unary, binary, conditional and assignment operators.
#include "front/hlsl/parser.h"

static bool is_comparison(AstOperator op)
{
    return op >= AST_OP_LESS && op <= AST_OP_NOT_EQUAL;
}

static bool is_shift(AstOperator op)
{
    return op == AST_OP_SHIFT_LEFT || op == AST_OP_SHIFT_RIGHT;
}

static bool is_bitwise(AstOperator op)
{
    return op >= AST_OP_SHIFT_LEFT && op <= AST_OP_BIT_XOR;
}

static bool is_logical(AstOperator op)
{
    return op == AST_OP_AND || op == AST_OP_OR;
}

static AstScalar promoted(AstScalar scalar)
{
    return scalar == AST_BOOL ? AST_INT : scalar;
}

static AstExpr *new_pair(Parser *p, AstExprKind kind, SourceLoc loc, const AstType *type,
                         AstExpr *left, AstExpr *right)
{
    AstExpr *expr = ast_expr_new(p->unit, kind, loc, type);
    expr->left = left;
    expr->right = right;
    return expr;
}

static AstExpr *negated_literal(const Parser *p, AstExpr *literal, SourceLoc loc)
{
    AstScalar scalar = literal->type->scalar;
    if (p->rules->has_32_bit_literals)
        scalar = ast_scalar_concrete(scalar);
    if (ast_scalar_is_float(scalar))
        literal->real = -literal->real;
    else
        literal->integer = (uint64_t)hlsl_wrap_integer(scalar, (int64_t)(0 - literal->integer));
    literal->loc = loc;
    return literal;
}

AstExpr *hlsl_unary(Parser *p, const Token *op, AstExpr *operand)
{
    if (is_poison(operand))
        return operand;
    const char *spelling = token_kind_text(op->kind);
    const AstType *type = operand->type;
    if (!ast_type_is_numeric(type) ||
        (op->kind == TOKEN_TILDE && ast_scalar_is_float(type->scalar))) {
        AstExpr *call = hlsl_call_operator(p, op->loc, spelling, &operand, 1);
        if (call)
            return call;
        diag_error(p->env, op->loc, DIAG_TYPE, "'%s' cannot be applied to '%s'", spelling,
                   type_text(p, type));
        return hlsl_poison(p, op->loc);
    }
    if (op->kind == TOKEN_BANG || type->scalar == AST_BOOL) {
        AstScalar scalar = op->kind == TOKEN_BANG ? AST_BOOL : AST_INT;
        operand = hlsl_convert_numeric(p, operand, ast_type_with_scalar(p->unit, type, scalar));
    }
    if (op->kind == TOKEN_PLUS) {
        operand->flags &= (uint8_t)~EXPR_IS_ASSIGNABLE;
        return operand;
    }
    if (op->kind == TOKEN_MINUS && operand->kind == EXPR_LITERAL)
        return negated_literal(p, operand, op->loc);

    AstExpr *expr = ast_expr_new(p->unit, EXPR_UNARY, op->loc, operand->type);
    expr->op = op->kind == TOKEN_MINUS  ? AST_OP_NEGATE
               : op->kind == TOKEN_BANG ? AST_OP_NOT
                                        : AST_OP_BIT_NOT;
    expr->operand = operand;
    expr->flags = operand->flags & EXPR_IS_OPEN;
    return expr;
}

// DXC gives a literal that is shifted by a variable 32 bits, and the sign of the variable.
static AstScalar shifted_scalar(const Parser *p, const AstType *left, const AstType *right)
{
    bool gives_way = left->enum_name && right->kind != AST_TYPE_SCALAR;
    AstScalar scalar = gives_way ? AST_INT : promoted(left->scalar);
    if (scalar != AST_LITERAL_INT || right->scalar == AST_LITERAL_INT ||
        p->rules->has_32_bit_literals)
        return scalar;
    return ast_operand_scalar(right) == AST_UINT ? AST_UINT : AST_INT;
}

// fxc computes with integer literals in 32 bits, which is what closing them does.
static bool stays_open(const Parser *p, AstScalar scalar, const AstExpr *left, const AstExpr *right)
{
    return ((left->flags | right->flags) & EXPR_IS_OPEN) ||
           (p->rules->has_32_bit_literals && scalar == AST_LITERAL_INT);
}

static AstScalar operation_scalar(Parser *p, AstOperator op, AstExpr *left, AstExpr *right)
{
    if (is_logical(op))
        return AST_BOOL;
    if (is_shift(op))
        return shifted_scalar(p, left->type, right->type);
    if (left->type->enum_name && left->type == right->type)
        return promoted(left->type->scalar);
    bool takes_bools = op == AST_OP_EQUAL || op == AST_OP_NOT_EQUAL;
    AstScalar first = ast_operand_scalar(left->type);
    // fxc makes an int of a bool on the left before it looks at the right.
    if (p->rules->promotes_left_bool && !is_comparison(op))
        first = promoted(first);
    AstScalar scalar = ast_common_scalar(p->unit, first, ast_operand_scalar(right->type));
    if (is_comparison(op) && stays_open(p, scalar, left, right))
        scalar = ast_scalar_concrete(scalar);
    return takes_bools && !left->type->enum_name && !right->type->enum_name ? scalar
                                                                            : promoted(scalar);
}

static void report_operands(Parser *p, SourceLoc loc, AstOperator op, const AstType *left,
                            const AstType *right)
{
    const char *hint = "";
    if (left->is_scoped_enum || right->is_scoped_enum) {
        hint = "; a scoped enum needs a cast";
    } else if (ast_type_is_numeric(left) && ast_type_is_numeric(right)) {
        if (op == AST_OP_MULTIPLY)
            hint = "; '*' is component-wise, so did you mean mul()?";
        else if (is_bitwise(op))
            hint = "; it takes integers";
    }
    diag_error(p->env, loc, DIAG_TYPE, "'%s' cannot be applied to '%s' and '%s'%s",
               ast_operator_text(op), type_text(p, left), type_text(p, right), hint);
}

// Between single components fxc keeps the shape on the left, unless it compares or meets a literal.
static bool gives_scalar(const Parser *p, AstOperator op, const AstType *left, const AstType *right)
{
    if (left->leaf_count > 1 || right->leaf_count > 1 || !p->rules->needs_scalar_indices)
        return false;
    return left->kind == AST_TYPE_SCALAR ||
           (right->kind == AST_TYPE_SCALAR &&
            (is_comparison(op) || ast_scalar_is_literal(right->scalar)));
}

// The type in which the operator computes, or NULL after an error.
static const AstType *operation_type(Parser *p, SourceLoc loc, AstOperator op, AstExpr *left,
                                     AstExpr *right)
{
    if (op <= AST_OP_REMAINDER && left->type->scalar == AST_FLOAT &&
        ast_type_is_numeric(left->type) &&
        (right->type == left->type ||
         (right->type->kind == AST_TYPE_SCALAR && right->type->scalar != AST_DOUBLE)))
        return left->type; // By far the commonest case.
    const AstType *type = NULL;
    bool mixes_scoped_enum =
        (left->type->is_scoped_enum || right->type->is_scoped_enum) && left->type != right->type;
    if (ast_type_is_numeric(left->type) && ast_type_is_numeric(right->type) && !mixes_scoped_enum) {
        bool has_float =
            ast_scalar_is_float(left->type->scalar) || ast_scalar_is_float(right->type->scalar);
        if (!has_float || !is_bitwise(op)) {
            AstScalar scalar = operation_scalar(p, op, left, right);
            type = gives_scalar(p, op, left->type, right->type)
                       ? scalar_type(p, scalar)
                       : ast_common_shape(p->unit, left->type, right->type, scalar);
        }
    }
    if (!type) {
        report_operands(p, loc, op, left->type, right->type);
        diag_cover(p->env, (SourceRange){left->range.first, right->range.last});
        return NULL;
    }
    const AstType *larger = left->type->leaf_count > type->leaf_count ? left->type : right->type;
    if (larger->leaf_count > type->leaf_count)
        diag_warning(p->env, loc, DIAG_TRUNCATION, "implicit truncation of '%s' to '%s'",
                     type_text(p, larger), type_text(p, type));
    return type;
}

static AstExpr *short_circuit(Parser *p, SourceLoc loc, AstOperator op, AstExpr *left,
                              AstExpr *right)
{
    if (left->type->leaf_count > 1 || right->type->leaf_count > 1) {
        diag_error(p->env, loc, DIAG_TYPE,
                   "the operands of '%s' must be scalars since HLSL 2021; use %s() for vectors",
                   ast_operator_text(op), op == AST_OP_AND ? "and" : "or");
        return hlsl_poison(p, loc);
    }
    left = hlsl_condition(p, left);
    right = hlsl_condition(p, right);
    AstExpr *expr = new_pair(p, EXPR_LOGICAL, loc, left->type, left, right);
    expr->op = (uint8_t)op;
    return expr;
}

// The same value as on ints, for less work.
static AstExpr *bitwise_on_bools(Parser *p, SourceLoc loc, AstOperator op, AstExpr *left,
                                 AstExpr *right)
{
    AstExpr *expr = new_pair(p, EXPR_BINARY, loc, left->type, left, right);
    expr->op = op == AST_OP_BIT_AND  ? AST_OP_AND
               : op == AST_OP_BIT_OR ? AST_OP_OR
                                     : AST_OP_NOT_EQUAL;
    return hlsl_convert_numeric(p, expr, ast_type_with_scalar(p->unit, left->type, AST_INT));
}

AstExpr *hlsl_binary(Parser *p, SourceLoc loc, AstOperator op, AstExpr *left, AstExpr *right)
{
    if (is_poison(left) || is_poison(right))
        return hlsl_poison(p, loc);
    if (!ast_type_is_numeric(left->type) || !ast_type_is_numeric(right->type)) {
        AstExpr *operands[] = {left, right};
        AstExpr *call = hlsl_call_operator(p, loc, ast_operator_text(op), operands, 2);
        if (call)
            return call;
    } else if (is_logical(op) && p->version >= HLSL_2021) {
        return short_circuit(p, loc, op, left, right);
    }
    const AstType *type = operation_type(p, loc, op, left, right);
    if (!type)
        return hlsl_poison(p, loc);
    if (op >= AST_OP_BIT_AND && op <= AST_OP_BIT_XOR && left->type->scalar == AST_BOOL &&
        right->type == left->type)
        return bitwise_on_bools(p, loc, op, left, right);
    if (left->type->enum_name && left->type == right->type && type->scalar == left->type->scalar)
        type = left->type;
    left = hlsl_convert_numeric(p, left, type);
    right = hlsl_convert_numeric(p, right, type);
    if (is_comparison(op))
        type = ast_type_with_scalar(p->unit, type, AST_BOOL);
    AstExpr *expr = new_pair(p, EXPR_BINARY, loc, type, left, right);
    expr->op = (uint8_t)op;
    if (ast_scalar_is_literal(type->scalar) && stays_open(p, type->scalar, left, right))
        expr->flags = EXPR_IS_OPEN;
    return expr;
}

static const AstType *common_branch_type(Parser *p, const AstType *a, const AstType *b)
{
    if (a == b)
        return !p->rules->converts_branches && ast_type_is_object(a, AST_OBJECT_UNRESOLVED) ? NULL
                                                                                            : a;
    if (ast_type_is_numeric(a) && ast_type_is_numeric(b))
        return ast_common_type(p->unit, a, b);
    if (!p->rules->converts_branches && a->kind != AST_TYPE_OBJECT)
        return NULL;
    if (ast_converts_implicitly(p->unit, b, a))
        return a;
    return ast_converts_implicitly(p->unit, a, b) ? b : NULL;
}

// Under a condition of several components. NULL if the shapes do not fit.
static const AstType *selection_type(Parser *p, const AstType *condition, const AstType *type)
{
    if (!ast_type_is_numeric(type))
        return NULL;
    if (type->leaf_count == 1)
        return ast_type_with_scalar(p->unit, condition, type->scalar);
    if (condition->rows == type->rows && condition->columns == type->columns)
        return type;
    return p->rules->converts_branches ? ast_common_shape(p->unit, type, condition, type->scalar)
                                       : NULL;
}

static const AstType *conditional_type(Parser *p, SourceLoc loc, const AstType *condition,
                                       const AstType *if_true, const AstType *if_false)
{
    const AstType *type = common_branch_type(p, if_true, if_false);
    if (!type) {
        diag_error(p->env, loc, DIAG_TYPE, "the sides of '?:' do not match: '%s' and '%s'",
                   type_text(p, if_true), type_text(p, if_false));
        return NULL;
    }
    if (ast_type_is_numeric(condition) && condition->leaf_count == 1)
        return type;
    if (ast_type_is_numeric(condition) && p->version >= HLSL_2021) {
        diag_error(p->env, loc, DIAG_TYPE,
                   "the condition of '?:' must be a scalar since HLSL 2021; use select()");
        return NULL;
    }
    const AstType *selected =
        ast_type_is_numeric(condition) ? selection_type(p, condition, type) : NULL;
    if (!selected)
        diag_error(p->env, loc, DIAG_TYPE, "a condition of type '%s' cannot choose a '%s'",
                   type_text(p, condition), type_text(p, type));
    return selected;
}

// With DXC a constant choice keeps all 64 bits of a literal, as in a macro for the greater of two.
static AstExpr *choice_of_literals(Parser *p, AstExpr *expr)
{
    AstExpr *if_true = expr->choice.if_true;
    AstExpr *if_false = expr->choice.if_false;
    int64_t condition;
    if (!p->rules->has_32_bit_literals && !((if_true->flags | if_false->flags) & EXPR_IS_OPEN) &&
        hlsl_evaluate_integer(p, expr->choice.condition, &condition))
        return condition ? if_true : if_false;
    expr->flags = EXPR_IS_OPEN;
    return expr;
}

AstExpr *hlsl_conditional(Parser *p, SourceLoc loc, AstExpr *condition, AstExpr *if_true,
                          AstExpr *if_false)
{
    if (is_poison(condition) || is_poison(if_true) || is_poison(if_false))
        return hlsl_poison(p, loc);
    // HLSL 202x chooses between scalars as C++ does, which cuts a longer condition short.
    if (p->version >= HLSL_202X && ast_type_is_numeric(condition->type) &&
        if_true->type->kind == AST_TYPE_SCALAR && if_false->type->kind == AST_TYPE_SCALAR)
        condition = hlsl_convert(p, condition, scalar_type(p, AST_BOOL));
    const AstType *type = conditional_type(p, loc, condition->type, if_true->type, if_false->type);
    if (!type)
        return hlsl_poison(p, loc);

    type = ast_derived_type(p->unit, type);
    bool is_lazy = p->version >= HLSL_2021 || type->kind == AST_TYPE_VOID ||
                   (p->rules->has_lazy_conditionals && condition->type->leaf_count == 1);
    AstExpr *expr = ast_expr_new(p->unit, is_lazy ? EXPR_CONDITIONAL : EXPR_SELECT, loc, type);
    const AstType *bools = condition->type->leaf_count == 1
                               ? scalar_type(p, AST_BOOL)
                               : ast_type_with_scalar(p->unit, type, AST_BOOL);
    expr->choice.condition = hlsl_convert_numeric(p, condition, bools);
    expr->choice.if_true = hlsl_convert(p, if_true, type);
    expr->choice.if_false = hlsl_convert(p, if_false, type);
    if (is_poison(expr->choice.if_true) || is_poison(expr->choice.if_false))
        return hlsl_poison(p, loc);
    return ast_type_is_numeric(type) && ast_scalar_is_literal(type->scalar)
               ? choice_of_literals(p, expr)
               : expr;
}

AstExpr *hlsl_comma(Parser *p, SourceLoc loc, AstExpr *left, AstExpr *right)
{
    if (is_poison(left) || is_poison(right))
        return hlsl_poison(p, loc);
    AstExpr *expr = new_pair(p, EXPR_COMMA, loc, right->type, hlsl_close(p, left), right);
    // With DXC a constant keeps all its 64 bits.
    if (ast_type_is_numeric(right->type) && ast_scalar_is_literal(right->type->scalar))
        expr->flags = p->rules->has_32_bit_literals ? EXPR_IS_OPEN : right->flags & EXPR_IS_OPEN;
    return expr;
}

// fxc takes `float4(a, b) = v` as an assignment to each of the parts.
static bool check_parts_assignable(Parser *p, AstExpr *constructor)
{
    for (uint32_t i = 0; i < constructor->list.count; i++) {
        if (!hlsl_check_assignable(p, constructor->list.operands[i]))
            return false;
    }
    constructor->flags = EXPR_IS_PLACE | EXPR_IS_ASSIGNABLE;
    return true;
}

// Its result can be assigned to in turn, unless that would read a resource again.
static AstExpr *new_assignment(Parser *p, AstExprKind kind, SourceLoc loc, AstExpr *place,
                               AstExpr *value)
{
    AstExpr *expr = new_pair(p, kind, loc, place->type, place, value);
    const AstVariable *root = ast_expr_root_variable(place);
    bool is_private = root ? root->storage != AST_STORAGE_UNIFORM && !root->type->has_objects
                           : place->kind == EXPR_ASSIGN || place->kind == EXPR_COMPOUND_ASSIGN;
    if (kind != EXPR_POSTFIX && is_private)
        expr->flags = EXPR_IS_PLACE | EXPR_IS_ASSIGNABLE;
    return expr;
}

AstExpr *hlsl_assign(Parser *p, SourceLoc loc, AstExpr *place, AstExpr *value)
{
    bool has_parts = p->rules->assigns_through_conversions && place->kind == EXPR_CONSTRUCT;
    if (!(has_parts ? check_parts_assignable(p, place) : hlsl_check_assignable(p, place)))
        return hlsl_poison(p, loc);
    if (!p->rules->assigns_through_conversions && place->kind == EXPR_CONVERT &&
        place->operand->type->kind != AST_TYPE_VECTOR && value->type->leaf_count > 1 &&
        place->type->leaf_count > 1 && place->type->leaf_count < place->operand->type->leaf_count) {
        diag_error(
            p->env, loc, DIAG_NOT_ASSIGNABLE,
            "from shader model 6 a cast to a smaller '%s' cannot be assigned to; use a swizzle",
            type_text(p, place->type));
        return hlsl_poison(p, loc);
    }
    if (is_direct3d9(p))
        hlsl_keep_outermost_cast(p, place);
    value = hlsl_convert(p, value, place->type);
    return is_poison(value) ? value : new_assignment(p, EXPR_ASSIGN, loc, place, value);
}

static AstExpr *update(Parser *p, AstExprKind kind, SourceLoc loc, AstOperator op, AstExpr *place,
                       AstExpr *value)
{
    if (is_poison(value) || !hlsl_check_assignable(p, place))
        return hlsl_poison(p, loc);
    bool is_logic = op >= AST_OP_BIT_AND && op <= AST_OP_BIT_XOR;
    if (ast_type_is_numeric(place->type) && place->type->scalar == AST_BOOL && !is_logic) {
        diag_error(p->env, loc, DIAG_TYPE, "'%s=' cannot be applied to '%s'", ast_operator_text(op),
                   type_text(p, place->type));
        return hlsl_poison(p, loc);
    }
    const AstType *type = operation_type(p, loc, op, place, value);
    if (!type)
        return hlsl_poison(p, loc);
    if (!place->type->enum_name && !ast_converts_implicitly(p->unit, type, place->type)) {
        diag_error(p->env, loc, DIAG_CONVERSION, "cannot convert from '%s' to '%s'",
                   type_text(p, type), type_text(p, place->type));
        return hlsl_poison(p, loc);
    }
    if (p->rules->updates_matrices_in_own_sign && place->type->kind == AST_TYPE_MATRIX &&
        type->scalar == ast_scalar_unsigned(place->type->scalar))
        type = ast_type_with_scalar(p->unit, type, place->type->scalar);
    AstExpr *expr = new_assignment(p, kind, loc, place, hlsl_convert_numeric(p, value, type));
    expr->op = (uint8_t)op;
    return expr;
}

AstExpr *hlsl_compound_assign(Parser *p, SourceLoc loc, AstOperator op, AstExpr *place,
                              AstExpr *value)
{
    return update(p, EXPR_COMPOUND_ASSIGN, loc, op, place, value);
}

AstExpr *hlsl_increment(Parser *p, const Token *op, AstExpr *place, bool is_postfix)
{
    if (is_poison(place))
        return place;
    if (!ast_type_is_numeric(place->type) || place->type->scalar == AST_BOOL) {
        diag_error(p->env, op->loc, DIAG_TYPE, "'%s' cannot be applied to '%s'",
                   token_kind_text(op->kind), type_text(p, place->type));
        return hlsl_poison(p, op->loc);
    }
    AstExpr *one = hlsl_integer_literal(p, op->loc, scalar_type(p, AST_LITERAL_INT), 1);
    return update(p, is_postfix ? EXPR_POSTFIX : EXPR_COMPOUND_ASSIGN, op->loc,
                  op->kind == TOKEN_PLUS_PLUS ? AST_OP_ADD : AST_OP_SUBTRACT, place, one);
}
