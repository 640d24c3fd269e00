// Tokens do not keep their lengths, so the last one of a range is read again.
#include "front/pp/span.h"

#include "base/env.h"
#include "front/pp/lexer.h"

static SourceLoc outermost_use(const Env *env, SourceLoc loc)
{
    for (SourceExpansion expansion; source_expansion(env, loc, &expansion);)
        loc = expansion.use;
    return loc;
}

// Moves past the arguments of a macro, if some follow and are closed.
static void skip_arguments(Lexer *lexer)
{
    Lexer ahead = *lexer;
    uint32_t depth = 0;
    do {
        Token token;
        if (lexer_next(&ahead, &token)) {
            if (depth == 0 && token.kind != TOKEN_LEFT_PAREN)
                return;
            depth += (token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN);
        } else if (depth > 0 && ahead.cursor < ahead.end) {
            ahead.cursor++; // The end of a line.
        } else {
            return;
        }
    } while (depth > 0);
    *lexer = ahead;
}

static SourceLoc end_of_token(Env *env, const SourceFile *file, SourceLoc loc)
{
    Lexer lexer = lexer_start(env, file->text, file->size);
    const char *start = file->text + source_offset(env, loc);
    lexer.cursor = start;
    Token token;
    if (lexer_next(&lexer, &token) && source_is_in_expansion(loc))
        skip_arguments(&lexer);
    return outermost_use(env, loc) + (SourceLoc)(lexer.cursor - start);
}

SourceSpan pp_span(Env *env, SourceRange range)
{
    range = (SourceRange){source_unnumbered(env, range.first), source_unnumbered(env, range.last)};
    SourcePlace start = source_place(env, range.first);
    if (!start.file)
        return (SourceSpan){start, start};
    SourceLoc end = end_of_token(env, start.file, range.first);
    SourcePlace last = source_place(env, range.last);
    if (last.file == start.file && last.included_from == start.included_from)
        end = max_u32(end, end_of_token(env, last.file, range.last));
    return (SourceSpan){start, source_place(env, end)};
}
