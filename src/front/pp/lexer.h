// Cuts text into tokens (lexer.c), or passes over it without making any (skip.c).
//
// A token's location is its offset in the text. The lexer reports nothing.
#ifndef REFRACT_FRONT_PP_LEXER_H
#define REFRACT_FRONT_PP_LEXER_H

#include "base/options.h"
#include "base/vec.h"
#include "front/ast/rules.h"
#include "front/pp/token.h"

typedef VEC(Token) TokenVec;

// Kinds of token that no parser sees.
enum {
    TOKEN_QUALIFIED_NAME = TOKEN_KIND_COUNT, // For fxc, `a::b` and `::a` are one name each.
    TOKEN_PARAMETER, // In a macro's body. The atom is the parameter's index.
    TOKEN_STRINGIFY, // Likewise, with `#` before it.
    TOKEN_CHARIZE,   // Likewise, with fxc's `#@`.
    TOKEN_PASTE,     // `##` in a macro's body.
    TOKEN_PRAGMA,    // For -P. The atom is the text after `#pragma`.
};

static inline bool token_is_name(Token token)
{
    return token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_QUALIFIED_NAME;
}

typedef struct Lexer {
    Env *env;
    const char *text;
    const char *end; // SOURCE_PADDING zero bytes follow.
    const char *cursor;
    const char *open_comment; // A comment that the text ends in.
    bool has_c_tokens;        // As in the rules.
    bool has_qualified_name;  // Among the tokens so far.
} Lexer;

Lexer lexer_start(Env *env, const char *text, size_t size);

typedef enum LexerStop {
    LEXER_AT_LINE_START,
    LEXER_AT_DIRECTIVE, // The cursor is past the `#`.
    LEXER_AT_END,
} LexerStop;

// Replaces `out` with the tokens of the next lines: few enough to stay in the processor's cache.
LexerStop lexer_read_run(Lexer *lexer, TokenVec *out);

// These work within one line, and never pass its end.
bool lexer_next(Lexer *lexer, Token *token);
void lexer_skip_line(Lexer *lexer);
// Takes no notice of comments.
void lexer_skip_raw_line(Lexer *lexer);
// Passes comments too. Returns whether there was any space.
bool lexer_skip_blanks(Lexer *lexer);

// In assembly a semicolon starts a comment. Returns a copy with blanks for those, and its padding.
const char *lexer_blank_semicolon_comments(Env *env, const char *text, size_t size);

// Moves past the next directive's `#`. Returns false at the end of the text.
bool lexer_skip_to_directive(Lexer *lexer);

// Each returns the end of what starts at `at`, or `at` if that is not what it looks for.
const char *lexer_skip_splice(const Lexer *lexer, const char *at);
const char *lexer_skip_comment(Lexer *lexer, const char *at);
// Ends at the line's end if the quote is not closed.
const char *lexer_skip_quoted(const Lexer *lexer, const char *at, bool *is_closed);

#endif
