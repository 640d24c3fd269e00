// Evaluates the expression of #if and #elif.
//
// DXC computes as C does, in 64 bits with and without sign. fxc computes in unsigned 32 bits.
#include <string.h>

#include "base/number.h"
#include "front/pp/internal.h"

typedef struct Value {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct Evaluator {
    Preprocessor *pp;
    const Token *next; // The tokens end with a TOKEN_END.
    uint32_t depth;
    uint32_t unevaluated; // How many enclosing operators ignore the present operand.
    bool is_fxc;
    bool has_failed;
} Evaluator;

enum {
    CONDITIONAL_PRECEDENCE = 1,
    UNARY_PRECEDENCE = 12,
    VALUE_BITS = 64,
};

// Zero for what is no binary operator.
static const uint8_t precedences[UINT8_MAX + 1] = {
    [TOKEN_QUESTION] = CONDITIONAL_PRECEDENCE,
    [TOKEN_OR_OR] = 2,
    [TOKEN_AND_AND] = 3,
    [TOKEN_PIPE] = 4,
    [TOKEN_CARET] = 5,
    [TOKEN_AMPERSAND] = 6,
    [TOKEN_EQUAL] = 7,
    [TOKEN_NOT_EQUAL] = 7,
    [TOKEN_LESS] = 8,
    [TOKEN_GREATER] = 8,
    [TOKEN_LESS_EQUAL] = 8,
    [TOKEN_GREATER_EQUAL] = 8,
    [TOKEN_SHIFT_LEFT] = 9,
    [TOKEN_SHIFT_RIGHT] = 9,
    [TOKEN_PLUS] = 10,
    [TOKEN_MINUS] = 10,
    [TOKEN_STAR] = 11,
    [TOKEN_SLASH] = 11,
    [TOKEN_PERCENT] = 11,
};

static Value make_value(const Evaluator *e, uint64_t bits, bool is_unsigned)
{
    return e->is_fxc ? (Value){(uint32_t)bits, true} : (Value){bits, is_unsigned};
}

static Value fail(Evaluator *e, Token token, const char *expected)
{
    Env *env = e->pp->env;
    if (e->has_failed)
        return (Value){0};
    e->has_failed = true;
    if (token.kind == TOKEN_END)
        diag_error(env, token.loc, DIAG_DIRECTIVE, "expected %s at the end of the condition",
                   expected);
    else
        diag_error(env, token.loc, DIAG_DIRECTIVE, "expected %s in the condition, not '%s'",
                   expected, token_text(env, token));
    return (Value){0};
}

static Value read_integer(Evaluator *e, Token token)
{
    const char *text = atom_text(e->pp->env, token.atom);
    uint32_t base = text[0] == '0' ? 8 : 10;
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        base = 16;
        text += 2;
    }
    uint64_t bits = 0;
    for (; digit_value(*text) < base; text++)
        bits = bits * base + digit_value(*text);
    if (*text && text[strspn(text, "uUlL")])
        return fail(e, token, "an integer");
    return make_value(e, bits, bits > INT64_MAX || (*text && strpbrk(text, "uU")));
}

static Value read_character(const Evaluator *e, Token token)
{
    Buffer *text = &e->pp->spelling;
    text->size = 0;
    token_append_unquoted(e->pp->env, token, text);
    return make_value(e, (uint8_t)buffer_text(text)[0], false);
}

static Value read_expression(Evaluator *e, uint32_t min_precedence);

static void expect(Evaluator *e, TokenKind kind, const char *description)
{
    if (e->next->kind == kind)
        e->next++;
    else
        fail(e, *e->next, description);
}

static Value read_operand(Evaluator *e)
{
    Token token = *e->next;
    e->next += token.kind != TOKEN_END;
    Value value;
    switch (token.kind) {
    case TOKEN_NUMBER:
        return read_integer(e, token);
    case TOKEN_CHARACTER:
        return read_character(e, token);
    case TOKEN_IDENTIFIER:
        return make_value(e, !e->is_fxc && pp_is_word(e->pp, token, "true"), false);
    case TOKEN_LEFT_PAREN:
        value = read_expression(e, CONDITIONAL_PRECEDENCE);
        expect(e, TOKEN_RIGHT_PAREN, "')'");
        return value;
    case TOKEN_PLUS:
        return read_expression(e, UNARY_PRECEDENCE);
    case TOKEN_BANG:
        return make_value(e, !read_expression(e, UNARY_PRECEDENCE).bits, false);
    case TOKEN_MINUS:
    case TOKEN_TILDE:
        value = read_expression(e, UNARY_PRECEDENCE);
        return make_value(e, ~value.bits + (token.kind == TOKEN_MINUS), value.is_unsigned);
    default:
        return fail(e, token, "a value");
    }
}

static uint64_t divide(Evaluator *e, Token operation, uint64_t a, uint64_t b, bool is_unsigned)
{
    bool wants_quotient = operation.kind == TOKEN_SLASH;
    if (!b) {
        if (!e->unevaluated && !e->has_failed)
            pp_report_mistake(e->pp, operation.loc, DIAG_DIRECTIVE,
                              "division by zero in the condition");
        b = 1;
    }
    if (is_unsigned)
        return wants_quotient ? a / b : a % b;
    if ((int64_t)b == -1)
        return wants_quotient ? 0 - a : 0;
    return (uint64_t)(wants_quotient ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static uint64_t shift_right(Value value, uint64_t count)
{
    uint64_t sign = !value.is_unsigned && value.bits > INT64_MAX ? UINT64_MAX : 0;
    return count < VALUE_BITS ? ((value.bits ^ sign) >> count) ^ sign : sign;
}

static Value apply(Evaluator *e, Token operation, Value left, Value right)
{
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    uint64_t a = left.bits;
    uint64_t b = right.bits;
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (operation.kind) {
    case TOKEN_OR_OR:
        return make_value(e, a || b, false);
    case TOKEN_AND_AND:
        return make_value(e, a && b, false);
    case TOKEN_EQUAL:
        return make_value(e, a == b, false);
    case TOKEN_NOT_EQUAL:
        return make_value(e, a != b, false);
    case TOKEN_LESS:
        return make_value(e, is_less, false);
    case TOKEN_GREATER:
        return make_value(e, !is_less && a != b, false);
    case TOKEN_LESS_EQUAL:
        return make_value(e, is_less || a == b, false);
    case TOKEN_GREATER_EQUAL:
        return make_value(e, !is_less, false);
    case TOKEN_SHIFT_LEFT:
        return make_value(e, b < VALUE_BITS ? a << b : 0, left.is_unsigned);
    case TOKEN_SHIFT_RIGHT:
        return make_value(e, shift_right(left, b), left.is_unsigned);
    case TOKEN_PIPE:
        return make_value(e, a | b, is_unsigned);
    case TOKEN_CARET:
        return make_value(e, a ^ b, is_unsigned);
    case TOKEN_AMPERSAND:
        return make_value(e, a & b, is_unsigned);
    case TOKEN_PLUS:
        return make_value(e, a + b, is_unsigned);
    case TOKEN_MINUS:
        return make_value(e, a - b, is_unsigned);
    case TOKEN_STAR:
        return make_value(e, a * b, is_unsigned);
    default:
        return make_value(e, divide(e, operation, a, b, is_unsigned), is_unsigned);
    }
}

static Value read_branch(Evaluator *e, uint32_t min_precedence, bool is_ignored)
{
    e->unevaluated += is_ignored;
    Value value = read_expression(e, min_precedence);
    e->unevaluated -= is_ignored;
    return value;
}

static Value read_choice(Evaluator *e, bool condition)
{
    Value if_true = read_branch(e, CONDITIONAL_PRECEDENCE, !condition);
    expect(e, TOKEN_COLON, "':'");
    Value if_false = read_branch(e, CONDITIONAL_PRECEDENCE, condition);
    return make_value(e, condition ? if_true.bits : if_false.bits,
                      if_true.is_unsigned || if_false.is_unsigned);
}

static Value read_expression(Evaluator *e, uint32_t min_precedence)
{
    uint32_t limit = e->pp->env->options->limits.nesting_depth;
    if (++e->depth > limit)
        diag_limit(e->pp->env, e->next->loc, "the condition is nested more than %u deep", limit);
    Value left = read_operand(e);
    while (precedences[e->next->kind] >= min_precedence) {
        Token operation = *e->next++;
        if (operation.kind == TOKEN_QUESTION) {
            left = read_choice(e, left.bits);
            continue;
        }
        bool is_decided = operation.kind == (left.bits ? TOKEN_OR_OR : TOKEN_AND_AND);
        Value right = read_branch(e, precedences[operation.kind] + 1U, is_decided);
        left = apply(e, operation, left, right);
    }
    e->depth--;
    return left;
}

bool pp_evaluate_condition(Preprocessor *pp, TokenSpan tokens, SourceLoc directive)
{
    uint32_t errors_before = diag_error_count(pp->env);
    TokenVec *expanded = pp_take_buffer(pp);
    pp->is_in_condition = true;
    pp_expand_span(pp, tokens, expanded);
    pp->is_in_condition = false;
    SourceLoc end = tokens.count ? tokens.items[tokens.count - 1].loc : directive;
    VEC_PUSH(pp->arena, expanded, (Token){.kind = TOKEN_END, .loc = end});

    Evaluator e = {
        .pp = pp,
        .next = expanded->items,
        .is_fxc = pp->env->options->dialect == DIALECT_FXC,
        .has_failed = diag_error_count(pp->env) > errors_before,
    };
    Value value = read_expression(&e, CONDITIONAL_PRECEDENCE);
    if (e.next->kind != TOKEN_END)
        fail(&e, *e.next, "an operator");
    pp_give_back_buffer(pp, expanded);
    return value.bits && !e.has_failed;
}
