// Gathers what could stand at the cursor. Only what makes it into the answer is described.
#include <string.h>

#include "api/query/query.h"
#include "front/pp/internal.h"

enum {
    NEARBY_BYTES = 4000
};

bool query_lists_overloads(const Query *q)
{
    return q->given.kind != REFRACT_QUERY_COMPLETE;
}

// The typed letters must occur in their order, as editors match them.
bool query_wants(const Query *q, const char *name)
{
    const char *typed = q->typed;
    if (query_lists_overloads(q))
        return strcmp(name, typed) == 0;
    if (!is_identifier_start(name[0]) || (name[0] == '_' && name[1] == '_' && typed[0] != '_'))
        return false;
    for (; *name && *typed; name++)
        typed += to_lower(*name) == to_lower(*typed);
    return !*typed;
}

static bool starts_as_typed(const Query *q, const char *name)
{
    const char *typed = q->typed;
    while (*typed && to_lower(*typed) == to_lower(*name++))
        typed++;
    return !*typed;
}

void query_offer(Query *q, Entity entity, Rank rank)
{
    if (!query_wants(q, entity.name))
        return;
    Arena *arena = q->env->arena;
    uint32_t list = starts_as_typed(q, entity.name) ? rank : RANK_COUNT + rank;
    VEC_PUSH(arena, &q->offers[list], arena_copy(arena, &entity, sizeof entity));
}

void query_offer_builtin(Query *q, refract_entity_kind kind, const char *name)
{
    query_offer(q, (Entity){kind, REFRACT_ENTITY_BUILT_IN, name, .shown = name}, RANK_BUILT_IN);
}

void query_offer_words(Query *q, refract_entity_kind kind, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, " ");
        query_offer_builtin(q, kind, arena_copy_text(q->env->arena, list, length));
        list += length + (list[length] == ' ');
    }
}

void query_offer_fields(Query *q, const AstStruct *record)
{
    for (uint32_t i = 0; i < record->fields.count; i++)
        query_offer(q, query_variable_entity(q->unit, record->fields.items[i]), RANK_NEAR);
}

static void offer_swizzle(Query *q, const AstType *type, const char *name, uint32_t count)
{
    const AstType *result = ast_type_scalar_or_vector(q->unit, type->scalar, count);
    Entity entity = {REFRACT_ENTITY_SWIZZLE, REFRACT_ENTITY_BUILT_IN, .name = name};
    entity.shown = arena_format(q->env->arena, "%s %s", q->language.spell(q->unit, result), name);
    query_offer(q, entity, RANK_NEAR);
}

// What is typed, what one more letter makes of that, and the first components together.
static void offer_swizzles_of_set(Query *q, const AstType *type, const char *letters)
{
    Arena *arena = q->env->arena;
    uint32_t size = min_u32(type->columns, AST_MAX_DIMENSION);
    const char *set = arena_copy_text(arena, letters, size);
    size_t typed = strlen(q->typed);
    if (typed > AST_MAX_DIMENSION || strspn(q->typed, set) < typed)
        return;
    if (typed)
        offer_swizzle(q, type, q->typed, (uint32_t)typed);
    for (uint32_t i = 0; i < size && typed < AST_MAX_DIMENSION; i++)
        offer_swizzle(q, type, arena_format(arena, "%s%c", q->typed, set[i]), (uint32_t)typed + 1);
    for (uint32_t count = (uint32_t)typed + 2; count <= size; count++)
        offer_swizzle(q, type, arena_copy_text(arena, set, count), count);
}

void query_offer_swizzles(Query *q, const AstType *type, const char *sets)
{
    if (type->kind != AST_TYPE_MATRIX) {
        for (; *sets; sets += AST_MAX_DIMENSION)
            offer_swizzles_of_set(q, type, sets);
        return;
    }
    for (uint32_t row = 0; row < type->rows; row++) {
        for (uint32_t column = 0; column < type->columns; column++) {
            offer_swizzle(q, type, arena_format(q->env->arena, "_m%u%u", row, column), 1);
            offer_swizzle(q, type, arena_format(q->env->arena, "_%u%u", row + 1, column + 1), 1);
        }
    }
}

void query_offer_macros(Query *q)
{
    const Preprocessor *pp = q->notes.preprocessors.count ? q->notes.preprocessors.items[0] : NULL;
    for (Atom atom = 1; pp && atom < pp->macro_numbers.count; atom++) {
        Macro *macro = pp_find_macro(pp, atom);
        if (macro && macro->kind != MACRO_DEFINED && query_wants(q, atom_text(q->env, atom)))
            query_offer(q, query_macro_entity(atom_text(q->env, atom), macro), RANK_MACRO);
    }
}

void query_offer_nearby_words(Query *q)
{
    Env *env = q->env;
    Map known = {0};
    for (size_t list = 0; list < COUNT_OF(q->offers); list++) {
        for (uint32_t i = 0; i < q->offers[list].count; i++)
            map_put(env->arena, &known, atom_from_text(env, q->offers[list].items[i]->name), true);
    }
    const char *text = q->given.file_text;
    size_t first = q->cursor.start > NEARBY_BYTES ? q->cursor.start - NEARBY_BYTES : 0;
    for (size_t end = q->cursor.start; end > first && !query_lists_overloads(q);) {
        size_t start = end;
        while (start && is_identifier_part(text[start - 1]))
            start--;
        Atom word = start < end ? atom_intern(env, text + start, end - start) : ATOM_NONE;
        if (word && !map_get(&known, word)) {
            map_put(env->arena, &known, word, true);
            const char *name = atom_text(env, word);
            query_offer(
                q, (Entity){REFRACT_ENTITY_VARIABLE, REFRACT_ENTITY_GUESSED, name, .shown = name},
                RANK_NEAR);
        }
        end = start < end ? start : end - 1;
    }
}

bool query_finds_mark(const Query *q, const Token *at, const Token **mark)
{
    for (; at->kind != TOKEN_END && at->kind != TOKEN_SEMICOLON && at->kind != TOKEN_LEFT_BRACE &&
           at->kind != TOKEN_RIGHT_BRACE;
         at++) {
        *mark = at;
        if (at->kind == TOKEN_OTHER && *atom_text(q->env, at->atom) == CURSOR_MARK)
            return true;
    }
    return false;
}

void query_answer_with_offers(Query *q)
{
    size_t limit = q->given.limit && !query_lists_overloads(q) ? q->given.limit : SIZE_MAX;
    VEC(const refract_entity *) entities = {0};
    for (size_t list = 0; list < COUNT_OF(q->offers); list++) {
        for (uint32_t i = 0; i < q->offers[list].count; i++) {
            if (entities.count == limit) {
                q->answer->is_cut_short = true;
                break;
            }
            const refract_entity *entity = query_describe(q, q->offers[list].items[i]);
            VEC_PUSH(q->kept, &entities, entity);
        }
    }
    q->answer->entities = entities.items;
    q->answer->entity_count = entities.count;
}

_Noreturn void query_stop_with_offers(Query *q)
{
    q->call.resume = NULL;
    query_answer_with_offers(q);
    task_end(q->env, OUTCOME_OK);
}
