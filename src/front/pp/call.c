// One call of a macro: its arguments are collected, then put into its body.
//
// C collects the arguments as they are written, and expands each by itself where the body needs it.
// fxc expands while it collects, so a macro can supply commas and parentheses, and `#` and `##` see
// the expansion. It also counts all three kinds of bracket, without telling them apart.
#include "front/pp/internal.h"

#include <string.h>

typedef struct Call {
    const Macro *macro;
    SourceLoc shift;         // From the body's locations to those of this expansion.
    SourceLoc end;           // The closing parenthesis.
    uint32_t first_argument; // In pp->arguments.
    bool lacks_variadic_argument;
    TokenVec *raw; // All between the parentheses.
    TokenVec *expanded;
} Call;

static const int8_t parenthesis_steps[UINT8_MAX + 1] = {
    [TOKEN_LEFT_PAREN] = 1,
    [TOKEN_RIGHT_PAREN] = -1,
};

static const int8_t bracket_steps[UINT8_MAX + 1] = {
    [TOKEN_LEFT_PAREN] = 1,   [TOKEN_LEFT_BRACKET] = 1,   [TOKEN_LEFT_BRACE] = 1,
    [TOKEN_RIGHT_PAREN] = -1, [TOKEN_RIGHT_BRACKET] = -1, [TOKEN_RIGHT_BRACE] = -1,
};

static bool collect_tokens(Preprocessor *pp, Call *call)
{
    TokenVec *raw = call->raw;
    if (!pp_read_to_closing_bracket(pp, pp->rules->has_c_macros ? parenthesis_steps : bracket_steps,
                                    raw))
        return false;
    call->end = VEC_LAST(raw).loc;
    // For fxc, a `]` or `}` too many ends the call as well, and is part of the last argument.
    raw->count -= VEC_LAST(raw).kind == TOKEN_RIGHT_PAREN;
    return true;
}

// Returns the number of arguments.
static uint32_t split_arguments(Preprocessor *pp, Call *call)
{
    const Macro *macro = call->macro;
    const int8_t *steps = pp->rules->has_c_macros ? parenthesis_steps : bracket_steps;
    uint32_t most = macro->is_variadic ? macro->parameter_count : UINT32_MAX;
    uint32_t count = 1;
    uint32_t start = 0;
    int depth = 0;
    for (uint32_t i = 0; i < call->raw->count && count < most; i++) {
        TokenKind kind = call->raw->items[i].kind;
        depth += steps[kind];
        if (kind == TOKEN_COMMA && !depth) {
            VEC_PUSH(pp->arena, &pp->arguments, (Argument){.start = start, .count = i - start});
            start = i + 1;
            count++;
        }
    }
    Argument last = {.start = start, .count = call->raw->count - start};
    VEC_PUSH(pp->arena, &pp->arguments, last);
    call->lacks_variadic_argument = count + 1 == most || !call->raw->count;
    if (count + 1 == most) {
        VEC_PUSH(pp->arena, &pp->arguments, (Argument){0});
        count++;
    }
    return !macro->parameter_count && !call->raw->count ? 0 : count;
}

static bool collect_arguments(Preprocessor *pp, Call *call, Token name)
{
    Env *env = pp->env;
    const char *text = atom_text(env, name.atom);
    if (!collect_tokens(pp, call)) {
        const char *message = arena_format(pp->arena, "the call of macro '%s' has no ')'", text);
        pp_report_mistake(pp, name.loc, DIAG_MACRO, message);
        return false;
    }
    pp_count_work(pp, call->raw->count, name.loc);

    uint32_t wanted = call->macro->parameter_count;
    uint32_t count = split_arguments(pp, call);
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
        if (!pp->rules->has_c_macros || !names_a_macro(pp, raw))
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
        if (is_pasted && !pp->env->language->legacy_macro_expansion)
            return raw_argument(pp, call, single->atom);
        return expanded_argument(pp, call, single->atom);
    }
    if (single->kind == TOKEN_STRINGIFY || single->kind == TOKEN_CHARIZE)
        *single = pp_stringify(pp, raw_argument(pp, call, single->atom),
                               single->kind == TOKEN_STRINGIFY ? '"' : '\'', single->loc);
    return (TokenSpan){single, 1};
}

// `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
static bool is_optional_comma(const Macro *macro, uint32_t right, const TokenVec *out)
{
    return macro->is_variadic && macro->body[right].kind == TOKEN_PARAMETER &&
           macro->body[right].atom + 1U == macro->parameter_count &&
           VEC_LAST(out).kind == TOKEN_COMMA;
}

// Where the `__VA_OPT__(` at `index` ends, or 0 if there is none.
static uint32_t end_of_optional_text(const Preprocessor *pp, const Macro *macro, uint32_t index)
{
    const Token *body = macro->body;
    if (body[index].kind != TOKEN_IDENTIFIER || index + 2 >= macro->body_count ||
        body[index + 1].kind != TOKEN_LEFT_PAREN ||
        strcmp(atom_text(pp->env, body[index].atom), "__VA_OPT__") != 0)
        return 0;
    int depth = 0;
    for (uint32_t i = index + 1; i < macro->body_count; i++) {
        depth += parenthesis_steps[body[i].kind];
        if (!depth)
            return i;
    }
    return 0;
}

static void substitute(Preprocessor *pp, const Call *call, TokenVec *out)
{
    const Macro *macro = call->macro;
    uint32_t operand_start = 0; // Where the left operand of a `##` would start in `out`.
    bool is_pasting = false;
    uint32_t left_out = UINT32_MAX; // The `)` of a `__VA_OPT__` whose text is kept.
    for (uint32_t i = 0; i < macro->body_count; i++) {
        uint32_t end = macro->is_variadic ? end_of_optional_text(pp, macro, i) : 0;
        if (end && expanded_argument(pp, call, macro->parameter_count - 1).count) {
            left_out = end;
            i++;
            continue;
        }
        if (end) {
            operand_start = is_pasting ? operand_start : out->count;
            is_pasting = false;
            i = end;
        }
        if (end || i == left_out)
            continue;
        if (macro->body[i].kind == TOKEN_PASTE) {
            is_pasting = out->count > operand_start;
            continue;
        }
        Token single;
        TokenSpan piece = replacement(pp, call, i, &single);
        pp_count_work(pp, piece.count, single.loc);
        if (is_pasting && is_optional_comma(macro, i, out)) {
            out->count -= call->lacks_variadic_argument;
            operand_start = out->count;
            pp_append_tokens(pp, out, piece.items, piece.count);
        } else if (!is_pasting) {
            operand_start = out->count;
            pp_append_tokens(pp, out, piece.items, piece.count);
            if (piece.count) {
                Token *first = &out->items[operand_start];
                first->flags = (first->flags & ~TOKEN_SPACE_BEFORE) | macro->body[i].flags;
            }
        } else if (piece.count) {
            pp_paste(pp, out, piece.items[0], single.loc);
            pp_append_tokens(pp, out, piece.items + 1, piece.count - 1);
        }
        is_pasting = false;
    }
}

static bool holds_paste(const TokenVec *tokens)
{
    for (uint32_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].kind == TOKEN_HASH_HASH)
            return true;
    }
    return false;
}

// fxc pastes after it has put the arguments in, so a `##` in those counts too.
static void paste_again(Preprocessor *pp, const Call *call, TokenVec *tokens)
{
    TokenVec *unpasted = pp_take_buffer(pp);
    pp_append_tokens(pp, unpasted, tokens->items, tokens->count);
    tokens->count = 0;
    for (uint32_t i = 0; i < unpasted->count; i++) {
        if (tokens->count > 1 && VEC_LAST(tokens).kind == TOKEN_HASH_HASH) {
            tokens->count--;
            pp_paste(pp, tokens, unpasted->items[i], call->shift);
        } else {
            VEC_PUSH(pp->arena, tokens, unpasted->items[i]);
        }
    }
    pp_give_back_buffer(pp, unpasted);
}

bool pp_call_macro(Preprocessor *pp, const Macro *macro, Token name, SourceLoc shift, TokenVec *out)
{
    Call call = {.macro = macro, .shift = shift, .first_argument = pp->arguments.count};
    call.raw = pp_take_buffer(pp);
    call.expanded = pp_take_buffer(pp);
    bool is_valid = macro->kind == MACRO_OBJECT || collect_arguments(pp, &call, name);
    if (is_valid)
        substitute(pp, &call, out);
    if (!pp->rules->has_c_macros && holds_paste(call.raw))
        paste_again(pp, &call, out);
    if (call.end != LOC_NONE && !source_is_in_expansion(call.end))
        pp->expansion_end = call.end;
    pp->arguments.count = call.first_argument;
    pp_give_back_buffer(pp, call.expanded);
    pp_give_back_buffer(pp, call.raw);
    return is_valid;
}
