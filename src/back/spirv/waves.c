// Wave and quad operations, as subgroup instructions.
#include "back/spirv/emitter.h"

enum {
    BALLOT_WIDTH = 4
};

#define GROUP(name) SpvOpGroupNonUniform##name

static const SpirvSpelling reductions[] = {
    [IR_COMBINE_ADD] = {GROUP(FAdd), GROUP(IAdd), GROUP(IAdd), GROUP(LogicalOr)},
    [IR_COMBINE_MUL] = {GROUP(FMul), GROUP(IMul), GROUP(IMul), GROUP(LogicalAnd)},
    [IR_COMBINE_MIN] = {GROUP(FMin), GROUP(SMin), GROUP(UMin), GROUP(LogicalAnd)},
    [IR_COMBINE_MAX] = {GROUP(FMax), GROUP(SMax), GROUP(UMax), GROUP(LogicalOr)},
    [IR_COMBINE_AND] = {0, GROUP(BitwiseAnd), GROUP(BitwiseAnd), GROUP(LogicalAnd)},
    [IR_COMBINE_OR] = {0, GROUP(BitwiseOr), GROUP(BitwiseOr), GROUP(LogicalOr)},
    [IR_COMBINE_XOR] = {0, GROUP(BitwiseXor), GROUP(BitwiseXor), GROUP(LogicalXor)},
};

// The instructions that take the scope, and then an op's operands as they are.
static const struct {
    uint16_t op;
    uint16_t capability;
} same_instructions[OP_COUNT] = {
    [OP_WAVE_IS_FIRST] = {GROUP(Elect), SpvCapabilityGroupNonUniform},
    [OP_WAVE_ANY] = {GROUP(Any), SpvCapabilityGroupNonUniformVote},
    [OP_WAVE_ALL] = {GROUP(All), SpvCapabilityGroupNonUniformVote},
    [OP_WAVE_ALL_EQUAL] = {GROUP(AllEqual), SpvCapabilityGroupNonUniformVote},
    [OP_WAVE_BALLOT] = {GROUP(Ballot), SpvCapabilityGroupNonUniformBallot},
    [OP_WAVE_READ_FIRST] = {GROUP(BroadcastFirst), SpvCapabilityGroupNonUniformBallot},
    [OP_QUAD_READ_LANE] = {GROUP(QuadBroadcast), SpvCapabilityGroupNonUniformQuad},
};

static IrRef group_op(SpirvEmitter *e, SpvCapability capability, SpvOp op, IrType type,
                      const IrRef *operands, uint32_t count)
{
    spirv_require(&e->out, capability);
    IrRef all[4] = {spirv_u32(e, SpvScopeSubgroup)};
    for (uint32_t i = 0; i < count; i++)
        all[1 + i] = operands[i];
    return spirv_op(e, op, type, all, 1 + count);
}

static IrRef combine(SpirvEmitter *e, const IrInst *inst, SpvGroupOperation operation)
{
    uint32_t op = spirv_spell(&reductions[ir_ref_index(inst->args[1])], inst->type);
    return group_op(e, SpvCapabilityGroupNonUniformArithmetic, (SpvOp)op, inst->type,
                    WORDS(ir_literal(operation), inst->args[0]));
}

static IrRef combine_clusters(SpirvEmitter *e, const IrInst *inst)
{
    uint32_t op = spirv_spell(&reductions[ir_ref_index(inst->args[1])], inst->type);
    return group_op(e, SpvCapabilityGroupNonUniformClustered, (SpvOp)op, inst->type,
                    WORDS(ir_literal(SpvGroupOperationClusteredReduce), inst->args[0],
                          spirv_u32(e, ir_ref_index(inst->args[2]))));
}

static IrRef count_lanes(SpirvEmitter *e, const IrInst *inst, SpvGroupOperation operation)
{
    IrRef mask = group_op(e, SpvCapabilityGroupNonUniformBallot, GROUP(Ballot),
                          ir_vector_type(IR_U32, BALLOT_WIDTH), inst->args, 1);
    return group_op(e, SpvCapabilityGroupNonUniformBallot, GROUP(BallotBitCount), IR_U32,
                    WORDS(ir_literal(operation), mask));
}

// A broadcast wants one lane for the whole wave, and before SPIR-V 1.5 a constant.
static IrRef read_lane(SpirvEmitter *e, const IrInst *inst)
{
    if (ir_is_constant(inst->args[1]))
        return group_op(e, SpvCapabilityGroupNonUniformBallot, GROUP(Broadcast), inst->type,
                        inst->args, 2);
    return group_op(e, SpvCapabilityGroupNonUniformShuffle, GROUP(Shuffle), inst->type, inst->args,
                    2);
}

IrRef spirv_wave(SpirvEmitter *e, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_WAVE_COUNT:
        return count_lanes(e, inst, SpvGroupOperationReduce);
    case OP_WAVE_PREFIX_COUNT:
        return count_lanes(e, inst, SpvGroupOperationExclusiveScan);
    case OP_WAVE_READ_LANE:
        return read_lane(e, inst);
    case OP_WAVE_REDUCE:
        return combine(e, inst, SpvGroupOperationReduce);
    case OP_WAVE_CLUSTER:
        return combine_clusters(e, inst);
    case OP_WAVE_PREFIX:
        return combine(e, inst, SpvGroupOperationExclusiveScan);
    case OP_QUAD_SWAP:
        return group_op(e, SpvCapabilityGroupNonUniformQuad, GROUP(QuadSwap), inst->type,
                        WORDS(args[0], spirv_u32(e, ir_ref_index(args[1]))));
    default:
        return group_op(e, (SpvCapability)same_instructions[inst->op].capability,
                        (SpvOp)same_instructions[inst->op].op, inst->type, args, inst->count);
    }
}
