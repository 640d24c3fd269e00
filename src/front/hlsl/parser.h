// The state of the HLSL parser, and what its files ask of each other.
//
// It is one recursive descent that checks as it goes. An error yields poison (an expression or type
// of AST_TYPE_ERROR), about which nothing more is said. A syntax error moves the cursor to the end
// of the input and mutes messages, so that every loop ends by itself; hlsl_recover undoes that.
#ifndef REFRACT_FRONT_HLSL_PARSER_H
#define REFRACT_FRONT_HLSL_PARSER_H

#include "front/hlsl/symbol.h"

enum {
    HLSL_2016 = 2016,
    HLSL_2017 = 2017,
    HLSL_2021 = 2021,
    MAX_TEMPLATE_PARAMETERS = 256
};

typedef struct JumpTarget {
    struct JumpTarget *outer;
    struct Switch *selection; // NULL for a loop.
    bool is_loop;
    bool has_break; // One that can be reached.
    bool has_continue;
} JumpTarget;

typedef struct StmtList {
    AstStmt *first;
    AstStmt *last;
} StmtList;

// The function whose body is being checked.
typedef struct Body {
    Function *function;
    uint32_t first_local; // Locals below this belong to enclosing functions.
    JumpTarget *target;   // The innermost loop or switch.
    StmtList temporaries;
    uint32_t open_substatements;
    bool is_reachable;
    bool has_return;
    bool has_syntax_error;
} Body;

typedef enum GuardKind {
    GUARD_FALSE,
    GUARD_TRUE,
    GUARD_SELECTOR, // Of a switch, whose cases may all be dead if it is constant.
} GuardKind;

// A value that decides whether the code at the cursor runs, where no statement's flow shows it.
typedef struct Guard {
    const struct Guard *outer;
    AstExpr *condition;
    GuardKind kind;
} Guard;

// Everything that decides what the tokens at the cursor mean.
typedef struct Context {
    Scope *scope;
    Body *body;
    AstBuffer *buffer;
    const Guard *guard;
    uint32_t visible_locals; // Locals below this are hidden.
    uint32_t inner_locals;   // Locals from this on come before the members of `scope`.
    uint32_t block_start;    // The first local of the innermost block.
    uint32_t last_visible;   // Declarations with a later sequence number are hidden.
    bool in_block;           // New declarations are locals.
    bool in_template;
    bool in_array_size;
    bool is_unevaluated; // In `decltype` or `sizeof`, where a call needs no body.
    bool in_initializer;
    bool in_static_initializer;
    bool in_default_value;  // Of a uniform that holds only numbers.
    bool in_angle_brackets; // `>` is no operator.
    bool in_state;          // Undeclared names are the effect runtime's constants.
    // The state that is being set, if an effect is compiled. Only its constants exist then.
    const struct StateInfo *state;
    bool in_idle_technique; // It is for another version of Direct3D than the effect.
} Context;

// A possibly qualified name, looked up.
typedef struct Resolved {
    Symbol *symbol;      // NULL for a builtin or undeclared name.
    const AstType *type; // If it names one.
    Scope *qualifier;
    Atom name; // A builtin's includes its namespace.
    SourceLoc loc;
    uint32_t qualifiers; // That a typedef brings.
} Resolved;

typedef struct MajornessPragma {
    uint32_t position; // Of the first token after it.
    uint32_t qualifier;
} MajornessPragma;

// The objects that effect syntax made in the initializer being parsed.
typedef struct EffectValues {
    AstStateBlock *first;
    AstStateBlock *last;
    uint32_t count;
} EffectValues;

typedef struct Call Call;

// How a language that is built on HLSL adds to it. The first two return NULL to leave what is at
// the cursor, an identifier, to HLSL.
typedef struct Extension {
    AstExpr *(*parse_primary)(Parser *p);
    AstStmt *(*parse_statement)(Parser *p);
    void (*adapt_method_call)(Parser *p, Call *call); // Before a builtin method is matched.
} Extension;

struct Parser {
    Atom type_alias; // As Specifiers.alias, of the type that was named last.
    const Token *at;
    Name **names; // By atom.
    uint32_t name_capacity;
    uint32_t depth;
    Context context;

    Env *env;
    Arena *arena;
    AstUnit *unit;
    const Options *options;
    const LanguageOptions *language;
    const Rules *rules;
    uint32_t version;

    const Token *first;
    const Token *end;
    const Token *half_taken; // A `>>` or `>=` whose first half has closed a list.
    const Token *error_at;   // Not NULL between a syntax error and recovery.
    uint32_t error_mute;
    uint32_t earlier_errors; // Those of the preprocessor.
    VEC(MajornessPragma) pragmas;

    // A name that was looked at ahead, so that its template arguments are parsed only once.
    const Token *lookahead_start;
    const Token *lookahead_end;
    const Token *lookahead_half_taken;
    Resolved lookahead;

    Scope *global_scope;
    VEC(Symbol *) locals;
    Symbol *free_locals;
    Map members;     // Scope and atom to Symbol.
    Map signatures;  // A hash of overload set and parameter types to Function.
    Map enum_scopes; // Type id to Scope.
    WordMap instance_numbers;
    VEC(Instance *) instances;
    VEC(Instance *) record_instances; // Of primary templates, in the order of their completion.
    uint32_t defined_instances;       // How many of those have their outside members.
    Map object_instances;             // From the id of a builtin template's type that is no struct.
    Symbol *vk_namespace;             // These two are NULL until they are named.
    Symbol *std_namespace;
    VEC(const AstType *) spirv_types; // Those whose operands may be instances without members.
    Map raw_builtins;                 // The directions and numbers of those that are declared.
    uint32_t sequence;
    uint32_t next_id;
    uint32_t search_mark;
    uint32_t template_depth;
    uint32_t default_depth; // For the signature being parsed.
    uint32_t open_records;
    bool has_using_directive;
    bool has_faulty_instance;
    bool has_opened_vk; // Its names may be in sight without `vk::`.

    VEC(AstExpr *) operands;   // A stack, for argument and initializer lists.
    AstVariableVec parameters; // Likewise, for parameter lists.
    VEC(Function *) methods;   // Whose bodies wait for the end of their struct.
    VEC(Function *) queue;     // Whose bodies wait for the end of the unit.
    VEC(struct StrayIndex *) stray_indices;
    Map stray_elements;          // From the expression that has such an index to its StrayIndex.
    CallSiteVec outside_calls;   // In global initializers and default arguments.
    CallSiteVec entry_calls;     // Of what has been chosen, as if the host called it.
    EffectValues *effect_values; // Not NULL where such values are allowed.
    AstStateValue *unknown_word; // The last in the value of the state being parsed.
    VEC(AstStateValue *) hull_shaders;     // Those that an effect compiles.
    uint32_t runtime_reads;                // Counts uses of what is not constant.
    VEC(struct MethodCall *) method_calls; // Those whose effect on the object may matter.
    Extension extension;
};

typedef struct Replay {
    const Token *at;
    const Token *half_taken;
    const Token *error_at;
    uint32_t error_mute;
    EffectValues *effect_values;
    Context context;
} Replay;

// What stands before the declared names.
typedef struct Specifiers {
    const AstType *type; // NULL for `auto`.
    const AstAttribute *attributes;
    uint32_t qualifiers;
    Atom alias; // What reflection calls the type or its element, if not by the type's own name.
    SourceLoc loc;
    bool declares_type;
    bool is_typedef;
    bool is_reference;
} Specifiers;

typedef struct Declarator {
    Atom name;
    SourceLoc loc;
    Scope *qualifier;
    uint32_t open_parentheses; // Those that close after the array sizes, as in `float (a[2])`.
} Declarator;

struct Call {
    Atom name;
    SourceLoc loc;
    AstExpr *object;
    TemplateArguments template_arguments;
    bool has_template_arguments;
    bool hides_builtin;
    bool is_qualified;   // As in Base::method().
    AstExpr **arguments; // arguments[-1] is spare, for the object.
    uint32_t count;
};

// hlsl.c

void hlsl_create_parser(Parser *p, AstUnit *unit, TokenList tokens);

// cursor.c

void hlsl_start(Parser *p, TokenList tokens);
// Keeps the cursor's position, and changes the tokens in place. The first `plain_count` are no
// pragmas.
void hlsl_replace_tokens(Parser *p, Token *tokens, uint32_t count, uint32_t plain_count);
void hlsl_syntax_error(Parser *p, const char *expected);
// For a syntax error that has been reported.
void hlsl_abandon(Parser *p);
// After a syntax error, skips the rest of the statement or declaration that began at `start`.
void hlsl_recover(Parser *p, const Token *start);
void hlsl_expect_failed(Parser *p, TokenKind kind);
Atom hlsl_expect_identifier(Parser *p);
bool hlsl_accept_closing_angle(Parser *p);
// The token after the bracket that matches the one at `open`, or the end.
const Token *hlsl_after_brackets(const Token *open);
void hlsl_skip_brackets(Parser *p);
_Noreturn void hlsl_too_deep(Parser *p);
// Moves to other tokens, to be read in `scope` with no local visible.
Replay hlsl_begin_replay(Parser *p, const Token *tokens, Scope *scope);
void hlsl_end_replay(Parser *p, const Replay *replay);
// The qualifier that #pragma pack_matrix has set at the cursor, or 0.
uint32_t hlsl_pragma_majorness(const Parser *p);
void hlsl_require_version(Parser *p, SourceLoc loc, uint32_t version, const char *feature);

// names.c

Name *hlsl_new_name(Parser *p, Atom atom);
Name **hlsl_name_slot(Parser *p, Atom atom);
// The first keyword that gives one of these qualifiers.
const char *hlsl_qualifier_text(uint32_t qualifiers);
BuiltinName hlsl_builtin_function(Parser *p, Atom atom);
BuiltinName hlsl_builtin_method(Parser *p, Atom atom);

// scope.c

typedef enum Wanted {
    WANT_ANY,
    WANT_TYPE, // Or a namespace.
    WANT_CALLABLE,
} Wanted;

Scope *hlsl_new_scope(Parser *p, ScopeKind kind, Scope *parent);
// NULL unless the type is a struct or an enum.
Scope *hlsl_type_scope(Parser *p, const AstType *type);
// The struct that the current scope is, template scopes aside, or NULL.
Scope *hlsl_record_scope(Scope *scope);
Symbol *hlsl_lookup(Parser *p, Atom atom, Wanted wanted);
// Also searches bases and used namespaces.
Symbol *hlsl_lookup_in(Parser *p, Scope *scope, Atom name, Wanted wanted);
// In a scope and those around it, wherever the cursor is.
const Symbol *hlsl_lookup_type_from(Parser *p, Scope *scope, Atom name);
Symbol *hlsl_declared_in(Parser *p, const Scope *scope, Atom name);
// In the current block or scope only.
Symbol *hlsl_declared_here(Parser *p, Atom name);
// Reports a clash, and then still returns a symbol to fill.
Symbol *hlsl_declare(Parser *p, SymbolKind kind, Atom name, SourceLoc loc);
Symbol *hlsl_add_member(Parser *p, Scope *scope, SymbolKind kind, Atom atom, SourceLoc loc);
Symbol *hlsl_add_local(Parser *p, SymbolKind kind, Atom atom, SourceLoc loc);
uint32_t hlsl_open_block(Parser *p);
void hlsl_close_block(Parser *p, uint32_t outer_start);
void hlsl_report_redefinition(Parser *p, Atom name, SourceLoc loc, SourceLoc previous);

// suggest.c. Each gives "; did you mean 'x'?" or "".

const char *hlsl_suggest_name(Parser *p, Scope *qualifier, Atom name, Wanted wanted);
const char *hlsl_suggest_method(Parser *p, Atom name);

// lookup.c

Resolved hlsl_parse_name(Parser *p);
// If the cursor is at a template argument that is just a template's name, parses it.
bool hlsl_accept_template_name(Parser *p, TemplateArgument *argument);
// If a type's name starts at the cursor, the token after it. The cursor does not move.
const Token *hlsl_peek_type_name(Parser *p);
// A name being declared, with its `Scope::` prefix. It may be an operator's.
Declarator hlsl_parse_declarator(Parser *p);
// The same without a prefix, for a parameter or a typedef.
Declarator hlsl_parse_plain_declarator(Parser *p);
// The array sizes after a declarator, and its last parentheses.
const AstType *hlsl_finish_declarator(Parser *p, const Declarator *name, const AstType *element);
// Whether a name in parentheses starts at `open`, and can be read as one that is declared.
bool hlsl_is_parenthesized_declarator(Parser *p, const Token *open);
Atom hlsl_parse_operator_name(Parser *p);
// Reports a name that belongs to a known feature that is not implemented.
bool hlsl_report_unsupported(Parser *p, const Resolved *name);
void hlsl_report_undeclared(Parser *p, const Resolved *name, Wanted wanted);

// specifier.c

// Whether a qualifier, or a keyword that only a type can start with, is at the cursor.
bool hlsl_at_specifier_keyword(Parser *p);
Specifiers hlsl_parse_specifiers(Parser *p, const AstAttribute *attributes);
const AstType *hlsl_parse_array_suffix(Parser *p, const AstType *element);
// An array of `void` is just `void`, where it is allowed at all.
void hlsl_skip_void_sizes(Parser *p);
// A type without a name, as in a cast.
const AstType *hlsl_parse_type(Parser *p);
// The same with its `const`, which is a part of a template argument or an alias.
TemplateArgument hlsl_parse_qualified_type(Parser *p);
// If such a type starts at the cursor, and not a constructor call.
bool hlsl_at_type(Parser *p);
// Reports a type that no variable can have.
const AstType *hlsl_require_complete(Parser *p, const AstType *type, SourceLoc loc);

// qualifier_rules.c

typedef enum Declared {
    DECLARED_GLOBAL,
    DECLARED_LOCAL,
    DECLARED_FIELD,
    DECLARED_PARAMETER,
    DECLARED_FUNCTION,
    DECLARED_METHOD,
    DECLARED_TYPEDEF,
    DECLARED_TYPE, // In a cast or a template argument.
} Declared;

void hlsl_check_qualifiers(Parser *p, const Specifiers *specifiers, Declared declared);
// Whether a number in a value with this type and these qualifiers is `globallycoherent`.
bool hlsl_has_coherent_number(const AstType *type, uint32_t qualifiers);
// Reports the qualifier `one` if any of `others` is there too.
void hlsl_check_exclusive(Parser *p, const Specifiers *specifiers, uint32_t one, uint32_t others);

// builtin_type.c

// The cursor is after the name, at its arguments if it has any.
const AstType *hlsl_parse_builtin_type(Parser *p, const Name *name, SourceLoc loc);
// Reports the use of an object that may only be declared.
bool hlsl_check_texel_use(Parser *p, SourceLoc loc, const AstType *object);

// literal.c

AstExpr *hlsl_parse_literal(Parser *p);
AstExpr *hlsl_integer_literal(Parser *p, SourceLoc loc, const AstType *type, int64_t value);
// Wraps a value into the range of a bool or integer type.
int64_t hlsl_wrap_integer(AstScalar scalar, int64_t value);
// These two say nothing about an expression that is not constant.
bool hlsl_evaluate_integer(Parser *p, AstExpr *expr, int64_t *value);
bool hlsl_evaluate_real(Parser *p, AstExpr *expr, double *value);
// Reports it, calling it `what`. fxc takes floats too.
bool hlsl_require_integer(Parser *p, AstExpr *expr, const char *what, int64_t *value);

// convert.c

AstExpr *hlsl_poison(Parser *p, SourceLoc loc);
// Between numeric types whose shapes are known to fit, without a warning.
AstExpr *hlsl_convert_numeric(Parser *p, AstExpr *expr, const AstType *type);
AstExpr *hlsl_convert(Parser *p, AstExpr *expr, const AstType *type);
AstExpr *hlsl_cast(Parser *p, SourceLoc loc, AstExpr *expr, const AstType *type);
AstExpr *hlsl_condition(Parser *p, AstExpr *expr);
// Gives an open expression its default type.
AstExpr *hlsl_close(Parser *p, AstExpr *expr);
// Gives any expression of a literal type its default type.
AstExpr *hlsl_concrete(Parser *p, AstExpr *expr);
// The type of NULL, and of a heap entry before its use gives it one.
const AstType *hlsl_unresolved_type(Parser *p);
// The T of a ConstantBuffer<T>; any other expression unchanged.
AstExpr *hlsl_contents(Parser *p, AstExpr *expr);
AstExpr *hlsl_to_base(Parser *p, AstExpr *expr, const AstType *base);
// fxc lets an output argument be cast to another scalar type.
void hlsl_allow_output_cast(Parser *p, AstExpr *argument);
// An atomic operation may change an element of a `const` resource.
void hlsl_allow_atomic(AstExpr *destination);
// The same for any number of casts and conversions around a place.
void hlsl_allow_casts(Parser *p, AstExpr *place);
// Of several casts around a place that is stored to, only the outermost converts the value.
void hlsl_keep_outermost_cast(Parser *p, AstExpr *place);
// Reports a place that cannot be written.
bool hlsl_check_assignable(Parser *p, AstExpr *place);
// The same for one that is only handed on by reference.
bool hlsl_check_reference(Parser *p, AstExpr *place);
// Whether the place is the object of the method at the cursor, or a part of it.
bool hlsl_is_in_this(const Parser *p, const AstExpr *place);

// object_changes.c

// The code at the cursor writes to `this`.
void hlsl_note_object_change(Parser *p);
// Of a method that an interface may reach, on an instance that the host chooses.
void hlsl_note_linked_method(Parser *p, const Function *method, SourceLoc loc);
void hlsl_note_method_call(Parser *p, const Function *method, const AstExpr *object, SourceLoc loc);
// Call it when the bodies have been checked.
void hlsl_report_lost_changes(Parser *p);

// operator.c

AstExpr *hlsl_unary(Parser *p, const Token *op, AstExpr *operand);
AstExpr *hlsl_binary(Parser *p, SourceLoc loc, AstOperator op, AstExpr *left, AstExpr *right);
AstExpr *hlsl_conditional(Parser *p, SourceLoc loc, AstExpr *condition, AstExpr *if_true,
                          AstExpr *if_false);
AstExpr *hlsl_comma(Parser *p, SourceLoc loc, AstExpr *left, AstExpr *right);
AstExpr *hlsl_assign(Parser *p, SourceLoc loc, AstExpr *place, AstExpr *value);
AstExpr *hlsl_compound_assign(Parser *p, SourceLoc loc, AstOperator op, AstExpr *place,
                              AstExpr *value);
AstExpr *hlsl_increment(Parser *p, const Token *op, AstExpr *place, bool is_postfix);

// access.c

AstExpr *hlsl_variable_expr(Parser *p, SourceLoc loc, AstVariable *variable);
AstExpr *hlsl_field_expr(Parser *p, SourceLoc loc, AstExpr *base, const AstVariable *field);
// `this`, or NULL outside a method.
AstExpr *hlsl_this(Parser *p, SourceLoc loc);
// A variable, field or constant. `object` may be NULL.
AstExpr *hlsl_symbol_expr(Parser *p, SourceLoc loc, const Symbol *symbol, AstExpr *object);
// The cursor is after the dot.
AstExpr *hlsl_parse_member(Parser *p, AstExpr *base);
// The index of a resource or a heap, which is neither widened nor cut to `size` components.
AstExpr *hlsl_object_index(Parser *p, AstExpr *index, uint32_t size);
AstExpr *hlsl_index(Parser *p, SourceLoc loc, AstExpr *base, AstExpr *index);

// bounds.c

// `element` is what hlsl_index gave for a constant index, which was written with this type.
void hlsl_check_constant_index(Parser *p, const AstExpr *element, const AstType *index_type);
// DXC does not look at an element that is cast, listed, tested or taken apart.
void hlsl_overlook_index(Parser *p, const AstExpr *operand);
// Call it at the end of the unit.
void hlsl_report_stray_indices(Parser *p);

// swizzle.c

AstExpr *hlsl_swizzle(Parser *p, SourceLoc loc, AstExpr *base, Atom name);

// expr.c

AstExpr *hlsl_parse_expression(Parser *p);
AstExpr *hlsl_parse_assignment(Parser *p);
AstExpr *hlsl_parse_conditional(Parser *p);
// Between `(` and `)` or `[` and `]`, which it consumes.
AstExpr *hlsl_parse_bracketed(Parser *p);

// call.c

// Parses `(arguments)`. Returns false if one is poison.
bool hlsl_parse_arguments(Parser *p, Call *call);
// The cursor is after the name.
AstExpr *hlsl_parse_function_call(Parser *p, const Resolved *name);
AstExpr *hlsl_parse_method_call(Parser *p, AstExpr *object, Overloads *overloads, Atom name,
                                SourceLoc loc);
AstExpr *hlsl_call_builtin(Parser *p, BuiltinName builtin, const Call *call);
// NULL if the first operand's type has no such operator.
AstExpr *hlsl_call_operator(Parser *p, SourceLoc loc, const char *spelling,
                            AstExpr *const *operands, uint32_t count);

// overload.c

typedef struct Choice {
    Function *function; // NULL if none fits.
    Function *rival;    // One that fits equally well.
    AstCost cost;
} Choice;

Overloads *hlsl_declare_overloads(Parser *p, Atom name, SourceLoc loc);
void hlsl_add_overload(Parser *p, Overloads *overloads, Function *function);
void hlsl_import_overloads(Parser *p, Overloads *overloads, const Overloads *others);
// The set that a lookup found, with those of the same name that `using namespace` brings in.
const Overloads *hlsl_merge_used_overloads(Parser *p, const Resolved *name, const Overloads *found);
bool hlsl_same_parameters(const AstFunction *a, const AstFunction *b);
Function *hlsl_find_overload(Parser *p, const Overloads *overloads, const AstFunction *like);
AstCost hlsl_argument_cost(Parser *p, const AstType *argument, const AstType *parameter,
                           AstDirection direction);
Choice hlsl_choose_overload(Parser *p, const Overloads *overloads, const Call *call);
void hlsl_report_overloads(Parser *p, const Overloads *overloads, const Call *call,
                           const Choice *choice);

// initializer.c

// The cursor is after `=`. It completes `*type` if that is an array without a size, or NULL.
// Returns NULL if effect syntax gave the value.
AstExpr *hlsl_parse_initializer(Parser *p, const AstType **type);
// The cursor is at the `(` after the type.
AstExpr *hlsl_parse_constructor(Parser *p, SourceLoc loc, const AstType *type);

// stmt.c

void hlsl_append_stmt(StmtList *list, AstStmt *stmt);
// A statement with a scope of its own.
AstStmt *hlsl_parse_substatement(Parser *p);
// Parses `{ ... }` in the current block. Returns the location of the closing brace.
SourceLoc hlsl_parse_statements(Parser *p, StmtList *list);
// One statement. After a syntax error it skips to the next.
void hlsl_parse_recovering(Parser *p, StmtList *list);
AstStmt *hlsl_new_block(Parser *p, SourceLoc loc, const StmtList *list);
// A condition or a selector, which may declare a variable.
AstExpr *hlsl_parse_tested_value(Parser *p);

// switch.c

AstStmt *hlsl_parse_switch(Parser *p, const AstAttribute *attributes);
// A label that is not directly inside a switch. Gives an empty block that marks its place.
AstStmt *hlsl_parse_inner_label(Parser *p);

// inner_labels.c

typedef struct InnerLabel {
    AstCase *arm;
    AstStmt *mark;
} InnerLabel;

typedef struct InnerLabels {
    VEC(InnerLabel) labels; // Those of the case being parsed.
    AstVariable *sought;    // Made for the first such label of a switch.
} InnerLabels;

// Puts the cases of the labels after `arm`, which holds them.
void hlsl_lift_inner_labels(Parser *p, InnerLabels *inner, AstCase *arm);
// What must run before a switch that has had such labels.
AstStmt *hlsl_prepare_inner_labels(Parser *p, const InnerLabels *inner, SourceLoc loc);

// attribute.c

bool hlsl_is_attribute(const Parser *p, const char *name);
// Adds those at the cursor to the end of `list`.
const AstAttribute *hlsl_parse_attributes(Parser *p, const AstAttribute *list);
// From layout_qualifiers.c, at a token with `(` after it.
const AstAttribute *hlsl_parse_layout(Parser *p, const AstAttribute *list);
// Returns those that belong in `place`, a letter of attributes.def.
const AstAttribute *hlsl_place_attributes(Parser *p, const AstAttribute *list, char place);
const AstAttribute *hlsl_place_function_attributes(Parser *p, const AstAttribute *list);
// Reports the attributes of an entry point that do not suit its stage.
void hlsl_check_stage_attributes(Parser *p, const Function *entry, Stage stage);

// decoration.c

// Semantics, registers, packoffset and annotations.
void hlsl_parse_decorations(Parser *p, AstDecorations *decorations);
const AstDecorations *hlsl_keep_decorations(Parser *p, const AstDecorations *decorations);
void hlsl_reject_packoffset(Parser *p, const AstDecorations *decorations);
// Also drops the registers that fxc ignores.
void hlsl_check_registers(Parser *p, const AstVariable *variable, AstDecorations *decorations);
// Call it after the buffer's members.
void hlsl_check_buffer_registers(Parser *p, const AstBuffer *buffer);

// variable.c

// The cursor is after the first name. Locals get statements in `list`.
void hlsl_parse_variables(Parser *p, const Specifiers *specifiers, Declarator first, StmtList *list,
                          bool are_loop_counters);
// Call it at the end of the unit.
void hlsl_check_static_members(Parser *p);

// function.c

// The cursor is at `(`. The function is not yet declared.
Function *hlsl_parse_signature(Parser *p, const Specifiers *specifiers, const Declarator *name);
void hlsl_parse_function(Parser *p, const Specifiers *specifiers, const Declarator *name);
// The scope in which a definition such as `T S<T>::get() { ... }` is read.
Scope *hlsl_definition_scope(Parser *p, Scope *qualifier);
void hlsl_register_function(Parser *p, Function *function);
// Gives an earlier declaration the body, names and semantics of its definition.
void hlsl_define_function(Parser *p, Function *declared, const Function *definition);

// body.c

// The cursor is at the body, which is checked now or put off.
void hlsl_meet_body(Parser *p, Function *function);
// Checks a body that was put off.
void hlsl_check_body(Parser *p, Function *function);
// Checks the waiting methods from `first` on.
void hlsl_check_methods(Parser *p, uint32_t first);
// A local without a name, which lives as long as the function.
AstVariable *hlsl_new_temporary(Parser *p, SourceLoc loc, const AstType *type);
// Makes a local exist from the start of its function, so that code outside its branch can use it.
void hlsl_hoist_local(Parser *p, const AstVariable *local);
// Sees to it that its result is complete and its body gets checked.
void hlsl_need_function(Parser *p, Function *function, SourceLoc loc);
void hlsl_note_call(Parser *p, Function *callee, SourceLoc loc);
void hlsl_check_queued_bodies(Parser *p);

// record.c

// The cursor is at `struct`, `class` or `interface`.
const AstType *hlsl_parse_record(Parser *p, bool *is_declared);
AstType *hlsl_new_record(Parser *p, Atom name, SourceLoc loc);
// The cursor is at the bases or the opening brace.
void hlsl_parse_record_body(Parser *p, AstType *type);
// A struct without a name or a variable, whose fields become names of the struct around it.
void hlsl_add_anonymous_member(Parser *p, const AstType *type);
// These three serve enums too. The cursor is after the keyword.
bool hlsl_at_tag_definition(const Parser *p);
const AstType *hlsl_parse_tag_reference(Parser *p, AstTypeKind kind);
void hlsl_declare_tag(Parser *p, Atom name, SourceLoc loc, const AstType *type);

// enum.c

const AstType *hlsl_parse_enum(Parser *p, bool *is_declared);

// declaration.c

// In any scope or block. `list` is NULL outside blocks.
void hlsl_parse_declaration(Parser *p, const AstAttribute *attributes, StmtList *list,
                            bool are_loop_counters);
// One that is in no block, with its attributes.
void hlsl_parse_outer_declaration(Parser *p);
// Up to a closing brace or the end, which it leaves.
void hlsl_parse_declarations(Parser *p);
bool hlsl_at_declaration(Parser *p);

// template.c

void hlsl_parse_template(Parser *p, const AstAttribute *attributes);
bool hlsl_parse_template_argument(Parser *p, TemplateArgument *argument);
// The cursor is at `<`. Returns false if one is poison.
bool hlsl_parse_template_arguments(Parser *p, TemplateArguments *arguments);

// instance.c

_Noreturn void hlsl_too_many_instances(Parser *p, SourceLoc loc);
// `id` tells one template or function from the others.
Instance *hlsl_intern_instance(Parser *p, uint32_t id, const TemplateArguments *arguments,
                               SourceLoc loc);
// NULL unless the type came from a template.
Instance *hlsl_instance_of(Parser *p, const AstType *type);
Atom hlsl_instance_name(Parser *p, const Instance *instance);
bool hlsl_same_argument(const TemplateArgument *given, const TemplateArgument *written);
// After an error the variable is poison.
Symbol *hlsl_instantiate_variable(Parser *p, Template *generic, TemplateArguments *arguments,
                                  SourceLoc loc);
// Reports an instance whose errors were muted when it was made.
void hlsl_check_instance(Parser *p, const AstType *type, SourceLoc loc);
// The instance of a struct template has no members yet.
TemplateArgument hlsl_instantiate_type(Parser *p, Template *generic, TemplateArguments *arguments,
                                       SourceLoc loc);
// Completes an instance that code names. One that a declaration names waits until it is needed.
void hlsl_name_instance(Parser *p, const AstType *type, SourceLoc loc);
// Gives a struct its members if it is an instance that has been put off.
void hlsl_complete_instance(Parser *p, const AstType *type, SourceLoc loc);
// NULL if the template does not fit the arguments.
Function *hlsl_instantiate_function(Parser *p, Template *generic, const Call *call,
                                    uint32_t *specificity);
// Gives new instances of struct templates the members that are defined outside them.
void hlsl_define_outside_members(Parser *p);
// A function template that was only declared when it was called may have been defined since.
void hlsl_find_definition(Parser *p, Function *function);
// If a function takes interfaces or arrays without a size, its copy for the types of the call.
Function *hlsl_bind_open_types(Parser *p, Function *function, const Call *call);
// The one copy of a function that has these types for its parameters.
Function *hlsl_copy_function(Parser *p, const Function *function, const TemplateArguments *types,
                             SourceLoc loc);

// builtin_templates.c

// NULL unless the name is `vk` or `std`.
Symbol *hlsl_builtin_namespace(Parser *p, Atom name);
bool hlsl_sees_vk_namespace(Parser *p);
const AstType *hlsl_instantiate_builtin(Parser *p, Template *generic, TemplateArguments *arguments,
                                        SourceLoc loc);
const AstType *hlsl_vk_type(Parser *p, BuiltinTemplate builtin, TemplateArguments *arguments,
                            SourceLoc loc);

// inline_spirv.c

void hlsl_attach_type_attributes(Parser *p, const AstType *type, const AstAttribute *written);
void hlsl_attach_statement_attributes(Parser *p, const AstAttribute *written);
void hlsl_check_spirv_function(Parser *p, const AstAttribute *attributes, bool has_semantic);
void hlsl_check_spirv_variable(Parser *p, const AstVariable *variable);
void hlsl_check_spirv_call(Parser *p, const AstExpr *call);
// The place for a parameter with vk::ext_reference, which need not be writable.
AstExpr *hlsl_reference_argument(Parser *p, AstExpr *argument, const AstType *type);
// Gives members to the instances that such types point to. Call it at the end of the unit.
void hlsl_complete_spirv_types(Parser *p);

// buffer_pointer.c

// The cursor is after `.Get`.
AstExpr *hlsl_parse_pointer_contents(Parser *p, SourceLoc loc, AstExpr *pointer);
// NULL unless it is a cast between a pointer and a scalar.
AstExpr *hlsl_cast_address(Parser *p, SourceLoc loc, AstExpr *expr, const AstType *type);
// NULL unless the name is that of a cast between pointers.
AstExpr *hlsl_parse_pointer_cast(Parser *p, const Resolved *name);

// virtual.c

// Adds a class to the interfaces that it implements.
void hlsl_note_class(Parser *p, const AstType *type);
// If the object is `this` in an inherited method, the same with the type of the derived class.
AstExpr *hlsl_whole_object(Parser *p, AstExpr *object);
// The method that a call reaches, given the class of its object.
Function *hlsl_bind_class(Parser *p, Function *method, const Call *call);
// Fills in the implementations of an interface's method, once all classes are known.
void hlsl_implement_method(Parser *p, Function *abstract);

// deduce.c

typedef struct Deduction {
    const Template *generic;
    TemplateArgument *arguments; // One for each parameter.
    uint32_t explicit_count;
    uint32_t specificity; // How much the pattern asks, to choose between templates that fit.
    bool has_conflict;
} Deduction;

void hlsl_deduce_from_call(Parser *p, Deduction *deduction, const Call *call);
void hlsl_deduce_from_arguments(Parser *p, Deduction *deduction,
                                const TemplateArguments *arguments);
// The `,` or `)` after the default argument that starts at `token`.
const Token *hlsl_default_argument_end(const Token *token);
// The token that ends a template argument or a parameter. If it is a `>>` whose first half still
// belongs to the argument, `*takes_half` is set.
const Token *hlsl_argument_end(const Token *token, bool *takes_half);

// annotation.c

void hlsl_parse_annotations(Parser *p, AstVariableVec *annotations);

// effect.c

bool hlsl_is_fxc_profile(const char *text);
// The braces after a variable's name. They complete `*type` if that is an array without a size.
AstStateBlock *hlsl_parse_state_blocks(Parser *p, const AstType **type);
// sampler_state, compile and the like in an initializer; NULL if none is at the cursor.
AstExpr *hlsl_parse_effect_value(Parser *p);
// The initializer of an effect's interface, which names instances. NULL for any other variable.
AstStateBlock *hlsl_parse_instances(Parser *p, const AstVariable *variable);
// `Texture` or `(Texture)`, where the state that is being set has such a word. Otherwise NULL.
AstExpr *hlsl_parse_type_as_state_word(Parser *p);
// Whether an undeclared name may stand here. In fx_2_0 it is an error only if no later value
// replaces that of its state.
bool hlsl_puts_off_unknown_word(Parser *p, Atom word, SourceLoc loc);
// The value of a word in the current state, or NULL if it has none.
AstExpr *hlsl_state_word(Parser *p, Atom word, SourceLoc loc);
void hlsl_parse_technique(Parser *p, Atom group);
void hlsl_parse_effect_group(Parser *p);

// entry.c

// For the unit's profile. `name` may be NULL.
void hlsl_find_entry_points(Parser *p, const char *name);
void hlsl_check_calls(Parser *p);

static inline Name *hlsl_name(Parser *p, Atom atom)
{
    if (atom < p->name_capacity && p->names[atom])
        return p->names[atom];
    return hlsl_new_name(p, atom);
}

static inline Keyword keyword_of(Parser *p, const Token *token)
{
    return token->kind == TOKEN_IDENTIFIER ? hlsl_name(p, token->atom)->keyword : KEYWORD_NONE;
}

static inline bool is_label(Parser *p, const Token *token)
{
    Keyword keyword = keyword_of(p, token);
    return keyword == KEYWORD_CASE || keyword == KEYWORD_DEFAULT;
}

static inline bool at(const Parser *p, TokenKind kind)
{
    return p->at->kind == kind;
}

// The kind of the token after the cursor.
static inline TokenKind next_kind(const Parser *p)
{
    return at(p, TOKEN_END) ? TOKEN_END : p->at[1].kind;
}

// The type, if the cursor is at a name like `float3` that no declaration has ever taken.
static inline const AstType *simple_type_at(Parser *p)
{
    if (!at(p, TOKEN_IDENTIFIER) || next_kind(p) == TOKEN_COLON_COLON)
        return NULL;
    const Name *name = hlsl_name(p, p->at->atom);
    bool is_declared = name->local || name->global || name->is_member;
    return name->builtin_type == BUILTIN_TYPE_SIMPLE && !is_declared ? name->type : NULL;
}

static inline bool accept(Parser *p, TokenKind kind)
{
    if (!at(p, kind))
        return false;
    p->at++;
    return true;
}

static inline bool accept_keyword(Parser *p, Keyword keyword)
{
    if (keyword_of(p, p->at) != keyword)
        return false;
    p->at++;
    return true;
}

static inline bool expect(Parser *p, TokenKind kind)
{
    if (accept(p, kind))
        return true;
    hlsl_expect_failed(p, kind);
    return false;
}

// Whether a list that `closer` ends has more items.
static inline bool before(const Parser *p, TokenKind closer)
{
    return !at(p, closer) && !at(p, TOKEN_END);
}

// From the token at `first` to the one that was taken last, or to a syntax error.
static inline SourceRange range_from(const Parser *p, SourceLoc first)
{
    if (p->error_at)
        return (SourceRange){first, p->error_at == p->end ? first : p->error_at->loc};
    return (SourceRange){first, p->at[-1].loc};
}

static inline void descend(Parser *p)
{
    if (++p->depth > p->options->limits.nesting_depth)
        hlsl_too_deep(p);
}

static inline void ascend(Parser *p)
{
    p->depth--;
}

static inline bool is_poison(const AstExpr *expr)
{
    return ast_type_is_error(expr->type);
}

static inline const char *text_of(const Parser *p, Atom atom)
{
    return atom_text(p->env, atom);
}

static inline const char *type_text(const Parser *p, const AstType *type)
{
    return ast_type_name(p->unit, type);
}

static inline const AstType *error_type(const Parser *p)
{
    return p->unit->types.error_type;
}

static inline const AstType *scalar_type(const Parser *p, AstScalar scalar)
{
    return ast_type_scalar(p->unit, scalar);
}

// Whether it names a template, and no type.
static inline bool hlsl_is_bare_template(const TemplateArgument *argument)
{
    return argument->generic && argument->type->kind == AST_TYPE_VOID;
}

static inline bool is_direct3d9(const Parser *p)
{
    return p->language->profile.model < MODEL(4, 0);
}

static inline bool is_interface(const AstType *type)
{
    return type->kind == AST_TYPE_STRUCT && type->record->is_interface;
}

// exports.c

typedef struct Exports Exports;

// Whether a library is compiled for a target that can link it with others.
bool hlsl_links_libraries(const Parser *p);
Exports *hlsl_read_exports(Parser *p);
// The atoms under which the library shows a function that has a body. There may be none.
U32Vec hlsl_exported_names(Parser *p, Exports *exports, const Function *function, bool is_shader);
void hlsl_check_exports_exist(Parser *p, const Exports *exports);
// Whether another library could define it.
bool hlsl_may_be_linked_later(const Parser *p, const Function *function);
void hlsl_check_linked_signature(Parser *p, const AstFunction *function);
void hlsl_note_external_function(Parser *p, const Function *function);
void hlsl_give_link_names(Parser *p);

// link_names.c

#define HLSL_MANGLING_PREFIX "\001?"

// Of a struct or a matrix.
Atom hlsl_type_link_name(Parser *p, const AstType *type);
// As if the function were called `name`.
Atom hlsl_function_link_name(Parser *p, const Function *function, Atom name);
Atom hlsl_variable_link_name(Parser *p, const AstVariable *variable);

// subobjects.c

// False for a target that has no use for them.
bool hlsl_is_subobject(const Parser *p, const AstType *type);
// The cursor is after the name.
void hlsl_parse_subobject(Parser *p, const AstVariable *variable);

// payload_access.c

bool hlsl_at_payload_access(const Parser *p);
void hlsl_parse_payload_access(Parser *p, AstDecorations *decorations);
void hlsl_check_payload_fields(Parser *p, const AstStruct *record);

// source_names.c

// `name` with the namespaces around the cursor.
Atom hlsl_full_name(Parser *p, Atom name);
// Keeps a definition that ends at the cursor, and starts at `first`.
void hlsl_keep_definition(Parser *p, SourceLoc first, AstDefinition definition);
void hlsl_refer_to_symbol(Parser *p, SourceLoc use, const Symbol *symbol);
// For a name that is not called, or whose call has failed.
void hlsl_refer_to_overloads(Parser *p, SourceLoc use, const Overloads *overloads);
// The prefix for a namespace of this name that opens at the cursor.
Atom hlsl_namespace_prefix(Parser *p, Atom name);
// The prefix for a struct that is declared at the cursor.
Atom hlsl_record_prefix(Parser *p);
// Notes that the type was put together in place, as vector<float, 2> is.
void hlsl_note_nameless_type(Parser *p);

#endif
