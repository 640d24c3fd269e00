// What only a library has: functions that are linked by name, and the state of a ray tracing
// pipeline. Targets with TARGET_LINKS_LIBRARIES are the only ones to get any of it, except that
// SPIR-V for a linker gets exported functions.
#ifndef REFRACT_IR_LIBRARY_H
#define REFRACT_IR_LIBRARY_H

#include "ir/type.h"

typedef enum IrDirection {
    IR_DIRECTION_IN,
    IR_DIRECTION_OUT,
    IR_DIRECTION_INOUT,
} IrDirection;

typedef struct IrParameter {
    IrMember declaration;
    IrDirection direction;
    // Where it lies, in IR_SPACE_PARAMETER. IR_NONE for a number, a vector or a matrix that is only
    // read or is the result: those are passed as values.
    IrRef global;
} IrParameter;

// A function that one library defines and another may call.
typedef struct IrPrototype {
    Atom symbol;
    IrParameter result;
    IrParameter *parameters;
    uint32_t count;
} IrPrototype;

typedef enum IrSubobjectKind {
    IR_SUBOBJECT_STATE_CONFIG,          // flags
    IR_SUBOBJECT_GLOBAL_ROOT_SIGNATURE, // text
    IR_SUBOBJECT_LOCAL_ROOT_SIGNATURE,  // text
    IR_SUBOBJECT_ASSOCIATION,           // a subobject, exports with semicolons between
    IR_SUBOBJECT_SHADER_CONFIG,         // the greatest sizes of payloads and of attributes
    IR_SUBOBJECT_PIPELINE_CONFIG,       // the greatest depth of recursion
    IR_SUBOBJECT_PIPELINE_CONFIG_1,     // that, flags
    IR_SUBOBJECT_TRIANGLE_HIT_GROUP,    // the shaders for any hit and the closest hit
    IR_SUBOBJECT_PROCEDURAL_HIT_GROUP,  // those, the intersection shader
    IR_SUBOBJECT_KIND_COUNT
} IrSubobjectKind;

enum {
    IR_SUBOBJECT_MAX_FIELDS = 3
};

typedef struct IrSubobject {
    Atom name;
    SourceLoc loc;
    IrSubobjectKind kind;
    uint32_t fields[IR_SUBOBJECT_MAX_FIELDS]; // Numbers, or atoms.
} IrSubobject;

typedef VEC(IrSubobject) IrSubobjects;

// Who may access a field of a ray payload. Each has IR_PAYLOAD_BITS in the field's mask.
typedef enum IrPayloadUser {
    IR_PAYLOAD_CALLER,
    IR_PAYLOAD_CLOSEST_HIT,
    IR_PAYLOAD_MISS,
    IR_PAYLOAD_ANY_HIT,
    IR_PAYLOAD_USER_COUNT
} IrPayloadUser;

enum {
    IR_PAYLOAD_READS = 1 << 0,
    IR_PAYLOAD_WRITES = 1 << 1,
    IR_PAYLOAD_BITS = 4,
};

#endif
