// Decides which instructions to defer, and hands each to the file that writes its kind.
#include "back/spirv/emitter.h"

enum {
    // Writing a deferred instruction writes its deferred operands, by recursion.
    MAX_DEFERRED_DEPTH = 12
};

static IrRef write_part(SpirvEmitter *e, const IrInst *inst)
{
    switch (inst->op) {
    case OP_VECTOR:
        return spirv_vector(e, inst);
    case OP_EXTRACT:
        return spirv_extract(e, inst);
    case OP_CONSTRUCT:
        return spirv_op(e, SpvOpCompositeConstruct, inst->type, inst->args, inst->count);
    case OP_EXTRACT_AT:
        return spirv_op(e, SpvOpVectorExtractDynamic, inst->type,
                        WORDS(inst->args[0], spirv_any_sign(e, inst->args[1])));
    default:
        return spirv_op(e, SpvOpVectorInsertDynamic, inst->type,
                        WORDS(inst->args[0], inst->args[2], spirv_any_sign(e, inst->args[1])));
    }
}

static IrRef write_by_class(SpirvEmitter *e, const IrInst *inst)
{
    switch (ir_op_class(inst->op)) {
    case IR_CLASS_MEMORY:
        return inst->op == OP_VARIABLE ? spirv_local_variable(e, inst) : spirv_memory(e, inst);
    case IR_CLASS_HANDLE:
        return inst->op == OP_HANDLE ? spirv_load_handle(e, e->position) : spirv_memory(e, inst);
    case IR_CLASS_BUFFER:
        return inst->op == OP_BUFFER_STATUS ? spirv_stage_op(e, inst) : spirv_memory(e, inst);
    case IR_CLASS_ADDRESS:
        return spirv_memory(e, inst);
    case IR_CLASS_PARTS:
        return write_part(e, inst);
    case IR_CLASS_CONVERSION:
        return spirv_conversion(e, inst);
    case IR_CLASS_TEXTURE:
        return spirv_texture(e, inst);
    case IR_CLASS_SPIRV:
        return spirv_inline_instruction(e, inst);
    case IR_CLASS_WAVE:
        return spirv_wave(e, inst);
    default:
        return ir_op_computes(inst->op) ? spirv_arithmetic(e, inst) : spirv_stage_op(e, inst);
    }
}

void spirv_write_instruction(SpirvEmitter *e)
{
    const IrInst *inst = ir_inst(e->fn, e->position);
    IrRef result = write_by_class(e, inst);
    if (result == IR_NONE)
        return;
    SpvId id = spirv_id(e, result);
    e->slots[e->position].id = id;
    bool is_own_result = id == e->out.last_id && ir_ref_kind(result) == IR_REF_LITERAL;
    if (inst->name && e->env->options->debug_info && (is_own_result || inst->op == OP_VARIABLE))
        spirv_name(&e->out, id, atom_text(e->env, inst->name));
}

// These never stand for a value by themselves, or are followed without recursion.
static bool is_address(const IrInst *inst)
{
    return inst->op == OP_ACCESS || inst->op == OP_BUFFER_POINTER || inst->op == OP_HANDLE;
}

static bool may_be_absorbed(const SpirvEmitter *e, const IrInst *inst)
{
    switch (inst->op) {
    case OP_VECTOR:
    case OP_EXTRACT:
    case OP_NOT:
    case OP_SHL:
    case OP_SHR:
    case OP_F32_TO_F16:
        return true;
    case OP_AND:
        return ir_is_constant(inst->args[1]);
    case OP_CONSTRUCT:
        return ir_is_regular_matrix(inst->type);
    case OP_CONVERT:
    case OP_BITCAST:
        return spirv_any_sign(e, e->position) != e->position;
    default:
        return false;
    }
}

void spirv_visit(SpirvEmitter *e)
{
    const IrInst *inst = ir_inst(e->fn, e->position);
    if (e->slots[e->position].id) // It was written with an earlier one.
        return;
    if (is_address(inst) || may_be_absorbed(e, inst)) {
        uint32_t depth = 0;
        for (uint32_t i = 0; i < inst->count; i++) {
            if (ir_is_inst(inst->args[i]) && !e->slots[inst->args[i]].id)
                depth = max_u32(depth, e->slots[inst->args[i]].deferred_depth);
        }
        if (depth < MAX_DEFERRED_DEPTH || is_address(inst)) {
            e->slots[e->position].deferred_depth = depth + 1;
            return;
        }
    }
    spirv_write_instruction(e);
}
