// The grammar of expressions.
#include "front/hlsl/parser.h"

#include <string.h>

typedef struct BinaryRow {
    uint8_t precedence; // 0 if the token is no binary operator.
    uint8_t op;
} BinaryRow;

static const BinaryRow binary_operators[TOKEN_KIND_COUNT] = {
    [TOKEN_OR_OR] = {1, AST_OP_OR},
    [TOKEN_AND_AND] = {2, AST_OP_AND},
    [TOKEN_PIPE] = {3, AST_OP_BIT_OR},
    [TOKEN_CARET] = {4, AST_OP_BIT_XOR},
    [TOKEN_AMPERSAND] = {5, AST_OP_BIT_AND},
    [TOKEN_EQUAL] = {6, AST_OP_EQUAL},
    [TOKEN_NOT_EQUAL] = {6, AST_OP_NOT_EQUAL},
    [TOKEN_LESS] = {7, AST_OP_LESS},
    [TOKEN_GREATER] = {7, AST_OP_GREATER},
    [TOKEN_LESS_EQUAL] = {7, AST_OP_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {7, AST_OP_GREATER_EQUAL},
    [TOKEN_SHIFT_LEFT] = {8, AST_OP_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {8, AST_OP_SHIFT_RIGHT},
    [TOKEN_PLUS] = {9, AST_OP_ADD},
    [TOKEN_MINUS] = {9, AST_OP_SUBTRACT},
    [TOKEN_STAR] = {10, AST_OP_MULTIPLY},
    [TOKEN_SLASH] = {10, AST_OP_DIVIDE},
    [TOKEN_PERCENT] = {10, AST_OP_REMAINDER},
};

static const uint8_t compound_operators[TOKEN_SHIFT_RIGHT_ASSIGN + 1] = {
    [TOKEN_PLUS_ASSIGN] = AST_OP_ADD,
    [TOKEN_MINUS_ASSIGN] = AST_OP_SUBTRACT,
    [TOKEN_STAR_ASSIGN] = AST_OP_MULTIPLY,
    [TOKEN_SLASH_ASSIGN] = AST_OP_DIVIDE,
    [TOKEN_PERCENT_ASSIGN] = AST_OP_REMAINDER,
    [TOKEN_AMPERSAND_ASSIGN] = AST_OP_BIT_AND,
    [TOKEN_PIPE_ASSIGN] = AST_OP_BIT_OR,
    [TOKEN_CARET_ASSIGN] = AST_OP_BIT_XOR,
    [TOKEN_SHIFT_LEFT_ASSIGN] = AST_OP_SHIFT_LEFT,
    [TOKEN_SHIFT_RIGHT_ASSIGN] = AST_OP_SHIFT_RIGHT,
};

static AstExpr *parse_unary(Parser *p);

static inline AstExpr *with_range(const Parser *p, SourceLoc first, AstExpr *expr)
{
    expr->range = range_from(p, first);
    return expr;
}

static AstExpr *parse_heap_entry(Parser *p, SourceLoc loc, bool is_sampler_heap)
{
    AstExpr *index = hlsl_object_index(p, hlsl_parse_bracketed(p), 1);
    if (is_poison(index))
        return index;
    p->runtime_reads++;
    AstExpr *expr = ast_expr_new(p->unit, EXPR_HEAP_ENTRY, loc, hlsl_unresolved_type(p));
    expr->op = is_sampler_heap;
    expr->operand = index;
    return expr;
}

static AstExpr *parse_builtin_value(Parser *p, const Resolved *name)
{
    const char *text = text_of(p, name->name);
    uint32_t value;
    AstExpr *cast = at(p, TOKEN_LESS) ? hlsl_parse_pointer_cast(p, name) : NULL;
    if (cast)
        return cast;
    if (builtin_find_constant(text, &value))
        return hlsl_integer_literal(p, name->loc, scalar_type(p, AST_UINT), value);
    bool is_sampler_heap = strcmp(text, "SamplerDescriptorHeap") == 0;
    if (at(p, TOKEN_LEFT_BRACKET) &&
        (is_sampler_heap || strcmp(text, "ResourceDescriptorHeap") == 0))
        return parse_heap_entry(p, name->loc, is_sampler_heap);
    AstExpr *word = hlsl_state_word(p, name->name, name->loc);
    if (word)
        return word;
    if (hlsl_puts_off_unknown_word(p, name->name, name->loc)) {
        while (at(p, TOKEN_LEFT_BRACKET) && hlsl_name(p, name->name)->names_void)
            hlsl_parse_bracketed(p);
        return hlsl_integer_literal(p, name->loc, scalar_type(p, AST_INT), 0);
    }
    hlsl_report_undeclared(p, name, WANT_ANY);
    return hlsl_poison(p, name->loc);
}

static bool is_call(Parser *p, const Resolved *name)
{
    if (name->symbol && name->symbol->kind != SYMBOL_FUNCTIONS)
        return false;
    if (!at(p, TOKEN_LESS))
        return at(p, TOKEN_LEFT_PAREN);
    return name->symbol ? name->symbol->overloads->templates.count != 0
                        : hlsl_builtin_function(p, name->name) != BUILTIN_NONE;
}

static AstExpr *parse_named(Parser *p)
{
    const AstType *simple = next_kind(p) == TOKEN_LEFT_PAREN ? simple_type_at(p) : NULL;
    if (simple)
        return hlsl_parse_constructor(p, (p->at++)->loc, simple);
    Resolved name = hlsl_parse_name(p);
    if (name.type && at(p, TOKEN_LEFT_PAREN))
        return hlsl_parse_constructor(p, name.loc, name.type->plain);
    if (name.type) {
        if (!ast_type_is_error(name.type))
            diag_error(p->env, name.loc, DIAG_SYNTAX, "'%s' is a type, but a value is expected",
                       text_of(p, name.name));
        return hlsl_poison(p, name.loc);
    }
    if (is_call(p, &name))
        return hlsl_parse_function_call(p, &name);
    return name.symbol ? hlsl_symbol_expr(p, name.loc, name.symbol, NULL)
                       : parse_builtin_value(p, &name);
}

static const AstType *parse_parenthesized_type(Parser *p)
{
    bool in_angle_brackets = p->context.in_angle_brackets;
    p->context.in_angle_brackets = false;
    const AstType *type = hlsl_parse_type(p);
    p->context.in_angle_brackets = in_angle_brackets;
    expect(p, TOKEN_RIGHT_PAREN);
    return type;
}

// Moves past `(` if a type follows it.
static bool accept_type_parenthesis(Parser *p)
{
    if (!at(p, TOKEN_LEFT_PAREN) ||
        (next_kind(p) != TOKEN_IDENTIFIER && next_kind(p) != TOKEN_COLON_COLON))
        return false;
    p->at++;
    if (hlsl_at_type(p))
        return true;
    if (!p->error_at)
        p->at--;
    return false;
}

static AstExpr *parse_sizeof(Parser *p, SourceLoc loc)
{
    uint32_t runtime_reads = p->runtime_reads;
    bool was_unevaluated = p->context.is_unevaluated;
    p->context.is_unevaluated = true;
    const AstType *type = accept_type_parenthesis(p) ? parse_parenthesized_type(p)
                                                     : hlsl_concrete(p, parse_unary(p))->type;
    p->context.is_unevaluated = was_unevaluated;
    p->runtime_reads = runtime_reads;
    type = hlsl_require_complete(p, type, loc);
    if (type->has_objects || ast_type_is_unsized(type)) {
        diag_error(p->env, loc, DIAG_TYPE, "'%s' has no size", type_text(p, type));
        type = error_type(p);
    }
    if (ast_type_is_error(type))
        return hlsl_poison(p, loc);
    return hlsl_integer_literal(p, loc, scalar_type(p, AST_UINT), ast_type_size(type));
}

static AstExpr *parse_keyword_primary(Parser *p, Keyword keyword)
{
    SourceLoc loc = p->at->loc;
    if (keyword == KEYWORD_TRUE || keyword == KEYWORD_FALSE) {
        p->at++;
        return hlsl_integer_literal(p, loc, scalar_type(p, AST_BOOL), keyword == KEYWORD_TRUE);
    }
    if (accept_keyword(p, KEYWORD_SIZEOF))
        return parse_sizeof(p, loc);
    if (accept_keyword(p, KEYWORD_THIS)) {
        AstExpr *object = hlsl_this(p, loc);
        if (!object)
            diag_error(p->env, loc, DIAG_UNDECLARED, "'this' exists only in non-static methods");
        return object ? object : hlsl_poison(p, loc);
    }
    if (keyword == KEYWORD_UNSIGNED || keyword == KEYWORD_TYPENAME)
        return hlsl_parse_constructor(p, loc, hlsl_parse_type(p)->plain);
    bool is_state_word = p->context.in_state && keyword == KEYWORD_NULL_OBJECT;
    if (hlsl_name(p, p->at->atom)->reservation != RESERVED_EVERYWHERE || is_state_word ||
        keyword == KEYWORD_OPERATOR)
        return parse_named(p);
    hlsl_syntax_error(p, "an expression");
    return hlsl_poison(p, loc);
}

static AstExpr *parse_primary(Parser *p)
{
    SourceLoc loc = p->at->loc;
    switch (p->at->kind) {
    case TOKEN_IDENTIFIER: {
        const Name *name = hlsl_name(p, p->at->atom);
        // Most names are locals.
        const Symbol *local = name->local;
        if (local && local->kind == SYMBOL_VARIABLE && local->order >= p->context.inner_locals &&
            next_kind(p) != TOKEN_LEFT_PAREN && next_kind(p) != TOKEN_COLON_COLON) {
            p->at++;
            return hlsl_symbol_expr(p, loc, local, NULL);
        }
        AstExpr *expr = p->extension.parse_primary ? p->extension.parse_primary(p) : NULL;
        if (!expr)
            expr = name->keyword ? parse_keyword_primary(p, name->keyword) : parse_named(p);
        return with_range(p, loc, expr);
    }
    case TOKEN_COLON_COLON:
        return with_range(p, loc, parse_named(p));
    case TOKEN_NUMBER:
    case TOKEN_STRING:
    case TOKEN_CHARACTER:
        return hlsl_parse_literal(p);
    case TOKEN_LEFT_PAREN:
        return with_range(p, loc, hlsl_parse_bracketed(p));
    default:
        hlsl_syntax_error(p, "an expression");
        return hlsl_poison(p, loc);
    }
}

static AstExpr *parse_call_operator(Parser *p, AstExpr *callee)
{
    Call call = {.loc = p->at->loc};
    if (!hlsl_parse_arguments(p, &call) || is_poison(callee))
        return hlsl_poison(p, call.loc);
    call.arguments[-1] = callee;
    AstExpr *expr = hlsl_call_operator(p, call.loc, "()", call.arguments - 1, call.count + 1);
    if (expr)
        return expr;
    diag_error(p->env, call.loc, DIAG_TYPE, "a value of type '%s' cannot be called",
               type_text(p, callee->type));
    return hlsl_poison(p, call.loc);
}

static AstExpr *parse_index(Parser *p, AstExpr *base)
{
    SourceLoc loc = p->at->loc;
    uint32_t runtime_reads = p->runtime_reads;
    AstExpr *index = hlsl_parse_bracketed(p);
    const AstType *index_type = index->type;
    hlsl_overlook_index(p, index);
    bool is_constant = p->runtime_reads == runtime_reads;
    if (!is_constant || base->kind != EXPR_INDEX || base->left->type->kind != AST_TYPE_MATRIX)
        hlsl_overlook_index(p, base);
    AstExpr *element = hlsl_index(p, loc, base, index);
    if (is_constant)
        hlsl_check_constant_index(p, element, index_type);
    return element;
}

static AstExpr *parse_postfix(Parser *p)
{
    AstExpr *expr = parse_primary(p);
    for (uint32_t depth = p->depth;; descend(p)) {
        const Token *op = p->at;
        const AstExpr *base = expr;
        if (accept(p, TOKEN_DOT)) {
            hlsl_overlook_index(p, expr);
            expr = hlsl_parse_member(p, expr);
        } else if (at(p, TOKEN_LEFT_BRACKET)) {
            expr = parse_index(p, expr);
        } else if (accept(p, TOKEN_PLUS_PLUS) || accept(p, TOKEN_MINUS_MINUS)) {
            expr = hlsl_increment(p, op, expr, true);
        } else if (at(p, TOKEN_LEFT_PAREN)) {
            expr = parse_call_operator(p, expr);
        } else {
            p->depth = depth;
            return expr;
        }
        expr->range = range_from(p, base->range.first);
    }
}

static AstExpr *parse_unary(Parser *p)
{
    const Token *op = p->at;
    AstExpr *expr;
    descend(p);
    switch (op->kind) {
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_BANG:
    case TOKEN_TILDE:
        p->at++;
        expr = with_range(p, op->loc, hlsl_unary(p, op, parse_unary(p)));
        break;
    case TOKEN_PLUS_PLUS:
    case TOKEN_MINUS_MINUS:
        p->at++;
        expr = with_range(p, op->loc, hlsl_increment(p, op, parse_unary(p), false));
        break;
    default:
        expr = p->context.state ? hlsl_parse_type_as_state_word(p) : NULL;
        if (expr)
            break;
        if (accept_type_parenthesis(p)) {
            const AstType *type = parse_parenthesized_type(p);
            AstExpr *operand = parse_unary(p);
            hlsl_overlook_index(p, operand);
            expr = with_range(p, op->loc, hlsl_cast(p, op->loc, operand, type));
        } else {
            expr = parse_postfix(p);
        }
        break;
    }
    ascend(p);
    return expr;
}

static uint32_t precedence_at(const Parser *p)
{
    if (p->context.in_angle_brackets && (at(p, TOKEN_GREATER) || at(p, TOKEN_SHIFT_RIGHT)))
        return 0;
    return binary_operators[p->at->kind].precedence;
}

// Takes the operators that bind tighter than `floor`.
static AstExpr *parse_binary(Parser *p, AstExpr *left, uint32_t floor)
{
    uint32_t depth = p->depth;
    for (uint32_t precedence; (precedence = precedence_at(p)) > floor;) {
        const Token *op = p->at++;
        Guard guard = {p->context.guard, left, op->kind == TOKEN_OR_OR ? GUARD_FALSE : GUARD_TRUE};
        if (op->kind == TOKEN_OR_OR || op->kind == TOKEN_AND_AND)
            p->context.guard = &guard;
        AstExpr *right = parse_unary(p);
        if (precedence_at(p) > precedence) {
            descend(p);
            right = parse_binary(p, right, precedence);
            ascend(p);
        }
        p->context.guard = guard.outer;
        SourceRange range = {left->range.first, right->range.last};
        left = hlsl_binary(p, op->loc, binary_operators[op->kind].op, left, right);
        left->range = range;
        // A chain of overloaded operators nests, where one of builtin operators does not.
        if (left->kind == EXPR_CALL)
            descend(p);
    }
    p->depth = depth;
    return left;
}

// Most operands have no operator after them. So this, parse_assigned and parse_sequence are kept
// out of the frames that every operand passes through.
static NEVER_INLINE AstExpr *parse_branches(Parser *p, AstExpr *expr)
{
    SourceLoc loc = (p->at++)->loc;
    descend(p);
    hlsl_overlook_index(p, expr);
    Guard guard = {p->context.guard, expr, GUARD_TRUE};
    p->context.guard = &guard;
    AstExpr *if_true = hlsl_parse_expression(p);
    expect(p, TOKEN_COLON);
    guard.kind = GUARD_FALSE;
    AstExpr *if_false = hlsl_parse_assignment(p);
    p->context.guard = guard.outer;
    ascend(p);
    SourceLoc first = expr->range.first;
    return with_range(p, first, hlsl_conditional(p, loc, expr, if_true, if_false));
}

AstExpr *hlsl_parse_conditional(Parser *p)
{
    AstExpr *expr = parse_unary(p);
    if (precedence_at(p))
        expr = parse_binary(p, expr, 0);
    return at(p, TOKEN_QUESTION) ? parse_branches(p, expr) : expr;
}

// fxc folds a constant before it looks at `+=`, so it computes the value and stores nothing.
static AstExpr *update_constant(Parser *p, const Token *op, AstExpr *constant, AstExpr *value)
{
    diag_warning(p->env, op->loc, DIAG_NOT_ASSIGNABLE, "this does not change the constant");
    return hlsl_binary(p, op->loc, compound_operators[op->kind], constant, value);
}

static NEVER_INLINE AstExpr *parse_assigned(Parser *p, AstExpr *place, bool reads_only_constants)
{
    const Token *op = p->at++;
    bool is_constant = reads_only_constants && (place->flags & EXPR_IS_PLACE) &&
                       !(place->flags & EXPR_IS_ASSIGNABLE);
    descend(p);
    AstExpr *value = hlsl_parse_assignment(p);
    ascend(p);
    SourceLoc first = place->range.first;
    AstExpr *expr;
    if (op->kind == TOKEN_ASSIGN)
        expr = hlsl_assign(p, op->loc, place, value);
    else if (is_constant && p->rules->updates_constants)
        expr = update_constant(p, op, place, value);
    else
        expr = hlsl_compound_assign(p, op->loc, compound_operators[op->kind], place, value);
    return with_range(p, first, expr);
}

AstExpr *hlsl_parse_assignment(Parser *p)
{
    uint32_t runtime_reads = p->runtime_reads;
    AstExpr *expr = hlsl_parse_conditional(p);
    if (p->at->kind < TOKEN_ASSIGN || p->at->kind > TOKEN_SHIFT_RIGHT_ASSIGN)
        return expr;
    return parse_assigned(p, expr, p->runtime_reads == runtime_reads);
}

static NEVER_INLINE AstExpr *parse_sequence(Parser *p, AstExpr *expr)
{
    while (at(p, TOKEN_COMMA)) {
        SourceLoc loc = (p->at++)->loc;
        SourceLoc first = expr->range.first;
        expr = with_range(p, first, hlsl_comma(p, loc, expr, hlsl_parse_assignment(p)));
    }
    return expr;
}

AstExpr *hlsl_parse_expression(Parser *p)
{
    AstExpr *expr = hlsl_parse_assignment(p);
    return at(p, TOKEN_COMMA) ? parse_sequence(p, expr) : expr;
}

AstExpr *hlsl_parse_bracketed(Parser *p)
{
    TokenKind closer = at(p, TOKEN_LEFT_PAREN) ? TOKEN_RIGHT_PAREN : TOKEN_RIGHT_BRACKET;
    bool in_angle_brackets = p->context.in_angle_brackets;
    p->context.in_angle_brackets = false;
    p->at++;
    AstExpr *expr = hlsl_parse_expression(p);
    p->context.in_angle_brackets = in_angle_brackets;
    expect(p, closer);
    return expr;
}
