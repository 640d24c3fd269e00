// Runs work on Vulkan, for every target whose code is or becomes SPIR-V.
#ifndef RUNNER_VULKAN_RUNNER_H
#define RUNNER_VULKAN_RUNNER_H

#include "spirv/module.h"
#include "targets/target.h"

bool vulkan_has_feature(Feature feature);
bool vulkan_has_extension(const char *name);

// `modules` holds a Module for each of the work's shaders. Returns false after a failure.
bool vulkan_run(const Work *work, const GPtrArray *modules);

#endif
