// Before a batch runs, makes sure that no job writes a file that another writes or starts from.
// Checking while they run would leave it to chance which job fails, and too late for the input.
#include <stdio.h>

#include "api/batch.h"
#include "api/claims.h"
#include "api/compile.h"

enum {
    MESSAGE_SIZE = 1024
};

typedef struct Survey {
    Claims claims;
    size_t index;
    refract_options given;
    Request request;
    bool has_clash;
    size_t earlier_job;
    char message[MESSAGE_SIZE];
} Survey;

// A clash within one job is left to that job, so that the others still run.
static void claim(Env *env, Survey *survey, const char *path, bool is_output)
{
    Claim later = {path, is_output, survey->index};
    const Claim *earlier = claims_add(env, &survey->claims, later);
    if (!earlier || earlier->job == later.job || survey->has_clash)
        return;
    (void)snprintf(survey->message, sizeof survey->message, "%s",
                   claims_describe_clash(env->arena, earlier, &later));
    survey->has_clash = true;
    survey->earlier_job = earlier->job;
}

// Which stages a mix has is not known yet, so it claims the paths of all.
static void claim_output(Env *env, Survey *survey, refract_output_kind kind)
{
    const Request *request = &survey->request;
    const char *path = request->output_paths[kind];
    if (request->is_mix && kind <= REFRACT_OUTPUT_LISTING) {
        for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++)
            claim(env, survey, compile_mix_path(env, request, kind, stage), true);
    } else if (request->is_program &&
               (kind == REFRACT_OUTPUT_OBJECT || kind == REFRACT_OUTPUT_LISTING)) {
        TextVec paths = request_program_paths(env, request, kind);
        for (uint32_t i = 0; i < paths.count; i++)
            claim(env, survey, paths.items[i], true);
    } else if (kind != REFRACT_OUTPUT_DEBUG || !compile_is_folder_path(path)) {
        claim(env, survey, path, true);
    }
}

static void read_request(Env *env, void *user)
{
    Survey *survey = user;
    request_parse(env, &survey->request, &survey->given, REQUEST_COMPILE);
}

static void claim_files(Env *env, void *user)
{
    Survey *survey = user;
    const Request *request = &survey->request;
    if (request->input && !request->is_mix && !survey->given.source)
        claim(env, survey, request->input, false);
    for (uint32_t i = 0; i < request->other_inputs.count; i++)
        claim(env, survey, request->other_inputs.items[i], false);
    for (refract_output_kind kind = 0; kind < (refract_output_kind)OUTPUT_KIND_COUNT; kind++) {
        bool can_be_made = !diag_error_count(env) || kind == REFRACT_OUTPUT_MESSAGES;
        if (can_be_made && request_writes(request, kind))
            claim_output(env, survey, kind);
    }
}

static void claim_batch_file(Env *env, void *user)
{
    Survey *survey = user;
    claim(env, survey, survey->given.source_name, false);
}

// What is wrong with a job's arguments is reported when it runs. Returns false if memory ran out.
static bool survey_job(Survey *survey, TaskFunction *first_step, TaskFunction *second_step)
{
    Task task;
    task_init(&task, survey->claims.arena->pool);
    task.env.forbids_files = survey->given.flags & REFRACT_NO_FILE_ACCESS;
    Outcome outcome = task_run(&task, first_step, survey);
    task.options.limits.memory_bytes = SIZE_MAX / 2;
    if (outcome != OUTCOME_OUT_OF_MEMORY && second_step)
        outcome = task_run(&task, second_step, survey);
    task_finish(&task);
    return outcome != OUTCOME_OUT_OF_MEMORY;
}

static const char *describe_job(Env *env, const BatchJobs *jobs, size_t index)
{
    if (index == SIZE_MAX)
        return "the batch file";
    if (jobs->given)
        return arena_format(env->arena, "job %lu", (unsigned long)index + 1);
    return arena_format(env->arena, "job %lu in line %u", (unsigned long)index + 1,
                        jobs->lines.items[index].line);
}

void batch_check_claims(Env *env, const BatchJobs *jobs, const char *file_name)
{
    PagePool pool;
    pool_init(&pool, env->arena->pool->allocator);
    Arena arena = {.pool = &pool};
    Survey survey = {.claims = {.arena = &arena}, .index = SIZE_MAX};
    survey.given.source_name = file_name;
    bool has_memory = !file_name || survey_job(&survey, claim_batch_file, NULL);
    for (size_t i = 0; i < jobs->count && has_memory && !survey.has_clash; i++) {
        refract_options from_line;
        survey.index = i;
        survey.request = (Request){0};
        if (compile_copy_options(&survey.given, sizeof survey.given,
                                 batch_job_options(jobs, i, &from_line)))
            has_memory = survey_job(&survey, read_request, claim_files);
    }
    arena_release_all(&arena);
    pool_finish(&pool);
    if (!has_memory)
        task_end(env, OUTCOME_OUT_OF_MEMORY);
    if (survey.has_clash)
        diag_error(env, jobs->given ? LOC_NONE : jobs->lines.items[survey.index].loc, DIAG_FILE,
                   "%s: %s clashes with %s", survey.message, describe_job(env, jobs, survey.index),
                   describe_job(env, jobs, survey.earlier_job));
}
