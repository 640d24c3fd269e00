// Runs a test of the mixer: an .sdsl file whose comments give inputs and what is to be drawn.
#ifndef RUNNER_MIX_MIX_H
#define RUNNER_MIX_MIX_H

#include "targets/target.h"

void mix_run(const char *path, const Target *target);

#endif
