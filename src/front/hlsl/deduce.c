// Deduces a template's arguments by laying the tokens of its pattern beside the given types.
//
// It only collects values for the parameters. The caller replays the pattern with them, which shows
// whether they fit; so whatever is not understood here can simply be skipped.
#include "front/hlsl/parser.h"

const Token *hlsl_argument_end(const Token *token, bool *takes_half)
{
    uint32_t angles = 0;
    *takes_half = false;
    for (const Token *first = token;; token++) {
        switch (token->kind) {
        case TOKEN_LEFT_PAREN:
        case TOKEN_LEFT_BRACKET:
        case TOKEN_LEFT_BRACE:
            token = hlsl_after_brackets(token) - 1;
            break;
        case TOKEN_LESS:
            angles += token != first && token[-1].kind == TOKEN_IDENTIFIER;
            break;
        case TOKEN_SHIFT_RIGHT:
            *takes_half = angles == 1;
            if (angles < 2)
                return token;
            angles -= 2;
            break;
        case TOKEN_GREATER:
            if (angles-- == 0)
                return token;
            break;
        case TOKEN_COMMA:
        case TOKEN_ASSIGN:
            if (angles == 0)
                return token;
            break;
        case TOKEN_END:
        case TOKEN_SEMICOLON:
        case TOKEN_RIGHT_PAREN:
        case TOKEN_RIGHT_BRACKET:
        case TOKEN_RIGHT_BRACE:
            return token;
        default:
            break;
        }
    }
}

static const Token *end_of_argument(const Token *token)
{
    bool takes_half;
    return hlsl_argument_end(token, &takes_half);
}

const Token *hlsl_default_argument_end(const Token *token)
{
    // Its angle brackets may be operators.
    token = end_of_argument(token);
    while (token->kind != TOKEN_COMMA && token->kind != TOKEN_RIGHT_PAREN &&
           token->kind != TOKEN_END)
        token = end_of_argument(token + 1);
    return token;
}

// The parameter's position, or the number of parameters if the token names none.
static uint32_t parameter_named(const Template *generic, const Token *token)
{
    uint32_t i = 0;
    while (i < generic->parameters.count &&
           (token->kind != TOKEN_IDENTIFIER || generic->parameters.items[i].name != token->atom))
        i++;
    return i;
}

static void bind(Parser *p, Deduction *deduction, uint32_t position, TemplateArgument given)
{
    TemplateArgument *known = &deduction->arguments[position];
    if (position < deduction->explicit_count)
        return;
    if (!known->type) {
        *known = given;
        return;
    }
    deduction->specificity++;
    deduction->has_conflict |= given.generic != known->generic;
    if (given.is_value || known->is_value) {
        deduction->has_conflict |= given.is_value != known->is_value || given.value != known->value;
        return;
    }
    // A literal goes along with whatever the other arguments say.
    bool is_known_literal = ast_type_concrete(p->unit, known->type) != known->type;
    bool is_given_literal = ast_type_concrete(p->unit, given.type) != given.type;
    if (is_known_literal && (!is_given_literal || given.type->scalar > known->type->scalar))
        *known = given;
    else if (!is_given_literal &&
             (given.type->plain != known->type->plain || given.value != known->value))
        deduction->has_conflict = true;
}

static TemplateArgument value_argument(Parser *p, uint32_t value)
{
    return (TemplateArgument){.type = scalar_type(p, AST_INT), .value = value, .is_value = true};
}

// The arguments with which the template named by `token` gives `type`. `room` holds three.
static TemplateArguments arguments_of(Parser *p, const Token *token, const AstType *type,
                                      TemplateArgument *room)
{
    BuiltinType builtin = hlsl_name(p, token->atom)->builtin_type;
    if ((builtin == BUILTIN_TYPE_VECTOR && type->kind == AST_TYPE_VECTOR) ||
        (builtin == BUILTIN_TYPE_MATRIX && type->kind == AST_TYPE_MATRIX)) {
        uint32_t count = 0;
        room[count++] = (TemplateArgument){.type = scalar_type(p, type->scalar)};
        if (builtin == BUILTIN_TYPE_MATRIX)
            room[count++] = value_argument(p, type->rows);
        room[count++] = value_argument(p, type->columns);
        return (TemplateArguments){room, count, count};
    }
    if (builtin == BUILTIN_TYPE_OBJECT && type->kind == AST_TYPE_OBJECT) {
        room[0] = (TemplateArgument){.type = type->element};
        room[1] = value_argument(p, type->count);
        return type->element ? (TemplateArguments){room, 2, 2}
                             : (TemplateArguments){room + 1, 1, 1};
    }
    while (type->kind == AST_TYPE_STRUCT || type->kind == AST_TYPE_OBJECT) {
        const Instance *instance = hlsl_instance_of(p, type);
        if (instance && instance->generic->name == token->atom)
            return instance->arguments;
        if (!type->record)
            break;
        const AstVariableVec *fields = &type->record->fields;
        if (!fields->count || !fields->items[0]->is_base)
            break;
        type = fields->items[0]->type;
    }
    return (TemplateArguments){0};
}

static void match_pattern(Parser *p, Deduction *deduction, const Token *token,
                          TemplateArgument given);

// `token` is the `<`.
static void match_list(Parser *p, Deduction *deduction, const Token *token,
                       const TemplateArguments *arguments)
{
    descend(p);
    for (uint32_t i = 0; i < arguments->count && (i == 0 || token->kind == TOKEN_COMMA); i++) {
        if (arguments->items[i].type)
            match_pattern(p, deduction, token + 1, arguments->items[i]);
        token = end_of_argument(token + 1);
    }
    ascend(p);
}

// Takes the `[N]` between `token` and `end` off the type.
static const AstType *match_arrays(Parser *p, Deduction *deduction, const Token *token,
                                   const Token *end, const AstType *type)
{
    for (; token < end && type->kind == AST_TYPE_ARRAY; token++) {
        if (token->kind == TOKEN_LESS) {
            do
                token = end_of_argument(token + 1);
            while (token->kind == TOKEN_COMMA);
        } else if (token->kind == TOKEN_LEFT_BRACKET) {
            uint32_t position = parameter_named(deduction->generic, token + 1);
            if (position < deduction->generic->parameters.count &&
                token[2].kind == TOKEN_RIGHT_BRACKET)
                bind(p, deduction, position, value_argument(p, type->count));
            deduction->specificity++;
            type = type->element;
            token = hlsl_after_brackets(token) - 1;
        }
    }
    return type;
}

static bool is_mere_qualifier(Parser *p, const Token *token)
{
    if (token->kind != TOKEN_IDENTIFIER ||
        (token[1].kind != TOKEN_IDENTIFIER && token[1].kind != TOKEN_COLON_COLON))
        return false;
    const Name *name = hlsl_name(p, token->atom);
    return name->qualifier || name->keyword == KEYWORD_STRUCT || name->keyword == KEYWORD_TYPENAME;
}

// The alias template that a pattern names, perhaps with namespaces before it, or NULL.
static const Template *alias_named(Parser *p, const Template *generic, const Token *token)
{
    Scope *scope = token->kind == TOKEN_COLON_COLON ? p->global_scope : generic->scope;
    token += token->kind == TOKEN_COLON_COLON;
    if (token->kind != TOKEN_IDENTIFIER)
        return NULL;
    const Symbol *symbol = hlsl_lookup_type_from(p, scope, token->atom);
    for (; symbol && symbol->kind == SYMBOL_NAMESPACE && token[1].kind == TOKEN_COLON_COLON &&
           token[2].kind == TOKEN_IDENTIFIER;
         token += 2)
        symbol = hlsl_lookup_in(p, symbol->scope, token[2].atom, WANT_TYPE);
    bool is_alias =
        symbol && symbol->kind == SYMBOL_TEMPLATE && symbol->generic->kind == TEMPLATE_ALIAS;
    return is_alias ? symbol->generic : NULL;
}

// The arguments with which an alias gives the type. Those that the type does not show have none.
static TemplateArguments arguments_of_alias(Parser *p, const Template *alias,
                                            TemplateArgument given)
{
    uint32_t count = alias->parameters.count;
    Deduction inner = {.generic = alias,
                       .arguments = ARENA_ARRAY(p->arena, TemplateArgument, count)};
    descend(p);
    match_pattern(p, &inner, alias->tokens, given);
    ascend(p);
    return (TemplateArguments){inner.arguments, count, count};
}

// `Holder<T>`, where Holder is a parameter. `token` is the `<`.
static void match_applied_parameter(Parser *p, Deduction *deduction, uint32_t position,
                                    const Token *token, const AstType *type)
{
    const Instance *instance = hlsl_instance_of(p, type);
    if (!instance)
        return;
    deduction->specificity++;
    bind(p, deduction, position,
         (TemplateArgument){.type = ast_type_void(p->unit), .generic = instance->generic});
    match_list(p, deduction, token, &instance->arguments);
}

static void match_pattern(Parser *p, Deduction *deduction, const Token *token,
                          TemplateArgument given)
{
    const Template *generic = deduction->generic;
    const Token *end = end_of_argument(token);
    while (token->kind == TOKEN_LEFT_BRACKET)
        token = hlsl_after_brackets(token);
    bool is_const = keyword_of(p, end - 1) == KEYWORD_CONST;
    for (; is_mere_qualifier(p, token); token++)
        is_const |= keyword_of(p, token) == KEYWORD_CONST;
    if (is_const && !given.is_value && given.value == AST_CONST) {
        given.value = 0;
        deduction->specificity++;
    }
    const Template *alias = alias_named(p, generic, token);
    token += token->kind == TOKEN_COLON_COLON;
    while (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_COLON_COLON &&
           parameter_named(generic, token) == generic->parameters.count)
        token += 2;
    if (!given.is_value)
        given.type = match_arrays(p, deduction, token, end, given.type);

    uint32_t position = parameter_named(generic, token);
    if (position < generic->parameters.count && token[1].kind == TOKEN_LESS &&
        generic->parameters.items[position].is_template) {
        match_applied_parameter(p, deduction, position, token + 1, given.type);
        return;
    }
    if (position < generic->parameters.count) {
        bool is_value = generic->parameters.items[position].value_type != NULL;
        if (is_value ? token + 1 == end : token[1].kind != TOKEN_COLON_COLON)
            bind(p, deduction, position, given);
        return;
    }
    deduction->specificity += 2;
    if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_LESS && !given.is_value) {
        TemplateArgument room[3];
        TemplateArguments arguments =
            alias ? arguments_of_alias(p, alias, given) : arguments_of(p, token, given.type, room);
        match_list(p, deduction, token + 1, &arguments);
    }
}

void hlsl_deduce_from_call(Parser *p, Deduction *deduction, const Call *call)
{
    const Token *token = deduction->generic->pattern;
    for (uint32_t i = 0; i < call->count && (i == 0 || token->kind == TOKEN_COMMA); i++) {
        match_pattern(p, deduction, token + 1,
                      (TemplateArgument){.type = call->arguments[i]->type});
        token = end_of_argument(token + 1);
        if (token->kind == TOKEN_ASSIGN)
            token = hlsl_default_argument_end(token + 1);
    }
    for (uint32_t i = 0; i < deduction->generic->parameters.count; i++) {
        TemplateArgument *argument = &deduction->arguments[i];
        if (argument->type)
            argument->type = ast_type_concrete(p->unit, argument->type);
    }
}

void hlsl_deduce_from_arguments(Parser *p, Deduction *deduction, const TemplateArguments *arguments)
{
    match_list(p, deduction, deduction->generic->pattern, arguments);
}
