// Runs a file in the .shader_test format of vkd3d's test suite.
#ifndef RUNNER_SHADER_TEST_SHADER_TEST_H
#define RUNNER_SHADER_TEST_SHADER_TEST_H

#include "targets/target.h"

// `family` is 2, 4 or 6 for those models, or 0 for all that the target has.
void shader_test_run(const char *path, const Target *target, uint32_t family);

#endif
