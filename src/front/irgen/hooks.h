// What IR generation leaves to a language whose inputs and outputs are globals, and that has
// builtins beyond the shared table. Its entry point takes and returns nothing.
#ifndef REFRACT_FRONT_IRGEN_HOOKS_H
#define REFRACT_FRONT_IRGEN_HOOKS_H

#include "front/irgen/generator.h"

typedef struct LanguageHooks {
    // Fills in the entry point: its modes, and the globals of AST_STORAGE_INTERFACE.
    void (*declare_interface)(Generator *gen);
    void (*interface_place)(Emitter *e, const AstVariable *variable, Place *place);
    // These run before and after the entry point's function.
    void (*start_outputs)(Emitter *e);
    void (*finish_outputs)(Emitter *e);
    // For AST_BUILTIN_OF_LANGUAGE. The arguments are as for builtin_emit.
    IrRef (*emit_builtin)(Emitter *e, const AstExpr *call, const IrRef *arguments);
} LanguageHooks;

#endif
