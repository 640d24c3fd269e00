// What the protocol calls each kind of entity.
#ifndef REFRACT_LSP_KINDS_H
#define REFRACT_LSP_KINDS_H

#include "refract_query.h"

// TokenType numbers them.
#define TOKEN_TYPE_NAMES                                                                           \
    "'variable','parameter','property','function','method','type','struct','class','enum',"        \
    "'enumMember','namespace','macro','keyword','decorator','comment'"
#define TOKEN_MODIFIER_NAMES "'declaration','readonly','defaultLibrary'"

typedef enum TokenType {
    AS_VARIABLE,
    AS_PARAMETER,
    AS_PROPERTY,
    AS_FUNCTION,
    AS_METHOD,
    AS_TYPE,
    AS_STRUCT,
    AS_CLASS,
    AS_ENUM,
    AS_ENUM_MEMBER,
    AS_NAMESPACE,
    AS_MACRO,
    AS_KEYWORD,
    AS_DECORATOR,
    AS_COMMENT,
    AS_NOTHING,
} TokenType;

enum {
    IS_DECLARATION = 1 << 0,
    IS_READ_ONLY = 1 << 1,
    IS_OF_LIBRARY = 1 << 2,
};

enum {
    FILE_ITEM = 17,
    FOLDER_ITEM = 19
};

typedef struct ProtocolKind {
    TokenType token;
    int symbol; // The protocol's SymbolKind, or zero if it is in no outline.
    int item;   // Its CompletionItemKind.
} ProtocolKind;

static inline ProtocolKind lsp_kind_of(const refract_entity *entity)
{
    static const ProtocolKind kinds[] = {
        [REFRACT_ENTITY_VARIABLE] = {AS_VARIABLE, 13, 6},
        [REFRACT_ENTITY_PARAMETER] = {AS_PARAMETER, 0, 6},
        [REFRACT_ENTITY_UNIFORM] = {AS_VARIABLE, 13, 6},
        [REFRACT_ENTITY_FIELD] = {AS_PROPERTY, 8, 5},
        [REFRACT_ENTITY_FUNCTION] = {AS_FUNCTION, 12, 3},
        [REFRACT_ENTITY_METHOD] = {AS_METHOD, 6, 2},
        [REFRACT_ENTITY_TYPE] = {AS_TYPE, 5, 7},
        [REFRACT_ENTITY_STRUCT] = {AS_STRUCT, 23, 22},
        [REFRACT_ENTITY_CLASS] = {AS_CLASS, 5, 7},
        [REFRACT_ENTITY_ENUM] = {AS_ENUM, 10, 13},
        [REFRACT_ENTITY_ENUMERATOR] = {AS_ENUM_MEMBER, 22, 20},
        [REFRACT_ENTITY_NAMESPACE] = {AS_NAMESPACE, 3, 9},
        [REFRACT_ENTITY_BUFFER] = {AS_STRUCT, 23, 22},
        [REFRACT_ENTITY_TECHNIQUE] = {AS_NAMESPACE, 19, 9},
        [REFRACT_ENTITY_MACRO] = {AS_MACRO, 14, 21},
        [REFRACT_ENTITY_FILE] = {AS_NOTHING, 0, FILE_ITEM},
        [REFRACT_ENTITY_KEYWORD] = {AS_KEYWORD, 0, 14},
        [REFRACT_ENTITY_SWIZZLE] = {AS_PROPERTY, 0, 10},
        [REFRACT_ENTITY_SEMANTIC] = {AS_DECORATOR, 0, 12},
        [REFRACT_ENTITY_ATTRIBUTE] = {AS_DECORATOR, 0, 14},
    };
    return kinds[entity->kind];
}

#endif
