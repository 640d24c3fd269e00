// The settings of one compile, as the arguments gave them and with the defaults filled in.
#ifndef REFRACT_BASE_OPTIONS_H
#define REFRACT_BASE_OPTIONS_H

#include "base/target.h"
#include "base/text.h"

typedef enum Stage {
    STAGE_VERTEX,
    STAGE_HULL,
    STAGE_DOMAIN,
    STAGE_GEOMETRY,
    STAGE_PIXEL,
    STAGE_COMPUTE,
    STAGE_AMPLIFICATION,
    STAGE_MESH,
    STAGE_RAY_GENERATION,
    STAGE_INTERSECTION,
    STAGE_ANY_HIT,
    STAGE_CLOSEST_HIT,
    STAGE_MISS,
    STAGE_CALLABLE,
    // The rest occur only in profiles.
    STAGE_LIBRARY,
    STAGE_EFFECT,
    STAGE_ROOT_SIGNATURE,
} Stage;

// "vertex", "closesthit" and so on, as in the `shader` attribute.
const char *stage_name(Stage stage);
// What its profiles start with, as "vs". Empty if it has none.
const char *stage_prefix(Stage stage);

#define MODEL(major, minor) ((major)*16u + (minor))

typedef enum ProfileVariant {
    PROFILE_PLAIN,
    PROFILE_2_A,
    PROFILE_2_B,
    PROFILE_SOFTWARE,
    PROFILE_LEVEL_9_1,
    PROFILE_LEVEL_9_3,
} ProfileVariant;

typedef struct Profile {
    const char *name;
    Stage stage;
    uint32_t model; // MODEL(major, minor)
    ProfileVariant variant;
} Profile;

// Returns false if `name` is no profile.
bool profile_parse(const char *name, Profile *profile);

typedef enum VulkanLayout {
    VULKAN_LAYOUT_DEFAULT,
    VULKAN_LAYOUT_DX,
    VULKAN_LAYOUT_GL,
    VULKAN_LAYOUT_SCALAR,
} VulkanLayout;

// What becomes of denormal 32-bit floats.
typedef enum Denormals {
    DENORMALS_ANY,
    DENORMALS_PRESERVE,
    DENORMALS_FLUSH,
} Denormals;

#define ALL_SPACES UINT32_MAX

typedef struct BindingShift {
    char register_class; // b, s, t or u
    int32_t shift;
    uint32_t space; // Or ALL_SPACES.
} BindingShift;

typedef struct ExplicitBinding {
    bool is_given;
    uint32_t binding;
    uint32_t set;
} ExplicitBinding;

// -fvk-bind-register
typedef struct RegisterBinding {
    char register_class;
    uint32_t number;
    uint32_t space;
    ExplicitBinding to;
} RegisterBinding;

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef struct VulkanOptions {
    uint32_t vulkan_minor;  // The x of Vulkan 1.x.
    uint32_t spirv_version; // SPIRV_VERSION(major, minor)
    VulkanLayout layout;
    TextVec extensions; // -fspv-extension; empty allows the default set.
    VEC(BindingShift) shifts;
    VEC(RegisterBinding) register_bindings;
    ExplicitBinding globals_binding;
    ExplicitBinding resource_heap_binding;
    ExplicitBinding sampler_heap_binding;
    ExplicitBinding counter_heap_binding;
    bool auto_shift_bindings;
    bool fxc_bindings; // --fxc-bindings: a binding is fxc's register number plus its shift.
    bool only_standard_offsets; // A buffer that needs scalarBlockLayout is declared as words.
    bool invert_y;
    bool dx_position_w;
    bool nonzero_base_instance;
    bool nonzero_base_vertex;
    bool alphabetical_locations; // -fvk-stage-io-order=alpha
    bool packs_locations;        // -pack-optimized
    bool reflect;
    bool flatten_resource_arrays;
    bool preserve_bindings;
    bool preserve_interface;
    bool legacy_buffer_matrix_order;
    bool maximal_reconvergence;
    bool memory_model;
    bool has_linkage;       // universal1.5: the module is for a linker, and may export functions.
    bool combines_textures; // Each is a combined image sampler, whichever sampler the code names.
    bool unknown_image_format;
    bool embed_source;            // -fspv-debug=source and its relatives
    const char *entry_point_name; // -fspv-entrypoint-name
} VulkanOptions;

typedef enum FlowPreference {
    FLOW_AS_IT_PAYS,
    FLOW_AVOIDED,   // -Gfa
    FLOW_PREFERRED, // -Gfp
} FlowPreference;

typedef struct Direct3DOptions {
    FlowPreference flow_preference;
    bool strip_reflection;
    bool strip_debug;
    bool strip_root_signature;
    bool strip_private;
    bool all_resources_bound;
    bool takes_least_model; // No profile was named, so the code decides.
    bool no_preshaders;     // -Op
    bool unbounded_descriptor_tables;
    const char *root_signature_macro;
    uint32_t root_signature_model; // MODEL(1, 0) or MODEL(1, 1)
    bool has_validator_version;
    uint32_t validator_version; // In the form of a model.
    uint32_t recorded_flags;    // The D3DCOMPILE flags that a container tells of.
} Direct3DOptions;

// Each bounds something that bad input could otherwise grow without end.
typedef struct Limits {
    uint32_t nesting_depth; // Of expressions, statements and types.
    uint32_t macro_depth;
    uint32_t include_depth;
    uint32_t template_depth;
    uint32_t errors;
    uint32_t tokens;
    uint32_t instructions; // In one function, after inlining and unrolling.
    size_t memory_bytes;
} Limits;

// --bindings; see layout/plan.h.
typedef enum BindingScheme {
    BINDINGS_NATIVE, // Each target has its own rules.
    BINDINGS_DENSE,
    BINDINGS_SDL,
    BINDINGS_SOKOL,
} BindingScheme;

// What the code after the front end may know. The rest is in base/language.h.
typedef struct Options {
    Target target;

    bool ieee_strict;       // -Gis
    bool partial_precision; // -Gpp
    bool resources_may_alias;
    Denormals denormals;
    bool legacy_resource_reservation;
    uint32_t written_hlsl_version; // Of the text that the HLSL target writes.
    bool remap_depth;              // From Direct3D's depth range to OpenGL's.
    uint32_t msl_version;          // In the form of a model, or zero for the latest.
    bool msl_unchecked_buffers;
    BindingScheme bindings;

    uint32_t optimization_level; // 0 to 3
    bool debug_info;
    bool check_faults;  // On the CPU, report NaNs and accesses out of range.
    bool traces;        // On the CPU, print each assignment.
    uint32_t wave_size; // On the CPU. Zero leaves it to the shader.
    bool has_default_space;
    uint32_t default_space; // -auto-binding-space

    bool warnings_are_errors;
    bool no_warnings;
    bool warns_of_uninitialized;
    TextVec disabled_warnings;
    TextVec fatal_warnings; // -Werror=NAME

    TextVec dump_after;
    TextVec skipped_passes;
    bool validate;
    bool time;

    VulkanOptions vulkan;
    Direct3DOptions direct3d;
    Limits limits;
} Options;

// They have no target yet.
Options options_default(void);

static inline bool target_has(const Options *options, TargetTrait trait)
{
    return options->target.traits & trait;
}

// What its features depend on: the version of its language, or else the shader model.
static inline uint32_t target_version(const Options *options, const Profile *profile)
{
    return options->target.version ? options->target.version : profile->model;
}

#endif
