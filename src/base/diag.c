// Records diagnostics, and decides which warnings count. Rendering is the API's job.
#include "base/diag.h"

#include <string.h>

#include "base/task.h"

// Arrays, not pointers: the table then needs no relocation when the library is loaded.
typedef struct DiagKind {
    char name[46];
    uint16_t fxc_code;
} DiagKind;

static const DiagKind kinds[] = {
#define DIAG(id, name, fxc_code) {name, fxc_code},
#include "base/diagnostics.def"
#undef DIAG
};

enum {
    MAX_WARNINGS = 1000,
    RECENT_WINDOW = 16, // How far back a repeated message is recognised.
};

struct Diagnostics {
    VEC(Diagnostic) list;
    uint32_t error_count;
    uint32_t warning_count;
    uint32_t ignored_count;
    uint32_t mute_depth;
    uint32_t muted_error_count;
    bool accepts_notes;
    DiagJournal *journal;
};

Diagnostics *diag_create(Arena *arena)
{
    return ARENA_NEW(arena, Diagnostics);
}

const char *diag_name(DiagId id)
{
    return kinds[id].name;
}

uint32_t diag_fxc_code(DiagId id)
{
    return kinds[id].fxc_code;
}

uint32_t diag_count(const Env *env)
{
    return env->diagnostics ? env->diagnostics->list.count : 0;
}

const Diagnostic *diag_at(const Env *env, uint32_t index)
{
    return &env->diagnostics->list.items[index];
}

uint32_t diag_error_count(const Env *env)
{
    return env->diagnostics->error_count;
}

uint32_t diag_attempt_count(const Env *env)
{
    const Diagnostics *diagnostics = env->diagnostics;
    return diagnostics->error_count + diagnostics->warning_count + diagnostics->ignored_count;
}

// Unrolling, inlining and templates reach one place many times.
static bool is_repeat(const Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    uint32_t count = diagnostics->list.count;
    for (uint32_t i = count - min_u32(count, RECENT_WINDOW); i < count; i++) {
        const Diagnostic *old = &diagnostics->list.items[i];
        if (old->loc == diagnostic->loc && old->severity == diagnostic->severity &&
            strcmp(old->message, diagnostic->message) == 0)
            return true;
    }
    return false;
}

static void record(Env *env, Diagnostic diagnostic, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void record(Env *env, Diagnostic diagnostic, const char *format, va_list arguments)
{
    Diagnostics *diagnostics = env->diagnostics;
    Buffer message = {.arena = env->arena};
    if (diagnostic.id == DIAG_INTERNAL)
        buffer_append_text(&message, "internal error: ");
    buffer_format_list(&message, format, arguments);
    diagnostic.message = buffer_text(&message);
    diagnostic.loc = source_unnumbered(env, diagnostic.loc);
    diagnostic.range = (SourceRange){diagnostic.loc, diagnostic.loc};
    diagnostics->error_count += diagnostic.severity == SEVERITY_ERROR;
    diagnostics->warning_count += diagnostic.severity == SEVERITY_WARNING;
    diagnostics->accepts_notes =
        diagnostic.severity == SEVERITY_NOTE || !is_repeat(diagnostics, &diagnostic);
    if (diagnostics->accepts_notes)
        VEC_PUSH(env->arena, &diagnostics->list, diagnostic);
}

static void write_journal(Env *env, Diagnostic diagnostic, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void write_journal(Env *env, Diagnostic diagnostic, const char *format, va_list arguments)
{
    DiagJournal *journal = env->diagnostics->journal;
    Buffer message = {.arena = journal->arena};
    buffer_format_list(&message, format, arguments);
    diagnostic.message = buffer_text(&message);
    VEC_PUSH(journal->arena, &journal->entries, diagnostic);
}

#define PASS_TO(function, env, severity, id, loc, format)                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        function(env, (Diagnostic){severity, id, loc, {loc, loc}, NULL}, format, arguments);       \
        va_end(arguments);                                                                         \
    } while (0)

#define RECORD(env, severity, id, loc, format) PASS_TO(record, env, severity, id, loc, format)

static bool journal_accepts_notes(const Diagnostics *diagnostics)
{
    return diagnostics->journal && diagnostics->journal->accepts_notes && !diagnostics->mute_depth;
}

static void check_error_limit(Env *env)
{
    uint32_t limit = env->options->limits.errors;
    if (env->diagnostics->error_count >= limit)
        diag_fatal(env, LOC_NONE, DIAG_LIMIT, "stopping after %u errors", limit);
}

void diag_error(Env *env, SourceLoc loc, DiagId id, const char *format, ...)
{
    Diagnostics *diagnostics = env->diagnostics;
    if (diagnostics->journal)
        diagnostics->journal->accepts_notes = false;
    if (diagnostics->mute_depth) {
        diagnostics->muted_error_count++;
        diagnostics->accepts_notes = false;
        return;
    }
    check_error_limit(env);
    RECORD(env, SEVERITY_ERROR, id, loc, format);
}

static Severity warning_severity(const Env *env, SourceLoc loc, DiagId id)
{
    const Options *options = env->options;
    const char *name = diag_name(id);
    if (env->diagnostics->mute_depth || options->no_warnings)
        return SEVERITY_IGNORED;
    for (const WarningRule *rule = source_warning_rules(env, loc); rule; rule = rule->earlier) {
        if (rule->name ? strcmp(rule->name, name) != 0 : rule->fxc_code != diag_fxc_code(id))
            continue;
        if (rule->severity != SEVERITY_WARNING)
            return rule->severity;
        break;
    }
    if (text_is_listed(&options->disabled_warnings, name))
        return SEVERITY_IGNORED;
    if (options->warnings_are_errors || text_is_listed(&options->fatal_warnings, name))
        return SEVERITY_ERROR;
    return env->diagnostics->warning_count < MAX_WARNINGS ? SEVERITY_WARNING : SEVERITY_IGNORED;
}

void diag_warning(Env *env, SourceLoc loc, DiagId id, const char *format, ...)
{
    DiagJournal *journal = env->diagnostics->journal;
    if (journal)
        journal->accepts_notes = !env->diagnostics->mute_depth;
    if (journal_accepts_notes(env->diagnostics))
        PASS_TO(write_journal, env, SEVERITY_WARNING, id, loc, format);

    Severity severity = warning_severity(env, loc, id);
    if (severity == SEVERITY_IGNORED) {
        env->diagnostics->ignored_count += !env->diagnostics->mute_depth;
        env->diagnostics->accepts_notes = false;
        return;
    }
    if (severity == SEVERITY_ERROR)
        check_error_limit(env);
    RECORD(env, severity, id, loc, format);
}

void diag_note(Env *env, SourceLoc loc, const char *format, ...)
{
    const Diagnostics *diagnostics = env->diagnostics;
    if (journal_accepts_notes(diagnostics))
        PASS_TO(write_journal, env, SEVERITY_NOTE, VEC_LAST(&diagnostics->journal->entries).id, loc,
                format);
    if (diagnostics->accepts_notes && !diagnostics->mute_depth)
        RECORD(env, SEVERITY_NOTE, VEC_LAST(&diagnostics->list).id, loc, format);
}

void diag_cover(Env *env, SourceRange range)
{
    Diagnostics *diagnostics = env->diagnostics;
    if (journal_accepts_notes(diagnostics))
        VEC_LAST(&diagnostics->journal->entries).range = range;
    if (diagnostics->accepts_notes && !diagnostics->mute_depth)
        VEC_LAST(&diagnostics->list).range =
            (SourceRange){source_unnumbered(env, range.first), source_unnumbered(env, range.last)};
}

void diag_use_journal(Env *env, DiagJournal *journal)
{
    env->diagnostics->journal = journal;
}

bool diag_journal_has_error(const Env *env, const DiagJournal *journal)
{
    for (uint32_t i = 0; i < journal->entries.count; i++) {
        const Diagnostic *entry = &journal->entries.items[i];
        if (entry->severity == SEVERITY_WARNING &&
            warning_severity(env, entry->loc, entry->id) == SEVERITY_ERROR)
            return true;
    }
    return false;
}

void diag_repeat_journal(Env *env, const DiagJournal *journal)
{
    for (uint32_t i = 0; i < journal->entries.count; i++) {
        const Diagnostic *entry = &journal->entries.items[i];
        if (entry->severity == SEVERITY_WARNING)
            diag_warning(env, entry->loc, entry->id, "%s", entry->message);
        else
            diag_note(env, entry->loc, "%s", entry->message);
        diag_cover(env, entry->range);
    }
}

uint32_t diag_mute(Env *env)
{
    env->diagnostics->mute_depth++;
    return env->diagnostics->muted_error_count;
}

bool diag_unmute(Env *env, uint32_t mute_state)
{
    Diagnostics *diagnostics = env->diagnostics;
    bool had_error = diagnostics->muted_error_count != mute_state;
    diagnostics->muted_error_count = mute_state;
    diagnostics->mute_depth--;
    return had_error;
}

_Noreturn void diag_fatal(Env *env, SourceLoc loc, DiagId id, const char *format, ...)
{
    // Whoever has muted the messages does not get to unmute them, and the task may run again.
    env->diagnostics->mute_depth = 0;
    RECORD(env, SEVERITY_ERROR, id, loc, format);
    task_end(env, OUTCOME_ERROR);
}

_Noreturn void diag_limit(Env *env, SourceLoc loc, const char *format, ...)
{
    RECORD(env, SEVERITY_ERROR, DIAG_LIMIT, loc, format);
    task_end(env, OUTCOME_LIMIT);
}

_Noreturn void diag_internal(Env *env, SourceLoc loc, const char *format, ...)
{
    RECORD(env, SEVERITY_ERROR, DIAG_INTERNAL, loc, format);
    task_end(env, OUTCOME_INTERNAL_ERROR);
}
