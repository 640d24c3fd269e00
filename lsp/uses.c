#include "uses.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Search {
    Server *server;
    const char *name;
    Reach reach;
    Jobs jobs;
    LIST(Use) found;
} Search;

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *word_at(Server *server, const File *file, size_t offset)
{
    const char *text = file->text.data;
    size_t end = offset;
    while (offset && is_word_part(text[offset - 1]))
        offset--;
    while (is_word_part(text[end]))
        end++;
    return lsp_copy(&server->scratch, text + offset, end - offset);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        if ((at == text || !is_word_part(at[-1])) && !is_word_part(at[strlen(word)]))
            return true;
    }
    return false;
}

// Overloads are renamed together, but the references of one are not those of the others.
static size_t meaning_of(const Search *search, const Job *job, const refract_entity *entity)
{
    bool is_function =
        entity->kind == REFRACT_ENTITY_FUNCTION || entity->kind == REFRACT_ENTITY_METHOD;
    bool stands_alone = is_function && search->reach != REACH_RENAME && !lsp_is_sdsl(job->main);
    return stands_alone ? (size_t)(uintptr_t)entity : entity->group;
}

static void search_job(Search *search, const Job *job, File *only_file)
{
    Region *scratch = &search->server->scratch;
    for (size_t i = 0; i < search->jobs.count; i++) {
        if (search->jobs.items[i] == job)
            return;
    }
    Reply reply =
        lsp_ask(search->server, job, only_file,
                (refract_query_options){.kind = REFRACT_QUERY_NAMES, .name = search->name});
    for (size_t i = 0; i < reply.answer->name_count; i++) {
        const refract_name *name = reply.answer->names[i];
        const refract_entity *entity = name->entity;
        Use use = {lsp_source(&reply, name->span),
                   name->span.start,
                   name->span.end,
                   name->is_declaration,
                   search->jobs.count,
                   meaning_of(search, job, entity),
                   entity->kind,
                   entity->flags,
                   search->found.count};
        if (use.file && use.end <= use.file->text.size)
            LIST_ADD(scratch, &search->found, use);
    }
    LIST_ADD(scratch, &search->jobs, job);
    refract_result_destroy(reply.result);
}

static void search_workspace(Search *search)
{
    Server *server = search->server;
    lsp_list_workspace(server);
    for (size_t i = 0; i < server->files.count; i++) {
        File *file = server->files.items[i];
        if (lsp_is_shader(file) && lsp_refresh(server, file) &&
            has_word(file->text.data, search->name))
            search_job(search, lsp_job_of(server, file), NULL);
    }
}

static int compare(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

int lsp_compare_places(const void *left, const void *right)
{
    const Use *a = left;
    const Use *b = right;
    return a->file != b->file ? strcmp(a->file->path, b->file->path) : compare(a->start, b->start);
}

static int compare_meanings(const void *left, const void *right)
{
    const Use *a = left;
    const Use *b = right;
    return a->job != b->job ? compare(a->job, b->job) : compare(a->meaning, b->meaning);
}

static size_t leader_of(size_t *leaders, size_t number)
{
    for (; leaders[number] != number; number = leaders[number])
        leaders[number] = leaders[leaders[number]];
    return number;
}

static void join_equals(Search *search, size_t *leaders, int (*order)(const void *, const void *))
{
    Use *uses = search->found.items;
    qsort(uses, search->found.count, sizeof *uses, order);
    for (size_t i = 1; i < search->found.count; i++) {
        if (order(&uses[i - 1], &uses[i]) == 0)
            leaders[leader_of(leaders, uses[i].number)] = leader_of(leaders, uses[i - 1].number);
    }
}

static bool is_at(const Use *use, const Target *target)
{
    return use->file == target->file && use->start <= target->offset && target->offset <= use->end;
}

static Uses select_uses(Search *search, const Target *target, size_t origin)
{
    Region *scratch = &search->server->scratch;
    size_t *leaders = lsp_allocate(scratch, search->found.count * sizeof *leaders);
    for (size_t i = 0; i < search->found.count; i++)
        leaders[i] = i;
    join_equals(search, leaders, compare_meanings);
    join_equals(search, leaders, lsp_compare_places);

    Uses uses = {.name = search->name};
    bool *has_job = lsp_allocate(scratch, search->jobs.count);
    for (size_t i = 0; i < search->found.count; i++) {
        const Use *use = &search->found.items[i];
        if (leader_of(leaders, use->number) != leader_of(leaders, origin))
            continue;
        uses.is_built_in |= lsp_is_predefined(use->flags);
        uses.is_pasted |= (use->flags & REFRACT_ENTITY_PASTED) != 0;
        uses.has_declaration |= use->is_declaration;
        if (!has_job[use->job])
            LIST_ADD(scratch, &uses.jobs, search->jobs.items[use->job]);
        has_job[use->job] = true;
        if (uses.list.count && lsp_compare_places(&uses.list.items[uses.list.count - 1], use) == 0)
            continue;
        if (is_at(use, target))
            uses.at_target = uses.list.count;
        LIST_ADD(scratch, &uses.list, *use);
    }
    return uses;
}

// Then only a header of another variant could use it, which is worth a search only for a rename.
static bool stays_in_file(Server *server, const Uses *uses)
{
    File *file = uses->list.items[0].file;
    return uses->has_declaration && file == uses->list.items[uses->list.count - 1].file &&
           !lsp_is_sdsl(file) && !lsp_find_includers(server, file).count;
}

Uses lsp_find_uses(Server *server, const Target *target, Reach reach)
{
    Search search = {server, word_at(server, target->file, target->offset), .reach = reach};
    if (*search.name)
        search_job(&search, lsp_job_of(server, target->file),
                   reach == REACH_FILE ? target->file : NULL);
    size_t origin = 0;
    while (origin < search.found.count && !is_at(&search.found.items[origin], target))
        origin++;
    if (origin == search.found.count)
        return (Uses){.name = search.name};
    const Use *use = &search.found.items[origin];
    // A macro that this job only tests may be defined in another.
    bool is_shared = use->kind == REFRACT_ENTITY_MACRO ||
                     !(use->flags & (REFRACT_ENTITY_LOCAL | REFRACT_ENTITY_BUILT_IN));
    size_t number = use->number;
    Uses uses = select_uses(&search, target, number);
    if (reach == REACH_FILE || !is_shared ||
        (reach == REACH_WORKSPACE && stays_in_file(server, &uses)))
        return uses;
    search_workspace(&search);
    return select_uses(&search, target, number);
}
