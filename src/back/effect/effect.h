// The back end for fx_2_0 effects. docs/effects.md describes the format.
#ifndef REFRACT_BACK_EFFECT_EFFECT_H
#define REFRACT_BACK_EFFECT_EFFECT_H

#include "ir/effect.h"
#include "layout/program.h"

// Compiles an expression for the interpreter in an effect's runtime. Gives no bytes after an error.
Bytes effect_compile_preshader(IrModule *module, const ProgramLayout *layout);

// A shader that samples a texture object names a sampler `sampler+texture`. This adds those
// parameters, for a module that is optimised.
void effect_add_sampler_pairs(Effect *effect, const IrModule *module);

// Every program must have its code.
Bytes effect_write(const Effect *effect);

// These take any bytes. The second returns NULL, or what is wrong with them.
bool effect_is_binary(Bytes bytes);
const char *effect_list(Buffer *out, Bytes binary);

#endif
