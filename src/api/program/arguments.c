// Makes a request for each stage and target of a program, and settles what --bindings implies.
#include <string.h>

#include "api/program/program.h"

static const char glsl_stages[PROGRAM_STAGE_COUNT][5] = {"vert", "tesc", "tese",
                                                         "geom", "frag", "comp"};

static BindingScheme read_scheme(Env *env, const Request *request)
{
    static const char names[][8] = {"native", "dense", "sdl", "sokol"};
    if (!request->bindings_name)
        return request->is_program ? BINDINGS_DENSE : BINDINGS_NATIVE;
    for (BindingScheme scheme = 0; scheme < COUNT_OF(names); scheme++) {
        if (strcmp(request->bindings_name, names[scheme]) == 0)
            return scheme;
    }
    diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
               "--bindings takes native, dense, sdl or sokol, not '%s'", request->bindings_name);
}

static bool has_target(BindingScheme scheme, const Request *request)
{
    uint32_t in_both = TARGET_PART_SPIRV | TARGET_PART_DXBC | TARGET_PART_MSL;
    if (scheme == BINDINGS_SDL)
        return request->back_end & (in_both | TARGET_PART_DXIL);
    if (scheme == BINDINGS_SOKOL)
        return (request->back_end & (in_both | TARGET_PART_HLSL | TARGET_PART_WGSL)) ||
               (target_has(&request->options, TARGET_IS_OPENGL) &&
                request->options.target.version >= 300);
    return request->back_end != TARGET_PART_D3D9;
}

static void check_scheme(Env *env, const Request *request)
{
    const Options *options = &request->options;
    const VulkanOptions *vulkan = &options->vulkan;
    const Profile *profile = &request->language.profile;
    const char *name = request->bindings_name ? request->bindings_name : "dense";
    if (request->is_mix || profile->stage > STAGE_COMPUTE)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "--bindings %s is for a program, or for one shader of a program's stages", name);
    if (!has_target(options->bindings, request))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "--bindings %s has no rules for the target '%s'; it needs --bindings native",
                   name, options->target.name);
    if (options->bindings != BINDINGS_DENSE && profile->stage > STAGE_VERTEX &&
        profile->stage < STAGE_PIXEL)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "--bindings %s has no %s shaders", name,
                   stage_name(profile->stage));
    if (options->bindings == BINDINGS_SDL && target_has(options, TARGET_IS_CONTAINER) &&
        profile->model < MODEL(5, 1))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "--bindings sdl needs register spaces, which begin at model 5_1");
    if (vulkan->shifts.count || vulkan->register_bindings.count ||
        vulkan->globals_binding.is_given || options->has_default_space)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a flag that shifts or places bindings needs --bindings native");
}

// The host fills a buffer in one way, so on Vulkan HLSL gets Direct3D's layouts too.
static void make_vulkan_like_direct3d(Request *request)
{
    VulkanOptions *vulkan = &request->options.vulkan;
    if (request->language.kind != LANGUAGE_HLSL)
        return;
    vulkan->dx_position_w = true;
    if (vulkan->layout == VULKAN_LAYOUT_DEFAULT) {
        vulkan->layout = VULKAN_LAYOUT_DX;
        vulkan->only_standard_offsets = true;
    }
}

void request_settle_bindings(Env *env, Request *request)
{
    Options *options = &request->options;
    options->bindings = read_scheme(env, request);
    if (options->bindings)
        check_scheme(env, request);
    // Neither library gives Metal the sizes of buffers.
    options->msl_unchecked_buffers |= options->bindings > BINDINGS_DENSE;
    if (!target_has(options, TARGET_IS_VULKAN) || !(options->bindings || request->is_program))
        return;
    make_vulkan_like_direct3d(request);
    // As on the other targets, an old sampler's texture has a binding, and matrices pass by
    // columns.
    options->vulkan.fxc_bindings |= options->bindings != BINDINGS_NATIVE;
}

static void check_stages(Env *env, const Request *request)
{
    const char *const *given = request->stage_entries;
    bool draws = false;
    for (Stage stage = STAGE_VERTEX; stage < STAGE_COMPUTE; stage++)
        draws |= given[stage] != NULL;
    if (draws ? !given[STAGE_VERTEX] || given[STAGE_COMPUTE] : !given[STAGE_COMPUTE])
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a program needs either --vertex with the stages after it, or --compute");
    if (!given[STAGE_HULL] != !given[STAGE_DOMAIN])
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "--hull and --domain need each other");
}

static void check_program_flags(Env *env, const Request *request)
{
    if (request->profile_name || request->language.entry_point || request->stage_name)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a program takes --model and flags such as --vertex in place of -T, -E and "
                   "--stage");
    if (request_only_preprocesses(request) || request->only_syntax || request->dumps_binary ||
        request->names_no_output || request->wants[REFRACT_OUTPUT_DEBUG] ||
        request->options.direct3d.root_signature_macro ||
        request->options.vulkan.alphabetical_locations)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "-P, -M, -c, -Fd, -fsyntax-only, -dumpbin, -rootsig-define and "
                   "-fvk-stage-io-order=alpha do not apply to a program");
    request_refuse_container_flags(env, request, "a program");
}

static TextVec list_targets(Env *env, const Request *request)
{
    TextVec names = {0};
    if (!request->target_name)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a program needs its targets, as in --target spirv,dxbc,msl");
    for (const char *at = request->target_name;; at++) {
        const char *name = arena_copy_text(env->arena, at, strcspn(at, ","));
        if (text_is_listed(&names, name))
            diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "the target '%s' is named twice", name);
        if (names.count == MAX_PROGRAM_TARGETS)
            diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a program has at most %d targets",
                       MAX_PROGRAM_TARGETS);
        VEC_PUSH(env->arena, &names, name);
        at += strlen(name);
        if (!*at)
            return names;
    }
}

// Several versions of GLSL would share an ending, so there the target's name stands for it.
static const char *path_for(Env *env, const char *prefix, refract_output_kind kind,
                            const char *target_name, Stage stage)
{
    Request request = {0};
    if (!prefix || strcmp(prefix, STANDARD_OUTPUT_PATH) == 0)
        return prefix;
    request_set_target(&request, target_name);
    const Target *target = &request.options.target;
    bool has_ending = target->info && target->info->ending && !target->version;
    return arena_format(env->arena, "%s.%s.%s%s", prefix, stage_prefix(stage),
                        has_ending ? target->info->ending : target_name,
                        kind == REFRACT_OUTPUT_LISTING ? ".txt" : "");
}

TextVec request_program_paths(Env *env, const Request *request, refract_output_kind kind)
{
    TextVec targets = list_targets(env, request);
    TextVec paths = {0};
    for (uint32_t i = 0; i < targets.count; i++) {
        for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++) {
            if (request->stage_entries[stage])
                VEC_PUSH(env->arena, &paths,
                         path_for(env, request->output_paths[kind], kind, targets.items[i], stage));
        }
    }
    return paths;
}

void request_check_program(Env *env, Request *request)
{
    if (!request->is_program) {
        bool is_given = request->model_name || request->target_flags.count;
        for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++)
            is_given |= request->stage_entries[stage] != NULL;
        if (is_given)
            diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                       "--model, --for and flags such as --vertex belong to 'refract program'");
        return;
    }
    check_stages(env, request);
    check_program_flags(env, request);
    TextVec targets = list_targets(env, request);
    for (uint32_t i = 0; i < request->target_flags.count; i += 2) {
        if (!text_is_listed(&targets, request->target_flags.items[i]))
            diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                       "--for names '%s', which is not among the program's targets",
                       request->target_flags.items[i]);
    }
    // What -Fo names is only a prefix.
    const char *prefix = request->output_paths[REFRACT_OUTPUT_OBJECT];
    if (!request->dependency_target && prefix && strcmp(prefix, STANDARD_OUTPUT_PATH) != 0)
        request->dependency_target =
            request_program_paths(env, request, REFRACT_OUTPUT_OBJECT).items[0];
}

// `text` is NAME, FILE or FILE:NAME. Only a file has a dot.
static void choose_source(Env *env, Request *request, const char *text)
{
    const char *dot = strrchr(text, '.');
    const char *colon = dot ? strchr(dot, ':') : NULL;
    if (dot)
        request->input = colon ? arena_copy_text(env->arena, text, (size_t)(colon - text)) : text;
    request->language.entry_point = !dot ? text : colon ? colon + 1 : NULL;
    if (!request->input)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "no input file holds '%s'; see --help", text);
}

static void choose_profile(Env *env, Request *request, Stage stage)
{
    Language language = request_find_language(env, request);
    if (language != LANGUAGE_HLSL && language != LANGUAGE_GLSL)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "a program is made of HLSL or GLSL, and not of '%s'", request->input);
    const char *model = request->model_name;
    if (!model && strcmp(request->target_name, "d3d9") == 0)
        model = "3_0";
    else if (!model && read_scheme(env, request) == BINDINGS_SDL)
        model = "5_1";
    else if (!model && language == LANGUAGE_HLSL)
        model = "5_0";
    if (model)
        request->profile_name = arena_format(env->arena, "%s_%s", stage_prefix(stage), model);
    if (language == LANGUAGE_GLSL)
        request->stage_name = glsl_stages[stage];
}

static const char *flags_for(Env *env, const Request *request, const char *target)
{
    Buffer flags = {.arena = env->arena};
    for (uint32_t i = 0; i < request->target_flags.count; i += 2) {
        if (strcmp(request->target_flags.items[i], target) == 0)
            buffer_format(&flags, "%s ", request->target_flags.items[i + 1]);
    }
    return buffer_text(&flags);
}

static void apply_extra_flags(Env *env, Request *request, const char *flags)
{
    TextVec words = {0};
    if (!request_split_words(env->arena, flags, strlen(flags), &words))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a quote in the flags of --for is not closed");
    // The lists are shared with the other targets, so growing one must copy it.
    LanguageOptions *language = &request->language;
    Options *options = &request->options;
    language->defines.capacity = language->undefines.capacity = 0;
    language->include_folders.capacity = options->vulkan.extensions.capacity = 0;
    options->vulkan.shifts.capacity = options->vulkan.register_bindings.capacity = 0;
    options->disabled_warnings.capacity = options->fatal_warnings.capacity = 0;
    options->dump_after.capacity = options->skipped_passes.capacity = 0;
    const Request before = *request;
    request_read_arguments(env, request, &words);
    check_program_flags(env, request);
    if (request->input != before.input || request->target_name != before.target_name ||
        request->bindings_name != before.bindings_name ||
        request->target_flags.count != before.target_flags.count ||
        memcmp(request->stage_entries, before.stage_entries, sizeof before.stage_entries) != 0 ||
        memcmp(request->output_paths, before.output_paths, sizeof before.output_paths) != 0)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "--for cannot name an input, a stage, a target, an output or the bindings");
}

// Only the last stage before the rasteriser may turn the position over.
static void keep_position_unless_last(Request *request, Stage stage)
{
    for (Stage later = stage + 1; later < STAGE_PIXEL; later++) {
        if (request->stage_entries[later])
            request->options.vulkan.invert_y = request->options.remap_depth = false;
    }
}

void program_list_shaders(ProgramBuild *build)
{
    Env *env = build->env;
    const Request *whole = &build->compile->request;
    TextVec targets = list_targets(env, whole);
    for (uint32_t i = 0; i < targets.count; i++) {
        ProgramShader common = {.request = *whole,
                                .extra_flags = flags_for(env, whole, targets.items[i])};
        common.request.target_name = targets.items[i];
        apply_extra_flags(env, &common.request, common.extra_flags);
        for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++) {
            if (!whole->stage_entries[stage])
                continue;
            ProgramShader shader = common;
            choose_source(env, &shader.request, whole->stage_entries[stage]);
            choose_profile(env, &shader.request, stage);
            keep_position_unless_last(&shader.request, stage);
            request_settle(env, &shader.request);
            VEC_PUSH(env->arena, &build->shaders, shader);
        }
    }
    build->stage_count = build->shaders.count / targets.count;
}
