// Compiles the shaders of a test and judges the outcome.
#ifndef RUNNER_HARNESS_COMPILE_H
#define RUNNER_HARNESS_COMPILE_H

#include "refract.h"
#include "refract_reflect.h"
#include "targets/target.h"

// The options --flags, --save and --compiler.
extern const GOptionEntry compile_options[];

typedef struct Source {
    const char *label; // Names the shader in messages and saved files.
    const char *text;
    GPtrArray *arguments; // Without those that select the target.
    Convention convention;
} Source;

// Each of these counts as one check of the test.

// Returns the validated code, or NULL after a failure or a skip.
GBytes *compile_accepted(const Target *target, const Source *source);
// The same, but a refusal gives NULL and is no failure.
GBytes *compile_if_accepted(const Target *target, const Source *source);
// The compiler must refuse the shader, with a message and without code.
void compile_rejected(const Target *target, const Source *source);
// Returns the preprocessed text, or NULL if there is none.
const char *compile_preprocessed(const Target *target, const Source *source, bool must_succeed);

typedef struct ProgramPart {
    ShaderStage stage;
    const char *stage_name;
    Source source;
    GBytes *code;
} ProgramPart;

// Compiles the parts as one program, and gives each its validated code. Returns false after a
// failure or a skip.
bool compile_program(const Target *target, const GPtrArray *parts, uint32_t model);

// For a shader of the runner's own. It is no check, and an error ends the test.
GBytes *compile_helper(const Target *target, const Source *source);

// Whether the compiler found fault with its input. Any other failure is a breakdown.
bool compile_status_is_refusal(refract_status status);
// Skips, and returns true, if a refusal is for something that the target is known to lack.
bool compile_skip_if_inexpressible(const Target *target, const char *messages);
// False under --compiler.
bool compile_uses_library(void);

// What is known of code that this test has compiled.
typedef struct Origin {
    const Target *target;
    Source source;
    const refract_reflection *reflection; // If the target's arguments ask for it.
} Origin;

const Origin *compile_origin(GBytes *code);
// All the code that this test has compiled, in no order.
GPtrArray *compile_all_code(void);

const char *compile_text_of(GBytes *code);

// Appends the flags of --flags.
void compile_add_flags(GPtrArray *arguments);

// Appends the blank-separated `words` to a list of arguments.
void compile_add_words(GPtrArray *arguments, const char *words);

#endif
