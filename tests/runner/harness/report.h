// What became of one test. The worker writes it in shared memory, so it outlives a crash.
#ifndef RUNNER_HARNESS_REPORT_H
#define RUNNER_HARNESS_REPORT_H

#include <glib.h>
#include <stdbool.h>

enum {
    REPORT_LINE_SIZE = 512,
    REPORT_TEXT_SIZE = 64 * 1024
};

typedef struct Report {
    unsigned checks;
    unsigned failures;
    char place[REPORT_LINE_SIZE];    // Where in the test the worker is.
    char activity[REPORT_LINE_SIZE]; // What it is doing there.
    bool is_death_a_skip;
    char first_failure[REPORT_LINE_SIZE]; // One line.
    char skips[4 * REPORT_LINE_SIZE];     // Distinct reasons, with "; " between them.
    char log[REPORT_TEXT_SIZE];           // All failures and notes in full.
} Report;

typedef void TestFunction(const char *name);

// Runs one test, to which the functions below then refer, and releases its scratch objects.
void report_run(Report *report, TestFunction *test, const char *name);

void report_place(const char *format, ...) G_GNUC_PRINTF(1, 2);
void report_activity(const char *format, ...) G_GNUC_PRINTF(1, 2);
// While this is on, a crash or a hang says nothing about the compiler, and skips the rest of the
// test.
void report_excuse_death(bool is_excused);
void report_pass(void);
// Returns false. Lines after the first show only in verbose mode.
bool report_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Fails and leaves the test.
_Noreturn void report_abort(const char *format, ...) G_GNUC_PRINTF(1, 2);
void report_skip(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Shows in verbose mode.
void report_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
bool report_is_empty(void);

// For the parent of a worker that died.
void report_add_failure(Report *report, const char *message);

#endif
