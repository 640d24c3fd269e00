// Makes tokens out of text and text out of tokens: `#`, `##` and the built-in macros.
#include <string.h>

#include "front/pp/internal.h"

static Buffer *start_spelling(Preprocessor *pp)
{
    pp->spelling.size = 0;
    return &pp->spelling;
}

static Token finish_spelling(Preprocessor *pp, TokenKind kind, SourceLoc loc)
{
    Atom atom = atom_intern(pp->env, pp->spelling.data, pp->spelling.size);
    return (Token){.kind = kind, .atom = atom, .loc = loc};
}

static void append_escaped(Buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_append_char(out, '\\');
        buffer_append_char(out, *text);
    }
}

Token pp_make_number(Preprocessor *pp, uint32_t value, SourceLoc loc)
{
    buffer_append_decimal(start_spelling(pp), value);
    return finish_spelling(pp, TOKEN_NUMBER, loc);
}

Token pp_make_string(Preprocessor *pp, const char *text, SourceLoc loc)
{
    Buffer *spelling = start_spelling(pp);
    buffer_append_char(spelling, '"');
    append_escaped(spelling, text);
    buffer_append_char(spelling, '"');
    return finish_spelling(pp, TOKEN_STRING, loc);
}

Token pp_stringify(Preprocessor *pp, TokenSpan tokens, SourceLoc loc)
{
    Buffer *spelling = start_spelling(pp);
    buffer_append_char(spelling, '"');
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (i && tokens.items[i].flags & TOKEN_SPACE_BEFORE)
            buffer_append_char(spelling, ' ');
        append_escaped(spelling, token_text(pp->env, tokens.items[i]));
    }
    buffer_append_char(spelling, '"');
    pp_count_work(pp, (uint32_t)(spelling->size / sizeof(Token)), loc);
    return finish_spelling(pp, TOKEN_STRING, loc);
}

void pp_lex_spelling(Preprocessor *pp, SourceLoc loc, TokenVec *out)
{
    memset(buffer_reserve(&pp->spelling, SOURCE_PADDING), 0, SOURCE_PADDING);
    Lexer lexer = lexer_start(pp->env, pp->spelling.data, pp->spelling.size);
    for (Token token; lexer_next(&lexer, &token);) {
        token.loc = loc;
        VEC_PUSH(pp->arena, out, token);
    }
}

// Two that spell no single token stay two, as in fxc: `object.##member` is common in old code.
void pp_paste(Preprocessor *pp, TokenVec *out, Token right)
{
    Token left = VEC_POP(out);
    Buffer *spelling = start_spelling(pp);
    buffer_append_text(spelling, token_text(pp->env, left));
    buffer_append_text(spelling, token_text(pp->env, right));
    pp_count_work(pp, (uint32_t)(spelling->size / sizeof(Token)), left.loc);

    uint32_t first = out->count;
    pp_lex_spelling(pp, left.loc, out);
    if (out->count > first)
        out->items[first].flags = left.flags & TOKEN_SPACE_BEFORE;
}

void pp_append_spellings(const Preprocessor *pp, TokenSpan tokens, Buffer *out)
{
    for (uint32_t i = 0; i < tokens.count; i++) {
        if (i && tokens.items[i].flags & TOKEN_SPACE_BEFORE)
            buffer_append_char(out, ' ');
        buffer_append_text(out, token_text(pp->env, tokens.items[i]));
    }
}

void pp_append_path_text(const Preprocessor *pp, Token string, Buffer *out)
{
    const char *text = atom_text(pp->env, string.atom);
    uint32_t closing_quote = atom_length(pp->env, string.atom) - 1;
    for (uint32_t i = 1; i < closing_quote; i++) {
        i += text[i] == '\\' && (text[i + 1] == '\\' || text[i + 1] == '"');
        buffer_append_char(out, text[i]);
    }
}
