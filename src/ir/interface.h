// What a shader shows to the outside: its globals and its entry points, as the source gave them.
// Offsets, registers and locations are assigned from these, in layout/.
#ifndef REFRACT_IR_INTERFACE_H
#define REFRACT_IR_INTERFACE_H

#include "base/options.h"
#include "ir/image_format.h"
#include "ir/inline_spirv.h"
#include "ir/library.h"
#include "ir/linkage.h"

typedef struct IrFunction IrFunction;

typedef enum IrSystemValue {
#define SYSTEM_VALUE(id, semantic) IR_SV_##id,
#include "ir/system_values.def"
#undef SYSTEM_VALUE
    IR_SV_COUNT
} IrSystemValue;

static inline bool ir_is_distance(IrSystemValue value)
{
    return value == IR_SV_CLIP_DISTANCE || value == IR_SV_CULL_DISTANCE;
}

// Empty if it has none.
const char *ir_system_value_semantic(IrSystemValue value);

// As system_values.def calls it, for messages.
const char *ir_system_value_name(IrSystemValue value);

// A number that the source may leave out.
typedef struct IrOptional {
    bool is_given;
    uint32_t value;
} IrOptional;

enum {
    IR_INTERPOLATE_FLAT = 1 << 0,
    IR_INTERPOLATE_NO_PERSPECTIVE = 1 << 1,
    IR_INTERPOLATE_CENTROID = 1 << 2,
    IR_INTERPOLATE_SAMPLE = 1 << 3,
};

// One input or output. Structs are taken apart, so its type is a scalar, a vector, a matrix or an
// array of those, as declared; a back end converts where its own type for a system value differs.
typedef struct IrVarying {
    Atom semantic; // As spelled, without its index.
    uint32_t semantic_index;
    bool index_is_spelled; // TEXCOORD0, not TEXCOORD.
    IrSystemValue system_value;
    uint32_t interpolation; // As declared. Back ends make integers flat.
    uint32_t stream;
    uint32_t parameter; // Counts the parameters and results that varyings come from.
    bool is_arrayed;    // The type has one more, outermost, dimension: the vertex or the primitive.
    bool is_per_patch;
    bool is_per_primitive;
    bool is_invariant;      // Every shader that computes it alike must get the same value.
    bool opens_struct;      // It is the first of a struct, where fxc starts a new register.
    bool is_linked_by_name; // The source gives it neither a semantic nor a location.
    IrRef first_of_field;   // In a later element of an array of structs: this field in the first.
    IrOptional location;    // vk::location
    uint32_t component;     // The first that it takes of that location.
    IrOptional blend_index; // vk::index
    IrOptional raw_builtin; // vk::ext_builtin_input; the system value is IR_SV_RAW.
} IrVarying;

typedef enum IrResourceRole {
    IR_ROLE_DECLARED,
    IR_ROLE_CBUFFER_BLOCK,      // `cbuffer` or `tbuffer`: the source sees its members as globals.
    IR_ROLE_LOOSE_UNIFORMS,     // $Globals
    IR_ROLE_UNIFORM_PARAMETERS, // $Params
    IR_ROLE_PUSH_CONSTANTS,
    IR_ROLE_SHADER_RECORD,
    IR_ROLE_GROUP_BLOCK,   // Group-shared memory with a layout. All such blocks overlap.
    IR_ROLE_RESOURCE_HEAP, // An unbounded array: the heap, seen as one type.
    IR_ROLE_SAMPLER_HEAP,
    IR_ROLE_COMPANION_TEXTURE, // The texture that tex2D implies behind `sampler`.
    // Those of dynamic linkage, which come last and take no register.
    IR_ROLE_INTERFACE,
    IR_ROLE_INTERFACE_PARAMETER,
    IR_ROLE_CLASS_MEMBER, // Its `register_number` counts from the instance's first.
} IrResourceRole;

// The packing that the source gives a buffer, whatever the target.
typedef enum IrPacking {
    IR_PACKING_OF_TARGET,
    IR_PACKING_STD140,
    IR_PACKING_STD430,
    IR_PACKING_SCALAR,
} IrPacking;

// What the source says of the accesses to a resource, beyond what its type allows.
enum {
    IR_ACCESS_VOLATILE = 1 << 0, // It may change between any two reads. It is coherent too.
    IR_ACCESS_RESTRICT = 1 << 1, // Nothing else reaches its memory.
    IR_ACCESS_NO_READS = 1 << 2,
    IR_ACCESS_NO_WRITES = 1 << 3,
};

// A global that is a resource or an array of them. Resources in structs are globals of their own.
typedef struct IrBindingRequest {
    IrResourceRole role;
    IrPacking packing;
    char register_class; // b, s, t or u, if a register is given.
    IrOptional register_number;
    IrOptional space;
    IrOptional texture_register; // Of a sampler: the t register that it names for its companion.
    IrOptional binding;          // vk::binding
    IrOptional set;
    IrOptional counter_binding;  // vk::counter_binding
    IrOptional slot;             // What --bindings has given it.
    IrOptional attachment_index; // vk::input_attachment_index
    IrImageFormat image_format;
    bool is_combined;    // vk::combinedImageSampler
    bool is_parameter;   // A uniform parameter of the entry point.
    bool is_any_sampler; // Declared with no dimension, as `sampler`.
    uint8_t access;      // IR_ACCESS flags
    bool is_coherent;
    bool is_unorm;
    bool is_snorm;
    // Not zero if it is declared in a struct or a block. It rises with the block, then the
    // variable.
    uint64_t holder;
    IrRef sampler;                 // The global that a companion texture belongs to.
    IrDimension sampler_dimension; // Of sampler2D and its kin.
} IrBindingRequest;

// A reference to a global is a pointer to it.
typedef struct IrGlobal {
    Atom name;
    Atom symbol; // What other libraries call it, if not by its name.
    SourceLoc loc;
    IrType type; // Of what it holds.
    IrSpace space;
    bool row_major; // Of its matrices, or those that are a buffer's elements.
    bool is_precise;
    IrRef initializer;      // A constant, for IR_SPACE_CONSTANT and IR_SPACE_LASTING.
    IrOptional constant_id; // Makes it a specialisation constant.
    IrRef length_constant;  // A specialisation constant that replaces the length of an array.
    Atom element_type_name; // Of a structured buffer, as IrMember.type_name.
    IrType raw_block;       // See TARGET_REFLECTS_RAW_BLOCKS. Or IR_VOID.
    // How the source spells it, or a buffer's element, for reflection. May be NULL.
    const IrMember *declaration;
    const IrInterface *linked; // The type of an interface variable; else NULL.
    IrVarying varying;
    IrBindingRequest binding;
    IrAnnotations annotations;
    uint32_t storage_class; // For IR_SPACE_SPIRV, or for a texture.
    const IrSpirvForm *spirv_decorations;
} IrGlobal;

// Whether it is a block whose members the source sees as variables.
static inline bool ir_is_open_block(const IrGlobal *global)
{
    IrResourceRole role = global->binding.role;
    return role == IR_ROLE_CBUFFER_BLOCK || role == IR_ROLE_LOOSE_UNIFORMS ||
           role == IR_ROLE_UNIFORM_PARAMETERS;
}

static inline bool ir_is_for_linkage(const IrGlobal *global)
{
    return global->binding.role >= IR_ROLE_INTERFACE;
}

static inline bool ir_is_heap(const IrGlobal *global)
{
    IrResourceRole role = global->binding.role;
    return role == IR_ROLE_RESOURCE_HEAP || role == IR_ROLE_SAMPLER_HEAP;
}

// Push constants and shader records are not bound through descriptors.
static inline bool ir_takes_slot(const IrGlobal *resource)
{
    IrResourceRole role = resource->binding.role;
    return role != IR_ROLE_PUSH_CONSTANTS && role != IR_ROLE_SHADER_RECORD &&
           role != IR_ROLE_GROUP_BLOCK;
}

// HLSL has no word for it, and asks by making the position precise.
static inline bool ir_is_invariant(const IrGlobal *global)
{
    return global->varying.is_invariant ||
           (global->is_precise && global->space == IR_SPACE_OUTPUT &&
            global->varying.system_value == IR_SV_POSITION);
}

typedef enum IrPrimitive {
    IR_PRIMITIVE_NONE,
    IR_PRIMITIVE_POINT,
    IR_PRIMITIVE_LINE,
    IR_PRIMITIVE_TRIANGLE,
    IR_PRIMITIVE_LINE_ADJACENT,
    IR_PRIMITIVE_TRIANGLE_ADJACENT,
    IR_PRIMITIVE_TRIANGLE_CW,
    IR_PRIMITIVE_TRIANGLE_CCW,
    IR_PRIMITIVE_PATCH,
} IrPrimitive;

typedef enum IrDomain {
    IR_DOMAIN_NONE,
    IR_DOMAIN_ISOLINE,
    IR_DOMAIN_TRIANGLE,
    IR_DOMAIN_QUAD,
} IrDomain;

typedef enum IrPartitioning {
    IR_PARTITIONING_NONE,
    IR_PARTITIONING_INTEGER,
    IR_PARTITIONING_POW2,
    IR_PARTITIONING_FRACTIONAL_ODD,
    IR_PARTITIONING_FRACTIONAL_EVEN,
} IrPartitioning;

typedef enum QuadShape {
    QUADS_UNDECLARED, // There are no derivatives, and a quad is four threads in a row.
    QUADS_SQUARE,
    QUADS_LINEAR,
} QuadShape;

// All are zero if any size will do.
typedef struct IrWaveSizes {
    uint32_t least;
    uint32_t most;
    uint32_t preferred; // May be zero.
} IrWaveSizes;

typedef VEC(IrRef) IrRefVec;

// An argument of [clipplanes]: four scalars of a member of a constant buffer.
typedef struct IrClipPlane {
    IrRef buffer; // IR_NONE if it is anything else.
    uint32_t member;
    uint32_t first_scalar;
} IrClipPlane;

// With STAGE_LIBRARY it is an exported function, or without a prototype the code that gives the
// lasting statics their first values, before any of those runs.
typedef struct IrEntryPoint {
    Atom name;
    SourceLoc loc;
    Stage stage;
    // Takes and returns nothing: it reads and writes the globals below. A hull shader's runs once
    // for each control point, and writes that point's element of the arrayed outputs.
    IrFunction *function;
    // A hull shader's runs once for the patch, after all of those, and may read their outputs.
    IrFunction *patch_function;
    // In order of declaration, used or not.
    IrRefVec inputs;
    IrRefVec outputs;
    VEC(IrClipPlane) clip_planes; // The code writes their distances too.
    IrRefVec payloads;            // The payload and attribute parameters, in order.
    Atom symbol;                  // What a linker calls `function`, if the front end knows.
    Atom patch_symbol;
    const IrPrototype *prototype;

    uint32_t group_size[3];
    IrRef group_size_constants[3]; // Specialisation constants that replace those, or IR_NONE.
    IrWaveSizes wave_sizes;
    Atom test_settings; // The argument of [test].
    QuadShape quads;    // If the source says how its thread group forms them.
    bool needs_full_quads;
    bool waves_include_helpers;
    bool early_depth_stencil;
    bool post_depth_coverage;
    bool leaves_depth_unchanged; // It writes only the depth that the pixel has anyway.
    bool counts_rows_from_top;   // Its position does so even where the target's default does not.
    IrPrimitive input_primitive;
    IrPrimitive output_primitive;
    uint32_t stream_mask;     // The streams that a geometry shader declares.
    uint32_t input_vertices;  // Of the primitive or patch.
    uint32_t output_vertices; // Control points, or the most that a geometry or mesh shader emits.
    uint32_t output_primitives;
    uint32_t instance_count;
    bool declares_instances; // It has the `instance` attribute.
    IrDomain domain;
    IrPartitioning partitioning;
    float max_tess_factor; // Zero if not given.
    Atom root_signature;   // The attribute's text.
    SourceLoc root_signature_loc;
    const IrSpirvForm *spirv_modes;
} IrEntryPoint;

#endif
