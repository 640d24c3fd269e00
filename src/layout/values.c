// Constants as the bytes of a buffer.
#include "layout/values.h"

#include "base/number.h"
#include "ir/constant.h"

static void encode_scalar(const IrModule *module, uint8_t *out, IrRef constant, uint32_t component,
                          uint32_t size, LayoutRule rule)
{
    uint64_t bits = rule == LAYOUT_D3D9_REGISTERS
                        ? float_to_bits(ir_const_as_float(module, constant, component), 32)
                        : ir_const_bits(module, constant, component);
    for (uint32_t i = 0; i < size; i++)
        out[i] = (uint8_t)(bits >> 8 * i);
}

static void encode(const IrModule *module, uint8_t *out, IrRef constant, const Layout *layout,
                   LayoutRule rule)
{
    const IrConstant *value = ir_constant(module, constant);
    if (value->kind == IR_CONSTANT_ZERO || value->kind == IR_CONSTANT_UNDEFINED)
        return;
    if (ir_is_scalar(layout->type)) {
        encode_scalar(module, out, constant, 0, layout->size, rule);
        return;
    }
    for (uint32_t i = 0; i < ir_part_count(module, layout->type); i++) {
        LayoutMember part = layout_part(layout, i);
        if (value->kind == IR_CONSTANT_NUMERIC)
            encode_scalar(module, out + part.offset, constant, i, part.layout->size, rule);
        else
            encode(module, out + part.offset, value->parts[i], part.layout, rule);
    }
}

uint8_t *layout_encode_constant(const IrModule *module, Arena *arena, IrRef constant,
                                const Layout *layout, LayoutRule rule)
{
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, layout->size);
    encode(module, bytes, constant, layout, rule);
    return bytes;
}
