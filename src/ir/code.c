// The storage of instructions. A pass reads one buffer and fills another, so a few are recycled.
#include "ir/builder_state.h"

enum {
    FIRST_INSTRUCTIONS = 32,
    FIRST_OPERANDS = 64,
    MAX_OPERANDS = (1 << 24) - 1
};

void ir_acquire_code(IrFunction *fn)
{
    IrModule *module = fn->module;
    fn->code = module->spare_code.count ? VEC_POP(&module->spare_code) : (IrCode){0};
    fn->code.insts.count = 0;
    fn->code.operands_used = 0;
    fn->ops = (IrOpSet){0};
    fn->has_no_dead_code = false;
    VEC_RESERVE(module->env->arena, &fn->code.insts, FIRST_INSTRUCTIONS);
    VEC_PUSH(module->env->arena, &fn->code.insts, (IrInst){.op = OP_NOP});
}

void ir_release_code(IrModule *module, const IrCode *code)
{
    if (code->insts.capacity)
        VEC_PUSH(module->env->arena, &module->spare_code, *code);
}

// Earlier operands stay where they are, since instructions point to them.
static void grow_operands(IrFunction *fn, uint32_t needed)
{
    IrCode *code = &fn->code;
    code->operands_capacity = max_u32(2 * code->operands_capacity + FIRST_OPERANDS, needed);
    code->operands = arena_alloc(fn->module->env->arena, code->operands_capacity * sizeof(IrRef));
    code->operands_used = 0;
}

void ir_reserve_like(IrFunction *fn, const IrFunction *model)
{
    enum {
        SPARE_SHARE = 8,
        OPERANDS_PER_INSTRUCTION = 3
    };
    Env *env = fn->module->env;
    uint32_t count = ir_inst_count(model);
    if (fn->code.insts.capacity >= count)
        return;
    count = min_u32(count + count / SPARE_SHARE, env->options->limits.instructions);
    VEC_RESERVE(env->arena, &fn->code.insts, count);
    fn->code.insts.capacity = min_u32(fn->code.insts.capacity, env->options->limits.instructions);
    if (fn->code.operands_capacity < count * OPERANDS_PER_INSTRUCTION)
        grow_operands(fn, count * OPERANDS_PER_INSTRUCTION);
}

static void grow_instructions(IrFunction *fn, SourceLoc loc)
{
    Env *env = fn->module->env;
    uint32_t limit = env->options->limits.instructions;
    if (fn->code.insts.count >= limit)
        diag_limit(env, loc, "the shader exceeds the limit of %u instructions", limit);
    VEC_RESERVE(env->arena, &fn->code.insts, (size_t)fn->code.insts.count + 1);
    fn->code.insts.capacity = min_u32(fn->code.insts.capacity, limit);
}

void ir_check_operand_count(const IrModule *module, SourceLoc loc, size_t count)
{
    if (count > MAX_OPERANDS)
        diag_limit(module->env, loc, "a value has more than %d parts", MAX_OPERANDS);
}

NEVER_INLINE void ir_grow_code(IrFunction *fn, const IrInst *inst)
{
    if (fn->code.insts.count == fn->code.insts.capacity)
        grow_instructions(fn, inst->loc);
    if (fn->code.operands_capacity - fn->code.operands_used <= inst->count)
        grow_operands(fn, inst->count);
}

IrRef ir_append(IrFunction *fn, const IrInst *inst)
{
    IrRef *args = ir_make_room(fn, inst);
    for (uint32_t i = 0, count = inst->count; i < count; i++)
        args[i] = inst->args[i];
    return ir_commit(fn, inst, args);
}

void ir_insert_at_start(IrFunction *fn, uint32_t count)
{
    const IrInst nothing = {.op = OP_NOP, .loc = fn->loc};
    uint32_t old_count = ir_inst_count(fn);
    for (uint32_t i = 0; i < count; i++)
        ir_append(fn, &nothing);
    IrInst *insts = fn->code.insts.items;
    for (IrRef ref = old_count - 1; ref > IR_FUNCTION_REGION; ref--) {
        IrInst moved = insts[ref];
        for (uint32_t i = 0; i < moved.count; i++) {
            if (ir_is_inst(moved.args[i]) && moved.args[i] > IR_FUNCTION_REGION)
                ir_editable_args(&moved)[i] += count;
        }
        insts[ref] = nothing;
        insts[ref + count] = moved;
    }
}
