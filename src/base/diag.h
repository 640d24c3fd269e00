// Reporting errors and warnings. Messages start in lower case and have no full stop.
#ifndef REFRACT_BASE_DIAG_H
#define REFRACT_BASE_DIAG_H

#include "base/vec.h"

typedef enum DiagId {
#define DIAG(id, name, fxc_code) DIAG_##id,
#include "base/diagnostics.def"
#undef DIAG
    DIAG_ID_COUNT
} DiagId;

// The first and the last token of a piece of source. Either may lie in a macro's expansion.
typedef struct SourceRange {
    SourceLoc first;
    SourceLoc last;
} SourceRange;

typedef struct Diagnostics Diagnostics;
typedef struct WarningRule WarningRule;

// These return, so that one run can report several errors.
void diag_error(Env *env, SourceLoc loc, DiagId id, const char *format, ...) PRINTF_LIKE(4, 5);
void diag_warning(Env *env, SourceLoc loc, DiagId id, const char *format, ...) PRINTF_LIKE(4, 5);
// Adds to the latest error or warning, and is dropped if that was.
void diag_note(Env *env, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

// Says what the latest message is about, unless that was dropped. Otherwise it is one token.
void diag_cover(Env *env, SourceRange range);

uint32_t diag_error_count(const Env *env);
// Errors and warnings, also those that a flag or pragma has turned off.
uint32_t diag_attempt_count(const Env *env);

// Between these two nothing is recorded. They nest. The second tells whether an error occurred.
uint32_t diag_mute(Env *env);
bool diag_unmute(Env *env, uint32_t mute_state);

// These report an error and end the API call.
_Noreturn void diag_fatal(Env *env, SourceLoc loc, DiagId id, const char *format, ...)
    PRINTF_LIKE(4, 5);
_Noreturn void diag_limit(Env *env, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void diag_internal(Env *env, SourceLoc loc, const char *format, ...) PRINTF_LIKE(3, 4);

typedef enum Severity {
    SEVERITY_IGNORED,
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR,
} Severity;

typedef struct Diagnostic {
    Severity severity;
    DiagId id;
    SourceLoc loc;
    SourceRange range;
    const char *message;
} Diagnostic;

// What has been reported, in order.
uint32_t diag_count(const Env *env);
const Diagnostic *diag_at(const Env *env, uint32_t index);

// The warnings that some work has asked for, with their notes, whether they were shown or not.
typedef struct DiagJournal {
    Arena *arena;
    VEC(Diagnostic) entries;
    bool accepts_notes;
} DiagJournal;

// Writes to the journal from now on. NULL stops that.
void diag_use_journal(Env *env, DiagJournal *journal);
// Whether a warning in it would be an error in this compile.
bool diag_journal_has_error(const Env *env, const DiagJournal *journal);
// Reports all of it again, as the flags and pragmas of this compile want.
void diag_repeat_journal(Env *env, const DiagJournal *journal);

const char *diag_name(DiagId id);
uint32_t diag_fxc_code(DiagId id);

// What a pragma says about one warning. Each links to the rules that held before it.
struct WarningRule {
    const WarningRule *earlier;
    const char *name; // NULL if the pragma gave fxc's code.
    uint32_t fxc_code;
    Severity severity;
};

Diagnostics *diag_create(Arena *arena);

#endif
