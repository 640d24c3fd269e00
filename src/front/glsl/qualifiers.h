// Features, keywords and qualifiers: the tables of this folder as types.
#ifndef REFRACT_FRONT_GLSL_QUALIFIERS_H
#define REFRACT_FRONT_GLSL_QUALIFIERS_H

#include "base/options.h"
#include "base/stage_set.h"

typedef enum Feature {
#define FEATURE(id, desktop, es, what) FEATURE_##id,
#include "front/glsl/features.def"
#undef FEATURE
    FEATURE_COUNT
} Feature;

typedef enum Keyword {
#define KEYWORD(id, spelling, feature) KEYWORD_##id,
#define SYNONYM(id, spelling, feature)
#include "front/glsl/keywords.def"
#undef SYNONYM
#undef KEYWORD
    KEYWORD_RESERVED,
    KEYWORD_TYPE,
    KEYWORD_NONE,
} Keyword;

// Sets of qualifier keywords.
#define WORD(id) ((uint64_t)1 << KEYWORD_##id)
#define WORD_RANGE(first, last) (WORD(last) * 2 - WORD(first))
#define INTERPOLATION_WORDS WORD_RANGE(SMOOTH, PER_VERTEX)
#define AUXILIARY_WORDS WORD_RANGE(CENTROID, PER_PRIMITIVE)
#define STORAGE_WORDS WORD_RANGE(CONST, TASK_PAYLOAD)
#define PAYLOAD_WORDS WORD_RANGE(RAY_PAYLOAD, TASK_PAYLOAD)
#define PRECISION_WORDS WORD_RANGE(LOWP, HIGHP)
#define MEMORY_WORDS WORD_RANGE(COHERENT, WRITEONLY)
#define COHERENT_WORDS (WORD(COHERENT) | WORD(DEVICE_COHERENT) | WORD(VOLATILE))
#define SPIRV_WORDS (WORD_RANGE(SPIRV_DECORATE, SPIRV_REFERENCE) | WORD(SPIRV_STORAGE))
#define VARYING_WORDS (INTERPOLATION_WORDS | AUXILIARY_WORDS | WORD(INVARIANT))
#define VALUE_WORDS (PRECISION_WORDS | WORD(PRECISE) | WORD(NONUNIFORM))

// GLSL's names for the stages.
enum {
    VERT = VS,
    TESC = HS,
    TESE = DS,
    GEOM = GS,
    FRAG = PS,
    COMP = CS,
    TASK = AS,
    MESH = MS,
    TRACERS = RGEN | RCHIT | RMISS,
    QUADS = 1 << 15, // By itself: those that take derivatives, which depends on extensions.
};

typedef enum LayoutSlot {
    SLOT_LOCATION,
    SLOT_COMPONENT,
    SLOT_INDEX,
    SLOT_BINDING,
    SLOT_SET,
    SLOT_OFFSET,
    SLOT_ALIGN,
    SLOT_ATTACHMENT,
    SLOT_CONSTANT_ID,
    SLOT_ADDRESS_ALIGN,
    SLOT_SIZE_X,
    SLOT_SIZE_Y,
    SLOT_SIZE_Z,
    SLOT_SIZE_ID_X,
    SLOT_SIZE_ID_Y,
    SLOT_SIZE_ID_Z,
    SLOT_VERTICES,
    SLOT_PRIMITIVES,
    SLOT_INVOCATIONS,
    SLOT_STREAM,
    SLOT_PACKING,
    SLOT_ROW_MAJOR,
    SLOT_PUSH_CONSTANT,
    SLOT_SHADER_RECORD,
    SLOT_REFERENCE,
    SLOT_PRIMITIVE,
    SLOT_DOMAIN,
    SLOT_SPACING,
    SLOT_WINDING,
    SLOT_POINT_MODE,
    SLOT_EARLY_TESTS,
    SLOT_POST_DEPTH,
    SLOT_FULL_QUADS,
    SLOT_QUADS,
    SLOT_VIEWS,
    SLOT_PRIMITIVE_CULLING,
    SLOT_ORIGIN,
    SLOT_INTEGER_CENTER,
    SLOT_DEPTH,
    SLOT_FORMAT,
    SLOT_FEEDBACK_BUFFER, // From here on, only SPIR-V has them.
    SLOT_FEEDBACK_OFFSET,
    SLOT_FEEDBACK_STRIDE,
    SLOT_INTERLOCK,
    SLOT_TILE_ATTACHMENT,
    SLOT_TILE_RATE_X,
    SLOT_TILE_RATE_Y,
    SLOT_TILE_RATE_Z,
    SLOT_MODE,
    SLOT_DECORATION,
    SLOT_COUNTED_DECORATION, // One with a number.
    SLOT_COUNT
} LayoutSlot;

// Where a layout qualifier may stand.
enum {
    ON_INPUT = 1 << 0,
    ON_OUTPUT = 1 << 1,
    ON_UNIFORM = 1 << 2,
    ON_BLOCK = 1 << 3, // A uniform or buffer block, as for the next two.
    ON_MEMBER = 1 << 4,
    ON_DEFAULTS = 1 << 5,
    ON_STAGE_INPUT = 1 << 6, // layout(...) in;
    ON_STAGE_OUTPUT = 1 << 7,
    ON_CONSTANT = 1 << 8,
    ON_PAYLOAD = 1 << 9,
    ON_FRAG_COORD = 1 << 10,
    ON_FRAG_DEPTH = 1 << 11,
    ON_NOTHING = 1 << 12, // layout(...);
    ON_VARYINGS = ON_INPUT | ON_OUTPUT,
};

typedef struct Qualifiers {
    SourceLoc loc;
    uint64_t words;
    const struct AstAttribute *spirv; // For the variable or function, as inline SPIR-V.
    uint8_t rows[SLOT_COUNT];         // Of layouts.def, from 1. Zero where the slot is empty.
    uint32_t values[SLOT_COUNT];
} Qualifiers;

static inline bool has_layout(const Qualifiers *qualifiers, LayoutSlot slot)
{
    return qualifiers->rows[slot] != 0;
}

// The qualifier that filled a slot, as it is spelled.
const char *glsl_layout_text(const Qualifiers *qualifiers, LayoutSlot slot);

#endif
