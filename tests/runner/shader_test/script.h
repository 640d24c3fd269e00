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
    MAX_REGISTERS = 128,
    DEFAULT_TARGET_WIDTH = 640,
    DEFAULT_TARGET_HEIGHT = 480,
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
    bool is_program;
    const char *unmet;        // Why the tests cannot run, or NULL.
    bool is_for_other_target; // So its shaders are not even compiled.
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

// What the passes over one file have done with a line of a [test] section, or with its header.
typedef struct LineUse {
    uint32_t played_family; // The lowest model of the latest family that played the section.
    bool has_applied;       // Of a probe: it was run, or counted as left out.
} LineUse;

typedef struct Extent {
    uint32_t width, height;
} Extent;

typedef struct Script {
    const Target *target;
    const char *name;
    ModelRange family; // The models of this pass.
    uint32_t family_start;
    // The lowest later model of the family that accepts a shader whose test this pass could not
    // play, or NONE.
    uint32_t next_model;
    LineUse *line_uses; // By line number, for all passes.
    Requirements required;
    GHashTable *compiled; // From a shader's label and arguments to what came of its compile.

    const ShaderText *shaders[SHADER_STAGE_COUNT];
    const ShaderText *latest_shader;
    Resource *textures[MAX_REGISTERS], *uavs[MAX_REGISTERS];
    const Sampler *samplers[MAX_REGISTERS];
    GArray *uniforms; // Of words.
    Draw draw;
    Extent visible;                 // The corner of the default target that needs to exist.
    const Resource *default_target; // NULL until a command needs it.
    unsigned fixed_function;
    bool has_results;  // False after work that failed or was left out, whose probes mean nothing.
    Omission *absence; // Why that work was left out, or NULL if it failed.
    // A texture that was copied from a target without results, and why there were none.
    const Resource *unfilled;
    Omission *unfilled_absence;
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
// The condition after a qualifier; true if there is none. With no target, no driver's tag holds.
bool scan_condition(const char **text, const Target *target, uint32_t model);

// shader_test.c
ModelRange script_models(const Script *script);
void script_place(const Script *script, unsigned line);

// shaders.c
bool shader_is_rejected(const Script *script, const ShaderText *shader, uint32_t model);
// Checks that the shader is accepted or rejected, at the models where that is known.
void shader_check(Script *script, const ShaderText *shader);
// The lowest of `models` at which the shader is to be accepted, or NONE.
uint32_t shader_first_accepted_model(const Script *script, const ShaderText *shader,
                                     ModelRange models);
// Returns NULL if it does not compile, and then sets the script's `absence`.
GBytes *shader_compile(Script *script, const ShaderText *shader, uint32_t model);
// Adds the shaders of these stages to the work, as one program. Returns false as the last does.
bool shader_compile_program(Script *script, Work *work, ShaderStage first, ShaderStage last);
void shader_check_effect(Script *script, const ShaderText *effect);
void shader_check_preprocessing(Script *script, const ShaderText *shader);

// resources.c
// Takes "srv 0", "dsv" and the like. Returns NULL if the text starts with something else.
Resource **resources_scan_slot(Script *script, const char **text);
// Returns false if the section is of another kind.
bool resources_read_section(Script *script, const Section *section, bool is_active);

// commands.c
typedef enum Playing {
    PLAY_ALL,
    PLAY_STATE,   // An earlier pass has run the work and the probes.
    PLAY_NOTHING, // The probes are counted as left out.
} Playing;

void command_run(Script *script, const Line *line, Playing playing);
// Returns the command without its qualifiers.
const char *command_after_qualifiers(const char *text);

// probe.c
void probe_run(Script *script, const char *text, bool is_driver_bug);
// How far to the right and down a probe reads. `text` follows the word `probe`.
Extent probe_reach(const char *text);

// extent.c
Extent extent_of_default_target(const GPtrArray *sections);

#endif
