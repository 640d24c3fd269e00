// Replaces a branch by both of its arms and a select for each result.
#include "ir/rewrite.h"
#include "opt/opt.h"

enum {
    TEXTURE_COST = 16,
    TRANSCENDENTAL_COST = 2
};

typedef struct Branch {
    IrRef opener;
    uint32_t cost;
    bool must_stay;
    bool has_derivative;
    bool has_lookup; // It reads memory at an address that the condition may be there to check.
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

static bool is_lookup(const IrInst *inst)
{
    switch (inst->op) {
    case OP_ACCESS:
        return !ir_is_constant(inst->args[1]) ||
               ir_space_of(inst->type) == IR_SPACE_READ_ONLY_STORAGE;
    case OP_RAW_POINTER:
    case OP_TEXEL_LOAD:
    case OP_EXTRACT_AT:
    case OP_INSERT_AT:
        return true;
    case OP_DIV:
    case OP_REM: // Not memory, but some targets leave division by zero undefined.
        return ir_is_integer(inst->type) && !ir_is_constant(inst->args[1]);
    default:
        return false;
    }
}

static uint32_t cost_of(const IrInst *inst)
{
    if (ir_op_info[inst->op].operand_count == IR_SLOT_COUNT)
        return TEXTURE_COST;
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
        return;
    }
    // A descriptor that is not bound must not be touched, and an index may be checked for that.
    bool picks_descriptor = inst->op == OP_HANDLE && ir_is_inst(inst->args[1]);
    branch->must_stay |= picks_descriptor || (effect > IR_EFFECT_QUAD && inst->op != OP_DISCARD);
    branch->has_derivative |= effect == IR_EFFECT_QUAD;
    branch->has_lookup |= is_lookup(inst);
    branch->cost += cost_of(inst);
}

// A derivative is undefined where the pixels of a quad take different arms. Shaders written for fxc
// count on it to flatten such branches.
static bool should_flatten(const IrFunction *fn, const Branch *branch, const FlattenRules *rules)
{
    const IrInst *opener = ir_inst(fn, branch->opener);
    if (opener->op != OP_IF || branch->must_stay ||
        (branch->has_lookup && !rules->lookups_are_safe))
        return false;
    if (rules->flattens_all || (opener->flags & IR_FLAG_FLATTEN))
        return true;
    if (opener->flags & IR_FLAG_BRANCH)
        return false;
    return branch->cost <= rules->budget || (branch->has_derivative && rules->protects_derivatives);
}

static const bool *choose(const IrFunction *fn, const FlattenRules *rules, Arena *arena)
{
    bool *is_flattened = ARENA_ARRAY(arena, bool, ir_inst_count(fn));
    VEC(Branch) open = {0};
    VEC_PUSH(arena, &open, (Branch){.opener = IR_FUNCTION_REGION});
    for (IrRef ref = IR_FUNCTION_REGION + 1; ref < ir_inst_count(fn) - 1; ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS)) {
            VEC_PUSH(arena, &open, (Branch){.opener = ref});
        } else if (inst->op == OP_END) {
            const Branch inner = VEC_POP(&open);
            Branch *outer = &VEC_LAST(&open);
            is_flattened[inner.opener] = should_flatten(fn, &inner, rules);
            outer->must_stay |= !is_flattened[inner.opener];
            outer->has_derivative |= inner.has_derivative;
            outer->has_lookup |= inner.has_lookup;
            outer->cost += inner.cost + 1;
        } else if (open.count > 1) {
            weigh(fn, inst, &VEC_LAST(&open));
        }
    }
    return is_flattened;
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

void opt_flatten(IrFunction *fn, const FlattenRules *rules)
{
    Flattener f = {.arena = fn->module->env->scratch};
    f.b = ir_rewrite_begin(&f.rw, fn);
    f.is_flattened = choose(&f.rw.old, rules, f.arena);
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
