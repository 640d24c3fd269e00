// What the files of the SPIR-V emitter share.
//
// An operand is an IrRef: a value of the IR, or a literal that holds a plain word or an id.
// Operands are resolved from left to right when their instruction is written, so ids follow first
// use.
//
// Instructions that others can absorb (access chains, extracts, splats, casts of signedness) are
// deferred: they are written only if something asks for their id, and then at their own place in
// the function. For that, code is kept as one list for each IR instruction until the end.
#ifndef REFRACT_BACK_SPIRV_EMITTER_H
#define REFRACT_BACK_SPIRV_EMITTER_H

#include "back/spirv/spirv.h"
#include "back/spirv/writer.h"
#include "ir/constant.h"
#include "ir/order.h"
#include "ir/uses.h"
#include "layout/varying.h"

typedef struct SpirvVariable {
    SpvId id;
    SpvStorageClass storage;
    SpvId type;                    // Of what it holds; of one element for an array of resources.
    const IrEntryPoint *listed_by; // The latest entry point to have it in its interface.
} SpirvVariable;

// One global may have several variables.
typedef enum SpirvView {
    VIEW_TYPED,
    VIEW_COUNTER,
    VIEW_HALF_WORDS,
    VIEW_WORDS,
    VIEW_DOUBLE_WORDS,
    VIEW_REGISTERS,
    VIEW_COUNT
} SpirvView;

// The instruction for one operation, by the scalar of its operands. Zero where there is none.
typedef struct SpirvSpelling {
    uint16_t for_float;
    uint16_t for_signed;
    uint16_t for_unsigned;
    uint16_t for_bool;
} SpirvSpelling;

// What is known of an IR instruction.
typedef struct SpirvSlot {
    SpvId id; // Zero until it is written.
    // Its list in SpirvEmitter.code.
    uint32_t first;
    uint32_t last;
    uint32_t deferred_depth; // The length of the chain of deferred instructions that it ends.
} SpirvSlot;

enum {
    MAX_JOINED_STORES = 16
};

// Stores to each part of something, which are written as one where the last of them stands.
typedef struct JoinedStores {
    IrRef whole;
    IrRef last;
    IrRef parts[MAX_JOINED_STORES];
    uint32_t count;
    bool is_constant;
} JoinedStores;

typedef struct SpirvEmitter {
    SpirvWriter out;
    Env *env;
    Arena *arena;
    IrModule *module;
    const ProgramLayout *layout;
    const bool *is_untyped; // By global: offsets and strides cannot describe this buffer.
    const VulkanOptions *options;

    Map types;
    Map stored_types;
    Map structs_without_size;
    Map constants;
    Map variables;
    Map member_indices;
    IrGlobalUse *global_uses; // Filled only for functions that have atomics on texels.
    SpvId glsl_import;
    LayoutCache device_layouts;
    SpvId *file_strings;

    // Of the entry point being written.
    const IrEntryPoint *entry;
    const IrFunction *fn;
    const Interface *varyings;
    SpvId function_id;
    U32Vec interface;
    SpirvSlot *slots;
    U32Vec code;     // Instructions, each after the index of the next one in its list.
    U32Vec operands; // A stack of those being resolved.
    U32Vec chain;    // The operands of the access chain being written.
    IrRef position;  // The IR instruction that new code belongs to.
    SpvId block;     // Zero after a terminator.
    IrRef outermost; // The opener of the outermost open region in the function, if there is one.
    Map components;
    Map unpacked_halves;
    WordMap fixed_chains;
    JoinedStores joined;
    WordMap sampled_images;
    IrRef push_constants;
    SpvId *parameters; // Of an exported function, as is the next.
    SpvId result;
    Map exported_names;
    QuadShape quads;
    bool is_ordered; // It uses a rasterizer-ordered view.
} SpirvEmitter;

static inline IrType spirv_type_of(const SpirvEmitter *e, IrRef value)
{
    return ir_type_of(e->fn, value);
}

static inline IrRef spirv_u32(SpirvEmitter *e, uint32_t value)
{
    return ir_const_u32(e->module, value);
}

// lowering.c

// Whether `discard` demotes a pixel to a helper. Otherwise it kills it.
bool spirv_demotes(const IrModule *module);
uint32_t spirv_kept_promises(const IrModule *module);
// Whether nothing runs after the instruction.
bool spirv_ends_shader(const IrModule *module, const IrInst *inst);
// Leaves DISCARD without a condition, and UNREACHABLE after every op that ends the shader.
void spirv_lower_terminators(const IrEntryPoint *entry, IrFunction *fn);

// storage.c

bool *spirv_find_untyped_buffers(const ProgramLayout *layout, Arena *arena);
// What stands in a buffer for a scalar or a vector.
IrType spirv_stored_numeric(IrType type, LayoutRule rule);

// builtins.c

extern const InterfaceRules spirv_interface_rules;
// The name of a built-in in the SPIR-V specification, or NULL.
const char *spirv_builtin_name(uint32_t builtin);
uint32_t spirv_builtin_capability(uint32_t builtin, Stage stage);

// code.c

void spirv_code_begin(SpirvEmitter *e);
// Moves the code into the module, in order.
void spirv_code_end(SpirvEmitter *e);
// Moves e->position and the location of errors. Returns the position before.
IrRef spirv_move_to(SpirvEmitter *e, IrRef position);

SpvId spirv_id(SpirvEmitter *e, IrRef operand);
// Writes resolved words. Returns where in e->code the first of them is.
uint32_t spirv_code(SpirvEmitter *e, SpvOp op, const uint32_t *words, uint32_t count);
// An instruction without a result.
void spirv_do(SpirvEmitter *e, SpvOp op, const IrRef *operands, uint32_t count);
// These return the result as an operand.
IrRef spirv_op(SpirvEmitter *e, SpvOp op, IrType type, const IrRef *operands, uint32_t count);
IrRef spirv_op_of(SpirvEmitter *e, SpvOp op, SpvId type, const IrRef *operands, uint32_t count);
IrRef spirv_glsl(SpirvEmitter *e, uint32_t op, IrType type, const IrRef *operands, uint32_t count);
// The operand for an instruction that does not mind the signedness of its integers.
IrRef spirv_any_sign(const SpirvEmitter *e, IrRef value);

// instructions.c

// Writes or defers the instruction at e->position, which is not one of structure.
void spirv_visit(SpirvEmitter *e);
// Writes the instruction at e->position, and sets its id.
void spirv_write_instruction(SpirvEmitter *e);

// entry.c

void spirv_write_entry_point(SpirvEmitter *e);

// exports.c
void spirv_write_export(SpirvEmitter *e);
void spirv_declare_result(SpirvEmitter *e);
IrRef spirv_pass_value(SpirvEmitter *e, const IrInst *inst); // ARGUMENT and GIVE_RESULT
SpvId spirv_returned_value(SpirvEmitter *e);                 // Zero if there is none.

// control.c

void spirv_write_body(SpirvEmitter *e);

// types.c

// The type without minimum precision.
IrType spirv_full_precision(IrType numeric);
SpvId spirv_type(SpirvEmitter *e, IrType type);
SpvId spirv_pointer_type(SpirvEmitter *e, SpvStorageClass storage, SpvId pointee);
SpvId spirv_array_type(SpirvEmitter *e, SpvId element, uint32_t count);
SpvId spirv_specialized_array_type(SpirvEmitter *e, SpvId element, IrRef length);
SpvId spirv_constant(SpirvEmitter *e, IrRef constant);
SpvId spirv_specialization_constant(SpirvEmitter *e, IrRef ref);
// The words of a scalar constant as a literal. Returns how many.
uint32_t spirv_literal_words(const SpirvEmitter *e, IrRef constant, uint32_t *words);
bool spirv_holds_size(SpirvEmitter *e, IrType type, uint32_t bits);

// blocks.c

// The type of a part of a buffer, with its offsets and strides.
SpvId spirv_stored_type(SpirvEmitter *e, const Layout *layout, LayoutRule rule);
SpvId spirv_block_type(SpirvEmitter *e, IrRef ref, SpirvView view, SpvStorageClass storage);
// The element of the array that a view other than VIEW_TYPED and VIEW_COUNTER is.
IrType spirv_view_element(SpirvView view);
// Members without a place are left out of a block.
uint32_t spirv_block_member(const SpirvEmitter *e, const Layout *layout, uint32_t member);

// variables.c

// What a variable is known by. `element` is for an array of resources that is taken apart.
static inline uint64_t spirv_variable_key(IrRef global, SpirvView view, uint32_t element)
{
    return map_pair_key(ir_ref_index(global) * VIEW_COUNT + view + 1, element);
}

// Both add the variable to the interface of the entry point, where it belongs there.
SpirvVariable *spirv_find_variable(SpirvEmitter *e, uint64_t key);
SpirvVariable *spirv_add_variable(SpirvEmitter *e, uint64_t key, SpvStorageClass storage,
                                  SpvId type, SpvId initializer);
// Of a global that is no resource.
const SpirvVariable *spirv_global_variable(SpirvEmitter *e, IrRef ref);
IrRef spirv_local_variable(SpirvEmitter *e, const IrInst *inst);

// varyings.c

void spirv_decorate_varying(SpirvEmitter *e, IrRef ref, SpvId id);
void spirv_declare_varyings(SpirvEmitter *e);

IrRef spirv_read_system_value(SpirvEmitter *e, const IrInst *inst);

// orders.c

// What a load or a store must say of the memory that it reaches.
typedef struct SpirvSharing {
    bool is_coherent;
    bool is_volatile;
    IrReach reach;      // Within which it is coherent.
    uint32_t alignment; // Of a device address.
} SpirvSharing;

void spirv_choose_memory_model(SpirvEmitter *e);
IrRef spirv_scope(SpirvEmitter *e, IrReach reach);
SpirvSharing spirv_sharing_of(const SpirvEmitter *e, IrRef pointer_or_handle);
// Stores the value, or without one loads a `type`.
IrRef spirv_access(SpirvEmitter *e, IrType type, IrRef pointer, IrRef value, SpirvSharing sharing);
void spirv_barrier(SpirvEmitter *e, uint32_t waiting, IrOrder order);

// resources.c

// Removes one of these IR_ACCESS flags, and returns its decoration.
SpvDecoration spirv_take_access(uint32_t *access);

// Where a descriptor is: a variable, and an index if that is an array.
typedef struct SpirvDescriptor {
    const SpirvVariable *variable;
    IrRef index;
} SpirvDescriptor;

SpirvDescriptor spirv_descriptor(SpirvEmitter *e, IrRef handle, SpirvView view);
SpirvView spirv_main_view(const SpirvEmitter *e, IrRef global);
IrRef spirv_descriptor_pointer(SpirvEmitter *e, IrRef handle);
IrRef spirv_load_handle(SpirvEmitter *e, IrRef handle);
// Decorates a value that derives from a handle, if that is non-uniform.
IrRef spirv_derived_from(SpirvEmitter *e, IrRef value, IrRef handle);
// Whether a texture's descriptor holds a sampler too, and whether two handles name such a pair.
bool spirv_is_combined(const SpirvEmitter *e, IrRef texture_global);
bool spirv_are_one_descriptor(const SpirvEmitter *e, IrRef texture, IrRef sampler);
void spirv_declare_unused_resources(SpirvEmitter *e);

// images.c

// The scalar that SPIR-V's image instructions give for a texture.
IrType spirv_texel_scalar(const IrResourceType *texture);
SpvImageFormat spirv_image_format(SpirvEmitter *e, IrRef global);
// Its name in the SPIR-V specification, or NULL.
const char *spirv_image_format_name(uint32_t format);
SpvId spirv_image_type(SpirvEmitter *e, IrRef global);
SpvId spirv_sampled_image_type(SpirvEmitter *e, IrRef global);

// inline.c

SpvId spirv_inline_type(SpirvEmitter *e, IrType type);
bool spirv_is_device_pointer(const SpirvEmitter *e, IrType type);
// Call it before the compiler's own decorations, which these replace.
void spirv_inline_decorations(SpirvEmitter *e, SpvId id, const IrSpirvForm *list);
void spirv_inline_member_decorations(SpirvEmitter *e, SpvId id, uint32_t member,
                                     const IrSpirvForm *list);
// Whether a stage of ray tracing is written for SPV_NV_ray_tracing, as the source asks.
bool spirv_has_older_rays(const SpirvEmitter *e);
bool spirv_has_inline_mode(const SpirvEmitter *e, uint32_t mode);
void spirv_inline_modes(SpirvEmitter *e);
void spirv_require_as_asked(SpirvEmitter *e);
bool spirv_inline_ends_block(const IrInst *inst);
IrRef spirv_inline_instruction(SpirvEmitter *e, const IrInst *inst);

// Each of the rest writes one IR instruction, and returns its result or IR_NONE.

// arithmetic.c
uint32_t spirv_spell(const SpirvSpelling *spelling, IrType type);
bool spirv_has_composite_op(IrOp op);
IrRef spirv_arithmetic(SpirvEmitter *e, const IrInst *inst);
IrRef spirv_conversion(SpirvEmitter *e, const IrInst *inst);
IrRef spirv_convert(SpirvEmitter *e, IrRef value, IrType from, IrType to);

// vectors.c
IrRef spirv_vector(SpirvEmitter *e, const IrInst *inst);
IrRef spirv_extract(SpirvEmitter *e, const IrInst *inst);
IrRef spirv_component(SpirvEmitter *e, IrLane lane);

// aggregates.c. These give IR_NONE or false where the instruction must be written by itself.
// For a MUL by this splat: one product serves it and those of the matrix's other rows.
IrRef spirv_scale_rows(SpirvEmitter *e, IrRef factor);
// For a VECTOR_TIMES_MATRIX: cuts down the result, in place of each row.
IrRef spirv_weigh_uncut_rows(SpirvEmitter *e, const IrInst *inst);
bool spirv_join_stores(SpirvEmitter *e);

// memory.c
IrRef spirv_memory(SpirvEmitter *e, const IrInst *inst);
// How the value behind a pointer lies in its buffer, or NULL.
const Layout *spirv_layout_behind(SpirvEmitter *e, IrRef pointer, LayoutRule *rule);

// textures.c
IrRef spirv_sampled_image(SpirvEmitter *e, IrRef texture, IrRef sampler);
IrRef spirv_texture(SpirvEmitter *e, const IrInst *inst);

// waves.c
IrRef spirv_wave(SpirvEmitter *e, const IrInst *inst);

// stages.c
IrRef spirv_stage_op(SpirvEmitter *e, const IrInst *inst);

// reflection.c

void spirv_reflect_semantic(SpirvEmitter *e, SpvId variable, const char *semantic);
void spirv_reflect_counter(SpirvEmitter *e, SpvId buffer, SpvId counter);
void spirv_reflect_resource(SpirvEmitter *e, SpvId variable, const IrGlobal *global);

// debug.c

void spirv_write_sources(SpirvEmitter *e);
// Writes an OpLine to the function's section if `loc` is on another line than `*current`.
void spirv_write_line(SpirvEmitter *e, SourceLoc loc, uint64_t *current);
IrRef spirv_print(SpirvEmitter *e, const IrInst *inst);

#endif
