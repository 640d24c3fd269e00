// The shader mixer: builds one program from SDSL classes. See docs/mixer.md.
//
// As in refract.h, structs that the caller fills begin with `struct_size`, and lists are arrays of
// pointers. Nothing that the caller passes needs to outlive the call.
#ifndef REFRACT_MIX_H
#define REFRACT_MIX_H

#include "refract_reflect.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct refract_mix_node refract_mix_node;

typedef struct refract_mix_composition {
    size_t struct_size;
    const char *slot;
    const refract_mix_node *const *children; // One, unless the slot is an array.
    size_t child_count;
} refract_mix_composition;

struct refract_mix_node {
    size_t struct_size;
    // Each is a class with its generic arguments, as "Blur<5, true>", or more of the notation.
    const char *const *classes;
    size_t class_count;
    const refract_mix_composition *const *compositions;
    size_t composition_count;
    const char *const *macros; // NAME=VALUE. Children inherit them.
    size_t macro_count;
};

typedef struct refract_mix_file {
    size_t struct_size;
    const char *name; // "Tint.sdsl" or "Forward.sdfx"
    const void *data;
    size_t size;
} refract_mix_file;

// `name` has its extension. Returns nonzero if it has filled the file's data and size. A file that
// was found is not asked for again in the same mix.
typedef int (*refract_mix_loader)(void *user, const char *name, refract_include_file *file);

typedef struct refract_mix_options {
    size_t struct_size;
    // The target, the outputs and the arguments of `refract mix`. Without a node, the arguments or
    // `source_name` give the mix. The stage of a profile is ignored.
    const refract_options *compile;
    const refract_mix_node *node;
    // Classes are sought in these files, then through the loader, then in the folders of -I.
    const refract_mix_file *const *files;
    size_t file_count;
    refract_mix_loader load;
    void *load_user;
} refract_mix_options;

// A uniform or a resource, as the host knows it.
typedef struct refract_mix_parameter {
    const char *key;           // As "Tint.Value.left.layers[2]".
    const char *group;         // The cbuffer or rgroup that declares it, or empty.
    const char *logical_group; // Or empty.
    int is_color;
    const refract_resource *resource; // Itself, or the buffer that holds it.
    const refract_member *member;     // NULL for a resource.
} refract_mix_parameter;

// An attribute that means nothing to the compiler, as [Range(0, 1)].
typedef struct refract_mix_attribute {
    const char *name;
    // Each has its text, without quotes. A number, `true` and `false` also have one number.
    size_t argument_count;
    const refract_value *const *arguments;
} refract_mix_attribute;

typedef struct refract_mix_member {
    const char *name;
    const char *kind;  // "variable", "type", "method", "stream" or "slot".
    const char *key;   // That of a uniform or a resource, used or not. Otherwise empty.
    const char *value; // What follows the `=` of a slot, or empty.
    size_t attribute_count;
    const refract_mix_attribute *const *attributes;
} refract_mix_member;

typedef struct refract_mix_class {
    const char *name; // With its generic arguments.
    const char *path; // Of its slot, as "left.layers[2]". Empty in the root.
    size_t attribute_count;
    const refract_mix_attribute *const *attributes;
    size_t member_count; // Only those with attributes, and slots with a value.
    const refract_mix_member *const *members;
} refract_mix_class;

// The result has an object for each stage; see refract_output.stage. HLSL has one for all.
REFRACT_API refract_status refract_mix(refract_context *context, const refract_mix_options *options,
                                       refract_result **result);

// With a NULL name, frees all that the context keeps of classes. A file that has changed, appeared
// or gone needs no telling, so a name has no effect.
REFRACT_API void refract_mix_forget(refract_context *context, const char *name);

// The object of a stage such as "vertex" or "pixel", or NULL.
REFRACT_API const refract_output *refract_mix_stage(const refract_result *result,
                                                    const char *stage);

// A result has parameters if it has a reflection, and they live as long.
REFRACT_API size_t refract_mix_parameter_count(const refract_result *result);
REFRACT_API const refract_mix_parameter *refract_mix_parameter_at(const refract_result *result,
                                                                  size_t index);

// Likewise, the classes of the mix that have attributes, or members with attributes.
REFRACT_API size_t refract_mix_class_count(const refract_result *result);
REFRACT_API const refract_mix_class *refract_mix_class_at(const refract_result *result,
                                                          size_t index);

#ifdef __cplusplus
}
#endif

#endif
