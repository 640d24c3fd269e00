// The comments that fxc's listing has around the instructions.
#ifndef REFRACT_BACK_CONTAINER_LISTING_H
#define REFRACT_BACK_CONTAINER_LISTING_H

#include "back/container/container.h"

// Buffer definitions, bindings and signatures. Returns NULL, or what is wrong with the container.
const char *container_list_header(Buffer *out, const Container *container);

// The count of instruction slots.
void container_list_footer(Buffer *out, const Container *container);

#endif
