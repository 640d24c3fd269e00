// Answers the questions about names, from an index.
#include <string.h>

#include "api/query/index.h"

enum {
    MAX_OVERLOADS_SHOWN = 32
};

static bool is_asked_for(const Index *index, uint32_t source)
{
    const Query *q = index->q;
    const SourceFile *file = source_file(index->env, source);
    if (index->first_sources[source] != source)
        return false;
    if (q->given.file)
        return strcmp(file->name, q->given.file) == 0;
    if (q->given.kind != REFRACT_QUERY_NAMES)
        return source == 0;
    return !q->given.name || strlen(file->text) < file->size || strstr(file->text, q->given.name);
}

static Index make_index(Query *q, Atom only_name)
{
    Index index = {q, q->env, .only_name = only_name};
    index_build(&index);
    for (uint32_t i = 0; i < source_file_count(q->env); i++) {
        if (is_asked_for(&index, i))
            index_scan_file(&index, i);
    }
    return index;
}

void query_answer_with_names(Query *q)
{
    Index index = make_index(q, q->given.name ? atom_from_text(q->env, q->given.name) : ATOM_NONE);
    VEC(const refract_entity *) entities = {0};
    const refract_name **names = ARENA_ARRAY(q->kept, const refract_name *, index.mentions.count);
    for (uint32_t i = 0; i < index.mentions.count; i++) {
        const Mention *mention = &index.mentions.items[i];
        Entity *entity = mention->entity;
        if (!entity->published) {
            query_publish(q, entity)->group = index_group(entity)->number;
            VEC_PUSH(q->kept, &entities, entity->published);
        }
        refract_name name = {mention->span, entity->published, mention->is_declaration};
        names[i] = arena_copy(q->kept, &name, sizeof name);
    }
    refract_answer *answer = q->answer;
    answer->entities = entities.items;
    answer->entity_count = entities.count;
    answer->names = names;
    answer->name_count = index.mentions.count;
    answer->inactive = index.inactive.items;
    answer->inactive_count = index.inactive.count;
}

// With it the index need hold only one name. ATOM_NONE if the offset is in no word or in a
// directive.
static Atom word_in_question(Query *q)
{
    for (uint32_t i = 0; i < source_file_count(q->env); i++) {
        const SourceFile *file = source_file(q->env, i);
        if (q->given.file ? strcmp(file->name, q->given.file) != 0 : i > 0)
            continue;
        if (q->given.offset > file->size)
            break;
        Cursor word = query_find_word(file->text, file->size, q->given.offset);
        if (word.context == CURSOR_IN_PROSE || word.start == word.end)
            break;
        return atom_intern(q->env, file->text + word.start, word.end - word.start);
    }
    return ATOM_NONE;
}

static const Mention *find_mention(const Index *index, size_t offset)
{
    for (uint32_t i = 0; i < index->mentions.count; i++) {
        refract_span span = index->mentions.items[i].span;
        if (span.start <= offset && offset <= span.end)
            return &index->mentions.items[i];
    }
    return NULL;
}

void query_answer_with_description(Query *q)
{
    Index index = make_index(q, word_in_question(q));
    const Mention *found = find_mention(&index, q->given.offset);
    // The word may be a part of another name.
    if (!found && index.only_name) {
        index = make_index(q, ATOM_NONE);
        found = find_mention(&index, q->given.offset);
    }
    if (!found)
        return;
    VEC(const refract_entity *) entities = {0};
    refract_entity *subject = query_describe(q, found->entity);
    subject->layout = query_layout_text(q, found->entity);
    VEC_PUSH(q->kept, &entities, subject);
    for (uint32_t i = 0; i < index.entities.count && entities.count < MAX_OVERLOADS_SHOWN; i++) {
        Entity *other = index.entities.items[i];
        if ((other->function || other->is_quoted) && !other->published &&
            index_group(other) == index_group(found->entity)) {
            const refract_entity *overload = query_describe(q, other);
            VEC_PUSH(q->kept, &entities, overload);
        }
    }
    q->answer->entities = entities.items;
    q->answer->entity_count = entities.count;
    q->answer->word_start = found->span.start;
    q->answer->word_end = found->span.end;
}
