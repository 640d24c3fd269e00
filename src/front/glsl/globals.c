// Global variables, by their storage qualifier, and the bindings of resources.
#include <string.h>

#include "front/glsl/spirv.h"

AstDecorations *glsl_decorations(Parser *p, Variable *variable)
{
    if (variable->ast.decorations == &ast_no_decorations)
        variable->ast.decorations = ARENA_NEW(p->arena, AstDecorations);
    return (AstDecorations *)variable->ast.decorations;
}

static AstAttributeArgument *new_attribute(Parser *p, Variable *variable, AstAttributeKind kind)
{
    AstDecorations *decorations = glsl_decorations(p, variable);
    AstAttribute attribute = {
        .next = (AstAttribute *)decorations->attributes,
        .kind = kind,
        .loc = variable->ast.loc,
        .argument_count = 2,
        .arguments = ARENA_ARRAY(p->arena, AstAttributeArgument, 2),
    };
    decorations->attributes = arena_copy(p->arena, &attribute, sizeof(attribute));
    return attribute.arguments;
}

void glsl_add_attribute(Parser *p, Variable *variable, AstAttributeKind kind, uint32_t first,
                        uint32_t second)
{
    AstAttributeArgument *arguments = new_attribute(p, variable, kind);
    arguments[0].integer = first;
    arguments[1].integer = second;
}

void glsl_add_global(Parser *p, Variable *variable)
{
    variable->ast.index = p->unit->globals.count;
    VEC_PUSH(p->arena, &p->unit->globals, &variable->ast);
}

static void add_register(Parser *p, Variable *variable, char register_class)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    AstDecorations *decorations = glsl_decorations(p, variable);
    AstRegister place = {
        .next = (AstRegister *)decorations->registers,
        .register_class = register_class,
        .has_space = qualifiers->values[SLOT_SET] != 0,
        .number = qualifiers->values[SLOT_BINDING],
        .space = qualifiers->values[SLOT_SET],
        .loc = variable->ast.loc,
    };
    decorations->registers = arena_copy(p->arena, &place, sizeof(place));
}

static void check_set(Parser *p, const Variable *variable)
{
    uint32_t set = variable->qualifiers->values[SLOT_SET];
    if (set && p->env->language->profile.model < MODEL(5, 1))
        diag_warning(p->env, variable->ast.loc, DIAG_BINDING,
                     "below model 5.1 there is one set, so set %u is merged with set 0", set);
}

// Where a target has registers, the binding is the register in each class, and the set its space.
void glsl_bind_resource(Parser *p, Variable *variable)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    const Options *options = p->env->options;
    bool has_registers = !target_has(options, TARGET_IS_VULKAN) || options->vulkan.fxc_bindings;
    variable->ast.storage = AST_STORAGE_UNIFORM;
    glsl_add_global(p, variable);
    if (has_registers && !options->bindings)
        check_set(p, variable);
    if (!has_layout(qualifiers, SLOT_BINDING)) {
        if (has_layout(qualifiers, SLOT_SET))
            add_register(p, variable, 0);
    } else if (!has_registers) {
        glsl_add_attribute(p, variable, AST_ATTRIBUTE_VK_BINDING, qualifiers->values[SLOT_BINDING],
                           qualifiers->values[SLOT_SET]);
    } else {
        for (const char *register_class = "btus"; *register_class; register_class++)
            add_register(p, variable, *register_class);
    }
}

// On a target that cannot be specialised, it is a constant with its default value.
void glsl_make_specialization_constant(Parser *p, Variable *variable, uint32_t id)
{
    if (!target_has(p->env->options, TARGET_HAS_SPECIALIZATION))
        return;
    variable->ast.storage = AST_STORAGE_UNIFORM;
    variable->constant_flags |= EXPR_IS_SPECIALIZED;
    glsl_add_attribute(p, variable, AST_ATTRIBUTE_VK_CONSTANT_ID, id, 0);
}

static Atom format_name(Parser *p, const Qualifiers *qualifiers)
{
    bool is_given = has_layout(qualifiers, SLOT_FORMAT);
    return atom_from_text(p->env, is_given ? glsl_layout_text(qualifiers, SLOT_FORMAT) : "unknown");
}

bool glsl_is_atomic_format(const char *format)
{
    return strncmp(format, "r32", strlen("r32")) == 0 || strncmp(format, "r64", strlen("r64")) == 0;
}

static void check_image(Parser *p, const Variable *variable, const AstType *image)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    SourceLoc loc = variable->ast.loc;
    if (!has_layout(qualifiers, SLOT_FORMAT)) {
        if (p->is_es ||
            !(has_word(variable, WORD(WRITEONLY)) || has_feature(p, FEATURE_UNFORMATTED_IMAGES)))
            diag_error(p->env, loc, DIAG_MODIFIER, "the image '%s' needs a format",
                       text_of(p, variable->ast.name));
        return;
    }
    const char *format = glsl_layout_text(qualifiers, SLOT_FORMAT);
    if (qualifiers->values[SLOT_FORMAT] != image->element->scalar)
        diag_error(p->env, loc, DIAG_MODIFIER, "the format '%s' does not suit '%s'", format,
                   glsl_spell(p, image));
    if (p->is_es && !has_word(variable, WORD(READONLY) | WORD(WRITEONLY)) &&
        !glsl_is_atomic_format(format))
        diag_error(p->env, loc, DIAG_MODIFIER,
                   "in GLSL ES an image of the format '%s' must be 'readonly' or 'writeonly'",
                   format);
}

static void check_spirv_uniform(Parser *p, Variable *variable, const AstSpirvType *type)
{
    // The types that have a name of their own are no descriptors.
    if (type->loc == LOC_NONE || !has_layout(variable->qualifiers, SLOT_BINDING))
        diag_error(p->env, variable->ast.loc, DIAG_BINDING,
                   type->loc ? "a uniform '%s' needs a binding" : "a '%s' cannot be a uniform",
                   text_of(p, type->name));
    if (has_word(variable, WORD(READONLY)))
        glsl_decorate(p, variable, DECORATION_NON_WRITABLE, NULL);
    if (has_word(variable, WORD(WRITEONLY)))
        glsl_decorate(p, variable, DECORATION_NON_READABLE, NULL);
}

static void declare_uniform(Parser *p, Variable *variable)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    const AstType *opaque = glsl_opaque(ast_type_innermost(variable->ast.type));
    bool is_image = opaque && opaque->object.is_writable;
    bool is_subpass = opaque && opaque->object.kind == AST_OBJECT_SUBPASS_INPUT;
    SourceLoc loc = variable->ast.loc;
    glsl_allow(p, qualifiers,
               WORD(UNIFORM) | VALUE_WORDS | (is_image ? MEMORY_WORDS : 0) |
                   (opaque && opaque->spirv ? WORD(READONLY) | WORD(WRITEONLY) : 0) |
                   (opaque && has_feature(p, FEATURE_MEMORY_SCOPES) ? WORD(COHERENT) : 0),
               ON_UNIFORM, "this uniform");
    if (has_layout(qualifiers, SLOT_LOCATION))
        glsl_need(p, FEATURE_UNIFORM_LOCATIONS, loc, "the location of a uniform");
    if (!variable->ast.type->has_objects &&
        (has_layout(qualifiers, SLOT_BINDING) || has_layout(qualifiers, SLOT_SET)))
        diag_error(p->env, loc, DIAG_MODIFIER, "only a block or an opaque uniform has a binding");
    if (!is_image && has_layout(qualifiers, SLOT_FORMAT))
        diag_error(p->env, loc, DIAG_MODIFIER, "only an image has a format");
    bool is_numbered = has_layout(qualifiers, SLOT_ATTACHMENT);
    if (is_subpass != is_numbered &&
        !(is_subpass && has_feature(p, FEATURE_UNNUMBERED_ATTACHMENTS)))
        diag_error(p->env, loc, DIAG_MODIFIER,
                   "a subpass input, and nothing else, needs 'input_attachment_index'");
    if (irgen_is_ray_query(variable->ast.type))
        diag_error(p->env, loc, DIAG_TYPE, "a ray query cannot be a uniform");
    if (has_layout(qualifiers, SLOT_TILE_ATTACHMENT) &&
        !(opaque && opaque->object.kind == AST_OBJECT_TEXTURE &&
          opaque->object.dimension == AST_DIM_2D))
        diag_error(p->env, loc, DIAG_MODIFIER, "only a 2D image or texture can be in a tile");

    if (opaque && opaque->spirv)
        check_spirv_uniform(p, variable, opaque->spirv);
    if (is_image)
        check_image(p, variable, opaque);
    if (is_image || (opaque && opaque->object.dimension == AST_DIM_BUFFER))
        new_attribute(p, variable, AST_ATTRIBUTE_VK_IMAGE_FORMAT)->text =
            format_name(p, qualifiers);
    if (is_numbered)
        glsl_add_attribute(p, variable, AST_ATTRIBUTE_VK_INPUT_ATTACHMENT_INDEX,
                           qualifiers->values[SLOT_ATTACHMENT], 0);
    glsl_bind_resource(p, variable);
}

static uint32_t stages_with_storage(uint64_t storage)
{
    if (storage == WORD(SHARED))
        return GROUPS;
    if (storage == WORD(TASK_PAYLOAD))
        return TASK | MESH;
    if (storage == WORD(RAY_PAYLOAD))
        return RGEN | RCHIT | RMISS | RAHIT;
    if (storage == WORD(RAY_PAYLOAD_IN))
        return RAHIT | RCHIT | RMISS;
    if (storage == WORD(CALLABLE_DATA))
        return RGEN | RCHIT | RMISS | RCALL;
    return storage == WORD(HIT_ATTRIBUTE) ? HITS : RCALL;
}

void glsl_check_shared_kinds(Parser *p, SourceLoc loc)
{
    if (p->has_shared_block && p->has_shared_variable)
        diag_error(p->env, loc, DIAG_MODIFIER,
                   "a shader with a 'shared' block cannot have other 'shared' variables");
}

static void declare_shared(Parser *p, Variable *variable)
{
    uint64_t storage = variable->qualifiers->words & STORAGE_WORDS;
    bool is_payload = storage != WORD(SHARED);
    glsl_allow(p, variable->qualifiers,
               storage | VALUE_WORDS | COHERENT_WORDS | (is_payload ? 0 : WORD(SPIRV_DECORATE)),
               is_payload           ? ON_PAYLOAD
               : variable->is_block ? ON_DEFAULTS
                                    : 0,
               "this variable");
    if (!in_stages(p, stages_with_storage(storage)))
        diag_error(p->env, variable->ast.loc, DIAG_STAGE,
                   "this stage has no variables of the kind of '%s'",
                   text_of(p, variable->ast.name));
    if (!is_payload && !variable->is_block) {
        p->has_shared_variable = true;
        glsl_check_shared_kinds(p, variable->ast.loc);
    }
    variable->ast.storage = is_payload ? AST_STORAGE_INTERFACE : AST_STORAGE_GROUPSHARED;
    if (is_payload)
        VEC_PUSH(p->arena, &p->shader.interface, variable);
    else
        glsl_add_global(p, variable);
}

static void declare_private(Parser *p, Variable *variable)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    glsl_allow(p, qualifiers,
               WORD(CONST) | VALUE_WORDS | WORD(SPIRV_DECORATE) |
                   glsl_qualify_reference(p, qualifiers, variable->ast.type),
               has_word(variable, WORD(CONST)) ? ON_CONSTANT : 0, "this variable");
    if (has_layout(qualifiers, SLOT_CONSTANT_ID)) {
        if (variable->ast.type->kind != AST_TYPE_SCALAR ||
            (variable->constant_flags & EXPR_IS_SPECIALIZED))
            diag_error(p->env, variable->ast.loc, DIAG_TYPE,
                       "a specialisation constant must be a scalar with a plain default value");
        glsl_make_specialization_constant(p, variable, qualifiers->values[SLOT_CONSTANT_ID]);
    }
    glsl_add_global(p, variable);
}

static void declare_in_own_storage(Parser *p, Variable *variable)
{
    const Qualifiers *qualifiers = variable->qualifiers;
    glsl_allow(p, qualifiers, WORD(SPIRV_STORAGE) | WORD(SPIRV_DECORATE) | VALUE_WORDS, ON_PAYLOAD,
               "this variable");
    if (has_layout(qualifiers, SLOT_LOCATION))
        glsl_decorate(
            p, variable, DECORATION_LOCATION,
            glsl_literal(p, AST_UINT, qualifiers->values[SLOT_LOCATION], qualifiers->loc));
    glsl_add_global(p, variable);
}

static void check_initializer(Parser *p, const Variable *variable, uint64_t storage)
{
    const AstExpr *initializer = variable->ast.initializer;
    if (!initializer || storage == WORD(CONST))
        return;
    const char *name = text_of(p, variable->ast.name);
    if (storage && (storage != WORD(UNIFORM) || p->is_es))
        diag_error(p->env, initializer->loc, DIAG_INITIALIZER, "'%s' cannot have an initializer",
                   name);
    else if ((storage || !has_feature(p, FEATURE_COMPUTED_GLOBALS)) &&
             !(initializer->flags & EXPR_IS_CONSTANT))
        diag_error(p->env, initializer->loc, DIAG_NOT_CONSTANT,
                   "the value of '%s' must be a constant expression", name);
}

void glsl_declare_global(Parser *p, Variable *variable)
{
    uint64_t storage = variable->qualifiers->words & STORAGE_WORDS;
    const AstType *type = variable->ast.type;
    if ((storage & (storage - 1)) || (storage & (WORD(INOUT) | WORD(BUFFER)))) {
        diag_error(p->env, variable->ast.loc, DIAG_MODIFIER,
                   "a global variable cannot have these storage qualifiers");
        glsl_poison_variable(p, variable);
        return;
    }
    if (holds_resources(type) && storage != WORD(UNIFORM) &&
        (storage || !irgen_is_ray_query(type))) {
        diag_error(p->env, variable->ast.loc, DIAG_TYPE, "a '%s' must be a uniform or a parameter",
                   glsl_spell(p, type));
        glsl_poison_variable(p, variable);
        return;
    }
    check_initializer(p, variable, storage);
    if (storage == WORD(UNIFORM))
        declare_uniform(p, variable);
    else if (storage & (WORD(IN) | WORD(OUT)))
        glsl_declare_varying(p, variable);
    else if (storage & (WORD(SHARED) | PAYLOAD_WORDS))
        declare_shared(p, variable);
    else if (storage == WORD(SPIRV_STORAGE))
        declare_in_own_storage(p, variable);
    else
        declare_private(p, variable);
}
