// Direct3D 10 to 12 bytecode.
#include "dxbc/translate.h"
#include "targets/target.h"
#include "vulkan/runner.h"

const Target dxbc_target = {
    .name = "dxbc",
    .lowest_model = MODEL(4, 0),
    .highest_model = MODEL(5, 1),
    .arguments = {[CONVENTION_DIRECT3D] = "--target dxbc"},
    .find_fault = translate_find_fault,
    .has_feature = vulkan_has_feature,
    .run = translate_and_run,
};
