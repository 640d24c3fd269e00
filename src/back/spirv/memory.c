// Pointers, loads, stores, atomics and barriers.
//
// A chain of ACCESS becomes one OpAccessChain from its variable.
#include "back/spirv/emitter.h"

// An access chain in the making.
typedef struct Chain {
    U32Vec *operands; // The variable, then the indices.
    SpvStorageClass storage;
    IrType type;          // Of what it reaches.
    const Layout *layout; // Likewise, in a buffer.
    LayoutRule rule;
    IrRef handle;
} Chain;

static void push(SpirvEmitter *e, Chain *chain, IrRef operand)
{
    VEC_PUSH(e->arena, chain->operands, operand);
}

static void begin_at_descriptor(SpirvEmitter *e, Chain *chain, IrRef handle, SpirvView view)
{
    SpirvDescriptor descriptor = spirv_descriptor(e, handle, view);
    chain->storage = descriptor.variable->storage;
    chain->handle = handle;
    push(e, chain, ir_literal(descriptor.variable->id));
    if (descriptor.index)
        push(e, chain, descriptor.index);
}

static void begin_at_root(SpirvEmitter *e, Chain *chain, IrRef root)
{
    const IrInst *inst = ir_inst(e->fn, root);
    chain->type = ir_pointee(spirv_type_of(e, root));
    if (inst->op != OP_BUFFER_POINTER) {
        chain->storage =
            ir_is_global(root) ? spirv_global_variable(e, root)->storage : SpvStorageClassFunction;
        push(e, chain, root);
        return;
    }
    const Binding *binding = layout_binding(e->layout, ir_root_global(e->fn, root));
    chain->layout = binding->layout;
    chain->rule = binding->rule;
    begin_at_descriptor(e, chain, inst->args[0], VIEW_TYPED);
    if (!binding->layout->members)
        push(e, chain, spirv_u32(e, 0));
}

static void step(SpirvEmitter *e, Chain *chain, IrRef index)
{
    const Layout *layout = chain->layout;
    bool is_struct = ir_type_kind(e->module, chain->type) == IR_TYPE_STRUCT;
    uint32_t member = is_struct ? (uint32_t)ir_const_bits(e->module, index, 0) : 0;
    if (is_struct)
        push(e, chain, spirv_u32(e, layout ? spirv_block_member(e, layout, member) : member));
    else if (!layout || !layout_is_one_vector(layout) || ir_rows(chain->type) != 1)
        push(e, chain, spirv_any_sign(e, index));
    chain->type = ir_part_type(e->module, chain->type, member);
    if (layout)
        chain->layout = layout_part(layout, member).layout;
}

// `pointer` nests no deeper than types do.
static void follow(SpirvEmitter *e, Chain *chain, IrRef pointer)
{
    const IrInst *inst = ir_inst(e->fn, pointer);
    if (inst->op != OP_ACCESS) {
        begin_at_root(e, chain, pointer);
        return;
    }
    follow(e, chain, inst->args[0]);
    step(e, chain, inst->args[1]);
}

static bool has_fixed_path(const Chain *chain)
{
    for (uint32_t i = 1; i < chain->operands->count; i++) {
        if (!ir_is_constant(chain->operands->items[i]))
            return false;
    }
    return !ir_is_inst(chain->operands->items[0]);
}

// A fixed address costs nothing and cannot fail. So it is made before the outermost region, where
// all branches and the code after them can share it.
static IrRef write_fixed_chain(SpirvEmitter *e, const U32Vec *path, SpvId type)
{
    IrRef *pointer = word_map_slot(e->arena, &e->fixed_chains, path->items, path->count);
    if (!*pointer) {
        bool is_inside = e->outermost && e->position > e->outermost;
        IrRef user = spirv_move_to(e, is_inside ? e->outermost - 1 : e->position);
        *pointer = spirv_op_of(e, SpvOpAccessChain, type, path->items, path->count);
        spirv_move_to(e, user);
    }
    return *pointer;
}

static IrRef write_chain(SpirvEmitter *e, const Chain *chain, SpvId pointee)
{
    if (chain->operands->count == 1)
        return chain->operands->items[0];
    SpvId type = spirv_pointer_type(e, chain->storage, pointee);
    if ((e->outermost || e->fixed_chains.count) && has_fixed_path(chain))
        return write_fixed_chain(e, chain->operands, type);
    IrRef pointer =
        spirv_op_of(e, SpvOpAccessChain, type, chain->operands->items, chain->operands->count);
    return spirv_derived_from(e, pointer, chain->handle);
}

// No index of a chain is itself a pointer, so one list serves all chains.
static Chain new_chain(SpirvEmitter *e)
{
    e->chain.count = 0;
    return (Chain){.operands = &e->chain};
}

// The pointer, or with `part`, one to that part of what it points to.
static IrRef write_pointer(SpirvEmitter *e, IrRef pointer, IrRef part)
{
    Chain chain = new_chain(e);
    follow(e, &chain, pointer);
    if (part)
        step(e, &chain, part);
    SpvId pointee =
        chain.layout ? spirv_stored_type(e, chain.layout, chain.rule) : spirv_type(e, chain.type);
    return write_chain(e, &chain, pointee);
}

const Layout *spirv_layout_behind(SpirvEmitter *e, IrRef pointer, LayoutRule *rule)
{
    if (ir_inst(e->fn, ir_pointer_root(e->fn, pointer))->op != OP_BUFFER_POINTER)
        return NULL;
    Chain chain = new_chain(e);
    follow(e, &chain, pointer);
    *rule = chain.rule;
    return chain.layout;
}

// Points to the only member of a view, or to an element of that.
static IrRef view_pointer(SpirvEmitter *e, IrRef handle, SpirvView view, IrRef index)
{
    Chain chain = new_chain(e);
    begin_at_descriptor(e, &chain, handle, view);
    push(e, &chain, spirv_u32(e, 0));
    if (index)
        push(e, &chain, spirv_any_sign(e, index));
    return write_chain(e, &chain, spirv_type(e, spirv_view_element(view)));
}

static IrRef word_pointer(SpirvEmitter *e, const IrInst *inst, IrType element)
{
    SpirvView view = ir_is_vector(element)        ? VIEW_REGISTERS
                     : ir_bit_size(element) == 16 ? VIEW_HALF_WORDS
                     : ir_bit_size(element) == 64 ? VIEW_DOUBLE_WORDS
                                                  : VIEW_WORDS;
    return view_pointer(e, inst->args[0], view, inst->args[1]);
}

static IrRef texel_pointer(SpirvEmitter *e, const IrInst *inst)
{
    IrRef image = spirv_descriptor_pointer(e, inst->args[0]);
    SpvId type = spirv_pointer_type(e, SpvStorageClassImage, spirv_type(e, ir_pointee(inst->type)));
    IrRef position = spirv_any_sign(e, inst->args[1]);
    IrRef sample = spirv_u32(e, 0);
    const IrResourceType *texture = ir_handle_type(e->fn, inst->args[0]);
    IrType given = spirv_type_of(e, position);
    uint32_t count = ir_coordinate_count(texture);
    if ((texture->flags & IR_RESOURCE_MULTISAMPLED) && ir_width(given) > count) {
        sample = spirv_component(e, (IrLane){position, count});
        IrRef shuffle[] = {position, position, ir_literal(0), ir_literal(1), ir_literal(2)};
        position = spirv_op(e, SpvOpVectorShuffle, ir_vector_type(ir_scalar_of(given), count),
                            shuffle, 2 + count);
    }
    IrRef pointer = spirv_op_of(e, SpvOpImageTexelPointer, type, WORDS(image, position, sample));
    return spirv_derived_from(e, pointer, inst->args[0]);
}

// Loads and stores

// The binding that a pointer points into, if it is a buffer's.
static const Binding *buffer_of(const SpirvEmitter *e, IrRef pointer)
{
    IrSpace space = ir_space_of(spirv_type_of(e, pointer));
    if (space != IR_SPACE_STORAGE && space != IR_SPACE_UNIFORM &&
        space != IR_SPACE_READ_ONLY_STORAGE)
        return NULL;
    return layout_binding(e->layout, ir_root_global(e->fn, pointer));
}

static IrType stored_type(const Binding *buffer, IrType type)
{
    return buffer ? spirv_stored_numeric(type, buffer->rule) : type;
}

static bool is_copied_by_rows(const Binding *buffer, IrType type)
{
    return buffer && ir_is_matrix(type) && !ir_is_regular_matrix(type);
}

// Of the load or store that is being written.
static SpirvSharing sharing(const SpirvEmitter *e)
{
    return spirv_sharing_of(e, ir_inst(e->fn, e->position)->args[0]);
}

static IrRef load_from(SpirvEmitter *e, IrRef pointer, IrType type, const Binding *buffer)
{
    IrType stored = stored_type(buffer, type);
    IrRef value = spirv_access(e, stored, pointer, IR_NONE, sharing(e));
    return stored == type ? value : spirv_convert(e, value, stored, type);
}

static IrRef load(SpirvEmitter *e, IrRef pointer, IrType type)
{
    if (ir_is_global(pointer) && ir_global(e->module, pointer)->constant_id.is_given)
        return ir_literal(spirv_specialization_constant(e, pointer));
    const Binding *buffer = buffer_of(e, pointer);
    if (!is_copied_by_rows(buffer, type))
        return load_from(e, pointer, type, buffer);

    IrRef rows[IR_ROWS_MASK];
    for (uint32_t i = 0; i < ir_rows(type); i++)
        rows[i] =
            load_from(e, write_pointer(e, pointer, spirv_u32(e, i)), ir_row_type(type), buffer);
    return spirv_op(e, SpvOpCompositeConstruct, type, rows, ir_rows(type));
}

static void store_to(SpirvEmitter *e, IrRef pointer, IrRef value, IrType type,
                     const Binding *buffer)
{
    IrType stored = stored_type(buffer, type);
    if (stored != type)
        value = spirv_convert(e, value, type, stored);
    spirv_access(e, stored, pointer, value, sharing(e));
}

static void store(SpirvEmitter *e, IrRef pointer, IrRef value, uint32_t mask)
{
    const Binding *buffer = buffer_of(e, pointer);
    IrType type = spirv_type_of(e, value);
    if (is_copied_by_rows(buffer, type)) {
        for (uint32_t i = 0; i < ir_rows(type); i++) {
            IrRef row =
                spirv_op(e, SpvOpCompositeExtract, ir_row_type(type), WORDS(value, ir_literal(i)));
            store_to(e, write_pointer(e, pointer, spirv_u32(e, i)), row, ir_row_type(type), buffer);
        }
    } else if (mask == 0 || ir_is_scalar(type)) {
        store_to(e, pointer, value, type, buffer);
    } else {
        for (uint32_t i = 0; i < ir_width(type); i++) {
            if (!(mask >> i & 1))
                continue;
            IrRef component = spirv_component(e, ir_trace_lane(e->fn, value, i));
            store_to(e, write_pointer(e, pointer, spirv_u32(e, i)), component, ir_scalar_of(type),
                     buffer);
        }
    }
}

// lower_buffers has left only scalars and vectors, so the pointer needs no type with offsets.
static IrRef address_pointer(SpirvEmitter *e, IrRef address, IrType type)
{
    spirv_require(&e->out, SpvCapabilityPhysicalStorageBufferAddresses);
    spirv_set_addressing(&e->out, SpvAddressingModelPhysicalStorageBuffer64);
    if (ir_bit_size(type) == 16)
        spirv_require(&e->out, SpvCapabilityStorageBuffer16BitAccess);
    if (ir_bit_size(type) == 8)
        spirv_require(&e->out, SpvCapabilityStorageBuffer8BitAccess);

    SpvId pointer_type =
        spirv_pointer_type(e, SpvStorageClassPhysicalStorageBuffer, spirv_type(e, type));
    return spirv_op_of(e, SpvOpConvertUToPtr, pointer_type, &address, 1);
}

static IrRef address_access(SpirvEmitter *e, const IrInst *inst)
{
    IrRef value = inst->op == OP_ADDRESS_STORE ? inst->args[2] : IR_NONE;
    IrType type = value ? spirv_type_of(e, value) : inst->type;
    uint32_t literal = ir_ref_index(inst->args[1]);
    bool is_volatile = literal & IR_ADDRESS_VOLATILE;
    SpirvSharing sharing = {
        .is_coherent = is_volatile && e->module->meaning.has_formal_memory_model,
        .is_volatile = is_volatile,
        .alignment = literal & ~(uint32_t)IR_ADDRESS_VOLATILE,
    };
    return spirv_access(e, type, address_pointer(e, inst->args[0], type), value, sharing);
}

// Atomics and barriers

static const SpirvSpelling atomics[] = {
    [IR_COMBINE_ADD] = {SpvOpAtomicFAddEXT, SpvOpAtomicIAdd, SpvOpAtomicIAdd, 0},
    [IR_COMBINE_MIN] = {SpvOpAtomicFMinEXT, SpvOpAtomicSMin, SpvOpAtomicUMin, 0},
    [IR_COMBINE_MAX] = {SpvOpAtomicFMaxEXT, SpvOpAtomicSMax, SpvOpAtomicUMax, 0},
    [IR_COMBINE_AND] = {0, SpvOpAtomicAnd, SpvOpAtomicAnd, 0},
    [IR_COMBINE_OR] = {0, SpvOpAtomicOr, SpvOpAtomicOr, 0},
    [IR_COMBINE_XOR] = {0, SpvOpAtomicXor, SpvOpAtomicXor, 0},
    [IR_COMBINE_EXCHANGE] = {SpvOpAtomicExchange, SpvOpAtomicExchange, SpvOpAtomicExchange, 0},
    [IR_COMBINE_COMPARE_EXCHANGE] = {0, SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange, 0},
    [IR_COMBINE_LOAD] = {SpvOpAtomicLoad, SpvOpAtomicLoad, SpvOpAtomicLoad, 0},
    [IR_COMBINE_STORE] = {SpvOpAtomicStore, SpvOpAtomicStore, SpvOpAtomicStore, 0},
};

static void require_atomic(SpirvEmitter *e, IrCombine combine, IrType type)
{
    // For 16, 32 and 64 bits.
    static const uint16_t sums[] = {SpvCapabilityAtomicFloat16AddEXT,
                                    SpvCapabilityAtomicFloat32AddEXT,
                                    SpvCapabilityAtomicFloat64AddEXT};
    static const uint16_t limits[] = {SpvCapabilityAtomicFloat16MinMaxEXT,
                                      SpvCapabilityAtomicFloat32MinMaxEXT,
                                      SpvCapabilityAtomicFloat64MinMaxEXT};
    uint32_t size = ir_bit_size(type) / WORD_BITS;
    if (!ir_is_float(type)) {
        if (ir_bit_size(type) == 64)
            spirv_require(&e->out, SpvCapabilityInt64Atomics);
    } else if (combine == IR_COMBINE_ADD) {
        spirv_require(&e->out, sums[size]);
        spirv_require_extension(&e->out, "SPV_EXT_shader_atomic_float_add",
                                "an atomic sum of floats");
    } else if (combine == IR_COMBINE_MIN || combine == IR_COMBINE_MAX) {
        spirv_require(&e->out, limits[size]);
    }
}

// Of a comparison that fails.
static uint32_t failure_flags(IrOrder order)
{
    uint32_t kept = order.failure_acquires ? IR_ORDER_MEMORIES | IR_ORDER_MAKE_VISIBLE : 0;
    return (order.flags & (kept | IR_ORDER_VOLATILE)) |
           (order.failure_acquires ? IR_ORDER_ACQUIRE : 0);
}

// `stored` is what the pointer points to, and `reach` the threads that can reach it.
static IrRef atomic(SpirvEmitter *e, const IrInst *inst, IrRef pointer, IrType stored,
                    IrReach reach)
{
    IrAtomic given = ir_atomic_of(inst);
    IrType type = spirv_type_of(e, given.value);
    SpvOp op = (SpvOp)spirv_spell(&atomics[given.combine],
                                  ir_is_float(stored) ? stored
                                                      : ir_integer_type(type, ir_is_signed(type)));
    if (!op)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "this atomic operation on a float is not supported on Vulkan");
    require_atomic(e, given.combine, stored);

    IrOrder order = ir_order_of(inst);
    order.flags |= sharing(e).is_volatile ? IR_ORDER_VOLATILE : 0;
    IrRef operands[6] = {pointer, spirv_scope(e, order.reach ? order.reach : reach)};
    uint32_t count = 2;
    operands[count++] = spirv_u32(e, order.flags);
    if (given.comparand)
        operands[count++] = spirv_u32(e, failure_flags(order));
    if (op != SpvOpAtomicLoad)
        operands[count++] = spirv_convert(e, given.value, type, stored);
    if (given.comparand)
        operands[count++] = spirv_convert(e, given.comparand, type, stored);
    if (op != SpvOpAtomicStore)
        return spirv_convert(e, spirv_op(e, op, stored, operands, count), stored, type);
    spirv_do(e, op, operands, count);
    return IR_NONE;
}

static IrRef typed_atomic(SpirvEmitter *e, const IrInst *inst)
{
    IrType pointer_type = spirv_type_of(e, inst->args[0]);
    IrSpace space = ir_space_of(pointer_type);
    IrReach reach =
        space == IR_SPACE_STORAGE || space == IR_SPACE_TEXEL ? IR_REACH_UNSTATED : IR_REACH_GROUP;
    return atomic(e, inst, inst->args[0], ir_pointee(pointer_type), reach);
}

static IrRef count(SpirvEmitter *e, const IrInst *inst)
{
    IrRef pointer = view_pointer(e, inst->args[0], VIEW_COUNTER, IR_NONE);
    bool increments = inst->op == OP_COUNTER_INCREMENT;
    IrRef one = spirv_u32(e, 1);
    IrRef old = spirv_op(e, increments ? SpvOpAtomicIAdd : SpvOpAtomicISub, IR_U32,
                         WORDS(pointer, spirv_scope(e, IR_REACH_UNSTATED),
                               spirv_u32(e, SpvMemorySemanticsMaskNone), one));
    return increments ? old : spirv_op(e, SpvOpISub, IR_U32, WORDS(old, one));
}

static void barrier(SpirvEmitter *e, uint32_t flags)
{
    IrOrder order = {.reach = IR_REACH_THREAD};
    if (flags & IR_BARRIER_SHARED)
        order = (IrOrder){.reach = IR_REACH_GROUP, .flags = IR_ORDER_BOTH_WAYS | IR_ORDER_SHARED};
    if (flags & IR_BARRIER_DEVICE) {
        order.reach = IR_REACH_UNSTATED;
        order.flags |= IR_ORDER_BOTH_WAYS | IR_ORDER_BUFFERS | IR_ORDER_IMAGES;
    }
    // With Vulkan's memory model, waiting no longer orders a hull shader's outputs by itself.
    if (flags == IR_BARRIER_SYNC && e->entry->stage == STAGE_HULL &&
        e->module->meaning.has_formal_memory_model)
        order = (IrOrder){.reach = IR_REACH_GROUP, .flags = IR_ORDER_BOTH_WAYS | IR_ORDER_OUTPUTS};
    IrReach waiting = flags & IR_BARRIER_SYNC ? IR_REACH_GROUP : IR_REACH_UNSTATED;
    if (flags & IR_BARRIER_WAVE_SYNC)
        waiting = order.reach = IR_REACH_WAVE;
    spirv_barrier(e, waiting, order);
}

static IrRef buffer_length(SpirvEmitter *e, IrRef handle)
{
    IrRef global = ir_root_global(e->fn, handle);
    IrRef block = spirv_descriptor_pointer(e, handle);
    const IrResourceType *type = layout_resource_at(e->module, global);
    uint32_t member =
        type->flags & IR_RESOURCE_BLOCK ? ir_part_count(e->module, type->element) - 1 : 0;
    IrRef length = spirv_op(e, SpvOpArrayLength, IR_U32, WORDS(block, ir_literal(member)));
    if (spirv_main_view(e, global) == VIEW_TYPED)
        return length;
    IrRef bytes = spirv_op(e, SpvOpIMul, IR_U32, WORDS(length, spirv_u32(e, sizeof(uint32_t))));
    const Layout *layout = layout_binding(e->layout, global)->layout;
    if (!layout)
        return bytes;
    return spirv_op(e, SpvOpUDiv, IR_U32, WORDS(bytes, spirv_u32(e, max_u32(layout->stride, 1))));
}

IrRef spirv_memory(SpirvEmitter *e, const IrInst *inst)
{
    const IrRef *args = inst->args;
    switch (inst->op) {
    case OP_ACCESS:
    case OP_BUFFER_POINTER:
        return write_pointer(e, e->position, IR_NONE);
    case OP_TEXEL_POINTER:
        return texel_pointer(e, inst);
    case OP_ADDRESS_POINTER:
        return address_pointer(e, args[0], ir_pointee(inst->type));
    case OP_LOAD:
        return load(e, args[0], inst->type);
    case OP_STORE:
        if (!spirv_join_stores(e))
            store(e, args[0], args[1], ir_ref_index(args[2]));
        return IR_NONE;
    case OP_ATOMIC:
        return typed_atomic(e, inst);
    case OP_BARRIER:
        barrier(e, ir_ref_index(args[0]));
        return IR_NONE;
    case OP_BUFFER_LENGTH:
        return buffer_length(e, args[0]);
    case OP_BUFFER_LOAD:
        return load_from(e, word_pointer(e, inst, inst->type), inst->type, NULL);
    case OP_BUFFER_STORE:
        return spirv_access(e, IR_VOID, word_pointer(e, inst, spirv_type_of(e, args[3])), args[3],
                            sharing(e));
    case OP_BUFFER_ATOMIC:
        return atomic(e, inst, word_pointer(e, inst, inst->type),
                      ir_integer_type(inst->type, false), IR_REACH_UNSTATED);
    case OP_ADDRESS_LOAD:
    case OP_ADDRESS_STORE:
        return address_access(e, inst);
    default:
        return count(e, inst);
    }
}
