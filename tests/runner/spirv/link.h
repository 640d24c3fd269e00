// Links SPIR-V stages as Direct3D does: by semantic, whatever locations the compiler chose.
#ifndef RUNNER_SPIRV_LINK_H
#define RUNNER_SPIRV_LINK_H

#include "spirv/module.h"

// Gives new locations to the varyings between `modules`, which are in pipeline order.
void link_by_semantic(const GPtrArray *modules);

#endif
