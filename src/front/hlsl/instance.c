// Makes instances of templates by replaying their tokens with the parameters bound, once for each
// list of arguments.
#include "front/hlsl/parser.h"

enum {
    WORDS_PER_ARGUMENT = 3,
    MAX_INSTANCES = 1 << 16,
    MAX_SHOWN_NAME = 200,
};

_Noreturn void hlsl_too_many_instances(Parser *p, SourceLoc loc)
{
    diag_limit(p->env, loc, "templates are instantiated more than %u deep, or more than %u times",
               p->options->limits.template_depth, MAX_INSTANCES);
}

Instance *hlsl_intern_instance(Parser *p, uint32_t id, const TemplateArguments *arguments,
                               SourceLoc loc)
{
    ArenaMark mark = arena_mark(p->env->scratch);
    uint32_t *words =
        ARENA_ARRAY(p->env->scratch, uint32_t, 1 + WORDS_PER_ARGUMENT * arguments->count);
    uint32_t count = 0;
    words[count++] = id;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const TemplateArgument *argument = &arguments->items[i];
        words[count++] = argument->is_value ? UINT32_MAX : argument->type->id;
        words[count++] = (uint32_t)argument->value;
        words[count++] =
            argument->generic ? argument->generic->id : (uint32_t)((uint64_t)argument->value >> 32);
    }
    uint32_t *slot = word_map_slot(p->arena, &p->instance_numbers, words, count);
    arena_release(p->env->scratch, mark);
    if (*slot == 0) {
        if (p->instances.count == MAX_INSTANCES)
            hlsl_too_many_instances(p, loc);
        Instance *instance = ARENA_NEW(p->arena, Instance);
        instance->arguments = *arguments;
        instance->arguments.items = ARENA_ARRAY(p->arena, TemplateArgument, arguments->count);
        for (uint32_t i = 0; i < arguments->count; i++)
            instance->arguments.items[i] = arguments->items[i];
        VEC_PUSH(p->arena, &p->instances, instance);
        *slot = p->instances.count;
    }
    return p->instances.items[*slot - 1];
}

static Scope *bind_parameters(Parser *p, const Template *generic, const TemplateArgument *arguments,
                              uint32_t count)
{
    Scope *scope = hlsl_new_scope(p, SCOPE_TEMPLATE, generic->scope);
    for (uint32_t i = 0; i < count; i++) {
        const TemplateParameter *parameter = &generic->parameters.items[i];
        if (!parameter->name)
            continue;
        if (parameter->is_template) {
            hlsl_add_member(p, scope, SYMBOL_TEMPLATE, parameter->name, parameter->loc)->generic =
                arguments[i].generic;
            continue;
        }
        SymbolKind kind = arguments[i].is_value ? SYMBOL_CONSTANT : SYMBOL_TYPE;
        Symbol *symbol = hlsl_add_member(p, scope, kind, parameter->name, parameter->loc);
        symbol->type = arguments[i].type;
        symbol->value = arguments[i].value;
    }
    return scope;
}

// Replays tokens of a template with its first `count` parameters bound.
static Replay begin_instance(Parser *p, const Template *generic, const Token *tokens,
                             const TemplateArgument *arguments, uint32_t count, SourceLoc loc)
{
    if (++p->template_depth > p->options->limits.template_depth)
        hlsl_too_many_instances(p, loc);
    Replay replay = hlsl_begin_replay(p, tokens, bind_parameters(p, generic, arguments, count));
    p->context.in_template = true;
    p->context.last_visible = generic->last_visible;
    return replay;
}

static void end_instance(Parser *p, const Replay *replay)
{
    hlsl_end_replay(p, replay);
    p->template_depth--;
}

// Supplies the default if the argument is missing, and gives a value its parameter's type.
static bool complete_argument(Parser *p, const Template *generic, TemplateArgument *arguments,
                              uint32_t position, SourceLoc loc)
{
    const TemplateParameter *parameter = &generic->parameters.items[position];
    TemplateArgument *argument = &arguments[position];
    if (!argument->type && parameter->default_argument) {
        Replay replay =
            begin_instance(p, generic, parameter->default_argument, arguments, position, loc);
        bool is_valid = hlsl_parse_template_argument(p, argument);
        end_instance(p, &replay);
        if (!is_valid)
            return false;
    }
    if (!argument->type || argument->is_value != (parameter->value_type != NULL) ||
        (parameter->is_template ? !argument->generic : hlsl_is_bare_template(argument))) {
        diag_error(p->env, loc, DIAG_TEMPLATE, "'%s' needs a %s for its parameter '%s'",
                   text_of(p, generic->name),
                   parameter->value_type    ? "value"
                   : parameter->is_template ? "template"
                                            : "type",
                   text_of(p, parameter->name));
        return false;
    }
    if (parameter->is_template)
        argument->type = ast_type_void(p->unit);
    else
        argument->generic = NULL;
    if (!argument->is_value)
        return true;

    Replay replay = begin_instance(p, generic, parameter->value_type, arguments, position, loc);
    argument->type = hlsl_parse_type(p);
    end_instance(p, &replay);
    if (argument->type->kind != AST_TYPE_SCALAR || ast_scalar_is_float(argument->type->scalar)) {
        if (!ast_type_is_error(argument->type))
            diag_error(p->env, parameter->loc, DIAG_TEMPLATE,
                       "a template's value must be an integer");
        return false;
    }
    argument->value = hlsl_wrap_integer(argument->type->scalar, argument->value);
    return true;
}

static bool complete_arguments(Parser *p, const Template *generic, TemplateArgument *arguments,
                               SourceLoc loc)
{
    for (uint32_t i = 0; i < generic->parameters.count; i++) {
        if (!complete_argument(p, generic, arguments, i, loc))
            return false;
    }
    return true;
}

bool hlsl_same_argument(const TemplateArgument *given, const TemplateArgument *written)
{
    if (given->is_value != written->is_value || given->generic != written->generic)
        return false;
    return given->is_value
               ? given->value == hlsl_wrap_integer(given->type->scalar, written->value)
               : given->type->plain == written->type->plain && given->value == written->value;
}

// Whether a specialisation's pattern gives these arguments. Says nothing if not.
static bool match_specialization(Parser *p, Deduction *deduction, const Instance *instance,
                                 SourceLoc loc)
{
    const Template *generic = deduction->generic;
    deduction->arguments = ARENA_ARRAY(p->arena, TemplateArgument, generic->parameters.count);
    hlsl_deduce_from_arguments(p, deduction, &instance->arguments);
    if (deduction->has_conflict)
        return false;

    uint32_t mute = diag_mute(p->env);
    TemplateArguments written = {0};
    bool fits = complete_arguments(p, generic, deduction->arguments, loc);
    if (fits) {
        Replay replay = begin_instance(p, generic, generic->pattern, deduction->arguments,
                                       generic->parameters.count, loc);
        fits = hlsl_parse_template_arguments(p, &written) &&
               written.count <= instance->arguments.count;
        end_instance(p, &replay);
    }
    while (fits && written.count < instance->arguments.count)
        VEC_PUSH(p->arena, &written, (TemplateArgument){0});
    fits = fits && complete_arguments(p, instance->generic, written.items, loc);
    for (uint32_t i = 0; fits && i < written.count; i++)
        fits = hlsl_same_argument(&instance->arguments.items[i], &written.items[i]);
    diag_unmute(p->env, mute);
    return fits;
}

// The template or specialisation that defines the instance, with its own arguments.
static Deduction choose_definition(Parser *p, const Instance *instance, SourceLoc loc)
{
    const Template *primary = instance->generic;
    Deduction best = {.generic = primary, .arguments = instance->arguments.items};
    bool is_ambiguous = false;
    for (uint32_t i = 0; i < primary->specializations.count; i++) {
        Deduction deduction = {.generic = primary->specializations.items[i], .specificity = 1};
        if (!match_specialization(p, &deduction, instance, loc))
            continue;
        if (deduction.generic->parameters.count == 0)
            deduction.specificity = UINT32_MAX;
        if (deduction.specificity >= best.specificity) {
            is_ambiguous = deduction.specificity == best.specificity;
            best = deduction;
        }
    }
    if (is_ambiguous)
        diag_error(p->env, loc, DIAG_AMBIGUOUS,
                   "several specialisations of '%s' fit these arguments",
                   text_of(p, primary->name));
    return best;
}

Atom hlsl_instance_name(Parser *p, const Instance *instance)
{
    Buffer text = {.arena = p->arena};
    buffer_format(&text, "%s<", text_of(p, instance->generic->name));
    for (uint32_t i = 0; i < instance->arguments.count; i++) {
        const TemplateArgument *argument = &instance->arguments.items[i];
        buffer_append_text(&text, i ? ", " : "");
        if (argument->is_value)
            buffer_format(&text, "%lld", (long long)argument->value);
        else if (argument->generic)
            buffer_append_text(&text, text_of(p, argument->generic->name));
        else
            buffer_format(&text, "%s%.*s%s", argument->value & AST_CONST ? "const " : "",
                          MAX_SHOWN_NAME, type_text(p, argument->type),
                          argument->value & QUALIFIER_REFERENCE ? " &" : "");
    }
    buffer_append_char(&text, '>');
    return atom_from_text(p->env, buffer_text(&text));
}

// Grows with each error while messages are muted.
static uint32_t count_muted_errors(Parser *p)
{
    uint32_t count = diag_mute(p->env);
    diag_unmute(p->env, count);
    return count;
}

static void define_record(Parser *p, AstType *type, const Deduction *chosen, SourceLoc loc)
{
    const Template *generic = chosen->generic;
    uint32_t errors = diag_error_count(p->env);
    Replay replay = begin_instance(p, generic, generic->tokens, chosen->arguments,
                                   generic->parameters.count, loc);
    hlsl_type_scope(p, type)->parent = p->context.scope;
    hlsl_parse_record_body(p, type);
    end_instance(p, &replay);
    if (diag_error_count(p->env) != errors)
        diag_note(p->env, loc, "in the instance '%s' that is used here", type_text(p, type));
}

static void instantiate_record(Parser *p, Instance *instance, SourceLoc loc)
{
    instance->is_started = true;
    uint32_t muted_errors = count_muted_errors(p);
    Deduction chosen = choose_definition(p, instance, loc);
    const Template *generic = chosen.generic;
    instance->is_specialized = generic != instance->generic;
    instance->is_started = generic->tokens != NULL;
    if (!generic->tokens)
        return;

    define_record(p, hlsl_type_scope(p, instance->type)->type, &chosen, loc);
    if (!instance->is_specialized)
        VEC_PUSH(p->arena, &p->record_instances, instance);
    instance->is_faulty = count_muted_errors(p) != muted_errors;
    p->has_faulty_instance |= instance->is_faulty;
}

Instance *hlsl_instance_of(Parser *p, const AstType *type)
{
    if (type->kind == AST_TYPE_OBJECT)
        return map_get_pointer(&p->object_instances, type->id);
    return type->kind == AST_TYPE_STRUCT ? hlsl_type_scope(p, type)->instance : NULL;
}

void hlsl_check_instance(Parser *p, const AstType *type, SourceLoc loc)
{
    Instance *instance = hlsl_instance_of(p, type);
    if (!instance || !instance->is_faulty)
        return;
    uint32_t errors = diag_error_count(p->env);
    diag_error(p->env, loc, DIAG_TEMPLATE, "the instance '%s' has errors", type_text(p, type));
    if (diag_error_count(p->env) == errors)
        return;
    // Now that they can be heard, a twin repeats them.
    instance->is_faulty = false;
    AstType *twin = hlsl_new_record(p, type->record->name, type->record->loc);
    hlsl_type_scope(p, twin)->instance = instance;
    Deduction chosen = choose_definition(p, instance, loc);
    define_record(p, twin, &chosen, loc);
}

void hlsl_complete_instance(Parser *p, const AstType *type, SourceLoc loc)
{
    Instance *instance = type->kind == AST_TYPE_STRUCT ? hlsl_type_scope(p, type)->instance : NULL;
    if (instance && !instance->is_started)
        instantiate_record(p, instance, loc);
}

static Scope *find_unfinished_argument(Parser *p, const Instance *instance)
{
    for (uint32_t i = 0; i < instance->arguments.count; i++) {
        const AstType *type = instance->arguments.items[i].type;
        if (type->record && !type->record->is_complete && hlsl_type_scope(p, type)->is_defined)
            return hlsl_type_scope(p, type);
    }
    return NULL;
}

void hlsl_name_instance(Parser *p, const AstType *type, SourceLoc loc)
{
    const Instance *instance = type->record ? hlsl_type_scope(p, type)->instance : NULL;
    if (!instance || instance->is_started || !(p->context.in_block || p->context.in_initializer))
        return;
    // A struct may name Box<Self> in its own body, so such an instance waits for it.
    Scope *unfinished = find_unfinished_argument(p, instance);
    if (unfinished)
        VEC_PUSH(p->arena, &unfinished->waiting, type);
    else
        hlsl_complete_instance(p, type, loc);
}

static bool fill_arguments(Parser *p, const Template *generic, TemplateArguments *arguments,
                           SourceLoc loc)
{
    if (arguments->count > generic->parameters.count) {
        diag_error(p->env, loc, DIAG_TEMPLATE, "too many template arguments for '%s'",
                   text_of(p, generic->name));
        return false;
    }
    while (arguments->count < generic->parameters.count)
        VEC_PUSH(p->arena, arguments, (TemplateArgument){0});
    return complete_arguments(p, generic, arguments->items, loc);
}

// It is declared among the template's parameters, under the name of the instance.
static Symbol *define_variable(Parser *p, const Instance *instance, SourceLoc loc)
{
    Deduction chosen = choose_definition(p, instance, loc);
    const Template *generic = chosen.generic;
    Declarator name = {.name = hlsl_instance_name(p, instance), .loc = generic->loc};
    uint32_t errors = diag_error_count(p->env);
    uint32_t runtime_reads = p->runtime_reads;
    Replay replay = begin_instance(p, generic, generic->tokens, chosen.arguments,
                                   generic->parameters.count, loc);
    Specifiers specifiers = hlsl_parse_specifiers(p, hlsl_parse_attributes(p, NULL));
    if (!(specifiers.qualifiers & AST_GROUPSHARED))
        specifiers.qualifiers |= AST_STATIC;
    if (!p->error_at) {
        p->at = generic->suffix;
        hlsl_parse_variables(p, &specifiers, name, NULL, false);
    }
    Symbol *symbol = hlsl_declared_here(p, name.name);
    end_instance(p, &replay);
    p->runtime_reads = runtime_reads;
    if (diag_error_count(p->env) != errors)
        diag_note(p->env, loc, "in the instance '%s' that is used here", text_of(p, name.name));
    return symbol;
}

Symbol *hlsl_instantiate_variable(Parser *p, Template *generic, TemplateArguments *arguments,
                                  SourceLoc loc)
{
    if (arguments && fill_arguments(p, generic, arguments, loc)) {
        Instance *instance = hlsl_intern_instance(p, generic->id, arguments, loc);
        instance->generic = generic;
        if (instance->variable)
            return instance->variable;
        uint32_t muted_errors = count_muted_errors(p);
        Symbol *symbol = define_variable(p, instance, loc);
        // One whose errors nobody has heard is made again at its next use.
        if (count_muted_errors(p) == muted_errors)
            instance->variable = symbol;
        if (symbol)
            return symbol;
    }
    Symbol *poison = ARENA_NEW(p->arena, Symbol);
    poison->variable =
        ast_variable_new(p->unit, generic->name, generic->loc, error_type(p), AST_STORAGE_STATIC);
    return poison;
}

TemplateArgument hlsl_instantiate_type(Parser *p, Template *generic, TemplateArguments *arguments,
                                       SourceLoc loc)
{
    if (generic->kind == TEMPLATE_BUILTIN)
        return (TemplateArgument){.type = hlsl_instantiate_builtin(p, generic, arguments, loc)};
    if (!fill_arguments(p, generic, arguments, loc))
        return (TemplateArgument){.type = error_type(p)};

    if (generic->kind == TEMPLATE_ALIAS) {
        Replay replay =
            begin_instance(p, generic, generic->tokens, arguments->items, arguments->count, loc);
        TemplateArgument named = hlsl_parse_qualified_type(p);
        if (generic->suffix && !p->error_at) {
            p->at = generic->suffix;
            hlsl_attach_type_attributes(p, named.type, hlsl_parse_attributes(p, NULL));
        }
        end_instance(p, &replay);
        return named;
    }
    Instance *instance = hlsl_intern_instance(p, generic->id, arguments, loc);
    instance->generic = generic;
    if (!instance->type) {
        instance->type = hlsl_new_record(p, hlsl_instance_name(p, instance), generic->loc);
        instance->type->record->is_class = generic->is_class;
        hlsl_type_scope(p, instance->type)->instance = instance;
    }
    return (TemplateArgument){.type = instance->type};
}

// NULL if the signature makes no sense with these arguments.
static Function *substitute_signature(Parser *p, const Template *generic,
                                      const TemplateArguments *arguments, SourceLoc loc)
{
    uint32_t mute = diag_mute(p->env);
    Replay replay =
        begin_instance(p, generic, generic->tokens, arguments->items, arguments->count, loc);
    Specifiers specifiers = hlsl_parse_specifiers(p, hlsl_parse_attributes(p, NULL));
    Declarator name = {.name = generic->name, .loc = generic->loc};
    bool is_valid = !p->error_at;
    if (is_valid)
        p->at = generic->pattern;
    Function *function = hlsl_parse_signature(p, &specifiers, &name);
    end_instance(p, &replay);
    if (diag_unmute(p->env, mute) || !is_valid)
        return NULL;
    hlsl_register_function(p, function);
    return function;
}

Function *hlsl_instantiate_function(Parser *p, Template *generic, const Call *call,
                                    uint32_t *specificity)
{
    const TemplateArguments *given = &call->template_arguments;
    uint32_t count = generic->parameters.count;
    if (given->count > count)
        return NULL;
    TemplateArguments arguments = {ARENA_ARRAY(p->arena, TemplateArgument, count), count, count};
    for (uint32_t i = 0; i < given->count; i++)
        arguments.items[i] = given->items[i];
    Deduction deduction = {generic, arguments.items, given->count, 0, false};
    hlsl_deduce_from_call(p, &deduction, call);
    if (deduction.has_conflict)
        return NULL;
    uint32_t mute = diag_mute(p->env);
    bool is_complete = complete_arguments(p, generic, arguments.items, call->loc);
    diag_unmute(p->env, mute);
    if (!is_complete)
        return NULL;

    Instance *instance = hlsl_intern_instance(p, generic->id, &arguments, call->loc);
    if (!instance->is_started) {
        instance->is_started = true;
        instance->function = substitute_signature(p, generic, &arguments, call->loc);
        if (instance->function)
            instance->function->instance = instance;
    }
    // A definition wins over its own forward declaration.
    *specificity = 2 * deduction.specificity + generic->has_body;
    return instance->function;
}

// A definition may come after the copy was made, and name the parameters anew.
static void take_origins_body(Function *copy)
{
    const Function *origin = copy->origin;
    for (uint32_t i = 0; i < copy->ast.parameter_count; i++) {
        const AstType *type = copy->ast.parameters[i]->type;
        *copy->ast.parameters[i] = *origin->ast.parameters[i];
        copy->ast.parameters[i]->type = type;
    }
    copy->scope = origin->scope;
    copy->body = origin->body;
    copy->body_sequence = origin->body_sequence;
}

void hlsl_find_definition(Parser *p, Function *function)
{
    if (function->origin)
        take_origins_body(function);
    if (!function->instance || ast_is_inline_spirv(&function->ast))
        return;
    const Symbol *symbol = hlsl_declared_in(p, function->scope->parent, function->ast.name);
    const Instance *instance = function->instance;
    for (uint32_t i = 0;
         symbol && symbol->kind == SYMBOL_FUNCTIONS && i < symbol->overloads->templates.count;
         i++) {
        const Template *generic = symbol->overloads->templates.items[i];
        if (!generic->has_body || generic->parameters.count != instance->arguments.count)
            continue;
        const Function *definition =
            substitute_signature(p, generic, &instance->arguments, function->first_use);
        if (definition && hlsl_same_parameters(&definition->ast, &function->ast)) {
            hlsl_define_function(p, function, definition);
            return;
        }
    }
}

// Replays what was defined outside a struct template, for one instance.
static void define_members(Parser *p, Instance *instance, SourceLoc loc)
{
    for (uint32_t i = 0; i < instance->generic->member_definitions.count; i++) {
        const Template *generic = instance->generic->member_definitions.items[i];
        if (generic->parameters.count != instance->arguments.count)
            continue;
        Replay replay = begin_instance(p, generic, generic->tokens, instance->arguments.items,
                                       instance->arguments.count, loc);
        hlsl_parse_declaration(p, hlsl_parse_attributes(p, NULL), NULL, false);
        end_instance(p, &replay);
    }
}

void hlsl_define_outside_members(Parser *p)
{
    while (p->defined_instances < p->record_instances.count) {
        Instance *instance = p->record_instances.items[p->defined_instances++];
        define_members(p, instance, instance->generic->loc);
    }
}

Function *hlsl_copy_function(Parser *p, const Function *function, const TemplateArguments *types,
                             SourceLoc loc)
{
    function = function->origin ? function->origin : function;
    Instance *instance = hlsl_intern_instance(p, ~function->ast.index, types, loc);
    if (instance->function)
        return instance->function;
    Function *copy = ARENA_NEW(p->arena, Function);
    instance->function = copy;
    copy->ast = function->ast;
    copy->ast.body = NULL;
    copy->ast.variable_count = types->count;
    copy->ast.parameters = ARENA_ARRAY(p->arena, AstVariable *, types->count);
    for (uint32_t i = 0; i < types->count; i++) {
        copy->ast.parameters[i] =
            arena_copy(p->arena, function->ast.parameters[i], sizeof(AstVariable));
        copy->ast.parameters[i]->type = types->items[i].type;
    }
    copy->origin = function;
    copy->is_checked_when_used = true;
    take_origins_body(copy);
    hlsl_register_function(p, copy);
    return copy;
}

Function *hlsl_bind_open_types(Parser *p, Function *function, const Call *call)
{
    const AstFunction *ast = &function->ast;
    TemplateArguments types = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        const AstType *given = call->arguments[i]->type;
        const AstType *declared = ast->parameters[ast->has_this + i]->type;
        if ((!is_interface(declared) && !ast_type_is_unsized(declared)) || given == declared ||
            !function->body)
            continue;
        while (types.count < ast->parameter_count)
            VEC_PUSH(p->arena, &types,
                     (TemplateArgument){.type = ast->parameters[types.count]->type});
        types.items[ast->has_this + i].type = given;
    }
    return types.count ? hlsl_copy_function(p, function, &types, call->loc) : function;
}
