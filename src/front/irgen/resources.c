// Declares the globals of resources, with the bindings that the source asks for.
//
// A resource inside a struct becomes a global of its own, named as the source would reach it. The
// struct's registers and binding count up from one resource to the next.
#include "front/irgen/declaration.h"
#include "front/irgen/inline_spirv.h"

#include <string.h>

static const char register_classes[] = "btus";

// The resources of one variable.
typedef struct Declaration {
    Generator *gen;
    const AstVariable *variable;
    uint32_t registers_used[sizeof(register_classes) - 1];
    uint32_t comparison_samplers_used; // fxc counts these apart from the other samplers.
    uint32_t bindings_used;
} Declaration;

static IrOptional given(uint32_t value)
{
    return (IrOptional){true, value};
}

IrOptional irgen_attribute_number(const AstDecorations *decorations, AstAttributeKind kind)
{
    const AstAttribute *attribute = ast_find_attribute(decorations->attributes, kind);
    return attribute ? given((uint32_t)attribute->arguments[0].integer) : (IrOptional){0};
}

IrAnnotations irgen_annotations(Generator *gen, const AstDecorations *decorations)
{
    const AstVariableVec *variables = &decorations->annotations;
    if (variables->count == 0)
        return (IrAnnotations){0};
    IrAnnotation *items = ARENA_ARRAY(gen->env->arena, IrAnnotation, variables->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < variables->count; i++) {
        const AstExpr *value = variables->items[i]->initializer;
        IrAnnotation annotation = {.name = variables->items[i]->name};
        if (value && value->kind == EXPR_STRING)
            annotation.text = value->text;
        else if (value && !value->type->has_objects)
            annotation.value = irgen_evaluate(gen, value);
        if (value && (value->kind == EXPR_STRING || annotation.value != IR_NONE))
            items[count++] = annotation;
    }
    return (IrAnnotations){items, count};
}

static void apply_attribute(Env *env, const AstAttribute *attribute, IrBindingRequest *request)
{
    const AstAttributeArgument *arguments = attribute->arguments;
    switch (attribute->kind) {
    case AST_ATTRIBUTE_VK_BINDING:
        request->binding = given((uint32_t)arguments[0].integer);
        if (attribute->argument_count > 1)
            request->set = given((uint32_t)arguments[1].integer);
        break;
    case AST_ATTRIBUTE_VK_COUNTER_BINDING:
        request->counter_binding = given((uint32_t)arguments[0].integer);
        break;
    case AST_ATTRIBUTE_VK_INPUT_ATTACHMENT_INDEX:
        request->attachment_index = given((uint32_t)arguments[0].integer);
        break;
    case AST_ATTRIBUTE_VK_IMAGE_FORMAT:
        request->image_format = ir_format_named(atom_text(env, arguments[0].text));
        if (!request->image_format)
            diag_error(env, attribute->loc, DIAG_ATTRIBUTE, "'%s' is not an image format",
                       atom_text(env, arguments[0].text));
        break;
    case AST_ATTRIBUTE_VK_COMBINED_IMAGE_SAMPLER:
        request->is_combined = true;
        break;
    case AST_ATTRIBUTE_VK_PUSH_CONSTANT:
        request->role = IR_ROLE_PUSH_CONSTANTS;
        break;
    case AST_ATTRIBUTE_VK_SHADER_RECORD_EXT:
    case AST_ATTRIBUTE_VK_SHADER_RECORD_NV:
        request->role = IR_ROLE_SHADER_RECORD;
        break;
    default:
        break;
    }
}

void irgen_describe_binding(Generator *gen, const AstDecorations *decorations, char register_class,
                            IrGlobal *global)
{
    IrBindingRequest *request = &global->binding;
    const AstRegister *place =
        ast_find_register(gen->unit, &gen->module->profile, decorations->registers, register_class);
    // In DXIL, a sampler that names only a texture's register takes its number and space.
    bool borrows =
        !place && register_class == 's' && target_has(gen->env->options, TARGET_HAS_DXC_REGISTERS);
    if (borrows)
        place = ast_find_register(gen->unit, &gen->module->profile, decorations->registers, 't');
    if (place && place->register_class) {
        request->register_class = borrows ? register_class : place->register_class;
        request->register_number = given(place->number);
    }
    bool has_spaces =
        !target_has(gen->env->options, TARGET_HAS_FXC_REGISTERS) || irgen_model(gen) >= MODEL(5, 1);
    if (place && place->has_space && has_spaces)
        request->space = given(place->space);
    for (const AstAttribute *next = decorations->attributes; next; next = next->next)
        apply_attribute(gen->env, next, request);
    global->annotations = irgen_annotations(gen, decorations);
    global->spirv_decorations = irgen_spirv_decorations(gen, decorations->attributes);
}

static char register_class_of(const AstType *resource)
{
    switch (resource->object.kind) {
    case AST_OBJECT_SAMPLER:
    case AST_OBJECT_COMPARISON_SAMPLER:
        return 's';
    case AST_OBJECT_CONSTANT_BUFFER:
        return 'b';
    default:
        return resource->object.is_writable ? 'u' : 't';
    }
}

IrGlobal irgen_resource_global(Generator *gen, const AstType *type, Atom name, SourceLoc loc)
{
    const AstType *resource = ast_type_innermost(type);
    IrGlobal global = {
        .name = name,
        .loc = loc,
        .type = irgen_type(gen, type),
        .space = IR_SPACE_RESOURCE,
    };
    if (resource->object.kind == AST_OBJECT_SAMPLER)
        global.binding.sampler_dimension = irgen_dimension(resource);
    if (resource->element) {
        const AstType *element = ast_type_innermost(resource->element);
        global.row_major = element->is_row_major;
        global.binding.packing = element->record ? element->record->packing : IR_PACKING_OF_TARGET;
        global.element_type_name = irgen_type_name(gen, element);
        if (resource->object.kind == AST_OBJECT_STORAGE_BLOCK &&
            target_has(gen->env->options, TARGET_REFLECTS_RAW_BLOCKS))
            global.raw_block = irgen_type(gen, element);
        global.binding.is_unorm = element->norm == AST_NORM_UNSIGNED;
        global.binding.is_snorm = element->norm == AST_NORM_SIGNED;
        if (element->has_objects || irgen_links_interface(gen, element))
            diag_error(gen->env, loc, DIAG_TYPE, "the element of '%s' cannot hold objects",
                       ast_type_name(gen->unit, resource));
    }
    return global;
}

// `decorations` are those of the variable or field that is the resource.
static IrMember *declaration_of(const Declaration *all, const AstType *resource,
                                const AstDecorations *decorations)
{
    Generator *gen = all->gen;
    IrMember *declaration =
        irgen_declaration(gen, decorations, resource->element ? resource->element : resource);
    declaration->prefix = all->variable->storage == AST_STORAGE_PARAMETER
                              ? atom_from_text(gen->env, "$")
                              : all->variable->decorations->prefix;
    return declaration;
}

// fxc minds a register of another class only on a resource that stands alone, or on samplers.
static bool ignores_other_classes(const Generator *gen, const AstVariable *variable)
{
    const AstType *type = variable->type;
    bool is_texture = ast_type_is_object(type, AST_OBJECT_TEXTURE) && !type->object.is_writable;
    const AstRegister *stage =
        ast_find_register(gen->unit, &gen->module->profile, variable->decorations->registers, 's');
    return gen->rules->chooses_registers_by_profile &&
           (type->kind != AST_TYPE_OBJECT || (is_texture && stage && stage->register_class == 's'));
}

// A sampler may name a register for the texture that tex2D reads through it.
static IrOptional texture_register_of(Generator *gen, const AstVariable *sampler)
{
    const AstRegister *place =
        ast_find_register(gen->unit, &gen->module->profile, sampler->decorations->registers, 't');
    return place && place->register_class == 't' ? given(place->number) : (IrOptional){0};
}

static bool names_class(const AstVariable *variable, char register_class)
{
    const AstRegister *place = variable->decorations->registers;
    while (place && place->register_class != register_class)
        place = place->next;
    return place != NULL;
}

static IrRef declare_resource(Declaration *all, const AstType *type, Atom name, uint32_t qualifiers,
                              const AstDecorations *decorations)
{
    Generator *gen = all->gen;
    IrGlobal global = irgen_resource_global(gen, type, name, all->variable->loc);
    global.binding.is_parameter = all->variable->storage == AST_STORAGE_PARAMETER;
    const AstType *resource = ast_type_innermost(type);
    global.binding.is_any_sampler =
        resource->object.kind == AST_OBJECT_SAMPLER && !resource->object.dimension;
    char register_class = register_class_of(resource);
    irgen_describe_binding(gen, all->variable->decorations, register_class, &global);
    IrMember *declaration = declaration_of(all, resource, decorations);
    declaration->row_major = global.row_major;
    global.declaration = declaration;
    global.symbol = ast_link_name(gen->unit, all->variable);
    IrBindingRequest *request = &global.binding;
    if (register_class == 's')
        request->texture_register = texture_register_of(gen, all->variable);
    const AstBuffer *block = all->variable->buffer;
    if (block || name != all->variable->name)
        request->holder = map_pair_key(block ? block->index + 1 : 0, all->variable->index + 1);
    request->is_coherent = (qualifiers & AST_GLOBALLY_COHERENT) != 0;

    uint32_t *used =
        &all->registers_used[strchr(register_classes, register_class) - register_classes];
    if (resource->object.kind == AST_OBJECT_COMPARISON_SAMPLER &&
        target_has(gen->env->options, TARGET_HAS_FXC_REGISTERS))
        used = &all->comparison_samplers_used;
    if (request->register_class != register_class && ignores_other_classes(gen, all->variable) &&
        register_class != 's') {
        request->register_number = (IrOptional){0};
        // A global still chooses its register early for having named one, and a parameter does not.
        if (all->variable->storage == AST_STORAGE_PARAMETER)
            request->register_class = 0;
    }
    if (request->holder && ir_mirrors_dxc(gen->module) &&
        !names_class(all->variable, register_class))
        request->register_number = (IrOptional){0};
    if (request->register_number.is_given)
        request->register_number.value += *used;
    if (request->binding.is_given)
        request->binding.value += all->bindings_used;
    *used += type->leaf_count;
    all->bindings_used += type->leaf_count;
    return ir_add_global(gen->module, &global);
}

static void declare_parts(Declaration *all, const AstType *type, Atom name, uint32_t qualifiers,
                          const AstDecorations *decorations, UniformNode *node)
{
    Env *env = all->gen->env;
    const AstType *innermost = ast_type_innermost(type);
    bool is_array = type->kind == AST_TYPE_ARRAY;
    // Within a struct or a block, DXC makes a resource of each element, and names it as it would a
    // field.
    bool is_as_dxc = ir_mirrors_dxc(all->gen->module);
    bool is_split = is_as_dxc && is_array && type->count != AST_UNSIZED &&
                    (name != all->variable->name || all->variable->buffer);
    if (irgen_is_resource(innermost) && !is_split) {
        node->global = declare_resource(all, type, name, qualifiers, decorations);
        return;
    }
    if ((innermost->kind != AST_TYPE_STRUCT && !irgen_is_resource(innermost)) || !type->has_objects)
        return;

    if (is_array && (type->count == AST_UNSIZED || type->leaf_count > AST_MAX_LEAVES)) {
        diag_error(env, all->variable->loc, DIAG_UNSUPPORTED,
                   "an array of structs that hold resources needs a small, fixed size");
        return;
    }
    uint32_t count = is_array ? type->count : type->record->fields.count;
    const char *prefix = atom_text(env, name);
    node->parts = ARENA_ARRAY(env->arena, UniformNode, count);
    for (uint32_t i = 0; i < count; i++) {
        const AstVariable *field = is_array ? NULL : type->record->fields.items[i];
        const AstType *part = field ? field->type : type->element;
        if (!part->has_objects)
            continue;
        const char *path = prefix;
        if (!field)
            path = arena_format(env->arena, is_as_dxc ? "%s.%u" : "%s[%u]", prefix, i);
        else if (!field->is_base)
            path = arena_format(env->arena, "%s.%s", prefix, atom_text(env, field->name));
        declare_parts(all, part, atom_from_text(env, path),
                      qualifiers | (field ? field->qualifiers : 0),
                      field ? field->decorations : decorations, &node->parts[i]);
    }
}

void irgen_declare_resources(Generator *gen, const AstVariable *variable, UniformNode *node)
{
    Declaration all = {.gen = gen, .variable = variable};
    declare_parts(&all, variable->type, variable->name, variable->qualifiers, variable->decorations,
                  node);
}

IrRef irgen_heap_entry(Emitter *e, const AstType *type, IrRef index)
{
    Generator *gen = e->gen;
    IrRef heap = map_get(&gen->heaps, type->id);
    if (heap == IR_NONE) {
        bool is_sampler = register_class_of(type) == 's';
        const char *name = is_sampler ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap";
        IrGlobal global = irgen_resource_global(gen, ast_type_array(gen->unit, type, AST_UNSIZED),
                                                atom_from_text(gen->env, name), e->b->loc);
        global.binding.role = is_sampler ? IR_ROLE_SAMPLER_HEAP : IR_ROLE_RESOURCE_HEAP;
        heap = ir_add_global(gen->module, &global);
        map_put(gen->env->arena, &gen->heaps, type->id, heap);
    }
    return ir_load(e->b, ir_access(e->b, heap, index));
}
