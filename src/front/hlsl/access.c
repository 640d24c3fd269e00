// Expressions that name things and their parts: variables, members, elements, and the subscripts of
// objects.
#include "front/hlsl/parser.h"

#include <string.h>

#include "front/ast/notes.h"

static bool is_writable(const Parser *p, const AstVariable *variable)
{
    if (variable->qualifiers & AST_CONST)
        return false;
    if (variable->storage != AST_STORAGE_UNIFORM)
        return true;
    return p->language->backward_compatible &&
           (p->rules->gec_frees_resources || !variable->type->has_objects);
}

AstExpr *hlsl_variable_expr(Parser *p, SourceLoc loc, AstVariable *variable)
{
    AstExpr *expr = ast_expr_new(p->unit, EXPR_VARIABLE, loc, variable->type->plain);
    expr->variable = variable;
    expr->flags = EXPR_IS_PLACE | (is_writable(p, variable) ? EXPR_IS_ASSIGNABLE : 0);
    return is_poison(expr) ? hlsl_poison(p, loc) : expr;
}

AstExpr *hlsl_field_expr(Parser *p, SourceLoc loc, AstExpr *base, const AstVariable *field)
{
    if (ast_type_is_error(field->type))
        return hlsl_poison(p, loc);
    AstExpr *expr = ast_expr_new(p->unit, EXPR_MEMBER, loc, field->type->plain);
    expr->member.base = base;
    expr->member.field = field;
    expr->flags = base->flags;
    if (field->qualifiers & AST_CONST)
        expr->flags &= (uint8_t)~EXPR_IS_ASSIGNABLE;
    return expr;
}

AstExpr *hlsl_this(Parser *p, SourceLoc loc)
{
    const Body *body = p->context.body;
    if (!body || !body->function->ast.has_this)
        return NULL;
    p->runtime_reads++;
    const Function *method = body->function;
    AstExpr *object = hlsl_variable_expr(p, loc, method->ast.parameters[0]);
    return method->origin ? hlsl_to_base(p, object, method->origin->ast.parameters[0]->type->plain)
                          : object;
}

// Goes down through the bases and anonymous members to the struct that has the field, if one has.
static AstExpr *find_field(Parser *p, SourceLoc loc, AstExpr *object, const AstVariable *field)
{
    const AstVariableVec *fields = &object->type->record->fields;
    if (field->index < fields->count && fields->items[field->index] == field)
        return hlsl_field_expr(p, loc, object, field);
    AstExpr *found = NULL;
    for (uint32_t i = 0; i < fields->count && !found; i++) {
        const AstVariable *part = fields->items[i];
        if (!part->name && part->type->record)
            found = find_field(p, loc, hlsl_field_expr(p, loc, object, part), field);
    }
    return found;
}

static AstExpr *inherited_field(Parser *p, SourceLoc loc, AstExpr *object, const AstVariable *field)
{
    AstExpr *found = object ? find_field(p, loc, object, field) : NULL;
    if (found)
        return found;
    diag_error(p->env, loc, DIAG_MEMBER, "the member '%s' needs an object",
               text_of(p, field->name));
    return hlsl_poison(p, loc);
}

// Why the code at the cursor cannot use this variable, or NULL.
static const char *find_scope_fault(const Parser *p, const Symbol *symbol)
{
    if (p->context.in_default_value && p->rules->checks_default_values &&
        symbol->variable->storage == AST_STORAGE_STATIC &&
        !(symbol->variable->qualifiers & AST_CONST))
        return "is not const, so it cannot give a uniform its default value";
    if (symbol->variable->storage > AST_STORAGE_PARAMETER || !p->context.body)
        return NULL;
    if (symbol->order < p->context.body->first_local)
        return "belongs to the enclosing function";
    if (p->context.in_static_initializer && p->rules->initializes_statics_first)
        return "is local, so below shader model 6 it cannot initialize a static variable";
    return NULL;
}

// DXC lets `const int N = 4;` size an array, although N is a uniform.
static bool has_usable_default(const Parser *p, const AstVariable *variable)
{
    return !p->rules->checks_default_values && variable->storage == AST_STORAGE_UNIFORM &&
           (variable->qualifiers & AST_CONST) && variable->initializer &&
           variable->initializer->kind == EXPR_LITERAL &&
           ast_scalar_is_integer(variable->type->scalar) && !variable->decorations->attributes;
}

AstExpr *hlsl_symbol_expr(Parser *p, SourceLoc loc, const Symbol *symbol, AstExpr *object)
{
    const char *fault = "is not a value";
    if (p->unit->records_references)
        hlsl_refer_to_symbol(p, loc, symbol);
    switch (symbol->kind) {
    case SYMBOL_VARIABLE:
        fault = find_scope_fault(p, symbol);
        if (fault)
            break;
        if (p->context.in_array_size && has_usable_default(p, symbol->variable))
            return hlsl_integer_literal(p, loc, symbol->variable->type,
                                        (int64_t)symbol->variable->initializer->integer);
        if (symbol->has_left_statement) {
            hlsl_name(p, symbol->name)->local->has_left_statement = false;
            hlsl_hoist_local(p, symbol->variable);
        }
        p->runtime_reads += !symbol->is_constant;
        return hlsl_variable_expr(p, loc, symbol->variable);
    case SYMBOL_FIELD:
        return inherited_field(p, loc, object ? object : hlsl_this(p, loc), symbol->variable);
    case SYMBOL_CONSTANT:
        return hlsl_integer_literal(p, loc, symbol->type, symbol->value);
    case SYMBOL_FUNCTIONS:
        fault = "is a function, and must be called";
        break;
    default:
        break;
    }
    diag_error(p->env, loc, DIAG_TYPE, "'%s' %s", text_of(p, symbol->name), fault);
    return hlsl_poison(p, loc);
}

// The number of indices that object[...] takes, or 0 if it takes none.
static uint32_t subscript_size(const AstType *type)
{
    AstObject object = type->object;
    switch (object.kind) {
    case AST_OBJECT_TEXTURE:
        if (object.dimension == AST_DIM_NONE || object.dimension == AST_DIM_CUBE)
            return 0;
        return ast_dimension_size(object.dimension) + object.is_arrayed;
    case AST_OBJECT_STRUCTURED_BUFFER:
    case AST_OBJECT_INPUT_PATCH:
    case AST_OBJECT_OUTPUT_PATCH:
        return 1;
    default:
        return 0;
    }
}

AstExpr *hlsl_object_index(Parser *p, AstExpr *index, uint32_t size)
{
    const AstType *type = index->type;
    const AstType *wanted = ast_type_scalar_or_vector(p->unit, AST_UINT, size);
    if (!ast_type_is_numeric(type) ||
        (type->leaf_count == size &&
         (!p->rules->needs_scalar_indices || type->kind == wanted->kind)))
        return hlsl_convert(p, index, wanted);
    ast_error(p->env, index, DIAG_TYPE, "this needs an index like '%s', not '%s'",
              type_text(p, wanted), type_text(p, type));
    return hlsl_poison(p, index->loc);
}

// To fxc the elements of a const resource are const too.
static bool has_writable_elements(const Parser *p, const AstExpr *object)
{
    const AstVariable *root = p->rules->has_deep_const ? ast_expr_root_variable(object) : NULL;
    return object->type->object.is_writable && !(root && (root->qualifiers & AST_CONST));
}

static AstExpr *subscript(Parser *p, SourceLoc loc, AstExpr *object, AstExpr *index,
                          AstSubscript op, AstExpr *level)
{
    const AstType *type = object->type;
    index = hlsl_object_index(p, index, subscript_size(type));
    if (level)
        level = hlsl_object_index(p, level, 1);
    if (is_poison(index) || (level && is_poison(level)) || !hlsl_check_texel_use(p, loc, type))
        return hlsl_poison(p, loc);
    AstExpr *expr = ast_expr_new(p->unit, EXPR_SUBSCRIPT, loc, type->element->plain);
    expr->op = (uint8_t)op;
    expr->flags = EXPR_IS_PLACE | (has_writable_elements(p, object) ? EXPR_IS_ASSIGNABLE : 0);
    expr->subscript.object = object;
    expr->subscript.index = index;
    expr->subscript.level = level;
    return expr;
}

// .mips[level][index] and .sample[number][index]
static AstExpr *parse_level_subscript(Parser *p, SourceLoc loc, AstExpr *object, AstSubscript op)
{
    AstExpr *indices[2];
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        if (!at(p, TOKEN_LEFT_BRACKET)) {
            expect(p, TOKEN_LEFT_BRACKET);
            return hlsl_poison(p, loc);
        }
        indices[i] = hlsl_parse_bracketed(p);
    }
    return subscript(p, loc, object, indices[1], op, indices[0]);
}

static AstExpr *no_member(Parser *p, SourceLoc loc, const AstType *type, Atom name,
                          const char *hint)
{
    diag_error(p->env, loc, DIAG_MEMBER, "'%s' has no member '%s'%s", type_text(p, type),
               text_of(p, name), hint);
    return hlsl_poison(p, loc);
}

// The arguments of a call that has already failed are still checked.
static AstExpr *skip_call(Parser *p, AstExpr *poison)
{
    Call call = {0};
    if (at(p, TOKEN_LEFT_PAREN))
        hlsl_parse_arguments(p, &call);
    return poison;
}

static AstExpr *parse_object_member(Parser *p, SourceLoc loc, AstExpr *base, Atom name)
{
    AstObject object = base->type->object;
    const char *text = text_of(p, name);
    if (object.kind == AST_OBJECT_BUFFER_POINTER && strcmp(text, "Get") == 0)
        return hlsl_parse_pointer_contents(p, loc, base);
    if (!hlsl_check_texel_use(p, loc, base->type))
        return skip_call(p, hlsl_poison(p, loc));
    if (at(p, TOKEN_LEFT_PAREN) || at(p, TOKEN_LESS)) {
        if (hlsl_builtin_method(p, name) && strcmp(text, "Length") != 0)
            return hlsl_parse_method_call(p, base, NULL, name, loc);
    }
    if (object.kind == AST_OBJECT_TEXTURE && subscript_size(base->type)) {
        bool has_mips =
            !object.is_writable && !object.is_multisampled && object.dimension != AST_DIM_BUFFER;
        if (has_mips && strcmp(text, "mips") == 0)
            return parse_level_subscript(p, loc, base, AST_SUBSCRIPT_MIP);
        if (object.is_multisampled && strcmp(text, "sample") == 0)
            return parse_level_subscript(p, loc, base, AST_SUBSCRIPT_SAMPLE);
    }
    if (strcmp(text, "Length") == 0) {
        if (object.kind == AST_OBJECT_INPUT_PATCH || object.kind == AST_OBJECT_OUTPUT_PATCH)
            return hlsl_integer_literal(p, loc, scalar_type(p, AST_UINT), base->type->count);
        if (p->rules->buffers_have_length && hlsl_builtin_method(p, name)) {
            AstExpr **slots = ARENA_ARRAY(p->arena, AstExpr *, 1);
            Call call = {.name = name, .loc = loc, .object = base, .arguments = slots + 1};
            return hlsl_call_builtin(p, hlsl_builtin_method(p, name), &call);
        }
    }
    return skip_call(p, no_member(p, loc, base->type, name, hlsl_suggest_method(p, name)));
}

// object.Base::member
static AstExpr *parse_base_prefix(Parser *p, AstExpr *base)
{
    while (at(p, TOKEN_IDENTIFIER) && next_kind(p) == TOKEN_COLON_COLON && !is_poison(base)) {
        const Symbol *symbol = hlsl_lookup(p, p->at->atom, WANT_TYPE);
        const AstType *type = symbol && symbol->kind == SYMBOL_TYPE ? symbol->type : error_type(p);
        if (type == base->type ||
            (ast_type_derives_from(base->type, type) && !is_interface(type))) {
            base = hlsl_to_base(p, base, type);
        } else {
            diag_error(p->env, p->at->loc, DIAG_MEMBER, "'%s' is not a base of '%s'",
                       text_of(p, p->at->atom), type_text(p, base->type));
            base = hlsl_poison(p, p->at->loc);
        }
        p->at += 2;
    }
    return base;
}

static AstExpr *parse_struct_member(Parser *p, SourceLoc loc, AstExpr *base, Atom name)
{
    Scope *scope = hlsl_type_scope(p, base->type);
    const Symbol *symbol = hlsl_lookup_in(p, scope, name, WANT_ANY);
    if (!symbol) {
        const char *hint = hlsl_suggest_name(p, scope, name, WANT_ANY);
        return skip_call(p, no_member(p, loc, base->type, name, hint));
    }
    if (symbol->kind == SYMBOL_FUNCTIONS && (at(p, TOKEN_LEFT_PAREN) || at(p, TOKEN_LESS)))
        return hlsl_parse_method_call(p, base, symbol->overloads, name, loc);
    return hlsl_symbol_expr(p, loc, symbol, base);
}

AstExpr *hlsl_parse_member(Parser *p, AstExpr *base)
{
    base = hlsl_contents(p, base);
    SourceLoc loc = p->at->loc;
    if (ast_type_is_numeric(base->type) && at(p, TOKEN_IDENTIFIER))
        return hlsl_swizzle(p, loc, base, (p->at++)->atom);

    accept_keyword(p, KEYWORD_TEMPLATE);
    base = parse_base_prefix(p, base);
    Atom name = accept_keyword(p, KEYWORD_OPERATOR) ? hlsl_parse_operator_name(p)
                                                    : hlsl_expect_identifier(p);
    if (is_poison(base) || name == ATOM_NONE) {
        if (name == ATOM_NONE)
            notes_watch_syntax_error(p->env, p, base);
        return skip_call(p, hlsl_poison(p, loc));
    }
    if (base->type->kind == AST_TYPE_STRUCT)
        return parse_struct_member(p, loc, base, name);
    if (base->type->kind == AST_TYPE_OBJECT)
        return parse_object_member(p, loc, base, name);
    if (base->type->kind == AST_TYPE_ARRAY && base->type->count && p->version <= HLSL_2016 &&
        strcmp(text_of(p, name), "Length") == 0)
        return hlsl_integer_literal(p, loc, scalar_type(p, AST_UINT), base->type->count);
    return skip_call(p, no_member(p, loc, base->type, name, ""));
}

static AstExpr *scalar_index(Parser *p, const AstType *indexed, AstExpr *index)
{
    const AstType *type = index->type;
    // In DXC the sum of a scalar and an int1 is a scalar, so a result of an operator may be one.
    bool needs_scalar = p->rules->needs_scalar_indices ||
                        (indexed->kind == AST_TYPE_ARRAY && index->kind != EXPR_BINARY);
    if (!ast_type_is_numeric(type) || type->leaf_count > 1 ||
        (needs_scalar && type->kind != AST_TYPE_SCALAR)) {
        ast_error(p->env, index, DIAG_TYPE, "an index must be a scalar, not '%s'",
                  type_text(p, type));
        return hlsl_poison(p, index->loc);
    }
    AstScalar scalar = ast_scalar_concrete(type->scalar);
    if (!ast_scalar_is_integer(scalar))
        scalar = is_direct3d9(p) ? AST_INT : AST_UINT;
    return hlsl_convert_numeric(p, index, scalar_type(p, scalar));
}

// NULL if the type cannot be indexed.
static const AstType *element_type(Parser *p, const AstType *type)
{
    if (type->kind == AST_TYPE_ARRAY)
        return type->element;
    if (type->kind == AST_TYPE_MATRIX)
        return ast_type_vector(p->unit, type->scalar, type->columns);
    return type->kind == AST_TYPE_VECTOR ? scalar_type(p, type->scalar) : NULL;
}

AstExpr *hlsl_index(Parser *p, SourceLoc loc, AstExpr *base, AstExpr *index)
{
    if (is_poison(base) || is_poison(index))
        return hlsl_poison(p, loc);
    if (base->type->kind == AST_TYPE_OBJECT && subscript_size(base->type))
        return subscript(p, loc, base, index, AST_SUBSCRIPT_PLAIN, NULL);
    base = hlsl_concrete(p, base);

    const AstType *element = element_type(p, base->type);
    if (!element) {
        AstExpr *operands[] = {base, index};
        AstExpr *call = hlsl_call_operator(p, loc, "[]", operands, 2);
        if (call)
            return call;
        diag_error(p->env, loc, DIAG_TYPE, "'%s' cannot be indexed", type_text(p, base->type));
        return hlsl_poison(p, loc);
    }
    index = scalar_index(p, base->type, index);
    if (is_poison(index))
        return hlsl_poison(p, loc);
    AstExpr *expr = ast_expr_new(p->unit, EXPR_INDEX, loc, element);
    expr->flags = base->flags;
    expr->left = base;
    expr->right = index;
    return expr;
}
