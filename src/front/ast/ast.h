// The typed syntax tree that every source language produces, and from which IR is generated.
#ifndef REFRACT_FRONT_AST_AST_H
#define REFRACT_FRONT_AST_AST_H

#include "front/ast/conversion.h"
#include "front/ast/names.h"
#include "front/ast/rules.h"
#include "front/ast/stmt.h"
#include "ir/library.h"

// No function that an entry point reaches is recursive, and only in a library may one lack a body.
typedef struct AstEntryPoint {
    AstFunction *function;
    Stage stage;
    AstFunction *patch_constant_function; // Of a hull shader.
    Atom name;   // That a library gives it, or ATOM_NONE for that of the function.
    Atom symbol; // For a target that links libraries.
} AstEntryPoint;

typedef VEC(AstEntryPoint) AstEntryPoints;

// One translation unit. Everything in it lives in the environment's arena.
//
// The caller makes it and a front end fills it, so that it is there whatever ends the parse. After
// errors it holds all that could be read, with poison for the rest, and gives no code.
struct AstUnit {
    Env *env;
    Arena *arena;
    const Rules *rules;
    AstVariableVec globals; // Uniform, static and groupshared variables, in source order.
    VEC(AstBuffer *) buffers;
    AstFunctionVec functions; // Methods and instances of templates too.
    VEC(AstTechnique) techniques;
    VEC(AstEffectGroup) effect_groups;
    VEC(AstDefinition) definitions;
    IrSubobjects subobjects;
    bool is_sound;       // It has been parsed to the end without an error.
    bool has_read_stage; // The parse might have gone otherwise for a profile of another stage.

    bool records_references; // For the caller to set before the parse.
    VEC(AstReference) references;
    VEC(AstRedeclaration) redeclarations;

    // What was chosen last. Each choice replaces the one before.
    Profile profile;
    AstEntryPoints entry_points; // One; in a library, all with a `shader` attribute.
    AstEntryPoints exports;      // The other functions that a library shows.
    bool calls_external_functions;
    Map link_names; // See ast_link_name.

    void *front_end;                   // What the hooks and a choice of entry points need to know.
    const struct LanguageHooks *hooks; // See front/irgen/hooks.h. NULL for HLSL.
    void *constant_evaluator;          // For front/irgen/constant.h to keep its state in.
    AstTypeTable types;
};

AstUnit *ast_unit_new(Env *env);

// What other libraries call a function, a global, a struct or a matrix type. ATOM_NONE if they do
// not know it, or if the target links none.
static inline Atom ast_link_name(const AstUnit *unit, const void *subject)
{
    return map_get(&unit->link_names, (uintptr_t)subject);
}

static inline size_t ast_expr_size(AstExprKind kind)
{
    switch (kind) {
    case EXPR_ERROR:
    case EXPR_LITERAL:
    case EXPR_STRING:
    case EXPR_VARIABLE:
    case EXPR_CONTENTS:
    case EXPR_HEAP_ENTRY:
    case EXPR_CONVERT:
    case EXPR_UNARY:
    case EXPR_OUT_ARGUMENT:
        return offsetof(AstExpr, integer) + sizeof(uint64_t);
    case EXPR_SUBSCRIPT:
    case EXPR_SELECT:
    case EXPR_CONDITIONAL:
    case EXPR_CALL:
    case EXPR_BUILTIN:
        return sizeof(AstExpr);
    case EXPR_CONSTRUCT:
    case EXPR_FLATTEN:
        return offsetof(AstExpr, list.function);
    case EXPR_SWIZZLE:
        return offsetof(AstExpr, swizzle.components) + AST_MAX_DIMENSION;
    default:
        return offsetof(AstExpr, left) + 2 * sizeof(AstExpr *);
    }
}

// The fields of the kind are left for the caller to fill.
static inline AstExpr *ast_expr_new(AstUnit *unit, AstExprKind kind, SourceLoc loc,
                                    const AstType *type)
{
    AstExpr *expr = arena_alloc(unit->arena, ast_expr_size(kind));
    expr->kind = (uint8_t)kind;
    expr->op = 0;
    expr->flags = 0;
    expr->loc = loc;
    expr->range = (SourceRange){loc, loc};
    expr->type = type;
    return expr;
}

#endif
