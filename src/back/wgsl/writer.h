// What the files of the WGSL target share.
#ifndef REFRACT_BACK_WGSL_WRITER_H
#define REFRACT_BACK_WGSL_WRITER_H

#include "back/text/bounds.h"
#include "back/text/placing.h"

// The functions that a file defines if it calls them.
typedef enum Helper {
    HELPER_FLOAT_FROM_BITS,
    HELPER_GROUP_UNIFORM,
    HELPER_COUNT
} Helper;

typedef struct WgslWriter {
    Printer printer;  // First, so that a Printer leads to its writer.
    Map variables;    // From a resource and an element to a name.
    Map counters;     // The same for counters.
    Map bindings;     // From a group and a binding to the name of what has it.
    Map atomic_names; // From a struct type to the name of its twin with atomic members.
    Map output_names;
    const char *helpers[HELPER_COUNT];
    const char *output; // The variable that the entry point returns, or NULL.
    bool has_position;
    Buffer parameters;
    Buffer outputs; // The members of what the entry point returns.
} WgslWriter;

enum {
    // On a WAVE_READ_FIRST: every thread of the group has this value, though WGSL cannot tell.
    WGSL_FLAG_GROUP_UNIFORM = IR_FLAG_BRANCH,
};

static inline WgslWriter *wgsl_writer(Printer *p)
{
    return (WgslWriter *)p;
}

// wgsl.c
// Reports "WGSL has no `what`".
_Noreturn void wgsl_lacks(const Printer *p, const char *what);
const char *wgsl_helper(Printer *p, Helper helper);

// types.c
const char *wgsl_type_name(Printer *p, IrType type);
// The same, with every integer in it atomic.
const char *wgsl_atomic_type_name(Printer *p, IrType type);
const char *wgsl_declaration(Printer *p, IrType type, const char *name, DeclarationKind kind);
Expr wgsl_number(Printer *p, IrRef constant);
// Converts unless both types are spelled alike.
Expr wgsl_converted(Printer *p, Expr expr, IrType from, IrType to);

// buffers.c
extern const PlacingRules wgsl_placing_rules;
bool wgsl_plan_buffer(Printer *p, IrRef buffer);
const char *wgsl_placed_buffer_type(Printer *p, IrRef buffer);
// Spells an ACCESS into such a buffer, as a value of the type that the IR expects.
Expr wgsl_placed_part(Printer *p, const IrInst *access);
// If `matrix` is loaded from where it lies transposed: what lies there. Else no expression.
Expr wgsl_stored_transpose(Printer *p, IrRef matrix);

// globals.c
void wgsl_declare_globals(Printer *p);
const char *wgsl_resource_name(Printer *p, const IrInst *handle);
const char *wgsl_counter_name(Printer *p, IrRef handle);

// memory.c
// What a flat buffer, or one of typed elements, is an array of.
IrType wgsl_word_type(Printer *p, IrRef buffer);
// Spells a texture op whose texture is a typed buffer.
Expr wgsl_typed_buffer_op(Printer *p, const IrInst *inst);

// threads.c
void wgsl_allow_derivatives(Printer *p);

// textures.c
const char *wgsl_texture_type(Printer *p, IrRef ref);

// varyings.c
extern const InterfaceRules wgsl_interface_rules;
void wgsl_declare_varyings(Printer *p);

// uniformity.c
void wgsl_make_barriers_uniform(const IrEntryPoint *entry, IrFunction *fn);

Speller wgsl_arithmetic_op;
Speller wgsl_memory_op;
Speller wgsl_texture_op;
Speller wgsl_wave_op;
Speller wgsl_stage_op;

#endif
