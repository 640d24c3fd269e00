// Turns calls of builtins into IR. It knows IR types only, so every source language can use it.
#ifndef REFRACT_FRONT_BUILTINS_EMIT_H
#define REFRACT_FRONT_BUILTINS_EMIT_H

#include "ir/builder.h"

// Emits the builtin that builtin_match chose, at b->loc, and gives its value or IR_NONE.
//
// `arguments` has a method's object first: a handle, or what stands for a ray query. Each of the
// rest has its parameter's type and is
// - a value, if the parameter is `in`; for a string, ir_literal of its atom;
// - a pointer to a temporary, if it is `out`;
// - a pointer to the place itself, if it is by reference (see builtin_texel_pointer).
//
// Reports a builtin that is newer than the profile.
IrRef builtin_emit(IrBuilder *b, uint32_t id, IrType result, const IrRef *arguments,
                   uint32_t count);

// Whether it is arithmetic on values of one scalar type, and can be emitted for any such type.
bool builtin_folds(uint32_t id);

// Calls that touch a stage's interface. builtin_emit does not take them.
typedef enum BuiltinInterface {
    BUILTIN_INTERFACE_NONE,
    BUILTIN_INTERFACE_APPEND,        // stream, vertex
    BUILTIN_INTERFACE_RESTART_STRIP, // stream
    // structure, flags, mask, hit group offset, hit group stride, miss index, RayDesc, inout
    // payload
    BUILTIN_INTERFACE_TRACE_RAY,
    BUILTIN_INTERFACE_CALL_SHADER,   // index, inout data
    BUILTIN_INTERFACE_REPORT_HIT,    // t, kind, attributes
    BUILTIN_INTERFACE_DISPATCH_MESH, // x, y, z, payload
    BUILTIN_INTERFACE_MODE,          // An execution mode, its literals
    BUILTIN_INTERFACE_MODE_WITH_IDS,
} BuiltinInterface;

BuiltinInterface builtin_interface(uint32_t id);

// Subscripts of textures and typed buffers. `level` is the mip level, the sample index of a
// multisampled texture, or IR_NONE. Values have the type of the texture's element.
IrRef builtin_load_texel(IrBuilder *b, IrRef texture, IrRef coordinate, IrRef level);
void builtin_store_texel(IrBuilder *b, IrRef texture, IrRef coordinate, IrRef level, IrRef value);
// The destination of an atomic.
IrRef builtin_texel_pointer(IrBuilder *b, IrRef texture, IrRef coordinate);

// Otherwise the texel offset of a sample or a load must be a small constant.
bool builtin_takes_any_offset(const IrModule *module);

// Reports the operations that the entry point's stage lacks, such as a derivative in a vertex
// shader. Call it after optimisation: fxc and DXC allow them in code that turns out to be dead.
void builtin_check_stage(const IrEntryPoint *entry);

#endif
