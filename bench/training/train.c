// Compiles typical shaders, so that a release can be optimised for what compiles really do.
//
//     train FILE...
//
// A file that starts with `// flags:` lines is compiled often, for each of those lines. These
// decide what counts as hot. The shaders of a .shader_test file are compiled once for every target,
// which tells the code that is seldom run from the code that is never run.
//
// Functions are laid out in the order of their first calls. So the commonest target comes first.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "refract.h"

#define FLAGS_COMMENT "// flags:"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_FILE_SIZE = 1 << 18,
    MAX_LINE_SIZE = 256,
    MAX_WORDS = 32,
};

typedef struct Round {
    const char *target;
    bool takes_tests;
    bool is_warm;
    int repeats;
} Round;

static const Round rounds[] = {
    {"spirv", false, false, 12}, {"dxil", false, false, 10},   {"dxbc", false, false, 6},
    {"spirv", false, true, 4},   {"spirv", true, false, 1},    {"dxil", true, false, 1},
    {"dxbc", true, false, 1},    {"glsl450", false, false, 2}, {"msl", false, false, 4},
    {"glsl450", true, false, 1}, {"wgsl", true, false, 1},     {"msl", true, false, 1},
};

static const struct {
    const char *heading;
    const char *profile; // Without its model.
} sections[] = {
    {"\n[pixel shader", "ps"}, {"\n[vertex shader", "vs"}, {"\n[compute shader", "cs"},
    {"\n[hull shader", "hs"},  {"\n[domain shader", "ds"}, {"\n[geometry shader", "gs"},
};

// Many tests are for one target, and a build may lack some, so a failure is no mistake here.
static void compile(refract_context *context, const refract_options *options)
{
    refract_result *result;
    refract_compile(context, options, &result);
    refract_result_destroy(result);
}

// DXIL has no models before 6.0, and DXBC none from there on.
static void compile_for(refract_context *context, refract_options options, const char *target,
                        const char *profile)
{
    char other_model[] = "xx_6_0";
    memcpy(other_model, profile, 2);
    bool is_old = profile[3] < '6';
    if (strcmp(target, "dxbc") == 0 && !is_old)
        other_model[3] = '5';
    options.profile = strcmp(target, is_old ? "dxil" : "dxbc") == 0 ? other_model : profile;
    options.target = target;
    compile(context, &options);
}

// The line is `-T PROFILE`, and any other flags.
static void train_on_job(refract_context *context, const char *target, const char *path, char *line)
{
    const char *words[MAX_WORDS];
    size_t count = 0;
    for (char *word = strtok(line, " \r"); word && count < MAX_WORDS; word = strtok(NULL, " \r"))
        words[count++] = word;
    if (count < 2)
        return;
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = path,
        .arguments = words + 2,
        .argument_count = count - 2,
    };
    compile_for(context, options, target, words[1]);
}

static void train_on_jobs(refract_context *context, const char *target, const char *path,
                          const char *text)
{
    while (strncmp(text, FLAGS_COMMENT, strlen(FLAGS_COMMENT)) == 0) {
        text += strlen(FLAGS_COMMENT);
        int length = (int)strcspn(text, "\n");
        char line[MAX_LINE_SIZE];
        (void)snprintf(line, sizeof line, "%.*s", length, text);
        train_on_job(context, target, path, line);
        text += length + (text[length] == '\n');
    }
}

// A heading is a line that starts with a bracket, as an attribute does, but has no arguments.
static const char *next_heading(const char *at)
{
    for (; *at; at++) {
        if (at[0] == '\n' && at[1] == '[' && at[1 + strcspn(at + 1, "(\n")] != '(')
            break;
    }
    return at;
}

static void train_on_section(refract_context *context, const char *target, const char *heading,
                             const char *stage)
{
    const char *source = heading + 1 + strcspn(heading + 1, "\n");
    bool is_glsl = strncmp(source, "\n#version", strlen("\n#version")) == 0;
    const char *arguments[] = {"--lang", is_glsl ? "glsl" : "hlsl"};
    refract_options options = {
        .struct_size = sizeof options,
        .source = source,
        .source_size = (size_t)(next_heading(source) - source),
        .arguments = arguments,
        .argument_count = COUNT_OF(arguments),
    };
    char profile[] = "xx_5_0";
    memcpy(profile, stage, 2);
    compile_for(context, options, target, profile);
}

static void train_on_test(refract_context *context, const char *target, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        for (const char *at = text; (at = strstr(at, sections[i].heading)); at++)
            train_on_section(context, target, at, sections[i].profile);
    }
}

static bool read_text(const char *path, char text[MAX_FILE_SIZE])
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return false;
    }
    text[fread(text, 1, MAX_FILE_SIZE - 1, file)] = 0;
    return fclose(file) == 0;
}

static bool run_round(const Round *round, char **paths)
{
    refract_context_options options = {sizeof options,
                                       .kept_bytes = round->is_warm ? 0 : REFRACT_KEEP_NOTHING};
    refract_context *context = refract_context_create(&options);
    static char text[MAX_FILE_SIZE];
    bool is_well = context != NULL;
    for (; *paths && is_well; paths++) {
        if (round->takes_tests != (strstr(*paths, ".shader_test") != NULL))
            continue;
        is_well = read_text(*paths, text);
        for (int i = 0; i < round->repeats && is_well; i++) {
            if (round->takes_tests)
                train_on_test(context, round->target, text);
            else
                train_on_jobs(context, round->target, *paths, text);
        }
    }
    refract_context_destroy(context);
    return is_well;
}

int main(int argc, char **argv)
{
    bool is_well = argc > 1;
    for (size_t i = 0; i < COUNT_OF(rounds) && is_well; i++)
        is_well = run_round(&rounds[i], argv + 1);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
