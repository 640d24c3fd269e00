// What every part of the compiler may ask of the target. It asks for a trait, never for a name.
#ifndef REFRACT_BASE_TARGET_H
#define REFRACT_BASE_TARGET_H

#include "base/common.h"

typedef enum TargetTrait {
    // The form of the object, which no front end may ask for.
    TARGET_IS_TEXT = 1 << 0,      // Source text, which is its own listing.
    TARGET_IS_CONTAINER = 1 << 1, // A DXBC container.
    TARGET_IS_DIRECT3D = 1 << 2,  // Bytecode that fxc makes too.
    TARGET_IS_ES = 1 << 3,

    // Whose bindings and locations it has. With none of these, they are Direct3D's.
    TARGET_IS_VULKAN = 1 << 4, // This goes for the layouts of buffers and [[vk::...]] too.
    TARGET_IS_OPENGL = 1 << 5,
    TARGET_IS_WEBGPU = 1 << 6,
    TARGET_IS_METAL = 1 << 25,
    TARGET_HAS_LOCATIONS = TARGET_IS_VULKAN | TARGET_IS_OPENGL | TARGET_IS_WEBGPU | TARGET_IS_METAL,

    TARGET_LACKS_1D_TEXTURES = 1 << 7, // Or has them only without levels and layers.

    // What a front end may generate.
    TARGET_HAS_COMBINED_SAMPLERS = 1 << 8, // A texture and its sampler can be one resource.
    TARGET_HAS_FREE_OFFSETS = 1 << 9,      // It has IR_EVALUATE_AT_OFFSET.
    TARGET_HAS_JOINED_HULL = 1 << 10,      // A hull shader is one function.
    TARGET_HAS_SPECIALIZATION = 1 << 11,   // The host can change constants, and sizes with them.
    TARGET_HAS_COMPONENTS = 1 << 12,       // Several varyings can share a location.
    TARGET_HAS_FLOAT_FMA = 1 << 13,        // It has OP_FMA for floats of every size.
    TARGET_HAS_ADDRESSES = 1 << 14,        // It has OP_ADDRESS_LOAD and OP_ADDRESS_STORE.
    TARGET_HAS_TYPED_BLOCKS = 1 << 15,     // It has IR_RESOURCE_BLOCK.
    TARGET_HAS_INLINE_SPIRV = TARGET_HAS_TYPED_BLOCKS, // All of ir/inline_spirv.h.
    TARGET_HAS_ROOT_SIGNATURES = 1 << 16,
    TARGET_HAS_TESSELLATOR_IN_DOMAIN = 1 << 17, // Only the domain shader can describe it.
    TARGET_REPORTS_FAULTS = 1 << 18,            // It can tell of a failed assertion.
    TARGET_RUNS_TESTS = 1 << 19,                // A function with [test] is an entry point.
    TARGET_HOLDS_ALL_STAGES = 1 << 20,          // One object has the shaders of a whole mix.
    TARGET_HAS_FXC_REGISTERS = 1 << 21,   // As from model 4 on, with fxc's limits and leniency.
    TARGET_HAS_DXC_REGISTERS = 1 << 22,   // With DXC's signatures and its order of resources.
    TARGET_TAKES_ANY_PAYLOAD = 1 << 23,   // OP_DISPATCH_MESH takes a shared or a private global.
    TARGET_LINKS_LIBRARIES = 1 << 24,     // It has all of ir/library.h.
    TARGET_REFLECTS_RAW_BLOCKS = 1 << 26, // A storage block keeps its type in the reflection.
    TARGET_HAS_DXC_CHECKS = 1 << 27,      // What DXC refuses only when it writes DXIL is an error.
    // It has OP_GATHER_RAW, OP_WRITE_FEEDBACK and, from model 6.7 on, any texel offset.
    TARGET_HAS_ADVANCED_TEXTURES = 1 << 28,
    TARGET_HAS_SCOPED_BARRIERS = 1 << 29, // It has OP_SCOPED_BARRIER.
    TARGET_HAS_QUERY_HANDLES = 1 << 30,   // A ray query is a number from OP_QUERY_ALLOCATE.
} TargetTrait;

// lower/target.h
typedef struct TargetInfo TargetInfo;

// What --target names: a back end, and the variant of it.
typedef struct Target {
    const char *name;
    uint32_t version; // Of the language that it writes, or zero.
    uint32_t traits;
    const TargetInfo *info;
} Target;

#endif
