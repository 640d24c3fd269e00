// The bit fields of tokens, for the encoder and the decoder alone.
#ifndef REFRACT_BACK_DXBC_TOKENS_H
#define REFRACT_BACK_DXBC_TOKENS_H

#include "back/dxbc/format.h"

#define TOKEN_EXTENDED 0x80000000u

enum {
    VERSION_MODEL_MASK = 0xff,
    VERSION_STAGE_SHIFT = 16,
    PROGRAM_TYPE_COUNT = 6,

    OPCODE_MASK = 0x7ff,
    OPCODE_LENGTH_SHIFT = 24,
    OPCODE_LENGTH_MASK = 0x7f,

    EXTENSION_KIND_MASK = 0x3f,
    EXTENSION_OFFSETS = 1,
    EXTENSION_DIMENSION = 2,
    EXTENSION_RETURN_TYPES = 3,
    EXTENSION_VALUE_SHIFT = 6,
    EXTENSION_OFFSET_SHIFT = 9,
    EXTENSION_DIMENSION_MASK = 0x1f,
    EXTENSION_STRIDE_SHIFT = 11,
    EXTENSION_STRIDE_MASK = 0xfff,

    OPERAND_ONE_COMPONENT = 1,
    OPERAND_FOUR_COMPONENTS = 2,
    OPERAND_MODE_SHIFT = 2,
    OPERAND_COMPONENTS_SHIFT = 4,
    OPERAND_FILE_SHIFT = 12,
    OPERAND_INDEX_COUNT_SHIFT = 20,
    OPERAND_INDEX_FORM_SHIFT = 22,
    OPERAND_INDEX_FORM_BITS = 3,

    INDEX_IMMEDIATE = 0,
    INDEX_RELATIVE = 2,
    INDEX_IMMEDIATE_PLUS_RELATIVE = 3,

    MODIFIER_EXTENSION = 1,
    MODIFIER_SHIFT = 6,
    MODIFIER_PRECISION_SHIFT = 14,
    MODIFIER_NON_UNIFORM = 1 << 17,
};

Stage dxbc_stage_of_program_type(uint32_t type);

// How many words of value follow an operand's token.
uint32_t dxbc_immediate_word_count(const DxbcOperand *operand);

#endif
