// The signatures of texture and image functions, which follow from the type of the first argument.
#include "front/glsl/parser.h"

enum {
    MAX_PARAMETERS = 10,
    TEXEL_WIDTH = 4,
};

typedef struct TextureSignature {
    Parser *p;
    const Call *call;
    const AstType *texture;
    AstObject object;
    uint32_t axes; // Without the layer.
    bool is_shadow;
    bool has_levels;
    const AstType *parameters[MAX_PARAMETERS];
    uint32_t count;
    uint32_t constants; // A bit for each parameter that must be constant.
    uint32_t output;    // The parameter that gets the texel, or zero.
    uint32_t places;    // How many parameters name the texel of an atomic.
} TextureSignature;

static const AstType *vector_of(const TextureSignature *s, AstScalar scalar, uint32_t size)
{
    return ast_type_scalar_or_vector(s->p->unit, scalar, size);
}

static void add(TextureSignature *s, AstScalar scalar, uint32_t size)
{
    s->parameters[s->count++] = vector_of(s, scalar, size);
}

static void add_constant(TextureSignature *s, uint32_t size)
{
    s->constants |= 1u << s->count;
    add(s, AST_INT, size);
}

static const AstType *texel_of(const TextureSignature *s)
{
    return vector_of(s, s->texture->element->scalar, TEXEL_WIDTH);
}

// Gives the result of a function that reads this.
static const AstType *give(TextureSignature *s, uint32_t flags, const AstType *texel)
{
    if (!(flags & SPARSE))
        return texel;
    s->output = s->count;
    s->parameters[s->count++] = texel;
    return vector_of(s, AST_INT, 1);
}

static bool has_more(const TextureSignature *s)
{
    return s->call->count > s->count;
}

static bool can_be_sampled(const TextureSignature *s)
{
    return s->object.is_combined && !s->object.is_multisampled;
}

static const AstType *sample_signature(TextureSignature *s, uint32_t flags)
{
    bool is_cube = s->object.dimension == AST_DIM_CUBE;
    if (!can_be_sampled(s) || (is_cube && (flags & (OFFSET | PROJECTED))) ||
        (s->object.is_arrayed && (flags & PROJECTED)) || (!s->has_levels && (flags & AT_LEVEL)))
        return NULL;
    uint32_t width = s->axes + s->object.is_arrayed;
    if (s->is_shadow)
        width = max_u32(width, 2) + 1;
    if (flags & PROJECTED)
        width = has_more(s) && s->call->arguments[1]->type->columns == TEXEL_WIDTH ? TEXEL_WIDTH
                                                                                   : width + 1;
    add(s, AST_FLOAT, min_u32(width, TEXEL_WIDTH));
    if (width > TEXEL_WIDTH)
        add(s, AST_FLOAT, 1);
    if (flags & AT_LEVEL)
        add(s, AST_FLOAT, 1);
    for (uint32_t i = 0; (flags & BY_GRADIENTS) && i < 2; i++)
        add(s, AST_FLOAT, s->axes);
    if (flags & OFFSET)
        add_constant(s, s->axes);
    if (flags & CLAMPED)
        add(s, AST_FLOAT, 1);
    bool is_scalar = s->is_shadow && !(flags & AS_COLOUR);
    const AstType *result = give(s, flags, is_scalar ? vector_of(s, AST_FLOAT, 1) : texel_of(s));
    if (has_more(s) && !(flags & (AT_LEVEL | BY_GRADIENTS)) && s->has_levels && has_quads(s->p))
        add(s, AST_FLOAT, 1);
    return (flags & AS_COLOUR) && !s->is_shadow ? NULL : result;
}

static const AstType *gather_signature(TextureSignature *s, uint32_t flags)
{
    bool is_plane = s->object.dimension == AST_DIM_2D;
    if (!can_be_sampled(s) || (flags >= SHAPED && s->is_shadow) ||
        !(is_plane || (s->object.dimension == AST_DIM_CUBE && !(flags & ~SPARSE))))
        return NULL;
    add(s, AST_FLOAT, s->axes + s->object.is_arrayed);
    if (s->is_shadow)
        add(s, AST_FLOAT, 1);
    if ((flags & FOUR_OFFSETS) ||
        ((flags & OFFSET) && flags < SHAPED && !has_feature(s->p, FEATURE_GPU_SHADER5)))
        s->constants |= 1u << s->count;
    if (flags & OFFSET)
        add(s, AST_INT, 2);
    if (flags & FOUR_OFFSETS)
        s->parameters[s->count++] =
            ast_type_array(s->p->unit, vector_of(s, AST_INT, 2), TEXEL_WIDTH);
    const AstType *result = give(s, flags, texel_of(s));
    if (has_more(s) && !s->is_shadow)
        add_constant(s, 1);
    return result;
}

// An image's cube faces count as its layers.
static void add_texel_position(TextureSignature *s, uint32_t flags)
{
    add(s, AST_INT, s->axes + (s->object.is_arrayed && s->object.dimension != AST_DIM_CUBE));
    if (s->has_levels || s->object.is_multisampled || (flags & AT_LEVEL))
        add(s, AST_INT, 1);
}

static const AstType *fetch_signature(TextureSignature *s, uint32_t flags)
{
    if (s->is_shadow || (s->object.dimension == AST_DIM_CUBE && !s->object.is_writable))
        return NULL;
    add_texel_position(s, flags);
    if ((flags & OFFSET) && !s->object.is_multisampled && s->object.dimension != AST_DIM_BUFFER)
        add_constant(s, s->axes);
    else if (flags & OFFSET)
        return NULL;
    return give(s, flags, texel_of(s));
}

static const AstType *atomic_signature(TextureSignature *s, IrCombine combine)
{
    AstScalar scalar = s->texture->element->scalar;
    bool takes_floats = combine <= IR_COMBINE_MAX || combine >= IR_COMBINE_LOAD;
    if (scalar == AST_FLOAT && combine != IR_COMBINE_EXCHANGE &&
        !(takes_floats && has_feature(s->p, FEATURE_FLOAT_ATOMICS)))
        return NULL;
    add_texel_position(s, 0);
    s->places = s->count;
    for (uint32_t i = 0; i < glsl_atomic_value_count(combine); i++)
        add(s, scalar, 1);
    if (combine >= IR_COMBINE_LOAD || (has_more(s) && has_feature(s->p, FEATURE_MEMORY_SCOPES))) {
        for (uint32_t i = 0; i < (combine == IR_COMBINE_COMPARE_EXCHANGE ? 5 : 3); i++)
            add_constant(s, 1);
    }
    return combine == IR_COMBINE_STORE ? ast_type_void(s->p->unit) : vector_of(s, scalar, 1);
}

// Adds the parameters, and gives the result. NULL if the function does not take this texture.
static const AstType *build_signature(TextureSignature *s, GlslExpansion expansion, uint32_t detail)
{
    switch (expansion) {
    case GLSL_sample:
        return sample_signature(s, detail);
    case GLSL_gather:
        return gather_signature(s, detail);
    case GLSL_fetch:
        return fetch_signature(s, detail);
    case GLSL_image_atomic:
        return atomic_signature(s, (IrCombine)detail);
    case GLSL_store_texel:
        add_texel_position(s, detail);
        s->parameters[s->count++] = texel_of(s);
        return ast_type_void(s->p->unit);
    case GLSL_size:
        if (s->has_levels)
            add(s, AST_INT, 1);
        return vector_of(s, AST_INT,
                         s->axes + s->object.is_arrayed - (s->object.dimension == AST_DIM_CUBE));
    case GLSL_query_level:
        add(s, AST_FLOAT, s->axes);
        return can_be_sampled(s) && s->has_levels ? vector_of(s, AST_FLOAT, 2) : NULL;
    case GLSL_level_count:
        return s->has_levels ? vector_of(s, AST_INT, 1) : NULL;
    case GLSL_sample_count:
        return s->object.is_multisampled ? vector_of(s, AST_INT, 1) : NULL;
    default:
        if (s->object.is_multisampled)
            add(s, AST_INT, 1);
        return s->texture->element;
    }
}

static void check_image_access(Parser *p, const Call *call, GlslExpansion expansion,
                               uint32_t detail)
{
    const AstVariable *root = ast_expr_root_variable(call->arguments[0]);
    if (!root)
        return;
    const Variable *image = glsl_variable_of(root);
    const char *name = text_of(p, call->name.atom);
    bool is_atomic = expansion == GLSL_image_atomic;
    if (has_word(image, WORD(READONLY)) &&
        ((is_atomic && detail != IR_COMBINE_LOAD) || expansion == GLSL_store_texel))
        diag_error(p->env, call->name.loc, DIAG_TYPE, "'%s' cannot write a 'readonly' image", name);
    if (has_word(image, WORD(WRITEONLY)) &&
        ((is_atomic && detail != IR_COMBINE_STORE) || expansion == GLSL_fetch))
        diag_error(p->env, call->name.loc, DIAG_TYPE, "'%s' cannot read a 'writeonly' image", name);
    if (is_atomic && has_layout(image->qualifiers, SLOT_FORMAT) &&
        !glsl_is_atomic_format(glsl_layout_text(image->qualifiers, SLOT_FORMAT)))
        diag_error(p->env, call->name.loc, DIAG_TYPE, "'%s' needs the format r32i, r32ui or r32f",
                   name);
}

static bool convert_arguments(const TextureSignature *s)
{
    Parser *p = s->p;
    AstExpr **arguments = s->call->arguments;
    if (s->count != s->call->count)
        return false;
    for (uint32_t i = 1; i < s->count; i++) {
        const AstType *ends[] = {arguments[i]->type, s->parameters[i]};
        if (glsl_conversion_cost(p, ends[i == s->output], ends[i != s->output]) == NO_CONVERSION)
            return false;
    }
    for (uint32_t i = 1; i < s->count; i++) {
        if ((s->constants >> i & 1) && !(arguments[i]->flags & EXPR_IS_CONSTANT))
            diag_error(p->env, arguments[i]->loc, DIAG_NOT_CONSTANT, "'%s' needs a constant here",
                       text_of(p, s->call->name.atom));
        arguments[i] = i == s->output
                           ? glsl_out_argument(p, arguments[i], s->parameters[i], AST_DIRECTION_OUT)
                           : glsl_cast(p, arguments[i], s->parameters[i]);
    }
    return true;
}

AstExpr *glsl_texture_call(Parser *p, const Call *call, GlslExpansion expansion, uint32_t detail)
{
    const AstType *texture = call->count > 0 ? glsl_opaque(call->arguments[0]->type) : NULL;
    AstObjectKind kind =
        expansion == GLSL_load_subpass ? AST_OBJECT_SUBPASS_INPUT : AST_OBJECT_TEXTURE;
    bool wants_image = expansion == GLSL_image_atomic || (detail & ON_IMAGE);
    if (!texture || texture->object.kind != kind || texture->object.is_writable != wants_image)
        return NULL;
    if (wants_image && expansion != GLSL_image_atomic && (detail & AT_LEVEL) &&
        (texture->object.is_multisampled || texture->object.dimension == AST_DIM_BUFFER))
        return NULL;
    TextureSignature s = {
        .p = p,
        .call = call,
        .texture = texture,
        .object = texture->object,
        .axes = ast_dimension_size(texture->object.dimension),
        .is_shadow = texture->count & TEXTURE_IS_SHADOW,
        .has_levels = glsl_has_levels(texture),
        .count = 1,
    };
    const AstType *result = build_signature(&s, expansion, detail);
    if (!result || !convert_arguments(&s))
        return NULL;
    if (wants_image)
        check_image_access(p, call, expansion, detail);
    glsl_check_order(p, expansion, detail, call, s.places);
    AstExpr *node =
        glsl_own_builtin(p, expansion, call->name.loc, result, call->arguments, call->count);
    node->list.builtin |= detail << GLSL_DETAIL_SHIFT;
    return node;
}
