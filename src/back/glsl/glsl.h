// The GLSL targets: desktop, ES and Vulkan.
#ifndef REFRACT_BACK_GLSL_GLSL_H
#define REFRACT_BACK_GLSL_GLSL_H

#include "layout/program.h"
#include "layout/symbols.h"

// For OpenGL, it also lists what the host must bind.
Bytes glsl_compile(IrModule *module, const ProgramLayout *layout, SymbolVec *symbols);

#endif
