// Finds the streams that a stage reads and writes. It walks the code in text order, entering calls
// and ignoring conditions: a stream is read if it is loaded before any store to it.
#include "front/sdsl/mixer.h"

typedef enum StepKind {
    STEP_STATEMENTS, // One, and those after it.
    STEP_CASES,
    STEP_LOAD,
    STEP_STORE,
    STEP_CALL,
    STEP_RETURN,
} StepKind;

typedef struct Step {
    StepKind kind;
    uint32_t copied_at; // What a return restores.
    const void *node;
} Step;

typedef enum Visit {
    VISIT_ACTIVE = 1,
    VISIT_DONE,
} Visit;

typedef struct Walk {
    Mixer *m;
    Usage *usage;
    VEC(Step) steps;
    VEC(const Method *) callers;
    uint32_t copied_at; // When an active function last copied all streams, or 0.
} Walk;

StreamUse *sdsl_stream_use(Mixer *m, Usage *usage, const MixStream *stream)
{
    while (usage->streams.count <= stream->index)
        VEC_PUSH(m->arena, &usage->streams, (StreamUse){0});
    return &usage->streams.items[stream->index];
}

// Steps run in the opposite order to that in which they are pushed.
static void push(Walk *walk, StepKind kind, const void *node)
{
    if (node)
        VEC_PUSH(walk->m->arena, &walk->steps, (Step){kind, walk->copied_at, node});
}

static void touch(Walk *walk, const MixStream *stream, StepKind kind, uint32_t value_time)
{
    StreamUse *use = sdsl_stream_use(walk->m, walk->usage, stream);
    use->is_touched = true;
    if (kind == STEP_STORE && !use->written_at)
        use->written_at = ++walk->usage->clock;
    else if (kind == STEP_LOAD && (!use->written_at || use->written_at > value_time))
        use->is_read = true;
}

static void visit_member(Walk *walk, const AstExpr *expr, StepKind kind)
{
    const MixStream *stream =
        map_get_pointer(&walk->m->whole.streams_by_field, (uintptr_t)expr->member.field);
    // An element of an array is an input vertex. Any other value is a copy, made a while ago.
    uint32_t value_time = walk->copied_at ? walk->copied_at : UINT32_MAX;
    if (stream)
        touch(walk, stream, kind, expr->member.base->kind == EXPR_INDEX ? 0 : value_time);
    push(walk, kind, expr->member.base);
}

static void visit_call(Walk *walk, const AstExpr *expr)
{
    for (uint32_t i = expr->list.count; i--;) {
        if (expr->list.operands[i]->kind == EXPR_OUT_ARGUMENT)
            push(walk, STEP_STORE, expr->list.operands[i]->operand);
    }
    if (expr->kind == EXPR_CALL)
        push(walk, STEP_CALL, expr);
    for (uint32_t i = expr->list.count; i--;)
        push(walk, STEP_LOAD, expr->list.operands[i]);
}

static void visit_expression(Walk *walk, const AstExpr *expr, StepKind kind)
{
    const MixStream *stream;
    switch ((AstExprKind)expr->kind) {
    case EXPR_VARIABLE:
        stream = map_get_pointer(&walk->m->streams_by_variable, (uintptr_t)expr->variable);
        if (stream)
            touch(walk, stream, kind, UINT32_MAX);
        break;
    case EXPR_MEMBER:
        visit_member(walk, expr, kind);
        break;
    case EXPR_SWIZZLE:
        push(walk, kind, expr->swizzle.base);
        break;
    case EXPR_INDEX:
    case EXPR_BINARY:
    case EXPR_LOGICAL:
    case EXPR_COMMA:
        push(walk, STEP_LOAD, expr->right);
        push(walk, kind, expr->left);
        break;
    case EXPR_SUBSCRIPT:
        push(walk, STEP_LOAD, expr->subscript.index);
        push(walk, STEP_LOAD, expr->subscript.level);
        push(walk, STEP_LOAD, expr->subscript.object);
        break;
    case EXPR_OUT_ARGUMENT:
        push(walk, STEP_LOAD, expr->op == AST_DIRECTION_OUT ? NULL : expr->operand);
        break;
    case EXPR_CONTENTS:
    case EXPR_HEAP_ENTRY:
    case EXPR_CONVERT:
    case EXPR_UNARY:
        push(walk, kind, expr->operand);
        break;
    case EXPR_SELECT:
    case EXPR_CONDITIONAL:
        push(walk, STEP_LOAD, expr->choice.if_false);
        push(walk, STEP_LOAD, expr->choice.if_true);
        push(walk, STEP_LOAD, expr->choice.condition);
        break;
    case EXPR_ASSIGN:
    case EXPR_COMPOUND_ASSIGN:
    case EXPR_POSTFIX:
        push(walk, STEP_STORE, expr->left);
        push(walk, STEP_LOAD, expr->kind == EXPR_ASSIGN ? NULL : expr->left);
        push(walk, STEP_LOAD, expr->right);
        break;
    case EXPR_CONSTRUCT:
    case EXPR_FLATTEN:
    case EXPR_CALL:
    case EXPR_BUILTIN:
        visit_call(walk, expr);
        break;
    default:
        break;
    }
}

static void visit_statement(Walk *walk, const AstStmt *stmt)
{
    push(walk, STEP_STATEMENTS, stmt->next);
    switch (stmt->kind) {
    case STMT_BLOCK:
        push(walk, STEP_STATEMENTS, stmt->first);
        break;
    case STMT_EXPR:
    case STMT_RETURN:
        push(walk, STEP_LOAD, stmt->expr);
        break;
    case STMT_DECLARE:
        push(walk, STEP_LOAD, stmt->variable->initializer);
        break;
    case STMT_IF:
        push(walk, STEP_STATEMENTS, stmt->branch.if_false);
        push(walk, STEP_STATEMENTS, stmt->branch.if_true);
        push(walk, STEP_LOAD, stmt->branch.condition);
        break;
    case STMT_LOOP:
        push(walk, STEP_LOAD, stmt->loop.tests_after_body ? stmt->loop.condition : stmt->loop.step);
        push(walk, STEP_STATEMENTS, stmt->loop.body);
        push(walk, STEP_LOAD, stmt->loop.tests_after_body ? NULL : stmt->loop.condition);
        break;
    case STMT_SWITCH:
        push(walk, STEP_CASES, stmt->selection.cases);
        push(walk, STEP_LOAD, stmt->selection.selector);
        break;
    default:
        break;
    }
}

static void enter(Walk *walk, const AstFunction *function, SourceLoc loc)
{
    Mixer *m = walk->m;
    const Method *method = map_get_pointer(&m->methods, function->index);
    if (!method) {
        if (m->whole.load && function == &function_in(m->whole.load)->ast)
            walk->copied_at = ++walk->usage->clock;
        return;
    }
    const Mixin *caller = (walk->callers.count ? VEC_LAST(&walk->callers) : method)->mixin;
    const char *name = atom_text(m->env, function->name);
    Visit visit = map_get(&walk->usage->visited, function->index);
    if (visit == VISIT_ACTIVE)
        sdsl_error(m, caller, loc, "'%s' calls itself, but shaders cannot be recursive", name);
    else if (!function->body)
        sdsl_error(m, caller, loc, "'%s' is abstract in %s, and nothing overrides it; it is called",
                   name, sdsl_describe(m, method->mixin));
    if (visit || !function->body)
        return;
    map_put(m->arena, &walk->usage->visited, function->index, VISIT_ACTIVE);
    VEC_PUSH(m->arena, &walk->callers, method);
    push(walk, STEP_RETURN, function);
    push(walk, STEP_STATEMENTS, function->body);
}

void sdsl_find_usage(Mixer *m, const Function *function, Usage *usage)
{
    Walk walk = {.m = m, .usage = usage};
    enter(&walk, &function->ast, function->ast.loc);
    while (walk.steps.count) {
        Step step = VEC_POP(&walk.steps);
        const AstExpr *expr = step.node;
        const AstCase *arm = step.node;
        switch (step.kind) {
        case STEP_STATEMENTS:
            visit_statement(&walk, step.node);
            break;
        case STEP_CASES:
            push(&walk, STEP_CASES, arm->next);
            push(&walk, STEP_STATEMENTS, arm->first);
            break;
        case STEP_CALL:
            enter(&walk, expr->list.function, expr->loc);
            break;
        case STEP_RETURN:
            map_put(m->arena, &usage->visited, ((const AstFunction *)step.node)->index, VISIT_DONE);
            walk.callers.count--;
            walk.copied_at = step.copied_at;
            break;
        default:
            visit_expression(&walk, expr, step.kind);
            break;
        }
    }
}
