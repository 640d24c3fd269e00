// Asks the HLSL parser what its words mean, and what is in scope at the cursor.
#include "api/query/hlsl/language.h"

#include <string.h>

#include "ir/interface.h"

static const char keywords[] =
#define KEYWORD(id, spelling, use, qualifier) spelling " "
#include "front/hlsl/keywords.def"
#undef KEYWORD
    ;

static const char attributes[] =
#define ATTRIBUTE(id, name, arguments, places) name " "
#include "front/ast/attributes.def"
#undef ATTRIBUTE
    ;

static const char constants[] =
#define CONSTANT(id, value) #id " "
#include "front/builtins/constants.def"
#undef CONSTANT
    ;

static const char heaps[] = "ResourceDescriptorHeap SamplerDescriptorHeap";
static const char usual_types[] =
    "void bool bool2 bool3 bool4 int int2 int3 int4 uint uint2 uint3 uint4 half half2 half3 half4 "
    "float float2 float3 float4 float2x2 float3x3 float3x4 float4x3 float4x4 double min16float "
    "min16int min16uint int64_t uint64_t vector matrix";
static const char usual_semantics[] =
    "POSITION NORMAL TANGENT BINORMAL TEXCOORD COLOR BLENDINDICES BLENDWEIGHT register packoffset";

static const char *spell(AstUnit *unit, const AstType *type)
{
    return ast_type_name(unit, type);
}

static void append_qualifiers(Buffer *out, const AstVariable *variable)
{
    static const uint32_t shown[] = {AST_STATIC,         AST_GROUPSHARED, AST_UNIFORM,
                                     AST_CONST,          AST_PRECISE,     AST_GLOBALLY_COHERENT,
                                     AST_NOINTERPOLATION};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        if (variable->qualifiers & shown[i])
            buffer_format(out, "%s ", hlsl_qualifier_text(shown[i]));
    }
    if (variable->qualifiers & AST_OUT)
        buffer_append_text(out, variable->qualifiers & AST_IN ? "inout " : "out ");
}

static bool is_builtin_field(Parser *p, Atom name)
{
    const AstType *types[] = {ast_type_ray_desc(p->unit), ast_type_triangle_attributes(p->unit)};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (hlsl_declared_in(p, hlsl_type_scope(p, types[i]), name))
            return true;
    }
    return query_is_among(text_of(p, name), atom_length(p->env, name), "mips sample");
}

static bool classify(Query *q, const char *word, WordUse use, refract_entity_kind *kind)
{
    Parser *p = q->unit->front_end;
    Atom atom = atom_from_text(q->env, word);
    if (use == WORD_IN_BRACKETS) {
        *kind = REFRACT_ENTITY_ATTRIBUTE;
        return hlsl_is_attribute(p, word);
    }
    const Name *name = hlsl_name(p, atom);
    if (use == WORD_AFTER_DOT && name->keyword != KEYWORD_TEMPLATE) {
        *kind = hlsl_builtin_method(p, atom) ? REFRACT_ENTITY_METHOD : REFRACT_ENTITY_FIELD;
        return *kind == REFRACT_ENTITY_METHOD || is_builtin_field(p, atom);
    }
    uint32_t value;
    if (name->keyword || query_is_among(word, strlen(word), "void __VA_ARGS__"))
        *kind = REFRACT_ENTITY_KEYWORD;
    else if (name->builtin_type)
        *kind = REFRACT_ENTITY_TYPE;
    else if (hlsl_builtin_function(p, atom))
        *kind = REFRACT_ENTITY_FUNCTION;
    else if (builtin_find_constant(word, &value) || query_is_among(word, strlen(word), heaps))
        *kind = REFRACT_ENTITY_VARIABLE;
    else if (strcmp(word, "vk") == 0)
        *kind = REFRACT_ENTITY_NAMESPACE;
    else if (hlsl_is_fxc_profile(word))
        *kind = REFRACT_ENTITY_ATTRIBUTE;
    else
        return false;
    return true;
}

// Through inheritance and templates, one call can reach the methods of several structs.
static uint32_t overload_scope(const AstFunction *function)
{
    const Scope *scope = ((const Function *)function)->scope;
    while (scope->kind == SCOPE_TEMPLATE)
        scope = scope->parent;
    const AstStruct *record = scope->kind == SCOPE_RECORD ? scope->type->record : NULL;
    bool is_related =
        record && (scope->instance || record->is_interface || record->interfaces.count ||
                   (record->fields.count && record->fields.items[0]->is_base));
    return is_related ? UINT32_MAX : scope->id;
}

static Entity template_entity(Parser *p, const Template *generic, refract_entity_kind kind)
{
    return (Entity){kind, .name = text_of(p, generic->name), .loc = generic->loc,
                    .range = {kind == REFRACT_ENTITY_FUNCTION ? generic->tokens->loc : generic->loc,
                              generic->loc},
                    .is_quoted = true};
}

static void offer_overloads(Query *q, Parser *p, const Overloads *overloads, Rank rank)
{
    uint32_t room = query_lists_overloads(q) ? UINT32_MAX : 1;
    for (uint32_t i = 0; i < overloads->functions.count && room; i++, room--)
        query_offer(q, query_function_entity(p->unit, &overloads->functions.items[i]->ast), rank);
    for (uint32_t i = 0; i < overloads->templates.count && room; i++, room--)
        query_offer(q, template_entity(p, overloads->templates.items[i], REFRACT_ENTITY_FUNCTION),
                    rank);
}

void query_hlsl_offer_symbol(Query *q, Parser *p, const Symbol *symbol, Rank rank)
{
    Entity entity = {.name = text_of(p, symbol->name), .loc = symbol->loc, .unit = p->unit};
    switch ((SymbolKind)symbol->kind) {
    case SYMBOL_FUNCTIONS:
        offer_overloads(q, p, symbol->overloads, rank);
        return;
    case SYMBOL_VARIABLE:
    case SYMBOL_FIELD:
        entity = query_variable_entity(p->unit, symbol->variable);
        break;
    case SYMBOL_CONSTANT:
        entity.kind = REFRACT_ENTITY_ENUMERATOR;
        entity.value = symbol->value;
        break;
    case SYMBOL_TYPE:
        entity.kind = symbol->is_tag ? REFRACT_ENTITY_STRUCT : REFRACT_ENTITY_TYPE;
        entity.shown = type_text(p, symbol->type);
        break;
    case SYMBOL_TEMPLATE:
        entity.kind = REFRACT_ENTITY_STRUCT;
        entity.shown = entity.name;
        break;
    case SYMBOL_NAMESPACE:
        entity.kind = REFRACT_ENTITY_NAMESPACE;
        entity.shown = entity.name;
        break;
    }
    query_offer(q, entity, rank);
}

static bool is_operator(const char *name)
{
    return !is_identifier_part(name[strlen(name) - 1]);
}

// The members of `scope`, or without one all that is visible.
static void offer_declared(Query *q, Parser *p, Scope *scope)
{
    for (Atom atom = 1; atom < p->name_capacity; atom++) {
        const Name *name = p->names[atom];
        if (!name || (!name->local && !name->global && !name->is_member) ||
            !query_wants(q, text_of(p, atom)) || is_operator(text_of(p, atom)))
            continue;
        const Symbol *symbol =
            scope ? hlsl_lookup_in(p, scope, atom, WANT_ANY) : hlsl_lookup(p, atom, WANT_ANY);
        if (symbol)
            query_hlsl_offer_symbol(q, p, symbol, symbol == name->global ? RANK_GLOBAL : RANK_NEAR);
    }
}

static void offer_members(Query *q, Parser *p, const AstExpr *object)
{
    const AstType *type = object->type;
    if (ast_type_is_numeric(type))
        query_offer_swizzles(q, type, "xyzwrgba");
    else if (type->kind == AST_TYPE_STRUCT)
        offer_declared(q, p, hlsl_type_scope(p, type));
    else if (type->kind == AST_TYPE_OBJECT)
        query_hlsl_offer_builtins(q, "", object);
}

// The scope that `A::B::` names before the token, or NULL.
static Scope *find_qualifier(Parser *p, const Token *mark)
{
    const Token *name = mark;
    while (name - p->first >= 2 && name[-1].kind == TOKEN_COLON_COLON &&
           name[-2].kind == TOKEN_IDENTIFIER)
        name -= 2;
    Scope *scope = name == mark ? p->global_scope : NULL;
    for (const Token *first = name; name < mark && (scope || name == first); name += 2) {
        const Symbol *symbol = scope ? hlsl_lookup_in(p, scope, name->atom, WANT_TYPE)
                                     : hlsl_lookup(p, name->atom, WANT_TYPE);
        scope = symbol && symbol->kind == SYMBOL_NAMESPACE ? symbol->scope : NULL;
        if (symbol && symbol->kind == SYMBOL_TYPE)
            scope = hlsl_type_scope(p, symbol->type);
    }
    return scope;
}

// After a type comes a new name.
static bool names_type(Parser *p, const Token *token)
{
    if (token->kind != TOKEN_IDENTIFIER)
        return false;
    const Symbol *symbol = hlsl_lookup(p, token->atom, WANT_ANY);
    return symbol ? symbol->kind == SYMBOL_TYPE : hlsl_name(p, token->atom)->builtin_type != 0;
}

static void offer_visible(Query *q, Parser *p)
{
    offer_declared(q, p, NULL);
    query_hlsl_offer_builtins(q, "", NULL);
    query_offer_words(q, REFRACT_ENTITY_TYPE, usual_types);
    for (uint32_t i = 0; ast_object_name_at(i); i++)
        query_offer_builtin(q, REFRACT_ENTITY_TYPE, ast_object_name_at(i));
    query_offer_words(q, REFRACT_ENTITY_KEYWORD, keywords);
    if (p->rules->has_model_6_intrinsics) {
        query_offer_words(q, REFRACT_ENTITY_VARIABLE, constants);
        query_offer_words(q, REFRACT_ENTITY_VARIABLE, heaps);
    }
    query_offer_macros(q);
}

void query_hlsl_offer_at(Query *q, Parser *p, const Token *mark)
{
    const Token *before = mark > p->first ? mark - 1 : mark;
    if (before->kind == TOKEN_COLON_COLON) {
        Scope *scope = find_qualifier(p, mark);
        if (scope)
            offer_declared(q, p, scope);
        if (before > p->first && strcmp(token_text(p->env, before[-1]), "vk") == 0)
            query_hlsl_offer_builtins(q, "vk::", NULL);
    } else if (before->kind != TOKEN_DOT && !names_type(p, before)) {
        offer_visible(q, p);
    }
}

static void watch(Env *env, void *parser, const AstExpr *object)
{
    Query *q = query_of(env);
    Parser *p = parser;
    const Token *mark = NULL;
    if (object ? !q->awaits_member : !query_finds_mark(q, p->at, &mark))
        return;
    // The parser says whose member it is once it has given up.
    q->awaits_member = mark == p->at && q->cursor.follows_dot;
    if (q->awaits_member)
        return;
    q->notes.watcher = NULL;
    if (object)
        offer_members(q, p, object);
    else
        query_hlsl_offer_at(q, p, mark);
    query_stop_with_offers(q);
}

// Bodies have been put off. The watcher ends the task if the cursor is in one that is checked here.
static void check_body_at_cursor(Query *q, Parser *p)
{
    const Token *mark = p->first;
    while (mark < p->end && (mark->kind != TOKEN_OTHER || !query_finds_mark(q, mark, &mark)))
        mark++;
    Function *nearest = NULL;
    for (uint32_t i = 0; mark < p->end && i < p->unit->functions.count; i++) {
        Function *function = (Function *)p->unit->functions.items[i];
        if (function->body && function->body < mark && (!nearest || function->body > nearest->body))
            nearest = function;
    }
    if (nearest && nearest->state != BODY_CHECKED && hlsl_after_brackets(nearest->body) > mark)
        hlsl_check_body(p, nearest);
    // In a template it is reached only through the code that uses that.
    for (uint32_t i = 0; mark < p->end && i < p->unit->functions.count; i++) {
        Function *function = (Function *)p->unit->functions.items[i];
        if (!function->is_checked_when_used)
            hlsl_need_function(p, function, function->ast.loc);
    }
    hlsl_check_queued_bodies(p);
}

static void offer_after_parse(Query *q)
{
    Parser *p = q->unit->front_end;
    CursorContext context = q->cursor.context;
    if (context == CURSOR_AT_SEMANTIC) {
        for (IrSystemValue value = 0; value < IR_SV_COUNT; value++)
            query_offer_builtin(q, REFRACT_ENTITY_SEMANTIC, ir_system_value_semantic(value));
        query_offer_words(q, REFRACT_ENTITY_SEMANTIC, usual_semantics);
    } else if (context == CURSOR_AT_ATTRIBUTE) {
        query_offer_words(q, REFRACT_ENTITY_ATTRIBUTE, attributes);
    } else if (context != CURSOR_AT_DIRECTIVE) {
        if (q->notes.watcher && !q->sources && !p->context.body)
            check_body_at_cursor(q, p);
        q->notes.watcher = NULL;
        if (!q->cursor.follows_dot)
            offer_visible(q, p);
        query_offer_nearby_words(q);
    }
}

QueryLanguage query_hlsl_language(void)
{
    return (QueryLanguage){
        spell, append_qualifiers, classify, overload_scope, query_hlsl_describe_builtin,
        watch, offer_after_parse};
}
