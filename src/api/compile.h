// One compile through the public API: its context, its state and its result.
#ifndef REFRACT_API_COMPILE_H
#define REFRACT_API_COMPILE_H

#include "api/parts.h"
#include "api/request.h"
#include "api/sharing.h"
#include "back/container/container.h"
#include "base/task.h"
#include "front/pp/span.h"
#include "front/sdsl/sdsl.h"
#include "ir/effect.h"
#include "lower/target.h"
#include "reflect/reflect.h"
#include "refract_mix.h"
#include "refract_program.h"

typedef struct ProgramBuild ProgramBuild;

enum {
    DEFAULT_KEPT_BYTES = 128 << 20
};

struct refract_context {
    PagePool pool;
    Library library;
    SharedWork shared; // Its `most_bytes` are zero if the context keeps nothing.
};

struct refract_result {
    Arena arena;
    VEC(refract_output) outputs;
    VEC(refract_mix_parameter) parameters;
    MixClassVec classes;
    VEC(refract_program_shader) shaders;
    VEC(refract_diagnostic) diagnostics;
    TextVec sources;
    const char *messages;
    const refract_reflection *reflection;
    refract_diagnostic memory_failure; // Needs no memory.
};

typedef struct Compile {
    refract_options given;
    bool is_assembly;
    refract_result *result;
    SharedWork *shared; // NULL if the compile keeps nothing.
    FileCache *files;
    Request request;
    bool has_valid_arguments;
    Bytes outputs[OUTPUT_KIND_COUNT]; // The data of one that was not made is NULL.
    Map included_files;               // From a path's atom to what the include callback gave.
    refract_mix_options mix;
    Library *library;
    VEC(refract_output) stage_outputs; // What a mix makes for each stage.
    // If set, the task goes on with this after an error that has ended it.
    TaskFunction *resume;
    struct FolderCheck *folder_check;
    ProgramBuild *program;
} Compile;

void compile_init_context(refract_context *context, Allocator allocator, size_t kept_bytes);
void compile_finish_context(refract_context *context);
// For `Compile.shared`. The context may be NULL.
SharedWork *compile_shared_work(refract_context *context);
// The task of refract_compile and refract_mix. `user` is the Compile.
void compile_run(Env *env, void *user);

// Runs `function` with `compile` under a new task, and makes a result of what it leaves there.
refract_status compile_call(refract_context *context, TaskFunction *function, Compile *compile,
                            refract_result **result);

// Copies a caller's struct, which may be older or newer than ours. Returns false, and leaves ours
// zeroed, if theirs is NULL, has no size or sets a field that we do not know.
bool compile_copy_options(void *ours, size_t our_size, const void *theirs);
// Ends the task unless `struct_size` is that of a struct that was copied.
void compile_require_options(Env *env, size_t struct_size);

// pipeline.c: makes the outputs that the request asks for.
void compile_run_pipeline(Env *env, Compile *compile);
_Noreturn void compile_report_unreadable_input(Env *env, const Request *request);
// A file that a flag names. It comes from the include callback if that takes paths.
Bytes compile_read_bytes(Env *env, const Compile *compile, const char *path);
// Records the time since `*begin` for --time, and tells whether the compile goes on.
bool compile_end_stage(Env *env, const char *name, uint64_t *begin);
// The tokens of the input, or of another file of a program.
TokenList compile_preprocess_file(Env *env, Compile *compile, const char *path);
// Returns false after an error.
bool compile_optimize(IrModule *module, uint64_t *begin);
// Returns NULL after an error.
const ProgramLayout *compile_optimize_and_lay_out(IrModule *module, uint64_t *begin);
// `symbols` are those that the back end has named.
void compile_reflect(Compile *compile, const ProgramLayout *layout, const HostSymbolVec *symbols);

// program/program.c: the same for a program.
void compile_run_program(Env *env, Compile *compile);

// mix/pipeline.c: the same for a mix.
void compile_run_mix(Env *env, Compile *compile);

// mix/mix.c
Recipe *mix_recipe_of(Env *env, const refract_mix_node *given, uint32_t depth);
Sources *mix_sources_of(Env *env, Compile *compile);
void mix_list_parameters(refract_result *result);

// mix/check.c: checks the classes in files, if the request names no mix. Returns false if it does.
bool mix_check_files(Env *env, Compile *compile);
// A mix of that class alone, or NULL if it needs generic arguments that cannot be made up.
Recipe *mix_recipe_for_check(Env *env, const Document *document, const ClassOutline *outline);

// mix/json.c: the reflection with the classes.
Bytes mix_write_reflection(Env *env, const refract_result *result);

// back_ends.c
Bytes compile_emit(IrModule *module, const ProgramLayout *layout, HostSymbolVec *symbols);
Bytes compile_list(Env *env, const Request *request, Bytes object);
_Noreturn void compile_report_missing_target(Env *env, const char *name);

// direct3d/listing.c
// Whether it starts as a shader of Direct3D 9 does, or an effect of fx_2_0 or fx_5_0.
bool compile_lacks_container(Bytes object);
// Both return NULL, or what is wrong with the bytes.
const char *compile_list_direct3d(Buffer *out, Bytes object);
const char *compile_list_container(Buffer *out, const Container *container);

// effect/pipeline.c
Bytes compile_effect(Env *env, Compile *compile, AstUnit *unit);

// effect/assembly.c
Bytes compile_assembly(Env *env, TokenList tokens, bool validates);
Bytes compile_assembly_block(Env *env, const EffectProgram *program, bool validates);

// direct3d/dump_binary.c
Bytes compile_load_object(Env *env, const Compile *compile);

// direct3d/container_flags.c: returns the object as the flags leave it.
Bytes compile_finish_container(Env *env, Compile *compile, Bytes object);

// outputs.c: the outputs that are made from the object, and the dependency file.
Bytes compile_write_header(Env *env, const Request *request, Bytes object, Bytes listing);
Bytes compile_write_dependencies(Env *env, const Request *request);
// Where a mix writes an object, a header or a listing of one stage. May be NULL.
const char *compile_mix_path(Env *env, const Request *request, refract_output_kind kind,
                             Stage stage);
bool compile_is_folder_path(const char *path);
const char *compile_debug_path(Env *env, const char *path, Bytes object);

// settle.c: drops what a failure makes void, and all if one would overwrite another file of the
// compile. `user` is the Compile.
void compile_settle_outputs(Env *env, void *user);

// messages.c: fills the result's diagnostics and messages.
void compile_collect_messages(Env *env, const Request *request, refract_result *result);
refract_span compile_public_span(const Env *env, SourceSpan span);

#endif
