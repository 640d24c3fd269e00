// What the compiles of one context keep for each other. Each thread of a batch has a context of its
// own, so there are no locks. Nothing that is kept can change an output or a message.
#ifndef REFRACT_API_SHARING_H
#define REFRACT_API_SHARING_H

#include "api/hlsl/prefixes.h"
#include "api/request.h"
#include "base/task.h"
#include "front/pp/files.h"

typedef struct SharedWork {
    size_t most_bytes;
    bool is_batch; // No file changes, and the jobs to come are not like edits of the last.
    Task task;     // Here, because what is kept points to it.

    PagePool pool; // For the two arenas, and that of the prefixes.
    // Atoms, files and what the preprocessor has made of them.
    Arena source_arena;
    AtomTable *atoms;
    FileCache files;
    SegmentStore segments;

    Prefixes prefixes;

    // The objects of one line's permutations.
    uint32_t family; // Nonzero while the jobs are permutations.
    Arena object_arena;
    Map objects;
    size_t object_bytes;
} SharedWork;

// All that an object depends on.
typedef struct ObjectKey {
    Atom settings;
    TokenList tokens;
    uint64_t hash;
} ObjectKey;

void sharing_init(SharedWork *shared, Allocator allocator, size_t most_bytes);
void sharing_finish(SharedWork *shared);

// Between the jobs of a batch. Permutations of one line have the same nonzero family.
void sharing_set_family(SharedWork *shared, uint32_t family);
// Makes the task use the shared atoms. Call it before any atom is made.
void sharing_begin_job(Env *env, SharedWork *shared);
// After the task has finished. Drops all if it is too much, or if memory has run out.
void sharing_end_job(SharedWork *shared, bool lacks_memory);

// NULL if this compile is to keep its files to itself.
FileCache *sharing_file_cache(Env *env, SharedWork *shared, const Request *request);
// Parses HLSL. `header_tokens` come before the end of the last include.
AstUnit *sharing_parse(Env *env, SharedWork *shared, TokenList tokens, uint32_t header_tokens);

// Whether this job may take its object from another.
bool sharing_applies(const SharedWork *shared, const Request *request);
ObjectKey sharing_key(Env *env, const Request *request, TokenList tokens);
// Its data is NULL if there is none.
Bytes sharing_find_object(const SharedWork *shared, const ObjectKey *key);
void sharing_keep_object(SharedWork *shared, const ObjectKey *key, Bytes object);

#endif
