// What every part of one compile shares. Nothing in the core is global.
#ifndef REFRACT_BASE_ENV_H
#define REFRACT_BASE_ENV_H

#include "base/arena.h"
#include "base/atom.h"
#include "base/buffer.h"
#include "base/diag.h"
#include "base/options.h"
#include "base/source.h"

typedef struct PhaseTime PhaseTime;

// A `c` register that `#pragma def` keeps from the compiler, for the profiles that begin so.
typedef struct ReservedConstant {
    const struct ReservedConstant *earlier;
    const char *profile;
    uint32_t number;
} ReservedConstant;

struct Env {
    Arena *arena;   // Lives as long as the compile.
    Arena *scratch; // Take a mark, and release it before returning.
    const Options *options;
    const struct LanguageOptions *language; // See base/language.h.
    AtomTable *atoms;
    SourceSet *sources;
    Diagnostics *diagnostics;
    Buffer log; // Dumps and timings.
    PhaseTime *phases;
    const ReservedConstant *reserved_constants;

    struct SourceNotes *notes; // Only a source query has them. See front/ast/notes.h.

    bool forbids_files;
    int (*is_cancelled)(void *user); // May be NULL.
    void *cancel_user;
};

// Brackets a phase or pass for --time. Phases of one name add up.
uint64_t phase_begin(const Env *env);
void phase_end(Env *env, const char *name, uint64_t begin);
// Appends the table of times to the log.
void phase_report(Env *env);

#endif
