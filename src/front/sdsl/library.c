// A kept token's location is its offset in the file, so that any mix can take it over. A file is
// preprocessed again only if a macro that it mentions has changed.
#include "front/sdsl/library.h"

#include <stdlib.h>
#include <string.h>

#include "base/atom_table.h"
#include "base/system.h"
#include "front/pp/pp.h"

enum {
    MAX_KEPT_BYTES = 64 << 20,
    MAX_KEPT_ATOMS = 1 << 18, // Every mix has tables that are indexed by atom, and clears them.
    MAX_FOLDER_DEPTH = 32,
    EXTENSION_LENGTH = sizeof ".sdsl" - 1,
};

typedef struct FolderIndex {
    Map paths; // From the atom of a file's name to that of its path.
    U32Vec effect_paths;
    U32Vec class_paths;
} FolderIndex;

void library_init(Library *library, PagePool *pool)
{
    *library = (Library){
        .arena = {.pool = pool},
        .files = {.arena = &library->arena},
        .folder_arena = {.pool = pool},
    };
}

void library_clear(Library *library)
{
    arena_release_all(&library->arena);
    arena_release_all(&library->folder_arena);
    library_init(library, library->arena.pool);
}

void library_begin_mix(Env *env, Library *library, bool files_may_have_changed)
{
    if (arena_size(&library->arena) > MAX_KEPT_BYTES ||
        (library->atoms && library->atoms->entries.count > MAX_KEPT_ATOMS))
        library_clear(library);
    if (files_may_have_changed) {
        library->files.generation++;
        arena_release_all(&library->folder_arena);
        library->folders = (Map){0};
    }
    if (!library->atoms)
        library->atoms = atom_table_create(&library->arena);
    env->atoms = library->atoms;
}

static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name);
    return length > EXTENSION_LENGTH &&
           text_equal_ignoring_case(name + length - EXTENSION_LENGTH, extension);
}

// A file is known by its name with the extension in lower case.
static Atom file_key(Env *env, const char *name)
{
    size_t length = strlen(name);
    char *key = arena_copy(env->arena, name, length + 1);
    for (size_t i = length; i > 0 && i + EXTENSION_LENGTH > length; i--)
        key[i - 1] = to_lower(key[i - 1]);
    return atom_intern(env, key, length);
}

static int compare_entries(const void *left, const void *right)
{
    const FolderEntry *a = left;
    const FolderEntry *b = right;
    return a->is_folder != b->is_folder ? a->is_folder - b->is_folder : strcmp(a->name, b->name);
}

// Of two files of one name, the first in this order wins.
static void index_folder(Env *env, Library *library, FolderIndex *index, const char *folder,
                         uint32_t depth)
{
    FolderEntryVec entries = system_list_folder(env, env->arena, folder);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(FolderEntry), compare_entries);
    for (uint32_t i = 0; i < entries.count; i++) {
        const FolderEntry *entry = &entries.items[i];
        bool is_effect = has_extension(entry->name, ".sdfx");
        if (!entry->is_folder && !is_effect && !has_extension(entry->name, ".sdsl"))
            continue;
        const char *separator = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
        const char *path = arena_format(env->arena, "%s%s%s", folder, separator, entry->name);
        if (entry->is_folder) {
            if (depth < MAX_FOLDER_DEPTH)
                index_folder(env, library, index, path, depth + 1);
            continue;
        }
        Atom name = file_key(env, entry->name);
        Atom path_atom = atom_from_text(env, path);
        if (!map_get(&index->paths, name))
            map_put(&library->folder_arena, &index->paths, name, path_atom);
        U32Vec *paths = is_effect ? &index->effect_paths : &index->class_paths;
        VEC_PUSH(&library->folder_arena, paths, path_atom);
    }
}

static const FolderIndex *folder_index(Env *env, Library *library, const char *folder)
{
    Atom key = atom_from_text(env, folder);
    FolderIndex *index = map_get_pointer(&library->folders, key);
    if (!index) {
        index = ARENA_NEW(&library->folder_arena, FolderIndex);
        index_folder(env, library, index, folder, 0);
        map_put_pointer(&library->folder_arena, &library->folders, key, index);
    }
    return index;
}

static const SourceFile *read_from_disk(Env *env, Library *library, Atom path)
{
    const char *text = atom_text(env, path);
    const SourceFile *file = file_cache_read(env, &library->files, text, PATH_EXACT_CASE);
    if (!file)
        diag_fatal(env, LOC_NONE, DIAG_FILE, "cannot read '%s'", text);
    return file;
}

static const SourceFile *read_given(Env *env, Library *library, const GivenFile *given)
{
    return file_cache_keep(env, &library->files, given->name, given->text);
}

static const SourceFile *ask_host(Env *env, const Sources *sources, Atom name)
{
    GivenFile given = {.name = atom_text(env, name)};
    bool is_found = sources->load(sources->user, given.name, &given.text);
    return is_found ? read_given(env, sources->library, &given) : NULL;
}

static const SourceFile *search(Env *env, const Sources *sources, Atom name)
{
    for (uint32_t i = 0; i < sources->files.count; i++) {
        if (file_key(env, sources->files.items[i].name) == name)
            return read_given(env, sources->library, &sources->files.items[i]);
    }
    const SourceFile *file = sources->load ? ask_host(env, sources, name) : NULL;
    const TextVec *folders = &env->language->include_folders;
    for (uint32_t i = 0; !file && !env->forbids_files && i < folders->count; i++) {
        Atom path = map_get(&folder_index(env, sources->library, folders->items[i])->paths, name);
        if (path)
            file = read_from_disk(env, sources->library, path);
    }
    return file;
}

const SourceFile *library_find(Env *env, Sources *sources, Atom name, const char *extension)
{
    Buffer text = {.arena = env->arena};
    buffer_append_text(&text, atom_text(env, name));
    buffer_append_text(&text, extension);
    Atom file_name = atom_intern(env, text.data, text.size);
    const SourceFile *file = map_get_pointer(&sources->files_by_name, file_name);
    if (!file && (file = search(env, sources, file_name)))
        map_put_pointer(env->arena, &sources->files_by_name, file_name, (void *)file);
    return file;
}

static Atom identify_macros(Env *env, const TextVec *definitions)
{
    Buffer text = {.arena = env->arena};
    for (uint32_t i = 0; i < definitions->count; i++)
        buffer_append(&text, definitions->items[i], strlen(definitions->items[i]) + 1);
    return text.size ? atom_intern(env, text.data, text.size) : ATOM_NONE;
}

static void define(Env *env, TextVec *definitions, const char *definition)
{
    size_t length = strcspn(definition, "=(");
    for (uint32_t i = 0; i < definitions->count; i++) {
        const char **old = &definitions->items[i];
        if (strcspn(*old, "=(") == length && strncmp(*old, definition, length) == 0) {
            *old = definition;
            return;
        }
    }
    VEC_PUSH(env->arena, definitions, definition);
}

const MacroSet *library_macros(Env *env, const MacroSet *inherited, const TextVec *more)
{
    if (inherited && !more->count)
        return inherited;
    MacroSet *set = ARENA_NEW(env->arena, MacroSet);
    for (uint32_t i = 0; inherited && i < inherited->definitions.count; i++)
        VEC_PUSH(env->arena, &set->definitions, inherited->definitions.items[i]);
    for (uint32_t i = 0; i < more->count; i++)
        define(env, &set->definitions, more->items[i]);
    set->identity = identify_macros(env, &set->definitions);
    return set;
}

// False if its tokens or their places may depend on more than the macros that it mentions.
static bool is_self_contained(const SourceFile *file)
{
    static const char directives[][8] = {"include", "pragma", "line"};
    for (const char *at = file->text; (at = strchr(at, '#'));) {
        if (*++at == '#')
            return false;
        at += strspn(at, " \t");
        for (size_t i = 0; i < COUNT_OF(directives); i++) {
            if (strncmp(at, directives[i], strlen(directives[i])) == 0)
                return false;
        }
    }
    return !strstr(file->text, "__") && strlen(file->text) == file->size;
}

static TextVec mentioned_macros(Env *env, const SourceFile *file, const TextVec *all)
{
    TextVec mentioned = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        size_t length = strcspn(all->items[i], "=(");
        if (!strstr(file->text, arena_copy_text(env->arena, all->items[i], length)))
            continue;
        // A value that is no number may name another macro.
        const char *value = all->items[i] + length;
        if (*value && !(is_digit(value[1]) && !strpbrk(value, " +-*/|&<>?")))
            return *all;
        VEC_PUSH(env->arena, &mentioned, all->items[i]);
    }
    return mentioned;
}

static TokenList keep_tokens(Env *env, Library *library, TokenList tokens)
{
    size_t size = (tokens.count + 1) * sizeof(Token);
    Token *kept = arena_copy(&library->arena, tokens.items, size);
    for (uint32_t i = 0; i <= tokens.count; i++)
        kept[i].loc = source_offset(env, kept[i].loc);
    return (TokenList){kept, tokens.count};
}

static void make_outline(Env *env, const Sources *sources, Document *document,
                         const MacroSet *macros, uint32_t number)
{
    Library *library = sources->library;
    const SourceFile *file = document->file;
    bool is_keepable = is_self_contained(file);
    TextVec definitions = macros->definitions;
    if (is_keepable)
        definitions = mentioned_macros(env, file, &definitions);
    uint64_t key = map_pair_key(number, identify_macros(env, &definitions));
    Outline *outline = map_get_pointer(&library->outlines, key);
    if (!outline) {
        uint32_t attempts = diag_attempt_count(env);
        TokenList tokens = pp_run(pp_create(env, definitions), file);
        if (!is_keepable || diag_attempt_count(env) != attempts) {
            document->base = LOC_NONE;
            document->outline = outline_parse(env, env->arena, tokens, LOC_NONE, sources->path);
            return;
        }
        tokens = keep_tokens(env, library, tokens);
        outline = outline_parse(env, &library->arena, tokens, document->base, sources->path);
        map_put_pointer(&library->arena, &library->outlines, key, outline);
    }
    map_put_pointer(&library->arena, &library->outlines, map_pair_key(number, macros->identity),
                    outline);
    document->outline = outline;
}

static uint32_t number_file(Library *library, const SourceFile *file)
{
    Map *numbers = &library->file_numbers;
    if (!map_get(numbers, (uintptr_t)file))
        map_put(&library->arena, numbers, (uintptr_t)file, numbers->count + 1);
    return map_get(numbers, (uintptr_t)file);
}

const Document *library_open(Env *env, Sources *sources, const SourceFile *file,
                             const MacroSet *macros)
{
    Library *library = sources->library;
    uint32_t number = number_file(library, file);
    uint64_t key = map_pair_key(number, macros->identity);
    Document *document = map_get_pointer(&sources->documents_by_key, key);
    if (document)
        return document;
    document = ARENA_NEW(env->arena, Document);
    document->file = file;
    source_add_file(env, file);
    document->base = source_begin_reading(env, file, LOC_NONE);
    document->outline = map_get_pointer(&library->outlines, key);
    if (!document->outline)
        make_outline(env, sources, document, macros, number);
    map_put_pointer(env->arena, &sources->documents_by_key, key, document);
    VEC_PUSH(env->arena, &sources->documents, document);
    return document;
}

const Document *library_open_path(Env *env, Sources *sources, const char *path,
                                  const MacroSet *macros)
{
    const SourceFile *file = read_from_disk(env, sources->library, atom_from_text(env, path));
    return library_open(env, sources, file, macros);
}

void library_list_class_files(Env *env, Library *library, const char *path, TextVec *paths)
{
    if (env->forbids_files)
        return;
    if (has_extension(path, ".sdsl") && system_file_exists(env, path)) {
        VEC_PUSH(env->arena, paths, path);
        return;
    }
    const U32Vec *found = &folder_index(env, library, path)->class_paths;
    for (uint32_t i = 0; i < found->count; i++)
        VEC_PUSH(env->arena, paths, atom_text(env, found->items[i]));
}

void library_open_listed(Env *env, Sources *sources, const MacroSet *macros)
{
    const TextVec *paths = &env->language->include_folders;
    for (uint32_t i = 0; !env->forbids_files && i < paths->count; i++) {
        const char *path = paths->items[i];
        if ((has_extension(path, ".sdsl") || has_extension(path, ".sdfx")) &&
            system_file_exists(env, path))
            library_open_path(env, sources, path, macros);
    }
}

static bool defines_script(const SourceFile *file, const char *name)
{
    static const char keywords[][8] = {"effect", "params"};
    const size_t keyword_length = strlen(keywords[0]);
    for (const char *at = file->text; (at = strstr(at, name)); at++) {
        const char *end = at;
        while (end > file->text && strchr(" \t\r\n", end[-1]))
            end--;
        for (size_t i = 0; i < COUNT_OF(keywords); i++) {
            if ((size_t)(end - file->text) >= keyword_length &&
                memcmp(end - keyword_length, keywords[i], keyword_length) == 0)
                return true;
        }
    }
    return false;
}

void library_open_effects(Env *env, Sources *sources, Atom name, const MacroSet *macros)
{
    Library *library = sources->library;
    VEC(const SourceFile *) files = {0};
    const SourceFile *file = library_find(env, sources, name, ".sdfx");
    if (file)
        VEC_PUSH(env->arena, &files, file);
    for (uint32_t i = 0; i < sources->files.count; i++) {
        if (has_extension(sources->files.items[i].name, ".sdfx")) {
            file = read_given(env, library, &sources->files.items[i]);
            VEC_PUSH(env->arena, &files, file);
        }
    }
    const TextVec *folders = &env->language->include_folders;
    for (uint32_t i = 0; !env->forbids_files && i < folders->count; i++) {
        const U32Vec *paths = &folder_index(env, library, folders->items[i])->effect_paths;
        for (uint32_t path = 0; path < paths->count; path++) {
            file = read_from_disk(env, library, paths->items[path]);
            VEC_PUSH(env->arena, &files, file);
        }
    }
    for (uint32_t i = 0; i < files.count; i++) {
        if (defines_script(files.items[i], atom_text(env, name)))
            library_open(env, sources, files.items[i], macros);
    }
}
