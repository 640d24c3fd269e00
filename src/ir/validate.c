// The rules of structure and visibility. validate_types.c has those of operands.
#include "ir/validate.h"

typedef struct OpenArm {
    IrRef opener;
    uint32_t first_value; // In `visible_values`.
    bool is_last_arm;
} OpenArm;

typedef struct Validator {
    const IrFunction *fn;
    Arena *arena;
    const IrRef *ends;
    bool *is_visible;
    bool *is_exited;
    IrRefVec visible_values;
    VEC(OpenArm) open;
    IrOp previous_op;
} Validator;

static bool names_region(IrOp op)
{
    return ir_op_info[op].effect == IR_EFFECT_CONTROL && op != OP_UNREACHABLE && op != OP_NOP &&
           !ir_op_has_trait(op, IR_TRAIT_OPENS);
}

static bool is_marker(IrOp op)
{
    return op == OP_ELSE || op == OP_CASE || op == OP_END;
}

static const char *check_references(const Validator *v, IrRef ref, const IrInst *inst)
{
    const IrModule *module = v->fn->module;
    uint32_t expected = ir_op_info[inst->op].operand_count;
    if (expected != IR_OPERAND_LIST && inst->count != expected)
        return "wrong number of operands";
    if (names_region(inst->op) && (inst->count == 0 || !ir_is_inst(inst->args[0])))
        return "no region is named";
    for (uint32_t i = 0; i < inst->count; i++) {
        IrRef arg = inst->args[i];
        if ((ir_is_constant(arg) && ir_ref_index(arg) >= module->constants.count) ||
            (ir_is_global(arg) && ir_ref_index(arg) >= module->globals.count))
            return "an operand does not exist";
        if (!ir_is_inst(arg))
            continue;
        if (arg >= ref)
            return "an operand is defined later";
        bool is_region = ir_op_has_trait(ir_inst(v->fn, arg)->op, IR_TRAIT_OPENS);
        if (is_region != (i == 0 && names_region(inst->op)))
            return "a region and a value are confused";
        if (!v->is_visible[arg] && inst->op != OP_RESULT)
            return "an operand is not visible here";
    }
    return NULL;
}

// The values from `first` on must match the instructions with this op that follow `before`.
static const char *check_passed(const Validator *v, const IrInst *inst, uint32_t first,
                                IrRef before, IrOp receiver)
{
    if (ir_count_following(v->fn, before, receiver) != inst->count - first)
        return "wrong number of values";
    for (uint32_t i = first; i < inst->count; i++) {
        IrType type = ir_type_of(v->fn, inst->args[i]);
        if (type != ir_inst(v->fn, before + 1 + i - first)->type)
            return "a value has the wrong type";
        if (ir_is_aggregate(v->fn->module, type) || ir_is_pointer(type))
            return "an aggregate or a pointer passes through a region";
    }
    return NULL;
}

static const char *check_exit(Validator *v, const IrInst *inst)
{
    IrRef target = inst->args[0];
    v->is_exited[target] = true;
    if (target != IR_FUNCTION_REGION)
        return check_passed(v, inst, 1, v->ends[target], OP_RESULT);
    IrType type = inst->count == 2 ? ir_type_of(v->fn, inst->args[1]) : IR_VOID;
    return inst->count > 2 || type != v->fn->result_type ? "the wrong type is returned" : NULL;
}

static const char *check_marker(Validator *v, const IrInst *inst)
{
    OpenArm *arm = &VEC_LAST(&v->open);
    IrOp opener = ir_inst(v->fn, arm->opener)->op;
    if (inst->args[0] != arm->opener)
        return "it does not belong to the innermost region";
    if (inst->op == OP_END
            ? !arm->is_last_arm
            : arm->is_last_arm || opener != (inst->op == OP_ELSE ? OP_IF : OP_SWITCH))
        return "the region's arms are incomplete or out of order";
    for (uint32_t i = 1; i < inst->count; i++) {
        IrType selector = ir_type_of(v->fn, ir_inst(v->fn, arm->opener)->args[0]);
        if (!ir_is_constant(inst->args[i]) || ir_type_of(v->fn, inst->args[i]) != selector)
            return "a label is no constant of the selector's type";
    }

    while (v->visible_values.count > arm->first_value)
        v->is_visible[VEC_POP(&v->visible_values)] = false;
    arm->is_last_arm = inst->count == 1;
    if (inst->op == OP_END) {
        v->is_visible[arm->opener] = false;
        v->open.count--;
    }
    return NULL;
}

static const char *check_receiver(const Validator *v, IrRef ref, const IrInst *inst)
{
    IrRef before = inst->op == OP_PARAM ? inst->args[0] : v->ends[inst->args[0]];
    return inst->args[1] == ir_literal(ref - before - 1) ? NULL : "it is out of place";
}

static const char *check_structure(Validator *v, IrRef ref, const IrInst *inst)
{
    bool must_be_marker =
        ir_op_has_trait(v->previous_op, IR_TRAIT_TERMINATES) || v->previous_op == OP_SWITCH;
    if (is_marker(inst->op) != must_be_marker)
        return must_be_marker ? "it cannot be reached" : "the arm has no terminator";
    if (is_marker(inst->op))
        return check_marker(v, inst);
    if (v->previous_op == OP_END && inst->op != OP_UNREACHABLE &&
        !v->is_exited[ir_inst(v->fn, ref - 1)->args[0]])
        return "it follows a region that never ends";
    switch (inst->op) {
    case OP_LOOP:
        return check_passed(v, inst, 0, ref, OP_PARAM);
    case OP_REPEAT:
        if (inst->args[0] != VEC_LAST(&v->open).opener ||
            ir_inst(v->fn, inst->args[0])->op != OP_LOOP)
            return "the innermost region is not its loop";
        return check_passed(v, inst, 1, inst->args[0], OP_PARAM);
    case OP_EXIT:
        return check_exit(v, inst);
    case OP_PARAM:
    case OP_RESULT:
        return check_receiver(v, ref, inst);
    default:
        return ir_validate_types(v->fn, inst);
    }
}

static const char *check_instruction(Validator *v, IrRef ref)
{
    const IrInst *inst = ir_inst(v->fn, ref);
    if (inst->op == OP_NOP) {
        v->previous_op = v->previous_op == OP_END ? OP_NOP : v->previous_op;
        return NULL;
    }
    if ((inst->op == OP_FUNCTION) != (v->open.count == 0) || (!v->open.count && ref > 1))
        return "it stands outside the function";
    const char *fault = check_references(v, ref, inst);
    fault = fault ? fault : check_structure(v, ref, inst);
    if (fault)
        return fault;
    v->previous_op = inst->op;
    if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS)) {
        bool has_one_arm = inst->op != OP_IF && inst->op != OP_SWITCH;
        VEC_PUSH(v->arena, &v->open, (OpenArm){ref, v->visible_values.count, has_one_arm});
        v->is_visible[ref] = true;
    } else if (inst->type != IR_VOID) {
        VEC_PUSH(v->arena, &v->visible_values, ref);
        v->is_visible[ref] = true;
    }
    return NULL;
}

const char *ir_validate(const IrFunction *fn, IrRef *where)
{
    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint32_t count = ir_inst_count(fn);
    Validator v = {.fn = fn, .arena = scratch, .ends = ir_find_ends(fn, scratch)};
    v.is_visible = ARENA_ARRAY(scratch, bool, count);
    v.is_exited = ARENA_ARRAY(scratch, bool, count);
    const char *fault = NULL;
    for (IrRef ref = IR_FUNCTION_REGION; ref < count && !fault; ref++) {
        *where = ref;
        fault = check_instruction(&v, ref);
    }
    if (!fault && v.open.count)
        fault = "a region is never ended";
    arena_release(scratch, mark);
    return fault;
}
