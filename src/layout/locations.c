// Vulkan's locations for inputs and outputs, numbered as DXC numbers them: by vk::location, by the
// index of SV_Target, or else in order of declaration.
#include <stdlib.h>
#include <string.h>

#include "layout/assign.h"
#include "layout/slot_set.h"
#include "layout/varying.h"

typedef struct Varying {
    const IrGlobal *global;
    Binding *binding;
    const char *semantic; // With its index; set only for sorting.
    uint32_t position;
    uint32_t count; // Of locations.
} Varying;

typedef VEC(Varying) Varyings;

static uint32_t count_locations(const IrModule *module, IrType type, bool is_by_columns)
{
    IrType element = ir_innermost_element(module, type);
    uint32_t width = is_by_columns ? ir_rows(element) : ir_width(element);
    uint32_t vectors = is_by_columns ? ir_width(element) : max_u32(ir_rows(element), 1);
    uint32_t bytes = round_up_u32(width * ir_bit_size(element) / 8, LAYOUT_REGISTER_SIZE);
    return ir_flat_length(module, type) * vectors * (bytes / LAYOUT_REGISTER_SIZE);
}

static bool needs_location(const IrEntryPoint *entry, const IrGlobal *global)
{
    IrSystemValue meaning = varying_meaning(entry, global);
    if (meaning == IR_SV_LAYER || meaning == IR_SV_VIEWPORT) {
        // Vulkan has these only on either side of the rasteriser.
        return global->space == IR_SPACE_INPUT ? entry->stage != STAGE_PIXEL
                                               : entry->stage == STAGE_HULL;
    }
    return meaning == IR_SV_NONE || meaning == IR_SV_TARGET;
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
    varying->binding->location = location;
}

static void assign_side(Assignment *assignment, const IrEntryPoint *entry, const IrRefVec *globals,
                        bool is_alphabetical)
{
    Env *env = assignment->env;
    SlotSet taken = {0};
    Varyings automatic = {0};
    for (uint32_t i = 0; i < globals->count; i++) {
        const IrGlobal *global = ir_global(assignment->module, globals->items[i]);
        if ((global->space != IR_SPACE_INPUT && global->space != IR_SPACE_OUTPUT) ||
            !needs_location(entry, global))
            continue;
        uint32_t count =
            count_locations(assignment->module, varying_type(assignment->module, global),
                            varying_is_by_columns(entry, global));
        Varying varying = {.global = global,
                           .binding = &assignment->bindings[ir_ref_index(globals->items[i])],
                           .position = i,
                           .count = max_u32(count, 1)};
        varying.binding->has_location = true;
        if (global->varying.location.is_given)
            take_location(assignment, &taken, &varying, global->varying.location.value);
        else if (global->varying.system_value == IR_SV_TARGET)
            take_location(assignment, &taken, &varying, global->varying.semantic_index);
        else
            VEC_PUSH(env->scratch, &automatic, varying);
    }
    if (is_alphabetical)
        sort_by_semantic(env, &automatic);
    for (uint32_t i = 0; i < automatic.count; i++) {
        Slot slot = {0};
        slot_set_take_next(env->scratch, &taken, &slot, automatic.items[i].count);
        automatic.items[i].binding->location = slot.number;
    }
}

// A hull shader's outputs come from two functions, so only sorting makes a domain shader agree.
void layout_assign_locations(Assignment *assignment, const IrEntryPoint *entry)
{
    bool is_alphabetical = assignment->options->vulkan.alphabetical_locations;
    assign_side(assignment, entry, &entry->inputs, is_alphabetical || entry->stage == STAGE_DOMAIN);
    assign_side(assignment, entry, &entry->outputs, is_alphabetical || entry->stage == STAGE_HULL);
}
