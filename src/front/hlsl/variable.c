// Declares variables and fields: locals, globals, and the members of structs and buffers.
#include "front/hlsl/parser.h"

static AstStorage storage_for(const Parser *p, uint32_t qualifiers)
{
    if (qualifiers & AST_GROUPSHARED)
        return AST_STORAGE_GROUPSHARED;
    if (qualifiers & AST_STATIC)
        return AST_STORAGE_STATIC;
    if (p->context.in_block)
        return AST_STORAGE_LOCAL;
    return p->context.scope->kind == SCOPE_RECORD ? AST_STORAGE_FIELD : AST_STORAGE_UNIFORM;
}

static Declared declared_at_cursor(const Parser *p)
{
    if (p->context.in_block)
        return DECLARED_LOCAL;
    return p->context.scope->kind == SCOPE_RECORD ? DECLARED_FIELD : DECLARED_GLOBAL;
}

static void parse_bit_field(Parser *p, AstVariable *field)
{
    hlsl_require_version(p, field->loc, HLSL_2021, "bit-fields");
    p->at++;
    int64_t width;
    if (!hlsl_require_integer(p, hlsl_parse_conditional(p), "a bit-field's width", &width) ||
        ast_type_is_error(field->type))
        return;
    const AstType *type = field->type;
    uint32_t bits = ast_scalars[type->scalar].bits;
    if (type->kind != AST_TYPE_SCALAR || ast_scalar_is_float(type->scalar)) {
        diag_error(p->env, field->loc, DIAG_TYPE, "a bit-field must be an integer, not '%s'",
                   type_text(p, type));
        return;
    }
    if (width < (field->name != ATOM_NONE) || width > bits) {
        diag_error(p->env, field->loc, DIAG_TYPE, "a bit-field of '%s' must be 1 to %u bits wide",
                   type_text(p, type), bits);
        return;
    }
    Scope *record = p->context.scope;
    const AstVariableVec *fields = &record->type->record->fields;
    const AstVariable *previous = fields->count ? VEC_LAST(fields) : NULL;
    if (previous && previous->bit_width && ast_scalars[previous->type->scalar].bits == bits &&
        record->bits_taken + width <= bits)
        field->bit_offset = (uint8_t)record->bits_taken;
    field->bit_width = (uint8_t)width;
    record->bits_taken = width ? field->bit_offset + field->bit_width : UINT8_MAX;
}

// A name after the colon is a semantic, unless it is a constant and the field an integer.
static bool at_bit_field(Parser *p, const AstType *type)
{
    if (!at(p, TOKEN_COLON))
        return false;
    if (next_kind(p) != TOKEN_IDENTIFIER)
        return true;
    if (p->version < HLSL_2021 || !type || type->kind != AST_TYPE_SCALAR ||
        ast_scalar_is_float(type->scalar))
        return false;
    const Symbol *symbol = hlsl_lookup(p, p->at[1].atom, WANT_ANY);
    // As in DXC, a lone enumerator or template parameter is a semantic too.
    bool is_alone = p->at[2].kind == TOKEN_SEMICOLON || p->at[2].kind == TOKEN_COMMA;
    return symbol && (symbol->is_constant || (symbol->kind >= SYMBOL_CONSTANT && !is_alone));
}

static void check_decorations(Parser *p, const AstVariable *variable, AstDecorations *decorations)
{
    if (!p->context.buffer)
        hlsl_reject_packoffset(p, decorations);
    decorations->has_packoffset &= variable->buffer != NULL;
    if (p->context.in_block && decorations->semantic.name)
        diag_error(p->env, decorations->semantic.loc, DIAG_SEMANTIC,
                   "a local variable cannot have a semantic");
    if (!decorations->registers || declared_at_cursor(p) == DECLARED_GLOBAL)
        return;
    (p->rules->has_direct3d9_registers ? diag_error : diag_warning)(
        p->env, decorations->registers->loc, DIAG_BINDING,
        "only a global variable or a parameter can have a register");
    decorations->registers = NULL;
}

static bool is_stream(const AstType *type)
{
    return type->kind == AST_TYPE_OBJECT && type->object.kind >= AST_OBJECT_POINT_STREAM &&
           type->object.kind <= AST_OBJECT_TRIANGLE_STREAM;
}

static bool is_patch(const AstType *type)
{
    return ast_type_is_object(type, AST_OBJECT_INPUT_PATCH) ||
           ast_type_is_object(type, AST_OBJECT_OUTPUT_PATCH);
}

static bool is_string(const AstType *type)
{
    return ast_type_is_object(type, AST_OBJECT_STRING);
}

// Whether the type is or holds an object that passes the test.
static bool holds(const AstType *type, bool (*test)(const AstType *))
{
    type = ast_type_innermost(type);
    if (type->kind != AST_TYPE_STRUCT || !type->has_objects)
        return test(type);
    for (uint32_t i = 0; i < type->record->fields.count; i++) {
        if (holds(type->record->fields.items[i]->type, test))
            return true;
    }
    return false;
}

// What is wrong with a complete declaration, or NULL.
static const char *find_fault(const Parser *p, const AstVariable *variable, bool has_initializer)
{
    const AstType *type = variable->type;
    bool is_uniform = variable->storage == AST_STORAGE_UNIFORM;
    bool is_alias = variable->storage == AST_STORAGE_LOCAL && has_initializer;
    if (ast_type_is_unsized(type) && !((is_uniform || is_alias) && type->has_objects))
        return "needs a size or an initializer";
    bool is_const = (variable->qualifiers & AST_CONST) != 0;
    bool is_shared = variable->storage == AST_STORAGE_GROUPSHARED;
    if (has_initializer && declared_at_cursor(p) == DECLARED_FIELD &&
        !(is_const && variable->storage == AST_STORAGE_STATIC))
        return "is a member, and cannot have an initializer unless it is 'static const'";
    if (!has_initializer && is_const && p->rules->has_deep_const &&
        (variable->storage == AST_STORAGE_LOCAL || is_shared))
        return "is const, and needs an initializer";
    if (is_shared && type->has_objects && !p->rules->shares_resources)
        return "is groupshared, and cannot hold resources";
    if (is_uniform && type->has_objects && holds(type, is_stream))
        return "is a stream, which only a parameter can be";
    if (type->has_objects && is_string(ast_type_innermost(type)) && !p->rules->reads_effects &&
        (type->kind == AST_TYPE_ARRAY || variable->storage == AST_STORAGE_FIELD ||
         (!has_initializer && is_uniform)))
        return "is a string, so it needs an initializer and cannot be an array or member";
    if (is_uniform && ast_type_innermost(type)->kind == AST_TYPE_STRUCT && holds(type, is_string))
        return "holds a string, which a shader cannot use";
    if (is_uniform && p->rules->checks_qualifiers_on_use && hlsl_has_coherent_number(type, 0))
        return "holds a number that is 'globallycoherent'";
    if (is_uniform && p->rules->half_globals_need_gec && !variable->buffer &&
        !p->language->backward_compatible && ast_type_is_numeric(type) &&
        type->scalar == AST_HALF && p->language->profile.stage != STAGE_EFFECT)
        return "is a global of type half, which needs -Gec";
    return NULL;
}

static void add_to_owner(Parser *p, AstVariable *variable)
{
    if (variable->storage == AST_STORAGE_LOCAL) {
        variable->index = p->context.body->function->ast.variable_count++;
    } else if (variable->storage == AST_STORAGE_FIELD) {
        AstVariableVec *fields = &p->context.scope->type->record->fields;
        variable->index = fields->count;
        VEC_PUSH(p->arena, fields, variable);
    } else {
        variable->index = p->unit->globals.count;
        variable->is_in_function = p->context.in_block;
        VEC_PUSH(p->arena, &p->unit->globals, variable);
        if (variable->buffer)
            VEC_PUSH(p->arena, &variable->buffer->members, variable);
    }
}

static Symbol *declare(Parser *p, AstVariable *variable, bool is_loop_counter)
{
    Symbol *previous = hlsl_declared_here(p, variable->name);
    // A counter may hide a variable of its block, but nothing else may hide a counter.
    if (previous && previous->kind == SYMBOL_VARIABLE) {
        bool is_silent =
            previous->is_loop_counter ||
            (!p->rules->has_cpp_scopes && previous->variable->storage == AST_STORAGE_PARAMETER);
        if (is_loop_counter && !is_silent)
            diag_warning(p->env, variable->loc, DIAG_FOR_REDEFINITION,
                         "the loop's '%s' hides an earlier one, after the loop too",
                         text_of(p, variable->name));
        previous->is_loop_counter = is_loop_counter;
    }
    SymbolKind kind = variable->storage == AST_STORAGE_FIELD ? SYMBOL_FIELD : SYMBOL_VARIABLE;
    Symbol *symbol = hlsl_declare(p, kind, variable->name, variable->loc);
    symbol->variable = variable;
    symbol->is_loop_counter = is_loop_counter;
    return symbol;
}

// To fxc a local patch or constant buffer is just a constant of the type that it holds.
static void unwrap_local_container(Parser *p, AstVariable *variable)
{
    const AstType *type = variable->type;
    if (!p->rules->containers_are_values || !p->context.in_block || !type ||
        (!is_patch(type) && !ast_type_has_contents(type)))
        return;
    variable->type =
        is_patch(type) ? ast_type_array(p->unit, type->element, type->count) : type->element;
    variable->qualifiers |= AST_CONST;
}

// The objects of effects and of ray tracing pipelines, whose values no shader needs.
static bool is_ignored_by_dxc(const AstType *type)
{
    type = ast_type_innermost(type);
    return ast_type_is_object(type, AST_OBJECT_EFFECT) ||
           (ast_type_is_object(type, AST_OBJECT_TEXTURE) && type->object.dimension == AST_DIM_NONE);
}

// Returns whether the variable is a constant.
static bool parse_initializer(Parser *p, AstVariable *variable, AstDecorations *decorations)
{
    const AstType *type = variable->type;
    if (type && is_ignored_by_dxc(type) && !p->rules->reads_effects) {
        while (before(p, TOKEN_SEMICOLON) && !at(p, TOKEN_COMMA) && !at(p, TOKEN_RIGHT_BRACE)) {
            if (at(p, TOKEN_LEFT_BRACE) || at(p, TOKEN_LEFT_PAREN))
                hlsl_skip_brackets(p);
            else
                p->at++;
        }
        return false;
    }
    AstStateBlock *instances = hlsl_parse_instances(p, variable);
    if (instances) {
        decorations->states = instances;
        return false;
    }
    EffectValues values = {0};
    uint32_t runtime_reads = p->runtime_reads;
    p->effect_values = p->context.in_block ? NULL : &values;
    bool in_static_initializer = p->context.in_static_initializer;
    p->context.in_static_initializer = variable->storage == AST_STORAGE_STATIC;
    p->context.in_default_value =
        variable->storage == AST_STORAGE_UNIFORM && type && !type->has_objects;
    AstExpr *value = hlsl_parse_initializer(p, &type);
    p->context.in_default_value = false;
    p->context.in_static_initializer = in_static_initializer;
    p->effect_values = NULL;
    variable->type = type ? type : error_type(p);
    if (values.first)
        decorations->states = values.first;
    // The runtime of a later effect would find no variable to bind for it.
    bool is_in_later_effect =
        p->language->profile.stage == STAGE_EFFECT && p->language->profile.model >= MODEL(4, 0);
    if (values.count && variable->storage == AST_STORAGE_STATIC && !is_in_later_effect)
        variable->storage = AST_STORAGE_UNIFORM;

    if (value && is_poison(value)) {
        if ((variable->qualifiers & AST_CONST) || ast_type_is_unsized(variable->type))
            variable->type = error_type(p);
        return false;
    }
    bool is_constant = runtime_reads == p->runtime_reads;
    if (value && !is_constant && variable->storage == AST_STORAGE_UNIFORM &&
        variable->type->has_objects &&
        (p->rules->checks_default_values || variable->type->kind == AST_TYPE_STRUCT))
        ast_error(p->env, value, DIAG_INITIALIZER, "a uniform's default value must be constant");
    variable->initializer = value;
    return is_constant && (variable->qualifiers & AST_CONST) &&
           variable->storage != AST_STORAGE_UNIFORM;
}

static AstVariable *new_variable(Parser *p, const Specifiers *specifiers, const Declarator *name)
{
    const AstType *type = hlsl_finish_declarator(p, name, specifiers->type);
    if (type)
        type = hlsl_require_complete(p, type, name->loc);
    AstStorage storage = storage_for(p, specifiers->qualifiers);
    AstVariable *variable = ast_variable_new(p->unit, name->name, name->loc, type, storage);
    variable->qualifiers = specifiers->qualifiers & ~(uint32_t)QUALIFIERS_OF_TYPE;
    if (storage == AST_STORAGE_UNIFORM)
        variable->buffer = p->context.buffer;
    if (!type && !at(p, TOKEN_ASSIGN)) {
        diag_error(p->env, name->loc, DIAG_INITIALIZER, "an 'auto' variable needs an initializer");
        variable->type = error_type(p);
    }
    unwrap_local_container(p, variable);
    return variable;
}

static void parse_variable(Parser *p, const Specifiers *specifiers, const Declarator *name,
                           StmtList *list, bool is_loop_counter)
{
    AstVariable *variable = new_variable(p, specifiers, name);
    AstDecorations decorations = {.attributes = specifiers->attributes};
    if (!p->context.in_block) {
        decorations.prefix = p->context.scope->prefix;
        decorations.type_alias = specifiers->alias;
    }
    if (variable->storage == AST_STORAGE_FIELD && at_bit_field(p, variable->type))
        parse_bit_field(p, variable);
    // Padding needs a field only where it starts a word.
    if (!name->name && (variable->bit_offset || !variable->bit_width))
        return;
    if (!at(p, TOKEN_ASSIGN)) {
        hlsl_parse_decorations(p, &decorations);
        check_decorations(p, variable, &decorations);
        hlsl_check_registers(p, variable, &decorations);
    }

    // A name is in scope in its own initializer, unless that must first complete its type.
    bool is_visible_early = variable->type && !ast_type_is_unsized(variable->type);
    Symbol *symbol = is_visible_early ? declare(p, variable, is_loop_counter) : NULL;
    if (hlsl_is_subobject(p, variable->type))
        hlsl_parse_subobject(p, variable);
    bool has_initializer = accept(p, p->half_taken == p->at ? TOKEN_GREATER_EQUAL : TOKEN_ASSIGN);
    bool is_constant = has_initializer && parse_initializer(p, variable, &decorations);
    if (!has_initializer && at(p, TOKEN_LEFT_BRACE))
        decorations.states = hlsl_parse_state_blocks(p, &variable->type);
    if (!symbol)
        symbol = declare(p, variable, is_loop_counter);
    symbol->is_constant = is_constant;
    variable->lacks_definition = !has_initializer && variable->storage == AST_STORAGE_STATIC &&
                                 declared_at_cursor(p) == DECLARED_FIELD;
    variable->decorations = hlsl_keep_decorations(p, &decorations);

    if (decorations.attributes)
        hlsl_check_spirv_variable(p, variable);
    const char *fault = find_fault(p, variable, has_initializer);
    if (fault)
        diag_error(p->env, name->loc, DIAG_INITIALIZER, "'%s' %s", text_of(p, name->name), fault);
    if (fault && ast_type_is_unsized(variable->type))
        variable->type = error_type(p);
    variable->range = range_from(p, specifiers->loc);
    add_to_owner(p, variable);
    if (list) {
        AstStmt *stmt = ast_stmt_new(p->unit, STMT_DECLARE, name->loc);
        stmt->range = variable->range;
        stmt->variable = variable;
        hlsl_append_stmt(list, stmt);
    }
}

// `int S::count = 1;`
static void define_static_member(Parser *p, const Specifiers *specifiers, const Declarator *name)
{
    const AstType *type = hlsl_finish_declarator(p, name, specifiers->type);
    Symbol *symbol = hlsl_declared_in(p, name->qualifier, name->name);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !type ||
        type->plain != symbol->variable->type->plain) {
        diag_error(p->env, name->loc, DIAG_UNDECLARED,
                   "there is no static member '%s' of this type", text_of(p, name->name));
        hlsl_abandon(p);
        return;
    }
    AstVariable *variable = symbol->variable;
    variable->lacks_definition = false;
    if (!accept(p, TOKEN_ASSIGN))
        return;
    if (variable->initializer)
        hlsl_report_redefinition(p, name->name, name->loc, variable->loc);
    Scope *outer = p->context.scope;
    p->context.scope = hlsl_definition_scope(p, name->qualifier);
    AstDecorations decorations = {0};
    symbol->is_constant = parse_initializer(p, variable, &decorations);
    p->context.scope = outer;
}

// fxc lets `void x;` pass, though nothing can use it.
static bool is_idle_void(const Parser *p, const Specifiers *specifiers)
{
    return p->rules->has_void_variables && specifiers->type &&
           specifiers->type->kind == AST_TYPE_VOID && !at(p, TOKEN_ASSIGN) &&
           declared_at_cursor(p) != DECLARED_FIELD;
}

static void skip_void_variable(Parser *p, const Declarator *name)
{
    AstDecorations ignored = {0};
    hlsl_name(p, name->name)->names_void = true;
    hlsl_skip_void_sizes(p);
    hlsl_parse_decorations(p, &ignored);
    diag_warning(p->env, name->loc, DIAG_TYPE, "the void variable '%s' is ignored",
                 text_of(p, name->name));
}

void hlsl_parse_variables(Parser *p, const Specifiers *specifiers, Declarator first, StmtList *list,
                          bool are_loop_counters)
{
    if (specifiers->qualifiers &&
        (p->rules->reads_effects || !specifiers->type || !is_ignored_by_dxc(specifiers->type)))
        hlsl_check_qualifiers(p, specifiers, declared_at_cursor(p));
    uint32_t lasting = specifiers->qualifiers & (AST_STATIC | AST_VOLATILE);
    if (are_loop_counters && !p->rules->has_cpp_scopes && lasting)
        diag_error(p->env, specifiers->loc, DIAG_MODIFIER, "a loop's counter cannot be '%s'",
                   hlsl_qualifier_text(lasting));
    Specifiers placed = *specifiers;
    placed.attributes = hlsl_place_attributes(p, specifiers->attributes, 'V');
    for (Declarator name = first; !p->error_at; name = hlsl_parse_declarator(p)) {
        if (is_idle_void(p, specifiers))
            skip_void_variable(p, &name);
        else if (name.qualifier)
            define_static_member(p, &placed, &name);
        else
            parse_variable(p, &placed, &name, list, are_loop_counters);
        if (!accept(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_SEMICOLON);
}

// DXC minds only those whose missing value is used, which irgen sees.
void hlsl_check_static_members(Parser *p)
{
    for (uint32_t i = 0; !p->rules->has_cpp_declarations && i < p->unit->globals.count; i++) {
        const AstVariable *variable = p->unit->globals.items[i];
        if (variable->lacks_definition)
            ast_report_undefined_member(p->unit, variable, variable->loc);
    }
}
