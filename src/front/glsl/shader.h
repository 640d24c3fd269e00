// What a parse of GLSL leaves beside the AST. IR generation reads this, and never the parser.
#ifndef REFRACT_FRONT_GLSL_SHADER_H
#define REFRACT_FRONT_GLSL_SHADER_H

#include "front/glsl/builtins.h"
#include "front/glsl/qualifiers.h"
#include "front/glsl/spirv_numbers.h"
#include "front/irgen/stage.h"

enum {
    GROUP_DIMENSIONS = 3,
    FEEDBACK_BUFFERS = 4,
};

// Every variable, parameter and field of a GLSL unit is one of these.
typedef struct Variable {
    AstVariable ast;
    const Qualifiers *qualifiers;
    const BuiltinVariable *builtin;
    uint32_t used_length; // One more than its greatest constant index, while it has no size.
    uint8_t constant_flags;
    bool is_used;
    bool is_arrayed; // It has an element for each vertex or primitive.
    bool is_block;
    bool is_in_group; // A shared block that is treated as a buffer.
    bool is_poisoned; // Its declaration had an error, so its uses give poison.
    // What IR generation has made of an input, an output or a payload.
    Varying varying;
    IrRef global; // A payload, or the private copy that stands for an output.
} Variable;

typedef enum StructKind {
    STRUCT_PLAIN,
    STRUCT_BLOCK,
    STRUCT_REORDERED, // A copy of `origin` with its matrices row by row.
    STRUCT_PAIR,      // A texture and a sampler, which act as the combined type `origin`.
} StructKind;

// The `front_end` of each struct.
typedef struct StructInfo {
    StructKind kind;
    const AstType *origin;
    const AstType *reordered;
    uint32_t scalars; // A bit for each AstScalar in it.
    bool has_poison;
} StructInfo;

// The `front_end` of the unit.
typedef struct GlslShader {
    Stage stage;
    IrSourceLabel label;
    SourceLoc end_loc;         // Of the source.
    VEC(Variable *) interface; // Inputs, outputs and payloads.
    Qualifiers stage_input;
    Qualifiers stage_output;
    Variable *group_size_constants[GROUP_DIMENSIONS];
    bool has_formal_memory_model;
    bool is_coherent_across_queues;
    bool demotes;
    bool has_older_rays; // Those of GL_NV_ray_tracing.
    bool has_feedback;
    IrOptional feedback_strides[FEEDBACK_BUFFERS];
    const AstAttribute *modes; // SPIR-V's execution modes, in the form of decorations.
    Map referents;             // From a buffer reference's type to its block.
} GlslShader;

static inline Variable *glsl_variable_of(const AstVariable *variable)
{
    return (Variable *)variable;
}

static inline StructInfo *glsl_struct_info(const AstType *type)
{
    return type->record->front_end;
}

static inline bool has_word(const Variable *variable, uint64_t words)
{
    return (variable->qualifiers->words & words) != 0;
}

// Whether it is a payload that this stage may only read.
static inline bool glsl_is_received(Stage stage, const Variable *variable)
{
    return (has_word(variable, WORD(HIT_ATTRIBUTE)) && stage != STAGE_INTERSECTION) ||
           (has_word(variable, WORD(TASK_PAYLOAD)) && stage == STAGE_MESH);
}

// The object that a type is or acts as, or NULL.
const AstType *glsl_opaque(const AstType *type);
// The block that a buffer reference points to; NULL for other types.
const AstType *glsl_referent(const GlslShader *shader, const AstType *type);
// Zero while the geometry stage has not named its primitive.
uint32_t glsl_input_vertices(const GlslShader *shader);
uint8_t glsl_promised_access(uint64_t words); // As IR_ACCESS flags.

#endif
