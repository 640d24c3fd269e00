// The rules of each scheme of bindings: which slots there are, and what they mean on each API.
#include "layout/plan.h"

#include "layout/slot_set.h"

enum {
    SOKOL_UNIFORM_BLOCKS = 8,
    SOKOL_VIEWS = 32,
    SOKOL_SAMPLERS = 12,
    SOKOL_PAIRS = 32,
    SOKOL_METAL_BUFFERS = 23, // Its vertex buffers follow.
};

static const struct {
    char name[32];
    uint8_t most_in_sdl; // For each stage.
} kinds[SLOT_KIND_COUNT] = {
    [SLOT_WRITABLE_TEXTURE] = {"writable textures", 8},
    [SLOT_WRITABLE_BUFFER] = {"writable buffers", 8},
    [SLOT_CONSTANTS] = {"constant buffers", 4},
    [SLOT_SAMPLER] = {"samplers", 16},
    [SLOT_BUFFER] = {"storage buffers", 8},
    [SLOT_TEXTURE] = {"sampled textures", 16},
    [SLOT_UNSAMPLED_TEXTURE] = {"textures that are not sampled", 8},
};

static const char *host_name(const BindingPlan *plan)
{
    return plan->scheme == BINDINGS_SDL ? "SDL" : "sokol";
}

static bool is_writable(const Planned *resource)
{
    return resource->kind <= SLOT_WRITABLE_BUFFER;
}

// Returns what neither library has, or NULL.
static const char *find_lack(const BindingPlan *plan, const Planned *resource)
{
    const IrResourceType *type = resource->type;
    if (!ir_takes_slot(resource->global))
        return "push constants";
    if (resource->count != 1)
        return "arrays of resources";
    if (resource->has_counter)
        return "counters in buffers";
    if (type->kind == IR_RESOURCE_ACCELERATION_STRUCTURE)
        return "acceleration structures";
    if (type->kind == IR_RESOURCE_TEXTURE_BUFFER ||
        (ir_is_texture(type) && type->dimension == IR_DIMENSION_BUFFER))
        return "typed buffers";
    if (ir_is_texture(type) &&
        (type->dimension == IR_DIMENSION_1D || type->dimension == IR_DIMENSION_SUBPASS))
        return "textures of this dimension";
    if (is_writable(resource) && resource->stage != STAGE_COMPUTE)
        return "writable resources outside compute shaders";
    if (plan->scheme == BINDINGS_SOKOL && type->kind == IR_RESOURCE_COMBINED_TEXTURE)
        return "textures combined with samplers";
    return NULL;
}

void scheme_check_resource(const BindingPlan *plan, const Planned *resource)
{
    Env *env = plan->env;
    const IrGlobal *global = resource->global;
    const char *name = resource->name;
    const char *lack = plan->scheme == BINDINGS_DENSE ? NULL : find_lack(plan, resource);
    if (lack)
        diag_error(env, global->loc, DIAG_BINDING, "%s has no %s, so '%s' cannot be bound",
                   host_name(plan), lack, name);
    else if (resource->count == 0 || ir_is_for_linkage(global))
        diag_error(env, global->loc, DIAG_BINDING,
                   "'%s' takes no fixed number of slots, and so needs --bindings native", name);
}

// dense

static uint32_t take_next(const BindingPlan *plan, SlotSet *taken, const Planned *resource,
                          uint32_t lowest)
{
    Slot slot = {lowest, 0};
    if (!slot_set_take_next(plan->env->arena, taken, &slot, max_u32(resource->count, 1)))
        diag_error(plan->env, resource->global->loc, DIAG_BINDING, "no slot is left for '%s'",
                   resource->name);
    return slot.number;
}

// In Direct3D 11, render targets take the first `u` registers. Counters come before the textures,
// since Metal has far fewer slots for buffers.
static void number_densely(BindingPlan *plan)
{
    SlotSet taken = {0};
    Planned **first = plan->resources.items;
    uint32_t done = 0;
    for (; done < plan->resources.count && first[done]->kind < SLOT_TEXTURE; done++)
        first[done]->slot = take_next(plan, &taken, first[done],
                                      is_writable(first[done]) ? plan->render_targets : 0);
    for (uint32_t i = 0; i < done; i++) {
        if (first[i]->has_counter)
            first[i]->counter_slot = take_next(plan, &taken, first[i], 0);
    }
    for (; done < plan->resources.count; done++)
        first[done]->slot = take_next(plan, &taken, first[done], 0);
}

// SDL's GPU API: each stage numbers each kind from zero.

static void check_limit(const BindingPlan *plan, const Planned *resource, uint32_t number,
                        uint32_t limit, const char *what)
{
    if (number == limit)
        diag_error(plan->env, resource->global->loc, DIAG_BINDING,
                   "'%s' does not fit: %s has slots for %u %s", resource->name, host_name(plan),
                   limit, what);
}

static void take_sdl_slot(BindingPlan *plan, Planned *resource, SlotKind kind)
{
    resource->slot = plan->counts[resource->stage][kind]++;
    check_limit(plan, resource, resource->slot, kinds[kind].most_in_sdl,
                kinds[resource->kind].name);
}

// A slot holds a texture and a sampler. A sampler joins the first of its textures that has none
// yet, or else gets a slot whose texture is not read.
static void number_for_sdl(BindingPlan *plan)
{
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        Planned *resource = plan->resources.items[i];
        resource->slot = LAYOUT_UNBOUND;
        if (resource->kind != SLOT_SAMPLER)
            take_sdl_slot(plan, resource, resource->kind);
    }
    Map joined = {0};
    for (uint32_t i = 0; i < plan->pairs.count; i++) {
        PlannedPair pair = plan->pairs.items[i];
        if (pair.sampler->slot != LAYOUT_UNBOUND || map_get(&joined, (uintptr_t)pair.texture))
            continue;
        map_put(plan->env->arena, &joined, (uintptr_t)pair.texture, true);
        pair.sampler->slot = pair.texture->slot;
    }
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        if (plan->resources.items[i]->slot == LAYOUT_UNBOUND)
            take_sdl_slot(plan, plan->resources.items[i], SLOT_TEXTURE);
    }
}

static uint32_t first_on_metal(const uint32_t *counts, SlotKind kind)
{
    switch (kind) {
    case SLOT_UNSAMPLED_TEXTURE:
        return counts[SLOT_TEXTURE];
    case SLOT_WRITABLE_TEXTURE:
        return counts[SLOT_TEXTURE] + counts[SLOT_UNSAMPLED_TEXTURE];
    case SLOT_BUFFER:
        return counts[SLOT_CONSTANTS];
    case SLOT_WRITABLE_BUFFER:
        return counts[SLOT_CONSTANTS] + counts[SLOT_BUFFER];
    default:
        return 0;
    }
}

static uint32_t first_in_set(const uint32_t *counts, SlotKind kind)
{
    switch (kind) {
    case SLOT_UNSAMPLED_TEXTURE:
        return counts[SLOT_TEXTURE];
    case SLOT_BUFFER:
        return counts[SLOT_TEXTURE] + counts[SLOT_UNSAMPLED_TEXTURE];
    case SLOT_WRITABLE_BUFFER:
        return counts[SLOT_WRITABLE_TEXTURE];
    default:
        return 0;
    }
}

static Slot place_for_sdl(const BindingPlan *plan, const Planned *resource, uint32_t traits)
{
    const uint32_t *counts = plan->counts[resource->stage];
    if (traits & TARGET_IS_METAL)
        return (Slot){first_on_metal(counts, resource->kind) + resource->slot, 0};
    bool is_constant = resource->kind == SLOT_CONSTANTS;
    uint32_t set = (resource->stage == STAGE_PIXEL ? 2 : 0) + is_constant;
    if (resource->stage == STAGE_COMPUTE)
        set = is_constant ? 2 : is_writable(resource);
    return (Slot){first_in_set(counts, resource->kind) + resource->slot, set};
}

// sokol: the pipeline numbers its uniform blocks, its views and its samplers from zero. Each slot
// belongs to one stage.

// sokol wants a sampler for every texture, so those that are only loaded from share a spare one.
static void add_spare_sampler(BindingPlan *plan, Stage stage)
{
    static const IrResourceType type = {.kind = IR_RESOURCE_SAMPLER};
    Arena *arena = plan->env->arena;
    Planned *spare = NULL;
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        Planned *texture = plan->resources.items[i];
        if (texture->kind != SLOT_TEXTURE || texture->stage != stage || texture->is_sampled)
            continue;
        if (!spare) {
            spare = ARENA_NEW(arena, Planned);
            *spare = (Planned){"spare_sampler", texture->global, &type,           stage,
                               SLOT_SAMPLER,    .count = 1,      .is_spare = true};
            VEC_PUSH(arena, &plan->resources, spare);
        }
        VEC_PUSH(arena, &plan->pairs, (PlannedPair){texture, spare});
    }
}

static void number_for_sokol(BindingPlan *plan)
{
    for (Stage stage = STAGE_VERTEX; stage <= STAGE_COMPUTE; stage++)
        add_spare_sampler(plan, stage);
    if (plan->pairs.count > SOKOL_PAIRS)
        check_limit(plan, plan->pairs.items[SOKOL_PAIRS].texture, SOKOL_PAIRS, SOKOL_PAIRS,
                    "pairs of a texture and a sampler");
    uint32_t blocks = 0;
    uint32_t samplers = 0;
    uint32_t views = 0;
    for (uint32_t i = 0; i < plan->resources.count; i++) {
        Planned *resource = plan->resources.items[i];
        uint32_t *counts = plan->counts[resource->stage];
        counts[resource->kind]++;
        if (resource->kind == SLOT_CONSTANTS) {
            resource->slot = blocks++;
            check_limit(plan, resource, resource->slot, SOKOL_UNIFORM_BLOCKS, "constant buffers");
        } else if (resource->kind == SLOT_SAMPLER) {
            resource->slot = samplers++;
            check_limit(plan, resource, resource->slot, SOKOL_SAMPLERS, "samplers");
        } else {
            resource->slot = views++;
            check_limit(plan, resource, resource->slot, SOKOL_VIEWS, "textures and buffers");
        }
        if (resource->kind == SLOT_BUFFER || resource->kind == SLOT_WRITABLE_BUFFER)
            check_limit(plan, resource, resource->slot - counts[SLOT_WRITABLE_TEXTURE],
                        SOKOL_METAL_BUFFERS - SOKOL_UNIFORM_BLOCKS, "storage buffers");
    }
}

static Slot place_for_sokol(const BindingPlan *plan, const Planned *resource, uint32_t traits)
{
    SlotKind kind = resource->kind;
    if (traits & (TARGET_IS_VULKAN | TARGET_IS_WEBGPU))
        return (Slot){resource->slot + (kind == SLOT_SAMPLER ? SOKOL_VIEWS : 0),
                      kind != SLOT_CONSTANTS};
    bool is_storage = kind == SLOT_BUFFER || kind == SLOT_WRITABLE_BUFFER;
    if (!is_storage || !(traits & (TARGET_IS_METAL | TARGET_IS_OPENGL)))
        return (Slot){resource->slot, 0};
    // Among the views, only the writable textures come before the buffers.
    uint32_t number = resource->slot - plan->counts[resource->stage][SLOT_WRITABLE_TEXTURE];
    return (Slot){number + (traits & TARGET_IS_METAL ? SOKOL_UNIFORM_BLOCKS : 0), 0};
}

void scheme_number(BindingPlan *plan)
{
    if (plan->scheme == BINDINGS_SDL)
        number_for_sdl(plan);
    else if (plan->scheme == BINDINGS_SOKOL)
        number_for_sokol(plan);
    else
        number_densely(plan);
}

Slot scheme_place(const BindingPlan *plan, const Planned *resource, uint32_t traits)
{
    if (plan->scheme == BINDINGS_SDL)
        return place_for_sdl(plan, resource, traits);
    if (plan->scheme == BINDINGS_SOKOL)
        return place_for_sokol(plan, resource, traits);
    return (Slot){resource->slot, 0};
}
