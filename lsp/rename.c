// Renames a name everywhere. The new text is compiled first, and a rename that would change what
// any name means is refused.
#include <stdlib.h>
#include <string.h>

#include "uses.h"

// As a macro or an entry point, in any job of the files that use it.
static bool is_named_by_flags(const Uses *uses)
{
    size_t length = strlen(uses->name);
    for (size_t i = 0; i < uses->jobs.count; i++) {
        const Jobs *jobs = &uses->jobs.items[i]->main->jobs;
        for (size_t job = 0; job < jobs->count; job++) {
            const Words *words = &jobs->items[job]->arguments;
            for (size_t at = 0; at < words->count; at++) {
                const char *word = words->items[at];
                word += (word[0] == '-' || word[0] == '/') && (word[1] == 'D' || word[1] == 'E')
                            ? 2
                            : 0;
                if (strcspn(word, "=(") == length && strncmp(word, uses->name, length) == 0)
                    return true;
            }
        }
    }
    return strcmp(uses->name, "main") == 0;
}

static const char *find_obstacle(const Uses *uses)
{
    if (!uses->list.count)
        return "there is no name here that can be renamed";
    refract_entity_kind kind = uses->list.items[uses->at_target].kind;
    if ((kind == REFRACT_ENTITY_MACRO || kind == REFRACT_ENTITY_FUNCTION) &&
        is_named_by_flags(uses))
        return "the build's flags name this macro or entry point, so it cannot be renamed here";
    if (uses->is_built_in)
        return "this name is defined by the language or by the build's flags";
    if (uses->is_pasted)
        return "a macro puts this name together with ##, so it cannot be renamed";
    if (kind == REFRACT_ENTITY_CLASS)
        return "a class is found by the name of its file, so it cannot be renamed here";
    return NULL;
}

void lsp_prepare_rename(Server *server, const Target *target)
{
    Uses uses = lsp_find_uses(server, target, REACH_FILE);
    server->failure = find_obstacle(&uses);
    if (!server->failure)
        lsp_write_range(server, target->file, uses.list.items[uses.at_target].start,
                        uses.list.items[uses.at_target].end);
}

// Gives all uses this name in the files' texts, and moves them to where they then are.
static void rewrite(Uses *uses, const char *name)
{
    size_t length = strlen(name);
    for (size_t next = 0; next < uses->list.count;) {
        File *file = uses->list.items[next].file;
        Text text = {0};
        size_t copied = 0;
        for (; next < uses->list.count && uses->list.items[next].file == file; next++) {
            Use *use = &uses->list.items[next];
            lsp_append(&text, file->text.data + copied, use->start - copied);
            copied = use->end;
            use->start = text.size;
            use->end = text.size + length;
            lsp_append(&text, name, length);
        }
        lsp_append(&text, file->text.data + copied, file->text.size - copied);
        lsp_free_text(&file->text);
        file->text = text;
        lsp_note_change(file);
    }
}

static bool is_renamed(const Uses *uses, const Reply *reply, const refract_name *name)
{
    Use key = {lsp_source(reply, name->span), .start = name->span.start};
    return key.file &&
           bsearch(&key, uses->list.items, uses->list.count, sizeof key, lsp_compare_places);
}

// Whether a renamed use now means a builtin, or the same as a word that had the new name before.
static bool has_clash(Server *server, const Uses *uses, const Reply *reply)
{
    const refract_answer *answer = reply->answer;
    size_t group_count = 0;
    for (size_t i = 0; i < answer->entity_count; i++) {
        if (answer->entities[i]->group >= group_count)
            group_count = answer->entities[i]->group + 1;
    }
    enum {
        RENAMED = 1,
        UNTOUCHED = 2
    };
    uint8_t *groups = lsp_allocate(&server->scratch, group_count);
    for (size_t i = 0; i < answer->name_count; i++) {
        const refract_entity *entity = answer->names[i]->entity;
        groups[entity->group] |= (is_renamed(uses, reply, answer->names[i]) ? RENAMED : UNTOUCHED) |
                                 (lsp_is_predefined(entity->flags) ? UNTOUCHED : 0);
        if (groups[entity->group] == (RENAMED | UNTOUCHED))
            return true;
    }
    return false;
}

// SIZE_MAX if there is a clash.
static size_t count_faults(Server *server, const Uses *uses, const char *name)
{
    size_t errors = 0;
    for (size_t i = 0; i < uses->jobs.count && errors != SIZE_MAX; i++) {
        Reply reply = lsp_ask(server, uses->jobs.items[i], NULL,
                              (refract_query_options){.kind = REFRACT_QUERY_NAMES, .name = name});
        errors = has_clash(server, uses, &reply) ? SIZE_MAX : errors + lsp_count_errors(&reply);
        refract_result_destroy(reply.result);
    }
    return errors;
}

static const char *try_name(Server *server, Uses *uses, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (!name || !*name || name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
        return "the new name is not an identifier";
    if (!uses->has_declaration)
        return "no file of the workspace defines this name";
    size_t faults_before = count_faults(server, uses, uses->name);
    rewrite(uses, name);
    size_t faults = count_faults(server, uses, name);
    rewrite(uses, uses->name);
    if (faults == SIZE_MAX)
        return "the new name is taken where this one is used";
    return faults > faults_before ? "the new name would cause errors" : NULL;
}

void lsp_rename(Server *server, const Target *target)
{
    const char *name = lsp_json_text(target->parameters, "newName");
    Uses uses = lsp_find_uses(server, target, REACH_RENAME);
    server->failure = find_obstacle(&uses);
    if (!server->failure)
        server->failure = try_name(server, &uses, name);
    if (server->failure)
        return;
    lsp_write(&server->out, "{'changes':{");
    for (size_t i = 0; i < uses.list.count; i++) {
        const Use *use = &uses.list.items[i];
        if (!i || use[-1].file != use->file)
            lsp_write(&server->out, i ? "],%s:[" : "%s:[", lsp_uri(server, use->file));
        lsp_write(&server->out, ",{'newText':%s,'range':", name);
        lsp_write_range(server, use->file, use->start, use->end);
        lsp_write(&server->out, "}");
    }
    lsp_write(&server->out, "]}}");
}
