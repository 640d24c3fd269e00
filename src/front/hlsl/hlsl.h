// The HLSL front end: parses and checks tokens, in the dialect that the options choose.
#ifndef REFRACT_FRONT_HLSL_HLSL_H
#define REFRACT_FRONT_HLSL_HLSL_H

#include "front/ast/ast.h"
#include "front/pp/token.h"

// Fills a new unit, and chooses no entry point. Of the options' profile it reads the model, and
// whether it is an effect's.
void hlsl_parse(AstUnit *unit, TokenList tokens);

// The same in steps, between which all of the parser's state is in the unit's arena. A copy of that
// can go on with other tokens and for another stage, unless `has_read_stage` is set. The tokens
// must then lie at the same address, and be the same up to HLSL_LOOKAHEAD past those that were
// parsed. Their locations are their numbers, and the list may be changed in place.
enum {
    HLSL_LOOKAHEAD = 3
};

void hlsl_begin_parse(AstUnit *unit);
// Returns whether it has left them as they were. It is known to leave the first `plain_count`.
bool hlsl_give_tokens(AstUnit *unit, Token *tokens, uint32_t count, uint32_t plain_count);
// Parses whole declarations up to the token `stop` or beyond, and returns the next token.
SourceLoc hlsl_parse_until(AstUnit *unit, SourceLoc stop);
void hlsl_finish_parse(AstUnit *unit);

// Chooses the function `name` for a stage, or all that a library or an effect has, and checks what
// they reach. Without a name it is `main`, or else the only function that looks like an entry
// point. The profile's model must be the one that the unit was parsed for. Returns false after an
// error, and for a unit that is not sound.
bool hlsl_choose_entry_points(AstUnit *unit, const Profile *profile, const char *name);

#endif
