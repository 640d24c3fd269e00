// The table of macros, and their definitions.
#include <string.h>

#include "front/pp/internal.h"

enum {
    MAX_PARAMETERS = 1024,
    FIRST_ATOM_CAPACITY = 1024,
};

// A map holds no zero, so this stands for an emptied stack of saved macros.
#define NONE_SAVED UINT32_MAX

void pp_cover_atoms(Preprocessor *pp)
{
    U32Vec *numbers = &pp->macro_numbers;
    uint32_t needed = atom_count(pp->env);
    if (needed <= numbers->count)
        return;
    VEC_RESERVE(pp->arena, numbers, max_u32(needed, FIRST_ATOM_CAPACITY));
    memset(numbers->items + numbers->count, 0, (needed - numbers->count) * sizeof(uint32_t));
    numbers->count = needed;
}

static void set_macro_number(Preprocessor *pp, Atom name, uint32_t number)
{
    pp_cover_atoms(pp);
    if (pp->is_recording)
        pp_record_definition(pp, name, number);
    pp->macro_numbers.items[name] = number;
    pp->definition_count++;
}

void pp_add_macro(Preprocessor *pp, Atom name, const Macro *macro)
{
    Macro *copy = arena_alloc(pp->arena, sizeof *copy);
    *copy = *macro;
    set_macro_number(pp, name, pp->macros.count);
    VEC_PUSH(pp->arena, &pp->macros, copy);
}

void pp_undefine(Preprocessor *pp, Atom name)
{
    const Macro *macro = pp_find_macro(pp, name);
    if (macro && macro->kind != MACRO_DEFINED &&
        (pp->rules->has_c_macros || macro->kind <= MACRO_FUNCTION))
        set_macro_number(pp, name, 0);
}

bool pp_is_defined(Preprocessor *pp, Atom name, SourceLoc use)
{
    Macro *macro = pp_find_macro(pp, name);
    if (!macro || pp->rules->has_c_macros)
        return macro && macro->kind != MACRO_DEFINED;
    return macro->kind <= MACRO_FUNCTION && !pp_reaches_cycle(pp, macro, use);
}

void pp_save_macro(Preprocessor *pp, Atom name)
{
    pp_cover_atoms(pp);
    SavedMacro saved = {pp->macro_numbers.items[name], map_get(&pp->last_saved_macro, name)};
    VEC_PUSH(pp->arena, &pp->saved_macros, saved);
    map_put(pp->arena, &pp->last_saved_macro, name, pp->saved_macros.count);
}

void pp_restore_macro(Preprocessor *pp, Atom name)
{
    uint32_t last = map_get(&pp->last_saved_macro, name);
    if (!last || last == NONE_SAVED)
        return;
    SavedMacro saved = pp->saved_macros.items[last - 1];
    set_macro_number(pp, name, saved.number);
    map_put(pp->arena, &pp->last_saved_macro, name, saved.earlier ? saved.earlier : NONE_SAVED);
}

// Returns the count if the token is no parameter.
static uint32_t find_parameter(const Macro *macro, Token token)
{
    uint32_t index = token_is_name(token) ? 0 : macro->parameter_count;
    while (index < macro->parameter_count && macro->parameters[index] != token.atom)
        index++;
    return index;
}

static void report_in_body(Preprocessor *pp, const Macro *macro, Token token, const char *message)
{
    pp_report_mistake(pp, macro->file_start + macro->body_offset + token.loc, DIAG_MACRO, message);
}

// DXC takes a `#` directly after a number for part of it, as in `1.#INF`, and so sees no mistake.
static bool ends_in_suffix_of_number(const Preprocessor *pp, const TokenVec *body)
{
    return pp->rules->has_c_macros && body->count > 1 &&
           !(VEC_LAST(body).flags & TOKEN_SPACE_BEFORE) &&
           body->items[body->count - 2].kind == TOKEN_NUMBER;
}

// Whether the body so far ends in `#`, or in fxc's `#@`, which has the `@` as its atom.
static bool awaits_operand(const Preprocessor *pp, const Macro *macro, const TokenVec *body)
{
    return macro->kind == MACRO_FUNCTION && body->count && VEC_LAST(body).kind == TOKEN_HASH &&
           !ends_in_suffix_of_number(pp, body);
}

// Turns the `#` that ends `body`, and the token after it, into one.
static void add_stringify(Preprocessor *pp, const Macro *macro, TokenVec *body, Token operand)
{
    Token *hash = &VEC_LAST(body);
    bool makes_character = hash->atom != ATOM_NONE;
    if (operand.kind == TOKEN_PARAMETER) {
        hash->kind = makes_character ? TOKEN_CHARIZE : TOKEN_STRINGIFY;
        hash->atom = operand.atom;
        return;
    }
    if (pp->rules->has_c_macros) {
        report_in_body(pp, macro, *hash, "'#' is not followed by a macro parameter");
    } else if (operand.loc == hash->loc + 1 && *token_text(pp->env, operand) == '@') {
        hash->atom = operand.atom;
        return;
    }
    Token text = pp_stringify(pp, (TokenSpan){&operand, 1}, makes_character ? '\'' : '"', LOC_NONE);
    hash->kind = text.kind;
    hash->atom = text.atom;
}

static void add_to_body(Preprocessor *pp, Macro *macro, TokenVec *body, Token token)
{
    uint32_t parameter = find_parameter(macro, token);
    if (parameter < macro->parameter_count) {
        token.kind = TOKEN_PARAMETER;
        token.atom = parameter;
    }
    if (awaits_operand(pp, macro, body)) {
        add_stringify(pp, macro, body, token);
        return;
    }
    // fxc pastes only in macros that have parameters.
    if (token.kind == TOKEN_HASH_HASH &&
        (macro->kind == MACRO_FUNCTION || pp->rules->has_c_macros)) {
        token.kind = TOKEN_PASTE;
        macro->has_paste = true;
    }
    if (!body->count)
        token.flags = 0;
    VEC_PUSH(pp->arena, body, token);
}

static void check_edge(Preprocessor *pp, const Macro *macro, Token *edge)
{
    if (edge->kind != TOKEN_PASTE)
        return;
    edge->kind = TOKEN_HASH_HASH;
    if (pp->rules->has_c_macros)
        report_in_body(pp, macro, *edge, "'##' cannot stand at either end of a macro");
}

static void read_body(Preprocessor *pp, Macro *macro, TokenVec *body)
{
    const SourceFile *file = macro->file;
    Lexer lexer =
        lexer_start(pp->env, file->text + macro->body_offset, file->size - macro->body_offset);
    bool is_assembly = pp->env->language->kind == LANGUAGE_ASSEMBLY;
    for (Token token;
         lexer_next(&lexer, &token) && !(is_assembly && token.kind == TOKEN_SEMICOLON);)
        add_to_body(pp, macro, body, token);
    pp->has_qualified_name |= lexer.has_qualified_name;
    if (awaits_operand(pp, macro, body)) {
        if (pp->rules->has_c_macros)
            report_in_body(pp, macro, VEC_LAST(body), "'#' is not followed by a macro parameter");
        body->count--;
    }
    if (macro->has_paste) {
        check_edge(pp, macro, &body->items[0]);
        if (VEC_LAST(body).kind == TOKEN_PASTE && ends_in_suffix_of_number(pp, body))
            VEC_LAST(body).kind = TOKEN_HASH_HASH;
        check_edge(pp, macro, &VEC_LAST(body));
    }
}

void pp_lex_body(Preprocessor *pp, Macro *macro)
{
    if (macro->body)
        return;
    TokenVec *body = pp_take_buffer(pp);
    if (macro->file)
        read_body(pp, macro, body);
    else
        pp_lex_predefined(pp, macro, body);
    macro->body = arena_copy(pp->arena, body->items, body->count * sizeof(Token));
    macro->body_count = body->count;
    pp_give_back_buffer(pp, body);
}

static bool have_same_definition(Preprocessor *pp, Macro *a, Macro *b)
{
    if (a->kind != b->kind || a->parameter_count != b->parameter_count ||
        a->is_variadic != b->is_variadic)
        return false;
    uint32_t mute_state = diag_mute(pp->env);
    pp_lex_body(pp, a);
    pp_lex_body(pp, b);
    if (diag_unmute(pp->env, mute_state))
        b->body = NULL; // To report the mistake if the macro is used.
    if (!b->body || a->body_count != b->body_count)
        return false;
    for (uint32_t i = 0; i < a->body_count; i++) {
        if (a->body[i].kind != b->body[i].kind || a->body[i].atom != b->body[i].atom)
            return false;
    }
    return true;
}

static Token read_in_parameters(OpenFile *open)
{
    Token token;
    if (!lexer_next(&open->lexer, &token))
        return (Token){.kind = TOKEN_END, .loc = pp_cursor_loc(open)};
    token.loc += open->start;
    return token;
}

// Returns what is wrong at `*token`, or NULL.
static const char *read_parameters(Preprocessor *pp, OpenFile *open, Macro *macro, Token *token)
{
    U32Vec names = {0};
    *token = read_in_parameters(open);
    if (token->kind == TOKEN_RIGHT_PAREN)
        return NULL;
    for (;; *token = read_in_parameters(open)) {
        bool is_named = token_is_name(*token);
        if (!is_named && token->kind != TOKEN_ELLIPSIS)
            return "expected the name of a macro parameter";
        if (find_parameter(macro, *token) < macro->parameter_count)
            pp_report_mistake(pp, token->loc, DIAG_MACRO, "two macro parameters have this name");
        if (names.count == MAX_PARAMETERS)
            return "the macro has too many parameters";
        VEC_PUSH(pp->arena, &names,
                 is_named ? token->atom : atom_from_text(pp->env, "__VA_ARGS__"));
        macro->parameters = names.items;
        macro->parameter_count++;

        if (is_named)
            *token = read_in_parameters(open);
        macro->is_variadic = token->kind == TOKEN_ELLIPSIS;
        if (macro->is_variadic)
            *token = read_in_parameters(open);
        if (token->kind == TOKEN_RIGHT_PAREN)
            return NULL;
        if (token->kind != TOKEN_COMMA || macro->is_variadic)
            return "expected ')' after the macro's parameters";
    }
}

void pp_define(Preprocessor *pp, OpenFile *open)
{
    Token name;
    if (!pp_read_definable_name(pp, open, &name))
        return;
    Macro macro = {.file = open->file, .file_start = open->start, .loc = name.loc};
    if (!lexer_skip_blanks(&open->lexer) && *open->lexer.cursor == '(') {
        open->lexer.cursor++;
        macro.kind = MACRO_FUNCTION;
        Token culprit;
        const char *mistake = read_parameters(pp, open, &macro, &culprit);
        if (mistake) {
            pp_report_mistake(pp, culprit.loc, DIAG_MACRO, mistake);
            return;
        }
    }
    macro.body_offset = (uint32_t)(open->lexer.cursor - open->lexer.text);

    Macro *old = pp_find_macro(pp, name.atom);
    if (old && old->file && !have_same_definition(pp, old, &macro)) {
        diag_warning(pp->env, name.loc, DIAG_MACRO_REDEFINED, "'%s' macro redefined",
                     atom_text(pp->env, name.atom));
        diag_note(pp->env, old->loc, "the previous definition is here");
    }
    pp_add_macro(pp, name.atom, &macro);
}
