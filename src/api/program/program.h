// `refract program`: the stages of one pipeline, for several targets.
//
// Each stage on each target is a module of its own, with the request that would compile it alone.
// All are optimised and linked before any is laid out, so that they can agree on bindings.
#ifndef REFRACT_API_PROGRAM_PROGRAM_H
#define REFRACT_API_PROGRAM_PROGRAM_H

#include "api/compile.h"
#include "layout/plan.h"

typedef struct ProgramShader {
    Request request;
    const char *extra_flags; // What --for gives its target.
    IrModule *module;
    const ProgramLayout *layout;
    refract_program_shader made;
} ProgramShader;

typedef struct ProgramParse ProgramParse;

struct ProgramBuild {
    Env *env;
    Compile *compile;
    VEC(ProgramShader) shaders; // Target by target, with `stage_count` for each.
    uint32_t stage_count;
    const ProgramShader *current; // Whose options the task has.
    BindingPlan plan;
    VEC(ProgramParse *) parses;
};

static inline Stage program_stage_of(const ProgramShader *shader)
{
    return shader->request.language.profile.stage;
}

// arguments.c: fills `shaders` with their requests.
void program_list_shaders(ProgramBuild *build);

// units.c: returns the unit with the shader's entry point chosen, or NULL after an error.
AstUnit *program_parse(ProgramBuild *build, const ProgramShader *shader);

// link.c: makes the inputs of `reader` and the outputs of `writer` agree, and drops those outputs
// that are not read. Both are optimised.
void program_link(IrModule *writer, IrModule *reader);

// header.c
Bytes program_write_header(const ProgramBuild *build);

#endif
