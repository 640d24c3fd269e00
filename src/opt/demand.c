// Nothing is needed until something needed uses it. That goes for structure too: a region is
// needed for what it holds, and then so are the exits to it, and the regions that those stand in.
#include "opt/demand.h"

// A pointer may be needed only to store through. A variable's stores matter once it is read.
enum {
    NEEDED = 1,
    CONTENTS_READ = 2,
    WHOLE = UINT16_MAX, // Every component, or all that a pointer points to.
};

typedef struct Node {
    IrRef region;    // The opener of the region that the instruction stands in.
    IrRef first;     // Of a region, its first exit; of a variable, its first store.
    IrRef next;      // Of those, the next.
    bool is_waiting; // It is in the work list.
} Node;

typedef struct Analysis {
    const IrFunction *fn;
    Demand *demand;
    Node *nodes;
    // One walk backwards reaches what is needed before it. The rest goes into the work list.
    IrRef position;
    Arena *arena;
    IrRefVec work;
    bool has_seen_globals;
    bool has_coherent_global;
} Analysis;

static NEVER_INLINE void revisit(Analysis *a, IrRef ref)
{
    if (!a->nodes[ref].is_waiting)
        VEC_PUSH(a->arena, &a->work, ref);
    a->nodes[ref].is_waiting = true;
}

static ALWAYS_INLINE void need(Analysis *a, IrRef ref, uint32_t mask)
{
    if (!ir_is_inst(ref))
        return;
    if (ref >= a->position && (mask & ~(uint32_t)a->demand[ref]))
        revisit(a, ref);
    a->demand[ref] |= mask;
}

static void need_list(Analysis *a, IrRef owner)
{
    for (IrRef ref = a->nodes[owner].first; ref; ref = a->nodes[ref].next)
        need(a, ref, NEEDED);
}

// What flows into a result or a loop's parameter.
static void need_incoming(Analysis *a, const IrInst *inst, uint32_t mask)
{
    IrRef region = inst->args[0];
    uint32_t index = ir_ref_index(inst->args[1]);
    if (region == IR_FUNCTION_REGION)
        return;
    need(a, region, NEEDED);
    if (inst->op == OP_PARAM)
        need(a, ir_inst(a->fn, region)->args[index], mask);
    IrOp carrier = inst->op == OP_PARAM ? OP_REPEAT : OP_EXIT;
    for (IrRef ref = a->nodes[region].first; ref; ref = a->nodes[ref].next) {
        if (ir_inst(a->fn, ref)->op == carrier)
            need(a, ir_inst(a->fn, ref)->args[index + 1], mask);
    }
}

static void need_stored(Analysis *a, IrRef value, IrRef mask)
{
    need(a, value, ir_ref_index(mask) ? ir_ref_index(mask) : WHOLE);
}

// Returns false if it needs all of every operand, or the same components as are needed of it.
static bool need_operands_in_part(Analysis *a, IrRef ref, const IrInst *inst)
{
    uint32_t mask = a->demand[ref];
    switch (inst->op) {
    case OP_VECTOR:
        for (uint32_t i = 0; i < inst->count / 2; i++) {
            IrLane lane = ir_vector_lane(inst, i);
            if (mask >> i & 1)
                need(a, lane.source, 1u << lane.component);
        }
        return true;
    case OP_EXTRACT:
        if (!ir_is_vector(ir_type_of(a->fn, inst->args[0])))
            return false;
        need(a, inst->args[0], 1u << ir_ref_index(inst->args[1]));
        return true;
    case OP_DIV:
    case OP_REM:
        // An unused component would become zero, which no integer may be divided by.
        if (ir_is_integer(inst->type))
            need(a, inst->args[1], WHOLE);
        break;
    case OP_PARAM:
    case OP_RESULT:
        need_incoming(a, inst, mask);
        return true;
    case OP_VARIABLE:
        if (mask & CONTENTS_READ)
            need_list(a, ref);
        return true;
    case OP_ACCESS:
        need(a, inst->args[0], mask);
        need(a, inst->args[1], WHOLE);
        return true;
    case OP_STORE:
        need(a, inst->args[0], NEEDED);
        need_stored(a, inst->args[1], inst->args[2]);
        return true;
    case OP_BUFFER_STORE:
        for (uint32_t i = 0; i < 3; i++)
            need(a, inst->args[i], WHOLE);
        need_stored(a, inst->args[3], inst->args[4]);
        return true;
    case OP_EXIT:
    case OP_REPEAT:
        return inst->args[0] != IR_FUNCTION_REGION;
    default:
        break;
    }
    if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS))
        need_list(a, ref);
    return inst->op == OP_LOOP;
}

static void add_to_list(Analysis *a, IrRef owner, IrRef ref)
{
    a->nodes[ref].next = a->nodes[owner].first;
    a->nodes[owner].first = ref;
}

// A loop with no way out is an effect of its own. REPEAT is last in a loop, so first in its list.
static bool never_ends(const Analysis *a, IrRef region)
{
    IrRef first = a->nodes[region].first;
    return ir_inst(a->fn, first)->op == OP_REPEAT && !a->nodes[first].next;
}

static bool has_coherent_global(const IrModule *module)
{
    for (uint32_t i = 0; i < module->globals.count; i++) {
        if (module->globals.items[i]->binding.is_coherent)
            return true;
    }
    return false;
}

// A loop around such a read may be waiting for another thread, which is an effect. Until a handle
// is resolved, it may be that of any resource.
static bool reads_coherent_memory(Analysis *a, const IrInst *inst)
{
    if (inst->op == OP_ADDRESS_LOAD)
        return ir_ref_index(inst->args[1]) & IR_ADDRESS_VOLATILE;
    bool reads_resource = inst->op == OP_LOAD
                              ? ir_space_of(ir_type_of(a->fn, inst->args[0])) == IR_SPACE_STORAGE
                              : inst->op == OP_BUFFER_LOAD || inst->op == OP_TEXEL_LOAD;
    if (!reads_resource || ir_effect(a->fn, inst) != IR_EFFECT_READ)
        return false;
    IrRef global = ir_root_global(a->fn, inst->args[0]);
    if (global)
        return ir_global(a->fn->module, global)->binding.is_coherent;
    if (!a->has_seen_globals)
        a->has_coherent_global = has_coherent_global(a->fn->module);
    a->has_seen_globals = true;
    return a->has_coherent_global;
}

static void link_and_find_roots(Analysis *a, DemandRoots roots)
{
    IrRef region = IR_NONE;
    uint32_t open_loops = 0;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(a->fn); ref++) {
        const IrInst *inst = ir_inst(a->fn, ref);
        a->nodes[ref].region = region;
        bool has_effect = ir_op_info[inst->op].effect == IR_EFFECT_WRITE;
        if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS)) {
            region = ref;
            open_loops += inst->op == OP_LOOP;
        } else if (inst->op == OP_END) {
            if (roots == DEMAND_FROM_EFFECTS && never_ends(a, region))
                need(a, region, NEEDED);
            open_loops -= ir_inst(a->fn, region)->op == OP_LOOP;
            region = a->nodes[region].region;
        } else if (inst->op == OP_EXIT || inst->op == OP_REPEAT) {
            add_to_list(a, inst->args[0], ref);
        } else if (inst->op == OP_STORE) {
            IrRef root = ir_pointer_root(a->fn, inst->args[0]);
            has_effect = ir_inst(a->fn, root)->op != OP_VARIABLE;
            if (!has_effect)
                add_to_list(a, root, ref);
        } else if (open_loops && ir_op_info[inst->op].effect == IR_EFFECT_READ) {
            has_effect = reads_coherent_memory(a, inst);
        }
        if (roots == DEMAND_FROM_EFFECTS ? has_effect : inst->op == OP_PRECISE)
            need(a, ref, WHOLE);
    }
    need(a, IR_FUNCTION_REGION, NEEDED);
}

static void need_operands(Analysis *a, IrRef ref)
{
    const IrInst *inst = ir_inst(a->fn, ref);
    need(a, a->nodes[ref].region, NEEDED);
    if (need_operands_in_part(a, ref, inst))
        return;
    uint32_t mask = ir_op_has_trait(inst->op, IR_TRAIT_PER_COMPONENT) ? a->demand[ref] : WHOLE;
    for (uint32_t i = 0; i < inst->count; i++)
        need(a, inst->args[i], mask);
}

Demand *opt_find_demand(const IrFunction *fn, DemandRoots roots, Arena *arena)
{
    uint32_t count = ir_inst_count(fn);
    Analysis a = {
        .fn = fn, .demand = ARENA_ARRAY(arena, Demand, count), .position = count, .arena = arena};
    ArenaMark mark = arena_mark(arena);
    a.nodes = ARENA_ARRAY(arena, Node, count);

    link_and_find_roots(&a, roots);
    while (a.work.count || a.position > IR_FUNCTION_REGION) {
        IrRef ref = a.work.count ? VEC_POP(&a.work) : --a.position;
        a.nodes[ref].is_waiting = false;
        if (a.demand[ref])
            need_operands(&a, ref);
    }
    arena_release(arena, mark);
    return a.demand;
}
