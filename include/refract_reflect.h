// Reflection: what a compiled program shows to its host, in the terms of the source. The model is
// the same for every target; only the numbers differ.
//
// Lists are arrays of pointers, so later releases may add fields to the end of any struct. Text is
// never NULL. Enumerations may gain values at their end.
#ifndef REFRACT_REFLECT_H
#define REFRACT_REFLECT_H

#include <stdint.h>

#include "refract.h"

#ifdef __cplusplus
extern "C" {
#endif

// For an offset, a slot or a location that something does not have.
#define REFRACT_NONE UINT32_MAX

typedef enum refract_scalar {
    REFRACT_SCALAR_NONE,
    REFRACT_SCALAR_BOOL,
    REFRACT_SCALAR_INT8,
    REFRACT_SCALAR_UINT8,
    REFRACT_SCALAR_INT16,
    REFRACT_SCALAR_UINT16,
    REFRACT_SCALAR_INT32,
    REFRACT_SCALAR_UINT32,
    REFRACT_SCALAR_INT64,
    REFRACT_SCALAR_UINT64,
    REFRACT_SCALAR_FLOAT16,
    REFRACT_SCALAR_FLOAT32,
    REFRACT_SCALAR_FLOAT64,
    // These take 32 bits in memory.
    REFRACT_SCALAR_MIN16INT,
    REFRACT_SCALAR_MIN16UINT,
    REFRACT_SCALAR_MIN16FLOAT,
} refract_scalar;

typedef enum refract_type_kind {
    REFRACT_TYPE_SCALAR,
    REFRACT_TYPE_VECTOR,
    REFRACT_TYPE_MATRIX,
    REFRACT_TYPE_ARRAY,
    REFRACT_TYPE_STRUCT,
} refract_type_kind;

// A string, or numbers: all the components of a value, with matrices row by row.
typedef struct refract_value {
    const char *text;
    size_t count;
    const double *numbers;
} refract_value;

typedef struct refract_annotation {
    const char *name;
    const refract_value *value;
} refract_annotation;

typedef struct refract_type refract_type;

typedef struct refract_member {
    const char *name; // Empty for the part of a struct that it inherits.
    const char *semantic;
    const refract_type *type;
    uint32_t offset; // REFRACT_NONE for a uniform that got no Direct3D 9 register.
    const refract_value *default_value; // Or NULL.
    const void *default_bytes;          // The same as it lies in the buffer: `type->size` bytes.
    size_t annotation_count;
    const refract_annotation *const *annotations;
} refract_member;

// Sizes, offsets and strides are bytes. They are those of the buffer that holds the type.
struct refract_type {
    refract_type_kind kind;
    const char *name;      // As `half3` or `Light`; empty for an array.
    refract_scalar scalar; // Of a scalar, vector or matrix, as are the next two.
    uint32_t rows;
    uint32_t columns;
    int is_row_major;
    uint32_t size;
    uint32_t stride; // Between the elements of an array, or the stored rows or columns of a matrix.
    uint32_t element_count;
    const refract_type *element;
    size_t member_count;
    const refract_member *const *members;
};

typedef enum refract_resource_kind {
    REFRACT_RESOURCE_SAMPLER,
    REFRACT_RESOURCE_TEXTURE, // Typed buffers and subpass inputs too; see the dimension.
    REFRACT_RESOURCE_COMBINED_TEXTURE,
    REFRACT_RESOURCE_STRUCTURED_BUFFER,
    REFRACT_RESOURCE_RAW_BUFFER,
    REFRACT_RESOURCE_CONSTANT_BUFFER,
    REFRACT_RESOURCE_TEXTURE_BUFFER,
    REFRACT_RESOURCE_ACCELERATION_STRUCTURE,
    REFRACT_RESOURCE_PUSH_CONSTANTS,
    REFRACT_RESOURCE_SHADER_RECORD,
} refract_resource_kind;

typedef enum refract_dimension {
    REFRACT_DIMENSION_NONE,
    REFRACT_DIMENSION_1D,
    REFRACT_DIMENSION_2D,
    REFRACT_DIMENSION_3D,
    REFRACT_DIMENSION_CUBE,
    REFRACT_DIMENSION_BUFFER,
    REFRACT_DIMENSION_SUBPASS,
} refract_dimension;

typedef enum refract_resource_flag {
    REFRACT_RESOURCE_WRITABLE = 1 << 0,
    REFRACT_RESOURCE_LAYERED = 1 << 1, // As Texture2DArray.
    REFRACT_RESOURCE_MULTISAMPLED = 1 << 2,
    REFRACT_RESOURCE_RASTERIZER_ORDERED = 1 << 3,
    REFRACT_RESOURCE_COMPARISON = 1 << 4,
    REFRACT_RESOURCE_APPEND = 1 << 5,
    REFRACT_RESOURCE_CONSUME = 1 << 6,
    REFRACT_RESOURCE_HAS_COUNTER = 1 << 7,
    REFRACT_RESOURCE_COHERENT = 1 << 8,
    REFRACT_RESOURCE_HEAP = 1 << 9,      // A descriptor heap, seen as one type.
    REFRACT_RESOURCE_FEEDBACK = 1 << 10, // As FeedbackTexture2D.
} refract_resource_flag;

typedef struct refract_resource {
    const char *name; // $Globals and $Params hold the uniforms that are in no buffer.
    refract_resource_kind kind;
    refract_dimension dimension;
    uint32_t flags; // refract_resource_flag
    int is_used;
    char register_class;       // b, s, t or u
    uint32_t binding;          // As the code has it: a register or a binding. Or REFRACT_NONE.
    uint32_t space;            // The register space or descriptor set.
    uint32_t count;            // 1 unless it is an array, and 0 for an array without a bound.
    uint32_t counter_binding;  // In the same set, if the counter is a buffer. Or REFRACT_NONE.
    uint32_t attachment_index; // Or REFRACT_NONE.
    const char *sampler;       // The old-style sampler that implies this texture.
    // The texel, the structure, or what a constant buffer holds. On the CPU also a storage block
    // of GLSL, which is a raw buffer there. Otherwise NULL.
    const refract_type *type;
    uint32_t size;               // Of a constant buffer, or the stride of a structured one.
    const uint8_t *used_members; // For each member of a constant buffer. Otherwise NULL.
    size_t annotation_count;
    const refract_annotation *const *annotations;
    uint32_t register_number; // Direct3D's, from which the binding follows. REFRACT_NONE on Vulkan.
    uint32_t slot; // By which the host binds it under --bindings, on every target. Or REFRACT_NONE.
} refract_resource;

typedef enum refract_varying_flag {
    REFRACT_VARYING_FLAT = 1 << 0,
    REFRACT_VARYING_NO_PERSPECTIVE = 1 << 1,
    REFRACT_VARYING_CENTROID = 1 << 2,
    REFRACT_VARYING_SAMPLE = 1 << 3,
    REFRACT_VARYING_ARRAYED = 1 << 4, // There is one for each vertex or primitive.
    REFRACT_VARYING_PER_PATCH = 1 << 5,
    REFRACT_VARYING_PER_PRIMITIVE = 1 << 6,
} refract_varying_flag;

// An input or an output. Structs are taken apart.
typedef struct refract_varying {
    const char *name;
    const char *semantic; // Without its index.
    uint32_t semantic_index;
    const char *system_value; // As `SV_Position`, also where the source says POSITION.
    const refract_type *type;
    uint32_t flags; // refract_varying_flag
    int is_used;
    uint32_t location; // The Vulkan location or the first register, or REFRACT_NONE.
    uint32_t component;
    uint32_t stream;
} refract_varying;

typedef struct refract_entry_point {
    const char *name;
    const char *stage; // As in the `shader` attribute: vertex, pixel, closesthit and so on.
    uint32_t group_size[3];
    uint32_t input_vertices;  // Of a primitive or a patch.
    uint32_t output_vertices; // Control points, or the most that the shader emits.
    uint32_t output_primitives;
    size_t input_count;
    const refract_varying *const *inputs;
    size_t output_count;
    const refract_varying *const *outputs;
    const char *test_settings; // The argument of [test], or empty.
} refract_entry_point;

typedef struct refract_specialization {
    const char *name;
    uint32_t id;
    const refract_type *type;
    const refract_value *default_value;
    int is_used;
} refract_specialization;

typedef enum refract_symbol_kind {
    REFRACT_SYMBOL_UNIFORM_BLOCK,
    REFRACT_SYMBOL_UNIFORM_ARRAY, // A constant buffer as an array of vec4, which has no binding.
    REFRACT_SYMBOL_STORAGE_BLOCK,
    REFRACT_SYMBOL_COUNTER_BLOCK, // The storage block that holds a buffer's counter.
    REFRACT_SYMBOL_TEXTURE_UNIT,
    REFRACT_SYMBOL_IMAGE,
    REFRACT_SYMBOL_ATTRIBUTE,
    REFRACT_SYMBOL_COLOR_OUTPUT,
    REFRACT_SYMBOL_SAMPLER,          // Only in WGSL and MSL, as is the next.
    REFRACT_SYMBOL_VARYING,          // It passes between the stages.
    REFRACT_SYMBOL_INTEGER_REGISTER, // These two hold a uniform in Direct3D 9 bytecode.
    REFRACT_SYMBOL_BOOLEAN_REGISTER,
    REFRACT_SYMBOL_ARGUMENT_BUFFER, // Only in MSL, as are the rest. It holds an array of resources.
    REFRACT_SYMBOL_BUFFER_SIZE,     // The resource's size must be in the buffer at `binding`.
    REFRACT_SYMBOL_ENTRY_POINT,     // The function. WGSL has it too, if it is renamed.
} refract_symbol_kind;

// Something in source text that the host must bind. In GLSL and MSL an array takes several
// bindings. In WGSL each element that is used is a symbol, and the group is the space of the
// resource. For Direct3D 9 it is an s, i or b register; a sampler register is a texture unit.
typedef struct refract_symbol {
    refract_symbol_kind kind;
    const char *name; // As OpenGL's queries take it.
    // The binding point, unit or location. In versions that cannot say it, the host sets it.
    uint32_t binding;
    const refract_resource *resource; // NULL for an attribute or an output.
    const refract_resource *sampler;  // That a texture unit samples with, or NULL.
    uint32_t sampler_element;
    const char *semantic; // Of an attribute or an output.
    uint32_t semantic_index;
    uint32_t element; // Of an array of resources, in WGSL.
    const char *type; // As WGSL or MSL declares it; empty for GLSL.
} refract_symbol;

// Lists are in order of declaration, and hold what is unused too.
typedef struct refract_reflection {
    const char *target;
    const char *profile;
    size_t entry_point_count;
    const refract_entry_point *const *entry_points;
    size_t resource_count;
    const refract_resource *const *resources;
    size_t specialization_count;
    const refract_specialization *const *specializations;
    size_t symbol_count; // Only of what the code uses.
    const refract_symbol *const *symbols;
} refract_reflection;

// NULL unless the compile made REFRACT_OUTPUT_REFLECTION. It lives as long as the result.
REFRACT_API const refract_reflection *refract_result_reflection(const refract_result *result);

#ifdef __cplusplus
}
#endif

#endif
