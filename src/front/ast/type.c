// Makes and interns types, and answers questions about their size.
#include "front/ast/ast.h"

const AstScalarInfo ast_scalars[AST_SCALAR_COUNT] = {
#define SCALAR(id, name, class, bits, precision) {name, AST_CLASS_##class, bits, precision},
#include "front/ast/scalars.def"
#undef SCALAR
};

enum {
    MAX_FIELD_TOTAL = 1 << 18
};

static uint32_t saturated(uint64_t value)
{
    return value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
}

static AstType *add_type(AstUnit *unit, const AstType *model)
{
    AstType *type = arena_copy(unit->env->arena, model, sizeof(*model));
    type->id = unit->types.all.count;
    if (!type->plain)
        type->plain = type;
    VEC_PUSH(unit->env->arena, &unit->types.all, type);
    return type;
}

static const AstType *intern(AstUnit *unit, const AstType *model)
{
    AstObject object = model->object;
    uint32_t key[] = {
        model->kind | (uint32_t)model->scalar << 8 | (uint32_t)model->rows << 16 |
            (uint32_t)model->norm << 24,
        model->columns | (uint32_t)model->is_row_major << 16,
        object.kind | (uint32_t)object.dimension << 8 | (uint32_t)object.is_arrayed << 16 |
            (uint32_t)object.is_multisampled << 17 | (uint32_t)object.is_writable << 18 |
            (uint32_t)object.is_ordered << 19 | (uint32_t)object.is_combined << 20,
        model->count,
        model->element ? model->element->id + 1 : 0,
    };
    uint32_t *slot = word_map_slot(unit->env->arena, &unit->types.ids, key, COUNT_OF(key));
    if (*slot == 0)
        *slot = add_type(unit, model)->id + 1;
    return unit->types.all.items[*slot - 1];
}

AstType *ast_type_new(AstUnit *unit, AstTypeKind kind)
{
    return add_type(unit, &(AstType){.kind = (uint8_t)kind});
}

const AstType *ast_type_void(AstUnit *unit)
{
    return unit->types.void_type;
}

const AstType *ast_type_error(AstUnit *unit)
{
    return unit->types.error_type;
}

static AstType numeric_model(const AstUnit *unit, AstScalar scalar, uint32_t rows, uint32_t columns)
{
    AstTypeKind kind = columns ? AST_TYPE_VECTOR : AST_TYPE_SCALAR;
    AstType model = {
        .kind = (uint8_t)(rows ? AST_TYPE_MATRIX : kind),
        .scalar = (uint8_t)scalar,
        .rows = (uint8_t)max_u32(rows, 1),
        .columns = (uint16_t)max_u32(columns, 1),
        .is_row_major = rows && unit->env->language->row_major,
        .has_numbers = true,
    };
    model.leaf_count = (uint32_t)model.rows * model.columns;
    return model;
}

static const AstType *numeric(AstUnit *unit, AstScalar scalar, uint32_t rows, uint32_t columns)
{
    const AstType **slot = &unit->types.numeric[scalar][rows][columns];
    if (!*slot) {
        AstType model = numeric_model(unit, scalar, rows, columns);
        *slot = add_type(unit, &model);
    }
    return *slot;
}

const AstType *ast_type_scalar(AstUnit *unit, AstScalar scalar)
{
    return numeric(unit, scalar, 0, 0);
}

const AstType *ast_type_vector(AstUnit *unit, AstScalar scalar, uint32_t size)
{
    if (size <= AST_MAX_DIMENSION)
        return numeric(unit, scalar, 0, size);
    AstType model = numeric_model(unit, scalar, 0, size);
    return intern(unit, &model);
}

const AstType *ast_type_scalar_or_vector(AstUnit *unit, AstScalar scalar, uint32_t size)
{
    return size == 1 ? ast_type_scalar(unit, scalar) : ast_type_vector(unit, scalar, size);
}

const AstType *ast_type_matrix(AstUnit *unit, AstScalar scalar, uint32_t rows, uint32_t columns)
{
    return numeric(unit, scalar, rows, columns);
}

const AstType *ast_type_with_scalar(AstUnit *unit, const AstType *type, AstScalar scalar)
{
    if (type->kind == AST_TYPE_MATRIX)
        return ast_type_matrix(unit, scalar, type->rows, type->columns);
    if (type->kind == AST_TYPE_VECTOR)
        return ast_type_vector(unit, scalar, type->columns);
    return ast_type_scalar(unit, scalar);
}

const AstType *ast_type_concrete(AstUnit *unit, const AstType *type)
{
    if (!ast_type_is_numeric(type) || !ast_scalar_is_literal(type->scalar))
        return type;
    return ast_type_with_scalar(unit, type, ast_scalar_concrete(type->scalar));
}

static void check_depth(AstUnit *unit, uint32_t depth, SourceLoc loc)
{
    uint32_t limit = unit->env->options->limits.nesting_depth;
    if (depth > limit)
        diag_limit(unit->env, loc, "types are nested more than %u deep", limit);
}

const AstType *ast_type_array(AstUnit *unit, const AstType *element, uint32_t count)
{
    if (ast_type_is_error(element))
        return element;
    check_depth(unit, element->depth + 1, LOC_NONE);
    AstType model = {
        .kind = AST_TYPE_ARRAY,
        .has_objects = element->has_objects,
        .has_queries = element->has_queries,
        .has_numbers = element->has_numbers,
        .count = count,
        .leaf_count = saturated((uint64_t)count * element->leaf_count),
        .depth = element->depth + 1,
        .element = element,
    };
    if (element->plain != element)
        model.plain = ast_type_array(unit, element->plain, count);
    return intern(unit, &model);
}

const AstType *ast_type_object(AstUnit *unit, AstObject object, const AstType *element,
                               uint32_t count)
{
    AstType model = {
        .kind = AST_TYPE_OBJECT,
        .has_objects = object.kind != AST_OBJECT_BUFFER_POINTER,
        .has_numbers = object.kind == AST_OBJECT_BUFFER_POINTER,
        .has_queries = object.kind == AST_OBJECT_RAY_QUERY,
        .object = object,
        .count = count,
        .leaf_count = 1,
        .depth = element ? element->depth + 1 : 0,
        .element = element,
    };
    check_depth(unit, model.depth, LOC_NONE);
    return intern(unit, &model);
}

const AstType *ast_type_string(AstUnit *unit)
{
    return ast_type_object(unit, (AstObject){.kind = AST_OBJECT_STRING}, NULL, 0);
}

static const AstType *variant(AstUnit *unit, const AstType *type, bool is_row_major, AstNorm norm)
{
    if (is_row_major == type->plain->is_row_major && norm == AST_NORM_NONE)
        return type->plain;
    AstType model = *type;
    model.is_row_major = is_row_major;
    model.norm = (uint8_t)norm;
    return intern(unit, &model);
}

const AstType *ast_type_with_majorness(AstUnit *unit, const AstType *type, bool is_row_major)
{
    if (type->kind == AST_TYPE_ARRAY)
        return ast_type_array(unit, ast_type_with_majorness(unit, type->element, is_row_major),
                              type->count);
    return type->kind == AST_TYPE_MATRIX ? variant(unit, type, is_row_major, type->norm) : type;
}

const AstType *ast_type_with_norm(AstUnit *unit, const AstType *type, AstNorm norm)
{
    if (type->kind == AST_TYPE_ARRAY)
        return ast_type_array(unit, ast_type_with_norm(unit, type->element, norm), type->count);
    if (!ast_type_is_numeric(type) || !ast_scalar_is_float(type->scalar))
        return type;
    return variant(unit, type, type->is_row_major, norm);
}

const AstType *ast_type_new_enum(AstUnit *unit, Atom name, AstScalar underlying, bool is_scoped)
{
    AstType model = numeric_model(unit, underlying, 0, 0);
    model.enum_name = name;
    model.is_scoped_enum = is_scoped;
    return add_type(unit, &model);
}

const AstType *ast_type_new_spirv(AstUnit *unit, const AstSpirvType *spirv)
{
    return add_type(unit, &(AstType){.kind = AST_TYPE_OBJECT,
                                     .has_objects = spirv->size == 0,
                                     .has_numbers = spirv->size != 0,
                                     .object.kind = AST_OBJECT_SPIRV,
                                     .leaf_count = 1,
                                     .spirv = arena_copy(unit->arena, spirv, sizeof(*spirv))});
}

AstType *ast_type_new_struct(AstUnit *unit, Atom name, SourceLoc loc)
{
    AstType *type = ast_type_new(unit, AST_TYPE_STRUCT);
    type->record = ARENA_NEW(unit->env->arena, AstStruct);
    type->record->name = name;
    type->record->loc = loc;
    return type;
}

void ast_type_complete_struct(AstUnit *unit, AstType *type)
{
    AstStruct *record = type->record;
    uint64_t field_total = record->fields.count;
    record->first_leaves = arena_alloc_array(unit->arena, record->fields.count, sizeof(uint32_t));
    for (uint32_t i = 0; i < record->fields.count; i++) {
        AstVariable *field = record->fields.items[i];
        const AstStruct *inner = ast_type_innermost(field->type)->record;
        field->index = i;
        field_total += inner ? inner->field_total : 0;
        record->first_leaves[i] = type->leaf_count;
        type->has_objects |= field->type->has_objects;
        type->has_queries |= field->type->has_queries;
        type->has_numbers |= field->type->has_numbers;
        type->leaf_count = saturated((uint64_t)type->leaf_count + field->type->leaf_count);
        type->depth = max_u32(type->depth, field->type->depth + 1);
    }
    check_depth(unit, type->depth, record->loc);
    if (field_total > MAX_FIELD_TOTAL)
        diag_limit(unit->env, record->loc,
                   "a struct has more than %u fields, with those of its fields", MAX_FIELD_TOTAL);
    record->field_total = (uint32_t)field_total;
    record->is_complete = true;
}

typedef struct FloatField {
    const char *name;
    uint32_t size;
} FloatField;

static const AstType *float_struct(AstUnit *unit, const char *name, const FloatField *fields,
                                   uint32_t count)
{
    Env *env = unit->env;
    AstType *type = ast_type_new_struct(unit, atom_from_text(env, name), LOC_NONE);
    for (uint32_t i = 0; i < count; i++) {
        const AstType *field_type = ast_type_scalar_or_vector(unit, AST_FLOAT, fields[i].size);
        AstVariable *field = ast_variable_new(unit, atom_from_text(env, fields[i].name), LOC_NONE,
                                              field_type, AST_STORAGE_FIELD);
        VEC_PUSH(env->arena, &type->record->fields, field);
    }
    ast_type_complete_struct(unit, type);
    return type;
}

const AstType *ast_type_ray_desc(AstUnit *unit)
{
    static const FloatField fields[] = {{"Origin", 3}, {"TMin", 1}, {"Direction", 3}, {"TMax", 1}};
    if (!unit->types.ray_desc)
        unit->types.ray_desc = float_struct(unit, "RayDesc", fields, COUNT_OF(fields));
    return unit->types.ray_desc;
}

const AstType *ast_type_triangle_attributes(AstUnit *unit)
{
    static const FloatField fields[] = {{"barycentrics", 2}};
    if (!unit->types.triangle_attributes)
        unit->types.triangle_attributes =
            float_struct(unit, "BuiltInTriangleIntersectionAttributes", fields, COUNT_OF(fields));
    return unit->types.triangle_attributes;
}

const AstType *ast_type_innermost(const AstType *type)
{
    while (type->kind == AST_TYPE_ARRAY)
        type = type->element;
    return type;
}

static uint32_t field_with_leaf(const AstStruct *record, uint32_t position)
{
    uint32_t low = 0;
    uint32_t high = record->fields.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (record->first_leaves[middle] <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

const AstType *ast_type_leaf(const AstType *type, uint32_t position)
{
    while (type->kind == AST_TYPE_ARRAY || type->kind == AST_TYPE_STRUCT) {
        if (type->kind == AST_TYPE_ARRAY) {
            type = type->element;
            position %= type->leaf_count;
            continue;
        }
        uint32_t field = field_with_leaf(type->record, position);
        position -= type->record->first_leaves[field];
        type = type->record->fields.items[field]->type;
    }
    return type;
}

typedef struct Extent {
    uint32_t size;
    uint32_t alignment;
} Extent;

static Extent extent_of(const AstType *type)
{
    if (ast_type_is_numeric(type)) {
        uint32_t bytes = ast_scalars[type->scalar].bits / 8;
        return (Extent){bytes * type->leaf_count, bytes};
    }
    if (ast_type_is_object(type, AST_OBJECT_BUFFER_POINTER))
        return (Extent){sizeof(uint64_t), sizeof(uint64_t)};
    if (type->spirv)
        return (Extent){type->spirv->size, max_u32(type->spirv->alignment, 1)};
    Extent extent = {0, 1};
    if (type->kind == AST_TYPE_ARRAY) {
        extent = extent_of(type->element);
        extent.size = saturated((uint64_t)extent.size * type->count);
    } else if (type->kind == AST_TYPE_STRUCT && type->has_numbers) {
        for (uint32_t i = 0; i < type->record->fields.count; i++) {
            const AstVariable *field = type->record->fields.items[i];
            if (field->bit_offset != 0)
                continue;
            Extent part = extent_of(field->type);
            extent.size = round_up_u32(extent.size, part.alignment) + part.size;
            extent.alignment = max_u32(extent.alignment, part.alignment);
        }
        extent.size = round_up_u32(extent.size, extent.alignment);
    }
    return extent;
}

uint32_t ast_type_size(const AstType *type)
{
    return extent_of(type).size;
}

uint32_t ast_type_alignment(const AstType *type)
{
    return extent_of(type).alignment;
}

uint32_t ast_dimension_size(AstDimension dimension)
{
    static const uint8_t sizes[] = {
        [AST_DIM_1D] = 1,   [AST_DIM_2D] = 2,     [AST_DIM_3D] = 3,
        [AST_DIM_CUBE] = 3, [AST_DIM_BUFFER] = 1,
    };
    return sizes[dimension];
}
