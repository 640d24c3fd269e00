// Completion: of code by the library, and of an #include's name from the folders.
#include <string.h>

#include "kinds.h"
#include "server.h"

enum {
    // The client asks again as the word grows, if the list was cut short.
    MAX_ITEMS = 150,
    FIRST_SORT_KEY = 1000 // All keys have as many digits, so they sort as text.
};

// What has been typed of the name, if the offset is in that of an #include. Otherwise NULL.
static const char *typed_include(Server *server, const File *file, size_t offset)
{
    size_t start = offset;
    while (start && file->text.data[start - 1] != '\n')
        start--;
    const char *at = lsp_copy(&server->scratch, file->text.data + start, offset - start);
    at += strspn(at, " \t");
    if (*at != '#')
        return NULL;
    at += 1 + strspn(at + 1, " \t");
    if (strncmp(at, "include", strlen("include")) != 0)
        return NULL;
    at += strlen("include");
    at += strspn(at, " \t");
    return (*at == '"' || *at == '<') && !strpbrk(at + 1, "\">") ? at + 1 : NULL;
}

static void add_names(Server *server, Words *names, const char *folder, const char *below)
{
    Words listed = lsp_list_folder(&server->scratch, lsp_resolve(&server->scratch, folder, below));
    size_t earlier = names->count;
    for (size_t i = 0; i < listed.count; i++) {
        size_t at = 0;
        while (at < earlier && strcmp(names->items[at], listed.items[i]) != 0)
            at++;
        if (at == earlier)
            LIST_ADD(&server->scratch, names, listed.items[i]);
    }
}

static void complete_include(Server *server, const Target *target, const char *typed)
{
    Region *scratch = &server->scratch;
    const Job *job = lsp_job_of(server, target->file);
    const char *below = lsp_copy(scratch, typed, (size_t)(lsp_name_of(typed) - typed));
    Words names = {0};
    add_names(server, &names, lsp_folder_of(scratch, target->file->path), below);
    for (size_t i = 0; i < job->include_folders.count; i++)
        add_names(server, &names, job->include_folders.items[i], below);
    const char *virtual_path = lsp_join(scratch, lsp_is_absolute(below) ? "" : "/", below, "");
    for (size_t i = 0; i < job->virtual_folders.count; i++) {
        const VirtualFolder *each = &job->virtual_folders.items[i];
        const char *prefix = lsp_join(scratch, each->prefix, "/", "");
        if (strncmp(virtual_path, prefix, strlen(prefix)) == 0) {
            add_names(server, &names, each->folder, virtual_path + strlen(prefix));
        } else if (strncmp(virtual_path, prefix, strlen(virtual_path)) == 0) {
            const char *rest = prefix + strlen(virtual_path);
            LIST_ADD(scratch, &names, lsp_copy(scratch, rest, strcspn(rest, "/") + 1));
        }
    }
    lsp_write(&server->out, "{'isIncomplete':false,'items':[");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        lsp_write(&server->out, ",{'label':%s,'kind':%d,'textEdit':{'newText':%s,'range':", name,
                  lsp_ends_with(name, "/") ? FOLDER_ITEM : FILE_ITEM, name);
        lsp_write_range(server, target->file, target->offset - strlen(lsp_name_of(typed)),
                        target->offset);
        lsp_write(&server->out, "}}");
    }
    lsp_write(&server->out, "]}");
}

void lsp_completion(Server *server, const Target *target)
{
    File *file = target->file;
    const char *typed = typed_include(server, file, target->offset);
    if (typed) {
        complete_include(server, target, typed);
        return;
    }
    // These characters ask for a list by themselves, but are mostly operators.
    const char *trigger = lsp_json_text(target->parameters, "context/triggerCharacter");
    if (trigger && strpbrk(trigger, "</\""))
        return;
    bool wants_semantics = trigger && *trigger == ':' && target->offset > 1 &&
                           file->text.data[target->offset - 2] != ':';

    refract_query_options query = {
        .kind = REFRACT_QUERY_COMPLETE, .offset = target->offset, .limit = MAX_ITEMS};
    Reply reply = lsp_ask(server, lsp_job_of(server, file), file, query);
    lsp_write(&server->out, "{'isIncomplete':%b,'items':[", reply.answer->is_cut_short);
    for (size_t i = 0; i < reply.answer->entity_count; i++) {
        const refract_entity *entity = lsp_explain(server, reply.answer->entities[i]);
        if (wants_semantics && entity->kind != REFRACT_ENTITY_SEMANTIC)
            continue;
        lsp_write(&server->out, ",{'label':%s,'kind':%d,'sortText':'%z'", entity->name,
                  lsp_kind_of(entity).item, FIRST_SORT_KEY + i);
        if (strcmp(entity->declaration, entity->name) != 0)
            lsp_write(&server->out, ",'detail':%s", entity->declaration);
        if (*entity->comment)
            lsp_write(&server->out, ",'documentation':%s", entity->comment);
        lsp_write(&server->out, "}");
    }
    lsp_write(&server->out, "]}");
    refract_result_destroy(reply.result);
}
