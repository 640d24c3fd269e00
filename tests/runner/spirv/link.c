// Every semantic and index on either side of an interface gets one location. Sorting them keeps
// the indices of an array or matrix together, even where the other side declares them one by one.
#include "spirv/link.h"

#include "harness/report.h"
#include "harness/scratch.h"

#include <string.h>

typedef struct Slot {
    const char *semantic;
    uint32_t index;
} Slot;

static int compare_slots(const void *left, const void *right)
{
    const Slot *a = left, *b = right;
    int order = strcmp(a->semantic, b->semantic);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void add_slots(GArray *slots, const Module *module, const GPtrArray *varyings)
{
    FOR_EACH (const Varying, varying, varyings) {
        if (!varying->semantic)
            report_abort("the varying '%s' has no UserSemantic decoration",
                         module_name(module, varying->variable, NONE));
        for (uint32_t i = 0; i < varying->location_count; i++) {
            Slot slot = {varying->semantic, varying->semantic_index + i};
            if (g_array_binary_search(slots, &slot, compare_slots, NULL))
                continue;
            g_array_append_val(slots, slot);
            g_array_sort(slots, compare_slots);
        }
    }
}

static void assign_locations(GArray *slots, const Module *module, const GPtrArray *varyings)
{
    FOR_EACH (Varying, varying, varyings) {
        Slot slot = {varying->semantic, varying->semantic_index};
        g_array_binary_search(slots, &slot, compare_slots, &varying->location);
        module_patch(module, varying->variable, SpvDecorationLocation, varying->location);
        module_patch(module, varying->variable, SpvDecorationComponent, 0);
    }
}

void link_by_semantic(const GPtrArray *modules)
{
    for (guint i = 1; i < modules->len; i++) {
        const Module *producer = modules->pdata[i - 1], *consumer = modules->pdata[i];
        GArray *slots = scratch_array(sizeof(Slot));
        add_slots(slots, producer, producer->outputs);
        add_slots(slots, consumer, consumer->inputs);
        assign_locations(slots, producer, producer->outputs);
        assign_locations(slots, consumer, consumer->inputs);
    }
}
