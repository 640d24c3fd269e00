// The words of the text form, which the printer and the parser share.
#ifndef REFRACT_IR_SPELLING_H
#define REFRACT_IR_SPELLING_H

#include "ir/type.h"

typedef char IrWord[24];

// A word for each value of an enum, or for each bit of a set of flags.
typedef struct IrWords {
    const IrWord *words;
    uint32_t count;
} IrWords;

IrWords ir_scalar_words(void);
IrWords ir_space_words(void);
IrWords ir_resource_kind_words(void);
IrWords ir_dimension_words(void);
IrWords ir_resource_flag_words(void);
IrWords ir_inst_flag_words(void);

#endif
