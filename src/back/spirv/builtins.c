// The types that Vulkan wants inputs and outputs to have.
#include "back/spirv/emitter.h"

enum {
    BEFORE_PIXELS = VS | HS | DS | GS | MS
};

static const NativeValue rows[] = {
#define BUILTIN(value, in, out, name, type, length, capability)                                    \
    {IR_SV_##value, in, out, #name, type, length, SpvCapability##capability, SpvBuiltIn##name},
#include "back/spirv/builtins.def"
#undef BUILTIN
};

static bool suits(const NativeValue *row, const IrEntryPoint *entry, const IrVarying *varying)
{
    switch (row->code) {
    case SpvBuiltInBaryCoordKHR:
        return !(varying->interpolation & IR_INTERPOLATE_NO_PERSPECTIVE);
    case SpvBuiltInPrimitiveTriangleIndicesEXT:
        return entry->output_primitive != IR_PRIMITIVE_LINE &&
               entry->output_primitive != IR_PRIMITIVE_POINT;
    case SpvBuiltInPrimitiveLineIndicesEXT:
        return entry->output_primitive == IR_PRIMITIVE_LINE;
    default:
        return true;
    }
}

// Where no other shader has to agree, 16 bits are widened: many devices lack them in an interface.
static IrType passed_type(const IrEntryPoint *entry, const IrGlobal *global, IrType element)
{
    if (ir_bit_size(element) == 16 && !varying_is_between_stages(entry, global))
        return ir_word_type(element);
    return ir_is_bool(element) ? ir_with_scalar(element, IR_U32) : element;
}

const InterfaceRules spirv_interface_rules = {
    .values = rows,
    .value_count = COUNT_OF(rows),
    .suits = suits,
    .passed_type = passed_type,
    .numbers_builtins = true,
};

uint32_t spirv_builtin_capability(uint32_t builtin, Stage stage)
{
    enum {
        SUBGROUP_EQ_MASK = 4416,
        SUBGROUP_LT_MASK = 4420
    };
    if (builtin >= SUBGROUP_EQ_MASK && builtin <= SUBGROUP_LT_MASK)
        return SpvCapabilityGroupNonUniformBallot;
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].code == builtin && ((rows[i].read_by | rows[i].written_by) >> stage & 1))
            return rows[i].feature;
    }
    return SpvCapabilityShader;
}

const char *spirv_builtin_name(uint32_t builtin)
{
    for (uint32_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].code == builtin)
            return rows[i].name;
    }
    return NULL;
}
