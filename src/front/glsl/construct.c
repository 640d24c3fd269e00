// Constructors and initializer lists.
#include "front/glsl/parser.h"

static AstExpr *refuse(Parser *p, const AstType *type, SourceLoc loc, const char *problem)
{
    diag_error(p->env, loc, DIAG_CONSTRUCTOR, "cannot construct a '%s' %s", glsl_spell(p, type),
               problem);
    return glsl_poison(p, loc);
}

static AstExpr *refuse_argument(Parser *p, const AstType *type, const AstExpr *argument)
{
    return refuse(p, type, argument->loc,
                  arena_format(p->arena, "from a '%s'", glsl_spell(p, argument->type)));
}

// An earlier error has left it without a type, or without that of a field.
static bool is_unknown(const AstType *type)
{
    type = ast_type_innermost(type);
    return ast_type_is_error(type) || (type->record && glsl_struct_info(type)->has_poison);
}

static AstExpr *construct_number(Parser *p, const AstType *type, SourceLoc loc, AstExpr **arguments,
                                 uint32_t count)
{
    const AstType *first = arguments[0]->type;
    bool is_matrix = type->kind == AST_TYPE_MATRIX;
    for (uint32_t i = 0; i < count; i++) {
        const AstType *given = arguments[i]->type;
        if (!glsl_is_number(given) || (is_matrix && given->kind == AST_TYPE_MATRIX && count > 1))
            return refuse_argument(p, type, arguments[i]);
    }
    if (count == 1 && is_matrix && first->kind != AST_TYPE_VECTOR) {
        AstExpr *source =
            glsl_cast(p, arguments[0], ast_type_with_scalar(p->unit, first, type->scalar));
        return glsl_own_builtin(p, GLSL_resize, loc, type, &source, 1);
    }
    if (count == 1 && first->kind == AST_TYPE_SCALAR) {
        AstExpr *node = glsl_node(p, EXPR_CONVERT, loc, type);
        node->operand = glsl_use(p, node, arguments[0]);
        return node;
    }
    uint32_t missing = type->leaf_count;
    for (uint32_t i = 0; i < count; i++) {
        const AstType *given = arguments[i]->type;
        if (missing == 0)
            return refuse(p, type, arguments[i]->loc, "from so many arguments");
        const AstType *part = given->leaf_count > missing
                                  ? ast_type_scalar_or_vector(p->unit, type->scalar, missing)
                                  : ast_type_with_scalar(p->unit, given, type->scalar);
        arguments[i] = glsl_cast(p, arguments[i], part);
        missing -= part->leaf_count;
    }
    if (missing > 0)
        return refuse(p, type, loc, "from so few components");
    return glsl_list_node(p, EXPR_CONSTRUCT, loc, type, arguments, count);
}

// `type`, with the sizes that it lacks taken from `model`.
static const AstType *sized_like(Parser *p, const AstType *type, const AstType *model)
{
    if (type->kind != AST_TYPE_ARRAY || model->kind != AST_TYPE_ARRAY)
        return type;
    return ast_type_array(p->unit, sized_like(p, type->element, model->element),
                          ast_type_is_unsized(type) ? model->count : type->count);
}

static uint32_t part_count(const AstType *type)
{
    if (type->record)
        return type->record->fields.count;
    if (type->kind == AST_TYPE_ARRAY)
        return type->count;
    return type->kind == AST_TYPE_MATRIX ? type->rows : type->columns;
}

static const AstType *part_type(Parser *p, const AstType *type, uint32_t index)
{
    if (type->record)
        return type->record->fields.items[index]->type;
    if (type->kind == AST_TYPE_ARRAY)
        return type->element;
    return ast_type_scalar_or_vector(p->unit, type->scalar,
                                     type->kind == AST_TYPE_MATRIX ? type->columns : 1);
}

static AstExpr *construct_from_parts(Parser *p, const AstType *type, SourceLoc loc, AstExpr **parts,
                                     uint32_t count)
{
    if (type->kind == AST_TYPE_ARRAY)
        type = sized_like(p, type, ast_type_array(p->unit, parts[0]->type, count));
    if (count != part_count(type))
        return refuse(p, type, loc,
                      arena_format(p->arena, "from %u values; it has %u", count, part_count(type)));
    for (uint32_t i = 0; i < count; i++)
        parts[i] = glsl_convert(p, parts[i], part_type(p, type, i));
    if (glsl_any_poison(parts, count))
        return glsl_poison(p, loc);
    return glsl_list_node(p, EXPR_CONSTRUCT, loc, type, parts, count);
}

// sampler2D(texture, sampler)
static AstExpr *construct_sampler(Parser *p, const AstType *type, SourceLoc loc,
                                  AstExpr **arguments, uint32_t count)
{
    // A texel buffer has no use for its sampler.
    if (count == 2 && type->object.dimension == AST_DIM_BUFFER && !type->object.is_writable &&
        arguments[0]->type == type && ast_type_is_object(arguments[1]->type, AST_OBJECT_SAMPLER))
        return arguments[0];
    if (count != 2 || !type->object.is_combined)
        return refuse(p, type, loc, "from these arguments");
    AstObject object = type->object;
    object.is_combined = false;
    const AstType *texture = arguments[0]->type;
    const AstType *sampler = arguments[1]->type;
    if (texture !=
        ast_type_object(p->unit, object, type->element, type->count & TEXTURE_IS_RECTANGLE))
        return refuse_argument(p, type, arguments[0]);
    if (!ast_type_is_object(sampler, AST_OBJECT_SAMPLER) &&
        !ast_type_is_object(sampler, AST_OBJECT_COMPARISON_SAMPLER))
        return refuse_argument(p, type, arguments[1]);
    return glsl_list_node(p, EXPR_CONSTRUCT, loc, glsl_pair_type(p, type, texture, sampler),
                          arguments, count);
}

// A buffer reference converts to and from another, a uint64_t and a uvec2.
static AstExpr *convert_address(Parser *p, const AstType *type, SourceLoc loc, AstExpr *argument)
{
    const AstType *words = ast_type_vector(p->unit, AST_UINT, 2);
    const AstType *other = glsl_referent(&p->shader, type) ? argument->type : type;
    if (other == words) {
        AstExpr *node = glsl_own_builtin(p, GLSL_op, loc, type, &argument, 1);
        node->list.builtin |= (type == words ? OP_UNPACK : OP_PACK) << GLSL_DETAIL_SHIFT;
        return node;
    }
    if (other->kind != AST_TYPE_SCALAR || other->scalar != AST_UINT64)
        return refuse_argument(p, type, argument);
    return glsl_cast(p, argument, type);
}

AstExpr *glsl_construct(Parser *p, const AstType *type, SourceLoc loc, AstExpr **arguments,
                        uint32_t count)
{
    if (is_unknown(type) || glsl_any_poison(arguments, count))
        return glsl_poison(p, loc);
    if (count == 0 || type->kind == AST_TYPE_VOID)
        return refuse(p, type, loc, count ? "at all" : "from nothing");
    if (ast_type_is_object(type, AST_OBJECT_ACCELERATION_STRUCTURE) && count == 1 &&
        (arguments[0]->type == ast_type_scalar(p->unit, AST_UINT64) ||
         arguments[0]->type == ast_type_vector(p->unit, AST_UINT, 2))) {
        AstExpr *structure = glsl_own_builtin(p, GLSL_structure_at, loc, type, arguments, 1);
        structure->flags = 0;
        return structure;
    }
    if (glsl_opaque(type))
        return construct_sampler(p, glsl_opaque(type), loc, arguments, count);
    if (!ast_type_is_numeric(type))
        return construct_from_parts(p, type, loc, arguments, count);
    if (count == 1 &&
        (glsl_referent(&p->shader, type) || glsl_referent(&p->shader, arguments[0]->type)))
        return convert_address(p, type, loc, arguments[0]);
    return construct_number(p, type, loc, arguments, count);
}

// Once the list is known to be wrong, its values are still checked.
static AstExpr *parse_list(Parser *p, const AstType *type)
{
    SourceLoc loc = advance(p).loc;
    glsl_need(p, FEATURE_RELAXED_SYNTAX, loc, "an initializer list");
    if (is_unknown(type))
        type = ast_type_error(p->unit);
    else if (type->kind < AST_TYPE_VECTOR || type->kind > AST_TYPE_STRUCT)
        type = refuse(p, type, loc, "from a list")->type;
    glsl_nest(p);
    uint32_t first = p->operands.count;
    do {
        uint32_t index = p->operands.count - first;
        if (index > 0 && at(p, TOKEN_RIGHT_BRACE))
            break;
        if (!ast_type_is_error(type) && index == part_count(type) && !ast_type_is_unsized(type))
            type = refuse(p, type, peek(p).loc, "from so many values")->type;
        const AstType *part = ast_type_is_error(type) ? type : part_type(p, type, index);
        AstExpr *value = glsl_parse_initializer(p, &part);
        VEC_PUSH(p->arena, &p->operands, value);
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_RIGHT_BRACE);
    p->nesting--;
    uint32_t count = p->operands.count - first;
    p->operands.count = first;
    if (ast_type_is_error(type) || glsl_any_poison(p->operands.items + first, count))
        return glsl_poison(p, loc);
    return construct_from_parts(p, type, loc, p->operands.items + first, count);
}

static AstExpr *parse_null_initializer(Parser *p, const AstType *type)
{
    SourceLoc loc = advance(p).loc;
    advance(p);
    glsl_need(p, FEATURE_NULL_INITIALIZERS, loc, "an empty initializer");
    if (is_unknown(type))
        return glsl_poison(p, loc);
    if (type->has_objects || ast_type_is_unsized(type) || type->kind == AST_TYPE_VOID ||
        type->leaf_count == 0)
        return refuse(p, type, loc, "from nothing");
    return glsl_own_builtin(p, GLSL_zero, loc, type, NULL, 0);
}

AstExpr *glsl_parse_initializer(Parser *p, const AstType **type)
{
    if (at(p, TOKEN_LEFT_BRACE) && peek_next(p).kind == TOKEN_RIGHT_BRACE)
        return parse_null_initializer(p, *type);
    AstExpr *value = at(p, TOKEN_LEFT_BRACE) ? parse_list(p, *type) : glsl_parse_assignment(p);
    *type = sized_like(p, *type, value->type);
    return glsl_convert(p, value, *type);
}
