// Runs GLSL on llvmpipe through EGL, binding everything by the names in the reflection.
//
// EGL and conda-forge's lavapipe cannot be used in one process.
#ifndef RUNNER_OPENGL_RUNNER_H
#define RUNNER_OPENGL_RUNNER_H

#include "targets/target.h"

const char *opengl_find_fault(GBytes *code);
bool opengl_has_feature(Feature feature);
bool opengl_run(const Work *work);

#endif
