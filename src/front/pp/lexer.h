// Cuts text into tokens (lexer.c), or passes over it without making any (skip.c).
//
// A token's location is its offset in the text. Tokens therefore do not depend on which compile
// reads the file, and can be kept for the next. The lexer reports nothing.
#ifndef REFRACT_FRONT_PP_LEXER_H
#define REFRACT_FRONT_PP_LEXER_H

#include "base/vec.h"
#include "front/pp/token.h"

typedef VEC(Token) TokenVec;

typedef struct Lexer {
    Env *env;
    const char *text;
    const char *end; // SOURCE_PADDING zero bytes follow.
    const char *cursor;
    const char *open_comment; // A comment that the text ends in.
    bool follows_dxc; // Blanks may follow a splice's backslash, and names may have more letters.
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
// Passes comments too. Returns whether there was any space.
bool lexer_skip_blanks(Lexer *lexer);

// Moves past the next directive's `#`. Returns false at the end of the text.
bool lexer_skip_to_directive(Lexer *lexer);

// Each returns the end of what starts at `at`, or `at` if that is not what it looks for.
const char *lexer_skip_splice(const Lexer *lexer, const char *at);
const char *lexer_skip_comment(Lexer *lexer, const char *at);
// Ends at the line's end if the quote is not closed.
const char *lexer_skip_quoted(const Lexer *lexer, const char *at, bool *is_closed);

#endif
