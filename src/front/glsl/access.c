// Names, members, swizzles and indices, and which of them may be written.
#include <string.h>

#include "front/ast/notes.h"
#include "front/glsl/parser.h"
#include "front/irgen/constant.h"

enum {
    INHERITED_FLAGS = EXPR_IS_WRITE_ONLY | EXPR_IS_CONSTANT | EXPR_IS_SPECIALIZED,
    MAX_DRAW_BUFFERS = 8,
};

static AstExpr *part_node(Parser *p, AstExprKind kind, SourceLoc loc, const AstType *type,
                          const AstExpr *whole)
{
    AstExpr *node = glsl_node(p, kind, loc, type);
    node->flags = whole->flags & INHERITED_FLAGS;
    return node;
}

static AstExpr *contents_of(Parser *p, AstExpr *buffer, const AstType *block)
{
    AstExpr *node = ast_expr_new(p->unit, EXPR_CONTENTS, buffer->loc, block);
    node->operand = buffer;
    return node;
}

// A uniform or buffer block stands for its members.
static AstExpr *open_block(Parser *p, AstExpr *expr)
{
    const AstType *type = expr->type;
    bool is_block = type->kind == AST_TYPE_OBJECT && type->element && type->element->record;
    return is_block ? contents_of(p, expr, type->element) : expr;
}

AstExpr *glsl_non_uniform(Parser *p, AstExpr *expr)
{
    if (expr->kind == EXPR_CONTENTS) {
        expr->operand = glsl_non_uniform(p, expr->operand);
        return expr;
    }
    bool is_index = glsl_is_number(expr->type) && expr->type->kind != AST_TYPE_MATRIX;
    if (!(is_index || glsl_opaque(expr->type)) || (expr->flags & EXPR_IS_CONSTANT) ||
        is_structure_at_address(expr))
        return expr;
    return glsl_own_builtin(p, GLSL_non_uniform, expr->loc, expr->type, &expr, 1);
}

AstExpr *glsl_variable_expr(Parser *p, Variable *variable, SourceLoc loc)
{
    if (variable->is_poisoned)
        return glsl_poison(p, loc);
    AstExpr *node = glsl_node(p, EXPR_VARIABLE, loc, variable->ast.type);
    node->flags = variable->constant_flags;
    node->variable = &variable->ast;
    variable->is_used = true;
    p->non_uniform_uses += has_word(variable, WORD(NONUNIFORM));
    if (has_word(variable, WORD(NONUNIFORM)) && glsl_opaque(node->type))
        node = glsl_non_uniform(p, node);
    return open_block(p, node);
}

static AstExpr *field_expr(Parser *p, AstExpr *base, Variable *field, SourceLoc loc)
{
    if (field->is_poisoned || is_poison(base))
        return glsl_poison(p, loc);
    AstExpr *node = part_node(p, EXPR_MEMBER, loc, field->ast.type, base);
    node->member.base = base;
    node->member.field = &field->ast;
    field->is_used = true;
    p->non_uniform_uses += has_word(field, WORD(NONUNIFORM));
    if (has_word(field, WORD(WRITEONLY)))
        node->flags |= EXPR_IS_WRITE_ONLY;
    return node;
}

AstExpr *glsl_name_expr(Parser *p, Token name)
{
    const GlslSymbol *symbol = p->names[name.atom].symbol;
    Variable *variable = symbol ? symbol->variable : glsl_builtin_variable(p, name);
    if (!variable) {
        glsl_refuse_name(p, name, NAME_OF_VARIABLE);
        return glsl_poison(p, name.loc);
    }
    if (p->unit->records_references && symbol)
        ast_refer_to_variable(p->unit, name.loc,
                              &(symbol->member ? symbol->member : variable)->ast);
    AstExpr *expr = glsl_variable_expr(p, variable, name.loc);
    return symbol && symbol->member ? field_expr(p, expr, symbol->member, name.loc) : expr;
}

static AstExpr *swizzle(Parser *p, AstExpr *base, Token name)
{
    static const char sets[][AST_MAX_DIMENSION + 1] = {"xyzw", "rgba", "stpq"};
    const char *text = text_of(p, name.atom);
    uint32_t count = atom_length(p->env, name.atom);
    const char *set = sets[0];
    for (uint32_t i = 1; i < COUNT_OF(sets); i++)
        set = strchr(sets[i], text[0]) ? sets[i] : set;
    uint8_t components[AST_MAX_DIMENSION] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const char *letter = strchr(set, text[i]);
        if (count > AST_MAX_DIMENSION || !letter || letter - set >= base->type->columns) {
            diag_error(p->env, name.loc, DIAG_MEMBER, "'%s' has no components '%s'",
                       glsl_spell(p, base->type), text);
            return glsl_poison(p, name.loc);
        }
        components[i] = (uint8_t)(letter - set);
    }
    if (base->type->kind == AST_TYPE_SCALAR)
        glsl_need(p, FEATURE_RELAXED_SYNTAX, name.loc, "a swizzle of a scalar");
    const AstType *type = ast_type_scalar_or_vector(p->unit, base->type->scalar, count);
    AstExpr *node = part_node(p, EXPR_SWIZZLE, name.loc, type, base);
    node->swizzle.base = base;
    node->swizzle.count = (uint8_t)count;
    memcpy(node->swizzle.components, components, sizeof(components));
    return node;
}

AstExpr *glsl_member(Parser *p, AstExpr *base, Token name)
{
    if (p->is_lost) {
        notes_watch_syntax_error(p->env, p, base);
        return glsl_poison(p, name.loc);
    }
    const AstType *referent = glsl_referent(&p->shader, base->type);
    if (referent)
        base = contents_of(p, glsl_convert(p, base, base->type), referent);
    const AstType *type = base->type;
    if (glsl_is_number(type) && type->kind != AST_TYPE_MATRIX)
        return swizzle(p, base, name);
    Variable *field = map_get_pointer(&p->fields, map_pair_key(type->id, name.atom));
    if (p->unit->records_references && field)
        ast_refer_to_variable(p->unit, name.loc, &field->ast);
    if (field && !glsl_opaque(type))
        return field_expr(p, base, field, name.loc);
    if (!is_poison(base) && !p->names[name.atom].is_excused)
        diag_error(p->env, name.loc, DIAG_MEMBER, "'%s' has no member '%s'%s", glsl_spell(p, type),
                   text_of(p, name.atom), glsl_suggest_member(p, type, name.atom));
    return glsl_poison(p, name.loc);
}

// The variable or field that an expression is, or NULL.
static Variable *named_variable(const AstExpr *expr)
{
    if (expr->kind == EXPR_MEMBER)
        return glsl_variable_of(expr->member.field);
    return expr->kind == EXPR_VARIABLE ? glsl_variable_of(expr->variable) : NULL;
}

static bool is_buffer_tail(const AstExpr *array)
{
    return ast_type_is_unsized(array->type) && array->kind == EXPR_MEMBER &&
           has_word(named_variable(array), WORD(BUFFER)) &&
           array->member.field == VEC_LAST(&array->member.base->type->record->fields);
}

static bool check_constant_index(Parser *p, const AstExpr *base, const AstExpr *index)
{
    const AstType *type = base->type;
    uint32_t count = type->kind == AST_TYPE_MATRIX ? type->rows : type->columns;
    if (type->kind == AST_TYPE_ARRAY)
        count = type->count == AST_UNSIZED || specialized_length_of(base) ? INT32_MAX : type->count;
    int64_t value;
    if (!irgen_constant_integer(p->unit, index, &value))
        return true;
    if (value < 0 || value >= count) {
        ast_error(p->env, index, DIAG_INDEX_RANGE, "the index %lld is out of the range of '%s'",
                  (long long)value, glsl_spell(p, type));
        return false;
    }
    Variable *variable = named_variable(base);
    if (variable && ast_type_is_unsized(type))
        variable->used_length = max_u32(variable->used_length, (uint32_t)value + 1);
    return true;
}

static void check_varying_index(Parser *p, const AstExpr *base, const AstExpr *index)
{
    Variable *variable = named_variable(base);
    const AstSpirvType *spirv = ast_type_innermost(base->type)->spirv;
    if (spirv && spirv->opcode == OPCODE_TYPE_TENSOR)
        glsl_prepend_needs(p->env, &p->shader.modes, OF_CAPABILITY, CAPABILITY_INDEXED_TENSORS);
    if (base->type->has_objects && p->is_es)
        glsl_need(p, FEATURE_GPU_SHADER5, index->loc, "a run-time index of resources");
    if (!ast_type_is_unsized(base->type) || is_buffer_tail(base) || !variable ||
        variable->is_arrayed)
        return;
    if (variable->builtin && variable->builtin->value == IR_SV_TARGET)
        variable->used_length = MAX_DRAW_BUFFERS;
    else if (holds_resources(base->type) && has_feature(p, FEATURE_NONUNIFORM))
        variable->used_length = UINT32_MAX;
    else
        ast_error(p->env, index, DIAG_NOT_CONSTANT,
                  "'%s' has no size, so its index must be a constant",
                  text_of(p, variable->ast.name));
}

static bool check_index(Parser *p, const AstExpr *base, const AstExpr *index, SourceLoc loc)
{
    const AstType *type = base->type;
    if (type->kind < AST_TYPE_VECTOR || type->kind > AST_TYPE_ARRAY) {
        diag_error(p->env, loc, DIAG_TYPE, "a '%s' cannot be indexed", glsl_spell(p, type));
        return false;
    }
    if (index->type->kind != AST_TYPE_SCALAR || !ast_scalar_is_integer(index->type->scalar)) {
        ast_error(p->env, index, DIAG_TYPE, "an index must be an integer, not '%s'",
                  glsl_spell(p, index->type));
        return false;
    }
    if ((index->flags & INHERITED_FLAGS) == EXPR_IS_CONSTANT)
        return check_constant_index(p, base, index);
    check_varying_index(p, base, index);
    return true;
}

AstExpr *glsl_index(Parser *p, AstExpr *base, AstExpr *index, SourceLoc loc)
{
    const AstType *type = base->type;
    if (glsl_referent(&p->shader, type))
        return glsl_binary(p, AST_OP_ADD, loc, base, index);
    if (is_poison(base) || is_poison(index) || !check_index(p, base, index, loc))
        return glsl_poison(p, loc);

    const AstType *part = type->element;
    if (type->kind != AST_TYPE_ARRAY)
        part = ast_type_scalar_or_vector(p->unit, type->scalar,
                                         type->kind == AST_TYPE_MATRIX ? type->columns : 1);
    AstExpr *node = part_node(p, EXPR_INDEX, loc, part, base);
    node->left = base;
    node->right = glsl_use(p, node, index);
    return open_block(p, node);
}

static bool has_effects(const AstExpr *expr)
{
    return expr->kind == EXPR_CALL || expr->kind == EXPR_ASSIGN || expr->kind == EXPR_COMMA;
}

AstExpr *glsl_length(Parser *p, AstExpr *base, SourceLoc loc)
{
    const AstType *type = base->type;
    if (specialized_length_of(base)) {
        AstExpr *length = glsl_variable_expr(p, glsl_variable_of(specialized_length_of(base)), loc);
        return glsl_cast(p, length, ast_type_scalar(p->unit, AST_INT));
    }
    if (is_buffer_tail(base)) {
        AstExpr *buffer = base->member.base->operand;
        if (ast_type_is_numeric(buffer->type))
            diag_error(p->env, loc, DIAG_TYPE, "an array behind a buffer reference has no length");
        return glsl_own_builtin(p, GLSL_array_length, loc, ast_type_scalar(p->unit, AST_INT),
                                &buffer, 1);
    }
    if (type->kind < AST_TYPE_VECTOR || type->kind > AST_TYPE_ARRAY || ast_type_is_unsized(type)) {
        if (!is_poison(base))
            diag_error(p->env, loc, DIAG_TYPE, "a '%s' has no length", glsl_spell(p, type));
        return glsl_poison(p, loc);
    }
    uint32_t count = type->kind == AST_TYPE_MATRIX ? type->rows : type->columns;
    AstExpr *length =
        glsl_literal(p, AST_INT, type->kind == AST_TYPE_ARRAY ? type->count : count, loc);
    if (!has_effects(base))
        return length;
    AstExpr *both = ast_expr_new(p->unit, EXPR_COMMA, loc, length->type);
    both->left = base;
    both->right = length;
    return both;
}

static bool repeats_components(const AstExpr *expr)
{
    uint32_t seen = 0;
    for (uint32_t i = 0; i < expr->swizzle.count; i++) {
        if (seen >> expr->swizzle.components[i] & 1)
            return true;
        seen |= 1u << expr->swizzle.components[i];
    }
    return false;
}

static const char *variable_obstacle(const Parser *p, const Variable *variable)
{
    if (has_word(variable, WORD(CONST)))
        return "it is constant";
    if (has_word(variable, WORD(READONLY)))
        return "it is 'readonly'";
    if (has_word(variable, WORD(UNIFORM)))
        return "it is a uniform";
    if (variable->ast.storage == AST_STORAGE_INTERFACE &&
        (has_word(variable, WORD(IN)) || glsl_is_received(p->stage, variable)))
        return "it is an input";
    return NULL;
}

// Why a place cannot be written, or NULL.
static const char *find_obstacle(const Parser *p, const AstExpr *place)
{
    for (;;) {
        Variable *variable = named_variable(place);
        if (variable && variable_obstacle(p, variable))
            return variable_obstacle(p, variable);
        if (variable)
            variable->ast.is_written = true;
        switch (place->kind) {
        case EXPR_VARIABLE:
        case EXPR_CONTENTS:
            return NULL;
        case EXPR_MEMBER:
            place = place->member.base;
            break;
        case EXPR_INDEX:
            place = place->left;
            break;
        case EXPR_SWIZZLE:
            if (repeats_components(place))
                return "it names a component twice";
            place = place->swizzle.base;
            break;
        default:
            return "it is no variable";
        }
    }
}

void glsl_write(Parser *p, AstExpr *place)
{
    const char *obstacle = find_obstacle(p, place);
    if (!obstacle && (holds_resources(place->type) || place->kind == EXPR_CONTENTS))
        obstacle = "it is a resource";
    if (specialized_length_of(place))
        obstacle = "it has no fixed size";
    if (obstacle && !is_poison(place))
        ast_error(p->env, place, DIAG_NOT_ASSIGNABLE, "this '%s' cannot be written: %s",
                  glsl_spell(p, place->type), obstacle);
    place->flags |= EXPR_IS_PLACE | EXPR_IS_ASSIGNABLE;
}

AstExpr *glsl_out_argument(Parser *p, AstExpr *place, const AstType *type, AstDirection direction)
{
    glsl_write(p, place);
    AstExpr *node = ast_expr_new(p->unit, EXPR_OUT_ARGUMENT, place->loc, type->plain);
    node->op = (uint8_t)direction;
    node->operand = place;
    return node;
}

AstExpr *glsl_reference_argument(Parser *p, AstExpr *place)
{
    AstExpr *node = ast_expr_new(p->unit, EXPR_OUT_ARGUMENT, place->loc, place->type);
    node->op = AST_DIRECTION_REFERENCE;
    node->operand = place;
    place->flags |= EXPR_IS_PLACE;
    return node;
}

AstExpr *glsl_pointer_argument(Parser *p, AstExpr *place)
{
    if (!find_obstacle(p, place))
        place->flags |= EXPR_IS_ASSIGNABLE;
    return glsl_reference_argument(p, place);
}
