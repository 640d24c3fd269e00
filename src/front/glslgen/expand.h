// What the parts of GLSL's IR generation offer each other.
#ifndef REFRACT_FRONT_GLSLGEN_EXPAND_H
#define REFRACT_FRONT_GLSLGEN_EXPAND_H

#include "front/glsl/shader.h"

static inline const GlslShader *glsl_shader_of(const Generator *gen)
{
    return gen->unit->front_end;
}

static inline bool is_one_of(const GlslShader *shader, StageSet stages)
{
    return stages >> shader->stage & 1;
}

static inline bool glsl_takes_derivatives(const GlslShader *shader)
{
    return shader->stage == STAGE_PIXEL || has_layout(&shader->stage_input, SLOT_QUADS);
}

typedef struct GlslCall {
    Emitter *e;
    IrBuilder *b;
    IrModule *module;
    const AstExpr *expr;
    uint32_t detail;
    IrType result;
    const IrRef *args;
    uint32_t count;
} GlslCall;

#define EXPANSION(name) IrRef glsl_expand_##name(const GlslCall *call);
#include "front/glsl/expansions.def"
#undef EXPANSION

IrRef glsl_emit_builtin(Emitter *e, const AstExpr *expr, const IrRef *arguments);
// With the arguments from `first` on, and the detail as its IrCombine.
IrRef glsl_emit_atomic(const GlslCall *call, IrRef pointer, uint32_t first);
// Reports it, and returns false, unless the target has all that Vulkan's SPIR-V has.
bool glsl_need_vulkan(const Generator *gen, SourceLoc loc, const char *what);
// Reports a stream that a geometry shader cannot have, and then returns false.
bool glsl_check_stream(Env *env, SourceLoc loc, uint32_t stream);
// The lanes of the subgroup whose number compares so with this one's, as a ballot.
IrRef glsl_lane_mask(IrBuilder *b, IrOp comparison);
// A ballot as four words, or as one number of 64 bits.
IrRef glsl_fit_ballot(IrBuilder *b, IrRef ballot, IrType type);

// A gather of GL_QCOM_image_processing3, from the operands of a plain one.
IrRef glsl_gather_shape(const GlslCall *call, const IrRef *slots);
IrRef glsl_load_volatile(IrBuilder *b, IrRef pointer);
// `number` is the decoration's operand, or NULL.
void glsl_decorate_global(IrModule *module, IrRef global, uint32_t code, const uint32_t *number);

void glsl_capture_outputs(Generator *gen);
void glsl_complete_resources(Generator *gen);
// Copies the outputs of a stream from their private copies.
void glsl_store_outputs(Emitter *e, uint32_t stream);

#endif
