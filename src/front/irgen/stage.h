// An entry point's side of the pipeline: its inputs, outputs, streams and payloads.
#ifndef REFRACT_FRONT_IRGEN_STAGE_H
#define REFRACT_FRONT_IRGEN_STAGE_H

#include "front/irgen/generator.h"

enum {
    MAX_CONTROL_POINTS = 32,
    // Far more than any pipeline passes on. It keeps the search for duplicates short.
    MAX_VARYINGS = 1024,
    PIXEL_COORDINATES = 2, // All that Direct3D 9 gives of a pixel's position.
};

// The ways in and out of each stage. What a semantic means depends on where it stands.
typedef enum Port {
    PORT_VERTEX_IN,
    PORT_HULL_IN,
    PORT_HULL_POINT_IN,
    PORT_PATCH_IN,
    PORT_DOMAIN_IN,
    PORT_DOMAIN_POINT_IN,
    PORT_GEOMETRY_IN,
    PORT_GEOMETRY_VERTEX_IN,
    PORT_PIXEL_IN,
    PORT_COMPUTE_IN, // Amplification shaders' too.
    PORT_MESH_IN,

    PORT_VERTEX_OUT,
    PORT_HULL_POINT_OUT,
    PORT_PATCH_OUT,
    PORT_DOMAIN_OUT,
    PORT_GEOMETRY_OUT,
    PORT_PIXEL_OUT,
    PORT_MESH_VERTEX_OUT,
    PORT_MESH_PRIMITIVE_OUT,
    PORT_NONE,
} Port;

#define AT(port) (1u << PORT_##port)

enum {
    // Where no fixed function reads the values.
    USER_DATA = AT(VERTEX_IN) | AT(PATCH_OUT) | AT(DOMAIN_IN),
};

// Whether inputs and outputs become the signatures of a Direct3D container.
static inline bool irgen_makes_signatures(const Generator *gen)
{
    return target_has(gen->env->options, TARGET_HAS_FXC_REGISTERS) &&
           gen->rules->has_direct3d_signatures;
}

static inline bool port_is_output(Port port)
{
    return port >= PORT_VERTEX_OUT;
}

// How a source value differs from the global that stands for it.
typedef enum VaryingForm {
    VARYING_PLAIN,
    VARYING_FACE_SIGN,    // VFACE is 1 or -1.
    VARYING_PIXEL_CORNER, // VPOS has whole numbers.
    VARYING_ALL_ONES,     // fxc writes `true` to a render target with every bit set.
    VARYING_THREAD_ID,    // DXC converts the numbers of a thread to a type of any shape.
    // An input that overlaps others has a part for each register, where a matrix is taken apart so.
    VARYING_ROWS,
    VARYING_COLUMNS,
    VARYING_RESOURCE, // Not a varying: a resource in a parameter's struct.
} VaryingForm;

// A tree in the shape of a source type. A struct has a part for each field, and an array of
// structs one for each element. Everything else is one global.
struct Varying {
    IrRef global;
    VaryingForm form;
    Varying *parts;
};

// What a parameter or a result says about the varyings in it.
typedef struct VaryingSource {
    Port port;
    uint32_t vertex_count; // Zero unless each vertex or primitive has a copy.
    uint32_t stream;
    AstVariable variable;       // With the type of one vertex.
    const UniformNode *objects; // May be NULL.
} VaryingSource;

typedef struct Stream {
    const AstVariable *parameter;
    const AstType *type;
    Varying vertex;
    bool is_declared;
    bool is_used;
} Stream;

typedef enum MeshOutput {
    MESH_VERTICES,
    MESH_PRIMITIVES,
    MESH_INDICES,
    MESH_OUTPUT_COUNT
} MeshOutput;

struct StageInterface {
    IrEntryPoint *entry;
    // A patch function shares the inputs before these with its hull shader.
    uint32_t first_own_input;
    uint32_t first_own_leaf;
    VEC(Stream) streams;
    VEC(Varying *) input_leaves; // Each stands for one global.
    Place mesh_outputs[MESH_OUTPUT_COUNT];
    bool has_empty_struct[2]; // The inputs, or the outputs, so far end with one.
    IrRef position;           // The value that was last written to that output.
    Map payloads;             // From a pointer type to the global that calls pass such data in.
};

typedef enum ParameterKind {
    PARAMETER_VARYINGS, // Copied from `input` before the code runs, and to `output` after.
    PARAMETER_PLACE,    // Used where it is, unless the code writes to an input.
    PARAMETER_UNIFORM,
    PARAMETER_STREAM,
} ParameterKind;

typedef struct EntryParameter {
    ParameterKind kind;
    Varying input;
    Varying output;
    Place place;
    uint32_t stream;
} EntryParameter;

// How an entry point or a patch function meets its stage.
typedef struct Signature {
    const AstFunction *function;
    EntryParameter *parameters;
    Varying result;
    const AstType *input_patch;
    const AstVariable *passed_on; // The patch whose points are the result, if nothing is returned.
    IrRef control_point; // The input that says which element of the outputs a hull shader writes.
} Signature;

// semantics.c

// Decides what the semantic of a varying means at a port, and checks its type. Returns false
// after reporting an error.
bool semantic_resolve(Generator *gen, Port port, const AstType *type, IrGlobal *global,
                      VaryingForm *form);
// Likewise for the name in vk::builtin.
bool semantic_resolve_builtin(Generator *gen, Port port, Atom name, IrGlobal *global);
// Reports that the port has no such semantic, and returns false.
bool semantic_refuse_at_port(Generator *gen, Port port, const IrGlobal *global);

// signature_rules.c

// `value` is what the semantic names, also where it is only passed on. Reports what does not fit.
bool semantic_fits_signature(Generator *gen, Port port, IrSystemValue value, const AstType *type,
                             const IrGlobal *global);

// varyings.c

void varying_declare(Generator *gen, const VaryingSource *source, Varying *varying);

// varying_list.c

// Adds an input or output, or shares earlier inputs. Reports a semantic that cannot be used again.
void varying_add(Generator *gen, const IrGlobal *global, Varying *varying);
// Whether the function that is being declared has an input with this semantic already.
bool varying_repeats_own_input(Generator *gen, const IrGlobal *global);
// An input or output that the source does not declare. An input is reused if there is one.
IrRef varying_declare_implicit(Generator *gen, IrSpace space, IrSystemValue value, uint32_t index,
                               IrType type);
IrRef varying_declare_raw(Generator *gen, const AstVariable *variable, IrSpace space,
                          IrOptional builtin);
// The first input or output with this system value, or IR_NONE.
IrRef varying_find(const Generator *gen, const IrRefVec *list, IrSystemValue value);

// varying_access.c. `vertex` is IR_NONE for varyings that are not arrayed.

IrRef varying_load(Emitter *e, const Varying *varying, const AstType *type, IrRef vertex);
// For DXBC, an error with this message if some part of the value is written on no path.
void varying_require_whole(Emitter *e, IrRef value, const char *message);
void varying_store(Emitter *e, const Varying *varying, const AstType *type, IrRef vertex,
                   IrRef value);
// For all vertices at once, as an array or a patch.
IrRef varying_load_all(Emitter *e, const Varying *varying, const AstType *array);
void varying_store_all(Emitter *e, const Varying *varying, const AstType *array, IrRef value);
// IR_NONE unless it is one global that has exactly this type.
IrRef varying_pointer(Emitter *e, const Varying *varying, const AstType *type, IrRef vertex);

// entry_attributes.c

void irgen_read_attributes(Generator *gen, const AstFunction *function, IrEntryPoint *entry);

// signature.c

void irgen_declare_signature(Generator *gen, const AstFunction *function, Signature *signature);
void irgen_declare_patch_signature(Generator *gen, const AstFunction *function,
                                   const Signature *hull, Signature *signature);

// streams.c

uint32_t irgen_declare_stream(Generator *gen, const AstVariable *parameter);
// Appends a vertex, or ends the strip if `vertex` is IR_NONE.
void irgen_write_stream(Emitter *e, const AstType *type, IrRef stream, IrRef vertex);
// Settles which streams the shader has, once all its code is there.
void irgen_finish_streams(Generator *gen);

// stage_calls.c

// The one global of this type and space.
IrRef irgen_payload(Generator *gen, IrSpace space, const AstType *type, Atom name, SourceLoc loc);
// MESH_OUTPUT_COUNT unless the parameter is marked as one.
MeshOutput irgen_mesh_output_kind(const AstVariable *parameter);

#endif
