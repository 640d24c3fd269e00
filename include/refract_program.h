// Programs: all stages of one pipeline, linked to each other and compiled for several targets.
#ifndef REFRACT_PROGRAM_H
#define REFRACT_PROGRAM_H

#include "refract_reflect.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct refract_program_options {
    size_t struct_size;
    // The source, the outputs and any arguments of `refract program`, which override the fields
    // below. Its `target` is a list such as "spirv,dxbc,msl". It has no profile and no entry point.
    const refract_options *compile;
    // Each is NULL, the name of a function in the source, a file, or "FILE:NAME".
    const char *vertex;
    const char *hull;
    const char *domain;
    const char *geometry;
    const char *pixel;
    const char *compute;
    const char *model;    // As --model.
    const char *bindings; // As --bindings.
} refract_program_options;

// One stage on one target.
typedef struct refract_program_shader {
    const char *target;
    const char *stage;       // "vertex", "hull", "domain", "geometry", "pixel" or "compute".
    const char *entry_point; // As the code calls it.
    const void *code; // Aligned to 8 bytes, and followed by a zero byte that `size` leaves out.
    size_t size;
    const refract_reflection *reflection; // Never NULL.
} refract_program_shader;

// As refract_compile. REFRACT_OUTPUT_HEADER and REFRACT_OUTPUT_REFLECTION describe the whole
// program.
REFRACT_API refract_status refract_compile_program(refract_context *context,
                                                   const refract_program_options *options,
                                                   refract_result **result);

// Target by target, and within each in the order of the pipeline. A failed compile has none. They
// live as long as the result, which may also be that of a batch's job.
REFRACT_API size_t refract_program_shader_count(const refract_result *result);
REFRACT_API const refract_program_shader *refract_program_shader_at(const refract_result *result,
                                                                    size_t index);
// NULL if the program has no such shader.
REFRACT_API const refract_program_shader *
refract_program_find_shader(const refract_result *result, const char *target, const char *stage);

#ifdef __cplusplus
}
#endif

#endif
