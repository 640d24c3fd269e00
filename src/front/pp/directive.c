// Tells the directives apart, and obeys the conditional and the small ones.
#include <stdlib.h>
#include <string.h>

#include "base/scan.h"
#include "front/pp/internal.h"

// The most frequent first.
typedef enum Directive {
    DIRECTIVE_DEFINE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_IF,
    DIRECTIVE_IFDEF,
    DIRECTIVE_IFNDEF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ELIF,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_UNDEF,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_LINE,
    DIRECTIVE_ERROR,
    DIRECTIVE_WARNING,
    DIRECTIVE_VERSION,
    DIRECTIVE_EXTENSION,
    DIRECTIVE_EMPTY,
    DIRECTIVE_UNKNOWN,
} Directive;

enum {
    NAME_SIZE = 12
};

static const char directive_names[][NAME_SIZE] = {
    "define", "endif",  "if",   "ifdef", "ifndef",  "else",    "elif",      "include",
    "undef",  "pragma", "line", "error", "warning", "version", "extension",
};

static Directive read_directive(Lexer *lexer)
{
    lexer_skip_blanks(lexer);
    const char *start = lexer->cursor;
    // Other preprocessors write `# 12 "file"`.
    if (is_digit(*start))
        return DIRECTIVE_LINE;
    if (start == lexer->end || is_line_end(*start))
        return DIRECTIVE_EMPTY;
    const char *end = scan_identifier(start);
    size_t length = (size_t)(end - start);
    Token token;
    // Only then can the name go on, behind a splice or as one of fxc's qualified names.
    if ((*end == '\\' || *end == ':') && lexer_next(lexer, &token)) {
        start = token_text(lexer->env, token);
        length = strlen(start);
    } else {
        lexer->cursor = end;
    }
    if (length >= NAME_SIZE)
        return DIRECTIVE_UNKNOWN;
    char name[NAME_SIZE] = {0};
    memcpy(name, start, length);
    for (Directive directive = 0; directive < COUNT_OF(directive_names); directive++) {
        if (memcmp(name, directive_names[directive], NAME_SIZE) == 0)
            return directive;
    }
    return DIRECTIVE_UNKNOWN;
}

static bool read_macro_name(Preprocessor *pp, OpenFile *open, Token *name)
{
    SourceLoc loc = pp_cursor_loc(open);
    if (lexer_next(&open->lexer, name)) {
        name->loc += open->start;
        loc = name->loc;
        if (token_is_name(*name))
            return true;
    }
    pp_report_mistake(pp, loc, DIAG_DIRECTIVE, "expected a macro name");
    return false;
}

bool pp_read_definable_name(Preprocessor *pp, OpenFile *open, Token *name)
{
    if (!read_macro_name(pp, open, name))
        return false;
    if (pp->glsl_version)
        pp_check_glsl_macro_name(pp, *name);
    const Macro *macro = pp_find_macro(pp, name->atom);
    if (!macro || macro->kind != MACRO_DEFINED)
        return true;
    pp_report_mistake(pp, name->loc, DIAG_MACRO, "'defined' cannot be the name of a macro");
    return false;
}

// DXC lets `#ifdef A && B` pass, and fxc does not.
static void check_line_ends(Preprocessor *pp, OpenFile *open)
{
    Token extra;
    if (!pp->rules->has_c_directives && lexer_next(&open->lexer, &extra))
        pp_report_mistake(pp, open->start + extra.loc, DIAG_DIRECTIVE,
                          "the directive takes only one macro name");
}

// The X of `!defined X` or `!defined(X)`, or ATOM_NONE.
static Atom guard_in_condition(const Preprocessor *pp, const TokenVec *line)
{
    const Token *tokens = line->items;
    bool has_parentheses = line->count == 5 && tokens[2].kind == TOKEN_LEFT_PAREN;
    if ((line->count != 3 && !has_parentheses) || tokens[0].kind != TOKEN_BANG ||
        !pp_is_word(pp, tokens[1], "defined"))
        return ATOM_NONE;
    return tokens[2 + has_parentheses].atom;
}

// `*guard` receives the macro whose absence is all that the condition tests, if there is one.
static bool read_condition(Preprocessor *pp, Directive directive, SourceLoc loc, Atom *guard)
{
    *guard = ATOM_NONE;
    if (directive == DIRECTIVE_IFDEF || directive == DIRECTIVE_IFNDEF) {
        Token name;
        if (!read_macro_name(pp, pp_open_file(pp), &name))
            return false;
        check_line_ends(pp, pp_open_file(pp));
        if (directive == DIRECTIVE_IFNDEF)
            *guard = name.atom;
        return pp_is_defined(pp, name.atom, name.loc) == (directive == DIRECTIVE_IFDEF);
    }
    TokenVec *line = pp_read_line(pp);
    *guard = guard_in_condition(pp, line);
    bool is_true = pp_evaluate_condition(pp, span_of(line), loc);
    pp_give_back_buffer(pp, line);
    return is_true;
}

static bool obey_if(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    Atom guard;
    bool is_true = read_condition(pp, directive, loc, &guard);
    OpenFile *open = pp_open_file(pp);
    if (pp->conditionals.count == open->first_conditional)
        open->guard = guard;
    VEC_PUSH(pp->arena, &pp->conditionals, (Conditional){.loc = loc, .was_taken = is_true});
    return is_true;
}

// Obeys #elif, #else or #endif. Returns whether the lines after it count.
static bool continue_conditional(Preprocessor *pp, Directive directive, SourceLoc loc,
                                 bool is_active)
{
    OpenFile *open = pp_open_file(pp);
    bool is_open = pp->conditionals.count > open->first_conditional;
    if (is_open && directive == DIRECTIVE_ENDIF) {
        pp->conditionals.count--;
        return true;
    }
    if (!is_open || VEC_LAST(&pp->conditionals).has_else) {
        const char *fault = is_open ? "after #else" : "without #if";
        pp_report_mistake(pp, loc, DIAG_DIRECTIVE,
                          arena_format(pp->arena, "#%s %s", directive_names[directive], fault));
        return is_active;
    }

    if (pp->conditionals.count == open->first_conditional + 1)
        open->guard = ATOM_NONE;
    Conditional *conditional = &VEC_LAST(&pp->conditionals);
    conditional->has_else = directive == DIRECTIVE_ELSE;
    if (conditional->was_taken)
        return false;
    Atom guard;
    conditional->was_taken = conditional->has_else || read_condition(pp, directive, loc, &guard);
    return conditional->was_taken;
}

static bool opens_conditional(Directive directive)
{
    return directive >= DIRECTIVE_IF && directive <= DIRECTIVE_IFNDEF;
}

static bool continues_conditional(Directive directive)
{
    return directive == DIRECTIVE_ENDIF || directive == DIRECTIVE_ELSE ||
           directive == DIRECTIVE_ELIF;
}

// Ends in the line of the directive after which lines count again.
static void skip_false_groups(Preprocessor *pp)
{
    OpenFile *open = pp_open_file(pp);
    for (uint32_t depth = 0; lexer_skip_to_directive(&open->lexer);) {
        SourceLoc loc = pp_cursor_loc(open) - 1;
        Directive directive = read_directive(&open->lexer);
        if (opens_conditional(directive))
            depth++;
        else if (depth)
            depth -= directive == DIRECTIVE_ENDIF;
        else if (continues_conditional(directive) &&
                 continue_conditional(pp, directive, loc, false))
            return;
        if (!pp->rules->has_c_directives && !continues_conditional(directive))
            lexer_skip_raw_line(&open->lexer);
    }
}

// fxc takes any integer literal, and C only decimal digits.
static bool parse_line_number(const Preprocessor *pp, Token token, uint32_t *line)
{
    IntegerLiteral literal = pp_parse_integer(pp, token);
    if (pp->rules->has_c_directives && token.kind == TOKEN_NUMBER) {
        char *end;
        literal.value = strtoull(atom_text(pp->env, token.atom), &end, 10);
        literal.is_valid = !*end;
    }
    *line = (uint32_t)literal.value;
    return literal.is_valid && !literal.is_too_large && literal.value <= UINT32_MAX;
}

static void obey_line(Preprocessor *pp, SourceLoc loc)
{
    TokenVec *tokens = pp_read_expanded_line(pp);
    uint32_t line;
    // GLSL numbers its source strings instead.
    bool has_name =
        tokens->count > 1 && !(pp->glsl_version && tokens->items[1].kind == TOKEN_NUMBER);
    if (!tokens->count || !parse_line_number(pp, tokens->items[0], &line) ||
        (has_name && tokens->items[1].kind != TOKEN_STRING)) {
        pp_report_mistake(pp, loc, DIAG_DIRECTIVE,
                          "#line takes a line number and optionally a file name in quotes");
    } else {
        Buffer name = {.arena = pp->arena};
        if (has_name)
            pp_append_path_text(pp, tokens->items[1], &name);
        source_set_line(pp->env, loc, line, has_name ? buffer_text(&name) : NULL);
    }
    pp_give_back_buffer(pp, tokens);
}

// In HLSL the line is plain text, so that `dir/*.h` starts no comment.
static void read_message(Preprocessor *pp, Buffer *message)
{
    if (pp->glsl_version) {
        TokenVec *tokens = pp_read_line(pp);
        pp_append_spellings(pp, span_of(tokens), message);
        pp_give_back_buffer(pp, tokens);
        return;
    }
    Lexer *lexer = &pp_open_file(pp)->lexer;
    const char *at = lexer->cursor;
    lexer_skip_raw_line(lexer);
    while (at < lexer->cursor) {
        const char *next = lexer_skip_splice(lexer, at);
        if (next == at && *at && (message->size || !is_blank(*at)))
            buffer_append_char(message, *at);
        at = next == at ? at + 1 : next;
    }
}

static void obey_message(Preprocessor *pp, Directive directive, SourceLoc loc)
{
    Buffer message = {.arena = pp->arena};
    read_message(pp, &message);
    if (!message.size)
        buffer_format(&message, "#%s", directive_names[directive]);
    if (directive == DIRECTIVE_ERROR)
        diag_error(pp->env, loc, DIAG_USER_ERROR, "%s", buffer_text(&message));
    else
        diag_warning(pp->env, loc, DIAG_USER_WARNING, "%s", buffer_text(&message));
}

static void obey_plain_directive(Preprocessor *pp, Directive directive, SourceLoc loc,
                                 TokenVec *out)
{
    Token name;
    if ((directive == DIRECTIVE_VERSION || directive == DIRECTIVE_EXTENSION) &&
        pp->env->language->kind != LANGUAGE_GLSL) {
        pp_report_mistake(pp, loc, DIAG_DIRECTIVE,
                          "unknown preprocessing directive; if this is GLSL, give --lang glsl");
        return;
    }
    switch (directive) {
    case DIRECTIVE_VERSION:
        pp_obey_version(pp, loc, out);
        break;
    case DIRECTIVE_EXTENSION:
        pp_obey_extension(pp, loc, out);
        break;
    case DIRECTIVE_DEFINE:
        pp_define(pp, pp_open_file(pp));
        break;
    case DIRECTIVE_UNDEF:
        if (!pp_read_definable_name(pp, pp_open_file(pp), &name))
            break;
        check_line_ends(pp, pp_open_file(pp));
        pp_undefine(pp, name.atom);
        break;
    case DIRECTIVE_PRAGMA: {
        TokenVec *tokens = pp_read_line(pp);
        pp_obey_pragma(pp, span_of(tokens), loc, out);
        pp_give_back_buffer(pp, tokens);
        break;
    }
    case DIRECTIVE_LINE:
        obey_line(pp, loc);
        break;
    case DIRECTIVE_ERROR:
    case DIRECTIVE_WARNING:
        obey_message(pp, directive, loc);
        break;
    case DIRECTIVE_UNKNOWN:
        pp_report_mistake(pp, loc, DIAG_DIRECTIVE, "unknown preprocessing directive");
        break;
    default:
        break;
    }
}

bool pp_is_at_plain_directive(const OpenFile *open)
{
    Lexer ahead = open->lexer;
    Directive directive = read_directive(&ahead);
    return directive == DIRECTIVE_DEFINE || directive == DIRECTIVE_UNDEF ||
           opens_conditional(directive) || continues_conditional(directive);
}

void pp_obey_directive(Preprocessor *pp, TokenVec *out)
{
    OpenFile *open = pp_open_file(pp);
    SourceLoc loc = pp_cursor_loc(open) - 1;
    Directive directive = read_directive(&open->lexer);
    if (directive == DIRECTIVE_INCLUDE) {
        pp_include(pp);
        return;
    }
    bool is_active = true;
    if (opens_conditional(directive))
        is_active = obey_if(pp, directive, loc);
    else if (continues_conditional(directive))
        is_active = continue_conditional(pp, directive, loc, true);
    else
        obey_plain_directive(pp, directive, loc, out);
    if (!is_active) {
        SourceLoc first = pp_cursor_loc(open);
        skip_false_groups(pp);
        if (pp->env->notes)
            VEC_PUSH(pp->arena, &pp->env->notes->false_groups,
                     (SourceRange){first, pp_cursor_loc(open)});
    }
    lexer_skip_line(&open->lexer);
}
