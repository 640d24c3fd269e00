// Inline SPIR-V: instructions, types, decorations and execution modes that the source spells by
// their numbers. Only targets with TARGET_HAS_INLINE_SPIRV get any of it.
//
// The compiler does not know what these mean, so it cannot check them, and keeps them in order.
#ifndef REFRACT_IR_INLINE_SPIRV_H
#define REFRACT_IR_INLINE_SPIRV_H

#include "base/vec.h"
#include "ir/type.h"

typedef enum IrSpirvOperandKind {
    IR_SPIRV_LITERAL,  // The bits of a scalar constant.
    IR_SPIRV_CONSTANT, // The id of a constant, or of the global of a specialisation constant.
    IR_SPIRV_TYPE,     // The id of an IrType.
    IR_SPIRV_TEXT,     // The characters of an atom.
} IrSpirvOperandKind;

typedef struct IrSpirvOperand {
    uint32_t kind; // IrSpirvOperandKind
    uint32_t value;
} IrSpirvOperand;

// A type's opcode, a decoration or an execution mode, with its operands. The last two form lists.
struct IrSpirvForm {
    const IrSpirvForm *next;
    uint32_t code;
    uint32_t count;
    const IrSpirvOperand *operands;
};

// What the source asks the module to declare, whether or not the code needs it.
typedef struct IrSpirvNeeds {
    U32Vec capabilities;
    U32Vec extensions; // Atoms.
} IrSpirvNeeds;

// The literal of SPIRV_OPERAND.
typedef enum IrSpirvPassing {
    IR_SPIRV_AS_LITERAL,    // The bits of a scalar, which must be constant once it is optimised.
    IR_SPIRV_AS_DESCRIPTOR, // A pointer to the descriptor behind a handle.
    IR_SPIRV_AS_SAMPLER,    // With the texture before it, one sampled image.
} IrSpirvPassing;

// Equal forms give one type. `size` is zero if the type cannot be in a buffer.
IrType ir_spirv_type(IrModule *module, const IrSpirvForm *form, uint32_t size, uint32_t alignment);

// Copies the form and its operands to the end of a list.
void ir_spirv_append(IrModule *module, const IrSpirvForm **list, const IrSpirvForm *form);

void ir_spirv_need_capability(IrModule *module, uint32_t capability);
void ir_spirv_need_extension(IrModule *module, Atom extension);

struct IrBuilder;

// `set` names a set of extended instructions, or is ATOM_NONE. An operand is a value, a pointer, a
// handle, a SPIRV_OPERAND, or a literal with the atom of a string.
IrRef ir_spirv_instruction(struct IrBuilder *b, uint32_t opcode, Atom set, IrType type,
                           const IrRef *operands, uint32_t count);

#endif
