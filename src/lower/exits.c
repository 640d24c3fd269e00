// Leaves only breaks, continues and returns.
//
// Nesting removes most early exits. A block that remains becomes a loop that runs once. An exit
// that has to cross other loops or switches sets a flag, which is tested after each of them. The
// flags and the values that go with them start as variables, and are promoted at the end.
#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/opt.h"

typedef struct Crossing {
    IrRef target;
    struct Crossing *next;
} Crossing;

typedef struct Region {
    IrRef end;
    bool is_continue;
    bool is_far_target;  // An exit to it crosses a region that has to be broken out of.
    Crossing *crossings; // The targets of the exits that cross it.
    IrRef flag;
    IrRef *carriers; // A variable for each result.
} Region;

typedef struct ExitLowering {
    IrRewrite rw;
    IrBuilder *b;
    Arena *arena;
    const IrFunction *fn; // As it was.
    const ExitRules *rules;
    const IrRef *parents;
    Region *regions;
    IrRefVec values;
} ExitLowering;

// Whether the loop's last block is followed by nothing but straight code and REPEAT.
static IrRef find_continue_block(const IrFunction *fn, IrRef loop_end)
{
    IrRef ref = loop_end - 1;
    if (ir_inst(fn, ref)->op != OP_REPEAT)
        return IR_NONE;
    for (ref--; ir_inst(fn, ref)->op != OP_END; ref--) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_LOOP || ir_op_info[inst->op].effect == IR_EFFECT_WRITE)
            return IR_NONE; // An effect may need branches of its own.
    }
    IrRef opener = ir_inst(fn, ref)->args[0];
    return ir_inst(fn, opener)->op == OP_BLOCK ? opener : IR_NONE;
}

static Region *describe_regions(const IrFunction *fn, const ExitRules *rules, Arena *arena)
{
    Region *regions = ARENA_ARRAY(arena, Region, ir_inst_count(fn));
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op != OP_END)
            continue;
        regions[inst->args[0]].end = ref;
        if (rules->has_continue_block && ir_inst(fn, inst->args[0])->op == OP_LOOP)
            regions[find_continue_block(fn, ref)].is_continue = true;
    }
    return regions;
}

// The first region from `region` outwards that an exit to `target` must break out of.
static IrRef next_stop(const ExitLowering *e, IrRef region, IrRef target)
{
    if (target == IR_FUNCTION_REGION)
        return target;
    for (; region != target; region = e->parents[region]) {
        IrOp op = ir_inst(e->fn, region)->op;
        bool continues_through = op == OP_SWITCH && e->regions[target].is_continue;
        if (op != OP_IF && !e->regions[region].is_continue && !continues_through)
            break;
    }
    return region;
}

static bool add_crossing(ExitLowering *e, IrRef region, IrRef target)
{
    Crossing **list = &e->regions[region].crossings;
    for (const Crossing *crossing = *list; crossing; crossing = crossing->next) {
        if (crossing->target == target)
            return false;
    }
    Crossing *crossing = ARENA_NEW(e->arena, Crossing);
    *crossing = (Crossing){target, *list};
    *list = crossing;
    return true;
}

static bool find_crossings(ExitLowering *e)
{
    bool found_any = false;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(e->fn); ref++) {
        if (ir_inst(e->fn, ref)->op != OP_EXIT)
            continue;
        IrRef target = ir_inst(e->fn, ref)->args[0];
        IrRef stop = next_stop(e, e->parents[ref], target);
        while (stop != target && add_crossing(e, stop, target)) {
            e->regions[target].is_far_target = true;
            found_any = true;
            stop = next_stop(e, e->parents[stop], target);
        }
    }
    return found_any;
}

static uint32_t result_count(const ExitLowering *e, IrRef region)
{
    return ir_count_following(e->fn, e->regions[region].end, OP_RESULT);
}

static IrType result_type(const ExitLowering *e, IrRef region, uint32_t index)
{
    return ir_inst(e->fn, e->regions[region].end + 1 + index)->type;
}

static void declare_carriers(ExitLowering *e, IrRef opener)
{
    Region *region = &e->regions[opener];
    region->flag = ir_variable(e->b, IR_BOOL, ATOM_NONE);
    ir_store(e->b, region->flag, ir_const_bool(e->b->module, false));
    uint32_t count = result_count(e, opener);
    region->carriers = ARENA_ARRAY(e->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        region->carriers[i] = ir_variable(e->b, result_type(e, opener, i), ATOM_NONE);
}

// Goes as far towards `target` as one jump can.
static void break_out(ExitLowering *e, IrRef stop, IrRef target)
{
    e->values.count = 0;
    uint32_t count = result_count(e, stop);
    for (uint32_t i = 0; i < count; i++) {
        IrRef value = stop == target ? ir_load(e->b, e->regions[target].carriers[i])
                                     : ir_undefined(e->b->module, result_type(e, stop, i));
        VEC_PUSH(e->arena, &e->values, value);
    }
    ir_exit(e->b, ir_ref_index(e->rw.reader.map[stop]), e->values.items, count);
}

static void lower_exit(ExitLowering *e, const IrInst *in)
{
    IrRef position = ir_rewrite_position(&e->rw);
    IrRef target = ir_inst(e->fn, position)->args[0];
    IrRef stop = next_stop(e, e->parents[position], target);
    if (stop == target) {
        ir_rewrite_keep(&e->rw);
        return;
    }
    ir_store(e->b, e->regions[target].flag, ir_const_bool(e->b->module, true));
    for (uint32_t i = 1; i < in->count; i++)
        ir_store(e->b, e->regions[target].carriers[i - 1], in->args[i]);
    break_out(e, stop, target);
}

static void end_region(ExitLowering *e, IrRef opener)
{
    IrReader *reader = &e->rw.reader;
    ir_rewrite_keep(&e->rw);
    // The branches that follow would take the place of these results.
    uint32_t count = result_count(e, opener);
    for (uint32_t i = 0; i < count; i++) {
        ir_reader_next(reader);
        ir_reader_keep(reader);
    }
    const Region *region = &e->regions[opener];
    for (const Crossing *crossing = region->crossings; crossing; crossing = crossing->next) {
        ir_if(e->b, ir_load(e->b, e->regions[crossing->target].flag), 0);
        break_out(e, next_stop(e, e->parents[opener], crossing->target), crossing->target);
        ir_end(e->b);
    }
}

static void add_flags(ExitLowering *e, IrFunction *fn)
{
    e->b = ir_rewrite_begin(&e->rw, fn);
    e->fn = &e->rw.old;
    for (IrInst in; ir_rewrite_next(&e->rw, &in);) {
        IrRef position = ir_rewrite_position(&e->rw);
        if (e->regions[position].is_far_target)
            declare_carriers(e, position);
        if (in.op == OP_EXIT)
            lower_exit(e, &in);
        else if (in.op == OP_END)
            end_region(e, ir_inst(e->fn, position)->args[0]);
        else
            ir_rewrite_keep(&e->rw);
    }
    ir_rewrite_end(&e->rw);
}

// Makes every return an exit from one block.
static void enclose_body(IrFunction *fn)
{
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    rw.reader.map[IR_FUNCTION_REGION] = ir_literal(ir_block(b, 0));
    while (ir_reader_next(&rw.reader))
        ir_rewrite_keep(&rw);
    ir_end(b);
    ir_rewrite_end(&rw);
}

static void name_blocks(IrFunction *fn, const ExitRules *rules, Arena *arena)
{
    const Region *regions = describe_regions(fn, rules, arena);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        IrInst *inst = &fn->code.insts.items[ref];
        if (inst->op != OP_BLOCK)
            continue;
        inst->flags = regions[ref].is_continue ? IR_FLAG_CONTINUE : 0;
        inst->op = regions[ref].is_continue ? OP_BLOCK : OP_LOOP;
        ir_op_set_add(&fn->ops, inst->op);
    }
}

void lower_exits(IrFunction *fn, const ExitRules *rules)
{
    if (!ir_has_regions(fn))
        return;
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    bool has_changed = opt_nest(fn);
    if (!rules->has_early_return) {
        enclose_body(fn);
        has_changed = true;
    }
    // Folding may take a loop's last block away, which can leave new crossings.
    for (;;) {
        if (has_changed)
            opt_dead_code(fn);
        ExitLowering e = {.arena = scratch, .fn = fn, .rules = rules};
        e.parents = ir_find_parents(fn, scratch);
        e.regions = describe_regions(fn, rules, scratch);
        has_changed = find_crossings(&e);
        if (!has_changed)
            break;
        add_flags(&e, fn);
        opt_promote(fn);
    }
    if (ir_has_op(fn, OP_BLOCK))
        name_blocks(fn, rules, scratch);
    arena_release(scratch, mark);
}
