// Where each resource, buffer member, input and output of a program is bound. It is decided once,
// after optimisation and before lowering; back ends and reflection only read it.
#ifndef REFRACT_LAYOUT_PROGRAM_H
#define REFRACT_LAYOUT_PROGRAM_H

#include "layout/layout.h"

enum {
    LAYOUT_MAX_INTERFACE_SLOTS = 253,
    LAYOUT_TRACKED_ELEMENTS = 128 // As many registers as any class has before model 5.1.
};

// The register of a resource that a library of DXIL leaves to the host, and its space if it has
// none.
#define LAYOUT_UNBOUND UINT32_MAX

// A binding in a descriptor set, or a register in a space.
typedef struct Slot {
    uint32_t number;
    uint32_t space;
} Slot;

// Direct3D 9's registers for flow control, which hold one scalar each.
typedef enum FlowSet {
    FLOW_SET_BOOLEANS,
    FLOW_SET_INTEGERS,
    FLOW_SET_COUNT
} FlowSet;

typedef struct RegisterRun {
    uint32_t first;
    uint32_t count;
} RegisterRun;

// What is known of one global. Most of it concerns resources.
typedef struct Binding {
    bool is_used; // By the optimised code. Holds for any global.
    // It has a slot. Push constants and shader records have none, and under fxc's rules neither
    // have unused resources.
    bool is_bound;
    char register_class;      // b, s, t or u
    Slot slot;                // As the target's code has it.
    uint32_t register_number; // Direct3D's, from which OpenGL's and WebGPU's slots follow.
    uint32_t count;           // Of resources: 1 for no array, 0 for no bound.
    // Under fxc's rules: the elements up to the last that is used, which are the registers taken.
    uint32_t used_count;
    const bool *used_elements; // Of an array with a bound: its first LAYOUT_TRACKED_ELEMENTS.
    bool uses_first_element;
    uint32_t range_id;      // The N of TN, UN, SN or CBN in model 5.1.
    uint32_t dxil_position; // In this order DXIL lists those of a class, and they take registers.

    bool has_counter;  // It is an append or consume buffer, or the code uses its counter.
    Slot counter_slot; // On Vulkan, OpenGL and WebGPU.

    // What BUFFER_POINTER points to: a struct, or the array of a structured buffer, whose `stride`
    // is that of the buffer and whose `type` is IR_VOID.
    const Layout *layout;
    LayoutRule rule;
    // Under LAYOUT_D3D9_REGISTERS: the bytes of each member up to the last that is read.
    const uint32_t *member_sizes;
    const RegisterRun *flow_registers[FLOW_SET_COUNT]; // Under that rule too, by member.
    const bool *used_members;                          // Of a constant or texture buffer.

    // Of an input or output that has a location.
    bool has_location;
    uint32_t location;
    uint32_t location_stride; // From one element to the next.
} Binding;

typedef struct ProgramLayout {
    const IrModule *module;
    Binding *bindings; // By the index of the global.
    uint32_t global_count;
    const struct TextureUnits *texture_units; // On OpenGL.
} ProgramLayout;

// For all the module's entry points, by the target and flags of its options. Reports conflicts.
const ProgramLayout *layout_program(const IrModule *module);
// The same for one stage of a `whole` that has several, whose slots it must not contradict.
const ProgramLayout *layout_stage(const IrModule *module, const ProgramLayout *whole);

// `global` must be older than the layout.
static inline const Binding *layout_binding(const ProgramLayout *program, IrRef global)
{
    return &program->bindings[ir_ref_index(global)];
}

// The resource type of a global that is a resource or an array of them. Otherwise NULL.
const IrResourceType *layout_resource_of(const IrModule *module, const IrGlobal *global);

static inline const IrResourceType *layout_resource_at(const IrModule *module, IrRef global)
{
    return layout_resource_of(module, ir_global(module, global));
}

// The declaration of a member of a constant or texture buffer.
static inline const IrMember *layout_member(const ProgramLayout *program, IrRef buffer,
                                            uint32_t index)
{
    return &ir_compound(program->module, layout_binding(program, buffer)->layout->type)
                ->members[index];
}

// The bytes of such a member that the buffer holds.
static inline uint32_t layout_stored_size(const Binding *buffer, uint32_t member)
{
    return buffer->member_sizes ? buffer->member_sizes[member]
                                : buffer->layout->members[member].layout->size;
}

// Whether the `#pragma def` is for the module's profile.
bool layout_obeys_reservation(const IrModule *module, const ReservedConstant *reserved);

// b, s, t or u.
char layout_register_class(const IrResourceType *type);

// Whether the APIs other than Direct3D take it for a storage buffer.
bool layout_is_storage_block(const IrResourceType *resource);

// How many registers of a class have a binding in WebGPU. Counters are of the class `u`.
uint32_t layout_webgpu_register_count(char register_class);

// The `t` or `s` registers that an instance of a class takes, or zero if the code uses none.
uint32_t layout_class_registers(const Binding *bindings, const IrClass *linked,
                                char register_class);

// The rule for structured buffers.
LayoutRule layout_storage_rule(VulkanLayout layout);

#endif
