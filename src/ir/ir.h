// The IR: modules, functions, instructions and references. ops.def says what instructions mean.
//
// A function is one array of instructions, and a value is an index into it. There are no use
// lists: a pass copies the function through the builder (rewrite.h).
#ifndef REFRACT_IR_IR_H
#define REFRACT_IR_IR_H

#include "base/env.h"
#include "base/map.h"
#include "ir/interface.h"
#include "ir/meaning.h"
#include "ir/op.h"

// An IrRef is an operand. Its top two bits say what the rest indexes.
typedef enum IrRefKind {
    IR_REF_INSTRUCTION,
    IR_REF_CONSTANT,
    IR_REF_GLOBAL,
    IR_REF_LITERAL, // A small number that is part of the instruction, and has no type.
} IrRefKind;

enum {
    IR_NONE = 0,
    IR_REF_KIND_SHIFT = 30
};

static inline IrRef ir_make_ref(IrRefKind kind, uint32_t index)
{
    return (IrRef)kind << IR_REF_KIND_SHIFT | index;
}

static inline IrRefKind ir_ref_kind(IrRef ref)
{
    return (IrRefKind)(ref >> IR_REF_KIND_SHIFT);
}

// For a literal, this is its value.
static inline uint32_t ir_ref_index(IrRef ref)
{
    return ref & ((1u << IR_REF_KIND_SHIFT) - 1);
}

static inline IrRef ir_literal(uint32_t value)
{
    return ir_make_ref(IR_REF_LITERAL, value);
}

static inline IrRef ir_global_ref(uint32_t index)
{
    return ir_make_ref(IR_REF_GLOBAL, index);
}

static inline bool ir_is_inst(IrRef ref)
{
    return ref != IR_NONE && ir_ref_kind(ref) == IR_REF_INSTRUCTION;
}

static inline bool ir_is_constant(IrRef ref)
{
    return ir_ref_kind(ref) == IR_REF_CONSTANT;
}

static inline bool ir_is_global(IrRef ref)
{
    return ir_ref_kind(ref) == IR_REF_GLOBAL;
}

typedef struct IrInst {
    uint32_t op : 8;
    uint32_t count : 24;
    uint32_t flags : 10;
    // The source variable that held the value, if the module keeps names.
    uint32_t name : ATOM_BITS;
    IrType type;
    SourceLoc loc;
    const IrRef *args;
} IrInst;

struct IrBuilder;

// The storage of a function's instructions. The module recycles it.
typedef struct IrCode {
    VEC(IrInst) insts; // Index 0 is a NOP, so that IR_NONE names no value.
    IrRef *operands;
    uint32_t operands_used;
    uint32_t operands_capacity;
} IrCode;

// The FUNCTION instruction. Its END is the last instruction.
enum {
    IR_FUNCTION_REGION = 1
};

// The value of an instruction in simpler ops, or IR_NONE if it can stay.
typedef IrRef IrExpansion(struct IrBuilder *b, const IrInst *inst);

// An op that a target lacks. One that has neither `scalars` nor `expand` is banned.
typedef struct IrMissingOp {
    IrOp op;
    IrOpClass op_class;  // In place of an op, for all of that class.
    uint32_t scalars;    // It is missing only for these scalars of the first operand.
    uint32_t until;      // The first version or model of the target that has it, or zero.
    IrExpansion *expand; // NULL for ir_expand.
} IrMissingOp;

struct IrFunction {
    IrModule *module;
    uint32_t index; // In the module; what a CALL names.
    Atom name;
    SourceLoc loc;
    IrType result_type;
    IrCode code;
    IrOpSet ops;    // Holds at least the ops that occur.
    IrOpSet banned; // Lowered for good: the builder expands them and never forms them.
    // The builder expands these too, where the row applies.
    VEC(IrMissingOp) partly_missing;
    IrOpSet expanded; // The ops of both kinds.
    // Set once precise has been propagated. Until then, only exact rules apply.
    bool allows_inexact;
    // Set once loads of aggregates are split, so that the builder does not join them again.
    bool keeps_loads_apart;
    // Set once indexed aggregates are put in memory, so that promotion leaves them there.
    bool indexes_only_memory;
    // Set once vectors are split. The builder then splits each that it is asked to compute.
    bool has_only_scalars;
    // Set by the removal of dead code, until the function is next copied.
    bool has_no_dead_code;
    // Set between unrolling and lower_indexing: the builder puts indexed constants in tables.
    bool makes_tables;
};

typedef enum IrConstantKind {
    IR_CONSTANT_NUMERIC,   // `bits` has each component of a scalar or vector.
    IR_CONSTANT_AGGREGATE, // `parts` has each part.
    IR_CONSTANT_ZERO,      // An aggregate that is all zero.
    IR_CONSTANT_UNDEFINED, // Any value will do. Where one is needed, it is zero.
} IrConstantKind;

typedef struct IrConstant {
    IrType type;
    IrConstantKind kind;
    const uint64_t *bits; // Zero above each component's size. True is 1.
    const IrRef *parts;
} IrConstant;

// How debugging information names the source. No code may depend on it.
typedef struct IrSourceLabel {
    uint32_t glsl_version; // Zero for HLSL.
    bool is_es;
} IrSourceLabel;

struct IrModule {
    Env *env;
    VEC(IrCompoundType *) types;
    VEC(IrConstant) constants;
    VEC(IrGlobal *) globals; // Resources stand in order of declaration, used or not.
    VEC(IrFunction *) functions;
    VEC(IrEntryPoint *) entry_points;
    VEC(IrPrototype *) externals; // What CALL_EXTERNAL names.
    IrSubobjects subobjects;
    IrSpirvNeeds spirv_needs;
    Profile profile;
    IrMeaning meaning;
    IrSourceLabel source_label;
    bool keeps_names;
    bool marks_constants_non_uniform; // Such a mark folds away, but holds for a choice of indices.
    // From the front end until the optimiser is done. Later variables start undefined.
    bool tracks_unwritten;

    uint32_t struct_count;
    WordMap type_index;
    WordMap constant_index;
    Map scalar_index;
    Map table_index;         // From a constant to the global that holds it.
    Map flat_globals;        // What lower_scalars has made of a global, which functions may share.
    Map companion_index;     // From a dimension and a sampler to the companion texture.
    Map unroll_counts;       // From the place of a loop to the n of its [unroll(n)].
    Map uninitialized_reads; // The places that have had their warning.
    VEC(IrCode) spare_code;
    struct IrBuilderState *spare_builders;
};

IrModule *ir_module_create(Env *env, const Profile *profile);
// A module with a copy of one optimised entry point, which can be lowered while this one stays as
// it is. Types, constants and globals keep their numbers.
IrModule *ir_module_for_entry(const IrModule *module, const IrEntryPoint *entry,
                              const Profile *profile);
IrFunction *ir_add_function(IrModule *module, Atom name, IrType result_type, SourceLoc loc);
IrRef ir_add_global(IrModule *module, const IrGlobal *global);
IrEntryPoint *ir_add_entry_point(IrModule *module, Atom name, Stage stage, SourceLoc loc);

static inline bool ir_promises(const IrModule *module, IrPromise promise)
{
    return (module->meaning.promises & promise) != 0;
}

// Whether the host must see just what it would in DXC's DXIL, even where that is a quirk.
static inline bool ir_mirrors_dxc(const IrModule *module)
{
    return module->meaning.places_as_dxc &&
           target_has(module->env->options, TARGET_HAS_DXC_REGISTERS);
}

static inline IrGlobal *ir_global(const IrModule *module, IrRef ref)
{
    return module->globals.items[ir_ref_index(ref)];
}

static inline const IrConstant *ir_constant(const IrModule *module, IrRef ref)
{
    return &module->constants.items[ir_ref_index(ref)];
}

// Instructions are numbered from 1 to below this.
static inline uint32_t ir_inst_count(const IrFunction *fn)
{
    return fn->code.insts.count;
}

// The instruction that defines `ref`. For anything else, a NOP: matching patterns needs no test.
static inline const IrInst *ir_inst(const IrFunction *fn, IrRef ref)
{
    return &fn->code.insts.items[ir_ref_kind(ref) == IR_REF_INSTRUCTION ? ref : IR_NONE];
}

static inline IrType ir_type_of(const IrFunction *fn, IrRef ref)
{
    switch (ir_ref_kind(ref)) {
    case IR_REF_INSTRUCTION:
        return fn->code.insts.items[ref].type;
    case IR_REF_CONSTANT:
        return ir_constant(fn->module, ref)->type;
    case IR_REF_GLOBAL:
        return ir_pointer_type(ir_global(fn->module, ref)->space, ir_global(fn->module, ref)->type);
    default:
        return IR_VOID;
    }
}

static inline bool ir_has_op(const IrFunction *fn, IrOp op)
{
    return ir_op_set_has(&fn->ops, op);
}

// Whether it may have any region but its own.
static inline bool ir_has_regions(const IrFunction *fn)
{
    return ir_has_op(fn, OP_IF) || ir_has_op(fn, OP_LOOP) || ir_has_op(fn, OP_BLOCK) ||
           ir_has_op(fn, OP_SWITCH);
}

static inline void ir_ban(IrFunction *fn, IrOp op)
{
    ir_op_set_add(&fn->banned, op);
    ir_op_set_add(&fn->expanded, op);
}

// For the few passes that edit in place.
static inline IrRef *ir_editable_args(IrInst *inst)
{
    return (IrRef *)inst->args;
}

// Makes room after the FUNCTION instruction. The new instructions are NOPs.
void ir_insert_at_start(IrFunction *fn, uint32_t count);

// Reports that an instruction cannot have this many operands, if so.
void ir_check_operand_count(const IrModule *module, SourceLoc loc, size_t count);

// One component of a scalar or vector value.
typedef struct IrLane {
    IrRef source;
    uint32_t component;
} IrLane;

static inline IrLane ir_vector_lane(const IrInst *vector, uint32_t lane)
{
    return (IrLane){vector->args[lane], ir_ref_index(vector->args[vector->count / 2 + lane])};
}

// Where a component of `value` comes from, looking through VECTOR and EXTRACT.
IrLane ir_trace_lane(const IrFunction *fn, IrRef value, uint32_t component);

// The one lane that all components of `value` repeat, or a lane whose source is IR_NONE. Any but
// the first may be undefined instead.
IrLane ir_splat_lane(const IrFunction *fn, IrRef value);

// The wider vector of which `value` is the first components, or IR_NONE.
IrRef ir_uncut_vector(const IrFunction *fn, IrRef value);

// The operands that ATOMIC and BUFFER_ATOMIC share.
typedef struct IrAtomic {
    IrCombine combine;
    IrRef value;
    IrRef comparand; // May be IR_NONE.
} IrAtomic;

IrAtomic ir_atomic_of(const IrInst *inst);

// Whether only a thread group can run this SCOPED_BARRIER.
bool ir_barrier_needs_group(const IrInst *barrier);

// The type that the op table gives an op whose first operand has this type.
IrType ir_result_type(IrOp op, IrType operand);

// The comparison that holds when this instruction does not, or OP_NOP.
IrOp ir_opposite_comparison(const IrFunction *fn, const IrInst *inst);

// The effect of this instruction, which for loads depends on what they read.
IrEffect ir_effect(const IrFunction *fn, const IrInst *inst);

// Whether it is an ACCESS or EXTRACT_AT whose index is a constant outside what it indexes.
bool ir_has_stray_index(const IrFunction *fn, const IrInst *inst);

// What a chain of ACCESS starts from: a variable, a global, a parameter or a buffer's pointer.
IrRef ir_pointer_root(const IrFunction *fn, IrRef pointer);

// The global behind a resolved handle, or behind a pointer into a buffer or a global. Else IR_NONE.
IrRef ir_root_global(const IrFunction *fn, IrRef handle_or_pointer);

// The HANDLE instruction that gives a handle, as the optimiser leaves every one.
const IrInst *ir_resolved_handle(const IrFunction *fn, IrRef handle);

static inline const IrResourceType *ir_handle_type(const IrFunction *fn, IrRef handle)
{
    return ir_resource(fn->module, ir_type_of(fn, handle));
}

static inline bool ir_reads_system_value(const IrInst *inst, IrSystemValue value)
{
    return inst->op == OP_SYSTEM_VALUE && ir_ref_index(inst->args[0]) == value;
}

// For each instruction, how many operands name it.
uint32_t *ir_count_uses(const IrFunction *fn, Arena *arena);

// For an opener, ELSE or CASE: the next ELSE, CASE or END of its region. For END: its opener.
IrRef *ir_link_regions(const IrFunction *fn, Arena *arena);

IrRef ir_region_end(const IrFunction *fn, const IrRef *links, IrRef opener);

// For an opener: its END.
IrRef *ir_find_ends(const IrFunction *fn, Arena *arena);

// For each instruction: the opener of the innermost region that is open before it.
IrRef *ir_find_parents(const IrFunction *fn, Arena *arena);

// How many instructions with this op directly follow `ref`: a region's parameters or results.
uint32_t ir_count_following(const IrFunction *fn, IrRef ref, IrOp op);

// Sets `used[i]` for each global i that the entry point's code names.
void ir_mark_used_globals(const IrEntryPoint *entry, bool *used);

#endif
