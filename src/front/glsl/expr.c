// The grammar of expressions.
#include <string.h>

#include "front/glsl/parser.h"

typedef enum Precedence {
    PRECEDENCE_NONE,
    PRECEDENCE_OR,
    PRECEDENCE_XOR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
} Precedence;

typedef struct Operator {
    uint8_t op;
    uint8_t precedence;
    bool assigns;
} Operator;

static const Operator operators[TOKEN_KIND_COUNT] = {
    [TOKEN_OR_OR] = {AST_OP_OR, PRECEDENCE_OR, false},
    [TOKEN_AND_AND] = {AST_OP_AND, PRECEDENCE_AND, false},
    [TOKEN_PIPE] = {AST_OP_BIT_OR, PRECEDENCE_BIT_OR, false},
    [TOKEN_CARET] = {AST_OP_BIT_XOR, PRECEDENCE_BIT_XOR, false},
    [TOKEN_AMPERSAND] = {AST_OP_BIT_AND, PRECEDENCE_BIT_AND, false},
    [TOKEN_EQUAL] = {AST_OP_EQUAL, PRECEDENCE_EQUALITY, false},
    [TOKEN_NOT_EQUAL] = {AST_OP_NOT_EQUAL, PRECEDENCE_EQUALITY, false},
    [TOKEN_LESS] = {AST_OP_LESS, PRECEDENCE_ORDER, false},
    [TOKEN_GREATER] = {AST_OP_GREATER, PRECEDENCE_ORDER, false},
    [TOKEN_LESS_EQUAL] = {AST_OP_LESS_EQUAL, PRECEDENCE_ORDER, false},
    [TOKEN_GREATER_EQUAL] = {AST_OP_GREATER_EQUAL, PRECEDENCE_ORDER, false},
    [TOKEN_SHIFT_LEFT] = {AST_OP_SHIFT_LEFT, PRECEDENCE_SHIFT, false},
    [TOKEN_SHIFT_RIGHT] = {AST_OP_SHIFT_RIGHT, PRECEDENCE_SHIFT, false},
    [TOKEN_PLUS] = {AST_OP_ADD, PRECEDENCE_SUM, false},
    [TOKEN_MINUS] = {AST_OP_SUBTRACT, PRECEDENCE_SUM, false},
    [TOKEN_STAR] = {AST_OP_MULTIPLY, PRECEDENCE_PRODUCT, false},
    [TOKEN_SLASH] = {AST_OP_DIVIDE, PRECEDENCE_PRODUCT, false},
    [TOKEN_PERCENT] = {AST_OP_REMAINDER, PRECEDENCE_PRODUCT, false},
    [TOKEN_PLUS_ASSIGN] = {AST_OP_ADD, PRECEDENCE_NONE, true},
    [TOKEN_MINUS_ASSIGN] = {AST_OP_SUBTRACT, PRECEDENCE_NONE, true},
    [TOKEN_STAR_ASSIGN] = {AST_OP_MULTIPLY, PRECEDENCE_NONE, true},
    [TOKEN_SLASH_ASSIGN] = {AST_OP_DIVIDE, PRECEDENCE_NONE, true},
    [TOKEN_PERCENT_ASSIGN] = {AST_OP_REMAINDER, PRECEDENCE_NONE, true},
    [TOKEN_AMPERSAND_ASSIGN] = {AST_OP_BIT_AND, PRECEDENCE_NONE, true},
    [TOKEN_PIPE_ASSIGN] = {AST_OP_BIT_OR, PRECEDENCE_NONE, true},
    [TOKEN_CARET_ASSIGN] = {AST_OP_BIT_XOR, PRECEDENCE_NONE, true},
    [TOKEN_SHIFT_LEFT_ASSIGN] = {AST_OP_SHIFT_LEFT, PRECEDENCE_NONE, true},
    [TOKEN_SHIFT_RIGHT_ASSIGN] = {AST_OP_SHIFT_RIGHT, PRECEDENCE_NONE, true},
};

static AstExpr *with_range(const Parser *p, SourceLoc first, AstExpr *expr)
{
    expr->range = range_from(p, first);
    return expr;
}

// Of a constructor of `type`, or without one of the function `name`.
static AstExpr *parse_call(Parser *p, Token name, const AstType *type)
{
    glsl_expect(p, TOKEN_LEFT_PAREN);
    uint32_t first = p->operands.count;
    if (peek_next(p).kind == TOKEN_RIGHT_PAREN &&
        glsl_named_type(p, peek(p)) == ast_type_void(p->unit))
        advance(p);
    if (!at(p, TOKEN_RIGHT_PAREN)) {
        do {
            AstExpr *argument = glsl_parse_assignment(p);
            VEC_PUSH(p->arena, &p->operands, argument);
        } while (accept(p, TOKEN_COMMA));
    }
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    Call call = {name, NULL, p->operands.count - first};
    if (call.count > 0)
        call.arguments = p->operands.items + first;
    p->operands.count = first;
    if (p->is_lost)
        return glsl_poison(p, name.loc);
    return type ? glsl_construct(p, type, name.loc, call.arguments, call.count)
                : glsl_call(p, &call);
}

AstExpr *glsl_parse_string(Parser *p)
{
    AstExpr *node = glsl_node(p, EXPR_STRING, peek(p).loc, ast_type_string(p->unit));
    Buffer text = {.arena = p->arena};
    token_append_unquoted(p->env, advance(p), &text);
    node->text = atom_from_text(p->env, buffer_text(&text));
    return node;
}

static AstExpr *parse_non_uniform(Parser *p)
{
    advance(p);
    glsl_expect(p, TOKEN_LEFT_PAREN);
    AstExpr *operand = glsl_parse_assignment(p);
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    p->non_uniform_uses++;
    return glsl_non_uniform(p, operand);
}

static AstExpr *parse_primary(Parser *p)
{
    Token token = peek(p);
    if (token.kind == TOKEN_NUMBER)
        return glsl_parse_number(p, advance(p));
    if (accept(p, TOKEN_LEFT_PAREN)) {
        AstExpr *inner = glsl_parse_expression(p);
        glsl_expect(p, TOKEN_RIGHT_PAREN);
        return inner;
    }
    Keyword keyword = glsl_keyword(p, token);
    if (keyword == KEYWORD_NONUNIFORM)
        return parse_non_uniform(p);
    if (keyword == KEYWORD_TRUE || keyword == KEYWORD_FALSE)
        return glsl_literal(p, AST_BOOL, keyword == KEYWORD_TRUE, advance(p).loc);
    // texture2D is a type to Vulkan, and a function in old shaders.
    bool is_soft = keyword == KEYWORD_TYPE && p->names[token.atom].is_soft;
    if (!is_soft && glsl_named_type(p, token))
        return parse_call(p, token, glsl_parse_type(p));
    if (token.kind == TOKEN_STRING && p->tokens[p->position - 1].kind == TOKEN_LEFT_PAREN &&
        strcmp(token_text(p->env, p->tokens[p->position - 2]), "debugPrintfEXT") == 0)
        return glsl_parse_string(p);
    if (token.kind != TOKEN_IDENTIFIER || (keyword != KEYWORD_NONE && !is_soft)) {
        glsl_expected(p, "an expression");
        return glsl_poison(p, token.loc);
    }
    advance(p);
    return at(p, TOKEN_LEFT_PAREN) ? parse_call(p, token, NULL) : glsl_name_expr(p, token);
}

static AstExpr *parse_selection(Parser *p, AstExpr *base)
{
    Token name = glsl_expect(p, TOKEN_IDENTIFIER);
    if (!at(p, TOKEN_LEFT_PAREN) || strcmp(text_of(p, name.atom), "length") != 0)
        return glsl_member(p, base, name);
    advance(p);
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    return glsl_length(p, base, name.loc);
}

static AstExpr *parse_postfix(Parser *p)
{
    uint32_t non_uniform_uses = p->non_uniform_uses;
    uint32_t first = p->position;
    AstExpr *expr = parse_primary(p);
    for (uint32_t nesting = p->nesting;; glsl_nest(p)) {
        Token token = peek(p);
        if (p->position != first + 1)
            expr->range = range_from(p, p->tokens[first].loc);
        if (accept(p, TOKEN_DOT)) {
            expr = parse_selection(p, expr);
        } else if (accept(p, TOKEN_LEFT_BRACKET)) {
            AstExpr *index = glsl_parse_expression(p);
            if (expr->type->has_objects && p->non_uniform_uses != non_uniform_uses)
                index = glsl_non_uniform(p, index);
            expr = glsl_index(p, expr, index, token.loc);
            glsl_expect(p, TOKEN_RIGHT_BRACKET);
        } else if (accept(p, TOKEN_PLUS_PLUS) || accept(p, TOKEN_MINUS_MINUS)) {
            expr = glsl_step(p, token, expr, EXPR_POSTFIX);
        } else {
            p->nesting = nesting;
            return expr;
        }
    }
}

static AstExpr *parse_unary(Parser *p);

// (type)value
static AstExpr *parse_cast(Parser *p)
{
    SourceLoc loc = advance(p).loc;
    const AstType *type = glsl_parse_type(p);
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    glsl_nest(p);
    AstExpr *operand = parse_unary(p);
    p->nesting--;
    return with_range(p, loc, glsl_construct(p, type, loc, &operand, 1));
}

static AstExpr *parse_unary(Parser *p)
{
    Token token = peek(p);
    if (token.kind == TOKEN_LEFT_PAREN && has_feature(p, FEATURE_CASTS) &&
        p->tokens[p->position + 2].kind == TOKEN_RIGHT_PAREN && glsl_named_type(p, peek_next(p)))
        return parse_cast(p);
    bool steps = token.kind == TOKEN_PLUS_PLUS || token.kind == TOKEN_MINUS_MINUS;
    if (!steps && token.kind != TOKEN_PLUS && token.kind != TOKEN_MINUS &&
        token.kind != TOKEN_BANG && token.kind != TOKEN_TILDE)
        return parse_postfix(p);
    advance(p);
    glsl_nest(p);
    AstExpr *operand = parse_unary(p);
    p->nesting--;
    return with_range(p, token.loc,
                      steps ? glsl_step(p, token, operand, EXPR_COMPOUND_ASSIGN)
                            : glsl_unary(p, token, operand));
}

// The lexer reads ^^ as two tokens.
static Precedence next_precedence(const Parser *p)
{
    if (at(p, TOKEN_CARET) && peek_next(p).kind == TOKEN_CARET)
        return PRECEDENCE_XOR;
    return operators[peek(p).kind].precedence;
}

static AstExpr *parse_binary(Parser *p, Precedence least)
{
    AstExpr *left = parse_unary(p);
    uint32_t nesting = p->nesting;
    for (Precedence precedence; (precedence = next_precedence(p)) >= least;) {
        Token token = advance(p);
        if (precedence == PRECEDENCE_XOR)
            advance(p);
        glsl_nest(p);
        AstExpr *right = parse_binary(p, precedence + 1);
        SourceRange range = {left->range.first, right->range.last};
        left = precedence == PRECEDENCE_XOR
                   ? glsl_logical_xor(p, token.loc, left, right)
                   : glsl_binary(p, operators[token.kind].op, token.loc, left, right);
        left->range = range;
        // Only a chain of plain operators may be of any length.
        p->nesting -= left->kind != EXPR_BUILTIN;
    }
    p->nesting = nesting;
    return left;
}

AstExpr *glsl_parse_type_argument(Parser *p)
{
    return parse_binary(p, operators[TOKEN_GREATER].precedence + 1);
}

AstExpr *glsl_parse_conditional(Parser *p)
{
    glsl_nest(p);
    AstExpr *expr = parse_binary(p, PRECEDENCE_OR);
    SourceLoc loc = peek(p).loc;
    if (accept(p, TOKEN_QUESTION)) {
        AstExpr *if_true = glsl_parse_expression(p);
        glsl_expect(p, TOKEN_COLON);
        SourceLoc first = expr->range.first;
        expr =
            with_range(p, first, glsl_conditional(p, loc, expr, if_true, glsl_parse_assignment(p)));
    }
    p->nesting--;
    return expr;
}

AstExpr *glsl_parse_assignment(Parser *p)
{
    AstExpr *left = glsl_parse_conditional(p);
    Token token = peek(p);
    if (token.kind != TOKEN_ASSIGN && !operators[token.kind].assigns)
        return left;
    advance(p);
    glsl_nest(p);
    AstExpr *right = glsl_parse_assignment(p);
    p->nesting--;
    SourceLoc first = left->range.first;
    AstExpr *expr = token.kind == TOKEN_ASSIGN
                        ? glsl_assign(p, token.loc, left, right)
                        : glsl_compound_assign(p, operators[token.kind].op, token.loc, left, right);
    return with_range(p, first, expr);
}

AstExpr *glsl_parse_expression(Parser *p)
{
    AstExpr *expr = glsl_parse_assignment(p);
    while (at(p, TOKEN_COMMA)) {
        SourceLoc loc = advance(p).loc;
        AstExpr *right = glsl_parse_assignment(p);
        AstExpr *both = ast_expr_new(p->unit, EXPR_COMMA, loc, right->type);
        both->left = expr;
        both->right = right;
        expr = with_range(p, expr->range.first, both);
    }
    return expr;
}
