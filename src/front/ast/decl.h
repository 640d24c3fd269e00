// Declarations: variables, functions, structs and constant buffers, with what decorates them.
//
// Typedefs, enums, namespaces and templates leave here only the types, functions and variables that
// came of them. names.h keeps their own declarations.
#ifndef REFRACT_FRONT_AST_DECL_H
#define REFRACT_FRONT_AST_DECL_H

#include "front/ast/type.h"

typedef struct AstExpr AstExpr;
typedef struct AstStmt AstStmt;
typedef struct AstVariable AstVariable;
typedef struct AstFunction AstFunction;
typedef struct AstBuffer AstBuffer;
typedef struct AstStateBlock AstStateBlock;

typedef VEC(AstVariable *) AstVariableVec;
typedef VEC(AstFunction *) AstFunctionVec;

typedef enum AstAttributeKind {
#define ATTRIBUTE(id, name, arguments, places) AST_ATTRIBUTE_##id,
#include "front/ast/attributes.def"
#undef ATTRIBUTE
    AST_ATTRIBUTE_COUNT
} AstAttributeKind;

// Evaluated as attributes.def asks.
typedef struct AstAttributeArgument {
    AstExpr *expr;
    int64_t integer;
    double real;
    Atom text;
} AstAttributeArgument;

// A list, in source order. The number and types of the arguments are checked, but not their values.
typedef struct AstAttribute {
    struct AstAttribute *next;
    AstAttributeKind kind;
    SourceLoc loc;
    uint32_t argument_count;
    AstAttributeArgument *arguments;
} AstAttribute;

// The first of that kind, or NULL.
const AstAttribute *ast_find_attribute(const AstAttribute *list, AstAttributeKind kind);

// TEXCOORD3 and TEXCOORD(3) both give the name TEXCOORD, in its written case, and the index 3.
typedef struct AstSemantic {
    Atom name;     // ATOM_NONE if there is none.
    Atom spelling; // With the index, if one was written.
    uint32_t index;
    SourceLoc loc;
    bool is_centroid; // As in TEXCOORD3_centroid.
} AstSemantic;

// register(ps_5_0, t3[2], space1). A list, in source order.
typedef struct AstRegister {
    struct AstRegister *next;
    Atom profile;        // "vs", "ps_5_0" or ATOM_NONE.
    char register_class; // In lower case; 0 for register(space1).
    bool has_space;
    uint32_t number; // With the bracketed offset added.
    uint32_t space;
    SourceLoc loc;
} AstRegister;

// The number of register(banana), which fxc lets pass where it ignores the register.
#define AST_REGISTER_UNREADABLE UINT32_MAX

// The one for this class ('t', 'c', ...) that holds for the profile being compiled, or NULL.
// One that gives only a space fits every class. For s, t and u it may be of another class: with
// fxc that is an error if the resource is used, and DXC takes a texture's number from an 's'.
const AstRegister *ast_find_register(const AstUnit *unit, const Profile *profile,
                                     const AstRegister *list, char register_class);

// What few declarations have, kept apart so that the many stay small.
typedef struct AstDecorations {
    AstSemantic semantic;
    const AstAttribute *attributes;
    const AstRegister *registers;
    bool has_packoffset;
    uint8_t access;      // The IR_ACCESS flags of a member of a block.
    uint32_t packoffset; // In bytes.
    SourceLoc packoffset_loc;
    Atom payload_access;   // Of a ray payload's field: " : read(caller) : write(miss)".
    uint8_t payload_lists; // Which of those two it has, as IR_PAYLOAD_READS and IR_PAYLOAD_WRITES.
    uint16_t payload_mask; // See IrPayloadUser.
    uint32_t alignment;    // The least that a field asks for, or zero.
    const AstVariable *length;  // The specialisation constant that sizes a groupshared array.
    AstVariableVec annotations; // Each has an initializer.
    AstStateBlock *states;      // sampler_state {...}; a list, with one for each array element.
    Atom prefix;                // The namespaces around a global or a buffer, as "a::b::".
    Atom type_alias;            // What the source calls the type, if not by the type's own name.
} AstDecorations;

extern const AstDecorations ast_no_decorations;

typedef enum AstQualifier {
    AST_CONST = 1 << 0,
    AST_STATIC = 1 << 1,
    AST_UNIFORM = 1 << 2, // As written. On an entry point's parameter it makes a uniform.
    AST_EXTERN = 1 << 3,
    AST_SHARED = 1 << 4,
    AST_GROUPSHARED = 1 << 5,
    AST_VOLATILE = 1 << 6,
    AST_PRECISE = 1 << 7,
    AST_GLOBALLY_COHERENT = 1 << 8,
    AST_INLINE = 1 << 9,
    AST_EXPORT = 1 << 10,
    AST_IN = 1 << 11,
    AST_OUT = 1 << 12,
    AST_LINEAR = 1 << 13,
    AST_CENTROID = 1 << 14,
    AST_NOINTERPOLATION = 1 << 15,
    AST_NOPERSPECTIVE = 1 << 16,
    AST_SAMPLE = 1 << 17,
    AST_POINT = 1 << 18,
    AST_LINE = 1 << 19,
    AST_TRIANGLE = 1 << 20,
    AST_LINE_ADJACENCY = 1 << 21,
    AST_TRIANGLE_ADJACENCY = 1 << 22,
    AST_VERTICES = 1 << 23,
    AST_INDICES = 1 << 24,
    AST_PRIMITIVES = 1 << 25,
    AST_PAYLOAD = 1 << 26,
} AstQualifier;

typedef enum AstStorage {
    AST_STORAGE_LOCAL,
    AST_STORAGE_PARAMETER,
    AST_STORAGE_FIELD,
    AST_STORAGE_STATIC, // Static globals, static locals and static members.
    AST_STORAGE_GROUPSHARED,
    AST_STORAGE_UNIFORM,   // Every other global: resources, members of buffers, specialisation and
                           // push constants. Its initializer is a default value.
    AST_STORAGE_INTERFACE, // A global input, output or payload, which the unit's hooks declare.
} AstStorage;

typedef enum AstDirection {
    AST_DIRECTION_IN,
    AST_DIRECTION_OUT,
    AST_DIRECTION_INOUT,
    AST_DIRECTION_REFERENCE, // No copy is made: `this`, and the destination of an atomic.
} AstDirection;

struct AstVariable {
    Atom name; // Without its namespace. A parameter may have none.
    SourceLoc loc;
    SourceRange range;   // From its type to the end of its initializer.
    uint32_t qualifiers; // AstQualifier bits
    // Its place in the struct's fields or in the unit's globals; for a parameter or local, a
    // number below the function's variable_count, the parameters coming first.
    uint32_t index;
    uint8_t storage;     // AstStorage
    uint8_t direction;   // AstDirection, of a parameter.
    uint8_t bit_width;   // Of a bit-field, else 0.
    uint8_t bit_offset;  // A bit-field at a nonzero offset shares the previous field's storage.
    bool is_base : 1;    // The field that holds the base struct. It is the first, and has no name.
    bool is_written : 1; // Some code assigns to it. Under -Gec that can be so for a uniform.
    bool is_in_function : 1;   // A static local.
    bool lacks_definition : 1; // A static member that has only been declared.
    const AstType *type;       // As declared, so not always plain.
    AstExpr *initializer;      // Converted to the type; a parameter's default argument; or NULL.
    AstBuffer *buffer;         // The cbuffer or tbuffer that a uniform was declared in, or NULL.
    const AstDecorations *decorations; // Never NULL.
};

struct AstStruct {
    Atom name;   // ATOM_NONE if anonymous.
    Atom prefix; // The namespaces and structs around it, as "a::b::".
    SourceLoc loc;
    bool is_complete;
    bool is_class;
    bool is_named_by_typedef;
    bool is_ray_payload;    // It has the attribute.
    bool is_interface;      // A value of such a type that is really used needs dynamic linkage.
    AstVariableVec fields;  // The base comes first. Static members are globals.
    uint32_t *first_leaves; // For each field, how many leaves come before it.
    uint32_t field_total;   // With the fields of its fields. Bounded, so that a walk ends soon.
    VEC(const AstType *) interfaces;
    VEC(const AstType *) classes; // Of an interface: all that implement it, in source order.
    uint8_t packing;              // The IrPacking of a buffer that holds it.
    uint32_t address_alignment;   // Of device addresses that point to it.
    void *front_end;              // The checker's own data.
};

// A cbuffer or tbuffer block.
struct AstBuffer {
    Atom name;
    SourceLoc loc;
    uint32_t index;        // In the unit's buffers.
    uint32_t first_global; // How many globals were declared before it.
    bool is_texture_buffer;
    bool is_shared; // These two matter only to an effect.
    bool is_single;
    AstVariableVec members; // Its uniforms, resources among them. They are also in the globals.
    const AstDecorations *decorations;
};

struct AstFunction {
    Atom name;
    SourceLoc loc;
    SourceRange range;   // Of its definition, or else of its first declaration.
    uint32_t index;      // In the unit's functions.
    uint32_t qualifiers; // AstQualifier bits, which apply to the result.
    const AstType *result;
    AstVariable **parameters; // Of a method that is not static, the first is `this`.
    uint32_t parameter_count;
    uint32_t variable_count; // Parameters and locals.
    bool has_this;
    AstFunctionVec implementations; // Of an interface's method that is called: one for each class.
    const AstExpr *returned_query;  // What its first `return` gives, if that is a ray query.
    SourceLoc end_loc;              // Of the closing brace.
    AstStmt *body;                  // NULL if never defined, or skipped as unreachable.
    const AstDecorations *decorations; // Attributes, and the result's semantic. Never NULL.
};

// Whether a call of it is an instruction of inline SPIR-V, or defines one of its types.
static inline bool ast_is_inline_spirv(const AstFunction *function)
{
    const AstAttribute *attributes = function->decorations->attributes;
    return attributes && (ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_INSTRUCTION) ||
                          ast_find_attribute(attributes, AST_ATTRIBUTE_VK_EXT_TYPE_DEF));
}

// Zeroed but for the arguments and the decorations.
AstVariable *ast_variable_new(AstUnit *unit, Atom name, SourceLoc loc, const AstType *type,
                              AstStorage storage);

void ast_report_undefined_member(const AstUnit *unit, const AstVariable *member, SourceLoc loc);

// Effects. Nothing in a shader depends on these.

typedef enum AstStateValueKind {
    AST_STATE_EXPRESSION, // `expr`; also <variable> and (expression).
    AST_STATE_NAME,       // `name`: a word that names no variable, such as Linear or NULL.
    AST_STATE_COMPILE,    // compile `name` call, or CompileShader(name, call); `expr` is the call.
    AST_STATE_CALL,       // `name`(`items`), such as ConstructGSWithSO.
    AST_STATE_LIST,       // {`items`}
    AST_STATE_BLOCK,      // sampler_state {`states`} or stateblock_state {`states`}
    AST_STATE_ASSEMBLY, // asm {`items`}: its tokens as names, without comments, and then the brace.
} AstStateValueKind;

typedef struct AstStateValue {
    struct AstStateValue *next;
    AstStateValueKind kind;
    SourceLoc loc;
    Atom name;
    AstExpr *expr; // A compiled call has arguments for the uniform parameters only.
    struct AstStateValue *items;
    AstStateBlock *states;
    AstFunction *patch_function; // Of a hull shader that an effect compiles.
} AstStateValue;

// `Name[index] = value;`, or `Name(values);` with a value of the kind AST_STATE_CALL.
typedef struct AstState {
    Atom name;
    SourceLoc loc;
    bool is_call;
    bool has_index;
    uint32_t index;
    AstStateValue *value;
} AstState;

struct AstStateBlock {
    AstStateBlock *next;
    SourceLoc loc;
    VEC(AstState) states; // A shader variable's initializer is one state without a name.
};

typedef struct AstPass {
    Atom name;
    SourceLoc loc;
    AstVariableVec annotations;
    AstStateBlock *states;
} AstPass;

typedef struct AstTechnique {
    Atom name;
    Atom group; // The fxgroup around it.
    SourceLoc loc;
    uint32_t version; // 9, 10 or 11
    AstVariableVec annotations;
    VEC(AstPass) passes;
} AstTechnique;

typedef struct AstEffectGroup {
    Atom name;
    SourceLoc loc;
    AstVariableVec annotations;
} AstEffectGroup;

// An effect's file may have techniques for other versions of Direct3D, which are left out.
static inline bool ast_technique_suits(const AstTechnique *technique, const Profile *profile)
{
    if (profile->model < MODEL(4, 0))
        return technique->version == 9;
    if (profile->model < MODEL(5, 0))
        return technique->version == 10 && !technique->group;
    return technique->version != 9;
}

#endif
