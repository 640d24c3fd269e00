// Finds the name that a misspelt one most likely meant.
#include "base/spelling.h"
#include "front/hlsl/parser.h"

static bool is_candidate(const Symbol *symbol, Wanted wanted)
{
    if (wanted == WANT_CALLABLE)
        return symbol && symbol->kind == SYMBOL_FUNCTIONS;
    return symbol && (symbol->kind >= SYMBOL_TYPE) == (wanted == WANT_TYPE);
}

static void offer_builtin_types(Suggestion *suggestion)
{
    static const char numeric[][12] = {
        "bool",   "int",    "int2",   "int3",     "int4",     "uint",   "uint2",
        "uint3",  "uint4",  "half",   "half2",    "half3",    "half4",  "float",
        "float2", "float3", "float4", "float3x3", "float4x4", "double", "void",
    };
    for (size_t i = 0; i < COUNT_OF(numeric); i++)
        suggestion_offer(suggestion, numeric[i]);
    for (uint32_t i = 0; ast_object_name_at(i); i++)
        suggestion_offer(suggestion, ast_object_name_at(i));
}

const char *hlsl_suggest_name(Parser *p, Scope *qualifier, Atom name, Wanted wanted)
{
    if (p->error_at)
        return "";
    Suggestion suggestion = {.typed = text_of(p, name)};
    for (Atom atom = 1; atom < p->name_capacity; atom++) {
        const Name *facts = p->names[atom];
        if (!facts || (!facts->local && !facts->global && !facts->is_member))
            continue;
        const Symbol *symbol =
            qualifier ? hlsl_lookup_in(p, qualifier, atom, wanted) : hlsl_lookup(p, atom, wanted);
        if (is_candidate(symbol, wanted))
            suggestion_offer(&suggestion, text_of(p, atom));
    }
    for (uint32_t i = 0; !qualifier && wanted == WANT_CALLABLE && builtin_function_name(i); i++)
        suggestion_offer(&suggestion, builtin_function_name(i));
    if (!qualifier && wanted != WANT_ANY)
        offer_builtin_types(&suggestion);
    return suggestion_hint(p->arena, &suggestion);
}

const char *hlsl_suggest_method(Parser *p, Atom name)
{
    Suggestion suggestion = {.typed = text_of(p, name)};
    for (uint32_t i = 0; builtin_method_name(i); i++)
        suggestion_offer(&suggestion, builtin_method_name(i));
    return suggestion_hint(p->arena, &suggestion);
}
