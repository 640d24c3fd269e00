// The `refract` command. The library reads the arguments; this adds the command's defaults.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "refract.h"

enum {
    MAX_DEFAULTS = 3
};

static bool is_named_fxc(const char *path)
{
    const char *name = path;
    for (; *path; path++) {
        if (*path == '/' || *path == '\\')
            name = path + 1;
    }
    return strcmp(name, "fxc") == 0 || strcmp(name, "fxc.exe") == 0 || strcmp(name, "FXC.EXE") == 0;
}

static bool compile(const char *const *arguments, size_t count)
{
    refract_options options = {
        .struct_size = sizeof options,
        .arguments = arguments,
        .argument_count = count,
    };
    refract_context *context = refract_context_create(NULL);
    refract_result *result;
    refract_status status = refract_compile(context, &options, &result);
    bool is_written = output_write_result(result);
    refract_result_destroy(result);
    refract_context_destroy(context);
    return status == REFRACT_OK && is_written;
}

int main(int argc, char **argv)
{
    const char **arguments = calloc((size_t)argc + MAX_DEFAULTS, sizeof *arguments);
    if (!arguments) {
        (void)fputs(refract_result_messages(NULL), stderr);
        return EXIT_FAILURE;
    }
    size_t count = 0;
    arguments[count++] = "--default-listing";
    if (argc && is_named_fxc(argv[0]))
        arguments[count++] = "--fxc";
    if (output_is_terminal() && !getenv("NO_COLOR"))
        arguments[count++] = "-fcolor-diagnostics";
    for (int i = 1; i < argc; i++)
        arguments[count++] = argv[i];

    bool is_well = compile(arguments, count);
    free(arguments);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
