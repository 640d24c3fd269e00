// GLSL's type names in both directions, and the structs that stand for what the AST lacks.
#include <string.h>

#include "front/glsl/spirv.h"

typedef struct NumberName {
    char scalar_name[10];
    char prefix[4]; // Before `vec` and `mat`.
    uint8_t scalar;
    uint8_t feature;
} NumberName;

static const NumberName numbers[] = {
    {"float", "", AST_FLOAT, FEATURE_CORE},
    {"int", "i", AST_INT, FEATURE_CORE},
    {"uint", "u", AST_UINT, FEATURE_MODERN_TYPES},
    {"bool", "b", AST_BOOL, FEATURE_CORE},
    {"double", "d", AST_DOUBLE, FEATURE_DOUBLES},
    {"float16_t", "f16", AST_FLOAT16, FEATURE_FLOAT16},
    {"int8_t", "i8", AST_INT8, FEATURE_INT8},
    {"uint8_t", "u8", AST_UINT8, FEATURE_INT8},
    {"int16_t", "i16", AST_INT16, FEATURE_INT16},
    {"uint16_t", "u16", AST_UINT16, FEATURE_INT16},
    {"int64_t", "i64", AST_INT64, FEATURE_INT64},
    {"uint64_t", "u64", AST_UINT64, FEATURE_INT64},
    {"int32_t", "i32", AST_INT, FEATURE_SIZED_TYPES},
    {"uint32_t", "u32", AST_UINT, FEATURE_SIZED_TYPES},
    {"float32_t", "f32", AST_FLOAT, FEATURE_SIZED_TYPES},
    {"float64_t", "f64", AST_DOUBLE, FEATURE_SIZED_TYPES},
};

typedef struct TextureShape {
    char suffix[10];
    uint8_t dimension;
    bool is_arrayed;
    bool is_multisampled;
    bool is_rectangle;
    bool may_be_shadow;
    uint8_t feature;
} TextureShape;

static const TextureShape shapes[] = {
    {"2DMSArray", AST_DIM_2D, true, true, false, false, FEATURE_MULTISAMPLE_ARRAYS},
    {"2DMS", AST_DIM_2D, false, true, false, false, FEATURE_MULTISAMPLE},
    {"2DArray", AST_DIM_2D, true, false, false, true, FEATURE_CORE},
    {"2DRect", AST_DIM_2D, false, false, true, true, FEATURE_DESKTOP},
    {"2D", AST_DIM_2D, false, false, false, true, FEATURE_CORE},
    {"1DArray", AST_DIM_1D, true, false, false, true, FEATURE_DESKTOP},
    {"1D", AST_DIM_1D, false, false, false, true, FEATURE_DESKTOP},
    {"3D", AST_DIM_3D, false, false, false, false, FEATURE_CORE},
    {"CubeArray", AST_DIM_CUBE, true, false, false, true, FEATURE_CUBE_ARRAYS},
    {"Cube", AST_DIM_CUBE, false, false, false, true, FEATURE_CORE},
    {"Buffer", AST_DIM_BUFFER, false, false, false, false, FEATURE_TEXEL_BUFFERS},
};

// Moves past `prefix` if the text begins with it.
static bool skip(const char **text, const char *prefix)
{
    const char *rest = *text;
    while (*prefix && *prefix == *rest) {
        prefix++;
        rest++;
    }
    if (!*prefix)
        *text = rest;
    return !*prefix;
}

static uint32_t size_digit(char c)
{
    return c >= '2' && c <= '4' ? (uint32_t)(c - '0') : 0;
}

static const AstType *find_number(Parser *p, const NumberName *row, const char *text)
{
    if (text[0] == row->scalar_name[0] && strcmp(text, row->scalar_name) == 0)
        return ast_type_scalar(p->unit, row->scalar);
    if (!skip(&text, row->prefix))
        return NULL;
    if (skip(&text, "vec"))
        return size_digit(text[0]) && !text[1]
                   ? ast_type_vector(p->unit, row->scalar, size_digit(text[0]))
                   : NULL;
    if (!ast_scalar_is_float(row->scalar) || !skip(&text, "mat") || !size_digit(text[0]))
        return NULL;
    if (text[1] && (text[1] != 'x' || !size_digit(text[2]) || text[3]))
        return NULL;
    return ast_type_matrix(p->unit, row->scalar, size_digit(text[0]),
                           size_digit(text[text[1] ? 2 : 0]));
}

static const AstType *sampler_type(Parser *p, bool is_shadow)
{
    AstObject object = {.kind = is_shadow ? AST_OBJECT_COMPARISON_SAMPLER : AST_OBJECT_SAMPLER};
    return ast_type_object(p->unit, object, NULL, 0);
}

static const AstType *find_shaped(Parser *p, const char *text, AstObject object,
                                  const AstType *texel, Name *name)
{
    const TextureShape *shape = shapes;
    while (shape < shapes + COUNT_OF(shapes) && !skip(&text, shape->suffix))
        shape++;
    if (shape == shapes + COUNT_OF(shapes))
        return NULL;
    bool is_shadow = object.is_combined && shape->may_be_shadow && texel->scalar == AST_FLOAT &&
                     skip(&text, "Shadow");
    if (*text)
        return NULL;
    bool is_sampler = object.is_combined;
    name->is_soft = !object.is_combined && !object.is_writable;
    name->feature =
        object.is_writable && !has_feature(p, FEATURE_IMAGES) ? FEATURE_IMAGES : shape->feature;
    object.dimension = shape->dimension;
    object.is_arrayed = shape->is_arrayed;
    object.is_multisampled = shape->is_multisampled;
    object.is_combined &= shape->dimension != AST_DIM_BUFFER;
    uint32_t traits =
        (is_shadow ? TEXTURE_IS_SHADOW : 0) | (shape->is_rectangle ? TEXTURE_IS_RECTANGLE : 0);
    const AstType *type = ast_type_object(p->unit, object, texel, traits);
    if (!is_sampler || !object.is_combined ||
        target_has(p->env->options, TARGET_HAS_COMBINED_SAMPLERS))
        return type;
    object.is_combined = false;
    return glsl_pair_type(p, type, ast_type_object(p->unit, object, texel, 0),
                          sampler_type(p, is_shadow));
}

// Its texel is one integer, though the functions take and give four.
static const AstType *find_wide_image(Parser *p, const char *text, AstScalar scalar, Name *name)
{
    AstObject object = {.kind = AST_OBJECT_TEXTURE, .is_writable = true};
    const AstType *type = find_shaped(p, text, object, ast_type_scalar(p->unit, scalar), name);
    name->feature = FEATURE_WIDE_IMAGES;
    return type;
}

static const AstType *find_texture(Parser *p, const char *text, Name *name)
{
    AstScalar scalar = AST_FLOAT;
    if ((text[0] == 'i' && text[1] != 'm') || text[0] == 'u')
        scalar = *text++ == 'i' ? AST_INT : AST_UINT;
    if (scalar != AST_FLOAT && skip(&text, "64image"))
        return find_wide_image(p, text, scalar == AST_INT ? AST_INT64 : AST_UINT64, name);
    AstObject object = {.kind = AST_OBJECT_TEXTURE};
    if (skip(&text, "sampler"))
        object.is_combined = true;
    else if (skip(&text, "image"))
        object.is_writable = true;
    else if (skip(&text, "subpassInput"))
        object.kind = AST_OBJECT_SUBPASS_INPUT;
    else if (!skip(&text, "texture"))
        return NULL;

    const AstType *texel = ast_type_vector(p->unit, scalar, AST_MAX_DIMENSION);
    if (object.kind == AST_OBJECT_TEXTURE)
        return find_shaped(p, text, object, texel, name);
    object.is_multisampled = skip(&text, "MS");
    name->is_soft = !*text;
    return *text ? NULL : ast_type_object(p->unit, object, texel, 0);
}

const AstType *glsl_find_type(Parser *p, const char *text, Name *name)
{
    for (const NumberName *row = numbers; row < numbers + COUNT_OF(numbers); row++) {
        const AstType *type = find_number(p, row, text);
        if (type) {
            name->feature = row->feature;
            return type;
        }
    }
    if (strcmp(text, "void") == 0)
        return ast_type_void(p->unit);
    if (strcmp(text, "sampler") == 0 || strcmp(text, "samplerShadow") == 0) {
        name->is_soft = true;
        return sampler_type(p, strcmp(text, "sampler") != 0);
    }
    bool is_query = strcmp(text, "rayQueryEXT") == 0;
    bool is_older = strcmp(text, "accelerationStructureNV") == 0;
    if (!is_query && !is_older && strcmp(text, "accelerationStructureEXT") != 0) {
        const AstType *type = glsl_find_spirv_type(p, text, name);
        return type ? type : find_texture(p, text, name);
    }
    name->feature = is_query ? FEATURE_RAY_QUERIES : is_older ? FEATURE_RAYS_NV : FEATURE_RAYS;
    AstObject object = {.kind =
                            is_query ? AST_OBJECT_RAY_QUERY : AST_OBJECT_ACCELERATION_STRUCTURE};
    return ast_type_object(p->unit, object, NULL, 0);
}

static const NumberName *number_name(AstScalar scalar)
{
    const NumberName *row = numbers;
    while (row->scalar != scalar)
        row++;
    return row;
}

static const char *spell_texture(const Parser *p, const AstType *type)
{
    AstObject object = type->object;
    const char *prefix = number_name(type->element->scalar)->prefix;
    if (object.kind == AST_OBJECT_SUBPASS_INPUT)
        return arena_format(p->arena, "%ssubpassInput%s", prefix,
                            object.is_multisampled ? "MS" : "");
    const TextureShape *shape = shapes;
    while (shape->dimension != object.dimension || shape->is_arrayed != object.is_arrayed ||
           shape->is_multisampled != object.is_multisampled ||
           shape->is_rectangle != ((type->count & TEXTURE_IS_RECTANGLE) != 0))
        shape++;
    const char *kind = object.is_combined ? "sampler" : "texture";
    return arena_format(p->arena, "%s%s%s%s", prefix, object.is_writable ? "image" : kind,
                        shape->suffix, type->count & TEXTURE_IS_SHADOW ? "Shadow" : "");
}

static const char *spell_object(const Parser *p, const AstType *type)
{
    switch (type->object.kind) {
    case AST_OBJECT_SAMPLER:
        return "sampler";
    case AST_OBJECT_COMPARISON_SAMPLER:
        return "samplerShadow";
    case AST_OBJECT_SPIRV:
        return text_of(p, type->spirv->name);
    case AST_OBJECT_RAY_QUERY:
        return "rayQueryEXT";
    case AST_OBJECT_ACCELERATION_STRUCTURE:
        return "accelerationStructureEXT";
    default:
        return type->element->record ? glsl_spell(p, type->element) : spell_texture(p, type);
    }
}

const char *glsl_spell(const Parser *p, const AstType *type)
{
    if (type->kind == AST_TYPE_ARRAY) {
        Buffer text = {.arena = p->arena};
        buffer_append_text(&text, glsl_spell(p, ast_type_innermost(type)));
        for (; type->kind == AST_TYPE_ARRAY; type = type->element)
            buffer_format(&text, "[%.0u]", type->count);
        return buffer_text(&text);
    }
    if (glsl_opaque(type))
        return spell_object(p, glsl_opaque(type));
    if (!glsl_is_number(type))
        return ast_type_name(p->unit, type);
    const NumberName *row = number_name(type->scalar);
    if (type->kind == AST_TYPE_SCALAR)
        return row->scalar_name;
    if (type->kind == AST_TYPE_VECTOR)
        return arena_format(p->arena, "%svec%u", row->prefix, type->columns);
    if (type->rows == type->columns)
        return arena_format(p->arena, "%smat%u", row->prefix, type->rows);
    return arena_format(p->arena, "%smat%ux%u", row->prefix, type->rows, type->columns);
}

AstType *glsl_new_struct(Parser *p, Atom name, SourceLoc loc, StructKind kind)
{
    AstType *type = ast_type_new_struct(p->unit, name, loc);
    type->record->front_end = arena_copy(p->arena, &(StructInfo){.kind = kind}, sizeof(StructInfo));
    return type;
}

static uint32_t scalars_in(const AstType *type)
{
    type = ast_type_innermost(type);
    if (type->record)
        return glsl_struct_info(type)->scalars;
    return ast_type_is_numeric(type) ? 1u << type->scalar : 0;
}

bool glsl_holds_scalars(const AstType *type, uint32_t scalars)
{
    return (scalars_in(type) & scalars) != 0;
}

void glsl_complete_struct(Parser *p, AstType *type)
{
    StructInfo *info = glsl_struct_info(type);
    for (uint32_t i = 0; i < type->record->fields.count; i++) {
        Variable *field = glsl_variable_of(type->record->fields.items[i]);
        info->scalars |= scalars_in(field->ast.type);
        info->has_poison |= field->is_poisoned;
        map_put_pointer(p->arena, &p->fields, map_pair_key(type->id, field->ast.name), field);
    }
    ast_type_complete_struct(p->unit, type);
}

static void add_field(Parser *p, AstType *record, const char *name, const AstType *type)
{
    Token token = {.atom = atom_from_text(p->env, name)};
    Variable *field = glsl_new_variable(p, token, type, AST_STORAGE_FIELD, &glsl_no_qualifiers);
    VEC_PUSH(p->arena, &record->record->fields, &field->ast);
}

const AstType *glsl_pair_type(Parser *p, const AstType *combined, const AstType *texture,
                              const AstType *sampler)
{
    uint64_t key = map_pair_key(combined->id, sampler->id);
    AstType *pair = map_get_pointer(&p->pairs, key);
    if (pair)
        return pair;
    pair =
        glsl_new_struct(p, atom_from_text(p->env, glsl_spell(p, combined)), LOC_NONE, STRUCT_PAIR);
    glsl_struct_info(pair)->origin = combined;
    add_field(p, pair, "texture", texture);
    add_field(p, pair, "sampler", sampler);
    glsl_complete_struct(p, pair);
    map_put_pointer(p->arena, &p->pairs, key, pair);
    return pair;
}

bool glsl_is_number(const AstType *type)
{
    return ast_type_is_numeric(type) && !type->enum_name;
}

static const AstType *reordered_struct(Parser *p, const AstType *type)
{
    const AstStruct *record = type->record;
    AstType *copy = glsl_new_struct(p, record->name, record->loc, STRUCT_REORDERED);
    glsl_struct_info(copy)->origin = type;
    bool differs = false;
    for (uint32_t i = 0; i < record->fields.count; i++) {
        AstVariable *field = arena_copy(p->arena, record->fields.items[i], sizeof(Variable));
        field->type = glsl_with_row_major(p, field->type);
        differs |= field->type != record->fields.items[i]->type;
        VEC_PUSH(p->arena, &copy->record->fields, field);
    }
    glsl_complete_struct(p, copy);
    return differs ? copy : type;
}

const AstType *glsl_with_row_major(Parser *p, const AstType *type)
{
    if (type->kind == AST_TYPE_ARRAY)
        return ast_type_array(p->unit, glsl_with_row_major(p, type->element), type->count);
    if (!type->record)
        return ast_type_with_majorness(p->unit, type, false);
    StructInfo *info = glsl_struct_info(type);
    if (!info->reordered)
        info->reordered = reordered_struct(p, type);
    return info->reordered;
}

const AstType *glsl_value_type(Parser *p, const AstType *type)
{
    const AstType *innermost = ast_type_innermost(type);
    if (!innermost->record || glsl_struct_info(innermost)->kind != STRUCT_REORDERED)
        return type->plain;
    if (type->record)
        return glsl_struct_info(type)->origin;
    return ast_type_array(p->unit, glsl_value_type(p, type->element), type->count);
}
