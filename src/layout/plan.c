// Finds the resources that a pipeline uses, and tells each module where they lie.
//
// Each stage and target is a module of its own. Across targets a resource is known by its name.
// Across stages it must have the same type and register too, since two files may give one name to
// different things.
#include "layout/plan.h"

#include <string.h>

#include "base/hash.h"
#include "layout/assign.h"
#include "layout/locations.h"
#include "layout/sort.h"

// Resources without a register come last, in order of declaration.
#define NO_REGISTER map_pair_key(UINT32_MAX, 0)

static SlotKind kind_of(const IrResourceType *type)
{
    bool is_writable = type->flags & IR_RESOURCE_WRITABLE;
    if (type->kind == IR_RESOURCE_SAMPLER)
        return SLOT_SAMPLER;
    if (type->kind == IR_RESOURCE_CONSTANT_BUFFER)
        return SLOT_CONSTANTS;
    if (ir_is_texture(type))
        return is_writable ? SLOT_WRITABLE_TEXTURE : SLOT_TEXTURE;
    return is_writable ? SLOT_WRITABLE_BUFFER : SLOT_BUFFER;
}

// On a target without combined samplers, GLSL's is a struct of a texture and a sampler. The texture
// stands for the whole.
static const char *name_of(const IrModule *module, const IrGlobal *global)
{
    const char *name = atom_text(module->env, global->name);
    const char *dot = strrchr(name, '.');
    if (!module->meaning.links_by_name || !dot || strcmp(dot, ".texture") != 0)
        return name;
    return arena_copy_text(module->env->arena, name, (size_t)(dot - name));
}

// By global, a name that no other resource of the module has.
static Atom *name_resources(const IrModule *module)
{
    Env *env = module->env;
    Atom *names = ARENA_ARRAY(env->arena, Atom, module->globals.count);
    Map uses = {0};
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = module->globals.items[i];
        const IrResourceType *type = layout_resource_of(module, global);
        if (!type)
            continue;
        uint64_t key = map_pair_key(kind_of(type) + 1, global->name);
        uint32_t earlier = map_get(&uses, key);
        map_put(env->arena, &uses, key, earlier + 1);
        names[i] = atom_from_text(env, arena_format(env->arena, "%u %u %s", kind_of(type), earlier,
                                                    name_of(module, global)));
    }
    return names;
}

// Modules number their types differently, so this goes by what a type holds.
static uint64_t hash_type(const IrModule *module, Map *known, IrType type)
{
    if (!ir_is_compound(type))
        return type;
    uint64_t *hash = map_get_pointer(known, type);
    if (hash)
        return *hash;
    const IrCompoundType *compound = ir_compound(module, type);
    hash = ARENA_NEW(module->env->arena, uint64_t);
    *hash = hash_add(0, map_pair_key(compound->kind, compound->count));
    if (compound->kind == IR_TYPE_RESOURCE) {
        const IrResourceType *resource = &compound->resource;
        *hash = hash_add(hash_add(*hash, resource->kind), resource->dimension);
        *hash =
            hash_add(hash_add(*hash, resource->flags), hash_type(module, known, resource->element));
    } else if (compound->kind == IR_TYPE_ARRAY) {
        *hash = hash_add(*hash, hash_type(module, known, compound->element));
    }
    for (uint32_t i = 0; compound->kind == IR_TYPE_STRUCT && i < compound->count; i++) {
        const IrMember *member = &compound->members[i];
        *hash = hash_add(hash_add(*hash, member->name), hash_type(module, known, member->type));
        *hash = hash_add(*hash, map_pair_key(member->offset, member->row_major));
    }
    map_put_pointer(module->env->arena, known, type, hash);
    return *hash;
}

static uint64_t register_order(const IrGlobal *global)
{
    const IrBindingRequest *request = &global->binding;
    if (request->register_number.is_given)
        return map_pair_key(request->space.value, request->register_number.value);
    return NO_REGISTER;
}

// Below model 4, each stage packs the loose uniforms in its own way.
static bool may_serve_several_stages(const BindingPlan *plan, const IrModule *module,
                                     const IrGlobal *global)
{
    IrResourceRole role = global->binding.role;
    return plan->scheme == BINDINGS_DENSE && role != IR_ROLE_UNIFORM_PARAMETERS &&
           !global->binding.is_parameter &&
           (role != IR_ROLE_LOOSE_UNIFORMS || module->profile.model >= MODEL(4, 0));
}

static uint64_t stage_key(const IrModule *module, Atom name)
{
    return map_pair_key(module->profile.stage, name);
}

static Planned *find_or_add(BindingPlan *plan, const IrModule *module, const Resource *resource,
                            Atom name, Map *type_hashes)
{
    Arena *arena = plan->env->arena;
    const IrGlobal *global = resource->global;
    Planned *planned = map_get_pointer(&plan->by_stage, stage_key(module, name));
    if (planned)
        return planned;
    uint64_t contents = hash_add(hash_add(hash_add(0, name), register_order(global)),
                                 hash_type(module, type_hashes, global->type));
    bool may_share = may_serve_several_stages(plan, module, global);
    planned = may_share ? map_get_pointer(&plan->by_contents, contents) : NULL;
    if (!planned) {
        planned = ARENA_NEW(arena, Planned);
        *planned = (Planned){.name = name_of(module, global),
                             .global = global,
                             .type = resource->type,
                             .stage = module->profile.stage,
                             .kind = kind_of(resource->type)};
        VEC_PUSH(arena, &plan->resources, planned);
    }
    if (may_share)
        map_put_pointer(arena, &plan->by_contents, contents, planned);
    map_put_pointer(arena, &plan->by_stage, stage_key(module, name), planned);
    return planned;
}

static void add_pair(BindingPlan *plan, Planned *texture, Planned *sampler)
{
    uint64_t key = hash_add(hash_add(0, (uintptr_t)texture), (uintptr_t)sampler);
    if (map_get(&plan->known_pairs, key))
        return;
    map_put(plan->env->arena, &plan->known_pairs, key, true);
    VEC_PUSH(plan->env->arena, &plan->pairs, (PlannedPair){texture, sampler});
}

// `by_global` is NULL for what is no used resource.
static void find_texture_uses(BindingPlan *plan, const IrFunction *fn, Planned *const *by_global)
{
    for (IrRef ref = IR_FUNCTION_REGION; fn && ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (!inst->count || ir_inst(fn, inst->args[0])->op != OP_HANDLE)
            continue;
        Planned *texture = by_global[ir_ref_index(ir_root_global(fn, inst->args[0]))];
        if (!texture || !ir_is_texture(texture->type))
            continue;
        texture->is_read |= inst->type != IR_VOID && inst->op != OP_TEXTURE_SIZE;
        if (ir_op_info[inst->op].operand_count != IR_SLOT_COUNT || !inst->args[IR_SLOT_SAMPLER])
            continue;
        Planned *sampler = by_global[ir_ref_index(ir_root_global(fn, inst->args[IR_SLOT_SAMPLER]))];
        texture->is_sampled = true;
        texture->is_compared |= inst->args[IR_SLOT_COMPARE] != IR_NONE;
        if (sampler)
            add_pair(plan, texture, sampler);
    }
}

void plan_add_module(BindingPlan *plan, const IrModule *module)
{
    Env *env = plan->env;
    const IrEntryPoint *entry = module->entry_points.items[0];
    if (entry->root_signature && target_has(env->options, TARGET_HAS_ROOT_SIGNATURES))
        diag_error(env, entry->root_signature_loc, DIAG_BINDING,
                   "a root signature names the source's registers, and so needs --bindings native");
    ArenaMark mark = arena_mark(env->scratch);
    Assignment survey = layout_survey(module);
    const Atom *names = name_resources(module);
    Planned **by_global = ARENA_ARRAY(env->scratch, Planned *, module->globals.count);
    Map type_hashes = {0};
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Resource *resource = survey.by_global[i];
        if (!resource || !resource->binding->is_used ||
            (plan->scheme == BINDINGS_DENSE && !ir_takes_slot(resource->global)))
            continue;
        Planned *planned = find_or_add(plan, module, resource, names[i], &type_hashes);
        if (planned->global == resource->global)
            planned->position = i;
        Planned own = *planned;
        own.global = resource->global;
        own.type = resource->type;
        own.count = resource->binding->count;
        own.has_counter = resource->binding->has_counter;
        scheme_check_resource(plan, &own);
        planned->count = max_u32(planned->count, own.count);
        planned->has_counter |= own.has_counter;
        planned->is_sampled |= own.type->kind == IR_RESOURCE_COMBINED_TEXTURE;
        if (resource->binding->register_class == 'u')
            plan->render_targets =
                max_u32(plan->render_targets, layout_count_render_targets(module));
        by_global[i] = planned;
    }
    find_texture_uses(plan, entry->function, by_global);
    find_texture_uses(plan, entry->patch_function, by_global);
    arena_release(env->scratch, mark);
}

void plan_number(BindingPlan *plan)
{
    Arena *arena = plan->env->arena;
    SortItems order = {0};
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        Planned *resource = plan->resources.items[i];
        if (plan->scheme == BINDINGS_SDL && resource->kind == SLOT_TEXTURE && !resource->is_sampled)
            resource->kind = SLOT_UNSAMPLED_TEXTURE;
        uint64_t key = register_order(resource->global);
        VEC_PUSH(arena, &order, (SortItem){key == NO_REGISTER ? key + resource->position : key, i});
    }
    sort_items(&order);
    Planned **sorted = ARENA_ARRAY(arena, Planned *, order.count);
    uint32_t count = 0;
    for (SlotKind kind = 0; kind < SLOT_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < order.count; i++) {
            if (plan->resources.items[order.items[i].index]->kind == kind)
                sorted[count++] = plan->resources.items[order.items[i].index];
        }
    }
    plan->resources.items = sorted;
    plan->resources.capacity = count;
    scheme_number(plan);
}

static void forget_places(IrBindingRequest *request)
{
    const IrOptional none = {0};
    request->register_class = 0;
    request->register_number = request->space = request->texture_register = none;
    request->binding = request->set = request->counter_binding = none;
    request->is_combined = false;
    request->holder = 0;
}

static void request_place(const BindingPlan *plan, const Planned *planned, IrModule *module,
                          IrGlobal *global)
{
    const Options *options = module->env->options;
    IrBindingRequest *request = &global->binding;
    Slot place = scheme_place(plan, planned, options->target.traits);
    request->slot = (IrOptional){true, planned->slot};
    if (target_has(options, TARGET_HAS_LOCATIONS)) {
        request->binding = (IrOptional){true, place.number};
        request->set = (IrOptional){true, place.space};
        request->counter_binding = (IrOptional){planned->has_counter, planned->counter_slot};
        return;
    }
    request->register_class = layout_register_class(planned->type);
    request->register_number = (IrOptional){true, place.number};
    request->space = (IrOptional){module->profile.model >= MODEL(5, 1), place.space};
    if (request->role == IR_ROLE_COMPANION_TEXTURE)
        ir_global(module, request->sampler)->binding.texture_register = request->register_number;
}

// On Direct3D, SDL calls the attribute at location N `TEXCOORD` N.
static void name_attributes_by_location(IrModule *module)
{
    const IrEntryPoint *entry = module->entry_points.items[0];
    const Binding *bindings = layout_locate_attributes(module, entry);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        IrVarying *varying = &module->globals.items[i]->varying;
        if (!bindings[i].has_location)
            continue;
        varying->semantic = atom_from_text(module->env, "TEXCOORD");
        varying->semantic_index = bindings[i].location;
        varying->location = (IrOptional){true, bindings[i].location};
        varying->index_is_spelled = true;
        varying->system_value = IR_SV_NONE;
        varying->first_of_field = IR_NONE;
    }
}

void plan_apply(const BindingPlan *plan, IrModule *module)
{
    const Atom *names = name_resources(module);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        if (names[i] && !ir_is_for_linkage(module->globals.items[i]))
            forget_places(&module->globals.items[i]->binding);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        IrGlobal *global = module->globals.items[i];
        const Planned *planned =
            names[i] ? map_get_pointer(&plan->by_stage, stage_key(module, names[i])) : NULL;
        if (planned && ir_takes_slot(global))
            request_place(plan, planned, module, global);
    }
    if (plan->scheme == BINDINGS_SDL && module->profile.stage == STAGE_VERTEX &&
        target_has(module->env->options, TARGET_IS_CONTAINER))
        name_attributes_by_location(module);
}

bool plan_bindings_of(IrModule *module)
{
    BindingPlan plan = {.env = module->env, .scheme = module->env->options->bindings};
    plan_add_module(&plan, module);
    plan_number(&plan);
    plan_apply(&plan, module);
    return !diag_error_count(module->env);
}
