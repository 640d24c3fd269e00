// The one printer behind every source language. It decides what is nested and what gets a name,
// and writes the statements; a TextDialect spells types, constants, ops and the interface.
//
// Needs:  text_lower.
#ifndef REFRACT_BACK_TEXT_PRINTER_H
#define REFRACT_BACK_TEXT_PRINTER_H

#include "ir/constant.h"
#include "ir/uses.h"
#include "lower/target.h"

// Coarser than C's, so that the output has the parentheses that readers and WGSL expect.
typedef enum Precedence {
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_BITWISE, // Logic and shifts too.
    PRECEDENCE_COMPARISON,
    PRECEDENCE_ADDITIVE,
    PRECEDENCE_MULTIPLICATIVE,
    PRECEDENCE_UNARY,
    PRECEDENCE_PRIMARY,
} Precedence;

typedef struct Expr {
    const char *text; // NULL for no expression.
    Precedence precedence;
    bool is_repeatable; // It costs nothing to spell again.
    // Of an arrayed input or output: what follows its first index, as in `input[i].color`.
    const char *after_index;
    uint64_t reads; // A bit for each variable that it reads. Variables may share a bit.
} Expr;

typedef enum DeclarationKind {
    DECLARE_VALUE,
    DECLARE_PRECISE_VALUE,
    DECLARE_VARIABLE,
} DeclarationKind;

typedef struct Printer Printer;

// The columns of intrinsics.def.
typedef enum TextLanguage {
    TEXT_HLSL,
    TEXT_GLSL,
    TEXT_WGSL,
    TEXT_MSL,
} TextLanguage;

// Spells an instruction, or writes its statements and gives text_written(). It gives no expression
// for an op that is a function of intrinsics.def, or is spelled as in C.
typedef Expr Speller(Printer *p, const IrInst *inst);

typedef struct PlacingRules PlacingRules;

typedef struct TextDialect {
    TextLanguage output;
    // Reports a type that the language lacks.
    const char *(*type_name)(Printer *p, IrType type);
    // As `float x[4]`, without an initialiser.
    const char *(*declaration)(Printer *p, IrType type, const char *name, DeclarationKind kind);
    Expr (*number)(Printer *p, IrRef constant);
    Speller *arithmetic_op; // Parts of values too.
    Speller *memory_op;     // Handles and buffers too.
    Speller *texture_op;
    Speller *wave_op;
    Speller *stage_op; // Rays and debugging too.
    // What stands before a loop, `if` or `switch`. May be NULL.
    const char *(*attribute)(Printer *p, const IrInst *opener);
    // What stands before the name of a struct. May be NULL.
    const char *(*struct_attribute)(Printer *p, IrType type);
    // Whether a load or store spells its pointer more than once. May be NULL.
    bool (*repeats_pointer)(Printer *p, const IrInst *inst);
    bool splats_by_cast; // Otherwise by a constructor.
    bool has_swizzle_stores;
    const PlacingRules *placing; // See placing.h. May be NULL.
    bool has_switch;
    bool has_do_while;
    bool lists_case_labels;   // As `case 1, 2:`.
    bool indexes_by_counters; // An index may name loop counters, and no other variable.
} TextDialect;

typedef enum Placement {
    PLACEMENT_NAMED,
    PLACEMENT_NESTED,     // In its one user.
    PLACEMENT_REPEATED,   // In each of its users.
    PLACEMENT_IN_INDICES, // The same, however long it is.
} Placement;

struct Printer {
    Env *env;
    IrModule *module;
    const ProgramLayout *layout;
    Map placed_names; // From the Layout of a struct in a buffer to its name.
    const TextDialect *dialect;
    const IrEntryPoint *entry;  // The one being written.
    const Interface *interface; // Of the function that was lowered last. NULL for HLSL.
    HostSymbolVec *symbols;

    // The parts of the file.
    TextVec directives;
    Buffer types; // Definitions of structs, each added when it is first named.
    Buffer declarations;
    Buffer prologue; // Statements that the entry point starts with.
    Buffer code;
    uint32_t depth;

    Map keywords;
    // Families of names, as `{,i,u}vec{2,3,4}`, separated by spaces. Either may be NULL.
    const char *keyword_patterns;
    const char *reserved_patterns;
    Map matches;      // From a name to what those say of it.
    Map names;        // From an atom that is taken to the next number to try after it.
    Map type_names;   // From a struct type.
    Map member_names; // From a struct type and an index.
    Map constant_ids; // From the id of a specialisation constant to what states it.
    Map globals;      // From a global to its Expr.

    IrGlobalUse *global_uses;
    VEC(bool) is_flat; // By global. See blocks.h for this and the rest.
    Map block_plans;
    Map runs;
    VEC(Binding) grown_bindings;

    const IrFunction *fn;
    SourceLoc loc;
    Expr *exprs;
    Placement *placements;
    uint32_t *uses;
    const IrRef *last_users; // The instruction in whose text the last use stands.
};

void text_printer_init(Printer *p, const Program *program, const TextDialect *dialect);
// Adds an extension of GLSL, or a line as "enable f16" of WGSL, unless the file has it.
void text_direct(Printer *p, const char *directive);

// Reports that the target lacks something, at the instruction being printed.
_Noreturn void text_unsupported(const Printer *p, const char *format, ...) PRINTF_LIKE(2, 3);

// Reports a vector of more than four components.
void text_check_width(const Printer *p, IrType type);
// The first precise operation that serves more than an invariant output, or NULL. Call it before
// the varyings are lowered.
const IrInst *text_find_other_precise(const Printer *p);

// Varyings

typedef void DeclareVarying(Printer *p, const NativeVarying *native);

// Declares each native varying that the code uses, and each output that the next stage may name
// though the code never writes it.
void text_declare_varyings(Printer *p, DeclareVarying *declare_builtin,
                           DeclareVarying *declare_located);
// As TEXCOORD3, for an element of a varying with a location.
const char *text_semantic_name(Printer *p, const NativeVarying *varying);
// Without its name and type. Its binding is the location.
HostSymbol text_varying_symbol(const Printer *p, const NativeVarying *native);
// Spells an OP_SYSTEM_VALUE.
Expr text_system_value(Printer *p, const IrInst *inst);

// Names

// Both take words that are separated by spaces. A reserved word may still name a member.
void text_add_keywords(Printer *p, const char *words);
void text_reserve(Printer *p, const char *words);
// Returns a name that is legal in every dialect, free, and as close to `wish` as can be.
const char *text_claim(Printer *p, const char *wish);
// The same in a scope of its own, which starts empty.
const char *text_claim_in(Printer *p, Map *scope, const char *wish);
const char *text_member_name(Printer *p, IrType type, uint32_t index);
// Lets a struct's members stand alone, as those of a cbuffer do.
void text_claim_members(Printer *p, IrType type);
// Defines the struct on first use. `member` spells one member's declaration.
const char *text_struct_name(Printer *p, IrType type,
                             const char *(*member)(Printer *p, IrType type, uint32_t index));
// Defines a struct that is no type of the IR, and returns its name.
const char *text_define_struct(Printer *p, const char *wish, Buffer *members);

// Notes that `name` has the id of this specialisation constant. Only one name may state an id, so
// this gives the name that did before, or NULL.
const char *text_claim_constant_id(Printer *p, const IrGlobal *constant, const char *name);

const char *text_global_wish(const Printer *p, const IrGlobal *global);
void text_bind_global(Printer *p, IrRef global, const char *text, const char *after_index);
// NULL if it has none.
const Expr *text_global(const Printer *p, IrRef global);

// Memory

// Of a global, or of the one behind a handle or a pointer.
IrGlobalUse *text_use_of(const Printer *p, IrRef ref);
// Of a handle or a global.
const IrResourceType *text_resource_of(const Printer *p, IrRef ref);

// As "Add" or "Xor", which the names of functions end in.
const char *text_combine_name(IrCombine combine);
// Gives `value` if the instruction's result is used. Otherwise it writes `call` as a statement.
Expr text_value_or_statement(Printer *p, const IrInst *inst, Expr value, const char *call);

// Expressions

#define TEXT(p, ...) ((const char *)arena_format((p)->env->arena, __VA_ARGS__))

static inline Expr text_expr(Precedence precedence, const char *text)
{
    return (Expr){.text = text, .precedence = precedence};
}

static inline Expr text_primary(const char *text)
{
    return text_expr(PRECEDENCE_PRIMARY, text);
}

// Of an instruction whose statements are written, and that has no value to use.
static inline Expr text_written(void)
{
    return (Expr){.text = "", .is_repeatable = true};
}

static inline IrRef text_ref_of(const Printer *p, const IrInst *inst)
{
    return (IrRef)(inst - ir_inst(p->fn, IR_NONE));
}

static inline IrType text_operand_type(const Printer *p, const IrInst *inst)
{
    return ir_type_of(p->fn, inst->args[0]);
}

// A finite constant as C spells it. A float gets the digits that one of `float_bits` needs.
Expr text_number(Printer *p, IrRef constant, uint32_t float_bits, const char *suffix);
// `type(arguments)`
Expr text_construct(Printer *p, IrType type, const char *arguments);
// Repeats a scalar in a vector type.
Expr text_splat(Printer *p, IrType type, Expr scalar);
Expr text_operand(Printer *p, IrRef value);
// In parentheses if it binds less tightly than `least`.
const char *text_wrap(Printer *p, Expr expr, Precedence least);
const char *text_of(Printer *p, IrRef value);
// Gives the value a name first, unless it is free to repeat.
Expr text_repeatable(Printer *p, IrRef value);
Expr text_component(Printer *p, IrRef value, uint32_t component);
// A swizzle, a splat or a constructor.
Expr text_lanes(Printer *p, const IrLane *lanes, uint32_t count);
// The one scalar that a value repeats, or no expression.
Expr text_splat_scalar(Printer *p, IrRef value);
Expr text_operator(Printer *p, const IrInst *inst, const char *symbol, Precedence precedence);
// What the printer makes of an instruction that neither the dialect nor intrinsics.def spells.
Expr text_spell_as_in_c(Printer *p, const IrInst *inst);
Expr text_negated(Printer *p, IrRef condition);

// In a pattern, $0 to $9 are operands where any expression may stand, ^0 to ^9 those that must bind
// as a unary operator does, and @0 to @9 those before `.` or `[`. $T is the result's type.
Expr text_spell(Printer *p, const IrInst *inst, Precedence precedence, const char *pattern);
Expr text_call(Printer *p, const IrInst *inst, const char *pattern);
// Calls the function with all operands.
Expr text_call_function(Printer *p, const IrInst *inst, const char *function);
// Applies a pattern for scalars to each component, and gathers the results. There a pointer stays
// whole, $I is the component's index and $C its letter.
Expr text_spell_components(Printer *p, const IrInst *inst, Precedence precedence,
                           const char *pattern);
// The same as a statement for each component that a STORE writes.
Expr text_store_components(Printer *p, const IrInst *store, const char *pattern);
// These add to a list with commas. An empty slot of a texture op adds nothing.
void text_add_argument(Buffer *arguments, const char *text);
void text_add_slot(Printer *p, Buffer *arguments, const IrInst *inst, IrTextureSlot slot);

// The function that takes the op's operands as they are, or an empty text.
const char *text_function_of(TextLanguage language, IrOp op);
// Whether the printer spells an op of the trait COMPOSITE by itself.
bool text_has_op(TextLanguage language, IrOp op);

// What the languages share in spelling parts of values, and memory.
Expr text_spell_parts(Printer *p, const IrInst *inst);
bool text_stores_by_component(const Printer *p, const IrInst *store);

// A constant index of a global whose length is specialised. Compilers check a plain number against
// the default length, so one beyond that is made to depend on the length.
const char *text_specialized_index(Printer *p, IrRef array, uint32_t index);

// `[4][2]`, for the dialects that put an array's sizes after the name.
const char *text_array_sizes(Printer *p, IrType type);

void text_append_quoted(Buffer *out, const char *text);

// Statements

void text_line(Printer *p, const char *format, ...) PRINTF_LIKE(2, 3);
// Declares a name made from `wish`, and returns it. `initializer` may be NULL.
Expr text_declare(Printer *p, IrType type, Atom wish, DeclarationKind kind,
                  const char *initializer);

extern const ExitRules text_exit_rules;
// Writes the function's statements to `p->code`, one level deep. None of them returns.
void text_print_body(Printer *p, const IrFunction *fn);

// Fills `placements`, `uses` and `last_users` for `p->fn`.
void text_plan(Printer *p);
// Spells an instruction that is not structure, and names its value if it must have a name.
void text_print_instruction(Printer *p, IrRef ref);

#endif
