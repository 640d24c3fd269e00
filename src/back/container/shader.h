// Wraps the code of a shader in a container, with its signatures and reflection.
#ifndef REFRACT_BACK_CONTAINER_SHADER_H
#define REFRACT_BACK_CONTAINER_SHADER_H

#include "back/container/container.h"
#include "layout/program.h"
#include "layout/signature.h"

// The words of STAT. Model 4 has those before STAT_GS_INSTANCES. Primitives, topologies, domains
// and partitionings have the values that their declarations have in the code.
typedef enum Statistic {
    STAT_INSTRUCTIONS,
    STAT_TEMPORARIES,
    STAT_DEFINITIONS,
    STAT_DECLARATIONS, // Of inputs and outputs.
    STAT_FLOAT_INSTRUCTIONS,
    STAT_INT_INSTRUCTIONS,
    STAT_UINT_INSTRUCTIONS,
    STAT_STATIC_FLOW_CONTROL,
    STAT_DYNAMIC_FLOW_CONTROL,
    STAT_MACRO_INSTRUCTIONS,
    STAT_TEMPORARY_ARRAYS,
    STAT_ARRAY_INSTRUCTIONS,
    STAT_CUTS,
    STAT_EMITS,
    STAT_TEXTURE_SAMPLES,
    STAT_TEXTURE_LOADS,
    STAT_TEXTURE_COMPARISONS,
    STAT_TEXTURE_BIASES,
    STAT_TEXTURE_GRADIENTS,
    STAT_MOVES,
    STAT_CONDITIONAL_MOVES,
    STAT_CONVERSIONS,
    STAT_BITWISE_INSTRUCTIONS,
    STAT_INPUT_PRIMITIVE,
    STAT_GS_OUTPUT_TOPOLOGY,
    STAT_GS_MAX_VERTICES,
    STAT_GATHERS,
    STAT_LEVEL_QUERIES,
    STAT_IS_SAMPLE_FREQUENCY,
    STAT_GS_INSTANCES,
    STAT_CONTROL_POINTS,
    STAT_HS_OUTPUT_PRIMITIVE,
    STAT_HS_PARTITIONING,
    STAT_TESSELLATOR_DOMAIN,
    STAT_BARRIERS,
    STAT_ATOMICS,
    STAT_TEXTURE_STORES,
    STAT_COUNT
} Statistic;

// The bits of SFI0.
enum {
    FEATURE_DOUBLES = 1 << 0,
    FEATURE_RAW_AND_STRUCTURED_IN_MODEL_4 = 1 << 1,
    FEATURE_UAVS_AT_EVERY_STAGE = 1 << 2,
    FEATURE_64_UAVS = 1 << 3,
    FEATURE_MINIMUM_PRECISION = 1 << 4,
    FEATURE_DOUBLE_EXTENSIONS = 1 << 5,
    FEATURE_SHADER_EXTENSIONS = 1 << 6,
    FEATURE_LEVEL_9_COMPARISON = 1 << 7,
    FEATURE_TILED_RESOURCES = 1 << 8,
    FEATURE_STENCIL_REF = 1 << 9,
    FEATURE_INNER_COVERAGE = 1 << 10,
    FEATURE_TYPED_UAV_LOADS = 1 << 11,
    FEATURE_RASTERIZER_ORDERED_VIEWS = 1 << 12,
    FEATURE_LAYER_BEFORE_RASTERIZER = 1 << 13,
};

typedef struct ContainerShader {
    const IrEntryPoint *entry;
    const ProgramLayout *layout;
    const Signatures *signatures; // With their used masks filled in.
    Bytes code;                   // From the version token on.
    Bytes level_9_code;           // The whole Aon9 part, if there is one.
    uint32_t statistics[STAT_COUNT];
    // Those that instructions need. Those that follow from resources and signatures are added.
    uint32_t features;
} ContainerShader;

// With the entry point's root signature, and stripped as the options ask.
Bytes container_write_shader(Env *env, const ContainerShader *shader);

#endif
