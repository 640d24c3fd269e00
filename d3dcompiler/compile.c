// The exports that compile, assemble and preprocess. Each call has a context of its own, so any
// number of threads may call at once.
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "com/contexts.h"
#include "includes.h"
#include "source.h"

// The three D3DCOMPILE_SECDATA_ flags.
#define SECONDARY_FLAGS 7U
// D3DXERR_INVALIDDATA
#define INVALID_DATA ((HRESULT)0x88760b59)

typedef struct Job {
    const void *source;
    SIZE_T source_size;
    const char *source_name;
    UINT code_page;
    const D3D_SHADER_MACRO *defines;
    ID3DInclude *include;
    const char *entry_point;
    const char *profile;
    UINT flags;
    UINT effect_flags;
    refract_output_kind output;
    bool is_assembly;
} Job;

static HRESULT result_of_compile(refract_status status, const refract_result *result)
{
    for (size_t i = 0; i < refract_result_diagnostic_count(result); i++) {
        const refract_diagnostic *diagnostic = refract_result_diagnostic(result, i);
        if (diagnostic->severity != REFRACT_ERROR)
            continue;
        if (strcmp(diagnostic->id, "argument") == 0)
            return INVALID_CALL;
        // Microsoft's preprocessor goes on after these, and fails only at the end.
        if (strcmp(diagnostic->id, "directive") == 0 || strcmp(diagnostic->id, "unterminated") == 0)
            return INVALID_DATA;
    }
    return result_of(status);
}

// A fault of the shader as a whole gives E_FAIL.
static HRESULT result_of_assembly(refract_status status, const refract_result *result)
{
    for (size_t i = 0; i < refract_result_diagnostic_count(result); i++) {
        const refract_diagnostic *diagnostic = refract_result_diagnostic(result, i);
        if (status == REFRACT_COMPILE_ERROR && diagnostic->severity == REFRACT_ERROR &&
            strcmp(diagnostic->id, "bytecode") != 0 && strcmp(diagnostic->id, "target-limit") != 0)
            return INVALID_DATA;
    }
    return result_of(status);
}

static HRESULT compile_in(refract_context *context, const Job *job, const Arguments *arguments,
                          ID3DBlob **output, ID3DBlob **messages)
{
    const char *name = job->source_name && job->source_name[0] ? job->source_name : "Shader";
    Includes includes = {.handler = job->include, .source_name = name, .code_page = job->code_page};
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = name,
        .source = job->source ? job->source : "",
        .source_size = source_length(job->source, job->source_size),
        .profile = job->profile,
        .entry_point = job->entry_point,
        .arguments = (const char *const *)arguments->items,
        .argument_count = arguments->count,
        .include = includes_open,
        .include_user = &includes,
        .outputs = (size_t)1 << job->output,
    };
    refract_result *result = NULL;
    refract_status outcome = refract_compile(context, &options, &result);
    HRESULT status =
        job->is_assembly ? result_of_assembly(outcome, result) : result_of_compile(outcome, result);
    includes_close_all(&includes);

    const refract_output *made = refract_result_output(result, job->output);
    if (SUCCEEDED(status) && made && output) {
        bool is_text = job->output == REFRACT_OUTPUT_PREPROCESSED;
        status = blob_from_bytes(made->data, made->size + is_text, output);
    }
    const char *text = refract_result_messages(result);
    if (messages && text && text[0])
        blob_from_text(text, messages);
    refract_result_destroy(result);
    return status;
}

static void clear_outputs(ID3DBlob **output, ID3DBlob **messages)
{
    if (output)
        *output = NULL;
    if (messages)
        *messages = NULL;
}

static bool needs_entry_point(const char *profile)
{
    return strncmp(profile, "fx_", strlen("fx_")) != 0 &&
           strncmp(profile, "lib_", strlen("lib_")) != 0;
}

static HRESULT run(const Job *job, ID3DBlob **output, ID3DBlob **messages)
{
    clear_outputs(output, messages);
    if (!job->source && job->source_size)
        return INVALID_CALL;
    if (job->output == REFRACT_OUTPUT_OBJECT && !job->is_assembly) {
        if (!job->profile || (!job->entry_point && needs_entry_point(job->profile)))
            return INVALID_CALL;
        const char *refusal = arguments_check_flags(job->flags, job->profile);
        if (refusal && messages)
            blob_from_text(refusal, messages);
        if (refusal)
            return INVALID_CALL;
    }
    Arguments arguments = arguments_create(job->is_assembly ? "asm" : "hlsl", job->flags,
                                           job->effect_flags, job->defines);
    refract_context *context = contexts_take();
    HRESULT status = context && !arguments.is_out_of_memory
                         ? compile_in(context, job, &arguments, output, messages)
                         : E_OUTOFMEMORY;
    contexts_give_back(context);
    arguments_destroy(&arguments);
    return status;
}

HRESULT WINAPI D3DCompile(const void *data, SIZE_T data_size, const char *filename,
                          const D3D_SHADER_MACRO *defines, ID3DInclude *include,
                          const char *entrypoint, const char *target, UINT sflags, UINT eflags,
                          ID3DBlob **shader, ID3DBlob **error_messages)
{
    Job job = {.source = data,
               .source_size = data_size,
               .source_name = filename,
               .code_page = CP_ACP,
               .defines = defines,
               .include = include,
               .entry_point = entrypoint,
               .profile = target,
               .flags = sflags,
               .effect_flags = eflags,
               .output = REFRACT_OUTPUT_OBJECT};
    return run(&job, shader, error_messages);
}

HRESULT WINAPI D3DCompile2(const void *data, SIZE_T data_size, const char *filename,
                           const D3D_SHADER_MACRO *defines, ID3DInclude *include,
                           const char *entrypoint, const char *target, UINT sflags, UINT eflags,
                           UINT secondary_flags, const void *secondary_data,
                           SIZE_T secondary_data_size, ID3DBlob **shader, ID3DBlob **error_messages)
{
    clear_outputs(shader, error_messages);
    if (secondary_flags & ~SECONDARY_FLAGS)
        return E_INVALIDARG;
    if (!secondary_flags || !secondary_data || !secondary_data_size)
        return D3DCompile(data, data_size, filename, defines, include, entrypoint, target, sflags,
                          eflags, shader, error_messages);
    if (error_messages)
        blob_from_text("error X4532: matching the slots of secondary data is not supported\n",
                       error_messages);
    return E_NOTIMPL;
}

HRESULT WINAPI D3DCompileFromFile(const WCHAR *filename, const D3D_SHADER_MACRO *defines,
                                  ID3DInclude *includes, const char *entrypoint, const char *target,
                                  UINT flags1, UINT flags2, ID3DBlob **code, ID3DBlob **errors)
{
    clear_outputs(code, errors);
    if (!filename)
        return E_FAIL;
    ID3DBlob *source;
    HRESULT status = D3DReadFileToBlob(filename, &source);
    if (FAILED(status))
        return status;
    char *name = narrow_text(filename, CP_UTF8);
    Job job = {.source = ID3D10Blob_GetBufferPointer(source),
               .source_size = ID3D10Blob_GetBufferSize(source),
               .source_name = name,
               .code_page = CP_UTF8,
               .defines = defines,
               .include = includes,
               .entry_point = entrypoint,
               .profile = target,
               .flags = flags1,
               .effect_flags = flags2,
               .output = REFRACT_OUTPUT_OBJECT};
    status = name ? run(&job, code, errors) : E_OUTOFMEMORY;
    free(name);
    ID3D10Blob_Release(source);
    return status;
}

HRESULT WINAPI D3DPreprocess(const void *data, SIZE_T size, const char *filename,
                             const D3D_SHADER_MACRO *defines, ID3DInclude *include,
                             ID3DBlob **shader, ID3DBlob **error_messages)
{
    Job job = {.source = data,
               .source_size = size,
               .source_name = filename,
               .code_page = CP_ACP,
               .defines = defines,
               .include = include,
               .output = REFRACT_OUTPUT_PREPROCESSED};
    clear_outputs(shader, error_messages);
    if (!shader || !data)
        return E_INVALIDARG;
    return run(&job, shader, error_messages);
}

// Microsoft's library exports this, but no header declares it.
HRESULT WINAPI D3DAssemble(const void *data, SIZE_T size, const char *filename,
                           const D3D_SHADER_MACRO *defines, ID3DInclude *include, UINT flags,
                           ID3DBlob **shader, ID3DBlob **error_messages)
{
    Job job = {.source = data,
               .source_size = size,
               .source_name = filename,
               .code_page = CP_ACP,
               .defines = defines,
               .include = include,
               .flags = flags & D3DCOMPILE_SKIP_VALIDATION,
               .output = REFRACT_OUTPUT_OBJECT,
               .is_assembly = true};
    clear_outputs(shader, error_messages);
    if (flags & ~(UINT)(D3DCOMPILE_DEBUG | D3DCOMPILE_SKIP_VALIDATION))
        return INVALID_CALL;
    return run(&job, shader, error_messages);
}
