// --bindings: gives the resources of a pipeline slots that hold on all its targets.
//
// A slot is the number by which the host binds a resource. The plan writes it into each resource's
// request, beside the register or binding that it means on that module's target. Laying the module
// out then has nothing left to choose.
#ifndef REFRACT_LAYOUT_PLAN_H
#define REFRACT_LAYOUT_PLAN_H

#include "layout/program.h"

// They are numbered in this order, so that those of which an API has few get the low numbers.
typedef enum SlotKind {
    SLOT_WRITABLE_TEXTURE,
    SLOT_WRITABLE_BUFFER,
    SLOT_CONSTANTS,
    SLOT_SAMPLER,
    SLOT_BUFFER,
    SLOT_TEXTURE,
    SLOT_UNSAMPLED_TEXTURE, // Only SDL tells these from the others.
    SLOT_KIND_COUNT
} SlotKind;

// What the host binds. Under `dense` it may serve several stages.
typedef struct Planned {
    const char *name;
    const IrGlobal *global; // In the first module that uses it.
    const IrResourceType *type;
    Stage stage; // Of that module.
    SlotKind kind;
    uint32_t count;
    bool is_sampled;
    bool is_compared;
    bool is_read;
    bool has_counter;
    bool is_spare;     // A sampler that the host must bind although no code uses it.
    uint32_t position; // Among the globals of that module.
    uint32_t slot;
    uint32_t counter_slot;
} Planned;

typedef struct PlannedPair {
    Planned *texture;
    Planned *sampler;
} PlannedPair;

typedef struct BindingPlan {
    Env *env;
    BindingScheme scheme;
    VEC(Planned *) resources;                            // By kind, then by the source's register.
    VEC(PlannedPair) pairs;                              // Each texture with each of its samplers.
    uint32_t counts[STAGE_COMPUTE + 1][SLOT_KIND_COUNT]; // The slots of each stage, under SDL.
    uint32_t render_targets; // If the pixel shader writes resources too.

    Map by_stage;    // From a stage and a name.
    Map by_contents; // From a hash of a name and a type.
    Map known_pairs;
} BindingPlan;

// The three steps. Each module has one optimised entry point, and the options are its target's.
// Start with `BindingPlan plan = {.env = env, .scheme = scheme}`.
void plan_add_module(BindingPlan *plan, const IrModule *module);
void plan_number(BindingPlan *plan);
void plan_apply(const BindingPlan *plan, IrModule *module);

// All three, for a shader that is compiled alone. Returns false after an error.
bool plan_bindings_of(IrModule *module);

// schemes.c

// Reports what the scheme has no slot for.
void scheme_check_resource(const BindingPlan *plan, const Planned *resource);
void scheme_number(BindingPlan *plan);
// The register or binding of a resource on a target with these traits.
Slot scheme_place(const BindingPlan *plan, const Planned *resource, uint32_t traits);

#endif
