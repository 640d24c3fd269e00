// Writes tokens as source text (-P). Every token keeps its file and line.
#include <string.h>

#include "front/pp/internal.h"

enum {
    MAX_EMPTY_LINES = 8, // A longer gap gets a #line.
    MAX_INDENT = 200,
};

typedef struct Printer {
    Preprocessor *pp;
    Buffer *out;
    const char *file_name;
    uint32_t line;
    bool is_line_empty;
} Printer;

static void end_line(Printer *printer)
{
    buffer_append_char(printer->out, '\n');
    printer->line++;
    printer->is_line_empty = true;
}

static void move_to(Printer *printer, const SourcePlace *place)
{
    bool is_same_file = printer->file_name && strcmp(printer->file_name, place->file_name) == 0;
    if (is_same_file && place->line - printer->line <= MAX_EMPTY_LINES) {
        while (printer->line != place->line)
            end_line(printer);
        return;
    }
    if (!printer->is_line_empty)
        end_line(printer);
    Token name = pp_make_string(printer->pp, place->file_name, LOC_NONE);
    buffer_format(printer->out, "#line %u %s\n", place->line, token_text(printer->pp->env, name));
    printer->file_name = place->file_name;
    printer->line = place->line;
}

static bool never_joins(TokenKind kind)
{
    return (kind >= TOKEN_LEFT_PAREN && kind <= TOKEN_SEMICOLON) || kind == TOKEN_STRING;
}

static bool is_word(TokenKind kind)
{
    return kind == TOKEN_IDENTIFIER || kind == TOKEN_NUMBER;
}

// Whether the two might be read back as other tokens if nothing stood between them.
static bool needs_space(Token left, Token right)
{
    if (never_joins(left.kind) || never_joins(right.kind))
        return false;
    if (left.kind == TOKEN_NUMBER && right.kind != TOKEN_STAR && right.kind != TOKEN_SLASH)
        return true;
    if (left.kind == TOKEN_DOT && right.kind == TOKEN_NUMBER)
        return true;
    return is_word(left.kind) == is_word(right.kind);
}

static void print_pragma(Printer *printer, Token token, const SourcePlace *place)
{
    if (!printer->is_line_empty)
        end_line(printer);
    // Nothing may come before #version.
    if (token.kind == TOKEN_PRAGMA || printer->out->size > 0)
        move_to(printer, place);
    buffer_format(printer->out, "%s%s", token.kind == TOKEN_PRAGMA ? "#pragma " : "",
                  token_text(printer->pp->env, token));
    end_line(printer);
}

static bool comes_earlier_in_call(const Printer *printer, const SourcePlace *place)
{
    return !printer->is_line_empty && place->file_name == printer->file_name &&
           printer->line - place->line <= MAX_EMPTY_LINES;
}

void pp_print(Preprocessor *pp, TokenList tokens, Buffer *out)
{
    Env *env = pp->env;
    Printer printer = {.pp = pp, .out = out, .is_line_empty = true};
    for (uint32_t i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];
        SourcePlace place = source_place(env, token.loc);
        if (token.kind == TOKEN_PRAGMA || token.kind == TOKEN_DIRECTIVE) {
            print_pragma(&printer, token, &place);
            continue;
        }
        // A call over several lines mixes its lines with that of the macro's name.
        SourceExpansion expansion;
        if (!source_expansion(env, token.loc, &expansion) ||
            !comes_earlier_in_call(&printer, &place))
            move_to(&printer, &place);

        if (printer.is_line_empty) {
            for (uint32_t column = 1; column < min_u32(place.column, MAX_INDENT); column++)
                buffer_append_char(out, place.line_text[column - 1] == '\t' ? '\t' : ' ');
        } else if (token.flags & TOKEN_SPACE_BEFORE || needs_space(tokens.items[i - 1], token)) {
            buffer_append_char(out, ' ');
        }
        buffer_append_text(out, token_text(env, token));
        printer.is_line_empty = false;
    }
    if (!printer.is_line_empty)
        end_line(&printer);
}
