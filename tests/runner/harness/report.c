// Records the checks, failures and skips of the current test.
#include "harness/report.h"

#include "harness/scratch.h"

#include <setjmp.h>
#include <string.h>

static Report *current;
static jmp_buf leave_test;

#define FORMAT_ARGUMENTS(buffer, format)                                                           \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        g_vsnprintf(buffer, sizeof(buffer), format, arguments);                                    \
        va_end(arguments);                                                                         \
    } while (0)

enum {
    MESSAGE_SIZE = 8 * 1024
};

void report_run(Report *report, TestFunction *test, const char *name)
{
    current = report;
    if (!setjmp(leave_test))
        test(name);
    report_activity("cleaning up");
    scratch_release();
}

void report_place(const char *format, ...)
{
    FORMAT_ARGUMENTS(current->place, format);
}

void report_activity(const char *format, ...)
{
    FORMAT_ARGUMENTS(current->activity, format);
}

void report_excuse_death(bool is_excused)
{
    current->is_death_a_skip = is_excused;
}

void report_pass(void)
{
    current->checks++;
}

static char *with_place(const Report *report, const char *message)
{
    return g_strchomp(g_strconcat(report->place, *report->place ? ": " : "", message, NULL));
}

static void add_to_log(Report *report, const char *text)
{
    g_strlcat(report->log, text, sizeof(report->log));
    g_strlcat(report->log, "\n", sizeof(report->log));
}

void report_add_failure(Report *report, const char *message)
{
    g_autofree char *text = with_place(report, message);
    add_to_log(report, text);
    if (report->failures++ == 0) {
        text[strcspn(text, "\n")] = '\0';
        g_strlcpy(report->first_failure, text, sizeof(report->first_failure));
    }
}

bool report_fail(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_ARGUMENTS(message, format);
    report_add_failure(current, message);
    return false;
}

void report_abort(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_ARGUMENTS(message, format);
    report_add_failure(current, message);
    longjmp(leave_test, 1);
}

void report_skip(const char *format, ...)
{
    char reason[REPORT_LINE_SIZE];
    FORMAT_ARGUMENTS(reason, format);
    if (strstr(current->skips, reason))
        return;
    if (*current->skips)
        g_strlcat(current->skips, "; ", sizeof(current->skips));
    g_strlcat(current->skips, reason, sizeof(current->skips));
}

void report_note(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    FORMAT_ARGUMENTS(message, format);
    g_autofree char *text = with_place(current, message);
    add_to_log(current, text);
}

bool report_is_empty(void)
{
    return !current->checks && !current->failures && !*current->skips;
}
