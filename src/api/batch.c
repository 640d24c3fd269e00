// refract_compile_batch: threads take jobs from one counter, each with a context of its own.
// Then they deliver the jobs that had to wait; see batch_ledger.c.
#include "api/batch.h"

#include <stdatomic.h>

#include "api/compile.h"
#include "base/encoding.h"
#include "base/system.h"
#include "base/threads.h"

enum {
    BATCH_KEPT_BYTES = 256 << 20, // For each thread.
    MAX_WAITING_BYTES = 64 << 20  // For each thread. Further waiting jobs are compiled again.
};

// A thread's state. It outlives the thread, because the waiting results belong to its context.
typedef struct Worker {
    refract_context context;
    BatchLedger ledger;
    size_t waiting_bytes;
} Worker;

typedef struct Batch {
    Compile call; // First, so that the task's function finds the batch.
    refract_batch_options given;
    BatchJobs jobs;
    Worker *workers;
    size_t worker_count;
    atomic_size_t next_worker;
    atomic_size_t next_job;
    atomic_bool has_waiting_jobs;
    atomic_bool is_out_of_memory;
    atomic_bool is_stopped;
    atomic_bool has_failed;
} Batch;

typedef struct Refusal {
    Compile call; // First, as in a batch.
    const char *path;
    uint32_t reader;
} Refusal;

const refract_options *batch_job_options(const BatchJobs *jobs, size_t index,
                                         refract_options *storage)
{
    if (jobs->given)
        return jobs->given[index];
    *storage = jobs->defaults;
    storage->arguments = jobs->lines.items[index].arguments.items;
    storage->argument_count = jobs->lines.items[index].arguments.count;
    return storage;
}

static refract_status compile_job(const Batch *batch, Worker *worker, size_t index,
                                  refract_result **result)
{
    const BatchLineJob *line = batch->jobs.given ? NULL : &batch->jobs.lines.items[index];
    sharing_set_family(&worker->context.shared, line && line->is_permutation ? line->line : 0);
    refract_options from_line;
    const refract_options *options = batch_job_options(&batch->jobs, index, &from_line);
    return refract_compile(&worker->context, options, result);
}

static void deliver(Batch *batch, size_t index, refract_status status, refract_result *result)
{
    refract_batch_job job = {
        .index = index,
        .count = batch->jobs.count,
        .line = batch->jobs.given ? 0 : batch->jobs.lines.items[index].line,
        .status = status,
        .result = result,
    };
    if (status != REFRACT_OK)
        batch->has_failed = true;
    if (batch->given.callback && !batch->given.callback(batch->given.user, &job))
        batch->is_stopped = true;
    refract_result_destroy(result);
}

static bool forbids_files(const Batch *batch, size_t index)
{
    refract_options from_line, given;
    compile_copy_options(&given, sizeof given, batch_job_options(&batch->jobs, index, &from_line));
    return given.flags & REFRACT_NO_FILE_ACCESS;
}

static void keep_waiting(Worker *worker, refract_status status, refract_result *result)
{
    worker->waiting_bytes += arena_size(&result->arena);
    WaitingJob *job = &VEC_LAST(&worker->ledger.waiting);
    job->status = status;
    if (worker->waiting_bytes <= MAX_WAITING_BYTES)
        job->result = result;
    else
        refract_result_destroy(result);
}

static void run_job(Batch *batch, Worker *worker, size_t index)
{
    refract_result *result;
    refract_status status = compile_job(batch, worker, index, &result);
    switch (batch_ledger_add(&worker->ledger, index, result, forbids_files(batch, index))) {
    case LEDGER_JOB_IS_DONE:
        deliver(batch, index, status, result);
        break;
    case LEDGER_JOB_WAITS:
        batch->has_waiting_jobs = true;
        keep_waiting(worker, status, result);
        break;
    case LEDGER_OUT_OF_MEMORY:
        batch->is_out_of_memory = batch->is_stopped = true;
        refract_result_destroy(result);
        break;
    }
}

static void run_jobs(void *user)
{
    Batch *batch = user;
    Worker *worker = &batch->workers[batch->next_worker++];
    for (size_t index; !batch->is_stopped && (index = batch->next_job++) < batch->jobs.count;)
        run_job(batch, worker, index);
}

// Names the first job that reads one of the files, so that the threads' shares do not show.
static bool find_refusal(const Batch *batch, const WaitingJob *job, Refusal *refusal)
{
    for (uint32_t i = 0; i < job->replacements.count; i++) {
        const Replacement *replacement = &job->replacements.items[i];
        for (size_t k = 0; k < batch->worker_count; k++) {
            uint32_t reader = map_get(&batch->workers[k].ledger.first_readers, replacement->file);
            if (reader && (!refusal->reader || reader < refusal->reader)) {
                refusal->path = replacement->path;
                refusal->reader = reader;
            }
        }
    }
    return refusal->reader != 0;
}

static void report_refusal(Env *env, void *user)
{
    const Refusal *refusal = user;
    diag_error(env, LOC_NONE, DIAG_FILE, "the output '%s' would overwrite a file that job %u reads",
               refusal->path, refusal->reader);
}

static void end_waiting(Batch *batch, Worker *worker, WaitingJob job)
{
    Refusal refusal = {0};
    if (batch->is_stopped) {
        refract_result_destroy(job.result);
        return;
    }
    if (find_refusal(batch, &job, &refusal)) {
        refract_result_destroy(job.result);
        job.status = compile_call(&worker->context, report_refusal, &refusal.call, &job.result);
    } else if (!job.result) {
        job.status = compile_job(batch, worker, job.index, &job.result);
    }
    deliver(batch, job.index, job.status, job.result);
}

static void deliver_waiting_jobs(void *user)
{
    Batch *batch = user;
    for (size_t next; (next = batch->next_worker++) < batch->worker_count;) {
        Worker *worker = &batch->workers[next];
        for (uint32_t i = 0; i < worker->ledger.waiting.count; i++)
            end_waiting(batch, worker, worker->ledger.waiting.items[i]);
    }
}

static void run_on_threads(Env *env, Batch *batch, size_t thread_count)
{
    batch->workers = ARENA_ARRAY(env->arena, Worker, thread_count);
    batch->worker_count = thread_count;
    Worker *end = batch->workers + thread_count;
    for (Worker *worker = batch->workers; worker < end; worker++) {
        compile_init_context(&worker->context, env->arena->pool->allocator, BATCH_KEPT_BYTES);
        worker->context.shared.is_batch = true;
        batch_ledger_init(&worker->ledger, env->arena->pool->allocator);
    }
    threads_run(thread_count, run_jobs, batch);
    batch->next_worker = 0;
    if (batch->has_waiting_jobs)
        threads_run(thread_count, deliver_waiting_jobs, batch);
    for (Worker *worker = batch->workers; worker < end; worker++) {
        batch_ledger_finish(&worker->ledger);
        compile_finish_context(&worker->context);
    }
    if (batch->is_out_of_memory)
        task_end(env, OUTCOME_OUT_OF_MEMORY);
}

static const SourceFile *read_batch_file(Env *env, const refract_batch_options *given)
{
    const char *name = given->file_name ? given->file_name : "<batch>";
    if (given->file_data)
        return source_file_from_bytes(env->arena, name, given->file_data, given->file_size);
    FileContents contents;
    if (!system_read_file(env, env->arena, name, &contents))
        diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read the batch file '%s'", name);
    return source_file_adopt(env->arena, name, contents.data, contents.size);
}

static void read_lines(Env *env, Batch *batch)
{
    refract_options *defaults = &batch->jobs.defaults;
    defaults->struct_size = sizeof *defaults;
    if (batch->given.defaults)
        compile_copy_options(defaults, sizeof *defaults, batch->given.defaults);
    compile_require_options(env, defaults->struct_size);

    TextVec common = {0};
    for (size_t i = 0; defaults->arguments && i < defaults->argument_count; i++)
        VEC_PUSH(env->arena, &common, defaults->arguments[i]);
    batch->jobs.lines = batch_file_parse(env, read_batch_file(env, &batch->given), &common);
    batch->jobs.count = batch->jobs.lines.count;
}

static void run_batch(Env *env, void *user)
{
    Batch *batch = user;
    const refract_batch_options *given = &batch->given;
    compile_require_options(env, given->struct_size);
    bool has_file = given->file_name || given->file_data;
    if (has_file ? given->jobs != NULL : given->job_count && !given->jobs)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "a batch takes either jobs or a file");
    batch->jobs.count = given->job_count;
    batch->jobs.given = given->jobs;
    if (has_file)
        read_lines(env, batch);
    if (!diag_error_count(env))
        batch_check_claims(env, &batch->jobs, given->file_data ? NULL : given->file_name);
    if (diag_error_count(env) || !batch->jobs.count)
        return;

    size_t count = given->thread_count ? given->thread_count : threads_processor_count();
    run_on_threads(env, batch, count < batch->jobs.count ? count : batch->jobs.count);
}

refract_status refract_compile_batch(refract_context *context, const refract_batch_options *options,
                                     refract_result **result)
{
    Batch batch = {0};
    compile_copy_options(&batch.given, sizeof batch.given, options);
    refract_status status = compile_call(context, run_batch, &batch.call, result);
    return status == REFRACT_OK && batch.has_failed ? REFRACT_COMPILE_ERROR : status;
}
