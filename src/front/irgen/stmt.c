// Generates statements as regions.
//
//   loop { if (!condition) exit loop; block { body }; step; repeat }
//
// `break` exits the loop and `continue` the block.
#include "front/irgen/generator.h"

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
    if (initializer && irgen_is_ray_query(variable->type) && (initializer->flags & EXPR_IS_PLACE)) {
        Place query;
        irgen_place(e, initializer, &query);
        irgen_bind_place(e, variable, &query);
        return;
    }
    IrRef value = initializer ? irgen_value(e, initializer) : IR_NONE;
    e->b->loc = variable->loc;
    const Place *hoisted = e->locals[variable->index];
    if (!hoisted)
        irgen_bind_value(e, variable, value);
    else if (value != IR_NONE)
        place_store(e, hoisted, value);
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
    if (limit < 0)
        return 0;
    return (uint32_t)(limit < most ? limit : most);
}

static void loop_statement(Emitter *e, const AstStmt *stmt)
{
    const AstAttribute *attributes = stmt->loop.attributes;
    JumpTargets outer = e->jumps;
    // [unroll(n)] ends the loop after n trips, so a parameter of the loop counts them.
    uint32_t limit = unroll_limit(attributes);
    IrRef trips = ir_const_u32(e->gen->module, 0);
    IrRegion loop = ir_loop(e->b, &trips, limit != 0, control_flags(attributes), limit);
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
    if (limit != 0) {
        trips = ir_binary_const(e->b, OP_ADD, ir_loop_parameter(e->b, loop, 0), 1);
        exit_if(e, ir_binary_const(e->b, OP_GE, trips, limit), loop);
    }
    ir_repeat(e->b, &trips, limit != 0);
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
        else if (stmt->kind == STMT_DECLARE && stmt->variable->storage == AST_STORAGE_LOCAL)
            irgen_bind_value(e, stmt->variable, IR_NONE);
    }
}

// The code of a case that another falls into follows a block around the switch, which both exit:
//
//   block { block B { switch { case 1: first; exit B   case 2: exit B } }  second }
typedef struct SwitchCase {
    const AstCase *source;
    bool is_fallen_into;
    IrRegion block;
} SwitchCase;

typedef struct Switch {
    SwitchCase *cases;
    uint32_t count;
    bool falls_through;
} Switch;

static Switch collect_cases(Emitter *e, const AstStmt *stmt)
{
    Switch result = {0};
    for (const AstCase *source = stmt->selection.cases; source; source = source->next)
        result.count++;
    result.cases = ARENA_ARRAY(e->gen->env->arena, SwitchCase, result.count);
    SwitchCase *next = result.cases;
    bool falls = false;
    for (const AstCase *source = stmt->selection.cases; source; source = source->next) {
        *next++ = (SwitchCase){.source = source, .is_fallen_into = falls};
        result.falls_through |= falls;
        falls = !list_always_jumps(source->first);
        hoist_declarations(e, source->first);
    }
    return result;
}

static void case_code(Emitter *e, const Switch *all, uint32_t position)
{
    statement_list(e, all->cases[position].source->first);
    bool falls = position + 1 < all->count && all->cases[position + 1].is_fallen_into;
    ir_exit(e->b, falls ? all->cases[position + 1].block : e->jumps.on_break, NULL, 0);
}

static void case_arm(Emitter *e, const Switch *all, uint32_t position, IrType selector_type)
{
    const SwitchCase *arm = &all->cases[position];
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    uint32_t count = arm->source->is_default ? 0 : arm->source->labels.count;
    for (uint32_t i = 0; i < count; i++)
        irgen_push(e, ir_const_int(e->gen->module, selector_type, arm->source->labels.items[i]));
    e->b->loc = arm->source->loc;
    ir_case(e->b, count ? operands->items + first : NULL, count);
    operands->count = first;
    if (arm->is_fallen_into)
        ir_exit(e->b, arm->block, NULL, 0);
    else
        case_code(e, all, position);
}

static void case_arms(Emitter *e, const Switch *all, IrType selector_type)
{
    uint32_t default_position = all->count;
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->cases[i].source->is_default)
            default_position = i;
        else
            case_arm(e, all, i, selector_type);
    }
    if (default_position < all->count) {
        case_arm(e, all, default_position, selector_type);
    } else {
        ir_case(e->b, NULL, 0);
        ir_exit(e->b, e->jumps.on_break, NULL, 0);
    }
}

static void switch_statement(Emitter *e, const AstStmt *stmt)
{
    IrRef selector = irgen_value(e, stmt->selection.selector);
    if (ir_value_type(e->b, selector) == IR_BOOL)
        selector = ir_convert(e->b, selector, IR_I32);
    Switch all = collect_cases(e, stmt);
    JumpTargets outer = e->jumps;
    e->b->loc = stmt->loc;
    if (all.falls_through)
        e->jumps.on_break = ir_block(e->b, 0);
    for (uint32_t i = all.count; i-- > 0;) {
        if (all.cases[i].is_fallen_into)
            all.cases[i].block = ir_block(e->b, 0);
    }

    IrRegion region = ir_switch(e->b, selector, control_flags(stmt->selection.attributes));
    if (!all.falls_through)
        e->jumps.on_break = region;
    case_arms(e, &all, ir_value_type(e->b, selector));
    ir_end(e->b);

    for (uint32_t i = 0; i < all.count; i++) {
        if (all.cases[i].is_fallen_into) {
            ir_end(e->b);
            case_code(e, &all, i);
        }
    }
    if (all.falls_through)
        ir_end(e->b);
    e->jumps = outer;
}

static void return_statement(Emitter *e, const AstStmt *stmt)
{
    IrRef value = stmt->expr ? irgen_value(e, stmt->expr) : IR_NONE;
    e->b->loc = stmt->loc;
    if (value == IR_NONE || e->function->result->kind == AST_TYPE_VOID)
        value = irgen_undefined(e, e->function->result);
    else if (e->function->qualifiers & AST_PRECISE)
        value = irgen_mark_precise(e, value);
    ir_exit(e->b, e->jumps.on_return, &value, value != IR_NONE);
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
        irgen_effects(e, stmt->expr);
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
