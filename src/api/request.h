// What the arguments of one compile ask for.
#ifndef REFRACT_API_REQUEST_H
#define REFRACT_API_REQUEST_H

#include "api/parts.h"
#include "base/env.h"
#include "base/language.h"
#include "refract.h"

enum {
    OUTPUT_KIND_COUNT = REFRACT_OUTPUT_PRIVATE_DATA + 1,
    PROGRAM_STAGE_COUNT = STAGE_COMPUTE + 1,
    MAX_PROGRAM_TARGETS = 32,
};

// The path that stands for standard output.
#define STANDARD_OUTPUT_PATH "-"

typedef enum MessageFormat {
    MESSAGES_LIKE_CLANG,
    MESSAGES_LIKE_FXC,
    MESSAGES_AS_JSON,
} MessageFormat;

// Which function of the API was called. The arguments may yet ask for a mix or for assembly.
typedef enum RequestKind {
    REQUEST_COMPILE,
    REQUEST_MIX,
    REQUEST_ASSEMBLY,
} RequestKind;

typedef struct Request {
    Options options;
    LanguageOptions language;
    uint32_t back_end; // Its TARGET_PART.
    const char *input;
    const char *profile_name;
    const char *target_name;
    const char *language_name;
    const char *stage_name; // As GLSL's file endings spell it.

    // From here to `settings`, nothing affects the object.
    const char *variable_name;     // -Vn
    const char *dependency_target; // -MT
    const char *output_paths[OUTPUT_KIND_COUNT];
    bool wants[OUTPUT_KIND_COUNT];

    // The flags that may affect the object, but for the entry point, the profile, and those that
    // only the preprocessor reads.
    Buffer settings;

    TextVec other_inputs; // Files of arguments, root signatures and private data.
    const char *bindings_name;
    // Of a program.
    bool is_program;
    const char *stage_entries[PROGRAM_STAGE_COUNT];
    const char *model_name;
    TextVec target_flags; // The two values of each --for.

    const char *effect;
    TextVec effect_parameters;
    // Paths of files.
    const char *root_signature_to_set;
    const char *root_signature_to_verify;
    const char *private_data_to_set;
    bool extracts_root_signature;
    bool wants_small_debug_file; // -Zs
    bool is_mix;
    bool checks_classes;
    bool lists_effect_parameters;
    bool is_fxc;
    bool is_dxc;
    bool lists_by_default;
    bool only_dependencies; // -M
    bool has_phony_targets; // -MP
    bool only_syntax;
    bool names_no_output;       // -c: the object goes to INPUT.spv unless an output is named.
    bool names_output_by_stage; // -V: likewise, to STAGE.spv.
    bool has_header_of_words;
    bool dumps_binary;
    bool skips_validation; // -Vd
    bool shows_help;
    bool shows_version;
    bool has_color;
    MessageFormat message_format;
} Request;

// Fills the request and the task's options. Reports what is wrong with them.
void request_parse(Env *env, Request *request, const refract_options *given, RequestKind call);

// Its two halves, which a program takes again for each of its shaders.
void request_read_arguments(Env *env, Request *request, const TextVec *arguments);
void request_settle(Env *env, Request *request);

// program/arguments.c
// Reports what a program lacks, or the flags of a program in what is none.
void request_check_program(Env *env, Request *request);
// Fills in the scheme of bindings, and what follows from it.
void request_settle_bindings(Env *env, Request *request);
// Where the object or the listing of each of a program's shaders goes. A path may be NULL.
TextVec request_program_paths(Env *env, const Request *request, refract_output_kind kind);

// As the flags or the file's ending say.
Language request_find_language(Env *env, const Request *request);
// Settles the language. For GLSL it also makes a profile of the stage, and defaults to SPIR-V.
void request_choose_language(Env *env, Request *request);

// A stage as GLSL's file endings spell it, by its name or else by a path. NULL if there is none.
const char *request_stage_ending(Env *env, const char *name, const char *path);
const char *request_stage_profile(Env *env, const char *ending, const char *model);

// glslang_arguments.c. It also sets the input.
TextVec request_translate_glslang(Env *env, Request *request, const TextVec *given);

// dxc_defaults.c
void request_take_dxc_defaults(Env *env, Request *request);

// Reports each flag that edits a container, for an object that is none. `what` names the object.
void request_refuse_container_flags(Env *env, const Request *request, const char *what);

// Reports each flag that asks for an output which the target or the language cannot give.
void request_check_effects(Env *env, const Request *request);

// targets.c. Returns false if no target has this name.
bool request_set_target(Request *request, const char *name);
// The name of each target in turn, then NULL.
const char *target_name_at(uint32_t index);

uint32_t request_recorded_flags(const Request *request);

// Whether -P or -M stops the compile after the preprocessor.
bool request_only_preprocesses(const Request *request);

// Whether a compile that succeeds makes this output, and has a path for it.
bool request_writes(const Request *request, refract_output_kind kind);

// Splits a line of a batch or response file into words. Returns false if a quote is left open.
bool request_split_words(Arena *arena, const char *line, size_t length, TextVec *words);

#endif
