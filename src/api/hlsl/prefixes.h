// Lets compiles share the parse of the tokens with which they start, which are mostly headers.
//
// A checkpoint is an image of the parser's arena between two declarations. The parser sees only the
// numbers of its tokens for places, so a checkpoint depends on nothing but the settings and the
// tokens before it. Macros, files and their changes matter only through those tokens.
#ifndef REFRACT_API_HLSL_PREFIXES_H
#define REFRACT_API_HLSL_PREFIXES_H

#include "base/pool.h"
#include "front/ast/ast.h"
#include "front/pp/token.h"

typedef struct Branch Branch;
typedef struct Checkpoint Checkpoint;

// The compiles that use it must have their Env at one address, and one table of atoms.
typedef struct Prefixes {
    Arena arena; // The tree of all token lists that were seen, with the checkpoints.
    VEC(Branch *) branches;
    WordMap branch_numbers; // From a branch, a position and the token there to where that leads.
    Token *numbered;        // The parser's tokens, to which the images point.
    uint32_t capacity;
    const Checkpoint *numbered_for; // The array starts with its tokens. May be NULL.
    uint64_t spared_tokens;         // Tells the tests that they test something.

    PagePool parser_pool;
    Arena parser_arena;
} Prefixes;

typedef struct PrefixRequest {
    Atom settings; // Equal for compiles that parse alike, and not ATOM_NONE.
    TokenList tokens;
    // Where to make a checkpoint although no compile has asked for it yet. May be zero.
    uint32_t likely_prefix;
    bool may_grow;
} PrefixRequest;

void prefixes_init(Prefixes *prefixes, PagePool *pool);
void prefixes_finish(Prefixes *prefixes);

// Does what hlsl_parse does to a new unit. The unit lasts until the next call.
AstUnit *prefixes_parse(Env *env, Prefixes *prefixes, const PrefixRequest *request);

#endif
