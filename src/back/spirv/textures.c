// Sampling, reading, writing and querying textures.
#include "back/spirv/emitter.h"

enum {
    TEXEL_WIDTH = 4,
    MAX_IMAGE_OPERANDS = 12,
    // Stands for the status of a sparse read among the components that are extracted from it.
    RESIDENCY_COMPONENT = IR_MAX_WIDTH,
};

// One image instruction in the making.
typedef struct Access {
    const IrRef *slots;
    IrRef global;
    const IrResourceType *texture;
    IrRef operands[MAX_IMAGE_OPERANDS];
    uint32_t count;
    uint32_t mask_position; // Zero until there is an optional operand.
} Access;

static Access begin_access(const SpirvEmitter *e, const IrInst *inst)
{
    IrRef global = ir_root_global(e->fn, inst->args[IR_SLOT_TEXTURE]);
    if (!global)
        diag_internal(e->env, e->out.loc, "SPIR-V: a texture is not resolved");
    return (Access){
        .slots = inst->args, .global = global, .texture = layout_resource_at(e->module, global)};
}

static void add_operand(Access *access, IrRef operand)
{
    access->operands[access->count++] = operand;
}

// These must come in the order of their bits.
static void add_option(Access *access, uint32_t bit, IrRef operand)
{
    if (operand == IR_NONE)
        return;
    if (!access->mask_position) {
        access->mask_position = access->count;
        add_operand(access, ir_literal(0));
    }
    access->operands[access->mask_position] |= bit;
    add_operand(access, operand);
}

// These come last, as their bits do.
static void add_sharing(SpirvEmitter *e, Access *access, uint32_t direction)
{
    SpirvSharing sharing = spirv_sharing_of(e, access->slots[IR_SLOT_TEXTURE]);
    if (sharing.is_coherent)
        add_option(access,
                   direction | SpvImageOperandsNonPrivateTexelMask |
                       (sharing.is_volatile ? SpvImageOperandsVolatileTexelMask : 0),
                   spirv_scope(e, sharing.reach));
}

static void add_storage_level(SpirvEmitter *e, Access *access)
{
    IrRef level = access->slots[IR_SLOT_LEVEL];
    if (!level || !(access->texture->flags & IR_RESOURCE_WRITABLE) ||
        ir_const_equals(e->module, level, 0))
        return;
    spirv_require(&e->out, SpvCapabilityImageReadWriteLodAMD);
    add_option(access, SpvImageOperandsLodMask, level);
}

static IrRef plain_image(SpirvEmitter *e, const Access *access)
{
    IrRef handle = access->slots[IR_SLOT_TEXTURE];
    if (!spirv_is_combined(e, access->global))
        return handle;
    SpvId type = spirv_image_type(e, access->global);
    return spirv_derived_from(e, spirv_op_of(e, SpvOpImage, type, &handle, 1), handle);
}

// The result of OpSampledImage can be used only in its own block.
static IrRef sampled_image(SpirvEmitter *e, const Access *access)
{
    IrRef texture = access->slots[IR_SLOT_TEXTURE];
    IrRef sampler = access->slots[IR_SLOT_SAMPLER];
    if (!sampler || spirv_are_one_descriptor(e, texture, sampler))
        return texture;
    IrRef *pair = word_map_slot(e->arena, &e->sampled_images, WORDS(texture, sampler, e->block));
    if (!*pair) {
        SpvId type = spirv_sampled_image_type(e, access->global);
        *pair = spirv_op_of(e, SpvOpSampledImage, type, WORDS(plain_image(e, access), sampler));
        spirv_derived_from(e, spirv_derived_from(e, *pair, texture), sampler);
    }
    return *pair;
}

IrRef spirv_sampled_image(SpirvEmitter *e, IrRef texture, IrRef sampler)
{
    IrRef slots[IR_SLOT_COUNT] = {[IR_SLOT_TEXTURE] = texture, [IR_SLOT_SAMPLER] = sampler};
    return sampled_image(e, &(Access){.slots = slots, .global = ir_root_global(e->fn, texture)});
}

static void add_offset(SpirvEmitter *e, Access *access, bool may_vary)
{
    IrRef offset = access->slots[IR_SLOT_OFFSET];
    if (offset == IR_NONE || ir_const_equals(e->module, offset, 0))
        return;
    if (ir_is_constant(offset)) {
        add_option(access, SpvImageOperandsConstOffsetMask, offset);
    } else if (may_vary) {
        spirv_require(&e->out, SpvCapabilityImageGatherExtended);
        add_option(access, SpvImageOperandsOffsetMask, offset);
    } else {
        diag_error(e->env, e->out.loc, DIAG_NOT_CONSTANT, "a texel offset must be a constant");
    }
}

// Texels

static IrRef join_words(SpirvEmitter *e, IrRef words, IrType type)
{
    IrType pair = ir_vector_type(ir_scalar_of(type), 2);
    IrRef values = spirv_op(e, SpvOpBitcast, pair, &words, 1);
    return spirv_op(e, SpvOpCompositeConstruct, type,
                    WORDS(values, ir_const_zero(e->module, pair)));
}

static IrRef read_texel(SpirvEmitter *e, const IrInst *inst, const Access *access, SpvOp op,
                        SpvOp sparse_op)
{
    IrType type = ir_with_scalar(inst->type, spirv_texel_scalar(access->texture));
    IrRef texel;
    if (inst->flags & IR_FLAG_SPARSE) {
        spirv_require(&e->out, SpvCapabilitySparseResidency);
        SpvId members[2] = {spirv_type(e, IR_U32)};
        members[1] = spirv_type(e, type);
        SpvId pair_type = spirv_intern(&e->out, SpvOpTypeStruct, 0, members, 2);
        IrRef pair = spirv_op_of(e, sparse_op, pair_type, access->operands, access->count);
        IrRef status = spirv_op(e, SpvOpCompositeExtract, IR_U32, WORDS(pair, ir_literal(0)));
        map_put(e->arena, &e->components, map_pair_key(e->position, RESIDENCY_COMPONENT), status);
        texel = spirv_op(e, SpvOpCompositeExtract, type, WORDS(pair, ir_literal(1)));
    } else {
        texel = spirv_op(e, op, type, access->operands, access->count);
    }
    if (ir_bit_size(inst->type) > ir_bit_size(type))
        return join_words(e, texel, inst->type);
    return spirv_convert(e, texel, type, inst->type);
}

static IrRef sample(SpirvEmitter *e, const IrInst *inst)
{
    static const uint16_t ops[2][2][2] = {
        {{SpvOpImageSampleImplicitLod, SpvOpImageSparseSampleImplicitLod},
         {SpvOpImageSampleDrefImplicitLod, SpvOpImageSparseSampleDrefImplicitLod}},
        {{SpvOpImageSampleExplicitLod, SpvOpImageSparseSampleExplicitLod},
         {SpvOpImageSampleDrefExplicitLod, SpvOpImageSparseSampleDrefExplicitLod}},
    };
    const IrRef *slots = inst->args;
    Access access = begin_access(e, inst);
    add_operand(&access, sampled_image(e, &access));
    add_operand(&access, slots[IR_SLOT_COORDINATE]);
    if (slots[IR_SLOT_COMPARE])
        add_operand(&access, slots[IR_SLOT_COMPARE]);
    add_option(&access, SpvImageOperandsBiasMask, slots[IR_SLOT_BIAS]);
    add_option(&access, SpvImageOperandsLodMask, slots[IR_SLOT_LEVEL]);
    add_option(&access, SpvImageOperandsGradMask, slots[IR_SLOT_DDX]);
    add_option(&access, SpvImageOperandsGradMask, slots[IR_SLOT_DDY]);
    add_offset(e, &access, false);
    if (slots[IR_SLOT_MIN_LEVEL])
        spirv_require(&e->out, SpvCapabilityMinLod);
    add_option(&access, SpvImageOperandsMinLodMask, slots[IR_SLOT_MIN_LEVEL]);

    const uint16_t *op = ops[inst->op == OP_SAMPLE_LEVEL][slots[IR_SLOT_COMPARE] != IR_NONE];
    return read_texel(e, inst, &access, (SpvOp)op[0], (SpvOp)op[1]);
}

static IrRef gather(SpirvEmitter *e, const IrInst *inst)
{
    IrRef compare = inst->args[IR_SLOT_COMPARE];
    uint32_t component = ir_ref_index(inst->args[IR_SLOT_COMPONENT]);
    if (compare && component != 0)
        diag_error(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "a comparing gather of a component other than red is not supported on Vulkan");
    Access access = begin_access(e, inst);
    add_operand(&access, sampled_image(e, &access));
    add_operand(&access, inst->args[IR_SLOT_COORDINATE]);
    add_operand(&access, compare ? compare : spirv_u32(e, component));
    add_offset(e, &access, true);
    if (compare)
        return read_texel(e, inst, &access, SpvOpImageDrefGather, SpvOpImageSparseDrefGather);
    return read_texel(e, inst, &access, SpvOpImageGather, SpvOpImageSparseGather);
}

static IrRef load_texel(SpirvEmitter *e, const IrInst *inst)
{
    const IrRef *slots = inst->args;
    Access access = begin_access(e, inst);
    bool is_subpass = access.texture->dimension == IR_DIMENSION_SUBPASS;
    add_operand(&access, plain_image(e, &access));
    add_operand(&access, is_subpass ? ir_const_zero(e->module, ir_vector_type(IR_I32, 2))
                                    : spirv_any_sign(e, slots[IR_SLOT_COORDINATE]));
    if (ir_has_levels(access.texture))
        add_option(&access, SpvImageOperandsLodMask,
                   slots[IR_SLOT_LEVEL] ? spirv_any_sign(e, slots[IR_SLOT_LEVEL])
                                        : spirv_u32(e, 0));
    add_storage_level(e, &access);
    add_offset(e, &access, false);
    if (access.texture->flags & IR_RESOURCE_MULTISAMPLED)
        add_option(&access, SpvImageOperandsSampleMask,
                   slots[IR_SLOT_SAMPLE_INDEX] ? spirv_any_sign(e, slots[IR_SLOT_SAMPLE_INDEX])
                                               : spirv_u32(e, 0));

    if (!is_subpass && !(access.texture->flags & IR_RESOURCE_WRITABLE))
        return read_texel(e, inst, &access, SpvOpImageFetch, SpvOpImageSparseFetch);
    if (!is_subpass && spirv_image_format(e, access.global) == SpvImageFormatUnknown)
        spirv_require(&e->out, SpvCapabilityStorageImageReadWithoutFormat);
    add_sharing(e, &access, SpvImageOperandsMakeTexelVisibleMask);
    return read_texel(e, inst, &access, SpvOpImageRead, SpvOpImageSparseRead);
}

// A texel must have as many components as the image's format, which may be any if not implied.
static IrRef texel_to_write(SpirvEmitter *e, const Access *access, bool is_format_implied)
{
    IrRef value = access->slots[IR_SLOT_VALUE];
    IrType given = spirv_type_of(e, value);
    IrType scalar = spirv_texel_scalar(access->texture);
    IrType type = ir_with_scalar(given, scalar);
    if (ir_bit_size(given) > ir_bit_size(scalar)) {
        type = ir_vector_type(scalar, 2 * ir_width(given));
        value = spirv_op(e, SpvOpBitcast, type, &value, 1);
    } else {
        value = spirv_convert(e, value, given, type);
    }
    if (is_format_implied || ir_width(type) == TEXEL_WIDTH)
        return value;
    IrRef padding = ir_const_zero(e->module, ir_vector_type(scalar, TEXEL_WIDTH - ir_width(type)));
    return spirv_op(e, SpvOpCompositeConstruct, ir_vector_type(scalar, TEXEL_WIDTH),
                    WORDS(value, padding));
}

static void store_texel(SpirvEmitter *e, const IrInst *inst)
{
    const IrRef *slots = inst->args;
    Access access = begin_access(e, inst);
    bool has_format = spirv_image_format(e, access.global) != SpvImageFormatUnknown;
    if (!has_format)
        spirv_require(&e->out, SpvCapabilityStorageImageWriteWithoutFormat);
    bool is_named =
        ir_global(e->module, access.global)->binding.image_format != IR_FORMAT_NOT_GIVEN;
    add_operand(&access, slots[IR_SLOT_TEXTURE]);
    add_operand(&access, spirv_any_sign(e, slots[IR_SLOT_COORDINATE]));
    add_operand(&access, texel_to_write(e, &access, has_format && !is_named));
    add_storage_level(e, &access);
    if (access.texture->flags & IR_RESOURCE_MULTISAMPLED)
        add_option(&access, SpvImageOperandsSampleMask,
                   slots[IR_SLOT_SAMPLE_INDEX] ? slots[IR_SLOT_SAMPLE_INDEX] : spirv_u32(e, 0));
    add_sharing(e, &access, SpvImageOperandsMakeTexelAvailableMask);
    spirv_do(e, SpvOpImageWrite, access.operands, access.count);
}

static IrRef query(SpirvEmitter *e, const IrInst *inst)
{
    if (inst->args[0] == IR_NONE)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "asking about the samples of the render target is not supported on Vulkan");
    Access access = begin_access(e, inst);
    bool is_multisampled = access.texture->flags & IR_RESOURCE_MULTISAMPLED;
    if ((inst->op == OP_LEVEL_COUNT && !ir_has_levels(access.texture)) ||
        (inst->op == OP_SAMPLE_COUNT && !is_multisampled))
        return ir_const_int(e->module, inst->type, 1);

    spirv_require(&e->out, SpvCapabilityImageQuery);
    if (inst->op == OP_QUERY_LEVEL)
        return spirv_op(e, SpvOpImageQueryLod, inst->type,
                        WORDS(sampled_image(e, &access), inst->args[IR_SLOT_COORDINATE]));
    IrRef image = plain_image(e, &access);
    if (inst->op == OP_LEVEL_COUNT)
        return spirv_op(e, SpvOpImageQueryLevels, inst->type, &image, 1);
    if (inst->op == OP_SAMPLE_COUNT)
        return spirv_op(e, SpvOpImageQuerySamples, inst->type, &image, 1);
    if (!ir_has_levels(access.texture))
        return spirv_op(e, SpvOpImageQuerySize, inst->type, &image, 1);
    IrRef level = inst->args[1] ? spirv_any_sign(e, inst->args[1]) : spirv_u32(e, 0);
    return spirv_op(e, SpvOpImageQuerySizeLod, inst->type, WORDS(image, level));
}

static IrRef residency(SpirvEmitter *e, IrRef read)
{
    IrRef status = map_get(&e->components, map_pair_key(read, RESIDENCY_COMPONENT));
    if (!status)
        diag_fatal(e->env, e->out.loc, DIAG_UNSUPPORTED,
                   "the status of this read is not available on Vulkan");
    return status;
}

IrRef spirv_texture(SpirvEmitter *e, const IrInst *inst)
{
    switch (inst->op) {
    case OP_SAMPLE:
    case OP_SAMPLE_LEVEL:
        return sample(e, inst);
    case OP_GATHER:
        return gather(e, inst);
    case OP_TEXEL_LOAD:
        return load_texel(e, inst);
    case OP_TEXEL_STORE:
        store_texel(e, inst);
        return IR_NONE;
    case OP_RESIDENCY:
        return residency(e, inst->args[0]);
    case OP_IS_RESIDENT:
        spirv_require(&e->out, SpvCapabilitySparseResidency);
        return spirv_op(e, SpvOpImageSparseTexelsResident, IR_BOOL, inst->args, 1);
    default:
        return query(e, inst);
    }
}
