// A context keeps memory, files and parsed headers for the next compile. These belong to the whole
// library, since D3DCompile has no object for them, and many callers of DXC make a compiler for
// each shader.
#ifndef REFRACT_COM_CONTEXTS_H
#define REFRACT_COM_CONTEXTS_H

#include "refract.h"

// No other thread has it until it is given back. Returns NULL if there is no memory.
refract_context *contexts_take(void);
void contexts_give_back(refract_context *context);

#endif
