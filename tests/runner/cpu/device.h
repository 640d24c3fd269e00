// Runs a Work on the CPU runtime.
#ifndef RUNNER_CPU_DEVICE_H
#define RUNNER_CPU_DEVICE_H

#include "refract_cpu.h"
#include "targets/work.h"

// A loaded shader with its bindings.
typedef struct CpuStage {
    const refract_cpu_shader *shader;
    const refract_cpu_info *info;
    refract_cpu_state state;
    refract_cpu_thread *thread;
} CpuStage;

CpuStage cpu_stage_create(const Work *work, const Shader *shader);
// Leaves the test unless the status is success.
void cpu_expect_success(refract_cpu_status status);
// `pixel` may be NULL.
void cpu_draw(const Work *work, const CpuStage *vertex, const CpuStage *pixel);

#endif
