// Parses a program's HLSL once for all stages and targets that see the same tokens.
//
// Only a few predefined macros tell them apart. Where those differ, the source is preprocessed
// again, and nearly always gives what it gave before.
#include <string.h>

#include "api/program/program.h"
#include "front/glsl/glsl.h"
#include "front/glslgen/glslgen.h"
#include "front/hlsl/hlsl.h"

// The parser asks for these only to refuse more, so it can check for all targets at once.
#define CHECKING_TRAITS (TARGET_HAS_FXC_REGISTERS | TARGET_HAS_DXC_CHECKS)

struct ProgramParse {
    const ProgramShader *shader;
    TokenList tokens;
    AstUnit *unit;
};

// With native bindings, what the parser makes of a register matters too.
static uint32_t checking_traits(const ProgramBuild *build, const ProgramShader *shader)
{
    uint32_t traits = shader->request.options.target.traits;
    for (uint32_t i = 0; shader->request.options.bindings && i < build->shaders.count; i++) {
        const Request *other = &build->shaders.items[i].request;
        if (other->language.profile.model == shader->request.language.profile.model &&
            strcmp(build->shaders.items[i].extra_flags, shader->extra_flags) == 0)
            traits |= other->options.target.traits;
    }
    return traits & CHECKING_TRAITS;
}

static bool parse_alike(const ProgramBuild *build, const ProgramShader *a, const ProgramShader *b)
{
    return strcmp(a->request.input, b->request.input) == 0 &&
           strcmp(a->extra_flags, b->extra_flags) == 0 &&
           a->request.language.profile.model == b->request.language.profile.model &&
           checking_traits(build, a) == checking_traits(build, b);
}

static bool have_same_macros(const Request *a, const Request *b)
{
    return target_has(&a->options, TARGET_IS_VULKAN) == target_has(&b->options, TARGET_IS_VULKAN) &&
           (a->language.dialect == DIALECT_FXC ||
            a->language.profile.stage == b->language.profile.stage);
}

static bool are_equal(TokenList a, TokenList b)
{
    for (uint32_t i = 0; a.count == b.count && i < a.count; i++) {
        if (a.items[i].kind != b.items[i].kind || a.items[i].atom != b.items[i].atom)
            return false;
    }
    return a.count == b.count;
}

static TokenList preprocess(ProgramBuild *build, const ProgramShader *shader)
{
    uint64_t begin = phase_begin(build->env);
    TokenList tokens = compile_preprocess_file(build->env, build->compile, shader->request.input);
    phase_end(build->env, "preprocess", begin);
    return tokens;
}

static void remember(ProgramBuild *build, ProgramParse parse)
{
    VEC_PUSH(build->env->arena, &build->parses,
             arena_copy(build->env->arena, &parse, sizeof parse));
}

static AstUnit *find_unit(ProgramBuild *build, const ProgramShader *shader)
{
    bool has_candidate = false;
    for (uint32_t i = 0; i < build->parses.count; i++) {
        const ProgramParse *parse = build->parses.items[i];
        if (!parse_alike(build, parse->shader, shader))
            continue;
        if (have_same_macros(&parse->shader->request, &shader->request))
            return parse->unit;
        has_candidate = true;
    }
    if (!has_candidate)
        return NULL;
    // Its warnings have been given.
    uint32_t mute_state = diag_mute(build->env);
    TokenList tokens = preprocess(build, shader);
    bool has_failed = diag_unmute(build->env, mute_state);
    for (uint32_t i = 0; !has_failed && i < build->parses.count; i++) {
        const ProgramParse *parse = build->parses.items[i];
        if (parse_alike(build, parse->shader, shader) && are_equal(parse->tokens, tokens)) {
            remember(build, (ProgramParse){shader, parse->tokens, parse->unit});
            return parse->unit;
        }
    }
    return NULL;
}

static AstUnit *parse_hlsl(ProgramBuild *build, const ProgramShader *shader)
{
    Env *env = build->env;
    const Request *request = &shader->request;
    AstUnit *unit = find_unit(build, shader);
    if (!unit) {
        TokenList tokens = preprocess(build, shader);
        if (diag_error_count(env))
            return NULL;
        uint64_t begin = phase_begin(env);
        Options strict = request->options;
        strict.target.traits |= checking_traits(build, shader);
        task_set_options(env, &strict, &request->language);
        unit = ast_unit_new(env);
        if (BUILD_HAS(LANGUAGE_PART_HLSL))
            hlsl_parse(unit, tokens);
        task_set_options(env, &request->options, &request->language);
        phase_end(env, "parse", begin);
        remember(build, (ProgramParse){shader, tokens, unit});
    }
    if (BUILD_HAS(LANGUAGE_PART_HLSL))
        hlsl_choose_entry_points(unit, &request->language.profile, request->language.entry_point);
    return unit;
}

// What GLSL declares depends on the stage and the target.
static AstUnit *parse_glsl(ProgramBuild *build, const ProgramShader *shader)
{
    Env *env = build->env;
    TokenList tokens = preprocess(build, shader);
    if (diag_error_count(env))
        return NULL;
    uint64_t begin = phase_begin(env);
    AstUnit *unit = ast_unit_new(env);
    if (BUILD_HAS(LANGUAGE_PART_GLSL)) {
        glsl_parse(unit, tokens, &glsl_hooks);
        glsl_choose_entry_point(unit, shader->request.language.entry_point);
    }
    phase_end(env, "parse", begin);
    return unit;
}

AstUnit *program_parse(ProgramBuild *build, const ProgramShader *shader)
{
    bool is_glsl = shader->request.language.kind == LANGUAGE_GLSL;
    if (!BUILD_HAS(is_glsl ? LANGUAGE_PART_GLSL : LANGUAGE_PART_HLSL))
        diag_fatal(build->env, LOC_NONE, DIAG_UNSUPPORTED, LEFT_OUT_TEXT("the language '%s'"),
                   is_glsl ? "glsl" : "hlsl");
    AstUnit *unit = is_glsl ? parse_glsl(build, shader) : parse_hlsl(build, shader);
    return diag_error_count(build->env) ? NULL : unit;
}
