// #include: reads the name, finds the file, and skips it if it is guarded.
//
// A name in quotes is looked for beside each open file, innermost first, then in the -I folders,
// then in the working folder. For one in angle brackets the -I folders come first. Only if all of
// that fails is it repeated without regard to letter case.
#include <string.h>

#include "base/scan.h"
#include "front/pp/headers.h"
#include "front/pp/internal.h"

typedef struct IncludeName {
    const char *text;
    bool is_system;
} IncludeName;

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

static bool is_absolute(const char *path)
{
    return is_slash(path[0]) || (is_identifier_start(path[0]) && path[1] == ':');
}

static const SourceFile *ask_handler(Preprocessor *pp, const char *name, bool is_system)
{
    return pp->include_handler(pp->env, pp->include_user, name, pp_open_file(pp)->file->name,
                               is_system, pp->files.count - 1);
}

static const SourceFile *try_folder(Preprocessor *pp, const char *folder, size_t length,
                                    const char *name, PathCase path_case)
{
    Buffer *path = &pp->spelling;
    path->size = 0;
    buffer_append(path, folder, length);
    if (length && !is_slash(folder[length - 1]))
        buffer_append_char(path, '/');
    while (name[0] == '.' && is_slash(name[1]) && !is_slash(name[2]))
        name += 2;
    buffer_append_text(path, name);
    if (pp->include_handler)
        return ask_handler(pp, buffer_text(path), false);
    return file_cache_read(pp->env, pp->cache, buffer_text(path), path_case);
}

static const SourceFile *search_beside_open_files(Preprocessor *pp, const char *name,
                                                  PathCase path_case)
{
    const SourceFile *file = NULL;
    for (uint32_t i = pp->files.count; i-- && !file;) {
        const char *includer = pp->files.items[i].file->name;
        size_t length = strlen(includer);
        while (length && !is_slash(includer[length - 1]))
            length--;
        file = try_folder(pp, includer, length, name, path_case);
    }
    return file;
}

static const SourceFile *search(Preprocessor *pp, IncludeName name, PathCase path_case)
{
    const SourceFile *file = NULL;
    if (!is_absolute(name.text)) {
        const TextVec *folders = &pp->env->language->include_folders;
        if (!name.is_system)
            file = search_beside_open_files(pp, name.text, path_case);
        for (uint32_t i = 0; i < folders->count && !file; i++)
            file =
                try_folder(pp, folders->items[i], strlen(folders->items[i]), name.text, path_case);
        if (!file && name.is_system)
            file = search_beside_open_files(pp, name.text, path_case);
    }
    return file ? file : try_folder(pp, "", 0, name.text, path_case);
}

static const SourceFile *find_users_file(Preprocessor *pp, IncludeName name)
{
    if (pp->include_handler && !pp->handler_takes_paths)
        return ask_handler(pp, name.text, name.is_system);
    const SourceFile *file = search(pp, name, PATH_EXACT_CASE);
    return file || pp->include_handler ? file : search(pp, name, PATH_ANY_CASE);
}

static const SourceFile *find_file(Preprocessor *pp, IncludeName name)
{
    // A host's handler cannot know the built-in header that would be the parent.
    bool is_inner = pp_open_file(pp)->file->is_built_in;
    const SourceFile *file = is_inner ? NULL : find_users_file(pp, name);
    return file ? file : pp_builtin_header(pp->env->arena, name.text);
}

static void report_bad_name(Preprocessor *pp, SourceLoc loc)
{
    diag_error(pp->env, loc, DIAG_DIRECTIVE, "expected \"FILE\" or <FILE>");
}

static bool name_from_tokens(Preprocessor *pp, TokenSpan tokens, IncludeName *name)
{
    Buffer text = {.arena = pp->arena};
    if (tokens.count && tokens.items[0].kind == TOKEN_STRING)
        pp_append_path_text(pp, tokens.items[0], &text);
    name->is_system = tokens.count > 2 && tokens.items[0].kind == TOKEN_LESS &&
                      tokens.items[tokens.count - 1].kind == TOKEN_GREATER;
    if (name->is_system)
        pp_append_spellings(pp, (TokenSpan){tokens.items + 1, tokens.count - 2}, &text);
    name->text = buffer_text(&text);
    return text.size > 0;
}

// A name that is written out is no token: its backslashes and double slashes mean nothing.
static bool read_name(Preprocessor *pp, Lexer *lexer, IncludeName *name)
{
    const char *start = lexer->cursor;
    if (*start != '"' && *start != '<') {
        TokenVec *tokens = pp_read_expanded_line(pp);
        bool is_valid = name_from_tokens(pp, span_of(tokens), name);
        pp_give_back_buffer(pp, tokens);
        return is_valid;
    }
    name->is_system = *start++ == '<';
    char closer = name->is_system ? '>' : '"';
    const char *end = scan_find(start, closer, closer, '\n', '\r');
    if (*end != closer)
        return false;
    name->text = arena_copy_text(pp->arena, start, (size_t)(end - start));
    lexer->cursor = end + 1;
    return end > start;
}

void pp_include(Preprocessor *pp)
{
    OpenFile *open = pp_open_file(pp);
    lexer_skip_blanks(&open->lexer);
    SourceLoc loc = pp_cursor_loc(open);
    IncludeName name;
    bool is_valid = read_name(pp, &open->lexer, &name);
    SourceLoc end = pp_cursor_loc(open);
    lexer_skip_line(&open->lexer);
    if (!is_valid) {
        report_bad_name(pp, loc);
        return;
    }

    const SourceFile *file = find_file(pp, name);
    SourceNotes *notes = pp->env->notes;
    // A query makes what it can of the rest.
    if (!file && notes)
        return;
    if (!file)
        diag_fatal(pp->env, loc, DIAG_FILE, "cannot find the include file '%s'", name.text);
    Atom guard = map_get(&pp->guards, pp_file_identity(pp, file));
    bool is_read = guard != GUARD_ONCE && !pp_is_defined(pp, guard, loc);
    if (notes)
        VEC_PUSH(pp->arena, &notes->includes, (IncludeNote){loc, end, file, is_read});
    if (is_read)
        pp_enter_file(pp, file, loc);
}

bool pp_has_include(Preprocessor *pp, TokenSpan tokens, SourceLoc loc)
{
    IncludeName name;
    if (name_from_tokens(pp, tokens, &name))
        return find_file(pp, name) != NULL;
    report_bad_name(pp, loc);
    return false;
}
