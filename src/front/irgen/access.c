// Finds the places that variables, members, indices, swizzles and subscripts name.
#include "front/irgen/hooks.h"
#include "front/irgen/inline_spirv.h"

static void variable_place(Emitter *e, const AstVariable *variable, Place *place)
{
    if (variable->lacks_definition && !variable->is_written && e->b->is_reachable)
        ast_report_undefined_member(e->gen->unit, variable, e->b->loc);
    if (e->is_evaluating || variable->storage == AST_STORAGE_STATIC) {
        IrRef constant = irgen_variable_constant(e, variable);
        if (constant != IR_NONE || e->is_evaluating) {
            IrRef value = constant != IR_NONE ? constant : irgen_undefined(e, variable->type);
            *place = place_of_value(value, variable->type);
            return;
        }
    }
    if (variable->storage == AST_STORAGE_UNIFORM && irgen_has_own_storage(variable)) {
        *place = place_of_pointer(irgen_own_storage(e->gen, variable), variable->type);
        return;
    }
    switch ((AstStorage)variable->storage) {
    case AST_STORAGE_STATIC:
    case AST_STORAGE_GROUPSHARED:
        irgen_static_place(e, variable, place);
        break;
    case AST_STORAGE_INTERFACE:
        e->gen->unit->hooks->interface_place(e, variable, place);
        break;
    case AST_STORAGE_UNIFORM:
        if (irgen_is_copied_uniform(e->gen, variable))
            irgen_static_place(e, variable, place);
        else
            irgen_uniform_place(e, variable, place);
        break;
    default:
        // A variable that its own initializer reads has no place yet.
        if (e->locals && e->locals[variable->index])
            *place = *e->locals[variable->index];
        else
            *place = place_of_value(irgen_undefined(e, variable->type), variable->type);
        break;
    }
}

static IrRef index_value(Emitter *e, const AstExpr *expr)
{
    IrRef index = irgen_value(e, expr);
    IrType type = ir_value_type(e->b, index);
    if (type == IR_I32 || type == IR_U32)
        return index;
    return ir_convert(e->b, index, ir_is_signed(type) ? IR_I32 : IR_U32);
}

// fxc evaluates an index before what it indexes.
static void element_place(Emitter *e, const AstExpr *expr, const AstExpr *base,
                          const AstExpr *index_expr, Place *place)
{
    IrRef index = e->gen->rules->evaluates_places_first ? index_value(e, index_expr) : IR_NONE;
    irgen_place(e, base, place);
    if (index == IR_NONE)
        index = index_value(e, index_expr);
    e->b->loc = expr->loc;
    place_element(e, place, index, expr->type);
}

static void subscript_place(Emitter *e, const AstExpr *expr, Place *place)
{
    const AstType *object = expr->subscript.object->type;
    IrRef handle = irgen_value(e, expr->subscript.object);
    IrRef level = expr->subscript.level ? irgen_value(e, expr->subscript.level) : IR_NONE;
    IrRef index = irgen_value(e, expr->subscript.index);
    e->b->loc = expr->loc;
    if (e->is_evaluating) {
        e->has_failed = true;
        *place = place_of_value(irgen_undefined(e, expr->type), expr->type);
    } else if (object->object.kind == AST_OBJECT_STRUCTURED_BUFFER) {
        IrRef elements = ir_buffer_pointer(e->b, handle);
        *place = place_of_pointer(ir_access(e->b, elements, index), expr->type);
    } else {
        *place = (Place){
            .kind = PLACE_TEXEL,
            .ref = handle,
            .index = index,
            .level = level,
            .type = expr->type,
            .texel_type = irgen_texel_type(e->gen, object),
        };
    }
}

static void contents_place(Emitter *e, const AstExpr *expr, Place *place)
{
    IrRef handle = irgen_value(e, expr->operand);
    e->b->loc = expr->loc;
    if (e->is_evaluating) {
        e->has_failed = true;
        *place = place_of_value(irgen_undefined(e, expr->type), expr->type);
    } else if (ast_type_is_object(expr->operand->type, AST_OBJECT_BUFFER_POINTER)) {
        *place = place_of_pointer(irgen_device_pointer(e, handle, expr->operand->type), expr->type);
    } else if (ast_type_is_numeric(expr->operand->type) ||
               (ast_type_is_object(expr->operand->type, AST_OBJECT_STORAGE_BLOCK) &&
                !irgen_has_typed_blocks(e->gen))) {
        address_place(e, handle, expr->type, place);
    } else {
        *place = place_of_pointer(ir_buffer_pointer(e->b, handle), expr->type);
    }
}

static void cast_place(Emitter *e, const AstExpr *expr, Place *place)
{
    irgen_place(e, expr->kind == EXPR_CONVERT ? expr->operand : expr->list.operands[0], place);
    // Other threads may own the components that are cut off.
    if (place->type->kind == AST_TYPE_VECTOR && expr->type->kind <= AST_TYPE_VECTOR &&
        expr->type->scalar == place->type->scalar && expr->type->columns < place->type->columns &&
        expr->type->columns <= AST_MAX_DIMENSION)
        place_swizzle(e, place, (const uint8_t[]){0, 1, 2, 3}, expr->type);
    else
        place_cast(e, place, expr->type);
}

static void joined_place(Emitter *e, const AstExpr *expr, Place *place)
{
    Place *parts = ARENA_ARRAY(e->gen->env->arena, Place, expr->list.count);
    for (uint32_t i = 0; i < expr->list.count; i++)
        irgen_place(e, expr->list.operands[i], &parts[i]);
    *place = (Place){
        .kind = PLACE_JOINED, .index = expr->list.count, .type = expr->type, .parts = parts};
}

void irgen_place(Emitter *e, const AstExpr *expr, Place *place)
{
    switch ((AstExprKind)expr->kind) {
    case EXPR_VARIABLE:
        e->b->loc = expr->loc;
        variable_place(e, expr->variable, place);
        return;
    case EXPR_MEMBER:
        irgen_place(e, expr->member.base, place);
        place_member(e, place, expr->member.field);
        return;
    case EXPR_INDEX:
        element_place(e, expr, expr->left, expr->right, place);
        return;
    case EXPR_SWIZZLE:
        irgen_place(e, expr->swizzle.base, place);
        place_swizzle(e, place, expr->swizzle.components, expr->type);
        return;
    case EXPR_SUBSCRIPT:
        if (irgen_is_patch(expr->subscript.object->type))
            element_place(e, expr, expr->subscript.object, expr->subscript.index, place);
        else
            subscript_place(e, expr, place);
        return;
    case EXPR_CONTENTS:
        contents_place(e, expr, place);
        return;
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN:
        if (expr->flags & EXPR_IS_ASSIGNABLE) {
            irgen_assignment_place(e, expr, place);
            return;
        }
        break;
    case EXPR_CALL:
        if (irgen_is_query_variable(e->gen, expr->type) && !e->is_evaluating &&
            e->b->is_reachable) {
            irgen_returned_query_place(e, expr, place);
            return;
        }
        break;
    case EXPR_CONVERT:
    case EXPR_FLATTEN:
        if (expr->flags & EXPR_IS_ASSIGNABLE) {
            cast_place(e, expr, place);
            return;
        }
        break;
    case EXPR_CONSTRUCT:
        if (expr->flags & EXPR_IS_ASSIGNABLE) {
            joined_place(e, expr, place);
            return;
        }
        break;
    default:
        break;
    }
    *place = place_of_value(irgen_value(e, expr), expr->type);
}
