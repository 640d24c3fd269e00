// The state that the parts of IR generation share, and what they offer each other.
//
// Code comes out as plain variables, loads, stores and calls; the optimiser makes SSA of it.
// A variable that nothing assigns to is simply its value.
#ifndef REFRACT_FRONT_IRGEN_GENERATOR_H
#define REFRACT_FRONT_IRGEN_GENERATOR_H

#include "front/irgen/place.h"

typedef struct StageInterface StageInterface;

// What a variable of the unit's globals has become. Those with objects in structs have a tree.
typedef struct UniformNode {
    IrRef global; // A resource, or IR_NONE.
    struct UniformNode *parts;
} UniformNode;

#define UNIFORM_IS_WHOLE_BUFFER UINT32_MAX

typedef struct Uniform {
    IrRef buffer;    // The global of the buffer that holds its numbers, or IR_NONE.
    uint32_t member; // Or UNIFORM_IS_WHOLE_BUFFER.
    UniformNode objects;
    uint32_t first_resource; // The globals of those, by index.
    uint32_t resource_count;
} Uniform;

typedef struct StaticVariable {
    IrRef global;            // IR_NONE until the entry point's code uses it.
    IrRef first_value;       // If it is constant.
    IrRef guard;             // Tells whether a static local has been initialised.
    IrFunction *initializer; // Computes a first value that is not constant.
} StaticVariable;

// A function that has been called, and whose code is still to be made.
typedef struct PendingFunction {
    IrFunction *target;
    const AstFunction *function;
    const AstVariable *initialized; // Instead of a function: the static whose value it gives.
} PendingFunction;

typedef struct Generator {
    Env *env;
    AstUnit *unit;
    const Rules *rules;
    IrModule *module;
    bool is_unit_complete; // False while the checker asks for constants.

    U32Vec types;      // By the id of a source type; zero until it is needed.
    U32Vec type_names; // Likewise.
    Map constants;     // From a variable to its value, or to a mark that it has none.
    Map heaps;         // From a resource type to the heap as an array of it.
    Map linked_types;  // From an interface or a class to what dynamic linkage has made of it.
    Map own_storage;   // From a variable of inline SPIR-V to its global.
    uint32_t open_spirv_types;
    LayoutCache layouts;
    Uniform *uniforms;           // By the index of a global.
    Uniform *uniform_parameters; // By the index of the entry point's parameter.
    // In an effect they take these values instead, in order.
    AstExpr *const *uniform_arguments;
    const AstFunction *effect_shader; // The function that they are for.
    uint32_t spare_registers;         // At the end of $Globals.

    // Stacks that nested expressions share.
    VEC(const AstExpr *) chain;
    IrRefVec operands;
    VEC(const AstVariable *) unevaluated;

    // Each entry point gets its own code, since stage calls and statics depend on it.
    StageInterface *stage;
    IrFunction **functions;  // By the index of a function.
    StaticVariable *statics; // By the index of a global.
    VEC(PendingFunction) pending;

    // In a library, statics may have to keep their values between calls of its functions.
    bool has_lasting_statics;
    const StaticVariable *exported_statics; // What an entry point then starts with.
    Map externals; // From one more than a function's index to one more than its prototype's.
} Generator;

typedef struct JumpTargets {
    IrRegion on_break;
    IrRegion on_continue;
    IrRegion on_return;
} JumpTargets;

// The comparison in an assertion. Its sides are noted as they are evaluated.
typedef struct Comparison {
    const AstExpr *expr; // Or NULL.
    bool is_negated;
    IrRef left, right;
} Comparison;

// Generates one function.
struct Emitter {
    IrBuilder builder;
    IrBuilder *b;
    Generator *gen;
    const AstFunction *function;
    Place **locals; // By the index of a parameter or local.
    JumpTargets jumps;
    IrRef result_query;   // Where the caller wants the ray query that the function returns.
    bool has_query_alias; // Some ray query has two names.
    Comparison asserted;

    // Only looks for a constant: what needs a running shader sets `has_failed`.
    bool is_evaluating;
    bool has_failed;
    bool lacks_constant; // It met a constant that has not been evaluated yet.
};

static inline uint32_t irgen_model(const Generator *gen)
{
    return gen->module->profile.model;
}

static inline bool irgen_is_direct3d9(const Generator *gen)
{
    return irgen_model(gen) < MODEL(4, 0);
}

// irgen.c

// With an empty module, for a unit that is wholly checked.
Generator irgen_new_generator(AstUnit *unit, const Profile *profile);

// Otherwise a storage block is a raw buffer.
static inline bool irgen_has_typed_blocks(const Generator *gen)
{
    return target_has(gen->env->options, TARGET_HAS_TYPED_BLOCKS);
}

// address.c

const Layout *irgen_block_layout(Generator *gen, const AstType *block);
// The struct at a device address, or at the start of a raw buffer.
void address_place(Emitter *e, IrRef base, const AstType *block, Place *place);
void address_select_part(Emitter *e, Place *place, IrRef index);
IrRef address_load(Emitter *e, const Place *place);
void address_store(Emitter *e, const Place *place, IrRef value);
// IR_NONE unless it is a scalar in a raw buffer.
IrRef address_pointer(Emitter *e, const Place *place);

// types.c

IrType irgen_type(Generator *gen, const AstType *type);
// Describes a field or a uniform as a member of the given type.
IrMember irgen_member(Generator *gen, const AstVariable *variable, IrType type);
// The member that holds a field. Bit-fields share theirs.
uint32_t irgen_member_index(Generator *gen, const AstType *record_type, const AstVariable *field);
// Without its array sizes.
Atom irgen_type_name(Generator *gen, const AstType *type);
// The scalar or vector that a texture holds, also where its element is a struct or a matrix.
const AstType *irgen_texel_type(Generator *gen, const AstType *texture);
IrDimension irgen_dimension(const AstType *object);
// Whether the type itself is an object that takes a binding.
bool irgen_is_resource(const AstType *type);
bool irgen_is_patch(const AstType *type);
// The stream that the type is, or wraps as its only content; else NULL.
const AstType *irgen_stream_of(const AstType *type);
bool irgen_is_ray_query(const AstType *type); // Or an array of them.
// The same, on a target where those cannot be copied.
bool irgen_is_query_variable(const Generator *gen, const AstType *type);

// convert.c

IrRef irgen_undefined(Emitter *e, const AstType *type);
// As EXPR_CONVERT, or as EXPR_FLATTEN if either type is not numeric.
IrRef irgen_convert(Emitter *e, IrRef value, const AstType *from, const AstType *to);
IrRef irgen_convert_numeric(Emitter *e, IrRef value, IrType to);
// Gives the components of a numeric value, row by row, and returns their number.
uint32_t irgen_lanes(Emitter *e, IrRef value, IrLane *lanes);
IrRef irgen_from_lanes(Emitter *e, IrType type, const IrLane *lanes);
// Pushes the scalars and objects of a value on the operand stack.
void irgen_push_leaves(Emitter *e, IrRef value, const AstType *type);
// Pops the operands from `first` on, and makes a value of those leaves.
IrRef irgen_from_leaves(Emitter *e, uint32_t first, const AstType *type);
// Pops the operands from `first` on, which are the parts of the type.
IrRef irgen_from_parts(Emitter *e, uint32_t first, IrType type);
void irgen_push(Emitter *e, IrRef operand);
IrRef irgen_read_bits(Emitter *e, IrRef storage, const AstVariable *field);
IrRef irgen_write_bits(Emitter *e, IrRef storage, const AstVariable *field, IrRef value);
IrRef irgen_mark_precise(Emitter *e, IrRef value);

// expr.c

// IR_NONE if the type is void.
IrRef irgen_value(Emitter *e, const AstExpr *expr);
// Evaluates only for the effects.
void irgen_effects(Emitter *e, const AstExpr *expr);
// Performs an assignment, and gives the place that it wrote.
void irgen_assignment_place(Emitter *e, const AstExpr *expr, Place *place);

// access.c

// Any expression has a place: one that names no storage is a value.
void irgen_place(Emitter *e, const AstExpr *expr, Place *place);

// call.c

IrRef irgen_call(Emitter *e, const AstExpr *call);
IrRef irgen_builtin_call(Emitter *e, const AstExpr *call);
// Calls a function that returns a ray query, offering it `query`. Gives a pointer to the result.
IrRef irgen_call_with_query(Emitter *e, const AstExpr *call, IrRef query);

// reports.c

// Whether the call is of an assertion whose failure the target can tell of.
bool irgen_reports_assertion(const Emitter *e, const AstExpr *call);
// Call these before and after evaluating the arguments.
void irgen_begin_assertion(Emitter *e, const AstExpr *call);
void irgen_end_assertion(Emitter *e, const AstExpr *call, const IrRef *arguments);
// Under --trace these print an assignment. Call them before the store, which may change an index.
void irgen_trace_place(Emitter *e, const AstExpr *place, IrRef value);
void irgen_trace_variable(Emitter *e, const AstVariable *variable, IrRef value);

// query_handles.c
bool irgen_holds_query_handles(const Generator *gen, const AstType *type);
// Gives each ray query in the place a new handle, if the target has those.
void irgen_allocate_queries(Emitter *e, const Place *place);

// ray_query.c

void irgen_declare_query(Emitter *e, const AstVariable *variable);
void irgen_returned_query_place(Emitter *e, const AstExpr *call, Place *place);
void irgen_return_query(Emitter *e, const AstExpr *value);
// Generates `query = make()`. Returns false for any other expression of that type.
bool irgen_assign_query(Emitter *e, const AstExpr *expr);
// The parameter whose ray query the function gives back, or NULL.
const AstVariable *irgen_returned_parameter(const AstFunction *function);

// fxc_rules.c

void irgen_check_component_store(Emitter *e, const AstExpr *destination, const Place *place);
void irgen_check_object_load(Emitter *e, const AstExpr *expr, const Place *place);
void irgen_check_sampler(Emitter *e, const AstExpr *argument);
// Of a local or a parameter that the entry point reaches.
void irgen_check_variable(Emitter *e, const AstVariable *variable);
void irgen_check_output_cast(Emitter *e, const AstExpr *place);
// Indexing a vector of one component leaves no instruction for the optimiser to judge.
bool irgen_refuses_divisor(Generator *gen, const AstExpr *divisor);
void irgen_check_sole_component(Emitter *e, IrRef index);
// Whether every part of this output must be written on some path.
bool irgen_checks_output(const Generator *gen, const AstVariable *parameter);
// These two leave the verdict to the optimiser. Call the first at the end of a function's body.
void irgen_check_missing_return(Emitter *e);
void irgen_check_output_written(Emitter *e, const AstFunction *callee, const AstVariable *parameter,
                                IrRef pointer);

// stmt.c

void irgen_statement(Emitter *e, const AstStmt *stmt);

// function.c

void irgen_begin_function(Emitter *e, Generator *gen, IrFunction *target);
// Makes room for the function's variables. Its parameters must then be bound.
void irgen_enter_function(Emitter *e, const AstFunction *function);
void irgen_bind_place(Emitter *e, const AstVariable *variable, const Place *place);
// `value` is IR_NONE for a variable without a first value.
void irgen_bind_value(Emitter *e, const AstVariable *variable, IrRef value);
// Generates the body of the entered function in place, and gives its result.
IrRef irgen_inline_body(Emitter *e);
bool irgen_is_passed_by_pointer(const Generator *gen, const AstVariable *parameter);
// The IR function to call. Its code is made by irgen_pending_functions.
IrFunction *irgen_function(Generator *gen, const AstFunction *function);
void irgen_pending_functions(Generator *gen);

// constant.c

// The value, or IR_NONE if it is not constant.
IrRef irgen_evaluate(Generator *gen, const AstExpr *expr);
// The value of a variable that always has one; else IR_NONE.
IrRef irgen_variable_constant(Emitter *e, const AstVariable *variable);

// side_effects.c

// True where in doubt: for any call, and any argument that is not `in`.
bool irgen_may_write(Generator *gen, const AstExpr *expr);

// statics.c

// Under -Gec code may write to a uniform, which makes it a static with the uniform's value.
bool irgen_is_copied_uniform(const Generator *gen, const AstVariable *variable);
void irgen_static_place(Emitter *e, const AstVariable *variable, Place *place);
void irgen_static_declaration(Emitter *e, const AstVariable *variable);
// The function that initialises the statics, or NULL if there are none. It gets its code last.
IrFunction *irgen_begin_statics(Generator *gen);
// An initializer runs for its effects even if nothing reads its variable.
void irgen_use_statics_with_effects(Generator *gen);

typedef enum StaticsChoice {
    STATICS_ALL,
    STATICS_THAT_DO_NOT_LAST,
    STATICS_WITHOUT_CONSTANT, // All but the lasting ones whose first value is a constant.
} StaticsChoice;

void irgen_initialize_statics(Generator *gen, IrFunction *target, StaticsChoice choice);
// Whether some lasting static needs code for its first value.
bool irgen_computes_lasting_statics(const Generator *gen);

// library.c

// The code of a function that another library defines.
void irgen_external_function(Emitter *e, const AstFunction *function);
void irgen_exports(Generator *gen);
bool irgen_keeps_payload_access(const Generator *gen);
void irgen_check_payload_struct(Generator *gen, const AstStruct *record);
void irgen_require_payload_attribute(Generator *gen, const AstType *type, SourceLoc loc);

// uniforms.c

// Declares every buffer and resource, in order.
void irgen_declare_uniforms(Generator *gen);
void irgen_uniform_place(Emitter *e, const AstVariable *variable, Place *place);
bool irgen_is_uniform_parameter(const Generator *gen, const AstVariable *parameter);
// A parameter of an effect's shader that gets no argument, but is left to BindInterfaces.
bool irgen_is_open_interface(const Generator *gen, const AstVariable *parameter);
IrType irgen_type_without_objects(Generator *gen, const AstType *type);
// `numbers` points to the value's part of a buffer, if it has one. With a `slot`, each global is an
// array to take that element of.
IrRef irgen_join_objects(Emitter *e, const AstType *type, const UniformNode *node, IrRef numbers,
                         IrRef slot);

// linkage.c

// Whether it is an interface or an array of them, and the profile has dynamic linkage.
bool irgen_links_interface(const Generator *gen, const AstType *type);
// With the scopes around it.
Atom irgen_record_name(Generator *gen, const AstStruct *record);
IrRef irgen_declare_interface(Generator *gen, const AstVariable *variable);
// For any uniform, once all are declared.
void irgen_note_instance(Generator *gen, const AstVariable *variable, const Uniform *uniform);
// Calls a method of an interface with the operands from `first` on.
IrRef irgen_dispatch(Emitter *e, const AstFunction *method, uint32_t first);

// resources.c

IrGlobal irgen_resource_global(Generator *gen, const AstType *type, Atom name, SourceLoc loc);
// Fills in registers, Vulkan's attributes and annotations.
void irgen_describe_binding(Generator *gen, const AstDecorations *decorations, char register_class,
                            IrGlobal *global);
// Gives each resource in the variable a global.
void irgen_declare_resources(Generator *gen, const AstVariable *variable, UniformNode *node);
IrAnnotations irgen_annotations(Generator *gen, const AstDecorations *decorations);
// The first argument of an attribute that may be missing.
IrOptional irgen_attribute_number(const AstDecorations *decorations, AstAttributeKind kind);
IrRef irgen_heap_entry(Emitter *e, const AstType *type, IrRef index);

// entry.c

void irgen_entry_point(Generator *gen, const AstEntryPoint *source);
// These bracket the code of an entry point. The first returns what it must call first, or NULL.
IrFunction *irgen_begin_code(Generator *gen);
void irgen_finish_code(Generator *gen, IrFunction *initialization);

// stage_calls.c

// Append, TraceRay and the other builtins that write a stage's outputs or payloads.
IrRef irgen_stage_call(Emitter *e, const AstExpr *call);
// The mesh shader's output that the parameter of a helper function stands for, or NULL.
const Place *irgen_mesh_output(const Generator *gen, const AstVariable *parameter);

#endif
