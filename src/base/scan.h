// Searches through source text, sixteen bytes at a time where the processor can.
// Every search stops at a zero byte, and source text is padded with those.
#ifndef REFRACT_BASE_SCAN_H
#define REFRACT_BASE_SCAN_H

#include "base/text.h"

// Passes one character, or both of a CR LF.
static inline const char *scan_past_line_end(const char *at)
{
    return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

#if defined(__SSE2__) && !defined(REFRACT_PORTABLE_SCAN)

#include <emmintrin.h>

enum {
    SCAN_WIDTH = sizeof(__m128i),
    SCAN_ALL_LANES = (1 << SCAN_WIDTH) - 1
};

static ALWAYS_INLINE __m128i scan_load(const char *text)
{
    return _mm_loadu_si128((const __m128i *)text);
}

static ALWAYS_INLINE __m128i scan_equal(__m128i bytes, char c)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c));
}

// There is only a signed comparison, so the range is moved to the bottom of the signed bytes.
static ALWAYS_INLINE __m128i scan_in_range(__m128i bytes, char first, char last)
{
    __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8((char)(INT8_MIN - first)));
    return _mm_cmpgt_epi8(_mm_set1_epi8((char)(INT8_MIN + last - first + 1)), moved);
}

static ALWAYS_INLINE const char *scan_identifier(const char *text)
{
    for (;; text += SCAN_WIDTH) {
        __m128i bytes = scan_load(text);
        __m128i letters = scan_in_range(_mm_or_si128(bytes, _mm_set1_epi8('a' - 'A')), 'a', 'z');
        __m128i others = _mm_or_si128(scan_in_range(bytes, '0', '9'), scan_equal(bytes, '_'));
        unsigned ends = _mm_movemask_epi8(_mm_or_si128(letters, others)) ^ SCAN_ALL_LANES;
        if (ends)
            return text + __builtin_ctz(ends);
    }
}

// Passes blanks and line ends.
static ALWAYS_INLINE const char *scan_white_space(const char *text)
{
    for (;; text += SCAN_WIDTH) {
        __m128i bytes = scan_load(text);
        __m128i white = _mm_or_si128(scan_in_range(bytes, '\t', '\r'), scan_equal(bytes, ' '));
        unsigned ends = _mm_movemask_epi8(white) ^ SCAN_ALL_LANES;
        if (ends)
            return text + __builtin_ctz(ends);
    }
}

// Finds the first of four characters, or a zero. Repeat a character to look for fewer.
static ALWAYS_INLINE const char *scan_find(const char *text, char a, char b, char c, char d)
{
    for (;; text += SCAN_WIDTH) {
        __m128i bytes = scan_load(text);
        __m128i hits = _mm_or_si128(scan_equal(bytes, a), scan_equal(bytes, b));
        hits = _mm_or_si128(hits, _mm_or_si128(scan_equal(bytes, c), scan_equal(bytes, d)));
        unsigned found = _mm_movemask_epi8(_mm_or_si128(hits, scan_equal(bytes, 0)));
        if (found)
            return text + __builtin_ctz(found);
    }
}

#else

static inline const char *scan_identifier(const char *text)
{
    while (is_identifier_part(*text))
        text++;
    return text;
}

static inline const char *scan_white_space(const char *text)
{
    while (is_blank(*text) || is_line_end(*text))
        text++;
    return text;
}

static inline const char *scan_find(const char *text, char a, char b, char c, char d)
{
    while (*text && *text != a && *text != b && *text != c && *text != d)
        text++;
    return text;
}

#endif

#endif
