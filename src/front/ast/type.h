// Source-level types. They are interned, so equal types have equal addresses.
//
// Majorness and unorm/snorm are part of a declared type, but do not change its values. `plain` is
// the type without them. The type of an expression is always plain, so compare those with ==.
#ifndef REFRACT_FRONT_AST_TYPE_H
#define REFRACT_FRONT_AST_TYPE_H

#include "base/env.h"
#include "base/language.h"
#include "base/map.h"

typedef struct AstType AstType;
typedef struct AstStruct AstStruct;
typedef struct AstUnit AstUnit;

typedef enum AstScalar {
#define SCALAR(id, name, class, bits, precision) AST_##id,
#include "front/ast/scalars.def"
#undef SCALAR
    AST_SCALAR_COUNT
} AstScalar;

typedef enum AstScalarClass {
    AST_CLASS_BOOL,
    AST_CLASS_SIGNED,
    AST_CLASS_UNSIGNED,
    AST_CLASS_FLOAT,
} AstScalarClass;

typedef struct AstScalarInfo {
    const char *name;
    uint8_t scalar_class; // AstScalarClass
    uint8_t bits;
    uint8_t precision; // Below `bits` for the minimum-precision types.
} AstScalarInfo;

extern const AstScalarInfo ast_scalars[AST_SCALAR_COUNT];

typedef enum AstTypeKind {
    AST_TYPE_SCALAR, // Also enums, which have an `enum_name`.
    AST_TYPE_VECTOR, // float1 is a vector.
    AST_TYPE_MATRIX,
    AST_TYPE_ARRAY,
    AST_TYPE_STRUCT, // Also classes and interfaces.
    AST_TYPE_OBJECT,
    AST_TYPE_VOID,
    AST_TYPE_ERROR, // Poison: an error has been reported, so say no more.
} AstTypeKind;

typedef enum AstObjectKind {
    AST_OBJECT_TEXTURE, // Also Buffer<T>, with AST_DIM_BUFFER, and `texture`, with AST_DIM_NONE.
    AST_OBJECT_STRUCTURED_BUFFER,
    AST_OBJECT_APPEND_BUFFER,
    AST_OBJECT_CONSUME_BUFFER,
    AST_OBJECT_BYTE_BUFFER,
    AST_OBJECT_STORAGE_BLOCK, // One struct, whose last field may be an array without a bound.
    AST_OBJECT_CONSTANT_BUFFER,
    AST_OBJECT_TEXTURE_BUFFER,
    AST_OBJECT_SAMPLER, // sampler2D and its kin have a dimension; `sampler`, SamplerState none.
    AST_OBJECT_COMPARISON_SAMPLER,
    AST_OBJECT_FEEDBACK_TEXTURE, // `count` is the feedback type.
    AST_OBJECT_SUBPASS_INPUT,
    AST_OBJECT_ACCELERATION_STRUCTURE,
    AST_OBJECT_RAY_QUERY,   // `count` is the ray flags.
    AST_OBJECT_INPUT_PATCH, // `count` is the number of control points.
    AST_OBJECT_OUTPUT_PATCH,
    AST_OBJECT_POINT_STREAM,
    AST_OBJECT_LINE_STREAM,
    AST_OBJECT_TRIANGLE_STREAM,
    AST_OBJECT_SPIRV, // A type of inline SPIR-V. One that has a size counts as a number.
    // A device address, which counts as a number. `count` is its alignment, or 0 for the element's.
    AST_OBJECT_BUFFER_POINTER,
    // The rest hold nothing that a shader can use, and take no binding.
    AST_OBJECT_STRING,
    AST_OBJECT_EFFECT,     // Shaders, states and views of effects; `count` is an AstEffectObject.
    AST_OBJECT_UNRESOLVED, // NULL, or a heap entry before it has a type. It never reaches IR.
} AstObjectKind;

typedef enum AstEffectObject {
    AST_EFFECT_VERTEX_SHADER,
    AST_EFFECT_PIXEL_SHADER,
    AST_EFFECT_GEOMETRY_SHADER,
    AST_EFFECT_HULL_SHADER,
    AST_EFFECT_DOMAIN_SHADER,
    AST_EFFECT_COMPUTE_SHADER,
    AST_EFFECT_BLEND_STATE,
    AST_EFFECT_DEPTH_STENCIL_STATE,
    AST_EFFECT_RASTERIZER_STATE,
    AST_EFFECT_RENDER_TARGET_VIEW,
    AST_EFFECT_DEPTH_STENCIL_VIEW,
    AST_EFFECT_UNUSABLE_BUFFER,
    AST_EFFECT_STATE_BLOCK,
    AST_EFFECT_SUBOBJECT, // Plus an IrSubobjectKind.
} AstEffectObject;

typedef enum AstDimension {
    AST_DIM_NONE,
    AST_DIM_1D,
    AST_DIM_2D,
    AST_DIM_3D,
    AST_DIM_CUBE,
    AST_DIM_BUFFER,
} AstDimension;

// Which object a type is, apart from its template arguments.
typedef struct AstObject {
    uint8_t kind;      // AstObjectKind
    uint8_t dimension; // AstDimension
    bool is_arrayed : 1;
    bool is_multisampled : 1; // `count` is the number of samples, or 0.
    bool is_writable : 1;     // Every UAV: RW, RasterizerOrdered, Append, Consume, Feedback.
    bool is_ordered : 1;      // RasterizerOrdered
    bool is_combined : 1;     // vk::SampledTexture, which brings its own sampler.
} AstObject;

typedef enum AstNorm {
    AST_NORM_NONE,
    AST_NORM_UNSIGNED,
    AST_NORM_SIGNED,
} AstNorm;

enum {
    AST_MAX_DIMENSION = 4,    // Of a matrix, and of a vector before model 6.9.
    AST_UNSIZED = 0,          // The `count` of an unbounded array.
    AST_MAX_LEAVES = 1 << 22, // Of a value that is flattened.
};

typedef struct AstSpirvOperand {
    uint32_t kind;       // IrSpirvOperandKind, but not IR_SPIRV_TEXT.
    const AstType *type; // The operand, or the type of its value.
    int64_t value;
} AstSpirvOperand;

typedef struct AstSpirvType {
    Atom name;
    SourceLoc loc;
    uint32_t opcode; // Zero until it is defined.
    uint32_t size;   // Zero if it is opaque.
    uint32_t alignment;
    VEC(AstSpirvOperand) operands;
    VEC(const struct AstAttribute *) attributes; // The lists of all that give it a name.
} AstSpirvType;

struct AstType {
    uint8_t kind;         // AstTypeKind
    uint8_t scalar;       // AstScalar, of a scalar, vector or matrix.
    uint8_t rows;         // 1 unless a matrix. float3x4 has 3 rows, and m[i] is a row.
    uint8_t norm;         // AstNorm
    uint16_t columns;     // 1 for a scalar; a vector's size.
    bool is_row_major;    // A matrix's order in memory, after keywords, the pragma and -Zpr.
    bool has_objects : 1; // Is or holds an object.
    bool has_queries : 1; // Is or holds a ray query.
    bool has_numbers : 1; // Is or holds a scalar.
    bool is_scoped_enum : 1;
    AstObject object;
    uint32_t id;         // Dense, for side tables.
    uint32_t count;      // An array's length; see also AstObjectKind.
    uint32_t leaf_count; // Scalars and objects in it when flattened. Saturates.
    Atom enum_name;
    uint32_t depth;         // Of nested arrays and structs. It stays within the nesting limit.
    const AstType *element; // Of an array, or as an object's declaration gave it; else NULL.
    const AstType *plain;
    AstStruct *record; // Of a struct.
    AstSpirvType *spirv;
};

typedef struct AstTypeTable {
    // By scalar, rows (0 unless a matrix) and columns (0 for a scalar). Filled on demand.
    const AstType *numeric[AST_SCALAR_COUNT][AST_MAX_DIMENSION + 1][AST_MAX_DIMENSION + 1];
    const AstType *void_type;
    const AstType *error_type;
    const AstType *ray_desc;
    const AstType *triangle_attributes;
    WordMap ids;
    VEC(const AstType *) all;
} AstTypeTable;

const AstType *ast_type_void(AstUnit *unit);
const AstType *ast_type_error(AstUnit *unit);
const AstType *ast_type_scalar(AstUnit *unit, AstScalar scalar);
const AstType *ast_type_vector(AstUnit *unit, AstScalar scalar, uint32_t size);
// A scalar if `size` is 1.
const AstType *ast_type_scalar_or_vector(AstUnit *unit, AstScalar scalar, uint32_t size);
const AstType *ast_type_matrix(AstUnit *unit, AstScalar scalar, uint32_t rows, uint32_t columns);
const AstType *ast_type_array(AstUnit *unit, const AstType *element, uint32_t count);
const AstType *ast_type_object(AstUnit *unit, AstObject object, const AstType *element,
                               uint32_t count);
const AstType *ast_type_string(AstUnit *unit);
// The shape of a scalar, vector or matrix with another scalar type.
const AstType *ast_type_with_scalar(AstUnit *unit, const AstType *type, AstScalar scalar);
// With int or float in place of a literal scalar type. Other types are unchanged.
const AstType *ast_type_concrete(AstUnit *unit, const AstType *type);
// These two reach through arrays, and leave types alone that they do not apply to.
const AstType *ast_type_with_majorness(AstUnit *unit, const AstType *type, bool is_row_major);
const AstType *ast_type_with_norm(AstUnit *unit, const AstType *type, AstNorm norm);

// Each call makes a new type.
AstType *ast_type_new(AstUnit *unit, AstTypeKind kind);
const AstType *ast_type_new_enum(AstUnit *unit, Atom name, AstScalar underlying, bool is_scoped);
const AstType *ast_type_new_spirv(AstUnit *unit, const AstSpirvType *spirv);
// Push the fields on `record->fields`, then complete it.
AstType *ast_type_new_struct(AstUnit *unit, Atom name, SourceLoc loc);
void ast_type_complete_struct(AstUnit *unit, AstType *type);

// RayDesc {Origin, TMin, Direction, TMax} and BuiltInTriangleIntersectionAttributes.
const AstType *ast_type_ray_desc(AstUnit *unit);
const AstType *ast_type_triangle_attributes(AstUnit *unit);

// As HLSL spells it, for messages.
const char *ast_type_name(const AstUnit *unit, const AstType *type);

// What is left of a type without its array dimensions.
const AstType *ast_type_innermost(const AstType *type);

// The leaf at a position below `leaf_count`. For a number, the numeric type that holds it.
const AstType *ast_type_leaf(const AstType *type, uint32_t position);

// The size in a structured or byte-address buffer, as `sizeof` gives it.
uint32_t ast_type_size(const AstType *type);
uint32_t ast_type_alignment(const AstType *type);

// The coordinates that address a texel: 2 for 2D, 3 for a cube. The array layer is not counted.
uint32_t ast_dimension_size(AstDimension dimension);

static inline bool ast_type_is_numeric(const AstType *type)
{
    return type->kind <= AST_TYPE_MATRIX;
}

static inline bool ast_same_object(AstObject a, AstObject b)
{
    return a.kind == b.kind && a.dimension == b.dimension && a.is_arrayed == b.is_arrayed &&
           a.is_multisampled == b.is_multisampled && a.is_writable == b.is_writable &&
           a.is_ordered == b.is_ordered && a.is_combined == b.is_combined;
}

static inline bool ast_type_is_unsized(const AstType *type)
{
    return type->kind == AST_TYPE_ARRAY && type->count == AST_UNSIZED;
}

static inline bool ast_type_is_error(const AstType *type)
{
    return type->kind == AST_TYPE_ERROR;
}

static inline bool ast_type_is_object(const AstType *type, AstObjectKind kind)
{
    return type->kind == AST_TYPE_OBJECT && type->object.kind == kind;
}

// ConstantBuffer<T> and TextureBuffer<T>, which stand for the T in them.
static inline bool ast_type_has_contents(const AstType *type)
{
    return ast_type_is_object(type, AST_OBJECT_CONSTANT_BUFFER) ||
           ast_type_is_object(type, AST_OBJECT_TEXTURE_BUFFER);
}

static inline bool ast_type_has_array_of_contents(const AstType *type)
{
    return type->kind == AST_TYPE_ARRAY && type->count != AST_UNSIZED &&
           ast_type_has_contents(type->element);
}

static inline AstScalarClass ast_scalar_class(AstScalar scalar)
{
    return (AstScalarClass)ast_scalars[scalar].scalar_class;
}

static inline bool ast_scalar_is_float(AstScalar scalar)
{
    return scalar >= AST_LITERAL_FLOAT;
}

// bool is not an integer.
static inline bool ast_scalar_is_integer(AstScalar scalar)
{
    return scalar != AST_BOOL && scalar < AST_LITERAL_FLOAT;
}

static inline bool ast_scalar_is_literal(AstScalar scalar)
{
    return scalar == AST_LITERAL_INT || scalar == AST_LITERAL_FLOAT;
}

// What a literal becomes when nothing else decides: int or float.
static inline AstScalar ast_scalar_concrete(AstScalar scalar)
{
    if (scalar == AST_LITERAL_INT)
        return AST_INT;
    return scalar == AST_LITERAL_FLOAT ? AST_FLOAT : scalar;
}

#endif
