// The offsets that every Vulkan device takes.
#ifndef REFRACT_LAYOUT_STANDARD_H
#define REFRACT_LAYOUT_STANDARD_H

#include "layout/program.h"

// Whether the members of a buffer that has a layout keep the rules of the relaxed block layout.
bool layout_is_standard(const ProgramLayout *program, IrRef buffer);

#endif
