// Reads the arguments of a compile, then fills in what follows from them.
#include "api/request.h"

#include <string.h>

#include "api/flags.h"
#include "base/encoding.h"
#include "base/spelling.h"
#include "base/system.h"
#include "base/task.h"

enum {
    MAX_RESPONSE_FILES = 64,
    DEFAULT_HLSL_VERSION = 2021,
    OLDEST_HLSL_VERSION = 2016,
};

static bool is_word_break(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

bool request_split_words(Arena *arena, const char *line, size_t length, TextVec *words)
{
    char *out = arena_alloc(arena, length + 1);
    bool is_quoted = false;
    for (size_t at = 0; at < length; at++) {
        if (is_word_break(line[at]))
            continue;
        VEC_PUSH(arena, words, out);
        for (; at < length && (is_quoted || !is_word_break(line[at])); at++) {
            if (line[at] != '"')
                *out++ = line[at];
            else if (is_quoted && at + 1 < length && line[at + 1] == '"')
                *out++ = line[at++];
            else
                is_quoted = !is_quoted;
        }
        *out++ = 0;
    }
    return !is_quoted;
}

static void add_argument(Env *env, Request *request, TextVec *arguments, const char *argument)
{
    if (!argument)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "an argument is NULL");
    if (argument[0] != '@') {
        VEC_PUSH(env->arena, arguments, argument);
        return;
    }
    const char *path = argument + 1;
    FileContents contents;
    VEC_PUSH(env->arena, &request->other_inputs, path);
    if (request->other_inputs.count > MAX_RESPONSE_FILES)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "more than %d argument files", MAX_RESPONSE_FILES);
    if (!system_read_file(env, env->arena, path, &contents))
        diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read the argument file '%s'", path);
    const SourceFile *file = source_file_adopt(env->arena, path, contents.data, contents.size);
    TextVec words = {0};
    if (!request_split_words(env->arena, file->text, file->size, &words))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a quote in '%s' is not closed", path);
    for (uint32_t i = 0; i < words.count; i++)
        add_argument(env, request, arguments, words.items[i]);
}

// Returns NULL for an argument that is no flag.
static const Flag *find_flag(const Env *env, const Request *request, const char *argument,
                             const char **joined)
{
    const Flag *flag = flag_find(argument, false, joined);
    if (!flag && request->is_fxc)
        flag = flag_find(argument, true, joined);
    // /Data/x.hlsl is a file if there is one, and otherwise defines a macro.
    return flag && argument[0] == '/' && *joined && system_file_exists(env, argument) ? NULL : flag;
}

static void add_setting(Request *request, const char *text)
{
    buffer_append(&request->settings, text ? text : "", text ? strlen(text) + 1 : 1);
}

// Returns the index of the last argument used.
static uint32_t apply_flag(FlagUse use, const TextVec *arguments, uint32_t index)
{
    const Flag *flag = use.flag;
    const char *spelling = arguments->items[index];
    for (uint32_t i = use.values[0] != NULL; i < flag_value_count(flag); i++) {
        if (++index == arguments->count)
            diag_fatal(use.env, LOC_NONE, DIAG_ARGUMENT, "%s needs %s after it", spelling,
                       flag->values);
        use.values[i] = arguments->items[index];
    }
    if (!flag_names_output(flag) && !flag_only_preprocesses(flag) && !flag_chooses_entry(flag)) {
        add_setting(use.request, flag->name);
        for (uint32_t i = 0; i < flag_value_count(flag); i++)
            add_setting(use.request, use.values[i]);
    }
    use.field = (char *)use.request + flag->field;
    if (flag->apply)
        flag->apply(&use);
    return index;
}

static void report_unknown_flag(Env *env, const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    const char *equals = strchr(name, '=');
    size_t length = equals ? (size_t)(equals - name) + 1 : strlen(name);
    Suggestion suggestion = {.typed = arena_copy_text(env->arena, name, length)};
    size_t count;
    const Flag *rows = flag_rows(&count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].name[0])
            suggestion_offer(&suggestion, rows[i].name);
    }
    if (suggestion.best)
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "unknown flag '%s'; did you mean '-%s'?", argument,
                   suggestion.best);
    else
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "unknown flag '%s'; see --help", argument);
}

static bool is_preprocess_flag(const char *argument)
{
    return (argument[0] == '-' || argument[0] == '/') && argument[1] == 'P';
}

void request_read_arguments(Env *env, Request *request, const TextVec *arguments)
{
    const char **preprocessed_path = &request->output_paths[REFRACT_OUTPUT_PREPROCESSED];
    const char *after_preprocess_flag = NULL;
    const char *input = NULL;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        FlagUse use = {.env = env, .request = request};
        use.flag = find_flag(env, request, argument, &use.values[0]);
        if (use.flag) {
            i = apply_flag(use, arguments, i);
        } else if (request->is_fxc && is_preprocess_flag(argument) &&
                   !system_file_exists(env, argument)) {
            request->wants[REFRACT_OUTPUT_PREPROCESSED] = true;
            *preprocessed_path = argument + 2 + (argument[2] == ':');
        } else if (i && is_preprocess_flag(arguments->items[i - 1]) &&
                   !arguments->items[i - 1][2]) {
            after_preprocess_flag = argument;
        } else if (argument[0] == '-') {
            report_unknown_flag(env, argument);
        } else if (!input && !request->is_mix && !request->is_program &&
                   strcmp(argument, "mix") == 0) {
            request->is_mix = true;
        } else if (!input && !request->is_mix && !request->is_program &&
                   strcmp(argument, "program") == 0) {
            request->is_program = true;
        } else if (input && !(request->is_dxc && strcmp(input, argument) == 0)) {
            diag_error(env, LOC_NONE, DIAG_ARGUMENT, "more than one input: '%s' and '%s'%s", input,
                       argument, *input == '/' || *argument == '/' ? ", or an unknown flag" : "");
        } else if (*argument) {
            request->input = input = argument;
        }
    }
    // fxc's -P takes the output's path, and DXC's takes nothing.
    if (after_preprocess_flag)
        *(request->input ? preprocessed_path : &request->input) = after_preprocess_flag;
}

bool request_only_preprocesses(const Request *request)
{
    return request->wants[REFRACT_OUTPUT_PREPROCESSED] || request->only_dependencies;
}

bool request_writes(const Request *request, refract_output_kind kind)
{
    bool needs_object = kind != REFRACT_OUTPUT_PREPROCESSED &&
                        kind != REFRACT_OUTPUT_DEPENDENCIES && kind != REFRACT_OUTPUT_MESSAGES;
    bool has_object = !request_only_preprocesses(request) && !request->only_syntax;
    return request->wants[kind] && request->output_paths[kind] && (has_object || !needs_object);
}

// A mix takes only the model from a profile, and needs none.
static void settle_mix(Env *env, Request *request)
{
    if (request_only_preprocesses(request) || request->dumps_binary ||
        request->wants[REFRACT_OUTPUT_DEBUG])
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "-P, -M, -Fd and -dumpbin do not apply to a mix");
    request->only_syntax |= request->checks_classes || request->lists_effect_parameters;
    request_set_target(request, request->target_name ? request->target_name : "dxbc");
    const char *model = "_6_0";
    if (request->profile_name && strchr(request->profile_name, '_'))
        model = strchr(request->profile_name, '_');
    else if (request->profile_name)
        return;
    else if (request->back_end == TARGET_PART_D3D9)
        model = "_3_0";
    else if (request->back_end & (TARGET_PART_DXBC | TARGET_PART_HLSL))
        model = "_5_0";
    request->profile_name = arena_format(env->arena, "ps%s", model);
}

static void choose_profile(Env *env, Request *request)
{
    LanguageOptions *language = &request->language;
    const char *name = request->profile_name;
    if (!name && (request_only_preprocesses(request) || request->dumps_binary))
        name = language->hlsl_version || request->target_name ? "lib_6_3" : "lib_5_0";
    if (!name)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "no profile is given; add one such as -T ps_5_0");
    name = language_settle_profile(env, language, name, LOC_NONE);
    if (!profile_parse(name, &language->profile))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "unknown profile '%s'", name);

    bool is_modern = language->profile.stage == STAGE_ROOT_SIGNATURE
                         ? !request->is_fxc
                         : language->profile.model >= MODEL(6, 0);
    is_modern |= language->kind == LANGUAGE_GLSL;
    language->dialect = is_modern ? DIALECT_DXC : DIALECT_FXC;
    language->legacy_macro_expansion |= !is_modern;
    if (!language->hlsl_version && !is_modern)
        language->hlsl_version = HLSL_FXC;
    if (!language->hlsl_version)
        language->hlsl_version =
            language->backward_compatible ? OLDEST_HLSL_VERSION : DEFAULT_HLSL_VERSION;
}

static const char *list_targets(Env *env)
{
    Buffer list = {.arena = env->arena};
    for (uint32_t i = 0; target_name_at(i); i++)
        buffer_format(&list, "%s%s", i ? ", " : "", target_name_at(i));
    return buffer_text(&list);
}

static void check_effect_request(Env *env, const Request *request)
{
    const Options *options = &request->options;
    const LanguageOptions *language = &request->language;
    bool is_early = language->profile.model < MODEL(4, 0);
    if (request->back_end != (is_early ? TARGET_PART_D3D9 : TARGET_PART_DXBC))
        diag_fatal(
            env, LOC_NONE, DIAG_ARGUMENT,
            "an effect needs the target %s; for '%s', compile each entry point with -T and -E",
            is_early ? "d3d9" : "dxbc", options->target.name);
}

static void check_dxbc_request(Env *env, const LanguageOptions *language)
{
    const Profile *profile = &language->profile;
    if (profile->model >= MODEL(6, 0) || profile->model < MODEL(4, 0)) {
        diag_error(env, LOC_NONE, DIAG_ARGUMENT,
                   "DXBC is for models 4_0 to 5_1, so the profile '%s' needs another --target",
                   profile->name);
        diag_note(env, LOC_NONE, "the targets are %s", list_targets(env));
    } else if (language->native_16bit_types) {
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "DXBC has no 16-bit types");
    }
}

static void check_dxil_request(Env *env, const LanguageOptions *language)
{
    const Profile *profile = &language->profile;
    if (profile->model < MODEL(4, 0) || profile->variant != PROFILE_PLAIN)
        diag_error(env, LOC_NONE, DIAG_ARGUMENT,
                   "DXIL cannot stand for the profile '%s', which is for Direct3D 9",
                   profile->name);
    else if (profile->model > MODEL(6, 8))
        diag_error(env, LOC_NONE, DIAG_UNSUPPORTED,
                   "DXIL is not supported beyond shader model 6.8, as the profile '%s' needs",
                   profile->name);
    else if (profile->stage == STAGE_LIBRARY && profile->model < MODEL(6, 3))
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "DXIL has libraries from the profile lib_6_3 on");
    else if (language->native_16bit_types && profile->model < MODEL(6, 2))
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "-enable-16bit-types needs shader model 6.2");
    else if (language->keeps_payload_access && !language->ignores_payload_access &&
             profile->model < MODEL(6, 6))
        diag_error(env, LOC_NONE, DIAG_ARGUMENT,
                   "-enable-payload-qualifiers needs shader model 6.6");
}

static void choose_target(Env *env, Request *request)
{
    Options *options = &request->options;
    const LanguageOptions *language = &request->language;
    bool is_direct3d9 =
        language->profile.model < MODEL(4, 0) &&
        (language->profile.stage <= STAGE_PIXEL || language->profile.stage == STAGE_EFFECT);
    const char *name = request->dumps_binary ? "dxbc" : request->target_name;
    if (!name && language->profile.model >= MODEL(6, 0))
        name = "dxil";
    if (!name)
        name = is_direct3d9 && language->profile.name ? "d3d9" : "dxbc";
    if (!request_set_target(request, name))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "unknown target '%s'; the targets are %s", name,
                   list_targets(env));

    const Profile *profile = &language->profile;
    if (request_only_preprocesses(request) || request->dumps_binary)
        return;
    if (!options->target.info && !request->only_syntax)
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED, LEFT_OUT_TEXT("the target '%s'"), name);
    if (profile->stage == STAGE_ROOT_SIGNATURE) {
        if (!target_has(options, TARGET_IS_CONTAINER))
            diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a root signature needs the target dxbc");
        return;
    }
    if (profile->stage == STAGE_EFFECT) {
        check_effect_request(env, request);
        // The runtime finds a shader's parameters through its reflection.
        options->direct3d.strip_reflection = false;
    }
    if (request->back_end == TARGET_PART_D3D9 && profile->model == MODEL(4, 0) &&
        profile->variant != PROFILE_PLAIN)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "the profile '%s' needs the target dxbc, which holds its Direct3D 9 code too",
                   profile->name);
    if (request->back_end == TARGET_PART_DXBC)
        check_dxbc_request(env, language);
    if (request->back_end == TARGET_PART_DXIL)
        check_dxil_request(env, language);
}

static const char *first_output_path(const Request *request)
{
    // As in DXC, the copies of parts count for nothing, except that of private data.
    for (uint32_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++) {
        bool counts = kind < REFRACT_OUTPUT_MESSAGES ? kind != REFRACT_OUTPUT_DEPENDENCIES
                                                     : kind == REFRACT_OUTPUT_PRIVATE_DATA;
        if (request->output_paths[kind] && request->wants[kind] && counts)
            return request->output_paths[kind];
    }
    return NULL;
}

// Only a shader of DXIL has reflection in DXC's format. For all else, -Fre is --reflect.
static void choose_reflection(Request *request)
{
    const char **path = &request->output_paths[REFRACT_OUTPUT_DXIL_REFLECTION];
    if (!*path || request->dumps_binary ||
        (request->back_end == TARGET_PART_DXIL && !request->is_mix))
        return;
    request->wants[REFRACT_OUTPUT_REFLECTION] = true;
    request->output_paths[REFRACT_OUTPUT_REFLECTION] = *path;
    request->wants[REFRACT_OUTPUT_DXIL_REFLECTION] = false;
    *path = NULL;
}

// A part that an output copies is written, and stripped only afterwards.
static Options options_for_back_end(const Request *request)
{
    Options options = request->options;
    if (request->is_mix || !target_has(&options, TARGET_IS_CONTAINER))
        return options;
    options.direct3d.strip_reflection &= !request->wants[REFRACT_OUTPUT_DXIL_REFLECTION];
    options.direct3d.strip_root_signature &=
        !request->wants[REFRACT_OUTPUT_ROOT_SIGNATURE] && !request->extracts_root_signature;
    return options;
}

static void choose_outputs(Env *env, Request *request)
{
    choose_reflection(request);
    const char **paths = request->output_paths;
    const char *fallback = request->lists_by_default ? STANDARD_OUTPUT_PATH : NULL;
    if (request->wants[REFRACT_OUTPUT_PREPROCESSED] && !paths[REFRACT_OUTPUT_PREPROCESSED])
        paths[REFRACT_OUTPUT_PREPROCESSED] =
            paths[REFRACT_OUTPUT_OBJECT] ? paths[REFRACT_OUTPUT_OBJECT] : fallback;

    if (request->names_no_output && !first_output_path(request) &&
        !request_only_preprocesses(request)) {
        const char *slash = strrchr(request->input, '/');
        request->wants[REFRACT_OUTPUT_OBJECT] = true;
        paths[REFRACT_OUTPUT_OBJECT] =
            arena_format(env->arena, "%s.spv", slash ? slash + 1 : request->input);
    }

    const char *stage = request->names_output_by_stage
                            ? request_stage_ending(env, request->stage_name, request->input)
                            : NULL;
    if (stage && !first_output_path(request) && !request_only_preprocesses(request)) {
        request->wants[REFRACT_OUTPUT_OBJECT] = true;
        paths[REFRACT_OUTPUT_OBJECT] = arena_format(env->arena, "%s.spv", stage);
    }

    const char *first = first_output_path(request);
    if (first && strcmp(first, STANDARD_OUTPUT_PATH) == 0)
        first = NULL;
    request->wants[REFRACT_OUTPUT_DEPENDENCIES] |= request->only_dependencies;
    if (request->wants[REFRACT_OUTPUT_DEPENDENCIES]) {
        if (!request->dependency_target)
            request->dependency_target = first ? first : request->input ? request->input : "mix";
        if (!paths[REFRACT_OUTPUT_DEPENDENCIES] && first && !request->only_dependencies)
            paths[REFRACT_OUTPUT_DEPENDENCIES] = arena_format(env->arena, "%s.d", first);
        if (!paths[REFRACT_OUTPUT_DEPENDENCIES])
            paths[REFRACT_OUTPUT_DEPENDENCIES] = fallback;
    }
    if (!first_output_path(request) && !request_only_preprocesses(request) &&
        !request->only_syntax && !request->root_signature_to_verify &&
        (request->lists_by_default || request->dumps_binary)) {
        request->wants[REFRACT_OUTPUT_LISTING] = true;
        paths[REFRACT_OUTPUT_LISTING] = fallback;
    }
}

void request_parse(Env *env, Request *request, const refract_options *given, RequestKind call)
{
    *request = (Request){
        .options = options_default(),
        .language = language_default(),
        .input = given->source && !given->source_name ? "<source>" : given->source_name,
        .profile_name = given->profile,
        .target_name = given->target,
        .settings = {.arena = env->arena},
        .language_name = call == REQUEST_ASSEMBLY ? "asm" : NULL,
        .is_mix = call == REQUEST_MIX,
    };
    request->language.entry_point = given->entry_point;
    request->language.hlsl_version = 0;
    for (uint32_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++)
        request->wants[kind] = given->outputs >> kind & 1;

    TextVec arguments = {0};
    VEC_RESERVE(env->arena, &arguments, given->argument_count);
    for (size_t i = 0; i < given->argument_count; i++)
        add_argument(env, request, &arguments, given->arguments ? given->arguments[i] : NULL);
    if (arguments.count && strcmp(arguments.items[0], "--glslang") == 0)
        arguments = request_translate_glslang(env, request, &arguments);
    request_read_arguments(env, request, &arguments);
    if (diag_error_count(env) || request->shows_help || request->shows_version)
        return;

    if (request->is_dxc)
        request_take_dxc_defaults(env, request);
    request_check_program(env, request);
    if (!request->is_program) {
        request_settle(env, request);
        return;
    }
    choose_outputs(env, request);
    task_set_options(env, &request->options, &request->language);
}

void request_settle(Env *env, Request *request)
{
    if (request->is_mix)
        settle_mix(env, request);
    else if (request->effect || request->effect_parameters.count)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "--effect and --param belong to 'refract mix'");
    else if (request->checks_classes || request->lists_effect_parameters)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "--check and --list-params belong to 'refract mix'");
    else if (!request->input)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "no input file; see --help");
    request_choose_language(env, request);
    choose_profile(env, request);
    choose_target(env, request);
    request_settle_bindings(env, request);
    choose_outputs(env, request);
    request_check_effects(env, request);
    request->options.written_hlsl_version = request->language.hlsl_version;
    request->options.direct3d.recorded_flags = request_recorded_flags(request);
    Options options = options_for_back_end(request);
    task_set_options(env, &options, &request->language);
}
