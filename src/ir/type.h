// IR types. A type is one word, and equal types have equal words.
//
// Scalars, vectors, matrices and pointers are spelled in the word itself. Arrays, structs and
// resources index a table in the module. A vector of one component is its scalar. A matrix is a
// list of rows, whatever its layout in memory.
#ifndef REFRACT_IR_TYPE_H
#define REFRACT_IR_TYPE_H

#include "base/common.h"

typedef struct IrModule IrModule;
typedef struct IrSpirvForm IrSpirvForm;
typedef uint32_t IrType;
typedef uint32_t IrRef;

// Each of these is also the IrType of that scalar.
enum {
    IR_VOID,
    IR_BOOL,
    IR_I8,
    IR_U8,
    IR_I16,
    IR_U16,
    IR_I32,
    IR_U32,
    IR_I64,
    IR_U64,
    IR_F16,
    IR_F32,
    IR_F64,
    // Minimum precision: stored and folded in 32 bits, though a target may compute in 16.
    IR_MIN_I16,
    IR_MIN_U16,
    IR_MIN_F16,
    IR_SCALAR_COUNT
};

// Where a pointer points.
typedef enum IrSpace {
    IR_SPACE_NONE,
    IR_SPACE_FUNCTION,
    IR_SPACE_PRIVATE, // Static variables. The optimiser leaves none.
    IR_SPACE_SHARED,
    IR_SPACE_OUTPUT,
    IR_SPACE_STORAGE, // In a writable structured or raw buffer.
    IR_SPACE_TEXEL,   // For atomics only.
    IR_SPACE_RAY_PAYLOAD,
    IR_SPACE_INCOMING_RAY_PAYLOAD,
    IR_SPACE_HIT_ATTRIBUTE,
    IR_SPACE_CALLABLE_DATA,
    IR_SPACE_INCOMING_CALLABLE_DATA,
    IR_SPACE_TASK_PAYLOAD,
    IR_SPACE_PARAMETER, // What a function of a library takes by its address.
    IR_SPACE_LASTING,   // A static that keeps its value from one exported function to the next.
    IR_SPACE_SPIRV,     // A global in a storage class that inline SPIR-V names.
    // The rest never change while a shader runs, so loads from them are pure.
    IR_SPACE_INPUT,
    IR_SPACE_CONSTANT, // Tables and specialisation constants.
    IR_SPACE_UNIFORM,  // In a constant or texture buffer.
    IR_SPACE_READ_ONLY_STORAGE,
    IR_SPACE_RESOURCE, // Holds handles.
    IR_SPACE_COUNT
} IrSpace;

typedef enum IrTypeKind {
    IR_TYPE_VOID,
    IR_TYPE_SCALAR,
    IR_TYPE_VECTOR,
    IR_TYPE_MATRIX,
    IR_TYPE_POINTER,
    IR_TYPE_ARRAY,
    IR_TYPE_STRUCT,
    IR_TYPE_RESOURCE,
    IR_TYPE_RAY_QUERY, // Lives in a variable, and is never loaded or stored.
    IR_TYPE_SPIRV,     // See inline_spirv.h. It has no parts, and no value that is zero.
} IrTypeKind;

typedef enum IrResourceKind {
    IR_RESOURCE_SAMPLER,
    IR_RESOURCE_TEXTURE, // Typed buffers and subpass inputs too.
    IR_RESOURCE_COMBINED_TEXTURE,
    IR_RESOURCE_STRUCTURED_BUFFER,
    IR_RESOURCE_RAW_BUFFER,
    IR_RESOURCE_CONSTANT_BUFFER, // Push constants and shader records too.
    IR_RESOURCE_TEXTURE_BUFFER,
    IR_RESOURCE_ACCELERATION_STRUCTURE,
    IR_RESOURCE_INTERFACE, // See linkage.h.
} IrResourceKind;

typedef enum IrDimension {
    IR_DIMENSION_NONE,
    IR_DIMENSION_1D,
    IR_DIMENSION_2D,
    IR_DIMENSION_3D,
    IR_DIMENSION_CUBE,
    IR_DIMENSION_BUFFER,
    IR_DIMENSION_SUBPASS,
} IrDimension;

enum {
    IR_RESOURCE_WRITABLE = 1 << 0,
    IR_RESOURCE_ARRAYED = 1 << 1,
    IR_RESOURCE_MULTISAMPLED = 1 << 2,
    IR_RESOURCE_RASTERIZER_ORDERED = 1 << 3,
    IR_RESOURCE_COMPARISON = 1 << 4, // Of a sampler.
    IR_RESOURCE_APPEND = 1 << 5,
    IR_RESOURCE_CONSUME = 1 << 6,
    // A structured buffer that holds one struct, not an array. Its length is that of the last
    // member. Only the SPIR-V target gets these.
    IR_RESOURCE_BLOCK = 1 << 7,
    // A texture that records sampling: the most detailed level, or with REGIONS each part of one.
    IR_RESOURCE_FEEDBACK = 1 << 8,
    IR_RESOURCE_FEEDBACK_REGIONS = 1 << 9,
};

typedef struct IrResourceType {
    IrResourceKind kind;
    IrDimension dimension;
    uint32_t flags;
    IrType element; // The texel, the structure, or the struct that a constant buffer holds.
    uint32_t sample_count;
} IrResourceType;

// A constant or a string, for reflection.
typedef struct IrAnnotation {
    Atom name;
    Atom text;
    IrRef value;
} IrAnnotation;

typedef struct IrAnnotations {
    const IrAnnotation *items;
    uint32_t count;
} IrAnnotations;

typedef enum IrPlacement {
    IR_PLACED_AUTOMATICALLY,
    IR_PLACED_EARLY, // Automatically but first, as fxc does where a register is of another class.
    IR_PLACED_BY_PACKOFFSET,
    IR_PLACED_BY_REGISTER, // register(cN): the offset is 16 N.
    IR_PLACED_BY_VK_OFFSET,
} IrPlacement;

enum {
    IR_ANY_FLOW_REGISTER = UINT16_MAX
};

// Beyond its type, a member holds what layout and reflection need to know of the source.
typedef struct IrBitField {
    Atom name;
    IrType type;
    uint8_t offset;
    uint8_t width;
} IrBitField;

typedef struct IrMember {
    Atom name;
    IrType type;
    SourceLoc loc;
    bool row_major;           // Of a matrix, or of the matrices of an array.
    bool is_vector1;          // Declared as float1 or the like.
    bool is_base;             // The part of a derived struct that it inherits.
    uint8_t access;           // The IR_ACCESS flags of a member of a block.
    bool is_centroid_by_name; // Of a varying: only the end of its semantic says so.
    bool is_below_16_bits;    // A min10float or a min12int, which the IR treats as having 16 bits.
    bool is_called_minimum;   // A min16float or the like, even where that means a 16-bit type.
    bool starts_register;     // In a buffer that is packed as Direct3D's constant buffers are.
    bool ends_register;       // Likewise, of a member with a register of its own.
    bool is_parameter;        // A uniform parameter of the entry point.
    char flow_class;          // Below model 4: the i or b of a register that it names, or zero.
    uint16_t flow_register;
    IrPlacement placement;
    uint32_t offset;    // In bytes.
    uint32_t alignment; // The least that the source asks for, or zero.
    Atom type_name;     // The source's name for the type without its array sizes, as `half3`.
    Atom type_alias; // What fxc's reflection calls that type, where it differs: a typedef's name.
    Atom prefix;     // The namespaces around it, as `a::b::`.
    Atom semantic;
    Atom payload_access;   // Of a ray payload's field, as HLSL spells it.
    bool has_payload_mask; // Its struct is a ray payload whose accesses are declared.
    uint16_t payload_mask; // See IrPayloadUser.
    Atom linked_type; // What other libraries call the struct or the matrix that it is or holds.
    SourceLoc struct_semantic; // Of a varying that takes its semantic from a struct around it.
    uint32_t leaf_count; // The scalars and objects of that type, also those that it has lost here.
    // Of a uniform struct with resources in it: their globals, by index.
    uint32_t first_resource;
    uint32_t resource_count;
    const IrBitField *bit_fields; // Those that this member holds, if any.
    uint32_t bit_field_count;
    IrRef default_value; // A constant, or IR_NONE.
    IrAnnotations annotations;
    const IrSpirvForm *spirv_decorations;
} IrMember;

typedef struct IrCompoundType {
    IrTypeKind kind;
    uint32_t count; // Of elements or members. Zero for an array without a bound.
    IrType element;
    Atom name;
    Atom prefix;            // The scopes around a struct, as `a::b::`.
    bool has_lost_objects;  // It is the numbers of a uniform struct that has resources too.
    bool is_class;          // The source calls the struct so.
    const Atom *interfaces; // Those that the struct's declaration names.
    uint32_t interface_count;
    const IrMember *members;
    uint32_t struct_number; // Counts the structs before it.
    IrResourceType resource;
    const IrSpirvForm *spirv;
    uint32_t spirv_size;
    uint32_t spirv_alignment;
    bool holds_handles; // It is or contains a resource, a ray query or a type of inline SPIR-V.
} IrCompoundType;

enum {
    IR_SCALAR_MASK = 0x1f,
    IR_WIDTH_SHIFT = 5,
    IR_WIDTH_MASK = 0x7ff,
    IR_ROWS_SHIFT = 16,
    IR_ROWS_MASK = 0x7,
    IR_COMPOUND_BIT = 1 << 23,
    IR_SPACE_SHIFT = 24,
    // The widest vector that passes make room for.
    IR_MAX_WIDTH = 16,
};

// Scalars, vectors and matrices

static inline bool ir_is_numeric(IrType type)
{
    return type != IR_VOID && type < IR_COMPOUND_BIT;
}

static inline bool ir_is_scalar(IrType type)
{
    return type != IR_VOID && type < IR_SCALAR_COUNT;
}

static inline bool ir_is_scalar_or_vector(IrType type)
{
    return type != IR_VOID && type < 1u << IR_ROWS_SHIFT;
}

static inline bool ir_is_vector(IrType type)
{
    return ir_is_scalar_or_vector(type) && !ir_is_scalar(type);
}

static inline bool ir_is_matrix(IrType type)
{
    return ir_is_numeric(type) && !ir_is_scalar_or_vector(type);
}

static inline IrType ir_scalar_of(IrType numeric)
{
    return numeric & IR_SCALAR_MASK;
}

// The components of a vector or of a matrix's row; 1 for a scalar.
static inline uint32_t ir_width(IrType numeric)
{
    return (numeric >> IR_WIDTH_SHIFT & IR_WIDTH_MASK) + 1;
}

// Zero unless it is a matrix.
static inline uint32_t ir_rows(IrType numeric)
{
    return numeric >> IR_ROWS_SHIFT & IR_ROWS_MASK;
}

static inline uint32_t ir_component_count(IrType numeric)
{
    return ir_width(numeric) * max_u32(ir_rows(numeric), 1);
}

// A bit for each component of a scalar or vector; one bit for any other type.
static inline uint32_t ir_full_mask(IrType type)
{
    return ir_is_vector(type) ? (1u << ir_width(type)) - 1 : 1;
}

static inline IrType ir_vector_type(IrType scalar, uint32_t width)
{
    return scalar | (width - 1) << IR_WIDTH_SHIFT;
}

// Any scalar, and 1 to 4 rows and columns.
static inline IrType ir_matrix_type(IrType scalar, uint32_t rows, uint32_t columns)
{
    return ir_vector_type(scalar, columns) | rows << IR_ROWS_SHIFT;
}

static inline IrType ir_row_type(IrType matrix)
{
    return ir_vector_type(ir_scalar_of(matrix), ir_width(matrix));
}

// The same shape with another scalar.
static inline IrType ir_with_scalar(IrType numeric, IrType scalar)
{
    return (numeric & ~(IrType)IR_SCALAR_MASK) | scalar;
}

static inline bool ir_scalar_is_one_of(IrType type, uint32_t scalar_set)
{
    return ir_is_numeric(type) && (scalar_set >> ir_scalar_of(type) & 1);
}

enum {
    IR_BOOLS = 1 << IR_BOOL,
    IR_SIGNED = 1 << IR_I8 | 1 << IR_I16 | 1 << IR_I32 | 1 << IR_I64 | 1 << IR_MIN_I16,
    IR_UNSIGNED = 1 << IR_U8 | 1 << IR_U16 | 1 << IR_U32 | 1 << IR_U64 | 1 << IR_MIN_U16,
    IR_FLOATS = 1 << IR_F16 | 1 << IR_F32 | 1 << IR_F64 | 1 << IR_MIN_F16,
    IR_INTEGERS = IR_SIGNED | IR_UNSIGNED,
    IR_NUMBERS = IR_INTEGERS | IR_FLOATS,
    IR_MINIMUM_PRECISION = 1 << IR_MIN_I16 | 1 << IR_MIN_U16 | 1 << IR_MIN_F16,
    IR_WORDS = 1 << IR_I32 | 1 << IR_U32 | 1 << IR_F32 | IR_MINIMUM_PRECISION,
};

static inline bool ir_is_bool(IrType type)
{
    return ir_scalar_is_one_of(type, IR_BOOLS);
}

static inline bool ir_is_float(IrType type)
{
    return ir_scalar_is_one_of(type, IR_FLOATS);
}

static inline bool ir_is_integer(IrType type)
{
    return ir_scalar_is_one_of(type, IR_INTEGERS);
}

static inline bool ir_is_signed(IrType type)
{
    return ir_scalar_is_one_of(type, IR_SIGNED);
}

static inline bool ir_is_minimum_precision(IrType type)
{
    return ir_scalar_is_one_of(type, IR_MINIMUM_PRECISION);
}

// The bits of one component in memory: 32 for booleans and minimum precision.
uint32_t ir_bit_size(IrType numeric);

// The same shape with integers of the same size.
IrType ir_integer_type(IrType numeric, bool is_signed);

// The same shape and kind of number in 32 bits of full precision. Booleans become unsigned.
static inline IrType ir_word_type(IrType numeric)
{
    IrType integer = ir_is_signed(numeric) ? IR_I32 : IR_U32;
    return ir_with_scalar(numeric, ir_is_float(numeric) ? IR_F32 : integer);
}

// The scalar that holds a component where there are only numbers of 32 and 64 bits.
static inline IrType ir_widened_scalar(IrType numeric)
{
    return ir_scalar_of(ir_bit_size(numeric) == 64 ? numeric : ir_word_type(numeric));
}

// Only these matrices are operands of the matrix ops; the builder expands the others.
static inline bool ir_is_regular_matrix(IrType type)
{
    return ir_is_float(type) && ir_rows(type) > 1 && ir_width(type) > 1;
}

// Pointers

static inline IrType ir_transposed_type(IrType matrix)
{
    return ir_matrix_type(ir_scalar_of(matrix), ir_width(matrix), ir_rows(matrix));
}

static inline IrType ir_pointer_type(IrSpace space, IrType pointee)
{
    return (IrType)space << IR_SPACE_SHIFT | pointee;
}

// IR_SPACE_NONE unless it is a pointer.
static inline IrSpace ir_space_of(IrType type)
{
    return (IrSpace)(type >> IR_SPACE_SHIFT);
}

static inline bool ir_is_pointer(IrType type)
{
    return ir_space_of(type) != IR_SPACE_NONE;
}

static inline IrType ir_pointee(IrType pointer)
{
    return pointer & ((1u << IR_SPACE_SHIFT) - 1);
}

static inline bool ir_space_is_read_only(IrSpace space)
{
    return space >= IR_SPACE_INPUT;
}

// Arrays, structs and resources

static inline bool ir_is_compound(IrType type)
{
    return !ir_is_pointer(type) && (type & IR_COMPOUND_BIT);
}

IrType ir_array_type(IrModule *module, IrType element, uint32_t count);
// Makes a new type at each call, and copies the members.
IrType ir_struct_type(IrModule *module, Atom name, const IrMember *members, uint32_t count);
IrType ir_resource_type(IrModule *module, const IrResourceType *resource);
IrType ir_ray_query_type(IrModule *module);

const IrCompoundType *ir_compound(const IrModule *module, IrType type);
const IrResourceType *ir_resource(const IrModule *module, IrType type);
IrTypeKind ir_type_kind(const IrModule *module, IrType type);

// A matrix, an array or a struct.
bool ir_is_aggregate(const IrModule *module, IrType type);
bool ir_holds_handles(const IrModule *module, IrType type);
bool ir_is_spirv_type(const IrModule *module, IrType type);

// The parts of a type are its components, rows, elements or members.
uint32_t ir_part_count(const IrModule *module, IrType type);
IrType ir_part_type(const IrModule *module, IrType type, uint32_t index);

// Without its array dimensions.
IrType ir_innermost_element(const IrModule *module, IrType type);
// The product of its array dimensions: 1 for no array, 0 if one has no bound.
uint32_t ir_flat_length(const IrModule *module, IrType type);

// Its array dimensions around another element.
IrType ir_with_element(IrModule *module, IrType type, IrType element);

// Combined with a sampler or not. Typed buffers are textures.
static inline bool ir_is_texture(const IrResourceType *resource)
{
    return resource->kind == IR_RESOURCE_TEXTURE || resource->kind == IR_RESOURCE_COMBINED_TEXTURE;
}

static inline bool ir_holds_members(const IrResourceType *resource)
{
    return resource->kind == IR_RESOURCE_CONSTANT_BUFFER ||
           resource->kind == IR_RESOURCE_TEXTURE_BUFFER;
}

static inline bool ir_is_buffer(const IrResourceType *resource)
{
    return resource->kind == IR_RESOURCE_STRUCTURED_BUFFER ||
           resource->kind == IR_RESOURCE_RAW_BUFFER || ir_holds_members(resource);
}

static inline bool ir_has_levels(const IrResourceType *texture)
{
    return texture->dimension <= IR_DIMENSION_CUBE &&
           !(texture->flags & (IR_RESOURCE_WRITABLE | IR_RESOURCE_MULTISAMPLED));
}

// The coordinates that address a texel, with the array layer.
uint32_t ir_coordinate_count(const IrResourceType *texture);

#endif
