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

typedef struct TextureUnits {
    VEC(TextureUnit) list;
    Map unit_index;
} TextureUnits;

// Under --bindings: numbers the units of a pipeline's stages together. The first way in which a
// texture is read has its slot, and the others follow all slots.
void layout_share_texture_units(const ProgramLayout *const *stages, uint32_t count);

// The index of the unit that an instruction reads through its first operand, a read-only texture.
uint32_t layout_texture_unit(const TextureUnits *units, const IrFunction *fn, const IrInst *inst);

#endif
