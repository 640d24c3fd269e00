// Expansions of the functions on memory and on the stages of the pipeline.
#include "front/glslgen/expand.h"
#include "ir/order.h"

enum {
    PIXEL_STEPS = 16,
    GREATEST_STEP = 7,
    MAX_STREAMS = 4,
};

// The parser has checked these arguments.
static uint32_t number_at(const GlslCall *call, uint32_t position)
{
    IrRef argument = position < call->count ? call->args[position] : IR_NONE;
    return ir_is_constant(argument) ? ir_const_as_index(call->module, argument) : 0;
}

static IrOrder order_at(const GlslCall *call, uint32_t first)
{
    return (IrOrder){(IrReach)number_at(call, first),
                     number_at(call, first + 1) | number_at(call, first + 2),
                     (number_at(call, first + 4) & IR_ORDER_ACQUIRE) != 0};
}

IrRef glsl_emit_atomic(const GlslCall *call, IrRef pointer, uint32_t first)
{
    IrCombine combine = (IrCombine)call->detail;
    IrType type = ir_pointee(ir_value_type(call->b, pointer));
    if (ir_is_float(type) && combine != IR_COMBINE_EXCHANGE)
        glsl_need_vulkan(call->e->gen, call->b->loc, "this atomic on a float");
    uint32_t count = glsl_atomic_value_count(combine);
    IrRef value = count ? call->args[first + count - 1] : ir_const_zero(call->module, type);
    return IR_EMIT(call->b, OP_ATOMIC, type, pointer,
                   ir_order_literal(order_at(call, first + count), combine), value,
                   count > 1 ? call->args[first] : IR_NONE);
}

IrRef glsl_expand_atomic(const GlslCall *call)
{
    return glsl_emit_atomic(call, call->args[0], 1);
}

// Where a barrier cannot be split, its second half does the work of both.
static IrRef split_barrier(const GlslCall *call)
{
    bool arrives = call->detail == IR_BARRIER_ARRIVES;
    uint32_t waiting = call->count ? number_at(call, 0) : IR_REACH_GROUP;
    IrOrder order = {.reach = IR_REACH_GROUP,
                     .flags = IR_ORDER_SHARED | (arrives ? IR_ORDER_RELEASE : IR_ORDER_ACQUIRE)};
    if (call->count)
        order = order_at(call, 1);
    if (target_has(call->module->env->options, TARGET_HAS_INLINE_SPIRV))
        waiting |= call->detail;
    else if (arrives)
        return IR_NONE;
    return IR_EMIT(call->b, OP_ORDERED_BARRIER, IR_VOID, ir_literal(waiting),
                   ir_order_literal(order, 0));
}

IrRef glsl_expand_ordered_barrier(const GlslCall *call)
{
    if (call->detail)
        return split_barrier(call);
    uint32_t first = call->count - 3;
    return IR_EMIT(call->b, OP_ORDERED_BARRIER, IR_VOID,
                   ir_literal(first ? number_at(call, 0) : IR_REACH_UNSTATED),
                   ir_order_literal(order_at(call, first), 0));
}

IrRef glsl_expand_terminate(const GlslCall *call)
{
    if (glsl_shader_of(call->e->gen)->demotes)
        return ir_emit(call->b, OP_TERMINATE, IR_VOID, NULL, 0);
    return IR_EMIT(call->b, OP_DISCARD, IR_VOID, ir_const_bool(call->module, true));
}

IrRef glsl_expand_is_helper(const GlslCall *call)
{
    return IR_EMIT(call->b, OP_SYSTEM_VALUE, IR_BOOL, ir_literal(IR_SV_IS_HELPER_LANE));
}

IrRef glsl_expand_clock(const GlslCall *call)
{
    if (!glsl_need_vulkan(call->e->gen, call->b->loc, "a clock"))
        return ir_undefined(call->module, call->result);
    return IR_EMIT(call->b, OP_READ_CLOCK, call->result, ir_literal(call->detail));
}

IrRef glsl_expand_barrier(const GlslCall *call)
{
    return IR_EMIT(call->b, OP_BARRIER, IR_VOID, ir_literal(call->detail));
}

IrRef glsl_expand_non_uniform(const GlslCall *call)
{
    IrBuilder *b = call->b;
    if (!call->expr->type->record)
        return IR_EMIT(b, OP_NON_UNIFORM, call->result, call->args[0]);
    IrRef halves[2]; // The texture and the sampler.
    for (uint32_t i = 0; i < COUNT_OF(halves); i++) {
        IrRef half = ir_extract(b, call->args[0], i);
        halves[i] = IR_EMIT(b, OP_NON_UNIFORM, ir_value_type(b, half), half);
    }
    return ir_construct(b, call->result, halves);
}

IrRef glsl_expand_array_length(const GlslCall *call)
{
    IrBuilder *b = call->b;
    IrRef length = IR_EMIT(b, OP_BUFFER_LENGTH, IR_U32, call->args[0]);
    if (!irgen_has_typed_blocks(call->e->gen)) {
        const AstType *block = call->expr->list.operands[0]->type->element;
        LayoutMember tail =
            irgen_block_layout(call->e->gen, block)->members[block->record->fields.count - 1];
        length = ir_binary_const(b, OP_DIV, ir_binary_const(b, OP_SUB, length, tail.offset),
                                 tail.layout->stride);
    }
    return ir_convert(b, length, IR_I32);
}

IrRef glsl_expand_reference_step(const GlslCall *call)
{
    const AstType *block = glsl_referent(glsl_shader_of(call->e->gen), call->expr->type);
    const AstStruct *record = block->record;
    if (!record->is_complete || ast_type_is_unsized(VEC_LAST(&record->fields)->type)) {
        diag_error(call->module->env, call->b->loc, DIAG_TYPE,
                   "a reference to a block without a fixed size cannot be stepped");
        return ir_undefined(call->module, call->result);
    }
    LayoutMember last = irgen_block_layout(call->e->gen, block)->members[record->fields.count - 1];
    uint32_t alignment = record->address_alignment & ~(uint32_t)IR_ADDRESS_VOLATILE;
    uint32_t size = round_up_u32(last.offset + last.layout->size, alignment);
    return ir_binary_const(call->b, OP_MUL, ir_convert(call->b, call->args[0], IR_U64), size);
}

IrRef glsl_expand_interpolate_at_offset(const GlslCall *call)
{
    IrBuilder *b = call->b;
    if (target_has(call->module->env->options, TARGET_HAS_FREE_OFFSETS))
        return IR_EMIT(b, OP_EVALUATE, call->result, call->args[0],
                       ir_literal(IR_EVALUATE_AT_OFFSET), call->args[1]);
    // Half a pixel is one step too many, and would wrap round to the other side.
    IrRef steps = ir_unary(b, OP_FLOOR, ir_binary_const(b, OP_MUL, call->args[1], PIXEL_STEPS));
    steps = ir_binary_const(b, OP_MIN, steps, GREATEST_STEP);
    return IR_EMIT(b, OP_EVALUATE, call->result, call->args[0], ir_literal(IR_EVALUATE_SNAPPED),
                   ir_convert(b, steps, IR_I32));
}

// Geometry, meshes and rays

static uint32_t last_constant(const GlslCall *call)
{
    IrRef argument = call->args[call->count - 1];
    if (ir_is_constant(argument))
        return (uint32_t)ir_const_bits(call->module, argument, 0);
    diag_error(call->module->env, call->b->loc, DIAG_NOT_CONSTANT,
               "the last argument cannot be a specialisation constant");
    return 0;
}

bool glsl_check_stream(Env *env, SourceLoc loc, uint32_t stream)
{
    if (stream >= MAX_STREAMS)
        diag_error(env, loc, DIAG_TARGET_LIMIT, "there are only %d streams", MAX_STREAMS);
    return stream < MAX_STREAMS;
}

IrRef glsl_expand_stream(const GlslCall *call)
{
    uint32_t stream = call->count > 0 ? last_constant(call) : 0;
    if (!glsl_check_stream(call->module->env, call->b->loc, stream))
        return IR_NONE;
    call->e->gen->stage->entry->stream_mask |= 1u << stream;
    if (call->detail == OP_EMIT_VERTEX)
        glsl_store_outputs(call->e, stream);
    return IR_EMIT(call->b, (IrOp)call->detail, IR_VOID, ir_literal(stream));
}

static IrRef find_payload(const GlslCall *call, uint64_t words, uint32_t location)
{
    const GlslShader *shader = glsl_shader_of(call->e->gen);
    for (uint32_t i = 0; i < shader->interface.count; i++) {
        const Variable *payload = shader->interface.items[i];
        if (has_word(payload, words) && payload->qualifiers->values[SLOT_LOCATION] == location)
            return payload->global;
    }
    if (words == WORD(TASK_PAYLOAD))
        return IR_NONE;
    // The older extension lets a ray go without one.
    (shader->has_older_rays ? diag_warning
                            : diag_error)(call->module->env, call->b->loc, DIAG_UNDECLARED,
                                          "no payload has the location %u", location);
    IrSpace space = words & WORD(RAY_PAYLOAD) ? IR_SPACE_RAY_PAYLOAD : IR_SPACE_CALLABLE_DATA;
    return ir_add_global(call->module,
                         &(IrGlobal){.loc = call->b->loc, .type = IR_U32, .space = space});
}

// The last operand is a payload's global, which a ray or a call names by its location.
IrRef glsl_expand_send_payload(const GlslCall *call)
{
    IrOp op = (IrOp)call->detail;
    uint32_t count = ir_op_info[op].operand_count;
    IrRef operands[IR_SLOT_COUNT];
    for (uint32_t i = 0; i + 1 < count; i++)
        operands[i] = call->args[i];
    if (op == OP_DISPATCH_MESH)
        operands[count - 1] = find_payload(call, WORD(TASK_PAYLOAD), 0);
    else if (op == OP_TRACE_RAY)
        operands[count - 1] =
            find_payload(call, WORD_RANGE(RAY_PAYLOAD, RAY_PAYLOAD_IN), last_constant(call));
    else
        operands[count - 1] =
            find_payload(call, WORD_RANGE(CALLABLE_DATA, CALLABLE_DATA_IN), last_constant(call));
    return ir_emit(call->b, op, IR_VOID, operands, count);
}

IrRef glsl_expand_query(const GlslCall *call)
{
    uint32_t is_committed = call->count > 1 ? last_constant(call) : 0;
    return IR_EMIT(call->b, OP_QUERY_GET, call->result, call->args[0], ir_literal(call->detail),
                   ir_literal(is_committed));
}
