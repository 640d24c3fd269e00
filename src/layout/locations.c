// The locations of inputs and outputs: as the source gives them, by the index of SV_Target, or else
// in order of declaration. For Vulkan they are numbered as DXC numbers them.
#include "layout/locations.h"

#include <stdlib.h>
#include <string.h>

#include "layout/assign.h"
#include "layout/slot_set.h"
#include "layout/varying.h"

enum {
    LOCATION_COMPONENTS = 4,
    // Below model 4 Direct3D links by semantic, so for WebGPU the usual ones have fixed locations.
    LEGACY_TEXCOORD_COUNT = 10,
    LEGACY_COLOR_COUNT = 2,
    MAX_SHARED_LOCATIONS = 64, // More than any device has.
};

typedef struct Varying {
    IrGlobal *global;
    uint32_t global_index;
    const char *semantic; // With its index; set only for sorting.
    uint32_t position;
    uint32_t count; // Of locations.
    IrOptional fixed;
} Varying;

typedef VEC(Varying) Varyings;

// For Vulkan, an element of more than two doubles takes two.
static uint32_t locations_per_element(const IrEntryPoint *entry, const IrGlobal *global)
{
    VaryingShape shape = varying_passed_shape(entry, global);
    if (!target_has(entry->function->module->env->options, TARGET_IS_VULKAN))
        return 1;
    uint32_t bytes = shape.width * ir_bit_size(shape.scalar) / 8;
    return layout_register_count(bytes);
}

static bool links_by_fixed_semantics(const IrModule *module, const IrEntryPoint *entry,
                                     const IrGlobal *global)
{
    return target_has(module->env->options, TARGET_IS_WEBGPU) &&
           module->profile.model < MODEL(4, 0) && varying_is_between_stages(entry, global);
}

static IrOptional legacy_location(Env *env, const Varying *varying)
{
    const char *semantic = atom_text(env, varying->global->varying.semantic);
    bool is_color = text_equal_ignoring_case(semantic, "COLOR");
    uint32_t index = varying->global->varying.semantic_index;
    uint32_t limit = is_color ? LEGACY_COLOR_COUNT : LEGACY_TEXCOORD_COUNT;
    if (index >= limit || !(is_color || text_equal_ignoring_case(semantic, "TEXCOORD")))
        return (IrOptional){0};
    if (varying->count > limit - index)
        diag_error(env, varying->global->loc, DIAG_SEMANTIC,
                   "'%s' runs past %s%u, the last with a fixed location; split it there",
                   atom_text(env, varying->global->name), semantic, limit - 1);
    return (IrOptional){true, (is_color ? LEGACY_TEXCOORD_COUNT : 0) + index};
}

// One that does not depend on what is free. `before` counts the locations that are declared
// earlier.
static IrOptional fixed_location(const IrModule *module, const IrEntryPoint *entry,
                                 const Varying *varying, uint32_t before)
{
    const IrVarying *request = &varying->global->varying;
    if (request->location.is_given)
        return request->location;
    if (request->system_value == IR_SV_TARGET)
        return (IrOptional){true, request->semantic_index};
    if (links_by_fixed_semantics(module, entry, varying->global))
        return legacy_location(module->env, varying);
    return (IrOptional){target_has(module->env->options, TARGET_IS_OPENGL), before};
}

// OpenGL links its stages by name.
static bool needs_location(const IrModule *module, const IrEntryPoint *entry,
                           const IrGlobal *global)
{
    bool is_named = target_has(module->env->options, TARGET_IS_OPENGL) &&
                    varying_is_between_stages(entry, global);
    return (global->space == IR_SPACE_INPUT || global->space == IR_SPACE_OUTPUT) &&
           varying_needs_location(entry, global) && !is_named;
}

static int compare_semantics(const void *left, const void *right)
{
    const Varying *a = left;
    const Varying *b = right;
    int order = strcmp(a->semantic, b->semantic);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void sort_by_semantic(Env *env, Varyings *varyings)
{
    for (uint32_t i = 0; i < varyings->count; i++) {
        const IrVarying *varying = &varyings->items[i].global->varying;
        varyings->items[i].semantic = arena_format(
            env->scratch, "%s%u", atom_text(env, varying->semantic), varying->semantic_index);
    }
    if (varyings->count > 1)
        qsort(varyings->items, varyings->count, sizeof(Varying), compare_semantics);
}

// A hull shader's outputs come from two functions, so only sorting makes a domain shader agree.
static Varyings list_varyings(const IrModule *module, const IrEntryPoint *entry, bool are_outputs)
{
    Env *env = module->env;
    const IrRefVec *globals = are_outputs ? &entry->outputs : &entry->inputs;
    Varyings varyings = {0};
    uint32_t total = 0;
    for (uint32_t i = 0; i < globals->count; i++) {
        uint32_t index = ir_ref_index(globals->items[i]);
        IrGlobal *global = module->globals.items[index];
        if (!needs_location(module, entry, global))
            continue;
        uint32_t count =
            varying_passed_shape(entry, global).count * locations_per_element(entry, global);
        Varying varying = {global, index, NULL, i, max_u32(count, 1), {0}};
        varying.fixed = fixed_location(module, entry, &varying, total);
        total += varying.count;
        VEC_PUSH(env->scratch, &varyings, varying);
    }
    if (env->options->vulkan.alphabetical_locations ||
        entry->stage == (are_outputs ? STAGE_HULL : STAGE_DOMAIN))
        sort_by_semantic(env, &varyings);
    return varyings;
}

// The two sources of dual-source blending count as two spaces, and so does each first component.
static void take_location(Assignment *assignment, SlotSet *taken, const Varying *varying,
                          uint32_t location)
{
    Env *env = assignment->env;
    const IrGlobal *global = varying->global;
    Slot slot = {location, global->varying.blend_index.value + 2 * global->varying.component};
    if (!slot_set_is_free(taken, slot, varying->count))
        diag_error(env, global->loc, DIAG_SEMANTIC,
                   "'%s' at location %u overlaps another %s of the shader",
                   atom_text(env, global->varying.semantic), location,
                   global->space == IR_SPACE_INPUT ? "input" : "output");
    slot_set_take(env->scratch, taken, slot, varying->count);
    assignment->bindings[varying->global_index].location = location;
}

static void assign_side(Assignment *assignment, const IrEntryPoint *entry, bool are_outputs)
{
    Varyings varyings = list_varyings(assignment->module, entry, are_outputs);
    SlotSet taken = {0};
    for (uint32_t i = 0; i < varyings.count; i++) {
        IrOptional location = varyings.items[i].fixed;
        if (location.is_given)
            take_location(assignment, &taken, &varyings.items[i], location.value);
    }
    for (uint32_t i = 0; i < varyings.count; i++) {
        Binding *binding = &assignment->bindings[varyings.items[i].global_index];
        const IrGlobal *global = varyings.items[i].global;
        binding->has_location = true;
        binding->location_stride = locations_per_element(entry, global);
        if (varyings.items[i].fixed.is_given)
            continue;
        Slot slot = {0};
        if (links_by_fixed_semantics(assignment->module, entry, global))
            slot.number = LEGACY_TEXCOORD_COUNT + LEGACY_COLOR_COUNT;
        slot_set_take_next(assignment->env->scratch, &taken, &slot, varyings.items[i].count);
        binding->location = slot.number;
    }
}

void layout_assign_locations(Assignment *assignment, const IrEntryPoint *entry)
{
    assign_side(assignment, entry, false);
    assign_side(assignment, entry, true);
}

const Binding *layout_locate_attributes(const IrModule *module, const IrEntryPoint *entry)
{
    Env *env = module->env;
    ArenaMark mark = arena_mark(env->scratch);
    Assignment assignment = {.env = env,
                             .module = module,
                             .bindings = ARENA_ARRAY(env->arena, Binding, module->globals.count)};
    assign_side(&assignment, entry, false);
    arena_release(env->scratch, mark);
    return assignment.bindings;
}

typedef struct SharedLocation {
    const IrGlobal *first; // NULL if the location is free, or cannot be shared.
    uint32_t used_components;
} SharedLocation;

static IrType element_of(const IrModule *module, const IrGlobal *global)
{
    return ir_innermost_element(module, varying_type(module, global));
}

// Vulkan gives no component to a matrix or a struct.
static uint32_t count_components(const IrModule *module, const IrGlobal *global)
{
    IrType element = element_of(module, global);
    if (!ir_is_numeric(element) || ir_rows(element))
        return LOCATION_COMPONENTS;
    return ir_width(element) * (ir_bit_size(element) == 64 ? 2 : 1);
}

// Vulkan wants one type and one interpolation in a location.
static bool may_share(const IrModule *module, const IrGlobal *a, const IrGlobal *b)
{
    IrType first = element_of(module, a);
    IrType second = element_of(module, b);
    return ir_is_numeric(first) && ir_is_numeric(second) &&
           ir_scalar_of(first) == ir_scalar_of(second) &&
           a->varying.interpolation == b->varying.interpolation &&
           a->varying.is_per_patch == b->varying.is_per_patch &&
           a->varying.is_per_primitive == b->varying.is_per_primitive &&
           a->varying.stream == b->varying.stream;
}

// Looks for the first run of locations with room behind what they hold.
static bool join_locations(const IrModule *module, const SharedLocation *shared,
                           const Varying *varying)
{
    uint32_t components = count_components(module, varying->global);
    for (uint32_t first = 0; (uint64_t)first + varying->count <= MAX_SHARED_LOCATIONS; first++) {
        uint32_t used = 0;
        for (uint32_t i = first; i < first + varying->count; i++) {
            bool is_alike = shared[i].first && may_share(module, shared[i].first, varying->global);
            used = max_u32(used, is_alike ? shared[i].used_components : LOCATION_COMPONENTS);
        }
        if (used + components <= LOCATION_COMPONENTS) {
            varying->global->varying.location = (IrOptional){true, first};
            varying->global->varying.component = used;
            return true;
        }
    }
    return false;
}

static void pack_side(const IrModule *module, Varyings varyings)
{
    Arena *scratch = module->env->scratch;
    SlotSet taken = {0};
    for (uint32_t i = 0; i < varyings.count; i++) {
        IrOptional location = varyings.items[i].fixed;
        if (location.is_given)
            slot_set_take(scratch, &taken, (Slot){location.value, 0}, varyings.items[i].count);
    }
    SharedLocation shared[MAX_SHARED_LOCATIONS] = {0};
    for (uint32_t i = 0; i < varyings.count; i++) {
        const Varying *varying = &varyings.items[i];
        IrVarying *request = &varying->global->varying;
        if (varying->fixed.is_given)
            continue;
        if (!join_locations(module, shared, varying)) {
            Slot slot = {0};
            slot_set_take_next(scratch, &taken, &slot, varying->count);
            request->location = (IrOptional){true, slot.number};
        }
        uint32_t first = request->location.value;
        uint32_t used = request->component + count_components(module, varying->global);
        for (uint32_t k = first; k < MAX_SHARED_LOCATIONS && k - first < varying->count; k++)
            shared[k] = (SharedLocation){varying->global, used};
    }
}

void layout_pack_locations(IrModule *module)
{
    ArenaMark mark = arena_mark(module->env->scratch);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        pack_side(module, list_varyings(module, module->entry_points.items[i], false));
        pack_side(module, list_varyings(module, module->entry_points.items[i], true));
    }
    arena_release(module->env->scratch, mark);
}
