// The public functions for contexts, compiles and results.
#include "api/compile.h"

#include <string.h>

#include "api/flags.h"

#define OUT_OF_MEMORY_TEXT "out of memory"

const char *refract_version(void)
{
    return REFRACT_VERSION;
}

bool compile_copy_options(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    memset(ours, 0, our_size);
    if (their_size < sizeof their_size)
        return false;
    for (size_t i = our_size; i < their_size; i++) {
        if (((const char *)theirs)[i])
            return false;
    }
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    return true;
}

void compile_require_options(Env *env, size_t struct_size)
{
    if (!struct_size)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "the options are missing, have no struct_size, or set fields that this release "
                   "does not know");
}

void compile_init_context(refract_context *context, Allocator allocator, size_t kept_bytes)
{
    pool_init(&context->pool, allocator);
    sharing_init(&context->shared, allocator, kept_bytes);
    if (BUILD_HAS(LANGUAGE_PART_SDSL))
        library_init(&context->library, &context->pool);
}

void compile_finish_context(refract_context *context)
{
    sharing_finish(&context->shared);
    if (BUILD_HAS(LANGUAGE_PART_SDSL))
        library_clear(&context->library);
    pool_finish(&context->pool);
}

refract_context *refract_context_create(const refract_context_options *options)
{
    refract_context_options given = {0};
    if (options && !compile_copy_options(&given, sizeof given, options))
        return NULL;
    if (!given.allocate != !given.release)
        return NULL;
    Allocator allocator = allocator_default();
    if (given.allocate)
        allocator = (Allocator){given.allocate, given.release, given.allocator_user};
    refract_context *context = allocator.allocate(allocator.user, sizeof *context);
    size_t kept_bytes = given.kept_bytes ? given.kept_bytes : DEFAULT_KEPT_BYTES;
    if (context)
        compile_init_context(context, allocator,
                             kept_bytes == REFRACT_KEEP_NOTHING ? 0 : kept_bytes);
    return context;
}

void refract_context_destroy(refract_context *context)
{
    if (!context)
        return;
    Allocator allocator = context->pool.allocator;
    compile_finish_context(context);
    allocator.release(allocator.user, context, sizeof *context);
}

void compile_run(Env *env, void *user)
{
    Compile *compile = user;
    compile_require_options(env, compile->given.struct_size);
    if (compile->given.flags & ~(size_t)(REFRACT_NO_FILE_ACCESS | REFRACT_INCLUDE_BY_PATH))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "the options set an unknown flag");
    env->forbids_files = compile->given.flags & REFRACT_NO_FILE_ACCESS;
    env->is_cancelled = compile->given.cancel;
    env->cancel_user = compile->given.cancel_user;
    if (compile->shared)
        sharing_begin_job(env, compile->shared);
    RequestKind call = compile->is_assembly ? REQUEST_ASSEMBLY : REQUEST_COMPILE;
    request_parse(env, &compile->request, &compile->given,
                  compile->mix.struct_size ? REQUEST_MIX : call);
    if (diag_error_count(env))
        return;
    compile->has_valid_arguments = true;
    if (compile->request.shows_help)
        flag_write_help(&env->log);
    else if (compile->request.shows_version)
        buffer_append_text(&env->log, "refract " REFRACT_VERSION "\n");
    else if (compile->request.is_program)
        compile_run_program(env, compile);
    else if (!compile->request.is_mix)
        compile_run_pipeline(env, compile);
    else if (BUILD_HAS(LANGUAGE_PART_SDSL))
        compile_run_mix(env, compile);
    else
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED, LEFT_OUT_TEXT("the language 'sdsl'"));
}

static void add_output(refract_result *result, refract_output output)
{
    if (output.path)
        output.path = arena_copy_text(&result->arena, output.path, strlen(output.path));
    output.data = arena_copy_text(&result->arena, output.data, output.size);
    VEC_PUSH(&result->arena, &result->outputs, output);
}

// Copies all that the caller gets into the result, so that the compile's memory can be used again.
static void collect_result(Env *env, void *user)
{
    Compile *compile = user;
    refract_result *result = compile->result;
    const Request *request = &compile->request;
    compile_collect_messages(env, request, result);
    phase_report(env);
    if (diag_error_count(env))
        result->reflection = NULL;
    for (uint32_t i = 0; i < source_file_count(env); i++) {
        const char *name = source_file(env, i)->name;
        if (!source_file(env, i)->is_built_in)
            VEC_PUSH(&result->arena, &result->sources,
                     arena_copy_text(&result->arena, name, strlen(name)));
    }
    if (env->log.size)
        compile->outputs[REFRACT_OUTPUT_LOG] = buffer_bytes(&env->log);
    if (request->wants[REFRACT_OUTPUT_MESSAGES])
        compile->outputs[REFRACT_OUTPUT_MESSAGES] =
            (Bytes){(const uint8_t *)result->messages, strlen(result->messages)};
    for (uint32_t i = 0; i < compile->stage_outputs.count; i++)
        add_output(result, compile->stage_outputs.items[i]);
    for (refract_output_kind kind = 0; kind < (refract_output_kind)OUTPUT_KIND_COUNT; kind++) {
        Bytes bytes = compile->outputs[kind];
        if (bytes.data)
            add_output(result, (refract_output){kind, request->output_paths[kind], bytes.data,
                                                bytes.size, NULL});
    }
}

static void report_memory_limit(Env *env, void *user)
{
    const Compile *compile = user;
    unsigned long mebibytes = (unsigned long)(compile->request.options.limits.memory_bytes >> 20);
    diag_limit(env, LOC_NONE, "the compile needs more memory than the limit of %lu MiB", mebibytes);
}

static void report_cancel(Env *env, void *user)
{
    (void)user;
    diag_fatal(env, LOC_NONE, DIAG_CANCELLED, "the compile was cancelled");
}

static void make_memory_failure(refract_result *result)
{
    arena_release_all(&result->arena);
    *result = (refract_result){
        .arena = result->arena,
        .diagnostics = {.items = &result->memory_failure, .count = 1},
        .messages = refract_result_messages(NULL),
        .memory_failure =
            {
                .severity = REFRACT_ERROR,
                .id = diag_name(DIAG_OUT_OF_MEMORY),
                .message = OUT_OF_MEMORY_TEXT,
                .fxc_code = diag_fxc_code(DIAG_OUT_OF_MEMORY),
                .span.source = REFRACT_NO_SOURCE,
                .include.source = REFRACT_NO_SOURCE,
            },
    };
}

static refract_status status_of(Outcome outcome, const Compile *compile)
{
    switch (outcome) {
    case OUTCOME_OK:
        return REFRACT_OK;
    case OUTCOME_ERROR:
        return compile->has_valid_arguments ? REFRACT_COMPILE_ERROR : REFRACT_INVALID_ARGUMENT;
    case OUTCOME_LIMIT:
        return REFRACT_LIMIT_EXCEEDED;
    case OUTCOME_INTERNAL_ERROR:
        return REFRACT_INTERNAL_ERROR;
    case OUTCOME_CANCELLED:
        return REFRACT_CANCELLED;
    default:
        return REFRACT_OUT_OF_MEMORY;
    }
}

static refract_status run_task(Task *task, TaskFunction *function, Compile *compile)
{
    Outcome outcome = task_run(task, function, compile);
    while (outcome == OUTCOME_ERROR && compile->resume)
        outcome = task_run(task, compile->resume, compile);
    // Reporting is not subject to the limit, which may be what is being reported.
    task->options.limits.memory_bytes = SIZE_MAX / 2;
    task->env.is_cancelled = NULL;
    if (outcome == OUTCOME_CANCELLED && task_run(task, report_cancel, NULL) != OUTCOME_ERROR)
        outcome = OUTCOME_OUT_OF_MEMORY;
    if (outcome == OUTCOME_MEMORY_LIMIT)
        outcome = task_run(task, report_memory_limit, compile);
    if (outcome != OUTCOME_OUT_OF_MEMORY) {
        Outcome settling = task_run(task, compile_settle_outputs, compile);
        outcome = outcome == OUTCOME_OK || settling == OUTCOME_OUT_OF_MEMORY ? settling : outcome;
    }
    if (outcome != OUTCOME_OUT_OF_MEMORY &&
        task_run(task, collect_result, compile) <= OUTCOME_ERROR)
        return status_of(outcome, compile);
    make_memory_failure(compile->result);
    return REFRACT_OUT_OF_MEMORY;
}

refract_status compile_call(refract_context *context, TaskFunction *function, Compile *compile,
                            refract_result **result)
{
    if (result)
        *result = NULL;
    if (!context || !result)
        return REFRACT_INVALID_ARGUMENT;
    const Allocator *allocator = &context->pool.allocator;
    *result = allocator->allocate(allocator->user, sizeof **result);
    if (!*result)
        return REFRACT_OUT_OF_MEMORY;
    **result = (refract_result){.arena = {.pool = &context->pool}};

    compile->result = *result;
    compile->library = &context->library;
    SharedWork *shared = compile->shared;
    Task own_task;
    Task *task = shared ? &shared->task : &own_task;
    task_init(task, &context->pool);
    if (shared)
        task->env.atoms = shared->atoms;
    refract_status status = run_task(task, function, compile);
    task_finish(task);
    if (shared)
        sharing_end_job(shared,
                        status == REFRACT_OUT_OF_MEMORY || status == REFRACT_LIMIT_EXCEEDED);
    return status;
}

SharedWork *compile_shared_work(refract_context *context)
{
    return context && context->shared.most_bytes ? &context->shared : NULL;
}

refract_status refract_compile(refract_context *context, const refract_options *options,
                               refract_result **result)
{
    Compile compile = {.shared = compile_shared_work(context)};
    compile_copy_options(&compile.given, sizeof compile.given, options);
    return compile_call(context, compile_run, &compile, result);
}

refract_status refract_assemble(refract_context *context, const refract_options *options,
                                refract_result **result)
{
    Compile compile = {.is_assembly = true};
    compile_copy_options(&compile.given, sizeof compile.given, options);
    return compile_call(context, compile_run, &compile, result);
}

void refract_result_destroy(refract_result *result)
{
    if (!result)
        return;
    const Allocator *allocator = &result->arena.pool->allocator;
    arena_release_all(&result->arena);
    allocator->release(allocator->user, result, sizeof *result);
}

size_t refract_result_output_count(const refract_result *result)
{
    return result ? result->outputs.count : 0;
}

const refract_output *refract_result_output_at(const refract_result *result, size_t index)
{
    return index < refract_result_output_count(result) ? &result->outputs.items[index] : NULL;
}

const refract_output *refract_result_output(const refract_result *result, refract_output_kind kind)
{
    for (size_t i = 0; i < refract_result_output_count(result); i++) {
        if (result->outputs.items[i].kind == kind)
            return &result->outputs.items[i];
    }
    return NULL;
}

size_t refract_result_source_count(const refract_result *result)
{
    return result ? result->sources.count : 0;
}

const char *refract_result_source(const refract_result *result, size_t index)
{
    return index < refract_result_source_count(result) ? result->sources.items[index] : NULL;
}

size_t refract_result_diagnostic_count(const refract_result *result)
{
    return result ? result->diagnostics.count : 0;
}

const refract_diagnostic *refract_result_diagnostic(const refract_result *result, size_t index)
{
    return index < refract_result_diagnostic_count(result) ? &result->diagnostics.items[index]
                                                           : NULL;
}

const char *refract_result_messages(const refract_result *result)
{
    return result ? result->messages : "refract: error: " OUT_OF_MEMORY_TEXT "\n";
}

const refract_reflection *refract_result_reflection(const refract_result *result)
{
    return result ? result->reflection : NULL;
}
