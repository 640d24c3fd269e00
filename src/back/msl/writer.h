// What the files of the MSL target share.
//
// The lowering leaves only scalars and vectors as values. So the text needs none of Metal's matrix
// types, and never assigns an array.
#ifndef REFRACT_BACK_MSL_WRITER_H
#define REFRACT_BACK_MSL_WRITER_H

#include "back/text/placing.h"
#include "layout/metal.h"

// The members of the struct that the entry point takes, or of the one that it returns.
typedef struct Side {
    const char *variable; // NULL while there is no member.
    Buffer members;
    Map names;
} Side;

typedef struct MslWriter {
    Printer printer;   // First, so that a Printer leads to its writer.
    Map counters;      // From a resource to the name of its counter.
    Map measured;      // The resources whose size the code reads.
    const char *sizes; // The parameter that holds those sizes, or NULL.
    Buffer parameters;
    Side inputs;
    Side outputs;
    bool has_position;
    bool discard_returns;
} MslWriter;

static inline MslWriter *msl_writer(Printer *p)
{
    return (MslWriter *)p;
}

// msl.c
// Reports "Metal has no `what`".
_Noreturn void msl_lacks(const Printer *p, const char *what);
// Reports what Metal has in some form, but this target does not write.
_Noreturn void msl_omits(const Printer *p, const char *what);
bool msl_has_version(const Options *options, uint32_t version);
// Reports `what` unless --msl-version allows it. The version is the later of macOS's and iOS's.
void msl_require(const Printer *p, uint32_t version, const char *what);
void msl_add_parameter(Printer *p, const char *type, const char *name, const char *attributes);
// A name for the file's scope, which it shares with all of Metal's library.
const char *msl_claim_outer(Printer *p, const char *wish, const char *ending);

// types.c
const char *msl_type_name(Printer *p, IrType type);
const char *msl_declaration(Printer *p, IrType type, const char *name, DeclarationKind kind);
Expr msl_number(Printer *p, IrRef constant);
// Converts unless both types are spelled alike.
Expr msl_converted(Printer *p, Expr expr, IrType from, IrType to);
// The same for a value, to the same shape with another scalar.
const char *msl_text_as(Printer *p, IrRef value, IrType scalar);

// buffers.c
extern const PlacingRules msl_placing_rules;
bool msl_plan_buffer(Printer *p, IrRef buffer);
// The struct of a constant buffer, or the element of a structured one, unless that is flat.
const char *msl_placed_type(Printer *p, IrRef buffer);
// Whether it points to a vector of a `packed_` type.
bool msl_is_packed(const Printer *p, IrRef pointer);

// globals.c
void msl_declare_globals(Printer *p);
// As "const device", for what a buffer holds.
const char *msl_buffer_space(Printer *p, IrRef buffer);
Expr msl_handle(Printer *p, const IrInst *handle);
const char *msl_buffer_size(Printer *p, IrRef handle);
const char *msl_counter(Printer *p, IrRef handle);

// textures.c
const char *msl_texture_type(Printer *p, IrRef global);
// The arguments that name a texel. `coordinate` has the layer, and `offset` may be IR_NONE.
const char *msl_texel_position(Printer *p, IrRef handle, IrRef coordinate, IrRef offset);

// threads.c
void msl_check_derivatives(const Printer *p);

// varyings.c
extern const InterfaceRules msl_interface_rules;
void msl_declare_varyings(Printer *p);

// overflow.c
void msl_avoid_overflow(IrFunction *fn);

Speller msl_arithmetic_op;
Speller msl_memory_op;
Speller msl_texture_op;
Speller msl_wave_op;
Speller msl_stage_op;

#endif
