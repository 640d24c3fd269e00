// The names of HLSL's object types, for parsing them and for printing them.
#ifndef REFRACT_FRONT_AST_OBJECT_NAMES_H
#define REFRACT_FRONT_AST_OBJECT_NAMES_H

#include "front/ast/type.h"

typedef struct AstObjectName {
    const char *name;
    AstObject object;
    uint8_t effect_object; // AstEffectObject
} AstObjectName;

// NULL if no object type is spelled so.
const AstObjectName *ast_find_object_name(const char *name);

// The name of an object type, without its template arguments.
const char *ast_object_name(const AstType *type);

// The names in turn, then NULL.
const char *ast_object_name_at(uint32_t index);

#endif
