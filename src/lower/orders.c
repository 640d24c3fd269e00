// Spells the orders of atomics and barriers on a target that has only relaxed atomics and a few
// barriers. A barrier that orders more memory, or for more threads, does as well.
//
// Leaves: no ORDERED_BARRIER, no ADDRESS_POINTER, and no ATOMIC with an order or that only loads or
// stores.
#include "base/stage_set.h"
#include "ir/order.h"
#include "ir/rewrite.h"
#include "lower/lower.h"

static uint32_t barrier_flags(IrOrder order, Stage stage)
{
    if (order.reach == IR_REACH_THREAD)
        return 0;
    bool has_shared = (order.flags & IR_ORDER_SHARED) && stage_has_thread_groups(stage);
    return (has_shared ? IR_BARRIER_SHARED : 0) |
           (order.flags & (IR_ORDER_BUFFERS | IR_ORDER_IMAGES) ? IR_BARRIER_DEVICE : 0);
}

static void emit_barrier(IrBuilder *b, uint32_t flags)
{
    if (flags)
        IR_EMIT(b, OP_BARRIER, IR_VOID, ir_literal(flags));
}

static void lower_barrier(IrBuilder *b, const IrInst *inst, Stage stage)
{
    IrReach waiting = (IrReach)ir_ref_index(inst->args[0]);
    uint32_t flags = barrier_flags(ir_order_of(inst), stage);
    // Direct3D cannot wait without ordering some memory.
    if (waiting == IR_REACH_GROUP && stage_has_thread_groups(stage))
        flags |= IR_BARRIER_SHARED;
    if (waiting == IR_REACH_GROUP)
        flags |= IR_BARRIER_SYNC;
    else if (waiting == IR_REACH_WAVE)
        flags |= IR_BARRIER_WAVE_SYNC | IR_BARRIER_DEVICE;
    emit_barrier(b, flags);
}

static IrRef lower_atomic(IrBuilder *b, const IrInst *inst, Stage stage)
{
    IrOrder order = ir_order_of(inst);
    IrAtomic atomic = ir_atomic_of(inst);
    // A load has zero for its value.
    if (atomic.combine == IR_COMBINE_LOAD)
        atomic.combine = IR_COMBINE_OR;
    else if (atomic.combine == IR_COMBINE_STORE)
        atomic.combine = IR_COMBINE_EXCHANGE;
    if (order.flags & IR_ORDER_RELEASES)
        emit_barrier(b, barrier_flags(order, stage));
    IrRef old = IR_EMIT(b, OP_ATOMIC, inst->type, inst->args[0], ir_literal(atomic.combine),
                        atomic.value, atomic.comparand);
    if (order.flags & IR_ORDER_ACQUIRES)
        emit_barrier(b, barrier_flags(order, stage));
    return old;
}

static bool is_ordered_atomic(const IrInst *inst)
{
    return inst->op == OP_ATOMIC && ir_ref_index(inst->args[1]) >= IR_COMBINE_LOAD;
}

static bool has_work(const IrFunction *fn)
{
    Env *env = fn->module->env;
    bool has_order = ir_has_op(fn, OP_ORDERED_BARRIER);
    for (IrRef ref = 1; ir_has_op(fn, OP_ATOMIC) && ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op == OP_ADDRESS_POINTER)
            diag_fatal(env, inst->loc, DIAG_UNSUPPORTED,
                       "the target %s does not support an atomic at a device address",
                       env->options->target.name);
        has_order |= is_ordered_atomic(inst);
    }
    return has_order;
}

void lower_orders(IrFunction *fn, Stage stage)
{
    if (!has_work(fn))
        return;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        if (in.op == OP_ORDERED_BARRIER)
            lower_barrier(b, &in, stage);
        else if (is_ordered_atomic(&in))
            ir_rewrite_as(&rw, lower_atomic(b, &in, stage));
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}
