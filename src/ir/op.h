// The operations of ops.def as an enum and a table, with the literals and flags that they take.
#ifndef REFRACT_IR_OP_H
#define REFRACT_IR_OP_H

#include "base/common.h"

typedef enum IrOp {
#define OP(id, text, op_class, operands, result, types, effect, traits) OP_##id,
#include "ir/ops.def"
#undef OP
    OP_COUNT
} IrOp;

typedef enum IrOpClass {
    IR_CLASS_STRUCTURE,
    IR_CLASS_MISTAKE,
    IR_CLASS_MEMORY,
    IR_CLASS_STAGE,
    IR_CLASS_PARTS,
    IR_CLASS_ARITHMETIC,
    IR_CLASS_CONVERSION,
    IR_CLASS_TRANSCENDENTAL,
    IR_CLASS_COMPARISON,
    IR_CLASS_BITS,
    IR_CLASS_BIT_SCAN,
    IR_CLASS_PACKED,
    IR_CLASS_GEOMETRY,
    IR_CLASS_MATRIX,
    IR_CLASS_DERIVATIVE,
    IR_CLASS_HANDLE,
    IR_CLASS_BUFFER,
    IR_CLASS_ADDRESS,
    IR_CLASS_TEXTURE,
    IR_CLASS_WAVE,
    IR_CLASS_RAY,
    IR_CLASS_SPIRV,
    IR_CLASS_DEBUG,
} IrOpClass;

// How an op's type follows from that of its first operand.
typedef enum IrResultRule {
    IR_RESULT_NONE,
    IR_RESULT_GIVEN,
    IR_RESULT_SAME,
    IR_RESULT_SCALAR,
    IR_RESULT_BOOLS,
    IR_RESULT_UINTS,
} IrResultRule;

typedef enum IrEffect {
    IR_EFFECT_PURE,
    IR_EFFECT_QUAD,
    IR_EFFECT_READ,
    IR_EFFECT_WAVE,
    IR_EFFECT_WRITE,
    IR_EFFECT_CONTROL,
} IrEffect;

enum {
    IR_TRAIT_PER_COMPONENT = 1 << 0,
    IR_TRAIT_COMMUTES = 1 << 1,
    IR_TRAIT_OPENS = 1 << 2,
    IR_TRAIT_TERMINATES = 1 << 3,
    IR_TRAIT_COMPOSITE = 1 << 4,
    IR_TRAIT_READS_QUAD = 1 << 5,
};

enum {
    IR_OPERAND_LIST = 0xff
};

typedef struct IrOpInfo {
    char text[25]; // Not a pointer, so that the table needs no relocation at start-up.
    uint8_t op_class;
    uint8_t operand_count;
    uint8_t result;
    uint8_t effect;
    uint8_t traits;
    uint16_t scalars; // The set that the first operand's scalar is in. Zero allows any type.
} IrOpInfo;

extern const IrOpInfo ir_op_info[OP_COUNT];

static inline bool ir_op_has_trait(IrOp op, uint32_t trait)
{
    return (ir_op_info[op].traits & trait) != 0;
}

static inline IrOpClass ir_op_class(IrOp op)
{
    return (IrOpClass)ir_op_info[op].op_class;
}

// Whether it makes numbers of numbers, and touches no memory or resource.
bool ir_op_computes(IrOp op);

// As C spells an op of IR_CLASS_COMPARISON.
const char *ir_comparison_symbol(IrOp op);

typedef struct IrOpSet {
    uint64_t words[(OP_COUNT + 63) / 64];
} IrOpSet;

static inline bool ir_op_set_has(const IrOpSet *set, IrOp op)
{
    return set->words[op / 64] >> (op % 64) & 1;
}

static inline void ir_op_set_add(IrOpSet *set, IrOp op)
{
    set->words[op / 64] |= (uint64_t)1 << (op % 64);
}

static inline bool ir_op_sets_meet(const IrOpSet *a, const IrOpSet *b)
{
    uint64_t common = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

// Flags of instructions.
enum {
    IR_FLAG_PRECISE = 1 << 0,
    IR_FLAG_NON_UNIFORM = 1 << 1,
    IR_FLAG_SPARSE = 1 << 2,
    IR_FLAG_FLATTEN = 1 << 3,            // [flatten]
    IR_FLAG_BRANCH = 1 << 4,             // [branch]
    IR_FLAG_KEEP_LOOP = 1 << 5,          // [loop] and [fastopt]
    IR_FLAG_UNROLL = 1 << 6,             // [unroll]
    IR_FLAG_CONTINUE = 1 << 7,           // On a block; see lower_exits.
    IR_FLAG_PROJECTED = 1 << 8,          // A sample's coordinate is already divided by its w.
    IR_FLAG_ASSERTION = 1 << 9,          // A PRINT that tells of a failed assertion.
    IR_FLAG_COUNTED = IR_FLAG_ASSERTION, // On a loop; see HAS_TRIPS_LEFT.
};

// The operands of texture ops. Those that do not apply are IR_NONE.
typedef enum IrTextureSlot {
    IR_SLOT_TEXTURE,
    IR_SLOT_SAMPLER,    // None with a combined texture.
    IR_SLOT_COORDINATE, // With the layer: f32 for sampling, 32-bit integers for texels.
    IR_SLOT_LEVEL,      // f32 for sampling, an integer for texels.
    IR_SLOT_BIAS,
    IR_SLOT_DDX,
    IR_SLOT_DDY,
    IR_SLOT_MIN_LEVEL,
    IR_SLOT_COMPARE,
    IR_SLOT_OFFSET, // i32s. Outside gathers, it varies only with TARGET_HAS_ADVANCED_TEXTURES.
    IR_SLOT_SAMPLE_INDEX,
    IR_SLOT_COMPONENT, // A literal, for GATHER.
    IR_SLOT_VALUE,     // What TEXEL_STORE writes: as wide as the element.
    // A literal IrDimension. For tex2D and its family, which name only a sampler: the optimiser
    // fills the texture slot with that sampler's companion texture, and clears this one.
    IR_SLOT_DIMENSION,
    IR_SLOT_COUNT
} IrTextureSlot;

// How an atomic or a wave operation combines values.
typedef enum IrCombine {
    IR_COMBINE_ADD,
    IR_COMBINE_MUL,
    IR_COMBINE_MIN,
    IR_COMBINE_MAX,
    IR_COMBINE_AND,
    IR_COMBINE_OR,
    IR_COMBINE_XOR,
    IR_COMBINE_EXCHANGE,
    IR_COMBINE_COMPARE_EXCHANGE,
    IR_COMBINE_LOAD,  // Its value is zero.
    IR_COMBINE_STORE, // Its result must not be used.
} IrCombine;

enum {
    IR_BARRIER_SHARED = 1 << 0, // Orders group-shared memory.
    IR_BARRIER_DEVICE = 1 << 1, // Orders buffers and textures.
    IR_BARRIER_SYNC = 1 << 2,   // Waits for the whole group.
    // Waits for the wave. A target whose lanes always run together has nothing to do for it.
    IR_BARRIER_WAVE_SYNC = 1 << 3,
};

// The literals of SCOPED_BARRIER, which have the values of HLSL's constants.
enum {
    IR_MEMORY_RESOURCES = 1 << 0,
    IR_MEMORY_SHARED = 1 << 1,
    IR_MEMORY_ALL = 0xf, // Whatever the stage has.

    IR_SCOPE_SYNC = 1 << 0, // Waits for the whole group.
    IR_SCOPE_GROUP = 1 << 1,
    IR_SCOPE_DEVICE = 1 << 2,
};

typedef enum IrQuadDirection {
    IR_QUAD_ACROSS_X,
    IR_QUAD_ACROSS_Y,
    IR_QUAD_ACROSS_DIAGONAL,
} IrQuadDirection;

// Added to the alignment of an access to a device address that other threads may change or read.
enum {
    IR_ADDRESS_VOLATILE = 1 << 29
};

typedef enum IrEvaluation {
    IR_EVALUATE_AT_CENTROID,
    IR_EVALUATE_AT_SAMPLE,
    IR_EVALUATE_SNAPPED, // In sixteenths of a pixel.
    IR_EVALUATE_AT_VERTEX,
    IR_EVALUATE_AT_OFFSET, // An f32x2 in pixels. Only with TARGET_HAS_FREE_OFFSETS.
} IrEvaluation;

#endif
