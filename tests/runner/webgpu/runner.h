// Has Dawn judge and run WGSL, binding everything by the symbols in the reflection.
#ifndef RUNNER_WEBGPU_RUNNER_H
#define RUNNER_WEBGPU_RUNNER_H

#include "targets/target.h"

const char *webgpu_find_fault(GBytes *code);
bool webgpu_has_feature(Feature feature);
bool webgpu_run(const Work *work);

#endif
