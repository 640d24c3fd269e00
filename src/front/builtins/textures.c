// Expansions of texture methods and of the tex2D family. The role of each parameter says which slot
// of the texture op its argument fills.
#include "front/builtins/expand.h"

enum {
    TEXEL_WIDTH = 4,
    W_COMPONENT = 3,
};

typedef struct TextureAccess {
    IrRef slots[IR_SLOT_COUNT];
    IrRef status; // Where to store the residency status, or IR_NONE.
    uint32_t flags;
} TextureAccess;

static const uint8_t slot_of_role[ROLE_COUNT] = {
    [ROLE_SAMPLED] = IR_SLOT_TEXTURE,
    [ROLE_SAMPLER] = IR_SLOT_SAMPLER,
    [ROLE_COORDINATE] = IR_SLOT_COORDINATE,
    [ROLE_LEVEL] = IR_SLOT_LEVEL,
    [ROLE_BIAS] = IR_SLOT_BIAS,
    [ROLE_DDX] = IR_SLOT_DDX,
    [ROLE_DDY] = IR_SLOT_DDY,
    [ROLE_MIN_LEVEL] = IR_SLOT_MIN_LEVEL,
    [ROLE_COMPARE] = IR_SLOT_COMPARE,
    [ROLE_OFFSET] = IR_SLOT_OFFSET,
    [ROLE_SAMPLE_INDEX] = IR_SLOT_SAMPLE_INDEX,
};

static void set_offset(IrBuilder *b, TextureAccess *access, IrRef offset)
{
    bool is_needed = offset != IR_NONE && !ir_const_equals(b->module, offset, 0);
    access->slots[IR_SLOT_OFFSET] = is_needed ? offset : IR_NONE;
}

static TextureAccess access_from_roles(const IntrinsicUse *call)
{
    TextureAccess access = {0};
    uint32_t first = 0;
    if (call->row->objects)
        access.slots[IR_SLOT_TEXTURE] = call->args[first++];
    BuiltinPattern parameters[BUILTIN_MAX_PARAMETERS];
    builtin_id_parameters(call->id, parameters);
    for (uint32_t i = first; i < call->count; i++) {
        BuiltinRole role = pattern_role(parameters[i - first]);
        if (role == ROLE_STATUS)
            access.status = call->args[i];
        else if (role != ROLE_NONE)
            access.slots[slot_of_role[role]] = call->args[i];
    }
    set_offset(call->b, &access, access.slots[IR_SLOT_OFFSET]);
    return access;
}

static const IrResourceType *texture_type(const IrBuilder *b, IrRef texture)
{
    return ir_resource(b->module, ir_value_type(b, texture));
}

static IrType texel_type(IrType element)
{
    return ir_vector_type(ir_is_bool(element) ? IR_U32 : ir_scalar_of(element), TEXEL_WIDTH);
}

static IrRef element_from_texel(IrBuilder *b, IrRef texel, IrType element)
{
    return ir_convert(b, ir_slice(b, texel, 0, ir_width(element)), element);
}

static IrRef emit_read(IrBuilder *b, IrOp op, IrType type, const TextureAccess *access)
{
    uint32_t flags = access->flags | (access->status ? IR_FLAG_SPARSE : 0);
    IrRef value = ir_emit_flagged(b, op, type, flags, access->slots, IR_SLOT_COUNT);
    if (access->status)
        ir_store(b, access->status, IR_EMIT(b, OP_RESIDENCY, IR_U32, value));
    return value;
}

// Sampling

static IrRef emit_sample(const IntrinsicUse *call, const TextureAccess *access)
{
    const IrRef *slots = access->slots;
    IrOp op = slots[IR_SLOT_LEVEL] || slots[IR_SLOT_DDX] ? OP_SAMPLE_LEVEL : OP_SAMPLE;
    IrType element = slots[IR_SLOT_TEXTURE] ? texture_type(call->b, slots[IR_SLOT_TEXTURE])->element
                                            : call->result;
    if (!ir_is_float(element) && (slots[IR_SLOT_COMPARE] || expand_model(call) < MODEL(6, 7)))
        return expand_error(call, DIAG_TYPE, "needs a texture of floating-point values");
    if (slots[IR_SLOT_COMPARE] && expand_model(call) < MODEL(4, 1) &&
        (texture_type(call->b, slots[IR_SLOT_TEXTURE])->flags & IR_RESOURCE_ARRAYED))
        return expand_error(call, DIAG_STAGE, "of a texture array needs shader model 4.1");
    if (slots[IR_SLOT_COMPARE])
        return emit_read(call->b, op, IR_F32, access);
    return element_from_texel(call->b, emit_read(call->b, op, texel_type(element), access),
                              element);
}

IrRef expand_sample(const IntrinsicUse *call)
{
    TextureAccess access = access_from_roles(call);
    return emit_sample(call, &access);
}

IrRef expand_sample_level_zero(const IntrinsicUse *call)
{
    TextureAccess access = access_from_roles(call);
    access.slots[IR_SLOT_LEVEL] = ir_const_float(call->b->module, IR_F32, 0);
    return emit_sample(call, &access);
}

static IrDimension sampler_dimension(AstDimension dimension)
{
    switch (dimension) {
    case AST_DIM_1D:
        return IR_DIMENSION_1D;
    case AST_DIM_2D:
        return IR_DIMENSION_2D;
    case AST_DIM_3D:
        return IR_DIMENSION_3D;
    default:
        return IR_DIMENSION_CUBE;
    }
}

static void append_component(IrBuilder *b, IrRef *value, double component)
{
    if (*value != IR_NONE)
        *value = ir_concatenate(b, (IrRef[]){*value, ir_const_like(b, *value, component)}, 2);
}

static IrRef emit_tex(const IntrinsicUse *call, TextureAccess *access)
{
    const LanguageOptions *language = expand_language(call);
    if (expand_model(call) >= MODEL(5, 1) && !language->backward_compatible)
        return expand_error(call, DIAG_UNSUPPORTED, "needs -Gec from shader model 5.1 on");
    IrDimension dimension = sampler_dimension(call->row->detail);
    // For fxc, tex1D reads along the middle of a 2D texture.
    if (dimension == IR_DIMENSION_1D && expand_model(call) >= MODEL(4, 0) &&
        expand_model(call) < MODEL(6, 0)) {
        dimension = IR_DIMENSION_2D;
        append_component(call->b, &access->slots[IR_SLOT_COORDINATE], 0.5);
        append_component(call->b, &access->slots[IR_SLOT_DDX], 0);
        append_component(call->b, &access->slots[IR_SLOT_DDY], 0);
    }
    access->slots[IR_SLOT_DIMENSION] = ir_literal(dimension);
    return emit_sample(call, access);
}

IrRef expand_tex(const IntrinsicUse *call)
{
    TextureAccess access = access_from_roles(call);
    return emit_tex(call, &access);
}

// The second argument is a coordinate whose w is a bias, a level or a divisor, as its role says.
IrRef expand_tex_with_w(const IntrinsicUse *call)
{
    IrBuilder *b = call->b;
    TextureAccess access = access_from_roles(call);
    IrRef coordinate = ir_slice(b, call->args[1], 0, ast_dimension_size(call->row->detail));
    IrRef w = ir_extract(b, call->args[1], W_COMPONENT);
    BuiltinRole role = pattern_role(call->row->parameters[1]);
    if (role == ROLE_COORDINATE) {
        coordinate = ir_binary(b, OP_DIV, coordinate, w);
        access.flags = IR_FLAG_PROJECTED;
    } else {
        access.slots[slot_of_role[role]] = w;
    }
    access.slots[IR_SLOT_COORDINATE] = coordinate;
    return emit_tex(call, &access);
}

IrRef expand_level_of_detail(const IntrinsicUse *call)
{
    TextureAccess access = access_from_roles(call);
    IrRef levels = emit_read(call->b, OP_QUERY_LEVEL, ir_vector_type(IR_F32, 2), &access);
    return ir_extract(call->b, levels, call->row->detail);
}

// Gathering

static IrRef emit_gather(const IntrinsicUse *call, TextureAccess *access)
{
    access->slots[IR_SLOT_COMPONENT] = ir_literal(call->row->detail);
    return emit_read(call->b, OP_GATHER, texel_type(call->result), access);
}

IrRef expand_gather(const IntrinsicUse *call)
{
    TextureAccess access = access_from_roles(call);
    return emit_gather(call, &access);
}

// Each component comes from a gather at its own offset. The status is the first that reports a
// miss.
IrRef expand_gather_four_offsets(const IntrinsicUse *call)
{
    IrBuilder *b = call->b;
    TextureAccess access = access_from_roles(call);
    const IrRef *offsets = call->args + call->count - (access.status ? 1 : 0) - TEXEL_WIDTH;
    IrLane lanes[TEXEL_WIDTH];
    for (uint32_t i = 0; i < TEXEL_WIDTH; i++) {
        IrRef earlier = access.status && i > 0 ? ir_load(b, access.status) : IR_NONE;
        set_offset(b, &access, offsets[i]);
        lanes[i] = (IrLane){emit_gather(call, &access), i};
        if (earlier) {
            IrRef was_resident = ir_unary(b, OP_IS_RESIDENT, earlier);
            IrRef status = ir_select(b, was_resident, ir_load(b, access.status), earlier);
            ir_store(b, access.status, status);
        }
    }
    return ir_vector(b, lanes, TEXEL_WIDTH);
}

IrRef expand_gather_raw(const IntrinsicUse *call)
{
    IrType element = texture_type(call->b, call->args[0])->element;
    if (!expand_target_has(call, TARGET_HAS_ADVANCED_TEXTURES))
        return expand_error(call, DIAG_UNSUPPORTED, "is supported only in DXIL");
    if (element != IR_U16 && element != IR_U32 && element != IR_U64)
        return expand_error(call, DIAG_TYPE, "needs a texture of uint16_t, uint or uint64_t");
    TextureAccess access = access_from_roles(call);
    return emit_read(call->b, OP_GATHER_RAW, call->result, &access);
}

// Sampler feedback

IrRef expand_feedback(const IntrinsicUse *call)
{
    if (!expand_target_has(call, TARGET_HAS_ADVANCED_TEXTURES))
        return expand_error(call, DIAG_UNSUPPORTED, "is supported only in DXIL");
    TextureAccess access = access_from_roles(call);
    access.slots[IR_SLOT_VALUE] = call->args[0];
    return ir_emit(call->b, OP_WRITE_FEEDBACK, IR_VOID, access.slots, IR_SLOT_COUNT);
}

// Texels

static bool has_levels(const IrResourceType *texture)
{
    return !(texture->flags & (IR_RESOURCE_WRITABLE | IR_RESOURCE_MULTISAMPLED)) &&
           texture->dimension != IR_DIMENSION_BUFFER && texture->dimension != IR_DIMENSION_SUBPASS;
}

static TextureAccess texel_access(IrBuilder *b, IrRef texture, IrRef coordinate, IrRef level)
{
    const IrResourceType *type = texture_type(b, texture);
    TextureAccess access = {
        .slots = {[IR_SLOT_TEXTURE] = texture, [IR_SLOT_COORDINATE] = coordinate}};
    if (type->flags & IR_RESOURCE_MULTISAMPLED)
        access.slots[IR_SLOT_SAMPLE_INDEX] = level ? level : ir_const_u32(b->module, 0);
    else if (has_levels(type))
        access.slots[IR_SLOT_LEVEL] = level ? level : ir_const_u32(b->module, 0);
    return access;
}

static IrRef emit_load(IrBuilder *b, const TextureAccess *access)
{
    IrType element = texture_type(b, access->slots[IR_SLOT_TEXTURE])->element;
    return element_from_texel(b, emit_read(b, OP_TEXEL_LOAD, texel_type(element), access), element);
}

IrRef builtin_load_texel(IrBuilder *b, IrRef texture, IrRef coordinate, IrRef level)
{
    TextureAccess access = texel_access(b, texture, coordinate, level);
    return emit_load(b, &access);
}

void builtin_store_texel(IrBuilder *b, IrRef texture, IrRef coordinate, IrRef level, IrRef value)
{
    TextureAccess access = texel_access(b, texture, coordinate, level);
    access.slots[IR_SLOT_VALUE] = ir_convert(b, value, texel_type(ir_value_type(b, value)));
    ir_emit(b, OP_TEXEL_STORE, IR_VOID, access.slots, IR_SLOT_COUNT);
}

IrRef builtin_texel_pointer(IrBuilder *b, IrRef texture, IrRef coordinate)
{
    IrType pointer = ir_pointer_type(IR_SPACE_TEXEL, texture_type(b, texture)->element);
    return IR_EMIT(b, OP_TEXEL_POINTER, pointer, texture, coordinate);
}

// The offset moves all of a coordinate but its layer.
static IrRef add_offset(IrBuilder *b, IrRef coordinate, IrRef offset)
{
    IrType type = ir_value_type(b, coordinate);
    IrRef parts[] = {ir_convert(b, offset, type), ir_const_zero(b->module, ir_scalar_of(type))};
    bool has_layer = ir_width(type) > ir_width(ir_value_type(b, offset));
    return ir_binary(b, OP_ADD, coordinate, ir_concatenate(b, parts, has_layer ? 2 : 1));
}

bool builtin_takes_any_offset(const IrModule *module)
{
    return module->profile.model >= MODEL(6, 7) &&
           target_has(module->env->options, TARGET_HAS_ADVANCED_TEXTURES);
}

IrRef expand_load_texel(const IntrinsicUse *call)
{
    IrBuilder *b = call->b;
    const IrResourceType *type = texture_type(b, call->args[0]);
    TextureAccess access = access_from_roles(call);
    IrRef *coordinate = &access.slots[IR_SLOT_COORDINATE];
    if (type->dimension == IR_DIMENSION_SUBPASS) {
        *coordinate = ir_const_zero(b->module, ir_vector_type(IR_I32, 2));
        // DXC does not wait to see whether the value is used.
        Stage stage = b->module->profile.stage;
        if (stage != STAGE_PIXEL && stage < STAGE_LIBRARY)
            diag_error(b->module->env, b->loc, DIAG_STAGE,
                       "a subpass input is not available in %s shaders", stage_name(stage));
    }
    if (has_levels(type)) {
        uint32_t width = ir_coordinate_count(type);
        access.slots[IR_SLOT_LEVEL] = ir_extract(b, *coordinate, width);
        *coordinate = ir_slice(b, *coordinate, 0, width);
    }
    IrRef offset = access.slots[IR_SLOT_OFFSET];
    if (offset && !ir_is_constant(offset) && !builtin_takes_any_offset(b->module)) {
        *coordinate = add_offset(b, *coordinate, offset);
        access.slots[IR_SLOT_OFFSET] = IR_NONE;
    }
    return emit_load(b, &access);
}

// Queries

static IrRef texture_size(IrBuilder *b, IrRef texture, IrRef level)
{
    const IrResourceType *type = texture_type(b, texture);
    if (level == IR_NONE && has_levels(type))
        level = ir_const_u32(b->module, 0);
    uint32_t width = ir_coordinate_count(type) - (type->dimension == IR_DIMENSION_CUBE ? 1 : 0);
    return IR_EMIT(b, OP_TEXTURE_SIZE, ir_vector_type(IR_U32, width), texture, level);
}

IrRef expand_texture_length(const IntrinsicUse *call)
{
    return texture_size(call->b, call->args[0], IR_NONE);
}

IrRef expand_texture_dimensions(const IntrinsicUse *call)
{
    IrBuilder *b = call->b;
    IrRef texture = call->args[0];
    uint32_t next = 1;
    bool names_level = pattern_role(call->row->parameters[0]) == ROLE_LEVEL;
    IrRef sizes = texture_size(b, texture, names_level ? call->args[next++] : IR_NONE);
    for (uint32_t i = 0; i < ir_width(ir_value_type(b, sizes)); i++)
        expand_store(call, next++, ir_extract(b, sizes, i));
    if (next < call->count) {
        IrOp op = names_level ? OP_LEVEL_COUNT : OP_SAMPLE_COUNT;
        expand_store(call, next, IR_EMIT(b, op, IR_U32, texture));
    }
    return IR_NONE;
}

// Without a texture, these ops ask about the render target.
IrRef expand_render_target(const IntrinsicUse *call)
{
    IrRef operands[] = {IR_NONE, call->count ? call->args[0] : IR_NONE};
    return ir_emit(call->b, (IrOp)call->row->op, call->result, operands, call->count + 1);
}
