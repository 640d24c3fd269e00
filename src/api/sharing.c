// Keeps sources, parses and objects from one compile to the next, within a bound on memory.
#include "api/sharing.h"

#include <string.h>

#include "base/atom_table.h"

enum {
    MAX_OBJECT_BYTES = 32 << 20,
    // Every job has tables that are indexed by atom, and clears them.
    MAX_KEPT_ATOMS = 1 << 17,
};

typedef struct KeptObject {
    ObjectKey key;
    Bytes object;
} KeptObject;

void sharing_init(SharedWork *shared, Allocator allocator, size_t most_bytes)
{
    *shared = (SharedWork){
        .most_bytes = most_bytes,
        .source_arena = {.pool = &shared->pool},
        .files = {.arena = &shared->source_arena, .segments = &shared->segments},
        .object_arena = {.pool = &shared->pool},
    };
    pool_init(&shared->pool, allocator);
    if (BUILD_HAS(LANGUAGE_PART_HLSL))
        prefixes_init(&shared->prefixes, &shared->pool);
}

void sharing_finish(SharedWork *shared)
{
    if (BUILD_HAS(LANGUAGE_PART_HLSL))
        prefixes_finish(&shared->prefixes);
    arena_release_all(&shared->source_arena);
    arena_release_all(&shared->object_arena);
    pool_finish(&shared->pool);
}

void sharing_set_family(SharedWork *shared, uint32_t family)
{
    if (family != shared->family) {
        arena_release_all(&shared->object_arena);
        shared->objects = (Map){0};
        shared->object_bytes = 0;
        shared->family = family;
    }
}

static void limit_growth(SharedWork *shared, const Options *options)
{
    shared->pool.used_limit = shared->pool.used_bytes + options->limits.memory_bytes;
}

void sharing_begin_job(Env *env, SharedWork *shared)
{
    shared->pool.env = env;
    limit_growth(shared, env->options);
    if (!shared->atoms)
        shared->atoms = atom_table_create(&shared->source_arena);
    env->atoms = shared->atoms;
    shared->files.generation += !shared->is_batch;
}

static size_t kept_bytes(const SharedWork *shared)
{
    const PagePool *parser_pool = &shared->prefixes.parser_pool;
    return shared->pool.used_bytes + shared->pool.free_bytes + parser_pool->used_bytes +
           parser_pool->free_bytes;
}

void sharing_end_job(SharedWork *shared, bool lacks_memory)
{
    bool has_many_atoms = shared->atoms && shared->atoms->entries.count > MAX_KEPT_ATOMS;
    if (!lacks_memory && !has_many_atoms && kept_bytes(shared) <= shared->most_bytes)
        return;
    bool is_batch = shared->is_batch;
    sharing_finish(shared);
    sharing_init(shared, shared->pool.allocator, shared->most_bytes);
    shared->is_batch = is_batch;
}

static Atom intern_settings(Env *env, const Request *request, const void *more, size_t size)
{
    Buffer text = {.arena = env->arena};
    buffer_append(&text, request->settings.data, request->settings.size);
    buffer_append(&text, more, size);
    return atom_intern(env, text.data, text.size);
}

// Every flag counts that is not known to leave the front end alone.
static Atom settings_of_front_end(Env *env, const Request *request)
{
    const Profile *profile = &request->language.profile;
    uint64_t implied[] = {
        request->language.kind,
        profile->model,
        profile->variant,
        profile->stage >= STAGE_LIBRARY ? profile->stage : 0,
        (uintptr_t)request->options.target.info,
        request->options.target.version,
        request->options.target.traits,
    };
    return intern_settings(env, request, implied, sizeof implied);
}

FileCache *sharing_file_cache(Env *env, SharedWork *shared, const Request *request)
{
    limit_growth(shared, &request->options);
    // The tokens of assembly come from a copy of each file, which ends with the compile. And a
    // lowered limit must count all that the compile reads, and nothing that it keeps.
    if (request->language.kind == LANGUAGE_ASSEMBLY ||
        request->options.limits.memory_bytes < options_default().limits.memory_bytes)
        return NULL;
    shared->segments.settings = settings_of_front_end(env, request);
    shared->segments.most_bytes = shared->most_bytes;
    return &shared->files;
}

AstUnit *sharing_parse(Env *env, SharedWork *shared, TokenList tokens, uint32_t header_tokens)
{
    // The next call may be for an edit of the main file, or for another of its entry points.
    uint32_t likely = header_tokens > tokens.count / 2 ? header_tokens : tokens.count + 1;
    PrefixRequest request = {
        .settings = shared->segments.settings,
        .tokens = tokens,
        .likely_prefix = shared->is_batch ? 0 : likely,
        .may_grow = kept_bytes(shared) < shared->most_bytes,
    };
    return BUILD_HAS(LANGUAGE_PART_HLSL) ? prefixes_parse(env, &shared->prefixes, &request) : NULL;
}

bool sharing_applies(const SharedWork *shared, const Request *request)
{
    const Options *options = &request->options;
    bool needs_more_than_tokens = options->debug_info || options->direct3d.root_signature_macro ||
                                  request->language.profile.stage == STAGE_ROOT_SIGNATURE;
    bool makes_more_than_object =
        request->wants[REFRACT_OUTPUT_REFLECTION] || options->dump_after.count ||
        (options->direct3d.strip_reflection && request->wants[REFRACT_OUTPUT_DXIL_REFLECTION]) ||
        (options->direct3d.strip_root_signature && request->wants[REFRACT_OUTPUT_ROOT_SIGNATURE]);
    return shared->family && !needs_more_than_tokens && !makes_more_than_object;
}

static uint64_t token_meaning(Token token)
{
    return map_pair_key(token.kind, token.atom);
}

ObjectKey sharing_key(Env *env, const Request *request, TokenList tokens)
{
    const char *entry_point = request->language.entry_point;
    const char *choice = arena_format(env->arena, "%s %s %s", request->options.target.name,
                                      request->profile_name, entry_point ? entry_point : "");
    ObjectKey key = {intern_settings(env, request, choice, strlen(choice)), tokens, 0};
    key.hash = key.settings;
    for (uint32_t i = 0; i < tokens.count; i++)
        key.hash = hash_add(key.hash, token_meaning(tokens.items[i]));
    return key;
}

static bool keys_are_equal(const ObjectKey *a, const ObjectKey *b)
{
    if (a->settings != b->settings || a->tokens.count != b->tokens.count)
        return false;
    for (uint32_t i = 0; i < a->tokens.count; i++) {
        if (token_meaning(a->tokens.items[i]) != token_meaning(b->tokens.items[i]))
            return false;
    }
    return true;
}

Bytes sharing_find_object(const SharedWork *shared, const ObjectKey *key)
{
    const KeptObject *kept = map_get_pointer(&shared->objects, key->hash);
    return kept && keys_are_equal(&kept->key, key) ? kept->object : (Bytes){0};
}

void sharing_keep_object(SharedWork *shared, const ObjectKey *key, Bytes object)
{
    size_t token_bytes = key->tokens.count * sizeof(Token);
    if (shared->object_bytes + token_bytes + object.size > MAX_OBJECT_BYTES)
        return;
    shared->object_bytes += token_bytes + object.size;

    Arena *arena = &shared->object_arena;
    KeptObject *kept = ARENA_NEW(arena, KeptObject);
    kept->key = *key;
    kept->key.tokens.items = arena_copy(arena, key->tokens.items, token_bytes);
    kept->object = (Bytes){arena_copy(arena, object.data, object.size), object.size};
    map_put_pointer(arena, &shared->objects, key->hash, kept);
}
