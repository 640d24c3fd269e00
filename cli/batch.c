// Jobs finish in any order and write their own files. What they print waits for its turn.
#include "batch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

#define CLEAR_LINE "\r\033[K"

enum {
    LINE_SIZE = 512,
    PROGRESS_STEPS = 200,
};

typedef struct Text {
    char *data; // Zero-terminated, or NULL.
    size_t size;
} Text;

typedef struct Report {
    bool is_ready;
    Text errors;
    Text output;
} Report;

typedef struct BatchRun {
    const char *file_name;
    bool shows_progress;
    pthread_mutex_t lock; // Guards the rest.
    Report *reports;
    size_t job_count;
    size_t printed_count;
    size_t finished_count;
    size_t failed_count;
    bool is_out_of_memory;
} BatchRun;

static bool append(Text *text, const void *data, size_t size)
{
    if (!size)
        return true;
    char *bigger = realloc(text->data, text->size + size + 1);
    if (!bigger)
        return false;
    memcpy(bigger + text->size, data, size);
    text->size += size;
    bigger[text->size] = 0;
    text->data = bigger;
    return true;
}

static bool append_text(Text *text, const char *more)
{
    return append(text, more, strlen(more));
}

static void free_report(Report *report)
{
    free(report->errors.data);
    free(report->output.data);
    *report = (Report){0};
}

// Returns false when out of memory.
static bool make_report(const BatchRun *run, const refract_batch_job *job, const char *failure,
                        Report *report)
{
    bool is_whole = append_text(&report->errors, refract_result_messages(job->result)) &&
                    append_text(&report->errors, failure);
    if (job->status != REFRACT_OK || *failure) {
        char note[LINE_SIZE];
        (void)snprintf(note, sizeof note, "%.400s:%u: note: job %zu failed\n", run->file_name,
                       job->line, job->index + 1);
        is_whole &= append_text(&report->errors, note);
    }
    for (size_t i = 0; i < refract_result_output_count(job->result); i++) {
        const refract_output *output = refract_result_output_at(job->result, i);
        if (output_is_for_terminal(output))
            is_whole &= append(&report->output, output->data, output->size);
    }
    return is_whole;
}

static void print_ready_reports(BatchRun *run)
{
    bool is_progress_stale = run->finished_count % (run->job_count / PROGRESS_STEPS + 1) == 0;
    while (run->printed_count < run->job_count && run->reports[run->printed_count].is_ready) {
        Report *report = &run->reports[run->printed_count++];
        if (run->shows_progress && (report->errors.size || report->output.size)) {
            output_print_error(CLEAR_LINE);
            is_progress_stale = true;
        }
        if (report->errors.size)
            output_print_error(report->errors.data);
        run->failed_count += !output_print(report->output.data, report->output.size);
        free_report(report);
    }
    if (run->shows_progress && is_progress_stale) {
        char line[LINE_SIZE];
        (void)snprintf(line, sizeof line, CLEAR_LINE "[%zu/%zu]", run->finished_count,
                       run->job_count);
        output_print_error(line);
    }
}

static int finish_job(void *user, const refract_batch_job *job)
{
    BatchRun *run = user;
    char failure[OUTPUT_FAILURE_SIZE];
    bool is_written = output_write_files(job->result, job->index, failure);
    Report report = {.is_ready = true};
    bool is_whole = make_report(run, job, failure, &report);

    pthread_mutex_lock(&run->lock);
    if (!run->reports)
        run->reports = calloc(job->count, sizeof *run->reports);
    run->finished_count++;
    run->failed_count += job->status != REFRACT_OK || !is_written;
    run->is_out_of_memory |= !is_whole || !run->reports;
    if (run->reports) {
        run->job_count = job->count;
        run->reports[job->index] = report;
        print_ready_reports(run);
    } else {
        free_report(&report);
    }
    bool goes_on = !run->is_out_of_memory;
    pthread_mutex_unlock(&run->lock);
    return goes_on;
}

static bool read_words(char **words, refract_batch_options *options)
{
    for (; *words; words++) {
        if (strncmp(*words, "-j", 2) == 0) {
            const char *number = (*words)[2] ? *words + 2 : *++words;
            if (!number || !*number || number[strspn(number, "0123456789")])
                return false;
            options->thread_count = strtoul(number, NULL, 10);
        } else if (options->file_name || **words == '-') {
            return false;
        } else {
            options->file_name = *words;
        }
    }
    return options->file_name != NULL;
}

static void print_summary(const BatchRun *run)
{
    if (run->shows_progress)
        output_print_error(CLEAR_LINE);
    if (run->is_out_of_memory)
        output_print_error(refract_result_messages(NULL));
    if (run->failed_count)
        (void)fprintf(stderr, "refract: %zu of %zu jobs failed\n", run->failed_count,
                      run->job_count);
}

bool batch_command(refract_context *context, const refract_options *defaults, char **words,
                   bool shows_progress)
{
    BatchRun run = {.shows_progress = shows_progress, .lock = PTHREAD_MUTEX_INITIALIZER};
    refract_batch_options options = {
        .struct_size = sizeof options,
        .defaults = defaults,
        .callback = finish_job,
        .user = &run,
    };
    if (!read_words(words, &options)) {
        output_print_error("refract: error: usage: refract batch FILE [-j THREADS]\n");
        return false;
    }
    run.file_name = options.file_name;

    refract_result *result;
    refract_status status = refract_compile_batch(context, &options, &result);
    print_summary(&run);
    output_print_error(refract_result_messages(result));
    refract_result_destroy(result);
    for (size_t i = run.printed_count; i < run.job_count; i++)
        free_report(&run.reports[i]);
    free(run.reports);
    return status == REFRACT_OK && !run.failed_count && !run.is_out_of_memory;
}
