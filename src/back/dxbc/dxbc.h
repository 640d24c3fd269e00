// The back end for shader models 4.0 to 5.1. docs/direct3d.md describes what it emits.
#ifndef REFRACT_BACK_DXBC_DXBC_H
#define REFRACT_BACK_DXBC_DXBC_H

#include "layout/program.h"

// Lowers the optimised module in place and writes its entry point as a DXBC container, in
// env->arena. What the profile cannot do is reported as an error, and there are then no bytes.
// `level_9_part` is for the level 9 profiles, and otherwise has no data.
Bytes dxbc_compile(IrModule *module, const ProgramLayout *layout, Bytes level_9_part);

#endif
