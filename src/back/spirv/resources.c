// Declares the variables of resources, and finds the descriptor behind a handle.
#include "back/spirv/emitter.h"
#include "lower/words.h"

bool spirv_is_combined(const SpirvEmitter *e, IrRef texture_global)
{
    const IrGlobal *global = ir_global(e->module, texture_global);
    const IrResourceType *type = layout_resource_at(e->module, texture_global);
    if (type->kind != IR_RESOURCE_TEXTURE)
        return type->kind == IR_RESOURCE_COMBINED_TEXTURE;
    return target_is_joined_companion(e->env, global) ||
           ((global->binding.is_combined || e->options->combines_textures) &&
            type->dimension <= IR_DIMENSION_CUBE && !(type->flags & IR_RESOURCE_WRITABLE));
}

// The global whose name and binding a variable takes.
static IrRef owner_of(const SpirvEmitter *e, IrRef ref)
{
    const IrGlobal *global = ir_global(e->module, ref);
    return target_is_joined_companion(e->env, global) ? global->binding.sampler : ref;
}

static Slot slot_of(const SpirvEmitter *e, IrRef global)
{
    return layout_binding(e->layout, owner_of(e, global))->slot;
}

bool spirv_are_one_descriptor(const SpirvEmitter *e, IrRef texture, IrRef sampler)
{
    const IrRef *first = ir_inst(e->fn, texture)->args;
    const IrRef *second = ir_inst(e->fn, sampler)->args;
    if (e->options->combines_textures)
        return true;
    Slot first_slot = slot_of(e, first[0]);
    Slot second_slot = slot_of(e, second[0]);
    if (first_slot.number != second_slot.number || first_slot.space != second_slot.space)
        return false;
    if (ir_global(e->module, second[0])->binding.is_combined && !spirv_is_combined(e, first[0]))
        diag_error(e->env, e->out.loc, DIAG_BINDING,
                   "'%s' shares its binding with a combined sampler, so it needs "
                   "'vk::combinedImageSampler' too",
                   atom_text(e->env, ir_global(e->module, first[0])->name));
    return spirv_is_combined(e, first[0]) && first[1] == second[1];
}

static SpvStorageClass storage_of(const SpirvEmitter *e, IrRef global)
{
    const IrResourceType *type = layout_resource_at(e->module, global);
    if (!ir_is_buffer(type)) // UniformConstant, which is zero, unless the source chooses.
        return (SpvStorageClass)ir_global(e->module, global)->storage_class;
    if (ir_global(e->module, global)->binding.role == IR_ROLE_GROUP_BLOCK)
        return SpvStorageClassWorkgroup;
    if (type->kind != IR_RESOURCE_CONSTANT_BUFFER)
        return e->out.version >= SPIRV_VERSION(1, 3) ? SpvStorageClassStorageBuffer
                                                     : SpvStorageClassUniform;
    switch (ir_global(e->module, global)->binding.role) {
    case IR_ROLE_PUSH_CONSTANTS:
        return SpvStorageClassPushConstant;
    case IR_ROLE_SHADER_RECORD:
        return SpvStorageClassShaderRecordBufferKHR;
    default:
        return SpvStorageClassUniform;
    }
}

static SpvId descriptor_type(SpirvEmitter *e, IrRef global, SpirvView view)
{
    const IrResourceType *type = layout_resource_at(e->module, global);
    if (ir_is_texture(type))
        return spirv_is_combined(e, global) ? spirv_sampled_image_type(e, global)
                                            : spirv_image_type(e, global);
    if (type->kind == IR_RESOURCE_SAMPLER)
        return spirv_intern(&e->out, SpvOpTypeSampler, 0, NULL, 0);
    if (type->kind != IR_RESOURCE_ACCELERATION_STRUCTURE)
        return spirv_block_type(e, global, view, storage_of(e, global));
    if (e->entry->stage < STAGE_RAY_GENERATION)
        spirv_require(&e->out, SpvCapabilityRayQueryKHR);
    return spirv_intern(&e->out, SpvOpTypeAccelerationStructureKHR, 0, NULL, 0);
}

static bool is_array(const SpirvEmitter *e, IrRef global)
{
    return ir_type_kind(e->module, ir_global(e->module, global)->type) == IR_TYPE_ARRAY;
}

static bool is_taken_apart(const SpirvEmitter *e, IrRef global, SpirvView view)
{
    return e->options->flatten_resource_arrays && view != VIEW_COUNTER && is_array(e, global) &&
           layout_binding(e->layout, global)->count > 0;
}

// Views of one writable buffer overlap, which a driver must be told.
static void decorate_aliases(SpirvEmitter *e, IrRef global, SpirvView view, uint32_t element,
                             SpvId id)
{
    for (SpirvView other = VIEW_HALF_WORDS; other < VIEW_COUNT && view > VIEW_COUNTER; other++) {
        const SpirvVariable *alias =
            map_get_pointer(&e->variables, spirv_variable_key(global, other, element));
        if (alias && other != view) {
            spirv_decorate(&e->out, alias->id, SpvDecorationAliased);
            spirv_decorate(&e->out, id, SpvDecorationAliased);
        }
    }
}

SpvDecoration spirv_take_access(uint32_t *access)
{
    uint32_t lowest = *access & (0u - *access);
    *access -= lowest;
    switch (lowest) {
    case IR_ACCESS_VOLATILE:
        return SpvDecorationVolatile;
    case IR_ACCESS_RESTRICT:
        return SpvDecorationRestrict;
    case IR_ACCESS_NO_READS:
        return SpvDecorationNonReadable;
    default:
        return SpvDecorationNonWritable;
    }
}

static void decorate_resource(SpirvEmitter *e, IrRef ref, SpirvView view, uint32_t element,
                              SpvId id)
{
    SpirvWriter *w = &e->out;
    const IrGlobal *global = ir_global(e->module, ref);
    const IrResourceType *type = layout_resource_at(e->module, ref);
    const Binding *binding = layout_binding(e->layout, ref);
    const char *name = atom_text(e->env, ir_global(e->module, owner_of(e, ref))->name);
    if (view == VIEW_COUNTER)
        name = arena_format(e->arena, "counter.var.%s", name);
    else if (is_taken_apart(e, ref, view))
        name = arena_format(e->arena, "%s[%u]", name, element);
    spirv_name(w, id, name);
    if (view != VIEW_COUNTER)
        spirv_inline_decorations(e, id, global->spirv_decorations);

    if (ir_takes_slot(global)) {
        Slot slot = view == VIEW_COUNTER ? binding->counter_slot : slot_of(e, ref);
        spirv_decorate_with(w, id, SpvDecorationDescriptorSet, slot.space);
        spirv_decorate_with(w, id, SpvDecorationBinding, slot.number + element);
    }
    if (type->dimension == IR_DIMENSION_SUBPASS && global->binding.attachment_index.is_given)
        spirv_decorate_with(w, id, SpvDecorationInputAttachmentIndex,
                            global->binding.attachment_index.value + element);
    bool is_formal = e->module->meaning.has_formal_memory_model;
    if (!is_formal &&
        (global->binding.is_coherent || (type->flags & IR_RESOURCE_RASTERIZER_ORDERED)))
        spirv_decorate(w, id, SpvDecorationCoherent);
    uint32_t access = global->binding.access;
    for (access &= is_formal ? ~(uint32_t)IR_ACCESS_VOLATILE : access; access;)
        spirv_decorate(w, id, spirv_take_access(&access));
    if (global->binding.role == IR_ROLE_GROUP_BLOCK ||
        ((type->flags & IR_RESOURCE_WRITABLE) && e->env->options->resources_may_alias))
        spirv_decorate(w, id, SpvDecorationAliased);
    else if (type->flags & IR_RESOURCE_WRITABLE)
        decorate_aliases(e, ref, view, element, id);
    if (view != VIEW_COUNTER && e->options->reflect)
        spirv_reflect_resource(e, id, global);
}

static void check_push_constants(SpirvEmitter *e, IrRef ref)
{
    const IrGlobal *global = ir_global(e->module, ref);
    if (global->binding.role != IR_ROLE_PUSH_CONSTANTS || e->push_constants == ref)
        return;
    if (e->push_constants)
        diag_error(e->env, e->out.loc, DIAG_BINDING,
                   "an entry point can use only one block of push constants, not '%s' and '%s'",
                   atom_text(e->env, ir_global(e->module, e->push_constants)->name),
                   atom_text(e->env, global->name));
    e->push_constants = ref;
}

static const SpirvVariable *resource_variable(SpirvEmitter *e, IrRef global, SpirvView view,
                                              uint32_t element)
{
    check_push_constants(e, global);
    uint64_t key = spirv_variable_key(global, view, element);
    SpirvVariable *variable = spirv_find_variable(e, key);
    if (variable)
        return variable;

    // The decoration that names a counter needs it declared before its buffer.
    bool names_counter = view != VIEW_COUNTER && e->options->reflect &&
                         layout_binding(e->layout, global)->has_counter;
    SpvId counter = names_counter ? resource_variable(e, global, VIEW_COUNTER, 0)->id : 0;
    SpvId descriptor = descriptor_type(e, global, view);
    SpvId type = descriptor;
    if (is_array(e, global) && !is_taken_apart(e, global, view)) {
        uint32_t count = layout_binding(e->layout, global)->count;
        if (count == 0)
            spirv_require(&e->out, SpvCapabilityRuntimeDescriptorArray);
        IrRef length = ir_global(e->module, global)->length_constant;
        type = length ? spirv_specialized_array_type(e, descriptor, length)
                      : spirv_array_type(e, descriptor, count);
    }
    variable = spirv_add_variable(e, key, storage_of(e, global), type, 0);
    variable->type = descriptor;
    decorate_resource(e, global, view, element, variable->id);
    if (counter)
        spirv_reflect_counter(e, variable->id, counter);
    return variable;
}

SpirvView spirv_main_view(const SpirvEmitter *e, IrRef global)
{
    if (layout_resource_at(e->module, global)->kind == IR_RESOURCE_RAW_BUFFER)
        return VIEW_WORDS;
    if (!e->is_untyped[ir_ref_index(global)])
        return VIEW_TYPED;
    return is_uniform_buffer(e->module, global) ? VIEW_REGISTERS : VIEW_WORDS;
}

static void require_non_uniform(SpirvEmitter *e, const IrResourceType *type)
{
    bool is_writable = type->flags & IR_RESOURCE_WRITABLE;
    spirv_require(&e->out, SpvCapabilityShaderNonUniform);
    if (type->kind == IR_RESOURCE_ACCELERATION_STRUCTURE)
        return;
    SpvCapability capability;
    if (type->kind == IR_RESOURCE_CONSTANT_BUFFER)
        capability = SpvCapabilityUniformBufferArrayNonUniformIndexing;
    else if (ir_is_buffer(type))
        capability = SpvCapabilityStorageBufferArrayNonUniformIndexing;
    else if (type->dimension == IR_DIMENSION_SUBPASS)
        capability = SpvCapabilityInputAttachmentArrayNonUniformIndexing;
    else if (type->dimension == IR_DIMENSION_BUFFER)
        capability = is_writable ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                                 : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    else
        capability = is_writable ? SpvCapabilityStorageImageArrayNonUniformIndexing
                                 : SpvCapabilitySampledImageArrayNonUniformIndexing;
    spirv_require(&e->out, capability);
}

IrRef spirv_derived_from(SpirvEmitter *e, IrRef value, IrRef handle)
{
    const IrInst *inst = ir_inst(e->fn, handle);
    if ((inst->flags & IR_FLAG_NON_UNIFORM) && ir_is_inst(inst->args[1])) {
        require_non_uniform(e, layout_resource_at(e->module, inst->args[0]));
        spirv_decorate(&e->out, spirv_id(e, value), SpvDecorationNonUniform);
    }
    return value;
}

static uint32_t chosen_element(SpirvEmitter *e, IrRef global, IrRef index)
{
    if (!ir_is_constant(index)) {
        diag_error(e->env, e->out.loc, DIAG_RESOURCE,
                   "with -fspv-flatten-resource-arrays, an index of '%s' must be a constant",
                   atom_text(e->env, ir_global(e->module, global)->name));
        return 0;
    }
    uint64_t element = ir_const_bits(e->module, index, 0);
    return element < layout_binding(e->layout, global)->count ? (uint32_t)element : 0;
}

SpirvDescriptor spirv_descriptor(SpirvEmitter *e, IrRef handle, SpirvView view)
{
    const IrInst *inst = ir_resolved_handle(e->fn, handle);
    IrRef global = inst->args[0];
    IrRef index = inst->args[1];
    if (index == IR_NONE && is_array(e, global))
        index = spirv_u32(e, 0);
    if (view == VIEW_COUNTER && e->options->reflect)
        resource_variable(e, global, spirv_main_view(e, global), 0);
    if (is_taken_apart(e, global, view)) {
        uint32_t element = chosen_element(e, global, index);
        return (SpirvDescriptor){resource_variable(e, global, view, element), IR_NONE};
    }
    if (index != IR_NONE)
        index = spirv_derived_from(e, spirv_any_sign(e, index), handle);
    return (SpirvDescriptor){resource_variable(e, global, view, 0), index};
}

IrRef spirv_descriptor_pointer(SpirvEmitter *e, IrRef handle)
{
    SpirvView view = spirv_main_view(e, ir_inst(e->fn, handle)->args[0]);
    SpirvDescriptor descriptor = spirv_descriptor(e, handle, view);
    const SpirvVariable *variable = descriptor.variable;
    if (descriptor.index == IR_NONE)
        return ir_literal(variable->id);
    SpvId type = spirv_pointer_type(e, variable->storage, variable->type);
    IrRef pointer =
        spirv_op_of(e, SpvOpAccessChain, type, WORDS(ir_literal(variable->id), descriptor.index));
    // The part that a descriptor plays in image processing is read from its own pointer.
    const IrGlobal *global = ir_global(e->module, ir_inst(e->fn, handle)->args[0]);
    for (const IrSpirvForm *form = global->spirv_decorations; form; form = form->next) {
        if (form->code == SPV_DECORATION_WEIGHTS || form->code == SPV_DECORATION_MATCHED_TEXTURE ||
            form->code == SPV_DECORATION_MATCHED_SAMPLER)
            spirv_decorate(&e->out, spirv_id(e, pointer), (SpvDecoration)form->code);
    }
    return spirv_derived_from(e, pointer, handle);
}

IrRef spirv_load_handle(SpirvEmitter *e, IrRef handle)
{
    IrRef pointer = spirv_descriptor_pointer(e, handle);
    SpvId type = descriptor_type(e, ir_inst(e->fn, handle)->args[0], VIEW_TYPED);
    return spirv_derived_from(e, spirv_op_of(e, SpvOpLoad, type, &pointer, 1), handle);
}

// Samplers that are half of a combined descriptor have no variable of their own.
static bool *find_combined_samplers(SpirvEmitter *e)
{
    uint32_t count = e->layout->global_count;
    bool *is_combined = ARENA_ARRAY(e->arena, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const IrGlobal *global = e->module->globals.items[i];
        const IrResourceType *type = layout_resource_of(e->module, global);
        if (type && type->kind == IR_RESOURCE_SAMPLER &&
            (global->binding.is_combined || e->options->combines_textures))
            is_combined[i] = true;
        if (type && target_is_joined_companion(e->env, global))
            is_combined[ir_ref_index(global->binding.sampler)] = true;
    }
    return is_combined;
}

void spirv_declare_unused_resources(SpirvEmitter *e)
{
    const ProgramLayout *layout = e->layout;
    const bool *is_combined_sampler = find_combined_samplers(e);
    for (uint32_t i = 0; i < layout->global_count; i++) {
        IrRef global = ir_global_ref(i);
        const Binding *binding = &layout->bindings[i];
        if (!layout_resource_at(e->module, global) || !binding->is_bound || is_combined_sampler[i])
            continue;
        SpirvView view = spirv_main_view(e, global);
        uint32_t count = is_taken_apart(e, global, view) ? binding->count : 1;
        for (uint32_t element = 0; element < count; element++)
            resource_variable(e, global, view, element);
        if (binding->has_counter)
            resource_variable(e, global, VIEW_COUNTER, 0);
    }
}
