// What can be done with locations before the program is laid out.
#ifndef REFRACT_LAYOUT_LOCATIONS_H
#define REFRACT_LAYOUT_LOCATIONS_H

#include "layout/program.h"

// By global, the locations that a vertex shader's inputs get, or would get if the target had any.
const Binding *layout_locate_attributes(const IrModule *module, const IrEntryPoint *entry);

// -pack-optimized: gives each varying without a location one, and a component in it.
void layout_pack_locations(IrModule *module);

#endif
