// Which types convert to which, and at what cost.
#include "front/ast/ast.h"

// The ways in which a conversion can be imperfect, from the mildest to the worst. Each has its own
// digit in a cost, so that one of a kind outweighs any number of the kinds before it.
//
// fxc and DXC find the type in which the argument and the parameter would meet in a sum, and judge
// how each of the two gets there.
typedef enum Flaw {
    FLAW_UNUSUAL, // Decides only where the references find a call ambiguous.
    FLAW_SPLAT,
    FLAW_PROMOTED_ARGUMENT,
    FLAW_PARAMETER_SIGN,
    FLAW_ARGUMENT_SIGN,
    FLAW_CAST_PARAMETER,
    FLAW_CAST_ARGUMENT,
    FLAW_FLATTENING,
    FLAW_TRUNCATION,
} Flaw;

enum {
    BITS_PER_FLAW = 7,
    STRICT_STRUCTS_VERSION = 2021,
};

static AstCost cost_of(Flaw flaw)
{
    return (AstCost)1 << (flaw * BITS_PER_FLAW);
}

AstScalar ast_scalar_unsigned(AstScalar scalar)
{
    switch (scalar) {
    case AST_MIN12INT:
    case AST_MIN16INT:
        return AST_MIN16UINT;
    case AST_NATIVE_MIN12INT:
    case AST_NATIVE_MININT:
        return AST_NATIVE_MINUINT;
    case AST_INT16:
        return AST_UINT16;
    case AST_INT:
    case AST_PACKED_INT8:
    case AST_PACKED_UINT8:
        return AST_UINT;
    case AST_INT64:
        return AST_UINT64;
    default:
        return scalar;
    }
}

bool ast_scalar_is_minimum(AstScalar scalar)
{
    return ast_scalars[scalar].precision < ast_scalars[scalar].bits ||
           scalar == AST_NATIVE_MININT || scalar == AST_NATIVE_MINUINT ||
           scalar == AST_NATIVE_MINFLOAT || scalar == AST_NATIVE_MIN12INT ||
           scalar == AST_NATIVE_MIN10FLOAT;
}

AstScalar ast_common_scalar(const AstUnit *unit, AstScalar a, AstScalar b)
{
    if (a == b)
        return a;
    AstScalar low = a < b ? a : b;
    AstScalar high = a < b ? b : a;
    if (high == AST_PACKED_INT8 || high == AST_PACKED_UINT8)
        return AST_UINT;
    if (ast_scalar_is_literal(low))
        return high;
    // A literal takes the type of a variable of its own kind only.
    if (high == AST_LITERAL_INT)
        return unit->rules->literals_outrank_bools ? high : AST_INT;
    if (high == AST_LITERAL_FLOAT)
        return AST_FLOAT;
    if (high == AST_HALF)
        return low == AST_BOOL && !unit->rules->literals_outrank_bools ? high : AST_FLOAT;
    if (low == AST_INT16 && high == AST_NATIVE_MINUINT)
        return AST_UINT16;
    // Unlike in C, an unsigned operand makes even a wider one unsigned.
    return ast_scalar_class(low) == AST_CLASS_UNSIGNED ? ast_scalar_unsigned(high) : high;
}

static bool is_line(const AstType *type)
{
    return type->rows == 1 || type->columns == 1;
}

// The operand whose shape the other takes.
static const AstType *ruling_shape(const AstType *a, const AstType *b)
{
    if (a->leaf_count == 1 && b->leaf_count == 1)
        return a->kind >= b->kind ? a : b;
    if (a->leaf_count == 1 || b->leaf_count == 1)
        return a->leaf_count == 1 ? b : a;
    if (a->kind == AST_TYPE_MATRIX && b->kind == AST_TYPE_MATRIX) {
        if (a->rows <= b->rows && a->columns <= b->columns)
            return a;
        return b->rows <= a->rows && b->columns <= a->columns ? b : NULL;
    }
    if (a->leaf_count != b->leaf_count && !(is_line(a) && is_line(b)))
        return NULL;
    return a->leaf_count <= b->leaf_count ? a : b;
}

const AstType *ast_common_shape(AstUnit *unit, const AstType *a, const AstType *b, AstScalar scalar)
{
    const AstType *shape = ruling_shape(a, b);
    if (!shape)
        return NULL;
    const AstType *type = ast_type_with_scalar(unit, shape, scalar);
    return shape->scalar == scalar ? type : ast_derived_type(unit, type);
}

const AstType *ast_common_type(AstUnit *unit, const AstType *a, const AstType *b)
{
    AstScalar scalar = ast_common_scalar(unit, ast_operand_scalar(a), ast_operand_scalar(b));
    if (scalar == AST_BOOL && (a->enum_name || b->enum_name))
        scalar = AST_INT;
    return ast_common_shape(unit, a, b, scalar);
}

const AstType *ast_derived_type(AstUnit *unit, const AstType *type)
{
    if (type->scalar != AST_HALF || type->kind == AST_TYPE_SCALAR ||
        !unit->rules->widens_half_vectors)
        return type;
    return ast_type_with_scalar(unit, type, AST_FLOAT);
}

static bool differs_only_in_sign(AstScalar from, AstScalar to)
{
    return !ast_scalar_is_minimum(from) && ast_scalar_unsigned(from) == to;
}

// `to` is what `from` becomes in a sum.
static bool is_promotion(AstScalar from, AstScalar to)
{
    if (from == AST_BOOL || ast_scalar_is_float(from) != ast_scalar_is_float(to))
        return false;
    if (ast_scalar_is_float(from))
        return true;
    bool keeps_sign = ast_scalar_class(from) == ast_scalar_class(to);
    return ast_scalars[from].precision < ast_scalars[to].precision &&
           (keeps_sign || !ast_scalar_is_minimum(from));
}

static AstCost argument_side_cost(AstScalar from, AstScalar common)
{
    if (from == common)
        return 0;
    if (ast_scalar_is_literal(from)) {
        bool is_of_its_kind = ast_scalar_is_float(from) == ast_scalar_is_float(common);
        return is_of_its_kind && !ast_scalar_is_minimum(common) ? 0 : cost_of(FLAW_CAST_ARGUMENT);
    }
    if (is_promotion(from, common))
        return cost_of(FLAW_PROMOTED_ARGUMENT);
    return cost_of(differs_only_in_sign(from, common) ? FLAW_ARGUMENT_SIGN : FLAW_CAST_ARGUMENT);
}

static AstCost parameter_side_cost(AstScalar to, AstScalar common)
{
    if (to == common)
        return 0;
    return cost_of(differs_only_in_sign(to, common) ? FLAW_PARAMETER_SIGN : FLAW_CAST_PARAMETER);
}

static bool is_unusual(const AstType *from, AstScalar to)
{
    if (from->enum_name)
        return to != AST_INT;
    if (ast_scalar_is_float(to))
        return from->scalar == AST_LITERAL_FLOAT && to != AST_FLOAT;
    return ast_scalar_is_float(from->scalar) && to != AST_INT;
}

static AstCost scalar_cost(const AstUnit *unit, const AstType *from, AstScalar to)
{
    AstCost unusual = is_unusual(from, to) ? cost_of(FLAW_UNUSUAL) : 0;
    AstScalar source = ast_operand_scalar(from);
    if (from->enum_name && to == AST_BOOL)
        return cost_of(FLAW_CAST_ARGUMENT) + cost_of(FLAW_CAST_PARAMETER);
    AstScalar common = ast_common_scalar(unit, source, to);
    return argument_side_cost(source, common) + parameter_side_cost(to, common) + unusual;
}

static AstCost shape_cost(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (from->kind == to->kind && from->rows == to->rows && from->columns == to->columns)
        return 0;
    if (from->leaf_count == 1)
        return to->leaf_count == 1 ? 0 : cost_of(FLAW_SPLAT);
    if (to->leaf_count == 1)
        return cost_of(FLAW_TRUNCATION) + cost_of(FLAW_UNUSUAL);
    if (from->kind == AST_TYPE_MATRIX && to->kind == AST_TYPE_MATRIX) {
        bool fits = from->rows >= to->rows && from->columns >= to->columns;
        return fits ? cost_of(FLAW_TRUNCATION) : AST_NO_CONVERSION;
    }
    if (from->leaf_count == to->leaf_count)
        return 0;
    bool makes_column = to->kind == AST_TYPE_MATRIX && to->rows > 1;
    if (from->leaf_count > to->leaf_count && is_line(from) && is_line(to) &&
        !(makes_column && !unit->rules->cuts_matrices_freely))
        return cost_of(FLAW_TRUNCATION);
    return AST_NO_CONVERSION;
}

static AstCost numeric_cost(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (to->enum_name || from->is_scoped_enum)
        return AST_NO_CONVERSION;
    AstCost shape = shape_cost(unit, from, to);
    if (shape == AST_NO_CONVERSION)
        return shape;
    return shape + scalar_cost(unit, from, to->scalar);
}

bool ast_type_derives_from(const AstType *type, const AstType *base)
{
    while (type->kind == AST_TYPE_STRUCT) {
        const AstStruct *record = type->record;
        for (uint32_t i = 0; i < record->interfaces.count; i++) {
            if (record->interfaces.items[i] == base)
                return true;
        }
        if (record->fields.count == 0 || !record->fields.items[0]->is_base)
            break;
        type = record->fields.items[0]->type;
        if (type == base)
            return true;
    }
    return false;
}

static bool is_patch(const AstType *object)
{
    return object->object.kind == AST_OBJECT_INPUT_PATCH ||
           object->object.kind == AST_OBJECT_OUTPUT_PATCH;
}

static bool objects_convert(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (from->object.kind == AST_OBJECT_UNRESOLVED)
        return true;
    if (is_patch(from) && is_patch(to))
        return unit->rules->containers_are_values && from->element == to->element &&
               from->count == to->count;
    // unorm and snorm belong to the resource, so a name for it need not repeat them. With fxc, so
    // does the number of samples.
    if (from->object.kind == AST_OBJECT_TEXTURE && ast_same_object(from->object, to->object))
        return from->element->plain == to->element->plain &&
               (from->count == to->count || unit->rules->ignores_sample_counts);
    if (from->object.kind != AST_OBJECT_SAMPLER || to->object.kind != AST_OBJECT_SAMPLER)
        return false;
    return from->object.dimension == AST_DIM_NONE || to->object.dimension == AST_DIM_NONE;
}

static bool leaves_match(const AstType *from, const AstType *to, bool is_exact)
{
    if (from->leaf_count < to->leaf_count || from->leaf_count > AST_MAX_LEAVES)
        return false;
    if (!is_exact && !from->has_objects && !to->has_objects)
        return true;
    for (uint32_t i = 0; i < to->leaf_count; i++) {
        const AstType *a = ast_type_leaf(from, i);
        const AstType *b = ast_type_leaf(to, i);
        if (!ast_type_is_numeric(a) || !ast_type_is_numeric(b)) {
            if (a != b)
                return false;
        } else if (is_exact && ast_scalar_concrete(a->scalar) != b->scalar) {
            return false;
        }
    }
    return true;
}

bool ast_type_begins_with(const AstType *type, const AstType *start)
{
    return leaves_match(type, start, true);
}

static bool is_flattenable(const AstType *type)
{
    return type->kind <= AST_TYPE_STRUCT;
}

// Between aggregates only the components count, and not the name or structure. From HLSL 2021 on
// DXC keeps that for arrays alone.
static bool flattens_implicitly(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (ast_type_is_numeric(from) || ast_type_is_numeric(to))
        return false;
    bool are_arrays = from->kind == AST_TYPE_ARRAY && to->kind == AST_TYPE_ARRAY;
    if (are_arrays && ast_type_is_unsized(from) && from->has_objects &&
        unit->rules->converts_unbounded_arrays)
        return from->element == to->element;
    if (!are_arrays && unit->rules->has_strict_structs &&
        unit->env->language->hlsl_version >= STRICT_STRUCTS_VERSION)
        return false;
    if (to->kind == AST_TYPE_STRUCT && to->record->is_interface)
        return false;
    return from->leaf_count == to->leaf_count && from->leaf_count != 0 &&
           leaves_match(from, to, true);
}

// An array of constant buffers stands for an array of what they hold.
static bool unwraps_implicitly(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (!ast_type_has_array_of_contents(from) || !unit->rules->containers_are_values)
        return false;
    const AstType *contents = from->element->element;
    if (to->kind == AST_TYPE_ARRAY && to->element == contents)
        return to->count == from->count;
    return from->count == 1 && is_flattenable(to) && flattens_implicitly(unit, contents, to);
}

AstCost ast_conversion_cost(const AstUnit *unit, const AstType *from, const AstType *to)
{
    from = from->plain;
    to = to->plain;
    if (from == to || ast_type_is_error(from) || ast_type_is_error(to))
        return 0;
    if (ast_type_is_numeric(from) && ast_type_is_numeric(to))
        return numeric_cost(unit, from, to);
    if (from->kind == AST_TYPE_OBJECT && to->kind == AST_TYPE_OBJECT)
        return objects_convert(unit, from, to) ? cost_of(FLAW_UNUSUAL) : AST_NO_CONVERSION;
    if (ast_type_has_contents(from) && from->element == to)
        return cost_of(FLAW_UNUSUAL);
    if (ast_type_derives_from(from, to))
        return cost_of(FLAW_PROMOTED_ARGUMENT) *
               (1 + min_u32(from->depth - to->depth, BITS_PER_FLAW));
    if (is_flattenable(from) && is_flattenable(to) && flattens_implicitly(unit, from, to))
        return cost_of(FLAW_FLATTENING);
    return unwraps_implicitly(unit, from, to) ? cost_of(FLAW_FLATTENING) : AST_NO_CONVERSION;
}

bool ast_converts_explicitly(const AstUnit *unit, const AstType *from, const AstType *to)
{
    if (to->kind == AST_TYPE_VOID || ast_converts_implicitly(unit, from, to))
        return true;
    if (ast_type_is_numeric(from) && ast_type_is_numeric(to))
        return shape_cost(unit, from, to) != AST_NO_CONVERSION;
    if (ast_type_has_contents(from))
        from = from->element;
    if (ast_type_is_object(from, AST_OBJECT_BUFFER_POINTER) && to->kind == AST_TYPE_STRUCT)
        return leaves_match(from, to, false);
    if (!is_flattenable(from) || !is_flattenable(to) || to->leaf_count > AST_MAX_LEAVES)
        return false;
    if (ast_type_is_numeric(from) && from->leaf_count == 1)
        return !to->has_objects;
    // fxc drops components only of a matrix that is one line, and only to make a row.
    bool is_awkward = (from->kind == AST_TYPE_MATRIX && !is_line(from)) ||
                      (to->kind == AST_TYPE_MATRIX && to->rows > 1);
    if (is_awkward && from->leaf_count != to->leaf_count && !unit->rules->cuts_matrices_freely)
        return false;
    return leaves_match(from, to, false);
}
