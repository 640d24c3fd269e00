// Expansions of the functions on subgroups.
#include "front/glslgen/expand.h"

enum {
    BALLOT_WORDS = 4,
    WORD_SHIFT = 5,
    MAX_LANES = BALLOT_WORDS * WORD_BITS,
    QUAD_LANES = 4,
};

static IrRef lane_index(IrBuilder *b)
{
    return IR_EMIT(b, OP_SYSTEM_VALUE, IR_U32, ir_literal(IR_SV_LANE_INDEX));
}

static IrRef first_lanes_of_words(IrModule *module, IrType scalar)
{
    static const uint64_t firsts[BALLOT_WORDS] = {0, 32, 64, 96};
    return ir_const_from_bits(module, ir_vector_type(scalar, BALLOT_WORDS), firsts);
}

static IrRef lanes_below(IrBuilder *b, IrRef limit)
{
    IrType type = ir_vector_type(IR_U32, BALLOT_WORDS);
    IrRef count =
        ir_binary(b, OP_SUB, ir_convert(b, limit, IR_I32), first_lanes_of_words(b->module, IR_I32));
    count = ir_convert(b, ir_binary_const(b, OP_MAX, count, 0), IR_U32);
    IrRef ones = ir_const_int(b->module, type, -1);
    IrRef some = ir_unary(b, OP_NOT, ir_binary(b, OP_SHL, ones, count));
    return ir_select(b, ir_binary_const(b, OP_GE, count, WORD_BITS), ones, some);
}

// OP_NOP gives all lanes.
IrRef glsl_lane_mask(IrBuilder *b, IrOp comparison)
{
    if (comparison == OP_LT || comparison == OP_LE)
        return lanes_below(b, ir_binary_const(b, OP_ADD, lane_index(b), comparison == OP_LE));
    if (comparison == OP_NOP)
        return lanes_below(b, IR_EMIT(b, OP_SYSTEM_VALUE, IR_U32, ir_literal(IR_SV_LANE_COUNT)));
    IrRef outer = glsl_lane_mask(b, comparison == OP_EQ ? OP_LE : OP_NOP);
    return ir_binary(b, OP_XOR, outer, glsl_lane_mask(b, comparison == OP_GT ? OP_LE : OP_LT));
}

IrRef glsl_fit_ballot(IrBuilder *b, IrRef ballot, IrType type)
{
    if (ir_value_type(b, ballot) == type)
        return ballot;
    if (type == IR_U64)
        return IR_EMIT(b, OP_PACK, type, ir_slice(b, ballot, 0, 2));
    IrType pair = ir_vector_type(IR_U32, 2);
    IrRef halves[] = {IR_EMIT(b, OP_UNPACK, pair, ballot), ir_const_zero(b->module, pair)};
    return ir_concatenate(b, halves, COUNT_OF(halves));
}

static IrRef ballot_of(IrBuilder *b, IrRef condition)
{
    return IR_EMIT(b, OP_WAVE_BALLOT, ir_vector_type(IR_U32, BALLOT_WORDS), condition);
}

IrRef glsl_expand_short_ballot(const GlslCall *call)
{
    return glsl_fit_ballot(call->b, ballot_of(call->b, call->args[0]), IR_U64);
}

static IrRef combine_words(IrBuilder *b, IrOp op, IrRef words)
{
    IrRef result = ir_extract(b, words, 0);
    for (uint32_t i = 1; i < BALLOT_WORDS; i++)
        result = ir_binary(b, op, result, ir_extract(b, words, i));
    return result;
}

IrRef glsl_expand_ballot_count(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrOp comparison = (IrOp)call->detail;
    IrRef counted = glsl_fit_ballot(b, call->args[0], ir_vector_type(IR_U32, BALLOT_WORDS));
    if (ir_inst(b->fn, counted)->op != OP_WAVE_BALLOT || comparison != OP_NOP)
        counted = ir_binary(b, OP_AND, counted, glsl_lane_mask(b, comparison));
    return combine_words(b, OP_ADD, ir_unary(b, OP_COUNT_BITS, counted));
}

// A word without a bit gives all ones: the greatest without sign, and the least with.
static IrRef find_lane(IrBuilder *b, IrOp search, IrRef ballot)
{
    bool is_lowest = search == OP_LOWEST_BIT;
    IrRef bits = ir_unary(b, search, ballot);
    IrRef lanes = ir_binary(b, OP_OR, bits, first_lanes_of_words(b->module, IR_U32));
    lanes = ir_convert(b, lanes, is_lowest ? IR_U32 : IR_I32);
    return ir_convert(b, combine_words(b, is_lowest ? OP_MIN : OP_MAX, lanes), IR_U32);
}

IrRef glsl_expand_ballot_find(const GlslCall *call)
{
    IrBuilder *b = call->b;
    return find_lane(b, (IrOp)call->detail,
                     ir_binary(b, OP_AND, call->args[0], glsl_lane_mask(b, OP_NOP)));
}

static IrRef has_lane(IrBuilder *b, IrRef ballot, IrRef lane)
{
    IrRef word = ir_extract_at(b, ballot, ir_binary_const(b, OP_SHR, lane, WORD_SHIFT));
    return ir_convert(b, ir_binary_const(b, OP_AND, ir_binary(b, OP_SHR, word, lane), 1), IR_BOOL);
}

IrRef glsl_expand_ballot_bit(const GlslCall *call)
{
    return has_lane(call->b, call->args[0], call->count > 1 ? call->args[1] : lane_index(call->b));
}

IrRef glsl_expand_all_equal(const GlslCall *call)
{
    return ir_unary(call->b, OP_ALL, ir_unary(call->b, OP_WAVE_ALL_EQUAL, call->args[0]));
}

IrRef glsl_expand_shuffle(const GlslCall *call)
{
    IrRef lane = ir_binary(call->b, (IrOp)call->detail, lane_index(call->b), call->args[1]);
    return IR_EMIT(call->b, OP_WAVE_READ_LANE, call->result, call->args[0], lane);
}

static uint32_t cluster_size(const GlslCall *call)
{
    IrRef size = call->args[call->count - 1];
    uint32_t lanes = ir_is_constant(size) ? ir_const_as_index(call->module, size) : 0;
    if (lanes > 0 && lanes <= MAX_LANES && !(lanes & (lanes - 1)))
        return lanes;
    diag_error(call->module->env, call->b->loc, DIAG_NOT_CONSTANT,
               "the size of a cluster must be a constant power of two, up to %d", MAX_LANES);
    return 1;
}

// The lane of this one's run that has the place of `other` in its own. `size` is a power of two.
static IrRef lane_in_run(IrBuilder *b, IrRef other, IrRef size)
{
    IrRef own = lane_index(b);
    IrRef changes = ir_binary(b, OP_XOR, own, other);
    return ir_binary(b, OP_XOR, own,
                     ir_binary(b, OP_AND, changes, ir_binary_const(b, OP_SUB, size, 1)));
}

IrRef glsl_expand_rotate(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef size = call->count > 2
                     ? ir_const_u32(call->module, cluster_size(call))
                     : IR_EMIT(b, OP_SYSTEM_VALUE, IR_U32, ir_literal(IR_SV_LANE_COUNT));
    IrRef lane = lane_in_run(b, ir_binary(b, OP_ADD, lane_index(b), call->args[1]), size);
    return IR_EMIT(b, OP_WAVE_READ_LANE, call->result, call->args[0], lane);
}

// By a place for each lane of a quad, or by three masks within 32 lanes. An idle lane gives zero.
IrRef glsl_expand_swizzle_lanes(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef pattern = call->args[1];
    IrRef lane = lane_index(b);
    bool is_in_quad = ir_width(ir_value_type(b, pattern)) == QUAD_LANES;
    if (is_in_quad) {
        lane = ir_extract_at(b, pattern, ir_binary_const(b, OP_AND, lane, QUAD_LANES - 1));
    } else {
        static const uint8_t ops[] = {OP_AND, OP_OR, OP_XOR};
        for (uint32_t i = 0; i < COUNT_OF(ops); i++)
            lane = ir_binary(b, ops[i], lane, ir_extract(b, pattern, i));
    }
    lane = lane_in_run(b, lane, ir_const_u32(call->module, is_in_quad ? QUAD_LANES : WORD_BITS));
    IrRef value = IR_EMIT(b, OP_WAVE_READ_LANE, call->result, call->args[0], lane);
    IrRef is_active = has_lane(b, ballot_of(b, ir_const_bool(call->module, true)), lane);
    return ir_select(b, is_active, value, ir_const_zero(call->module, call->result));
}

IrRef glsl_expand_write_lane(const GlslCall *call)
{
    IrRef is_chosen = ir_binary(call->b, OP_EQ, lane_index(call->b), call->args[2]);
    return ir_select(call->b, is_chosen, call->args[1], call->args[0]);
}

IrRef glsl_expand_cluster(const GlslCall *call)
{
    return IR_EMIT(call->b, OP_WAVE_CLUSTER, call->result, call->args[0], ir_literal(call->detail),
                   ir_literal(cluster_size(call)));
}

// This and the scans may be given a partition. Its last lane then has the whole result.
IrRef glsl_expand_reduce(const GlslCall *call)
{
    IrBuilder *b = call->b;
    if (call->count == 1)
        return IR_EMIT(b, OP_WAVE_REDUCE, call->result, call->args[0], ir_literal(call->detail));
    IrRef members =
        ir_binary(b, OP_AND, call->args[1], ballot_of(b, ir_const_bool(call->module, true)));
    IrRef last = find_lane(b, OP_HIGHEST_BIT, members);
    return IR_EMIT(b, OP_WAVE_READ_LANE, call->result, glsl_expand_inclusive_scan(call), last);
}

IrRef glsl_expand_exclusive_scan(const GlslCall *call)
{
    return IR_EMIT(call->b, OP_WAVE_PREFIX, call->result, call->args[0], ir_literal(call->detail),
                   call->count > 1 ? call->args[1] : IR_NONE);
}

IrRef glsl_expand_inclusive_scan(const GlslCall *call)
{
    static const uint8_t ops[] = {
        [IR_COMBINE_ADD] = OP_ADD, [IR_COMBINE_MUL] = OP_MUL, [IR_COMBINE_MIN] = OP_MIN,
        [IR_COMBINE_MAX] = OP_MAX, [IR_COMBINE_AND] = OP_AND, [IR_COMBINE_OR] = OP_OR,
        [IR_COMBINE_XOR] = OP_XOR,
    };
    return ir_binary(call->b, ops[call->detail], glsl_expand_exclusive_scan(call), call->args[0]);
}

IrRef glsl_expand_subgroup_barrier(const GlslCall *call)
{
    bool has_shared = is_one_of(glsl_shader_of(call->e->gen), GROUPS);
    return IR_EMIT(
        call->b, OP_BARRIER, IR_VOID,
        ir_literal(call->detail | IR_BARRIER_DEVICE | (has_shared ? IR_BARRIER_SHARED : 0)));
}
