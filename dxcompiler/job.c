// Runs a compile through the public API, and turns its outputs into DXC's.
#include "dxcompiler/job.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "com/contexts.h"
#include "dxcompiler/includes.h"

enum {
    DIGEST_OFFSET = 4,
    DIGEST_SIZE = 16,
    DEBUG_NAME_SIZE = 2 * DIGEST_SIZE + sizeof ".pdb",
};

// The first that a compile has is its primary output.
static const struct {
    refract_output_kind ours;
    OutputKind theirs;
} output_kinds[] = {
    {REFRACT_OUTPUT_OBJECT, OUT_OBJECT},
    {REFRACT_OUTPUT_PREPROCESSED, OUT_HLSL},
    {REFRACT_OUTPUT_LOG, OUT_TEXT},
    {REFRACT_OUTPUT_DEPENDENCIES, OUT_TEXT},
    {REFRACT_OUTPUT_MESSAGES, OUT_ERRORS},
    {REFRACT_OUTPUT_DEBUG, OUT_PDB},
    {REFRACT_OUTPUT_HASH, OUT_SHADER_HASH},
    {REFRACT_OUTPUT_DXIL_REFLECTION, OUT_REFLECTION},
    {REFRACT_OUTPUT_ROOT_SIGNATURE, OUT_ROOT_SIGNATURE},
};

// Unless -Fd names a file, it is named by the hash. The caller adds the folder of -Fd itself.
static const char *name_debug_file(const refract_result *compiled, const char *path,
                                   char name[DEBUG_NAME_SIZE])
{
    const refract_output *hash = refract_result_output(compiled, REFRACT_OUTPUT_HASH);
    if (!hash || hash->size < DIGEST_OFFSET + DIGEST_SIZE)
        return path;
    for (size_t i = 0; i < DIGEST_SIZE; i++)
        (void)snprintf(name + 2 * i, sizeof "00.pdb", "%02x.pdb",
                       ((const uint8_t *)hash->data)[DIGEST_OFFSET + i]);
    return path && !strstr(path, name) ? path : name;
}

static HRESULT add_outputs(Result *result, const refract_result *compiled)
{
    HRESULT status = S_OK;
    for (size_t i = 0; SUCCEEDED(status) && i < COUNT_OF(output_kinds); i++) {
        const refract_output *output = refract_result_output(compiled, output_kinds[i].ours);
        OutputKind kind = output_kinds[i].theirs;
        if (!output || result->names[kind])
            continue;
        char debug_name[DEBUG_NAME_SIZE];
        const char *name =
            kind == OUT_PDB ? name_debug_file(compiled, output->path, debug_name) : output->path;
        status = result_add(result, kind, output->data, output->size, name);
        if (result->primary == OUT_NONE && SUCCEEDED(result->status))
            result->primary = kind;
    }
    return status;
}

static HRESULT make_result(const Job *job, refract_status outcome, const refract_result *compiled,
                           Result **result)
{
    if (outcome == REFRACT_OUT_OF_MEMORY)
        return E_OUTOFMEMORY;
    HRESULT status = outcome == REFRACT_INVALID_ARGUMENT ? E_INVALIDARG : result_of(outcome);
    *result = result_create(status, OUT_NONE, refract_result_messages(compiled));
    if (!*result)
        return E_OUTOFMEMORY;
    HRESULT progress = add_outputs(*result, compiled);
    if (FAILED(progress) || status != E_FAIL)
        return progress;
    // Callers count on an empty blob from a compile that got as far as the source.
    (*result)->primary = job->only_preprocesses ? OUT_HLSL : OUT_OBJECT;
    return result_add(*result, (*result)->primary, NULL, 0, NULL);
}

// Engines flush denormals on their threads, which must not change how constants fold.
static refract_status compile_with_default_floats(refract_context *context,
                                                  const refract_options *options,
                                                  refract_result **compiled)
{
    fenv_t environment;
    (void)fegetenv(&environment);
#ifdef __SSE__
    // mingw-w64's fesetenv leaves this register alone.
    unsigned control = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
#endif
    (void)fesetenv(FE_DFL_ENV);
    refract_status outcome = refract_compile(context, options, compiled);
    (void)fesetenv(&environment);
#ifdef __SSE__
    _mm_setcsr(control);
#endif
    return outcome;
}

static HRESULT compile(const Job *job, refract_options *options, Result **result)
{
    refract_context *context = contexts_take();
    if (!context)
        return E_OUTOFMEMORY;
    Includes includes = {.handler = job->include_handler};
    options->include = includes_load;
    options->include_user = &includes;
    options->flags = REFRACT_INCLUDE_BY_PATH;
    options->outputs = job->only_preprocesses
                           ? 1 << REFRACT_OUTPUT_PREPROCESSED
                           : 1 << REFRACT_OUTPUT_HASH | 1 << REFRACT_OUTPUT_DXIL_REFLECTION |
                                 1 << REFRACT_OUTPUT_ROOT_SIGNATURE;

    refract_result *compiled = NULL;
    refract_status outcome = compile_with_default_floats(context, options, &compiled);
    unknown_release(includes.last);
    HRESULT status = make_result(job, outcome, compiled, result);
    refract_result_destroy(compiled);
    contexts_give_back(context);
    return status;
}

// `texts` receives the name of the source, --dxc and then the arguments.
static HRESULT narrow_arguments(const Job *job, char **texts)
{
    bool has_name = job->source_name && *job->source_name;
    texts[0] = narrow_text(has_name ? job->source_name : L"hlsl.hlsl", CODE_PAGE_UTF8);
    texts[1] = narrow_text(L"--dxc", CODE_PAGE_UTF8);
    bool is_whole = texts[0] && texts[1];
    for (size_t i = 0; is_whole && i < job->argument_count; i++) {
        texts[2 + i] = job->arguments[i] ? narrow_text(job->arguments[i], CODE_PAGE_UTF8) : NULL;
        is_whole = texts[2 + i] != NULL;
    }
    return is_whole ? S_OK : E_INVALIDARG;
}

HRESULT job_run(const Job *job, Result **result)
{
    *result = NULL;
    size_t count = (size_t)job->argument_count + 2;
    char **texts = calloc(count, sizeof *texts);
    if (!texts)
        return E_OUTOFMEMORY;
    DxcBuffer source = job->source;
    IBlob *converted = NULL;
    HRESULT status = narrow_arguments(job, texts);
    if (SUCCEEDED(status))
        status = text_prepare_source(&source, &converted);
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = texts[0],
        .source = source.data ? source.data : "",
        .source_size = source.data ? source.size : 0,
        .arguments = (const char *const *)texts + 1,
        .argument_count = count - 1,
    };
    if (SUCCEEDED(status))
        status = compile(job, &options, result);
    unknown_release(converted);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free(texts);
    return status;
}
