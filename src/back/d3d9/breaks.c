// Takes the breaks out of counted loops, where the profile has none or a derivative forbids them.
// Such a loop runs all of its trips, and a flag makes those after a break change nothing.
//
// Needs:  no exit that crosses a loop, as lower_exits leaves the code.
// Leaves: variables, so promote afterwards.
#include "back/d3d9/lower.h"

#include "ir/rewrite.h"

typedef struct Loop {
    IrRef opener;
    IrRef end;
    IrRef test;
    uint32_t exits;
    bool has_derivative;
    // In the new function:
    IrRegion body;
    IrRef is_done; // These are variables.
    IrRef *results;
} Loop;

typedef struct Remover {
    IrRewrite rewrite;
    IrBuilder *b;
    Arena *arena;
    Loop *loops;   // By opener.
    IrRefVec open; // Those that lose their breaks.
} Remover;

static Loop *describe_loops(const IrFunction *fn, Arena *arena)
{
    Loop *loops = ARENA_ARRAY(arena, Loop, ir_inst_count(fn));
    IrRefVec open = {0};
    VEC_PUSH(arena, &open, IR_NONE);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_LOOP)
            VEC_PUSH(arena, &open, loops[ref].opener = ref);
        Loop *loop = &loops[VEC_LAST(&open)];
        loop->has_derivative |= ir_op_info[inst->op].effect == IR_EFFECT_QUAD;
        bool is_counted = ir_inst(fn, loop->opener)->flags & IR_FLAG_COUNTED;
        if (inst->op == OP_IF && is_counted && !loop->test)
            loop->test = ref;
        if (inst->op == OP_EXIT)
            loops[inst->args[0]].exits++;
        if (inst->op == OP_END && inst->args[0] == loop->opener) {
            loop->end = ref;
            loops[open.items[--open.count - 1]].has_derivative |= loop->has_derivative;
        }
    }
    return loops;
}

static void declare_variables(Remover *remover, Loop *loop)
{
    IrBuilder *b = remover->b;
    const IrFunction *old = &remover->rewrite.old;
    uint32_t count = ir_count_following(old, loop->end, OP_RESULT);
    loop->is_done = ir_variable(b, IR_BOOL, ATOM_NONE);
    ir_store(b, loop->is_done, ir_const_bool(b->module, false));
    loop->results = ARENA_ARRAY(remover->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++) {
        IrType type = ir_inst(old, loop->end + 1 + i)->type;
        loop->results[i] = ir_variable(b, type, ATOM_NONE);
        ir_store(b, loop->results[i], ir_const_zero(b->module, type));
    }
}

// Goes to the end of the body, with the parameters as they are.
static void skip_rest(Remover *remover, const Loop *loop)
{
    const IrReader *reader = &remover->rewrite.reader;
    ir_exit(remover->b, loop->body, &reader->map[loop->opener + 1],
            ir_inst(reader->source, loop->opener)->count);
}

static void open_body(Remover *remover, Loop *loop)
{
    loop->body = ir_block(remover->b, 0);
    ir_if(remover->b, ir_load(remover->b, loop->is_done), IR_FLAG_FLATTEN);
    skip_rest(remover, loop);
    ir_end(remover->b);
}

static void replace_exit(Remover *remover, const Loop *loop, const IrInst *exit)
{
    IrBuilder *b = remover->b;
    if (loop->body) {
        for (uint32_t i = 1; i < exit->count; i++)
            ir_store(b, loop->results[i - 1], exit->args[i]);
        ir_store(b, loop->is_done, ir_const_bool(b->module, true));
        skip_rest(remover, loop);
        return;
    }
    // The count has run out. The choice of results follows the loop.
    ir_rewrite_keep(&remover->rewrite);
}

static void close_body(Remover *remover, const Loop *loop)
{
    IrBuilder *b = remover->b;
    uint32_t count = ir_inst(&remover->rewrite.old, loop->opener)->count;
    ir_end(b);
    IrRef *next = ARENA_ARRAY(remover->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        next[i] = ir_result(b, i, ir_inst(&remover->rewrite.old, loop->opener + 1 + i)->type);
    ir_repeat(b, next, count);
}

static void choose_results(Remover *remover, const Loop *loop)
{
    IrBuilder *b = remover->b;
    IrReader *reader = &remover->rewrite.reader;
    ir_end(b);
    uint32_t count = ir_count_following(reader->source, loop->end, OP_RESULT);
    IrRef *results = &reader->map[loop->end + 1];
    for (uint32_t i = 0; i < count; i++)
        results[i] = ir_result(b, i, ir_inst(reader->source, loop->end + 1 + i)->type);
    for (uint32_t i = 0; i < count; i++) {
        IrRef kept = ir_load(b, loop->results[i]);
        results[i] = ir_select(b, ir_load(b, loop->is_done), kept, results[i]);
    }
    reader->position += count;
}

static bool must_lose_breaks(const Loop *loop, bool has_breaks)
{
    return loop->test && loop->exits > 1 && (!has_breaks || loop->has_derivative);
}

void d3d9_remove_breaks(IrFunction *fn, bool has_breaks)
{
    Remover remover = {.arena = fn->module->env->scratch};
    IrRewrite *rewrite = &remover.rewrite;
    remover.b = ir_rewrite_begin(rewrite, fn);
    remover.loops = describe_loops(&rewrite->old, remover.arena);
    VEC_PUSH(remover.arena, &remover.open, IR_NONE);
    for (IrInst inst; ir_rewrite_next(rewrite, &inst);) {
        IrRef ref = ir_rewrite_position(rewrite);
        if (inst.op == OP_LOOP && must_lose_breaks(&remover.loops[ref], has_breaks)) {
            VEC_PUSH(remover.arena, &remover.open, ref);
            declare_variables(&remover, &remover.loops[ref]);
        }
        Loop *loop = &remover.loops[VEC_LAST(&remover.open)];
        bool names_region = inst.op == OP_EXIT || inst.op == OP_REPEAT || inst.op == OP_END;
        IrRef region = names_region ? ir_inst(&rewrite->old, ref)->args[0] : IR_NONE;
        if (!region || region != loop->opener) {
            ir_rewrite_keep(rewrite);
            if (inst.op == OP_END && region == loop->test)
                open_body(&remover, loop);
        } else if (inst.op == OP_EXIT) {
            replace_exit(&remover, loop, &inst);
        } else if (inst.op == OP_REPEAT) {
            ir_exit(remover.b, loop->body, inst.args + 1, inst.count - 1);
        } else {
            close_body(&remover, loop);
            choose_results(&remover, loop);
            remover.open.count--;
        }
    }
    ir_rewrite_end(rewrite);
}
