// Gathers uniforms into buffers: cbuffer and tbuffer blocks, $Globals and $Params.
//
// Direct3D 9 has one set of constant registers, so below model 4 everything goes into $Globals.
// A struct with objects in it is split: its numbers stay in the buffer, and reading it puts the
// two together again.
#include "front/irgen/declaration.h"
#include "front/irgen/inline_spirv.h"
#include "layout/layout.h"

// A buffer whose members are still being gathered. Its global exists from the first moment, since
// the order of globals decides the bindings.
typedef struct OpenBuffer {
    IrRef global;
    IrResourceKind kind;
    VEC(IrMember) members;
    bool has_ended_register;
    bool has_objects;
    uint32_t early_count; // The members up to the last that the source places.
} OpenBuffer;

typedef struct Buffers {
    OpenBuffer *blocks;
    OpenBuffer globals;
    OpenBuffer parameters;
} Buffers;

static bool holds_numbers(const AstType *type)
{
    return !type->has_objects || type->has_numbers || irgen_is_patch(type);
}

// DXC's reflection shows a struct even if it has nothing but objects.
static bool keeps_empty_struct(const Generator *gen, const AstType *type)
{
    return ir_mirrors_dxc(gen->module) && ast_type_innermost(type)->kind == AST_TYPE_STRUCT;
}

// Whether a field has a member in the buffer. An array or a struct of nothing but objects leaves
// an empty struct, because fxc starts a new register there.
static bool leaves_member(const AstVariable *field)
{
    return field->bit_offset == 0 &&
           (field->type->kind != AST_TYPE_OBJECT || field->type->has_numbers);
}

IrType irgen_type_without_objects(Generator *gen, const AstType *type)
{
    if (!type->has_objects || irgen_is_patch(type))
        return irgen_type(gen, type);
    if (!type->has_numbers && !keeps_empty_struct(gen, type))
        return ir_struct_type(gen->module, irgen_type_name(gen, type), NULL, 0);
    if (type->kind == AST_TYPE_ARRAY)
        return ir_array_type(gen->module, irgen_type_without_objects(gen, type->element),
                             type->count);

    const AstVariableVec *fields = &type->record->fields;
    IrMember *members = ARENA_ARRAY(gen->env->arena, IrMember, fields->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fields->count; i++) {
        const AstVariable *field = fields->items[i];
        if (leaves_member(field))
            members[count++] =
                irgen_field(gen, type->record, i, irgen_type_without_objects(gen, field->type));
    }
    IrType numbers = irgen_struct(gen, type->record, members, count);
    VEC_LAST(&gen->module->types)->has_lost_objects = true;
    return numbers;
}

static void open_buffer(Generator *gen, OpenBuffer *buffer, const IrGlobal *global)
{
    buffer->global = ir_add_global(gen->module, global);
    buffer->kind = IR_RESOURCE_CONSTANT_BUFFER;
}

static OpenBuffer *implicit_buffer(Generator *gen, Buffers *buffers, const AstVariable *variable)
{
    bool is_parameter = variable->storage == AST_STORAGE_PARAMETER && !irgen_is_direct3d9(gen);
    OpenBuffer *buffer = is_parameter ? &buffers->parameters : &buffers->globals;
    if (buffer->global == IR_NONE) {
        IrGlobal global = {
            .name = atom_from_text(gen->env, is_parameter ? "$Params" : "$Globals"),
            .loc = variable->loc,
            .space = IR_SPACE_RESOURCE,
            .binding.role = is_parameter ? IR_ROLE_UNIFORM_PARAMETERS : IR_ROLE_LOOSE_UNIFORMS,
        };
        open_buffer(gen, buffer, &global);
    }
    return buffer;
}

static void open_block(Generator *gen, Buffers *buffers, const AstBuffer *block)
{
    if (irgen_is_direct3d9(gen))
        return;
    IrGlobal global = {
        .name = block->name,
        .loc = block->loc,
        .space = IR_SPACE_RESOURCE,
        .binding.role = IR_ROLE_CBUFFER_BLOCK,
    };
    const IrMember declaration = {.prefix = block->decorations->prefix};
    global.declaration = arena_copy(gen->env->arena, &declaration, sizeof declaration);
    irgen_describe_binding(gen, block->decorations, block->is_texture_buffer ? 't' : 'b', &global);
    OpenBuffer *buffer = &buffers->blocks[block->index];
    open_buffer(gen, buffer, &global);
    if (block->is_texture_buffer)
        buffer->kind = IR_RESOURCE_TEXTURE_BUFFER;
}

static IrType buffer_type(Generator *gen, IrResourceKind kind, IrType contents)
{
    return ir_resource_type(gen->module, &(IrResourceType){.kind = kind, .element = contents});
}

static void close_buffer(Generator *gen, const OpenBuffer *buffer)
{
    if (buffer->global == IR_NONE)
        return;
    IrGlobal *global = ir_global(gen->module, buffer->global);
    IrType contents =
        ir_struct_type(gen->module, global->name, buffer->members.items, buffer->members.count);
    VEC_LAST(&gen->module->types)->has_lost_objects = buffer->has_objects;
    global->type = buffer_type(gen, buffer->kind, contents);
}

static bool names_resource_register(Generator *gen, const AstVariable *variable)
{
    const AstRegister *place =
        ast_find_register(gen->unit, &gen->module->profile, variable->decorations->registers, 't');
    return place && place->register_class != 'b' && place->register_class != 'c' &&
           variable->storage != AST_STORAGE_PARAMETER &&
           target_has(gen->env->options, TARGET_HAS_FXC_REGISTERS);
}

// fxc passes over an `i` or `b` register that follows the `c` register.
static void name_flow_register(Generator *gen, const AstRegister *list, const AstRegister *floats,
                               IrMember *member)
{
    const AstRegister *integers = ast_find_register(gen->unit, &gen->module->profile, list, 'i');
    const AstRegister *flow =
        integers ? integers : ast_find_register(gen->unit, &gen->module->profile, list, 'b');
    while (list != flow && list != floats)
        list = list->next;
    if (!flow || !flow->register_class)
        return;
    member->flow_class = flow->register_class;
    member->flow_register = list == flow ? (uint16_t)min_u32(flow->number, IR_ANY_FLOW_REGISTER - 1)
                                         : IR_ANY_FLOW_REGISTER;
}

static void place_by_register(Generator *gen, const AstVariable *variable, IrMember *member)
{
    const AstRegister *list = variable->decorations->registers;
    const AstRegister *floats = ast_find_register(gen->unit, &gen->module->profile, list, 'c');
    if (irgen_is_direct3d9(gen))
        name_flow_register(gen, list, floats, member);
    // DXC takes the number of the last register for that of a `c` register, whatever its class.
    for (; list && ir_mirrors_dxc(gen->module); list = list->next)
        floats = list;
    if (floats && floats->register_class) {
        member->placement = IR_PLACED_BY_REGISTER;
        member->offset = floats->number * LAYOUT_REGISTER_SIZE;
    } else if (!member->flow_class && names_resource_register(gen, variable)) {
        member->placement = IR_PLACED_EARLY;
    }
}

static IrRef default_value(Generator *gen, const AstVariable *variable)
{
    if (!variable->initializer)
        return IR_NONE;
    IrRef value = irgen_evaluate(gen, variable->initializer);
    if (value == IR_NONE && gen->rules->needs_constant_defaults)
        diag_error(gen->env, variable->initializer->loc, DIAG_NOT_CONSTANT,
                   "the default value of the uniform '%s' must be constant; a computed value "
                   "needs 'static'",
                   atom_text(gen->env, variable->name));
    return variable->type->has_objects ? IR_NONE : value;
}

static OpenBuffer *add_member(Generator *gen, Buffers *buffers, const AstVariable *variable,
                              Uniform *uniform)
{
    const AstDecorations *decorations = variable->decorations;
    bool is_in_block = variable->buffer && !irgen_is_direct3d9(gen);
    OpenBuffer *buffer = is_in_block ? &buffers->blocks[variable->buffer->index]
                                     : implicit_buffer(gen, buffers, variable);
    IrMember member = irgen_member(gen, variable, irgen_type_without_objects(gen, variable->type));
    if (irgen_model(gen) < MODEL(5, 0) && target_has(gen->env->options, TARGET_HAS_FXC_REGISTERS) &&
        ir_scalar_is_one_of(ir_innermost_element(gen->module, member.type), 1 << IR_F64))
        diag_error(gen->env, variable->loc, DIAG_TYPE,
                   "a uniform of doubles needs shader model 5.0");
    member.is_parameter = variable->storage == AST_STORAGE_PARAMETER;
    member.default_value = default_value(gen, variable);
    member.annotations = irgen_annotations(gen, decorations);
    if (is_in_block && decorations->has_packoffset && !member.placement) {
        member.placement = IR_PLACED_BY_PACKOFFSET;
        member.offset = decorations->packoffset;
    } else if (!is_in_block && decorations->registers) {
        place_by_register(gen, variable, &member);
    }
    if (member.placement == IR_PLACED_AUTOMATICALLY) {
        member.starts_register = buffer->has_ended_register;
        buffer->has_ended_register = false;
    } else {
        buffer->early_count = buffer->members.count + 1;
    }
    uniform->buffer = buffer->global;
    uniform->member = buffer->members.count;
    VEC_PUSH(gen->env->arena, &buffer->members, member);
    return buffer;
}

// An array or a struct of nothing but objects has no member, and yet ends a register: the one of
// the member before it, or if it has a register itself, that of the last member with one. An
// array of ConstantBuffer<T> or TextureBuffer<T> does not. Nor does any in an effect, where fxc's
// list of variables has no such gaps, and the shaders must agree with that.
static void pass_objects(Generator *gen, Buffers *buffers, const AstVariable *variable)
{
    OpenBuffer *buffer = variable->storage == AST_STORAGE_PARAMETER ? &buffers->parameters
                         : variable->buffer ? &buffers->blocks[variable->buffer->index]
                                            : &buffers->globals;
    buffer->has_objects |= variable->buffer != NULL;
    bool is_in_effect = gen->unit->profile.stage == STAGE_EFFECT && !irgen_is_direct3d9(gen);
    if (variable->type->kind == AST_TYPE_OBJECT || is_in_effect ||
        ast_type_has_contents(ast_type_innermost(variable->type)))
        return;
    if (variable->buffer || !names_resource_register(gen, variable))
        buffer->has_ended_register = true;
    else if (buffer->early_count > 0)
        buffer->members.items[buffer->early_count - 1].ends_register = true;
}

// These attributes would be lost without a word.
static void check_attributes(Generator *gen, const AstVariable *variable)
{
    const AstAttribute *attributes = variable->decorations->attributes;
    if (!attributes || !target_has(gen->env->options, TARGET_IS_VULKAN))
        return;
    if (variable->storage == AST_STORAGE_STATIC &&
        ast_find_attribute(attributes, AST_ATTRIBUTE_VK_CONSTANT_ID))
        diag_error(gen->env, variable->loc, DIAG_ATTRIBUTE,
                   "a specialization constant cannot be 'static'");
    if (variable->storage == AST_STORAGE_UNIFORM && !variable->type->has_objects &&
        ast_find_attribute(attributes, AST_ATTRIBUTE_VK_BINDING))
        diag_error(gen->env, variable->loc, DIAG_ATTRIBUTE,
                   "'%s' is no resource, so it cannot have 'vk::binding'; put it in a cbuffer that "
                   "has one",
                   atom_text(gen->env, variable->name));
}

static void declare_specialization_constant(Generator *gen, const AstVariable *variable,
                                            IrOptional id, Uniform *uniform)
{
    IrRef value = variable->initializer ? irgen_evaluate(gen, variable->initializer) : IR_NONE;
    if (variable->type->kind != AST_TYPE_SCALAR || value == IR_NONE) {
        diag_error(gen->env, variable->loc, DIAG_ATTRIBUTE,
                   "a specialization constant must be a scalar with a constant default value");
        return;
    }
    IrGlobal global = {
        .name = variable->name,
        .loc = variable->loc,
        .type = irgen_type(gen, variable->type),
        .space = IR_SPACE_CONSTANT,
        .initializer = value,
        .constant_id = id,
    };
    uniform->objects.global = ir_add_global(gen->module, &global);
}

// A struct marked as push constants or as the shader record is a buffer by itself.
static bool declare_struct_buffer(Generator *gen, const AstVariable *variable, Uniform *uniform)
{
    IrGlobal global = {.name = variable->name, .loc = variable->loc, .space = IR_SPACE_RESOURCE};
    irgen_describe_binding(gen, variable->decorations, 'b', &global);
    if (global.binding.role == IR_ROLE_DECLARED || ast_type_has_contents(variable->type))
        return false;
    if (variable->type->kind != AST_TYPE_STRUCT || variable->type->has_objects) {
        diag_error(gen->env, variable->loc, DIAG_ATTRIBUTE,
                   "push constants and shader records must be a struct of numbers");
        return false;
    }
    global.type = buffer_type(gen, IR_RESOURCE_CONSTANT_BUFFER, irgen_type(gen, variable->type));
    global.element_type_name = irgen_type_name(gen, variable->type);
    uniform->buffer = ir_add_global(gen->module, &global);
    uniform->member = UNIFORM_IS_WHOLE_BUFFER;
    return true;
}

static void declare_uniform(Generator *gen, Buffers *buffers, const AstVariable *variable,
                            Uniform *uniform)
{
    if (irgen_has_own_storage(variable))
        return;
    if (irgen_links_interface(gen, variable->type)) {
        uniform->objects.global = irgen_declare_interface(gen, variable);
        return;
    }
    // Where it cannot be used, an interface still takes no room among fxc's constants.
    const AstStruct *record = ast_type_innermost(variable->type)->record;
    if (record && record->is_interface && gen->module->meaning.places_as_fxc)
        return;
    const AstDecorations *decorations = variable->decorations;
    IrOptional id = irgen_attribute_number(decorations, AST_ATTRIBUTE_VK_CONSTANT_ID);
    // For DXIL, DXC ignores the attribute, which leaves a uniform that the host must fill.
    if (id.is_given && ir_mirrors_dxc(gen->module)) {
        diag_warning(gen->env, variable->loc, DIAG_IGNORED_ATTRIBUTE,
                     "DXIL has no specialization constants, so '%s' is a uniform in $Globals",
                     atom_text(gen->env, variable->name));
    } else if (id.is_given) {
        declare_specialization_constant(gen, variable, id, uniform);
        return;
    }
    if (decorations->attributes && target_has(gen->env->options, TARGET_IS_VULKAN) &&
        declare_struct_buffer(gen, variable, uniform))
        return;
    OpenBuffer *buffer = NULL;
    if (holds_numbers(variable->type) || keeps_empty_struct(gen, variable->type))
        buffer = add_member(gen, buffers, variable, uniform);
    else
        pass_objects(gen, buffers, variable);
    if (!variable->type->has_objects)
        return;
    uniform->first_resource = gen->module->globals.count;
    irgen_declare_resources(gen, variable, &uniform->objects);
    uniform->resource_count = gen->module->globals.count - uniform->first_resource;
    if (buffer) {
        VEC_LAST(&buffer->members).first_resource = uniform->first_resource;
        VEC_LAST(&buffer->members).resource_count = uniform->resource_count;
    }
}

bool irgen_is_uniform_parameter(const Generator *gen, const AstVariable *parameter)
{
    if (!gen->rules->has_uniform_parameters || parameter->direction != AST_DIRECTION_IN)
        return false;
    const AstType *type = parameter->type;
    return (parameter->qualifiers & AST_UNIFORM) || irgen_links_interface(gen, type) ||
           (!holds_numbers(type) && !irgen_stream_of(type));
}

static void declare_parameters(Generator *gen, Buffers *buffers, const AstFunction *function)
{
    gen->uniform_parameters = ARENA_ARRAY(gen->env->arena, Uniform, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const AstVariable *parameter = function->parameters[i];
        Uniform *uniform = &gen->uniform_parameters[i];
        if (irgen_is_uniform_parameter(gen, parameter))
            declare_uniform(gen, buffers, parameter, uniform);
        else if (parameter->type->has_objects)
            irgen_declare_resources(gen, parameter, &uniform->objects);
    }
}

bool irgen_is_open_interface(const Generator *gen, const AstVariable *parameter)
{
    return !(parameter->qualifiers & AST_UNIFORM) && irgen_links_interface(gen, parameter->type);
}

static void declare_open_interfaces(Generator *gen, const AstFunction *function)
{
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (!irgen_is_open_interface(gen, function->parameters[i]))
            continue;
        if (!gen->uniform_parameters)
            gen->uniform_parameters =
                ARENA_ARRAY(gen->env->arena, Uniform, function->parameter_count);
        gen->uniform_parameters[i].objects.global =
            irgen_declare_interface(gen, function->parameters[i]);
    }
}

static void add_spare_registers(Generator *gen, OpenBuffer *buffer)
{
    IrType row = ir_vector_type(IR_F32, AST_MAX_DIMENSION);
    VEC_PUSH(gen->env->arena, &buffer->members,
             (IrMember){.type = ir_array_type(gen->module, row, gen->spare_registers)});
}

static void note_instances(Generator *gen)
{
    const AstUnit *unit = gen->unit;
    for (uint32_t i = 0; i < unit->globals.count; i++) {
        if (unit->globals.items[i]->storage == AST_STORAGE_UNIFORM)
            irgen_note_instance(gen, unit->globals.items[i], &gen->uniforms[i]);
    }
    const AstFunction *entry = gen->uniform_parameters && !gen->effect_shader
                                   ? unit->entry_points.items[0].function
                                   : NULL;
    for (uint32_t i = 0; entry && i < entry->parameter_count; i++) {
        if (irgen_is_uniform_parameter(gen, entry->parameters[i]))
            irgen_note_instance(gen, entry->parameters[i], &gen->uniform_parameters[i]);
    }
}

void irgen_declare_uniforms(Generator *gen)
{
    const AstUnit *unit = gen->unit;
    Arena *arena = gen->env->arena;
    gen->uniforms = ARENA_ARRAY(arena, Uniform, unit->globals.count);
    Buffers buffers = {.blocks = ARENA_ARRAY(arena, OpenBuffer, unit->buffers.count)};

    uint32_t opened = 0;
    for (uint32_t i = 0; i <= unit->globals.count; i++) {
        while (opened < unit->buffers.count && unit->buffers.items[opened]->first_global <= i)
            open_block(gen, &buffers, unit->buffers.items[opened++]);
        if (i == unit->globals.count)
            break;
        check_attributes(gen, unit->globals.items[i]);
        if (unit->globals.items[i]->storage == AST_STORAGE_UNIFORM)
            declare_uniform(gen, &buffers, unit->globals.items[i], &gen->uniforms[i]);
    }
    if (unit->entry_points.count == 1 && gen->rules->has_uniform_parameters)
        declare_parameters(gen, &buffers, unit->entry_points.items[0].function);
    if (gen->effect_shader)
        declare_open_interfaces(gen, gen->effect_shader);

    for (uint32_t i = 0; i < opened; i++)
        close_buffer(gen, &buffers.blocks[i]);
    if (gen->spare_registers)
        add_spare_registers(gen, &buffers.globals);
    close_buffer(gen, &buffers.globals);
    close_buffer(gen, &buffers.parameters);
    if (gen->linked_types.count > 0)
        note_instances(gen);
}

IrRef irgen_join_objects(Emitter *e, const AstType *type, const UniformNode *node, IrRef numbers,
                         IrRef slot)
{
    if (node->global != IR_NONE)
        return ir_load(e->b, slot ? ir_access(e->b, node->global, slot) : node->global);
    if (!node->parts)
        return numbers && !type->has_objects ? ir_load(e->b, numbers) : irgen_undefined(e, type);

    uint32_t first = e->gen->operands.count;
    uint32_t count = type->record ? type->record->fields.count : type->count;
    uint32_t member = 0;
    for (uint32_t i = 0; i < count; i++) {
        const AstVariable *field = type->record ? type->record->fields.items[i] : NULL;
        if (field && field->bit_offset != 0)
            continue;
        IrRef part = IR_NONE;
        if (type->has_numbers && (!field || leaves_member(field)))
            part = ir_access_part(e->b, numbers, member++);
        irgen_push(e, irgen_join_objects(e, field ? field->type : type->element, &node->parts[i],
                                         part, slot));
    }
    return irgen_from_parts(e, first, irgen_type(e->gen, type));
}

void irgen_uniform_place(Emitter *e, const AstVariable *variable, Place *place)
{
    Generator *gen = e->gen;
    bool is_parameter = variable->storage == AST_STORAGE_PARAMETER;
    const Uniform *uniform =
        &(is_parameter ? gen->uniform_parameters : gen->uniforms)[variable->index];
    IrRef pointer = uniform->objects.global;
    if (uniform->buffer != IR_NONE) {
        pointer = ir_buffer_pointer(e->b, ir_load(e->b, uniform->buffer));
        if (uniform->member != UNIFORM_IS_WHOLE_BUFFER)
            pointer = ir_access_part(e->b, pointer, uniform->member);
    }
    const AstType *type = variable->type;
    if (pointer != IR_NONE && !uniform->objects.parts)
        *place = place_of_pointer(pointer, type);
    else
        *place =
            place_of_value(irgen_join_objects(e, type, &uniform->objects, pointer, IR_NONE), type);
}
