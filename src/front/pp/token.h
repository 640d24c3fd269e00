// Tokens, as the preprocessor hands them to a parser.
#ifndef REFRACT_FRONT_PP_TOKEN_H
#define REFRACT_FRONT_PP_TOKEN_H

#include "base/buffer.h"

typedef enum TokenKind {
    TOKEN_END,
    // These six carry their spelling in `atom`.
    TOKEN_IDENTIFIER, // Keywords too.
    // Unchecked, with its suffix: `1.5e-3f`, `0x1Fu`, `1.#INF`. A swizzle is not part of it:
    // `1.xxx` is `1` `.` `xxx`, and `1.0f.xx` is `1.0f` `.` `xx`.
    TOKEN_NUMBER,
    TOKEN_STRING,    // With its quotes and escapes.
    TOKEN_CHARACTER, // Likewise.
    TOKEN_OTHER,     // A stray character or an unclosed quote, not yet reported.
    // `#pragma pack_matrix`; the atom is `row_major` or `column_major`. It may stand anywhere.
    TOKEN_PACK_MATRIX,
    // GLSL's `#version` or `#extension`, which is known to be sound. The atom is the line, spaced
    // as in `#version 300 es` and `#extension NAME : enable`. It may stand anywhere.
    TOKEN_DIRECTIVE,
#define PUNCTUATOR(id, spelling) TOKEN_##id,
#include "front/pp/punctuators.def"
#undef PUNCTUATOR
    // The preprocessor's own kinds start here.
    TOKEN_KIND_COUNT
} TokenKind;

enum {
    TOKEN_SPACE_BEFORE = 1,
    TOKEN_NO_EXPAND = 2, // A macro's name inside its own expansion, or a built-in's value.
};

typedef struct Token {
    uint32_t kind : 8; // TokenKind
    uint32_t flags : 2;
    uint32_t atom : ATOM_BITS; // ATOM_NONE for punctuators.
    SourceLoc loc;
} Token;

// `items[count]` is a TOKEN_END.
typedef struct TokenList {
    const Token *items;
    uint32_t count;
} TokenList;

// The token as it was written; "end of file" for TOKEN_END.
const char *token_text(const Env *env, Token token);

// A punctuator's spelling, or words such as "identifier".
const char *token_kind_text(TokenKind kind);

// Appends what a string or character literal stands for: no quotes, and escapes resolved.
void token_append_unquoted(const Env *env, Token token, Buffer *out);

#endif
