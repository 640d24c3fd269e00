// GLSL's own built-in functions and variables, as the checker hands them to IR generation.
#ifndef REFRACT_FRONT_GLSL_BUILTINS_H
#define REFRACT_FRONT_GLSL_BUILTINS_H

#include "front/irgen/hooks.h"

typedef enum GlslExpansion {
#define EXPANSION(name) GLSL_##name,
#include "front/glsl/expansions.def"
#undef EXPANSION
    GLSL_instruction, // The parser makes it a call of inline SPIR-V.
} GlslExpansion;

// An EXPR_BUILTIN holds its expansion, and above that a detail whose meaning is the expansion's.
enum {
    GLSL_DETAIL_SHIFT = 8
};

// The detail of a texture function.
enum {
    PROJECTED = 1 << 0,
    AT_LEVEL = 1 << 1,
    BY_GRADIENTS = 1 << 2,
    OFFSET = 1 << 3,
    FOUR_OFFSETS = 1 << 4,
    ON_IMAGE = 1 << 5,
    SPARSE = 1 << 6, // It gives a status, and the texel through an argument.
    CLAMPED = 1 << 7,
    AS_COLOUR = 1 << 8, // A comparison gives four components.
    SHAPED = 1 << 9,    // Times one more than SPIR-V's mode, for a gather of another shape.
};

// How many values an atomic takes, between its destination and its scope.
static inline uint32_t glsl_atomic_value_count(IrCombine combine)
{
    return combine == IR_COMBINE_LOAD ? 0 : combine == IR_COMBINE_COMPARE_EXCHANGE ? 2 : 1;
}

// The `count` of a texture's type, unless it is multisampled.
enum {
    TEXTURE_IS_SHADOW = 1 << 0,
    TEXTURE_IS_RECTANGLE = 1 << 1,
};

static inline bool glsl_has_levels(const AstType *texture)
{
    AstObject object = texture->object;
    return !object.is_writable && !object.is_multisampled && object.dimension != AST_DIM_BUFFER &&
           !(texture->count & TEXTURE_IS_RECTANGLE);
}

typedef enum VariableSource {
    FROM_VARYING,  // `value` is an IrSystemValue, as for the next two.
    FROM_ADJUSTED, // A varying that differs from the IR's.
    FROM_READ,     // OP_SYSTEM_VALUE
    FROM_LANES,    // `value` is the comparison for glsl_lane_mask.
    FROM_BLOCK,    // `value` is a BuiltinBlock.
    FROM_SPIRV,    // `value` is SPIR-V's number of the built-in.
} VariableSource;

typedef enum BuiltinBlock {
    BLOCK_VERTICES,
    BLOCK_PRIMITIVES,
} BuiltinBlock;

typedef struct BuiltinVariable {
    char name[40];
    char type[9];
    uint16_t read_by;
    uint16_t written_by;
    uint16_t value;
    uint8_t source; // VariableSource
    bool is_array;
    uint8_t length;
    uint8_t feature;
} BuiltinVariable;

#endif
