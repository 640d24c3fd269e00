// What the files of the GLSL target share.
#ifndef REFRACT_BACK_GLSL_WRITER_H
#define REFRACT_BACK_GLSL_WRITER_H

#include "back/text/blocks.h"
#include "layout/opengl.h"

typedef enum Feature {
#define FEATURE(id, what, desktop, es, desktop_extension, es_extension) FEATURE_##id,
#include "back/glsl/features.def"
#undef FEATURE
} Feature;

// What a storage buffer's declaration needs beyond its IrGlobalUse.
typedef struct StorageUse {
    bool is_packed; // See packed.c.
    const char *counter;
    const char *signed_view; // The same words as ints, for atomic minimum and maximum.
} StorageUse;

typedef struct GlslWriter {
    Printer printer; // First, so that a Printer leads to its writer.
    uint32_t version;
    bool is_es;
    bool is_vulkan;
    const TextureUnits *opengl; // NULL for Vulkan.
    const char **unit_names;
    StorageUse *storage; // By global.
    LayoutCache layouts;
    Map packed_types;
    Map loose_members; // From the names of a block and a member, where blocks have no instances.
    bool writes_position;
} GlslWriter;

static inline GlslWriter *glsl_writer(Printer *p)
{
    return (GlslWriter *)p;
}

// features.c
bool glsl_target_has(const Options *options, Feature feature);
bool glsl_has(Printer *p, Feature feature);
// Reports the first version that has it, if this one does not.
void glsl_require(Printer *p, Feature feature);
void glsl_require_vulkan(Printer *p, const char *what);

// reserved.c
void glsl_reserve_names(Printer *p);

// types.c
// Only the type itself counts, not its members.
bool glsl_has_type(Printer *p, IrType type);
void glsl_require_type(Printer *p, IrType numeric);
const char *glsl_type_name(Printer *p, IrType type);
const char *glsl_declaration(Printer *p, IrType type, const char *name, DeclarationKind kind);
Expr glsl_number(Printer *p, IrRef constant);
const char *glsl_initializer(Printer *p, IrRef constant);
// `kind` is "sampler", "texture" or "image".
const char *glsl_texture_type(Printer *p, const IrResourceType *texture, const char *kind,
                              bool compares);

// blocks.c
// Whether a buffer is a plain array of vec4, and no block.
bool glsl_is_uniform_array(Printer *p, IrRef buffer);
bool glsl_plan_buffer(Printer *p, IrRef buffer);
const char *glsl_block_members(Printer *p, IrRef buffer);

// packed.c
bool glsl_can_pack(const Printer *p, const Layout *elements);
IrType glsl_packed_type(Printer *p, IrType type);
bool glsl_reaches_packed_vector(Printer *p, const IrInst *inst);
Expr glsl_packed_op(Printer *p, const IrInst *inst);

// globals.c
void glsl_add_symbol(Printer *p, HostSymbol symbol);
// What a member of the block `instance` is declared as, and the text that reaches it.
const char *glsl_member_name(Printer *p, const char *instance, const char *member);
const char *glsl_member_text(Printer *p, const char *instance, const char *member);
void glsl_name_globals(Printer *p);
void glsl_declare_globals(Printer *p);

// varyings.c
extern const InterfaceRules glsl_interface_rules;
void glsl_declare_varyings(Printer *p);
// No expression if a plain load interpolates as the source asks.
Expr glsl_interpolate(Printer *p, const IrInst *load);

// stages.c
void glsl_declare_stage(Printer *p);
// Under --remap-depth: adapts gl_Position, before it is passed on.
void glsl_remap_depth(Printer *p);

// memory.c
StorageUse *glsl_storage_of(Printer *p, IrRef handle);
// `name` with the handle's index. It names the handle's global, or something that goes with that.
const char *glsl_element(Printer *p, IrRef handle, const char *name);

// textures.c. `sample` may be IR_NONE.
const char *glsl_texel_coordinate(Printer *p, IrRef coordinate, IrRef sample);

Speller glsl_arithmetic_op;
Speller glsl_memory_op;
Speller glsl_texture_op;
Speller glsl_wave_op;
Speller glsl_stage_op;

#endif
