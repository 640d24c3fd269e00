// Parses the signatures of functions and methods, and declares them.
#include "front/hlsl/parser.h"

static AstDirection direction_of(uint32_t qualifiers)
{
    if (qualifiers & AST_GROUPSHARED)
        return AST_DIRECTION_REFERENCE;
    if (!(qualifiers & AST_OUT))
        return AST_DIRECTION_IN;
    return qualifiers & AST_IN ? AST_DIRECTION_INOUT : AST_DIRECTION_OUT;
}

static void parse_default_argument(Parser *p, AstVariable *parameter)
{
    if (!p->rules->has_list_default_arguments && at(p, TOKEN_LEFT_BRACE))
        diag_error(p->env, p->at->loc, DIAG_INITIALIZER,
                   "from shader model 6 a default value cannot be a list");
    const AstType *type = parameter->type;
    uint32_t runtime_reads = p->runtime_reads;
    parameter->initializer = hlsl_parse_initializer(p, &type);
    if (!p->rules->has_cpp_default_arguments && p->runtime_reads != runtime_reads &&
        !type->has_objects)
        diag_error(p->env, parameter->loc, DIAG_NOT_CONSTANT,
                   "below shader model 6 a default value must be constant");
    if (parameter->direction != AST_DIRECTION_IN)
        diag_error(p->env, parameter->loc, DIAG_INITIALIZER,
                   "an output parameter cannot have a default value");
}

// In a template, a default value that does not suit this instance harms only calls that need it.
static void try_default_argument(Parser *p, AstVariable *parameter)
{
    const Token *start = p->at;
    uint32_t mute = diag_mute(p->env);
    Replay replay = hlsl_begin_replay(p, start, p->context.scope);
    p->context = replay.context;
    parse_default_argument(p, parameter);
    const Token *end = p->at;
    hlsl_end_replay(p, &replay);
    if (diag_unmute(p->env, mute)) {
        parameter->initializer = hlsl_poison(p, parameter->loc);
        end = hlsl_default_argument_end(start);
    }
    p->at = end;
}

// A call can leave out only the parameters after the last one without a usable default value.
static void drop_unusable_defaults(const AstFunction *function)
{
    bool drops = false;
    for (uint32_t i = function->parameter_count; i-- > 0;) {
        AstVariable *parameter = function->parameters[i];
        drops |= !parameter->initializer || is_poison(parameter->initializer);
        if (drops)
            parameter->initializer = NULL;
    }
}

static const AstType *check_parameter_type(Parser *p, const AstType *type, SourceLoc loc)
{
    if (!type) {
        diag_error(p->env, loc, DIAG_TYPE, "a parameter cannot be 'auto'");
        return error_type(p);
    }
    if (ast_type_is_object(type, AST_OBJECT_STRING) && p->language->profile.stage != STAGE_EFFECT &&
        p->rules->reads_effects) {
        diag_error(p->env, loc, DIAG_TYPE, "a parameter cannot be a string");
        return error_type(p);
    }
    if (ast_type_is_unsized(type) && !type->has_objects && !p->rules->has_cpp_declarations) {
        diag_error(p->env, loc, DIAG_TYPE, "an array parameter needs a size");
        return error_type(p);
    }
    return type->kind == AST_TYPE_VOID ? hlsl_require_complete(p, type, loc) : type;
}

static AstVariable *parse_parameter(Parser *p)
{
    Specifiers specifiers = hlsl_parse_specifiers(p, hlsl_parse_attributes(p, NULL));
    hlsl_check_qualifiers(p, &specifiers, DECLARED_PARAMETER);
    bool has_name = at(p, TOKEN_IDENTIFIER) || at(p, TOKEN_LEFT_PAREN);
    Declarator name =
        has_name ? hlsl_parse_plain_declarator(p) : (Declarator){.loc = specifiers.loc};
    SourceLoc loc = name.loc;
    const AstType *type =
        check_parameter_type(p, hlsl_finish_declarator(p, &name, specifiers.type), loc);

    AstVariable *parameter = ast_variable_new(p->unit, name.name, loc, type, AST_STORAGE_PARAMETER);
    parameter->qualifiers = specifiers.qualifiers & ~(uint32_t)QUALIFIERS_OF_TYPE;
    parameter->direction = (uint8_t)direction_of(specifiers.qualifiers);
    AstDecorations decorations = {.attributes =
                                      hlsl_place_attributes(p, specifiers.attributes, 'V')};
    if (decorations.attributes &&
        ast_find_attribute(decorations.attributes, AST_ATTRIBUTE_VK_EXT_REFERENCE))
        parameter->direction = AST_DIRECTION_REFERENCE;
    if (specifiers.qualifiers & AST_UNIFORM)
        decorations.type_alias = specifiers.alias;
    hlsl_parse_decorations(p, &decorations);
    hlsl_reject_packoffset(p, &decorations);
    hlsl_check_registers(p, parameter, &decorations);
    parameter->decorations = hlsl_keep_decorations(p, &decorations);
    if (!accept(p, TOKEN_ASSIGN))
        return parameter;
    hlsl_complete_instance(p, type, loc);
    if (p->context.in_template)
        try_default_argument(p, parameter);
    else
        parse_default_argument(p, parameter);
    return parameter;
}

static bool at_void_parameter_list(Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER) || next_kind(p) != TOKEN_RIGHT_PAREN)
        return false;
    const Symbol *alias = hlsl_lookup(p, p->at->atom, WANT_TYPE);
    const AstType *type = alias && alias->kind == SYMBOL_TYPE ? alias->type : simple_type_at(p);
    return type && type->kind == AST_TYPE_VOID;
}

static void parse_parameters(Parser *p, AstFunction *function, const AstType *owner)
{
    AstVariableVec *stack = &p->parameters;
    uint32_t first = stack->count;
    if (owner) {
        AstVariable *self = ast_variable_new(p->unit, atom_from_text(p->env, "this"), function->loc,
                                             owner, AST_STORAGE_PARAMETER);
        self->direction = AST_DIRECTION_REFERENCE;
        VEC_PUSH(p->arena, stack, self);
    }
    expect(p, TOKEN_LEFT_PAREN);
    if (at_void_parameter_list(p)) {
        p->at++;
    } else if (before(p, TOKEN_RIGHT_PAREN)) {
        do {
            SourceLoc start = p->at->loc;
            AstVariable *parameter = parse_parameter(p);
            parameter->range = range_from(p, start);
            parameter->index = stack->count - first;
            VEC_PUSH(p->arena, stack, parameter);
        } while (accept(p, TOKEN_COMMA));
    }
    expect(p, TOKEN_RIGHT_PAREN);

    function->has_this = owner != NULL;
    function->parameter_count = stack->count - first;
    function->variable_count = function->parameter_count;
    function->parameters =
        arena_alloc_array(p->arena, function->parameter_count, sizeof(AstVariable *));
    for (uint32_t i = 0; i < function->parameter_count; i++)
        function->parameters[i] = stack->items[first + i];
    stack->count = first;
    if (p->context.in_template)
        drop_unusable_defaults(function);
}

static const AstType *check_result_type(Parser *p, const Specifiers *specifiers, SourceLoc loc)
{
    hlsl_check_qualifiers(
        p, specifiers, hlsl_record_scope(p->context.scope) ? DECLARED_METHOD : DECLARED_FUNCTION);
    const AstType *type = specifiers->type;
    if (type && !ast_type_is_unsized(type) &&
        !(p->rules->containers_are_values && ast_type_has_contents(type)))
        return type;
    diag_error(p->env, loc, DIAG_TYPE, "a function cannot return '%s'",
               type ? type_text(p, type) : "auto");
    return error_type(p);
}

Function *hlsl_parse_signature(Parser *p, const Specifiers *specifiers, const Declarator *name)
{
    Function *function = ARENA_NEW(p->arena, Function);
    function->scope = p->context.scope;
    function->written_attributes = specifiers->attributes;
    function->sequence = ++p->sequence;
    function->is_checked_when_used = p->context.in_template;
    AstFunction *ast = &function->ast;
    ast->name = name->name;
    ast->loc = name->loc;
    ast->qualifiers = specifiers->qualifiers & ~(uint32_t)QUALIFIERS_OF_TYPE;
    ast->result = check_result_type(p, specifiers, name->loc);

    const Scope *record = hlsl_record_scope(p->context.scope);
    uint32_t outer_depth = p->default_depth;
    p->default_depth = 0;
    parse_parameters(p, ast,
                     record && !(specifiers->qualifiers & AST_STATIC) ? record->type : NULL);
    function->default_depth = p->default_depth;
    p->default_depth = outer_depth;
    ast->result = hlsl_parse_array_suffix(p, ast->result);
    if (ast->has_this && accept_keyword(p, KEYWORD_CONST))
        ast->parameters[0]->qualifiers |= AST_CONST;

    const Token *colon = p->at;
    AstDecorations decorations = {.attributes =
                                      hlsl_place_function_attributes(p, specifiers->attributes)};
    hlsl_parse_decorations(p, &decorations);
    if (decorations.attributes)
        hlsl_check_spirv_function(p, decorations.attributes,
                                  decorations.semantic.name != ATOM_NONE);
    if (!p->rules->has_direct3d9_semantics && decorations.semantic.name &&
        colon->kind == TOKEN_COLON && colon[1].loc != decorations.semantic.loc &&
        colon[1].atom != decorations.semantic.spelling && !keyword_of(p, colon + 1))
        diag_error(p->env, decorations.semantic.loc, DIAG_SEMANTIC,
                   "a result can have only one semantic");
    hlsl_reject_packoffset(p, &decorations);
    if (decorations.semantic.name && ast->result->kind == AST_TYPE_VOID &&
        p->rules->has_direct3d9_semantics)
        diag_error(p->env, decorations.semantic.loc, DIAG_SEMANTIC,
                   "a void function cannot have a semantic");
    ast->decorations = hlsl_keep_decorations(p, &decorations);
    ast->range = range_from(p, specifiers->loc);
    if (at(p, TOKEN_LEFT_BRACE)) {
        function->body = p->at;
        function->body_sequence = p->context.last_visible;
    }
    return function;
}

void hlsl_register_function(Parser *p, Function *function)
{
    function->ast.index = p->unit->functions.count;
    VEC_PUSH(p->arena, &p->unit->functions, &function->ast);
}

void hlsl_define_function(Parser *p, Function *declared, const Function *definition)
{
    AstFunction *ast = &declared->ast;
    const AstFunction *given = &definition->ast;
    // Outside its struct, a static method is defined without `static`.
    uint32_t count = ast->parameter_count - ast->has_this;
    for (uint32_t i = 0; i < count; i++) {
        AstVariable **old = &ast->parameters[ast->has_this + i];
        AstVariable *parameter = given->parameters[given->has_this + i];
        parameter->index = (*old)->index;
        if (!parameter->initializer)
            parameter->initializer = (*old)->initializer;
        *old = parameter;
    }
    AstDecorations decorations = *given->decorations;
    // fxc reads the attributes of the first declaration alone.
    if (!decorations.attributes || p->rules->reads_attributes_late)
        decorations.attributes = ast->decorations->attributes;
    ast->decorations = hlsl_keep_decorations(p, &decorations);
    ast->qualifiers |= given->qualifiers;
    ast->loc = given->loc;
    ast->range = given->range;
    declared->default_depth = max_u32(declared->default_depth, definition->default_depth);
    declared->scope = definition->scope;
    declared->body = definition->body;
    declared->body_sequence = definition->body_sequence;
}

static void check_default_arguments(Parser *p, const AstFunction *function)
{
    for (uint32_t i = 1; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        if (function->parameters[i - 1]->initializer && !parameter->initializer) {
            diag_error(p->env, parameter->loc, DIAG_INITIALIZER,
                       "the parameter '%s' needs a default value, as the one before it has one",
                       text_of(p, parameter->name));
            drop_unusable_defaults(function);
            return;
        }
    }
}

// DXC lets each declaration add default arguments. fxc wants them all in the first.
static void merge_default_arguments(Parser *p, Function *earlier, const Function *later)
{
    const AstFunction *ast = &later->ast;
    for (uint32_t i = ast->has_this; i < ast->parameter_count; i++) {
        const AstVariable *parameter = ast->parameters[i];
        AstVariable *old = earlier->ast.parameters[i - ast->has_this + earlier->ast.has_this];
        if (!parameter->initializer)
            continue;
        if (old->initializer || !p->rules->has_cpp_default_arguments)
            diag_error(p->env, parameter->loc, DIAG_REDEFINITION,
                       p->rules->has_cpp_default_arguments
                           ? "an earlier declaration gives '%s' a default value"
                           : "the default value of '%s' belongs in the first declaration",
                       text_of(p, parameter->name));
        old->initializer = parameter->initializer;
    }
    earlier->default_depth = max_u32(earlier->default_depth, later->default_depth);
}

// Returns the function that the name stands for from now on, or NULL to ignore this declaration.
static Function *redeclare(Parser *p, Function *earlier, Function *function)
{
    ast_note_redeclaration(p->unit, &earlier->ast, &function->ast);
    // fxc ignores a prototype that follows the definition.
    if (!p->rules->has_cpp_default_arguments && earlier->body && !function->body)
        return earlier;
    const AstFunction *ast = &function->ast;
    if (earlier->ast.result->plain != ast->result->plain && !ast_type_is_error(ast->result)) {
        diag_error(p->env, ast->loc, DIAG_REDEFINITION, "'%s' was declared to return '%s'",
                   text_of(p, ast->name), type_text(p, earlier->ast.result));
        diag_note(p->env, earlier->ast.loc, "the previous declaration is here");
        return function;
    }
    // An explicit specialisation of a method stands in place of the general definition.
    if (earlier->body && function->is_checked_when_used && !earlier->is_checked_when_used)
        return NULL;
    if (function->body && earlier->body) {
        hlsl_report_redefinition(p, ast->name, ast->loc, earlier->ast.loc);
        return function;
    }
    merge_default_arguments(p, earlier, function);
    if (function->body)
        hlsl_define_function(p, earlier, function);
    return earlier;
}

static Function *declare_function(Parser *p, Function *function, const Declarator *name)
{
    Overloads *overloads = NULL;
    if (name->qualifier) {
        const Symbol *symbol = hlsl_declared_in(p, name->qualifier, name->name);
        overloads = symbol && symbol->kind == SYMBOL_FUNCTIONS ? symbol->overloads : NULL;
    } else {
        overloads = hlsl_declare_overloads(p, name->name, name->loc);
    }
    Function *earlier = overloads ? hlsl_find_overload(p, overloads, &function->ast) : NULL;
    if (earlier)
        return redeclare(p, earlier, function);
    if (name->qualifier) {
        diag_error(p->env, name->loc, DIAG_UNDECLARED,
                   "this definition of '%s' matches no declaration", text_of(p, name->name));
        return function;
    }
    hlsl_add_overload(p, overloads, function);
    if (function->ast.has_this && is_interface(function->ast.parameters[0]->type))
        VEC_PUSH(p->arena, &function->scope->methods, function);
    hlsl_register_function(p, function);
    return function;
}

Scope *hlsl_definition_scope(Parser *p, Scope *qualifier)
{
    Scope *bindings = p->context.scope;
    if (bindings->kind != SCOPE_TEMPLATE)
        return qualifier;
    Scope *scope = hlsl_new_scope(p, SCOPE_TEMPLATE, qualifier);
    VEC_PUSH(p->arena, &scope->used, bindings);
    return scope;
}

void hlsl_parse_function(Parser *p, const Specifiers *specifiers, const Declarator *name)
{
    Scope *outer = p->context.scope;
    if (name->qualifier)
        p->context.scope = hlsl_definition_scope(p, name->qualifier);
    Function *parsed = hlsl_parse_signature(p, specifiers, name);
    p->context.scope = outer;
    if (p->error_at)
        return;
    Function *function = declare_function(p, parsed, name);
    if (!function)
        return;
    check_default_arguments(p, &function->ast);
    if (parsed->body)
        hlsl_meet_body(p, function);
    else
        expect(p, TOKEN_SEMICOLON);
}
