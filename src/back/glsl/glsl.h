// The GLSL targets: desktop, ES and Vulkan.
#ifndef REFRACT_BACK_GLSL_GLSL_H
#define REFRACT_BACK_GLSL_GLSL_H

#include "layout/program.h"

Bytes glsl_compile(IrModule *module, const ProgramLayout *layout);

#endif
