// The module's table of constants.
#include "ir/constant.h"

#include <string.h>

#include "base/number.h"
#include "ir/eval.h"

enum {
    KEY_HEADER_WORDS = 2
};

static IrRef add_constant(IrModule *module, IrConstant constant)
{
    VEC_PUSH(module->env->arena, &module->constants, constant);
    return ir_make_ref(IR_REF_CONSTANT, module->constants.count - 1);
}

static IrRef add_numeric(IrModule *module, IrType type, const uint64_t *bits)
{
    const uint64_t *copy = arena_copy(module->env->arena, bits, ir_width(type) * sizeof(*bits));
    return add_constant(module, (IrConstant){type, IR_CONSTANT_NUMERIC, copy, NULL});
}

// Most constants are small scalars, whose type and bits fit one key.
static IrRef small_scalar(IrModule *module, IrType type, uint64_t bits)
{
    uint64_t key = map_pair_key(type, (uint32_t)bits);
    IrRef constant = map_get(&module->scalar_index, key);
    if (!constant) {
        constant = add_numeric(module, type, &bits);
        map_put(module->env->arena, &module->scalar_index, key, constant);
    }
    return constant;
}

IrRef ir_const_from_bits(IrModule *module, IrType type, const uint64_t *bits)
{
    if (ir_is_scalar(type) && bits[0] <= UINT32_MAX)
        return small_scalar(module, type, bits[0]);

    uint32_t width = ir_width(type);
    uint32_t key[KEY_HEADER_WORDS + 2 * IR_MAX_WIDTH];
    key[0] = type;
    key[1] = IR_CONSTANT_NUMERIC;
    memcpy(key + KEY_HEADER_WORDS, bits, width * sizeof(*bits));
    uint32_t *slot = word_map_slot(module->env->arena, &module->constant_index, key,
                                   KEY_HEADER_WORDS + 2 * width);
    if (!*slot)
        *slot = add_numeric(module, type, bits);
    return *slot;
}

static IrRef without_contents(IrModule *module, IrType type, IrConstantKind kind)
{
    static const uint64_t zeros[IR_MAX_WIDTH];
    const uint32_t key[KEY_HEADER_WORDS] = {type, kind};
    uint32_t *slot = word_map_slot(module->env->arena, &module->constant_index, key, COUNT_OF(key));
    if (!*slot)
        *slot = add_constant(module, (IrConstant){type, kind, zeros, NULL});
    return *slot;
}

static bool is_zero(const IrModule *module, IrRef ref)
{
    const IrConstant *constant = ir_constant(module, ref);
    if (constant->kind != IR_CONSTANT_NUMERIC)
        return constant->kind != IR_CONSTANT_AGGREGATE;
    for (uint32_t i = 0; i < ir_width(constant->type); i++) {
        if (constant->bits[i])
            return false;
    }
    return true;
}

IrRef ir_const_from_parts(IrModule *module, IrType type, const IrRef *parts)
{
    Env *env = module->env;
    uint32_t count = ir_part_count(module, type);
    bool all_zero = true;
    bool all_undefined = true;
    for (uint32_t i = 0; i < count && all_zero; i++) {
        all_zero = is_zero(module, parts[i]);
        all_undefined &= ir_is_undefined(module, parts[i]);
    }
    if (all_zero)
        return all_undefined && count ? ir_undefined(module, type) : ir_const_zero(module, type);

    ArenaMark mark = arena_mark(env->scratch);
    uint32_t *key = arena_alloc(env->scratch, (KEY_HEADER_WORDS + (size_t)count) * sizeof(*key));
    key[0] = type;
    key[1] = IR_CONSTANT_AGGREGATE;
    memcpy(key + KEY_HEADER_WORDS, parts, count * sizeof(*parts));
    uint32_t *slot =
        word_map_slot(env->arena, &module->constant_index, key, KEY_HEADER_WORDS + count);
    arena_release(env->scratch, mark);
    if (!*slot) {
        const IrRef *copy = arena_copy(env->arena, parts, count * sizeof(*parts));
        *slot = add_constant(module, (IrConstant){type, IR_CONSTANT_AGGREGATE, NULL, copy});
    }
    return *slot;
}

static IrRef repeat_bits(IrModule *module, IrType type, uint64_t bits)
{
    if (ir_is_scalar(type))
        return ir_const_from_bits(module, type, &bits);
    uint64_t components[IR_MAX_WIDTH] = {bits};
    for (uint32_t i = 1; i < ir_width(type); i++)
        components[i] = bits;
    IrRef row = ir_const_from_bits(module, ir_row_type(type), components);
    if (!ir_is_matrix(type))
        return row;
    return ir_const_from_parts(module, type, (const IrRef[]){row, row, row, row});
}

IrRef ir_const_int(IrModule *module, IrType type, int64_t value)
{
    return repeat_bits(module, type, ir_convert_bits(ir_scalar_of(type), IR_I64, (uint64_t)value));
}

IrRef ir_const_float(IrModule *module, IrType type, double value)
{
    // A negative number stands for its bits in an unsigned type, as it does in ir_const_int.
    if (ir_is_integer(type) && value < 0)
        return ir_const_int(module, type, ir_bits_to_int(IR_F64, float_to_bits(value, 64)));
    uint64_t bits = ir_convert_bits(ir_scalar_of(type), IR_F64, float_to_bits(value, 64));
    return repeat_bits(module, type, bits);
}

IrRef ir_const_u32(IrModule *module, uint32_t value)
{
    return small_scalar(module, IR_U32, value);
}

IrRef ir_const_bool(IrModule *module, bool value)
{
    return small_scalar(module, IR_BOOL, value);
}

IrRef ir_const_zero(IrModule *module, IrType type)
{
    if (ir_is_scalar_or_vector(type))
        return repeat_bits(module, type, 0);
    bool is_zeroable = ir_is_aggregate(module, type);
    return without_contents(module, type, is_zeroable ? IR_CONSTANT_ZERO : IR_CONSTANT_UNDEFINED);
}

IrRef ir_undefined(IrModule *module, IrType type)
{
    return without_contents(module, type, IR_CONSTANT_UNDEFINED);
}

int64_t ir_const_as_int(const IrModule *module, IrRef constant, uint32_t component)
{
    const IrConstant *value = ir_constant(module, constant);
    return ir_bits_to_int(ir_scalar_of(value->type), value->bits[component]);
}

double ir_const_as_float(const IrModule *module, IrRef constant, uint32_t component)
{
    const IrConstant *value = ir_constant(module, constant);
    return ir_bits_to_float(ir_scalar_of(value->type), value->bits[component]);
}

uint32_t ir_const_as_index(const IrModule *module, IrRef constant)
{
    const uint32_t greatest = ir_ref_index(UINT32_MAX);
    uint64_t value = (uint64_t)ir_const_as_int(module, constant, 0);
    return value < greatest ? (uint32_t)value : greatest;
}

IrRef ir_constant_table(IrModule *module, IrRef constant)
{
    IrRef table = map_get(&module->table_index, constant);
    if (!table) {
        IrType type = ir_constant(module, constant)->type;
        table = ir_add_global(
            module, &(IrGlobal){.type = type, .space = IR_SPACE_CONSTANT, .initializer = constant});
        map_put(module->env->arena, &module->table_index, constant, table);
    }
    return table;
}

IrRef ir_const_part(IrModule *module, IrRef constant, uint32_t index)
{
    const IrConstant *whole = ir_constant(module, constant);
    IrType type = ir_part_type(module, whole->type, index);
    if (index >= ir_part_count(module, whole->type))
        return ir_undefined(module, type);
    switch (whole->kind) {
    case IR_CONSTANT_NUMERIC:
        return ir_const_from_bits(module, type, &whole->bits[index]);
    case IR_CONSTANT_AGGREGATE:
        return whole->parts[index];
    case IR_CONSTANT_ZERO:
        return ir_const_zero(module, type);
    default:
        return ir_undefined(module, type);
    }
}

bool ir_const_equals(const IrModule *module, IrRef ref, double value)
{
    if (!ir_is_constant(ref) || !ir_is_scalar_or_vector(ir_constant(module, ref)->type))
        return false;
    for (uint32_t i = 0; i < ir_width(ir_constant(module, ref)->type); i++) {
        if (ir_const_as_float(module, ref, i) != value)
            return false;
    }
    return true;
}

bool ir_const_is_splat(const IrModule *module, IrRef constant)
{
    for (uint32_t i = 1; i < ir_width(ir_constant(module, constant)->type); i++) {
        if (ir_const_bits(module, constant, i) != ir_const_bits(module, constant, 0))
            return false;
    }
    return true;
}

bool ir_const_lies_within(const IrModule *module, IrRef ref, int64_t least, int64_t most)
{
    if (!ir_is_constant(ref))
        return false;
    for (uint32_t i = 0; i < ir_width(ir_constant(module, ref)->type); i++) {
        int64_t value = ir_const_as_int(module, ref, i);
        if (value < least || value > most)
            return false;
    }
    return true;
}
