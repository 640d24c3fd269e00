// Finds what the optimised code uses, since Direct3D gives registers only to that.
#include "ir/constant.h"
#include "layout/assign.h"

static void use_elements(const IrModule *module, Resource *resource, const IrInst *handle)
{
    IrRef index = handle->args[1];
    if (ir_is_inst(index) && !resource->varying_handle)
        resource->varying_handle = handle;
    Binding *binding = resource->binding;
    uint32_t first = 0;
    uint32_t end = max_u32(binding->count, 1);
    if (ir_is_constant(index) && ir_const_bits(module, index, 0) < end) {
        first = (uint32_t)ir_const_bits(module, index, 0);
        end = first + 1;
    } else if (ir_is_constant(index) && binding->count > 0 && !resource->stray_handle) {
        resource->stray_handle = handle;
    }
    binding->uses_first_element |= !ir_is_constant(index) || ir_const_bits(module, index, 0) == 0;
    binding->used_count = max_u32(binding->used_count, end);
    for (uint32_t i = first; resource->used_elements && i < min_u32(end, LAYOUT_TRACKED_ELEMENTS);
         i++)
        resource->used_elements[i] = true;
}

// `user` has the pointer to a whole buffer as an operand.
static void use_members(const IrModule *module, Resource *buffer, const IrInst *user)
{
    uint32_t count = ir_part_count(module, buffer->type->element);
    if (user->op == OP_ACCESS && ir_is_constant(user->args[1])) {
        uint64_t member = ir_const_bits(module, user->args[1], 0);
        if (member < count)
            buffer->used_members[member] = true;
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        buffer->used_members[i] = true;
}

static Resource *resource_behind(const Assignment *assignment, const IrFunction *fn, IrRef value)
{
    return value ? assignment_resource(assignment, ir_root_global(fn, value)) : NULL;
}

static void find_uses_in(Assignment *assignment, const IrFunction *fn)
{
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        Resource *resource;
        switch (inst->op) {
        case OP_HANDLE:
            resource = assignment_resource(assignment, inst->args[0]);
            if (resource && !resource->first_use)
                resource->first_use = ++assignment->use_count;
            if (resource)
                use_elements(fn->module, resource, inst);
            break;
        case OP_ACCESS:
        case OP_LOAD:
            if (ir_inst(fn, inst->args[0])->op != OP_BUFFER_POINTER)
                break;
            resource = resource_behind(assignment, fn, inst->args[0]);
            if (resource && resource->used_members)
                use_members(fn->module, resource, inst);
            break;
        case OP_FLOW_CONSTANT:
            resource = resource_behind(assignment, fn, inst->args[0]);
            if (resource && resource->used_members)
                resource->used_members[ir_ref_index(inst->args[1])] = true;
            break;
        case OP_COUNTER_INCREMENT:
        case OP_COUNTER_DECREMENT:
            resource = resource_behind(assignment, fn, inst->args[0]);
            if (resource && !resource->binding->has_counter) {
                resource->binding->has_counter = true;
                VEC_PUSH(assignment->env->scratch, &assignment->counted, resource);
            }
            break;
        case OP_SAMPLE:
        case OP_SAMPLE_LEVEL:
        case OP_GATHER:
            resource = resource_behind(assignment, fn, inst->args[IR_SLOT_TEXTURE]);
            if (resource && !resource->sampler)
                resource->sampler = resource_behind(assignment, fn, inst->args[IR_SLOT_SAMPLER]);
            break;
        default:
            break;
        }
    }
}

void layout_find_uses(Assignment *assignment)
{
    const IrModule *module = assignment->module;
    bool *used = ARENA_ARRAY(assignment->env->scratch, bool, module->globals.count);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        ir_mark_used_globals(entry, used);
        find_uses_in(assignment, entry->function);
        if (entry->patch_function)
            find_uses_in(assignment, entry->patch_function);
    }
    for (uint32_t i = 0; i < module->globals.count; i++)
        assignment->bindings[i].is_used = used[i];
}
