// Gives slots to the interfaces that the code uses, and keeps the instances that may stand there.
#include "layout/assign.h"
#include "layout/sort.h"

static void use_whole(Assignment *assignment, Resource *resource)
{
    Binding *binding = resource->binding;
    binding->is_used = true;
    binding->used_count = max_u32(binding->count, 1);
    binding->uses_first_element = true;
    if (!resource->first_use)
        resource->first_use = ++assignment->use_count;
    for (uint32_t i = 0;
         resource->used_elements && i < min_u32(binding->count, LAYOUT_TRACKED_ELEMENTS); i++)
        resource->used_elements[i] = true;
}

uint32_t layout_class_registers(const Binding *bindings, const IrClass *linked, char register_class)
{
    uint32_t count = 0;
    bool is_used = false;
    for (uint32_t i = 0; i < linked->member_count; i++) {
        const Binding *member = &bindings[linked->first_member + i];
        count += member->register_class == register_class;
        is_used |= member->register_class == register_class && member->is_used;
    }
    return is_used ? count : 0;
}

// As with fxc, one use keeps the numbers, the textures or the samplers of every instance.
static void use_instances(Assignment *assignment, const IrClass *linked)
{
    const Binding *bindings = assignment->bindings;
    bool uses_numbers = linked->numbers && bindings[ir_ref_index(linked->numbers)].is_used;
    bool uses_textures = layout_class_registers(bindings, linked, 't') > 0;
    bool uses_samplers = layout_class_registers(bindings, linked, 's') > 0;
    for (uint32_t i = 0; i < linked->instances.count; i++) {
        const IrInstance *instance = &linked->instances.items[i];
        if (uses_numbers) {
            Resource *buffer = assignment_resource(assignment, instance->buffer);
            use_whole(assignment, buffer);
            buffer->used_members[instance->member] = true;
        }
        for (uint32_t j = 0; j < instance->resource_count; j++) {
            Resource *resource = assignment->by_global[instance->first_resource + j];
            char register_class = resource->binding->register_class;
            if ((register_class == 't' && uses_textures) ||
                (register_class == 's' && uses_samplers))
                use_whole(assignment, resource);
        }
    }
}

void layout_link_interfaces(Assignment *assignment)
{
    Arena *scratch = assignment->env->scratch;
    SortItems order = {0};
    for (uint32_t i = 0; i < assignment->resources.count; i++) {
        const Resource *resource = &assignment->resources.items[i];
        if (resource->global->linked && resource->binding->is_used)
            VEC_PUSH(scratch, &order, (SortItem){resource->first_use, i});
    }
    sort_items(&order);
    Map seen = {0};
    uint32_t next_slot = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        const Resource *variable = &assignment->resources.items[order.items[i].index];
        variable->binding->slot.number = next_slot;
        if (variable->binding->count > LAYOUT_MAX_INTERFACE_SLOTS - next_slot)
            diag_fatal(assignment->env, variable->global->loc, DIAG_TARGET_LIMIT,
                       "a shader can use at most %d interfaces", LAYOUT_MAX_INTERFACE_SLOTS);
        next_slot += variable->binding->count;
        const IrInterface *interface = variable->global->linked;
        for (uint32_t j = 0; j < interface->classes.count; j++) {
            const IrClass *linked = interface->classes.items[j];
            if (!map_get(&seen, (uintptr_t)linked))
                use_instances(assignment, linked);
            map_put(scratch, &seen, (uintptr_t)linked, true);
        }
    }
}
