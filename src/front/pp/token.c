// The spellings of tokens.
#include "front/pp/token.h"

#include "base/atom.h"
#include "base/number.h"

static const char kind_texts[TOKEN_KIND_COUNT][20] = {
    [TOKEN_END] = "end of file",     [TOKEN_IDENTIFIER] = "identifier",
    [TOKEN_NUMBER] = "number",       [TOKEN_STRING] = "string",
    [TOKEN_CHARACTER] = "character", [TOKEN_OTHER] = "stray character",
    [TOKEN_DIRECTIVE] = "directive", [TOKEN_PACK_MATRIX] = "#pragma pack_matrix",
// NOLINTNEXTLINE(bugprone-macro-parentheses): a string that initialises an array takes none
#define PUNCTUATOR(id, spelling) [TOKEN_##id] = spelling,
#include "front/pp/punctuators.def"
#undef PUNCTUATOR
};

const char *token_kind_text(TokenKind kind)
{
    return kind_texts[kind];
}

const char *token_text(const Env *env, Token token)
{
    return token.atom ? atom_text(env, token.atom) : token_kind_text(token.kind);
}

// `*at` is past the backslash, and is moved past the escape.
static char read_escape(const char **at)
{
    static const char pairs[][2] = {{'a', '\a'}, {'b', '\b'}, {'f', '\f'}, {'n', '\n'},
                                    {'r', '\r'}, {'t', '\t'}, {'v', '\v'}};
    bool is_hex = **at == 'x' && digit_value((*at)[1]) < 16;
    uint32_t base = is_hex ? 16 : 8;
    *at += is_hex;
    if (digit_value(**at) < base) {
        uint32_t value = 0;
        for (int i = 0; i < (is_hex ? 2 : 3) && digit_value(**at) < base; i++)
            value = value * base + digit_value(*(*at)++);
        return (char)value;
    }
    char letter = *(*at)++;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (pairs[i][0] == letter)
            return pairs[i][1];
    }
    return letter;
}

void token_append_unquoted(const Env *env, Token token, Buffer *out)
{
    const char *at = atom_text(env, token.atom);
    const char *closing_quote = at + atom_length(env, token.atom) - 1;
    for (at++; at < closing_quote;) {
        char c = *at++;
        if (c == '\\')
            c = read_escape(&at);
        buffer_append_char(out, c);
    }
}
