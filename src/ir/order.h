// How an atomic or a barrier orders the other accesses to memory, where the source says so.
#ifndef REFRACT_IR_ORDER_H
#define REFRACT_IR_ORDER_H

#include "ir/ir.h"

// The threads that take part. The numbers are those of Vulkan's scopes, as are the flags below.
typedef enum IrReach {
    IR_REACH_UNSTATED, // All that can reach the memory; of a barrier's waiting, none.
    IR_REACH_DEVICE,
    IR_REACH_GROUP,
    IR_REACH_WAVE,
    IR_REACH_THREAD,
    IR_REACH_QUEUE_FAMILY,
    IR_REACH_SHADER_CALL,
    IR_REACH_COUNT
} IrReach;

// Added to a barrier's waiting, for one half of it. Only SPIR-V gets these.
enum {
    IR_BARRIER_ARRIVES = 1 << 4,
    IR_BARRIER_WAITS = 1 << 5,
};

enum {
    IR_ORDER_ACQUIRE = 1 << 1,
    IR_ORDER_RELEASE = 1 << 2,
    IR_ORDER_BOTH_WAYS = 1 << 3,
    IR_ORDER_BUFFERS = 1 << 6,
    IR_ORDER_SHARED = 1 << 8,
    IR_ORDER_IMAGES = 1 << 11,
    // The rest need IrMeaning.has_formal_memory_model.
    IR_ORDER_OUTPUTS = 1 << 12,
    IR_ORDER_MAKE_AVAILABLE = 1 << 13,
    IR_ORDER_MAKE_VISIBLE = 1 << 14,
    IR_ORDER_VOLATILE = 1 << 15,

    IR_ORDER_ACQUIRES = IR_ORDER_ACQUIRE | IR_ORDER_BOTH_WAYS,
    IR_ORDER_RELEASES = IR_ORDER_RELEASE | IR_ORDER_BOTH_WAYS,
    IR_ORDER_DIRECTIONS = IR_ORDER_ACQUIRES | IR_ORDER_RELEASES,
    IR_ORDER_MEMORIES = IR_ORDER_BUFFERS | IR_ORDER_SHARED | IR_ORDER_IMAGES | IR_ORDER_OUTPUTS,
};

// All zero is relaxed, which is what an atomic is unless it says more.
typedef struct IrOrder {
    IrReach reach;
    uint32_t flags;
    bool failure_acquires; // Of a comparison that fails, and so only reads.
} IrOrder;

// An order shares a literal with an IrCombine, which lies lowest.
enum {
    IR_COMBINE_MASK = 0xf,
    IR_REACH_SHIFT = 4,
    IR_REACH_MASK = 0x7,
    IR_FAILURE_SHIFT = 7,
    IR_ORDER_SHIFT = 8,
};

static inline IrRef ir_order_literal(IrOrder order, IrCombine combine)
{
    return ir_literal(order.flags << IR_ORDER_SHIFT |
                      (uint32_t)order.failure_acquires << IR_FAILURE_SHIFT |
                      (uint32_t)order.reach << IR_REACH_SHIFT | combine);
}

// Of an ATOMIC, a BUFFER_ATOMIC or an ORDERED_BARRIER.
static inline IrOrder ir_order_of(const IrInst *inst)
{
    uint32_t bits = ir_ref_index(inst->args[inst->op == OP_BUFFER_ATOMIC ? 3 : 1]);
    return (IrOrder){(IrReach)(bits >> IR_REACH_SHIFT & IR_REACH_MASK), bits >> IR_ORDER_SHIFT,
                     bits >> IR_FAILURE_SHIFT & 1};
}

#endif
