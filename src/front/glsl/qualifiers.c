// Reads qualifiers, checks where they stand, and keeps the default precisions of GLSL ES.
#include <string.h>

#include "front/glsl/spirv.h"

// In place of a value: the source gives one.
enum {
    ANY_NUMBER = 0xfffe,
    POSITIVE_NUMBER = 0xffff,
};

typedef struct LayoutRow {
    char name[40];
    uint8_t slot;
    uint8_t feature;
    uint16_t value;
    uint16_t places;
    uint16_t stages;
} LayoutRow;

static const LayoutRow layouts[] = {
#define LAYOUT(name, slot, value, places, stages, feature)                                         \
    {name, SLOT_##slot, FEATURE_##feature, value, places, stages},
#include "front/glsl/layouts.def"
#undef LAYOUT
};

const Qualifiers glsl_no_qualifiers = {0};

const char *glsl_layout_text(const Qualifiers *qualifiers, LayoutSlot slot)
{
    return layouts[qualifiers->rows[slot] - 1].name;
}

void glsl_inherit_layout(Qualifiers *to, const Qualifiers *from, LayoutSlot slot)
{
    if (has_layout(to, slot))
        return;
    to->rows[slot] = from->rows[slot];
    to->values[slot] = from->values[slot];
}

// NULL if this stage has none of that name.
static const LayoutRow *find_layout(Parser *p, Token name)
{
    const char *text = text_of(p, name.atom);
    bool is_known = false;
    for (const LayoutRow *row = layouts; row < layouts + COUNT_OF(layouts); row++) {
        if (!text_equal_ignoring_case(row->name, text))
            continue;
        if (in_stages(p, row->stages))
            return row;
        is_known = true;
    }
    diag_error(p->env, name.loc, DIAG_MODIFIER,
               is_known ? "the layout qualifier '%s' is not for this stage"
                        : "the layout qualifier '%s' is not supported",
               text);
    return NULL;
}

static uint32_t parse_layout_value(Parser *p, const LayoutRow *row)
{
    glsl_expect(p, TOKEN_ASSIGN);
    const AstExpr *expr = glsl_parse_conditional(p);
    if (expr->flags & EXPR_IS_SPECIALIZED)
        ast_error(p->env, expr, DIAG_NOT_CONSTANT, "'%s' cannot be a specialisation constant",
                  row->name);
    int64_t least = row->value == POSITIVE_NUMBER;
    int64_t value;
    bool is_alignment = row->slot == SLOT_ALIGN || row->slot == SLOT_ADDRESS_ALIGN;
    if (!glsl_constant_integer(p, expr, row->name, least, INT32_MAX, &value))
        return is_alignment || least;
    if (!is_alignment || (value > 0 && value < IR_ADDRESS_VOLATILE && !(value & (value - 1))))
        return (uint32_t)value;
    ast_error(p->env, expr, DIAG_MODIFIER, "'%s' must be a power of two below 2^29", row->name);
    return 1;
}

static void apply_spirv_layout(Parser *p, Qualifiers *qualifiers, const LayoutRow *row,
                               SourceLoc loc)
{
    glsl_need_spirv(p, loc, row->name);
    p->shader.has_feedback |= row->slot <= SLOT_FEEDBACK_STRIDE;
    if (row->slot == SLOT_MODE)
        glsl_add_mode(p, row->value, NULL, 0);
    else if (row->slot == SLOT_TILE_ATTACHMENT)
        glsl_prepend_needs(p->env, &qualifiers->spirv, OF_STORAGE, STORAGE_TILE_ATTACHMENT);
    else if (row->slot == SLOT_DECORATION)
        glsl_prepend_decoration(p, &qualifiers->spirv, row->value, NULL);
    else if (row->slot == SLOT_COUNTED_DECORATION)
        glsl_prepend_decoration(p, &qualifiers->spirv, row->value,
                                glsl_literal(p, AST_UINT, parse_layout_value(p, row), loc));
}

static void parse_layout(Parser *p, Qualifiers *qualifiers)
{
    glsl_expect(p, TOKEN_LEFT_PAREN);
    do {
        Token name = glsl_expect(p, TOKEN_IDENTIFIER);
        const LayoutRow *row = find_layout(p, name);
        if (!row) {
            if (accept(p, TOKEN_ASSIGN))
                glsl_parse_conditional(p);
            continue;
        }
        glsl_need(p, row->feature, name.loc, row->name);
        qualifiers->values[row->slot] =
            row->value >= ANY_NUMBER ? parse_layout_value(p, row) : row->value;
        qualifiers->rows[row->slot] = (uint8_t)(row - layouts + 1);
        if (row->slot >= SLOT_FEEDBACK_BUFFER)
            apply_spirv_layout(p, qualifiers, row, name.loc);
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_RIGHT_PAREN);
}

// The keywords that exclude this one.
static uint64_t rivals_of(uint64_t word)
{
    const uint64_t groups[] = {INTERPOLATION_WORDS, WORD(CENTROID) | WORD(SAMPLE) | WORD(PATCH),
                               PRECISION_WORDS};
    for (uint32_t i = 0; i < COUNT_OF(groups); i++) {
        if (word & groups[i])
            return groups[i];
    }
    return word & (MEMORY_WORDS | WORD(LAYOUT) | WORD(SPIRV_DECORATE)) ? 0 : word;
}

static void add_word(Parser *p, Qualifiers *qualifiers, Keyword keyword, SourceLoc loc)
{
    uint64_t word = (uint64_t)1 << keyword;
    const char *text = glsl_keyword_text(keyword);
    if (qualifiers->words & rivals_of(word))
        diag_error(p->env, loc, DIAG_MODIFIER, "'%s' repeats or contradicts an earlier qualifier",
                   text);
    // Older versions want the order of keywords.def, and the layout before the storage.
    uint64_t later = keyword == KEYWORD_LAYOUT ? STORAGE_WORDS | PRECISION_WORDS | WORD(LAYOUT)
                                               : WORD(HIGHP) * 2 - word * 2;
    if (keyword <= KEYWORD_HIGHP || keyword == KEYWORD_LAYOUT) {
        if (qualifiers->words & later)
            glsl_need(p, FEATURE_ANY_QUALIFIER_ORDER, loc, "this order of qualifiers");
    }
    qualifiers->words |= word;
}

static bool at_qualifier(Parser *p)
{
    Keyword keyword = glsl_keyword(p, peek(p));
    return keyword <= KEYWORD_LAYOUT &&
           (keyword != KEYWORD_NONUNIFORM || peek_next(p).kind != TOKEN_LEFT_PAREN);
}

const Qualifiers *glsl_parse_qualifiers(Parser *p)
{
    if (!at_qualifier(p))
        return &glsl_no_qualifiers;
    Qualifiers *qualifiers = ARENA_NEW(p->arena, Qualifiers);
    qualifiers->loc = peek(p).loc;
    while (at_qualifier(p)) {
        Token token = advance(p);
        Keyword keyword = glsl_keyword(p, token);
        if (keyword == KEYWORD_ATTRIBUTE || keyword == KEYWORD_VARYING)
            keyword =
                keyword == KEYWORD_VARYING && p->stage == STAGE_VERTEX ? KEYWORD_OUT : KEYWORD_IN;
        p->shader.is_coherent_across_queues |= keyword == KEYWORD_DEVICE_COHERENT;
        add_word(p, qualifiers, keyword, token.loc);
        if (keyword == KEYWORD_LAYOUT)
            parse_layout(p, qualifiers);
        else if (SPIRV_WORDS >> keyword & 1)
            glsl_parse_spirv_qualifier(p, qualifiers, keyword, token);
    }
    return qualifiers;
}

void glsl_allow(Parser *p, const Qualifiers *qualifiers, uint64_t words, uint32_t places,
                const char *what)
{
    words |= places & (ON_VARYINGS | ON_UNIFORM | ON_BLOCK | ON_MEMBER) ? WORD(SPIRV_DECORATE) : 0;
    uint64_t refused = qualifiers->words & ~(words | WORD(LAYOUT));
    for (uint32_t i = 0; refused >> i; i++) {
        if (refused >> i & 1)
            diag_error(p->env, qualifiers->loc, DIAG_MODIFIER, "'%s' cannot qualify %s",
                       glsl_keyword_text((Keyword)i), what);
    }
    for (uint32_t slot = 0; (qualifiers->words & WORD(LAYOUT)) && slot < SLOT_COUNT; slot++) {
        if (has_layout(qualifiers, slot) && !(layouts[qualifiers->rows[slot] - 1].places & places))
            diag_error(p->env, qualifiers->loc, DIAG_MODIFIER, "'%s' cannot qualify %s",
                       glsl_layout_text(qualifiers, slot), what);
    }
}

// The type whose default precision this one takes, or NULL if it has no precision.
static const AstType *precision_class(Parser *p, const AstType *type)
{
    type = ast_type_innermost(type);
    if (!glsl_is_number(type))
        return glsl_opaque(type);
    if (type->scalar == AST_BOOL)
        return NULL;
    return ast_type_scalar(p->unit, type->scalar == AST_FLOAT ? AST_FLOAT : AST_INT);
}

void glsl_parse_default_precision(Parser *p)
{
    Keyword keyword = glsl_keyword(p, peek(p));
    if (keyword < KEYWORD_LOWP || keyword > KEYWORD_HIGHP)
        glsl_expected(p, "'lowp', 'mediump' or 'highp'");
    SourceLoc loc = advance(p).loc;
    const AstType *type = glsl_parse_type(p);
    const AstType *class = precision_class(p, type);
    if (class != type && !glsl_opaque(type) && !ast_type_is_error(type))
        diag_error(p->env, loc, DIAG_TYPE, "'%s' cannot have a default precision",
                   glsl_spell(p, type));
    VEC_PUSH(p->arena, &p->precisions, (DefaultPrecision){class, p->depth});
    glsl_expect(p, TOKEN_SEMICOLON);
}

static bool has_default_precision(const Parser *p, const AstType *class)
{
    for (uint32_t i = 0; i < p->precisions.count; i++) {
        if (p->precisions.items[i].type == class)
            return true;
    }
    if (class->kind == AST_TYPE_SCALAR)
        return class->scalar != AST_FLOAT || p->stage != STAGE_PIXEL;
    AstObject object = class->object;
    if (object.kind != AST_OBJECT_TEXTURE)
        return true;
    return (object.dimension == AST_DIM_2D || object.dimension == AST_DIM_CUBE) &&
           !object.is_arrayed && !object.is_multisampled && !object.is_writable &&
           class->count == 0 && class->element->scalar == AST_FLOAT;
}

void glsl_check_precision(Parser *p, const Qualifiers *qualifiers, const AstType *type,
                          SourceLoc loc)
{
    bool is_given = qualifiers->words & PRECISION_WORDS;
    if ((!is_given && !p->is_es) || ast_type_is_error(type))
        return;
    const AstType *class = precision_class(p, type);
    if (is_given && !class)
        diag_error(p->env, loc, DIAG_MODIFIER, "a '%s' cannot have a precision",
                   glsl_spell(p, type));
    if (!is_given && class && !has_default_precision(p, class))
        diag_error(p->env, loc, DIAG_MODIFIER, "'%s' has no default precision here; give it one",
                   glsl_spell(p, class));
}
