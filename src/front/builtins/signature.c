// The typing rules of builtins, which differ from those of operators: vectors and matrices do not
// mix, a float1 is not repeated, and matrices meet in the corner that they all have.
#include "front/builtins/signature.h"

#include "front/builtins/literal_size.h"
#include "ir/ir.h"

typedef struct Shape {
    AstTypeKind kind;
    uint32_t rows;
    uint32_t columns;
} Shape;

typedef struct Binder {
    AstUnit *unit;
    const LanguageOptions *language;
    const BuiltinCall *call;
    const BuiltinRow *row;
    AstScalar scalar; // Of T.
    Shape shape;      // Of T.
    bool acts_as_literal;
    const AstType *deduced; // For ELEMENT_DATA or ELEMENT_OBJECT.
} Binder;

static const Shape scalar_shape = {AST_TYPE_SCALAR, 1, 1};

static Shape vector_shape(uint32_t size)
{
    return (Shape){AST_TYPE_VECTOR, 1, size};
}

static Shape scalar_or_vector_shape(uint32_t size)
{
    return size == 1 ? scalar_shape : vector_shape(size);
}

static Shape matrix_shape(uint32_t rows, uint32_t columns)
{
    return (Shape){AST_TYPE_MATRIX, rows, columns};
}

static Shape shape_of(const AstType *type)
{
    return (Shape){(AstTypeKind)type->kind, type->rows, type->columns};
}

static bool is_numeric_pattern(BuiltinPattern pattern)
{
    return pattern_element(pattern) < ELEMENT_VOID;
}

// The scalar type of T

static AstScalar full_precision_scalar(AstScalar scalar)
{
    if (ast_scalar_is_float(scalar))
        return AST_FLOAT;
    return ast_scalar_class(scalar) == AST_CLASS_SIGNED ? AST_INT : AST_UINT;
}

static bool is_atomic_integer(AstScalar scalar)
{
    return scalar >= AST_INT && scalar <= AST_UINT64;
}

// What T is when the inputs meet in `common`, or AST_SCALAR_COUNT if they are refused.
static AstScalar allowed_scalar(BuiltinScalars allowed, AstScalar common)
{
    AstScalar scalar = ast_scalar_concrete(common);
    bool is_float = ast_scalar_is_float(scalar);
    uint32_t bits = ast_scalars[scalar].bits;
    switch (allowed) {
    case SCALARS_ANY:
    case SCALARS_NUMBERS:
        return scalar;
    case SCALARS_FLOATS:
        return is_float && scalar != AST_DOUBLE ? scalar : AST_FLOAT;
    case SCALARS_REALS:
        return is_float ? scalar : AST_FLOAT;
    case SCALARS_INTEGERS:
        return ast_scalar_is_integer(scalar) && !ast_scalar_is_minimum(scalar) ? scalar : AST_INT;
    case SCALARS_UNSIGNED:
        return ast_scalar_is_integer(scalar) ? ast_scalar_unsigned(scalar) : AST_SCALAR_COUNT;
    case SCALARS_DOUBLES:
        return scalar == AST_DOUBLE || ast_scalar_is_literal(common) ? AST_DOUBLE
                                                                     : AST_SCALAR_COUNT;
    case SCALARS_16_BITS:
        if (ast_scalar_is_literal(common))
            return is_float ? AST_FLOAT16 : AST_UINT16;
        return bits == 16 ? scalar : AST_SCALAR_COUNT;
    case SCALARS_32_BITS:
        return bits == 32 && scalar != AST_BOOL ? full_precision_scalar(scalar) : AST_SCALAR_COUNT;
    case SCALARS_ATOMIC:
        return is_atomic_integer(scalar) ? scalar : AST_SCALAR_COUNT;
    case SCALARS_ATOMIC_OR_FLOAT:
        return is_atomic_integer(scalar) || scalar == AST_FLOAT ? scalar : AST_SCALAR_COUNT;
    case SCALARS_ONLY_FLOAT:
        return scalar == AST_FLOAT ? scalar : AST_SCALAR_COUNT;
    }
    return AST_SCALAR_COUNT;
}

// Outside arithmetic, DXC types integer literals by their size. Too large for their bits to be
// taken, they become floats.
static AstScalar scalar_of_value(const Binder *binder, const AstExpr *argument)
{
    if (argument->type->scalar != AST_LITERAL_INT || !binder->unit->rules->sizes_literal_arguments)
        return ast_operand_scalar(argument->type);
    AstScalar scalar = builtin_literal_scalar(binder->unit, argument);
    bool wants_32_bits = (binder->row->rules & RULE_SCALARS_MASK) == SCALARS_32_BITS;
    return wants_32_bits && scalar == AST_INT64 ? AST_FLOAT : scalar;
}

static bool has_open_argument(const BuiltinCall *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const AstExpr *argument = call->arguments[i];
        if ((argument->flags & EXPR_IS_OPEN) || !ast_scalar_is_literal(argument->type->scalar))
            return true;
    }
    return false;
}

static bool mixes_enums_and_bools(const BuiltinCall *call)
{
    for (uint32_t i = 1; i < call->argument_count; i++) {
        if (!call->arguments[i]->type->enum_name != !call->arguments[0]->type->enum_name)
            return true;
    }
    return false;
}

static void bind_scalar(Binder *binder, AstScalar common)
{
    BuiltinScalars allowed = binder->row->rules & RULE_SCALARS_MASK;
    const Rules *rules = binder->unit->rules;
    if (common == AST_BOOL && mixes_enums_and_bools(binder->call))
        common = AST_INT;
    if (allowed == SCALARS_NUMBERS && common == AST_BOOL)
        common = rules->literals_outrank_bools ? AST_LITERAL_FLOAT : AST_FLOAT;
    // fxc reads a float as unsigned, unless the intrinsic has an overload with a sign.
    if (allowed == SCALARS_INTEGERS && ast_scalar_is_float(common) &&
        !rules->has_model_6_intrinsics && binder->row->op != OP_HIGHEST_BIT)
        common = AST_UINT;
    binder->scalar = allowed_scalar(allowed, common);
    if (!(binder->row->rules & RULE_FOLDS) || !ast_scalar_is_literal(common) ||
        binder->scalar != ast_scalar_concrete(common))
        return;
    bool keeps_32_bits = common == AST_LITERAL_INT &&
                         (!rules->sizes_literal_arguments || allowed == SCALARS_INTEGERS);
    keeps_32_bits |= rules->folds_in_double && binder->row->op == OP_MAD;
    if (keeps_32_bits || has_open_argument(binder->call))
        binder->acts_as_literal = true;
    else
        binder->scalar = common;
}

// The shape of T

static bool meet_shape(Binder *binder, const AstType *type)
{
    if (type->kind == AST_TYPE_SCALAR)
        return true;
    if (!(binder->row->rules & (type->kind == AST_TYPE_VECTOR ? RULE_VECTORS : RULE_MATRICES)))
        return false;
    Shape *shape = &binder->shape;
    if (shape->kind == AST_TYPE_SCALAR)
        *shape = shape_of(type);
    shape->rows = min_u32(shape->rows, type->rows);
    shape->columns = min_u32(shape->columns, type->columns);
    if (binder->row->rules & RULE_SQUARE)
        shape->rows = shape->columns = min_u32(shape->rows, shape->columns);
    return shape->kind == type->kind;
}

// Whether an enum counts as it does beside an operator, and not as its integer.
static bool enums_give_way(const Binder *binder, const BuiltinPattern *patterns)
{
    BuiltinScalars allowed = binder->row->rules & RULE_SCALARS_MASK;
    for (uint32_t i = 0; allowed == SCALARS_ANY && i < binder->call->argument_count; i++) {
        if (pattern_element(patterns[i]) == ELEMENT_COMMON &&
            !binder->call->arguments[i]->type->enum_name)
            return true;
    }
    return allowed == SCALARS_NUMBERS || allowed == SCALARS_INTEGERS;
}

static bool deduce_common_type(Binder *binder, const BuiltinPattern *patterns)
{
    BuiltinScalars allowed = binder->row->rules & RULE_SCALARS_MASK;
    AstScalar common = AST_SCALAR_COUNT;
    for (uint32_t i = 0; i < binder->call->argument_count; i++) {
        const AstType *type = binder->call->arguments[i]->type;
        if (!is_numeric_pattern(patterns[i]))
            continue;
        if (!ast_type_is_numeric(type))
            return false;
        if (pattern_shape(patterns[i]) == SHAPE_COMMON && !meet_shape(binder, type))
            return false;
        // The outputs of modf and its kin have a say in the precision.
        if (pattern_direction(patterns[i]) == AST_DIRECTION_OUT && allowed != SCALARS_FLOATS)
            continue;
        if (allowed == SCALARS_DOUBLES && type->scalar != AST_DOUBLE &&
            !ast_scalar_is_literal(type->scalar))
            return false;
        if (pattern_element(patterns[i]) == ELEMENT_COMMON) {
            AstScalar scalar = binder->row->rules & RULE_FOLDS
                                   ? ast_operand_scalar(type)
                                   : scalar_of_value(binder, binder->call->arguments[i]);
            if (type->enum_name && !enums_give_way(binder, patterns))
                scalar = (AstScalar)type->scalar;
            common = common == AST_SCALAR_COUNT ? scalar
                                                : ast_common_scalar(binder->unit, common, scalar);
        }
    }
    if (common == AST_SCALAR_COUNT)
        return true;
    bind_scalar(binder, common);
    return binder->scalar != AST_SCALAR_COUNT;
}

// mul cuts both factors to the inner size that they share. A vector is a row on the left, and a
// column on the right.
static Shape product_shape(const Binder *binder, BuiltinShape which)
{
    Shape left = shape_of(binder->call->arguments[0]->type);
    Shape right = shape_of(binder->call->arguments[1]->type);
    Shape product = left.kind == AST_TYPE_SCALAR ? right : left;
    if (left.kind != AST_TYPE_SCALAR && right.kind != AST_TYPE_SCALAR) {
        uint32_t *right_inner = right.kind == AST_TYPE_MATRIX ? &right.rows : &right.columns;
        left.columns = *right_inner = min_u32(left.columns, *right_inner);
        if (left.kind == AST_TYPE_VECTOR)
            product = right.kind == AST_TYPE_VECTOR ? scalar_shape : vector_shape(right.columns);
        else if (right.kind == AST_TYPE_VECTOR)
            product = vector_shape(left.rows);
        else
            product = matrix_shape(left.rows, right.columns);
    }
    if (which == SHAPE_PRODUCT)
        return product;
    return which == SHAPE_LEFT_FACTOR ? left : right;
}

static Shape address_shape(const Binder *binder, BuiltinShape which)
{
    if (!binder->call->object)
        return scalar_or_vector_shape(ast_dimension_size((AstDimension)binder->row->detail));
    AstObject object = binder->call->object->type->object;
    uint32_t size = ast_dimension_size((AstDimension)object.dimension);
    if (which != SHAPE_DIRECTION && object.is_arrayed)
        size++;
    if (which == SHAPE_LOCATION && !object.is_writable && !object.is_multisampled &&
        object.dimension != AST_DIM_BUFFER)
        size++;
    return scalar_or_vector_shape(size);
}

static Shape bound_shape(const Binder *binder, BuiltinShape shape)
{
    switch (shape) {
    case SHAPE_SCALAR:
    case SHAPE_1:
        return scalar_shape;
    case SHAPE_2:
        return vector_shape(2);
    case SHAPE_3:
        return vector_shape(3);
    case SHAPE_4:
        return vector_shape(4);
    case SHAPE_VECTOR_OF_1:
        return vector_shape(1);
    case SHAPE_3X4:
        return matrix_shape(3, 4);
    case SHAPE_4X3:
        return matrix_shape(4, 3);
    case SHAPE_COMMON:
        return binder->shape;
    case SHAPE_TRANSPOSED:
        return (Shape){binder->shape.kind, binder->shape.columns, binder->shape.rows};
    case SHAPE_LEFT_FACTOR:
    case SHAPE_RIGHT_FACTOR:
    case SHAPE_PRODUCT:
        return product_shape(binder, shape);
    default:
        return address_shape(binder, shape);
    }
}

// Types from patterns. `argument` is NULL for a result, and these give NULL if it does not fit.

static const AstType *object_contents(const Binder *binder)
{
    const AstType *element = binder->call->object->type->element;
    return element ? element->plain : ast_type_vector(binder->unit, AST_FLOAT, 4);
}

static AstScalar scalar_like_argument(const Binder *binder, BuiltinElement element,
                                      AstScalar argument)
{
    bool is_unsigned = ast_scalar_class(argument) == AST_CLASS_UNSIGNED;
    if (element == ELEMENT_INTEGER)
        return is_unsigned ? AST_UINT : AST_INT;
    if (element == ELEMENT_INTEGER64)
        return is_unsigned ? AST_UINT64 : AST_INT64;
    if (!ast_scalar_is_float(argument) || (binder->scalar != AST_INT && binder->scalar != AST_UINT))
        return binder->scalar;
    return element == ELEMENT_OPERAND ? AST_UINT : AST_INT;
}

static AstScalar bound_scalar(const Binder *binder, BuiltinElement element, const AstType *argument)
{
    switch (element) {
    case ELEMENT_COMMON:
        return binder->scalar;
    case ELEMENT_BOOL:
        return AST_BOOL;
    case ELEMENT_INT16:
        return AST_INT16;
    case ELEMENT_UINT16:
        return AST_UINT16;
    case ELEMENT_INT:
        return AST_INT;
    case ELEMENT_UINT:
        return AST_UINT;
    case ELEMENT_UINT64:
        return AST_UINT64;
    case ELEMENT_PACKED_INT8:
        return AST_PACKED_INT8;
    case ELEMENT_PACKED_UINT8:
        return AST_PACKED_UINT8;
    case ELEMENT_HALF:
        return binder->language->native_16bit_types ? AST_FLOAT16 : AST_HALF;
    case ELEMENT_FLOAT:
        return AST_FLOAT;
    case ELEMENT_DOUBLE:
        return AST_DOUBLE;
    case ELEMENT_TEXEL:
        return (AstScalar)ast_type_leaf(object_contents(binder), 0)->scalar;
    default:
        return scalar_like_argument(binder, element, (AstScalar)argument->scalar);
    }
}

static bool input_fits(BuiltinPattern pattern, const AstType *argument, Shape shape)
{
    if (argument->kind == AST_TYPE_SCALAR)
        return true;
    if (pattern_shape(pattern) == SHAPE_SCALAR)
        return argument->leaf_count == 1;
    return (argument->kind == AST_TYPE_MATRIX) == (shape.kind == AST_TYPE_MATRIX) &&
           argument->columns >= shape.columns;
}

static const AstType *numeric_type(const Binder *binder, BuiltinPattern pattern,
                                   const AstType *argument)
{
    AstScalar scalar = bound_scalar(binder, pattern_element(pattern), argument);
    Shape shape = bound_shape(binder, pattern_shape(pattern));
    if (ast_scalars[scalar].bits == 16 && !binder->language->native_16bit_types)
        return NULL;
    if (argument && pattern_direction(pattern) == AST_DIRECTION_IN &&
        !input_fits(pattern, argument, shape))
        return NULL;
    if (shape.kind == AST_TYPE_MATRIX)
        return ast_type_matrix(binder->unit, scalar, shape.rows, shape.columns);
    if (shape.kind == AST_TYPE_VECTOR)
        return ast_type_vector(binder->unit, scalar, shape.columns);
    return ast_type_scalar(binder->unit, scalar);
}

// The type in which an argument is passed when its parameter asks for none.
static const AstType *own_type(const Binder *binder, const AstType *argument)
{
    if (ast_type_has_contents(argument))
        return argument->element->plain;
    if (!ast_type_is_numeric(argument) || !ast_scalar_is_literal((AstScalar)argument->scalar))
        return argument;
    return ast_type_with_scalar(binder->unit, argument,
                                ast_scalar_concrete((AstScalar)argument->scalar));
}

static bool is_data(const AstType *type)
{
    return type->kind <= AST_TYPE_STRUCT && !type->has_objects;
}

// fxc deduces nothing: its Store takes a uint.
static const AstType *data_type(const Binder *binder, const AstType *argument)
{
    const AstType *type = ast_type_scalar(binder->unit, AST_UINT);
    if (binder->call->template_argument)
        type = binder->call->template_argument->plain;
    else if (argument && binder->unit->rules->has_model_6_intrinsics)
        type = own_type(binder, argument);
    else if (argument && argument->kind == AST_TYPE_MATRIX)
        return NULL;
    return is_data(type) ? type : NULL;
}

static const AstType *any_object_type(Binder *binder, const AstType *argument)
{
    if (!binder->deduced && argument && argument->kind == AST_TYPE_OBJECT &&
        argument->object.kind != AST_OBJECT_UNRESOLVED)
        binder->deduced = argument;
    return binder->deduced;
}

// An entry of a descriptor heap becomes whatever is wanted.
static const AstType *object_type(const Binder *binder, AstObjectKind kind, const AstType *argument)
{
    if (ast_type_is_object(argument, AST_OBJECT_UNRESOLVED))
        return ast_type_object(binder->unit, (AstObject){.kind = kind}, NULL, 0);
    return ast_type_is_object(argument, kind) ? argument : NULL;
}

static const AstType *sampler_type(const Binder *binder, BuiltinElement element,
                                   const AstType *argument)
{
    bool takes_any_sampler = binder->unit->rules->has_model_6_intrinsics;
    if (element == ELEMENT_COMPARISON_SAMPLER ||
        (element == ELEMENT_ANY_SAMPLER && takes_any_sampler &&
         ast_type_is_object(argument, AST_OBJECT_COMPARISON_SAMPLER)))
        return object_type(binder, AST_OBJECT_COMPARISON_SAMPLER, argument);
    const AstType *type = object_type(binder, AST_OBJECT_SAMPLER, argument);
    if (!type || type->object.dimension == AST_DIM_NONE)
        return type;
    if (element != ELEMENT_TYPED_SAMPLER)
        return takes_any_sampler ? type : NULL;
    return type->object.dimension == binder->row->detail ? type : NULL;
}

static const AstType *sampled_type(const Binder *binder, const AstType *argument)
{
    bool is_arrayed = binder->call->object->type->object.is_arrayed;
    if (ast_type_is_object(argument, AST_OBJECT_UNRESOLVED)) {
        AstObject plane = {
            .kind = AST_OBJECT_TEXTURE, .dimension = AST_DIM_2D, .is_arrayed = is_arrayed};
        return ast_type_object(binder->unit, plane, ast_type_vector(binder->unit, AST_FLOAT, 4), 0);
    }
    if (!ast_type_is_object(argument, AST_OBJECT_TEXTURE))
        return NULL;
    AstObject given = argument->object;
    bool fits = given.dimension == AST_DIM_2D && given.is_arrayed == is_arrayed &&
                !given.is_writable && !given.is_multisampled && !given.is_combined;
    return fits ? argument : NULL;
}

static const AstType *bound_type(Binder *binder, BuiltinPattern pattern, const AstType *argument)
{
    BuiltinElement element = pattern_element(pattern);
    switch (element) {
    case ELEMENT_VOID:
        return ast_type_void(binder->unit);
    case ELEMENT_CONTENTS:
        return object_contents(binder);
    case ELEMENT_DATA:
        return data_type(binder, argument);
    case ELEMENT_OBJECT:
        return any_object_type(binder, argument);
    case ELEMENT_STRUCT:
        argument = own_type(binder, argument);
        return argument->kind == AST_TYPE_STRUCT && is_data(argument) ? argument : NULL;
    case ELEMENT_ANYTHING:
        return ast_type_is_numeric(argument) ? own_type(binder, argument) : NULL;
    case ELEMENT_STRING:
        return ast_type_is_object(argument, AST_OBJECT_STRING) ? argument : NULL;
    case ELEMENT_SAMPLER:
    case ELEMENT_COMPARISON_SAMPLER:
    case ELEMENT_ANY_SAMPLER:
    case ELEMENT_TYPED_SAMPLER:
        return sampler_type(binder, element, argument);
    case ELEMENT_SAMPLED_TEXTURE:
        return sampled_type(binder, argument);
    case ELEMENT_ACCELERATION_STRUCTURE:
        return object_type(binder, AST_OBJECT_ACCELERATION_STRUCTURE, argument);
    case ELEMENT_RAY_DESC:
        return ast_type_ray_desc(binder->unit);
    default:
        return numeric_type(binder, pattern, argument);
    }
}

// A result of an operator may be a scalar to DXC where it is a vector of one here.
static bool is_plain_scalar(const AstExpr *argument)
{
    return argument->type->kind == AST_TYPE_SCALAR ||
           (argument->type->leaf_count == 1 && argument->kind == EXPR_BINARY);
}

static bool is_buffer(AstObject object)
{
    return object.dimension == AST_DIM_BUFFER ||
           (object.kind >= AST_OBJECT_STRUCTURED_BUFFER && object.kind <= AST_OBJECT_BYTE_BUFFER);
}

// Most arguments are converted or cut short, but these are not.
static bool fits_exactly(const Binder *binder, const BuiltinPattern *patterns, uint32_t position)
{
    const AstExpr *argument = binder->call->arguments[position];
    const AstExpr *object = binder->call->object;
    BuiltinScalars allowed = binder->row->rules & RULE_SCALARS_MASK;
    if (!object)
        return (allowed != SCALARS_ATOMIC && allowed != SCALARS_ATOMIC_OR_FLOAT) ||
               is_plain_scalar(argument);
    AstObject buffer = object->type->object;
    if (!is_buffer(buffer) || !is_numeric_pattern(patterns[0]))
        return true;
    bool gives_size = pattern_direction(patterns[0]) == AST_DIRECTION_OUT;
    if (gives_size)
        return argument->type == ast_type_scalar(binder->unit, AST_UINT);
    bool reads_like_texture = buffer.kind == AST_OBJECT_TEXTURE && !buffer.is_writable;
    return position > 0 || reads_like_texture || is_plain_scalar(argument);
}

bool builtin_bind_signature(AstUnit *unit, const BuiltinCall *call, const BuiltinRow *row,
                            const BuiltinPattern *patterns, BuiltinMatch *match)
{
    Binder binder = {unit, unit->env->language, call, row, AST_FLOAT, scalar_shape, false, NULL};
    if (!deduce_common_type(&binder, patterns))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const AstType *argument = call->arguments[i]->type;
        const AstType *type = bound_type(&binder, patterns[i], argument);
        AstDirection direction = pattern_direction(patterns[i]);
        if (!type || (direction == AST_DIRECTION_REFERENCE && type != argument))
            return false;
        if (unit->rules->has_exact_buffer_arguments && !fits_exactly(&binder, patterns, i))
            return false;
        match->parameters[i] = (BuiltinParameter){type, direction};
    }
    match->acts_as_literal = binder.acts_as_literal;
    match->result = bound_type(&binder, row->result, NULL);
    if (match->result && pattern_element(row->result) == ELEMENT_COMMON)
        match->result = ast_derived_type(unit, match->result);
    return match->result != NULL;
}
