// The typed syntax tree that every source language produces, and from which IR is generated.
#ifndef REFRACT_FRONT_AST_AST_H
#define REFRACT_FRONT_AST_AST_H

#include "front/ast/conversion.h"
#include "front/ast/stmt.h"

// No function that an entry point reaches is recursive or lacks a body.
typedef struct AstEntryPoint {
    AstFunction *function;
    Stage stage;
    AstFunction *patch_constant_function; // Of a hull shader.
} AstEntryPoint;

// One translation unit. Everything in it lives in the environment's arena.
struct AstUnit {
    Env *env;
    AstVariableVec globals; // Uniform, static and groupshared variables, in source order.
    VEC(AstBuffer *) buffers;
    AstFunctionVec functions;        // Methods and instances of templates too.
    VEC(AstEntryPoint) entry_points; // One; in a library, all with a `shader` attribute.
    AstFunctionVec exports;          // A library's `export` functions.
    VEC(AstTechnique) techniques;
    void *constant_evaluator; // For front/irgen/constant.h to keep its state in.
    AstTypeTable types;
};

AstUnit *ast_unit_new(Env *env);

#endif
