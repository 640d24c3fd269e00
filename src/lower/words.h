// For targets that can declare a buffer only as an array of one type.
#ifndef REFRACT_LOWER_WORDS_H
#define REFRACT_LOWER_WORDS_H

#include "layout/program.h"

// Run it after lower_buffers. It leaves each BUFFER_LOAD, BUFFER_STORE and BUFFER_ATOMIC with an
// index, an offset of zero, and the type of one element of the array that the index counts in:
//
//   in a uniform buffer    f32x4
//   elsewhere              u32, or u16 for values of 16 bits
//   for an atomic          an integer of the value's size and signedness
void lower_words(IrFunction *fn, const ProgramLayout *layout);

// Whether a global is a constant buffer that a descriptor binds, so that arrays in it have strides
// of 16 bytes.
bool is_uniform_buffer(const IrModule *module, IrRef global);

#endif
