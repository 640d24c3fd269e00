// One draw or dispatch with all that it uses, in the terms of no particular API.
//
// The readers of the test formats fill a Work, and a target runs it. Host memory holds the
// contents of every resource before and after.
#ifndef RUNNER_TARGETS_WORK_H
#define RUNNER_TARGETS_WORK_H

#include "targets/state.h"

#include <glib.h>

#define NONE UINT32_MAX

// Which API's rules connect the shaders to their resources and to each other.
typedef enum Convention {
    CONVENTION_DIRECT3D, // Registers and semantics.
    CONVENTION_VULKAN,   // Bindings and locations.
    CONVENTION_COUNT,
} Convention;

typedef struct SpecializationConstant {
    uint32_t id;
    uint32_t size;
    uint64_t bits;
} SpecializationConstant;

typedef struct Shader {
    ShaderStage stage;
    const char *entry_point;
    GBytes *code;
    GPtrArray *constants; // Of SpecializationConstant; may be NULL.
} Shader;

typedef struct Resource {
    Shape shape;
    Format format;
    uint32_t stride; // Of a structured buffer, or 0.
    bool is_raw;
    uint32_t width, height, depth, layers, levels, samples;
    // By level, layer, slice and row, with no padding. It holds the average of the samples.
    uint8_t *data;
    size_t size;
    struct Resource *counter; // One word, or NULL.
    // The device's copy. Whoever changes `data` clears `is_on_device`.
    void *device_copy;
    bool is_on_device;
} Resource;

typedef struct Transform {
    float rows[3][4];
} Transform;

// Triangles, or boxes for an intersection shader.
typedef struct Geometry {
    bool is_boxes;
    Resource *points;
    uint32_t stride;
    uint32_t count;    // Of vertices or boxes.
    Resource *indices; // 32 bits each, or NULL.
    uint32_t index_count;
    Transform transform;
} Geometry;

typedef struct Instance {
    GPtrArray *geometries;
    Transform transform;
    uint32_t id, mask, hit_group_offset;
    uint32_t flags; // The bits that Direct3D and Vulkan share.
} Instance;

typedef enum DescriptorKind {
    DESCRIPTOR_ANY, // Whatever the shader declares.
    DESCRIPTOR_UNIFORM_BUFFER,
    DESCRIPTOR_STORAGE_BUFFER,
    DESCRIPTOR_TEXEL_BUFFER,
    DESCRIPTOR_STORAGE_TEXEL_BUFFER,
    DESCRIPTOR_IMAGE,
    DESCRIPTOR_STORAGE_IMAGE,
    DESCRIPTOR_SAMPLER,
    DESCRIPTOR_IMAGE_WITH_SAMPLER,
    DESCRIPTOR_SCENE,
} DescriptorKind;

// One resource, or one element of an array of them, and the addresses by which shaders find it.
typedef struct Binding {
    DescriptorKind kind;
    char register_class;                    // b, s, t or u. Only u is read back.
    uint32_t number, space;                 // Direct3D's address.
    uint32_t set, binding, counter_binding; // Vulkan's, with `element`.
    uint32_t element;
    uint32_t heap_index; // In place of both, or NONE.
    Resource *resource;
    const Sampler *sampler;
    GPtrArray *instances; // Of a scene to trace rays in.
} Binding;

typedef struct Attribute {
    uint32_t stream, offset;
    Format format;
    const char *semantic;
    uint32_t semantic_index;
} Attribute;

typedef struct Blend {
    uint32_t op;                  // 0: none. Otherwise one more than Vulkan's number.
    uint32_t source, destination; // Vulkan's numbers, up to those of the constant colour.
} Blend;

typedef struct Blending {
    Blend colour, alpha; // Both or neither have an op.
    uint32_t kept_channels;
} Blending;

typedef struct Draw {
    Topology topology;
    uint32_t control_points;
    uint32_t vertex_count, instance_count;
    Resource *streams[MAX_VERTEX_STREAMS];
    GPtrArray *attributes; // Under Vulkan's convention, the index is the location.
    Resource *colour_targets[MAX_COLOUR_TARGETS];
    Resource *depth_target;
    Comparison depth_test;
    bool has_depth_bounds;
    float depth_bounds[2];
    uint32_t sample_mask;
    bool is_front_clockwise;
    bool has_integer_pixel_centres; // As in Direct3D 9.
    uint32_t viewport_count;        // 0: one over the whole target.
    Viewport viewports[MAX_VIEWPORTS];

    // No test format has the rest, and only Vulkan and the CPU read it.
    Resource *indices; // Or NULL. `vertex_count` then counts these.
    uint32_t index_size;
    bool is_per_instance[MAX_VERTEX_STREAMS];
    bool culls_front, culls_back, keeps_depth;
    uint32_t scissor[4]; // Left, top, width and height. Without a width there is none.
    Blending blendings[MAX_COLOUR_TARGETS];
    float blend_constant[4];
    uint32_t repeats; // How often Vulkan clears the depth and draws again, for timing.
} Draw;

// The shaders are given by entry point, or NULL.
typedef struct HitGroup {
    const char *closest_hit, *any_hit, *intersection;
} HitGroup;

typedef struct RayTable {
    uint32_t recursion_depth;
    GPtrArray *ray_generation, *misses, *callables; // Of entry points.
    GPtrArray *hit_groups;
} RayTable;

// The stages of its shaders say whether it draws, dispatches or traces rays.
typedef struct Work {
    Convention convention;
    GPtrArray *shaders;
    // They are one program. The runner changes nothing in them, and a register is a dense slot.
    bool is_linked;
    GPtrArray *bindings;
    uint8_t push_constants[MAX_PUSH_CONSTANT_BYTES];
    // The buffers whose device addresses replace those bytes, eight at a time.
    Resource *pushed_addresses[MAX_PUSH_CONSTANT_BYTES / sizeof(uint64_t)];
    uint32_t counts[3]; // Of compute or mesh groups, or of rays.
    Draw draw;
    RayTable rays;
} Work;

// All that these make belongs to the test's scratch.
Work *work_create(Convention convention);
Shader *work_add_shader(Work *work, ShaderStage stage, const char *entry_point, GBytes *code);
Binding *work_add_binding(Work *work, char register_class, uint32_t number);
const Shader *work_find_shader(const Work *work, ShaderStage stage);
uint32_t work_stream_stride(const Work *work, uint32_t stream);

uint32_t format_size(Format format);

// It has one level, layer and sample of one texel, and no contents yet.
Resource *resource_create(Shape shape, Format format);
// A buffer of words. `data` is copied; NULL gives zeros.
Resource *resource_create_buffer(const void *data, size_t size);
// A 2D image of zeros.
Resource *resource_create_image(Format format, uint32_t width, uint32_t height);
// Gives an image as many zeroed bytes as its extents call for.
void resource_allocate(Resource *resource);
// The bytes in all layers of one level.
size_t resource_level_size(const Resource *resource, uint32_t level);
// The texel of a 2D image, or NULL if it equals the image's first.
const void *resource_texel_unlike_first(const Resource *resource, uint32_t x, uint32_t y);
void resource_fill(Resource *resource, const void *texel);

#endif
