// Making and reading constants. They are interned, so equal constants have equal references.
#ifndef REFRACT_IR_CONSTANT_H
#define REFRACT_IR_CONSTANT_H

#include "ir/ir.h"

// A scalar or vector from the bits of its components.
IrRef ir_const_from_bits(IrModule *module, IrType type, const uint64_t *bits);
// A matrix, array or struct from its constant parts.
IrRef ir_const_from_parts(IrModule *module, IrType type, const IrRef *parts);

// These convert the value to any numeric type, and give it to every component.
IrRef ir_const_int(IrModule *module, IrType type, int64_t value);
IrRef ir_const_float(IrModule *module, IrType type, double value);

IrRef ir_const_u32(IrModule *module, uint32_t value);
IrRef ir_const_bool(IrModule *module, bool value);

// Of any type.
IrRef ir_const_zero(IrModule *module, IrType type);
IrRef ir_undefined(IrModule *module, IrType type);

static inline bool ir_is_undefined(const IrModule *module, IrRef ref)
{
    return ir_is_constant(ref) && ir_constant(module, ref)->kind == IR_CONSTANT_UNDEFINED;
}

// A component of a scalar or vector constant.
static inline uint64_t ir_const_bits(const IrModule *module, IrRef constant, uint32_t component)
{
    return ir_constant(module, constant)->bits[component];
}

// The same, converted from its type.
int64_t ir_const_as_int(const IrModule *module, IrRef constant, uint32_t component);
double ir_const_as_float(const IrModule *module, IrRef constant, uint32_t component);

// A scalar integer as a literal index. One that is out of any range stays so.
uint32_t ir_const_as_index(const IrModule *module, IrRef constant);

// The read-only global that holds this constant, so that it can be indexed at run time.
IrRef ir_constant_table(IrModule *module, IrRef constant);

// A component, row, element or member of any kind of constant.
IrRef ir_const_part(IrModule *module, IrRef constant, uint32_t index);

// Whether `ref` is a scalar or vector constant with this value in every component.
bool ir_const_equals(const IrModule *module, IrRef ref, double value);

// Whether all components of a scalar or vector constant have the same bits.
bool ir_const_is_splat(const IrModule *module, IrRef constant);

// Whether `ref` is a constant of integers, each from `least` to `most`.
bool ir_const_lies_within(const IrModule *module, IrRef ref, int64_t least, int64_t most);

#endif
