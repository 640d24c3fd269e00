// Writes with one instruction what the IR does to each part of a matrix, an array or a struct.
#include "back/spirv/emitter.h"

enum {
    MAX_ROWS = 4,
    INSTRUCTIONS_PER_ROW =
        3, // The pointer that lower_loads took away, the extract and the product.
    INSTRUCTIONS_PER_STORE = 8, // How far to look for the next one.
    WIDE_MATRIX = IR_MAX_WIDTH, // In place of a component, as a key of SpirvEmitter.components.
};

// Products with a scalar

// The EXTRACT of a row that the instruction multiplies by `factor`, or NULL.
static const IrInst *scaled_row(const SpirvEmitter *e, const IrInst *inst, IrRef factor)
{
    if (inst->op != OP_MUL || (inst->args[0] != factor && inst->args[1] != factor))
        return NULL;
    const IrInst *row = ir_inst(e->fn, inst->args[inst->args[0] == factor]);
    return row->op == OP_EXTRACT && ir_is_regular_matrix(spirv_type_of(e, row->args[0])) ? row
                                                                                         : NULL;
}

IrRef spirv_scale_rows(SpirvEmitter *e, IrRef factor)
{
    const IrInst *first = ir_inst(e->fn, e->position);
    const IrInst *row = scaled_row(e, first, factor);
    if (!row)
        return IR_NONE;
    IrRef matrix = row->args[0];
    IrRef others[MAX_ROWS];
    uint32_t count = 0;
    for (IrRef at = e->position + 1; at < e->position + MAX_ROWS * INSTRUCTIONS_PER_ROW; at++) {
        const IrInst *inst = ir_inst(e->fn, at);
        if (inst->op != OP_NOP && ir_op_info[inst->op].effect == IR_EFFECT_CONTROL)
            break;
        const IrInst *other = scaled_row(e, inst, factor);
        if (other && other->args[0] == matrix && inst->flags == first->flags && count < MAX_ROWS)
            others[count++] = at;
    }
    if (count == 0)
        return IR_NONE;

    IrRef scalar = spirv_component(e, ir_splat_lane(e->fn, factor));
    IrRef scaled =
        spirv_op(e, SpvOpMatrixTimesScalar, spirv_type_of(e, matrix), WORDS(matrix, scalar));
    for (uint32_t i = 0; i < count; i++) {
        IrRef index = scaled_row(e, ir_inst(e->fn, others[i]), factor)->args[1];
        e->slots[others[i]].id =
            spirv_id(e, spirv_op(e, SpvOpCompositeExtract, first->type, WORDS(scaled, index)));
    }
    return spirv_op(e, SpvOpCompositeExtract, first->type, WORDS(scaled, row->args[1]));
}

// Products with a matrix that was cut down

IrRef spirv_weigh_uncut_rows(SpirvEmitter *e, const IrInst *inst)
{
    const IrInst *matrix = ir_inst(e->fn, inst->args[1]);
    if (matrix->op != OP_CONSTRUCT)
        return IR_NONE;
    IrRef rows[MAX_ROWS] = {IR_NONE};
    for (uint32_t i = 0; i < matrix->count; i++) {
        rows[i] = ir_uncut_vector(e->fn, matrix->args[i]);
        if (!rows[i] || e->slots[matrix->args[i]].id ||
            spirv_type_of(e, rows[i]) != spirv_type_of(e, rows[0]))
            return IR_NONE;
    }

    IrType row_type = spirv_type_of(e, rows[0]);
    uint64_t key = map_pair_key(inst->args[1], WIDE_MATRIX);
    IrRef wide = map_get(&e->components, key);
    if (!wide) {
        IrType type = ir_matrix_type(ir_scalar_of(row_type), matrix->count, ir_width(row_type));
        IrRef user = spirv_move_to(e, inst->args[1]);
        wide = spirv_op(e, SpvOpCompositeConstruct, type, rows, matrix->count);
        spirv_move_to(e, user);
        map_put(e->arena, &e->components, key, wide);
    }
    IrRef sum = spirv_op(e, SpvOpMatrixTimesVector, row_type, WORDS(wide, inst->args[0]));
    const IrRef shuffle[] = {sum, sum, ir_literal(0), ir_literal(1), ir_literal(2)};
    return spirv_op(e, SpvOpVectorShuffle, inst->type, shuffle, 2 + ir_width(inst->type));
}

// Stores

// The pointer to the whole, if the instruction stores all of part `index` of something.
static IrRef stored_whole(const SpirvEmitter *e, const IrInst *inst, uint32_t index)
{
    if (inst->op != OP_STORE || ir_ref_index(inst->args[2]))
        return IR_NONE;
    const IrInst *access = ir_inst(e->fn, inst->args[0]);
    return access->op == OP_ACCESS && ir_const_equals(e->module, access->args[1], index)
               ? access->args[0]
               : IR_NONE;
}

// In these, a value has the same type as it has outside, and no other invocation sees it.
static bool is_plain_space(IrSpace space)
{
    return space == IR_SPACE_FUNCTION || space == IR_SPACE_RAY_PAYLOAD ||
           space == IR_SPACE_INCOMING_RAY_PAYLOAD || space == IR_SPACE_HIT_ATTRIBUTE ||
           space == IR_SPACE_CALLABLE_DATA || space == IR_SPACE_INCOMING_CALLABLE_DATA;
}

static IrRef next_impure(const SpirvEmitter *e, IrRef position)
{
    IrRef at = position + 1;
    while (at < position + INSTRUCTIONS_PER_STORE &&
           ir_effect(e->fn, ir_inst(e->fn, at)) == IR_EFFECT_PURE)
        at++;
    return at;
}

// Finds the stores to the other parts, which must follow in order with no effect between them.
static bool find_stores(const SpirvEmitter *e, IrRef whole, IrRef *stores, uint32_t count)
{
    stores[0] = e->position;
    for (uint32_t i = 1; i < count; i++) {
        stores[i] = next_impure(e, stores[i - 1]);
        if (stored_whole(e, ir_inst(e->fn, stores[i]), i) != whole)
            return false;
    }
    return true;
}

bool spirv_join_stores(SpirvEmitter *e)
{
    JoinedStores *run = &e->joined;
    if (e->position > run->last) {
        IrRef whole = stored_whole(e, ir_inst(e->fn, e->position), 0);
        if (!whole || !is_plain_space(ir_space_of(spirv_type_of(e, whole))))
            return false;
        IrType type = ir_pointee(spirv_type_of(e, whole));
        uint32_t count = ir_is_aggregate(e->module, type) ? ir_part_count(e->module, type) : 0;
        IrRef stores[MAX_JOINED_STORES] = {IR_NONE};
        if (count == 0 || count > MAX_JOINED_STORES || !find_stores(e, whole, stores, count))
            return false;
        *run = (JoinedStores){.whole = whole, .last = stores[count - 1], .is_constant = true};
    }
    IrRef part = ir_inst(e->fn, e->position)->args[1];
    run->parts[run->count++] = part;
    run->is_constant &= ir_is_constant(part);
    if (e->position < run->last)
        return true;

    IrType type = ir_pointee(spirv_type_of(e, run->whole));
    IrRef value = run->is_constant
                      ? ir_const_from_parts(e->module, type, run->parts)
                      : spirv_op(e, SpvOpCompositeConstruct, type, run->parts, run->count);
    spirv_do(e, SpvOpStore, WORDS(run->whole, value));
    return true;
}
