// Tells the kinds of declaration apart, and parses those that only name or group others.
#include "front/hlsl/parser.h"

static void declare_typedef(Parser *p, Atom name, SourceLoc loc, const AstType *type,
                            uint32_t qualifiers, Atom element_alias)
{
    // DXC lets a typedef be repeated, and both let one name its own struct.
    const Symbol *earlier = hlsl_declared_here(p, name);
    const Name *facts = hlsl_name(p, name);
    bool is_repeated = earlier ? earlier->kind == SYMBOL_TYPE && earlier->type == type
                               : facts->builtin_type == BUILTIN_TYPE_SIMPLE &&
                                     facts->type == type && facts->reservation == RESERVED_GLOBALLY;
    if (is_repeated && (p->rules->has_cpp_declarations || (earlier && earlier->is_tag)))
        return;
    if (!p->rules->reserves_effect_words && facts->keyword == KEYWORD_PRECISE)
        diag_error(p->env, loc, DIAG_REDEFINITION,
                   "from shader model 6 a type cannot be named 'precise'");
    Symbol *symbol = hlsl_declare(p, SYMBOL_TYPE, name, loc);
    symbol->type = type;
    symbol->value = qualifiers;
    // Reflection names the elements of arrays and buffers, and never these themselves.
    bool has_element = type->kind == AST_TYPE_ARRAY || type->kind == AST_TYPE_OBJECT;
    symbol->alias = has_element ? element_alias : hlsl_full_name(p, name);
    if (type->kind == AST_TYPE_STRUCT && !type->record->name) {
        type->record->name = name;
        type->record->is_named_by_typedef = true;
    }
}

static void parse_typedefs(Parser *p, const Specifiers *specifiers)
{
    hlsl_check_qualifiers(p, specifiers, DECLARED_TYPEDEF);
    do {
        Declarator name = hlsl_parse_plain_declarator(p);
        const AstType *type = specifiers->type;
        if (type && type->kind == AST_TYPE_VOID && p->rules->has_void_variables)
            hlsl_skip_void_sizes(p);
        type = hlsl_finish_declarator(p, &name, type);
        if (!type || (!p->rules->has_cpp_declarations && ast_type_is_unsized(type))) {
            diag_error(p->env, name.loc, DIAG_TYPE, "a typedef needs a complete type");
            type = error_type(p);
        }
        if (type->spirv)
            hlsl_attach_type_attributes(p, type, specifiers->attributes);
        // fxc lets `sample` and `volatile` stand in a typedef, and does not pass them on.
        uint32_t dropped =
            AST_SAMPLE | AST_VOLATILE | (type->kind == AST_TYPE_ARRAY ? QUALIFIERS_OF_TYPE : 0);
        declare_typedef(p, name.name, name.loc, type,
                        (specifiers->qualifiers & ~dropped) |
                            (specifiers->is_reference ? QUALIFIER_REFERENCE : 0),
                        specifiers->alias);
        hlsl_keep_definition(
            p, specifiers->loc,
            (AstDefinition){AST_DEFINES_TYPEDEF, name.name, name.loc, .type = type});
    } while (accept(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

static Scope *parse_namespace_name(Parser *p)
{
    Resolved name = hlsl_parse_name(p);
    if (name.symbol && name.symbol->kind == SYMBOL_NAMESPACE)
        return name.symbol->scope;
    if (!hlsl_report_unsupported(p, &name))
        diag_error(p->env, name.loc, DIAG_UNDECLARED, "'%s' is not a namespace",
                   text_of(p, name.name));
    return NULL;
}

static void use_namespace(Parser *p, Scope *used)
{
    // In a block, it lasts until hlsl_close_block puts the outer scope back.
    if (p->context.in_block) {
        Scope *outer = p->context.scope;
        hlsl_add_local(p, SYMBOL_NAMESPACE, ATOM_NONE, LOC_NONE)->scope = outer;
        p->context.scope = hlsl_new_scope(p, SCOPE_TEMPLATE, outer);
    }
    VEC_PUSH(p->arena, &p->context.scope->used, used);
    p->has_using_directive = true;
    p->has_opened_vk |= p->vk_namespace && used == p->vk_namespace->scope;
}

static void import_symbol(Parser *p, const Resolved *name)
{
    if (!name->symbol) {
        hlsl_report_undeclared(p, name, WANT_ANY);
        return;
    }
    Symbol original = *name->symbol;
    if (original.kind == SYMBOL_FUNCTIONS) {
        hlsl_import_overloads(p, hlsl_declare_overloads(p, name->name, name->loc),
                              original.overloads);
        return;
    }
    Symbol *alias = hlsl_declare(p, original.kind, name->name, name->loc);
    original.order = alias->order;
    original.hidden = alias->hidden;
    *alias = original;
}

static void parse_using(Parser *p)
{
    SourceLoc first = p->at[-1].loc;
    if (accept_keyword(p, KEYWORD_NAMESPACE)) {
        Scope *used = parse_namespace_name(p);
        if (used)
            use_namespace(p, used);
    } else if (next_kind(p) == TOKEN_ASSIGN || next_kind(p) == TOKEN_LEFT_BRACKET) {
        SourceLoc loc = p->at->loc;
        Atom name = hlsl_expect_identifier(p);
        const AstAttribute *attributes = hlsl_parse_attributes(p, NULL);
        expect(p, TOKEN_ASSIGN);
        TemplateArgument named = hlsl_parse_qualified_type(p);
        hlsl_attach_type_attributes(p, named.type, attributes);
        declare_typedef(p, name, loc, named.type, (uint32_t)named.value, ATOM_NONE);
        hlsl_keep_definition(p, first,
                             (AstDefinition){AST_DEFINES_TYPEDEF, name, loc, .type = named.type});
    } else {
        Resolved name = hlsl_parse_name(p);
        import_symbol(p, &name);
    }
    expect(p, TOKEN_SEMICOLON);
}

static Scope *open_namespace(Parser *p)
{
    SourceLoc loc = p->at->loc;
    Atom name = hlsl_expect_identifier(p);
    Symbol *symbol = hlsl_declared_here(p, name);
    if (!symbol || symbol->kind != SYMBOL_NAMESPACE) {
        const Symbol *builtin =
            p->context.scope == p->global_scope ? hlsl_builtin_namespace(p, name) : NULL;
        symbol = hlsl_declare(p, SYMBOL_NAMESPACE, name, loc);
        if (builtin) {
            p->has_opened_vk |= builtin == p->vk_namespace;
            return symbol->scope = builtin->scope;
        }
        symbol->scope = hlsl_new_scope(p, SCOPE_NAMESPACE, p->context.scope);
        symbol->scope->prefix = hlsl_namespace_prefix(p, name);
    }
    return symbol->scope;
}

static void parse_braced_declarations(Parser *p)
{
    descend(p);
    expect(p, TOKEN_LEFT_BRACE);
    hlsl_parse_declarations(p);
    expect(p, TOKEN_RIGHT_BRACE);
    ascend(p);
}

static void parse_namespace(Parser *p)
{
    SourceLoc first = p->at[-1].loc;
    if (next_kind(p) == TOKEN_ASSIGN) {
        SourceLoc loc = p->at->loc;
        Atom alias = hlsl_expect_identifier(p);
        expect(p, TOKEN_ASSIGN);
        Scope *scope = parse_namespace_name(p);
        if (scope)
            hlsl_declare(p, SYMBOL_NAMESPACE, alias, loc)->scope = scope;
        hlsl_keep_definition(p, first,
                             (AstDefinition){AST_DEFINES_NAMESPACE, alias, loc, .type = NULL});
        expect(p, TOKEN_SEMICOLON);
        return;
    }
    Scope *outer = p->context.scope;
    uint32_t depth = p->depth;
    VEC(Token) names = {0};
    // An anonymous namespace only hides names from other units, and there are none.
    for (bool has_name = !at(p, TOKEN_LEFT_BRACE); has_name;
         has_name = accept(p, TOKEN_COLON_COLON)) {
        descend(p);
        VEC_PUSH(p->arena, &names, *p->at);
        p->context.scope = open_namespace(p);
    }
    parse_braced_declarations(p);
    while (names.count) {
        Token name = VEC_POP(&names);
        hlsl_keep_definition(
            p, first, (AstDefinition){AST_DEFINES_NAMESPACE, name.atom, name.loc, .type = NULL});
    }
    p->depth = depth;
    p->context.scope = outer;
}

static void parse_buffer(Parser *p, const AstAttribute *attributes, Keyword modifier)
{
    AstBuffer *buffer = ARENA_NEW(p->arena, AstBuffer);
    SourceLoc first = p->at->loc;
    buffer->is_texture_buffer = keyword_of(p, p->at++) == KEYWORD_TBUFFER;
    buffer->is_shared = modifier == KEYWORD_SHARED;
    buffer->is_single = modifier == KEYWORD_SINGLE;
    buffer->loc = p->at->loc;
    buffer->name = hlsl_expect_identifier(p);
    AstDecorations decorations = {.attributes = hlsl_place_attributes(p, attributes, 'V'),
                                  .prefix = p->context.scope->prefix};
    hlsl_parse_decorations(p, &decorations);
    hlsl_reject_packoffset(p, &decorations);
    if (!p->rules->reads_effects && !p->error_at && p->at[-1].kind == TOKEN_GREATER)
        diag_error(p->env, p->at[-1].loc, DIAG_SYNTAX,
                   "from shader model 6 a buffer has no annotations");
    buffer->decorations = hlsl_keep_decorations(p, &decorations);
    buffer->index = p->unit->buffers.count;
    buffer->first_global = p->unit->globals.count;
    VEC_PUSH(p->arena, &p->unit->buffers, buffer);

    AstBuffer *outer = p->context.buffer;
    p->context.buffer = buffer;
    parse_braced_declarations(p);
    p->context.buffer = outer;
    hlsl_check_buffer_registers(p, buffer);
    hlsl_keep_definition(
        p, first, (AstDefinition){AST_DEFINES_BUFFER, buffer->name, buffer->loc, .type = NULL});
}

static bool at_static_assert(Parser *p)
{
    Keyword keyword = keyword_of(p, p->at);
    return keyword == KEYWORD_C_STATIC_ASSERT ||
           (keyword == KEYWORD_STATIC_ASSERT && !hlsl_lookup(p, p->at->atom, WANT_ANY));
}

static void parse_static_assert(Parser *p)
{
    Call call = {.loc = (p->at++)->loc};
    int64_t value;
    if (!hlsl_parse_arguments(p, &call))
        return;
    bool has_message = call.count == 2 && call.arguments[1]->kind == EXPR_STRING;
    if (call.count != 1 && !has_message)
        diag_error(p->env, call.loc, DIAG_SYNTAX,
                   "a static assertion takes a condition and a string");
    else if (hlsl_require_integer(p, call.arguments[0], "a static assertion", &value) && !value)
        diag_error(p->env, call.loc, DIAG_USER_ERROR, "static assertion failed%s%s",
                   has_message ? ": " : "", has_message ? text_of(p, call.arguments[1]->text) : "");
    expect(p, TOKEN_SEMICOLON);
}

static bool is_buffer_keyword(Keyword keyword)
{
    return keyword == KEYWORD_CBUFFER || keyword == KEYWORD_TBUFFER;
}

// Effects may write `shared` or `single` before a buffer. Neither matters to a shader.
static Keyword parse_buffer_modifier(Parser *p)
{
    Keyword keyword = keyword_of(p, p->at);
    bool is_modifier =
        keyword == KEYWORD_SHARED || (keyword == KEYWORD_SINGLE && p->rules->reads_effects &&
                                      !hlsl_lookup(p, p->at->atom, WANT_TYPE));
    if (!is_modifier || !is_buffer_keyword(keyword_of(p, p->at + 1)))
        return KEYWORD_NONE;
    p->at++;
    return keyword;
}

// The declarations that only a namespace can hold. Returns false if none is at the cursor.
static bool parse_global_declaration(Parser *p, const AstAttribute *attributes)
{
    Keyword modifier = parse_buffer_modifier(p);
    switch (keyword_of(p, p->at)) {
    case KEYWORD_CBUFFER:
    case KEYWORD_TBUFFER:
        parse_buffer(p, attributes, modifier);
        return true;
    case KEYWORD_NAMESPACE:
        p->at++;
        parse_namespace(p);
        return true;
    case KEYWORD_TECHNIQUE:
    case KEYWORD_TECHNIQUE10:
    case KEYWORD_TECHNIQUE11:
        if (hlsl_lookup(p, p->at->atom, WANT_TYPE))
            return false;
        hlsl_parse_technique(p, ATOM_NONE);
        return true;
    case KEYWORD_FXGROUP:
        if (p->rules->reads_effects)
            hlsl_parse_effect_group(p);
        return p->rules->reads_effects;
    default:
        return false;
    }
}

static bool parse_keyword_declaration(Parser *p, const AstAttribute *attributes)
{
    if (accept_keyword(p, KEYWORD_USING))
        parse_using(p);
    else if (at_static_assert(p))
        parse_static_assert(p);
    else if (!p->context.body && keyword_of(p, p->at) == KEYWORD_TEMPLATE)
        hlsl_parse_template(p, attributes);
    else
        return !p->context.in_block && p->context.scope->kind == SCOPE_NAMESPACE &&
               parse_global_declaration(p, attributes);
    return true;
}

static void parse_empty_declaration(Parser *p, const Specifiers *specifiers)
{
    const AstType *type = specifiers->type;
    if (type && ast_type_is_error(type))
        return;
    bool is_anonymous = specifiers->declares_type && type->record && !type->record->name;
    if (is_anonymous && p->rules->has_cpp_declarations && !p->context.in_block &&
        p->context.scope->kind == SCOPE_RECORD)
        hlsl_add_anonymous_member(p, type);
    else if (specifiers->declares_type ? is_anonymous
                                       : !p->rules->has_cpp_declarations || specifiers->qualifiers)
        diag_error(p->env, specifiers->loc, DIAG_SYNTAX, "this declaration declares nothing");
}

// As in C++, it declares a function of the nearest namespace.
static void parse_local_prototype(Parser *p, const Specifiers *specifiers, const Declarator *name)
{
    const Token *open = p->at++;
    bool has_parameters = at(p, TOKEN_RIGHT_PAREN) || hlsl_at_type(p);
    if (p->error_at)
        return;
    p->at = open;
    if (!p->rules->has_cpp_declarations || !has_parameters ||
        hlsl_after_brackets(open)->kind != TOKEN_SEMICOLON) {
        diag_error(
            p->env, name->loc, DIAG_SYNTAX,
            "a function cannot be declared inside another, and a variable's value needs '='");
        hlsl_abandon(p);
        return;
    }
    Context outer = p->context;
    p->context.in_block = false;
    while (p->context.scope->kind != SCOPE_NAMESPACE)
        p->context.scope = p->context.scope->parent;
    hlsl_parse_function(p, specifiers, name);
    p->context = outer;
}

void hlsl_parse_declaration(Parser *p, const AstAttribute *attributes, StmtList *list,
                            bool are_loop_counters)
{
    if (keyword_of(p, p->at) != KEYWORD_NONE && parse_keyword_declaration(p, attributes))
        return;
    Specifiers specifiers = hlsl_parse_specifiers(p, attributes);
    if (accept(p, TOKEN_SEMICOLON)) {
        parse_empty_declaration(p, &specifiers);
        return;
    }
    if (specifiers.is_typedef) {
        parse_typedefs(p, &specifiers);
        return;
    }
    if (specifiers.declares_type && hlsl_peek_type_name(p) && next_kind(p) == TOKEN_IDENTIFIER) {
        diag_error(p->env, p->at[-1].loc, DIAG_SYNTAX, "expected ';' after the definition of '%s'",
                   type_text(p, specifiers.type));
        return;
    }
    Declarator name = hlsl_parse_declarator(p);
    if (!at(p, TOKEN_LEFT_PAREN)) {
        hlsl_parse_variables(p, &specifiers, name, list, are_loop_counters);
    } else if (!p->context.in_block) {
        hlsl_parse_function(p, &specifiers, &name);
    } else {
        parse_local_prototype(p, &specifiers, &name);
    }
}

void hlsl_parse_outer_declaration(Parser *p)
{
    const Token *start = p->at;
    if (!accept(p, TOKEN_SEMICOLON))
        hlsl_parse_declaration(p, hlsl_parse_attributes(p, NULL), NULL, false);
    hlsl_recover(p, start);
}

void hlsl_parse_declarations(Parser *p)
{
    while (before(p, TOKEN_RIGHT_BRACE))
        hlsl_parse_outer_declaration(p);
}

bool hlsl_at_declaration(Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER) && !at(p, TOKEN_COLON_COLON))
        return false;
    Keyword keyword = keyword_of(p, p->at);
    if (keyword == KEYWORD_NONE && at(p, TOKEN_IDENTIFIER) && next_kind(p) == TOKEN_IDENTIFIER)
        return true;
    if (keyword == KEYWORD_USING || at_static_assert(p) || hlsl_at_specifier_keyword(p))
        return true;
    // As in C++, `float (x);` declares x.
    const Token *after = hlsl_peek_type_name(p);
    return after && (after->kind != TOKEN_LEFT_PAREN || hlsl_is_parenthesized_declarator(p, after));
}
