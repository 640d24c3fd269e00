// Finds all uses of the name at a position. Each job is a compile of its own, so two uses are of
// one thing if some job says so of them, or of others at the same places.
#ifndef REFRACT_LSP_USES_H
#define REFRACT_LSP_USES_H

#include "server.h"

typedef enum Reach {
    REACH_FILE,
    REACH_WORKSPACE,
    REACH_RENAME, // The workspace, with all that must keep the same name.
} Reach;

typedef struct Use {
    File *file;
    size_t start;
    size_t end;
    bool is_declaration;
    size_t job;     // The number of the job that has found it.
    size_t meaning; // Equal within that job for uses of one thing.
    refract_entity_kind kind;
    unsigned flags;
    size_t number;
} Use;

typedef struct Uses {
    const char *name;
    LIST(Use) list;   // By file and place, each once.
    size_t at_target; // Its index there.
    bool has_declaration;
    bool is_built_in; // In some job, as is the next.
    bool is_pasted;
    Jobs jobs; // Those that have any of them.
} Uses;

// The list is empty if there is no name at the position.
Uses lsp_find_uses(Server *server, const Target *target, Reach reach);
int lsp_compare_places(const void *left, const void *right);

// Unlike a macro that is only tested, which another job may well define.
static inline bool lsp_is_predefined(unsigned flags)
{
    return (flags & REFRACT_ENTITY_BUILT_IN) && !(flags & REFRACT_ENTITY_GUESSED);
}

#endif
