// Takes the declarations and references of the units, and the macros and includes of the notes.
#include "api/query/index.h"

#include <string.h>

#include "front/pp/internal.h"

enum {
    MAX_PARAMETER_BYTES = 200 // From the start of a template's parameter to its name.
};

Site index_place(const Index *index, SourceLoc loc)
{
    Site place = query_place(index->env, loc);
    if (place.source >= source_file_count(index->env))
        return (Site){0};
    place.source = index->first_sources[place.source];
    return place;
}

static bool is_spelled_at(Site place, const char *name)
{
    const char *text = place.file->text + place.offset;
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && !is_identifier_part(text[length]);
}

static Atom word_at(Env *env, const SourceFile *file, uint32_t offset)
{
    uint32_t end = offset;
    while (is_identifier_part(file->text[end]))
        end++;
    return end > offset ? atom_intern(env, file->text + offset, end - offset) : ATOM_NONE;
}

Namesakes *index_namesakes(Index *index, Atom name)
{
    Namesakes *namesakes = map_get_pointer(&index->namesakes, name);
    if (!namesakes) {
        namesakes = ARENA_NEW(index->env->arena, Namesakes);
        map_put_pointer(index->env->arena, &index->namesakes, name, namesakes);
    }
    return namesakes;
}

Entity *index_group(Entity *entity)
{
    for (; entity->group != entity; entity = entity->group)
        entity->group = entity->group->group;
    return entity;
}

void index_unite(Entity *a, Entity *b)
{
    if (b)
        index_group(a)->group = index_group(b);
}

Entity *index_add_entity(Index *index, Entity model)
{
    Entity *entity = arena_copy(index->env->arena, &model, sizeof model);
    entity->group = entity;
    entity->number = index->entities.count;
    VEC_PUSH(index->env->arena, &index->entities, entity);
    return entity;
}

Entity *index_builtin(Index *index, Atom name, refract_entity_kind kind)
{
    Entity *entity = map_get_pointer(&index->builtins, map_pair_key(name, kind));
    if (!entity) {
        entity = index_add_entity(
            index, (Entity){kind, REFRACT_ENTITY_BUILT_IN, .name = atom_text(index->env, name)});
        map_put_pointer(index->env->arena, &index->builtins, map_pair_key(name, kind), entity);
    }
    return entity;
}

// Whatever one token stands for can only be renamed together.
static Resolution *resolve(Index *index, Site place, Entity *entity, bool is_declaration)
{
    Resolution *first = map_get_pointer(&index->resolutions, place_key(place));
    if (first && !(entity->flags & REFRACT_ENTITY_BUILT_IN))
        index_unite(entity, first->entity);
    // A name in a much-used macro can stand for very many things, of which a few are enough.
    enum {
        MAX_MEANINGS = 16
    };
    uint32_t count = 0;
    for (Resolution *old = first; old; old = old->next) {
        if (old->entity == entity || (++count >= MAX_MEANINGS && !is_declaration))
            return old;
    }
    Resolution resolution = {first, entity, is_declaration, 0};
    Resolution *added = arena_copy(index->env->arena, &resolution, sizeof resolution);
    map_put_pointer(index->env->arena, &index->resolutions, place_key(place), added);
    return added;
}

// A name that is not spelled at its place comes from ##, unless the mixer has generated it.
static bool may_be_pasted(const Index *index)
{
    return index->env->language->kind != LANGUAGE_SDSL;
}

static void refer(Index *index, SourceLoc use, Entity *entity, bool is_declaration)
{
    Site place = entity ? index_place(index, use) : (Site){0};
    if (!place.file)
        return;
    bool is_spelled = is_spelled_at(place, entity->name);
    if (!is_spelled && may_be_pasted(index))
        entity->flags |= REFRACT_ENTITY_PASTED;
    // The first part of a pasted name stands for the whole.
    if (is_spelled || may_be_pasted(index))
        resolve(index, place, entity, is_declaration && is_spelled);
}

static void join_namesakes(Index *index, Entity *entity, Atom name)
{
    if (entity->flags & REFRACT_ENTITY_LOCAL)
        return;
    Namesakes *namesakes = index_namesakes(index, name);
    Entity **first = &namesakes->global;
    if (entity->kind == REFRACT_ENTITY_FIELD || entity->kind == REFRACT_ENTITY_METHOD)
        first = &namesakes->member;
    else if (entity->kind == REFRACT_ENTITY_MACRO)
        first = &namesakes->macro;
    // Macros, namespaces, structs and templates can each be declared several times.
    if (*first && (*first)->kind == entity->kind && !entity->variable && !entity->function)
        index_unite(entity, *first);
    if (!*first)
        *first = entity;
}

Entity *index_declare(Index *index, Entity model, Atom name)
{
    Env *env = index->env;
    if (!index_wants(index, name))
        return NULL;
    if (!model.place.file)
        model.place = index_place(index, model.loc);
    // GLSL's variables have the place of their first use.
    if (!model.place.file ||
        (env->language->kind == LANGUAGE_GLSL && strncmp(model.name, "gl_", strlen("gl_")) == 0))
        return NULL;
    bool is_pasted = !is_spelled_at(model.place, model.name);
    if (is_pasted && !may_be_pasted(index))
        return NULL;
    SourceLoc loc = model.loc;
    if (is_pasted) {
        for (SourceExpansion expansion; source_expansion(env, model.loc, &expansion);)
            model.loc = expansion.use;
        model.place = index_place(index, model.loc);
    }

    const uint32_t key[] = {model.place.source, model.place.offset, name};
    uint32_t *number = word_map_slot(env->arena, &index->entity_numbers, key, COUNT_OF(key));
    if (*number) {
        Entity *entity = index->entities.items[*number - 1];
        if (!entity->variable && !entity->function && !entity->macro) {
            entity->variable = model.variable;
            entity->function = model.function;
            entity->unit = model.unit ? model.unit : entity->unit;
        }
        return entity;
    }
    *number = index->entities.count + 1;
    Entity *entity = index_add_entity(index, model);
    if (is_pasted)
        refer(index, loc, entity, false);
    else
        resolve(index, model.place, entity, true);
    join_namesakes(index, entity, name);
    return entity;
}

static void add_builtin_word(Index *index, SourceLoc loc, refract_entity_kind kind)
{
    Site place = index_place(index, loc);
    Atom name = place.file ? word_at(index->env, place.file, place.offset) : ATOM_NONE;
    if (index_wants(index, name))
        resolve(index, place, index_builtin(index, name, kind), false);
}

static void add_states(Index *index, const AstStateBlock *block)
{
    for (; block; block = block->next) {
        for (uint32_t i = 0; i < block->states.count; i++) {
            const AstState *state = &block->states.items[i];
            if (state->name)
                add_builtin_word(index, state->loc, REFRACT_ENTITY_ATTRIBUTE);
        }
    }
}

static void add_semantic(Index *index, const AstDecorations *decorations)
{
    // One that a macro has pasted is spelled nowhere.
    const AstSemantic *semantic = decorations ? &decorations->semantic : NULL;
    if (!semantic || !index_wants(index, semantic->spelling))
        return;
    Site place = index_place(index, semantic->loc);
    if (place.file && is_spelled_at(place, atom_text(index->env, semantic->spelling)))
        add_builtin_word(index, semantic->loc, REFRACT_ENTITY_SEMANTIC);
}

static Entity *declare_variable(Index *index, AstUnit *unit, const AstVariable *variable)
{
    if (!index_wants(index, variable->name) || !variable->type)
        return NULL;
    return index_declare(index, query_variable_entity(unit, variable), variable->name);
}

static Entity *add_variable(Index *index, AstUnit *unit, const AstVariable *variable)
{
    add_semantic(index, variable->decorations);
    add_states(index, variable->decorations->states);
    return declare_variable(index, unit, variable);
}

static void add_locals(Index *index, AstUnit *unit, const AstStmt *list)
{
    for (; list; list = list->next) {
        const AstStmt *stmt = list;
        // A chain of `else if` can be of any length.
        for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.if_false)
            add_locals(index, unit, stmt->branch.if_true);
        if (!stmt)
            continue;
        if (stmt->kind == STMT_DECLARE)
            add_variable(index, unit, stmt->variable);
        else if (stmt->kind == STMT_BLOCK)
            add_locals(index, unit, stmt->first);
        else if (stmt->kind == STMT_LOOP)
            add_locals(index, unit, stmt->loop.body);
        for (const AstCase *arm = stmt->kind == STMT_SWITCH ? stmt->selection.cases : NULL; arm;
             arm = arm->next)
            add_locals(index, unit, arm->first);
    }
}

static Entity *declare_function(Index *index, AstUnit *unit, const AstFunction *function)
{
    if (!index_wants(index, function->name))
        return NULL;
    Entity *entity = index_declare(index, query_function_entity(unit, function), function->name);
    if (!entity)
        return NULL;
    uint64_t key = map_pair_key(index->q->language.overload_scope(function), function->name);
    index_unite(entity, map_get_pointer(&index->overloads, key));
    map_put_pointer(index->env->arena, &index->overloads, key, entity);
    Entity *first = index_namesakes(index, function->name)->global;
    if (first && first->is_quoted && !function->has_this)
        index_unite(entity, first);
    return entity;
}

static refract_entity_kind kind_of_definition(const Index *index, const AstDefinition *definition)
{
    static const uint8_t kinds[] = {
        [AST_DEFINES_TYPEDEF] = REFRACT_ENTITY_TYPE,
        [AST_DEFINES_STRUCT] = REFRACT_ENTITY_STRUCT,
        [AST_DEFINES_ENUM] = REFRACT_ENTITY_ENUM,
        [AST_DEFINES_ENUMERATOR] = REFRACT_ENTITY_ENUMERATOR,
        [AST_DEFINES_NAMESPACE] = REFRACT_ENTITY_NAMESPACE,
        [AST_DEFINES_TEMPLATE] = REFRACT_ENTITY_STRUCT,
        [AST_DEFINES_BUFFER] = REFRACT_ENTITY_BUFFER,
    };
    Site place =
        definition->kind == AST_DEFINES_TEMPLATE ? index_place(index, definition->loc) : (Site){0};
    const char *after = place.file ? place.file->text + place.offset : "";
    while (is_identifier_part(*after) || is_blank(*after))
        after++;
    return *after == '(' ? REFRACT_ENTITY_FUNCTION : kinds[definition->kind];
}

static void add_definition(Index *index, AstUnit *unit, const AstDefinition *definition)
{
    if (!index_wants(index, definition->name))
        return;
    Entity model = {
        .kind = kind_of_definition(index, definition),
        .name = atom_text(index->env, definition->name),
        .loc = definition->loc,
        .range = definition->range,
        .unit = unit,
        .type = definition->type,
        .value = definition->value,
        .is_quoted = definition->kind == AST_DEFINES_TEMPLATE,
    };
    index_declare(index, model, definition->name);
}

// Its place is that of its keyword, which may be written in any case.
static void add_technique_part(Index *index, Atom name, SourceLoc loc)
{
    Entity model = {REFRACT_ENTITY_TECHNIQUE, .name = atom_text(index->env, name),
                    .place = index_place(index, loc)};
    if (!model.place.file)
        return;
    add_builtin_word(index, loc, REFRACT_ENTITY_KEYWORD);
    const char *text = model.place.file->text;
    model.first_offset = model.place.offset;
    while (is_identifier_part(text[model.place.offset]))
        model.place.offset++;
    model.place.offset += (uint32_t)strspn(text + model.place.offset, " \t\r\n");
    if (is_spelled_at(model.place, model.name))
        index_declare(index, model, name);
}

static void add_techniques(Index *index, const AstUnit *unit)
{
    for (uint32_t i = 0; i < unit->techniques.count; i++) {
        const AstTechnique *technique = &unit->techniques.items[i];
        add_technique_part(index, technique->name, technique->loc);
        for (uint32_t at = 0; at < technique->passes.count; at++) {
            const AstPass *pass = &technique->passes.items[at];
            add_technique_part(index, pass->name, pass->loc);
            add_states(index, pass->states);
        }
    }
}

static void add_declarations(Index *index, AstUnit *unit)
{
    for (uint32_t i = 0; i < unit->definitions.count; i++)
        add_definition(index, unit, &unit->definitions.items[i]);
    for (uint32_t i = 0; i < unit->types.all.count; i++) {
        const AstType *type = unit->types.all.items[i];
        const AstStruct *record = type && type->kind == AST_TYPE_STRUCT ? type->record : NULL;
        for (uint32_t at = 0; record && at < record->fields.count; at++) {
            Entity *field = add_variable(index, unit, record->fields.items[at]);
            if (field && !field->owner)
                field->owner = record;
        }
    }
    for (uint32_t i = 0; i < unit->globals.count; i++)
        add_variable(index, unit, unit->globals.items[i]);
    for (uint32_t i = 0; i < unit->functions.count; i++) {
        const AstFunction *function = unit->functions.items[i];
        declare_function(index, unit, function);
        add_semantic(index, function->decorations);
        for (uint32_t at = function->has_this; at < function->parameter_count; at++)
            add_variable(index, unit, function->parameters[at]);
        add_locals(index, unit, function->body);
    }
    for (uint32_t i = 0; i < unit->redeclarations.count; i++) {
        const AstRedeclaration *each = &unit->redeclarations.items[i];
        refer(index, each->loc, declare_function(index, unit, each->function), true);
        for (uint32_t at = 0; at < each->parameter_count; at++) {
            if (each->parameters[at]->loc != each->loc)
                add_variable(index, unit, each->parameters[at]);
        }
    }
    add_techniques(index, unit);
}

// A definition is known by its place alone. That of a template's parameter is where it starts.
static Entity *find_definition(Index *index, const AstReference *reference)
{
    Site use = index_place(index, reference->use);
    Site place = index_place(index, reference->declaration);
    Atom name = use.file && place.file ? word_at(index->env, use.file, use.offset) : ATOM_NONE;
    if (!index_wants(index, name))
        return NULL;
    Entity model = {REFRACT_ENTITY_TYPE, REFRACT_ENTITY_LOCAL, atom_text(index->env, name),
                    .first_offset = place.offset};
    uint32_t end = min_u32(place.offset + MAX_PARAMETER_BYTES, place.file->size);
    for (const char *text = place.file->text; place.offset < end; place.offset++) {
        char c = text[place.offset];
        if (is_spelled_at(place, model.name) &&
            (!place.offset || !is_identifier_part(text[place.offset - 1]))) {
            model.place = place;
            return index_declare(index, model, name);
        }
        if (!is_identifier_part(c) && !is_blank(c) && c != ':')
            break;
    }
    return NULL;
}

static void add_references(Index *index, AstUnit *unit)
{
    for (uint32_t i = 0; i < unit->references.count; i++) {
        const AstReference *reference = &unit->references.items[i];
        Entity *entity = reference->variable   ? declare_variable(index, unit, reference->variable)
                         : reference->function ? declare_function(index, unit, reference->function)
                                               : find_definition(index, reference);
        refer(index, reference->use, entity, false);
    }
}

static void add_macros(Index *index, const Preprocessor *pp)
{
    Env *env = index->env;
    for (uint32_t i = 1; i < pp->macros.count; i++) {
        Macro *macro = pp->macros.items[i];
        Atom name = macro->file ? word_at(env, macro->file, macro->loc - macro->file_start) : 0;
        if (!index_wants(index, name))
            continue;
        Entity model = query_macro_entity(atom_text(env, name), macro);
        Entity *entity = index_declare(index, model, name);
        if (!entity) {
            model.flags = REFRACT_ENTITY_BUILT_IN;
            entity = index_add_entity(index, model);
            join_namesakes(index, entity, name);
        }
        map_put_pointer(env->arena, &index->macro_bodies, macro->file_start + macro->body_offset,
                        entity);
    }
    for (Atom name = 1; name < pp->macro_numbers.count; name++) {
        Macro *macro = pp_find_macro(pp, name);
        if (!macro || macro->file || macro->kind == MACRO_DEFINED || !index_wants(index, name))
            continue;
        Entity *entity = index_builtin(index, name, REFRACT_ENTITY_MACRO);
        entity->macro = macro;
        join_namesakes(index, entity, name);
    }
}

static void add_include(Index *index, const IncludeNote *include)
{
    Env *env = index->env;
    Site place = index_place(index, include->start);
    const char *text = place.file ? place.file->text + place.offset : "";
    if (index->only_name || (*text != '"' && *text != '<'))
        return;
    Entity model = {REFRACT_ENTITY_FILE, .name = include->file->name, .shown = include->file->name};
    model.place =
        (Site){include->file, index->first_sources[source_add_file(env, include->file)], 0};
    if (!map_get_pointer(&index->resolutions, place_key(place)))
        resolve(index, place, index_add_entity(index, model), false)->length =
            include->end - include->start;
}

static void find_first_sources(Index *index)
{
    Env *env = index->env;
    const SourceNotes *notes = &index->q->notes;
    for (uint32_t i = 0; i < notes->includes.count; i++)
        source_add_file(env, notes->includes.items[i].file);
    index->first_sources = ARENA_ARRAY(env->arena, uint32_t, source_file_count(env));
    Map numbers = {0};
    for (uint32_t i = 0; i < source_file_count(env); i++) {
        const SourceFile *file = source_file(env, i);
        uint64_t key = map_pair_key(atom_from_text(env, file->name), file->size);
        if (!map_get(&numbers, key))
            map_put(env->arena, &numbers, key, i + 1);
        index->first_sources[i] = map_get(&numbers, key) - 1;
    }
}

void index_build(Index *index)
{
    Env *env = index->env;
    const SourceNotes *notes = &index->q->notes;
    find_first_sources(index);
    if (BUILD_HAS(LANGUAGE_PART_SDSL) && index->q->sources)
        query_index_classes(index);
    for (uint32_t i = 0; i < notes->units.count; i++) {
        add_declarations(index, notes->units.items[i]);
        add_references(index, notes->units.items[i]);
    }
    for (uint32_t i = 0; i < notes->preprocessors.count; i++)
        add_macros(index, notes->preprocessors.items[i]);
    const SourceExpansion *expansion;
    for (uint32_t i = 0; (expansion = source_expansion_at(env, i)); i++)
        refer(index, expansion->use, map_get_pointer(&index->macro_bodies, expansion->spelling),
              false);
    for (uint32_t i = 0; i < notes->includes.count; i++)
        add_include(index, &notes->includes.items[i]);
}
