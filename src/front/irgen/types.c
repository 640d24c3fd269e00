// Maps source types to IR types.
#include "front/irgen/bit_fields.h"
#include "front/irgen/declaration.h"
#include "front/irgen/inline_spirv.h"

static const IrType scalar_types[AST_SCALAR_COUNT] = {
    [AST_BOOL] = IR_BOOL,
    [AST_LITERAL_INT] = IR_I64,
    [AST_MIN12INT] = IR_MIN_I16,
    [AST_MIN16INT] = IR_MIN_I16,
    [AST_INT16] = IR_I16,
    [AST_MIN16UINT] = IR_MIN_U16,
    [AST_UINT16] = IR_U16,
    [AST_INT] = IR_I32,
    [AST_UINT] = IR_U32,
    [AST_INT64] = IR_I64,
    [AST_UINT64] = IR_U64,
    [AST_LITERAL_FLOAT] = IR_F64,
    [AST_MIN10FLOAT] = IR_MIN_F16,
    [AST_MIN16FLOAT] = IR_MIN_F16,
    [AST_FLOAT16] = IR_F16,
    [AST_NATIVE_MININT] = IR_I16,
    [AST_NATIVE_MINUINT] = IR_U16,
    [AST_NATIVE_MINFLOAT] = IR_F16,
    [AST_HALF] = IR_F32,
    [AST_INT8] = IR_I8,
    [AST_UINT8] = IR_U8,
    [AST_FLOAT] = IR_F32,
    [AST_DOUBLE] = IR_F64,
    [AST_NATIVE_MIN12INT] = IR_I16,
    [AST_NATIVE_MIN10FLOAT] = IR_F16,
    [AST_PACKED_INT8] = IR_U32,
    [AST_PACKED_UINT8] = IR_U32,
};

static const IrDimension dimensions[] = {
    [AST_DIM_NONE] = IR_DIMENSION_NONE, [AST_DIM_1D] = IR_DIMENSION_1D,
    [AST_DIM_2D] = IR_DIMENSION_2D,     [AST_DIM_3D] = IR_DIMENSION_3D,
    [AST_DIM_CUBE] = IR_DIMENSION_CUBE, [AST_DIM_BUFFER] = IR_DIMENSION_BUFFER,
};

IrDimension irgen_dimension(const AstType *object)
{
    return dimensions[object->object.dimension];
}

bool irgen_is_resource(const AstType *type)
{
    if (type->kind != AST_TYPE_OBJECT)
        return false;
    if (type->object.kind == AST_OBJECT_TEXTURE)
        return type->object.dimension != AST_DIM_NONE;
    return type->object.kind < AST_OBJECT_RAY_QUERY;
}

bool irgen_is_patch(const AstType *type)
{
    return ast_type_is_object(type, AST_OBJECT_INPUT_PATCH) ||
           ast_type_is_object(type, AST_OBJECT_OUTPUT_PATCH);
}

const AstType *irgen_stream_of(const AstType *type)
{
    if (!type->has_objects || type->leaf_count != 1)
        return NULL;
    const AstType *leaf = ast_type_leaf(type, 0);
    bool is_stream = ast_type_is_object(leaf, AST_OBJECT_POINT_STREAM) ||
                     ast_type_is_object(leaf, AST_OBJECT_LINE_STREAM) ||
                     ast_type_is_object(leaf, AST_OBJECT_TRIANGLE_STREAM);
    return is_stream ? leaf : NULL;
}

bool irgen_is_ray_query(const AstType *type)
{
    return ast_type_is_object(ast_type_innermost(type), AST_OBJECT_RAY_QUERY);
}

bool irgen_is_query_variable(const Generator *gen, const AstType *type)
{
    return irgen_is_ray_query(type) && !target_has(gen->env->options, TARGET_HAS_QUERY_HANDLES);
}

static uint32_t *slot_for(Generator *gen, U32Vec *table, const AstType *type)
{
    while (table->count <= type->id)
        VEC_PUSH(gen->env->arena, table, 0);
    return &table->items[type->id];
}

Atom irgen_type_name(Generator *gen, const AstType *type)
{
    type = ast_type_innermost(type->plain);
    Atom *name = slot_for(gen, &gen->type_names, type);
    if (*name == ATOM_NONE)
        *name = atom_from_text(gen->env, ast_type_name(gen->unit, type));
    return *name;
}

// A struct has the name of its scope in front, and other types are named alike everywhere.
static Atom type_alias_of(Generator *gen, const AstDecorations *decorations, const AstType *type)
{
    if (decorations->type_alias || type->kind != AST_TYPE_STRUCT)
        return decorations->type_alias;
    const AstStruct *record = type->record;
    if (record->name && !record->prefix)
        return ATOM_NONE;
    const char *name = record->name ? atom_text(gen->env, record->name) : "<unnamed>";
    return atom_from_text(
        gen->env, arena_format(gen->env->arena, "%s%s", atom_text(gen->env, record->prefix), name));
}

static IrMember describe_spelling(Generator *gen, const AstDecorations *decorations,
                                  const AstType *type)
{
    type = ast_type_innermost(type);
    return (IrMember){
        .row_major = type->is_row_major,
        .is_vector1 = type->kind == AST_TYPE_VECTOR && type->columns == 1,
        .is_below_16_bits = ast_type_is_numeric(type) &&
                            (type->scalar == AST_MIN10FLOAT || type->scalar == AST_MIN12INT),
        .is_called_minimum = ast_type_is_numeric(type) && ast_scalar_is_minimum(type->scalar),
        .leaf_count = type->leaf_count,
        .type_name = irgen_type_name(gen, type),
        .type_alias = type_alias_of(gen, decorations, type),
        .prefix = decorations->prefix,
        .linked_type = ast_link_name(gen->unit, type),
    };
}

IrMember *irgen_declaration(Generator *gen, const AstDecorations *decorations, const AstType *type)
{
    IrMember declaration = describe_spelling(gen, decorations, type);
    return arena_copy(gen->env->arena, &declaration, sizeof declaration);
}

IrMember irgen_member(Generator *gen, const AstVariable *variable, IrType type)
{
    const AstDecorations *decorations = variable->decorations;
    IrMember member = describe_spelling(gen, decorations, variable->type);
    member.name = variable->name;
    member.type = type;
    member.loc = variable->loc;
    member.is_base = variable->is_base;
    member.alignment = decorations->alignment;
    member.access = decorations->access;
    member.payload_access = decorations->payload_access;
    member.payload_mask = decorations->payload_mask;
    member.semantic = decorations->semantic.spelling;
    const AstAttribute *offset =
        ast_find_attribute(decorations->attributes, AST_ATTRIBUTE_VK_OFFSET);
    if (offset) {
        member.placement = IR_PLACED_BY_VK_OFFSET;
        member.offset = (uint32_t)offset->arguments[0].integer;
    }
    member.spirv_decorations = irgen_spirv_decorations(gen, decorations->attributes);
    IrOptional decorated =
        irgen_decoration_number(gen, member.spirv_decorations, IRGEN_DECORATION_OFFSET);
    if (decorated.is_given) {
        member.placement = IR_PLACED_BY_VK_OFFSET;
        member.offset = decorated.value;
    }
    return member;
}

uint32_t irgen_member_index(Generator *gen, const AstType *record_type, const AstVariable *field)
{
    const AstVariableVec *fields = &record_type->record->fields;
    if (ir_part_count(gen->module, irgen_type(gen, record_type)) == fields->count)
        return field->index;
    uint32_t count = 0;
    for (uint32_t i = 0; i <= field->index; i++)
        count += fields->items[i]->bit_offset == 0;
    return count - 1;
}

IrMember irgen_field(Generator *gen, const AstStruct *record, uint32_t index, IrType type)
{
    AstVariable *const *fields = record->fields.items + index;
    if (irgen_links_interface(gen, fields[0]->type))
        diag_error(gen->env, fields[0]->loc, DIAG_TYPE, "an interface cannot be a member");
    IrMember member = irgen_member(gen, fields[0], type);
    if (!fields[0]->bit_width)
        return member;
    uint32_t count = 1;
    while (index + count < record->fields.count && fields[count]->bit_offset != 0)
        count++;
    IrBitField *parts = ARENA_ARRAY(gen->env->arena, IrBitField, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (IrBitField){fields[i]->name, irgen_type(gen, fields[i]->type),
                                fields[i]->bit_offset, fields[i]->bit_width};
    member.bit_fields = parts;
    member.bit_field_count = count;
    return member;
}

IrType irgen_struct(Generator *gen, const AstStruct *record, const IrMember *members,
                    uint32_t count)
{
    IrType type = ir_struct_type(gen->module, record->name, members, count);
    VEC_LAST(&gen->module->types)->prefix = record->prefix;
    VEC_LAST(&gen->module->types)->is_class = record->is_class;
    Atom *interfaces = ARENA_ARRAY(gen->env->arena, Atom, record->interfaces.count);
    for (uint32_t i = 0; i < record->interfaces.count; i++)
        interfaces[i] = irgen_record_name(gen, record->interfaces.items[i]->record);
    VEC_LAST(&gen->module->types)->interfaces = interfaces;
    VEC_LAST(&gen->module->types)->interface_count = record->interfaces.count;
    return type;
}

static IrType struct_type(Generator *gen, const AstStruct *record)
{
    // Done first, so that the scratch memory below is released in order.
    for (uint32_t i = 0; i < record->fields.count; i++)
        irgen_type(gen, record->fields.items[i]->type);

    ArenaMark mark = arena_mark(gen->env->scratch);
    IrMember *members = arena_alloc(gen->env->scratch, record->fields.count * sizeof(*members));
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        const AstVariable *field = record->fields.items[i];
        if (field->bit_offset == 0)
            members[count++] = irgen_field(gen, record, i, irgen_storage_type(gen, field));
    }
    if (record->is_ray_payload && gen->is_unit_complete && irgen_keeps_payload_access(gen)) {
        irgen_check_payload_struct(gen, record);
        for (uint32_t i = 0; i < count; i++)
            members[i].has_payload_mask = true;
    }
    IrType type = irgen_struct(gen, record, members, count);
    arena_release(gen->env->scratch, mark);
    return type;
}

const AstType *irgen_texel_type(Generator *gen, const AstType *texture)
{
    const AstType *element = texture->element;
    if (!element || element->leaf_count == 0)
        return ast_type_vector(gen->unit, AST_FLOAT, AST_MAX_DIMENSION);
    if (element->kind <= AST_TYPE_VECTOR)
        return element->plain;
    return ast_type_scalar_or_vector(gen->unit, ast_type_leaf(element, 0)->scalar,
                                     min_u32(element->leaf_count, AST_MAX_DIMENSION));
}

static uint32_t resource_flags(AstObject object)
{
    return (object.is_writable ? IR_RESOURCE_WRITABLE : 0) |
           (object.is_arrayed ? IR_RESOURCE_ARRAYED : 0) |
           (object.is_multisampled ? IR_RESOURCE_MULTISAMPLED : 0) |
           (object.is_ordered ? IR_RESOURCE_RASTERIZER_ORDERED : 0) |
           (object.kind == AST_OBJECT_COMPARISON_SAMPLER ? IR_RESOURCE_COMPARISON : 0) |
           (object.kind == AST_OBJECT_APPEND_BUFFER ? IR_RESOURCE_APPEND : 0) |
           (object.kind == AST_OBJECT_CONSUME_BUFFER ? IR_RESOURCE_CONSUME : 0);
}

static IrResourceKind resource_kind(AstObject object)
{
    switch ((AstObjectKind)object.kind) {
    case AST_OBJECT_STRUCTURED_BUFFER:
    case AST_OBJECT_APPEND_BUFFER:
    case AST_OBJECT_CONSUME_BUFFER:
        return IR_RESOURCE_STRUCTURED_BUFFER;
    case AST_OBJECT_BYTE_BUFFER:
        return IR_RESOURCE_RAW_BUFFER;
    case AST_OBJECT_CONSTANT_BUFFER:
        return IR_RESOURCE_CONSTANT_BUFFER;
    case AST_OBJECT_TEXTURE_BUFFER:
        return IR_RESOURCE_TEXTURE_BUFFER;
    case AST_OBJECT_SAMPLER:
    case AST_OBJECT_COMPARISON_SAMPLER:
        return IR_RESOURCE_SAMPLER;
    case AST_OBJECT_ACCELERATION_STRUCTURE:
        return IR_RESOURCE_ACCELERATION_STRUCTURE;
    default:
        return object.is_combined ? IR_RESOURCE_COMBINED_TEXTURE : IR_RESOURCE_TEXTURE;
    }
}

// Samplers of all dimensions are one type, since they convert to each other.
static IrType resource_type(Generator *gen, const AstType *type)
{
    IrResourceType resource = {
        .kind = resource_kind(type->object),
        .flags = resource_flags(type->object),
    };
    if (type->object.kind == AST_OBJECT_STORAGE_BLOCK) {
        resource.kind = IR_RESOURCE_RAW_BUFFER;
        if (irgen_has_typed_blocks(gen)) {
            resource.kind = IR_RESOURCE_STRUCTURED_BUFFER;
            resource.flags |= IR_RESOURCE_BLOCK;
            resource.element = irgen_type(gen, type->element);
        }
    } else if (resource.kind == IR_RESOURCE_TEXTURE ||
               resource.kind == IR_RESOURCE_COMBINED_TEXTURE) {
        bool is_subpass = type->object.kind == AST_OBJECT_SUBPASS_INPUT;
        resource.dimension = is_subpass ? IR_DIMENSION_SUBPASS : irgen_dimension(type);
        resource.element = irgen_type(gen, irgen_texel_type(gen, type));
        resource.sample_count = type->object.is_multisampled ? type->count : 0;
        if (type->object.kind == AST_OBJECT_FEEDBACK_TEXTURE)
            resource.flags |=
                IR_RESOURCE_FEEDBACK | (type->count ? IR_RESOURCE_FEEDBACK_REGIONS : 0);
    } else if (type->element) {
        resource.element = irgen_type(gen, type->element);
    }
    return ir_resource_type(gen->module, &resource);
}

// A stream is its number, and so may a ray query be. Strings and the objects of effects are numbers
// that mean nothing.
static IrType object_type(Generator *gen, const AstType *type)
{
    if (irgen_is_resource(type))
        return resource_type(gen, type);
    if (type->spirv)
        return irgen_spirv_type(gen, type->spirv);
    if (type->object.kind == AST_OBJECT_BUFFER_POINTER)
        return IR_U64;
    if (irgen_is_patch(type))
        return ir_array_type(gen->module, irgen_type(gen, type->element), type->count);
    return irgen_is_query_variable(gen, type) ? ir_ray_query_type(gen->module) : IR_U32;
}

static IrType compound_type(Generator *gen, const AstType *type)
{
    if (type->kind == AST_TYPE_ARRAY)
        return ir_array_type(gen->module, irgen_type(gen, type->element), type->count);
    if (irgen_links_interface(gen, type))
        return ir_resource_type(gen->module, &(IrResourceType){.kind = IR_RESOURCE_INTERFACE});
    return type->kind == AST_TYPE_STRUCT ? struct_type(gen, type->record) : object_type(gen, type);
}

IrType irgen_type(Generator *gen, const AstType *type)
{
    switch ((AstTypeKind)type->kind) {
    case AST_TYPE_SCALAR:
        return scalar_types[type->scalar];
    case AST_TYPE_VECTOR:
        if (type->columns > IR_MAX_WIDTH)
            diag_fatal(gen->env, LOC_NONE, DIAG_UNSUPPORTED,
                       "vectors of more than %d components, such as '%s', are not supported",
                       IR_MAX_WIDTH, ast_type_name(gen->unit, type));
        return ir_vector_type(scalar_types[type->scalar], type->columns);
    case AST_TYPE_MATRIX:
        return ir_matrix_type(scalar_types[type->scalar], type->rows, type->columns);
    case AST_TYPE_ARRAY:
    case AST_TYPE_STRUCT:
    case AST_TYPE_OBJECT:
        break;
    default:
        return IR_VOID;
    }
    IrType result = *slot_for(gen, &gen->types, type);
    if (result == IR_VOID) {
        result = compound_type(gen, type);
        gen->types.items[type->id] = result;
    }
    return result;
}
