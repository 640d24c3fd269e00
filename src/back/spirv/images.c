// The types of textures and typed buffers.
#include <string.h>

#include "back/spirv/emitter.h"

enum {
    // Whether it is a depth texture is left to the instruction that reads it.
    DEPTH_UNKNOWN = 2,
    USED_WITH_SAMPLER = 1,
    USED_AS_STORAGE = 2,
};

static const struct {
    uint8_t number;
    char name[13];
} formats[IR_FORMAT_COUNT] = {
#define FORMAT(id, name, channels, bits, kind, support, spirv, ...)                                \
    [IR_FORMAT_##id] = {SpvImageFormat##spirv, #spirv},
#include "ir/image_formats.def"
#undef FORMAT
};

const char *spirv_image_format_name(uint32_t format)
{
    for (uint32_t i = IR_FORMAT_UNKNOWN; i < COUNT_OF(formats); i++) {
        if (formats[i].number == format)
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
    return ir_word_type(ir_scalar_of(element));
}

static IrImageFormat named_format(SpirvEmitter *e, const IrGlobal *global)
{
    IrImageFormat format = global->binding.image_format;
    IrType texel = spirv_texel_scalar(layout_resource_of(e->module, global));
    if (ir_format_is_known(format) && ir_format_scalar(format) != spirv_full_precision(texel))
        diag_fatal(e->env, global->loc, DIAG_ATTRIBUTE,
                   "the image format '%s' does not suit the texels of '%s'",
                   ir_format_info[format].name, atom_text(e->env, global->name));
    return format;
}

// Types that really have 16 bits imply none.
static IrImageFormat implied_format(IrType element)
{
    if (!ir_is_scalar_or_vector(element) || ir_is_bool(element) || ir_bit_size(element) < 32)
        return IR_FORMAT_UNKNOWN;
    uint32_t bits = ir_is_minimum_precision(element) ? 16 : ir_bit_size(element);
    return ir_format_with(ir_channel_kind(element), ir_width(element), bits);
}

static IrImageFormat format_of(SpirvEmitter *e, IrRef ref)
{
    const IrGlobal *global = ir_global(e->module, ref);
    const IrResourceType *type = layout_resource_of(e->module, global);
    // An image with atomics has one integer for a format, whatever the options say.
    if (e->global_uses[ir_ref_index(ref)].is_atomic)
        return implied_format(spirv_full_precision(spirv_texel_scalar(type)));
    if (global->binding.image_format)
        return named_format(e, global);
    bool has_format =
        (type->flags & IR_RESOURCE_WRITABLE) || type->dimension == IR_DIMENSION_BUFFER;
    bool is_normalized = global->binding.is_unorm || global->binding.is_snorm;
    if (!has_format || is_normalized || e->options->unknown_image_format)
        return IR_FORMAT_UNKNOWN;
    // As with DXC, `half` implies 16 bits also where it is computed as a float.
    bool is_half =
        ir_scalar_of(type->element) == IR_F32 &&
        strncmp(atom_text(e->env, global->element_type_name), "half", strlen("half")) == 0;
    return implied_format(is_half ? ir_with_scalar(type->element, IR_MIN_F16) : type->element);
}

SpvImageFormat spirv_image_format(SpirvEmitter *e, IrRef global)
{
    return (SpvImageFormat)formats[format_of(e, global)].number;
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
            spirv_require(w, is_writable ? SpvCapabilityImageCubeArray
                                         : SpvCapabilitySampledCubeArray);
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
    const IrResourceType *type = layout_resource_at(e->module, global);
    IrImageFormat format = format_of(e, global);
    IrType scalar = spirv_texel_scalar(type);
    if (ir_format_info[format].support == IR_SUPPORT_EXTENDED)
        spirv_require(&e->out, SpvCapabilityStorageImageExtendedFormats);
    if (ir_bit_size(scalar) == 64)
        spirv_require(&e->out, SpvCapabilityInt64ImageEXT);
    SpvId texel = spirv_type(e, scalar);
    SpvDim dimension = require_dimension(&e->out, type);
    bool is_storage = (type->flags & IR_RESOURCE_WRITABLE) || dimension == SpvDimSubpassData;
    return spirv_intern(
        &e->out, SpvOpTypeImage, 0,
        WORDS(texel, dimension, DEPTH_UNKNOWN, (type->flags & IR_RESOURCE_ARRAYED) != 0,
              (type->flags & IR_RESOURCE_MULTISAMPLED) != 0,
              is_storage ? USED_AS_STORAGE : USED_WITH_SAMPLER, formats[format].number));
}

SpvId spirv_sampled_image_type(SpirvEmitter *e, IrRef global)
{
    SpvId image = spirv_image_type(e, global);
    return spirv_intern(&e->out, SpvOpTypeSampledImage, 0, &image, 1);
}
