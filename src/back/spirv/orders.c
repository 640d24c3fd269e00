// Scopes, and what Vulkan's memory model asks of each access.
//
// Without that model a variable is decorated as coherent or volatile. With it, each load and store
// says so itself.
#include "back/spirv/emitter.h"

void spirv_choose_memory_model(SpirvEmitter *e)
{
    if (!e->module->meaning.has_formal_memory_model)
        return;
    spirv_require(&e->out, SpvCapabilityVulkanMemoryModel);
    e->out.memory_model = SpvMemoryModelVulkan;
    spirv_set_addressing(&e->out, SpvAddressingModelLogical);
}

IrRef spirv_scope(SpirvEmitter *e, IrReach reach)
{
    const IrMeaning *meaning = &e->module->meaning;
    if (reach == IR_REACH_UNSTATED)
        reach = meaning->has_formal_memory_model && !meaning->is_coherent_across_queues
                    ? IR_REACH_QUEUE_FAMILY
                    : IR_REACH_DEVICE;
    if (reach == IR_REACH_DEVICE && meaning->has_formal_memory_model)
        spirv_require(&e->out, SpvCapabilityVulkanMemoryModelDeviceScope);
    if (reach == IR_REACH_WAVE)
        spirv_require(&e->out, SpvCapabilityGroupNonUniform);
    return spirv_u32(e, reach);
}

SpirvSharing spirv_sharing_of(const SpirvEmitter *e, IrRef pointer_or_handle)
{
    IrRef ref = e->module->meaning.has_formal_memory_model
                    ? ir_root_global(e->fn, pointer_or_handle)
                    : IR_NONE;
    if (!ref)
        return (SpirvSharing){0};
    const IrGlobal *global = ir_global(e->module, ref);
    if (global->space == IR_SPACE_SHARED || global->binding.role == IR_ROLE_GROUP_BLOCK)
        return (SpirvSharing){.is_coherent = true, .reach = IR_REACH_GROUP};
    const IrResourceType *resource = layout_resource_of(e->module, global);
    return (SpirvSharing){
        .is_coherent = resource && (global->binding.is_coherent ||
                                    (resource->flags & IR_RESOURCE_RASTERIZER_ORDERED)),
        .is_volatile = resource && (global->binding.access & IR_ACCESS_VOLATILE),
    };
}

IrRef spirv_access(SpirvEmitter *e, IrType type, IrRef pointer, IrRef value, SpirvSharing sharing)
{
    IrRef operands[5] = {pointer, value};
    uint32_t count = value ? 2 : 1;
    uint32_t mask = (sharing.is_volatile ? SpvMemoryAccessVolatileMask : 0) |
                    (sharing.alignment ? SpvMemoryAccessAlignedMask : 0);
    if (sharing.is_coherent)
        mask |=
            SpvMemoryAccessNonPrivatePointerMask | (value ? SpvMemoryAccessMakePointerAvailableMask
                                                          : SpvMemoryAccessMakePointerVisibleMask);
    if (mask)
        operands[count++] = ir_literal(mask);
    if (sharing.alignment)
        operands[count++] = ir_literal(sharing.alignment);
    if (sharing.is_coherent)
        operands[count++] = spirv_scope(e, sharing.reach);
    if (!value)
        return spirv_op(e, SpvOpLoad, type, operands, count);
    spirv_do(e, SpvOpStore, operands, count);
    return IR_NONE;
}

void spirv_barrier(SpirvEmitter *e, uint32_t waiting, IrOrder order)
{
    uint32_t half = waiting & (IR_BARRIER_ARRIVES | IR_BARRIER_WAITS);
    IrRef operands[3] = {waiting ? spirv_scope(e, (IrReach)(waiting - half)) : IR_NONE};
    operands[1] = spirv_scope(e, order.reach);
    operands[2] = spirv_u32(e, order.flags);
    if (half) {
        spirv_require(&e->out, SpvCapabilitySplitBarrierINTEL);
        spirv_do(e,
                 half == IR_BARRIER_WAITS ? SpvOpControlBarrierWaitINTEL
                                          : SpvOpControlBarrierArriveINTEL,
                 operands, 3);
    } else if (waiting)
        spirv_do(e, SpvOpControlBarrier, operands, 3);
    else if (order.flags)
        spirv_do(e, SpvOpMemoryBarrier, operands + 1, 2);
}
