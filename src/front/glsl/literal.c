// Numbers, with the types that their suffixes give them.
#include <string.h>

#include "base/number.h"
#include "front/glsl/parser.h"

typedef struct Suffix {
    char text[3];
    uint8_t scalar;
    uint8_t feature;
} Suffix;

static const Suffix suffixes[] = {
    {"", AST_INT, FEATURE_CORE},         {"u", AST_UINT, FEATURE_MODERN_TYPES},
    {"l", AST_INT64, FEATURE_INT64},     {"ul", AST_UINT64, FEATURE_INT64},
    {"s", AST_INT16, FEATURE_INT16},     {"us", AST_UINT16, FEATURE_INT16},
    {"", AST_FLOAT, FEATURE_CORE},       {"f", AST_FLOAT, FEATURE_CORE},
    {"lf", AST_DOUBLE, FEATURE_DOUBLES}, {"hf", AST_FLOAT16, FEATURE_FLOAT16},
};

AstExpr *glsl_literal(Parser *p, AstScalar scalar, int64_t value, SourceLoc loc)
{
    AstExpr *literal = glsl_node(p, EXPR_LITERAL, loc, ast_type_scalar(p->unit, scalar));
    if (ast_scalar_is_float(scalar))
        literal->real = (double)value;
    else
        literal->integer = (uint64_t)value;
    return literal;
}

// AST_SCALAR_COUNT if there is no such suffix.
static AstScalar read_suffix(Parser *p, Token token, const char *suffix, bool is_float)
{
    for (const Suffix *row = suffixes; row < suffixes + COUNT_OF(suffixes); row++) {
        if (ast_scalar_is_float(row->scalar) == is_float &&
            text_equal_ignoring_case(row->text, suffix)) {
            glsl_need(p, row->feature, token.loc, text_of(p, token.atom));
            return row->scalar;
        }
    }
    diag_error(p->env, token.loc, DIAG_SYNTAX, "'%s' is not a number", text_of(p, token.atom));
    return AST_SCALAR_COUNT;
}

// The bits are kept as written, so 0xffffffff is the int -1.
static AstExpr *parse_integer(Parser *p, Token token, const char *digits, uint32_t base)
{
    uint64_t value = 0;
    bool overflows = false;
    for (; digit_value(*digits) < base; digits++) {
        overflows |= value > (UINT64_MAX - digit_value(*digits)) / base;
        value = value * base + digit_value(*digits);
    }
    AstScalar scalar = read_suffix(p, token, digits, false);
    if (scalar == AST_SCALAR_COUNT)
        return glsl_poison(p, token.loc);
    uint64_t sign = (uint64_t)1 << (ast_scalars[scalar].bits - 1);
    if (overflows || value / 2 >= sign)
        diag_error(p->env, token.loc, DIAG_SYNTAX, "'%s' does not fit in %u bits",
                   text_of(p, token.atom), ast_scalars[scalar].bits);
    if (ast_scalar_class(scalar) == AST_CLASS_SIGNED)
        value = (value ^ sign) - sign;
    return glsl_literal(p, scalar, (int64_t)value, token.loc);
}

AstExpr *glsl_parse_number(Parser *p, Token token)
{
    const char *text = text_of(p, token.atom);
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X') && digit_value(text[2]) < 16)
        return parse_integer(p, token, text + 2, 16);
    char after_digits = text[strspn(text, "0123456789")];
    if (after_digits != '.' && after_digits != 'e' && after_digits != 'E')
        return parse_integer(p, token, text, text[0] == '0' ? 8 : 10);
    double value;
    size_t length = float_parse(text, atom_length(p->env, token.atom), &value);
    AstScalar scalar = read_suffix(p, token, text + length, true);
    if (scalar == AST_SCALAR_COUNT)
        return glsl_poison(p, token.loc);
    AstExpr *literal = glsl_literal(p, scalar, 0, token.loc);
    literal->real = value;
    return literal;
}
