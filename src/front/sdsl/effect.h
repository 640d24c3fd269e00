// The interpreter of effects, which are scripts that build a recipe from parameters.
#ifndef REFRACT_FRONT_SDSL_EFFECT_H
#define REFRACT_FRONT_SDSL_EFFECT_H

#include "front/sdsl/sdsl.h"

typedef struct EffectValue {
    const char *text; // A number, `true`, `false`, a name or a mix. NULL for null.
    Recipe *recipe;   // Instead of the text, for an element of a list.
} EffectValue;

typedef struct EffectLocal {
    Atom name;
    EffectValue value;
} EffectLocal;

typedef struct ActiveEffect ActiveEffect;

typedef struct Interpreter {
    Env *env;
    Sources *sources;
    const TextVec *parameters;
    const MacroSet *macros;
    const char *child; // What followed the dot in the request, until it has been found.
    const char *path;  // Of the slot being filled, with a dot before each part.
    const ActiveEffect *active;
    VEC(EffectLocal) locals;
    uint32_t first_local;
    uint32_t depth;
    uint32_t steps;
    bool is_discarded;

    const Token *at;
    SourceLoc base;
    bool is_live; // Otherwise the code is only being passed over.
} Interpreter;

// effect.c

// Searches the files that the mix has opened.
const Script *effect_find_opened(const Sources *sources, Atom name, bool is_effect,
                                 const Document **document);
// Runs the effect of this name on `recipe`. Returns false if there is none.
bool effect_apply(Interpreter *in, Atom name, Recipe *recipe);

// effect_value.c

_Noreturn void effect_fail(const Interpreter *in, const Token *token, const char *message);
bool effect_accept(Interpreter *in, TokenKind kind);
const Token *effect_expect(Interpreter *in, TokenKind kind);
void effect_descend(Interpreter *in);
Span effect_dotted_name(Interpreter *in);
// A local or a parameter. Returns false if it is neither, or has no value.
bool effect_look_up(Interpreter *in, Span name, EffectValue *value);
EffectValue effect_expression(Interpreter *in);
// In a list of generic arguments, where a name that means nothing else stands for itself.
const char *effect_argument(Interpreter *in);
bool effect_is_true(EffectValue value);

#endif
