// Describes a Work to server.mjs, as one line of JSON.
#ifndef RUNNER_WEBGPU_REQUEST_H
#define RUNNER_WEBGPU_REQUEST_H

#include "targets/work.h"

// Adds to `resources` those that the request holds, in its order.
const char *webgpu_describe_work(const Work *work, GPtrArray *resources);
const char *webgpu_describe_code(GBytes *code);

#endif
