// Places: what an expression names, evaluated once, and then read or written any number of times.
#ifndef REFRACT_FRONT_IRGEN_PLACE_H
#define REFRACT_FRONT_IRGEN_PLACE_H

#include "front/ast/ast.h"
#include "ir/builder.h"
#include "layout/layout.h"

typedef struct Emitter Emitter;
typedef struct Varying Varying;

typedef enum PlaceKind {
    PLACE_VALUE,   // `ref` is the value. It cannot be written.
    PLACE_POINTER, // `ref` points to it.
    PLACE_TEXEL,   // In the texture `ref`, at `index` and `level`.
    // The inputs or outputs `varying` of the vertex `index`, or of all if that is IR_NONE. Those
    // that belong to no vertex have a literal there.
    PLACE_VARYING,
    // Lies as `layout` says: `ref` bytes into the raw buffer `index`, or without one at the device
    // address `ref`, which is a multiple of `level`.
    PLACE_ADDRESS,
    PLACE_JOINED, // A constructor, as in float3(a, b) = c: it has `index` places in `parts`.
    // The rest lie in `whole`. Writing them may read the whole, change it and write it back.
    PLACE_PART,       // The element or member `index`.
    PLACE_COMPONENTS, // A swizzle.
    PLACE_BITS,       // The bit-field `field`; `whole` is its storage.
    PLACE_CAST,
} PlaceKind;

typedef struct Place {
    uint8_t kind; // PlaceKind
    bool is_precise;
    bool is_write_only;                    // A mesh shader's output.
    uint8_t components[AST_MAX_DIMENSION]; // As in EXPR_SWIZZLE.
    IrRef ref;
    IrRef index;
    IrRef level;
    Atom name; // For the values that are stored.
    const AstType *type;
    const struct Place *whole;
    union {
        const Varying *varying;
        const Layout *layout;
        const AstVariable *field;
        const AstType *texel_type;
        const struct Place *parts;
    };
} Place;

static inline Place place_of_value(IrRef value, const AstType *type)
{
    return (Place){.kind = PLACE_VALUE, .ref = value, .type = type->plain};
}

static inline Place place_of_pointer(IrRef pointer, const AstType *type)
{
    return (Place){.kind = PLACE_POINTER, .ref = pointer, .type = type->plain};
}

// These narrow a place to a part of it, which has the given type.
void place_member(Emitter *e, Place *place, const AstVariable *field);
void place_element(Emitter *e, Place *place, IrRef index, const AstType *type);
void place_swizzle(Emitter *e, Place *place, const uint8_t *components, const AstType *type);
void place_cast(Emitter *e, Place *place, const AstType *type);

IrRef place_load(Emitter *e, const Place *place);
void place_store(Emitter *e, const Place *place, IrRef value);

// A pointer to exactly this place, or IR_NONE if there can be none. Texels have none.
IrRef place_pointer(Emitter *e, const Place *place);
// The same, but it also reaches a device address, as only an atomic can.
IrRef place_atomic_pointer(Emitter *e, const Place *place);

#endif
