// Reading a function into a builder.
#include "ir/rewrite.h"

#include "ir/builder_state.h"

void ir_reader_init(IrReader *reader, const IrFunction *source, IrBuilder *builder, Arena *arena)
{
    *reader = (IrReader){
        .source = source,
        .builder = builder,
        .map = ARENA_ARRAY(arena, IrRef, ir_inst_count(source)),
        .position = IR_FUNCTION_REGION,
        .arena = arena,
    };
    reader->map[IR_FUNCTION_REGION] = ir_literal(IR_RETURN_REGION);
    reader->operands.items = arena_alloc(arena, IR_SLOT_COUNT * sizeof(IrRef));
    reader->operands.capacity = IR_SLOT_COUNT;
}

// The ELSE, CASE or END that closes the arm in which `position` lies.
static IrRef end_of_arm(const IrInst *insts, IrRef position)
{
    for (uint32_t depth = 0;; position++) {
        IrOp op = insts[position].op;
        if (ir_op_has_trait(op, IR_TRAIT_OPENS))
            depth++;
        else if (depth == 0 && (op == OP_ELSE || op == OP_CASE || op == OP_END))
            return position;
        else if (op == OP_END)
            depth--;
    }
}

bool ir_reader_next(IrReader *reader)
{
    const IrInst *insts = reader->source->code.insts.items;
    IrBuilder *b = reader->builder;
    IrRef position = reader->position + 1;
    if (!b->is_reachable)
        position = end_of_arm(insts, position);
    while (insts[position].op == OP_NOP)
        position++;
    reader->position = position;
    if (position == ir_inst_count(reader->source) - 1)
        return false;

    const IrInst *inst = &insts[position];
    size_t count = inst->count;
    b->loc = inst->loc;
    b->flags = inst->flags & IR_FLAG_PRECISE;
    reader->current = *inst;
    VEC_RESERVE(reader->arena, &reader->operands, count);
    IrRef *operands = reader->operands.items;
    reader->current.args = operands;
    for (size_t i = 0; i < count; i++)
        operands[i] = ir_reader_map(reader, inst->args[i]);
    return true;
}

static NEVER_INLINE IrRef emit_structure(IrBuilder *b, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_BLOCK:
        return ir_literal(ir_block(b, inst->flags));
    case OP_IF:
        return ir_literal(ir_if(b, args[0], inst->flags));
    case OP_SWITCH:
        return ir_literal(ir_switch(b, args[0], inst->flags));
    case OP_LOOP:
        return ir_literal(ir_loop(b, args, inst->count, inst->flags));
    case OP_PARAM:
        if (ir_ref_index(args[0]) == IR_RETURN_REGION)
            return ir_parameter(b, inst->type);
        return ir_loop_parameter(b, ir_ref_index(args[0]), ir_ref_index(args[1]));
    case OP_RESULT:
        return ir_result(b, ir_ref_index(args[1]), inst->type);
    case OP_ELSE:
        ir_else(b);
        break;
    case OP_CASE:
        ir_case(b, args + 1, inst->count - 1);
        break;
    case OP_END:
        ir_end(b);
        break;
    case OP_EXIT:
        ir_exit(b, ir_ref_index(args[0]), args + 1, inst->count - 1);
        break;
    case OP_REPEAT:
        ir_repeat(b, args + 1, inst->count - 1);
        break;
    default:
        ir_unreachable(b);
        break;
    }
    return IR_NONE;
}

void ir_reader_replace(IrReader *reader, IrRef value)
{
    reader->map[reader->position] = value;
    if (reader->current.name)
        ir_name(reader->builder, value, reader->current.name);
}

void ir_reader_keep(IrReader *reader)
{
    IrBuilder *b = reader->builder;
    const IrInst *inst = &reader->current;
    IrRef value;
    if (ir_op_info[inst->op].effect == IR_EFFECT_CONTROL)
        value = emit_structure(b, inst);
    else if (inst->op == OP_ACCESS) // Inlining may have put the pointer in another space.
        value = ir_access(b, inst->args[0], inst->args[1]);
    else
        value = ir_emit_flagged(b, inst->op, inst->type, inst->flags, inst->args, inst->count);
    ir_reader_replace(reader, value);
}

IrBuilder *ir_rewrite_begin(IrRewrite *rw, IrFunction *fn)
{
    Arena *scratch = fn->module->env->scratch;
    rw->scratch = arena_mark(scratch);
    rw->old = *fn;
    ir_builder_begin(&rw->builder, fn);
    ir_reserve_like(fn, &rw->old);
    ir_reader_init(&rw->reader, &rw->old, &rw->builder, scratch);
    return &rw->builder;
}

void ir_rewrite_end(IrRewrite *rw)
{
    IrModule *module = rw->builder.module;
    ir_builder_end(&rw->builder);
    ir_release_code(module, &rw->old.code);
    arena_release(module->env->scratch, rw->scratch);
}

void ir_rewrite_as(IrRewrite *rw, IrRef value)
{
    ir_reader_replace(&rw->reader, value);
}

void ir_refold(IrFunction *fn)
{
    IrRewrite rw;
    ir_rewrite_begin(&rw, fn);
    while (ir_reader_next(&rw.reader))
        ir_rewrite_keep(&rw);
    ir_rewrite_end(&rw);
}

IrFunction *ir_copy_function(const IrFunction *fn)
{
    IrFunction *copy = ir_add_function(fn->module, fn->name, fn->result_type, fn->loc);
    copy->allows_inexact = fn->allows_inexact;
    IrBuilder builder;
    IrReader reader;
    ir_builder_begin(&builder, copy);
    ir_reader_init(&reader, fn, &builder, fn->module->env->arena);
    while (ir_reader_next(&reader))
        ir_reader_keep(&reader);
    ir_builder_end(&builder);
    return copy;
}
