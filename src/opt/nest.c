// Turns early exits into nesting, where that needs no flag:
//
//     block B {                          if (c) {
//         if (c) { exit B(x) }               exit(x)
//         rest                 becomes   } else {
//         exit B(y)                          rest; exit(y)
//     }                                  }
//
// A region is a tail of B if nothing but the exit from B follows it. Leaving a tail is leaving B,
// so a return from a loop or a switch at the end of a function becomes a break.
#include "ir/rewrite.h"
#include "opt/opt.h"

// Longer runs of early exits stay flat, since targets limit how deep code may nest.
enum {
    MAX_EXITS = 16,
    MAX_DEPTH = 24
};

typedef struct Frame {
    IrRef opener;
    IrRef goal;          // What the end of this region's arms leaves, if that has early exits.
    IrRegion region;     // The innermost region of the builder.
    uint32_t moved_into; // The `else` arms that have taken over the rest of the current arm.
    bool is_tail;
    bool takes_rest; // It is an `if` whose `else` arm will take over.
    IrRef outer_map; // For a tail: what the goal mapped to before.
} Frame;

typedef struct RegionFacts {
    uint32_t exit_count;
    bool has_early_exit;
    IrRef goal;      // While it is an open tail.
    IrRef last_exit; // The terminator after a tail.
} RegionFacts;

typedef struct Nester {
    IrRewrite rw;
    IrBuilder *b;
    Arena *arena;
    const IrFunction *fn; // The old function.
    const IrRef *links;
    RegionFacts *facts;
    VEC(Frame) frames;
    IrRefVec values;
    IrRefVec next_values;
} Nester;

// Returns whether any exit leaves more than its own arm, to anything but a loop.
static bool count_exits(const IrFunction *fn, RegionFacts *facts)
{
    bool found_any = false;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op != OP_EXIT)
            continue;
        IrRef target = inst->args[0];
        facts[target].exit_count++;
        if (ir_inst(fn, ref + 1)->args[0] != target && ir_inst(fn, target)->op != OP_LOOP) {
            facts[target].has_early_exit = true;
            found_any = true;
        }
    }
    return found_any;
}

static IrRef goal_of(const Nester *n, IrRef region)
{
    return n->facts[region].goal ? n->facts[region].goal : region;
}

static bool leaves_for(const Nester *n, IrRef terminator, IrRef goal)
{
    const IrInst *inst = ir_inst(n->fn, terminator);
    return inst->op == OP_UNREACHABLE || (inst->op == OP_EXIT && goal_of(n, inst->args[0]) == goal);
}

// The last instruction of the region, with its results.
static IrRef last_of_region(const Nester *n, IrRef opener)
{
    IrRef end = ir_region_end(n->fn, n->links, opener);
    return end + ir_count_following(n->fn, end, OP_RESULT);
}

static bool can_take_rest(const Nester *n, IrRef branch, const Frame *outer)
{
    if (ir_inst(n->fn, branch)->op != OP_IF || n->facts[branch].exit_count != 1)
        return false;
    IrRef else_marker = n->links[branch];
    const IrInst *else_terminator = ir_inst(n->fn, n->links[else_marker] - 1);
    return n->facts[outer->goal].exit_count <= MAX_EXITS && outer->region < MAX_DEPTH &&
           leaves_for(n, else_marker - 1, outer->goal) && else_terminator->op == OP_EXIT &&
           else_terminator->args[0] == branch;
}

static void open_region(Nester *n, IrOp op)
{
    IrRef opener = ir_rewrite_position(&n->rw);
    IrRef *map = n->rw.reader.map;
    const Frame outer = VEC_LAST(&n->frames);
    ir_rewrite_keep(&n->rw);
    Frame frame = {.opener = opener, .region = ir_ref_index(map[opener])};

    IrRef next = last_of_region(n, opener) + 1;
    if (outer.goal && leaves_for(n, next, outer.goal)) {
        frame.is_tail = true;
        frame.goal = op == OP_LOOP ? IR_NONE : outer.goal;
        frame.outer_map = map[outer.goal];
        n->facts[opener].goal = outer.goal;
        n->facts[opener].last_exit = next;
        if (op == OP_LOOP || op == OP_SWITCH)
            map[outer.goal] = map[opener];
    } else if (outer.goal && can_take_rest(n, opener, &outer)) {
        frame.takes_rest = true;
        frame.goal = outer.goal;
    } else if (n->facts[opener].has_early_exit) {
        frame.goal = opener;
    }
    VEC_PUSH(n->arena, &n->frames, frame);
}

// Ends the innermost region, and leaves the one around it with the same values.
static void end_and_pass_on(Nester *n, IrRegion outer)
{
    ir_end(n->b);
    n->values.count = 0;
    for (uint32_t i = 0; i < ir_result_count(n->b); i++)
        VEC_PUSH(n->arena, &n->values, ir_result(n->b, i, IR_VOID));
    ir_exit(n->b, outer, n->values.items, n->values.count);
}

static void close_moved_arms(Nester *n)
{
    Frame *frame = &VEC_LAST(&n->frames);
    for (; frame->moved_into; frame->moved_into--)
        end_and_pass_on(n, --frame->region);
}

static void close_region(Nester *n)
{
    close_moved_arms(n);
    const Frame frame = VEC_POP(&n->frames);
    if (frame.is_tail)
        n->rw.reader.map[n->facts[frame.opener].goal] = frame.outer_map;
    if (frame.is_tail || frame.takes_rest)
        end_and_pass_on(n, frame.region - 1);
    else
        ir_rewrite_keep(&n->rw);
}

// Stays in the `else` arm, and reads on after the `if`.
static void take_rest(Nester *n, const IrInst *exit)
{
    const Frame frame = VEC_POP(&n->frames);
    IrReader *reader = &n->rw.reader;
    reader->position++;
    for (uint32_t i = 1; i < exit->count; i++)
        reader->map[++reader->position] = exit->args[i];
    VEC_LAST(&n->frames).moved_into += frame.moved_into + 1;
    VEC_LAST(&n->frames).region = frame.region;
}

// Replaces the values of an exit from a tail by those that its goal then receives.
static void translate_values(Nester *n, IrRef target)
{
    while (n->facts[target].goal) {
        const IrInst *exit = ir_inst(n->fn, n->facts[target].last_exit);
        n->next_values.count = 0;
        for (uint32_t i = 1; i < exit->count; i++) {
            const IrInst *source = ir_inst(n->fn, exit->args[i]);
            IrRef value = source->op == OP_RESULT && source->args[0] == target
                              ? n->values.items[ir_ref_index(source->args[1])]
                              : ir_reader_map(&n->rw.reader, exit->args[i]);
            VEC_PUSH(n->arena, &n->next_values, value);
        }
        IrRefVec translated = n->next_values;
        n->next_values = n->values;
        n->values = translated;
        target = exit->args[0];
    }
}

static void leave(Nester *n, const IrInst *in)
{
    IrRef target = ir_inst(n->fn, ir_rewrite_position(&n->rw))->args[0];
    const Frame *frame = &VEC_LAST(&n->frames);
    if (frame->takes_rest && target == frame->opener) {
        take_rest(n, in);
        return;
    }
    n->values.count = 0;
    for (uint32_t i = 1; i < in->count; i++)
        VEC_PUSH(n->arena, &n->values, in->args[i]);
    translate_values(n, target);
    IrRef goal = goal_of(n, target);
    IrRegion region = goal == frame->goal ? frame->region : ir_ref_index(n->rw.reader.map[goal]);
    ir_exit(n->b, region, n->values.items, n->values.count);
}

static void nest(Nester *n, IrFunction *fn)
{
    n->b = ir_rewrite_begin(&n->rw, fn);
    n->fn = &n->rw.old;
    n->links = ir_link_regions(n->fn, n->arena);
    VEC_PUSH(n->arena, &n->frames,
             (Frame){.opener = IR_FUNCTION_REGION, .goal = IR_FUNCTION_REGION});
    for (IrInst in; ir_rewrite_next(&n->rw, &in);) {
        if (ir_op_has_trait(in.op, IR_TRAIT_OPENS)) {
            open_region(n, in.op);
        } else if (in.op == OP_EXIT) {
            leave(n, &in);
        } else if (in.op == OP_END) {
            close_region(n);
        } else {
            if (in.op == OP_ELSE || in.op == OP_CASE)
                close_moved_arms(n);
            ir_rewrite_keep(&n->rw);
        }
    }
    close_moved_arms(n);
    ir_rewrite_end(&n->rw);
}

bool opt_nest(IrFunction *fn)
{
    if (!ir_has_regions(fn))
        return false;
    Nester n = {.arena = fn->module->env->scratch};
    ArenaMark mark = arena_mark(n.arena);
    n.facts = ARENA_ARRAY(n.arena, RegionFacts, ir_inst_count(fn));
    bool has_early_exits = count_exits(fn, n.facts);
    if (has_early_exits)
        nest(&n, fn);
    arena_release(n.arena, mark);
    return has_early_exits;
}
