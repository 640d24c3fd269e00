// Offers the intrinsics and methods of HLSL, and spells their signatures from the shared table.
#include <string.h>

#include "api/query/hlsl/language.h"
#include "front/builtins/table.h"

void query_hlsl_offer_builtins(Query *q, const char *prefix, const AstExpr *object)
{
    const char *(*name_at)(uint32_t) = object ? builtin_method_name : builtin_function_name;
    size_t skipped = strlen(prefix);
    const char *previous = "";
    q->object = object;
    for (uint32_t i = 0; name_at(i); previous = name_at(i++)) {
        const char *name = name_at(i);
        if (strcmp(name, previous) == 0 || strncmp(name, prefix, skipped) != 0 ||
            strchr(name + skipped, ':') || !query_wants(q, name + skipped))
            continue;
        uint32_t row = object ? builtin_find_method(name) : builtin_find_function(name);
        for (; row; row = builtin_next_overload(row)) {
            Entity entity = {object ? REFRACT_ENTITY_METHOD : REFRACT_ENTITY_FUNCTION,
                             REFRACT_ENTITY_BUILT_IN, name + skipped,
                             .value = builtin_usable_id(q->unit, object, row)};
            if (entity.value)
                query_offer(q, entity, object ? RANK_NEAR : RANK_BUILT_IN);
            if (entity.value && !query_lists_overloads(q))
                break;
        }
    }
}

static const char *element_name(Query *q, BuiltinElement element)
{
    static const char names[][32] = {
        [ELEMENT_COMMON] = "T",
        [ELEMENT_BOOL] = "bool",
        [ELEMENT_INT16] = "int16_t",
        [ELEMENT_UINT16] = "uint16_t",
        [ELEMENT_INT] = "int",
        [ELEMENT_UINT] = "uint",
        [ELEMENT_UINT64] = "uint64_t",
        [ELEMENT_PACKED_INT8] = "int8_t4_packed",
        [ELEMENT_PACKED_UINT8] = "uint8_t4_packed",
        [ELEMENT_HALF] = "half",
        [ELEMENT_FLOAT] = "float",
        [ELEMENT_DOUBLE] = "double",
        [ELEMENT_INTEGER] = "int",
        [ELEMENT_INTEGER64] = "int64_t",
        [ELEMENT_OPERAND] = "T",
        [ELEMENT_ORDERED_OPERAND] = "T",
        [ELEMENT_VOID] = "void",
        [ELEMENT_OBJECT] = "Object",
        [ELEMENT_STRUCT] = "Struct",
        [ELEMENT_STRING] = "string",
        [ELEMENT_SAMPLER] = "SamplerState",
        [ELEMENT_COMPARISON_SAMPLER] = "SamplerComparisonState",
        [ELEMENT_ANY_SAMPLER] = "SamplerState",
        [ELEMENT_TYPED_SAMPLER] = "sampler",
        [ELEMENT_SAMPLED_TEXTURE] = "Texture2D",
        [ELEMENT_ACCELERATION_STRUCTURE] = "RaytracingAccelerationStructure",
        [ELEMENT_RAY_DESC] = "RayDesc",
    };
    const AstType *contents = q->object ? q->object->type->element : NULL;
    if (contents && element == ELEMENT_CONTENTS)
        return ast_type_name(q->unit, contents);
    if (contents && element == ELEMENT_TEXEL)
        return ast_scalars[contents->scalar].name;
    return element < COUNT_OF(names) && names[element][0] ? names[element] : "Any";
}

// How many components a texture's coordinate has, or zero if the shape is none of those.
static uint32_t coordinate_size(const Query *q, const BuiltinRow *row, BuiltinShape shape)
{
    if (shape < SHAPE_DIRECTION)
        return 0;
    // The functions of Direct3D 9, such as tex2D, have the dimension in their rows.
    AstObject object = q->object ? q->object->type->object : (AstObject){.dimension = row->detail};
    bool has_levels =
        !object.is_writable && !object.is_multisampled && object.dimension != AST_DIM_BUFFER;
    return ast_dimension_size(object.dimension) + (shape >= SHAPE_COORDINATE && object.is_arrayed) +
           (shape == SHAPE_LOCATION && has_levels);
}

static const char *type_of(Query *q, const BuiltinRow *row, BuiltinPattern pattern)
{
    static const char suffixes[][4] = {
        [SHAPE_2] = "2",
        [SHAPE_3] = "3",
        [SHAPE_4] = "4",
        [SHAPE_VECTOR_OF_1] = "1",
        [SHAPE_3X4] = "3x4",
        [SHAPE_4X3] = "4x3",
        [SHAPE_COMMON] = "N",
        [SHAPE_TRANSPOSED] = "CxR",
        [SHAPE_LEFT_FACTOR] = "RxN",
        [SHAPE_RIGHT_FACTOR] = "NxC",
        [SHAPE_PRODUCT] = "RxC",
        [SHAPE_LOCATION] = "",
    };
    const char *element = element_name(q, pattern_element(pattern));
    BuiltinShape shape = pattern_shape(pattern);
    uint32_t size = coordinate_size(q, row, shape);
    bool is_shaped = row->rules & (RULE_VECTORS | RULE_MATRICES);
    if (size > 1)
        return arena_format(q->env->arena, "%s%u", element, size);
    return arena_format(q->env->arena, "%s%s", element,
                        shape == SHAPE_COMMON && !is_shaped ? "" : suffixes[shape]);
}

static const char *parameter_of(Query *q, const BuiltinRow *row, BuiltinPattern pattern)
{
    static const char directions[][7] = {"", "out ", "inout ", "inout "};
    static const char roles[ROLE_COUNT][14] = {
        [ROLE_SAMPLED] = " texture",
        [ROLE_SAMPLER] = " sampler",
        [ROLE_COORDINATE] = " location",
        [ROLE_LEVEL] = " level",
        [ROLE_BIAS] = " bias",
        [ROLE_DDX] = " ddx",
        [ROLE_DDY] = " ddy",
        [ROLE_MIN_LEVEL] = " clamp",
        [ROLE_COMPARE] = " compare",
        [ROLE_OFFSET] = " offset",
        [ROLE_SAMPLE_INDEX] = " sample",
        [ROLE_STATUS] = " status",
        [ROLE_LEVEL_COUNT] = " levels",
        [ROLE_SAMPLE_COUNT] = " samples",
    };
    if (pattern & PATTERN_REPEATS)
        return "...";
    bool is_optional = pattern & PATTERN_OPTIONAL;
    return arena_format(q->env->arena, is_optional ? "[%s%s%s]" : "%s%s%s",
                        directions[pattern_direction(pattern) % COUNT_OF(directions)],
                        type_of(q, row, pattern), roles[pattern_role(pattern)]);
}

static const char *explain(Query *q, const BuiltinRow *row, const char *signature)
{
    static const char scalars[][28] = {
        [SCALARS_ANY] = "any scalar type",
        [SCALARS_NUMBERS] = "any type of number",
        [SCALARS_FLOATS] = "float or half",
        [SCALARS_REALS] = "float, half or double",
        [SCALARS_INTEGERS] = "an integer type",
        [SCALARS_UNSIGNED] = "an unsigned type",
        [SCALARS_DOUBLES] = "double",
        [SCALARS_16_BITS] = "a type of 16 bits",
        [SCALARS_32_BITS] = "a type of 32 bits",
        [SCALARS_ATOMIC] = "an integer of 32 or 64 bits",
        [SCALARS_ATOMIC_OR_FLOAT] = "an integer or float",
        [SCALARS_ONLY_FLOAT] = "float",
    };
    Buffer text = {.arena = q->env->arena};
    if (strstr(signature, "(T") || signature[0] == 'T')
        buffer_format(&text, "T is %s. ", scalars[row->rules & RULE_SCALARS_MASK]);
    if (row->rules & (RULE_VECTORS | RULE_MATRICES))
        buffer_format(&text, "N is the size of a scalar%s%s. ",
                      row->rules & RULE_VECTORS ? " or a vector" : "",
                      row->rules & RULE_MATRICES ? " or a matrix" : "");
    buffer_format(&text, "From shader model %u.%u.", row->since / MODEL(1, 0),
                  row->since % MODEL(1, 0));
    return buffer_text(&text);
}

void query_hlsl_describe_builtin(Query *q, const Entity *entity, Description *out)
{
    const BuiltinRow *row = builtin_id_row((uint32_t)entity->value);
    buffer_format(&out->text, "%s %s(", type_of(q, row, row->result), row->name);
    BuiltinPattern parameters[BUILTIN_MAX_PARAMETERS];
    uint32_t count = builtin_id_parameters((uint32_t)entity->value, parameters);
    for (uint32_t i = 0; i < count; i++)
        query_add_parameter(out, parameter_of(q, row, parameters[i]));
    buffer_append_char(&out->text, ')');
    out->comment = explain(q, row, buffer_text(&out->text));
}
