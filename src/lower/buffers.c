// Turns typed pointers into buffers into offsets.
//
// Needs:  resolved handles.
// Leaves: no pointer into a chosen buffer, no RAW_POINTER, DEVICE_POINTER or BUFFER_STRIDE. What is
//         loaded or stored at a device address lies in one piece.
//
// A pointer emits nothing: it becomes an address, which the load or store that uses it spells out.
// Constant parts of an address stay apart from those that vary, so that each part of an aggregate
// costs at most one addition.
#include "lower/buffers.h"

#include "ir/rewrite.h"

typedef enum Addressing {
    ADDRESSING_BYTES,
    ADDRESSING_STRUCTURES,
    ADDRESSING_REGISTERS,
    ADDRESSING_DEVICE,
} Addressing;

typedef struct Address {
    const Layout *layout; // Of what lies there.
    Addressing addressing;
    bool holds_floats;  // Direct3D 9 stores integers and booleans as floats too.
    IrRef handle;       // Or the device address.
    uint32_t alignment; // Of a device address, with IR_ADDRESS_VOLATILE.
    IrRef index;        // Of the structure or register, or IR_NONE.
    IrRef varying;      // Bytes, or IR_NONE.
    uint32_t offset;
    // A register cannot be addressed by component at run time. So where the index of a component,
    // or of a row in a column-major matrix, varies, all candidates are loaded and one is chosen.
    IrRef lane;
    uint32_t lane_count;
} Address;

typedef struct Lowering {
    IrRewrite rewrite;
    IrBuilder *b;
    const ProgramLayout *program;
    const bool *chosen;
    Address **addresses; // For each instruction of the old function.
    uint32_t *uses;      // Likewise, counted when first needed.
    LayoutCache raw_layouts;
} Lowering;

static Arena *scratch_of(const IrBuilder *b)
{
    return b->module->env->scratch;
}

static IrRef add_scaled(IrBuilder *b, IrRef sum, IrRef index, uint32_t scale)
{
    IrRef term = ir_binary_const(b, OP_MUL, ir_convert(b, index, IR_U32), scale);
    return sum ? ir_binary(b, OP_ADD, sum, term) : term;
}

static Address address_of_part(Address address, uint32_t index)
{
    LayoutMember part = layout_part(address.layout, index);
    address.layout = part.layout;
    address.offset += part.offset;
    return address;
}

static Address address_of_access(IrBuilder *b, Address address, IrRef index)
{
    const Layout *whole = address.layout;
    if (whole->type == IR_VOID) {
        address.index = ir_convert(b, index, IR_U32);
    } else if (ir_is_constant(index)) {
        uint64_t part = ir_const_bits(b->module, index, 0);
        uint32_t count = ir_part_count(b->module, whole->type);
        return address_of_part(address, count == 0 || part < count ? (uint32_t)part : 0);
    } else if (address.addressing == ADDRESSING_DEVICE) {
        IrRef step = ir_binary_const(b, OP_MUL, ir_convert(b, index, IR_U64), whole->stride);
        address.handle = ir_binary(b, OP_ADD, address.handle, step);
        address.alignment |= whole->stride & ~(uint32_t)IR_ADDRESS_VOLATILE;
    } else if (address.addressing != ADDRESSING_REGISTERS) {
        address.varying = add_scaled(b, address.varying, index, whole->stride);
    } else if (whole->stride % LAYOUT_REGISTER_SIZE == 0) {
        address.index = add_scaled(b, address.index, index, whole->stride / LAYOUT_REGISTER_SIZE);
    } else if (ir_is_numeric(whole->type) && !address.lane &&
               whole->stride == ir_bit_size(whole->type) / 8) {
        address.lane = index;
        address.lane_count = ir_part_count(b->module, whole->type);
    } else {
        address.varying = add_scaled(b, address.varying, index, whole->stride);
    }
    address.layout = whole->element;
    return address;
}

static IrRef byte_offset(IrBuilder *b, const Address *address)
{
    IrRef offset = ir_const_u32(b->module, address->offset);
    return address->varying ? ir_binary(b, OP_ADD, address->varying, offset) : offset;
}

static IrRef alignment_at(const Address *address, IrType type)
{
    uint32_t bits = address->alignment | address->offset;
    uint32_t lowest_bit = bits & (~bits + 1);
    return ir_literal(max_u32(lowest_bit, ir_bit_size(type) / 8) |
                      (address->alignment & IR_ADDRESS_VOLATILE));
}

static IrRef load_piece(IrBuilder *b, const Address *address, IrType type)
{
    if (address->addressing != ADDRESSING_DEVICE)
        return IR_EMIT(b, OP_BUFFER_LOAD, type, address->handle, address->index,
                       byte_offset(b, address));
    IrRef place = ir_binary_const(b, OP_ADD, address->handle, address->offset);
    return IR_EMIT(b, OP_ADDRESS_LOAD, type, place, alignment_at(address, type));
}

static IrType stored_scalar(const Address *address, IrType type)
{
    if (address->holds_floats)
        return IR_F32;
    return ir_is_bool(type) ? IR_U32 : ir_scalar_of(type);
}

// Loads components that lie side by side, in one piece for each register that they touch.
static IrRef load_run(IrBuilder *b, Address address, IrType type)
{
    IrType scalar = stored_scalar(&address, type);
    uint32_t size = ir_bit_size(scalar) / 8;
    IrRef pieces[IR_MAX_WIDTH];
    uint32_t piece_count = 0;
    for (uint32_t left = ir_width(type); left > 0;) {
        uint32_t width = left;
        if (address.addressing == ADDRESSING_REGISTERS) {
            uint32_t room = LAYOUT_REGISTER_SIZE - address.offset % LAYOUT_REGISTER_SIZE;
            width = min_u32(left, max_u32(room / size, 1));
        }
        pieces[piece_count++] = load_piece(b, &address, ir_vector_type(scalar, width));
        address.offset += width * size;
        left -= width;
    }
    IrRef value = ir_concatenate(b, pieces, piece_count);
    // Direct3D 9 rounds where it indexes, and has no unsigned numbers.
    if (address.holds_floats && ir_is_integer(type))
        value = ir_convert(b, ir_unary(b, OP_ROUND, value), IR_I32);
    return ir_convert(b, value, type);
}

static bool is_run(const Address *address)
{
    const Layout *layout = address->layout;
    return ir_is_scalar(layout->type) ||
           (ir_is_vector(layout->type) && layout->stride == layout->element->size &&
            !address->lane);
}

static bool is_stored_by_columns(const Layout *layout)
{
    return ir_is_matrix(layout->type) && !layout->row_major;
}

static IrRef load_columns(IrBuilder *b, Address address)
{
    IrType columns_type = ir_transposed_type(address.layout->type);
    IrRef columns[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_rows(columns_type); i++) {
        columns[i] = load_run(b, address, ir_row_type(columns_type));
        address.offset += address.layout->matrix_stride;
    }
    return ir_transpose(b, ir_construct(b, columns_type, columns));
}

static IrRef load_value(IrBuilder *b, Address address)
{
    IrType type = address.layout->type;
    if (ir_is_scalar(type) && address.lane) {
        IrRef candidates = load_run(b, address, ir_vector_type(type, address.lane_count));
        return ir_extract_at(b, candidates, address.lane);
    }
    if (is_run(&address))
        return load_run(b, address, type);
    if (is_stored_by_columns(address.layout))
        return load_columns(b, address);

    uint32_t count = ir_part_count(b->module, type);
    IrRef *parts = ARENA_ARRAY(scratch_of(b), IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load_value(b, address_of_part(address, i));
    return ir_construct(b, type, parts);
}

static void store_run(IrBuilder *b, const Address *address, IrRef value, uint32_t mask)
{
    IrRef stored = ir_convert(b, value, stored_scalar(address, ir_value_type(b, value)));
    if (address->addressing == ADDRESSING_DEVICE) {
        IrRef place = ir_binary_const(b, OP_ADD, address->handle, address->offset);
        IR_EMIT(b, OP_ADDRESS_STORE, IR_VOID, place,
                alignment_at(address, ir_value_type(b, stored)), stored);
        return;
    }
    IrRef offset = byte_offset(b, address);
    IR_EMIT(b, OP_BUFFER_STORE, IR_VOID, address->handle, address->index, offset, stored,
            ir_literal(mask));
}

// A nonzero mask names the only components of a vector to write.
static void store_value(IrBuilder *b, Address address, IrRef value, uint32_t mask)
{
    const Layout *layout = address.layout;
    if (is_run(&address) && (!mask || address.addressing != ADDRESSING_DEVICE)) {
        store_run(b, &address, value, mask);
    } else if (is_stored_by_columns(layout)) {
        IrRef columns = ir_transpose(b, value);
        for (uint32_t i = 0; i < ir_width(layout->type); i++) {
            store_run(b, &address, ir_extract(b, columns, i), 0);
            address.offset += layout->matrix_stride;
        }
    } else {
        for (uint32_t i = 0; i < ir_part_count(b->module, layout->type); i++) {
            if (mask == 0 || (mask >> i & 1))
                store_value(b, address_of_part(address, i), ir_extract(b, value, i), 0);
        }
    }
}

static void set_address(Lowering *lowering, Address address)
{
    lowering->addresses[ir_rewrite_position(&lowering->rewrite)] =
        arena_copy(scratch_of(lowering->b), &address, sizeof address);
}

static bool begin_buffer_address(Lowering *lowering, IrRef handle)
{
    IrRef global = ir_root_global(lowering->b->fn, handle);
    if (!global || (lowering->chosen && !lowering->chosen[ir_ref_index(global)]))
        return false;
    const Binding *binding = layout_binding(lowering->program, global);
    bool is_structured = binding->layout->type == IR_VOID;
    set_address(lowering, (Address){.layout = binding->layout,
                                    .addressing = is_structured ? ADDRESSING_STRUCTURES
                                                                : ADDRESSING_REGISTERS,
                                    .holds_floats = binding->rule == LAYOUT_D3D9_REGISTERS,
                                    .handle = handle});
    return true;
}

static void begin_raw_address(Lowering *lowering, const IrInst *pointer)
{
    bool row_major = lowering->b->module->meaning.has_row_major_raw_buffers;
    const Layout *layout = layout_cached(&lowering->raw_layouts, ir_pointee(pointer->type),
                                         LAYOUT_D3D_STRUCTURED, row_major);
    set_address(
        lowering,
        (Address){.layout = layout, .handle = pointer->args[0], .varying = pointer->args[1]});
}

static Address device_address(Lowering *lowering, const IrInst *inst, IrType type)
{
    LayoutRule rule = layout_storage_rule(lowering->b->module->env->options->vulkan.layout);
    return (Address){.layout = layout_cached(&lowering->raw_layouts, type, rule, true),
                     .addressing = ADDRESSING_DEVICE,
                     .handle = inst->args[0],
                     .alignment = ir_ref_index(inst->args[1])};
}

static IrRef stride_of(const Lowering *lowering, IrRef handle)
{
    IrRef global = ir_root_global(lowering->b->fn, handle);
    uint32_t stride = global ? layout_binding(lowering->program, global)->layout->stride : 0;
    return ir_const_u32(lowering->b->module, stride);
}

static IrRef pointer_to_device(IrBuilder *b, const Address *address)
{
    IrRef place = ir_binary_const(b, OP_ADD, address->handle, address->offset);
    return IR_EMIT(b, OP_ADDRESS_POINTER, ir_pointer_type(IR_SPACE_STORAGE, address->layout->type),
                   place);
}

// A row of a matrix that lies by columns takes a load for each component. So where several rows are
// read, each of them comes from loads of the columns, which the builder then merges.
static bool shares_columns(Lowering *lowering, IrRef old_pointer)
{
    const IrFunction *old = &lowering->rewrite.old;
    const IrInst *access = ir_inst(old, old_pointer);
    if (access->op != OP_ACCESS || ir_space_of(access->type) != IR_SPACE_READ_ONLY_STORAGE ||
        !ir_is_constant(access->args[1]) || ir_has_stray_index(old, access) ||
        !is_stored_by_columns(lowering->addresses[access->args[0]]->layout))
        return false;
    if (!lowering->uses)
        lowering->uses = ir_count_uses(old, scratch_of(lowering->b));
    return lowering->uses[access->args[0]] > 1;
}

// Returns false if the instruction's pointer is not one that is being lowered.
static bool lower_access(Lowering *lowering, const IrInst *inst)
{
    IrRewrite *rewrite = &lowering->rewrite;
    IrBuilder *b = lowering->b;
    IrRef old_pointer = ir_inst(&rewrite->old, ir_rewrite_position(rewrite))->args[0];
    const Address *address = ir_is_inst(old_pointer) ? lowering->addresses[old_pointer] : NULL;
    if (!address)
        return false;
    if (inst->op == OP_ACCESS) {
        set_address(lowering, address_of_access(b, *address, inst->args[1]));
    } else if (inst->op == OP_LOAD && shares_columns(lowering, old_pointer)) {
        const IrRef *path = ir_inst(&rewrite->old, old_pointer)->args;
        IrRef matrix = load_columns(b, *lowering->addresses[path[0]]);
        ir_rewrite_as(rewrite, ir_extract_at(b, matrix, path[1]));
    } else if (inst->op == OP_LOAD) {
        ir_rewrite_as(rewrite, load_value(b, *address));
    } else if (inst->op == OP_STORE) {
        store_value(b, *address, inst->args[1], ir_ref_index(inst->args[2]));
    } else if (address->addressing == ADDRESSING_DEVICE) {
        ir_rewrite_as(rewrite, IR_EMIT(b, OP_ATOMIC, inst->type, pointer_to_device(b, address),
                                       inst->args[1], inst->args[2], inst->args[3]));
    } else {
        IrRef offset = byte_offset(b, address);
        ir_rewrite_as(rewrite,
                      IR_EMIT(b, OP_BUFFER_ATOMIC, inst->type, address->handle, address->index,
                              offset, inst->args[1], inst->args[2], inst->args[3]));
    }
    return true;
}

static void lower_inline_operands(Lowering *lowering)
{
    const IrInst *old = ir_inst(&lowering->rewrite.old, ir_rewrite_position(&lowering->rewrite));
    for (uint32_t i = 0; i < old->count; i++) {
        const Address *address =
            ir_is_inst(old->args[i]) ? lowering->addresses[old->args[i]] : NULL;
        if (!address)
            continue;
        bool is_device = address->addressing == ADDRESSING_DEVICE;
        if (!is_device || !is_run(address) || ir_is_bool(address->layout->type))
            diag_fatal(lowering->b->module->env, old->loc, DIAG_UNSUPPORTED,
                       is_device ? "at a device address, an inline instruction can point only to a "
                                   "number or a vector"
                                 : "an inline instruction cannot point into a buffer that is "
                                   "declared as words");
        lowering->rewrite.reader.operands.items[i] = pointer_to_device(lowering->b, address);
    }
}

static bool lower_instruction(Lowering *lowering, const IrInst *inst)
{
    IrBuilder *b = lowering->b;
    switch (inst->op) {
    case OP_BUFFER_POINTER:
        return begin_buffer_address(lowering, inst->args[0]);
    case OP_RAW_POINTER:
        begin_raw_address(lowering, inst);
        return true;
    case OP_DEVICE_POINTER:
        set_address(lowering, device_address(lowering, inst, ir_pointee(inst->type)));
        return true;
    case OP_BUFFER_STRIDE:
        ir_rewrite_as(&lowering->rewrite, stride_of(lowering, inst->args[0]));
        return true;
    case OP_ADDRESS_LOAD:
        ir_rewrite_as(&lowering->rewrite,
                      load_value(b, device_address(lowering, inst, inst->type)));
        return true;
    case OP_ADDRESS_STORE:
        store_value(b, device_address(lowering, inst, ir_value_type(b, inst->args[2])),
                    inst->args[2], 0);
        return true;
    case OP_ACCESS:
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
        return lower_access(lowering, inst);
    case OP_SPIRV:
        lower_inline_operands(lowering);
        return false;
    default:
        return false;
    }
}

static bool has_work(const IrFunction *fn, const ProgramLayout *program, const bool *chosen)
{
    if (ir_has_op(fn, OP_RAW_POINTER) || ir_has_op(fn, OP_BUFFER_STRIDE) ||
        ir_has_op(fn, OP_DEVICE_POINTER) || ir_has_op(fn, OP_ADDRESS_LOAD) ||
        ir_has_op(fn, OP_ADDRESS_STORE))
        return true;
    if (!ir_has_op(fn, OP_BUFFER_POINTER))
        return false;
    for (uint32_t i = 0; chosen && i < program->global_count; i++) {
        if (chosen[i] && program->bindings[i].is_used)
            return true;
    }
    return !chosen;
}

void lower_buffers(IrFunction *fn, const ProgramLayout *program, const bool *chosen)
{
    if (!has_work(fn, program, chosen))
        return;
    Lowering lowering = {
        .program = program, .chosen = chosen, .raw_layouts = {.module = fn->module}};
    uint32_t count = ir_inst_count(fn);
    lowering.b = ir_rewrite_begin(&lowering.rewrite, fn);
    lowering.addresses = ARENA_ARRAY(scratch_of(lowering.b), Address *, count);
    for (IrInst inst; ir_rewrite_next(&lowering.rewrite, &inst);) {
        if (!lower_instruction(&lowering, &inst))
            ir_rewrite_keep(&lowering.rewrite);
    }
    ir_rewrite_end(&lowering.rewrite);
}
