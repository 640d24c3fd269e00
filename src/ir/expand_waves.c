// The rarer wave operations, spelled in the common ones.
#include "ir/expand.h"

enum {
    BALLOT_WIDTH = 4,
    QUAD_LANE_MASK = 3,
};

// Runs the op once for each group of lanes that agree on `key`, with only that group active.
static IrRef for_each_partition(IrBuilder *b, IrRef key, IrOp op, IrType type, const IrRef *args,
                                uint32_t count)
{
    IrType key_type = ir_value_type(b, key);
    if (ir_is_float(key_type)) // A NaN would never find its group.
        key = ir_bitcast(b, key, ir_integer_type(key_type, false));
    IrRegion loop = ir_loop(b, NULL, 0, IR_FLAG_KEEP_LOOP);
    IrRef first = ir_unary(b, OP_WAVE_READ_FIRST, key);
    ir_if(b, ir_unary(b, OP_ALL, ir_binary(b, OP_EQ, key, first)), IR_FLAG_BRANCH);
    IrRef result = ir_emit(b, op, type, args, count);
    ir_exit(b, loop, &result, 1);
    ir_end(b);
    ir_repeat(b, NULL, 0);
    ir_end(b);
    return ir_result(b, 0, type);
}

static IrRef match_lanes(IrBuilder *b, const IrInst *inst)
{
    IrRef is_member = ir_const_bool(b->module, true);
    return for_each_partition(b, inst->args[0], OP_WAVE_BALLOT, inst->type, &is_member, 1);
}

static IrRef partitioned_prefix(IrBuilder *b, const IrInst *inst)
{
    IrRef is_member = ir_const_bool(b->module, true);
    IrRef active = IR_EMIT(b, OP_WAVE_BALLOT, ir_vector_type(IR_U32, BALLOT_WIDTH), is_member);
    IrRef partition = ir_binary(b, OP_AND, inst->args[2], active);
    IrRef args[] = {inst->args[0], inst->args[1], IR_NONE};
    return for_each_partition(b, partition, OP_WAVE_PREFIX, inst->type, args, COUNT_OF(args));
}

static IrRef reduce_clusters(IrBuilder *b, const IrInst *inst)
{
    IrRef own = IR_EMIT(b, OP_SYSTEM_VALUE, IR_U32, ir_literal(IR_SV_LANE_INDEX));
    IrRef cluster = ir_binary_const(b, OP_DIV, own, ir_ref_index(inst->args[2]));
    return for_each_partition(b, cluster, OP_WAVE_REDUCE, inst->type, inst->args, 2);
}

// A quad broadcast wants the same lane for the whole quad.
static IrRef read_quad_lane(IrBuilder *b, const IrInst *inst)
{
    IrRef own = IR_EMIT(b, OP_SYSTEM_VALUE, IR_U32, ir_literal(IR_SV_LANE_INDEX));
    IrRef quad = ir_binary_const(b, OP_AND, own, ~(uint32_t)QUAD_LANE_MASK);
    IrRef lane =
        ir_binary(b, OP_OR, quad, ir_binary_const(b, OP_AND, inst->args[1], QUAD_LANE_MASK));
    return IR_EMIT(b, OP_WAVE_READ_LANE, inst->type, inst->args[0], lane);
}

static IrRef vote_in_quad(IrBuilder *b, const IrInst *inst)
{
    IrOp op = ir_ref_index(inst->args[1]) == IR_COMBINE_AND ? OP_AND : OP_OR;
    IrRef vote = inst->args[0];
    for (uint32_t across = IR_QUAD_ACROSS_X; across <= IR_QUAD_ACROSS_Y; across++)
        vote = ir_binary(b, op, vote, IR_EMIT(b, OP_QUAD_SWAP, IR_BOOL, vote, ir_literal(across)));
    return vote;
}

IrRef ir_expand_wave(IrBuilder *b, const IrInst *inst)
{
    switch (inst->op) {
    case OP_WAVE_MATCH:
        return match_lanes(b, inst);
    case OP_WAVE_PREFIX:
        return inst->args[2] ? partitioned_prefix(b, inst) : IR_NONE;
    case OP_WAVE_PARTITION_COUNT:
        return IR_EMIT(b, OP_WAVE_PREFIX, IR_U32, ir_convert(b, inst->args[0], IR_U32),
                       ir_literal(IR_COMBINE_ADD), inst->args[1]);
    case OP_WAVE_CLUSTER:
        return reduce_clusters(b, inst);
    case OP_QUAD_VOTE:
        return vote_in_quad(b, inst);
    case OP_QUAD_READ_LANE:
        return ir_is_constant(inst->args[1]) ? IR_NONE : read_quad_lane(b, inst);
    default:
        return IR_NONE;
    }
}
