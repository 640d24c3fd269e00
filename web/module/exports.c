// The module's interface to instance.js. Only numbers and pointers to bytes cross it, so JavaScript
// knows the layout of no struct.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "refract.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("refract"), import_name(name)))

enum {
    KEPT_BYTES = 64 << 20
};

// Answers by calling `found`, or by not calling it.
IMPORT("include")
void host_include(const char *name, const char *includer, int is_system,
                  refract_include_file *file);
IMPORT("is_late") int host_is_late(void);

IMPORT("output")
void host_output(int kind, const char *path, const char *stage, const void *data, size_t size);
IMPORT("diagnostic")
void host_diagnostic(int severity, const char *id, const char *message, const char *file,
                     unsigned line, unsigned column, const char *source_line);
IMPORT("source") void host_source(const char *name);
IMPORT("messages") void host_messages(const char *text);

int command_main(int argc, char **argv);

EXPORT("allocate") void *export_allocate(size_t size)
{
    return malloc(size);
}

EXPORT("release") void export_release(void *memory)
{
    free(memory);
}

EXPORT("version") const char *export_version(void)
{
    return refract_version();
}

EXPORT("create_context") refract_context *export_create_context(void)
{
    refract_context_options options = {.struct_size = sizeof options, .kept_bytes = KEPT_BYTES};
    return refract_context_create(&options);
}

EXPORT("found")
void export_found(refract_include_file *file, const char *name, const void *data, size_t size)
{
    *file = (refract_include_file){name, data, size};
}

static int include(void *user, const refract_include_request *request, refract_include_file *file)
{
    (void)user;
    file->data = NULL;
    host_include(request->name, request->includer, request->is_system, file);
    return file->data != NULL;
}

static int is_late(void *user)
{
    (void)user;
    return host_is_late();
}

// `words` holds `count` strings, one after another. The list ends with NULL.
static char **list_words(char *words, size_t count)
{
    char **list = calloc(count + 1, sizeof *list);
    for (size_t i = 0; list && i < count; i++) {
        list[i] = words;
        words += strlen(words) + 1;
    }
    return list;
}

static void hand_over(const refract_result *result)
{
    for (size_t i = 0; i < refract_result_output_count(result); i++) {
        const refract_output *output = refract_result_output_at(result, i);
        host_output(output->kind, output->path, output->stage, output->data, output->size);
    }
    for (size_t i = 0; i < refract_result_diagnostic_count(result); i++) {
        const refract_diagnostic *diagnostic = refract_result_diagnostic(result, i);
        host_diagnostic(diagnostic->severity, diagnostic->id, diagnostic->message, diagnostic->file,
                        diagnostic->line, diagnostic->column, diagnostic->source_line);
    }
    for (size_t i = 0; i < refract_result_source_count(result); i++)
        host_source(refract_result_source(result, i));
    host_messages(refract_result_messages(result));
}

EXPORT("compile")
refract_status export_compile(refract_context *context, char *words, size_t word_count,
                              const char *source_name, const void *source, size_t source_size,
                              size_t outputs, bool has_include, bool has_time_limit)
{
    char **arguments = list_words(words, word_count);
    if (!arguments) {
        hand_over(NULL);
        return REFRACT_OUT_OF_MEMORY;
    }
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = source_name,
        .source = source,
        .source_size = source_size,
        .arguments = (const char *const *)arguments,
        .argument_count = word_count,
        .include = has_include ? include : NULL,
        .outputs = outputs,
        .cancel = has_time_limit ? is_late : NULL,
    };
    refract_result *result;
    refract_status status = refract_compile(context, &options, &result);
    hand_over(result);
    refract_result_destroy(result);
    free(arguments);
    return status;
}

EXPORT("command") int export_command(char *words, size_t word_count)
{
    char **arguments = list_words(words, word_count);
    int status = arguments ? command_main((int)word_count, arguments) : EXIT_FAILURE;
    free(arguments);
    return status;
}
