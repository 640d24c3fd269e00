// What the jobs on one thread of a batch keep for each other. Threads share nothing, so there are
// no locks, and nothing that is kept can change an output.
#ifndef REFRACT_API_SHARING_H
#define REFRACT_API_SHARING_H

#include "api/request.h"
#include "front/pp/files.h"
#include "front/pp/token.h"

typedef struct SharedWork {
    // Atoms, files and their tokens.
    Arena source_arena;
    AtomTable *atoms;
    FileCache files;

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

void sharing_init(SharedWork *shared, PagePool *pool);
void sharing_finish(SharedWork *shared);

// Between jobs. Permutations of one line have the same nonzero family.
void sharing_prepare(SharedWork *shared, uint32_t family);
// Makes the task use the shared atoms.
void sharing_begin_job(Env *env, SharedWork *shared);

// Whether this job may take its object from another.
bool sharing_applies(const SharedWork *shared, const Request *request);
ObjectKey sharing_key(Env *env, const Request *request, TokenList tokens);
// Its data is NULL if there is none.
Bytes sharing_find_object(const SharedWork *shared, const ObjectKey *key);
void sharing_keep_object(SharedWork *shared, const ObjectKey *key, Bytes object);

#endif
