// Expansions of texture and image functions. texture_calls.c gives the order of their arguments.
#include "front/glslgen/expand.h"

enum {
    TEXEL_WIDTH = 4,
    COMPARE_COMPONENT = 2, // Also in one dimension, where the second goes unused.
};

typedef struct Access {
    const AstType *texture;
    IrRef slots[IR_SLOT_COUNT];
    uint32_t next; // The first argument that is not used yet.
    IrRef output;  // Where a sparse read puts its texel.
} Access;

static Access begin_access(const GlslCall *call)
{
    const AstType *type = call->expr->list.operands[0]->type;
    Access access = {
        .texture = glsl_opaque(type), .slots = {[IR_SLOT_TEXTURE] = call->args[0]}, .next = 1};
    if (type->record) {
        access.slots[IR_SLOT_TEXTURE] = ir_extract(call->b, call->args[0], 0);
        access.slots[IR_SLOT_SAMPLER] = ir_extract(call->b, call->args[0], 1);
    }
    return access;
}

// IR_NONE if the call has no more.
static IrRef take(const GlslCall *call, Access *access)
{
    return access->next < call->count ? call->args[access->next++] : IR_NONE;
}

static IrRef emit(const GlslCall *call, IrOp op, const Access *access)
{
    return ir_emit(call->b, op, call->result, access->slots, IR_SLOT_COUNT);
}

static void take_output(const GlslCall *call, Access *access)
{
    access->output = call->detail & SPARSE ? take(call, access) : IR_NONE;
}

// Gives the texel, and of a sparse read the status too.
static IrRef read(const GlslCall *call, IrOp op, const Access *access, IrRef *status)
{
    IrBuilder *b = call->b;
    if (!access->output)
        return emit(call, op, access);
    IrRef texel = ir_emit_flagged(b, op, ir_pointee(ir_value_type(b, access->output)),
                                  IR_FLAG_SPARSE, access->slots, IR_SLOT_COUNT);
    *status = IR_EMIT(b, OP_RESIDENCY, IR_U32, texel);
    return texel;
}

static IrRef give(const GlslCall *call, const Access *access, IrRef texel, IrRef status)
{
    if (!access->output)
        return texel;
    ir_store(call->b, access->output, texel);
    return ir_convert(call->b, status, IR_I32);
}

static IrRef read_and_give(const GlslCall *call, IrOp op, const Access *access)
{
    IrRef status = IR_NONE;
    IrRef texel = read(call, op, access, &status);
    return give(call, access, texel, status);
}

IrRef glsl_expand_is_resident(const GlslCall *call)
{
    return ir_unary(call->b, OP_IS_RESIDENT, ir_convert(call->b, call->args[0], IR_U32));
}

// The IR has no rectangle textures, so they are plain ones with one level.
static IrRef only_level(const GlslCall *call, const AstType *texture)
{
    bool is_rectangle = (texture->count & TEXTURE_IS_RECTANGLE) && !texture->object.is_writable;
    return is_rectangle ? ir_const_u32(call->module, 0) : IR_NONE;
}

static void normalize_rectangle(const GlslCall *call, Access *access)
{
    static const uint8_t scaled[] = {IR_SLOT_COORDINATE, IR_SLOT_DDX, IR_SLOT_DDY};
    IrRef level = only_level(call, access->texture);
    if (!level)
        return;
    IrRef size = IR_EMIT(call->b, OP_TEXTURE_SIZE, ir_vector_type(IR_U32, 2),
                         access->slots[IR_SLOT_TEXTURE], level);
    size = ir_convert(call->b, size, IR_F32);
    for (uint32_t i = 0; i < COUNT_OF(scaled); i++) {
        IrRef *slot = &access->slots[scaled[i]];
        if (*slot)
            *slot = ir_binary(call->b, OP_DIV, *slot, size);
    }
}

static void take_coordinate(const GlslCall *call, Access *access)
{
    IrBuilder *b = call->b;
    AstObject object = access->texture->object;
    uint32_t width = ast_dimension_size(object.dimension) + object.is_arrayed;
    bool is_shadow = access->texture->count & TEXTURE_IS_SHADOW;
    uint32_t compare = max_u32(width, COMPARE_COMPONENT);
    IrRef position = take(call, access);
    if (call->detail & PROJECTED) {
        IrRef divisor = ir_extract(b, position, ir_width(ir_value_type(b, position)) - 1);
        position = ir_binary(b, OP_DIV, ir_slice(b, position, 0, is_shadow ? compare + 1 : width),
                             divisor);
    }
    access->slots[IR_SLOT_COORDINATE] = ir_slice(b, position, 0, width);
    if (is_shadow)
        access->slots[IR_SLOT_COMPARE] =
            compare < TEXEL_WIDTH ? ir_extract(b, position, compare) : take(call, access);
}

IrRef glsl_expand_sample(const GlslCall *call)
{
    Access access = begin_access(call);
    IrRef *slots = access.slots;
    take_coordinate(call, &access);
    if (call->detail & BY_GRADIENTS) {
        slots[IR_SLOT_DDX] = take(call, &access);
        slots[IR_SLOT_DDY] = take(call, &access);
    } else if (call->detail & AT_LEVEL) {
        slots[IR_SLOT_LEVEL] = take(call, &access);
    } else if (!glsl_takes_derivatives(glsl_shader_of(call->e->gen))) {
        slots[IR_SLOT_LEVEL] = ir_const_float(call->module, IR_F32, 0);
    }
    if (call->detail & OFFSET)
        slots[IR_SLOT_OFFSET] = take(call, &access);
    if (call->detail & CLAMPED)
        slots[IR_SLOT_MIN_LEVEL] = take(call, &access);
    take_output(call, &access);
    slots[IR_SLOT_BIAS] = take(call, &access);
    // Without derivatives the level is that of the base, and these two only change it.
    if (slots[IR_SLOT_LEVEL] && slots[IR_SLOT_BIAS])
        slots[IR_SLOT_LEVEL] = slots[IR_SLOT_BIAS];
    if (slots[IR_SLOT_LEVEL] && slots[IR_SLOT_MIN_LEVEL])
        slots[IR_SLOT_LEVEL] =
            ir_binary(call->b, OP_MAX, slots[IR_SLOT_LEVEL], slots[IR_SLOT_MIN_LEVEL]);
    if (slots[IR_SLOT_LEVEL])
        slots[IR_SLOT_BIAS] = slots[IR_SLOT_MIN_LEVEL] = IR_NONE;
    normalize_rectangle(call, &access);
    IrOp op = slots[IR_SLOT_LEVEL] || slots[IR_SLOT_DDX] ? OP_SAMPLE_LEVEL : OP_SAMPLE;
    if (!(call->detail & AS_COLOUR))
        return read_and_give(call, op, &access);
    IrRef lit = ir_emit(call->b, op, IR_F32, slots, IR_SLOT_COUNT);
    IrRef parts[] = {lit, lit, lit, ir_const_float(call->module, IR_F32, 1)};
    return ir_concatenate(call->b, parts, COUNT_OF(parts));
}

IrRef glsl_expand_gather(const GlslCall *call)
{
    Access access = begin_access(call);
    IrRef *slots = access.slots;
    slots[IR_SLOT_COORDINATE] = take(call, &access);
    if (access.texture->count & TEXTURE_IS_SHADOW)
        slots[IR_SLOT_COMPARE] = take(call, &access);
    IrRef offsets = call->detail & (OFFSET | FOUR_OFFSETS) ? take(call, &access) : IR_NONE;
    take_output(call, &access);
    IrRef component = take(call, &access);
    uint32_t chosen = ir_is_constant(component) ? ir_const_as_index(call->module, component) : 0;
    if (component && (!ir_is_constant(component) || chosen >= TEXEL_WIDTH))
        diag_error(call->module->env, call->b->loc, DIAG_NOT_CONSTANT,
                   "the component to gather must be a constant from 0 to 3");
    slots[IR_SLOT_COMPONENT] = ir_literal(chosen % TEXEL_WIDTH);
    normalize_rectangle(call, &access);
    if (!(call->detail & FOUR_OFFSETS)) {
        slots[IR_SLOT_OFFSET] = offsets;
        if (call->detail >= SHAPED)
            return glsl_gather_shape(call, slots);
        return read_and_give(call, OP_GATHER, &access);
    }
    // Each offset names the texel that a plain gather gives last.
    IrLane lanes[TEXEL_WIDTH];
    IrRef worst = IR_NONE;
    for (uint32_t i = 0; i < TEXEL_WIDTH; i++) {
        slots[IR_SLOT_OFFSET] = ir_extract(call->b, offsets, i);
        IrRef status = IR_NONE;
        lanes[i] = (IrLane){read(call, OP_GATHER, &access, &status), TEXEL_WIDTH - 1};
        worst = worst ? ir_select(call->b, ir_unary(call->b, OP_IS_RESIDENT, worst), status, worst)
                      : status;
    }
    return give(call, &access, ir_vector(call->b, lanes, TEXEL_WIDTH), worst);
}

static Access begin_texel_access(const GlslCall *call, bool is_at_level)
{
    if (is_at_level)
        glsl_need_vulkan(call->e->gen, call->b->loc, "a level of an image");
    Access access = begin_access(call);
    access.slots[IR_SLOT_SAMPLER] = IR_NONE;
    access.slots[IR_SLOT_COORDINATE] = take(call, &access);
    if (access.texture->object.is_multisampled)
        access.slots[IR_SLOT_SAMPLE_INDEX] = take(call, &access);
    else
        access.slots[IR_SLOT_LEVEL] = is_at_level || glsl_has_levels(access.texture)
                                          ? take(call, &access)
                                          : only_level(call, access.texture);
    return access;
}

IrRef glsl_expand_fetch(const GlslCall *call)
{
    Access access = begin_texel_access(call, call->detail & AT_LEVEL);
    if (call->detail & OFFSET)
        access.slots[IR_SLOT_OFFSET] = take(call, &access);
    take_output(call, &access);
    return read_and_give(call, OP_TEXEL_LOAD, &access);
}

IrRef glsl_expand_store_texel(const GlslCall *call)
{
    Access access = begin_texel_access(call, call->detail & AT_LEVEL);
    access.slots[IR_SLOT_VALUE] =
        ir_slice(call->b, take(call, &access), 0, access.texture->element->columns);
    return emit(call, OP_TEXEL_STORE, &access);
}

IrRef glsl_expand_image_atomic(const GlslCall *call)
{
    Access access = begin_texel_access(call, false);
    IrRef position[] = {access.slots[IR_SLOT_COORDINATE], access.slots[IR_SLOT_SAMPLE_INDEX]};
    if (position[1])
        glsl_need_vulkan(call->e->gen, call->b->loc, "an atomic on a multisampled image");
    IrType texel = ir_scalar_of(irgen_type(call->e->gen, access.texture->element));
    IrRef pointer = IR_EMIT(call->b, OP_TEXEL_POINTER, ir_pointer_type(IR_SPACE_TEXEL, texel),
                            access.slots[IR_SLOT_TEXTURE],
                            ir_concatenate(call->b, position, position[1] ? 2 : 1));
    return glsl_emit_atomic(call, pointer, access.next);
}

IrRef glsl_expand_load_subpass(const GlslCall *call)
{
    Access access = begin_access(call);
    access.slots[IR_SLOT_COORDINATE] = ir_const_zero(call->module, ir_vector_type(IR_I32, 2));
    access.slots[IR_SLOT_SAMPLE_INDEX] = take(call, &access);
    return emit(call, OP_TEXEL_LOAD, &access);
}

IrRef glsl_expand_size(const GlslCall *call)
{
    Access access = begin_access(call);
    IrRef level = take(call, &access);
    level = level ? ir_convert(call->b, level, IR_U32) : only_level(call, access.texture);
    IrRef size = IR_EMIT(call->b, OP_TEXTURE_SIZE, ir_with_scalar(call->result, IR_U32),
                         access.slots[IR_SLOT_TEXTURE], level);
    return ir_convert(call->b, size, IR_I32);
}

IrRef glsl_expand_query_level(const GlslCall *call)
{
    Access access = begin_access(call);
    access.slots[IR_SLOT_COORDINATE] = take(call, &access);
    return emit(call, OP_QUERY_LEVEL, &access);
}

static IrRef count_of(const GlslCall *call, IrOp op)
{
    Access access = begin_access(call);
    return ir_convert(call->b, IR_EMIT(call->b, op, IR_U32, access.slots[IR_SLOT_TEXTURE]), IR_I32);
}

IrRef glsl_expand_level_count(const GlslCall *call)
{
    return count_of(call, OP_LEVEL_COUNT);
}

IrRef glsl_expand_sample_count(const GlslCall *call)
{
    return count_of(call, OP_SAMPLE_COUNT);
}
