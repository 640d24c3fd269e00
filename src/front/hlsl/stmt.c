// The grammar of statements. It also follows which of them control can reach.
#include "front/hlsl/parser.h"

typedef enum Truth {
    TRUTH_UNKNOWN,
    TRUTH_ALWAYS,
    TRUTH_NEVER,
} Truth;

static void parse_statement(Parser *p, StmtList *list);

void hlsl_append_stmt(StmtList *list, AstStmt *stmt)
{
    if (list->last)
        list->last->next = stmt;
    else
        list->first = stmt;
    list->last = stmt;
}

AstStmt *hlsl_new_block(Parser *p, SourceLoc loc, const StmtList *list)
{
    AstStmt *block = ast_stmt_new(p->unit, STMT_BLOCK, loc);
    block->first = list->first;
    return block;
}

void hlsl_parse_recovering(Parser *p, StmtList *list)
{
    const Token *start = p->at;
    parse_statement(p, list);
    if (p->error_at) {
        hlsl_recover(p, start);
        p->context.body->has_syntax_error = true;
    }
}

SourceLoc hlsl_parse_statements(Parser *p, StmtList *list)
{
    expect(p, TOKEN_LEFT_BRACE);
    while (before(p, TOKEN_RIGHT_BRACE))
        hlsl_parse_recovering(p, list);
    SourceLoc end = p->at->loc;
    expect(p, TOKEN_RIGHT_BRACE);
    return end;
}

// For fxc only braces end the scope of a counter, so that of `for (...) for (int x ...)` lives on.
static bool counters_outlive_statements(const Parser *p)
{
    return !p->rules->has_cpp_scopes && p->version < HLSL_2021;
}

static void parse_unbraced(Parser *p, StmtList *list)
{
    uint32_t first = p->locals.count;
    parse_statement(p, list);
    for (uint32_t i = first; i < p->locals.count; i++)
        p->locals.items[i]->has_left_statement = true;
}

AstStmt *hlsl_parse_substatement(Parser *p)
{
    SourceLoc loc = p->at->loc;
    StmtList list = {0};
    bool has_scope =
        at(p, TOKEN_LEFT_BRACE) || !counters_outlive_statements(p) || hlsl_at_declaration(p);
    uint32_t outer = has_scope ? hlsl_open_block(p) : 0;
    descend(p);
    p->context.body->open_substatements++;
    if (at(p, TOKEN_LEFT_BRACE))
        hlsl_parse_statements(p, &list);
    else
        parse_unbraced(p, &list);
    p->context.body->open_substatements--;
    ascend(p);
    if (has_scope)
        hlsl_close_block(p, outer);
    // A lone `if` stays in a block, so that only true `else if` chains look like them.
    bool is_single = list.first && list.first == list.last && list.first->kind != STMT_IF;
    if (is_single)
        return list.first;
    AstStmt *block = hlsl_new_block(p, loc, &list);
    block->range = range_from(p, loc);
    return block;
}

// `if (int n = count())` becomes an assignment to a temporary.
static AstExpr *parse_condition_variable(Parser *p)
{
    const AstType *type = hlsl_parse_specifiers(p, NULL).type;
    SourceLoc loc = p->at->loc;
    Atom name = hlsl_expect_identifier(p);
    expect(p, TOKEN_ASSIGN);
    AstExpr *value = hlsl_parse_initializer(p, &type);
    AstVariable *variable = hlsl_new_temporary(p, loc, type ? type : error_type(p));
    variable->name = name;
    hlsl_add_local(p, SYMBOL_VARIABLE, name, loc)->variable = variable;
    p->runtime_reads++;
    return hlsl_assign(p, loc, hlsl_variable_expr(p, loc, variable), value);
}

AstExpr *hlsl_parse_tested_value(Parser *p)
{
    bool is_declaration = p->rules->has_cpp_scopes && at(p, TOKEN_IDENTIFIER) && hlsl_at_type(p);
    return is_declaration ? parse_condition_variable(p) : hlsl_parse_expression(p);
}

static AstExpr *parse_condition(Parser *p, Truth *truth)
{
    uint32_t runtime_reads = p->runtime_reads;
    AstExpr *condition = hlsl_condition(p, hlsl_parse_tested_value(p));
    int64_t value;
    *truth = TRUTH_UNKNOWN;
    if (runtime_reads == p->runtime_reads && hlsl_evaluate_integer(p, condition, &value))
        *truth = value ? TRUTH_ALWAYS : TRUTH_NEVER;
    return condition;
}

static AstExpr *parse_parenthesized_condition(Parser *p, Truth *truth)
{
    expect(p, TOKEN_LEFT_PAREN);
    AstExpr *condition = parse_condition(p, truth);
    expect(p, TOKEN_RIGHT_PAREN);
    return condition;
}

// Whether an `if`, perhaps with attributes, is at the cursor.
static bool at_if(Parser *p)
{
    const Token *token = p->at;
    while (token->kind == TOKEN_LEFT_BRACKET)
        token = hlsl_after_brackets(token);
    return keyword_of(p, token) == KEYWORD_IF;
}

static AstStmt *parse_if(Parser *p, const AstAttribute *attributes)
{
    Body *body = p->context.body;
    bool reaches_end = false;
    AstStmt *first = NULL;
    for (AstStmt **link = &first;; attributes = hlsl_parse_attributes(p, NULL)) {
        AstStmt *stmt = ast_stmt_new(p->unit, STMT_IF, p->at->loc);
        *link = stmt;
        link = &stmt->branch.if_false;
        accept_keyword(p, KEYWORD_IF);
        Truth truth;
        stmt->branch.attributes = hlsl_place_attributes(p, attributes, 'I');
        stmt->branch.condition = parse_parenthesized_condition(p, &truth);

        bool is_reachable = body->is_reachable;
        body->is_reachable = is_reachable && truth != TRUTH_NEVER;
        stmt->branch.if_true = hlsl_parse_substatement(p);
        reaches_end |= body->is_reachable;
        body->is_reachable = is_reachable && truth != TRUTH_ALWAYS;
        if (!accept_keyword(p, KEYWORD_ELSE))
            break;
        if (!at_if(p)) {
            *link = hlsl_parse_substatement(p);
            break;
        }
    }
    body->is_reachable |= reaches_end;
    for (AstStmt *stmt = first; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.if_false)
        stmt->range = range_from(p, stmt->loc);
    return first;
}

static JumpTarget parse_loop_body(Parser *p, AstStmt *loop)
{
    Body *body = p->context.body;
    JumpTarget target = {.outer = body->target, .is_loop = true};
    body->target = &target;
    loop->loop.body = hlsl_parse_substatement(p);
    body->target = target.outer;
    return target;
}

static void parse_body_after_test(Parser *p, AstStmt *loop, Truth truth)
{
    Body *body = p->context.body;
    bool is_reachable = body->is_reachable;
    body->is_reachable &= truth != TRUTH_NEVER;
    JumpTarget target = parse_loop_body(p, loop);
    body->is_reachable = target.has_break || (is_reachable && truth != TRUTH_ALWAYS);
}

static AstStmt *new_loop(Parser *p, const AstAttribute *attributes)
{
    AstStmt *loop = ast_stmt_new(p->unit, STMT_LOOP, (p->at++)->loc);
    loop->loop.attributes = hlsl_place_attributes(p, attributes, 'L');
    return loop;
}

static AstStmt *parse_while(Parser *p, const AstAttribute *attributes)
{
    AstStmt *loop = new_loop(p, attributes);
    Truth truth;
    loop->loop.condition = parse_parenthesized_condition(p, &truth);
    parse_body_after_test(p, loop, truth);
    return loop;
}

static AstStmt *parse_do(Parser *p, const AstAttribute *attributes)
{
    AstStmt *loop = new_loop(p, attributes);
    loop->loop.tests_after_body = true;
    JumpTarget target = parse_loop_body(p, loop);
    if (!accept_keyword(p, KEYWORD_WHILE))
        hlsl_syntax_error(p, "'while'");
    Truth truth;
    loop->loop.condition = parse_parenthesized_condition(p, &truth);
    expect(p, TOKEN_SEMICOLON);
    Body *body = p->context.body;
    bool reaches_test = body->is_reachable || target.has_continue;
    body->is_reachable = target.has_break || (reaches_test && truth != TRUTH_ALWAYS);
    return loop;
}

static void parse_expression_statement(Parser *p, StmtList *list)
{
    if (accept(p, TOKEN_SEMICOLON))
        return;
    AstStmt *stmt = ast_stmt_new(p->unit, STMT_EXPR, p->at->loc);
    stmt->expr = hlsl_parse_expression(p);
    if (ast_type_is_object(stmt->expr->type, AST_OBJECT_UNRESOLVED))
        stmt->expr = stmt->expr->operand;
    hlsl_close(p, stmt->expr);
    hlsl_append_stmt(list, stmt);
    expect(p, TOKEN_SEMICOLON);
    stmt->range = range_from(p, stmt->loc);
}

static AstStmt *parse_for(Parser *p, const AstAttribute *attributes)
{
    AstStmt *loop = new_loop(p, attributes);
    bool has_own_scope = p->version >= HLSL_2021;
    uint32_t outer = has_own_scope ? hlsl_open_block(p) : 0;
    StmtList list = {0};
    expect(p, TOKEN_LEFT_PAREN);
    if (hlsl_at_declaration(p))
        hlsl_parse_declaration(p, NULL, &list, !has_own_scope);
    else
        parse_expression_statement(p, &list);

    Truth truth = TRUTH_ALWAYS;
    if (!at(p, TOKEN_SEMICOLON))
        loop->loop.condition = parse_condition(p, &truth);
    expect(p, TOKEN_SEMICOLON);
    if (!at(p, TOKEN_RIGHT_PAREN))
        loop->loop.step = hlsl_close(p, hlsl_parse_expression(p));
    expect(p, TOKEN_RIGHT_PAREN);
    parse_body_after_test(p, loop, truth);
    if (has_own_scope)
        hlsl_close_block(p, outer);
    loop->range = range_from(p, loop->loc);
    hlsl_append_stmt(&list, loop);
    return hlsl_new_block(p, loop->loc, &list);
}

static AstStmt *parse_jump(Parser *p, AstStmtKind kind)
{
    AstStmt *stmt = ast_stmt_new(p->unit, kind, (p->at++)->loc);
    Body *body = p->context.body;
    JumpTarget *target = body->target;
    if (kind == STMT_CONTINUE && !p->rules->has_c_switch && target && !target->is_loop)
        diag_error(p->env, stmt->loc, DIAG_JUMP,
                   "below shader model 6 'continue' cannot be used in a switch");
    while (kind == STMT_CONTINUE && target && !target->is_loop)
        target = target->outer;
    if (!target)
        diag_error(p->env, stmt->loc, DIAG_JUMP, "%s",
                   kind == STMT_BREAK ? "'break' must be inside a loop or switch"
                                      : "'continue' must be inside a loop");
    else if (kind == STMT_BREAK)
        target->has_break |= body->is_reachable;
    else
        target->has_continue |= body->is_reachable;
    body->is_reachable = false;
    expect(p, TOKEN_SEMICOLON);
    return stmt;
}

static AstStmt *parse_return(Parser *p)
{
    AstStmt *stmt = ast_stmt_new(p->unit, STMT_RETURN, (p->at++)->loc);
    Body *body = p->context.body;
    AstFunction *function = &body->function->ast;
    bool is_void = function->result->kind == AST_TYPE_VOID;
    if (!at(p, TOKEN_SEMICOLON)) {
        AstExpr *value = hlsl_parse_expression(p);
        if (is_void && !is_poison(value) && value->type->kind != AST_TYPE_VOID)
            diag_error(p->env, stmt->loc, DIAG_RETURN,
                       "the void function '%s' cannot return a value", text_of(p, function->name));
        else
            stmt->expr = hlsl_convert(p, value, function->result);
        if (ast_type_is_object(function->result, AST_OBJECT_RAY_QUERY) && !function->returned_query)
            function->returned_query = stmt->expr;
    } else if (!is_void && !ast_type_is_error(function->result)) {
        diag_error(p->env, stmt->loc, DIAG_RETURN, "'%s' must return a value",
                   text_of(p, function->name));
    }
    body->is_reachable = false;
    body->has_return = true;
    expect(p, TOKEN_SEMICOLON);
    return stmt;
}

// In a block for what its condition declares.
static AstStmt *parse_scoped(Parser *p, AstStmt *(*parse)(Parser *, const AstAttribute *),
                             const AstAttribute *attributes)
{
    uint32_t outer = hlsl_open_block(p);
    AstStmt *stmt = parse(p, attributes);
    hlsl_close_block(p, outer);
    return stmt;
}

// NULL if the statement starts with no keyword of its own.
static AstStmt *parse_keyword_statement(Parser *p, const AstAttribute *attributes)
{
    switch (keyword_of(p, p->at)) {
    case KEYWORD_IF:
        return p->rules->has_cpp_scopes ? parse_scoped(p, parse_if, attributes)
                                        : parse_if(p, attributes);
    case KEYWORD_FOR:
        return parse_for(p, attributes);
    case KEYWORD_WHILE:
        return p->rules->has_cpp_scopes ? parse_scoped(p, parse_while, attributes)
                                        : parse_while(p, attributes);
    case KEYWORD_DO:
        return parse_do(p, attributes);
    case KEYWORD_SWITCH:
        return parse_scoped(p, hlsl_parse_switch, attributes);
    case KEYWORD_BREAK:
        return parse_jump(p, STMT_BREAK);
    case KEYWORD_CONTINUE:
        return parse_jump(p, STMT_CONTINUE);
    case KEYWORD_RETURN:
        return parse_return(p);
    case KEYWORD_DISCARD: {
        AstStmt *stmt = ast_stmt_new(p->unit, STMT_DISCARD, (p->at++)->loc);
        expect(p, TOKEN_SEMICOLON);
        return stmt;
    }
    default:
        return NULL;
    }
}

static void parse_statement(Parser *p, StmtList *list)
{
    while (is_label(p, p->at))
        hlsl_append_stmt(list, hlsl_parse_inner_label(p));
    const AstAttribute *attributes =
        at(p, TOKEN_LEFT_BRACKET) ? hlsl_parse_attributes(p, NULL) : NULL;
    AstStmt *stmt = parse_keyword_statement(p, attributes);
    if (!stmt && p->extension.parse_statement && at(p, TOKEN_IDENTIFIER))
        stmt = p->extension.parse_statement(p);
    if (stmt) {
        stmt->range = range_from(p, stmt->loc);
        hlsl_append_stmt(list, stmt);
    } else if (hlsl_at_declaration(p)) {
        hlsl_parse_declaration(p, attributes, list, false);
    } else {
        if (attributes)
            hlsl_attach_statement_attributes(p, attributes);
        if (at(p, TOKEN_LEFT_BRACE))
            hlsl_append_stmt(list, hlsl_parse_substatement(p));
        else
            parse_expression_statement(p, list);
    }
}
