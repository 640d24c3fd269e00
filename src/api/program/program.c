// The steps of a program, and its public functions.
#include "api/program/program.h"

#include <string.h>

#include "front/irgen/irgen.h"
#include "layout/locations.h"
#include "layout/opengl.h"

enum {
    REFLECTION_VERSION = 1
};

static void take_up(ProgramBuild *build, const ProgramShader *shader)
{
    build->current = shader;
    task_set_options(build->env, &shader->request.options, &shader->request.language);
}

// Most errors concern one target, and end the task at once.
static void name_failed_target(Env *env, void *user)
{
    Compile *compile = user;
    const ProgramShader *shader = compile->program->current;
    compile->resume = NULL;
    if (shader && compile->program->shaders.count > compile->program->stage_count)
        diag_note(env, LOC_NONE, "in the %s shader for the target '%s'",
                  stage_name(program_stage_of(shader)), shader->request.options.target.name);
}

// Each step runs for every shader, with its options, and none after an error.
static void for_each_shader(ProgramBuild *build, void (*step)(ProgramBuild *, ProgramShader *))
{
    for (uint32_t i = 0; i < build->shaders.count && !diag_error_count(build->env); i++) {
        take_up(build, &build->shaders.items[i]);
        step(build, &build->shaders.items[i]);
    }
    if (!diag_error_count(build->env))
        build->current = NULL;
}

static void generate(ProgramBuild *build, ProgramShader *shader)
{
    AstUnit *unit = program_parse(build, shader);
    uint64_t begin = phase_begin(build->env);
    shader->module = unit ? irgen_module(unit) : NULL;
    if (compile_end_stage(build->env, "irgen", &begin))
        compile_optimize(shader->module, &begin);
}

static bool is_last_stage(const ProgramBuild *build, const ProgramShader *shader)
{
    return (uint32_t)(shader - build->shaders.items + 1) % build->stage_count == 0;
}

// From the last stage back, since an output that is dropped may leave inputs unread.
static void link_stages(ProgramBuild *build, ProgramShader *last)
{
    uint64_t begin = phase_begin(build->env);
    for (uint32_t i = 1; is_last_stage(build, last) && i < build->stage_count; i++) {
        ProgramShader *writer = last - i;
        take_up(build, &writer[1]);
        program_link(writer->module, writer[1].module);
        if (diag_error_count(build->env))
            break;
    }
    phase_end(build->env, "link", begin);
}

static void add_to_plan(ProgramBuild *build, ProgramShader *shader)
{
    plan_add_module(&build->plan, shader->module);
}

static void lay_out(ProgramBuild *build, ProgramShader *shader)
{
    Env *env = build->env;
    uint64_t begin = phase_begin(env);
    if (build->plan.scheme)
        plan_apply(&build->plan, shader->module);
    if (env->options->vulkan.packs_locations)
        layout_pack_locations(shader->module);
    shader->layout = layout_program(shader->module);
    if (build->plan.scheme && target_has(env->options, TARGET_IS_OPENGL) &&
        is_last_stage(build, shader)) {
        const ProgramLayout *stages[PROGRAM_STAGE_COUNT];
        const ProgramShader *first = shader + 1 - build->stage_count;
        for (uint32_t i = 0; i < build->stage_count; i++)
            stages[i] = first[i].layout;
        layout_share_texture_units(stages, build->stage_count);
    }
    phase_end(env, "layout", begin);
}

static const char *name_in_code(const Request *request, const refract_reflection *reflection)
{
    for (size_t i = 0; i < reflection->symbol_count; i++) {
        if (reflection->symbols[i]->kind == REFRACT_SYMBOL_ENTRY_POINT)
            return reflection->symbols[i]->name;
    }
    if (request->back_end == TARGET_PART_SPIRV && request->options.vulkan.entry_point_name)
        return request->options.vulkan.entry_point_name;
    return request->back_end == TARGET_PART_GLSL ? "main" : reflection->entry_points[0]->name;
}

static void emit(ProgramBuild *build, ProgramShader *shader)
{
    Env *env = build->env;
    Arena *lasting = &build->compile->result->arena;
    uint64_t begin = phase_begin(env);
    HostSymbolVec symbols = {0};
    Bytes object = compile_emit(shader->module, shader->layout, &symbols);
    if (!compile_end_stage(env, "emit", &begin))
        return;
    const refract_reflection *reflection = reflect_program(shader->layout, &symbols, lasting);
    shader->made = (refract_program_shader){
        .target = env->options->target.name,
        .stage = stage_name(program_stage_of(shader)),
        .entry_point = arena_format(lasting, "%s", name_in_code(&shader->request, reflection)),
        .code = arena_copy_text(lasting, (const char *)object.data, object.size),
        .size = object.size,
        .reflection = reflection,
    };
}

static void add_outputs(ProgramBuild *build, refract_output_kind kind)
{
    Env *env = build->env;
    Compile *compile = build->compile;
    TextVec paths = request_program_paths(env, &compile->request, kind);
    for (uint32_t i = 0; i < build->shaders.count; i++) {
        const ProgramShader *shader = &build->shaders.items[i];
        Bytes bytes = {shader->made.code, shader->made.size};
        take_up(build, shader);
        if (kind == REFRACT_OUTPUT_LISTING)
            bytes = compile_list(env, &shader->request, bytes);
        VEC_PUSH(
            env->arena, &compile->stage_outputs,
            (refract_output){kind, paths.items[i], bytes.data, bytes.size, shader->made.stage});
    }
    build->current = NULL;
}

static Bytes write_reflection(const ProgramBuild *build)
{
    Buffer out = {.arena = build->env->arena};
    JsonWriter json = {.out = &out};
    json_open(&json, NULL, '{');
    json_integer(&json, "version", REFLECTION_VERSION);
    json_open(&json, "shaders", '[');
    for (uint32_t i = 0; i < build->shaders.count; i++) {
        const refract_program_shader *shader = &build->shaders.items[i].made;
        reflect_open_json(&json, shader->reflection);
        json_string(&json, "stage", shader->stage);
        json_string(&json, "entry_point", shader->entry_point);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_append_char(&out, '\n');
    return buffer_bytes(&out);
}

static void make_outputs(ProgramBuild *build)
{
    Compile *compile = build->compile;
    const Request *request = &compile->request;
    add_outputs(build, REFRACT_OUTPUT_OBJECT);
    if (request->wants[REFRACT_OUTPUT_LISTING])
        add_outputs(build, REFRACT_OUTPUT_LISTING);
    if (request->wants[REFRACT_OUTPUT_REFLECTION])
        compile->outputs[REFRACT_OUTPUT_REFLECTION] = write_reflection(build);
    if (request->wants[REFRACT_OUTPUT_HEADER])
        compile->outputs[REFRACT_OUTPUT_HEADER] = program_write_header(build);
    if (request->wants[REFRACT_OUTPUT_DEPENDENCIES])
        compile->outputs[REFRACT_OUTPUT_DEPENDENCIES] =
            compile_write_dependencies(build->env, request);
    for (uint32_t i = 0; i < build->shaders.count; i++)
        VEC_PUSH(&compile->result->arena, &compile->result->shaders, build->shaders.items[i].made);
}

void compile_run_program(Env *env, Compile *compile)
{
    ProgramBuild *build = ARENA_NEW(env->arena, ProgramBuild);
    *build = (ProgramBuild){.env = env, .compile = compile};
    compile->has_valid_arguments = false;
    program_list_shaders(build);
    if (diag_error_count(env))
        return;
    compile->has_valid_arguments = true;
    compile->program = build;
    compile->resume = name_failed_target;
    build->plan = (BindingPlan){.env = env, .scheme = env->options->bindings};

    for_each_shader(build, generate);
    for_each_shader(build, link_stages);
    if (build->plan.scheme)
        for_each_shader(build, add_to_plan);
    if (build->plan.scheme && !diag_error_count(env))
        plan_number(&build->plan);
    for_each_shader(build, lay_out);
    for_each_shader(build, emit);
    if (!diag_error_count(env))
        make_outputs(build);
}

typedef struct ProgramCall {
    Compile compile; // First, so that it leads to the call.
    refract_program_options given;
} ProgramCall;

// The fields become the first arguments.
static void run_call(Env *env, void *user)
{
    ProgramCall *call = user;
    refract_options *common = &call->compile.given;
    const refract_program_options *given = &call->given;
    compile_require_options(env, given->struct_size);
    const char *const fields[][2] = {
        {"--vertex", given->vertex}, {"--hull", given->hull},
        {"--domain", given->domain}, {"--geometry", given->geometry},
        {"--pixel", given->pixel},   {"--compute", given->compute},
        {"--model", given->model},   {"--bindings", given->bindings},
    };
    TextVec arguments = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i][1])
            VEC_PUSH(env->arena, &arguments,
                     arena_format(env->arena, "%s=%s", fields[i][0], fields[i][1]));
    }
    VEC_PUSH(env->arena, &arguments, "program");
    for (size_t i = 0; i < common->argument_count; i++)
        VEC_PUSH(env->arena, &arguments, common->arguments ? common->arguments[i] : NULL);
    common->arguments = arguments.items;
    common->argument_count = arguments.count;
    compile_run(env, &call->compile);
}

refract_status refract_compile_program(refract_context *context,
                                       const refract_program_options *options,
                                       refract_result **result)
{
    ProgramCall call = {0};
    if (compile_copy_options(&call.given, sizeof call.given, options))
        compile_copy_options(&call.compile.given, sizeof call.compile.given, call.given.compile);
    return compile_call(context, run_call, &call.compile, result);
}

size_t refract_program_shader_count(const refract_result *result)
{
    return result ? result->shaders.count : 0;
}

const refract_program_shader *refract_program_shader_at(const refract_result *result, size_t index)
{
    return index < refract_program_shader_count(result) ? &result->shaders.items[index] : NULL;
}

const refract_program_shader *refract_program_find_shader(const refract_result *result,
                                                          const char *target, const char *stage)
{
    for (size_t i = 0; target && stage && i < refract_program_shader_count(result); i++) {
        const refract_program_shader *shader = &result->shaders.items[i];
        if (strcmp(shader->target, target) == 0 && strcmp(shader->stage, stage) == 0)
            return shader;
    }
    return NULL;
}
