// Where folding starts: constants, then operations on splats, then the rules for each op.
#include "ir/fold.h"

#include "ir/eval.h"

enum {
    MAX_OPERANDS = 3
};

static bool all_constant(const IrInst *inst)
{
    for (uint32_t i = 0; i < inst->count; i++) {
        if (!ir_is_constant(inst->args[i]))
            return false;
    }
    return true;
}

static IrRef evaluate_components(IrBuilder *b, const IrInst *inst)
{
    IrType operand = ir_scalar_of(ir_value_type(b, inst->args[0]));
    uint64_t results[IR_MAX_WIDTH];
    for (uint32_t component = 0; component < ir_width(inst->type); component++) {
        uint64_t in[MAX_OPERANDS] = {0};
        for (uint32_t i = 0; i < inst->count; i++)
            in[i] = ir_const_bits(b->module, inst->args[i], component);
        if (!ir_eval(inst->op, ir_scalar_of(inst->type), operand, in, &results[component]))
            return IR_NONE;
    }
    return ir_const_from_bits(b->module, inst->type, results);
}

static IrRef evaluate_packing(IrBuilder *b, const IrInst *inst)
{
    IrRef operand = inst->args[0];
    IrType vector = inst->op == OP_PACK ? ir_value_type(b, operand) : inst->type;
    uint64_t results[IR_MAX_WIDTH] = {0};
    for (uint32_t i = 0; i < ir_width(vector); i++) {
        uint32_t shift = i * ir_bit_size(vector);
        if (inst->op == OP_PACK)
            results[0] |= ir_const_bits(b->module, operand, i) << shift;
        else
            results[i] = ir_const_bits(b->module, operand, 0) >> shift & ir_value_mask(vector);
    }
    return ir_const_from_bits(b->module, inst->type, results);
}

// Where the exact result would differ from what the same code gives at run time.
static bool folds_by_expansion(const IrModule *module, const IrInst *inst)
{
    switch (inst->op) {
    case OP_F32_TO_F16:
        return module->meaning.folds_halves_toward_zero;
    case OP_ASIN:
    case OP_ACOS:
    case OP_ATAN:
    case OP_ATAN2:
        return ir_promises(module, IR_PROMISE_POLYNOMIAL_ARCS) && ir_bit_size(inst->type) < 64;
    default:
        return false;
    }
}

static NEVER_INLINE IrRef fold_constants(IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_PACK || inst->op == OP_UNPACK)
        return evaluate_packing(b, inst);
    if (inst->op == OP_NON_UNIFORM) {
        b->module->marks_constants_non_uniform = true;
        return inst->args[0];
    }
    if (folds_by_expansion(b->module, inst))
        return ir_expand(b, inst);
    if (ir_op_has_trait(inst->op, IR_TRAIT_PER_COMPONENT)) {
        if (ir_op_info[inst->op].effect == IR_EFFECT_QUAD)
            return ir_const_zero(b->module, inst->type);
        IrRef value = evaluate_components(b, inst);
        if (value)
            return value;
    }
    return ir_expand(b, inst);
}

// If every operand repeats one scalar, the work is done once.
static NEVER_INLINE IrRef fold_splats(IrBuilder *b, const IrInst *inst)
{
    IrLane lanes[MAX_OPERANDS];
    for (uint32_t i = 0; i < inst->count; i++) {
        lanes[i] = ir_splat_lane(b->fn, inst->args[i]);
        if (!lanes[i].source)
            return IR_NONE;
    }
    IrRef scalars[MAX_OPERANDS];
    for (uint32_t i = 0; i < inst->count; i++)
        scalars[i] = ir_extract(b, lanes[i].source, lanes[i].component);
    IrRef scalar =
        ir_emit_flagged(b, inst->op, ir_scalar_of(inst->type), inst->flags, scalars, inst->count);
    return ir_splat(b, scalar, inst->type);
}

// A scalar that was padded with zeros needs no vector arithmetic, as long as the other operands too
// are constant in the other components.
static NEVER_INLINE IrRef fold_padded_scalar(IrBuilder *b, const IrInst *inst)
{
    uint32_t varying = 0;
    bool is_padded = false;
    for (uint32_t i = 0; i < inst->count; i++) {
        if (ir_is_constant(inst->args[i]))
            continue;
        const IrInst *vector = ir_match(b, inst->args[i], OP_VECTOR);
        if (!vector)
            return IR_NONE;
        uint32_t zeros = 0;
        for (uint32_t lane = 0; lane < vector->count / 2; lane++) {
            IrRef source = vector->args[lane];
            if (!ir_is_scalar(ir_value_type(b, source)))
                return IR_NONE;
            varying |= (uint32_t)!ir_is_constant(source) << lane;
            zeros += ir_const_equals(b->module, source, 0);
        }
        is_padded |= zeros + 1 == vector->count / 2;
    }
    bool is_one = varying && !(varying & (varying - 1));
    return is_one && is_padded ? ir_expand_by_components(b, inst) : IR_NONE;
}

static IrRef fold_load(IrBuilder *b, const IrInst *inst)
{
    IrRef pointer = inst->args[0];
    if (ir_space_of(ir_value_type(b, pointer)) != IR_SPACE_CONSTANT)
        return IR_NONE;
    if (ir_is_global(pointer)) {
        const IrGlobal *table = ir_global(b->module, pointer);
        return table->constant_id.is_given ? IR_NONE : table->initializer;
    }
    // A constant path into a table. Any other would come back here from the whole value's fold.
    for (IrRef step = pointer; !ir_is_global(step); step = ir_inst(b->fn, step)->args[0]) {
        if (!ir_match(b, step, OP_ACCESS) || !ir_is_constant(ir_inst(b->fn, step)->args[1]))
            return IR_NONE;
    }
    if (ir_global(b->module, ir_pointer_root(b->fn, pointer))->constant_id.is_given)
        return IR_NONE;
    const IrInst *access = ir_inst(b->fn, pointer);
    return ir_extract_at(b, ir_load(b, access->args[0]), access->args[1]);
}

static IrRef fold_by_class(IrBuilder *b, const IrInst *inst)
{
    switch (ir_op_class(inst->op)) {
    case IR_CLASS_ARITHMETIC:
    case IR_CLASS_TRANSCENDENTAL:
    case IR_CLASS_GEOMETRY:
        return inst->op == OP_SELECT ? ir_fold_logic(b, inst) : ir_fold_arithmetic(b, inst);
    case IR_CLASS_MATRIX:
        return ir_fold_matrices(b, inst);
    case IR_CLASS_CONVERSION:
    case IR_CLASS_COMPARISON:
    case IR_CLASS_BITS:
        return ir_fold_logic(b, inst);
    default:
        return IR_NONE;
    }
}

IrRef ir_fold(IrBuilder *b, const IrInst *inst)
{
    IrOp op = inst->op;
    if (ir_op_class(op) == IR_CLASS_PARTS || op == OP_TRANSPOSE)
        return ir_fold_parts(b, inst);
    if (ir_op_class(op) == IR_CLASS_MEMORY)
        return op == OP_LOAD ? fold_load(b, inst) : IR_NONE;
    if (ir_op_info[op].effect > IR_EFFECT_QUAD || inst->count == 0)
        return IR_NONE;

    // Few first operands are constants or splats, and these steps need one.
    IrRef first = inst->args[0];
    IrRef value = IR_NONE;
    if (ir_is_constant(first) || ir_match(b, first, OP_VECTOR)) {
        if (ir_is_numeric(inst->type) && all_constant(inst))
            value = fold_constants(b, inst);
        bool is_per_component =
            ir_is_vector(inst->type) && ir_op_has_trait(op, IR_TRAIT_PER_COMPONENT);
        if (!value && is_per_component)
            value = fold_splats(b, inst);
        if (!value && is_per_component && b->fn->allows_inexact && ir_is_float(inst->type))
            value = fold_padded_scalar(b, inst);
    }
    return value ? value : fold_by_class(b, inst);
}

bool ir_does_nothing(const IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_DISCARD)
        return ir_const_equals(b->module, inst->args[0], 0);
    return inst->op == OP_STORE && ir_is_undefined(b->module, inst->args[1]) &&
           ir_space_of(ir_value_type(b, inst->args[0])) == IR_SPACE_FUNCTION;
}
