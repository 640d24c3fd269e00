// Reflects types, constants and annotations.
#ifndef REFRACT_REFLECT_TYPES_H
#define REFRACT_REFLECT_TYPES_H

#include "layout/layout.h"
#include "refract_reflect.h"

typedef struct Reflector {
    const IrModule *module;
    Arena *arena;        // For the result.
    LayoutCache layouts; // Of what lies in no buffer.
    Map struct_types;    // From their layouts.
} Reflector;

const char *reflect_text(const Reflector *reflector, Atom atom);

// `declaration` has the source's name and shape for the type, where they are known.
const refract_type *reflect_type(Reflector *reflector, const Layout *layout, LayoutRule rule,
                                 const IrMember *declaration);
// For a type that lies in no buffer.
const refract_type *reflect_loose_type(Reflector *reflector, IrType type, Atom name);

const refract_value *reflect_value(const Reflector *reflector, Atom text, IrRef constant);
const refract_annotation *const *reflect_annotations(const Reflector *reflector,
                                                     IrAnnotations annotations);

const char *reflect_scalar_name(refract_scalar scalar);

#endif
