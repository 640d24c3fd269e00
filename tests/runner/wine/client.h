// Runs work on Wine's Direct3D 11, through a server process that the worker keeps.
#ifndef RUNNER_WINE_CLIENT_H
#define RUNNER_WINE_CLIENT_H

#include "targets/work.h"

// Returns false after reporting a failure.
bool wine_run(const Work *work);

#endif
