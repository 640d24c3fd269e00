// The module's table of compound types, and queries that hold for all types.
#include "ir/ir.h"

uint32_t ir_bit_size(IrType numeric)
{
    switch (ir_scalar_of(numeric)) {
    case IR_I8:
    case IR_U8:
        return 8;
    case IR_I16:
    case IR_U16:
    case IR_F16:
        return 16;
    case IR_I64:
    case IR_U64:
    case IR_F64:
        return 64;
    default:
        return 32;
    }
}

IrType ir_integer_type(IrType numeric, bool is_signed)
{
    if (ir_is_minimum_precision(numeric) && !ir_is_float(numeric))
        return ir_with_scalar(numeric, is_signed ? IR_MIN_I16 : IR_MIN_U16);
    switch (ir_bit_size(numeric)) {
    case 8:
        return ir_with_scalar(numeric, is_signed ? IR_I8 : IR_U8);
    case 16:
        return ir_with_scalar(numeric, is_signed ? IR_I16 : IR_U16);
    case 64:
        return ir_with_scalar(numeric, is_signed ? IR_I64 : IR_U64);
    default:
        return ir_with_scalar(numeric, is_signed ? IR_I32 : IR_U32);
    }
}

static IrType add_type(IrModule *module, const IrCompoundType *compound)
{
    Arena *arena = module->env->arena;
    if (module->types.count == IR_COMPOUND_BIT - 1)
        diag_limit(module->env, LOC_NONE, "the shader has too many types");
    IrCompoundType *copy = arena_copy(arena, compound, sizeof(*compound));
    VEC_PUSH(arena, &module->types, copy);
    return IR_COMPOUND_BIT | (module->types.count - 1);
}

static IrType intern_type(IrModule *module, const IrCompoundType *compound)
{
    const IrResourceType *resource = &compound->resource;
    const uint32_t key[] = {compound->kind,    compound->count,       compound->element,
                            resource->kind,    resource->dimension,   resource->flags,
                            resource->element, resource->sample_count};
    uint32_t *slot = word_map_slot(module->env->arena, &module->type_index, key, COUNT_OF(key));
    if (!*slot)
        *slot = add_type(module, compound);
    return *slot;
}

IrType ir_array_type(IrModule *module, IrType element, uint32_t count)
{
    return intern_type(module, &(IrCompoundType){
                                   .kind = IR_TYPE_ARRAY,
                                   .count = count,
                                   .element = element,
                                   .holds_handles = ir_holds_handles(module, element),
                               });
}

IrType ir_struct_type(IrModule *module, Atom name, const IrMember *members, uint32_t count)
{
    IrCompoundType compound = {.kind = IR_TYPE_STRUCT, .count = count, .name = name};
    compound.struct_number = module->struct_count++;
    if (count)
        compound.members = arena_copy(module->env->arena, members, count * sizeof(*members));
    for (uint32_t i = 0; i < count; i++)
        compound.holds_handles |= ir_holds_handles(module, members[i].type);
    return add_type(module, &compound);
}

IrType ir_resource_type(IrModule *module, const IrResourceType *resource)
{
    IrCompoundType compound = {
        .kind = IR_TYPE_RESOURCE, .resource = *resource, .holds_handles = true};
    return intern_type(module, &compound);
}

IrType ir_ray_query_type(IrModule *module)
{
    return intern_type(module, &(IrCompoundType){.kind = IR_TYPE_RAY_QUERY, .holds_handles = true});
}

IrType ir_spirv_type(IrModule *module, const IrSpirvForm *form, uint32_t size, uint32_t alignment)
{
    Arena *arena = module->env->arena;
    U32Vec key = {0};
    const uint32_t head[] = {IR_TYPE_SPIRV, form->code, size, alignment};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        VEC_PUSH(arena, &key, head[i]);
    for (uint32_t i = 0; i < form->count; i++) {
        VEC_PUSH(arena, &key, form->operands[i].kind);
        VEC_PUSH(arena, &key, form->operands[i].value);
    }
    uint32_t *slot = word_map_slot(arena, &module->type_index, key.items, key.count);
    if (!*slot) {
        IrCompoundType compound = {.kind = IR_TYPE_SPIRV,
                                   .spirv_size = size,
                                   .spirv_alignment = alignment,
                                   .holds_handles = true};
        ir_spirv_append(module, &compound.spirv, form);
        *slot = add_type(module, &compound);
    }
    return *slot;
}

const IrCompoundType *ir_compound(const IrModule *module, IrType type)
{
    return module->types.items[type & (IR_COMPOUND_BIT - 1)];
}

const IrResourceType *ir_resource(const IrModule *module, IrType type)
{
    return &ir_compound(module, type)->resource;
}

IrTypeKind ir_type_kind(const IrModule *module, IrType type)
{
    if (type == IR_VOID)
        return IR_TYPE_VOID;
    if (ir_is_scalar_or_vector(type))
        return ir_is_scalar(type) ? IR_TYPE_SCALAR : IR_TYPE_VECTOR;
    if (ir_is_numeric(type))
        return IR_TYPE_MATRIX;
    return ir_is_pointer(type) ? IR_TYPE_POINTER : ir_compound(module, type)->kind;
}

bool ir_is_aggregate(const IrModule *module, IrType type)
{
    IrTypeKind kind = ir_type_kind(module, type);
    return kind == IR_TYPE_MATRIX || kind == IR_TYPE_ARRAY || kind == IR_TYPE_STRUCT;
}

bool ir_holds_handles(const IrModule *module, IrType type)
{
    return ir_is_compound(type) && ir_compound(module, type)->holds_handles;
}

bool ir_is_spirv_type(const IrModule *module, IrType type)
{
    return ir_is_compound(type) && ir_compound(module, type)->kind == IR_TYPE_SPIRV;
}

uint32_t ir_part_count(const IrModule *module, IrType type)
{
    if (ir_is_numeric(type))
        return ir_is_matrix(type) ? ir_rows(type) : ir_width(type);
    return ir_is_compound(type) ? ir_compound(module, type)->count : 0;
}

IrType ir_part_type(const IrModule *module, IrType type, uint32_t index)
{
    if (ir_is_numeric(type))
        return ir_is_matrix(type) ? ir_row_type(type) : ir_scalar_of(type);
    if (!ir_is_compound(type))
        return IR_VOID;
    const IrCompoundType *compound = ir_compound(module, type);
    if (compound->kind != IR_TYPE_STRUCT)
        return compound->element;
    return index < compound->count ? compound->members[index].type : IR_VOID;
}

IrType ir_innermost_element(const IrModule *module, IrType type)
{
    while (ir_type_kind(module, type) == IR_TYPE_ARRAY)
        type = ir_compound(module, type)->element;
    return type;
}

uint32_t ir_flat_length(const IrModule *module, IrType type)
{
    uint32_t length = 1;
    for (; ir_type_kind(module, type) == IR_TYPE_ARRAY; type = ir_compound(module, type)->element)
        length *= ir_compound(module, type)->count;
    return length;
}

IrType ir_with_element(IrModule *module, IrType type, IrType element)
{
    if (ir_type_kind(module, type) != IR_TYPE_ARRAY)
        return element;
    IrType inner = ir_with_element(module, ir_part_type(module, type, 0), element);
    return ir_array_type(module, inner, ir_part_count(module, type));
}

uint32_t ir_coordinate_count(const IrResourceType *texture)
{
    uint32_t layers = texture->flags & IR_RESOURCE_ARRAYED ? 1 : 0;
    switch (texture->dimension) {
    case IR_DIMENSION_2D:
    case IR_DIMENSION_SUBPASS:
        return 2 + layers;
    case IR_DIMENSION_3D:
    case IR_DIMENSION_CUBE:
        return 3 + layers;
    default:
        return 1 + layers;
    }
}
