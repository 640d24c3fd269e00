// Runs work on Wine's Direct3D, through a server process that the worker keeps.
#ifndef RUNNER_WINE_CLIENT_H
#define RUNNER_WINE_CLIENT_H

#include "targets/work.h"

// `server_name` is the same in every call. Returns false after reporting a failure.
bool wine_run(const char *server_name, const Work *work);

#endif
