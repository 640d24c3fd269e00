// Characters and plain text. Only ASCII has classes and case, whatever the locale is.
#ifndef REFRACT_BASE_TEXT_H
#define REFRACT_BASE_TEXT_H

#include "base/vec.h"

typedef VEC(const char *) TextVec;

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (uint8_t)((c | ('a' - 'A')) - 'a') <= 'z' - 'a';
}

static inline bool is_identifier_start(char c)
{
    return is_letter(c) || c == '_';
}

static inline bool is_identifier_part(char c)
{
    return is_identifier_start(c) || is_digit(c);
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char to_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

// As semantics and attributes are compared.
bool text_equal_ignoring_case(const char *a, const char *b);
bool text_is_listed(const TextVec *list, const char *text);

#endif
