// Compiles a source whose first line gives the flags, as in tests/diagnostics. So the seeds choose
// what is fuzzed: the preprocessor, a language, root signatures or effects, and the target.
#include <string.h>

#include "fuzzer.h"

enum {
    LONGEST_LINE = 256,
    MOST_ARGUMENTS = 32
};

// Both undo what the compiler promises: without a pass, or beyond a limit, anything may happen.
static int is_allowed(const char *argument)
{
    return !strstr(argument, "skip") && !strstr(argument, "max");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char line[LONGEST_LINE] = "";
    memcpy(line, data, size < sizeof(line) ? size : sizeof(line) - 1);
    line[strcspn(line, "\r\n")] = '\0';
    char *flags = strchr(line, ':');
    if (!flags)
        return 0;

    const char *arguments[MOST_ARGUMENTS] = {FUZZ_ARGUMENTS};
    size_t count = 0;
    while (arguments[count])
        count++;
    for (char *word = strtok(flags + 1, " "); word && count < MOST_ARGUMENTS;
         word = strtok(NULL, " ")) {
        if (is_allowed(word))
            arguments[count++] = word;
    }

    const refract_options options = {
        .struct_size = sizeof(options),
        .source_name = "fuzz",
        .source = data,
        .source_size = size,
        .arguments = arguments,
        .argument_count = count,
        .outputs = 1 << REFRACT_OUTPUT_LISTING | 1 << REFRACT_OUTPUT_REFLECTION,
        .flags = REFRACT_NO_FILE_ACCESS,
    };
    refract_context *context = refract_context_create(NULL);
    refract_result *result = NULL;
    refract_status status = refract_compile(context, &options, &result);
    expect_no_internal_error(status, result);
    refract_result_destroy(result);
    refract_context_destroy(context);
    return 0;
}
