// What the files that describe an effect share.
#ifndef REFRACT_FRONT_IRGEN_EFFECT_H
#define REFRACT_FRONT_IRGEN_EFFECT_H

#include "front/irgen/generator.h"
#include "ir/effect.h"

typedef struct EffectBuilder {
    Env *env;
    AstUnit *unit;
    Effect *effect;
    Generator constants;  // Evaluates default values and constant states.
    uint32_t *parameters; // By the index of a global: one more than that of its parameter.
    Map names;            // Of the parameters.
    Map shaders;          // From a function without uniform parameters, and a profile.
} EffectBuilder;

typedef VEC(const AstExpr *) ExprVec;

// Which of the scalars of a value a state takes, and as what.
typedef struct Numbers {
    IrType scalar;
    uint32_t count;
    uint32_t first;
} Numbers;

// effect.c

// The parameter that the expression names, or NULL. It must have been described already.
const EffectParameter *irgen_effect_parameter(const EffectBuilder *builder, const AstExpr *expr);
// Appends the scalars of a constant, converted to `scalar` unless that is IR_VOID.
void irgen_effect_words(EffectBuilder *builder, IrRef constant, IrType scalar, U32Vec *words);

// effect_states.c

EffectStates irgen_effect_states(EffectBuilder *builder, const AstStateBlock *block,
                                 bool is_sampler);
// Gives the shader that initialises a variable, or NULL for none.
const EffectProgram *irgen_effect_shader_value(EffectBuilder *builder, const AstStateValue *value,
                                               EffectKind kind);

// effect_programs.c. Both return NULL after an error.

const EffectProgram *irgen_effect_shader(EffectBuilder *builder, const AstStateValue *value,
                                         Stage stage);
// A single scalar in `items` is repeated, and zeros follow the last of several.
const EffectProgram *irgen_effect_expression(EffectBuilder *builder, const ExprVec *items,
                                             Numbers numbers);

#endif
