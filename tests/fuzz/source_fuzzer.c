// Compiles a source whose first line gives the flags. So the seeds choose what is fuzzed: the
// preprocessor, a language, root signatures or effects, and the target.
#include "fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CommandLine line;
    if (!read_command_line(&line, data, size))
        return 0;
    refract_options options = options_of(&line);
    options.source_name = "fuzz";
    options.source = data;
    options.source_size = size;

    refract_context *context = refract_context_create(NULL);
    refract_result *result = NULL;
    refract_status status = refract_compile(context, &options, &result);
    expect_no_internal_error(status, result);
    refract_result_destroy(result);
    refract_context_destroy(context);
    return 0;
}
