// OpenGL's binding points, where they are not simply Direct3D's registers.
//
// A uniform block is bound at its b register and an image at its u register. OpenGL has no samplers
// apart from textures, and one kind of storage block for both t and u registers.
#ifndef REFRACT_LAYOUT_OPENGL_H
#define REFRACT_LAYOUT_OPENGL_H

#include "layout/program.h"

// A texture, or an array of them, as one sampler reads it.
typedef struct TextureUnit {
    IrRef texture;
    IrRef sampler; // IR_NONE if it is only loaded from or measured.
    uint32_t sampler_element;
    bool compares;
    // The texture's t register if that is free, else the first free unit after all t registers.
    uint32_t unit;
} TextureUnit;

typedef struct OpenGLBindings {
    VEC(TextureUnit) units;
    // By global: the storage block of a buffer, and that of its counter. Writable buffers are at
    // their u registers. The others follow, in order of declaration.
    uint32_t *storage;
    uint32_t *counters;
    Map unit_index;
} OpenGLBindings;

const OpenGLBindings *layout_opengl(const ProgramLayout *program);

// The index of the unit that an instruction reads through its first operand, a read-only texture.
uint32_t layout_texture_unit(const OpenGLBindings *bindings, const IrFunction *fn,
                             const IrInst *inst);

bool layout_is_storage_block(const IrResourceType *resource);

#endif
