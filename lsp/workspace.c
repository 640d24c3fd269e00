// Lists the files of the workspace, and finds those that include a header.
#include <string.h>
#include <strings.h>

#include "server.h"

enum {
    MAX_ENTRIES = 200000,
    MAX_LOOSE_ENTRIES = 2000, // Around a file that is in no workspace.
    MAX_INCLUDERS = 256,
};

static const char shader_endings[][9] = {
    ".hlsl", ".hlsli", ".fx",    ".fxh",   ".fxc",   ".usf",  ".ush",   ".cginc", ".compute",
    ".sdsl", ".glsl",  ".vert",  ".frag",  ".comp",  ".geom", ".tesc",  ".tese",  ".mesh",
    ".task", ".rgen",  ".rchit", ".rmiss", ".rahit", ".rint", ".rcall",
};
// These may be included, but most are C++ and so are not searched.
static const char other_endings[][9] = {".h", ".hpp", ".inc", ".inl", ".batch"};

static bool has_any_ending(const char *path, const char (*endings)[9], size_t count)
{
    while (count && !lsp_ends_with(path, endings[count - 1]))
        count--;
    return count > 0;
}

bool lsp_is_shader(const File *file)
{
    return file->is_open || file->jobs.count ||
           (file->is_listed &&
            has_any_ending(file->path, shader_endings, COUNT_OF(shader_endings)));
}

bool lsp_is_sdsl(const File *file)
{
    return lsp_ends_with(file->path, ".sdsl");
}

// Level by level, so that the limit cuts off what is deepest.
static void list_tree(Server *server, const char *root, size_t limit)
{
    Region region = {0};
    Words folders = {0};
    LIST_ADD(&region, &folders, root);
    for (size_t next = 0, seen = 0; next < folders.count && seen < limit; next++) {
        Words names = lsp_list_folder(&region, folders.items[next]);
        seen += names.count;
        for (size_t i = 0; i < names.count; i++) {
            const char *name = names.items[i];
            if (lsp_ends_with(name, "/") && strcmp(name, "node_modules/") != 0)
                LIST_ADD(&region, &folders, lsp_resolve(&region, folders.items[next], name));
            else if (has_any_ending(name, shader_endings, COUNT_OF(shader_endings)) ||
                     has_any_ending(name, other_endings, COUNT_OF(other_endings)))
                lsp_file(server, lsp_resolve(&region, folders.items[next], name))->is_listed = true;
        }
    }
    lsp_free_region(&region);
}

void lsp_list_workspace(Server *server)
{
    if (server->is_listed)
        return;
    server->is_listed = true;
    for (size_t i = 0; i < server->roots.count; i++)
        list_tree(server, server->roots.items[i], MAX_ENTRIES);
    for (size_t i = 0; !server->roots.count && i < server->open_files.count; i++)
        list_tree(server, lsp_folder_of(&server->scratch, server->open_files.items[i]->path),
                  MAX_LOOSE_ENTRIES);
}

File *lsp_find_nearest(Server *server, const char *ending, const char *near)
{
    lsp_list_workspace(server);
    File *nearest = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < server->files.count; i++) {
        File *file = server->files.items[i];
        if (!(file->is_listed || file->is_open) || !lsp_ends_with(file->path, ending))
            continue;
        size_t shared = 0;
        while (near[shared] && near[shared] == file->path[shared])
            shared++;
        if ((!nearest || shared > longest) && lsp_refresh(server, file)) {
            nearest = file;
            longest = shared;
        }
    }
    return nearest;
}

// Without their folders, and whether or not their lines are active: a compile has the last word.
static const Words *included_names(Server *server, File *file)
{
    if (!lsp_refresh(server, file) || file->knows_includes)
        return &file->included_names;
    file->knows_includes = true;
    for (const char *at = file->text.data; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, "include", strlen("include")) != 0)
            continue;
        at += strcspn(at, "\"<\n");
        if (*at != '"' && *at != '<')
            continue;
        const char *name = lsp_copy(&file->derived, at + 1, strcspn(at + 1, "\">\n"));
        LIST_ADD(&file->derived, &file->included_names, lsp_name_of(name));
    }
    return &file->included_names;
}

static bool may_include(Server *server, File *file, const char *name)
{
    const Words *names = included_names(server, file);
    for (size_t i = 0; i < names->count; i++) {
        if (strcasecmp(names->items[i], name) == 0)
            return true;
    }
    return false;
}

Files lsp_find_includers(Server *server, File *file)
{
    lsp_list_workspace(server);
    Files found = {0};
    LIST_ADD(&server->scratch, &found, file);
    for (size_t next = 0; next < found.count && found.count < MAX_INCLUDERS; next++) {
        const char *name = lsp_name_of(found.items[next]->path);
        for (size_t i = 0; i < server->files.count; i++) {
            File *other = server->files.items[i];
            // A header with another ending counts once a compile has read it.
            if ((lsp_is_shader(other) || other->stamp) && may_include(server, other, name) &&
                !lsp_is_among(&found, other))
                LIST_ADD(&server->scratch, &found, other);
        }
    }
    return (Files){found.items + 1, found.count - 1, found.count - 1};
}
