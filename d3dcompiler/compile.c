// The exports that compile and preprocess. Each call has a context of its own, so any number of
// threads may call at once.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "includes.h"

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
} Job;

typedef struct FlagArgument {
    UINT flag;
    const char *argument;
} FlagArgument;

// The other flags are hints that change no result.
static const FlagArgument flag_arguments[] = {
    {D3DCOMPILE_DEBUG, "-Zi"},
    {D3DCOMPILE_SKIP_OPTIMIZATION, "-Od"},
    {D3DCOMPILE_PACK_MATRIX_ROW_MAJOR, "-Zpr"},
    {D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR, "-Zpc"},
    {D3DCOMPILE_ENABLE_STRICTNESS, "-Ges"},
    {D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY, "-Gec"},
    {D3DCOMPILE_IEEE_STRICTNESS, "-Gis"},
    {D3DCOMPILE_WARNINGS_ARE_ERRORS, "-WX"},
    {D3DCOMPILE_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES, "-enable-unbounded-descriptor-tables"},
    {D3DCOMPILE_ALL_RESOURCES_BOUND, "-all-resources-bound"},
};

typedef struct Arguments {
    char **items;
    size_t count;
    bool is_out_of_memory;
} Arguments;

// `value` may be NULL. Otherwise it follows an equals sign.
static void add_argument(Arguments *arguments, const char *text, const char *value)
{
    size_t size = strlen(text) + (value ? strlen(value) + 1 : 0) + 1;
    char **items = realloc(arguments->items, (arguments->count + 1) * sizeof(char *));
    if (items)
        arguments->items = items;
    char *argument = items ? malloc(size) : NULL;
    if (!argument) {
        arguments->is_out_of_memory = true;
        return;
    }
    snprintf(argument, size, "%s%s%s", text, value ? "=" : "", value ? value : "");
    arguments->items[arguments->count++] = argument;
}

static Arguments arguments_of(const Job *job)
{
    Arguments arguments = {0};
    add_argument(&arguments, "--fxc", NULL);
    for (size_t i = 0; i < ARRAYSIZE(flag_arguments); i++) {
        if (job->flags & flag_arguments[i].flag)
            add_argument(&arguments, flag_arguments[i].argument, NULL);
    }
    if (job->effect_flags & D3DCOMPILE_FLAGS2_FORCE_ROOT_SIGNATURE_1_0) {
        add_argument(&arguments, "-force-rootsig-ver", NULL);
        add_argument(&arguments, "rootsig_1_0", NULL);
    }
    for (const D3D_SHADER_MACRO *macro = job->defines; macro && macro->Name; macro++) {
        add_argument(&arguments, "-D", NULL);
        add_argument(&arguments, macro->Name, macro->Definition ? macro->Definition : "");
    }
    return arguments;
}

static void free_arguments(Arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        free(arguments->items[i]);
    free(arguments->items);
}

static HRESULT compile_in(refract_context *context, const Job *job, const Arguments *arguments,
                          ID3DBlob **output, ID3DBlob **messages)
{
    const char *name = job->source_name && job->source_name[0] ? job->source_name : "Shader";
    Includes includes = {.handler = job->include, .source_name = name, .code_page = job->code_page};
    refract_options options = {
        .struct_size = sizeof options,
        .source_name = name,
        .source = job->source,
        .source_size = job->source_size,
        .profile = job->profile,
        .entry_point = job->entry_point,
        .arguments = (const char *const *)arguments->items,
        .argument_count = arguments->count,
        .include = includes_open,
        .include_user = &includes,
        .outputs = (size_t)1 << job->output,
    };
    refract_result *result = NULL;
    HRESULT status = result_of(refract_compile(context, &options, &result));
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

static HRESULT run(const Job *job, ID3DBlob **output, ID3DBlob **messages)
{
    clear_outputs(output, messages);
    if (!job->source || (!job->profile && job->output == REFRACT_OUTPUT_OBJECT))
        return E_INVALIDARG;
    Arguments arguments = arguments_of(job);
    refract_context *context = refract_context_create(NULL);
    HRESULT status = context && !arguments.is_out_of_memory
                         ? compile_in(context, job, &arguments, output, messages)
                         : E_OUTOFMEMORY;
    refract_context_destroy(context);
    free_arguments(&arguments);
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
    if (!secondary_flags || !secondary_data || !secondary_data_size)
        return D3DCompile(data, data_size, filename, defines, include, entrypoint, target, sflags,
                          eflags, shader, error_messages);
    clear_outputs(shader, error_messages);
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
    return run(&job, shader, error_messages);
}
