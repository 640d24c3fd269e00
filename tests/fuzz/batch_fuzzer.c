// Runs a batch file. No job can read its input, so this is all about lines and arguments.
#include "fuzzer.h"

enum {
    MAX_JOBS = 64,
    MAX_BYTES = 8 << 20 // Keeps runs short: a short line can ask for a million jobs.
};

static void *allocate(void *user, size_t size)
{
    size_t *used = user;
    if (*used + size > MAX_BYTES)
        return NULL;
    *used += size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    *(size_t *)user -= size;
    free(memory);
}

static int check_job(void *user, const refract_batch_job *job)
{
    (void)user;
    expect_no_internal_error(job->status, job->result);
    return job->index < MAX_JOBS;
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
    size_t used = 0;
    const refract_context_options memory = {sizeof memory, allocate, release, &used, 0};
    refract_context *context = refract_context_create(&memory);
    refract_result *result = NULL;
    refract_status status = refract_compile_batch(context, &options, &result);
    expect_no_internal_error(status, result);
    refract_result_destroy(result);
    refract_context_destroy(context);
    return 0;
}
