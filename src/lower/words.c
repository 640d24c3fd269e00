// Turns byte offsets into indices of the array that a buffer is seen as.
//
// Needs:  what lower_buffers leaves.
//
// A uniform buffer is an array of registers. A storage buffer is an array of words; values of 16
// bits and atomics of 64 reach it through further variables at the same binding, so that a store
// never touches its neighbours.
#include "lower/words.h"

#include "ir/rewrite.h"

enum {
    HALF_WORD_SIZE = 2,
    REGISTER_WORDS = 4,
};

// A byte offset of `varying + constant` after the element or register `index`.
typedef struct Address {
    IrRef handle;
    IrRef index;
    uint32_t stride;
    IrRef varying;
    uint32_t constant;
} Address;

bool is_uniform_buffer(const IrModule *module, IrRef ref)
{
    const IrGlobal *global = ir_global(module, ref);
    return layout_resource_of(module, global)->kind == IR_RESOURCE_CONSTANT_BUFFER &&
           ir_takes_slot(global);
}

static IrRef add(IrBuilder *b, IrRef sum, IrRef term)
{
    return sum ? ir_binary(b, OP_ADD, sum, term) : term;
}

static Address address_of(IrBuilder *b, const ProgramLayout *program, const IrInst *inst)
{
    Address address = {.handle = inst->args[0], .index = inst->args[1], .varying = inst->args[2]};
    const Layout *layout = layout_binding(program, ir_root_global(b->fn, address.handle))->layout;
    address.stride = layout && layout->type == IR_VOID ? layout->stride : LAYOUT_REGISTER_SIZE;

    const IrInst *sum = ir_inst(b->fn, address.varying);
    if (ir_is_constant(address.varying)) {
        address.constant = (uint32_t)ir_const_bits(b->module, address.varying, 0);
        address.varying = IR_NONE;
    } else if (sum->op == OP_ADD && ir_is_constant(sum->args[1])) {
        // Only a step forward by whole words can be divided apart from the rest.
        uint64_t step = ir_const_bits(b->module, sum->args[1], 0);
        if (step % WORD_SIZE == 0 && step <= INT32_MAX) {
            address.constant = (uint32_t)step;
            address.varying = sum->args[0];
        }
    }
    return address;
}

static IrRef divide(IrBuilder *b, IrRef bytes, uint32_t unit)
{
    const IrInst *scaled = ir_inst(b->fn, bytes);
    if ((scaled->op == OP_MUL || scaled->op == OP_SHL) && ir_is_constant(scaled->args[1])) {
        uint64_t operand = ir_const_bits(b->module, scaled->args[1], 0);
        uint64_t factor = scaled->op == OP_MUL ? operand : (uint64_t)1 << operand % 32;
        uint64_t quotient = factor / unit;
        if (factor % unit == 0)
            return ir_binary_const(b, OP_MUL, scaled->args[0], (double)quotient);
    }
    uint32_t shift = 0;
    while (1u << shift < unit)
        shift++;
    return ir_binary_const(b, OP_SHR, bytes, shift);
}

// The index of the unit that lies `skipped` bytes past the address.
static IrRef unit_index(IrBuilder *b, const Address *address, uint32_t skipped, uint32_t unit)
{
    uint32_t constant = address->constant + skipped;
    IrRef bytes = address->varying;
    IrRef units = IR_NONE;
    uint32_t units_per_stride = address->stride / unit;
    if (address->index && address->stride % unit == 0)
        units = ir_binary_const(b, OP_MUL, address->index, units_per_stride);
    else if (address->index)
        bytes = add(b, bytes, ir_binary_const(b, OP_MUL, address->index, address->stride));
    if (bytes) {
        bytes = ir_binary_const(b, OP_ADD, bytes, constant % unit);
        units = add(b, units, divide(b, bytes, unit));
    }
    return add(b, units, ir_const_u32(b->module, constant / unit));
}

static IrRef load_element(IrBuilder *b, const Address *address, IrType type, IrRef index)
{
    return IR_EMIT(b, OP_BUFFER_LOAD, type, address->handle, index, ir_const_u32(b->module, 0));
}

static IrRef load_register_word(IrBuilder *b, const Address *address, uint32_t skipped)
{
    IrRef index = unit_index(b, address, skipped, LAYOUT_REGISTER_SIZE);
    IrRef words = load_element(b, address, ir_vector_type(IR_F32, REGISTER_WORDS), index);
    Address within = {.varying = address->varying, .constant = address->constant};
    IrRef word = unit_index(b, &within, skipped, WORD_SIZE);
    return ir_extract_at(b, words, ir_binary_const(b, OP_AND, word, REGISTER_WORDS - 1));
}

// `word` is the one that holds the half.
static IrRef pick_half(IrBuilder *b, const Address *address, uint32_t skipped, IrRef word)
{
    word = ir_bitcast(b, word, IR_U32);
    IrRef halves = IR_EMIT(b, OP_UNPACK, ir_vector_type(IR_U16, 2), word);
    Address within = {.varying = address->varying, .constant = address->constant};
    IrRef half = unit_index(b, &within, skipped, HALF_WORD_SIZE);
    return ir_extract_at(b, halves, ir_binary_const(b, OP_AND, half, 1));
}

static IrRef load_unit(IrBuilder *b, const Address *address, uint32_t skipped, uint32_t size)
{
    IrRef global = ir_root_global(b->fn, address->handle);
    // Push constants and a shader record can have only one variable, so they have no view of
    // halves.
    bool has_halves = layout_resource_at(b->module, global)->kind != IR_RESOURCE_CONSTANT_BUFFER;
    if (size == HALF_WORD_SIZE && has_halves)
        return load_element(b, address, IR_U16, unit_index(b, address, skipped, size));
    IrRef word = is_uniform_buffer(b->module, global)
                     ? load_register_word(b, address, skipped)
                     : load_element(b, address, IR_U32, unit_index(b, address, skipped, WORD_SIZE));
    return size == WORD_SIZE ? word : pick_half(b, address, skipped, word);
}

static IrRef load(IrBuilder *b, const Address *address, IrType type)
{
    uint32_t size = ir_bit_size(type) / 8;
    IrRef components[IR_MAX_WIDTH];
    for (uint32_t i = 0; i < ir_width(type); i++) {
        components[i] = load_unit(b, address, i * size, min_u32(size, WORD_SIZE));
        if (size > WORD_SIZE) {
            IrRef words[] = {components[i], load_unit(b, address, i * size + WORD_SIZE, WORD_SIZE)};
            IrRef pair = ir_bitcast(b, ir_concatenate(b, words, 2), IR_U32);
            components[i] = IR_EMIT(b, OP_PACK, ir_scalar_of(type), pair);
        }
    }
    return ir_bitcast(b, ir_concatenate(b, components, ir_width(type)), type);
}

static void store_unit(IrBuilder *b, const Address *address, uint32_t skipped, IrRef unit)
{
    IrRef index = unit_index(b, address, skipped, ir_bit_size(ir_value_type(b, unit)) / 8);
    IR_EMIT(b, OP_BUFFER_STORE, IR_VOID, address->handle, index, ir_const_u32(b->module, 0), unit,
            ir_literal(0));
}

static void store(IrBuilder *b, const Address *address, IrRef value, uint32_t mask)
{
    IrType type = ir_value_type(b, value);
    uint32_t size = ir_bit_size(type) / 8;
    if (size <= WORD_SIZE)
        value = ir_bitcast(b, value, size == WORD_SIZE ? IR_U32 : IR_U16);
    for (uint32_t i = 0; i < ir_width(type); i++) {
        if (mask != 0 && !(mask >> i & 1))
            continue;
        IrRef units = ir_extract(b, value, i);
        if (size > WORD_SIZE)
            units = IR_EMIT(b, OP_UNPACK, ir_vector_type(IR_U32, 2), units);
        for (uint32_t unit = 0; unit * WORD_SIZE < size; unit++)
            store_unit(b, address, i * size + unit * WORD_SIZE, ir_extract(b, units, unit));
    }
}

static IrRef atomic(IrBuilder *b, const Address *address, const IrInst *inst)
{
    if (ir_is_float(inst->type) && ir_atomic_of(inst).combine < IR_COMBINE_EXCHANGE)
        diag_error(
            b->module->env, b->loc, DIAG_UNSUPPORTED,
            "atomic arithmetic on floats is not supported in a buffer that is declared as words");
    IrType type = ir_integer_type(inst->type, ir_is_signed(inst->type));
    IrRef index = unit_index(b, address, 0, ir_bit_size(type) / 8);
    IrRef value = ir_bitcast(b, inst->args[4], type);
    IrRef comparand = inst->args[5] ? ir_bitcast(b, inst->args[5], type) : IR_NONE;
    IrRef old = IR_EMIT(b, OP_BUFFER_ATOMIC, type, address->handle, index,
                        ir_const_u32(b->module, 0), inst->args[3], value, comparand);
    return ir_bitcast(b, old, inst->type);
}

void lower_words(IrFunction *fn, const ProgramLayout *layout)
{
    if (!ir_has_op(fn, OP_BUFFER_LOAD) && !ir_has_op(fn, OP_BUFFER_STORE) &&
        !ir_has_op(fn, OP_BUFFER_ATOMIC))
        return;
    IrRewrite rewrite;
    IrBuilder *b = ir_rewrite_begin(&rewrite, fn);
    for (IrInst inst; ir_rewrite_next(&rewrite, &inst);) {
        if (inst.op != OP_BUFFER_LOAD && inst.op != OP_BUFFER_STORE &&
            inst.op != OP_BUFFER_ATOMIC) {
            ir_rewrite_keep(&rewrite);
            continue;
        }
        Address address = address_of(b, layout, &inst);
        if (inst.op == OP_BUFFER_LOAD)
            ir_rewrite_as(&rewrite, load(b, &address, inst.type));
        else if (inst.op == OP_BUFFER_STORE)
            store(b, &address, inst.args[3], ir_ref_index(inst.args[4]));
        else
            ir_rewrite_as(&rewrite, atomic(b, &address, &inst));
    }
    ir_rewrite_end(&rewrite);
}
