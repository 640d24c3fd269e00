// What the front ends note for a source query, and forget in a compile. `Env.notes` is NULL there.
#ifndef REFRACT_FRONT_AST_NOTES_H
#define REFRACT_FRONT_AST_NOTES_H

#include "base/env.h"

struct AstExpr;

typedef struct IncludeNote {
    SourceLoc start; // Of the name, with its quotes.
    SourceLoc end;
    const SourceFile *file;
    bool is_read; // A guard can keep it from being read again.
} IncludeNote;

// Called while the parser's scopes are still open: first when it gives up, and once more with the
// `object` if that happened at the name of a member.
typedef void SyntaxErrorWatcher(Env *env, void *parser, const struct AstExpr *object);

typedef struct SourceNotes {
    bool records_references;
    SyntaxErrorWatcher *watcher; // May be NULL.

    // A mix has one for each file, and one unit for each class that is checked.
    VEC(struct Preprocessor *) preprocessors;
    VEC(struct AstUnit *) units;
    VEC(IncludeNote) includes;
    // From the line of the directive before the skipped text to that of the one after it.
    VEC(SourceRange) false_groups;
} SourceNotes;

static inline void notes_watch_syntax_error(Env *env, void *parser, const struct AstExpr *object)
{
    if (env->notes && env->notes->watcher)
        env->notes->watcher(env, parser, object);
}

#endif
