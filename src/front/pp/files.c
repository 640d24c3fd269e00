// A file is kept under the path that was asked for, not under its identity: its name, which shows
// in messages and debug information, then never depends on what was compiled before.
#include "front/pp/files.h"

#include <string.h>

#include "base/encoding.h"
#include "base/env.h"

typedef struct KeptText {
    const SourceFile *file; // NULL if there is none, so that failures are remembered too.
    Bytes bytes;            // As they were saved.
    uint32_t generation;
} KeptText;

static bool has_bytes(const KeptText *kept, Bytes bytes)
{
    return kept->file && kept->bytes.size == bytes.size &&
           (!bytes.size || memcmp(kept->bytes.data, bytes.data, bytes.size) == 0);
}

// `data` is in the arena, with room for the padding.
static void adopt(Arena *arena, KeptText *kept, const char *name, Bytes data, Atom identity)
{
    name = arena_copy_text(arena, name, strlen(name));
    SourceFile *file = source_file_adopt(arena, name, (char *)data.data, data.size);
    file->identity = identity;
    file->is_cached = true;
    kept->file = file;
    kept->bytes = data;
}

static Bytes copy_with_room(Arena *arena, Bytes bytes)
{
    uint8_t *copy = arena_alloc(arena, bytes.size + SOURCE_PADDING);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    return (Bytes){copy, bytes.size};
}

static void read_from_disk(Env *env, Arena *arena, KeptText *kept, const char *path,
                           PathCase path_case)
{
    char *name = arena_copy_text(env->scratch, path, strlen(path));
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';

    // A file that was there before is most likely the same, and then needs no more memory.
    Arena *room = kept->file ? env->scratch : arena;
    FileContents contents;
    if ((path_case == PATH_ANY_CASE && !system_correct_case(name)) ||
        !system_read_file(env, room, name, &contents)) {
        kept->file = NULL;
        return;
    }
    Bytes bytes = {(const uint8_t *)contents.data, contents.size};
    Atom identity = atom_intern(env, (const char *)&contents.identity, sizeof contents.identity);
    if (!has_bytes(kept, bytes) || kept->file->identity != identity ||
        strcmp(kept->file->name, name) != 0)
        adopt(arena, kept, name, room == arena ? bytes : copy_with_room(arena, bytes), identity);
}

static KeptText *text_under(FileCache *cache, Map *texts, uint64_t key)
{
    KeptText *kept = map_get_pointer(texts, key);
    if (!kept) {
        kept = ARENA_NEW(cache->arena, KeptText);
        kept->generation = cache->generation - 1;
        map_put_pointer(cache->arena, texts, key, kept);
    }
    return kept;
}

const SourceFile *file_cache_read(Env *env, FileCache *cache, const char *path, PathCase path_case)
{
    if (env->forbids_files)
        return NULL;
    Map *paths = path_case == PATH_EXACT_CASE ? &cache->exact_paths : &cache->loose_paths;
    KeptText *kept = text_under(cache, paths, atom_from_text(env, path));
    if (kept->generation != cache->generation) {
        ArenaMark mark = arena_mark(env->scratch);
        read_from_disk(env, cache->arena, kept, path, path_case);
        arena_release(env->scratch, mark);
        kept->generation = cache->generation;
    }
    return kept->file;
}

const SourceFile *file_cache_keep(Env *env, FileCache *cache, const char *name, Bytes bytes)
{
    uint64_t key = map_pair_key(atom_from_text(env, name), (uint32_t)bytes.size);
    KeptText *kept = text_under(cache, &cache->given_texts, key);
    if (!has_bytes(kept, bytes))
        adopt(cache->arena, kept, name, copy_with_room(cache->arena, bytes), ATOM_NONE);
    return kept->file;
}

FileIdentity file_cache_identity(const Env *env, const SourceFile *file)
{
    FileIdentity identity;
    memcpy(&identity, atom_text(env, file->identity), sizeof identity);
    return identity;
}
