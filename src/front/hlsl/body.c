// Checks the bodies of functions: at once, at the end of their struct, or when they are first used.
#include "front/hlsl/parser.h"

static void declare_parameters(Parser *p, const AstFunction *function)
{
    for (uint32_t i = function->has_this; i < function->parameter_count; i++) {
        AstVariable *parameter = function->parameters[i];
        parameter->type = hlsl_require_complete(p, parameter->type, parameter->loc);
        if (parameter->name)
            hlsl_declare(p, SYMBOL_VARIABLE, parameter->name, parameter->loc)->variable = parameter;
    }
}

AstVariable *hlsl_new_temporary(Parser *p, SourceLoc loc, const AstType *type)
{
    Body *body = p->context.body;
    AstStmt *stmt = ast_stmt_new(p->unit, STMT_DECLARE, loc);
    stmt->variable = ast_variable_new(p->unit, ATOM_NONE, loc, type, AST_STORAGE_LOCAL);
    stmt->variable->index = body->function->ast.variable_count++;
    hlsl_append_stmt(&body->temporaries, stmt);
    return stmt->variable;
}

// A twin without an initializer makes the storage, and the declaration itself then only stores.
void hlsl_hoist_local(Parser *p, const AstVariable *local)
{
    AstStmt *stmt = ast_stmt_new(p->unit, STMT_DECLARE, local->loc);
    stmt->variable = arena_copy(p->arena, local, sizeof(*local));
    stmt->variable->initializer = NULL;
    hlsl_append_stmt(&p->context.body->temporaries, stmt);
}

// fxc judges this only after inlining, so irgen leaves a mark for the optimiser.
static void check_end(Parser *p, const Body *body)
{
    const AstFunction *function = &body->function->ast;
    bool is_deferred = p->rules->checks_flow_after_inlining ||
                       (p->rules->checks_returns_after_inlining && body->has_return);
    if (is_deferred || !body->is_reachable || body->has_syntax_error ||
        function->result->kind == AST_TYPE_VOID || ast_type_is_error(function->result))
        return;
    diag_error(p->env, function->end_loc, DIAG_RETURN,
               body->has_return ? "not all paths through '%s' return a value"
                                : "'%s' must return a value",
               text_of(p, function->name));
}

// The cursor is at the opening brace, and the scope is the function's.
static void parse_body(Parser *p, Function *function)
{
    Body body = {.function = function, .first_local = p->locals.count, .is_reachable = true};
    Context outer = p->context;
    p->context.body = &body;
    p->context.buffer = NULL;
    p->context.in_block = true;
    p->context.inner_locals = p->locals.count;
    p->context.block_start = p->locals.count;
    function->state = BODY_CHECKED;

    AstFunction *ast = &function->ast;
    if (ast->result->kind != AST_TYPE_VOID)
        ast->result = hlsl_require_complete(p, ast->result, ast->loc);
    declare_parameters(p, ast);
    StmtList list = {0};
    ast->body = ast_stmt_new(p->unit, STMT_BLOCK, p->at->loc);
    ast->end_loc = hlsl_parse_statements(p, &list);
    ast->body->range = range_from(p, ast->body->loc);
    ast->range.last = ast->body->range.last;
    if (list.first)
        hlsl_append_stmt(&body.temporaries, list.first);
    ast->body->first = body.temporaries.first;
    check_end(p, &body);
    hlsl_close_block(p, outer.block_start);
    p->context = outer;
}

static void replay_body(Parser *p, Function *function, uint32_t visible_locals)
{
    Replay replay = hlsl_begin_replay(p, function->body, function->scope);
    p->context.visible_locals = visible_locals;
    p->context.last_visible = function->body_sequence;
    p->context.in_template = function->is_checked_when_used;
    parse_body(p, function);
    hlsl_end_replay(p, &replay);
}

void hlsl_check_body(Parser *p, Function *function)
{
    replay_body(p, function, p->locals.count);
}

void hlsl_meet_body(Parser *p, Function *function)
{
    bool in_function = p->context.body != NULL;
    bool is_lazy = function->is_checked_when_used || p->language->skip_unreachable_bodies;
    if (p->open_records && (!is_lazy || in_function)) {
        VEC_PUSH(p->arena, &p->methods, function);
        hlsl_skip_brackets(p);
    } else if (is_lazy) {
        if (!hlsl_record_scope(function->scope))
            function->body_sequence = p->sequence;
        hlsl_skip_brackets(p);
    } else {
        Scope *outer = p->context.scope;
        p->context.scope = function->scope;
        parse_body(p, function);
        p->context.scope = outer;
    }
    function->ast.range = range_from(p, function->ast.range.first);
}

void hlsl_check_methods(Parser *p, uint32_t first)
{
    uint32_t end = p->methods.count;
    for (uint32_t i = first; i < end; i++)
        replay_body(p, p->methods.items[i], p->context.visible_locals);
    p->methods.count = first;
}

static void request_body(Parser *p, Function *function, SourceLoc loc)
{
    if (function->state != BODY_UNCHECKED)
        return;
    const Body *user = p->context.body;
    function->state = BODY_QUEUED;
    function->first_use = loc;
    if (function->is_checked_when_used)
        function->instance_depth = user ? user->function->instance_depth + 1 : 1;
    VEC_PUSH(p->arena, &p->queue, function);
}

void hlsl_need_function(Parser *p, Function *function, SourceLoc loc)
{
    if (function->ast.result->record)
        hlsl_complete_instance(p, function->ast.result, loc);
    if (!function->ast.body)
        request_body(p, function, loc);
}

void hlsl_note_call(Parser *p, Function *callee, SourceLoc loc)
{
    if (p->context.in_state && !p->context.state)
        return;
    if (p->context.is_unevaluated) {
        hlsl_complete_instance(p, callee->ast.result, loc);
        return;
    }
    hlsl_need_function(p, callee, loc);
    Body *body = p->context.body;
    CallSiteVec *calls = body ? &body->function->calls : &p->outside_calls;
    VEC_PUSH(p->arena, calls, (CallSite){callee, loc});
    p->runtime_reads++;
}

void hlsl_check_queued_bodies(Parser *p)
{
    hlsl_define_outside_members(p);
    for (uint32_t i = 0; i < p->queue.count; i++) {
        Function *function = p->queue.items[i];
        if (!function->body && function->ast.has_this &&
            is_interface(function->ast.parameters[0]->type))
            hlsl_implement_method(p, function);
        if (!function->body)
            hlsl_find_definition(p, function);
        if (!function->body || function->state == BODY_CHECKED)
            continue;
        if (function->instance_depth > p->options->limits.template_depth)
            hlsl_too_many_instances(p, function->first_use);
        uint32_t errors = diag_error_count(p->env);
        hlsl_check_body(p, function);
        if (function->is_checked_when_used && diag_error_count(p->env) != errors)
            diag_note(p->env, function->first_use, "in the instance of '%s' that is used here",
                      text_of(p, function->ast.name));
        hlsl_define_outside_members(p);
    }
    p->queue.count = 0;
}
