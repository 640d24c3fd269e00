// Source files, kept so that a text that comes again is the same SourceFile.
#ifndef REFRACT_FRONT_PP_FILES_H
#define REFRACT_FRONT_PP_FILES_H

#include "base/map.h"
#include "base/source.h"
#include "base/system.h"

// What the preprocessor has made of the files' texts; see segment.h. Start with a zeroed one.
typedef struct SegmentStore {
    Map variants;    // From an address in a file's text to the segments that start there.
    U32Vec last_use; // By atom: the latest recording that has looked the name up.
    uint32_t recording_count;
    uint64_t spared_tokens; // Tells the tests that they test something.
    // These two are set for each compile.
    Atom settings;     // Equal for compiles that preprocess alike, given the same macros.
    size_t most_bytes; // Nothing is added once the pool has given out this much.
} SegmentStore;

// Start with `FileCache cache = {.arena = arena}`. Compiles that share a cache share their atom
// table too.
typedef struct FileCache {
    Arena *arena;
    SegmentStore *segments; // May be NULL. It pays only if several compiles use the cache.
    // Raise it when files may have changed. Each is then read again at its next use, since the
    // times of a file cannot tell every change.
    uint32_t generation;
    Map exact_paths; // From a path's atom to a KeptText.
    Map loose_paths; // Likewise, for paths in the wrong case.
    Map given_texts; // Likewise, from a name and a size.
} FileCache;

typedef enum PathCase {
    PATH_EXACT_CASE,
    PATH_ANY_CASE,
} PathCase;

// Takes either slash. Returns NULL if there is no such file.
const SourceFile *file_cache_read(Env *env, FileCache *cache, const char *path, PathCase path_case);
// For a text from the host. Copies the name and the bytes, unless it has them already.
const SourceFile *file_cache_keep(Env *env, FileCache *cache, const char *name, Bytes bytes);
// Of a file that a cache has read.
FileIdentity file_cache_identity(const Env *env, const SourceFile *file);

#endif
