// What names mean: keywords, builtin types, declared symbols and the scopes that hold them.
#ifndef REFRACT_FRONT_HLSL_SYMBOL_H
#define REFRACT_FRONT_HLSL_SYMBOL_H

#include "front/ast/ast.h"
#include "front/ast/object_names.h"
#include "front/builtins/builtins.h"
#include "front/pp/token.h"

typedef struct Function Function;
typedef struct Instance Instance;
typedef struct Parser Parser;
typedef struct Scope Scope;
typedef struct Symbol Symbol;
typedef struct Template Template;

// Qualifiers that end up in the type. They follow the AstQualifier bits.
enum {
    QUALIFIER_ROW_MAJOR = 1 << 27,
    QUALIFIER_COLUMN_MAJOR = 1 << 28,
    QUALIFIER_UNORM = 1 << 29,
    QUALIFIER_SNORM = 1 << 30,
    QUALIFIERS_MAJORNESS = QUALIFIER_ROW_MAJOR | QUALIFIER_COLUMN_MAJOR,
    QUALIFIERS_NORM = QUALIFIER_UNORM | QUALIFIER_SNORM,
    QUALIFIERS_OF_TYPE = QUALIFIERS_MAJORNESS | QUALIFIERS_NORM,
    QUALIFIERS_INTERPOLATION =
        AST_LINEAR | AST_CENTROID | AST_NOINTERPOLATION | AST_NOPERSPECTIVE | AST_SAMPLE,
    QUALIFIERS_PRIMITIVE =
        AST_POINT | AST_LINE | AST_TRIANGLE | AST_LINE_ADJACENCY | AST_TRIANGLE_ADJACENCY,
    QUALIFIERS_MESH = AST_VERTICES | AST_INDICES | AST_PRIMITIVES | AST_PAYLOAD,
};

// The type is a reference, as `decltype` may give. Only template arguments are told apart by it.
#define QUALIFIER_REFERENCE (1u << 31)

typedef enum Keyword {
    KEYWORD_NONE,
#define KEYWORD(id, spelling, use, qualifier) KEYWORD_##id,
#include "front/hlsl/keywords.def"
#undef KEYWORD
} Keyword;

typedef enum BuiltinType {
    BUILTIN_TYPE_NONE,
    BUILTIN_TYPE_SIMPLE, // Takes no arguments.
    BUILTIN_TYPE_VECTOR,
    BUILTIN_TYPE_MATRIX,
    BUILTIN_TYPE_OBJECT,
} BuiltinType;

// Where a declaration may not take a name.
typedef enum Reservation {
    RESERVED_NOWHERE,
    RESERVED_GLOBALLY,
    RESERVED_EVERYWHERE,
} Reservation;

// What is known about an identifier or a number. It is made when its atom is first met.
typedef struct Name {
    Symbol *local; // The innermost, which may belong to a function that a replay interrupted.
    Symbol *global;
    union {
        const AstType *type;         // BUILTIN_TYPE_SIMPLE, or a number's.
        const AstObjectName *object; // BUILTIN_TYPE_OBJECT
    };
    union {
        struct {
            BuiltinName function;
            BuiltinName method;
        };
        uint64_t number_bits;
    };
    uint32_t qualifier;
    uint8_t keyword;      // Keyword
    uint8_t builtin_type; // BuiltinType
    uint8_t reservation;  // Reservation
    bool is_member : 1;   // Some scope other than the global one declares it.
    bool names_void : 1;  // A void variable has it, which only the states of an effect can name.
    bool knows_function : 1;
    bool knows_method : 1;
} Name;

// The functions and function templates of one name in one scope.
typedef struct Overloads {
    uint32_t id;
    VEC(Function *) functions;
    VEC(Template *) templates;
} Overloads;

typedef enum SymbolKind {
    SYMBOL_VARIABLE,
    SYMBOL_FIELD,
    SYMBOL_CONSTANT, // An enumerator, or a template's value parameter.
    SYMBOL_FUNCTIONS,
    // The rest can stand before `::`.
    SYMBOL_TYPE,
    SYMBOL_TEMPLATE, // Of a struct, an alias or a variable.
    SYMBOL_NAMESPACE,
} SymbolKind;

struct Symbol {
    uint8_t kind; // SymbolKind
    bool is_loop_counter : 1;
    bool has_left_statement : 1; // A counter that outlives a branch or loop around its own.
    bool is_constant;            // A const variable whose initializer reads no other kind.
    bool is_tag;                 // A type that `struct` or `enum` declared, and no typedef.
    Atom name;
    SourceLoc loc;
    uint32_t order; // A local's place on the stack of locals; else its sequence number.
    Atom alias;     // Of a typedef: what reflection calls the types that are declared through it.
    Symbol *hidden; // The outer local of this name, or the struct whose name this one took.
    union {
        AstVariable *variable;
        Overloads *overloads;
        Template *generic;
        Scope *scope;
        struct {
            const AstType *type;
            int64_t value; // A constant's value, or a typedef's qualifiers.
        };
    };
};

typedef enum ScopeKind {
    SCOPE_NAMESPACE, // Also the global scope.
    SCOPE_RECORD,
    SCOPE_ENUM,
    SCOPE_TEMPLATE, // Binds a template's parameters.
} ScopeKind;

// Any scope but a block. Blocks are ranges on the parser's stack of locals.
struct Scope {
    ScopeKind kind;
    uint32_t id;
    uint32_t search_mark; // Stops a search from going round in circles.
    Atom prefix;          // Of a namespace: its full name, as "a::b::".
    Scope *parent;
    AstType *type;                // Of a record.
    Instance *instance;           // Of a record that came from a template.
    bool is_defined;              // The body of the record or enum has begun.
    uint32_t bits_taken;          // Of the word that holds a record's last bit-field.
    uint32_t value_count;         // The distinct values of an enum.
    VEC(Function *) methods;      // Of an interface.
    VEC(const AstType *) waiting; // Instances that are made once this record is complete.
    VEC(Scope *) used;            // using namespace
    // For a scope whose members are made on demand: asked for a name that it has not declared.
    Symbol *(*find)(Parser *p, Scope *scope, Atom name);
    void *owner;
};

typedef enum BodyState {
    BODY_UNCHECKED,
    BODY_QUEUED,
    BODY_CHECKED,
} BodyState;

typedef struct CallSite {
    Function *callee;
    SourceLoc loc;
} CallSite;

typedef VEC(CallSite) CallSiteVec;

// Whether a method writes to its object, itself or through others.
typedef enum Change {
    CHANGE_NONE,
    CHANGE_POSSIBLE,
    CHANGE_CERTAIN,
} Change;

struct Function {
    AstFunction ast;
    Scope *scope;
    const AstAttribute *written_attributes; // Of its first declaration, the unusable ones too.
    const Token *body;                      // The opening brace, or NULL.
    uint32_t sequence;                      // Of its first declaration.
    uint32_t body_sequence;                 // The last declaration that its body can see.
    uint32_t instance_depth;                // How many instantiations led to this one.
    uint32_t default_depth; // How deeply the default arguments of others nest in its own.
    SourceLoc first_use;
    uint8_t state;             // BodyState
    uint8_t visit;             // For the walk over the call graph.
    uint8_t object_change;     // Change
    bool is_checked_when_used; // It belongs to a template.
    const Instance *instance;  // If it came from a function template.
    const Function *origin;    // What it is a copy of, with other types for some parameters.
    CallSiteVec calls;
};

typedef struct TemplateArgument {
    const AstType *type; // The argument, or the type of its value. NULL while unknown.
    int64_t value;       // Of a type: AST_CONST and QUALIFIER_REFERENCE.
    bool is_value;
    // If a template's bare name was written. The type is then what that name means by itself, or
    // else void.
    Template *generic;
} TemplateArgument;

typedef VEC(TemplateArgument) TemplateArguments;

typedef struct TemplateParameter {
    Atom name;
    SourceLoc loc;
    const Token *value_type; // NULL for a type parameter.
    const Token *default_argument;
    bool is_template;
} TemplateParameter;

typedef enum TemplateKind {
    TEMPLATE_FUNCTION,
    TEMPLATE_RECORD,
    TEMPLATE_ALIAS,
    TEMPLATE_VARIABLE,
    TEMPLATE_BUILTIN,
} TemplateKind;

typedef enum BuiltinTemplate {
    BUILTIN_TEMPLATE_IS_SAME,
    BUILTIN_TEMPLATE_INTEGRAL_CONSTANT,
    BUILTIN_TEMPLATE_LITERAL,
    BUILTIN_TEMPLATE_SPIRV_TYPE,
    BUILTIN_TEMPLATE_OPAQUE_TYPE,
    BUILTIN_TEMPLATE_NUMBERED_TYPE,
    BUILTIN_TEMPLATE_RESULT_ID,
    BUILTIN_TEMPLATE_BUFFER_POINTER,
} BuiltinTemplate;

// A template is kept as tokens, which are replayed with the parameters bound.
struct Template {
    TemplateKind kind;
    BuiltinTemplate builtin;
    Atom name;
    SourceLoc loc;
    uint32_t id;
    uint32_t sequence;
    uint32_t last_visible; // The last declaration that its tokens can see.
    Scope *scope;
    VEC(TemplateParameter) parameters;
    // A function's or variable's whole declaration, a record's bases and body (NULL until defined),
    // an alias's type.
    const Token *tokens;
    const Token *pattern; // A function's `(`, or the `<` after a specialisation's name.
    const Token *suffix;  // What follows a variable's name, or an alias's attributes. May be NULL.
    VEC(Template *) specializations;
    VEC(Template *) member_definitions; // Of a record, written outside it.
    bool is_class;                      // Of a record.
    bool has_body;                      // Of a function.
};

struct Instance {
    Template *generic;
    TemplateArguments arguments;
    const AstType *type; // Of a record or alias.
    Function *function;  // NULL if substitution failed.
    Symbol *variable;
    bool is_started;
    bool is_faulty; // Its definition had errors while messages were muted.
    bool is_specialized;
};

#endif
