// Parses [attributes] and [[attributes]], and checks their arguments and where they stand.
#include "front/hlsl/parser.h"

#include <string.h>

typedef struct AttributeRow {
    const char *name;
    const char *arguments;
    const char *places;
} AttributeRow;

static const AttributeRow rows[AST_ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, name, arguments, places) {name, arguments, places},
#include "front/ast/attributes.def"
#undef ATTRIBUTE
};

static const char *parse_name(Parser *p)
{
    const char *name = text_of(p, hlsl_expect_identifier(p));
    if (accept(p, TOKEN_COLON_COLON))
        name = arena_format(p->arena, "%s::%s", name, text_of(p, hlsl_expect_identifier(p)));
    return name;
}

// AST_ATTRIBUTE_COUNT if there is none of that name.
static AstAttributeKind find_kind(const char *name)
{
    uint32_t kind = 0;
    char initial = (char)(name[0] | ('a' - 'A'));
    while (kind < AST_ATTRIBUTE_COUNT &&
           (rows[kind].name[0] != initial || !text_equal_ignoring_case(name, rows[kind].name)))
        kind++;
    return (AstAttributeKind)kind;
}

// Returns what the argument should have been, or NULL.
static const char *evaluate_argument(Parser *p, char form, AstAttributeArgument *argument)
{
    AstExpr *expr = argument->expr;
    switch (form) {
    case 'i':
        if (!ast_type_is_numeric(expr->type) || ast_scalar_is_float(expr->type->scalar) ||
            !hlsl_evaluate_integer(p, expr, &argument->integer))
            return "a constant integer";
        return NULL;
    case 'f':
        return hlsl_evaluate_real(p, expr, &argument->real) ? NULL : "a constant number";
    case 's':
        if (expr->kind == EXPR_VARIABLE && expr->variable->initializer)
            expr = expr->variable->initializer;
        if (expr->kind != EXPR_STRING)
            return "a string";
        argument->text = expr->text;
        return NULL;
    default:
        argument->expr = hlsl_concrete(p, expr);
        return NULL;
    }
}

static bool evaluate_arguments(Parser *p, AstAttribute *attribute, const Call *call)
{
    const AttributeRow *row = &rows[attribute->kind];
    uint32_t least = (uint32_t)strcspn(row->arguments, "|");
    uint32_t most = (uint32_t)strlen(row->arguments) - (row->arguments[least] == '|');
    if (call->count < least || call->count > most) {
        uint32_t bound = call->count < least ? least : most;
        diag_error(p->env, attribute->loc, DIAG_ATTRIBUTE, "'%s' takes %s%u argument%s", row->name,
                   least == most         ? ""
                   : call->count < least ? "at least "
                                         : "at most ",
                   bound, bound == 1 ? "" : "s");
        return false;
    }
    attribute->argument_count = call->count;
    attribute->arguments = ARENA_ARRAY(p->arena, AstAttributeArgument, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        attribute->arguments[i].expr = call->arguments[i];
        if (attribute->kind == AST_ATTRIBUTE_UNROLL &&
            call->arguments[i]->type->kind == AST_TYPE_SCALAR)
            attribute->arguments[i].expr =
                hlsl_convert_numeric(p, call->arguments[i], scalar_type(p, AST_INT));
        const char *expected =
            evaluate_argument(p, row->arguments[i + (i >= least)], &attribute->arguments[i]);
        if (expected) {
            diag_error(p->env, call->arguments[i]->loc, DIAG_ATTRIBUTE,
                       "argument %u of '%s' must be %s", i + 1, row->name, expected);
            return false;
        }
    }
    return true;
}

// fxc reads the attributes of other stages no further than their syntax.
static bool is_for_other_stages(const Parser *p, AstAttributeKind kind)
{
    Stage stage = p->options->profile.stage;
    return p->is_fxc && (stage == STAGE_VERTEX || stage == STAGE_PIXEL) &&
           strcmp(rows[kind].places, "F") == 0 && kind != AST_ATTRIBUTE_ROOT_SIGNATURE &&
           kind != AST_ATTRIBUTE_CLIP_PLANES;
}

static void report_unknown(Parser *p, SourceLoc loc, const char *name)
{
    // Ignoring one of these would change what the shader means.
    if (strncmp(name, "vk::", strlen("vk::")) == 0)
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "the attribute '%s' is not supported", name);
    else if (!p->is_fxc || p->context.in_block)
        diag_warning(p->env, loc, DIAG_IGNORED_ATTRIBUTE, "unknown attribute '%s' is ignored",
                     name);
}

// An unknown or unusable attribute gets the kind AST_ATTRIBUTE_COUNT, until it is placed.
static AstAttribute *parse_attribute(Parser *p, const char *name, SourceLoc loc)
{
    AstAttribute *attribute = ARENA_NEW(p->arena, AstAttribute);
    attribute->loc = loc;
    attribute->kind = find_kind(name);
    bool is_usable = attribute->kind != AST_ATTRIBUTE_COUNT;
    if (!is_usable)
        report_unknown(p, loc, name);

    Call call = {0};
    if (at(p, TOKEN_LEFT_PAREN) && !is_usable && !p->is_fxc) {
        hlsl_skip_brackets(p);
    } else if (at(p, TOKEN_LEFT_PAREN)) {
        if (p->is_fxc && next_kind(p) == TOKEN_RIGHT_PAREN)
            diag_error(p->env, p->at->loc, DIAG_SYNTAX, "the attribute's parentheses are empty");
        is_usable &= hlsl_parse_arguments(p, &call);
    }
    if (is_usable && is_for_other_stages(p, attribute->kind)) {
        uint32_t mute = diag_mute(p->env);
        is_usable = evaluate_arguments(p, attribute, &call);
        diag_unmute(p->env, mute);
    } else if (is_usable) {
        is_usable = evaluate_arguments(p, attribute, &call);
    }
    if (!is_usable)
        attribute->kind = AST_ATTRIBUTE_COUNT;
    return attribute;
}

static void check_repetition(Parser *p, Map *seen, const char *name, SourceLoc loc)
{
    Atom atom = atom_from_text(p->env, name);
    if (map_get(seen, atom))
        diag_error(p->env, loc, DIAG_ATTRIBUTE, "the attribute '%s' is given twice", name);
    map_put(p->arena, seen, atom, 1);
}

const AstAttribute *hlsl_parse_attributes(Parser *p, const AstAttribute *list)
{
    if (!at(p, TOKEN_LEFT_BRACKET))
        return list;
    AstAttribute *first = (AstAttribute *)list;
    AstAttribute **link = &first;
    while (*link)
        link = &(*link)->next;
    Map seen = {0};
    while (accept(p, TOKEN_LEFT_BRACKET)) {
        bool is_double = accept(p, TOKEN_LEFT_BRACKET);
        do {
            SourceLoc loc = p->at->loc;
            const char *name = parse_name(p);
            *link = parse_attribute(p, name, loc);
            link = &(*link)->next;
            if (p->is_fxc && !is_double && (seen.count || next_kind(p) == TOKEN_LEFT_BRACKET))
                check_repetition(p, &seen, name, loc);
        } while (is_double && accept(p, TOKEN_COMMA));
        expect(p, TOKEN_RIGHT_BRACKET);
        if (is_double)
            expect(p, TOKEN_RIGHT_BRACKET);
    }
    return first;
}

static void check_conflict(Parser *p, const AstAttribute *list, AstAttributeKind a,
                           AstAttributeKind b)
{
    const AstAttribute *second = ast_find_attribute(list, b);
    if (second && ast_find_attribute(list, a))
        diag_error(p->env, second->loc, DIAG_ATTRIBUTE, "'%s' cannot be combined with '%s'",
                   rows[b].name, rows[a].name);
}

const AstAttribute *hlsl_place_attributes(Parser *p, const AstAttribute *list, char place)
{
    if (!list)
        return NULL;
    AstAttribute *kept = NULL;
    AstAttribute **link = &kept;
    for (; list; list = list->next) {
        bool is_known = list->kind != AST_ATTRIBUTE_COUNT;
        if (is_known && strchr(rows[list->kind].places, place)) {
            *link = arena_copy(p->arena, list, sizeof(*list));
            link = &(*link)->next;
            *link = NULL;
        } else if (is_known) {
            diag_warning(p->env, list->loc, DIAG_IGNORED_ATTRIBUTE,
                         "the attribute '%s' does not apply here, and is ignored",
                         rows[list->kind].name);
        } else if (p->is_fxc && place == 'V') {
            diag_error(p->env, list->loc, DIAG_ATTRIBUTE, "a variable cannot have this attribute");
        }
    }
    check_conflict(p, kept, AST_ATTRIBUTE_BRANCH, AST_ATTRIBUTE_FLATTEN);
    check_conflict(p, kept, AST_ATTRIBUTE_LOOP, AST_ATTRIBUTE_UNROLL);
    check_conflict(p, kept, AST_ATTRIBUTE_FAST_OPT, AST_ATTRIBUTE_UNROLL);
    return kept;
}
