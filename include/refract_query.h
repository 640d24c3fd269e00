// Source queries: what an editor asks about a shader, answered by the compiler's own front end.
//
// A query is a compile that stops early, so it takes the same options and keeps no state. It gives
// an answer for text with errors too. Lists are arrays of pointers, so later releases may add
// fields to the end of any struct. Text is never NULL, and enumerations may gain values at their
// end.
#ifndef REFRACT_QUERY_H
#define REFRACT_QUERY_H

#include "refract.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum refract_query_kind {
    // Only the result's diagnostics: those of a compile, or for SDSL those of the file's classes.
    REFRACT_QUERY_CHECK,
    // `names` with their `entities`, and `inactive`. Of all files, unless `file` is given.
    REFRACT_QUERY_NAMES,
    // The entity that is named at `offset`, then its other overloads.
    REFRACT_QUERY_DESCRIBE,
    // The same, but it compiles to the end, to give the entity its `layout`.
    REFRACT_QUERY_LAYOUT,
    // What could be written in place of the word that ends at `offset`, the likeliest first.
    REFRACT_QUERY_COMPLETE,
    // All that the word at `offset` could stand for. It has the signatures of builtins too.
    REFRACT_QUERY_OVERLOADS,
    // The same for the function whose arguments are around `offset`, and `argument`.
    REFRACT_QUERY_CALL,
    // The `jobs` of the batch file that is the source. Of a line's permutations it has the first.
    REFRACT_QUERY_JOBS,
    // The source as the UTF-8 `text` into which spans point, however it was encoded.
    REFRACT_QUERY_TEXT,
} refract_query_kind;

typedef struct refract_query_options {
    size_t struct_size;
    // As for a compile, with `source` and `source_name`. A name that ends in .sdsl makes it SDSL.
    const refract_options *compile;
    refract_query_kind kind;
    // The file in question, by the name that the include callback gives it. NULL: the source.
    const char *file;
    const char *file_text; // Its contents in UTF-8, for COMPLETE, OVERLOADS and CALL.
    size_t file_size;
    size_t offset;    // In bytes.
    const char *name; // If it is set, NAMES has only the names that are spelled so.
    size_t limit;     // Of the entities of COMPLETE. 0: none.
    // For SDSL, as in refract_mix_options.
    int (*load)(void *user, const char *name, refract_include_file *file);
    void *load_user;
} refract_query_options;

typedef enum refract_entity_kind {
    REFRACT_ENTITY_VARIABLE,
    REFRACT_ENTITY_PARAMETER, // Of a function or a macro.
    REFRACT_ENTITY_UNIFORM,   // Resources too.
    REFRACT_ENTITY_FIELD,     // Streams and compositions too.
    REFRACT_ENTITY_FUNCTION,
    REFRACT_ENTITY_METHOD,
    REFRACT_ENTITY_TYPE, // A typedef, a template's parameter, or a built-in type.
    REFRACT_ENTITY_STRUCT,
    REFRACT_ENTITY_CLASS, // Of SDSL.
    REFRACT_ENTITY_ENUM,
    REFRACT_ENTITY_ENUMERATOR,
    REFRACT_ENTITY_NAMESPACE,
    REFRACT_ENTITY_BUFFER,    // A cbuffer, or a block of GLSL.
    REFRACT_ENTITY_TECHNIQUE, // Passes and groups too.
    REFRACT_ENTITY_MACRO,
    REFRACT_ENTITY_FILE, // Its names are those in #include lines.
    REFRACT_ENTITY_KEYWORD,
    REFRACT_ENTITY_SWIZZLE,
    REFRACT_ENTITY_SEMANTIC,
    REFRACT_ENTITY_ATTRIBUTE, // Registers, layout qualifiers and the states of effects too.
} refract_entity_kind;

typedef enum refract_entity_flag {
    // The language or the arguments define it. A macro that is only tested is this and guessed.
    REFRACT_ENTITY_BUILT_IN = 1 << 0,
    REFRACT_ENTITY_LOCAL = 1 << 1,
    REFRACT_ENTITY_CONSTANT = 1 << 2,
    // It stands in text that was not compiled, such as a false #if group or an unused template.
    REFRACT_ENTITY_GUESSED = 1 << 3,
    REFRACT_ENTITY_PASTED = 1 << 4, // A macro puts its name together with ##.
} refract_entity_flag;

typedef struct refract_entity {
    refract_entity_kind kind;
    unsigned flags; // refract_entity_flag
    const char *name;
    refract_span place;  // Of its name where it is defined.
    refract_span extent; // Of the whole definition. It holds `place`.
    // Equal for entities that can only be renamed together, such as overloads. Only NAMES has it.
    size_t group;

    // NAMES leaves the rest empty.
    const char *declaration; // As `float3 shade(Light light, float3 normal)`.
    size_t parameter_count;
    const char *const *parameters; // Each is a part of the declaration.
    const char *comment;           // The one above or beside it, without its marks.
    const char *value;             // Of a constant.
    const char *layout;            // As `offset 16 in Camera, 12 bytes` or `register t3, space 0`.
} refract_entity;

// One mention of an entity. A word in a macro or a template can have several.
typedef struct refract_name {
    refract_span span;
    const refract_entity *entity;
    int is_declaration;
} refract_name;

typedef struct refract_job {
    unsigned line;
    const char *input; // Empty for a mix.
    size_t argument_count;
    const char *const *arguments;
} refract_job;

typedef struct refract_answer {
    size_t entity_count;
    const refract_entity *const *entities;
    int is_cut_short; // By the limit.
    size_t name_count;
    const refract_name *const *names; // By file, then by place.
    size_t inactive_count;
    const refract_span *inactive; // The lines that conditional directives leave out.
    size_t word_start;            // The word that the question was about.
    size_t word_end;
    size_t argument; // From 0.
    size_t job_count;
    const refract_job *const *jobs;
    const char *text;
    size_t text_size;
} refract_answer;

// Returns the status of the compile behind the query, and sets `*result` as refract_compile does.
// `*answer` lives as long as the result. It is never NULL, but empty if a limit ended the compile.
REFRACT_API refract_status refract_query(refract_context *context,
                                         const refract_query_options *options,
                                         refract_result **result, const refract_answer **answer);

#ifdef __cplusplus
}
#endif

#endif
