// The rules for the types of operands and results.
#include "ir/constant.h"
#include "ir/validate.h"

#define WRONG_OPERAND "an operand has the wrong type"
#define WRONG_RESULT "the result has the wrong type"

static IrType operand_type(const IrFunction *fn, const IrInst *inst, uint32_t index)
{
    return ir_type_of(fn, inst->args[index]);
}

static bool is_index(IrType type)
{
    return ir_is_scalar(type) && ir_is_integer(type);
}

static bool is_handle(const IrFunction *fn, IrType type)
{
    return ir_type_kind(fn->module, type) == IR_TYPE_RESOURCE;
}

static const char *expect(bool holds, const char *fault)
{
    return holds ? NULL : fault;
}

static const char *check_vector(const IrFunction *fn, const IrInst *inst)
{
    if (!ir_is_vector(inst->type) || inst->count != 2 * ir_width(inst->type))
        return WRONG_RESULT;
    for (uint32_t i = 0; i < ir_width(inst->type); i++) {
        IrType source = operand_type(fn, inst, i);
        if (!ir_is_scalar_or_vector(source) || ir_scalar_of(source) != ir_scalar_of(inst->type))
            return WRONG_OPERAND;
        if (ir_vector_lane(inst, i).component >= ir_width(source))
            return "a lane names a component that its source lacks";
    }
    return NULL;
}

static const char *check_construct(const IrFunction *fn, const IrInst *inst)
{
    if (!ir_is_aggregate(fn->module, inst->type) ||
        inst->count != ir_part_count(fn->module, inst->type))
        return WRONG_RESULT;
    for (uint32_t i = 0; i < inst->count; i++) {
        if (operand_type(fn, inst, i) != ir_part_type(fn->module, inst->type, i))
            return WRONG_OPERAND;
    }
    return NULL;
}

static const char *check_access(const IrFunction *fn, const IrInst *inst)
{
    IrType base = operand_type(fn, inst, 0);
    IrRef index = inst->args[1];
    if (!ir_is_pointer(base) || !is_index(ir_type_of(fn, index)))
        return WRONG_OPERAND;
    if (ir_type_kind(fn->module, ir_pointee(base)) == IR_TYPE_STRUCT && !ir_is_constant(index))
        return "a member is chosen at run time";
    uint32_t part = ir_is_constant(index) ? ir_const_as_index(fn->module, index) : 0;
    IrType pointee = ir_part_type(fn->module, ir_pointee(base), part);
    return expect(pointee != IR_VOID && inst->type == ir_pointer_type(ir_space_of(base), pointee),
                  WRONG_RESULT);
}

static const char *check_write(const IrFunction *fn, IrType pointer, IrRef value)
{
    if (!ir_is_pointer(pointer) || ir_pointee(pointer) != ir_type_of(fn, value))
        return WRONG_OPERAND;
    return expect(!ir_space_is_read_only(ir_space_of(pointer)), "it writes to read-only memory");
}

static const char *check_call(const IrFunction *fn, const IrInst *inst)
{
    if (inst->count == 0 || ir_ref_index(inst->args[0]) >= fn->module->functions.count)
        return "the callee does not exist";
    const IrFunction *callee = fn->module->functions.items[ir_ref_index(inst->args[0])];
    if (ir_count_following(callee, IR_FUNCTION_REGION, OP_PARAM) != inst->count - 1u)
        return "wrong number of arguments";
    for (uint32_t i = 1; i < inst->count; i++) {
        IrType parameter = ir_inst(callee, IR_FUNCTION_REGION + i)->type;
        IrType argument = operand_type(fn, inst, i);
        if (ir_pointee(parameter) != ir_pointee(argument) ||
            ir_is_pointer(parameter) != ir_is_pointer(argument))
            return WRONG_OPERAND;
    }
    return expect(inst->type == callee->result_type, WRONG_RESULT);
}

static const char *check_select(const IrFunction *fn, const IrInst *inst)
{
    IrType condition = ir_is_vector(inst->type) ? ir_with_scalar(inst->type, IR_BOOL) : IR_BOOL;
    if (!ir_is_scalar_or_vector(inst->type) && !is_handle(fn, inst->type) &&
        !ir_is_spirv_type(fn->module, inst->type))
        return WRONG_RESULT;
    return expect(operand_type(fn, inst, 0) == condition &&
                      operand_type(fn, inst, 1) == inst->type &&
                      operand_type(fn, inst, 2) == inst->type,
                  WRONG_OPERAND);
}

static const char *check_texture(const IrFunction *fn, const IrInst *inst)
{
    IrRef sampler = inst->args[IR_SLOT_SAMPLER];
    if (sampler && !is_handle(fn, ir_type_of(fn, sampler)))
        return WRONG_OPERAND;
    if (inst->args[IR_SLOT_DIMENSION])
        return expect(sampler != IR_NONE, WRONG_OPERAND);
    return expect(is_handle(fn, operand_type(fn, inst, IR_SLOT_TEXTURE)), WRONG_OPERAND);
}

static const char *check_product(const IrFunction *fn, const IrInst *inst)
{
    IrType left = operand_type(fn, inst, 0);
    IrType right = operand_type(fn, inst, 1);
    uint32_t inner = ir_is_matrix(right) ? ir_rows(right) : ir_width(right);
    return expect(ir_width(left) == inner && ir_scalar_of(left) == ir_scalar_of(right),
                  WRONG_OPERAND);
}

// What the op table says.
static const char *check_by_table(const IrFunction *fn, const IrInst *inst)
{
    const IrOpInfo *info = &ir_op_info[inst->op];
    if (info->result == IR_RESULT_NONE && inst->type != IR_VOID)
        return WRONG_RESULT;
    if (inst->count == 0)
        return NULL;
    IrType first = operand_type(fn, inst, 0);
    if (info->scalars && !ir_scalar_is_one_of(first, info->scalars))
        return WRONG_OPERAND;
    if (info->result > IR_RESULT_GIVEN && inst->type != ir_result_type(inst->op, first))
        return WRONG_RESULT;
    bool is_per_component = info->traits & IR_TRAIT_PER_COMPONENT;
    if (is_per_component &&
        (!ir_is_scalar_or_vector(first) || ir_width(first) != ir_width(inst->type)))
        return WRONG_OPERAND;
    for (uint32_t i = 1; i < inst->count && (is_per_component || info->scalars); i++) {
        IrType expected = inst->op == OP_REFRACT && i == 2 ? ir_scalar_of(first) : first;
        if (operand_type(fn, inst, i) != expected)
            return WRONG_OPERAND;
    }
    return NULL;
}

const char *ir_validate_types(const IrFunction *fn, const IrInst *inst)
{
    IrType first = inst->count ? operand_type(fn, inst, 0) : IR_VOID;
    switch (inst->op) {
    case OP_IF:
    case OP_DISCARD:
        return expect(first == IR_BOOL, WRONG_OPERAND);
    case OP_SWITCH:
        return expect(is_index(first), WRONG_OPERAND);
    case OP_CALL:
        return check_call(fn, inst);
    case OP_VARIABLE:
        return expect(ir_space_of(inst->type) == IR_SPACE_FUNCTION, WRONG_RESULT);
    case OP_ACCESS:
        return check_access(fn, inst);
    case OP_LOAD:
        return expect(ir_is_pointer(first) && ir_pointee(first) == inst->type, WRONG_RESULT);
    case OP_STORE:
        return check_write(fn, first, inst->args[1]);
    case OP_ATOMIC:
        return check_write(fn, first, inst->args[2]);
    case OP_VECTOR:
        return check_vector(fn, inst);
    case OP_CONSTRUCT:
        return check_construct(fn, inst);
    case OP_EXTRACT:
        return expect(inst->type == ir_part_type(fn->module, first, ir_ref_index(inst->args[1])),
                      WRONG_RESULT);
    case OP_EXTRACT_AT:
        if (fn->indexes_only_memory && !ir_is_vector(first))
            return "an aggregate value is indexed after that was lowered";
        return expect(is_index(operand_type(fn, inst, 1)) &&
                          inst->type == ir_part_type(fn->module, first, 0),
                      WRONG_OPERAND);
    case OP_SELECT:
        return check_select(fn, inst);
    case OP_BITCAST:
        if (ir_bit_size(first) != ir_bit_size(inst->type))
            return WRONG_RESULT;
        break;
    case OP_VECTOR_TIMES_MATRIX:
    case OP_MATRIX_TIMES_VECTOR:
    case OP_MATRIX_TIMES_MATRIX:
        return check_product(fn, inst);
    default:
        break;
    }
    if (ir_op_info[inst->op].operand_count == IR_SLOT_COUNT)
        return check_texture(fn, inst);
    return check_by_table(fn, inst);
}
