// One call of a macro: its arguments are collected, then put into its body.
#include <string.h>

#include "front/pp/internal.h"

typedef struct Call {
    const Macro *macro;
    SourceLoc shift;         // From the body's locations to those of this expansion.
    uint32_t first_argument; // In pp->arguments.
    TokenVec *raw;           // All between the parentheses.
    TokenVec *expanded;
} Call;

static bool collect_tokens(Preprocessor *pp, TokenVec *raw)
{
    for (uint32_t depth = 1;;) {
        Token token = pp_read_token(pp);
        if (token.kind == TOKEN_END)
            return false;
        depth += token.kind == TOKEN_LEFT_PAREN;
        depth -= token.kind == TOKEN_RIGHT_PAREN;
        if (!depth)
            return true;
        VEC_PUSH(pp->arena, raw, token);
    }
}

static int nesting_change(TokenKind kind, bool counts_all_brackets)
{
    if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_RIGHT_PAREN)
        return kind == TOKEN_LEFT_PAREN ? 1 : -1;
    if (!counts_all_brackets)
        return 0;
    return (kind == TOKEN_LEFT_BRACE || kind == TOKEN_LEFT_BRACKET) -
           (kind == TOKEN_RIGHT_BRACE || kind == TOKEN_RIGHT_BRACKET);
}

// Returns the number of arguments.
static uint32_t split_arguments(Preprocessor *pp, const Call *call, bool counts_all_brackets)
{
    const Macro *macro = call->macro;
    uint32_t most = macro->is_variadic ? macro->parameter_count : UINT32_MAX;
    uint32_t count = 1;
    uint32_t start = 0;
    int depth = 0;
    pp->arguments.count = call->first_argument;
    for (uint32_t i = 0; i < call->raw->count && count < most; i++) {
        TokenKind kind = call->raw->items[i].kind;
        depth += nesting_change(kind, counts_all_brackets);
        if (kind == TOKEN_COMMA && depth <= 0) {
            VEC_PUSH(pp->arena, &pp->arguments, (Argument){.start = start, .count = i - start});
            start = i + 1;
            count++;
        }
    }
    Argument last = {.start = start, .count = call->raw->count - start};
    VEC_PUSH(pp->arena, &pp->arguments, last);
    if (count + 1 == most) {
        VEC_PUSH(pp->arena, &pp->arguments, (Argument){0});
        count++;
    }
    return !macro->parameter_count && !call->raw->count ? 0 : count;
}

static bool collect_arguments(Preprocessor *pp, const Call *call, Token name)
{
    Env *env = pp->env;
    const char *text = atom_text(env, name.atom);
    if (!collect_tokens(pp, call->raw)) {
        const char *message = arena_format(pp->arena, "the call of macro '%s' has no ')'", text);
        pp_report_mistake(pp, name.loc, DIAG_MACRO, message);
        return false;
    }
    pp_count_work(pp, call->raw->count, name.loc);

    uint32_t wanted = call->macro->parameter_count;
    uint32_t count = split_arguments(pp, call, false);
    // For fxc, a comma in braces or square brackets separates nothing.
    if (count > wanted && env->options->dialect == DIALECT_FXC)
        count = split_arguments(pp, call, true);
    if (count == wanted)
        return true;
    pp_report_mistake(pp, name.loc, DIAG_MACRO,
                      arena_format(pp->arena,
                                   "too %s arguments for macro '%s': it takes %u, not %u",
                                   count < wanted ? "few" : "many", text, wanted, count));
    diag_note(env, call->macro->loc, "the macro is defined here");
    return false;
}

static TokenSpan raw_argument(const Preprocessor *pp, const Call *call, uint32_t index)
{
    const Argument *argument = &pp->arguments.items[call->first_argument + index];
    return (TokenSpan){call->raw->items + argument->start, argument->count};
}

static bool names_a_macro(const Preprocessor *pp, TokenSpan tokens)
{
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (pp_find_macro(pp, tokens.items[i].atom))
            return true;
    }
    return false;
}

static TokenSpan expanded_argument(Preprocessor *pp, const Call *call, uint32_t index)
{
    uint32_t position = call->first_argument + index;
    if (!pp->arguments.items[position].is_expanded) {
        TokenSpan raw = raw_argument(pp, call, index);
        if (!names_a_macro(pp, raw))
            return raw;
        uint32_t start = call->expanded->count;
        pp_expand_span(pp, raw, call->expanded);
        Argument *argument = &pp->arguments.items[position];
        argument->is_expanded = true;
        argument->expanded_start = start;
        argument->expanded_count = call->expanded->count - start;
    }
    const Argument *argument = &pp->arguments.items[position];
    return (TokenSpan){call->expanded->items + argument->expanded_start, argument->expanded_count};
}

// What the body's token at `index` stands for. `single` is storage for a result of one token.
static TokenSpan replacement(Preprocessor *pp, const Call *call, uint32_t index, Token *single)
{
    const Macro *macro = call->macro;
    *single = macro->body[index];
    single->loc += call->shift;
    if (single->kind == TOKEN_PARAMETER) {
        bool is_pasted =
            (index && macro->body[index - 1].kind == TOKEN_PASTE) ||
            (index + 1 < macro->body_count && macro->body[index + 1].kind == TOKEN_PASTE);
        // Unlike C, fxc expands the operands of `##` too.
        if (is_pasted && !pp->env->options->legacy_macro_expansion)
            return raw_argument(pp, call, single->atom);
        return expanded_argument(pp, call, single->atom);
    }
    if (single->kind == TOKEN_STRINGIFY)
        *single = pp_stringify(pp, raw_argument(pp, call, single->atom), single->loc);
    return (TokenSpan){single, 1};
}

static void append_tokens(Preprocessor *pp, TokenVec *out, const Token *tokens, uint32_t count)
{
    VEC_RESERVE(pp->arena, out, (size_t)out->count + count);
    memcpy(out->items + out->count, tokens, count * sizeof *tokens);
    out->count += count;
}

// `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
static bool is_optional_comma(const Macro *macro, uint32_t right, const TokenVec *out)
{
    return macro->is_variadic && macro->body[right].kind == TOKEN_PARAMETER &&
           macro->body[right].atom + 1U == macro->parameter_count &&
           VEC_LAST(out).kind == TOKEN_COMMA;
}

static void substitute(Preprocessor *pp, const Call *call, TokenVec *out)
{
    const Macro *macro = call->macro;
    uint32_t operand_start = 0; // Where the left operand of a `##` would start in `out`.
    bool is_pasting = false;
    for (uint32_t i = 0; i < macro->body_count; i++) {
        if (macro->body[i].kind == TOKEN_PASTE) {
            is_pasting = out->count > operand_start;
            continue;
        }
        Token single;
        TokenSpan piece = replacement(pp, call, i, &single);
        pp_count_work(pp, piece.count, single.loc);
        if (is_pasting && is_optional_comma(macro, i, out)) {
            out->count -= !piece.count;
            is_pasting = false;
        }
        if (!is_pasting) {
            operand_start = out->count;
            append_tokens(pp, out, piece.items, piece.count);
            if (piece.count) {
                Token *first = &out->items[operand_start];
                first->flags = (first->flags & ~TOKEN_SPACE_BEFORE) | macro->body[i].flags;
            }
        } else if (piece.count) {
            pp_paste(pp, out, piece.items[0]);
            append_tokens(pp, out, piece.items + 1, piece.count - 1);
        }
        is_pasting = false;
    }
}

bool pp_call_macro(Preprocessor *pp, const Macro *macro, Token name, SourceLoc shift, TokenVec *out)
{
    Call call = {.macro = macro, .shift = shift, .first_argument = pp->arguments.count};
    call.raw = pp_take_buffer(pp);
    call.expanded = pp_take_buffer(pp);
    bool is_valid = macro->kind == MACRO_OBJECT || collect_arguments(pp, &call, name);
    if (is_valid)
        substitute(pp, &call, out);
    pp->arguments.count = call.first_argument;
    pp_give_back_buffer(pp, call.expanded);
    pp_give_back_buffer(pp, call.raw);
    return is_valid;
}
