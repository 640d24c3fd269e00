// The types of values, and constants.
//
// A regular matrix is a SPIR-V matrix whose columns are its rows, as with DXC. Any other matrix is
// an array of its rows.
#include "back/spirv/emitter.h"

enum {
    MAX_VECTOR_WIDTH = 4
};

IrType spirv_full_precision(IrType numeric)
{
    return ir_is_minimum_precision(numeric) ? ir_word_type(numeric) : numeric;
}

bool spirv_holds_size(SpirvEmitter *e, IrType type, uint32_t bits)
{
    type = ir_innermost_element(e->module, type);
    if (ir_is_numeric(type))
        return ir_bit_size(type) == bits;
    if (map_get(&e->structs_without_size, map_pair_key(type, bits)))
        return false;
    for (uint32_t i = 0; i < ir_part_count(e->module, type); i++) {
        if (spirv_holds_size(e, ir_part_type(e->module, type, i), bits))
            return true;
    }
    map_put(e->arena, &e->structs_without_size, map_pair_key(type, bits), true);
    return false;
}

static SpvId scalar_type(SpirvWriter *w, IrType scalar)
{
    if (scalar == IR_BOOL)
        return spirv_intern(w, SpvOpTypeBool, 0, NULL, 0);
    uint32_t bits = ir_bit_size(scalar);
    if (ir_is_float(scalar)) {
        if (bits != 32)
            spirv_require(w, bits == 16 ? SpvCapabilityFloat16 : SpvCapabilityFloat64);
        return spirv_intern(w, SpvOpTypeFloat, 0, &bits, 1);
    }
    if (bits != 32)
        spirv_require(w, bits == 8    ? SpvCapabilityInt8
                         : bits == 16 ? SpvCapabilityInt16
                                      : SpvCapabilityInt64);
    return spirv_intern(w, SpvOpTypeInt, 0, WORDS(bits, ir_is_signed(scalar)));
}

SpvId spirv_pointer_type(SpirvEmitter *e, SpvStorageClass storage, SpvId pointee)
{
    return spirv_intern(&e->out, SpvOpTypePointer, 0, WORDS(storage, pointee));
}

SpvId spirv_array_type(SpirvEmitter *e, SpvId element, uint32_t count)
{
    if (count == 0)
        return spirv_intern(&e->out, SpvOpTypeRuntimeArray, 0, &element, 1);
    SpvId length = spirv_constant(e, spirv_u32(e, count));
    return spirv_intern(&e->out, SpvOpTypeArray, 0, WORDS(element, length));
}

SpvId spirv_specialized_array_type(SpirvEmitter *e, SpvId element, IrRef length)
{
    return spirv_intern(&e->out, SpvOpTypeArray, 0,
                        WORDS(element, spirv_specialization_constant(e, length)));
}

static SpvId struct_type(SpirvEmitter *e, const IrCompoundType *type)
{
    SpvId *members = ARENA_ARRAY(e->arena, SpvId, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = spirv_type(e, type->members[i].type);
    SpvId id = spirv_declare(&e->out, SpvOpTypeStruct, 0, members, type->count);
    spirv_name(&e->out, id, atom_text(e->env, type->name));
    for (uint32_t i = 0; i < type->count; i++)
        spirv_write_text(&e->out, SECTION_NAMES, SpvOpMemberName, WORDS(id, i),
                         atom_text(e->env, type->members[i].name));
    return id;
}

static SpvId vector_type(SpirvEmitter *e, IrType type)
{
    if (ir_width(type) > MAX_VECTOR_WIDTH)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "a vector of %u components is not supported on Vulkan", ir_width(type));
    SpvId scalar = spirv_type(e, ir_scalar_of(type));
    return spirv_intern(&e->out, SpvOpTypeVector, 0, WORDS(scalar, ir_width(type)));
}

static SpvId declare_type(SpirvEmitter *e, IrType type)
{
    switch (ir_type_kind(e->module, type)) {
    case IR_TYPE_VOID:
        return spirv_intern(&e->out, SpvOpTypeVoid, 0, NULL, 0);
    case IR_TYPE_SCALAR:
        return scalar_type(&e->out, type);
    case IR_TYPE_VECTOR:
        return vector_type(e, type);
    case IR_TYPE_MATRIX: {
        SpvId row = spirv_type(e, ir_row_type(type));
        if (!ir_is_regular_matrix(type))
            return spirv_array_type(e, row, ir_rows(type));
        return spirv_intern(&e->out, SpvOpTypeMatrix, 0, WORDS(row, ir_rows(type)));
    }
    case IR_TYPE_ARRAY: {
        const IrCompoundType *array = ir_compound(e->module, type);
        return spirv_array_type(e, spirv_type(e, array->element), array->count);
    }
    case IR_TYPE_STRUCT:
        return struct_type(e, ir_compound(e->module, type));
    case IR_TYPE_SPIRV:
        return spirv_inline_type(e, type);
    case IR_TYPE_RAY_QUERY:
        spirv_require(&e->out, SpvCapabilityRayQueryKHR);
        return spirv_intern(&e->out, SpvOpTypeRayQueryKHR, 0, NULL, 0);
    default:
        diag_internal(e->env, e->out.loc, "SPIR-V: a pointer or a resource is used as a value");
    }
}

SpvId spirv_type(SpirvEmitter *e, IrType type)
{
    SpvId id = map_get(&e->types, type);
    if (!id) {
        id = declare_type(e, type);
        map_put(e->arena, &e->types, type, id);
    }
    return id;
}

// Constants

uint32_t spirv_literal_words(const SpirvEmitter *e, IrRef constant, uint32_t *words)
{
    IrType type = ir_constant(e->module, constant)->type;
    uint64_t bits = ir_is_signed(type) ? (uint64_t)ir_const_as_int(e->module, constant, 0)
                                       : ir_const_bits(e->module, constant, 0);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return ir_bit_size(type) == 64 ? 2 : 1;
}

static SpvId declare_constant(SpirvEmitter *e, IrRef ref)
{
    IrConstant constant = *ir_constant(e->module, ref);
    SpvId type = spirv_type(e, constant.type);
    if (constant.kind == IR_CONSTANT_UNDEFINED && ir_is_scalar_or_vector(constant.type))
        return spirv_constant(e, ir_const_zero(e->module, constant.type));
    if (ir_is_spirv_type(e->module, constant.type))
        return spirv_intern(&e->out, SpvOpUndef, type, NULL, 0);
    if ((constant.kind == IR_CONSTANT_UNDEFINED || constant.kind == IR_CONSTANT_ZERO) &&
        !ir_holds_handles(e->module, constant.type))
        return spirv_intern(&e->out, SpvOpConstantNull, type, NULL, 0);
    if (constant.type == IR_BOOL)
        return spirv_intern(&e->out, constant.bits[0] ? SpvOpConstantTrue : SpvOpConstantFalse,
                            type, NULL, 0);
    if (ir_is_scalar(constant.type)) {
        uint32_t words[2];
        uint32_t count = spirv_literal_words(e, ref, words);
        return spirv_intern(&e->out, SpvOpConstant, type, words, count);
    }
    uint32_t count = ir_part_count(e->module, constant.type);
    SpvId *parts = ARENA_ARRAY(e->arena, SpvId, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = spirv_constant(e, ir_const_part(e->module, ref, i));
    return spirv_intern(&e->out, SpvOpConstantComposite, type, parts, count);
}

SpvId spirv_constant(SpirvEmitter *e, IrRef constant)
{
    SpvId id = map_get(&e->constants, constant);
    if (!id) {
        id = declare_constant(e, constant);
        map_put(e->arena, &e->constants, constant, id);
    }
    return id;
}

SpvId spirv_specialization_constant(SpirvEmitter *e, IrRef ref)
{
    SpvId id = map_get(&e->constants, ref);
    if (id)
        return id;
    const IrGlobal *global = ir_global(e->module, ref);
    if (!ir_is_scalar(global->type))
        diag_fatal(e->env, global->loc, DIAG_UNSUPPORTED,
                   "a specialisation constant must be a scalar");
    IrRef value = global->initializer;
    if (value == IR_NONE || ir_is_undefined(e->module, value))
        value = ir_const_zero(e->module, global->type);

    SpvId type = spirv_type(e, global->type);
    uint32_t words[2];
    uint32_t count = spirv_literal_words(e, value, words);
    if (global->type == IR_BOOL)
        id = spirv_declare(&e->out, words[0] ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, type,
                           NULL, 0);
    else
        id = spirv_declare(&e->out, SpvOpSpecConstant, type, words, count);
    spirv_decorate_with(&e->out, id, SpvDecorationSpecId, global->constant_id.value);
    spirv_name(&e->out, id, atom_text(e->env, global->name));
    map_put(e->arena, &e->constants, ref, id);
    return id;
}
