// Generates statements as regions.
//
//   loop { if (!condition) exit loop; block { body }; step; repeat }
//
// `break` exits the loop and `continue` the block.
#include "front/irgen/generator.h"
#include "front/irgen/inline_spirv.h"

enum {
    MAX_NESTED_ARMS = 8
};

static void statement_list(Emitter *e, const AstStmt *stmt)
{
    for (; stmt && e->b->is_reachable; stmt = stmt->next)
        irgen_statement(e, stmt);
}

static void declaration(Emitter *e, const AstVariable *variable)
{
    if (variable->storage != AST_STORAGE_LOCAL) {
        irgen_static_declaration(e, variable);
        return;
    }
    const AstExpr *initializer = variable->initializer;
    if (irgen_is_query_variable(e->gen, variable->type)) {
        irgen_declare_query(e, variable);
        return;
    }
    if (variable->decorations->attributes)
        irgen_read_requirements(e->gen, variable->decorations->attributes);
    if (variable->decorations->attributes && irgen_has_own_storage(variable)) {
        Place place = place_of_pointer(irgen_own_storage(e->gen, variable), variable->type);
        irgen_bind_place(e, variable, &place);
    }
    // The initializer may be among the code that assigns to the variable.
    if (variable->is_written && !e->locals[variable->index] && !irgen_stream_of(variable->type))
        irgen_bind_value(e, variable, IR_NONE);
    IrRef value = initializer ? irgen_value(e, initializer) : IR_NONE;
    e->b->loc = variable->loc;
    irgen_trace_variable(e, variable, value);
    const Place *bound = e->locals[variable->index];
    if (!bound)
        irgen_bind_value(e, variable, value);
    else if (value != IR_NONE)
        place_store(e, bound, value);
    if (!initializer)
        irgen_allocate_queries(e, e->locals[variable->index]);
}

static uint32_t control_flags(const AstAttribute *attribute)
{
    uint32_t flags = 0;
    for (; attribute; attribute = attribute->next) {
        switch (attribute->kind) {
        case AST_ATTRIBUTE_FLATTEN:
            flags |= IR_FLAG_FLATTEN;
            break;
        case AST_ATTRIBUTE_BRANCH:
        case AST_ATTRIBUTE_FORCE_CASE:
        case AST_ATTRIBUTE_CALL:
            flags |= IR_FLAG_BRANCH;
            break;
        case AST_ATTRIBUTE_LOOP:
        case AST_ATTRIBUTE_FAST_OPT:
            flags |= IR_FLAG_KEEP_LOOP;
            break;
        case AST_ATTRIBUTE_UNROLL:
            flags |= IR_FLAG_UNROLL;
            break;
        default:
            break;
        }
    }
    return flags;
}

// Leaves the region open, at the end of its first arm.
static void begin_if(Emitter *e, const AstStmt *stmt)
{
    IrRef condition = irgen_value(e, stmt->branch.condition);
    e->b->loc = stmt->loc;
    ir_if(e->b, condition, control_flags(stmt->branch.attributes));
    irgen_statement(e, stmt->branch.if_true);
}

static bool is_long_chain(const AstStmt *stmt)
{
    uint32_t count = 0;
    for (; stmt && stmt->kind == STMT_IF && count <= MAX_NESTED_ARMS; stmt = stmt->branch.if_false)
        count++;
    return count > MAX_NESTED_ARMS;
}

// The arms stand side by side in a block, and each exits it.
static void flat_if_chain(Emitter *e, const AstStmt *stmt)
{
    IrRegion chain = ir_block(e->b, 0);
    for (; stmt && stmt->kind == STMT_IF && e->b->is_reachable; stmt = stmt->branch.if_false) {
        begin_if(e, stmt);
        ir_exit(e->b, chain, NULL, 0);
        ir_end(e->b);
    }
    irgen_statement(e, stmt);
    ir_end(e->b);
}

static void nested_if_chain(Emitter *e, const AstStmt *stmt)
{
    uint32_t open_count = 0;
    for (; stmt && stmt->kind == STMT_IF && e->b->is_reachable; stmt = stmt->branch.if_false) {
        begin_if(e, stmt);
        open_count++;
        if (stmt->branch.if_false)
            ir_else(e->b);
    }
    irgen_statement(e, stmt);
    for (; open_count > 0; open_count--)
        ir_end(e->b);
}

static void exit_if(Emitter *e, IrRef condition, IrRegion loop)
{
    ir_if(e->b, condition, 0);
    ir_exit(e->b, loop, NULL, 0);
    ir_end(e->b);
}

static void loop_test(Emitter *e, const AstExpr *condition, IrRegion loop)
{
    if (condition)
        exit_if(e, ir_unary(e->b, OP_NOT, irgen_value(e, condition)), loop);
}

static uint32_t unroll_limit(const AstAttribute *attributes)
{
    const AstAttribute *unroll = ast_find_attribute(attributes, AST_ATTRIBUTE_UNROLL);
    int64_t limit = unroll && unroll->argument_count > 0 ? unroll->arguments[0].integer : 0;
    int64_t most = (1 << ATOM_BITS) - 1;
    return (uint32_t)(limit < most ? limit : most);
}

// [unroll(n)] ends the loop after n trips, unless n is 0. IR_NONE if nothing does.
static IrRef trip_limit(Emitter *e, const AstAttribute *attributes)
{
    const AstAttribute *unroll = ast_find_attribute(attributes, AST_ATTRIBUTE_UNROLL);
    if (!unroll || unroll->argument_count == 0 || !e->gen->rules->unroll_count_ends_loop)
        return IR_NONE;
    const AstAttributeArgument *count = &unroll->arguments[0];
    if (count->integer != 0)
        return ir_const_u32(e->gen->module, (uint32_t)count->integer);
    return ir_convert(e->b, irgen_value(e, count->expr), IR_U32);
}

static void loop_statement(Emitter *e, const AstStmt *stmt)
{
    const AstAttribute *attributes = stmt->loop.attributes;
    JumpTargets outer = e->jumps;
    IrRef limit = trip_limit(e, attributes);
    bool counts_trips = limit != IR_NONE;
    IrRef trips = ir_const_u32(e->gen->module, 0);
    e->b->loc = stmt->loc;
    // The instances of a template share a place.
    Map *counts = &e->gen->module->unroll_counts;
    uint32_t count = unroll_limit(attributes);
    SourceLoc place = source_unnumbered(e->gen->env, stmt->loc);
    if (count > map_get(counts, place))
        map_put(e->gen->env->arena, counts, place, count);
    IrRegion loop = ir_loop(e->b, &trips, counts_trips, control_flags(attributes));
    if (!stmt->loop.tests_after_body)
        loop_test(e, stmt->loop.condition, loop);

    e->jumps.on_break = loop;
    e->jumps.on_continue = ir_block(e->b, 0);
    irgen_statement(e, stmt->loop.body);
    ir_end(e->b);
    e->jumps = outer;

    if (stmt->loop.step)
        irgen_effects(e, stmt->loop.step);
    if (stmt->loop.tests_after_body)
        loop_test(e, stmt->loop.condition, loop);
    e->b->loc = stmt->loc;
    if (counts_trips) {
        IrRef before = ir_loop_parameter(e->b, loop, 0);
        trips = ir_binary_const(e->b, OP_ADD, before, 1);
        // The first trip of a `do` loop is not counted.
        IrRef is_last = ir_binary(e->b, OP_EQ, stmt->loop.tests_after_body ? before : trips, limit);
        exit_if(e, ir_binary(e->b, OP_AND, is_last, ir_binary_const(e->b, OP_NE, limit, 0)), loop);
    }
    ir_repeat(e->b, &trips, counts_trips);
    ir_end(e->b);
}

static bool list_always_jumps(const AstStmt *stmt);

// False where in doubt.
static bool always_jumps(const AstStmt *stmt)
{
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.if_false) {
        if (!always_jumps(stmt->branch.if_true))
            return false;
    }
    if (!stmt)
        return false;
    if (stmt->kind == STMT_BLOCK)
        return list_always_jumps(stmt->first);
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_RETURN;
}

static bool list_always_jumps(const AstStmt *stmt)
{
    while (stmt && !always_jumps(stmt))
        stmt = stmt->next;
    return stmt != NULL;
}

// A variable that one case declares can be used by the later ones, so it goes before the switch.
static void hoist_declarations(Emitter *e, const AstStmt *stmt)
{
    for (; stmt; stmt = stmt->next) {
        if (stmt->kind == STMT_BLOCK)
            hoist_declarations(e, stmt->first);
        else if (stmt->kind == STMT_DECLARE && stmt->variable->storage == AST_STORAGE_LOCAL &&
                 !e->locals[stmt->variable->index])
            irgen_bind_value(e, stmt->variable, IR_NONE);
    }
}

// Cases that fall into each other share one arm, where each but the last tests whether control
// has reached it:
//
//   case 1, 2, 3: if (x == 1) first; if (x == 1 || x == 2) second; third
typedef struct CaseRun {
    const AstCase *first;
    const AstCase *end;
    bool has_default;
} CaseRun;

static CaseRun run_from(const AstCase *first)
{
    CaseRun run = {.first = first, .end = first};
    for (bool falls = true; falls && run.end; run.end = run.end->next) {
        run.has_default |= run.end->is_default;
        falls = !list_always_jumps(run.end->first);
    }
    return run;
}

// Pushes the labels of the cases from `next` to before `end`, and gives where they start.
static uint32_t push_labels(Emitter *e, const AstCase *next, const AstCase *end, IrRef selector)
{
    uint32_t first = e->gen->operands.count;
    IrType type = ir_value_type(e->b, selector);
    for (; next != end; next = next->next) {
        for (uint32_t i = 0; i < next->labels.count; i++)
            irgen_push(e, ir_const_int(e->gen->module, type, next->labels.items[i]));
    }
    return first;
}

static IrRef matches_label(Emitter *e, const AstCase *next, const AstCase *end, IrRef selector)
{
    IrRefVec *labels = &e->gen->operands;
    IrRef matches = ir_const_bool(e->gen->module, false);
    uint32_t first = push_labels(e, next, end, selector);
    for (uint32_t i = first; i < labels->count; i++)
        matches =
            ir_binary(e->b, OP_OR, matches, ir_binary(e->b, OP_EQ, selector, labels->items[i]));
    labels->count = first;
    return matches;
}

static void case_arm(Emitter *e, CaseRun run, IrRef selector)
{
    IrRefVec *labels = &e->gen->operands;
    uint32_t first = push_labels(e, run.first, run.has_default ? run.first : run.end, selector);
    e->b->loc = run.first->loc;
    ir_case(e->b, labels->count > first ? labels->items + first : NULL, labels->count - first);
    labels->count = first;

    IrRef is_reached = ir_const_bool(e->gen->module, false);
    const AstCase *source = run.first;
    for (; source->next != run.end; source = source->next) {
        e->b->loc = source->loc;
        if (source->is_default)
            is_reached = ir_unary(e->b, OP_NOT, matches_label(e, source->next, run.end, selector));
        else
            is_reached = ir_binary(e->b, OP_OR, is_reached,
                                   matches_label(e, source, source->next, selector));
        ir_if(e->b, is_reached, 0);
        statement_list(e, source->first);
        ir_end(e->b);
    }
    statement_list(e, source->first);
}

static void switch_statement(Emitter *e, const AstStmt *stmt)
{
    IrRef selector = irgen_value(e, stmt->selection.selector);
    if (ir_value_type(e->b, selector) == IR_BOOL)
        selector = ir_convert(e->b, selector, IR_I32);
    for (const AstCase *source = stmt->selection.cases; source; source = source->next)
        hoist_declarations(e, source->first);

    JumpTargets outer = e->jumps;
    e->b->loc = stmt->loc;
    e->jumps.on_break = ir_switch(e->b, selector, control_flags(stmt->selection.attributes));
    CaseRun last = {0};
    for (const AstCase *next = stmt->selection.cases; next;) {
        CaseRun run = run_from(next);
        next = run.end;
        if (run.has_default)
            last = run;
        else
            case_arm(e, run, selector);
    }
    if (last.first)
        case_arm(e, last, selector);
    ir_end(e->b);
    e->jumps = outer;
}

static void return_statement(Emitter *e, const AstStmt *stmt)
{
    if (stmt->expr && irgen_is_query_variable(e->gen, stmt->expr->type)) {
        irgen_return_query(e, stmt->expr);
        ir_exit(e->b, e->jumps.on_return, NULL, 0);
        return;
    }
    IrRef value = stmt->expr ? irgen_value(e, stmt->expr) : IR_NONE;
    e->b->loc = stmt->loc;
    if (value == IR_NONE || e->function->result->kind == AST_TYPE_VOID)
        value = irgen_undefined(e, e->function->result);
    else if (e->function->qualifiers & AST_PRECISE)
        value = irgen_mark_precise(e, value);
    ir_exit(e->b, e->jumps.on_return, &value, value != IR_NONE);
}

static void expression_statement(Emitter *e, const AstExpr *expr)
{
    Place unused;
    if (!irgen_is_query_variable(e->gen, expr->type))
        irgen_effects(e, expr);
    else if (!irgen_assign_query(e, expr))
        irgen_place(e, expr, &unused);
}

void irgen_statement(Emitter *e, const AstStmt *stmt)
{
    if (!stmt || !e->b->is_reachable)
        return;
    e->b->loc = stmt->loc;
    switch (stmt->kind) {
    case STMT_BLOCK:
        statement_list(e, stmt->first);
        break;
    case STMT_EXPR:
        expression_statement(e, stmt->expr);
        break;
    case STMT_DECLARE:
        declaration(e, stmt->variable);
        break;
    case STMT_IF:
        if (is_long_chain(stmt))
            flat_if_chain(e, stmt);
        else
            nested_if_chain(e, stmt);
        break;
    case STMT_LOOP:
        loop_statement(e, stmt);
        break;
    case STMT_SWITCH:
        switch_statement(e, stmt);
        break;
    case STMT_BREAK:
        ir_exit(e->b, e->jumps.on_break, NULL, 0);
        break;
    case STMT_CONTINUE:
        ir_exit(e->b, e->jumps.on_continue, NULL, 0);
        break;
    case STMT_RETURN:
        return_statement(e, stmt);
        break;
    case STMT_DISCARD:
        IR_EMIT(e->b, OP_DISCARD, IR_VOID, ir_const_bool(e->gen->module, true));
        break;
    }
}
