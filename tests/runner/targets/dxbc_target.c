// Direct3D 10 to 12 bytecode, by two routes: vkd3d's translator is the exact one, and Wine's
// d3d11 is the one that can be installed anywhere.
#include "dxbc/translate.h"
#include "targets/target.h"
#include "vulkan/runner.h"
#include "wine/client.h"

// Neither route refuses illegal code, so --validate runs the compiler's own checker.
#define ARGUMENTS "--target dxbc --validate"

// vkd3d-compiler has no switch for the extensions that these need.
static bool translation_has_feature(Feature feature)
{
    return feature != FEATURE_EARLY_LAYER_INDEX && feature != FEATURE_ORDERED_VIEWS &&
           vulkan_has_feature(feature);
}

const Target translated_dxbc_target = {
    .name = "dxbc",
    .lowest_model = MODEL(4, 0),
    .highest_model = MODEL(5, 1),
    .arguments = {[CONVENTION_DIRECT3D] = ARGUMENTS},
    .find_fault = translate_find_fault,
    .has_feature = translation_has_feature,
    .run = translate_and_run,
};

static bool wine_has_feature(Feature feature)
{
    return feature == FEATURE_GEOMETRY_SHADERS || feature == FEATURE_TESSELLATION ||
           feature == FEATURE_EARLY_LAYER_INDEX || feature == FEATURE_TYPED_UAV_LOADS ||
           feature == FEATURE_IS_LLVMPIPE || feature == FEATURE_IS_OLD_MESA;
}

const Target wine_dxbc_target = {
    .name = "dxbc",
    .lowest_model = MODEL(4, 0),
    .highest_model = MODEL(5, 0),
    .arguments = {[CONVENTION_DIRECT3D] = ARGUMENTS},
    .wrapper = "with-wine.sh",
    .has_feature = wine_has_feature,
    .run = wine_run,
};
