// Chooses the rules that the target and the flags ask for, and runs the steps of assignment.
#include "layout/assign.h"

const IrResourceType *layout_resource_of(const IrModule *module, const IrGlobal *global)
{
    if (global->space != IR_SPACE_RESOURCE)
        return NULL;
    IrType element = ir_innermost_element(module, global->type);
    return ir_type_kind(module, element) == IR_TYPE_RESOURCE ? ir_resource(module, element) : NULL;
}

bool layout_is_storage_block(const IrResourceType *resource)
{
    return resource->kind == IR_RESOURCE_STRUCTURED_BUFFER ||
           resource->kind == IR_RESOURCE_RAW_BUFFER || resource->kind == IR_RESOURCE_TEXTURE_BUFFER;
}

char layout_register_class(const IrResourceType *type)
{
    if (type->kind == IR_RESOURCE_SAMPLER)
        return 's';
    if (type->kind == IR_RESOURCE_CONSTANT_BUFFER)
        return 'b';
    return type->flags & IR_RESOURCE_WRITABLE ? 'u' : 't';
}

static void collect_resources(Assignment *assignment)
{
    const IrModule *module = assignment->module;
    Arena *scratch = assignment->env->scratch;
    // Reserved at once, since resources are pointed to.
    VEC_RESERVE(scratch, &assignment->resources, module->globals.count);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = module->globals.items[i];
        const IrResourceType *type = layout_resource_of(module, global);
        if (!type)
            continue;
        Resource resource = {.global = global, .type = type, .binding = &assignment->bindings[i]};
        if (ir_holds_members(type))
            resource.used_members =
                ARENA_ARRAY(assignment->env->arena, bool, ir_part_count(module, type->element));
        resource.binding->used_members = resource.used_members;
        resource.binding->register_class = layout_register_class(type);
        resource.binding->count = ir_flat_length(module, global->type);
        if (ir_type_kind(module, global->type) == IR_TYPE_ARRAY && resource.binding->count > 0)
            resource.used_elements =
                ARENA_ARRAY(assignment->env->arena, bool,
                            min_u32(resource.binding->count, LAYOUT_TRACKED_ELEMENTS));
        resource.binding->used_elements = resource.used_elements;
        resource.binding->has_counter = type->flags & (IR_RESOURCE_APPEND | IR_RESOURCE_CONSUME);
        VEC_PUSH(scratch, &assignment->resources, resource);
        assignment->by_global[i] = &VEC_LAST(&assignment->resources);
    }
}

LayoutRule layout_storage_rule(VulkanLayout layout)
{
    switch (layout) {
    case VULKAN_LAYOUT_DX:
        return LAYOUT_D3D_STRUCTURED;
    case VULKAN_LAYOUT_GL:
        return LAYOUT_STD430;
    case VULKAN_LAYOUT_SCALAR:
        return LAYOUT_SCALAR;
    default:
        return LAYOUT_RELAXED_STD430;
    }
}

static LayoutRule rule_for(const Assignment *assignment, const Resource *resource)
{
    const Options *options = assignment->options;
    if (resource->type->kind == IR_RESOURCE_RAW_BUFFER)
        return LAYOUT_D3D_STRUCTURED;
    if (resource->global->binding.packing != IR_PACKING_OF_TARGET)
        return layout_rule_of_packing(resource->global->binding.packing);
    if (assignment->module->profile.model < MODEL(4, 0) &&
        resource->global->binding.role == IR_ROLE_LOOSE_UNIFORMS)
        return LAYOUT_D3D9_REGISTERS;

    bool is_uniform_block =
        resource->type->kind == IR_RESOURCE_CONSTANT_BUFFER && ir_takes_slot(resource->global);
    VulkanLayout layout =
        target_has(options, TARGET_IS_VULKAN) ? options->vulkan.layout : VULKAN_LAYOUT_DX;
    bool has_registers =
        is_uniform_block || resource->type->kind == IR_RESOURCE_TEXTURE_BUFFER ||
        (!target_has(options, TARGET_IS_VULKAN) && ir_holds_members(resource->type));
    if (layout == VULKAN_LAYOUT_DX && has_registers)
        return LAYOUT_D3D_CBUFFER;
    if (!is_uniform_block || layout == VULKAN_LAYOUT_SCALAR)
        return layout_storage_rule(layout);
    return layout == VULKAN_LAYOUT_GL ? LAYOUT_STD140 : LAYOUT_RELAXED_STD140;
}

static void lay_out_contents(Assignment *assignment, Resource *resource)
{
    Binding *binding = resource->binding;
    IrType element = resource->type->element;
    bool row_major = resource->global->row_major;
    binding->rule = rule_for(assignment, resource);
    if (resource->type->flags & IR_RESOURCE_BLOCK) {
        binding->layout = layout_cached(&assignment->cache, element, binding->rule, row_major);
    } else if (resource->type->kind == IR_RESOURCE_STRUCTURED_BUFFER) {
        binding->layout = layout_of_elements(&assignment->cache, element, binding->rule, row_major);
    } else if (ir_holds_members(resource->type)) {
        bool is_block =
            assignment->module->meaning.places_as_dxc && ir_is_open_block(resource->global);
        binding->layout =
            is_block ? layout_of_block(&assignment->cache, element, binding->rule)
                     : layout_cached(&assignment->cache, element, binding->rule, row_major);
        if (binding->rule == LAYOUT_D3D9_REGISTERS)
            layout_assign_constant_registers(assignment, resource);
        else if (binding->layout->members)
            layout_check_members(assignment, resource);
    }
}

static void take_planned_slots(Assignment *assignment)
{
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        const IrBindingRequest *request = &assignment->resources.items[i].global->binding;
        Binding *binding = assignment->resources.items[i].binding;
        binding->is_bound = request->slot.is_given && binding->is_used;
        binding->register_number = request->slot.value;
        binding->slot = (Slot){request->binding.value, request->set.value};
        binding->counter_slot =
            (Slot){binding->has_counter ? request->counter_binding.value : LAYOUT_UNBOUND,
                   request->set.value};
    }
}

// Below model 4 a texture takes the register of its sampler, whatever it asks for.
static void check_planned_registers(const Assignment *assignment)
{
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        const Resource *resource = &assignment->resources.items[i];
        if (resource->binding->is_bound &&
            resource->binding->slot.number != resource->global->binding.register_number.value)
            diag_error(assignment->env, resource->global->loc, DIAG_BINDING,
                       "'%s' cannot have its slot at this model, and so needs --bindings native",
                       resource_name(assignment, resource));
    }
}

static void choose_slots(Assignment *assignment)
{
    const Options *options = assignment->options;
    bool is_vulkan = target_has(options, TARGET_IS_VULKAN);
    if (is_vulkan && !options->vulkan.fxc_bindings)
        layout_assign_vulkan_bindings(assignment);
    else
        layout_assign_registers(assignment);
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        Binding *binding = assignment->resources.items[i].binding;
        binding->register_number = binding->slot.number;
    }
    if (is_vulkan && options->vulkan.fxc_bindings)
        layout_shift_registers(assignment);
    if (is_vulkan)
        layout_check_descriptors(assignment);
    if (options->bindings)
        check_planned_registers(assignment);
}

static void assign_slots(Assignment *assignment)
{
    const Options *options = assignment->options;
    if (options->bindings && target_has(options, TARGET_HAS_LOCATIONS))
        take_planned_slots(assignment);
    else
        choose_slots(assignment);
    for (uint32_t i = 0;
         target_has(options, TARGET_HAS_LOCATIONS) && i < assignment->module->entry_points.count;
         i++)
        layout_assign_locations(assignment, assignment->module->entry_points.items[i]);
}

Assignment layout_survey(const IrModule *module)
{
    Env *env = module->env;
    Assignment assignment = {
        .env = env,
        .options = env->options,
        .module = module,
        .bindings = ARENA_ARRAY(env->arena, Binding, module->globals.count),
        .by_global = ARENA_ARRAY(env->scratch, Resource *, module->globals.count),
        .cache = {.module = module},
    };
    collect_resources(&assignment);
    layout_find_uses(&assignment);
    return assignment;
}

const ProgramLayout *layout_stage(const IrModule *module, const ProgramLayout *whole)
{
    Env *env = module->env;
    ArenaMark mark = arena_mark(env->scratch);
    Assignment assignment = layout_survey(module);
    layout_link_interfaces(&assignment);
    for (uint32_t i = 0; i < assignment.resources.count; i++)
        lay_out_contents(&assignment, &assignment.resources.items[i]);
    assign_slots(&assignment);
    arena_release(env->scratch, mark);

    ProgramLayout *program = ARENA_NEW(env->arena, ProgramLayout);
    *program = (ProgramLayout){module, assignment.bindings, module->globals.count, NULL};
    if (target_has(env->options, TARGET_IS_OPENGL))
        layout_opengl(program, whole);
    else if (target_has(env->options, TARGET_IS_WEBGPU) && !env->options->bindings)
        layout_webgpu(program);
    else if (target_has(env->options, TARGET_IS_METAL))
        layout_metal(program, whole);
    return program;
}

const ProgramLayout *layout_program(const IrModule *module)
{
    return layout_stage(module, NULL);
}
