// Collects the sections of a SPIR-V module in any order, and joins them. It knows nothing of the
// IR.
#ifndef REFRACT_BACK_SPIRV_WRITER_H
#define REFRACT_BACK_SPIRV_WRITER_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "base/env.h"
#include "base/map.h"

// Newer than the oldest headers that we build with.
enum {
    SPV_EXECUTION_MODE_MAXIMALLY_RECONVERGES = 6023,
    SPV_EXECUTION_MODE_TILE_SHADING_RATE = 4490,
    SPV_DECORATION_WEIGHTS = 4487,
    SPV_DECORATION_MATCHED_TEXTURE = 4488,
    SPV_DECORATION_MATCHED_SAMPLER = 4499,
    SPV_EXECUTION_MODE_REQUIRE_FULL_QUADS = 5089,
    SPV_CAPABILITY_QUAD_CONTROL = 5087,
};

// Tables paste these names together, so they are spelled as newer headers spell them.
#define SpvOpTypeCooperativeMatrixKHR 4456
#define SpvOpCooperativeMatrixLoadKHR 4457
#define SpvOpCooperativeMatrixStoreKHR 4458
#define SpvOpCooperativeMatrixMulAddKHR 4459
#define SpvOpCooperativeMatrixLengthKHR 4460
#define SpvBuiltInHitTriangleVertexPositionsKHR 5335
#define SpvCapabilityRayTracingPositionFetchKHR 5336

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_MAX_INSTRUCTION_WORDS = 0xffff,
};

// In the order of the module.
typedef enum SpirvSection {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_EXECUTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_DECLARATIONS,
    SECTION_FUNCTIONS,
    SECTION_COUNT
} SpirvSection;

typedef struct SpirvWriter {
    Env *env;
    Arena *arena;
    uint32_t version;
    SpvMemoryModel memory_model;
    SourceLoc loc; // Where a missing feature is reported.
    SpvId last_id;
    U32Vec sections[SECTION_COUNT];
    WordMap interned;
    U32Vec key;
    U32Vec capabilities;
    TextVec extensions;
    Map decorations;
    TextVec import_names;
    U32Vec imports;
} SpirvWriter;

// Gives the two arguments `words, count`.
#define WORDS(...)                                                                                 \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

// writer.c

void spirv_writer_init(SpirvWriter *w, Env *env, Arena *arena);
void spirv_set_addressing(SpirvWriter *w, SpvAddressingModel model);
// The module, in env->arena.
Bytes spirv_writer_finish(SpirvWriter *w);

static inline SpvId spirv_new_id(SpirvWriter *w)
{
    return ++w->last_id;
}

// The first word of an instruction. Reports one that is too long.
uint32_t spirv_instruction_head(SpirvWriter *w, SpvOp op, uint32_t operand_count);

void spirv_write(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                 uint32_t count);

// For an instruction with a string among its operands: begin, append, end.
uint32_t spirv_begin(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                     uint32_t count);
void spirv_append(SpirvWriter *w, SpirvSection section, const uint32_t *words, uint32_t count);
void spirv_append_text(SpirvWriter *w, SpirvSection section, const char *text, size_t length);
void spirv_end(SpirvWriter *w, SpirvSection section, uint32_t start);
// An instruction that ends in a string.
void spirv_write_text(SpirvWriter *w, SpirvSection section, SpvOp op, const uint32_t *words,
                      uint32_t count, const char *text);

// Declares a type (`type` is zero) or a constant with a new id.
SpvId spirv_declare(SpirvWriter *w, SpvOp op, SpvId type, const uint32_t *words, uint32_t count);
// Likewise, unless an equal one has been interned.
SpvId spirv_intern(SpirvWriter *w, SpvOp op, SpvId type, const uint32_t *words, uint32_t count);

void spirv_name(SpirvWriter *w, SpvId id, const char *name);
// These two apply each decoration only once to an id.
void spirv_decorate(SpirvWriter *w, SpvId id, SpvDecoration decoration);
void spirv_decorate_with(SpirvWriter *w, SpvId id, SpvDecoration decoration, uint32_t value);
// Makes those two skip this decoration, which the caller writes.
void spirv_claim_decoration(SpirvWriter *w, SpvId id, SpvDecoration decoration);
// `words` are the member, the decoration and its value.
void spirv_decorate_member(SpirvWriter *w, SpvId id, const uint32_t *words, uint32_t count);

// features.c

// Declares a capability, and its extension where the version needs one. Reports one that the
// target environment or -fspv-extension rules out.
void spirv_require(SpirvWriter *w, uint32_t capability);
// `feature` names, for the error, what needs the extension.
void spirv_require_extension(SpirvWriter *w, const char *extension, const char *feature);
// The id of a set of extended instructions.
SpvId spirv_import(SpirvWriter *w, const char *name);
// Without -fspv-extension, all are allowed and none is listed.
bool spirv_extension_is_allowed(const Env *env, const char *extension);
bool spirv_extension_is_listed(const Env *env, const char *extension);
// Its name in the SPIR-V specification, or NULL.
const char *spirv_capability_name(uint32_t capability);

#endif
