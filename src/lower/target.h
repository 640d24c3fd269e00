// A back end, described once, and the program that it is given.
#ifndef REFRACT_LOWER_TARGET_H
#define REFRACT_LOWER_TARGET_H

#include "ir/expand.h"
#include "layout/symbols.h"
#include "lower/interface.h"
#include "lower/lower.h"

// The entry points that become one object. The back end may change the code of the module and add
// to it, but it leaves the globals and the layout as they are.
typedef struct Program {
    IrModule *module;
    const ProgramLayout *layout;
    HostSymbolVec *symbols; // The back end adds the names that it chooses.
    Bytes level_9_code;     // The Direct3D 9 copy that goes with DXBC of a level 9 profile.
} Program;

#define ALL_SPACE_BITS UINT32_MAX
#define NO_VERSION UINT32_MAX
#define MISSING_OPS(rows) .missing_ops = (rows), .missing_op_count = COUNT_OF(rows)

struct TargetInfo {
    uint32_t traits;
    StageSet stages;    // With the bit of STAGE_LIBRARY if it takes that profile.
    const char *ending; // Of a file that holds an object. NULL for the name of the target.

    // Changes the optimised code in ways that decide the layout. May be NULL.
    void (*shape)(IrModule *module);

    // The IrPromises that it keeps by itself. May be NULL if it keeps all.
    uint32_t (*kept_promises)(const IrModule *module);

    // Whether it has an op of the trait COMPOSITE. May be NULL if it has none.
    bool (*has_composite_op)(IrOp op);
    const IrMissingOp *missing_ops;
    uint32_t missing_op_count;

    bool has_orders;                 // It has all of ir/order.h.
    bool reads_words;                // A flat buffer is an array of one type: see lower/words.h.
    uint32_t split_spaces;           // Where aggregates are loaded and stored in parts, as bits.
    uint32_t has_matrices_from;      // The first version that loads them whole, or NO_VERSION.
    bool pays_for_parts;             // Each swizzle, extract and pointer is an instruction.
    bool has_only_scalars;           // See lower/scalars.c.
    const InterfaceRules *interface; // NULL if it takes inputs and outputs as they are declared.
    const ExitRules *exits;          // NULL if it takes exits as they are.
    // What no other target needs. It runs before the interface is lowered. May be NULL.
    void (*lower_own)(const IrEntryPoint *entry, IrFunction *fn);

    // Returns the object, in env->arena. What the target cannot express is reported as an error,
    // and the bytes are then of no use.
    Bytes (*compile)(Program *program);
    // Appends a listing of an object that `compile` made. May be NULL.
    void (*list)(Buffer *out, Env *env, Bytes object);
    // Makes what -Fh writes, if that is no array of bytes.
    Bytes (*write_header)(Env *env, Bytes object);
    uint32_t alignment; // That a host's API wants of the object, or zero.
};

// Reports what the target has no stage for.
void target_check_stages(const TargetInfo *target, const IrModule *module);

// The first half of the lowering, before `compile`: makes the code mean on this target what the
// module promises, and gives each entry point the functions that the target runs.
void lower_meaning(const TargetInfo *target, IrModule *module);

// The second half, which `compile` calls for each function once it has chosen the buffers that it
// reaches by offsets (`is_flat`, by global; NULL for all). It leaves only what the emitter can
// write. Returns NULL if the target has no rules for its interface.
const Interface *lower_for_target(const TargetInfo *target, const ProgramLayout *layout,
                                  const IrEntryPoint *entry, IrFunction *fn, const bool *is_flat);

// queries.c

// Reports it at `loc` if the stage has no thread groups.
void target_check_shared_memory(Env *env, Stage stage, const IrGlobal *global, SourceLoc loc);
bool target_takes_derivatives(const IrFunction *fn);
bool target_reads_quads(const IrFunction *fn);
// How a thread group must form quads. Reports one that cannot. Ask before the ops are lowered.
QuadShape target_quad_shape(const IrEntryPoint *entry);
bool target_uses_ordered_views(const ProgramLayout *layout);
// On Vulkan, a sampler of model 3 and its texture are one descriptor, at the sampler's binding.
bool target_is_joined_companion(const Env *env, const IrGlobal *global);

#endif
