// Runs a file in the format of LLVM's offload test suite.
#ifndef RUNNER_OFFLOAD_OFFLOAD_H
#define RUNNER_OFFLOAD_OFFLOAD_H

#include "targets/target.h"

void offload_run(const char *path, const Target *target);

#endif
