// Formats and pipeline state, as plain values that can be sent to another process.
#ifndef RUNNER_TARGETS_STATE_H
#define RUNNER_TARGETS_STATE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_COLOUR_TARGETS = 8,
    MAX_VERTEX_STREAMS = 16,
    MAX_VIEWPORTS = 16,
    MAX_PUSH_CONSTANT_BYTES = 128,
};

// Those of a draw are in pipeline order.
typedef enum ShaderStage {
    SHADER_VERTEX,
    SHADER_HULL,
    SHADER_DOMAIN,
    SHADER_GEOMETRY,
    SHADER_AMPLIFICATION,
    SHADER_MESH,
    SHADER_PIXEL,
    SHADER_COMPUTE,
    SHADER_RAY_GENERATION,
    SHADER_MISS,
    SHADER_CLOSEST_HIT,
    SHADER_ANY_HIT,
    SHADER_INTERSECTION,
    SHADER_CALLABLE,
    SHADER_STAGE_COUNT,
} ShaderStage;

typedef enum NumberKind {
    NUMBER_FLOAT,
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_DEPTH,
} NumberKind;

typedef struct Format {
    NumberKind kind;
    uint32_t channel_bytes;
    uint32_t channels;
} Format;

typedef enum Shape {
    SHAPE_BUFFER,
    SHAPE_1D,
    SHAPE_2D,
    SHAPE_3D,
    SHAPE_CUBE,
} Shape;

// In Vulkan's order, which is also Direct3D's.
typedef enum Comparison {
    COMPARE_NEVER,
    COMPARE_LESS,
    COMPARE_EQUAL,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_NOT_EQUAL,
    COMPARE_GREATER_EQUAL,
    COMPARE_ALWAYS,
} Comparison;

typedef enum AddressMode {
    ADDRESS_CLAMP,
    ADDRESS_WRAP,
    ADDRESS_MIRROR,
    ADDRESS_BORDER,
} AddressMode;

typedef struct Sampler {
    bool is_min_linear, is_mag_linear, is_mip_linear;
    AddressMode address[3];
    bool compares;
    Comparison comparison;
} Sampler;

// Direct3D 9's semantics, in the order of D3DDECLUSAGE.
#define D3D9_USAGE_NAMES                                                                           \
    "POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE", "TEXCOORD", "TANGENT",           \
        "BINORMAL", "TESSFACTOR", "POSITIONT", "COLOR", "FOG", "DEPTH", "SAMPLE"

typedef enum Topology {
    TOPOLOGY_TRIANGLE_LIST,
    TOPOLOGY_TRIANGLE_STRIP,
    TOPOLOGY_LINE_LIST,
    TOPOLOGY_POINT_LIST,
    TOPOLOGY_PATCH_LIST,
} Topology;

typedef struct Viewport {
    float x, y, width, height;
} Viewport;

#endif
