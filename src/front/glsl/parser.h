// The state of the GLSL parser, which checks as it goes, and what its parts offer each other.
//
// A GLSL matrix of C columns and R rows is an AST matrix of C rows and R columns, so m[i] is the
// same in both, and products take their operands in the other order.
//
// A mistake is reported and parsing goes on. What has no type gives poison, about which nothing
// more is said. recovery.c deals with mistakes of syntax.
#ifndef REFRACT_FRONT_GLSL_PARSER_H
#define REFRACT_FRONT_GLSL_PARSER_H

#include "front/glsl/shader.h"
#include "front/pp/token.h"

// Flags of expressions, beyond AstExprFlag.
enum {
    EXPR_IS_WRITE_ONLY = 1 << 5,
    EXPR_IS_CONSTANT = 1 << 6,    // A constant expression, as GLSL defines them.
    EXPR_IS_SPECIALIZED = 1 << 7, // One that depends on a specialisation constant.
};

typedef struct Overload {
    struct Overload *next;
    struct Overload *next_alike; // Its parameters differ only in their scalar types.
    AstFunction *function;
    bool is_non_uniform; // Its result is declared so.
} Overload;

// It is a variable, a member of a block without a name, a type, functions, or a block's name.
typedef struct GlslSymbol {
    struct GlslSymbol *shadowed;
    Atom name;
    SourceLoc loc;
    uint32_t depth;
    Variable *variable;
    Variable *member;
    const AstType *type;
    Overload *overloads;
} GlslSymbol;

// What is known of an atom.
typedef struct Name {
    GlslSymbol *symbol;
    const AstType *type;
    Variable *builtin;
    uint16_t first_function; // In functions.def, from 1; zero if there is none.
    uint8_t keyword;
    uint8_t feature;
    bool is_classified : 1;
    bool is_soft : 1; // A type of Vulkan's GLSL, whose name OpenGL's leaves to the user.
    bool is_function_known : 1;
    bool is_constant_function : 1;
    bool is_excused : 1; // An error may have hidden its declaration.
} Name;

typedef struct Directive {
    uint32_t position; // Of the token after it.
    Token token;
} Directive;

typedef struct CallEdge {
    const AstFunction *caller; // NULL in a global's initializer.
    const AstFunction *callee;
    SourceLoc loc;
} CallEdge;

typedef struct DefaultPrecision {
    const AstType *type;
    uint32_t depth;
} DefaultPrecision;

typedef struct Parser {
    Env *env;
    Arena *arena;
    AstUnit *unit;
    GlslShader shader;
    Stage stage;
    uint32_t version;
    bool is_es;
    bool features[FEATURE_COUNT];

    const Token *tokens;
    uint32_t position;
    uint32_t end; // The position of the first TOKEN_END.
    uint32_t nesting;
    bool is_lost;
    uint32_t lost_at;
    uint32_t mute_state;
    VEC(Directive) directives;
    uint32_t next_directive;
    U32Vec enabled_extensions;

    Name *names;
    VEC(GlslSymbol *) symbols;
    uint32_t depth;
    VEC(DefaultPrecision) precisions;
    Map pairs; // From a combined sampler's type to the struct that stands for it.
    Map block_names;
    Map fields; // From a struct and a name to the field.

    VEC(Overload *) overloads;
    WordMap signatures; // To a position in those, from 1. See overloads.c.
    U32Vec signature;

    SourceLoc declaration_start; // Of the one that was begun last.
    AstFunction *function;
    uint32_t loop_depth;
    uint32_t switch_depth;
    VEC(AstExpr *) operands;
    VEC(CallEdge) calls;

    VEC(Variable *) implicitly_sized;
    Qualifiers uniform_defaults;
    Qualifiers buffer_defaults;
    uint32_t resizable_size; // The position of an array's size that may be specialised.
    VEC(const AstType *) spirv_types;
    bool has_push_constants;
    bool has_shared_block;
    bool has_shared_variable;
    bool has_interlock;
    bool has_invariant_outputs; // #pragma STDGL invariant(all)
    uint32_t non_uniform_uses;  // Counts the uses of what is declared nonuniformEXT.
} Parser;

static inline bool has_feature(const Parser *p, Feature feature)
{
    return p->features[feature];
}

// Whether the stage takes derivatives.
static inline bool has_quads(const Parser *p)
{
    return p->stage == STAGE_PIXEL ||
           (stage_has_thread_groups(p->stage) && (has_feature(p, FEATURE_GROUP_DERIVATIVES) ||
                                                  has_feature(p, FEATURE_GROUP_DERIVATIVES_NV)));
}

static inline bool in_stages(const Parser *p, uint32_t stages)
{
    return (stages >> p->stage & 1) || (stages == QUADS && has_quads(p));
}

// Whether it holds what only a uniform or a parameter can: an object that is not of inline SPIR-V.
static inline bool holds_resources(const AstType *type)
{
    return type->has_objects && !ast_type_innermost(type)->spirv;
}

// Whether it makes an acceleration structure of an address. That is no handle to the IR.
static inline bool is_structure_at_address(const AstExpr *expr)
{
    while (expr->kind == EXPR_COMMA)
        expr = expr->right;
    return expr->kind == EXPR_BUILTIN && expr->op == AST_BUILTIN_OF_LANGUAGE &&
           expr->list.builtin == GLSL_structure_at;
}

// The specialisation constant that is the length of this array, or NULL.
static inline const AstVariable *specialized_length_of(const AstExpr *expr)
{
    return expr->kind == EXPR_VARIABLE ? expr->variable->decorations->length : NULL;
}

static inline const char *text_of(const Parser *p, Atom atom)
{
    return atom_text(p->env, atom);
}

static inline Token peek(const Parser *p)
{
    return p->tokens[p->position];
}

// There are two TOKEN_END after the last token.
static inline Token peek_next(const Parser *p)
{
    return p->tokens[p->position + 1];
}

static inline bool at(const Parser *p, TokenKind kind)
{
    return peek(p).kind == kind;
}

static inline Token advance(Parser *p)
{
    Token token = peek(p);
    p->position += token.kind != TOKEN_END;
    return token;
}

static inline bool accept(Parser *p, TokenKind kind)
{
    bool is_there = at(p, kind);
    p->position += is_there;
    return is_there;
}

// From the token at `first` to the one that was taken last, or to where the parser got lost.
static inline SourceRange range_from(const Parser *p, SourceLoc first)
{
    if (p->is_lost)
        return (SourceRange){first, p->lost_at == p->end ? first : p->tokens[p->lost_at].loc};
    return (SourceRange){first, p->tokens[p->position - 1].loc};
}

// For a loop over a list, which also ends where the parser gets lost.
static inline bool at_closing_brace(const Parser *p)
{
    return at(p, TOKEN_RIGHT_BRACE) || at(p, TOKEN_END);
}

static inline bool is_poison(const AstExpr *expr)
{
    return ast_type_is_error(expr->type);
}

// cursor.c

void glsl_start_cursor(Parser *p, TokenList tokens);
// Obeys the #extension and #pragma lines before the next token.
void glsl_obey_directives(Parser *p);
// Reports "`what` needs ..." if the feature is off.
void glsl_need(Parser *p, Feature feature, SourceLoc loc, const char *what);
Token glsl_expect_name(Parser *p);
Keyword glsl_keyword(Parser *p, Token token);
const char *glsl_keyword_text(Keyword keyword);
bool glsl_accept_keyword(Parser *p, Keyword keyword);
// Counts one level of nesting, which the caller takes back.
void glsl_nest(Parser *p);
void glsl_open_scope(Parser *p);
void glsl_close_scope(Parser *p);
GlslSymbol *glsl_declare(Parser *p, Atom name, SourceLoc loc);

// recovery.c

// Stops reading until glsl_recover. The error must have been reported.
void glsl_give_up(Parser *p);
// Reports the next token, and gives up.
void glsl_expected(Parser *p, const char *what);
Token glsl_expect(Parser *p, TokenKind kind);
// Skips the statement or declaration that begins at `start`, in which the parser got lost.
void glsl_recover(Parser *p, uint32_t start);

// types.c

// NULL if no built-in type is spelled so.
const AstType *glsl_find_type(Parser *p, const char *text, Name *name);
const char *glsl_spell(const Parser *p, const AstType *type);
AstType *glsl_new_struct(Parser *p, Atom name, SourceLoc loc, StructKind kind);
void glsl_complete_struct(Parser *p, AstType *type);
const AstType *glsl_pair_type(Parser *p, const AstType *combined, const AstType *texture,
                              const AstType *sampler);
// A scalar, vector or matrix, but no buffer reference.
bool glsl_is_number(const AstType *type);
bool glsl_holds_scalars(const AstType *type, uint32_t scalars);
const AstType *glsl_with_row_major(Parser *p, const AstType *type);
// The type of the value that a place of this type holds.
const AstType *glsl_value_type(Parser *p, const AstType *type);

// literal.c

AstExpr *glsl_parse_number(Parser *p, Token token);
AstExpr *glsl_literal(Parser *p, AstScalar scalar, int64_t value, SourceLoc loc);

// convert.c

enum {
    NO_CONVERSION = 100
};

AstExpr *glsl_poison(Parser *p, SourceLoc loc);
bool glsl_any_poison(AstExpr *const *operands, uint32_t count);
// It counts as constant until it uses an operand that is not.
AstExpr *glsl_node(Parser *p, AstExprKind kind, SourceLoc loc, const AstType *type);
// Notes that `node` reads `operand`, and returns that.
AstExpr *glsl_use(Parser *p, AstExpr *node, AstExpr *operand);
AstExpr *glsl_list_node(Parser *p, AstExprKind kind, SourceLoc loc, const AstType *type,
                        AstExpr *const *operands, uint32_t count);
AstExpr *glsl_own_builtin(Parser *p, GlslExpansion expansion, SourceLoc loc, const AstType *type,
                          AstExpr *const *operands, uint32_t count);
// Zero for none; the better conversion costs less.
uint32_t glsl_scalar_cost(const Parser *p, AstScalar from, AstScalar to);
uint32_t glsl_conversion_cost(Parser *p, const AstType *from, const AstType *to);
AstExpr *glsl_cast(Parser *p, AstExpr *expr, const AstType *type);
AstExpr *glsl_convert(Parser *p, AstExpr *expr, const AstType *type);
// Reports what is not a constant integer in the range, and then returns false.
bool glsl_constant_integer(Parser *p, const AstExpr *expr, const char *what, int64_t least,
                           int64_t most, int64_t *value);

// operator.c

AstExpr *glsl_unary(Parser *p, Token token, AstExpr *operand);
AstExpr *glsl_binary(Parser *p, AstOperator op, SourceLoc loc, AstExpr *left, AstExpr *right);
AstExpr *glsl_logical_xor(Parser *p, SourceLoc loc, AstExpr *left, AstExpr *right);
AstExpr *glsl_conditional(Parser *p, SourceLoc loc, AstExpr *condition, AstExpr *if_true,
                          AstExpr *if_false);
AstExpr *glsl_assign(Parser *p, SourceLoc loc, AstExpr *left, AstExpr *right);
AstExpr *glsl_compound_assign(Parser *p, AstOperator op, SourceLoc loc, AstExpr *left,
                              AstExpr *right);
AstExpr *glsl_step(Parser *p, Token token, AstExpr *operand, AstExprKind kind);

// access.c

AstExpr *glsl_variable_expr(Parser *p, Variable *variable, SourceLoc loc);
AstExpr *glsl_name_expr(Parser *p, Token name);
AstExpr *glsl_member(Parser *p, AstExpr *base, Token name);
AstExpr *glsl_index(Parser *p, AstExpr *base, AstExpr *index, SourceLoc loc);
// Marks a value or a resource as one that may differ between invocations.
AstExpr *glsl_non_uniform(Parser *p, AstExpr *expr);
AstExpr *glsl_length(Parser *p, AstExpr *base, SourceLoc loc);
// Reports a place that cannot be written, and marks one that can.
void glsl_write(Parser *p, AstExpr *place);
// The place itself, which need not be writable.
AstExpr *glsl_reference_argument(Parser *p, AstExpr *place);
// The same, for a callee that may write it if it can be written.
AstExpr *glsl_pointer_argument(Parser *p, AstExpr *place);
AstExpr *glsl_out_argument(Parser *p, AstExpr *place, const AstType *type, AstDirection direction);

// construct.c

AstExpr *glsl_construct(Parser *p, const AstType *type, SourceLoc loc, AstExpr **arguments,
                        uint32_t count);
// Gives `*type` the sizes that it lacks.
AstExpr *glsl_parse_initializer(Parser *p, const AstType **type);

// expr.c

AstExpr *glsl_parse_expression(Parser *p);
AstExpr *glsl_parse_assignment(Parser *p);
AstExpr *glsl_parse_conditional(Parser *p);
// An expression between angle brackets, which ends before a '>'.
AstExpr *glsl_parse_type_argument(Parser *p);
AstExpr *glsl_parse_string(Parser *p);

// function.c, overloads.c, builtin_calls.c and texture_calls.c

typedef struct Call {
    Token name;
    AstExpr **arguments;
    uint32_t count;
} Call;

void glsl_parse_function(Parser *p, const Qualifiers *qualifiers, const AstType *result,
                         Token name);
AstExpr *glsl_call(Parser *p, const Call *call);
// The function of that name with the same parameters, or NULL.
Overload *glsl_find_overload(Parser *p, const AstFunction *model);
Overload *glsl_add_overload(Parser *p, GlslSymbol *symbol, AstFunction *function);
// NULL if none fits. `*is_exact` tells that no argument needs a conversion.
const Overload *glsl_choose_overload(Parser *p, const Call *call, bool *is_exact);
void glsl_check_recursion(Parser *p);
// The first holds in any version and stage, and the second only for those of this shader.
bool glsl_names_builtin_function(Parser *p, Atom name);
bool glsl_is_builtin_function(Parser *p, Atom name);
// NULL if no overload fits, as for the next.
AstExpr *glsl_builtin_call(Parser *p, const Call *call, bool must_be_exact);
AstExpr *glsl_texture_call(Parser *p, const Call *call, GlslExpansion expansion, uint32_t detail);

// orders.c

// Checks the scopes and semantics, if the call has any. The first `places` arguments are an
// atomic's destination.
void glsl_check_order(Parser *p, GlslExpansion expansion, uint32_t detail, const Call *call,
                      uint32_t places);

// stmt.c

// The statements up to the closing brace, in the scope that is open.
AstStmt *glsl_parse_block(Parser *p);
// Those in double brackets, if any are next.
const AstAttribute *glsl_parse_attributes(Parser *p);

// qualifiers.c

extern const Qualifiers glsl_no_qualifiers;

// Gives `glsl_no_qualifiers` if there are none.
const Qualifiers *glsl_parse_qualifiers(Parser *p);
// Reports keywords outside `words`, and layout qualifiers that may stand on none of `places`.
void glsl_allow(Parser *p, const Qualifiers *qualifiers, uint64_t words, uint32_t places,
                const char *what);
// Fills an empty slot.
void glsl_inherit_layout(Qualifiers *to, const Qualifiers *from, LayoutSlot slot);
void glsl_parse_default_precision(Parser *p);
void glsl_check_precision(Parser *p, const Qualifiers *qualifiers, const AstType *type,
                          SourceLoc loc);

// declaration.c

Variable *glsl_new_variable(Parser *p, Token name, const AstType *type, AstStorage storage,
                            const Qualifiers *qualifiers);
// Any sound type keeps the structs and signatures around it sound, so it gets one.
void glsl_poison_variable(Parser *p, Variable *variable);
// Qualifies a variable after its declaration.
void glsl_add_words(Parser *p, Variable *variable, uint64_t words);
// Lets specialisation change the next size. Gives the constant that is all of that size, or NULL.
const AstVariable *glsl_allow_resizing(Parser *p);
// The type that a token names, or NULL.
const AstType *glsl_named_type(Parser *p, Token token);
const AstType *glsl_parse_type(Parser *p);
const AstType *glsl_parse_dimensions(Parser *p, const AstType *element);
// From after the opening brace to after the closing one.
void glsl_parse_members(Parser *p, AstType *record);
bool glsl_at_declaration(Parser *p);
// Gives a list of statements for what it declares in a function.
AstStmt *glsl_parse_declaration(Parser *p);
AstStmt *glsl_declare_local(Parser *p, const Qualifiers *qualifiers, const AstType *type,
                            Token name);

// globals.c

AstDecorations *glsl_decorations(Parser *p, Variable *variable);
void glsl_add_attribute(Parser *p, Variable *variable, AstAttributeKind kind, uint32_t first,
                        uint32_t second);
void glsl_add_global(Parser *p, Variable *variable);
bool glsl_is_atomic_format(const char *format);
void glsl_bind_resource(Parser *p, Variable *variable);
void glsl_make_specialization_constant(Parser *p, Variable *variable, uint32_t id);
void glsl_check_shared_kinds(Parser *p, SourceLoc loc);
void glsl_declare_global(Parser *p, Variable *variable);

// varyings.c

// Checks an input or output, and adds it to the interface.
void glsl_declare_varying(Parser *p, Variable *variable);
// Gives an arrayed one the length that the stage's layout implies, if that is known yet.
void glsl_size_arrayed(Parser *p, Variable *variable);
// A declaration that is only qualifiers.
void glsl_declare_defaults(Parser *p, const Qualifiers *qualifiers);
// An array without a size gets one at the end, by its greatest index.
void glsl_size_implicitly(Parser *p, Variable *variable);
void glsl_settle_sizes(Parser *p);

// feedback.c

// Gives them the current buffer if they name none, and notes their stride.
void glsl_note_feedback(Parser *p, Qualifiers *qualifiers);
void glsl_place_feedback_members(Parser *p, Qualifiers *block, const AstStruct *record);
void glsl_place_feedback(Parser *p, Variable *variable);

// block.c

void glsl_parse_interface_block(Parser *p, const Qualifiers *qualifiers);
void glsl_declare_reference(Parser *p, Token name);
// Gives the words that a variable of this type may have because it is a buffer reference.
uint64_t glsl_qualify_reference(Parser *p, const Qualifiers *qualifiers, const AstType *type);

// builtin_variables.c

// NULL if the stage has none of that name.
Variable *glsl_builtin_variable(Parser *p, Token name);
Variable *glsl_group_size_constant(Parser *p, uint32_t axis);
void glsl_redeclare_builtin(Parser *p, Variable *builtin, const Variable *declared);

// suggest.c

typedef enum NameUse {
    NAME_OF_VARIABLE,
    NAME_OF_FUNCTION,
    NAME_OF_TYPE,
} NameUse;

// Gives the end of a message, which may be empty.
const char *glsl_suggest_member(Parser *p, const AstType *type, Atom name);
// Reports it, unless an earlier error explains it.
void glsl_refuse_name(Parser *p, Token name, NameUse use);
void glsl_refuse_call(Parser *p, const Call *call);
// From builtin_calls.c and builtin_variables.c: the names in turn, then NULL.
const char *glsl_builtin_function_name(uint32_t index);
const char *glsl_builtin_variable_name(uint32_t index);
// For an editor: the same rows, if this shader can use them. Otherwise NULL.
const char *glsl_usable_signature(const Parser *p, uint32_t index);
const BuiltinVariable *glsl_usable_variable(const Parser *p, uint32_t index);

#endif
