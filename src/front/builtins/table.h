// The rows of intrinsics.def and methods.def as data. The table holds no pointers, so that it needs
// no relocation at start-up.
#ifndef REFRACT_FRONT_BUILTINS_TABLE_H
#define REFRACT_FRONT_BUILTINS_TABLE_H

#include "front/builtins/builtins.h"

// What a parameter or a result is made of.
typedef enum BuiltinElement {
    ELEMENT_NONE,   // Ends a signature.
    ELEMENT_COMMON, // T: the scalar type in which the inputs meet.
    ELEMENT_BOOL,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT,
    ELEMENT_UINT,
    ELEMENT_UINT64,
    ELEMENT_PACKED_INT8,
    ELEMENT_PACKED_UINT8,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_INTEGER, // int or uint, as the argument is.
    ELEMENT_INTEGER64,
    ELEMENT_OPERAND,         // Of an atomic: T, but a float reaches an integer by way of uint,
    ELEMENT_ORDERED_OPERAND, // or here by way of int.
    ELEMENT_TEXEL,           // The scalar type of the object's element.
    // The rest are whole types, and have no shape.
    ELEMENT_VOID,
    ELEMENT_CONTENTS, // The object's element.
    ELEMENT_DATA,     // The template argument, which may be left to deduce.
    ELEMENT_OBJECT,   // Any object, of one type in all its uses.
    ELEMENT_STRUCT,
    ELEMENT_ANYTHING,
    ELEMENT_STRING,
    ELEMENT_SAMPLER,
    ELEMENT_COMPARISON_SAMPLER,
    ELEMENT_ANY_SAMPLER,
    ELEMENT_TYPED_SAMPLER,   // sampler2D and its kin, of the row's dimension.
    ELEMENT_SAMPLED_TEXTURE, // One of the shape of the feedback texture that is the object.
    ELEMENT_ACCELERATION_STRUCTURE,
    ELEMENT_RAY_DESC,
} BuiltinElement;

typedef enum BuiltinShape {
    SHAPE_SCALAR, // Refuses a longer vector, where the next four cut it short.
    SHAPE_1,
    SHAPE_2,
    SHAPE_3,
    SHAPE_4,
    SHAPE_VECTOR_OF_1,
    SHAPE_3X4,
    SHAPE_4X3,
    SHAPE_COMMON, // The shape in which the inputs meet.
    SHAPE_TRANSPOSED,
    SHAPE_LEFT_FACTOR, // The operands and the result of mul.
    SHAPE_RIGHT_FACTOR,
    SHAPE_PRODUCT,
    SHAPE_DIRECTION,  // One component for each dimension of the texture,
    SHAPE_COORDINATE, // then the layer if it is an array,
    SHAPE_LOCATION,   // then the level if it has levels.
} BuiltinShape;

// What a parameter means to a texture. A texture to which that does not apply lacks the parameter.
typedef enum BuiltinRole {
    ROLE_NONE,
    ROLE_SAMPLED,
    ROLE_SAMPLER,
    ROLE_COORDINATE,
    ROLE_LEVEL,
    ROLE_BIAS,
    ROLE_DDX,
    ROLE_DDY,
    ROLE_MIN_LEVEL,
    ROLE_COMPARE,
    ROLE_OFFSET,
    ROLE_SAMPLE_INDEX,
    ROLE_STATUS,
    ROLE_SECOND_SIZE,
    ROLE_THIRD_SIZE,
    ROLE_LEVEL_COUNT,
    ROLE_SAMPLE_COUNT,
    ROLE_COUNT
} BuiltinRole;

// A parameter or a result: an element, a shape, a role, a direction and flags.
typedef uint32_t BuiltinPattern;
enum {
    PATTERN_FIELD_MASK = 0x3f,
    PATTERN_SHAPE_SHIFT = 6,
    PATTERN_ROLE_SHIFT = 12,
    PATTERN_DIRECTION_SHIFT = 18,
    PATTERN_OPTIONAL = 1 << 24, // The call may end before it.
    PATTERN_REPEATS = 1 << 25,
};

static inline BuiltinElement pattern_element(BuiltinPattern pattern)
{
    return (BuiltinElement)(pattern & PATTERN_FIELD_MASK);
}

static inline BuiltinShape pattern_shape(BuiltinPattern pattern)
{
    return (BuiltinShape)(pattern >> PATTERN_SHAPE_SHIFT & PATTERN_FIELD_MASK);
}

static inline BuiltinRole pattern_role(BuiltinPattern pattern)
{
    return (BuiltinRole)(pattern >> PATTERN_ROLE_SHIFT & PATTERN_FIELD_MASK);
}

static inline AstDirection pattern_direction(BuiltinPattern pattern)
{
    return (AstDirection)(pattern >> PATTERN_DIRECTION_SHIFT & PATTERN_FIELD_MASK);
}

// What T may be, and what becomes of other arguments.
typedef enum BuiltinScalars {
    SCALARS_ANY,
    SCALARS_NUMBERS,  // Bools become floats.
    SCALARS_FLOATS,   // Everything else, double too, becomes float.
    SCALARS_REALS,    // The same, but double stays.
    SCALARS_INTEGERS, // Everything else becomes int.
    // The rest refuse what is not of their kind.
    SCALARS_UNSIGNED, // Integers, which become unsigned.
    SCALARS_DOUBLES,
    SCALARS_16_BITS,
    SCALARS_32_BITS,
    SCALARS_ATOMIC, // Integers of 32 or 64 bits.
    SCALARS_ATOMIC_OR_FLOAT,
    SCALARS_ONLY_FLOAT,
} BuiltinScalars;

// A row's rules are a BuiltinScalars and these. Scalars always do for the common shape.
enum {
    RULE_SCALARS_MASK = 0xf,
    RULE_VECTORS = 1 << 4,
    RULE_MATRICES = 1 << 5,
    RULE_SQUARE = 1 << 6,
    RULE_FXC_ONLY = 1 << 7,
    RULE_DXC_ONLY = 1 << 8,
    RULE_FOLDS = 1 << 9, // Arithmetic from T to T, which makes a literal of literals.
};

// Sets of the objects that have methods.
enum {
    ON_1D = 1 << 0,
    ON_1D_ARRAY = 1 << 1,
    ON_2D = 1 << 2,
    ON_2D_ARRAY = 1 << 3,
    ON_2DMS = 1 << 4,
    ON_2DMS_ARRAY = 1 << 5,
    ON_3D = 1 << 6,
    ON_BUFFER = 1 << 7,
    ON_WRITABLE_SHIFT = 8, // Gives the RW forms of all the above.
    ON_CUBE = 1 << 16,
    ON_CUBE_ARRAY = 1 << 17,
    ON_STRUCTURED = 1 << 18,
    ON_RW_STRUCTURED = 1 << 19,
    ON_APPEND = 1 << 20,
    ON_CONSUME = 1 << 21,
    ON_BYTES = 1 << 22,
    ON_RW_BYTES = 1 << 23,
    ON_SUBPASS = 1 << 24,
    ON_SUBPASS_MS = 1 << 25,
    ON_STREAM = 1 << 26,
    ON_RAY_QUERY = 1 << 27,
    ON_FEEDBACK = 1 << 28,

    ON_TEXTURES = ON_CUBE_ARRAY * 2 - 1,
    ON_PLANES = ON_2D | ON_2D_ARRAY,
    ON_CUBES = ON_CUBE | ON_CUBE_ARRAY,
    ON_MIPMAPPED = ON_1D | ON_1D_ARRAY | ON_PLANES | ON_3D | ON_CUBES,
    ON_MULTISAMPLED = (ON_2DMS | ON_2DMS_ARRAY) | (ON_2DMS | ON_2DMS_ARRAY) << ON_WRITABLE_SHIFT,
};

typedef enum BuiltinExpansion {
#define EXPANSION(name) EXPANSION_##name,
#include "front/builtins/expansions.def"
#undef EXPANSION
} BuiltinExpansion;

enum {
    BUILTIN_NAME_SIZE = 48,
    BUILTIN_MAX_PARAMETERS = 10,
};

typedef struct BuiltinRow {
    char name[BUILTIN_NAME_SIZE];
    BuiltinPattern result;
    BuiltinPattern parameters[BUILTIN_MAX_PARAMETERS];
    uint32_t objects; // Empty unless it is a method.
    uint16_t rules;
    uint8_t since;     // The first shader model that has it.
    uint8_t expansion; // BuiltinExpansion
    uint8_t op;        // For the expansion, as is the next.
    uint8_t detail;
} BuiltinRow;

// A BuiltinName is the number of the first row of that name. Rows are numbered from 1.
const BuiltinRow *builtin_row(uint32_t number);
// The number of the next row of the same name, or BUILTIN_NONE.
uint32_t builtin_next_overload(uint32_t number);

// BuiltinMatch.id holds the row, and what emitting needs to know of the object's source type.
enum {
    BUILTIN_ID_ROW_MASK = 0x3ff,
    BUILTIN_ID_LACKING_SHIFT = 10, // A bit for each parameter that the object lacks.
    BUILTIN_ID_RAY_FLAGS_SHIFT = BUILTIN_ID_LACKING_SHIFT + BUILTIN_MAX_PARAMETERS,
};

static inline const BuiltinRow *builtin_id_row(uint32_t id)
{
    return builtin_row(id & BUILTIN_ID_ROW_MASK);
}

// The id that a call of this row would get, or BUILTIN_NONE if the dialect or the object lacks it.
uint32_t builtin_usable_id(const AstUnit *unit, const AstExpr *object, uint32_t number);

// Lists the parameters that the object has, and gives their number.
uint32_t builtin_id_parameters(uint32_t id, BuiltinPattern parameters[BUILTIN_MAX_PARAMETERS]);

#endif
