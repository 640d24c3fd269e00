// Shrinks vector arithmetic, results and loop parameters to the components that are needed.
//
// This pays on machines where a swizzle is free, and a register has room for something else.
#include "ir/rewrite.h"
#include "opt/demand.h"
#include "opt/opt.h"

static bool is_partial(IrType type, Demand demand)
{
    return ir_is_vector(type) && demand && demand != ir_full_mask(type);
}

static IrRef gather(IrBuilder *b, IrRef value, Demand demand)
{
    uint8_t components[IR_MAX_WIDTH] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < IR_MAX_WIDTH; i++) {
        if (demand >> i & 1)
            components[count++] = (uint8_t)i;
    }
    return ir_swizzle(b, value, components, count);
}

static IrRef scatter(IrBuilder *b, IrRef narrow, IrType type, Demand demand)
{
    IrLane lanes[IR_MAX_WIDTH] = {{IR_NONE, 0}};
    IrLane unneeded = {ir_undefined(b->module, ir_scalar_of(type)), 0};
    uint32_t next = 0;
    for (uint32_t i = 0; i < ir_width(type); i++)
        lanes[i] = demand >> i & 1 ? (IrLane){narrow, next++} : unneeded;
    return ir_vector(b, lanes, ir_width(type));
}

// Narrows the operands from `first` on, whose receivers follow `before`.
static void narrow_passed_values(IrRewrite *rw, const Demand *demand, uint32_t first, IrRef before)
{
    IrRef *operands = rw->reader.operands.items;
    for (uint32_t i = first; i < rw->reader.current.count; i++) {
        IrRef receiver = before + 1 + i - first;
        if (is_partial(ir_inst(&rw->old, receiver)->type, demand[receiver]))
            operands[i] = gather(&rw->builder, operands[i], demand[receiver]);
    }
}

// Returns IR_NONE if the instruction cannot compute fewer components.
static IrRef emit_narrow(IrRewrite *rw, const IrInst *in, Demand demand)
{
    IrBuilder *b = &rw->builder;
    if (in->op == OP_PARAM || in->op == OP_RESULT) {
        ir_rewrite_keep(rw);
        return ir_reader_map(&rw->reader, ir_rewrite_position(rw));
    }
    if (!ir_op_has_trait(in->op, IR_TRAIT_PER_COMPONENT))
        return IR_NONE;
    IrRef *operands = rw->reader.operands.items;
    for (uint32_t i = 0; i < in->count; i++)
        operands[i] = gather(b, operands[i], demand);
    IrType type = ir_with_scalar(ir_value_type(b, operands[0]), ir_scalar_of(in->type));
    return ir_emit_flagged(b, in->op, type, in->flags, operands, in->count);
}

void opt_narrow(IrFunction *fn)
{
    Arena *scratch = fn->module->env->scratch;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    const Demand *demand = opt_find_demand(&rw.old, DEMAND_FROM_EFFECTS, scratch);
    const IrRef *ends = ir_find_ends(&rw.old, scratch);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        IrRef position = ir_rewrite_position(&rw);
        const IrInst *old = ir_inst(&rw.old, position);
        if (in.op == OP_LOOP)
            narrow_passed_values(&rw, demand, 0, position);
        else if (in.op == OP_REPEAT)
            narrow_passed_values(&rw, demand, 1, old->args[0]);
        else if (in.op == OP_EXIT)
            narrow_passed_values(&rw, demand, 1, ends[old->args[0]]);

        IrRef narrow = IR_NONE;
        if (is_partial(in.type, demand[position]))
            narrow = emit_narrow(&rw, &in, demand[position]);
        if (narrow)
            ir_rewrite_as(&rw, scatter(b, narrow, in.type, demand[position]));
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}
