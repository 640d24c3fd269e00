// What a unit keeps for tools such as an editor: the declarations that code generation has no use
// for, and on request what each name in the source stands for.
#ifndef REFRACT_FRONT_AST_NAMES_H
#define REFRACT_FRONT_AST_NAMES_H

#include "front/ast/decl.h"

typedef enum AstDefinitionKind {
    AST_DEFINES_TYPEDEF, // Also `using T = ...`.
    AST_DEFINES_STRUCT,  // Also a class or an interface.
    AST_DEFINES_ENUM,
    AST_DEFINES_ENUMERATOR,
    AST_DEFINES_NAMESPACE, // One for each time that it is opened.
    AST_DEFINES_TEMPLATE,  // Also a specialisation of a struct. Instances add no definitions.
    AST_DEFINES_BUFFER,    // A cbuffer or tbuffer, or a block of GLSL.
} AstDefinitionKind;

// A unit lists them in the order in which they end. Their ranges nest as their scopes do.
typedef struct AstDefinition {
    AstDefinitionKind kind;
    Atom name;     // ATOM_NONE if anonymous.
    SourceLoc loc; // Of the name.
    SourceRange range;
    const AstType *type; // NULL for a namespace, a template, a cbuffer or a tbuffer.
    int64_t value;       // Of an enumerator.
} AstDefinition;

// A use of a declared name. Builtins have none. In a template there is one for each instance.
typedef struct AstReference {
    SourceLoc use;
    SourceLoc declaration; // Of the name there. For a function, the latest before the use.
    // At most one of these is set. Otherwise it is a definition or a template's parameter.
    const AstVariable *variable;
    const AstFunction *function; // The overload that is called, or the first if the call is wrong.
} AstReference;

// One of several declarations of a function, of which the function itself keeps only one.
typedef struct AstRedeclaration {
    const AstFunction *function;
    SourceLoc loc;
    AstVariable **parameters;
    uint32_t parameter_count;
} AstRedeclaration;

void ast_add_definition(AstUnit *unit, AstDefinition definition);
// These do nothing unless the unit records references.
void ast_refer_to_definition(AstUnit *unit, SourceLoc use, SourceLoc declaration);
void ast_refer_to_variable(AstUnit *unit, SourceLoc use, const AstVariable *variable);
void ast_refer_to_function(AstUnit *unit, SourceLoc use, const AstFunction *function);

// Keeps both declarations of a function, before the later one takes the place of the earlier.
void ast_note_redeclaration(AstUnit *unit, const AstFunction *earlier, const AstFunction *later);

// Each gives the first whose name is the token at `loc`, or NULL.
const AstDefinition *ast_find_definition(const AstUnit *unit, SourceLoc loc);
const AstReference *ast_find_reference(const AstUnit *unit, SourceLoc loc);

#endif
