// Declares templates and their specialisations, and parses template arguments.
//
// Only a template's parameters and name are read here. The rest is matched by its brackets and
// kept as tokens, for instance.c to replay.
#include "front/hlsl/parser.h"

static bool parse_argument(Parser *p, TemplateArgument *argument)
{
    if (hlsl_accept_template_name(p, argument))
        return !ast_type_is_error(argument->type);
    if (hlsl_at_type(p)) {
        *argument = hlsl_parse_qualified_type(p);
        return !ast_type_is_error(argument->type);
    }
    AstExpr *expr = hlsl_parse_conditional(p);
    *argument =
        (TemplateArgument){.type = ast_type_concrete(p->unit, expr->type), .is_value = true};
    return hlsl_require_integer(p, expr, "a template argument", &argument->value);
}

bool hlsl_parse_template_argument(Parser *p, TemplateArgument *argument)
{
    bool in_angle_brackets = p->context.in_angle_brackets;
    p->context.in_angle_brackets = true;
    descend(p);
    bool is_valid = parse_argument(p, argument);
    ascend(p);
    p->context.in_angle_brackets = in_angle_brackets;
    return is_valid;
}

static bool expect_closing_angle(Parser *p)
{
    return hlsl_accept_closing_angle(p) || expect(p, TOKEN_GREATER);
}

bool hlsl_parse_template_arguments(Parser *p, TemplateArguments *arguments)
{
    expect(p, TOKEN_LESS);
    if (hlsl_accept_closing_angle(p))
        return true;
    bool is_valid = true;
    do {
        TemplateArgument argument = {0};
        is_valid &= hlsl_parse_template_argument(p, &argument);
        VEC_PUSH(p->arena, arguments, argument);
    } while (accept(p, TOKEN_COMMA));
    return expect_closing_angle(p) && is_valid;
}

// Moves to the end of an argument that cannot be parsed yet.
static void skip_argument(Parser *p)
{
    bool takes_half;
    p->at = hlsl_argument_end(p->at, &takes_half);
    p->half_taken = takes_half ? p->at : NULL;
}

static void skip_arguments(Parser *p)
{
    p->at++;
    do
        skip_argument(p);
    while (accept(p, TOKEN_COMMA));
    expect_closing_angle(p);
}

static TemplateParameter parse_parameter(Parser *p)
{
    TemplateParameter parameter = {.loc = p->at->loc};
    const Token *start = p->at;
    // The parameters of a parameter only describe it.
    parameter.is_template = next_kind(p) == TOKEN_LESS && accept_keyword(p, KEYWORD_TEMPLATE);
    if (parameter.is_template) {
        do {
            p->at++;
            skip_argument(p);
        } while (at(p, TOKEN_COMMA) || at(p, TOKEN_ASSIGN));
        expect_closing_angle(p);
    }
    bool is_type = accept_keyword(p, KEYWORD_TYPENAME) || accept_keyword(p, KEYWORD_CLASS);
    if (is_type && next_kind(p) != TOKEN_LESS && next_kind(p) != TOKEN_COLON_COLON) {
        if (at(p, TOKEN_IDENTIFIER))
            parameter.name = hlsl_expect_identifier(p);
    } else if (parameter.is_template) {
        hlsl_syntax_error(p, "'class'");
    } else {
        parameter.value_type = start;
        skip_argument(p);
        const Token *last = p->at - 1;
        if (p->at == start)
            hlsl_syntax_error(p, "a template parameter");
        else if (last > start && last->kind == TOKEN_IDENTIFIER &&
                 last[-1].kind != TOKEN_COLON_COLON && !hlsl_name(p, last->atom)->builtin_type)
            parameter.name = last->atom;
    }
    if (accept(p, TOKEN_ASSIGN)) {
        parameter.default_argument = p->at;
        skip_argument(p);
    }
    return parameter;
}

static Template *parse_template_head(Parser *p)
{
    Template *generic = ARENA_NEW(p->arena, Template);
    hlsl_require_version(p, (p->at++)->loc, HLSL_2021, "templates");
    generic->id = p->next_id++;
    generic->scope = p->context.scope;
    generic->sequence = ++p->sequence;
    generic->last_visible = min_u32(p->context.last_visible, p->sequence);
    expect(p, TOKEN_LESS);
    if (accept(p, TOKEN_GREATER))
        return generic;
    do {
        TemplateParameter parameter = parse_parameter(p);
        if (generic->parameters.count == MAX_TEMPLATE_PARAMETERS)
            diag_limit(p->env, parameter.loc, "a template has more than %u parameters",
                       MAX_TEMPLATE_PARAMETERS);
        VEC_PUSH(p->arena, &generic->parameters, parameter);
    } while (accept(p, TOKEN_COMMA));
    expect_closing_angle(p);
    return generic;
}

// Moves past a `;` or a body in braces. Returns whether it was a body.
static bool skip_definition(Parser *p)
{
    while (before(p, TOKEN_SEMICOLON) && !at(p, TOKEN_LEFT_BRACE) && !at(p, TOKEN_RIGHT_BRACE)) {
        if (at(p, TOKEN_LEFT_PAREN))
            hlsl_skip_brackets(p);
        else
            p->at++;
    }
    if (!at(p, TOKEN_LEFT_BRACE)) {
        expect(p, TOKEN_SEMICOLON);
        return false;
    }
    hlsl_skip_brackets(p);
    return true;
}

static void merge_declaration(Parser *p, Template *earlier, const Template *generic)
{
    if ((earlier->tokens && generic->tokens) ||
        earlier->parameters.count != generic->parameters.count) {
        hlsl_report_redefinition(p, generic->name, generic->loc, earlier->loc);
        return;
    }
    if (!generic->tokens)
        return;
    earlier->tokens = generic->tokens;
    earlier->last_visible = generic->last_visible;
    for (uint32_t i = 0; i < generic->parameters.count; i++) {
        TemplateParameter parameter = generic->parameters.items[i];
        if (!parameter.default_argument)
            parameter.default_argument = earlier->parameters.items[i].default_argument;
        earlier->parameters.items[i] = parameter;
    }
}

static Template *record_template(const Symbol *symbol)
{
    return symbol && symbol->kind == SYMBOL_TEMPLATE && symbol->generic->kind == TEMPLATE_RECORD
               ? symbol->generic
               : NULL;
}

static void parse_record_template(Parser *p, Template *generic)
{
    generic->kind = TEMPLATE_RECORD;
    if (accept(p, TOKEN_COLON_COLON))
        generic->scope = p->global_scope;
    while (next_kind(p) == TOKEN_COLON_COLON && at(p, TOKEN_IDENTIFIER)) {
        const Symbol *outer = hlsl_lookup_type_from(p, generic->scope, p->at->atom);
        if (!outer || outer->kind != SYMBOL_NAMESPACE)
            break;
        generic->scope = outer->scope;
        p->at += 2;
    }
    generic->loc = p->at->loc;
    generic->name = hlsl_expect_identifier(p);
    if (at(p, TOKEN_LESS)) {
        generic->pattern = p->at;
        skip_arguments(p);
    }
    const Token *tokens = p->at;
    if (skip_definition(p)) {
        generic->tokens = tokens;
        expect(p, TOKEN_SEMICOLON);
    }
    Template *earlier =
        record_template(generic->pattern ? hlsl_lookup_type_from(p, generic->scope, generic->name)
                                         : hlsl_declared_in(p, generic->scope, generic->name));
    if (generic->pattern && !earlier)
        diag_error(p->env, generic->loc, DIAG_TEMPLATE, "'%s' is not a struct template",
                   text_of(p, generic->name));
    else if (generic->pattern && generic->tokens)
        VEC_PUSH(p->arena, &earlier->specializations, generic);
    else if (earlier && !generic->pattern)
        merge_declaration(p, earlier, generic);
    else if (!earlier)
        hlsl_declare(p, SYMBOL_TEMPLATE, generic->name, generic->loc)->generic = generic;
}

static void parse_alias_template(Parser *p, Template *generic)
{
    generic->kind = TEMPLATE_ALIAS;
    generic->loc = p->at->loc;
    generic->name = hlsl_expect_identifier(p);
    if (at(p, TOKEN_LEFT_BRACKET))
        generic->suffix = p->at;
    while (at(p, TOKEN_LEFT_BRACKET))
        hlsl_skip_brackets(p);
    expect(p, TOKEN_ASSIGN);
    generic->tokens = p->at;
    skip_definition(p);
    hlsl_declare(p, SYMBOL_TEMPLATE, generic->name, generic->loc)->generic = generic;
}

// The names in the declaration of a function or a variable.
typedef struct Names {
    const Token *name;
    const Token *owner; // The name before the last `::` in front of it, or NULL.
} Names;

// Moves to a function's parameters or a variable's value, without understanding the type.
static Names find_names(Parser *p, Template *generic)
{
    Names names = {0};
    while (!(at(p, TOKEN_LEFT_PAREN) || at(p, TOKEN_ASSIGN) || at(p, TOKEN_SEMICOLON)) ||
           !names.name) {
        const Token *token = p->at;
        Keyword keyword = keyword_of(p, token);
        if (accept_keyword(p, KEYWORD_OPERATOR)) {
            generic->name = hlsl_parse_operator_name(p);
            names.name = token;
        } else if (keyword == KEYWORD_DECLTYPE || keyword == KEYWORD_GNU_DECLTYPE) {
            p->at++;
            if (at(p, TOKEN_LEFT_PAREN))
                hlsl_skip_brackets(p);
        } else if (accept(p, TOKEN_IDENTIFIER)) {
            generic->name = token->atom;
            names.owner = token[-1].kind == TOKEN_COLON_COLON ? names.name : NULL;
            names.name = token;
            if (at(p, TOKEN_LESS))
                skip_arguments(p);
            generic->suffix = p->at;
        } else if (at(p, TOKEN_LESS)) {
            skip_arguments(p);
        } else if (at(p, TOKEN_LEFT_BRACKET)) {
            hlsl_skip_brackets(p);
        } else if (!accept(p, TOKEN_COLON_COLON)) {
            hlsl_syntax_error(p, "the parameters of a function template");
            return (Names){0};
        }
    }
    generic->loc = names.name->loc;
    return names;
}

static void parse_variable_template(Parser *p, Template *generic, const Token *name)
{
    generic->kind = TEMPLATE_VARIABLE;
    if (skip_definition(p))
        expect(p, TOKEN_SEMICOLON);
    if (p->error_at)
        return;
    if (name[1].kind != TOKEN_LESS) {
        hlsl_declare(p, SYMBOL_TEMPLATE, generic->name, generic->loc)->generic = generic;
        return;
    }
    generic->pattern = name + 1;
    const Symbol *symbol = hlsl_lookup_type_from(p, generic->scope, generic->name);
    if (symbol && symbol->kind == SYMBOL_TEMPLATE && symbol->generic->kind == TEMPLATE_VARIABLE)
        VEC_PUSH(p->arena, &symbol->generic->specializations, generic);
    else
        diag_error(p->env, generic->loc, DIAG_TEMPLATE, "'%s' is not a variable template",
                   text_of(p, generic->name));
}

// Also a static member that is defined outside its struct template.
static void parse_function_template(Parser *p, Template *generic, Names names)
{
    const Token *owner = names.owner;
    if (names.name[1].kind == TOKEN_LESS && keyword_of(p, names.name) != KEYWORD_OPERATOR)
        diag_error(p->env, generic->loc, DIAG_TEMPLATE,
                   "a function template cannot be specialised in part; overload it instead");
    generic->kind = TEMPLATE_FUNCTION;
    generic->pattern = p->at;
    generic->has_body = skip_definition(p);
    accept(p, TOKEN_SEMICOLON);
    if (p->error_at)
        return;
    if (!owner) {
        Overloads *overloads = hlsl_declare_overloads(p, generic->name, generic->loc);
        VEC_PUSH(p->arena, &overloads->templates, generic);
        return;
    }
    Template *record = record_template(hlsl_lookup(p, owner->atom, WANT_TYPE));
    if (record && !p->context.in_template) {
        VEC_PUSH(p->arena, &record->member_definitions, generic);
        return;
    }
    Replay replay = hlsl_begin_replay(p, owner, p->context.scope);
    Scope *scope = hlsl_parse_declarator(p).qualifier;
    hlsl_end_replay(p, &replay);
    const Symbol *symbol = scope ? hlsl_declared_in(p, scope, generic->name) : NULL;
    if (!symbol || symbol->kind != SYMBOL_FUNCTIONS || generic->pattern->kind != TOKEN_LEFT_PAREN) {
        diag_error(p->env, generic->loc, DIAG_UNDECLARED,
                   "this definition of '%s' matches no declaration", text_of(p, generic->name));
        return;
    }
    generic->scope = hlsl_definition_scope(p, scope);
    VEC_PUSH(p->arena, &symbol->overloads->templates, generic);
}

// A call that the specialisation would match exactly.
static Call call_like(Parser *p, const AstFunction *function, const TemplateArguments *arguments)
{
    Call call = {.template_arguments = *arguments,
                 .count = function->parameter_count - function->has_this};
    call.arguments = ARENA_ARRAY(p->arena, AstExpr *, call.count);
    for (uint32_t i = 0; i < call.count; i++)
        call.arguments[i] =
            hlsl_variable_expr(p, function->loc, function->parameters[function->has_this + i]);
    return call;
}

// template<> float f<float>(float x) { ... }
static void parse_function_specialization(Parser *p)
{
    Specifiers specifiers = hlsl_parse_specifiers(p, hlsl_parse_attributes(p, NULL));
    Declarator name = hlsl_parse_declarator(p);
    TemplateArguments arguments = {0};
    if (at(p, TOKEN_LESS) && !hlsl_parse_template_arguments(p, &arguments))
        hlsl_abandon(p);
    Scope *outer = p->context.scope;
    p->context.scope = name.qualifier ? name.qualifier : outer;
    Function *definition = hlsl_parse_signature(p, &specifiers, &name);
    const Symbol *symbol = hlsl_lookup(p, name.name, WANT_CALLABLE);
    p->context.scope = outer;

    Function *function = NULL;
    if (symbol && symbol->kind == SYMBOL_FUNCTIONS) {
        Call call = call_like(p, &definition->ast, &arguments);
        call.loc = name.loc;
        call.has_template_arguments = symbol->overloads->templates.count != 0;
        function = hlsl_choose_overload(p, symbol->overloads, &call).function;
    }
    if (!function || !hlsl_same_parameters(&function->ast, &definition->ast) ||
        function->ast.result->plain != definition->ast.result->plain) {
        diag_error(p->env, name.loc, DIAG_TEMPLATE,
                   "this specialisation of '%s' matches no template", text_of(p, name.name));
        function = definition;
    } else if (!function->is_checked_when_used && definition->body) {
        hlsl_report_redefinition(p, name.name, name.loc, function->ast.loc);
        function = definition;
    }
    if (!definition->body) {
        expect(p, TOKEN_SEMICOLON);
        return;
    }
    hlsl_define_function(p, function, definition);
    function->is_checked_when_used = definition->is_checked_when_used;
    hlsl_meet_body(p, function);
}

static void parse_named_template(Parser *p, Template *generic)
{
    generic->tokens = p->at;
    Names names = find_names(p, generic);
    if (p->error_at)
        return;
    bool is_function = at(p, TOKEN_LEFT_PAREN);
    if (!is_function && !names.owner) {
        parse_variable_template(p, generic, names.name);
    } else if (generic->parameters.count > 0) {
        parse_function_template(p, generic, names);
    } else {
        p->at = generic->tokens;
        generic->name = ATOM_NONE;
        if (is_function)
            parse_function_specialization(p);
        else
            hlsl_parse_declaration(p, hlsl_parse_attributes(p, NULL), NULL, false);
    }
}

void hlsl_parse_template(Parser *p, const AstAttribute *attributes)
{
    hlsl_place_attributes(p, attributes, 'F');
    // An explicit instantiation changes nothing: instances are made where they are used.
    if (next_kind(p) != TOKEN_LESS) {
        skip_definition(p);
        return;
    }
    SourceLoc first = p->at->loc;
    Template *generic = parse_template_head(p);
    generic->is_class = accept_keyword(p, KEYWORD_CLASS);
    if (generic->is_class || accept_keyword(p, KEYWORD_STRUCT))
        parse_record_template(p, generic);
    else if (accept_keyword(p, KEYWORD_USING))
        parse_alias_template(p, generic);
    else
        parse_named_template(p, generic);
    generic->last_visible = min_u32(p->context.last_visible, p->sequence); // Now with its name.
    if (generic->name)
        hlsl_keep_definition(
            p, first,
            (AstDefinition){AST_DEFINES_TEMPLATE, generic->name, generic->loc, .type = NULL});
}
