// Runs a batch file. No job can read its input, so this is all about lines and arguments.
#include "fuzzer.h"

enum {
    MOST_JOBS = 64
};

static int check_job(void *user, const refract_batch_job *job)
{
    (void)user;
    expect_no_internal_error(job->status, job->result);
    return job->index < MOST_JOBS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const refract_options defaults = {.struct_size = sizeof(defaults),
                                      .flags = REFRACT_NO_FILE_ACCESS};
    const refract_batch_options options = {
        .struct_size = sizeof(options),
        .file_name = "fuzz",
        .file_data = data,
        .file_size = size,
        .defaults = &defaults,
        .thread_count = 1,
        .callback = check_job,
    };
    refract_context *context = refract_context_create(NULL);
    refract_result *result = NULL;
    refract_status status = refract_compile_batch(context, &options, &result);
    expect_no_internal_error(status, result);
    refract_result_destroy(result);
    refract_context_destroy(context);
    return 0;
}
