// The steps of layout_program, and what they share.
#ifndef REFRACT_LAYOUT_ASSIGN_H
#define REFRACT_LAYOUT_ASSIGN_H

#include "layout/program.h"

// A global that is a resource or an array of them.
typedef struct Resource {
    const IrGlobal *global;
    const IrResourceType *type;
    Binding *binding;
    struct Resource *sampler; // Of a texture: the first that it is sampled with.
    bool *used_members;
    bool *used_elements;
    uint32_t first_use;           // Counts from 1.
    uint32_t skipped_registers;   // Of those before it in its struct.
    const IrInst *varying_handle; // The first whose index is not constant.
    const IrInst *stray_handle;   // The first whose index is a constant past the end.
} Resource;

typedef struct Assignment {
    Env *env;
    const Options *options;
    const IrModule *module;
    Binding *bindings;       // By the index of the global.
    Resource **by_global;    // Likewise, and NULL for other globals.
    VEC(Resource) resources; // In order of declaration.
    VEC(Resource *) counted; // Those that have a counter only because it is used, by first use.
    uint32_t use_count;
    LayoutCache cache;
} Assignment;

static inline Resource *assignment_resource(const Assignment *assignment, IrRef global)
{
    return ir_is_global(global) ? assignment->by_global[ir_ref_index(global)] : NULL;
}

static inline const char *resource_name(const Assignment *assignment, const Resource *resource)
{
    return atom_text(assignment->env, resource->global->name);
}

// A register of another class counts only with DXC.
static inline bool resource_has_register(const Assignment *assignment, const Resource *resource)
{
    const IrBindingRequest *request = &resource->global->binding;
    return request->register_number.is_given &&
           (request->register_class == resource->binding->register_class ||
            !assignment->module->meaning.places_as_fxc);
}

// The first step: lists the resources, in the scratch arena, with their uses.
Assignment layout_survey(const IrModule *module);
uint32_t layout_count_render_targets(const IrModule *module);

// Which globals, array elements, members and counters the code uses.
void layout_find_uses(Assignment *assignment);
// Adds what dynamic linkage may use, and gives each interface its slot.
void layout_link_interfaces(Assignment *assignment);

// Reports members that packoffset or a register puts where they cannot be.
void layout_check_members(const Assignment *assignment, const Resource *buffer);

// Replaces the layout of a buffer with fxc's choice of Direct3D 9 registers.
void layout_assign_constant_registers(Assignment *assignment, Resource *buffer);

void layout_assign_registers(Assignment *assignment);
// Turns those registers into Vulkan bindings.
void layout_shift_registers(Assignment *assignment);
void layout_assign_vulkan_bindings(Assignment *assignment);
// Warns of resources that are used at one binding, but that no one descriptor can serve.
void layout_check_descriptors(const Assignment *assignment);
// Turn the registers into the slots of these APIs. `whole` may be NULL.
void layout_opengl(ProgramLayout *program, const ProgramLayout *whole);
void layout_webgpu(ProgramLayout *program);
void layout_metal(ProgramLayout *program, const ProgramLayout *whole);
void layout_assign_locations(Assignment *assignment, const IrEntryPoint *entry);

#endif
