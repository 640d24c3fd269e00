// The stages of a compile, in order. Each runs only if those before it reported no error.
#include <string.h>

#include "api/compile.h"
#include "back/container/root_signature.h"
#include "base/encoding.h"
#include "base/system.h"
#include "front/builtins/emit.h"
#include "front/glsl/glsl.h"
#include "front/glslgen/glslgen.h"
#include "front/hlsl/hlsl.h"
#include "front/irgen/irgen.h"
#include "front/pp/pp.h"
#include "layout/locations.h"
#include "layout/plan.h"
#include "opt/opt.h"
#include "reflect/reflect.h"

bool compile_end_stage(Env *env, const char *name, uint64_t *begin)
{
    phase_end(env, name, *begin);
    *begin = phase_begin(env);
    return !diag_error_count(env);
}

static bool host_takes_paths(const Compile *compile)
{
    return compile->given.include && (compile->given.flags & REFRACT_INCLUDE_BY_PATH);
}

static bool call_host(const Compile *compile, const refract_include_request *request,
                      refract_include_file *reply)
{
    return compile->given.include(compile->given.include_user, request, reply) &&
           (!reply->size || reply->data);
}

Bytes compile_read_bytes(Env *env, const Compile *compile, const char *path)
{
    refract_include_request request = {path, compile->request.input, false, 0};
    refract_include_file reply = {0};
    FileContents contents = {0};
    if (host_takes_paths(compile) ? !call_host(compile, &request, &reply)
                                  : !system_read_file(env, env->arena, path, &contents))
        diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read the file '%s'", path);
    if (contents.data)
        return (Bytes){(const uint8_t *)contents.data, contents.size};
    const char *copy = arena_copy_text(env->arena, reply.size ? reply.data : "", reply.size);
    return (Bytes){(const uint8_t *)copy, reply.size};
}

static const SourceFile *ask_host(Env *env, void *user, const char *name, const char *includer,
                                  bool is_system, uint32_t depth)
{
    Compile *compile = user;
    refract_include_request request = {name, includer, is_system, depth};
    refract_include_file reply = {0};
    Atom path = host_takes_paths(compile) ? atom_from_text(env, name) : ATOM_NONE;
    const SourceFile *file = map_get_pointer(&compile->included_files, path);
    if (file || !call_host(compile, &request, &reply))
        return file;
    Bytes text = {reply.data, reply.size};
    file = file_cache_keep(env, compile->files, reply.name ? reply.name : name, text);
    if (path)
        map_put_pointer(env->arena, &compile->included_files, path, (void *)file);
    return file;
}

_Noreturn void compile_report_unreadable_input(Env *env, const Request *request)
{
    diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read the input file '%s'", request->input);
}

static const SourceFile *read_source(Env *env, const Compile *compile)
{
    FileCache *cache = compile->files;
    const char *path = compile->request.input;
    Bytes given = {(const uint8_t *)compile->given.source, compile->given.source_size};
    if (given.data)
        return file_cache_keep(env, cache, path, given);
    const SourceFile *file = file_cache_read(env, cache, path, PATH_EXACT_CASE);
    if (!file)
        file = file_cache_read(env, cache, path, PATH_ANY_CASE);
    if (!file)
        compile_report_unreadable_input(env, &compile->request);
    return file;
}

static Preprocessor *create_preprocessor(Env *env, Compile *compile)
{
    if (!compile->files && compile->shared)
        compile->files = sharing_file_cache(env, compile->shared, &compile->request);
    if (!compile->files) {
        compile->files = ARENA_NEW(env->arena, FileCache);
        compile->files->arena = env->arena;
    }
    Preprocessor *pp = pp_create(env, env->language->defines);
    pp_use_file_cache(pp, compile->files);
    if (compile->given.include)
        pp_use_include_handler(pp, ask_host, compile, host_takes_paths(compile));
    return pp;
}

// A query needs notes of all that is read.
static bool shares_front_end(const Env *env, const Compile *compile)
{
    return compile->files->segments && !env->notes;
}

TokenList compile_preprocess_file(Env *env, Compile *compile, const char *path)
{
    Preprocessor *pp = create_preprocessor(env, compile);
    const char *input = compile->request.input;
    bool is_input = input && strcmp(path, input) == 0;
    const SourceFile *file = is_input ? read_source(env, compile)
                             : compile->given.include
                                 ? ask_host(env, compile, path, input ? input : path, false, 0)
                                 : file_cache_read(env, compile->files, path, PATH_EXACT_CASE);
    if (!file)
        diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read the input file '%s'", path);
    return pp_run(pp, file);
}

static Bytes compile_root_signature(Env *env, Preprocessor *pp)
{
    const LanguageOptions *language = env->language;
    const char *macro = env->options->direct3d.root_signature_macro;
    if (!macro)
        macro = language->entry_point ? language->entry_point : "main";
    SourceLoc loc;
    const char *text = pp_macro_string(pp, macro, &loc);
    if (BUILD_HAS(TARGET_PART_DXBC))
        return text ? root_signature_compile(env, text, loc, language->profile.model) : (Bytes){0};
    compile_report_missing_target(env, "dxbc");
}

// -rootsig-define overrides the attribute. As in DXC, it does nothing to a library.
static void attach_root_signature(Env *env, Preprocessor *pp, IrModule *module)
{
    const char *macro = env->options->direct3d.root_signature_macro;
    if (!macro || !target_has(env->options, TARGET_HAS_ROOT_SIGNATURES) ||
        module->profile.stage == STAGE_LIBRARY)
        return;
    SourceLoc loc;
    const char *text = pp_macro_string(pp, macro, &loc);
    for (uint32_t i = 0; text && i < module->entry_points.count; i++) {
        module->entry_points.items[i]->root_signature = atom_from_text(env, text);
        module->entry_points.items[i]->root_signature_loc = loc;
    }
}

void compile_reflect(Compile *compile, const ProgramLayout *layout, const HostSymbolVec *symbols)
{
    refract_result *result = compile->result;
    result->reflection = reflect_program(layout, symbols, &result->arena);
    Buffer json = {.arena = layout->module->env->arena};
    reflect_write_json(&json, result->reflection);
    compile->outputs[REFRACT_OUTPUT_REFLECTION] = buffer_bytes(&json);
}

bool compile_optimize(IrModule *module, uint64_t *begin)
{
    Env *env = module->env;
    target_check_stages(env->options->target.info, module);
    opt_program(module);
    for (uint32_t i = 0; i < module->entry_points.count && !diag_error_count(env); i++) {
        builtin_check_stage(module->entry_points.items[i]);
        irgen_check_optimized(module->entry_points.items[i]);
    }
    if (env->options->target.info->shape && !diag_error_count(env))
        env->options->target.info->shape(module);
    return compile_end_stage(env, "optimise", begin);
}

const ProgramLayout *compile_optimize_and_lay_out(IrModule *module, uint64_t *begin)
{
    Env *env = module->env;
    if (!compile_optimize(module, begin))
        return NULL;
    if (env->options->bindings && !plan_bindings_of(module))
        return NULL;
    if (env->options->vulkan.packs_locations)
        layout_pack_locations(module);
    const ProgramLayout *layout = layout_program(module);
    return compile_end_stage(env, "layout", begin) ? layout : NULL;
}

static AstUnit *parse_hlsl(Env *env, const Compile *compile, Preprocessor *pp, TokenList tokens)
{
    if (shares_front_end(env, compile))
        return sharing_parse(env, compile->shared, tokens, pp_header_token_count(pp));
    AstUnit *unit = ast_unit_new(env);
    hlsl_parse(unit, tokens);
    return unit;
}

static AstUnit *parse(Env *env, const Compile *compile, Preprocessor *pp, TokenList tokens)
{
    Language language = env->language->kind;
    if (language == LANGUAGE_SDSL)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "an SDSL class is compiled as part of a mix: refract mix CLASS -I FOLDER");
    const char *entry_point = env->language->entry_point;
    if (BUILD_HAS(LANGUAGE_PART_GLSL) && language == LANGUAGE_GLSL) {
        AstUnit *unit = ast_unit_new(env);
        glsl_parse(unit, tokens, &glsl_hooks);
        if (!compile->request.only_syntax)
            glsl_choose_entry_point(unit, entry_point);
        return unit;
    }
    if (BUILD_HAS(LANGUAGE_PART_HLSL) && language == LANGUAGE_HLSL) {
        AstUnit *unit = parse_hlsl(env, compile, pp, tokens);
        hlsl_choose_entry_points(unit, &env->language->profile, entry_point);
        return unit;
    }
    diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED, LEFT_OUT_TEXT("the language '%s'"),
               language == LANGUAGE_GLSL ? "glsl" : "hlsl");
}

static Bytes compile_tokens(Env *env, Compile *compile, Preprocessor *pp, TokenList tokens)
{
    if (env->language->profile.stage == STAGE_ROOT_SIGNATURE)
        return compile_root_signature(env, pp);
    if (BUILD_HAS(TARGET_PART_D3D9) && env->language->kind == LANGUAGE_ASSEMBLY)
        return compile_assembly(env, tokens, !compile->request.skips_validation);

    const Bytes nothing = {0};
    uint64_t begin = phase_begin(env);
    AstUnit *unit = parse(env, compile, pp, tokens);
    if (!compile_end_stage(env, "parse", &begin) || compile->request.only_syntax)
        return nothing;
    if (env->language->profile.stage == STAGE_EFFECT) {
        if (BUILD_HAS(TARGET_PART_D3D9 | TARGET_PART_DXBC))
            return compile_effect(env, compile, unit);
        compile_report_missing_target(env, env->options->target.name);
    }

    IrModule *module = irgen_module(unit);
    if (!compile_end_stage(env, "irgen", &begin))
        return nothing;
    attach_root_signature(env, pp, module);

    const ProgramLayout *layout = compile_optimize_and_lay_out(module, &begin);
    if (!layout)
        return nothing;

    HostSymbolVec symbols = {0};
    Bytes object = compile_emit(module, layout, &symbols);
    if (!compile_end_stage(env, "emit", &begin))
        return nothing;
    if (compile->request.wants[REFRACT_OUTPUT_REFLECTION])
        compile_reflect(compile, layout, &symbols);
    return object;
}

// Permutations that differ only in macros that change nothing are compiled once.
static Bytes compile_or_reuse(Env *env, Compile *compile, Preprocessor *pp, TokenList tokens)
{
    if (!compile->shared || !sharing_applies(compile->shared, &compile->request))
        return compile_tokens(env, compile, pp, tokens);
    ObjectKey key = sharing_key(env, &compile->request, tokens);
    Bytes object = sharing_find_object(compile->shared, &key);
    if (object.data)
        return object;
    uint32_t attempts = diag_attempt_count(env);
    uint32_t places = source_place_count(env);
    object = compile_tokens(env, compile, pp, tokens);
    // Equal tokens may stand in other lines, which an assertion or a check on the CPU records.
    if (diag_attempt_count(env) == attempts && source_place_count(env) == places)
        sharing_keep_object(compile->shared, &key, object);
    return object;
}

// Returns the object, if one is wanted.
static Bytes compile_source(Env *env, Compile *compile)
{
    uint64_t begin = phase_begin(env);
    Preprocessor *pp = create_preprocessor(env, compile);
    if (shares_front_end(env, compile))
        pp_use_segments(pp);
    const SourceFile *file = read_source(env, compile);

    const Request *request = &compile->request;
    TokenList tokens = {0};
    if (request->wants[REFRACT_OUTPUT_PREPROCESSED]) {
        Buffer text = {.arena = env->arena};
        pp_run_to_text(pp, file, &text);
        compile->outputs[REFRACT_OUTPUT_PREPROCESSED] = buffer_bytes(&text);
    } else {
        tokens = pp_run(pp, file);
    }
    if (request->wants[REFRACT_OUTPUT_DEPENDENCIES])
        compile->outputs[REFRACT_OUTPUT_DEPENDENCIES] = compile_write_dependencies(env, request);
    // A query goes on to the parser whatever the errors.
    if (!compile_end_stage(env, "preprocess", &begin) && !env->notes)
        return (Bytes){0};
    return request_only_preprocesses(request) ? (Bytes){0}
                                              : compile_or_reuse(env, compile, pp, tokens);
}

static Bytes obtain_object(Env *env, Compile *compile)
{
    if (!compile->request.dumps_binary)
        return compile_source(env, compile);
    if (BUILD_HAS(TARGET_PARTS_DIRECT3D))
        return compile_load_object(env, compile);
    compile_report_missing_target(env, "dxbc");
}

void compile_run_pipeline(Env *env, Compile *compile)
{
    Request *request = &compile->request;
    Bytes object = obtain_object(env, compile);
    if (diag_error_count(env) || !object.data)
        return;
    if (BUILD_HAS(TARGET_PARTS_DIRECT3D) &&
        (request->dumps_binary || target_has(env->options, TARGET_IS_CONTAINER)))
        object = compile_finish_container(env, compile, object);
    if (diag_error_count(env))
        return;

    Bytes *outputs = compile->outputs;
    outputs[REFRACT_OUTPUT_OBJECT] = object;
    // As fxc's does, a header of DXBC starts with the listing.
    bool header_lists =
        request->wants[REFRACT_OUTPUT_HEADER] && target_has(env->options, TARGET_IS_DIRECT3D);
    Bytes listing = {0};
    if (header_lists || request->wants[REFRACT_OUTPUT_LISTING])
        listing = compile_list(env, request, object);
    if (request->wants[REFRACT_OUTPUT_LISTING])
        outputs[REFRACT_OUTPUT_LISTING] = listing;
    if (request->wants[REFRACT_OUTPUT_HEADER])
        outputs[REFRACT_OUTPUT_HEADER] =
            compile_write_header(env, request, object, header_lists ? listing : (Bytes){0});
    if (request->wants[REFRACT_OUTPUT_DEBUG]) {
        const char **path = &request->output_paths[REFRACT_OUTPUT_DEBUG];
        *path = compile_debug_path(env, *path, object);
        outputs[REFRACT_OUTPUT_DEBUG] = object;
    }
}
