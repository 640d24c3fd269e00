// What passes between a worker and its Direct3D server, a Windows program under Wine.
//
// The worker writes a Request, the code of its shaders, its attributes and samplers, and then each
// resource followed by its contents. The server answers with a Reply. Unless that holds an error,
// the contents of each target and UAV follow in the same order, each with its counter after it.
#ifndef RUNNER_WINE_PROTOCOL_H
#define RUNNER_WINE_PROTOCOL_H

#include "targets/state.h"

enum {
    WIRE_SEMANTIC_SIZE = 64,
    WIRE_ERROR_SIZE = 256,
};

typedef enum Role {
    ROLE_CONSTANTS,
    ROLE_TEXTURE,
    ROLE_VERTICES,
    // The rest are read back.
    ROLE_UAV,
    ROLE_COLOUR_TARGET,
    ROLE_DEPTH_TARGET,
} Role;

typedef struct WireResource {
    Role role;
    uint32_t slot;
    Shape shape;
    Format format;
    uint32_t stride; // Of a structured buffer or a vertex stream.
    uint32_t is_raw;
    uint32_t width, height, depth, layers, levels, samples;
    uint32_t has_counter, counter;
    uint32_t size;
} WireResource;

typedef struct WireSampler {
    uint32_t slot;
    Sampler state;
} WireSampler;

typedef struct WireAttribute {
    uint32_t stream, offset;
    Format format;
    char semantic[WIRE_SEMANTIC_SIZE];
    uint32_t semantic_index;
} WireAttribute;

typedef struct Request {
    uint32_t code_sizes[SHADER_STAGE_COUNT]; // 0 for an absent stage.
    uint32_t attribute_count, sampler_count, resource_count;
    uint32_t group_counts[3];
    Topology topology;
    uint32_t control_points, vertex_count, instance_count;
    Comparison depth_test;
    uint32_t sample_mask;
    uint32_t viewport_count;
    Viewport viewports[MAX_VIEWPORTS];
} Request;

typedef struct Reply {
    char error[WIRE_ERROR_SIZE]; // Empty on success.
} Reply;

#endif
