// Builds the nodes of implicit conversions and casts, and checks what may be assigned to.
#include "base/number.h"
#include "front/hlsl/parser.h"

#include <string.h>

AstExpr *hlsl_poison(Parser *p, SourceLoc loc)
{
    return ast_expr_new(p->unit, EXPR_ERROR, loc, error_type(p));
}

static AstExpr *wrap(Parser *p, AstExprKind kind, AstExpr *operand, const AstType *type)
{
    AstExpr *expr = ast_expr_new(p->unit, kind, operand->loc, type);
    expr->range = operand->range;
    expr->operand = operand;
    return expr;
}

// Most literals can simply be given the type that is wanted.
static void retype_literal(Parser *p, AstExpr *literal, AstScalar scalar)
{
    AstScalar from = literal->type->scalar;
    int64_t integer = (int64_t)literal->integer;
    if (from == AST_LITERAL_FLOAT && ast_scalar_is_float(scalar)) {
        // fxc's literals are floats, which only its folding keeps in double precision.
        if (scalar == AST_DOUBLE && p->rules->has_32_bit_literals)
            literal->real = float_from_bits(float_to_bits(literal->real, 32), 32);
        literal->type = scalar_type(p, scalar);
    } else if (from == AST_LITERAL_INT && !ast_scalar_is_float(scalar)) {
        literal->integer = (uint64_t)hlsl_wrap_integer(scalar, integer);
        literal->type = scalar_type(p, scalar);
    } else if (from == AST_LITERAL_INT && integer >= INT32_MIN && integer <= INT32_MAX) {
        literal->real = (double)integer;
        literal->type = scalar_type(p, scalar);
    }
}

static bool is_open(const AstExpr *expr)
{
    return expr->flags & EXPR_IS_OPEN;
}

// The scalar type in which an open expression is computed, if its use wants `wanted`.
static AstScalar working_scalar(const Parser *p, AstScalar literal, AstScalar wanted)
{
    if (ast_scalar_is_literal(wanted) || ast_scalars[wanted].bits < 64 ||
        p->rules->has_32_bit_literals ||
        ast_scalar_is_float(wanted) != ast_scalar_is_float(literal))
        return ast_scalar_concrete(literal);
    return literal == AST_LITERAL_INT ? AST_INT64 : AST_DOUBLE;
}

static AstExpr *with_scalar(Parser *p, AstExpr *expr, AstScalar scalar)
{
    return hlsl_convert_numeric(p, expr, ast_type_with_scalar(p->unit, expr->type, scalar));
}

static void set_scalar(Parser *p, AstExpr *expr, AstScalar scalar)
{
    expr->type = ast_type_with_scalar(p->unit, expr->type, scalar);
    if (!ast_scalar_is_literal(scalar))
        expr->flags &= (uint8_t)~EXPR_IS_OPEN;
}

// With a loop, since a + b + c + ... can be of any length.
static void close_chain(Parser *p, AstExpr *expr, AstScalar scalar)
{
    for (;; expr = expr->left) {
        set_scalar(p, expr, scalar);
        expr->right = with_scalar(p, expr->right, scalar);
        if (expr->left->kind != EXPR_BINARY || !is_open(expr->left))
            break;
    }
    expr->left = with_scalar(p, expr->left, scalar);
}

// Converting `c ? 1 : 2` is converting both its sides. Other operations come only near the type.
static void close_as(Parser *p, AstExpr *expr, AstScalar wanted)
{
    if (expr->kind == EXPR_SELECT || expr->kind == EXPR_CONDITIONAL) {
        set_scalar(p, expr, wanted);
        expr->choice.if_true = hlsl_convert_numeric(p, expr->choice.if_true, expr->type);
        expr->choice.if_false = hlsl_convert_numeric(p, expr->choice.if_false, expr->type);
        return;
    }
    if (expr->kind == EXPR_COMMA) {
        set_scalar(p, expr, wanted);
        expr->right = hlsl_convert_numeric(p, expr->right, expr->type);
        return;
    }
    AstScalar literal = expr->type->scalar;
    AstScalar scalar = working_scalar(p, literal, wanted);
    if (expr->kind == EXPR_BINARY) {
        close_chain(p, expr, scalar);
        return;
    }
    set_scalar(p, expr, scalar);
    AstExpr **operand = expr->kind == EXPR_SWIZZLE ? &expr->swizzle.base : &expr->operand;
    if ((*operand)->type->scalar == literal)
        *operand = with_scalar(p, *operand, scalar);
}

AstExpr *hlsl_close(Parser *p, AstExpr *expr)
{
    if (is_open(expr))
        close_as(p, expr, ast_scalar_concrete(expr->type->scalar));
    return expr;
}

AstExpr *hlsl_convert_numeric(Parser *p, AstExpr *expr, const AstType *type)
{
    if (expr->type == type)
        return expr;
    if (expr->kind == EXPR_LITERAL)
        retype_literal(p, expr, type->scalar);
    else if (is_open(expr) && expr->type->scalar != type->scalar)
        close_as(p, expr, type->scalar);
    if (expr->type == type)
        return expr;
    AstExpr *converted = wrap(p, EXPR_CONVERT, expr, type);
    if (ast_scalar_is_literal(type->scalar) &&
        (is_open(expr) || !ast_scalar_is_literal(expr->type->scalar)))
        converted->flags = EXPR_IS_OPEN;
    return converted;
}

AstExpr *hlsl_concrete(Parser *p, AstExpr *expr)
{
    if (!ast_type_is_numeric(expr->type) || !ast_scalar_is_literal(expr->type->scalar))
        return expr;
    return hlsl_convert_numeric(p, expr, ast_type_concrete(p->unit, expr->type));
}

const AstType *hlsl_unresolved_type(Parser *p)
{
    return ast_type_object(p->unit, (AstObject){.kind = AST_OBJECT_UNRESOLVED}, NULL, 0);
}

AstExpr *hlsl_contents(Parser *p, AstExpr *expr)
{
    if (!ast_type_has_contents(expr->type))
        return expr;
    AstExpr *contents = wrap(p, EXPR_CONTENTS, expr, expr->type->element->plain);
    contents->flags = EXPR_IS_PLACE;
    return contents;
}

AstExpr *hlsl_to_base(Parser *p, AstExpr *expr, const AstType *base)
{
    while (expr->type != base)
        expr = hlsl_field_expr(p, expr->loc, expr, expr->type->record->fields.items[0]);
    return expr;
}

// An entry of a descriptor heap, or a choice between such, becomes what is wanted of it.
static AstExpr *convert_object(Parser *p, AstExpr *expr, const AstType *type)
{
    bool is_choice = expr->kind == EXPR_SELECT || expr->kind == EXPR_CONDITIONAL;
    if (expr->type->object.kind != AST_OBJECT_UNRESOLVED ||
        (expr->kind != EXPR_HEAP_ENTRY && !is_choice))
        return wrap(p, EXPR_CONVERT, expr, type);
    if (type->object.kind > AST_OBJECT_ACCELERATION_STRUCTURE) {
        ast_error(p->env, expr, DIAG_CONVERSION, "a descriptor heap holds no '%s'",
                  type_text(p, type));
        return hlsl_poison(p, expr->loc);
    }
    if (is_choice) {
        convert_object(p, expr->choice.if_true, type);
        convert_object(p, expr->choice.if_false, type);
    }
    expr->type = type;
    return expr;
}

// The start of an array of resources, or of what they hold.
static AstExpr *leading_elements(Parser *p, AstExpr *array, const AstType *type)
{
    AstExpr *expr = ast_expr_new(p->unit, EXPR_CONSTRUCT, array->loc, type);
    expr->list.operands = ARENA_ARRAY(p->arena, AstExpr *, type->count);
    expr->list.count = type->count;
    for (uint32_t i = 0; i < type->count; i++) {
        AstExpr *index = hlsl_integer_literal(p, array->loc, scalar_type(p, AST_UINT), i);
        AstExpr *element = hlsl_index(p, array->loc, array, index);
        expr->list.operands[i] = type->element->record ? hlsl_contents(p, element) : element;
    }
    return expr;
}

static AstExpr *flatten(Parser *p, AstExpr *operand, const AstType *type)
{
    AstExpr *expr = ast_expr_new(p->unit, EXPR_FLATTEN, operand->loc, type);
    expr->range = operand->range;
    operand = hlsl_close(p, operand);
    expr->list.operands = arena_copy(p->arena, &operand, sizeof(AstExpr *));
    expr->list.count = 1;
    expr->op = AST_FLATTEN_CAST;
    return expr;
}

// The conversion is known to be allowed.
static AstExpr *apply_conversion(Parser *p, AstExpr *expr, const AstType *type)
{
    if (ast_type_is_numeric(expr->type) && ast_type_is_numeric(type))
        return hlsl_convert_numeric(p, expr, type);
    if (type->kind == AST_TYPE_VOID)
        return wrap(p, EXPR_CONVERT, hlsl_close(p, expr), type);
    if (type->kind == AST_TYPE_OBJECT)
        return convert_object(p, expr, type);
    if (ast_type_has_array_of_contents(expr->type) && !type->has_objects)
        expr = leading_elements(
            p, expr, ast_type_array(p->unit, expr->type->element->element, expr->type->count));
    expr = hlsl_contents(p, expr);
    if (is_interface(type)) {
        ast_error(p->env, expr, DIAG_UNSUPPORTED,
                  "storing a class in the interface '%s' is not supported; "
                  "pass it as an argument instead",
                  type_text(p, type));
        return hlsl_poison(p, expr->loc);
    }
    if (expr->type == type || ast_type_derives_from(expr->type, type))
        return hlsl_to_base(p, expr, type);
    if (ast_type_is_unsized(expr->type) && type->kind == AST_TYPE_ARRAY &&
        type->element == expr->type->element && type->count <= AST_MAX_LEAVES)
        return leading_elements(p, expr, type);
    return flatten(p, expr, type);
}

AstExpr *hlsl_convert(Parser *p, AstExpr *expr, const AstType *type)
{
    type = type->plain;
    if (expr->type == type)
        return expr;
    if (is_poison(expr) || ast_type_is_error(type))
        return hlsl_poison(p, expr->loc);
    if (!ast_converts_implicitly(p->unit, expr->type, type)) {
        bool can_cast =
            type->kind != AST_TYPE_VOID && ast_converts_explicitly(p->unit, expr->type, type);
        ast_error(p->env, expr, DIAG_CONVERSION, "cannot convert from '%s' to '%s'%s",
                  type_text(p, expr->type), type_text(p, type), can_cast ? " without a cast" : "");
        return hlsl_poison(p, expr->loc);
    }
    if (ast_type_is_numeric(type) && expr->type->leaf_count > type->leaf_count)
        ast_warning(p->env, expr, DIAG_TRUNCATION, "implicit truncation of '%s' to '%s'",
                    type_text(p, expr->type), type_text(p, type));
    return apply_conversion(p, expr, type);
}

// Whether a cast names some or all of the components of a place. DXC allows no change of shape
// but making it smaller.
static bool can_write_through(const Parser *p, const AstExpr *cast)
{
    if (cast->kind != EXPR_CONVERT || !ast_type_is_numeric(cast->type) ||
        !(cast->operand->flags & EXPR_IS_ASSIGNABLE))
        return false;
    const AstType *from = cast->operand->type;
    return from->leaf_count >= cast->type->leaf_count &&
           (p->rules->assigns_through_conversions || from->kind == cast->type->kind ||
            cast->type->leaf_count == 1);
}

// With fxc a scalar that is cast to a vector can be assigned to, and takes the last component.
static AstExpr *repeated_place(Parser *p, SourceLoc loc, AstExpr *scalar, uint32_t count)
{
    AstExpr *expr = ast_expr_new(p->unit, EXPR_SWIZZLE, loc,
                                 ast_type_vector(p->unit, scalar->type->scalar, count));
    expr->flags = scalar->flags;
    expr->swizzle.base = scalar;
    expr->swizzle.count = (uint8_t)count;
    memset(expr->swizzle.components, 0, sizeof(expr->swizzle.components));
    return expr;
}

// The same holds for a cast of one component to any other shape.
static bool spreads_place(const Parser *p, const AstExpr *operand, const AstType *type)
{
    const AstType *element = ast_type_innermost(type);
    return p->rules->assigns_through_conversions && (operand->flags & EXPR_IS_ASSIGNABLE) &&
           ast_type_is_numeric(operand->type) && operand->type->leaf_count == 1 &&
           type->leaf_count > 1 && ast_type_is_numeric(element) &&
           (type->kind == AST_TYPE_MATRIX || element->scalar == operand->type->scalar);
}

AstExpr *hlsl_cast(Parser *p, SourceLoc loc, AstExpr *expr, const AstType *type)
{
    type = type->plain;
    if (is_poison(expr) || ast_type_is_error(type))
        return hlsl_poison(p, loc);
    if (expr->type == type)
        return expr;
    AstExpr *address = hlsl_cast_address(p, loc, expr, type);
    if (address)
        return address;
    bool is_incomplete = ast_type_is_unsized(type) || (type->record && !type->record->is_complete);
    if (is_incomplete || !ast_converts_explicitly(p->unit, expr->type, type)) {
        diag_error(p->env, loc, DIAG_CONVERSION, "cannot cast '%s' to '%s'",
                   type_text(p, expr->type), type_text(p, type));
        return hlsl_poison(p, loc);
    }
    if (p->rules->assigns_through_conversions && (expr->flags & EXPR_IS_ASSIGNABLE) &&
        type->kind == AST_TYPE_VECTOR && expr->type->kind == AST_TYPE_SCALAR &&
        (expr->type->scalar == type->scalar || is_direct3d9(p)))
        return hlsl_cast(p, loc, repeated_place(p, loc, expr, type->columns), type);
    AstExpr *cast = apply_conversion(p, expr, type);
    if (cast->kind == EXPR_FLATTEN && (expr->flags & EXPR_IS_ASSIGNABLE) &&
        ast_type_begins_with(expr->type, type))
        cast->flags = expr->flags;
    if (can_write_through(p, cast) && (type->scalar == expr->type->scalar || is_direct3d9(p)))
        cast->flags = expr->flags;
    if (spreads_place(p, expr, type))
        cast->flags = expr->flags;
    return cast;
}

AstExpr *hlsl_condition(Parser *p, AstExpr *expr)
{
    if (is_poison(expr))
        return expr;
    if (ast_type_is_numeric(expr->type) && expr->type->leaf_count == 1)
        return hlsl_convert_numeric(p, expr, scalar_type(p, AST_BOOL));
    ast_error(p->env, expr, DIAG_CONVERSION, "a condition must be a scalar, not '%s'%s",
              type_text(p, expr->type),
              ast_type_is_numeric(expr->type) ? "; use any() or all()" : "");
    return hlsl_poison(p, expr->loc);
}

// Makes the casts in a place keep the scalar type of the variable under them.
static void undo_conversions(Parser *p, AstExpr *place)
{
    if (place->kind != EXPR_CONVERT && place->kind != EXPR_SWIZZLE)
        return;
    AstExpr *inner = place->kind == EXPR_CONVERT ? place->operand : place->swizzle.base;
    undo_conversions(p, inner);
    if (place->type->scalar != inner->type->scalar)
        place->type = ast_type_with_scalar(p->unit, place->type, inner->type->scalar);
}

void hlsl_keep_outermost_cast(Parser *p, AstExpr *place)
{
    while (place->kind == EXPR_SWIZZLE)
        place = place->swizzle.base;
    if (place->kind == EXPR_CONVERT)
        undo_conversions(p, place->operand);
}

void hlsl_allow_casts(Parser *p, AstExpr *place)
{
    if (place->kind != EXPR_CONVERT)
        return;
    hlsl_allow_casts(p, place->operand);
    hlsl_allow_output_cast(p, place);
}

void hlsl_allow_output_cast(Parser *p, AstExpr *argument)
{
    if (!p->rules->assigns_through_conversions || argument->kind != EXPR_CONVERT)
        return;
    if (argument->type->kind == AST_TYPE_VECTOR &&
        argument->operand->type->kind == AST_TYPE_SCALAR &&
        (argument->operand->flags & EXPR_IS_ASSIGNABLE))
        argument->operand =
            repeated_place(p, argument->loc, argument->operand, argument->type->columns);
    if (!can_write_through(p, argument))
        return;
    argument->flags = argument->operand->flags;
    hlsl_keep_outermost_cast(p, argument);
}

// What an expression is a part of, or NULL. The element of a resource is no part of it.
static const AstExpr *container_of_part(const AstExpr *part)
{
    switch (part->kind) {
    case EXPR_MEMBER:
        return part->member.base;
    case EXPR_INDEX:
        return part->left;
    case EXPR_SWIZZLE:
        return part->swizzle.base;
    case EXPR_CONVERT:
        return part->operand;
    case EXPR_FLATTEN:
        return part->flags & EXPR_IS_ASSIGNABLE ? part->list.operands[0] : NULL;
    default:
        return NULL;
    }
}

void hlsl_allow_atomic(AstExpr *destination)
{
    const AstExpr *part = destination;
    while (container_of_part(part) && part->kind != EXPR_CONVERT)
        part = container_of_part(part);
    if (part->kind == EXPR_SUBSCRIPT && part->subscript.object->type->object.is_writable)
        destination->flags |= EXPR_IS_ASSIGNABLE;
}

static void report_unassignable(Parser *p, const AstExpr *place)
{
    const AstExpr *part = place;
    while (!(part->flags & EXPR_IS_ASSIGNABLE)) {
        if (part->kind == EXPR_SWIZZLE && (part->swizzle.base->flags & EXPR_IS_ASSIGNABLE)) {
            diag_error(p->env, part->loc, DIAG_NOT_ASSIGNABLE,
                       "cannot assign to a swizzle that repeats a component");
            return;
        }
        if (!container_of_part(part) || part->kind == EXPR_CONVERT)
            break;
        part = container_of_part(part);
    }
    if (part->kind == EXPR_SUBSCRIPT || part->kind == EXPR_CONTENTS) {
        const AstExpr *object =
            part->kind == EXPR_CONTENTS ? part->operand : part->subscript.object;
        ast_error(p->env, place, DIAG_NOT_ASSIGNABLE, "cannot assign to a read-only '%s'",
                  type_text(p, object->type));
    } else if (part->kind == EXPR_VARIABLE && !(part->flags & EXPR_IS_ASSIGNABLE)) {
        const AstVariable *variable = part->variable;
        bool is_uniform = variable->storage == AST_STORAGE_UNIFORM;
        ast_error(p->env, place, DIAG_NOT_ASSIGNABLE, "cannot assign to '%s', which is %s",
                  text_of(p, variable->name), is_uniform ? "a uniform" : "const");
        diag_note(p->env, variable->loc, "%s",
                  is_uniform ? "a global variable can be written only if it is 'static'"
                             : "it is declared here");
    } else {
        ast_error(p->env, place, DIAG_NOT_ASSIGNABLE, "this expression is not assignable");
    }
}

static const AstExpr *whole_of(const AstExpr *part)
{
    while (container_of_part(part))
        part = container_of_part(part);
    return part;
}

bool hlsl_check_reference(Parser *p, AstExpr *place)
{
    if (!(place->flags & EXPR_IS_ASSIGNABLE)) {
        if (!is_poison(place))
            report_unassignable(p, place);
        return false;
    }
    const AstExpr *whole = whole_of(place);
    if (whole->kind == EXPR_VARIABLE) {
        whole->variable->is_written = true;
    } else if (p->rules->writes_whole_texels && whole->kind == EXPR_SUBSCRIPT &&
               ast_type_is_object(whole->subscript.object->type, AST_OBJECT_TEXTURE) &&
               place->type->leaf_count < whole->type->leaf_count) {
        ast_error(p->env, place, DIAG_NOT_ASSIGNABLE,
                  "below shader model 6 a store to a typed resource must write every component");
        return false;
    }
    return true;
}

bool hlsl_is_in_this(const Parser *p, const AstExpr *place)
{
    const Body *body = p->context.body;
    if (!body || !body->function->ast.has_this)
        return false;
    const AstExpr *whole = whole_of(place);
    return whole->kind == EXPR_VARIABLE && whole->variable == body->function->ast.parameters[0];
}

bool hlsl_check_assignable(Parser *p, AstExpr *place)
{
    if (hlsl_is_in_this(p, place))
        hlsl_note_object_change(p);
    return hlsl_check_reference(p, place);
}
