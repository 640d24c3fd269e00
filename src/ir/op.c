// The table of ops.def.
#include "ir/op.h"

#include "ir/type.h"

// The words of the table's columns.
enum {
    LIST = IR_OPERAND_LIST,
    SLOTS = IR_SLOT_COUNT,

    PER_COMPONENT = IR_TRAIT_PER_COMPONENT,
    COMMUTES = IR_TRAIT_COMMUTES,
    OPENS = IR_TRAIT_OPENS,
    TERMINATES = IR_TRAIT_TERMINATES,

    SCALARS_ANY = 0,
    SCALARS_BOOLS = IR_BOOLS,
    SCALARS_BITS = IR_BOOLS | IR_INTEGERS,
    SCALARS_INTEGERS = IR_INTEGERS,
    SCALARS_FLOATS = IR_FLOATS,
    SCALARS_NUMBERS = IR_NUMBERS,
};

const IrOpInfo ir_op_info[OP_COUNT] = {
#define OP(id, text, operands, result, types, effect, traits)                                      \
    {text, operands, IR_RESULT_##result, IR_EFFECT_##effect, traits, SCALARS_##types},
#include "ir/ops.def"
#undef OP
};
