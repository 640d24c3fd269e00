// What a semantic means at one point of the pipeline.
#ifndef REFRACT_LAYOUT_VARYING_H
#define REFRACT_LAYOUT_VARYING_H

#include "ir/ir.h"

// IR_SV_NONE where the stage only hands the value on, as with SV_Position in a vertex.
IrSystemValue varying_meaning(const IrEntryPoint *entry, const IrGlobal *global);

// The type without the dimension of vertices or primitives.
IrType varying_type(const IrModule *module, const IrGlobal *global);

// Whether Vulkan gets a matrix as its columns. It does where the locations must be Direct3D's
// registers, and DXC passes rows otherwise.
bool varying_is_by_columns(const IrEntryPoint *entry, const IrGlobal *global);

#endif
