// Parses names, with their `Scope::` prefixes and template arguments, and looks them up.
#include "front/hlsl/parser.h"

#include <string.h>

// What the token after a name says about its meaning.
static Wanted wanted_before(Parser *p)
{
    if (at(p, TOKEN_COLON_COLON) || at(p, TOKEN_IDENTIFIER))
        return WANT_TYPE;
    return at(p, TOKEN_LEFT_PAREN) ? WANT_CALLABLE : WANT_ANY;
}

static Symbol *find(Parser *p, Scope *qualifier, Atom name, Wanted wanted)
{
    return qualifier ? hlsl_lookup_in(p, qualifier, name, wanted) : hlsl_lookup(p, name, wanted);
}

// Inside a struct template its bare name means the instance.
static const AstType *current_instance(const Parser *p, const Template *generic)
{
    for (const Scope *scope = p->context.scope; scope; scope = scope->parent) {
        if (scope->instance && scope->instance->generic == generic)
            return scope->type;
    }
    return NULL;
}

static bool has_only_defaults(const Template *generic)
{
    return generic->parameters.count > 0 && generic->parameters.items[0].default_argument;
}

static TemplateArgument parse_instance(Parser *p, Template *generic, SourceLoc loc)
{
    TemplateArguments arguments = {0};
    if (!at(p, TOKEN_LESS)) {
        const AstType *type = current_instance(p, generic);
        // Unlike in C++, the brackets can be left out if every argument has a default.
        if (!type && has_only_defaults(generic))
            return hlsl_instantiate_type(p, generic, &arguments, loc);
        if (!type)
            diag_error(p->env, loc, DIAG_TEMPLATE, "the template '%s' needs arguments",
                       text_of(p, generic->name));
        return (TemplateArgument){.type = type ? type : error_type(p)};
    }
    if (!hlsl_parse_template_arguments(p, &arguments))
        return (TemplateArgument){.type = error_type(p)};
    return hlsl_instantiate_type(p, generic, &arguments, loc);
}

static Atom joined_name(Parser *p, Atom outer, Atom inner)
{
    return atom_from_text(p->env,
                          arena_format(p->arena, "%s::%s", text_of(p, outer), text_of(p, inner)));
}

static Symbol *parse_variable_instance(Parser *p, Template *generic, SourceLoc loc)
{
    TemplateArguments arguments = {0};
    bool is_valid = hlsl_parse_template_arguments(p, &arguments);
    return hlsl_instantiate_variable(p, generic, is_valid ? &arguments : NULL, loc);
}

// The functions, constants and objects of `vk` are in the tables of builtins, by their full names.
static void name_in_vk(Parser *p, Resolved *name)
{
    Atom full = joined_name(p, p->vk_namespace->name, name->name);
    uint32_t value;
    if (!name->qualifier && !((hlsl_builtin_function(p, full) || hlsl_name(p, full)->builtin_type ||
                               builtin_find_constant(text_of(p, full), &value)) &&
                              hlsl_sees_vk_namespace(p)))
        return;
    name->name = full;
    name->qualifier = NULL;
    if (hlsl_name(p, full)->builtin_type)
        name->type = hlsl_parse_builtin_type(p, hlsl_name(p, full), name->loc);
}

static void look_among_builtins(Parser *p, Resolved *name)
{
    bool is_global = !name->qualifier || name->qualifier == p->global_scope;
    if (is_global && (at(p, TOKEN_COLON_COLON) || at(p, TOKEN_SEMICOLON)))
        name->symbol = hlsl_builtin_namespace(p, name->name);
    if (!name->symbol && p->vk_namespace &&
        (name->qualifier ? name->qualifier == p->vk_namespace->scope : p->has_opened_vk))
        name_in_vk(p, name);
}

static Resolved parse_component(Parser *p, Scope *qualifier)
{
    Resolved name = {.qualifier = qualifier, .loc = p->at->loc};
    name.name = accept_keyword(p, KEYWORD_OPERATOR) ? hlsl_parse_operator_name(p)
                                                    : hlsl_expect_identifier(p);
    const Name *facts = hlsl_name(p, name.name);
    Wanted wanted = wanted_before(p);
    name.symbol = find(p, qualifier, name.name, wanted);
    if (!name.symbol && facts->builtin_type && (!qualifier || qualifier == p->global_scope)) {
        name.type = hlsl_parse_builtin_type(p, facts, name.loc);
        return name;
    }
    if (!name.symbol && wanted == WANT_TYPE)
        name.symbol = find(p, qualifier, name.name, WANT_ANY);
    if (!name.symbol && (p->vk_namespace || !at(p, TOKEN_LEFT_PAREN))) {
        look_among_builtins(p, &name);
        return name;
    }

    // Values and functions are recorded where they are used.
    if (p->unit->records_references && name.symbol && name.symbol->kind >= SYMBOL_TYPE)
        hlsl_refer_to_symbol(p, name.loc, name.symbol);

    if (name.symbol && name.symbol->kind == SYMBOL_TYPE) {
        name.type = name.symbol->type;
        name.qualifiers = (uint32_t)name.symbol->value;
    } else if (name.symbol && name.symbol->kind == SYMBOL_TEMPLATE &&
               name.symbol->generic->kind == TEMPLATE_VARIABLE) {
        name.symbol = parse_variable_instance(p, name.symbol->generic, name.loc);
    } else if (name.symbol && name.symbol->kind == SYMBOL_TEMPLATE) {
        TemplateArgument instance = parse_instance(p, name.symbol->generic, name.loc);
        name.type = instance.type;
        name.qualifiers = (uint32_t)instance.value;
    }
    if (name.type && name.type->record && !name.type->record->is_complete)
        hlsl_name_instance(p, name.type, name.loc);
    else if (name.type && p->has_faulty_instance)
        hlsl_check_instance(p, name.type, name.loc);
    return name;
}

static Scope *scope_named(Parser *p, const Resolved *name)
{
    if (name->type) {
        hlsl_complete_instance(p, name->type, name->loc);
        return hlsl_type_scope(p, name->type);
    }
    return name->symbol && name->symbol->kind == SYMBOL_NAMESPACE ? name->symbol->scope : NULL;
}

// No scope has this name, so the whole may name a builtin, such as vk::DeviceScope.
static Resolved parse_unknown_scope(Parser *p, Resolved name)
{
    if (name.type && !ast_type_is_error(name.type)) {
        diag_error(p->env, name.loc, DIAG_TYPE, "'%s' has no members", type_text(p, name.type));
        name.type = error_type(p);
    }
    for (uint32_t length = 0; accept(p, TOKEN_COLON_COLON); length++) {
        if (length > p->options->limits.nesting_depth)
            hlsl_too_deep(p);
        name.name = joined_name(p, name.name, hlsl_expect_identifier(p));
    }
    const Name *facts = hlsl_name(p, name.name);
    if (facts->builtin_type && !name.type)
        name.type = hlsl_parse_builtin_type(p, facts, name.loc);
    name.symbol = NULL;
    return name;
}

Resolved hlsl_parse_name(Parser *p)
{
    if (p->lookahead_start == p->at) {
        p->lookahead_start = NULL;
        p->at = p->lookahead_end;
        p->half_taken = p->lookahead_half_taken;
        return p->lookahead;
    }
    Resolved name = parse_component(p, accept(p, TOKEN_COLON_COLON) ? p->global_scope : NULL);
    while (at(p, TOKEN_COLON_COLON)) {
        Scope *scope = scope_named(p, &name);
        if (!scope)
            return parse_unknown_scope(p, name);
        p->at++;
        accept_keyword(p, KEYWORD_TEMPLATE);
        name = parse_component(p, scope);
    }
    return name;
}

static bool ends_argument(const Token *token)
{
    return token->kind == TOKEN_COMMA || token->kind == TOKEN_GREATER ||
           token->kind == TOKEN_SHIFT_RIGHT;
}

bool hlsl_accept_template_name(Parser *p, TemplateArgument *argument)
{
    const Token *token = p->at;
    Scope *scope = token->kind == TOKEN_COLON_COLON ? p->global_scope : NULL;
    token += scope != NULL;
    const Symbol *symbol = NULL;
    for (; token->kind == TOKEN_IDENTIFIER; token += 2) {
        bool is_last = token[1].kind != TOKEN_COLON_COLON;
        if (is_last && !ends_argument(token + 1))
            return false;
        symbol = find(p, scope, token->atom, is_last ? WANT_ANY : WANT_TYPE);
        if (is_last || !symbol)
            break;
        scope = symbol->kind == SYMBOL_NAMESPACE ? symbol->scope
                : symbol->kind == SYMBOL_TYPE    ? hlsl_type_scope(p, symbol->type)
                                                 : NULL;
        if (!scope)
            return false;
        token += keyword_of(p, token + 2) == KEYWORD_TEMPLATE;
    }
    if (!symbol || symbol->kind != SYMBOL_TEMPLATE || symbol->generic->kind == TEMPLATE_VARIABLE)
        return false;
    Template *generic = symbol->generic;
    p->at = token + 1;
    *argument = (TemplateArgument){.type = ast_type_void(p->unit)};
    if (current_instance(p, generic) || has_only_defaults(generic))
        *argument = parse_instance(p, generic, token->loc);
    argument->generic = generic;
    return true;
}

static bool may_start_type(Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER))
        return at(p, TOKEN_COLON_COLON);
    const Name *name = hlsl_name(p, p->at->atom);
    TokenKind next = next_kind(p);
    bool must_be_type = next == TOKEN_IDENTIFIER || next == TOKEN_COLON_COLON;
    const Symbol *symbol = hlsl_lookup(p, p->at->atom, must_be_type ? WANT_TYPE : WANT_ANY);
    if (symbol)
        return symbol->kind >= SYMBOL_TYPE;
    return name->builtin_type != BUILTIN_TYPE_NONE || next == TOKEN_COLON_COLON;
}

const Token *hlsl_peek_type_name(Parser *p)
{
    const Token *start = p->at;
    if (simple_type_at(p))
        return start + 1;
    if (p->lookahead_start != start) {
        if (!may_start_type(p))
            return NULL;
        Resolved name = hlsl_parse_name(p);
        if (p->error_at)
            return NULL;
        p->lookahead = name;
        p->lookahead_start = start;
        p->lookahead_end = p->at;
        p->lookahead_half_taken = p->half_taken;
        p->half_taken = NULL;
        p->at = start;
    }
    return p->lookahead.type ? p->lookahead_end : NULL;
}

Atom hlsl_parse_operator_name(Parser *p)
{
    hlsl_require_version(p, p->at[-1].loc, HLSL_2021, "overloaded operators");
    TokenKind kind = p->at->kind;
    const char *spelling = token_kind_text(kind);
    if (accept(p, TOKEN_LEFT_PAREN)) {
        expect(p, TOKEN_RIGHT_PAREN);
        spelling = "()";
    } else if (accept(p, TOKEN_LEFT_BRACKET)) {
        expect(p, TOKEN_RIGHT_BRACKET);
        spelling = "[]";
    } else if (kind >= TOKEN_PLUS && kind <= TOKEN_MINUS_MINUS) {
        if ((kind >= TOKEN_ASSIGN && kind <= TOKEN_SHIFT_RIGHT_ASSIGN) || kind >= TOKEN_PLUS_PLUS)
            diag_error(p->env, p->at->loc, DIAG_UNSUPPORTED, "'operator%s' cannot be overloaded",
                       spelling);
        p->at++;
    } else if (kind == TOKEN_IDENTIFIER) {
        diag_error(p->env, p->at->loc, DIAG_SYNTAX, "HLSL has no conversion operators");
        hlsl_abandon(p);
    } else {
        hlsl_syntax_error(p, "an operator that can be overloaded");
    }
    return atom_from_text(p->env, arena_format(p->arena, "operator%s", spelling));
}

static bool at_scope_prefix(Parser *p, Scope *qualifier)
{
    if (!at(p, TOKEN_IDENTIFIER) || next_kind(p) != TOKEN_LESS)
        return at(p, TOKEN_IDENTIFIER) && next_kind(p) == TOKEN_COLON_COLON;
    const Symbol *symbol = find(p, qualifier, p->at->atom, WANT_ANY);
    return symbol && symbol->kind == SYMBOL_TEMPLATE;
}

bool hlsl_is_parenthesized_declarator(Parser *p, const Token *open)
{
    if (open->kind != TOKEN_LEFT_PAREN || !p->rules->has_cpp_declarations)
        return false;
    const Token *token = open;
    while (token->kind == TOKEN_LEFT_PAREN)
        token++;
    ptrdiff_t depth = token - open;
    if (token->kind != TOKEN_IDENTIFIER || keyword_of(p, token++))
        return false;
    while (token->kind == TOKEN_LEFT_BRACKET || (depth > 0 && token->kind == TOKEN_RIGHT_PAREN)) {
        depth -= token->kind == TOKEN_RIGHT_PAREN;
        token = token->kind == TOKEN_RIGHT_PAREN ? token + 1 : hlsl_after_brackets(token);
    }
    return depth == 0 && (token->kind == TOKEN_ASSIGN || token->kind == TOKEN_SEMICOLON ||
                          token->kind == TOKEN_COMMA);
}

static Declarator open_declarator(Parser *p)
{
    Declarator declarator = {0};
    while (at(p, TOKEN_LEFT_PAREN) && p->rules->has_cpp_declarations) {
        p->at++;
        declarator.open_parentheses++;
    }
    return declarator;
}

static Declarator close_declarator(Parser *p, Declarator declarator)
{
    while (declarator.open_parentheses && accept(p, TOKEN_RIGHT_PAREN))
        declarator.open_parentheses--;
    if (declarator.open_parentheses && !at(p, TOKEN_LEFT_BRACKET))
        expect(p, TOKEN_RIGHT_PAREN);
    return declarator;
}

Declarator hlsl_parse_plain_declarator(Parser *p)
{
    Declarator declarator = open_declarator(p);
    declarator.loc = p->at->loc;
    declarator.name = hlsl_expect_identifier(p);
    return close_declarator(p, declarator);
}

const AstType *hlsl_finish_declarator(Parser *p, const Declarator *name, const AstType *element)
{
    const AstType *type = hlsl_parse_array_suffix(p, element);
    for (uint32_t i = 0; i < name->open_parentheses; i++)
        expect(p, TOKEN_RIGHT_PAREN);
    return type;
}

Declarator hlsl_parse_declarator(Parser *p)
{
    Declarator declarator = open_declarator(p);
    while (at_scope_prefix(p, declarator.qualifier)) {
        Resolved prefix = parse_component(p, declarator.qualifier);
        declarator.qualifier = scope_named(p, &prefix);
        if (!declarator.qualifier) {
            diag_error(p->env, prefix.loc, DIAG_UNDECLARED, "'%s' is not a struct or namespace",
                       text_of(p, prefix.name));
            hlsl_abandon(p);
        }
        expect(p, TOKEN_COLON_COLON);
    }
    declarator.loc = p->at->loc;
    // A bit-field that is only padding has no name.
    if (at(p, TOKEN_COLON) && next_kind(p) == TOKEN_NUMBER &&
        p->context.scope->kind == SCOPE_RECORD)
        return declarator;
    declarator.name = accept_keyword(p, KEYWORD_OPERATOR) ? hlsl_parse_operator_name(p)
                                                          : hlsl_expect_identifier(p);
    return close_declarator(p, declarator);
}

bool hlsl_report_unsupported(Parser *p, const Resolved *name)
{
    static const struct {
        const char *prefix;
        const char *feature;
    } features[] = {
        {"dx::", "shader execution reordering (dx::HitObject)"},
        {"DispatchNodeInputRecord", "work graphs"},
        {"GroupNodeInputRecords", "work graphs"},
        {"ThreadNodeInputRecord", "work graphs"},
        {"NodeOutput", "work graphs"},
    };
    const char *text = text_of(p, name->name);
    const char *as_scope = arena_format(p->arena, "%s::", text);
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (strncmp(as_scope, features[i].prefix, strlen(features[i].prefix)) == 0) {
            diag_error(p->env, name->loc, DIAG_UNSUPPORTED,
                       "'%s' needs %s, which Refract does not support", text, features[i].feature);
            return true;
        }
    }
    return false;
}

void hlsl_report_undeclared(Parser *p, const Resolved *name, Wanted wanted)
{
    if (p->error_at || hlsl_report_unsupported(p, name))
        return;
    const char *text = text_of(p, name->name);
    const char *what = wanted == WANT_TYPE ? "unknown type name" : "use of undeclared identifier";
    if (wanted == WANT_CALLABLE && hlsl_lookup(p, name->name, WANT_ANY) && !name->qualifier) {
        diag_error(p->env, name->loc, DIAG_TYPE, "'%s' is not a function", text);
        return;
    }
    bool is_16_bit = strstr(text, "int16_t") || strstr(text, "float16_t");
    const char *hint = is_16_bit ? "; 16-bit types need -enable-16bit-types"
                       : strstr(text, "vk::khr::")
                           ? "; include <vk/khr/cooperative_matrix.h>"
                           : hlsl_suggest_name(p, name->qualifier, name->name, wanted);
    diag_error(p->env, name->loc, DIAG_UNDECLARED, "%s '%s'%s", what, text, hint);
}
