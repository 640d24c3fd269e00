// HLSL's discard demotes a pixel to a helper, which goes on so that its neighbours have
// derivatives. GLSL's kills it. These passes spell each kind on a target that has only the other.
#include "ir/pass.h"
#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/opt.h"

static void discard_and_return(IrBuilder *b, IrRef condition)
{
    ir_if(b, condition, 0);
    ir_unary(b, OP_DISCARD, ir_const_bool(b->module, true));
    ir_return(b, IR_NONE);
    ir_end(b);
}

void lower_terminations(IrFunction *fn)
{
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.op == OP_TERMINATE)
            discard_and_return(b, ir_const_bool(b->module, true));
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}

// A helper has no effects, so only a loop can tell that it goes on: by never ending.
void lower_discards_to_returns(IrFunction *fn)
{
    IrRef last_repeat = ir_inst_count(fn) - 1;
    while (last_repeat && ir_inst(fn, last_repeat)->op != OP_REPEAT)
        last_repeat--;
    if (!last_repeat)
        return;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.op == OP_DISCARD && ir_rewrite_position(&rw) < last_repeat)
            discard_and_return(b, in.args[0]);
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}

// Between the first discard and the last use of neighbours, a discard only sets a flag. The flag
// guards the effects there, and the pixel is killed where that stretch ends.

typedef struct Stretch {
    IrRef first;
    IrRef end; // The first instruction after it, which stands directly in the function.
} Stretch;

typedef struct Deferral {
    IrRewrite rw;
    IrBuilder *b;
    IrRef is_discarded; // A variable.
    // For a loop that a helper might never finish: one of its ways out.
    IrRef *helper_exits;
} Deferral;

static bool needs_neighbours(const IrInst *inst)
{
    return (ir_op_info[inst->op].effect == IR_EFFECT_QUAD && inst->op != OP_EVALUATE) ||
           ir_op_has_trait(inst->op, IR_TRAIT_READS_QUAD);
}

// Whether a helper must not run it: it writes memory, or takes part in a wave.
static bool excludes_helpers(const IrFunction *fn, const IrInst *inst)
{
    if (inst->op == OP_STORE)
        return ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_STORAGE;
    if (inst->op == OP_VARIABLE || inst->op == OP_DISCARD || needs_neighbours(inst))
        return false;
    IrEffect effect = ir_op_info[inst->op].effect;
    bool uses_own_query =
        inst->count > 0 && ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_FUNCTION;
    return effect == IR_EFFECT_WAVE || (effect == IR_EFFECT_WRITE && !uses_own_query);
}

// A loop counts as a whole, since what stands first in it also follows what stands last.
static Stretch find_stretch(const IrFunction *fn)
{
    Stretch stretch = {0};
    uint32_t depth = 0;
    IrRef outer_loop = IR_NONE;
    IrRef last_use = IR_NONE;
    bool is_pending = false;
    for (IrRef ref = IR_FUNCTION_REGION + 1; ref < ir_inst_count(fn) - 1; ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (is_pending && depth == 0 && inst->op != OP_RESULT) {
            stretch.end = ref;
            is_pending = false;
        }
        if (inst->op == OP_LOOP && !outer_loop)
            outer_loop = ref;
        if (inst->op == OP_DISCARD && !stretch.first)
            stretch.first = outer_loop ? outer_loop : ref;
        if (needs_neighbours(inst))
            last_use = ref;
        is_pending |= stretch.first && last_use > stretch.first && last_use >= stretch.end;
        depth += ir_op_has_trait(inst->op, IR_TRAIT_OPENS);
        depth -= inst->op == OP_END;
        if (inst->op == OP_END && inst->args[0] == outer_loop)
            outer_loop = IR_NONE;
    }
    return stretch;
}

// A helper gets zero from an atomic or a wave operation, so a loop around one may not end for it.
static IrRef *find_helper_exits(const IrFunction *fn, Arena *arena)
{
    typedef struct OpenLoop {
        IrRef opener;
        IrRef exit;
        bool may_spin;
    } OpenLoop;
    IrRef *exits = ARENA_ARRAY(arena, IrRef, ir_inst_count(fn));
    VEC(OpenLoop) loops = {0};
    VEC_PUSH(arena, &loops, (OpenLoop){0});
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        OpenLoop *loop = &VEC_LAST(&loops);
        if (inst->op == OP_LOOP) {
            VEC_PUSH(arena, &loops, (OpenLoop){.opener = ref});
        } else if (inst->op == OP_EXIT && inst->args[0] <= loop->opener && !loop->exit) {
            loop->exit = ref;
        } else if (inst->op == OP_END && inst->args[0] == loop->opener) {
            exits[loop->opener] = loop->may_spin ? loop->exit : IR_NONE;
            loop[-1].may_spin |= loop->may_spin;
            loops.count--;
        } else {
            loop->may_spin |= inst->type != IR_VOID && excludes_helpers(fn, inst);
        }
    }
    return exits;
}

static void kill_if_discarded(Deferral *d)
{
    ir_unary(d->b, OP_DISCARD, ir_load(d->b, d->is_discarded));
}

static void leave_if_discarded(Deferral *d, IrRef old_exit)
{
    IrBuilder *b = d->b;
    const IrInst *exit = ir_inst(&d->rw.old, old_exit);
    if (exit->args[0] == IR_FUNCTION_REGION) {
        kill_if_discarded(d);
        return;
    }
    IrRef *zeros = ARENA_ARRAY(b->module->env->scratch, IrRef, exit->count);
    for (uint32_t i = 1; i < exit->count; i++)
        zeros[i] = ir_const_zero(b->module, ir_type_of(&d->rw.old, exit->args[i]));
    ir_if(b, ir_load(b, d->is_discarded), 0);
    ir_exit(b, ir_ref_index(ir_reader_map(&d->rw.reader, exit->args[0])), zeros + 1,
            exit->count - 1);
    ir_end(b);
}

static void defer(Deferral *d, const IrInst *in)
{
    IrBuilder *b = d->b;
    const IrInst *old = ir_inst(&d->rw.old, ir_rewrite_position(&d->rw));
    if (in->op == OP_DISCARD) {
        ir_store(b, d->is_discarded, ir_binary(b, OP_OR, ir_load(b, d->is_discarded), in->args[0]));
    } else if (ir_reads_system_value(in, IR_SV_IS_HELPER_LANE)) {
        IrRef was_helper = ir_emit(b, in->op, in->type, in->args, in->count);
        ir_rewrite_as(&d->rw, ir_binary(b, OP_OR, was_helper, ir_load(b, d->is_discarded)));
    } else if (excludes_helpers(b->fn, in)) {
        IrRef is_alive = ir_unary(b, OP_NOT, ir_load(b, d->is_discarded));
        ir_rewrite_as(&d->rw, ir_emit_if(b, is_alive, in));
    } else {
        if (in->op == OP_EXIT && old->args[0] == IR_FUNCTION_REGION)
            kill_if_discarded(d);
        if (in->op == OP_REPEAT && d->helper_exits[old->args[0]])
            leave_if_discarded(d, d->helper_exits[old->args[0]]);
        ir_rewrite_keep(&d->rw);
    }
}

void lower_discards_to_late_kill(IrFunction *fn)
{
    Stretch stretch = find_stretch(fn);
    if (!stretch.end)
        return;
    Deferral d = {0};
    d.b = ir_rewrite_begin(&d.rw, fn);
    d.helper_exits = find_helper_exits(&d.rw.old, fn->module->env->scratch);
    d.is_discarded = ir_variable(d.b, IR_BOOL, atom_from_text(fn->module->env, "discarded"));
    ir_store(d.b, d.is_discarded, ir_const_bool(fn->module, false));
    for (IrInst in; ir_rewrite_next(&d.rw, &in);) {
        IrRef position = ir_rewrite_position(&d.rw);
        if (position == stretch.end)
            kill_if_discarded(&d);
        if (position >= stretch.first && position < stretch.end)
            defer(&d, &in);
        else
            ir_rewrite_keep(&d.rw);
    }
    ir_rewrite_end(&d.rw);
    IR_PASS(fn, PASS_PROMOTE, opt_promote(fn));
}
