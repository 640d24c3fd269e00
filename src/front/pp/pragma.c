// #pragma and _Pragma.
#include <stdlib.h>
#include <string.h>

#include "front/pp/internal.h"

// A pragma's tokens, read from the front.
typedef struct Pragma {
    Preprocessor *pp;
    TokenSpan rest;
    SourceLoc loc;
} Pragma;

static Token take(Pragma *pragma)
{
    if (!pragma->rest.count)
        return (Token){.kind = TOKEN_END};
    pragma->rest.count--;
    return *pragma->rest.items++;
}

static bool accept_word(Pragma *pragma, const char *word)
{
    bool is_there = pragma->rest.count && pp_is_word(pragma->pp, pragma->rest.items[0], word);
    if (is_there)
        take(pragma);
    return is_there;
}

// Returns a TOKEN_END unless exactly one token in parentheses follows.
static Token take_operand(Pragma *pragma)
{
    bool is_open = take(pragma).kind == TOKEN_LEFT_PAREN;
    Token operand = take(pragma);
    bool is_closed = take(pragma).kind == TOKEN_RIGHT_PAREN;
    return is_open && is_closed ? operand : (Token){.kind = TOKEN_END};
}

static const char *string_text(Preprocessor *pp, Token string)
{
    Buffer text = {.arena = pp->arena};
    token_append_unquoted(pp->env, string, &text);
    return buffer_text(&text);
}

// Returns ATOM_NONE if the pragma has no effect. fxc drops a faulty one without a word.
static Atom read_matrix_order(Pragma *pragma)
{
    Preprocessor *pp = pragma->pp;
    const Token *rest = pragma->rest.items;
    if (!pp->rules->has_clang_pragmas && pragma->rest.count == 2 &&
        rest[0].kind == TOKEN_LEFT_PAREN && rest[1].kind == TOKEN_RIGHT_PAREN)
        return atom_from_text(pp->env, pp->env->language->row_major ? "row_major" : "column_major");
    Token order = take_operand(pragma);
    bool is_order = pp_is_word(pp, order, "row_major") || pp_is_word(pp, order, "column_major");
    if (is_order && !pragma->rest.count)
        return order.atom;
    if (pp->rules->has_clang_pragmas)
        diag_warning(pp->env, pragma->loc, DIAG_UNKNOWN_PRAGMA,
                     "#pragma pack_matrix takes only (row_major) or (column_major); it is ignored");
    return ATOM_NONE;
}

static void obey_pack_matrix(Pragma *pragma, TokenVec *out)
{
    Preprocessor *pp = pragma->pp;
    TokenVec *expanded = pp_take_buffer(pp);
    if (pp->rules->has_clang_pragmas) {
        pp_expand_span(pp, pragma->rest, expanded);
        pragma->rest = span_of(expanded);
    }
    Token token = {
        .kind = TOKEN_PACK_MATRIX, .atom = read_matrix_order(pragma), .loc = pragma->loc};
    pp_give_back_buffer(pp, expanded);
    if (!token.atom)
        return;
    if (pp->is_writing_text) {
        token.kind = TOKEN_PRAGMA;
        token.atom = atom_from_text(
            pp->env, arena_format(pp->arena, "pack_matrix(%s)", atom_text(pp->env, token.atom)));
    }
    VEC_PUSH(pp->arena, out, token);
}

// GLSL's `#pragma STDGL invariant(all)` is for the parser.
static void obey_standard_glsl(Pragma *pragma, TokenVec *out)
{
    Preprocessor *pp = pragma->pp;
    if (accept_word(pragma, "invariant") && pp_is_word(pp, take_operand(pragma), "all")) {
        Atom line = atom_from_text(pp->env, "#pragma STDGL invariant(all)");
        VEC_PUSH(pp->arena, out,
                 (Token){.kind = TOKEN_DIRECTIVE, .atom = line, .loc = pragma->loc});
    }
}

static void obey_macro_stack(Pragma *pragma, void (*operation)(Preprocessor *pp, Atom name))
{
    Preprocessor *pp = pragma->pp;
    Token name = take_operand(pragma);
    if (name.kind == TOKEN_STRING)
        operation(pp, atom_from_text(pp->env, string_text(pp, name)));
    else
        diag_error(pp->env, pragma->loc, DIAG_DIRECTIVE, "expected (\"MACRO\") after the pragma");
}

static void add_warning_rule(Preprocessor *pp, WarningRule rule)
{
    rule.earlier = pp->warning_rules;
    pp->warning_rules = arena_copy(pp->arena, &rule, sizeof rule);
}

static void obey_push_or_pop(Preprocessor *pp, Token word)
{
    if (pp_is_word(pp, word, "push"))
        VEC_PUSH(pp->arena, &pp->saved_warning_rules, pp->warning_rules);
    if (pp_is_word(pp, word, "pop") && pp->saved_warning_rules.count)
        pp->warning_rules = VEC_POP(&pp->saved_warning_rules);
}

// As in `#pragma warning(disable : 3206 3571; error : 4000)`.
static void obey_fxc_warning(Pragma *pragma)
{
    Preprocessor *pp = pragma->pp;
    Severity severity = SEVERITY_WARNING;
    for (Token token; (token = take(pragma)).kind != TOKEN_END;) {
        if (token.kind == TOKEN_NUMBER) {
            uint32_t code = (uint32_t)strtoul(atom_text(pp->env, token.atom), NULL, 10);
            add_warning_rule(pp, (WarningRule){.fxc_code = code, .severity = severity});
        } else if (pp_is_word(pp, token, "disable")) {
            severity = SEVERITY_IGNORED;
        } else if (pp_is_word(pp, token, "error") && pp->rules->pragmas_make_errors) {
            severity = SEVERITY_ERROR;
        } else if (token.kind == TOKEN_IDENTIFIER) {
            severity = SEVERITY_WARNING;
            obey_push_or_pop(pp, token);
        }
    }
    source_set_warning_rules(pp->env, pragma->loc, pp->warning_rules);
}

// As in `#pragma dxc diagnostic ignored "-Wconversion"`.
static void obey_dxc_diagnostic(Pragma *pragma)
{
    Preprocessor *pp = pragma->pp;
    Token action = take(pragma);
    Token flag = take(pragma);
    obey_push_or_pop(pp, action);
    const char *text = flag.kind == TOKEN_STRING ? string_text(pp, flag) : "";
    if (strncmp(text, "-W", 2) == 0) {
        WarningRule rule = {.name = text + 2, .severity = SEVERITY_WARNING};
        if (pp_is_word(pp, action, "ignored"))
            rule.severity = SEVERITY_IGNORED;
        else if (pp_is_word(pp, action, "error"))
            rule.severity = SEVERITY_ERROR;
        add_warning_rule(pp, rule);
    }
    source_set_warning_rules(pp->env, pragma->loc, pp->warning_rules);
}

static void obey_message(Pragma *pragma)
{
    Preprocessor *pp = pragma->pp;
    TokenVec *tokens = pp_take_buffer(pp);
    pp_expand_span(pp, pragma->rest, tokens);
    for (uint32_t i = 0; i < tokens->count; i++) {
        if (tokens->items[i].kind == TOKEN_STRING)
            token_append_unquoted(pp->env, tokens->items[i], &pp->env->log);
    }
    buffer_append_char(&pp->env->log, '\n');
    pp_give_back_buffer(pp, tokens);
}

// As in `#pragma def(vs_2_0, c0, 0, 1, 2, 0.5)`, which says that the host sets c0 to these values.
static void obey_def(Pragma *pragma)
{
    Env *env = pragma->pp->env;
    bool is_open = take(pragma).kind == TOKEN_LEFT_PAREN;
    Token profile = take(pragma);
    bool has_comma = take(pragma).kind == TOKEN_COMMA;
    Token place = take(pragma);
    const char *name = place.kind == TOKEN_IDENTIFIER ? atom_text(env, place.atom) : "";
    if (!is_open || !has_comma || profile.kind != TOKEN_IDENTIFIER || (name[0] | ' ') != 'c')
        return;
    ReservedConstant reserved = {env->reserved_constants, atom_text(env, profile.atom),
                                 (uint32_t)strtoul(name + 1, NULL, 10)};
    env->reserved_constants = arena_copy(env->arena, &reserved, sizeof reserved);
}

// Obeys the pragmas that concern only the preprocessor.
static bool obey_own_pragma(Pragma *pragma)
{
    Preprocessor *pp = pragma->pp;
    if (accept_word(pragma, "once")) {
        if (pp->files.count)
            map_put(pp->arena, &pp->guards, pp_file_identity(pp, pp_open_file(pp)->file),
                    GUARD_ONCE);
    } else if (accept_word(pragma, "push_macro")) {
        obey_macro_stack(pragma, pp_save_macro);
    } else if (accept_word(pragma, "pop_macro")) {
        obey_macro_stack(pragma, pp_restore_macro);
    } else {
        return !pragma->rest.count;
    }
    return true;
}

static void obey_compiler_pragma(Pragma *pragma, TokenVec *out)
{
    Preprocessor *pp = pragma->pp;
    Token name = pragma->rest.items[0];
    if (accept_word(pragma, "warning")) {
        obey_fxc_warning(pragma);
    } else if (accept_word(pragma, "dxc") || accept_word(pragma, "clang")) {
        if (accept_word(pragma, "diagnostic"))
            obey_dxc_diagnostic(pragma);
    } else if (pp->is_writing_text || accept_word(pragma, "ruledisable")) {
        return;
    } else if (accept_word(pragma, "def")) {
        obey_def(pragma);
    } else if (pp->glsl_version && accept_word(pragma, "STDGL")) {
        obey_standard_glsl(pragma, out);
    } else if (pp->glsl_version && pp_obey_glsl_pragma(pp, name, out)) {
        return;
    } else if (accept_word(pragma, "message")) {
        obey_message(pragma);
    } else if (!pp->rules->has_clang_pragmas) {
        diag_warning(pp->env, name.loc, DIAG_UNKNOWN_PRAGMA, "unknown pragma '%s' is ignored",
                     token_text(pp->env, name));
    }
}

void pp_obey_pragma(Preprocessor *pp, TokenSpan tokens, SourceLoc loc, TokenVec *out)
{
    Pragma pragma = {pp, tokens, loc};
    if (obey_own_pragma(&pragma))
        return;
    if (accept_word(&pragma, "pack_matrix")) {
        obey_pack_matrix(&pragma, out);
        return;
    }
    obey_compiler_pragma(&pragma, out);
    if (pp->is_writing_text) {
        pp->spelling.size = 0;
        pp_append_spellings(pp, tokens, &pp->spelling);
        Atom text = atom_intern(pp->env, pp->spelling.data, pp->spelling.size);
        VEC_PUSH(pp->arena, out, (Token){.kind = TOKEN_PRAGMA, .atom = text, .loc = loc});
    }
}
