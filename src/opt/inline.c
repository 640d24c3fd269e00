// Replaces every call by the callee's code, from the top down, so that constant arguments prune
// a callee before its own calls are looked at. A return becomes an exit from a block.
#include "ir/rewrite.h"
#include "opt/opt.h"

// Code that folds away stores nothing, so the instructions read have a limit too.
enum {
    READ_PER_STORED = 8
};

typedef struct Frame {
    IrReader reader;
    ArenaMark mark;
    struct Frame *caller;
} Frame;

typedef struct Inliner {
    IrBuilder *b;
    Arena *arena;
    Frame *innermost;
    bool *is_active; // For each function.
} Inliner;

static void enter(Inliner *inliner, const IrInst *call)
{
    Env *env = inliner->b->module->env;
    const IrFunction *callee = inliner->b->module->functions.items[ir_ref_index(call->args[0])];
    if (inliner->is_active[callee->index]) {
        diag_fatal(env, call->loc, DIAG_RECURSION, "recursive call to '%s'",
                   atom_text(env, callee->name));
    }
    inliner->is_active[callee->index] = true;

    ArenaMark mark = arena_mark(inliner->arena);
    Frame *frame = ARENA_NEW(inliner->arena, Frame);
    frame->mark = mark;
    frame->caller = inliner->innermost;
    inliner->innermost = frame;

    IrReader *reader = &frame->reader;
    ir_reader_init(reader, callee, inliner->b, inliner->arena);
    reader->map[IR_FUNCTION_REGION] = ir_literal(ir_block(inliner->b, 0));
    for (uint32_t i = 1; i < call->count; i++)
        reader->map[++reader->position] = call->args[i];
}

static void leave(Inliner *inliner)
{
    Frame *frame = inliner->innermost;
    const IrFunction *callee = frame->reader.source;
    inliner->is_active[callee->index] = false;
    inliner->innermost = frame->caller;
    arena_release(inliner->arena, frame->mark);

    ir_end(inliner->b);
    if (callee->result_type != IR_VOID)
        ir_reader_replace(&inliner->innermost->reader,
                          ir_result(inliner->b, 0, callee->result_type));
}

void opt_inline(IrFunction *fn)
{
    if (!ir_has_op(fn, OP_CALL))
        return;
    Env *env = fn->module->env;
    IrRewrite rw;
    Inliner inliner = {.b = ir_rewrite_begin(&rw, fn), .arena = env->scratch};
    Frame outermost = {.reader = rw.reader};
    inliner.innermost = &outermost;
    inliner.is_active = ARENA_ARRAY(env->scratch, bool, fn->module->functions.count);
    inliner.is_active[fn->index] = true;

    uint32_t limit = env->options->limits.instructions;
    for (uint64_t read = 0;; read++) {
        IrReader *reader = &inliner.innermost->reader;
        if (read > (uint64_t)limit * READ_PER_STORED) {
            diag_limit(env, outermost.reader.current.loc,
                       "inlining this call exceeds the limit of %u instructions", limit);
        }
        if (!ir_reader_next(reader)) {
            if (inliner.innermost == &outermost)
                break;
            leave(&inliner);
        } else if (reader->current.op == OP_CALL) {
            enter(&inliner, &reader->current);
        } else {
            ir_reader_keep(reader);
        }
    }
    ir_rewrite_end(&rw);
}
