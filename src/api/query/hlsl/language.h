// What SDSL's queries take over from HLSL's.
#ifndef REFRACT_API_QUERY_HLSL_LANGUAGE_H
#define REFRACT_API_QUERY_HLSL_LANGUAGE_H

#include "api/query/query.h"
#include "front/hlsl/parser.h"

// language.c

// Offers what can stand at the token `mark`, in the scopes that are open.
void query_hlsl_offer_at(Query *q, Parser *p, const Token *mark);
void query_hlsl_offer_symbol(Query *q, Parser *p, const Symbol *symbol, Rank rank);

// builtins.c

// The intrinsics whose names start with `prefix`, without that. With an object, its methods.
void query_hlsl_offer_builtins(Query *q, const char *prefix, const AstExpr *object);
void query_hlsl_describe_builtin(Query *q, const Entity *entity, Description *out);

#endif
