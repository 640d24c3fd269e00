// The types of textures and typed buffers.
#include <string.h>

#include "back/spirv/emitter.h"

enum {
    // Whether it is a depth texture is left to the instruction that reads it.
    DEPTH_UNKNOWN = 2,
    USED_WITH_SAMPLER = 1,
    USED_AS_STORAGE = 2,
};

typedef struct FormatRow {
    char name[13];
    char attribute[12]; // In vk::image_format.
    uint8_t format;
    bool is_extended;
    // The texel type that implies it, if one does.
    uint8_t scalar;
    uint8_t width;
} FormatRow;

#define FORMAT(name, attribute, is_extended, scalar, width)                                        \
    {                                                                                              \
#name, attribute, SpvImageFormat##name, is_extended, scalar, width                         \
    }

static const FormatRow formats[] = {
    FORMAT(Unknown, "unknown", false, 0, 0),
    FORMAT(Rgba32f, "rgba32f", false, IR_F32, 4),
    FORMAT(Rg32f, "rg32f", true, IR_F32, 2),
    FORMAT(R32f, "r32f", false, IR_F32, 1),
    FORMAT(Rgba16f, "rgba16f", false, IR_MIN_F16, 4),
    FORMAT(Rg16f, "rg16f", true, IR_MIN_F16, 2),
    FORMAT(R16f, "r16f", true, IR_MIN_F16, 1),
    FORMAT(Rgba32i, "rgba32i", false, IR_I32, 4),
    FORMAT(Rg32i, "rg32i", true, IR_I32, 2),
    FORMAT(R32i, "r32i", false, IR_I32, 1),
    FORMAT(Rgba16i, "rgba16i", false, IR_MIN_I16, 4),
    FORMAT(Rg16i, "rg16i", true, IR_MIN_I16, 2),
    FORMAT(R16i, "r16i", true, IR_MIN_I16, 1),
    FORMAT(Rgba32ui, "rgba32ui", false, IR_U32, 4),
    FORMAT(Rg32ui, "rg32ui", true, IR_U32, 2),
    FORMAT(R32ui, "r32ui", false, IR_U32, 1),
    FORMAT(Rgba16ui, "rgba16ui", false, IR_MIN_U16, 4),
    FORMAT(Rg16ui, "rg16ui", true, IR_MIN_U16, 2),
    FORMAT(R16ui, "r16ui", true, IR_MIN_U16, 1),
    FORMAT(R64i, "r64i", false, IR_I64, 1),
    FORMAT(R64ui, "r64ui", false, IR_U64, 1),
    FORMAT(R11fG11fB10f, "r11g11b10f", true, 0, 0),
    FORMAT(Rgb10A2, "rgb10a2", true, 0, 0),
    FORMAT(Rgb10a2ui, "rgb10a2ui", true, 0, 0),
    FORMAT(Rgba16, "rgba16", true, 0, 0),
    FORMAT(Rg16, "rg16", true, 0, 0),
    FORMAT(R16, "r16", true, 0, 0),
    FORMAT(Rgba16Snorm, "rgba16snorm", true, 0, 0),
    FORMAT(Rg16Snorm, "rg16snorm", true, 0, 0),
    FORMAT(R16Snorm, "r16snorm", true, 0, 0),
    FORMAT(Rgba8, "rgba8", false, 0, 0),
    FORMAT(Rg8, "rg8", true, 0, 0),
    FORMAT(R8, "r8", true, 0, 0),
    FORMAT(Rgba8Snorm, "rgba8snorm", false, 0, 0),
    FORMAT(Rg8Snorm, "rg8snorm", true, 0, 0),
    FORMAT(R8Snorm, "r8snorm", true, 0, 0),
    FORMAT(Rgba8i, "rgba8i", false, 0, 0),
    FORMAT(Rg8i, "rg8i", true, 0, 0),
    FORMAT(R8i, "r8i", true, 0, 0),
    FORMAT(Rgba8ui, "rgba8ui", false, 0, 0),
    FORMAT(Rg8ui, "rg8ui", true, 0, 0),
    FORMAT(R8ui, "r8ui", true, 0, 0),
};

const char *spirv_image_format_name(uint32_t format)
{
    for (uint32_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].format == format)
            return formats[i].name;
    }
    return NULL;
}

// Vulkan has texels of one 64-bit integer. Other wide ones are pairs of words, as in Direct3D.
IrType spirv_texel_scalar(const IrResourceType *texture)
{
    IrType element = texture->element;
    if (element == IR_I64 || element == IR_U64)
        return element;
    if (!ir_is_numeric(element) || ir_is_bool(element) || ir_bit_size(element) == 64)
        return IR_U32;
    if (ir_is_minimum_precision(element))
        return ir_scalar_of(element);
    return ir_is_float(element) ? IR_F32 : ir_is_signed(element) ? IR_I32 : IR_U32;
}

// What reading it gives.
static IrType scalar_of_format(const FormatRow *row)
{
    if (row->width > 0)
        return spirv_full_precision(row->scalar);
    const char *end = row->attribute + strlen(row->attribute);
    return end[-1] != 'i' ? IR_F32 : end[-2] == 'u' ? IR_U32 : IR_I32;
}

static const FormatRow *named_format(SpirvEmitter *e, const IrGlobal *global)
{
    const char *name = atom_text(e->env, global->binding.image_format);
    for (uint32_t i = 0; i < COUNT_OF(formats); i++) {
        if (!text_equal_ignoring_case(formats[i].attribute, name))
            continue;
        IrType texel = spirv_texel_scalar(layout_resource_of(e->module, global));
        if (formats[i].format != SpvImageFormatUnknown &&
            scalar_of_format(&formats[i]) != spirv_full_precision(texel))
            diag_fatal(e->env, global->loc, DIAG_ATTRIBUTE,
                       "the image format '%s' does not suit the texels of '%s'", name,
                       atom_text(e->env, global->name));
        return &formats[i];
    }
    diag_fatal(e->env, global->loc, DIAG_ATTRIBUTE, "'%s' is not an image format", name);
}

static const FormatRow *implied_format(IrType element)
{
    for (uint32_t i = 1; i < COUNT_OF(formats); i++) {
        if (formats[i].width > 0 && ir_vector_type(formats[i].scalar, formats[i].width) == element)
            return &formats[i];
    }
    return &formats[0];
}

static const FormatRow *format_of(SpirvEmitter *e, IrRef ref)
{
    const IrGlobal *global = ir_global(e->module, ref);
    const IrResourceType *type = layout_resource_of(e->module, global);
    if (map_get(&e->atomic_images, ref))
        return implied_format(spirv_full_precision(spirv_texel_scalar(type)));
    if (global->binding.image_format)
        return named_format(e, global);
    bool has_format =
        (type->flags & IR_RESOURCE_WRITABLE) || type->dimension == IR_DIMENSION_BUFFER;
    bool is_normalized = global->binding.is_unorm || global->binding.is_snorm;
    if (!has_format || is_normalized || e->options->unknown_image_format)
        return &formats[0];
    // As with DXC, `half` implies 16 bits also where it is computed as a float.
    bool is_half =
        ir_scalar_of(type->element) == IR_F32 &&
        strncmp(atom_text(e->env, global->element_type_name), "half", strlen("half")) == 0;
    return implied_format(is_half ? ir_with_scalar(type->element, IR_MIN_F16) : type->element);
}

SpvImageFormat spirv_image_format(SpirvEmitter *e, IrRef global)
{
    return (SpvImageFormat)format_of(e, global)->format;
}

static SpvDim require_dimension(SpirvWriter *w, const IrResourceType *type)
{
    bool is_writable = type->flags & IR_RESOURCE_WRITABLE;
    bool is_arrayed = type->flags & IR_RESOURCE_ARRAYED;
    if (is_writable && (type->flags & IR_RESOURCE_MULTISAMPLED)) {
        spirv_require(w, SpvCapabilityStorageImageMultisample);
        if (is_arrayed)
            spirv_require(w, SpvCapabilityImageMSArray);
    }
    switch (type->dimension) {
    case IR_DIMENSION_1D:
        spirv_require(w, is_writable ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
        return SpvDim1D;
    case IR_DIMENSION_3D:
        return SpvDim3D;
    case IR_DIMENSION_CUBE:
        if (is_arrayed)
            spirv_require(w, SpvCapabilitySampledCubeArray);
        return SpvDimCube;
    case IR_DIMENSION_BUFFER:
        spirv_require(w, is_writable ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
        return SpvDimBuffer;
    case IR_DIMENSION_SUBPASS:
        spirv_require(w, SpvCapabilityInputAttachment);
        return SpvDimSubpassData;
    default:
        return SpvDim2D;
    }
}

SpvId spirv_image_type(SpirvEmitter *e, IrRef global)
{
    const IrResourceType *type = layout_resource_of(e->module, ir_global(e->module, global));
    const FormatRow *format = format_of(e, global);
    IrType scalar = spirv_texel_scalar(type);
    if (format->is_extended)
        spirv_require(&e->out, SpvCapabilityStorageImageExtendedFormats);
    if (ir_bit_size(scalar) == 64)
        spirv_require(&e->out, SpvCapabilityInt64ImageEXT);
    SpvId texel = spirv_type(e, scalar);
    SpvDim dimension = require_dimension(&e->out, type);
    bool is_storage = (type->flags & IR_RESOURCE_WRITABLE) || dimension == SpvDimSubpassData;
    return spirv_intern(&e->out, SpvOpTypeImage, 0,
                        WORDS(texel, dimension, DEPTH_UNKNOWN,
                              (type->flags & IR_RESOURCE_ARRAYED) != 0,
                              (type->flags & IR_RESOURCE_MULTISAMPLED) != 0,
                              is_storage ? USED_AS_STORAGE : USED_WITH_SAMPLER, format->format));
}

SpvId spirv_sampled_image_type(SpirvEmitter *e, IrRef global)
{
    SpvId image = spirv_image_type(e, global);
    return spirv_intern(&e->out, SpvOpTypeSampledImage, 0, &image, 1);
}

void spirv_find_atomic_images(SpirvEmitter *e, const IrFunction *fn)
{
    for (IrRef at = 1; ir_has_op(fn, OP_TEXEL_POINTER) && at < ir_inst_count(fn); at++) {
        const IrInst *inst = ir_inst(fn, at);
        if (inst->op == OP_TEXEL_POINTER)
            map_put(e->arena, &e->atomic_images, ir_root_global(fn, inst->args[0]), true);
    }
}
