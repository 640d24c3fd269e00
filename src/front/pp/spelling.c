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

// fxc joins only what stands side by side in a file, or comes from one paste.
static bool has_space_between(const Preprocessor *pp, Token left, Token right)
{
    if (pp->rules->has_c_macros || left.loc == right.loc)
        return right.flags & TOKEN_SPACE_BEFORE;
    bool is_computed = (left.flags | right.flags) & TOKEN_NO_EXPAND;
    return is_computed || source_is_in_expansion(left.loc) ||
           right.loc - left.loc != strlen(token_text(pp->env, left));
}

Token pp_stringify(Preprocessor *pp, TokenSpan tokens, char quote, SourceLoc loc)
{
    Buffer *spelling = start_spelling(pp);
    buffer_append_char(spelling, quote);
    for (uint32_t i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];
        if (i && has_space_between(pp, tokens.items[i - 1], token))
            buffer_append_char(spelling, ' ');
        const char *text = token_text(pp->env, token);
        if (strchr(text, '"') || (token.kind == TOKEN_CHARACTER && pp->rules->has_c_macros))
            append_escaped(spelling, text);
        else
            buffer_append_text(spelling, text);
    }
    // A stray backslash at the end would take the quote away, so it is dropped.
    size_t backslashes = 0;
    while (spelling->data[spelling->size - 1 - backslashes] == '\\')
        backslashes++;
    spelling->size -= backslashes % 2;
    buffer_append_char(spelling, quote);
    pp_count_work(pp, (uint32_t)(spelling->size / sizeof(Token)), loc);
    return finish_spelling(pp, quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER, loc);
}

void pp_lex_spelling(Preprocessor *pp, SourceLoc loc, TokenVec *out)
{
    memset(buffer_reserve(&pp->spelling, SOURCE_PADDING), 0, SOURCE_PADDING);
    Lexer lexer = lexer_start(pp->env, pp->spelling.data, pp->spelling.size);
    for (Token token; lexer_next(&lexer, &token);) {
        token.loc = loc;
        VEC_PUSH(pp->arena, out, token);
    }
    pp->has_qualified_name |= lexer.has_qualified_name;
}

static void append_name_parts(Preprocessor *pp, Token name, TokenVec *out)
{
    const char *text = atom_text(pp->env, name.atom);
    for (const char *at = text, *end; *at; at = end) {
        Token part = {.kind = TOKEN_COLON_COLON, .flags = at == text ? name.flags : 0};
        // A pasted name has no text of its own to point into.
        part.loc = name.loc + (source_is_in_expansion(name.loc) ? 0 : (SourceLoc)(at - text));
        end = *at == ':' ? at + strlen("::") : strchr(at, ':');
        end = end ? end : text + atom_length(pp->env, name.atom);
        if (*at != ':') {
            part.kind = is_digit(*at) ? TOKEN_NUMBER : TOKEN_IDENTIFIER;
            part.atom = atom_intern(pp->env, at, (size_t)(end - at));
        }
        VEC_PUSH(pp->arena, out, part);
    }
}

void pp_split_qualified_names(Preprocessor *pp, TokenVec *tokens)
{
    TokenVec split = {0};
    VEC_RESERVE(pp->arena, &split, tokens->capacity);
    // With this at the end, the search need not count.
    VEC_PUSH(pp->arena, tokens, (Token){.kind = TOKEN_QUALIFIED_NAME});
    const Token *last = &VEC_LAST(tokens);
    for (const Token *plain = tokens->items, *name; plain <= last; plain = name + 1) {
        for (name = plain; name->kind != TOKEN_QUALIFIED_NAME;)
            name++;
        pp_append_tokens(pp, &split, plain, (uint32_t)(name - plain));
        append_name_parts(pp, *name, &split);
    }
    *tokens = split;
}

// Two that spell no single token stay two, as in fxc: `object.##member` is common in old code.
void pp_paste(Preprocessor *pp, TokenVec *out, Token right, SourceLoc body_loc)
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
    if (out->count > first && out->items[first].kind == TOKEN_QUALIFIED_NAME)
        out->items[first].loc = body_loc;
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
