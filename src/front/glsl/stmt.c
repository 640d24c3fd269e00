// Statements.
#include <string.h>

#include "front/glsl/spirv.h"

static AstStmt *parse_statement(Parser *p);

static AstStmt *new_stmt(Parser *p, AstStmtKind kind)
{
    return ast_stmt_new(p->unit, kind, peek(p).loc);
}

// Appends a list of statements, and gives the new end.
static AstStmt **append(AstStmt **end, AstStmt *list)
{
    for (*end = list; *end;)
        end = &(*end)->next;
    return end;
}

AstStmt *glsl_parse_block(Parser *p)
{
    AstStmt *block = new_stmt(p, STMT_BLOCK);
    glsl_expect(p, TOKEN_LEFT_BRACE);
    for (AstStmt **end = &block->first; !at_closing_brace(p);)
        end = append(end, parse_statement(p));
    glsl_expect(p, TOKEN_RIGHT_BRACE);
    block->range = range_from(p, block->loc);
    return block;
}

// One statement, in the scope that is open.
static AstStmt *parse_body(Parser *p)
{
    if (at(p, TOKEN_LEFT_BRACE))
        return glsl_parse_block(p);
    AstStmt *block = new_stmt(p, STMT_BLOCK);
    block->first = parse_statement(p);
    block->range = range_from(p, block->loc);
    return block;
}

static AstStmt *parse_scoped_body(Parser *p)
{
    glsl_open_scope(p);
    AstStmt *body = parse_body(p);
    glsl_close_scope(p);
    return body;
}

static AstExpr *as_condition(Parser *p, AstExpr *expr)
{
    return glsl_convert(p, expr, ast_type_scalar(p->unit, AST_BOOL));
}

static AstExpr *parse_parenthesized(Parser *p)
{
    glsl_expect(p, TOKEN_LEFT_PAREN);
    AstExpr *expr = glsl_parse_expression(p);
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    return expr;
}

static AstStmt *parse_if(Parser *p, const AstAttribute *attributes)
{
    AstStmt *first = NULL;
    for (AstStmt **slot = &first;;) {
        AstStmt *stmt = *slot = new_stmt(p, STMT_IF);
        stmt->range.first = p->tokens[p->position - 1].loc;
        stmt->branch.attributes = attributes;
        stmt->branch.condition = as_condition(p, parse_parenthesized(p));
        stmt->branch.if_true = parse_scoped_body(p);
        if (!glsl_accept_keyword(p, KEYWORD_ELSE))
            break;
        slot = &stmt->branch.if_false;
        if (!glsl_accept_keyword(p, KEYWORD_IF)) {
            *slot = parse_scoped_body(p);
            break;
        }
    }
    for (AstStmt *stmt = first; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.if_false)
        stmt->range = range_from(p, stmt->range.first);
    return first;
}

// Gives the declaration of the condition's variable, if it has one. That stands before the loop,
// since the step can see it, and the condition assigns it.
static AstStmt *parse_loop_condition(Parser *p, AstStmt *loop)
{
    if (!glsl_at_declaration(p)) {
        loop->loop.condition = as_condition(p, glsl_parse_expression(p));
        return NULL;
    }
    p->declaration_start = peek(p).loc;
    const Qualifiers *qualifiers = glsl_parse_qualifiers(p);
    const AstType *type = glsl_parse_type(p);
    Token name = glsl_expect_name(p);
    if (!at(p, TOKEN_ASSIGN))
        glsl_expected(p, "'='");
    AstStmt *declaration = glsl_declare_local(p, qualifiers, type, name);
    AstExpr *test = glsl_name_expr(p, name);
    if (test->kind == EXPR_VARIABLE && !(test->flags & EXPR_IS_CONSTANT) &&
        declaration->kind == STMT_DECLARE) {
        AstVariable *variable = declaration->variable;
        AstExpr *assignment = ast_expr_new(p->unit, EXPR_ASSIGN, name.loc, test->type);
        test->flags |= EXPR_IS_PLACE | EXPR_IS_ASSIGNABLE;
        assignment->left = test;
        assignment->right = variable->initializer;
        variable->initializer = NULL;
        variable->qualifiers &= ~(uint32_t)AST_CONST;
        variable->is_written = true;
        test = assignment;
    }
    loop->loop.condition = as_condition(p, test);
    return declaration;
}

static AstStmt *parse_simple_statement(Parser *p)
{
    if (accept(p, TOKEN_SEMICOLON))
        return NULL;
    if (glsl_at_declaration(p))
        return glsl_parse_declaration(p);
    AstStmt *stmt = new_stmt(p, STMT_EXPR);
    stmt->expr = glsl_parse_expression(p);
    glsl_expect(p, TOKEN_SEMICOLON);
    stmt->range = range_from(p, stmt->loc);
    return stmt;
}

static AstStmt *parse_loop(Parser *p, bool is_for, const AstAttribute *attributes)
{
    SourceLoc keyword = p->tokens[p->position - 1].loc;
    AstStmt *block = new_stmt(p, STMT_BLOCK);
    AstStmt *loop = new_stmt(p, STMT_LOOP);
    loop->loop.attributes = attributes;
    glsl_expect(p, TOKEN_LEFT_PAREN);
    glsl_open_scope(p);
    AstStmt **end = append(&block->first, is_for ? parse_simple_statement(p) : NULL);
    if (!is_for || !at(p, TOKEN_SEMICOLON))
        end = append(end, parse_loop_condition(p, loop));
    *end = loop;
    if (is_for) {
        glsl_expect(p, TOKEN_SEMICOLON);
        if (!at(p, TOKEN_RIGHT_PAREN))
            loop->loop.step = glsl_parse_expression(p);
    }
    glsl_expect(p, TOKEN_RIGHT_PAREN);
    p->loop_depth++;
    loop->loop.body = parse_body(p);
    loop->range = range_from(p, keyword);
    p->loop_depth--;
    glsl_close_scope(p);
    return block;
}

static AstStmt *parse_do(Parser *p, const AstAttribute *attributes)
{
    AstStmt *loop = new_stmt(p, STMT_LOOP);
    loop->loop.attributes = attributes;
    loop->loop.tests_after_body = true;
    p->loop_depth++;
    loop->loop.body = parse_scoped_body(p);
    p->loop_depth--;
    if (!glsl_accept_keyword(p, KEYWORD_WHILE))
        glsl_expected(p, "'while'");
    loop->loop.condition = as_condition(p, parse_parenthesized(p));
    glsl_expect(p, TOKEN_SEMICOLON);
    return loop;
}

typedef struct Labels {
    const AstType *type;
    Map seen;
    bool has_default;
} Labels;

static bool at_label(Parser *p)
{
    Keyword keyword = glsl_keyword(p, peek(p));
    return keyword == KEYWORD_CASE || keyword == KEYWORD_DEFAULT;
}

// Returns false if it has none.
static bool parse_label_value(Parser *p, const AstType *type, int64_t *value)
{
    AstExpr *label = glsl_parse_conditional(p);
    if (!glsl_constant_integer(p, label, "a case label", INT64_MIN, INT64_MAX, value) ||
        ast_type_is_error(type))
        return false;
    if (label->flags & EXPR_IS_SPECIALIZED)
        diag_error(p->env, label->loc, DIAG_NOT_CONSTANT,
                   "a case label cannot be a specialisation constant");
    label = glsl_conversion_cost(p, type, label->type) == NO_CONVERSION
                ? glsl_convert(p, label, type)
                : glsl_cast(p, label, type);
    return glsl_constant_integer(p, label, "a case label", INT64_MIN, INT64_MAX, value);
}

static void parse_label(Parser *p, Labels *labels, AstCase *arm)
{
    SourceLoc loc = peek(p).loc;
    bool is_repeated = false;
    int64_t value;
    if (glsl_keyword(p, advance(p)) == KEYWORD_DEFAULT) {
        is_repeated = labels->has_default;
        arm->is_default = labels->has_default = true;
    } else if (parse_label_value(p, labels->type, &value)) {
        is_repeated = map_get(&labels->seen, (uint64_t)value);
        map_put(p->arena, &labels->seen, (uint64_t)value, true);
        VEC_PUSH(p->arena, &arm->labels, value);
    }
    if (is_repeated)
        diag_error(p->env, loc, DIAG_REDEFINITION, "the switch has this label twice");
    glsl_expect(p, TOKEN_COLON);
}

static AstStmt *parse_switch(Parser *p, const AstAttribute *attributes)
{
    AstStmt *stmt = new_stmt(p, STMT_SWITCH);
    stmt->selection.attributes = attributes;
    stmt->selection.selector = parse_parenthesized(p);
    Labels labels = {.type = stmt->selection.selector->type};
    if (labels.type->kind != AST_TYPE_SCALAR || !ast_scalar_is_integer(labels.type->scalar)) {
        if (!is_poison(stmt->selection.selector))
            diag_error(p->env, stmt->loc, DIAG_TYPE, "a switch needs an integer, not a '%s'",
                       glsl_spell(p, labels.type));
        labels.type = ast_type_error(p->unit);
    }
    glsl_expect(p, TOKEN_LEFT_BRACE);
    glsl_open_scope(p);
    p->switch_depth++;
    for (AstCase **slot = &stmt->selection.cases; !at_closing_brace(p); slot = &(*slot)->next) {
        if (!at_label(p))
            glsl_expected(p, "'case' or 'default'");
        AstCase *arm = *slot = ARENA_NEW(p->arena, AstCase);
        arm->loc = peek(p).loc;
        while (at_label(p))
            parse_label(p, &labels, arm);
        for (AstStmt **end = &arm->first; !at_label(p) && !at_closing_brace(p);)
            end = append(end, parse_statement(p));
    }
    glsl_expect(p, TOKEN_RIGHT_BRACE);
    p->switch_depth--;
    glsl_close_scope(p);
    return stmt;
}

static void parse_returned_value(Parser *p, AstStmt *stmt)
{
    const AstType *result = p->function->result;
    bool is_void = result->kind == AST_TYPE_VOID;
    if (at(p, TOKEN_SEMICOLON) != is_void && !ast_type_is_error(result))
        diag_error(p->env, stmt->loc, DIAG_RETURN, "'%s' must return %s",
                   text_of(p, p->function->name), is_void ? "nothing" : "a value");
    if (at(p, TOKEN_SEMICOLON))
        return;
    AstExpr *value = glsl_parse_expression(p);
    stmt->expr = is_void ? value : glsl_convert(p, value, result);
}

static AstStmt *parse_jump(Parser *p, AstStmtKind kind, bool is_allowed)
{
    AstStmt *stmt = new_stmt(p, kind);
    Token token = advance(p);
    if (!is_allowed)
        diag_error(p->env, token.loc, DIAG_JUMP, "'%s' cannot be used here",
                   text_of(p, token.atom));
    if (kind == STMT_RETURN)
        parse_returned_value(p, stmt);
    else if (kind == STMT_EXPR)
        stmt->expr = glsl_call(p, &(Call){.name = token});
    glsl_expect(p, TOKEN_SEMICOLON);
    return stmt;
}

// In a shader that demotes, the IR's discard is `demote`, and the other two must say more.
static AstStmt *parse_discard(Parser *p, Keyword keyword)
{
    AstStmt *stmt = parse_jump(p, STMT_DISCARD, p->stage == STAGE_PIXEL);
    p->shader.demotes |= keyword == KEYWORD_DEMOTE;
    if (keyword != KEYWORD_DEMOTE) {
        stmt->kind = STMT_EXPR;
        stmt->expr =
            glsl_own_builtin(p, GLSL_terminate, stmt->loc, ast_type_void(p->unit), NULL, 0);
        stmt->expr->flags = 0;
    }
    return stmt;
}

static void apply_as_mode(Parser *p, Token name, const char *text, Feature feature, uint32_t mode)
{
    if (strcmp(text_of(p, name.atom), text) != 0)
        return;
    glsl_need(p, feature, name.loc, text);
    glsl_need_spirv(p, name.loc, text);
    glsl_add_mode(p, mode, NULL, 0);
}

// Unknown ones are ignored, as the extension allows.
const AstAttribute *glsl_parse_attributes(Parser *p)
{
    static const struct {
        char name[14];
        uint8_t kind;
    } known[] = {{"unroll", AST_ATTRIBUTE_UNROLL},       {"dont_unroll", AST_ATTRIBUTE_LOOP},
                 {"loop", AST_ATTRIBUTE_LOOP},           {"flatten", AST_ATTRIBUTE_FLATTEN},
                 {"dont_flatten", AST_ATTRIBUTE_BRANCH}, {"branch", AST_ATTRIBUTE_BRANCH}};
    if (!at(p, TOKEN_LEFT_BRACKET) || peek_next(p).kind != TOKEN_LEFT_BRACKET)
        return NULL;
    glsl_need(p, FEATURE_ATTRIBUTES, advance(p).loc, "[[");
    advance(p);
    AstAttribute *list = NULL;
    do {
        Token name = glsl_expect(p, TOKEN_IDENTIFIER);
        if (at(p, TOKEN_LEFT_PAREN))
            parse_parenthesized(p);
        apply_as_mode(p, name, "maximally_reconverges", FEATURE_RECONVERGENCE, MODE_RECONVERGES);
        apply_as_mode(p, name, "subgroup_uniform_control_flow", FEATURE_UNIFORM_SUBGROUPS,
                      MODE_UNIFORM_SUBGROUPS);
        for (uint32_t i = 0; i < COUNT_OF(known); i++) {
            AstAttribute attribute = {.next = list, .kind = known[i].kind, .loc = name.loc};
            if (strcmp(known[i].name, text_of(p, name.atom)) == 0)
                list = arena_copy(p->arena, &attribute, sizeof(attribute));
        }
    } while (accept(p, TOKEN_COMMA));
    glsl_expect(p, TOKEN_RIGHT_BRACKET);
    glsl_expect(p, TOKEN_RIGHT_BRACKET);
    return list;
}

static AstStmt *parse_any_statement(Parser *p)
{
    const AstAttribute *attributes = glsl_parse_attributes(p);
    Keyword keyword = glsl_keyword(p, peek(p));
    switch (keyword) {
    case KEYWORD_IF:
        advance(p);
        return parse_if(p, attributes);
    case KEYWORD_FOR:
    case KEYWORD_WHILE:
        advance(p);
        return parse_loop(p, keyword == KEYWORD_FOR, attributes);
    case KEYWORD_DO:
        advance(p);
        return parse_do(p, attributes);
    case KEYWORD_SWITCH:
        advance(p);
        return parse_switch(p, attributes);
    case KEYWORD_BREAK:
        return parse_jump(p, STMT_BREAK, p->loop_depth || p->switch_depth);
    case KEYWORD_CONTINUE:
        return parse_jump(p, STMT_CONTINUE, p->loop_depth);
    case KEYWORD_DISCARD:
    case KEYWORD_TERMINATE:
    case KEYWORD_DEMOTE:
        return parse_discard(p, keyword);
    case KEYWORD_RETURN:
        return parse_jump(p, STMT_RETURN, true);
    case KEYWORD_IGNORE_INTERSECTION:
    case KEYWORD_TERMINATE_RAY:
        return parse_jump(p, STMT_EXPR, true);
    default:
        return at(p, TOKEN_LEFT_BRACE) ? parse_scoped_body(p) : parse_simple_statement(p);
    }
}

// Gives a list, which may be empty.
static AstStmt *parse_statement(Parser *p)
{
    if (p->is_lost)
        return NULL;
    glsl_obey_directives(p);
    uint32_t start = p->position;
    glsl_nest(p);
    AstStmt *list = parse_any_statement(p);
    p->nesting--;
    // Each variable of a declaration has its own range.
    if (list && list->kind != STMT_DECLARE)
        list->range = range_from(p, p->tokens[start].loc);
    if (p->is_lost)
        glsl_recover(p, start);
    return list;
}
