// Replaces a branch by both of its arms and a select for each result. Unless the branch has
// [flatten], no read of memory leaves it: the condition may be what makes that read safe.
#include "ir/rewrite.h"
#include "opt/opt.h"

enum {
    TRANSCENDENTAL_COST = 2
};

typedef struct Branch {
    IrRef opener;
    uint32_t cost;
    bool must_stay;
    bool needs_all_lanes; // It has a derivative or a barrier.
    bool has_lookup; // It reads from an address or a descriptor that the condition may be checking.
    bool may_trap;
} Branch;

typedef struct Flattened {
    IrRef condition;
    IrRef path; // Whether the current arm would have run; computed when first needed.
    bool is_in_else;
    uint32_t first_value;
} Flattened;

typedef struct Flattener {
    IrRewrite rw;
    IrBuilder *b;
    Arena *arena;
    const bool *is_flattened;
    VEC(Flattened) open;
    IrRefVec values; // Those of the `then` arms that are open.
} Flattener;

static bool is_lookup(const IrFunction *fn, const IrInst *inst)
{
    switch (inst->op) {
    case OP_ACCESS:
        return !ir_is_constant(inst->args[1]);
    case OP_LOAD:
        return ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_READ_ONLY_STORAGE;
    case OP_HANDLE: // What is done with it may be a sample, a read or a question about its size.
        return ir_is_inst(inst->args[1]);
    case OP_EXTRACT_AT:
    case OP_INSERT_AT:
        return true;
    case OP_BUFFER_POINTER:
        return false;
    default:
        return inst->count > 0 &&
               ir_type_kind(fn->module, ir_type_of(fn, inst->args[0])) == IR_TYPE_RESOURCE;
    }
}

static bool may_trap(const IrFunction *fn, const IrInst *inst)
{
    return (inst->op == OP_DIV || inst->op == OP_REM) && ir_is_integer(inst->type) &&
           !ir_is_constant(inst->args[1]) && !ir_promises(fn->module, IR_PROMISE_DIVISION);
}

static uint32_t cost_of(const IrInst *inst)
{
    if (inst->op == OP_SPIRV_VALUE)
        return TRANSCENDENTAL_COST;
    if (ir_op_info[inst->op].scalars == 0)
        return inst->op == OP_SELECT || inst->op == OP_CONVERT;
    return ir_op_info[inst->op].scalars == IR_FLOATS ? TRANSCENDENTAL_COST : 1;
}

static void weigh(const IrFunction *fn, const IrInst *inst, Branch *branch)
{
    IrEffect effect = ir_effect(fn, inst);
    if (effect == IR_EFFECT_CONTROL) {
        bool leaves = ir_op_has_trait(inst->op, IR_TRAIT_TERMINATES) &&
                      (inst->op != OP_EXIT || inst->args[0] != branch->opener);
        branch->must_stay |= leaves;
        // Not every type of inline SPIR-V can be selected.
        for (uint32_t i = 1; inst->op == OP_EXIT && i < inst->count; i++)
            branch->must_stay |= ir_is_spirv_type(fn->module, ir_type_of(fn, inst->args[i]));
        return;
    }
    // A barrier that some threads would miss is an error there, unless it can leave its branch.
    bool may_leave = inst->op == OP_DISCARD ||
                     (inst->op == OP_BARRIER && fn->module->meaning.refuses_divergent_barriers);
    branch->must_stay |= effect > IR_EFFECT_QUAD && !may_leave;
    branch->needs_all_lanes |= effect == IR_EFFECT_QUAD || inst->op == OP_BARRIER;
    branch->has_lookup |= is_lookup(fn, inst);
    branch->may_trap |= may_trap(fn, inst);
    branch->cost += cost_of(inst);
}

static bool should_flatten(const IrFunction *fn, const Branch *branch, uint32_t budget)
{
    const IrInst *opener = ir_inst(fn, branch->opener);
    if (opener->op != OP_IF || branch->must_stay || branch->may_trap)
        return false;
    if (opener->flags & IR_FLAG_FLATTEN)
        return true;
    if ((opener->flags & IR_FLAG_BRANCH) || branch->has_lookup)
        return false;
    return branch->cost <= budget || branch->needs_all_lanes;
}

// Returns NULL if every branch stays.
static const bool *choose(const IrFunction *fn, uint32_t budget, Arena *arena)
{
    bool *is_flattened = ARENA_ARRAY(arena, bool, ir_inst_count(fn));
    bool flattens_any = false;
    VEC(Branch) open = {0};
    VEC_PUSH(arena, &open, (Branch){.opener = IR_FUNCTION_REGION});
    for (IrRef ref = IR_FUNCTION_REGION + 1; ref < ir_inst_count(fn) - 1; ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS)) {
            VEC_PUSH(arena, &open, (Branch){.opener = ref});
        } else if (inst->op == OP_END) {
            const Branch inner = VEC_POP(&open);
            Branch *outer = &VEC_LAST(&open);
            is_flattened[inner.opener] = should_flatten(fn, &inner, budget);
            flattens_any |= is_flattened[inner.opener];
            outer->must_stay |= !is_flattened[inner.opener];
            outer->needs_all_lanes |= inner.needs_all_lanes;
            outer->has_lookup |= inner.has_lookup;
            outer->cost += inner.cost + 1;
        } else if (open.count > 1 && !VEC_LAST(&open).must_stay) {
            weigh(fn, inst, &VEC_LAST(&open));
        }
    }
    return flattens_any ? is_flattened : NULL;
}

static IrRef current_path(Flattener *f)
{
    IrRef path = ir_const_bool(f->b->module, true);
    for (uint32_t i = 0; i < f->open.count; i++) {
        Flattened *branch = &f->open.items[i];
        if (!branch->path) {
            IrRef taken =
                branch->is_in_else ? ir_unary(f->b, OP_NOT, branch->condition) : branch->condition;
            branch->path = ir_binary(f->b, OP_AND, path, taken);
        }
        path = branch->path;
    }
    return path;
}

// At the second exit, reads on after the results.
static void leave_arm(Flattener *f, const IrInst *exit)
{
    Flattened *branch = &VEC_LAST(&f->open);
    IrReader *reader = &f->rw.reader;
    reader->position++;
    if (!branch->is_in_else) {
        for (uint32_t i = 1; i < exit->count; i++)
            VEC_PUSH(f->arena, &f->values, exit->args[i]);
        branch->is_in_else = true;
        branch->path = IR_NONE;
        return;
    }
    for (uint32_t i = 1; i < exit->count; i++) {
        IrRef if_true = f->values.items[branch->first_value + i - 1];
        IrRef choice = ir_select(f->b, branch->condition, if_true, exit->args[i]);
        reader->map[++reader->position] = choice;
        ir_name(f->b, choice, ir_inst(reader->source, reader->position)->name);
    }
    f->values.count = branch->first_value;
    f->open.count--;
}

static void flatten(IrFunction *fn, const bool *is_flattened)
{
    Flattener f = {.arena = fn->module->env->scratch, .is_flattened = is_flattened};
    f.b = ir_rewrite_begin(&f.rw, fn);
    for (IrInst in; ir_rewrite_next(&f.rw, &in);) {
        if (f.is_flattened[ir_rewrite_position(&f.rw)]) {
            Flattened branch = {.condition = in.args[0], .first_value = f.values.count};
            VEC_PUSH(f.arena, &f.open, branch);
        } else if (f.open.count && in.op == OP_EXIT) {
            leave_arm(&f, &in);
        } else if (f.open.count && in.op == OP_DISCARD) {
            ir_unary(f.b, OP_DISCARD, ir_binary(f.b, OP_AND, current_path(&f), in.args[0]));
        } else {
            ir_rewrite_keep(&f.rw);
        }
    }
    ir_rewrite_end(&f.rw);
}

bool opt_flatten(IrFunction *fn, uint32_t budget)
{
    if (!ir_has_op(fn, OP_IF))
        return false;
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    const bool *is_flattened = choose(fn, budget, scratch);
    if (is_flattened)
        flatten(fn, is_flattened);
    arena_release(scratch, mark);
    return is_flattened != NULL;
}
