// Reflects a program's entry points, resources and specialisation constants.
#include "reflect/reflect.h"

#include "layout/signature.h"
#include "layout/varying.h"
#include "reflect/types.h"

_Static_assert((int)REFRACT_RESOURCE_ACCELERATION_STRUCTURE == IR_RESOURCE_ACCELERATION_STRUCTURE &&
                   (int)REFRACT_DIMENSION_SUBPASS == IR_DIMENSION_SUBPASS &&
                   (int)REFRACT_RESOURCE_CONSUME == IR_RESOURCE_CONSUME &&
                   (int)REFRACT_VARYING_SAMPLE == IR_INTERPOLATE_SAMPLE,
               "the public values start with those of the IR");

enum {
    SHARED_RESOURCE_FLAGS = REFRACT_RESOURCE_HAS_COUNTER - 1
};

static refract_resource_kind kind_of(const IrGlobal *global, const IrResourceType *type)
{
    if (global->binding.role == IR_ROLE_PUSH_CONSTANTS)
        return REFRACT_RESOURCE_PUSH_CONSTANTS;
    if (global->binding.role == IR_ROLE_SHADER_RECORD)
        return REFRACT_RESOURCE_SHADER_RECORD;
    return (refract_resource_kind)type->kind;
}

static uint32_t flags_of(const IrGlobal *global, const IrResourceType *type, const Binding *binding)
{
    IrResourceRole role = global->binding.role;
    bool is_heap = role == IR_ROLE_RESOURCE_HEAP || role == IR_ROLE_SAMPLER_HEAP;
    return (type->flags & SHARED_RESOURCE_FLAGS) |
           (binding->has_counter ? REFRACT_RESOURCE_HAS_COUNTER : 0) |
           (global->binding.is_coherent ? REFRACT_RESOURCE_COHERENT : 0) |
           (type->flags & IR_RESOURCE_FEEDBACK ? REFRACT_RESOURCE_FEEDBACK : 0) |
           (is_heap ? REFRACT_RESOURCE_HEAP : 0);
}

static void reflect_contents(Reflector *reflector, refract_resource *resource,
                             const IrGlobal *global, const Binding *binding)
{
    const Layout *layout = binding->layout;
    const IrMember declaration = {.type_name = global->element_type_name};
    if (!binding->used_members) {
        // A storage block is one struct, and a structured buffer an array.
        const Layout *element = layout->members ? layout : layout->element;
        resource->type = reflect_type(reflector, element, binding->rule, &declaration);
        resource->size = layout->members ? layout->size : layout->stride;
        return;
    }
    resource->type = reflect_type(reflector, layout, binding->rule, &declaration);
    resource->size = resource->kind == REFRACT_RESOURCE_PUSH_CONSTANTS
                         ? layout->size
                         : round_up_u32(layout->size, LAYOUT_REGISTER_SIZE);
    uint8_t *used = ARENA_ARRAY(reflector->arena, uint8_t, resource->type->member_count);
    for (size_t i = 0; i < resource->type->member_count; i++)
        used[i] = binding->used_members[i];
    resource->used_members = used;
}

static const refract_type *reflect_raw_block(Reflector *reflector, const IrGlobal *global)
{
    LayoutRule rule = layout_rule_of_packing(global->binding.packing);
    LayoutCache cache = {.module = reflector->module};
    return reflect_type(reflector, layout_cached(&cache, global->raw_block, rule, true), rule,
                        &(IrMember){.type_name = global->element_type_name});
}

static const refract_resource *reflect_resource(Reflector *reflector, const IrGlobal *global,
                                                const Binding *binding)
{
    const IrModule *module = reflector->module;
    const IrResourceType *type = layout_resource_of(module, global);
    const IrBindingRequest *request = &global->binding;
    bool has_counter_slot = binding->has_counter && binding->is_bound &&
                            binding->counter_slot.number != LAYOUT_UNBOUND &&
                            target_has(module->env->options, TARGET_HAS_LOCATIONS);
    bool has_register = binding->is_bound && ir_takes_slot(global) &&
                        !target_has(module->env->options, TARGET_IS_VULKAN);
    refract_resource resource = {
        .name = reflect_text(reflector, global->name),
        .kind = kind_of(global, type),
        .dimension = (refract_dimension)type->dimension,
        .flags = flags_of(global, type, binding),
        .is_used = binding->is_used,
        .register_class = binding->register_class,
        .binding = binding->is_bound ? binding->slot.number : REFRACT_NONE,
        .register_number = has_register ? binding->register_number : REFRACT_NONE,
        .slot = request->slot.is_given ? request->slot.value : REFRACT_NONE,
        .space = binding->slot.space,
        .count = binding->count,
        .counter_binding = has_counter_slot ? binding->counter_slot.number : REFRACT_NONE,
        .attachment_index =
            request->attachment_index.is_given ? request->attachment_index.value : REFRACT_NONE,
        .sampler = request->sampler
                       ? reflect_text(reflector, ir_global(module, request->sampler)->name)
                       : "",
        .annotation_count = global->annotations.count,
        .annotations = reflect_annotations(reflector, global->annotations),
    };
    if (binding->layout)
        reflect_contents(reflector, &resource, global, binding);
    else if (global->raw_block != IR_VOID)
        resource.type = reflect_raw_block(reflector, global);
    else if (type->element != IR_VOID && type->kind != IR_RESOURCE_RAW_BUFFER)
        resource.type = reflect_loose_type(reflector, type->element, ATOM_NONE);
    return arena_copy(reflector->arena, &resource, sizeof resource);
}

static const refract_specialization *
reflect_specialization(Reflector *reflector, const IrGlobal *global, const Binding *binding)
{
    refract_specialization constant = {
        .name = reflect_text(reflector, global->name),
        .id = global->constant_id.value,
        .type = reflect_loose_type(reflector, global->type, ATOM_NONE),
        .default_value = reflect_value(reflector, ATOM_NONE, global->initializer),
        .is_used = binding->is_used,
    };
    return arena_copy(reflector->arena, &constant, sizeof constant);
}

typedef struct Interface {
    const ProgramLayout *program;
    const IrEntryPoint *entry;
    const Signatures *signatures; // On Direct3D.
} Interface;

static const refract_varying *reflect_varying(Reflector *reflector, const Interface *interface,
                                              IrRef ref)
{
    const IrGlobal *global = ir_global(reflector->module, ref);
    const IrVarying *source = &global->varying;
    const Binding *binding = layout_binding(interface->program, ref);
    refract_varying varying = {
        .name = reflect_text(reflector, global->name),
        .semantic = reflect_text(reflector, source->semantic),
        .semantic_index = source->semantic_index,
        .system_value = ir_system_value_semantic(varying_meaning(interface->entry, global)),
        .type = reflect_loose_type(reflector, varying_type(reflector->module, global), ATOM_NONE),
        .flags = source->interpolation | (source->is_arrayed ? REFRACT_VARYING_ARRAYED : 0) |
                 (source->is_per_patch ? REFRACT_VARYING_PER_PATCH : 0) |
                 (source->is_per_primitive ? REFRACT_VARYING_PER_PRIMITIVE : 0),
        .is_used = binding->is_used,
        .location = binding->has_location ? binding->location : REFRACT_NONE,
        .component = source->component,
        .stream = source->stream,
    };
    const SignatureElement *element =
        interface->signatures ? signature_find(interface->signatures, ref) : NULL;
    if (element) {
        varying.location = element->register_index;
        varying.component = element->first_component;
    }
    return arena_copy(reflector->arena, &varying, sizeof varying);
}

static const refract_varying *const *
reflect_varyings(Reflector *reflector, const Interface *interface, const IrRefVec *globals)
{
    const refract_varying **list =
        ARENA_ARRAY(reflector->arena, const refract_varying *, globals->count);
    for (uint32_t i = 0; i < globals->count; i++)
        list[i] = reflect_varying(reflector, interface, globals->items[i]);
    return list;
}

static const refract_entry_point *
reflect_entry_point(Reflector *reflector, const ProgramLayout *program, const IrEntryPoint *entry)
{
    Env *env = reflector->module->env;
    Interface interface = {.program = program, .entry = entry};
    if (target_has(env->options, TARGET_IS_CONTAINER)) {
        // The back end reports what does not fit.
        uint32_t mute_state = diag_mute(env);
        interface.signatures = layout_signatures(reflector->module, entry);
        diag_unmute(env, mute_state);
    }
    refract_entry_point result = {
        .name = reflect_text(reflector, entry->name),
        .stage = stage_name(entry->stage),
        .group_size = {entry->group_size[0], entry->group_size[1], entry->group_size[2]},
        .input_vertices = entry->input_vertices,
        .output_vertices = entry->output_vertices,
        .output_primitives = entry->output_primitives,
        .input_count = entry->inputs.count,
        .inputs = reflect_varyings(reflector, &interface, &entry->inputs),
        .output_count = entry->outputs.count,
        .outputs = reflect_varyings(reflector, &interface, &entry->outputs),
        .test_settings = reflect_text(reflector, entry->test_settings),
    };
    return arena_copy(reflector->arena, &result, sizeof result);
}

const refract_reflection *reflect_program(const ProgramLayout *program,
                                          const HostSymbolVec *symbols, Arena *arena)
{
    const IrModule *module = program->module;
    const Options *options = module->env->options;
    Reflector reflector = {.module = module, .arena = arena, .layouts = {.module = module}};
    VEC(const refract_entry_point *) entries = {0};
    VEC(const refract_resource *) resources = {0};
    VEC(const refract_specialization *) constants = {0};
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        if (entry->stage != STAGE_LIBRARY || entry->prototype)
            VEC_PUSH(arena, &entries, reflect_entry_point(&reflector, program, entry));
    }
    for (uint32_t i = 0; i < program->global_count; i++) {
        const IrGlobal *global = module->globals.items[i];
        const Binding *binding = &program->bindings[i];
        if (layout_resource_of(module, global) && !ir_is_for_linkage(global) &&
            global->binding.role != IR_ROLE_GROUP_BLOCK)
            VEC_PUSH(arena, &resources, reflect_resource(&reflector, global, binding));
        else if (global->constant_id.is_given)
            VEC_PUSH(arena, &constants, reflect_specialization(&reflector, global, binding));
    }
    refract_reflection reflection = {
        .target = options->target.name,
        .profile = arena_format(arena, "%s", module->profile.name),
        .entry_point_count = entries.count,
        .entry_points = entries.items,
        .resource_count = resources.count,
        .resources = resources.items,
        .specialization_count = constants.count,
        .specializations = constants.items,
    };
    reflect_symbols(&reflection, program, symbols, arena);
    return arena_copy(arena, &reflection, sizeof reflection);
}
