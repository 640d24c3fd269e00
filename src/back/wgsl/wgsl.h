// WGSL, the shading language of WebGPU.
#ifndef REFRACT_BACK_WGSL_WGSL_H
#define REFRACT_BACK_WGSL_WGSL_H

#include "layout/program.h"
#include "layout/symbols.h"

// It also lists what the host must bind.
Bytes wgsl_compile(IrModule *module, const ProgramLayout *layout, SymbolVec *symbols);

#endif
