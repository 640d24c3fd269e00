// The operations of vk::BufferPointer: Get, the casts between pointers, and those of addresses.
#include "front/hlsl/parser.h"

#include <string.h>

static bool is_pointer(const AstType *type)
{
    return ast_type_is_object(type, AST_OBJECT_BUFFER_POINTER);
}

static AstExpr *wrap(Parser *p, AstExprKind kind, SourceLoc loc, AstExpr *operand,
                     const AstType *type)
{
    AstExpr *expr = ast_expr_new(p->unit, kind, loc, type);
    expr->range = operand->range;
    expr->operand = operand;
    return expr;
}

AstExpr *hlsl_parse_pointer_contents(Parser *p, SourceLoc loc, AstExpr *pointer)
{
    expect(p, TOKEN_LEFT_PAREN);
    expect(p, TOKEN_RIGHT_PAREN);
    const AstType *element = hlsl_require_complete(p, pointer->type->element, loc);
    if (element->has_objects)
        diag_error(p->env, loc, DIAG_TYPE, "'vk::BufferPointer' cannot point to '%s'",
                   type_text(p, element));
    if (ast_type_is_error(element) || element->has_objects)
        return hlsl_poison(p, loc);
    p->runtime_reads++;
    AstExpr *contents = wrap(p, EXPR_CONTENTS, loc, pointer, element->plain);
    contents->flags = EXPR_IS_PLACE | EXPR_IS_ASSIGNABLE;
    return contents;
}

AstExpr *hlsl_cast_address(Parser *p, SourceLoc loc, AstExpr *expr, const AstType *type)
{
    const AstType *address = scalar_type(p, AST_UINT64);
    if (is_pointer(type) && expr->type->kind == AST_TYPE_SCALAR)
        return wrap(p, EXPR_CONVERT, loc, hlsl_convert_numeric(p, expr, address), type);
    if (is_pointer(expr->type) && type->kind == AST_TYPE_SCALAR)
        return hlsl_convert_numeric(p, wrap(p, EXPR_CONVERT, loc, expr, address), type);
    return NULL;
}

static uint32_t alignment_of(Parser *p, const AstType *pointer, SourceLoc loc)
{
    hlsl_complete_instance(p, pointer->element, loc);
    return pointer->count ? pointer->count : ast_type_alignment(pointer->element);
}

AstExpr *hlsl_parse_pointer_cast(Parser *p, const Resolved *name)
{
    const char *text = text_of(p, name->name);
    bool is_static = strcmp(text, "vk::static_pointer_cast") == 0;
    if (!is_static && strcmp(text, "vk::reinterpret_pointer_cast") != 0)
        return NULL;
    Call call = {0};
    bool is_valid = hlsl_parse_template_arguments(p, &call.template_arguments);
    if (!hlsl_parse_arguments(p, &call) || !is_valid)
        return hlsl_poison(p, name->loc);
    const AstType *to =
        hlsl_vk_type(p, BUILTIN_TEMPLATE_BUFFER_POINTER, &call.template_arguments, name->loc);
    if (ast_type_is_error(to))
        return hlsl_poison(p, name->loc);

    const AstType *from = call.count == 1 ? call.arguments[0]->type : error_type(p);
    const char *fault = NULL;
    if (!is_pointer(from))
        fault = "takes one 'vk::BufferPointer'";
    else if (alignment_of(p, from, name->loc) < to->count)
        fault = "cannot raise a pointer's alignment";
    else if (is_static && from->element->plain != to->element->plain &&
             !ast_type_derives_from(from->element, to->element))
        fault = "only gives a pointer to a base; use 'vk::reinterpret_pointer_cast'";
    if (!fault)
        return wrap(p, EXPR_CONVERT, name->loc, call.arguments[0], to);
    diag_error(p->env, name->loc, DIAG_CONVERSION, "'%s' %s", text, fault);
    return hlsl_poison(p, name->loc);
}
