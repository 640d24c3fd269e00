// The states of Direct3D 9 effects, and the words for their values. Case does not count in either.
#ifndef REFRACT_IR_EFFECT_STATES_H
#define REFRACT_IR_EFFECT_STATES_H

#include "base/common.h"

// What a state takes.
typedef enum StateValue {
    STATE_INT,
    STATE_COLOR, // An integer with a byte for each channel, or three or four floats.
    STATE_FLOAT,
    STATE_FLOAT3,
    STATE_FLOAT4,
    STATE_MATRIX,
    // These three fill any number of a shader's registers.
    STATE_FLOATS,
    STATE_INTS,
    STATE_BOOLS,
    STATE_VERTEX_SHADER,
    STATE_PIXEL_SHADER,
    STATE_TEXTURE,
    STATE_SAMPLER,
} StateValue;

// How many of a state there are, as in LightType[3].
enum {
    STATE_INDICES_ONE = 1,
    STATE_INDICES_STAGES = 8,
    STATE_INDICES_WORLDS = 256,
    STATE_INDICES_SAMPLERS = 261, // Those of vertex shaders start at 257.
    STATE_INDICES_ANY = UINT16_MAX,
};

typedef struct StateInfo {
    char name[27];
    uint8_t value; // StateValue
    uint8_t words; // Which set of words it knows.
    uint16_t index_count;
} StateInfo;

// Both return NULL if there is no such state.
const StateInfo *effect_find_state(const char *name);
const StateInfo *effect_state_at(uint32_t number);
uint32_t effect_state_number(const StateInfo *state);

static inline bool effect_is_sampler_state(const StateInfo *state)
{
    return state->index_count == STATE_INDICES_SAMPLERS && state->value != STATE_SAMPLER;
}

// Returns false if the state does not know the word.
bool effect_find_word(const StateInfo *state, const char *word, uint32_t *value);
// The state's own word for a value, or NULL.
const char *effect_word_for(const StateInfo *state, uint32_t value);

#endif
