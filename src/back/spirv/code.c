// Writes the instructions of a function: resolves operands, and keeps code in the order of the IR.
#include "back/spirv/emitter.h"

enum {
    EXPECTED_WORDS_PER_INSTRUCTION = 6
};

void spirv_code_begin(SpirvEmitter *e)
{
    uint32_t count = ir_inst_count(e->fn);
    e->slots = ARENA_ARRAY(e->arena, SpirvSlot, count);
    e->components = (Map){0};
    e->fixed_chains = (WordMap){0};
    e->joined.last = IR_NONE;
    e->sampled_images = (WordMap){0};
    e->code.count = 0;
    VEC_RESERVE(e->arena, &e->code, (size_t)count * EXPECTED_WORDS_PER_INSTRUCTION);
    VEC_PUSH(e->arena, &e->code, 0); // So that index 0 can end a list.
    e->position = IR_NONE;
}

// A line holds to the end of its block, and nothing may part a merge from its branch.
static void mark_line(SpirvEmitter *e, IrRef position, SpvOp op, SpvOp previous, uint64_t *line)
{
    if (op == SpvOpLabel)
        *line = 0;
    else if (op != SpvOpPhi && previous != SpvOpSelectionMerge && previous != SpvOpLoopMerge)
        spirv_write_line(e, ir_inst(e->fn, position)->loc, line);
}

void spirv_code_end(SpirvEmitter *e)
{
    U32Vec *functions = &e->out.sections[SECTION_FUNCTIONS];
    VEC_RESERVE(e->arena, functions, (size_t)functions->count + e->code.count);
    uint64_t line = 0;
    SpvOp previous = SpvOpNop;
    for (IrRef position = 0; position < ir_inst_count(e->fn); position++) {
        for (uint32_t at = e->slots[position].first; at; at = e->code.items[at]) {
            const uint32_t *words = &e->code.items[at + 1];
            SpvOp op = (SpvOp)(words[0] & SpvOpCodeMask);
            if (e->file_strings)
                mark_line(e, position, op, previous, &line);
            uint32_t count = words[0] >> SpvWordCountShift;
            VEC_RESERVE(e->arena, functions, (size_t)functions->count + count);
            uint32_t *end = functions->items + functions->count;
            for (uint32_t i = 0; i < count; i++)
                end[i] = words[i];
            functions->count += count;
            previous = op;
        }
    }
}

IrRef spirv_move_to(SpirvEmitter *e, IrRef position)
{
    IrRef before = e->position;
    e->position = position;
    SourceLoc loc = ir_inst(e->fn, position)->loc;
    e->out.loc = loc != LOC_NONE ? loc : e->entry->loc;
    return before;
}

static SpvId write_deferred(SpirvEmitter *e, IrRef value)
{
    if (!e->slots[value].deferred_depth)
        diag_internal(e->env, e->out.loc, "SPIR-V: a value is used before it is written");
    IrRef user = spirv_move_to(e, value);
    spirv_write_instruction(e);
    spirv_move_to(e, user);
    return e->slots[value].id;
}

SpvId spirv_id(SpirvEmitter *e, IrRef operand)
{
    switch (ir_ref_kind(operand)) {
    case IR_REF_INSTRUCTION:
        return e->slots[operand].id ? e->slots[operand].id : write_deferred(e, operand);
    case IR_REF_CONSTANT:
        return spirv_constant(e, operand);
    case IR_REF_GLOBAL:
        return spirv_global_variable(e, operand)->id;
    default:
        return ir_ref_index(operand);
    }
}

uint32_t spirv_code(SpirvEmitter *e, SpvOp op, const uint32_t *words, uint32_t count)
{
    uint32_t head = spirv_instruction_head(&e->out, op, count);
    uint32_t at = e->code.count;
    VEC_RESERVE(e->arena, &e->code, (size_t)at + count + 2);
    e->code.count += count + 2;
    uint32_t *code = e->code.items;
    code[at] = 0;
    code[at + 1] = head;
    for (uint32_t i = 0; i < count; i++)
        code[at + 2 + i] = words[i];

    SpirvSlot *slot = &e->slots[e->position];
    if (slot->last)
        code[slot->last] = at;
    else
        slot->first = at;
    slot->last = at;
    return at + 2;
}

static void push_word(SpirvEmitter *e, uint32_t word)
{
    VEC_PUSH(e->arena, &e->operands, word);
}

static void push_operands(SpirvEmitter *e, const IrRef *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        push_word(e, spirv_id(e, operands[i]));
}

static void write_pushed(SpirvEmitter *e, SpvOp op, uint32_t base)
{
    uint32_t count = e->operands.count - base;
    spirv_code(e, op, count > 0 ? &e->operands.items[base] : NULL, count);
    e->operands.count = base;
}

void spirv_do(SpirvEmitter *e, SpvOp op, const IrRef *operands, uint32_t count)
{
    uint32_t base = e->operands.count;
    push_operands(e, operands, count);
    write_pushed(e, op, base);
}

IrRef spirv_op_of(SpirvEmitter *e, SpvOp op, SpvId type, const IrRef *operands, uint32_t count)
{
    uint32_t base = e->operands.count;
    push_word(e, type);
    push_word(e, 0);
    push_operands(e, operands, count);
    SpvId result = spirv_new_id(&e->out);
    e->operands.items[base + 1] = result;
    write_pushed(e, op, base);
    return ir_literal(result);
}

static bool can_contract(SpvOp op)
{
    switch (op) {
    case SpvOpFNegate:
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpFRem:
    case SpvOpDot:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        return true;
    default:
        return false;
    }
}

IrRef spirv_op(SpirvEmitter *e, SpvOp op, IrType type, const IrRef *operands, uint32_t count)
{
    IrRef result = spirv_op_of(e, op, spirv_type(e, type), operands, count);
    if (ir_is_minimum_precision(type))
        spirv_decorate(&e->out, ir_ref_index(result), SpvDecorationRelaxedPrecision);
    bool is_precise =
        (ir_inst(e->fn, e->position)->flags & IR_FLAG_PRECISE) || e->env->options->ieee_strict;
    if (is_precise && can_contract(op))
        spirv_decorate(&e->out, ir_ref_index(result), SpvDecorationNoContraction);
    return result;
}

IrRef spirv_glsl(SpirvEmitter *e, uint32_t op, IrType type, const IrRef *operands, uint32_t count)
{
    if (!e->glsl_import)
        e->glsl_import = spirv_import(&e->out, "GLSL.std.450");
    enum {
        MAX_OPERANDS = 3
    };
    IrRef all[2 + MAX_OPERANDS] = {ir_literal(e->glsl_import), ir_literal(op)};
    for (uint32_t i = 0; i < count; i++)
        all[2 + i] = operands[i];
    return spirv_op(e, SpvOpExtInst, type, all, 2 + count);
}

IrRef spirv_any_sign(const SpirvEmitter *e, IrRef value)
{
    const IrInst *cast = ir_inst(e->fn, value);
    if ((cast->op != OP_CONVERT && cast->op != OP_BITCAST) || !ir_is_integer(cast->type))
        return value;
    IrType source = spirv_type_of(e, cast->args[0]);
    bool keeps_bits = ir_is_integer(source) && ir_bit_size(source) == ir_bit_size(cast->type);
    // A driver may widen a relaxed value by the signedness of the instruction that takes it.
    return keeps_bits && !ir_is_minimum_precision(source) ? cast->args[0] : value;
}
