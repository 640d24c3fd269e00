// The hash function of all tables: one multiplication for each word.
#ifndef REFRACT_BASE_HASH_H
#define REFRACT_BASE_HASH_H

#include "base/common.h"

#define HASH_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static inline uint64_t hash_add(uint64_t state, uint64_t word)
{
    // A product's low bits ignore the high bits of its factors, so those are folded down first.
    state ^= word;
    return (state ^ state >> 32) * HASH_GOLDEN_RATIO;
}

static inline uint32_t hash_finish(uint64_t state)
{
    return (uint32_t)(state >> 32);
}

#endif
