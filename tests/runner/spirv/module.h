// Reads from a SPIR-V module what a pipeline needs to know, and patches its decorations.
#ifndef RUNNER_SPIRV_MODULE_H
#define RUNNER_SPIRV_MODULE_H

#include "targets/work.h"

#include <spirv/unified1/spirv.h>

// A resource variable.
typedef struct Descriptor {
    uint32_t variable;
    uint32_t type; // Of one element.
    const char *name;
    DescriptorKind kind;
    uint32_t count; // 0 for an unbounded array.
    uint32_t set, binding;
    // Direct3D's address, which the target fills in.
    char register_class;
    uint32_t number, space;
    bool is_counter;
    const struct Descriptor *counted; // The buffer of a counter, if the module says.
    // Of images and texel buffers.
    SpvDim dimension;
    bool is_arrayed, is_multisampled;
    uint32_t texel_type;
    SpvImageFormat image_format;
} Descriptor;

// An input or output variable that has a location.
typedef struct Varying {
    uint32_t variable;
    uint32_t type; // Without the array over the vertices.
    uint32_t location, location_count;
    const char *semantic; // In upper case and without its index, or NULL.
    uint32_t semantic_index;
} Varying;

typedef struct Module {
    const Shader *shader;
    uint32_t *words; // A copy, free to be patched.
    size_t word_count;
    uint32_t id_bound;
    uint32_t **definitions; // Types, constants and global variables, by id.
    GPtrArray *annotations; // The instructions that name and decorate.
    GPtrArray *descriptors;
    GPtrArray *inputs, *outputs;
    uint32_t push_constant_type; // 0 if there is no such block.
} Module;

// `code` must be valid.
Module *module_read(const Shader *shader, GBytes *code);

SpvOp instruction_op(const uint32_t *instruction);
uint32_t instruction_length(const uint32_t *instruction);

enum {
    MODULE_HEADER_WORDS = 5
};

#define FOR_EACH_INSTRUCTION(instruction, module)                                                  \
    for (uint32_t *instruction = (module)->words + MODULE_HEADER_WORDS;                            \
         instruction < (module)->words + (module)->word_count;                                     \
         instruction += instruction_length(instruction))

// Returns the operands of a decoration, or NULL. `member` is NONE for the id itself.
uint32_t *module_decoration(const Module *module, uint32_t id, uint32_t member,
                            SpvDecoration decoration);
// The first operand of that decoration, or `otherwise`.
uint32_t module_decoration_value(const Module *module, uint32_t id, uint32_t member,
                                 SpvDecoration decoration, uint32_t otherwise);
// Does nothing if the decoration is absent.
void module_patch(const Module *module, uint32_t id, SpvDecoration decoration, uint32_t value);
// Returns "" if there is none.
const char *module_name(const Module *module, uint32_t id, uint32_t member);

uint32_t module_array_length(const Module *module, uint32_t array_type);
// The scalars in a scalar or vector, or in the innermost elements of an array or matrix.
Format module_format(const Module *module, uint32_t type);

// Splits "TexCoord3" into "TEXCOORD" and 3.
void varying_set_semantic(Varying *varying, const char *text);

#endif
