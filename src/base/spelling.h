// "Did you mean": picks the known word that is closest to a misspelt one.
#ifndef REFRACT_BASE_SPELLING_H
#define REFRACT_BASE_SPELLING_H

#include "base/arena.h"

// Start with `Suggestion suggestion = {.typed = word}`.
typedef struct Suggestion {
    const char *typed;
    const char *best; // NULL while no word is close enough.
    uint32_t distance;
} Suggestion;

// The result does not depend on the order of the offers.
void suggestion_offer(Suggestion *suggestion, const char *word);
// The end of a message: "; did you mean 'best'?", or nothing.
const char *suggestion_hint(Arena *arena, const Suggestion *suggestion);

#endif
