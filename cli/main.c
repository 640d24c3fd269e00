// The `refract` command. The library reads the arguments; this adds the command's defaults.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "batch.h"
#include "cpu_command.h"
#include "hermetic.h"
#include "input.h"
#include "interrupt.h"
#include "lsp.h"
#include "memory.h"
#include "output.h"
#include "refract.h"

enum {
    MAX_DEFAULTS = 3,
    FEW_ARGUMENTS = 64, // These need no malloc; see memory.h.
};

static bool is_named(const char *path, const char *expected)
{
    const char *name = path;
    for (; *path; path++) {
        if (*path == '/' || *path == '\\')
            name = path + 1;
    }
    size_t length = strlen(expected);
    return strncasecmp(name, expected, length) == 0 &&
           (!name[length] || strcasecmp(name + length, ".exe") == 0);
}

static bool report(const refract_result *result)
{
    output_print_error(refract_result_messages(result));
    char failure[OUTPUT_FAILURE_SIZE];
    bool is_well = output_write_files(result, 0, failure);
    output_print_error(failure);
    for (size_t i = 0; i < refract_result_output_count(result); i++) {
        const refract_output *output = refract_result_output_at(result, i);
        if (output_is_for_terminal(output))
            is_well &= output_print(output->data, output->size);
    }
    return is_well;
}

static bool compile(refract_context *context, const refract_options *options)
{
    refract_result *result;
    refract_status status = refract_compile(context, options, &result);
    bool is_written = report(result);
    refract_result_destroy(result);
    return status == REFRACT_OK && is_written;
}

static bool compile_input(refract_context *context, refract_options *options)
{
    char *source = input_read_all(&options->source_size);
    if (!source) {
        output_print_error("refract: error: cannot read standard input\n");
        return false;
    }
    options->source = source;
    options->source_name = "stdin";
    bool is_well = compile(context, options);
    free(source);
    return is_well;
}

static bool run(refract_context *context, const char **arguments, int argc, char **argv)
{
    refract_options options = {.struct_size = sizeof options, .arguments = arguments};
    if (argc && is_named(argv[0], "fxc"))
        arguments[options.argument_count++] = "--fxc";
    else if (argc && is_named(argv[0], "dxc"))
        arguments[options.argument_count++] = "--dxc";
    else if (argc && (is_named(argv[0], "glslang") || is_named(argv[0], "glslangValidator")))
        arguments[options.argument_count++] = "--glslang";
    // It says how all that follows is read, so it goes before the defaults.
    int first = 1;
    if (argc > 1 && !options.argument_count && strcmp(argv[1], "--glslang") == 0)
        arguments[options.argument_count++] = argv[first++];
    bool has_terminal = output_has_terminal();
    if (has_terminal && !getenv("NO_COLOR"))
        arguments[options.argument_count++] = "-fcolor-diagnostics";
    if (argc > 1 && strcmp(argv[1], "batch") == 0)
        return batch_command(context, &options, argv + 2, has_terminal);

    if (argc > 1 && strcmp(argv[1], "hermetic") == 0) {
        for (int i = HERMETIC_FIRST_ARGUMENT; i < argc; i++)
            arguments[options.argument_count++] = argv[i];
        return hermetic_command(context, &options, argv + 2, compile);
    }

    arguments[options.argument_count++] = "--default-listing";
    bool reads_input = false;
    for (int i = first; i < argc; i++) {
        arguments[options.argument_count++] = argv[i];
        reads_input |= strcmp(argv[i], "--stdin") == 0;
    }
    return reads_input ? compile_input(context, &options) : compile(context, &options);
}

int main(int argc, char **argv)
{
    cpu_command_hand_over(argc, argv);
    if (argc > 1 && strcmp(argv[1], "lsp") == 0)
        return lsp_main(argv + 2);
    interrupt_start();
    Memory memory;
    refract_context_options context_options = memory_start(&memory);
    context_options.kept_bytes = REFRACT_KEEP_NOTHING;
    refract_context *context = refract_context_create(&context_options);
    const char *few_arguments[FEW_ARGUMENTS];
    size_t count = (size_t)argc + MAX_DEFAULTS;
    const char **many_arguments = count > FEW_ARGUMENTS ? calloc(count, sizeof(char *)) : NULL;
    const char **arguments = count > FEW_ARGUMENTS ? many_arguments : few_arguments;
    bool is_well = context && arguments;
    if (is_well)
        is_well = run(context, arguments, argc, argv);
    else
        output_print_error(refract_result_messages(NULL));
    free(many_arguments);
    refract_context_destroy(context);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
