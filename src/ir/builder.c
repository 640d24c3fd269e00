// The builder's core: an instruction is folded, expanded if its op is banned, merged with an equal
// one, or else stored.
#include "ir/builder_state.h"
#include "ir/fold.h"

static IrBuilderState *acquire_state(IrModule *module)
{
    IrBuilderState *state = module->spare_builders;
    if (!state)
        return ARENA_NEW(module->env->arena, IrBuilderState);
    module->spare_builders = state->next_spare;
    return state;
}

static void release_state(IrModule *module, IrBuilderState *state)
{
    ir_forget_values(state, 0);
    state->regions.count = 0;
    state->exits.count = 0;
    state->parameters.count = 0;
    state->next_spare = module->spare_builders;
    module->spare_builders = state;
}

static void begin_with_state(IrBuilder *b, IrFunction *fn, IrBuilderState *state)
{
    *b = (IrBuilder){
        .module = fn->module, .fn = fn, .loc = fn->loc, .is_reachable = true, .state = state};
    state->epoch = 1;
    ir_acquire_code(fn);
    IrRef opener = ir_append(fn, &(IrInst){.op = OP_FUNCTION, .loc = fn->loc});
    VEC_PUSH(builder_arena(b), &state->regions, (OpenRegion){.op = OP_FUNCTION, .opener = opener});
}

void ir_builder_begin(IrBuilder *b, IrFunction *fn)
{
    begin_with_state(b, fn, acquire_state(fn->module));
}

void ir_builder_end(IrBuilder *b)
{
    if (b->state->regions.count != 1)
        diag_internal(b->module->env, b->loc, "a region was left open");
    IrType result = b->fn->result_type;
    if (b->is_reachable)
        ir_return(b, result == IR_VOID ? IR_NONE : ir_undefined(b->module, result));
    const IrRef region = IR_FUNCTION_REGION;
    ir_append(b->fn, &(IrInst){.op = OP_END, .count = 1, .loc = b->loc, .args = &region});
    release_state(b->module, b->state);
}

void ir_builder_begin_scratch(IrBuilder *b, IrModule *module)
{
    IrBuilderState *state = acquire_state(module);
    state->scratch_function = (IrFunction){.module = module};
    begin_with_state(b, &state->scratch_function, state);
}

void ir_builder_end_scratch(IrBuilder *b)
{
    ir_release_code(b->module, &b->fn->code);
    release_state(b->module, b->state);
}

IrRef ir_parameter(IrBuilder *b, IrType type)
{
    const IrRef args[] = {IR_FUNCTION_REGION,
                          ir_literal(ir_inst_count(b->fn) - IR_FUNCTION_REGION - 1)};
    IrInst inst = {.op = OP_PARAM, .count = 2, .type = type, .loc = b->loc, .args = args};
    return ir_append(b->fn, &inst);
}

void ir_name(IrBuilder *b, IrRef value, Atom name)
{
    const IrInst *inst = ir_inst(b->fn, value);
    // Messages need the names of variables.
    if ((b->module->keeps_names || inst->op == OP_VARIABLE) && ir_is_inst(value) && !inst->name)
        b->fn->code.insts.items[value].name = name;
}

// Other threads may change a coherent resource between any two reads. Until a handle is resolved,
// any resource may be coherent.
static bool reads_own_memory(const IrBuilder *b, const IrInst *inst)
{
    if (inst->op == OP_SYSTEM_VALUE || inst->op == OP_QUERY_GET)
        return true;
    if (inst->op == OP_LOAD && ir_space_of(ir_value_type(b, inst->args[0])) != IR_SPACE_STORAGE)
        return true;
    IrRef global = ir_root_global(b->fn, inst->args[0]);
    return global && !ir_global(b->module, global)->binding.is_coherent;
}

static IrRef store_inst(IrBuilder *b, const IrInst *inst)
{
    if (ir_op_info[inst->op].effect <= IR_EFFECT_QUAD)
        return ir_number_value(b, inst, 0);
    switch (ir_effect(b->fn, inst)) {
    case IR_EFFECT_PURE:
        return ir_number_value(b, inst, 0);
    case IR_EFFECT_READ:
        if (reads_own_memory(b, inst))
            return ir_number_value(b, inst, b->state->epoch);
        break;
    case IR_EFFECT_WRITE:
        if (ir_does_nothing(b, inst))
            return IR_NONE;
        b->state->epoch++;
        break;
    default:
        break;
    }
    return ir_append(b->fn, inst);
}

// Constants go second, and other values in order of definition, so that equal values merge.
static bool should_swap(IrRef first, IrRef second)
{
    return !ir_is_constant(second) && first > second;
}

static NEVER_INLINE IrRef expand_missing_op(IrBuilder *b, const IrInst *inst)
{
    for (uint32_t i = 0; i < b->fn->partly_missing.count; i++) {
        const IrMissingOp *row = &b->fn->partly_missing.items[i];
        if (ir_is_missing(b->fn, inst, row))
            return row->expand ? row->expand(b, inst) : ir_expand(b, inst);
    }
    return ir_may_form(b, inst->op) ? IR_NONE : ir_expand(b, inst);
}

IrRef ir_emit_flagged(IrBuilder *b, IrOp op, IrType type, uint32_t flags, const IrRef *args,
                      uint32_t count)
{
    if (!b->is_reachable)
        return type == IR_VOID ? IR_NONE : ir_undefined(b->module, type);

    IrRef swapped[2];
    if (ir_op_has_trait(op, IR_TRAIT_COMMUTES) && should_swap(args[0], args[1])) {
        swapped[0] = args[1];
        swapped[1] = args[0];
        args = swapped;
    }
    uint32_t outer_flags = b->flags;
    IrInst inst = {.op = op,
                   .count = count,
                   .flags = flags | outer_flags,
                   .type = type,
                   .loc = b->loc,
                   .args = args};

    // What replaces a precise instruction is precise too.
    b->flags = inst.flags & IR_FLAG_PRECISE;
    IrRef value = ir_fold(b, &inst);
    if (!value && b->fn->has_only_scalars && ir_op_has_trait(op, IR_TRAIT_PER_COMPONENT))
        value = ir_expand_by_components(b, &inst);
    if (!value && ir_op_set_has(&b->fn->expanded, op))
        value = expand_missing_op(b, &inst);
    b->flags = outer_flags;
    return value ? value : store_inst(b, &inst);
}

IrRef ir_emit(IrBuilder *b, IrOp op, IrType type, const IrRef *args, uint32_t count)
{
    return ir_emit_flagged(b, op, type, 0, args, count);
}

IrRef ir_call(IrBuilder *b, const IrFunction *callee, const IrRef *args, uint32_t count)
{
    Arena *scratch = b->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    IrRef *operands = ARENA_ARRAY(scratch, IrRef, count + 1);
    operands[0] = ir_literal(callee->index);
    for (uint32_t i = 0; i < count; i++)
        operands[i + 1] = args[i];
    IrRef result = ir_emit(b, OP_CALL, callee->result_type, operands, count + 1);
    arena_release(scratch, mark);
    return result;
}
