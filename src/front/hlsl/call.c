// Calls of functions, methods, operators and builtins: parses the arguments and builds the node.
#include "front/hlsl/parser.h"

bool hlsl_parse_arguments(Parser *p, Call *call)
{
    bool in_angle_brackets = p->context.in_angle_brackets;
    p->context.in_angle_brackets = false;
    uint32_t first = p->operands.count;
    bool is_valid = expect(p, TOKEN_LEFT_PAREN);
    if (before(p, TOKEN_RIGHT_PAREN)) {
        do {
            AstExpr *argument = hlsl_parse_assignment(p);
            is_valid &= !is_poison(argument);
            VEC_PUSH(p->arena, &p->operands, argument);
        } while (accept(p, TOKEN_COMMA));
    }
    is_valid &= expect(p, TOKEN_RIGHT_PAREN);
    p->context.in_angle_brackets = in_angle_brackets;

    call->count = p->operands.count - first;
    call->arguments = (AstExpr **)arena_alloc(p->arena, (call->count + 1) * sizeof(AstExpr *)) + 1;
    for (uint32_t i = 0; i < call->count; i++)
        call->arguments[i] = p->operands.items[first + i];
    p->operands.count = first;
    return is_valid;
}

static bool parse_call(Parser *p, Call *call)
{
    call->has_template_arguments = at(p, TOKEN_LESS);
    bool is_valid = !call->has_template_arguments ||
                    hlsl_parse_template_arguments(p, &call->template_arguments);
    return hlsl_parse_arguments(p, call) && is_valid;
}

static AstExpr *out_argument(Parser *p, AstExpr *place, const AstType *type, AstDirection direction)
{
    AstExpr *expr = ast_expr_new(p->unit, EXPR_OUT_ARGUMENT, place->loc, type);
    expr->op = (uint8_t)direction;
    expr->range = place->range;
    expr->operand = place;
    return expr;
}

static bool is_uniform(const AstExpr *place)
{
    const AstVariable *variable = ast_expr_root_variable(place);
    return variable && variable->storage == AST_STORAGE_UNIFORM;
}

// It may be a temporary, or read-only.
static AstExpr *reference_argument(Parser *p, AstExpr *object)
{
    if ((object->flags & EXPR_IS_ASSIGNABLE) && !(object->type->has_objects && is_uniform(object)))
        hlsl_check_reference(p, object);
    return out_argument(p, object, object->type, AST_DIRECTION_REFERENCE);
}

static AstExpr *pass_argument(Parser *p, AstExpr *argument, const AstType *type,
                              AstDirection direction)
{
    type = type->plain;
    if (direction == AST_DIRECTION_IN)
        return hlsl_convert(p, argument, type);
    if (ast_type_is_error(type))
        return hlsl_poison(p, argument->loc);
    if (ast_type_derives_from(argument->type, type) && !is_interface(type))
        argument = hlsl_to_base(p, argument, type);
    // Shaders pass global resources as `inout` to say that their contents are written.
    bool is_fixed_object = ast_type_innermost(type)->kind == AST_TYPE_OBJECT &&
                           (!(argument->flags & EXPR_IS_ASSIGNABLE) || is_uniform(argument));
    if (is_fixed_object && argument->type->kind == type->kind) {
        argument = hlsl_convert(p, argument, type);
        return is_poison(argument) ? argument : reference_argument(p, argument);
    }

    if (direction == AST_DIRECTION_OUT || is_direct3d9(p))
        hlsl_allow_output_cast(p, argument);
    // DXC checks this only when it makes code, and concepts that call `declval` rely on that.
    if (!p->context.is_unevaluated && !hlsl_check_assignable(p, argument))
        return hlsl_poison(p, argument->loc);
    if (hlsl_argument_cost(p, argument->type, type, direction) == AST_NO_CONVERSION) {
        ast_error(p->env, argument, DIAG_CONVERSION, "cannot pass '%s' for an output of type '%s'",
                  type_text(p, argument->type), type_text(p, type));
        return hlsl_poison(p, argument->loc);
    }
    if (ast_type_is_numeric(type) && type->leaf_count < argument->type->leaf_count) {
        ast_error(p->env, argument, DIAG_CONVERSION, "an output of type '%s' does not fill '%s'",
                  type_text(p, type), type_text(p, argument->type));
        return hlsl_poison(p, argument->loc);
    }
    if (ast_type_is_numeric(type) && type->leaf_count > argument->type->leaf_count)
        ast_warning(p->env, argument, DIAG_TRUNCATION, "implicit truncation of '%s' to '%s'",
                    type_text(p, type), type_text(p, argument->type));
    return out_argument(p, argument, type, direction);
}

static bool match_builtin(Parser *p, BuiltinName builtin, const Call *call, BuiltinMatch *match)
{
    const TemplateArguments *given = &call->template_arguments;
    const char *fault = NULL;
    if (call->count > BUILTIN_MAX_ARGUMENTS)
        fault = "too many arguments for";
    else if (given->count > 1 || (given->count == 1 && given->items[0].is_value))
        fault = "invalid template arguments for";
    if (fault) {
        diag_error(p->env, call->loc, DIAG_NO_OVERLOAD, "%s '%s'", fault, text_of(p, call->name));
        return false;
    }
    BuiltinCall request = {
        .name = builtin,
        .loc = call->loc,
        .object = call->object,
        .template_argument = given->count ? given->items[0].type : NULL,
        .arguments = call->arguments,
        .argument_count = call->count,
    };
    return builtin_match(p->unit, &request, match);
}

// DXC lets the output of a builtin name a component twice. The later value stays.
static void allow_repeated_components(AstExpr *argument)
{
    if (argument->kind == EXPR_SWIZZLE)
        argument->flags |= argument->swizzle.base->flags & EXPR_IS_ASSIGNABLE;
}

// Not inlined, to keep the match out of the frames of the recursive descent.
NEVER_INLINE AstExpr *hlsl_call_builtin(Parser *p, BuiltinName builtin, const Call *call)
{
    BuiltinMatch match;
    if (!match_builtin(p, builtin, call, &match))
        return hlsl_poison(p, call->loc);
    bool is_valid = true;
    for (uint32_t i = 0; i < call->count; i++) {
        BuiltinParameter parameter = match.parameters[i];
        if (parameter.direction == AST_DIRECTION_OUT && p->rules->has_loose_outputs)
            allow_repeated_components(call->arguments[i]);
        if (parameter.direction == AST_DIRECTION_REFERENCE)
            hlsl_allow_atomic(call->arguments[i]);
        call->arguments[i] =
            pass_argument(p, call->arguments[i], parameter.type, parameter.direction);
        is_valid &= !is_poison(call->arguments[i]);
    }
    if (!is_valid)
        return hlsl_poison(p, call->loc);

    AstExpr *expr = ast_expr_new(p->unit, EXPR_BUILTIN, call->loc, match.result->plain);
    uint32_t object_count = call->object != NULL;
    call->arguments[-1] = call->object;
    expr->list.operands = call->arguments - object_count;
    expr->list.count = call->count + object_count;
    expr->list.builtin = match.id;
    expr->list.function = NULL;
    if (!match.acts_as_literal)
        return expr;
    AstScalar literal =
        ast_scalar_is_float(expr->type->scalar) ? AST_LITERAL_FLOAT : AST_LITERAL_INT;
    return hlsl_convert_numeric(p, expr, ast_type_with_scalar(p->unit, expr->type, literal));
}

static AstExpr *this_argument(Parser *p, const AstFunction *method, const Call *call)
{
    const AstType *owner = method->parameters[0]->type;
    AstExpr *object = call->object ? call->object : hlsl_this(p, call->loc);
    if (object)
        object = hlsl_whole_object(p, object);
    if (object && (object->type == owner || ast_type_derives_from(object->type, owner)))
        return reference_argument(p, hlsl_to_base(p, object, owner));
    diag_error(p->env, call->loc, DIAG_MEMBER, "the method '%s' needs an object of type '%s'",
               text_of(p, call->name), type_text(p, owner));
    return hlsl_poison(p, call->loc);
}

static AstExpr *call_function(Parser *p, Function *function, const Call *call)
{
    if (p->unit->records_references)
        ast_refer_to_function(p->unit, call->loc, &function->ast);
    function = hlsl_bind_open_types(p, hlsl_bind_class(p, function, call), call);
    AstFunction *callee = &function->ast;
    uint32_t first = callee->has_this;
    AstExpr **operands = call->arguments - first;
    if (callee->parameter_count > first + call->count) {
        operands = ARENA_ARRAY(p->arena, AstExpr *, callee->parameter_count);
        p->default_depth = max_u32(p->default_depth, p->depth + function->default_depth);
        if (p->default_depth > p->options->limits.nesting_depth)
            hlsl_too_deep(p);
    }

    bool is_valid = !ast_type_is_error(callee->result);
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const AstVariable *parameter = callee->parameters[i];
        if (i < first)
            operands[i] = this_argument(p, callee, call);
        else if (i - first < call->count && parameter->direction == AST_DIRECTION_REFERENCE &&
                 !(parameter->qualifiers & AST_GROUPSHARED))
            operands[i] = reference_argument(
                p, hlsl_reference_argument(p, call->arguments[i - first], parameter->type->plain));
        else if (i - first < call->count)
            operands[i] =
                pass_argument(p, call->arguments[i - first], parameter->type, parameter->direction);
        else
            operands[i] = parameter->initializer;
        is_valid &= !is_poison(operands[i]);
    }
    if (!is_valid)
        return hlsl_poison(p, call->loc);
    // The object of a static method is evaluated for its effects.
    bool drops_object = call->object && !callee->has_this && call->object->kind != EXPR_VARIABLE;

    hlsl_note_call(p, function, call->loc);
    if (callee->has_this)
        hlsl_note_method_call(p, function, operands[0]->operand, call->loc);
    AstExpr *expr = ast_expr_new(p->unit, EXPR_CALL, call->loc, callee->result->plain);
    expr->list.operands = operands;
    expr->list.count = callee->parameter_count;
    expr->list.builtin = 0;
    expr->list.function = callee;
    if (ast_is_inline_spirv(callee))
        hlsl_check_spirv_call(p, expr);
    return drops_object ? hlsl_comma(p, call->loc, call->object, expr) : expr;
}

static NEVER_INLINE bool builtin_fits(Parser *p, BuiltinName builtin, const Call *call)
{
    BuiltinMatch match;
    uint32_t mute = diag_mute(p->env);
    bool fits = match_builtin(p, builtin, call, &match);
    diag_unmute(p->env, mute);
    for (uint32_t i = 0; fits && i < call->count; i++)
        fits = hlsl_argument_cost(p, call->arguments[i]->type, match.parameters[i].type,
                                  match.parameters[i].direction) != AST_NO_CONVERSION;
    return fits;
}

// With fxc a shader's own function hides an intrinsic wherever it fits. With DXC only a method
// does: otherwise the intrinsic is called wherever that fits.
static bool hides_builtin(Parser *p, const Symbol *symbol, const Call *call, BuiltinName builtin)
{
    if (p->rules->functions_hide_intrinsics || builtin_is_extension(builtin))
        return true;
    Scope *scope = p->context.scope;
    while (scope && scope->kind != SCOPE_RECORD)
        scope = scope->parent;
    return scope && hlsl_lookup_in(p, scope, call->name, WANT_CALLABLE) == symbol;
}

static NEVER_INLINE AstExpr *call_overloads(Parser *p, const Overloads *overloads,
                                            BuiltinName builtin, const Call *call)
{
    Choice choice = hlsl_choose_overload(p, overloads, call);
    if (builtin && !(choice.function && call->hides_builtin) && builtin_fits(p, builtin, call))
        return hlsl_call_builtin(p, builtin, call);
    if (choice.function && !choice.rival)
        return call_function(p, choice.function, call);
    hlsl_report_overloads(p, overloads, call, &choice);
    hlsl_refer_to_overloads(p, call->loc, overloads);
    return hlsl_poison(p, call->loc);
}

// Looks in the namespaces that declare the arguments' structs.
static const Symbol *find_by_arguments(Parser *p, const Call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        Scope *scope = hlsl_type_scope(p, call->arguments[i]->type);
        while (scope && scope->kind != SCOPE_NAMESPACE)
            scope = scope->parent;
        const Symbol *symbol = scope ? hlsl_lookup_in(p, scope, call->name, WANT_CALLABLE) : NULL;
        if (symbol && symbol->kind == SYMBOL_FUNCTIONS)
            return symbol;
    }
    return NULL;
}

AstExpr *hlsl_parse_function_call(Parser *p, const Resolved *name)
{
    Call call = {.name = name->name, .loc = name->loc, .is_qualified = name->qualifier != NULL};
    bool is_valid = parse_call(p, &call);
    const Symbol *symbol = name->symbol;
    bool is_global = !name->qualifier || name->qualifier == p->global_scope;
    BuiltinName builtin = is_global ? hlsl_builtin_function(p, name->name) : BUILTIN_NONE;
    if (!symbol && !builtin && !name->qualifier)
        symbol = find_by_arguments(p, &call);
    if (!symbol && !builtin)
        hlsl_report_undeclared(p, name, WANT_CALLABLE);
    if (!is_valid && symbol)
        hlsl_refer_to_symbol(p, name->loc, symbol);
    if (!is_valid || (!symbol && !builtin))
        return hlsl_poison(p, name->loc);
    if (!symbol)
        return hlsl_call_builtin(p, builtin, &call);
    call.hides_builtin = builtin && hides_builtin(p, symbol, &call, builtin);
    const Overloads *overloads = symbol->overloads;
    if (p->has_using_directive)
        overloads = hlsl_merge_used_overloads(p, name, overloads);
    return call_overloads(p, overloads, builtin, &call);
}

AstExpr *hlsl_parse_method_call(Parser *p, AstExpr *object, Overloads *overloads, Atom name,
                                SourceLoc loc)
{
    Call call = {.name = name, .loc = loc, .object = object};
    if (!parse_call(p, &call)) {
        if (overloads)
            hlsl_refer_to_overloads(p, loc, overloads);
        return hlsl_poison(p, loc);
    }
    if (!overloads && p->extension.adapt_method_call)
        p->extension.adapt_method_call(p, &call);
    return overloads ? call_overloads(p, overloads, BUILTIN_NONE, &call)
                     : hlsl_call_builtin(p, hlsl_builtin_method(p, name), &call);
}

AstExpr *hlsl_call_operator(Parser *p, SourceLoc loc, const char *spelling,
                            AstExpr *const *operands, uint32_t count)
{
    Call call = {.loc = loc, .count = count};
    call.name = atom_from_text(p->env, arena_format(p->arena, "operator%s", spelling));
    call.arguments = ARENA_ARRAY(p->arena, AstExpr *, count + 1) + 1;
    for (uint32_t i = 0; i < count; i++)
        call.arguments[i] = operands[i];

    AstExpr *object = hlsl_contents(p, operands[0]);
    const Symbol *symbol = NULL;
    if (object->type->kind == AST_TYPE_STRUCT)
        symbol = hlsl_lookup_in(p, hlsl_type_scope(p, object->type), call.name, WANT_ANY);
    if (symbol) {
        call.object = object;
        call.arguments++;
        call.count--;
    } else {
        symbol = find_by_arguments(p, &call);
    }
    if (!symbol || symbol->kind != SYMBOL_FUNCTIONS)
        return NULL;
    return call_overloads(p, symbol->overloads, BUILTIN_NONE, &call);
}
