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

#define ONLY(stage) (1U << STAGE_##stage)

// A bit for each stage that an entry point with this attribute may have.
static uint32_t stages_of(AstAttributeKind kind)
{
    switch (kind) {
    case AST_ATTRIBUTE_CLIP_PLANES:
        return ONLY(VERTEX);
    case AST_ATTRIBUTE_DOMAIN:
        return ONLY(HULL) | ONLY(DOMAIN);
    case AST_ATTRIBUTE_EARLY_DEPTH_STENCIL:
        return ONLY(PIXEL);
    case AST_ATTRIBUTE_INSTANCE:
    case AST_ATTRIBUTE_MAX_VERTEX_COUNT:
        return ONLY(GEOMETRY);
    case AST_ATTRIBUTE_MAX_TESS_FACTOR:
    case AST_ATTRIBUTE_OUTPUT_CONTROL_POINTS:
    case AST_ATTRIBUTE_PATCH_CONSTANT_FUNC:
        return ONLY(HULL);
    case AST_ATTRIBUTE_NUM_THREADS:
        return ONLY(COMPUTE) | ONLY(AMPLIFICATION) | ONLY(MESH);
    case AST_ATTRIBUTE_WAVE_SIZE:
        return ONLY(COMPUTE);
    default:
        return UINT32_MAX;
    }
}

static bool is_known_to_fxc(AstAttributeKind kind)
{
    return kind < AST_ATTRIBUTE_WAVE_OPS_INCLUDE_HELPER_LANES;
}

static const char *parse_name(Parser *p)
{
    const char *name = text_of(p, hlsl_expect_identifier(p));
    if (accept(p, TOKEN_COLON_COLON))
        name = arena_format(p->arena, "%s::%s", name, text_of(p, hlsl_expect_identifier(p)));
    return name;
}

// AST_ATTRIBUTE_COUNT if there is none of that name.
static AstAttributeKind find_kind(const Parser *p, const char *name)
{
    uint32_t kind = 0;
    char initial = to_lower(name[0]);
    while (kind < AST_ATTRIBUTE_COUNT && (to_lower(rows[kind].name[0]) != initial ||
                                          !text_equal_ignoring_case(name, rows[kind].name)))
        kind++;
    bool minds_case =
        p->rules->has_own_attribute_grammar && kind < AST_ATTRIBUTE_COUNT && is_known_to_fxc(kind);
    return minds_case && strcmp(name, rows[kind].name) != 0 ? AST_ATTRIBUTE_COUNT : kind;
}

bool hlsl_is_attribute(const Parser *p, const char *name)
{
    return find_kind(p, name) != AST_ATTRIBUTE_COUNT;
}

// Puts in place of each variable the value that it starts with, even if it is not const.
static AstExpr *with_first_values(Parser *p, AstExpr *expr)
{
    for (AstExpr **link = &expr;;) {
        AstExpr *node = *link;
        if (node->kind == EXPR_BINARY) {
            node->right = with_first_values(p, node->right);
            link = &node->left;
        } else if (node->kind == EXPR_CONVERT || node->kind == EXPR_UNARY) {
            link = &node->operand;
        } else {
            const AstVariable *variable = node->kind == EXPR_VARIABLE ? node->variable : NULL;
            if (variable && variable->initializer &&
                variable->storage ==
                    (p->rules->reads_attributes_late ? AST_STORAGE_STATIC : AST_STORAGE_LOCAL))
                *link = variable->initializer;
            return expr;
        }
    }
}

// Returns what the argument should have been, or NULL.
static const char *evaluate_argument(Parser *p, char form, AstAttributeArgument *argument)
{
    AstExpr *expr = argument->expr;
    switch (form) {
    case 'i':
        if (expr->type->kind != AST_TYPE_SCALAR || !ast_scalar_is_integer(expr->type->scalar) ||
            !hlsl_evaluate_integer(p, with_first_values(p, expr), &argument->integer))
            return "a constant integer";
        return NULL;
    case 'f':
        return hlsl_evaluate_real(p, with_first_values(p, expr), &argument->real)
                   ? NULL
                   : "a constant number";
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

// For fxc the count need not be known until the calls are inlined.
static const char *evaluate_unroll_count(Parser *p, AstAttributeArgument *argument)
{
    if (argument->expr->type->kind != AST_TYPE_SCALAR)
        return "a constant integer";
    argument->expr = hlsl_convert_numeric(p, argument->expr, scalar_type(p, AST_INT));
    if (p->rules->reads_attributes_late)
        hlsl_evaluate_integer(p, argument->expr, &argument->integer);
    const char *expected =
        p->rules->reads_attributes_late ? NULL : evaluate_argument(p, 'i', argument);
    return argument->integer < 0 ? "a count, which cannot be negative" : expected;
}

static bool check_argument_count(Parser *p, const AstAttribute *attribute, uint32_t least,
                                 uint32_t most)
{
    uint32_t count = attribute->argument_count;
    if (count >= least && count <= most)
        return true;
    uint32_t bound = count < least ? least : most;
    const char *relation = count < least ? "at least " : "at most ";
    // Both compilers ignore the surplus arguments of a statement's attribute.
    bool is_tolerated = count > most && strpbrk(rows[attribute->kind].places, "LIS");
    (is_tolerated ? diag_warning : diag_error)(
        p->env, attribute->loc, is_tolerated ? DIAG_IGNORED_ATTRIBUTE : DIAG_ATTRIBUTE,
        "'%s' takes %s%u argument%s", rows[attribute->kind].name, least == most ? "" : relation,
        bound, bound == 1 ? "" : "s");
    return is_tolerated;
}

// DXC takes such a size of a group for 0, which harms only an entry point that has groups.
static bool counts_as_zero(const Parser *p, AstAttributeKind kind, const AstExpr *argument)
{
    return kind == AST_ATTRIBUTE_NUM_THREADS && !p->rules->reads_attributes_late &&
           argument->kind == EXPR_LITERAL && !ast_scalar_is_integer(argument->type->scalar);
}

static bool is_mistyped(const Parser *p, char form, const AstType *type)
{
    return form == 'f' && p->rules->ignores_mistyped_attributes && ast_type_is_numeric(type) &&
           !ast_scalar_is_float(type->scalar);
}

static bool evaluate_arguments(Parser *p, const AstAttribute *attribute)
{
    const AttributeRow *row = &rows[attribute->kind];
    uint32_t least = (uint32_t)strcspn(row->arguments, "|");
    uint32_t most = (uint32_t)strlen(row->arguments) - (row->arguments[least] == '|');
    uint32_t last = most - 1;
    if (strchr(row->arguments, '*')) {
        last--;
        most = UINT32_MAX;
    }
    if (!check_argument_count(p, attribute, least, most))
        return false;
    for (uint32_t i = 0; i < min_u32(attribute->argument_count, most); i++) {
        AstAttributeArgument *argument = &attribute->arguments[i];
        SourceLoc loc = argument->expr->loc;
        char form = row->arguments[min_u32(i, last) + (i >= least)];
        if (counts_as_zero(p, attribute->kind, argument->expr))
            continue;
        if (is_mistyped(p, form, argument->expr->type)) {
            diag_warning(p->env, loc, DIAG_IGNORED_ATTRIBUTE,
                         "'%s' is ignored: below shader model 6 it needs a float, such as 4.0",
                         row->name);
            return false;
        }
        const char *expected = attribute->kind == AST_ATTRIBUTE_UNROLL
                                   ? evaluate_unroll_count(p, argument)
                                   : evaluate_argument(p, form, argument);
        if (expected) {
            diag_error(p->env, loc, DIAG_ATTRIBUTE, "argument %u of '%s' must be %s", i + 1,
                       row->name, expected);
            return false;
        }
    }
    return true;
}

static void report_unknown(Parser *p, SourceLoc loc, const char *name)
{
    // Ignoring one of these would change what the shader means.
    if (strncmp(name, "vk::", strlen("vk::")) == 0)
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "the attribute '%s' is not supported", name);
    else if (!p->rules->has_own_attribute_grammar || p->context.in_block)
        diag_warning(p->env, loc, DIAG_IGNORED_ATTRIBUTE, "unknown attribute '%s' is ignored",
                     name);
}

// An unknown or unusable attribute gets the kind AST_ATTRIBUTE_COUNT, until it is placed.
static AstAttribute *parse_attribute(Parser *p, const char *name, SourceLoc loc)
{
    AstAttribute *attribute = ARENA_NEW(p->arena, AstAttribute);
    attribute->loc = loc;
    attribute->kind = find_kind(p, name);
    bool is_usable = attribute->kind != AST_ATTRIBUTE_COUNT;
    if (!is_usable)
        report_unknown(p, loc, name);

    Call call = {0};
    if (at(p, TOKEN_LEFT_PAREN) && !is_usable && !p->rules->has_own_attribute_grammar) {
        hlsl_skip_brackets(p);
    } else if (at(p, TOKEN_LEFT_PAREN)) {
        if (p->rules->has_own_attribute_grammar && next_kind(p) == TOKEN_RIGHT_PAREN)
            diag_error(p->env, p->at->loc, DIAG_SYNTAX, "the attribute's parentheses are empty");
        is_usable &= hlsl_parse_arguments(p, &call);
    }
    attribute->argument_count = call.count;
    attribute->arguments = ARENA_ARRAY(p->arena, AstAttributeArgument, call.count);
    for (uint32_t i = 0; i < call.count; i++)
        attribute->arguments[i].expr = call.arguments[i];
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
        return next_kind(p) == TOKEN_LEFT_PAREN ? hlsl_parse_layout(p, list) : list;
    AstAttribute *first = (AstAttribute *)list;
    AstAttribute **link = &first;
    while (*link)
        link = &(*link)->next;
    Map seen = {0};
    while (accept(p, TOKEN_LEFT_BRACKET)) {
        if (accept(p, TOKEN_RIGHT_BRACKET))
            continue;
        bool is_double = accept(p, TOKEN_LEFT_BRACKET);
        do {
            SourceLoc loc = p->at->loc;
            const char *name = parse_name(p);
            *link = parse_attribute(p, name, loc);
            link = &(*link)->next;
            if (p->rules->has_own_attribute_grammar && !is_double &&
                (seen.count || next_kind(p) == TOKEN_LEFT_BRACKET))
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

// fxc reads a function's attributes no further than their syntax, until it compiles the function
// for a stage that needs them. hlsl_check_stage_attributes reports their mistakes then.
static bool evaluate_if_read(Parser *p, const AstAttribute *attribute, bool is_of_function)
{
    if (!is_of_function || !p->rules->reads_attributes_late ||
        p->language->profile.stage == STAGE_EFFECT)
        return evaluate_arguments(p, attribute);
    uint32_t mute = diag_mute(p->env);
    bool is_valid = evaluate_arguments(p, attribute);
    diag_unmute(p->env, mute);
    return is_valid;
}

static const AstAttribute *place_attributes(Parser *p, const AstAttribute *list, char place,
                                            bool is_of_function)
{
    AstAttribute *kept = NULL;
    AstAttribute **link = &kept;
    for (; list; list = list->next) {
        bool is_known = list->kind != AST_ATTRIBUTE_COUNT;
        if (is_known && strchr(rows[list->kind].places, place)) {
            if (!evaluate_if_read(p, list, is_of_function))
                continue;
            *link = arena_copy(p->arena, list, sizeof(*list));
            link = &(*link)->next;
            *link = NULL;
        } else if (is_known && !p->rules->has_own_attribute_grammar && strchr("LIS", place) &&
                   rows[list->kind].places[0] == 'F') {
            diag_error(p->env, list->loc, DIAG_ATTRIBUTE, "the attribute '%s' is for functions",
                       rows[list->kind].name);
        } else if (is_known) {
            diag_warning(p->env, list->loc, DIAG_IGNORED_ATTRIBUTE,
                         "the attribute '%s' does not apply here, and is ignored",
                         rows[list->kind].name);
        } else if (p->rules->has_own_attribute_grammar && place == 'V') {
            diag_error(p->env, list->loc, DIAG_ATTRIBUTE, "a variable cannot have this attribute");
        }
    }
    check_conflict(p, kept, AST_ATTRIBUTE_LOOP, AST_ATTRIBUTE_UNROLL);
    check_conflict(p, kept, AST_ATTRIBUTE_FAST_OPT, AST_ATTRIBUTE_UNROLL);
    if (place == 'S' && p->rules->has_own_attribute_grammar && kept && kept->next)
        check_conflict(p, kept, kept->kind, kept->next->kind);
    else
        check_conflict(p, kept, AST_ATTRIBUTE_BRANCH, AST_ATTRIBUTE_FLATTEN);
    return kept;
}

const AstAttribute *hlsl_place_attributes(Parser *p, const AstAttribute *list, char place)
{
    return list ? place_attributes(p, list, place, false) : NULL;
}

const AstAttribute *hlsl_place_function_attributes(Parser *p, const AstAttribute *list)
{
    return list ? place_attributes(p, list, 'F', true) : NULL;
}

static void read_late_attributes(Parser *p, const Function *entry, Stage stage)
{
    for (const AstAttribute *each = entry->written_attributes; each; each = each->next) {
        if (each->kind != AST_ATTRIBUTE_COUNT && strchr(rows[each->kind].places, 'F') &&
            (stages_of(each->kind) >> stage & 1))
            evaluate_arguments(p, each);
    }
}

static bool is_checked_for_dxil(const Parser *p, AstAttributeKind kind)
{
    return target_has(p->options, TARGET_HAS_DXC_CHECKS) && kind != AST_ATTRIBUTE_CLIP_PLANES;
}

void hlsl_check_stage_attributes(Parser *p, const Function *entry, Stage stage)
{
    if (p->rules->reads_attributes_late) {
        read_late_attributes(p, entry, stage);
        return;
    }
    for (const AstAttribute *each = entry->ast.decorations->attributes; each; each = each->next) {
        if (each->kind == AST_ATTRIBUTE_SHADER &&
            strcmp(text_of(p, each->arguments[0].text), stage_name(stage)) != 0)
            diag_error(p->env, each->loc, DIAG_ATTRIBUTE,
                       "this attribute makes a %s shader, but the profile is for a %s shader",
                       text_of(p, each->arguments[0].text), stage_name(stage));
        else if (!(stages_of(each->kind) >> stage & 1) && is_checked_for_dxil(p, each->kind))
            diag_error(p->env, each->loc, DIAG_ATTRIBUTE,
                       "the attribute '%s' does not apply to a %s shader", rows[each->kind].name,
                       stage_name(stage));
        else if (!(stages_of(each->kind) >> stage & 1))
            diag_warning(p->env, each->loc, DIAG_IGNORED_ATTRIBUTE,
                         "the attribute '%s' does not apply to a %s shader, and is ignored",
                         rows[each->kind].name, stage_name(stage));
    }
}
