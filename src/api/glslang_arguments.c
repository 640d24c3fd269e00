// Turns a command line of glslang into Refract's own. Several of its flags, such as -D, -E and -x,
// mean something else here, so it needs a reader of its own.
#include <string.h>

#include "api/request.h"

typedef enum Action {
    ACTION_SAME,
    ACTION_VULKAN,
    ACTION_LIST,
    ACTION_CLIENT,
    ACTION_ENVIRONMENT,
    ACTION_HLSL,
    ACTION_PREPROCESS,
    ACTION_STAGE,
    ACTION_ENTRY,
    ACTION_SOURCE_ENTRY,
    ACTION_OUTPUT,
    ACTION_WORDS,
    ACTION_OPTIMISE,
    ACTION_DIRECT3D9,
    ACTION_REGISTERS,
    ACTION_ONLY_HLSL,
    ACTION_GLOBALS,
    // The rest may name a stage, and then take numbers.
    ACTION_SET,
    ACTION_SHIFT_S,
    ACTION_SHIFT_B,
    // Without --hlsl-iomap, glslang tells these by the type and not by the register.
    ACTION_SHIFT_T,
    ACTION_SHIFT_U,
    ACTION_SHIFT_UNUSED,
    ACTION_COUNT
} Action;

typedef struct Row {
    char name[28];
    uint8_t value_count;
    uint8_t action;
    char ours[32];
} Row;

static const Row rows[] = {
#define SAME(name, values, ours) {name, values, ACTION_SAME, ours},
#define OWN(name, values, action) {name, values, ACTION_##action, ""},
#include "api/glslang_flags.def"
#undef OWN
#undef SAME
};

// Flags that hold only for one stage.
typedef struct StageFlags {
    const char *stage; // NULL for all.
    TextVec words;
} StageFlags;

typedef struct Translation {
    Env *env;
    const TextVec *given;
    uint32_t next;
    TextVec ours;
    const char *input;
    const char *found[ACTION_COUNT]; // The last value, or the flag itself if it takes none.
    const char *spirv_version;
    VEC(StageFlags) by_stage;
} Translation;

static void add(Translation *t, const char *argument)
{
    VEC_PUSH(t->env->arena, &t->ours, argument);
}

static void add_pair(Translation *t, const char *flag, const char *value)
{
    add(t, flag);
    add(t, value);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

_Noreturn static void refuse(const Translation *t, const char *what)
{
    diag_fatal(t->env, LOC_NONE, DIAG_UNSUPPORTED, "glslang's %s is not implemented", what);
}

static const char *peek(const Translation *t)
{
    return t->next < t->given->count ? t->given->items[t->next] : "";
}

static const char *take(Translation *t, const char *flag)
{
    if (t->next == t->given->count)
        diag_fatal(t->env, LOC_NONE, DIAG_ARGUMENT, "%s needs a value after it", flag);
    return t->given->items[t->next++];
}

static bool at_number(const Translation *t)
{
    return *peek(t) && !peek(t)[strspn(peek(t), "0123456789")];
}

// [STAGE] NUMBER, or for a shift [STAGE] NUMBER SET NUMBER SET ...
static void read_numbers(Translation *t, const Row *row)
{
    Arena *arena = t->env->arena;
    StageFlags flags = {.stage = request_stage_ending(t->env, peek(t), NULL)};
    t->next += flags.stage != NULL;
    if (!at_number(t))
        refuse(t, arena_format(arena, "%s without a number after it", row->name));
    do {
        const char *number = take(t, row->name);
        const char *words[] = {"-auto-binding-space", number, NULL};
        if (row->action != ACTION_SET) {
            words[0] =
                arena_format(arena, "-fvk-%c-shift", "sbtu"[(row->action - ACTION_SHIFT_S) % 4]);
            words[2] = at_number(t) ? take(t, row->name) : "all";
        }
        for (uint32_t i = 0; i < COUNT_OF(words) && words[i] && row->action != ACTION_SHIFT_UNUSED;
             i++)
            VEC_PUSH(arena, &flags.words, words[i]);
    } while (at_number(t));
    VEC_PUSH(arena, &t->by_stage, flags);
}

static void read_environment(Translation *t, const char *name)
{
    if (starts_with(name, "opengl"))
        refuse(t, "SPIR-V for OpenGL");
    if (starts_with(name, "spirv")) {
        t->spirv_version = name + strlen("spirv");
        return;
    }
    t->found[ACTION_VULKAN] = name;
    if (strcmp(name, "vulkan100") != 0)
        add(t, arena_format(t->env->arena, "-fspv-target-env=%s", name));
}

static void read_flag(Translation *t, const Row *row)
{
    const char *values[3] = {row->name};
    for (uint32_t i = 0; i < row->value_count; i++)
        values[i] = take(t, row->name);
    t->found[row->action] = values[0];
    if (*row->ours)
        add(t, row->ours);
    if (row->action == ACTION_SAME && row->value_count)
        add(t, values[0]);
    else if (row->action == ACTION_CLIENT || row->action == ACTION_ENVIRONMENT)
        read_environment(t, values[0]);
    else if (row->action == ACTION_WORDS && row->value_count)
        add_pair(t, "-Vn", values[0]);
    else if (row->action >= ACTION_SET)
        read_numbers(t, row);
    if (row->action == ACTION_GLOBALS) {
        add_pair(t, "-fvk-bind-globals", values[2]);
        add(t, values[1]);
    }
}

static void read_argument(Translation *t, const char *argument)
{
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        // glslang minds the case only of its short flags.
        if (starts_with(argument, "--") ? text_equal_ignoring_case(argument, row->name)
                                        : strcmp(argument, row->name) == 0) {
            read_flag(t, row);
            return;
        }
    }
    if (argument[0] != '-') {
        if (t->input)
            refuse(t, "linking of several inputs");
        t->input = argument;
    } else if (argument[1] && strchr("DUI", argument[1]) && argument[2]) {
        add(t, argument);
    } else {
        refuse(t, argument[1] == 'G' ? "SPIR-V for OpenGL (-G)"
                                     : arena_format(t->env->arena, "flag %s", argument));
    }
}

static void check_bindings(const Translation *t, bool is_hlsl)
{
    if (!is_hlsl && (t->by_stage.count || t->found[ACTION_ONLY_HLSL]))
        refuse(t, "moving of bindings and offsets in GLSL");
    for (Action action = ACTION_SHIFT_T; action < ACTION_COUNT; action++) {
        if (t->found[action] && !t->found[ACTION_REGISTERS])
            refuse(t, arena_format(t->env->arena, "%s without --hlsl-iomap", t->found[action]));
    }
}

static void add_hlsl_flags(Translation *t, const char *stage)
{
    const char *function =
        t->found[t->found[ACTION_SOURCE_ENTRY] ? ACTION_SOURCE_ENTRY : ACTION_ENTRY];
    add_pair(t, "--lang", "hlsl");
    if (function)
        add_pair(t, "-E", function);
    // Only the older rules have tex2D, and only the newer ones have wave operations.
    if (t->found[ACTION_DIRECT3D9] && stage) {
        add_pair(t, "-T", request_stage_profile(t->env, stage, "5_0"));
        add(t, "-Gec");
    } else {
        add_pair(t, "-HV", "2018");
    }
    add(t, "-fvk-auto-shift-bindings");
    for (uint32_t i = 0; i < t->by_stage.count; i++) {
        const StageFlags *flags = &t->by_stage.items[i];
        for (uint32_t j = 0; j < flags->words.count && (!flags->stage || flags->stage == stage);
             j++)
            add(t, flags->words.items[j]);
    }
}

static void add_outputs(Translation *t, const char *stage, bool is_hlsl)
{
    const char *const *found = t->found;
    bool makes_code = found[ACTION_VULKAN] || found[ACTION_LIST];
    if (!makes_code && found[ACTION_OUTPUT])
        diag_fatal(t->env, LOC_NONE, DIAG_ARGUMENT, "-o needs -V");
    // Without -V the source is read as for OpenGL, and only checked.
    add_pair(t, "--target", makes_code || is_hlsl ? "spirv" : "glsl450");
    if (found[ACTION_PREPROCESS] || !makes_code) {
        add(t, found[ACTION_PREPROCESS] ? "-P" : "-fsyntax-only");
        return;
    }
    add_pair(t, found[ACTION_WORDS] ? "--words" : "-Fo",
             found[ACTION_OUTPUT] ? found[ACTION_OUTPUT]
                                  : arena_format(t->env->arena, "%s.spv", stage ? stage : "a"));
    if (found[ACTION_LIST])
        add_pair(t, "-Fc", STANDARD_OUTPUT_PATH);
    if (found[ACTION_ENTRY])
        add(t, arena_format(t->env->arena, "-fspv-entrypoint-name=%s", found[ACTION_ENTRY]));
    if (t->spirv_version)
        add_pair(t, "--spirv-version", t->spirv_version);
    // Hosts that reflect the module count on seeing what the shader does not use.
    if (!is_hlsl && !found[ACTION_OPTIMISE])
        add_pair(t, "-fspv-preserve-bindings", "-fspv-preserve-interface");
}

TextVec request_translate_glslang(Env *env, Request *request, const TextVec *given)
{
    Translation t = {.env = env, .given = given};
    while (t.next < given->count)
        read_argument(&t, take(&t, ""));
    const char *dot = t.input ? strrchr(t.input, '.') : NULL;
    bool is_hlsl = t.found[ACTION_HLSL] || (dot && strcmp(dot, ".hlsl") == 0);
    const char *stage = request_stage_ending(env, t.found[ACTION_STAGE], t.input);
    if (t.input)
        request->input = t.input;
    if (stage || t.found[ACTION_STAGE])
        add_pair(&t, "--stage", stage ? stage : t.found[ACTION_STAGE]);
    check_bindings(&t, is_hlsl);
    if (is_hlsl)
        add_hlsl_flags(&t, stage);
    else
        add_pair(&t, "--lang", "glsl");
    add_outputs(&t, stage, is_hlsl);
    return t.ours;
}
