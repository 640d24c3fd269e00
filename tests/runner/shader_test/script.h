// What the parts of the .shader_test reader share.
//
// A file is a script that is read from top to bottom once for each family of models. Nothing is
// reset between its tests.
#ifndef RUNNER_SHADER_TEST_SCRIPT_H
#define RUNNER_SHADER_TEST_SCRIPT_H

#include "harness/compile.h"
#include "harness/report.h"
#include "harness/scratch.h"

enum {
    MAX_REGISTERS = 128
};

typedef struct Line {
    const char *text;
    unsigned number;
} Line;

typedef struct Section {
    Line header; // From after the opening bracket.
    GPtrArray *lines;
} Section;

typedef struct ModelRange {
    uint32_t lowest, highest; // Empty if lowest > highest.
} ModelRange;

typedef struct Requirements {
    ModelRange models;
    bool row_major, column_major, backward_compatible, unbounded_arrays, native_16_bit;
    const char *unmet; // Why the tests cannot run, or NULL.
} Requirements;

typedef struct ShaderText {
    ShaderStage stage;
    unsigned line;
    const char *text;       // NULL for bytecode, which tests no compiler.
    const char *qualifiers; // The rest of the header.
} ShaderText;

// Direct3D 9's fixed-function state, under which draws are left out.
typedef enum FixedFunction {
    FIXED_ALPHA_TEST = 1,
    FIXED_FLAT_SHADING = 2,
    FIXED_OTHER = 4,
} FixedFunction;

typedef struct Script {
    const Target *target;
    const char *name;
    ModelRange family;
    Requirements required;
    GHashTable *compiled; // From a shader's label and arguments to its code, or to NULL.

    const ShaderText *shaders[SHADER_STAGE_COUNT];
    const ShaderText *latest_shader;
    Resource *textures[MAX_REGISTERS], *uavs[MAX_REGISTERS];
    const Sampler *samplers[MAX_REGISTERS];
    GArray *uniforms; // Of words.
    Draw draw;
    unsigned fixed_function;
    bool has_results; // False after work that failed or was left out, whose probes mean nothing.
} Script;

// scan.c. Each function skips blanks first. Those that return a value abort if there is none.
bool scan_word(const char **text, const char *word);
bool scan_mark(const char **text, const char *mark);
void scan_expect(const char **text, const char *mark);
const char *scan_name(const char **text);
bool scan_has_number(const char *text);
uint64_t scan_integer(const char **text);
uint32_t scan_index(const char **text, uint32_t limit);
double scan_double(const char **text);
float scan_float(const char **text);
// Scans a number of `format`'s kind and width into `destination`.
void scan_value(const char **text, Format format, void *destination);
uint32_t scan_model(const char **text);
Comparison scan_comparison(const char **text);
Format scan_format(const char **text);
// The condition after a qualifier; true if there is none.
bool scan_condition(const char **text, const Target *target, uint32_t model);

// shader_test.c
ModelRange script_models(const Script *script);
void script_place(const Script *script, unsigned line);

// shaders.c
bool shader_is_rejected(const Script *script, const ShaderText *shader, uint32_t model);
// Checks that the shader is accepted or rejected, at the models where that is known.
void shader_check(Script *script, const ShaderText *shader);
// Returns NULL if it does not compile.
GBytes *shader_compile(Script *script, const ShaderText *shader, uint32_t model);
void shader_check_effect(Script *script, const ShaderText *effect);
void shader_check_preprocessing(Script *script, const ShaderText *shader);

// resources.c
// Takes "srv 0", "dsv" and the like. Returns NULL if the text starts with something else.
Resource **resources_scan_slot(Script *script, const char **text);
// Returns false if the section is of another kind.
bool resources_read_section(Script *script, const Section *section, bool is_active);

// commands.c
void command_run(Script *script, const char *text);

// probe.c
void probe_run(Script *script, const char *text, bool is_driver_bug);

#endif
