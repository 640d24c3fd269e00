// Inline SPIR-V, from the attributes and types that spell it to ir/inline_spirv.h.
#ifndef REFRACT_FRONT_IRGEN_INLINE_SPIRV_H
#define REFRACT_FRONT_IRGEN_INLINE_SPIRV_H

#include "front/irgen/generator.h"

// The decorations that the compiler would otherwise choose itself.
enum {
    IRGEN_DECORATION_BUILTIN = 11,
    IRGEN_DECORATION_LOCATION = 30,
    IRGEN_DECORATION_OFFSET = 35,
};

// Notes the capabilities and extensions that these attributes ask for.
void irgen_read_requirements(Generator *gen, const AstAttribute *attributes);

IrType irgen_spirv_type(Generator *gen, const AstSpirvType *type);

// Adds a decoration or an execution mode to a list. Its operands are all of one kind.
void irgen_spirv_form(Generator *gen, const IrSpirvForm **list, uint32_t code,
                      AstExpr *const *operands, uint32_t count, IrSpirvOperandKind kind);
// It reads the requirements too.
const IrSpirvForm *irgen_spirv_decorations(Generator *gen, const AstAttribute *attributes);
// The one literal operand of a decoration in the list.
IrOptional irgen_decoration_number(const Generator *gen, const IrSpirvForm *list,
                                   uint32_t decoration);
// These three give the entry point execution modes.
void irgen_read_late_tests(Generator *gen, const AstAttribute *attributes);
void irgen_read_spirv_modes(Generator *gen, const AstAttribute *attributes);
void irgen_spirv_mode_call(Emitter *e, const AstExpr *call, IrSpirvOperandKind kind);

// Whether the variable lies in a storage class that the source chooses, or is an opaque descriptor.
bool irgen_has_own_storage(const AstVariable *variable);
// The global of such a variable.
IrRef irgen_own_storage(Generator *gen, const AstVariable *variable);

// What the address in a vk::BufferPointer points to.
IrRef irgen_device_pointer(Emitter *e, IrRef address, const AstType *type);

// The callee satisfies ast_is_inline_spirv.
IrRef irgen_spirv_call(Emitter *e, const AstExpr *call);

#endif
