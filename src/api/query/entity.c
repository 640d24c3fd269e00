// Makes entities of declarations, finds where they are, and copies them into the result.
#include <string.h>

#include "api/query/query.h"
#include "front/pp/internal.h"

Site query_place(Env *env, SourceLoc loc)
{
    for (SourceExpansion expansion; source_expansion(env, loc, &expansion);)
        loc = expansion.spelling;
    SourcePlace place = source_place(env, loc);
    refract_span span = compile_public_span(env, (SourceSpan){place, place});
    return (Site){place.file, (uint32_t)span.source, source_offset(env, loc)};
}

static refract_entity_kind kind_of(const AstVariable *variable)
{
    switch (variable->storage) {
    case AST_STORAGE_PARAMETER:
        return REFRACT_ENTITY_PARAMETER;
    case AST_STORAGE_FIELD:
        return REFRACT_ENTITY_FIELD;
    case AST_STORAGE_UNIFORM:
        return REFRACT_ENTITY_UNIFORM;
    default:
        return REFRACT_ENTITY_VARIABLE;
    }
}

Entity query_variable_entity(AstUnit *unit, const AstVariable *variable)
{
    bool is_local = variable->storage <= AST_STORAGE_PARAMETER || variable->is_in_function;
    return (Entity){
        .kind = kind_of(variable),
        .flags = (is_local ? REFRACT_ENTITY_LOCAL : 0) |
                 (variable->qualifiers & AST_CONST ? REFRACT_ENTITY_CONSTANT : 0) |
                 (variable->loc ? 0 : REFRACT_ENTITY_BUILT_IN),
        .name = atom_text(unit->env, variable->name),
        .loc = variable->loc,
        .range = variable->range,
        .unit = unit,
        .variable = variable,
    };
}

Entity query_function_entity(AstUnit *unit, const AstFunction *function)
{
    return (Entity){
        .kind = function->has_this ? REFRACT_ENTITY_METHOD : REFRACT_ENTITY_FUNCTION,
        .name = atom_text(unit->env, function->name),
        .loc = function->loc,
        .range = function->range,
        .unit = unit,
        .function = function,
    };
}

Entity query_macro_entity(const char *name, Macro *macro)
{
    return (Entity){.kind = REFRACT_ENTITY_MACRO, .name = name, .loc = macro->loc, .macro = macro};
}

// The range may be that of a macro's use, while the name is spelled in its definition.
static refract_span extent_of(Env *env, const Entity *entity, refract_span name)
{
    if (!entity->range.first)
        return (refract_span){name.source, entity->first_offset ? entity->first_offset : name.start,
                              name.end};
    SourceSpan span = pp_span(env, entity->range);
    refract_span extent = compile_public_span(env, span);
    if (span.start.file != entity->place.file || extent.start > name.start || extent.end < name.end)
        return name;
    extent.source = name.source;
    return extent;
}

refract_entity *query_publish(Query *q, Entity *entity)
{
    if (entity->published)
        return entity->published;
    if (!entity->place.file)
        entity->place = query_place(q->env, entity->loc);
    refract_span place = {REFRACT_NO_SOURCE, 0, 0};
    if (entity->place.file && entity->place.source != (uint32_t)REFRACT_NO_SOURCE) {
        const char *start = entity->place.file->text + entity->place.offset;
        const char *end = start;
        while (is_identifier_part(*end) && entity->kind != REFRACT_ENTITY_FILE)
            end++;
        place = (refract_span){entity->place.source, entity->place.offset,
                               entity->place.offset + (size_t)(end - start)};
    } else if (!(entity->flags & REFRACT_ENTITY_GUESSED)) {
        entity->flags |= REFRACT_ENTITY_BUILT_IN;
    }
    refract_entity published = {
        .kind = entity->kind,
        .flags = entity->flags,
        .name = query_keep_text(q, entity->name),
        .place = place,
        .extent = place.source == REFRACT_NO_SOURCE ? place : extent_of(q->env, entity, place),
        .declaration = "",
        .comment = "",
        .value = "",
        .layout = "",
    };
    entity->published = arena_copy(q->kept, &published, sizeof published);
    return entity->published;
}
