// Gives accesses to memory the shapes that DXIL has.
//
// Needs:  what lower_buffers and lower_aggregates leave.
// Leaves: - loads from constant and texture buffers that take one whole register
//         - other loads and stores of at most four components, none left out, of a type that the
//           model can move
//         - texels of 64 bits as pairs of words
//         - inputs and outputs whose columns are chosen by constants
#include "back/dxil/shader.h"

#include "ir/rewrite.h"

enum {
    TEXEL_COMPONENTS = 4,
    REGISTER_SHIFT = 4,
    MAX_UNITS = 2 * IR_MAX_WIDTH,
};

// Units: the scalars in which a value travels

static uint32_t split_into_units(IrBuilder *b, IrRef component, IrType unit, IrRef *units)
{
    uint32_t count = ir_bit_size(ir_value_type(b, component)) / ir_bit_size(unit);
    if (count == 1) {
        units[0] = ir_convert(b, component, unit);
        return 1;
    }
    IrRef parts = IR_EMIT(b, OP_UNPACK, ir_vector_type(unit, count), component);
    for (uint32_t i = 0; i < count; i++)
        units[i] = ir_extract(b, parts, i);
    return count;
}

static IrRef join_units(IrBuilder *b, const IrRef *units, IrType type)
{
    uint32_t count = ir_bit_size(type) / ir_bit_size(ir_value_type(b, units[0]));
    IrRef components[IR_MAX_WIDTH];
    for (size_t i = 0; i < ir_width(type); i++)
        components[i] = count == 1 ? ir_convert(b, units[i], type)
                                   : IR_EMIT(b, OP_PACK, ir_scalar_of(type),
                                             ir_concatenate(b, units + i * count, count));
    return ir_concatenate(b, components, ir_width(type));
}

// Constant and texture buffers

static IrRef load_register(IrBuilder *b, IrRef handle, IrRef row, IrType scalar)
{
    IrType type = ir_vector_type(scalar, LAYOUT_REGISTER_SIZE * 8 / ir_bit_size(scalar));
    return IR_EMIT(b, OP_BUFFER_LOAD, type, handle, row, ir_const_u32(b->module, 0));
}

// The scalar that lies `skipped` bytes past the load's address.
static IrRef load_from_register(IrBuilder *b, const IrInst *load, uint32_t skipped, IrType scalar)
{
    IrRef offset = ir_binary_const(b, OP_ADD, load->args[2], skipped);
    IrRef row = ir_binary_const(b, OP_SHR, offset, REGISTER_SHIFT);
    if (load->args[1])
        row = ir_binary(b, OP_ADD, load->args[1], row);
    IrRef within = ir_binary_const(b, OP_AND, offset, LAYOUT_REGISTER_SIZE - 1);
    IrRef lane = ir_binary_const(b, OP_DIV, within, ir_bit_size(scalar) / 8.0);
    return ir_extract_at(b, load_register(b, load->args[0], row, scalar), lane);
}

// A texture buffer has only words.
static IrRef load_from_words(IrBuilder *b, const IrInst *load, uint32_t skipped, IrType scalar)
{
    IrRef words[] = {load_from_register(b, load, skipped, IR_U32), IR_NONE};
    if (ir_bit_size(scalar) == 64) {
        words[1] = load_from_register(b, load, skipped + WORD_SIZE, IR_U32);
        return join_units(b, words, scalar);
    }
    if (ir_bit_size(scalar) == 32)
        return ir_convert(b, ir_bitcast(b, words[0], ir_word_type(scalar)), scalar);
    IrRef halves = IR_EMIT(b, OP_UNPACK, ir_vector_type(scalar, 2), words[0]);
    IrRef offset = ir_binary_const(b, OP_ADD, load->args[2], skipped);
    return ir_extract_at(b, halves,
                         ir_binary_const(b, OP_AND, ir_binary_const(b, OP_SHR, offset, 1), 1));
}

static IrRef load_members(IrBuilder *b, const IrInst *load, const IrResourceType *buffer)
{
    IrType scalar = ir_scalar_of(load->type);
    uint32_t size = ir_bit_size(scalar) / 8;
    bool is_aligned =
        !ir_is_constant(load->args[2]) || ir_const_bits(b->module, load->args[2], 0) % size == 0;
    // Signed and unsigned numbers come from one load.
    IrType loaded = ir_is_signed(scalar) && !ir_is_minimum_precision(scalar)
                        ? ir_integer_type(scalar, false)
                        : scalar;
    IrRef components[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_width(load->type); i++)
        components[i] = buffer->kind == IR_RESOURCE_CONSTANT_BUFFER && is_aligned
                            ? ir_bitcast(b, load_from_register(b, load, i * size, loaded), scalar)
                            : load_from_words(b, load, i * size, scalar);
    return ir_concatenate(b, components, ir_width(load->type));
}

// Raw and structured buffers

static IrType unit_of(const IrModule *module, IrType type)
{
    if (ir_is_minimum_precision(type))
        return ir_scalar_of(ir_word_type(type));
    return ir_bit_size(type) == 64 && module->profile.model < MODEL(6, 3) ? IR_U32
                                                                          : ir_scalar_of(type);
}

static IrRef offset_of_unit(IrBuilder *b, const IrInst *access, uint32_t index, IrType unit)
{
    uint32_t bytes = index * ir_bit_size(unit) / 8;
    return ir_binary_const(b, OP_ADD, access->args[2], bytes);
}

static IrRef load_units(IrBuilder *b, const IrInst *load)
{
    IrType unit = unit_of(b->module, load->type);
    uint32_t count = ir_width(load->type) * ir_bit_size(load->type) / ir_bit_size(unit);
    IrRef units[MAX_UNITS] = {IR_NONE};
    for (uint32_t first = 0; first < count; first += TEXEL_COMPONENTS) {
        uint32_t width = min_u32(count - first, TEXEL_COMPONENTS);
        IrRef run = IR_EMIT(b, OP_BUFFER_LOAD, ir_vector_type(unit, width), load->args[0],
                            load->args[1], offset_of_unit(b, load, first, unit));
        for (uint32_t i = 0; i < width; i++)
            units[first + i] = ir_extract(b, run, i);
    }
    return join_units(b, units, load->type);
}

static void store_units(IrBuilder *b, const IrInst *store)
{
    IrRef value = store->args[3];
    IrType type = ir_value_type(b, value);
    IrType unit = unit_of(b->module, type);
    uint32_t mask = ir_ref_index(store->args[4]);
    IrRef units[MAX_UNITS + 1] = {IR_NONE};
    uint32_t per_component = ir_bit_size(type) / ir_bit_size(unit);
    for (size_t i = 0; i < ir_width(type); i++) {
        if (mask == 0 || mask >> i & 1)
            split_into_units(b, ir_extract(b, value, (uint32_t)i), unit, units + i * per_component);
    }
    for (uint32_t first = 0; first < ir_width(type) * per_component;) {
        uint32_t count = 0;
        while (count < TEXEL_COMPONENTS && units[first + count])
            count++;
        if (count > 0)
            IR_EMIT(b, OP_BUFFER_STORE, IR_VOID, store->args[0], store->args[1],
                    offset_of_unit(b, store, first, unit), ir_concatenate(b, units + first, count),
                    ir_literal(0));
        first += max_u32(count, 1);
    }
}

// Texels

static IrRef load_wide_texel(IrBuilder *b, const IrInst *load)
{
    IrRef words = ir_emit_flagged(b, OP_TEXEL_LOAD, ir_vector_type(IR_U32, TEXEL_COMPONENTS),
                                  load->flags, load->args, load->count);
    IrRef units[2 * TEXEL_COMPONENTS];
    for (uint32_t i = 0; i < COUNT_OF(units); i++)
        units[i] = ir_extract(b, words, i % TEXEL_COMPONENTS);
    return join_units(b, units, load->type);
}

static void store_wide_texel(IrBuilder *b, const IrInst *store)
{
    IrRef slots[IR_SLOT_COUNT];
    IrRef units[TEXEL_COMPONENTS];
    IrRef value = store->args[IR_SLOT_VALUE];
    for (size_t i = 0; i < 2; i++)
        split_into_units(b, ir_extract(b, value, (uint32_t)i % ir_width(ir_value_type(b, value))),
                         IR_U32, units + 2 * i);
    for (uint32_t i = 0; i < IR_SLOT_COUNT; i++)
        slots[i] = i == IR_SLOT_VALUE ? ir_concatenate(b, units, TEXEL_COMPONENTS) : store->args[i];
    ir_emit(b, OP_TEXEL_STORE, IR_VOID, slots, IR_SLOT_COUNT);
}

// Inputs and outputs

// The ACCESS on the way to `pointer` that chooses a column at run time, or IR_NONE.
static IrRef find_varying_column(const IrFunction *fn, IrRef pointer)
{
    IrSpace space = ir_space_of(ir_type_of(fn, pointer));
    if (space != IR_SPACE_INPUT && space != IR_SPACE_OUTPUT)
        return IR_NONE;
    bool by_columns = !ir_global(fn->module, ir_pointer_root(fn, pointer))->row_major;
    for (; ir_is_inst(pointer); pointer = ir_inst(fn, pointer)->args[0]) {
        const IrInst *access = ir_inst(fn, pointer);
        IrType whole = ir_pointee(ir_type_of(fn, access->args[0]));
        const IrInst *outer = ir_inst(fn, access->args[0]);
        bool is_row =
            outer->op == OP_ACCESS && ir_is_matrix(ir_pointee(ir_type_of(fn, outer->args[0])));
        bool chooses_column =
            ir_is_matrix(whole) ? by_columns : ir_is_vector(whole) && !(is_row && by_columns);
        if (chooses_column && !ir_is_constant(access->args[1]))
            return pointer;
    }
    return IR_NONE;
}

static IrRef with_column(IrBuilder *b, IrRef pointer, IrRef choice, uint32_t column)
{
    const IrInst access = *ir_inst(b->fn, pointer);
    if (pointer == choice)
        return ir_access_part(b, access.args[0], column);
    return ir_access(b, with_column(b, access.args[0], choice, column), access.args[1]);
}

static IrRef access_each_column(IrBuilder *b, const IrInst *inst, IrRef choice)
{
    const IrInst access = *ir_inst(b->fn, choice);
    uint32_t count = ir_part_count(b->module, ir_pointee(ir_value_type(b, access.args[0])));
    IrRef result = IR_NONE;
    for (uint32_t column = 0; column < count; column++) {
        IrRef args[3] = {with_column(b, inst->args[0], choice, column)};
        for (uint32_t i = 1; i < inst->count; i++)
            args[i] = inst->args[i];
        IrInst fixed = *inst;
        fixed.args = args;
        IrRef is_chosen = ir_binary_const(b, OP_EQ, access.args[1], column);
        if (inst->op == OP_STORE) {
            ir_emit_if(b, is_chosen, &fixed);
            continue;
        }
        IrRef value = ir_emit(b, inst->op, inst->type, args, inst->count);
        result = result ? ir_select(b, is_chosen, value, result) : value;
    }
    return result;
}

// Returns false if the instruction can stay.
static bool lower_access(IrRewrite *rw, const IrInst *inst)
{
    IrBuilder *b = &rw->builder;
    switch (inst->op) {
    case OP_BUFFER_LOAD: {
        const IrResourceType *buffer = ir_handle_type(b->fn, inst->args[0]);
        ir_rewrite_as(rw, ir_holds_members(buffer) ? load_members(b, inst, buffer)
                                                   : load_units(b, inst));
        return true;
    }
    case OP_BUFFER_STORE:
        store_units(b, inst);
        return true;
    case OP_TEXEL_LOAD:
        if (ir_bit_size(inst->type) == 64)
            ir_rewrite_as(rw, load_wide_texel(b, inst));
        return ir_bit_size(inst->type) == 64;
    case OP_TEXEL_STORE: {
        bool is_wide = ir_bit_size(ir_value_type(b, inst->args[IR_SLOT_VALUE])) == 64;
        if (is_wide)
            store_wide_texel(b, inst);
        return is_wide;
    }
    case OP_LOAD:
    case OP_STORE:
    case OP_EVALUATE: {
        IrRef choice = find_varying_column(b->fn, inst->args[0]);
        if (choice)
            ir_rewrite_as(rw, access_each_column(b, inst, choice));
        return choice;
    }
    default:
        return false;
    }
}

void dxil_lower_accesses(const IrEntryPoint *entry, IrFunction *fn)
{
    (void)entry;
    IrRewrite rw;
    ir_rewrite_begin(&rw, fn);
    for (IrInst inst; ir_rewrite_next(&rw, &inst);) {
        if (!lower_access(&rw, &inst))
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}
