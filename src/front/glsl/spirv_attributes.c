// Builds the lists of attributes that stand for SPIR-V's decorations, modes and capabilities.
#include "front/glsl/spirv.h"

static const struct {
    uint16_t kind;
    uint16_t first;
    uint16_t last;
    uint16_t capability;
    char extension[42];
} needs[] = {
#define NEEDS(kind, first, last, capability, extension)                                            \
    {OF_##kind, first, last, capability, extension},
#include "front/glsl/spirv_needs.def"
#undef NEEDS
};

AstAttribute *glsl_prepend_attribute(Env *env, const AstAttribute **list, AstAttributeKind kind,
                                     uint32_t number, AstExpr *const *operands, uint32_t count)
{
    AstAttribute *attribute = ARENA_NEW(env->arena, AstAttribute);
    *attribute = (AstAttribute){
        .next = (AstAttribute *)*list,
        .kind = kind,
        .argument_count = count + 1,
        .arguments = ARENA_ARRAY(env->arena, AstAttributeArgument, count + 1),
    };
    attribute->arguments[0].integer = number;
    for (uint32_t i = 0; i < count; i++)
        attribute->arguments[i + 1].expr = operands[i];
    *list = attribute;
    return attribute;
}

void glsl_prepend_needs(Env *env, const AstAttribute **list, SpirvNumberKind kind, uint32_t number)
{
    for (uint32_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i].kind != kind || number < needs[i].first || number > needs[i].last)
            continue;
        if (needs[i].capability)
            glsl_prepend_attribute(env, list, AST_ATTRIBUTE_VK_EXT_CAPABILITY, needs[i].capability,
                                   NULL, 0);
        if (needs[i].extension[0])
            glsl_prepend_attribute(env, list, AST_ATTRIBUTE_VK_EXT_EXTENSION, 0, NULL, 0)
                ->arguments[0]
                .text = atom_from_text(env, arena_format(env->arena, "SPV_%s", needs[i].extension));
    }
}

void glsl_need_spirv(Parser *p, SourceLoc loc, const char *what)
{
    if (!target_has(p->env->options, TARGET_HAS_INLINE_SPIRV))
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "the target %s cannot express '%s'",
                   p->env->options->target.name, what);
}

void glsl_prepend_decoration(Parser *p, const AstAttribute **list, uint32_t code, AstExpr *operand)
{
    glsl_prepend_needs(p->env, list, OF_DECORATION, code);
    glsl_prepend_attribute(p->env, list, AST_ATTRIBUTE_VK_EXT_DECORATE, code, &operand,
                           operand != NULL);
}

void glsl_decorate(Parser *p, Variable *variable, uint32_t code, AstExpr *operand)
{
    glsl_prepend_decoration(p, &glsl_decorations(p, variable)->attributes, code, operand);
}

void glsl_add_mode(Parser *p, uint32_t code, AstExpr *const *operands, uint32_t count)
{
    glsl_prepend_needs(p->env, &p->shader.modes, OF_MODE, code);
    glsl_prepend_attribute(p->env, &p->shader.modes, AST_ATTRIBUTE_VK_EXT_DECORATE, code, operands,
                           count);
}

void glsl_make_raw_builtin(Parser *p, Variable *variable, uint32_t code)
{
    glsl_need_spirv(p, variable->ast.loc, text_of(p, variable->ast.name));
    glsl_decorate(p, variable, DECORATION_BUILTIN,
                  glsl_literal(p, AST_UINT, code, variable->ast.loc));
    glsl_prepend_needs(p->env, &glsl_decorations(p, variable)->attributes, OF_BUILTIN, code);
    // A ray's shader may go on in another warp after it has called one.
    if ((code == BUILTIN_WARP_ID || code == BUILTIN_SM_ID) && in_stages(p, RAY_STAGES & ~RAHIT))
        glsl_add_words(p, variable, WORD(VOLATILE));
}

void glsl_copy_attributes(Parser *p, Variable *variable, const AstAttribute *list)
{
    for (; list; list = list->next) {
        AstDecorations *decorations = glsl_decorations(p, variable);
        AstAttribute *copy = arena_copy(p->arena, list, sizeof(*list));
        copy->next = (AstAttribute *)decorations->attributes;
        decorations->attributes = copy;
    }
}

bool glsl_is_raw_builtin(const Variable *variable)
{
    for (const AstAttribute *each = variable->qualifiers->spirv; each; each = each->next) {
        if (each->kind == AST_ATTRIBUTE_VK_EXT_DECORATE &&
            each->arguments[0].integer == DECORATION_BUILTIN)
            return true;
    }
    return false;
}

static void settle_tile_rate(Parser *p)
{
    const Qualifiers *input = &p->shader.stage_input;
    AstExpr *rates[GROUP_DIMENSIONS];
    bool is_given = false;
    for (uint32_t i = 0; i < GROUP_DIMENSIONS; i++)
        is_given |= has_layout(input, SLOT_TILE_RATE_X + i);
    for (uint32_t i = 0; is_given && i < GROUP_DIMENSIONS; i++) {
        uint32_t rate = max_u32(input->values[SLOT_TILE_RATE_X + i], 1);
        if (i + 1 < GROUP_DIMENSIONS && (rate & (rate - 1)))
            diag_error(p->env, input->loc, DIAG_MODIFIER, "'%s' must be a power of two",
                       glsl_layout_text(input, SLOT_TILE_RATE_X + i));
        rates[i] = glsl_literal(p, AST_UINT, rate, input->loc);
    }
    if (is_given)
        glsl_add_mode(p, MODE_TILE_RATE, rates, GROUP_DIMENSIONS);
}

void glsl_settle_modes(Parser *p)
{
    const Qualifiers *input = &p->shader.stage_input;
    settle_tile_rate(p);
    if (has_layout(input, SLOT_INTERLOCK) || p->has_interlock)
        glsl_add_mode(p,
                      has_layout(input, SLOT_INTERLOCK) ? input->values[SLOT_INTERLOCK]
                                                        : MODE_ORDERED_PIXELS,
                      NULL, 0);
    if (p->shader.has_feedback)
        glsl_add_mode(p, MODE_FEEDBACK, NULL, 0);
    if (has_layout(input, SLOT_PRIMITIVE_CULLING) &&
        (in_stages(p, RAY_STAGES) || has_feature(p, FEATURE_RAY_QUERIES)))
        glsl_prepend_needs(p->env, &p->shader.modes, OF_CAPABILITY, CAPABILITY_PRIMITIVE_CULLING);
    p->shader.has_older_rays = has_feature(p, FEATURE_RAYS_NV) && in_stages(p, RAY_STAGES);
    if (p->shader.has_older_rays)
        glsl_prepend_needs(p->env, &p->shader.modes, OF_CAPABILITY, CAPABILITY_RAYS_NV);
}
