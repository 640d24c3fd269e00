// A kind of output, with the way to check it and the device that runs it.
#ifndef RUNNER_TARGETS_TARGET_H
#define RUNNER_TARGETS_TARGET_H

#include "targets/work.h"

// Shader models are written as tens and units: 51 is 5.1.
#define MODEL(major, minor) ((major)*10u + (minor))

typedef enum Feature {
    FEATURE_FLOAT16,
    FEATURE_FLOAT64,
    FEATURE_INT16,
    FEATURE_INT64,
    FEATURE_INT64_SHARED_ATOMICS,
    FEATURE_INT64_BUFFER_ATOMICS,
    FEATURE_INT64_IMAGE_ATOMICS,
    FEATURE_WAVE_OPERATIONS,
    FEATURE_ORDERED_VIEWS,
    FEATURE_GEOMETRY_SHADERS,
    FEATURE_TESSELLATION,
    FEATURE_EARLY_LAYER_INDEX, // Layer and viewport indices from before the geometry stage.
    FEATURE_DEPTH_BOUNDS,
    FEATURE_TYPED_UAV_LOADS,
    FEATURE_MESH_SHADERS,
    FEATURE_RAY_QUERIES,
    FEATURE_RAY_PIPELINES,
    // Not abilities, but drivers whose faults the tests know.
    FEATURE_IS_LLVMPIPE,
    FEATURE_IS_OLD_MESA, // Before 23.3.
} Feature;

// A target opens its device when it is first asked about it or given work.
typedef struct Target {
    const char *name;
    uint32_t lowest_model, highest_model;
    // The compiler's arguments for each convention. Vulkan's are NULL if it cannot be followed.
    const char *arguments[CONVENTION_COUNT];
    // Those under which a program draws as on Direct3D, if the first of these will not do.
    const char *program_arguments;
    // What the target's language cannot express, in the words of the compiler's error. The list
    // ends with NULL, and the manual has it too.
    const char *const *lacking;
    bool writes_effects; // Those for its models.
    bool runs_mixes;
    bool is_for_direct3d12; // So it runs .test files by their registers.
    bool may_round_colours; // To halves.
    // If the output is HLSL: the target for which it is compiled again.
    const struct Target *next;
    // A script that sets the device's surroundings up and runs the program in them, or NULL.
    const char *wrapper;
    // Is given all the code of a test before it starts, if starting a compiler is slow. May be
    // absent.
    void (*prepare)(const GPtrArray *codes, bool will_run);
    // Returns what the validator says against `code`, or NULL. Absent if there is no validator.
    const char *(*find_fault)(GBytes *code);
    // Returns why valid code cannot be run by this route, or NULL. May be absent.
    const char *(*find_lack)(GBytes *code);
    bool (*has_feature)(Feature feature);
    // Takes the name of a Vulkan extension. Needed only for Vulkan's convention.
    bool (*has_extension)(const char *name);
    // Returns whether there are results. If not, it has reported why.
    bool (*run)(const Work *work);
} Target;

extern const Target spirv_target;
extern const Target cpu_target, cpu_jit_target;
extern const Target translated_dxbc_target, wine_dxbc_target;
extern const Target translated_d3d9_target, wine_d3d9_target;
extern const Target dxil_target, msl_target;

// The flags under which code for Vulkan follows Direct3D's convention. The thousands of a binding
// give its register class.
#define VULKAN_AS_DIRECT3D                                                                         \
    "-fvk-use-dx-layout -fvk-use-dx-position-w --fxc-bindings "                                    \
    "-fvk-s-shift 1000 all -fvk-u-shift 2000 all -fvk-t-shift 3000 all"

// Runs a work whose shaders have become these modules, each a Module of spirv/module.h.
bool spirv_run_modules(const Work *work, const GPtrArray *modules);

// Counts the work as skipped.
bool target_run_nothing(const Work *work);

// Both return NULL if there is no such target.
const Target *target_find(const char *name);
// A copy that claims every ability and runs no work, so that tests compile all their shaders.
const Target *target_without_device(const Target *target);
const Target *source_target_find(const char *name);

#endif
