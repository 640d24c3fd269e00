// The assignment of b, s, t and u registers: fxc's, or in DXIL DXC's.
//
// Before model 5.1 a register in the source is reserved whether the resource is used or not. The
// other resources that are used take the lowest registers that are left.
#include <string.h>

#include "layout/assign.h"
#include "layout/slot_set.h"
#include "layout/sort.h"
#include "layout/varying.h"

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

static bool is_comparing(const Resource *resource)
{
    return resource->type->flags & IR_RESOURCE_COMPARISON;
}

static bool is_as_dxc(const Allocator *allocator)
{
    return ir_mirrors_dxc(allocator->assignment->module);
}

static bool share_a_variable(const Allocator *allocator, const Resource *a, const Resource *b)
{
    if (is_as_dxc(allocator))
        return false;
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
        is_comparing(VEC_LAST(&allocator->members)) != is_comparing(resource) ||
        !share_a_variable(allocator, VEC_LAST(&allocator->members), resource))
        VEC_PUSH(scratch, &allocator->groups, (Group){.first = allocator->members.count});
    VEC_PUSH(scratch, &allocator->members, resource);
    Group *group = &VEC_LAST(&allocator->groups);
    if (binding->is_used)
        group->used_size = group->size + max_u32(binding->used_count, 1);
    group->size += binding->count;
    group->member_count++;
}

static bool needs_register(const Allocator *allocator, const Resource *resource)
{
    return resource->binding->register_class == allocator->register_class &&
           !ir_is_heap(resource->global) && !ir_is_for_linkage(resource->global) &&
           (ir_takes_slot(resource->global) ||
            !target_has(allocator->assignment->options, TARGET_IS_VULKAN));
}

// A struct's comparison samplers form a group of their own, after that of its other samplers.
static void form_groups(Allocator *allocator)
{
    Assignment *assignment = allocator->assignment;
    VEC(Resource *) wanted = {0};
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        if (needs_register(allocator, &assignment->resources.items[i]))
            VEC_PUSH(assignment->env->scratch, &wanted, &assignment->resources.items[i]);
    }
    for (uint32_t first = 0, end; first < wanted.count; first = end) {
        end = first + 1;
        while (end < wanted.count &&
               share_a_variable(allocator, wanted.items[first], wanted.items[end]))
            end++;
        for (uint32_t i = first; i < end; i++) {
            if (!is_comparing(wanted.items[i]))
                add_resource(allocator, wanted.items[i]);
        }
        for (uint32_t i = first; i < end; i++) {
            if (is_comparing(wanted.items[i]))
                add_resource(allocator, wanted.items[i]);
        }
    }
}

static Resource *leader_of(const Allocator *allocator, const Group *group)
{
    return allocator->members.items[group->first];
}

// A library leaves what has no register to the host, unless it is told which space to fill.
static bool leaves_unbound(const Allocator *allocator)
{
    return is_as_dxc(allocator) && allocator->assignment->module->profile.stage == STAGE_LIBRARY &&
           !allocator->assignment->options->has_default_space;
}

static uint32_t space_of(const Allocator *allocator, const Resource *resource)
{
    const IrBindingRequest *request = &resource->global->binding;
    if (allocator->model < MODEL(5, 1))
        return 0;
    if (request->space.is_given)
        return request->space.value;
    if (is_as_dxc(allocator) && (request->register_number.is_given || request->holder ||
                                 request->role == IR_ROLE_LOOSE_UNIFORMS))
        return 0;
    return leaves_unbound(allocator) ? LAYOUT_UNBOUND
                                     : allocator->assignment->options->default_space;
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

// Before model 5.1 the elements of an array that are not used may lie over other resources.
static bool takes_element(const Allocator *allocator, const Binding *binding, uint32_t element)
{
    return allocator->model >= MODEL(5, 1) || !binding->used_elements ||
           (element < min_u32(binding->count, LAYOUT_TRACKED_ELEMENTS) &&
            binding->used_elements[element]);
}

static void report_overlap(const Allocator *allocator, const Resource *resource, Slot slot,
                           uint32_t size)
{
    Env *env = allocator->assignment->env;
    for (uint32_t i = 0; i < allocator->members.count; i++) {
        const Resource *other = allocator->members.items[i];
        const Binding *binding = other->binding;
        if (!binding->is_bound ||
            !slots_overlap(slot, size, binding->slot, live_size(allocator, other)) ||
            !takes_element(allocator, binding, slot.number - binding->slot.number))
            continue;
        const char *other_name = resource_name(allocator->assignment, other);
        diag_error(env, resource->global->loc, DIAG_BINDING, "'%s' at %c%u overlaps '%s'",
                   resource_name(allocator->assignment, resource), allocator->register_class,
                   slot.number, other_name);
        diag_note(env, other->global->loc, "'%s' is declared here", other_name);
        return;
    }
}

// Returns false after reporting that the resource cannot have these registers.
static bool take_registers(Allocator *allocator, const Resource *resource, Slot slot, uint32_t size)
{
    Env *env = allocator->assignment->env;
    if (!slot_set_is_free(&allocator->used, slot, size)) {
        report_overlap(allocator, resource, slot, size);
        return false;
    }
    if (slot.number < allocator->lowest) {
        diag_error(env, resource->global->loc, DIAG_BINDING,
                   "'%s' must be at u%u or above, since render targets take the registers below",
                   resource_name(allocator->assignment, resource), allocator->lowest);
        return false;
    }
    slot_set_take(env->scratch, &allocator->used, slot, size);
    return true;
}

// Returns false after reporting that the registers would pass the last of their class.
static bool check_fit(const Allocator *allocator, const Resource *resource, Slot slot,
                      uint32_t size)
{
    uint32_t limit = register_limit(allocator);
    if ((uint64_t)slot.number + size <= limit)
        return true;
    diag_error(allocator->assignment->env, resource->global->loc, DIAG_BINDING,
               "'%s' does not fit: the last register of its kind is %c%u",
               resource_name(allocator->assignment, resource), allocator->register_class,
               limit - 1);
    return false;
}

static void check_indices(const Allocator *allocator, const Resource *resource)
{
    Env *env = allocator->assignment->env;
    const char *name = resource_name(allocator->assignment, resource);
    if (allocator->model >= MODEL(5, 1))
        return;
    if (resource->varying_handle)
        diag_error(env, resource->varying_handle->loc, DIAG_RESOURCE,
                   "the index into '%s' must be constant before shader model 5.1", name);
    if (resource->stray_handle)
        diag_error(env, resource->stray_handle->loc, DIAG_INDEX_RANGE,
                   "the index into '%s' is past its %u elements", name, resource->binding->count);
}

static void bind(Allocator *allocator, Resource *resource, Slot slot)
{
    Binding *binding = resource->binding;
    uint32_t size = live_size(allocator, resource);
    uint32_t step = allocator->model >= MODEL(5, 1) ? size : 1;
    bool is_valid = check_fit(allocator, resource, slot, size);
    uint32_t element = 0;
    do {
        if (is_valid && takes_element(allocator, binding, element))
            is_valid = take_registers(allocator, resource,
                                      (Slot){slot.number + element, slot.space}, step);
        element += step;
    } while (is_valid && element < size);
    check_indices(allocator, resource);
    binding->is_bound = true;
    binding->slot = slot;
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

// Direct3D 9 has one register for a sampler and its texture.
static const Resource *leading_sampler(const Allocator *allocator, const Resource *texture)
{
    const Resource *sampler = texture->sampler;
    if (allocator->model >= MODEL(4, 0) || !sampler || !sampler->binding->is_bound)
        return NULL;
    bool is_free =
        slot_set_is_free(&allocator->used, sampler->binding->slot, live_size(allocator, texture));
    return is_free ? sampler : NULL;
}

// A library cannot tell which resources the shaders that are linked with it will use.
static bool reserves_unused_registers(const Allocator *allocator)
{
    const Options *options = allocator->assignment->options;
    return allocator->model < MODEL(5, 1) || options->legacy_resource_reservation ||
           (allocator->assignment->module->profile.stage == STAGE_LIBRARY && !is_as_dxc(allocator));
}

static IrOptional register_of(const Allocator *allocator, const Resource *resource)
{
    const IrBindingRequest *request = &resource->global->binding;
    if (is_companion(resource) && allocator->model >= MODEL(4, 0))
        return ir_global(allocator->assignment->module, request->sampler)->binding.texture_register;
    return !is_companion(resource) && resource_has_register(allocator->assignment, resource)
               ? (IrOptional){true, request->register_number.value - resource->skipped_registers}
               : (IrOptional){0};
}

static bool bind_if_fixed(Allocator *allocator, const Group *group)
{
    Env *env = allocator->assignment->env;
    const Resource *leader = leader_of(allocator, group);
    const IrBindingRequest *request = &leader->global->binding;
    IrOptional number = register_of(allocator, leader);
    if (number.is_given) {
        Slot slot = {number.value, space_of(allocator, leader)};
        if (group->used_size > 0 || reserves_unused_registers(allocator))
            slot_set_take(env->scratch, &allocator->taken, slot, group->size);
        if (group->used_size == 0 && allocator->register_class == 'b')
            check_fit(allocator, leader, slot, 1);
        bind_group(allocator, group, slot);
        return true;
    }
    if (!is_companion(leader) && request->register_number.is_given && group->used_size > 0)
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

// The resources of a class choose their registers in this order.
typedef enum Rank {
    RANK_LOOSE_UNIFORMS,
    RANK_UNIFORM_PARAMETERS,
    RANK_COMPANION,
    RANK_EARLY_TBUFFER,
    RANK_PARTLY_PLACED, // Its variable has a register, but of another class.
    RANK_OTHER,
    // In model 5.1: arrays whose first element is not used, and then texture buffers.
    RANK_LATE_ARRAY,
    RANK_LATE_TBUFFER,
    RANK_UNBOUNDED,
} Rank;

static Rank rank_of(const Allocator *allocator, const Group *group)
{
    const Resource *leader = leader_of(allocator, group);
    switch (leader->global->binding.role) {
    case IR_ROLE_LOOSE_UNIFORMS:
        return RANK_LOOSE_UNIFORMS;
    case IR_ROLE_UNIFORM_PARAMETERS:
        return RANK_UNIFORM_PARAMETERS;
    case IR_ROLE_COMPANION_TEXTURE:
        return RANK_COMPANION;
    default:
        break;
    }
    // fxc gives up where an array without a bound comes too early. Other targets need not.
    if (group->size == 0 && !target_has(allocator->assignment->options, TARGET_HAS_FXC_REGISTERS))
        return RANK_UNBOUNDED;
    bool is_tbuffer = leader->type->kind == IR_RESOURCE_TEXTURE_BUFFER;
    if (allocator->model < MODEL(5, 1) && is_tbuffer)
        return RANK_EARLY_TBUFFER;
    if (allocator->model < MODEL(5, 1))
        return leader->global->binding.register_class ? RANK_PARTLY_PLACED : RANK_OTHER;
    if (allocator->model > MODEL(5, 1) || allocator->register_class == 'b' ||
        group->member_count > 1)
        return RANK_OTHER;
    return is_tbuffer                            ? RANK_LATE_TBUFFER
           : leader->binding->uses_first_element ? RANK_OTHER
                                                 : RANK_LATE_ARRAY;
}

// Lower keys choose first. Equal ones go in order of declaration, or companions of first use.
static uint64_t order_of(const Allocator *allocator, const Group *group)
{
    if (is_as_dxc(allocator))
        return leader_of(allocator, group)->binding->dxil_position;
    Rank rank = rank_of(allocator, group);
    uint32_t length = 0;
    if (rank == RANK_COMPANION)
        length = group->used_size;
    else if (allocator->register_class == 's' && allocator->model < MODEL(5, 1))
        length = allocator->model < MODEL(4, 0) ? group->used_size : group->size;
    return map_pair_key(rank, UINT32_MAX - length);
}

// fxc sorts the late groups with a sort that is not stable, which as a rule has this effect.
static void move_first_late_group_back(const Allocator *allocator, SortItems *order)
{
    for (uint32_t i = 0; i + 1 < order->count; i++) {
        SortItem *pair = &order->items[i];
        Rank first = rank_of(allocator, &allocator->groups.items[pair[0].index]);
        Rank second = rank_of(allocator, &allocator->groups.items[pair[1].index]);
        if (first >= RANK_LATE_ARRAY && second <= RANK_LATE_TBUFFER) {
            SortItem moved = pair[0];
            pair[0] = pair[1];
            pair[1] = moved;
        }
    }
}

static void bind_automatically(Allocator *allocator, const Group *group)
{
    Env *env = allocator->assignment->env;
    const Resource *leader = leader_of(allocator, group);
    bool takes_only_used = allocator->model < MODEL(5, 1) &&
                           (allocator->register_class == 's' || is_companion(leader));
    Slot slot = {allocator->lowest, space_of(allocator, leader)};
    uint32_t size = takes_only_used ? group->used_size : group->size;
    if (leaves_unbound(allocator)) {
        leader->binding->slot = (Slot){LAYOUT_UNBOUND, slot.space};
    } else if (slot_set_take_next(env->scratch, &allocator->taken, &slot, size)) {
        if (check_fit(allocator, leader, slot, size))
            bind_group(allocator, group, slot);
    } else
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

uint32_t layout_count_render_targets(const IrModule *module)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        for (uint32_t j = 0; entry->stage == STAGE_PIXEL && j < entry->outputs.count; j++) {
            const IrGlobal *output = ir_global(module, entry->outputs.items[j]);
            if (output->varying.system_value == IR_SV_TARGET)
                count = max_u32(count, output->varying.semantic_index +
                                           varying_shape(module, output).count);
        }
    }
    return count;
}

// DXC counts a struct's registers only over the types of resources that the shader uses.
static void skip_unused_types(const Allocator *allocator)
{
    const Assignment *assignment = allocator->assignment;
    Map used_types = {0};
    for (uint32_t i = 0; i < allocator->members.count; i++) {
        const Resource *resource = allocator->members.items[i];
        IrType type = ir_innermost_element(assignment->module, resource->global->type);
        if (resource->binding->is_used)
            map_put(assignment->env->scratch, &used_types, type, true);
    }
    for (uint32_t i = 1; i < allocator->members.count; i++) {
        const Resource *before = allocator->members.items[i - 1];
        Resource *resource = allocator->members.items[i];
        uint64_t holder = resource->global->binding.holder;
        if (holder && holder == before->global->binding.holder)
            resource->skipped_registers =
                before->skipped_registers + !map_get(&used_types, before->global->type);
    }
}

static void assign_class(Assignment *assignment, char register_class)
{
    Allocator allocator = {.assignment = assignment,
                           .model = assignment->module->profile.model,
                           .register_class = register_class};
    if (register_class == 'u' && allocator.model < MODEL(5, 1))
        allocator.lowest = layout_count_render_targets(assignment->module);
    form_groups(&allocator);
    if (is_as_dxc(&allocator))
        skip_unused_types(&allocator);

    SortItems order = {0};
    for (uint32_t i = 0; i < allocator.groups.count; i++) {
        const Group *group = &allocator.groups.items[i];
        if (!bind_if_fixed(&allocator, group) && group->used_size > 0)
            VEC_PUSH(assignment->env->scratch, &order, (SortItem){order_of(&allocator, group), i});
    }
    sort_items(&order);
    if (!is_as_dxc(&allocator))
        move_first_late_group_back(&allocator, &order);
    uint32_t left = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        if (!bind_beside_sampler(&allocator, &allocator.groups.items[order.items[i].index]))
            order.items[left++] = order.items[i];
    }
    for (uint32_t i = 0; i < left; i++)
        bind_automatically(&allocator, &allocator.groups.items[order.items[i].index]);
    number_ranges(&allocator);
}

// The loose uniforms are first and texture buffers last. Before those come the resources in structs
// and blocks: each variable's in order of first use.
static void order_as_dxc(const Assignment *assignment)
{
    Arena *scratch = assignment->env->scratch;
    Resource *resources = assignment->resources.items;
    SortItems uses = {0};
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        uint32_t use = resources[i].global->binding.holder ? resources[i].first_use : 0;
        VEC_PUSH(scratch, &uses, (SortItem){use, i});
    }
    sort_items(&uses);
    SortItems order = {0};
    for (uint32_t i = 0; i < uses.count; i++) {
        const Resource *resource = &resources[uses.items[i].index];
        uint64_t key = resource->global->binding.holder + 1;
        if (resource->global->binding.role == IR_ROLE_LOOSE_UNIFORMS)
            key = 0;
        else if (resource->type->kind == IR_RESOURCE_TEXTURE_BUFFER)
            key = UINT64_MAX;
        VEC_PUSH(scratch, &order, (SortItem){key, i});
    }
    sort_items(&order);
    for (uint32_t i = 0; i < order.count; i++)
        resources[uses.items[order.items[i].index].index].binding->dxil_position = i;
}

void layout_assign_registers(Assignment *assignment)
{
    if (target_has(assignment->options, TARGET_HAS_DXC_REGISTERS))
        order_as_dxc(assignment);
    // Samplers come before the textures that follow them.
    for (const char *register_class = "bstu"; *register_class; register_class++)
        assign_class(assignment, *register_class);
}
