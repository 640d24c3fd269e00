// Definitions that every file of the core needs.
#ifndef REFRACT_BASE_COMMON_H
#define REFRACT_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#else
#define PRINTF_LIKE(format_index, first_index)
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#endif

// An interned string; see atom.h. Equal texts have equal atoms.
typedef uint32_t Atom;
enum {
    ATOM_NONE = 0,
    ATOM_BITS = 22
};

// A place in the source; see source.h.
typedef uint32_t SourceLoc;
enum {
    LOC_NONE = 0
};

// Of buffers, registers and the binary formats alike.
enum {
    WORD_SIZE = 4,
    WORD_BITS = 32
};

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct Env Env;

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint32_t round_up_u32(uint32_t value, uint32_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
