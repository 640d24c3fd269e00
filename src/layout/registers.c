// fxc's assignment of b, s, t and u registers, for models 2 to 5.1.
//
// A register in the source is reserved whether the resource is used or not. The other resources
// that are used take the lowest registers that are left.
#include <string.h>

#include "layout/assign.h"
#include "layout/slot_set.h"
#include "layout/sort.h"

enum {
    CONSTANT_BUFFER_REGISTERS = 14,
    SAMPLER_REGISTERS = 16,
    TEXTURE_REGISTERS = 128,
    UAV_REGISTERS = 64,
    MODEL_4_UAV_REGISTERS = 1,
};

// The resources of one class that one variable holds. A struct's stay together.
typedef struct Group {
    uint32_t first; // In the allocator's `members`.
    uint32_t member_count;
    uint32_t size;      // In registers; zero for no bound.
    uint32_t used_size; // Up to the last register that is used.
} Group;

typedef struct Allocator {
    Assignment *assignment;
    uint32_t model;
    char register_class;
    uint32_t lowest; // The first register that may be given.
    VEC(Resource *) members;
    VEC(Group) groups;
    SlotSet taken;
    SlotSet used;
} Allocator;

static bool is_companion(const Resource *resource)
{
    return resource->global->binding.role == IR_ROLE_COMPANION_TEXTURE;
}

static bool share_a_variable(const Allocator *allocator, const Resource *a, const Resource *b)
{
    if (is_companion(a) || is_companion(b) || resource_has_register(allocator->assignment, a) ||
        resource_has_register(allocator->assignment, b))
        return false;
    const char *a_name = resource_name(allocator->assignment, a);
    const char *b_name = resource_name(allocator->assignment, b);
    size_t length = strcspn(a_name, ".[");
    return a_name[length] != '\0' && strncmp(a_name, b_name, length + 1) == 0;
}

static void add_resource(Allocator *allocator, Resource *resource)
{
    Arena *scratch = allocator->assignment->env->scratch;
    const Binding *binding = resource->binding;
    if (allocator->members.count == 0 || binding->count == 0 ||
        VEC_LAST(&allocator->groups).size == 0 ||
        !share_a_variable(allocator, VEC_LAST(&allocator->members), resource))
        VEC_PUSH(scratch, &allocator->groups, (Group){.first = allocator->members.count});
    VEC_PUSH(scratch, &allocator->members, resource);
    Group *group = &VEC_LAST(&allocator->groups);
    if (binding->is_used)
        group->used_size = group->size + max_u32(binding->used_count, 1);
    group->size += binding->count;
    group->member_count++;
}

static Resource *leader_of(const Allocator *allocator, const Group *group)
{
    return allocator->members.items[group->first];
}

static Slot requested_slot(const Allocator *allocator, const Resource *resource)
{
    const IrBindingRequest *request = &resource->global->binding;
    Slot slot = {.number = request->register_number.value};
    if (allocator->model >= MODEL(5, 1))
        slot.space = request->space.is_given ? request->space.value
                                             : allocator->assignment->options->default_space;
    return slot;
}

// From model 5.1 on, an array is declared as one range.
static uint32_t live_size(const Allocator *allocator, const Resource *resource)
{
    return allocator->model >= MODEL(5, 1) ? resource->binding->count
                                           : max_u32(resource->binding->used_count, 1);
}

static uint32_t register_limit(const Allocator *allocator)
{
    if (allocator->model >= MODEL(5, 1))
        return UINT32_MAX;
    switch (allocator->register_class) {
    case 'b':
        return CONSTANT_BUFFER_REGISTERS;
    case 's':
        return SAMPLER_REGISTERS;
    case 't':
        return TEXTURE_REGISTERS;
    default:
        return allocator->model < MODEL(5, 0) ? MODEL_4_UAV_REGISTERS : UAV_REGISTERS;
    }
}

static void report_overlap(const Allocator *allocator, const Resource *resource, Slot slot)
{
    Env *env = allocator->assignment->env;
    for (uint32_t i = 0; i < allocator->members.count; i++) {
        const Resource *other = allocator->members.items[i];
        if (!other->binding->is_bound ||
            !slots_overlap(slot, live_size(allocator, resource), other->binding->slot,
                           live_size(allocator, other)))
            continue;
        const char *other_name = resource_name(allocator->assignment, other);
        diag_error(env, resource->global->loc, DIAG_BINDING, "'%s' at %c%u overlaps '%s'",
                   resource_name(allocator->assignment, resource), allocator->register_class,
                   slot.number, other_name);
        diag_note(env, other->global->loc, "'%s' is declared here", other_name);
        return;
    }
}

static void bind(Allocator *allocator, Resource *resource, Slot slot)
{
    Env *env = allocator->assignment->env;
    const char *name = resource_name(allocator->assignment, resource);
    uint32_t size = live_size(allocator, resource);
    uint32_t limit = register_limit(allocator);
    char letter = allocator->register_class;
    if (!slot_set_is_free(&allocator->used, slot, size))
        report_overlap(allocator, resource, slot);
    else if ((uint64_t)slot.number + size > limit)
        diag_error(env, resource->global->loc, DIAG_BINDING,
                   "'%s' does not fit: the last register of its kind is %c%u", name, letter,
                   limit - 1);
    else if (slot.number < allocator->lowest)
        diag_error(env, resource->global->loc, DIAG_BINDING,
                   "'%s' must be at u%u or above, since render targets take the registers below",
                   name, allocator->lowest);
    if (resource->varying_handle && allocator->model < MODEL(5, 1))
        diag_error(env, resource->varying_handle->loc, DIAG_RESOURCE,
                   "the index into '%s' must be constant before shader model 5.1", name);
    slot_set_take(env->scratch, &allocator->used, slot, size);
    resource->binding->is_bound = true;
    resource->binding->slot = slot;
}

static void bind_group(Allocator *allocator, const Group *group, Slot slot)
{
    for (uint32_t i = 0; i < group->member_count; i++) {
        Resource *resource = allocator->members.items[group->first + i];
        if (resource->binding->is_used)
            bind(allocator, resource, slot);
        slot.number += resource->binding->count;
    }
}

// Direct3D 9 has one register for a sampler and its texture. Later models keep them side by side
// only where the source names the sampler's register.
static const Resource *leading_sampler(const Allocator *allocator, const Resource *texture)
{
    const Resource *sampler = texture->sampler;
    if (!sampler || !sampler->binding->is_bound)
        return NULL;
    if (allocator->model >= MODEL(4, 0) &&
        !(is_companion(texture) && sampler->global->binding.register_number.is_given))
        return NULL;
    bool is_free =
        slot_set_is_free(&allocator->used, sampler->binding->slot, live_size(allocator, texture));
    return is_free ? sampler : NULL;
}

static bool bind_if_fixed(Allocator *allocator, const Group *group)
{
    Env *env = allocator->assignment->env;
    const Resource *leader = leader_of(allocator, group);
    const IrBindingRequest *request = &leader->global->binding;
    if (!is_companion(leader) && resource_has_register(allocator->assignment, leader)) {
        Slot slot = requested_slot(allocator, leader);
        slot_set_take(env->scratch, &allocator->taken, slot, group->size);
        bind_group(allocator, group, slot);
        return true;
    }
    if (!is_companion(leader) && request->register_number.is_given && leader->binding->is_used)
        diag_error(env, leader->global->loc, DIAG_BINDING, "'%s' needs a '%c' register, not '%c'",
                   resource_name(allocator->assignment, leader), allocator->register_class,
                   request->register_class);
    return false;
}

static bool bind_beside_sampler(Allocator *allocator, const Group *group)
{
    const Resource *sampler = leading_sampler(allocator, leader_of(allocator, group));
    if (!sampler || group->member_count > 1)
        return false;
    slot_set_take(allocator->assignment->env->scratch, &allocator->taken, sampler->binding->slot,
                  group->used_size);
    bind_group(allocator, group, sampler->binding->slot);
    return true;
}

// Lower keys choose first. Equal ones go in order of declaration.
static uint64_t order_of(const Allocator *allocator, const Group *group)
{
    IrResourceRole role = leader_of(allocator, group)->global->binding.role;
    if (role == IR_ROLE_LOOSE_UNIFORMS || role == IR_ROLE_UNIFORM_PARAMETERS)
        return role == IR_ROLE_UNIFORM_PARAMETERS;
    if (role == IR_ROLE_COMPANION_TEXTURE)
        return UINT32_MAX - group->size;
    if (allocator->register_class == 's' && allocator->model < MODEL(5, 1))
        return UINT32_MAX - group->used_size;
    return (uint64_t)UINT32_MAX + (group->size == 0);
}

static void bind_automatically(Allocator *allocator, const Group *group)
{
    Env *env = allocator->assignment->env;
    const Resource *leader = leader_of(allocator, group);
    bool takes_only_used = allocator->model < MODEL(5, 1) &&
                           (allocator->register_class == 's' || is_companion(leader));
    Slot slot = {allocator->lowest, requested_slot(allocator, leader).space};
    if (slot_set_take_next(env->scratch, &allocator->taken, &slot,
                           takes_only_used ? group->used_size : group->size))
        bind_group(allocator, group, slot);
    else
        diag_error(env, leader->global->loc, DIAG_BINDING,
                   "no '%c' register is left for '%s' in space %u", allocator->register_class,
                   resource_name(allocator->assignment, leader), slot.space);
}

static void number_ranges(const Allocator *allocator)
{
    SortItems order = {0};
    for (uint32_t i = 0; i < allocator->members.count; i++) {
        const Binding *binding = allocator->members.items[i]->binding;
        if (binding->is_bound)
            VEC_PUSH(allocator->assignment->env->scratch, &order,
                     (SortItem){map_pair_key(binding->slot.space, binding->slot.number), i});
    }
    sort_items(&order);
    for (uint32_t i = 0; i < order.count; i++)
        allocator->members.items[order.items[i].index]->binding->range_id = i;
}

static uint32_t count_render_targets(const IrModule *module)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        for (uint32_t j = 0; entry->stage == STAGE_PIXEL && j < entry->outputs.count; j++) {
            const IrGlobal *output = ir_global(module, entry->outputs.items[j]);
            if (output->varying.system_value == IR_SV_TARGET)
                count = max_u32(count, output->varying.semantic_index +
                                           ir_flat_length(module, output->type));
        }
    }
    return count;
}

static void assign_class(Assignment *assignment, char register_class)
{
    Allocator allocator = {.assignment = assignment,
                           .model = assignment->options->profile.model,
                           .register_class = register_class};
    if (register_class == 'u' && allocator.model < MODEL(5, 1))
        allocator.lowest = count_render_targets(assignment->module);
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        Resource *resource = &assignment->resources.items[i];
        if (resource->binding->register_class == register_class && !resource_is_heap(resource) &&
            (resource_takes_slot(resource) || !target_has(assignment->options, TARGET_IS_VULKAN)))
            add_resource(&allocator, resource);
    }

    SortItems order = {0};
    for (uint32_t i = 0; i < allocator.groups.count; i++) {
        const Group *group = &allocator.groups.items[i];
        if (!bind_if_fixed(&allocator, group) && group->used_size > 0)
            VEC_PUSH(assignment->env->scratch, &order, (SortItem){order_of(&allocator, group), i});
    }
    sort_items(&order);
    uint32_t left = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        if (!bind_beside_sampler(&allocator, &allocator.groups.items[order.items[i].index]))
            order.items[left++] = order.items[i];
    }
    for (uint32_t i = 0; i < left; i++)
        bind_automatically(&allocator, &allocator.groups.items[order.items[i].index]);
    number_ranges(&allocator);
}

void layout_assign_registers(Assignment *assignment)
{
    // Samplers come before the textures that follow them.
    for (const char *register_class = "bstu"; *register_class; register_class++)
        assign_class(assignment, *register_class);
}
