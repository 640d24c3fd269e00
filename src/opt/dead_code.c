// Removes dead instructions, components, results, loop parameters and regions.
//
// It edits in place and folds nothing, so that it cannot leave new dead code behind.
#include "ir/constant.h"
#include "opt/demand.h"
#include "opt/opt.h"

static IrInst *editable(IrFunction *fn, IrRef ref)
{
    return &fn->code.insts.items[ref];
}

// Loop parameters that never change, and the results that they alone kept from being known

typedef struct Forwarding {
    IrFunction *fn;
    IrRef *stands_for; // For a parameter or result that is known to equal an earlier value.
    IrRef *last_exit;  // For an opener; for an exit, the one before it to the same region.
    bool found_any;
} Forwarding;

static IrRef forwarded(const Forwarding *f, IrRef value)
{
    while (ir_is_inst(value) && f->stands_for[value])
        value = f->stands_for[value];
    return value;
}

static void forward_parameters(Forwarding *f, IrRef loop, const IrInst *last)
{
    const IrInst *opener = ir_inst(f->fn, loop);
    for (uint32_t i = 0; i < opener->count; i++) {
        IrRef parameter = loop + 1 + i;
        IrRef first = forwarded(f, opener->args[i]);
        IrRef next = last->op == OP_REPEAT ? forwarded(f, last->args[i + 1]) : first;
        if (next == parameter || next == first || ir_is_undefined(f->fn->module, next)) {
            f->stands_for[parameter] = first;
            f->found_any = true;
        }
    }
}

static void forward_result(Forwarding *f, IrRef result)
{
    IrRef region = ir_inst(f->fn, result)->args[0];
    uint32_t operand = ir_ref_index(ir_inst(f->fn, result)->args[1]) + 1;
    IrRef common = IR_NONE;
    for (IrRef exit = f->last_exit[region]; exit; exit = f->last_exit[exit]) {
        IrRef value = forwarded(f, ir_inst(f->fn, exit)->args[operand]);
        if ((common && value != common) || (ir_is_inst(value) && value > region))
            return;
        common = value;
    }
    f->stands_for[result] = common;
}

static void forward_invariants(IrFunction *fn, Arena *arena)
{
    uint32_t count = ir_inst_count(fn);
    Forwarding f = {fn, ARENA_ARRAY(arena, IrRef, count), ARENA_ARRAY(arena, IrRef, count), false};
    for (IrRef ref = IR_FUNCTION_REGION; ref < count; ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_EXIT) {
            f.last_exit[ref] = f.last_exit[inst->args[0]];
            f.last_exit[inst->args[0]] = ref;
        } else if (inst->op == OP_END && ir_inst(fn, inst->args[0])->op == OP_LOOP) {
            forward_parameters(&f, inst->args[0], ir_inst(fn, ref - 1));
        } else if (inst->op == OP_RESULT && f.found_any) {
            forward_result(&f, ref);
        }
    }
    for (IrRef ref = IR_FUNCTION_REGION; ref < count && f.found_any; ref++) {
        IrInst *inst = editable(fn, ref);
        for (uint32_t i = 0; i < inst->count; i++)
            ir_editable_args(inst)[i] = forwarded(&f, inst->args[i]);
    }
}

// Closing up the gaps

typedef struct Sweep {
    IrFunction *fn;
    const Demand *demand;
    IrRef *end_of; // For an opener.
    IrRef *map;
    uint32_t next_index; // Of a parameter or result.
} Sweep;

// Drops the operands from `first` on whose receivers, which follow `before`, are dead.
static void drop_dead_values(const Sweep *s, IrInst *inst, uint32_t first, IrRef before)
{
    uint32_t count = inst->count;
    inst->count = first;
    for (uint32_t i = first; i < count; i++) {
        if (s->demand[before + 1 + i - first])
            ir_editable_args(inst)[inst->count++] = inst->args[i];
    }
}

static void drop_dead_lanes(const Sweep *s, IrInst *vector, Demand demand)
{
    uint32_t width = vector->count / 2;
    for (uint32_t i = 0; i < width; i++) {
        if (demand >> i & 1)
            continue;
        ir_editable_args(vector)[i] = ir_undefined(s->fn->module, ir_scalar_of(vector->type));
        ir_editable_args(vector)[width + i] = ir_literal(0);
    }
}

static void trim(Sweep *s, IrRef ref, IrInst *inst)
{
    switch (inst->op) {
    case OP_VECTOR:
        drop_dead_lanes(s, inst, s->demand[ref]);
        break;
    case OP_LOOP:
        drop_dead_values(s, inst, 0, ref);
        s->next_index = 0;
        break;
    case OP_REPEAT:
        drop_dead_values(s, inst, 1, inst->args[0]);
        break;
    case OP_EXIT:
        if (inst->args[0] != IR_FUNCTION_REGION)
            drop_dead_values(s, inst, 1, s->end_of[inst->args[0]]);
        break;
    case OP_END:
        s->next_index = 0;
        break;
    case OP_PARAM:
    case OP_RESULT:
        ir_editable_args(inst)[1] = ir_literal(s->next_index++);
        break;
    default:
        break;
    }
}

// Dead regions are skipped whole, so the markers that the sweep meets are all needed.
static bool is_kept(const Sweep *s, IrRef ref, const IrInst *inst)
{
    return s->demand[ref] || inst->op == OP_ELSE || inst->op == OP_CASE || inst->op == OP_END ||
           inst->op == OP_UNREACHABLE ||
           (inst->op == OP_PARAM && inst->args[0] == IR_FUNCTION_REGION);
}

static void renumber_operands(IrInst *inst, const IrRef *map)
{
    IrRef *args = ir_editable_args(inst);
    for (size_t i = 0, count = inst->count; i < count; i++) {
        if (ir_ref_kind(args[i]) == IR_REF_INSTRUCTION)
            args[i] = map[args[i]];
    }
}

static void sweep(IrFunction *fn, const Demand *demand, Arena *arena)
{
    uint32_t count = ir_inst_count(fn);
    IrRef *map = ARENA_ARRAY(arena, IrRef, count);
    Sweep s = {fn, demand, ir_find_ends(fn, arena), map, 0};

    fn->ops = (IrOpSet){0};
    uint32_t kept = IR_FUNCTION_REGION;
    for (IrRef ref = IR_FUNCTION_REGION; ref < count; ref++) {
        IrInst *inst = editable(fn, ref);
        if (!is_kept(&s, ref, inst)) {
            ref = s.end_of[ref] ? s.end_of[ref] : ref;
            continue;
        }
        trim(&s, ref, inst);
        ir_op_set_add(&fn->ops, inst->op);
        map[ref] = kept;
        if (kept != ref) {
            renumber_operands(inst, map);
            *editable(fn, kept) = *inst;
        }
        kept++;
    }
    fn->code.insts.count = kept;
    fn->has_no_dead_code = true;
}

void opt_dead_code(IrFunction *fn)
{
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    if (ir_has_op(fn, OP_LOOP)) {
        forward_invariants(fn, scratch);
        arena_release(scratch, mark);
    }
    sweep(fn, opt_find_demand(fn, DEMAND_FROM_EFFECTS, scratch), scratch);
    arena_release(scratch, mark);
}
