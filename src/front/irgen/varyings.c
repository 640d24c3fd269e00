// Takes parameters and results apart into input and output globals, by their semantics.
//
// A semantic on a struct overrides those inside it, and its index counts up through the fields.
#include "front/irgen/declaration.h"
#include "front/irgen/inline_spirv.h"
#include "front/irgen/stage.h"
#include "layout/varying.h"

enum {
    INTERPOLATION_QUALIFIERS =
        AST_LINEAR | AST_CENTROID | AST_NOINTERPOLATION | AST_NOPERSPECTIVE | AST_SAMPLE,
};

// What a declaration hands down to the varyings in it.
typedef struct Inherited {
    Atom name;
    SourceLoc loc;
    uint32_t qualifiers;
    AstSemantic *semantic; // Shared, as is the location, so that each varying advances it.
    IrOptional *location;
    IrOptional blend_index;
    Atom builtin;
    const IrSpirvForm *spirv_decorations;
    bool has_struct_semantic;
    bool is_later_element; // Of an array of structs.
} Inherited;

typedef struct Flattener {
    Generator *gen;
    const VaryingSource *source;
    bool opens_struct;
} Flattener;

static uint32_t interpolation_of(uint32_t qualifiers)
{
    if (qualifiers & AST_NOINTERPOLATION)
        return IR_INTERPOLATE_FLAT;
    return (qualifiers & AST_NOPERSPECTIVE ? IR_INTERPOLATE_NO_PERSPECTIVE : 0) |
           (qualifiers & AST_CENTROID ? IR_INTERPOLATE_CENTROID : 0) |
           (qualifiers & AST_SAMPLE ? IR_INTERPOLATE_SAMPLE : 0);
}

static IrGlobal describe_leaf(const Flattener *f, const Inherited *inherited, const AstType *type)
{
    const VaryingSource *source = f->source;
    const AstType *element = ast_type_innermost(type);
    IrMember *declaration = irgen_declaration(f->gen, &ast_no_decorations, type);
    declaration->struct_semantic =
        inherited->has_struct_semantic ? inherited->semantic->loc : LOC_NONE;
    declaration->is_centroid_by_name =
        inherited->semantic->is_centroid && !(inherited->qualifiers & AST_CENTROID);
    IrGlobal global = {
        .name = inherited->name,
        .loc = inherited->loc,
        .type = irgen_type(f->gen, type),
        .space = port_is_output(source->port) ? IR_SPACE_OUTPUT : IR_SPACE_INPUT,
        .row_major = element->is_row_major,
        .declaration = declaration,
        .is_precise = (inherited->qualifiers & AST_PRECISE) != 0,
        .spirv_decorations = inherited->spirv_decorations,
    };
    global.varying = (IrVarying){
        .semantic = inherited->semantic->name,
        .semantic_index = inherited->semantic->index,
        .index_is_spelled = inherited->semantic->spelling != inherited->semantic->name ||
                            inherited->semantic->index != 0,
        .interpolation = interpolation_of(inherited->qualifiers |
                                          (inherited->semantic->is_centroid ? AST_CENTROID : 0)),
        .stream = source->stream,
        .is_arrayed = source->vertex_count != 0,
        .is_per_primitive = source->port == PORT_MESH_PRIMITIVE_OUT,
        .opens_struct = f->opens_struct,
        .location = *inherited->location,
        .blend_index = inherited->blend_index,
    };
    if (source->vertex_count)
        global.type = ir_array_type(f->gen->module, global.type, source->vertex_count);
    return global;
}

static bool is_per_patch(Port port, IrSystemValue value)
{
    return port == PORT_PATCH_OUT ||
           (port == PORT_DOMAIN_IN && (value == IR_SV_NONE || value == IR_SV_TESS_FACTOR ||
                                       value == IR_SV_INSIDE_TESS_FACTOR));
}

// The struct of a control point may also hold values that belong to the whole patch.
static bool is_same_for_all_vertices(const IrGlobal *global)
{
    IrSystemValue value = global->varying.system_value;
    return global->space == IR_SPACE_INPUT &&
           (value == IR_SV_PRIMITIVE_ID || value == IR_SV_CONTROL_POINT_ID ||
            value == IR_SV_DOMAIN_LOCATION);
}

static bool resolve_leaf(const Flattener *f, const Inherited *inherited, const AstType *type,
                         IrGlobal *global, VaryingForm *form)
{
    Generator *gen = f->gen;
    Port port = f->source->port;
    global->varying.raw_builtin =
        irgen_decoration_number(gen, global->spirv_decorations, IRGEN_DECORATION_BUILTIN);
    if (global->varying.raw_builtin.is_given) {
        global->varying.system_value = IR_SV_RAW;
        return true;
    }
    if (inherited->builtin != ATOM_NONE && target_has(gen->env->options, TARGET_IS_VULKAN))
        return semantic_resolve_builtin(gen, port, inherited->builtin, global);
    if (inherited->semantic->name != ATOM_NONE)
        return semantic_resolve(gen, port, type, global, form);
    diag_error(gen->env, inherited->loc, DIAG_MISSING_SEMANTIC, "the %s '%s' needs a semantic",
               port_is_output(port) ? "output" : "input", atom_text(gen->env, inherited->name));
    return false;
}

// The back end checks the other modifiers. This one is the default, so the IR does not keep it.
static void check_linear(Generator *gen, const Inherited *inherited, const IrGlobal *global)
{
    const IrEntryPoint *entry = gen->stage->entry;
    bool is_flat =
        global->varying.is_per_primitive || !ir_is_float(varying_shape(gen->module, global).scalar);
    bool is_passed = entry->stage == STAGE_PIXEL
                         ? global->space == IR_SPACE_INPUT
                         : global->space == IR_SPACE_OUTPUT && entry->stage != STAGE_HULL;
    if ((inherited->qualifiers & AST_LINEAR) && is_flat && is_passed &&
        varying_is_in_signature(entry, global))
        diag_error(gen->env, global->loc, DIAG_SEMANTIC,
                   "'%s' is not interpolated, so it cannot be 'linear'",
                   atom_text(gen->env, inherited->name));
}

static void check_vulkan_interpolation(Generator *gen, const Inherited *inherited,
                                       const IrGlobal *global)
{
    if (irgen_model(gen) >= MODEL(6, 0) && global->varying.system_value == IR_SV_NONE &&
        (interpolation_of(inherited->qualifiers) & ~(uint32_t)IR_INTERPOLATE_FLAT) &&
        !ir_is_float(varying_shape(gen->module, global).scalar))
        diag_error(gen->env, global->loc, DIAG_SEMANTIC,
                   "'%s' is not interpolated, so it can only be 'nointerpolation'",
                   atom_text(gen->env, inherited->name));
}

static void declare_leaf(Flattener *f, const Inherited *inherited, const AstType *type,
                         Varying *varying)
{
    Generator *gen = f->gen;
    IrGlobal global = describe_leaf(f, inherited, type);
    f->opens_struct = false;
    if (!resolve_leaf(f, inherited, type, &global, &varying->form))
        return;
    if (inherited->blend_index.is_given && f->source->port != PORT_PIXEL_OUT)
        diag_error(gen->env, global.loc, DIAG_ATTRIBUTE,
                   "'vk::index' is only for the outputs of a pixel shader");
    if (gen->module->meaning.is_checked_as_dxil)
        check_linear(gen, inherited, &global);
    if (f->source->port == PORT_PIXEL_IN && target_has(gen->env->options, TARGET_IS_VULKAN))
        check_vulkan_interpolation(gen, inherited, &global);
    // A pixel shader may share its struct with a vertex shader, but no point size reaches it.
    if (f->source->port == PORT_PIXEL_IN && global.varying.system_value == IR_SV_POINT_SIZE)
        return;
    if (global.varying.is_arrayed && is_same_for_all_vertices(&global)) {
        global.type = varying_type(gen->module, &global);
        global.varying.is_arrayed = false;
    }
    global.varying.is_per_patch = is_per_patch(f->source->port, global.varying.system_value);

    uint32_t index_count = varying_shape(gen->module, &global).count;
    // To DXC, the fields of each further element of an input take the next free indices.
    if (inherited->is_later_element && global.space == IR_SPACE_INPUT &&
        !gen->rules->shares_input_semantics) {
        while (varying_repeats_own_input(gen, &global))
            global.varying.semantic_index += index_count;
    }
    varying_add(gen, &global, varying);
    inherited->semantic->index += index_count;
    if (inherited->location->is_given)
        inherited->location->value += index_count;
}

static void declare_declaration(Flattener *f, const Inherited *outer, const AstVariable *variable,
                                const UniformNode *objects, Varying *varying);

static void refuse_type(const Flattener *f, const Inherited *inherited, const AstType *type)
{
    diag_error(f->gen->env, inherited->loc, DIAG_TYPE, "a %s shader's %s cannot have the type '%s'",
               stage_name(f->gen->stage->entry->stage),
               port_is_output(f->source->port) ? "output" : "input",
               ast_type_name(f->gen->unit, type));
}

static void link_fields(Generator *gen, const AstType *type, const Varying *first,
                        const Varying *later)
{
    if (ast_type_innermost(type)->kind != AST_TYPE_STRUCT) {
        if (!first->global || !later->global || first->global == later->global ||
            ir_global(gen->module, first->global)->varying.system_value == IR_SV_TARGET)
            return;
        IrRef earlier = ir_global(gen->module, first->global)->varying.first_of_field;
        ir_global(gen->module, later->global)->varying.first_of_field =
            earlier ? earlier : first->global;
        return;
    }
    uint32_t count = type->record ? type->record->fields.count : type->count;
    for (uint32_t i = 0; first->parts && later->parts && i < count; i++)
        link_fields(gen, type->record ? type->record->fields.items[i]->type : type->element,
                    &first->parts[i], &later->parts[i]);
}

static void declare_type(Flattener *f, const Inherited *inherited, const AstType *type,
                         const UniformNode *objects, Varying *varying)
{
    const AstType *innermost = ast_type_innermost(type);
    bool is_array = type->kind == AST_TYPE_ARRAY;
    if (objects && objects->global != IR_NONE && !port_is_output(f->source->port)) {
        *varying = (Varying){.global = objects->global, .form = VARYING_RESOURCE};
        return;
    }
    if (innermost->kind == AST_TYPE_OBJECT ||
        (is_array && (type->count == AST_UNSIZED || type->count > MAX_VARYINGS))) {
        refuse_type(f, inherited, type);
        return;
    }
    if (innermost->kind != AST_TYPE_STRUCT) {
        declare_leaf(f, inherited, type, varying);
        return;
    }
    if (type->leaf_count > MAX_VARYINGS * AST_MAX_DIMENSION) {
        refuse_type(f, inherited, type);
        return;
    }
    f->opens_struct = true;
    if (type->leaf_count == 0)
        return;

    uint32_t count = is_array ? type->count : type->record->fields.count;
    varying->parts = ARENA_ARRAY(f->gen->env->arena, Varying, count);
    Inherited element = *inherited;
    for (uint32_t i = 0; i < count; i++) {
        const UniformNode *part = objects && objects->parts ? &objects->parts[i] : NULL;
        element.is_later_element |= i > 0;
        if (is_array)
            declare_type(f, &element, type->element, part, &varying->parts[i]);
        else
            declare_declaration(f, inherited, type->record->fields.items[i], part,
                                &varying->parts[i]);
        if (is_array && i > 0)
            link_fields(f->gen, type->element, &varying->parts[0], &varying->parts[i]);
    }
}

static void declare_declaration(Flattener *f, const Inherited *outer, const AstVariable *variable,
                                const UniformNode *objects, Varying *varying)
{
    const AstDecorations *decorations = variable->decorations;
    if (variable->bit_width) {
        diag_error(f->gen->env, variable->loc, DIAG_UNSUPPORTED,
                   "a bit-field cannot be an input or an output");
        return;
    }
    Inherited inherited = *outer;
    inherited.name = variable->name;
    inherited.loc = variable->loc;
    // fxc adds a field's interpolation to that of its struct, and DXC replaces it.
    if ((variable->qualifiers & INTERPOLATION_QUALIFIERS) && !f->gen->rules->adds_interpolation)
        inherited.qualifiers &= ~(uint32_t)INTERPOLATION_QUALIFIERS;
    inherited.qualifiers |= variable->qualifiers;

    AstSemantic semantic = decorations->semantic;
    if (!outer->semantic || outer->semantic->name == ATOM_NONE)
        inherited.semantic = &semantic;
    inherited.has_struct_semantic = inherited.semantic != &semantic;
    IrOptional location = irgen_attribute_number(decorations, AST_ATTRIBUTE_VK_LOCATION);
    const IrSpirvForm *own = irgen_spirv_decorations(f->gen, decorations->attributes);
    inherited.spirv_decorations = own ? own : outer->spirv_decorations;
    if (!location.is_given)
        location = irgen_decoration_number(f->gen, own, IRGEN_DECORATION_LOCATION);
    if (!outer->location || location.is_given)
        inherited.location = &location;
    inherited.blend_index = irgen_attribute_number(decorations, AST_ATTRIBUTE_VK_INDEX);
    const AstAttribute *builtin =
        ast_find_attribute(decorations->attributes, AST_ATTRIBUTE_VK_BUILTIN);
    inherited.builtin = builtin ? builtin->arguments[0].text : ATOM_NONE;
    declare_type(f, &inherited, variable->type, objects, varying);
}

void varying_declare(Generator *gen, const VaryingSource *source, Varying *varying)
{
    bool *is_pending = &gen->stage->has_empty_struct[port_is_output(source->port)];
    Flattener f = {.gen = gen, .source = source, .opens_struct = *is_pending};
    declare_declaration(&f, &(Inherited){0}, &source->variable, source->objects, varying);
    *is_pending = f.opens_struct && source->vertex_count == 0;
}
