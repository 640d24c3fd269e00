// One backward scan. Whatever leaves a region counts as wholly needed, so loops need no second.
#include "layout/demand.h"

enum {
    ROW_MASK = (1 << DEMAND_ROW_BITS) - 1,
    MAX_ROWS = 4
};

static uint32_t row_of(uint32_t demand, uint32_t row)
{
    return demand >> row * DEMAND_ROW_BITS & ROW_MASK;
}

static uint32_t needed_rows(uint32_t demand)
{
    uint32_t rows = 0;
    for (uint32_t row = 0; row < MAX_ROWS; row++)
        rows |= (uint32_t)(row_of(demand, row) != 0) << row;
    return rows;
}

static uint32_t needed_columns(uint32_t demand)
{
    uint32_t columns = 0;
    for (uint32_t row = 0; row < MAX_ROWS; row++)
        columns |= row_of(demand, row);
    return columns;
}

// The components where these rows and columns cross.
static uint32_t crossing(uint32_t rows, uint32_t columns)
{
    uint32_t demand = 0;
    for (uint32_t row = 0; row < MAX_ROWS; row++) {
        if (rows >> row & 1)
            demand |= (columns & ROW_MASK) << row * DEMAND_ROW_BITS;
    }
    return demand;
}

static uint32_t transposed(uint32_t demand)
{
    uint32_t result = 0;
    for (uint32_t row = 0; row < MAX_ROWS; row++)
        result |= crossing(row_of(demand, row), 1u << row);
    return result;
}

static uint32_t demand_of_extract(const IrFunction *fn, const IrInst *inst, uint32_t demand)
{
    IrType whole = ir_type_of(fn, inst->args[0]);
    uint32_t index = ir_ref_index(inst->args[1]);
    if (ir_is_matrix(whole))
        return crossing(1u << index, demand);
    return ir_is_numeric(whole) ? 1u << index : index + 1;
}

// What an instruction whose result has this demand needs of one operand.
static uint32_t demand_of_operand(const IrFunction *fn, const IrInst *inst, uint32_t operand,
                                  uint32_t demand)
{
    switch (inst->op) {
    case OP_VECTOR:
        return (demand >> operand & 1) << ir_vector_lane(inst, operand).component;
    case OP_EXTRACT:
        return demand_of_extract(fn, inst, demand);
    case OP_CONSTRUCT:
        return ir_is_matrix(inst->type) ? row_of(demand, operand) : DEMAND_ALL;
    case OP_TRANSPOSE:
        return transposed(demand);
    case OP_VECTOR_TIMES_MATRIX:
        return operand == 1 ? crossing(ROW_MASK, demand) : DEMAND_ALL;
    case OP_MATRIX_TIMES_VECTOR:
        return operand == 0 ? crossing(demand, ROW_MASK) : DEMAND_ALL;
    case OP_MATRIX_TIMES_MATRIX:
        return operand == 0 ? crossing(needed_rows(demand), ROW_MASK)
                            : crossing(ROW_MASK, needed_columns(demand));
    default:
        return ir_op_has_trait(inst->op, IR_TRAIT_PER_COMPONENT) && ir_is_vector(inst->type)
                   ? demand
                   : DEMAND_ALL;
    }
}

const uint32_t *demand_find(const IrFunction *fn, Arena *arena)
{
    uint32_t *demands = ARENA_ARRAY(arena, uint32_t, ir_inst_count(fn));
    for (IrRef ref = ir_inst_count(fn); ref-- > 1;) {
        const IrInst *inst = ir_inst(fn, ref);
        if (demands[ref] == 0 && ir_effect(fn, inst) == IR_EFFECT_PURE)
            continue;
        for (uint32_t i = 0; i < inst->count; i++) {
            IrRef operand = inst->args[i];
            if (!ir_is_inst(operand))
                continue;
            uint32_t demand = demand_of_operand(fn, inst, i, demands[ref]);
            demands[operand] = ir_is_compound(ir_type_of(fn, operand))
                                   ? max_u32(demands[operand], demand)
                                   : demands[operand] | demand;
        }
    }
    return demands;
}
