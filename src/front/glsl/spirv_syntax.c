// The qualifiers and types of GL_EXT_spirv_intrinsics, and the types of vendors' extensions.
#include <string.h>

#include "front/glsl/spirv.h"

enum {
    MAX_OPCODE = UINT16_MAX,
    MAX_TENSOR_RANK = 64,
    STORAGE_IMAGE = 2, // As the operand Sampled of an image's type.
};

// What stands first between the parentheses of a qualifier or a type.
typedef struct Head {
    const AstAttribute *needs;
    Atom set;
    uint32_t number;
} Head;

static uint32_t parse_number(Parser *p, const char *what, int64_t most)
{
    int64_t value;
    return glsl_constant_integer(p, glsl_parse_conditional(p), what, 0, most, &value)
               ? (uint32_t)value
               : 0;
}

static Atom parse_text(Parser *p)
{
    if (at(p, TOKEN_STRING))
        return glsl_parse_string(p)->text;
    glsl_expected(p, "a string");
    return ATOM_NONE;
}

// Moves past `name =`.
static bool accept_label(Parser *p, const char *name)
{
    return at(p, TOKEN_IDENTIFIER) && peek_next(p).kind == TOKEN_ASSIGN &&
           strcmp(text_of(p, peek(p).atom), name) == 0 && accept(p, TOKEN_IDENTIFIER) &&
           accept(p, TOKEN_ASSIGN);
}

static void parse_needs(Parser *p, Head *head, AstAttributeKind kind)
{
    glsl_expect(p, TOKEN_LEFT_BRACKET);
    do {
        AstAttributeArgument *need =
            glsl_prepend_attribute(p->env, &head->needs, kind, 0, NULL, 0)->arguments;
        if (kind == AST_ATTRIBUTE_VK_EXT_EXTENSION)
            need->text = parse_text(p);
        else
            need->integer = parse_number(p, "a capability", INT32_MAX);
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_RIGHT_BRACKET);
}

// The number of an instruction or a type has the label `id`.
static Head parse_head(Parser *p, const AstAttribute *earlier, bool is_opcode)
{
    Head head = {.needs = earlier};
    glsl_expect(p, TOKEN_LEFT_PAREN);
    for (bool has_more = true; has_more; has_more = accept(p, TOKEN_COMMA)) {
        if (accept_label(p, "extensions"))
            parse_needs(p, &head, AST_ATTRIBUTE_VK_EXT_EXTENSION);
        else if (accept_label(p, "capabilities"))
            parse_needs(p, &head, AST_ATTRIBUTE_VK_EXT_CAPABILITY);
        else if (is_opcode && accept_label(p, "set"))
            head.set = parse_text(p);
        else
            break;
    }
    if (is_opcode && !accept_label(p, "id"))
        glsl_expected(p, "'id ='");
    head.number = is_opcode ? parse_number(p, "an opcode", MAX_OPCODE)
                            : parse_number(p, "a number of SPIR-V", INT32_MAX);
    return head;
}

// A decoration or an execution mode.
static void parse_form(Parser *p, const AstAttribute **list, const char *keyword)
{
    AstAttributeKind kind = strstr(keyword, "_id")       ? AST_ATTRIBUTE_VK_EXT_DECORATE_ID
                            : strstr(keyword, "_string") ? AST_ATTRIBUTE_VK_EXT_DECORATE_STRING
                                                         : AST_ATTRIBUTE_VK_EXT_DECORATE;
    Head head = parse_head(p, *list, false);
    VEC(AstExpr *) operands = {0};
    while (accept(p, TOKEN_COMMA)) {
        AstExpr *operand = at(p, TOKEN_STRING) ? glsl_parse_string(p) : glsl_parse_conditional(p);
        VEC_PUSH(p->arena, &operands, operand);
    }
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    *list = head.needs;
    glsl_prepend_attribute(p->env, list, kind, head.number, operands.items, operands.count);
}

static void parse_instruction(Parser *p, const AstAttribute **list)
{
    Head head = parse_head(p, *list, true);
    if (accept(p, TOKEN_COMMA))
        head.set = accept_label(p, "set") ? parse_text(p) : ATOM_NONE;
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    *list = head.needs;
    glsl_prepend_attribute(p->env, list, AST_ATTRIBUTE_VK_EXT_INSTRUCTION, head.number,
                           (AstExpr *[]){NULL}, 1)
        ->arguments[1]
        .text = head.set;
}

// The keywords of extensions stand for one class each.
static void parse_storage(Parser *p, const AstAttribute **list, Token token)
{
    const char *keyword = text_of(p, token.atom);
    uint32_t storage = keyword[0] == 't'       ? STORAGE_TILE_IMAGE
                       : strstr(keyword, "NV") ? STORAGE_HIT_OBJECT_NV
                                               : STORAGE_HIT_OBJECT;
    if (keyword[0] == 's') {
        Head head = parse_head(p, *list, false);
        glsl_expect(p, TOKEN_RIGHT_PAREN);
        *list = head.needs;
        storage = head.number;
    } else if (!in_stages(p, storage == STORAGE_TILE_IMAGE ? FRAG : RGEN | RCHIT | RMISS)) {
        diag_error(p->env, token.loc, DIAG_STAGE, "'%s' is not for this stage", keyword);
    }
    glsl_prepend_needs(p->env, list, OF_STORAGE, storage);
    glsl_prepend_attribute(p->env, list, AST_ATTRIBUTE_VK_EXT_STORAGE_CLASS, storage, NULL, 0);
}

void glsl_parse_spirv_qualifier(Parser *p, Qualifiers *qualifiers, Keyword keyword, Token token)
{
    const AstAttribute **list = &qualifiers->spirv;
    const char *text = text_of(p, token.atom);
    if (keyword == KEYWORD_SPIRV_INSTRUCTION) {
        parse_instruction(p, list);
    } else if (keyword == KEYWORD_SPIRV_LITERAL) {
        glsl_prepend_attribute(p->env, list, AST_ATTRIBUTE_VK_EXT_LITERAL, 0, NULL, 0);
    } else if (keyword != KEYWORD_SPIRV_REFERENCE) {
        glsl_need_spirv(p, token.loc, text);
        if (keyword == KEYWORD_SPIRV_STORAGE)
            parse_storage(p, list, token);
        else
            parse_form(p, keyword == KEYWORD_SPIRV_MODE ? &p->shader.modes : list, text);
    }
}

// Types

static void add_operand(Parser *p, AstSpirvType *model, IrSpirvOperandKind kind,
                        const AstType *type, int64_t value)
{
    VEC_PUSH(p->arena, &model->operands, (AstSpirvOperand){kind, type, value});
}

static bool are_alike(const AstSpirvType *a, const AstSpirvType *b)
{
    bool is_alike = a->opcode == b->opcode && a->operands.count == b->operands.count;
    for (uint32_t i = 0; is_alike && i < a->operands.count; i++) {
        const AstSpirvOperand *first = &a->operands.items[i];
        const AstSpirvOperand *second = &b->operands.items[i];
        is_alike = first->kind == second->kind && first->type == second->type &&
                   first->value == second->value;
    }
    return is_alike;
}

// Each mention of a type spells it anew.
static const AstType *intern(Parser *p, const AstSpirvType *model, const AstAttribute *needs)
{
    const AstType *type = NULL;
    for (uint32_t i = 0; i < p->spirv_types.count && !type; i++) {
        if (are_alike(p->spirv_types.items[i]->spirv, model))
            type = p->spirv_types.items[i];
    }
    if (!type) {
        type = ast_type_new_spirv(p->unit, model);
        VEC_PUSH(p->arena, &p->spirv_types, type);
    }
    glsl_prepend_needs(p->env, &needs, OF_OPCODE, model->opcode);
    if (needs)
        VEC_PUSH(p->arena, &type->spirv->attributes, needs);
    return type;
}

static void parse_type_operand(Parser *p, AstSpirvType *model)
{
    if (glsl_at_declaration(p) && strcmp(text_of(p, peek(p).atom), "spirv_id") != 0) {
        add_operand(p, model, IR_SPIRV_TYPE, glsl_parse_type(p), 0);
        return;
    }
    bool is_id = at(p, TOKEN_IDENTIFIER) && strcmp(text_of(p, peek(p).atom), "spirv_id") == 0 &&
                 accept(p, TOKEN_IDENTIFIER);
    AstExpr *expr = glsl_parse_conditional(p);
    const AstType *type = expr->type;
    if (type == ast_type_scalar(p->unit, AST_BOOL))
        expr = glsl_cast(p, expr, ast_type_scalar(p->unit, AST_INT));
    if (expr->flags & EXPR_IS_SPECIALIZED)
        ast_error(p->env, expr, DIAG_UNSUPPORTED,
                  "a specialisation constant in a type is not supported");
    int64_t value;
    if (glsl_constant_integer(p, expr, "an operand of a type", INT32_MIN, UINT32_MAX, &value))
        add_operand(p, model, is_id ? IR_SPIRV_CONSTANT : IR_SPIRV_LITERAL, type, value);
}

const AstType *glsl_parse_spirv_type(Parser *p, Token keyword)
{
    Head head = parse_head(p, NULL, true);
    AstSpirvType model = {.name = keyword.atom, .loc = keyword.loc, .opcode = head.number};
    glsl_nest(p);
    while (accept(p, TOKEN_COMMA))
        parse_type_operand(p, &model);
    p->nesting--;
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    return p->is_lost ? ast_type_error(p->unit) : intern(p, &model, head.needs);
}

const AstType *glsl_parse_tensor_type(Parser *p, Token keyword)
{
    glsl_need_spirv(p, keyword.loc, text_of(p, keyword.atom));
    glsl_expect(p, TOKEN_LESS);
    const AstType *element = glsl_named_type(p, peek(p));
    if (!element || element->kind != AST_TYPE_SCALAR || !glsl_is_number(element))
        glsl_expected(p, "a scalar type");
    advance(p);
    glsl_expect(p, TOKEN_COMMA);
    int64_t rank;
    bool is_sound = glsl_constant_integer(p, glsl_parse_type_argument(p), "the rank of a tensor", 1,
                                          MAX_TENSOR_RANK, &rank);
    glsl_expect(p, TOKEN_GREATER);
    if (!is_sound || p->is_lost)
        return ast_type_error(p->unit);
    const char *name =
        arena_format(p->arena, "tensorARM<%s, %d>", glsl_spell(p, element), (int)rank);
    AstSpirvType model = {
        .name = atom_from_text(p->env, name), .loc = keyword.loc, .opcode = OPCODE_TYPE_TENSOR};
    add_operand(p, &model, IR_SPIRV_TYPE, element, 0);
    add_operand(p, &model, IR_SPIRV_CONSTANT, ast_type_scalar(p->unit, AST_UINT), rank);
    return intern(p, &model, NULL);
}

const AstType *glsl_find_spirv_type(Parser *p, const char *text, Name *name)
{
    static const struct {
        char name[15];
        uint8_t feature;
        uint8_t scalar;
        uint16_t opcode;
    } rows[] = {
        {"hitObjectNV", FEATURE_HIT_OBJECTS_NV, 0, OPCODE_TYPE_HIT_OBJECT_NV},
        {"hitObjectEXT", FEATURE_HIT_OBJECTS, 0, OPCODE_TYPE_HIT_OBJECT},
        {"attachmentEXT", FEATURE_TILE_IMAGES, AST_FLOAT, OPCODE_TYPE_IMAGE},
        {"iattachmentEXT", FEATURE_TILE_IMAGES, AST_INT, OPCODE_TYPE_IMAGE},
        {"uattachmentEXT", FEATURE_TILE_IMAGES, AST_UINT, OPCODE_TYPE_IMAGE},
    };
    static const uint16_t image_operands[] = {DIMENSION_TILE_IMAGE, 0, 0, 0, STORAGE_IMAGE, 0};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].name[0] != text[0] || strcmp(rows[i].name, text) != 0)
            continue;
        name->feature = rows[i].feature;
        AstSpirvType model = {.name = atom_from_text(p->env, text), .opcode = rows[i].opcode};
        if (model.opcode == OPCODE_TYPE_IMAGE)
            add_operand(p, &model, IR_SPIRV_TYPE, ast_type_scalar(p->unit, rows[i].scalar), 0);
        for (uint32_t j = 0; model.opcode == OPCODE_TYPE_IMAGE && j < COUNT_OF(image_operands); j++)
            add_operand(p, &model, IR_SPIRV_LITERAL, ast_type_scalar(p->unit, AST_UINT),
                        image_operands[j]);
        return intern(p, &model, NULL);
    }
    return NULL;
}
