// Follows the client's buffers and the disk, and marks the files that must be checked again.
#include <string.h>

#include "server.h"

enum {
    FILE_CHANGED = 2 // The other events create or delete.
};

static void remove_from_open(Server *server, const File *file)
{
    Files *open = &server->open_files;
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        if (open->items[i] != file)
            open->items[kept++] = open->items[i];
    }
    open->count = kept;
}

static void mark_readers(Server *server, const File *file)
{
    for (size_t i = 0; i < server->open_files.count; i++) {
        File *open = server->open_files.items[i];
        open->needs_check |= open == file || lsp_is_among(&open->sources, file);
    }
}

static void note_edit(Server *server, File *file, const Json *parameters)
{
    file->version = (int)lsp_json_number(parameters, "textDocument/version");
    remove_from_open(server, file);
    LIST_ADD(&server->lasting, &server->open_files, file);
    mark_readers(server, file);
}

void lsp_check_all_again(Server *server)
{
    for (size_t i = 0; i < server->open_files.count; i++)
        server->open_files.items[i]->needs_check = true;
}

// A guess is made anew only now, so that the errors of half-written text do not change it.
static void reconsider(Server *server, File *file)
{
    if (lsp_is_setting(file->path))
        lsp_forget_project(server);
    lsp_forget_stale_project(server);
    file->job = file->guess = NULL;
    file->needs_all_jobs = true;
}

void lsp_did_open(Server *server, const Target *target)
{
    const char *uri = lsp_json_text(target->parameters, "textDocument/uri");
    const Json *text = lsp_json_at(target->parameters, "textDocument/text");
    const char *language = lsp_json_text(target->parameters, "textDocument/languageId");
    if (!uri || !text)
        return;
    File *file = lsp_file(server, lsp_path_of_uri(&server->scratch, uri));
    if (!file->uri || strcmp(file->uri, uri) != 0)
        file->uri = lsp_join(&server->lasting, uri, "", "");
    file->is_open = true;
    file->is_glsl = language && strcmp(language, "glsl") == 0;
    lsp_replace(&file->text, 0, file->text.size, text->text, text->size);
    lsp_note_change(file);
    note_edit(server, file, target->parameters);
    server->is_listed &= server->roots.count || file->is_listed;
    reconsider(server, file);
}

void lsp_did_change(Server *server, const Target *target)
{
    File *file = target->file;
    if (!file->is_open)
        return;
    for (const Json *change = lsp_json_items(target->parameters, "contentChanges"); change;
         change = change->next) {
        const Json *range = lsp_json_at(change, "range");
        const Json *text = lsp_json_at(change, "text");
        bool is_part = range && range->kind == JSON_OBJECT;
        size_t start = is_part ? lsp_offset(file, lsp_json_at(range, "start")) : 0;
        size_t end = is_part ? lsp_offset(file, lsp_json_at(range, "end")) : file->text.size;
        if (text)
            lsp_replace(&file->text, start, end > start ? end : start, text->text, text->size);
        lsp_note_change(file);
    }
    note_edit(server, file, target->parameters);
}

// The file may be one that another has been missing.
void lsp_did_save(Server *server, const Target *target)
{
    target->file->is_listed = true;
    reconsider(server, target->file);
    lsp_check_all_again(server);
}

void lsp_did_close(Server *server, const Target *target)
{
    File *file = target->file;
    file->is_open = false;
    file->stamp = 0;
    file->seen_at = 0;
    remove_from_open(server, file);
    mark_readers(server, file);
    lsp_clear_diagnostics(server, file);
}

void lsp_did_change_files(Server *server, const Target *target)
{
    for (const Json *event = lsp_json_items(target->parameters, "changes"); event;
         event = event->next) {
        const char *uri = lsp_json_text(event, "uri");
        const char *path = uri ? lsp_path_of_uri(&server->scratch, uri) : "";
        if (uri && lsp_json_number(event, "type") != FILE_CHANGED)
            lsp_file(server, path)->is_listed = true;
        if (lsp_is_setting(path))
            lsp_forget_project(server);
    }
    lsp_check_all_again(server);
}
