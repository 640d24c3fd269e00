// Looks up states and their words.
#include "ir/effect_states.h"

#include "base/text.h"

typedef enum WordSet {
    WORDS_NONE,
    WORDS_DEPTH,
    WORDS_FILL,
    WORDS_SHADE,
    WORDS_BLEND,
    WORDS_CULL,
    WORDS_COMPARE,
    WORDS_FOG,
    WORDS_STENCIL,
    WORDS_WRAP,
    WORDS_MATERIAL,
    WORDS_WEIGHTS,
    WORDS_PLANES,
    WORDS_EDGE,
    WORDS_MONITOR,
    WORDS_CHANNELS,
    WORDS_BLEND_OP,
    WORDS_DEGREE,
    WORDS_STAGE_OP,
    WORDS_ARGUMENT,
    WORDS_COORDINATES,
    WORDS_TRANSFORM,
    WORDS_FORMAT,
    WORDS_LIGHT,
    WORDS_ADDRESS,
    WORDS_FILTER,
} WordSet;

static const StateInfo states[] = {
#define STATE(name, value, words, indices)                                                         \
    {name, STATE_##value, WORDS_##words, STATE_INDICES_##indices},
#include "ir/effect_states.def"
#undef STATE
};

static const struct {
    char text[28];
    WordSet set;
    uint32_t value;
} words[] = {
#define WORD(set, text, value) {text, WORDS_##set, value},
#include "ir/effect_words.def"
#undef WORD
};

const StateInfo *effect_find_state(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (text_equal_ignoring_case(states[i].name, name))
            return &states[i];
    }
    return NULL;
}

const StateInfo *effect_state_at(uint32_t number)
{
    return number < COUNT_OF(states) ? &states[number] : NULL;
}

uint32_t effect_state_number(const StateInfo *state)
{
    return (uint32_t)(state - states);
}

bool effect_find_word(const StateInfo *state, const char *word, uint32_t *value)
{
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        bool applies = words[i].set == state->words || words[i].set == WORDS_NONE;
        if (applies && text_equal_ignoring_case(words[i].text, word)) {
            *value = words[i].value;
            return true;
        }
    }
    return false;
}

const char *effect_word_for(const StateInfo *state, uint32_t value)
{
    for (size_t i = 0; i < COUNT_OF(words) && state->words != WORDS_NONE; i++) {
        if (words[i].set == state->words && words[i].value == value)
            return words[i].text;
    }
    return NULL;
}
