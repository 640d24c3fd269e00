// Goes on after a syntax error.
//
// The error moves the cursor to the end of the input and mutes all messages, so every rule that is
// under way finishes at once. The statement or declaration around them then skips to its own end.
#include <string.h>

#include "base/source.h"
#include "front/ast/notes.h"
#include "front/glsl/parser.h"

void glsl_give_up(Parser *p)
{
    if (p->is_lost)
        return;
    notes_watch_syntax_error(p->env, p, NULL);
    p->is_lost = true;
    p->lost_at = p->position;
    p->position = p->end;
    p->mute_state = diag_mute(p->env);
}

static void report_unexpected(Parser *p, const char *what)
{
    Token token = peek(p);
    const char *text = token_text(p->env, token);
    Keyword keyword = glsl_keyword(p, token);
    bool is_name = keyword == KEYWORD_NONE && token.kind == TOKEN_IDENTIFIER;
    if (strcmp(text, "subroutine") == 0 || strcmp(text, "atomic_uint") == 0)
        diag_error(p->env, token.loc, DIAG_UNSUPPORTED, "'%s' is not supported", text);
    else if (keyword == KEYWORD_RESERVED)
        diag_error(p->env, token.loc, DIAG_SYNTAX, "'%s' is a reserved word", text);
    else if (is_name && !has_feature(p, p->names[token.atom].feature))
        glsl_need(p, p->names[token.atom].feature, token.loc, text);
    else
        diag_error(p->env, token.loc, DIAG_SYNTAX, "expected %s, not '%s'", what, text);
}

void glsl_expected(Parser *p, const char *what)
{
    report_unexpected(p, what);
    glsl_give_up(p);
}

// The semicolon is the mark most often forgotten, and then the next line is sound.
static bool starts_statement(const Parser *p)
{
    if (at(p, TOKEN_RIGHT_BRACE))
        return true;
    return at(p, TOKEN_IDENTIFIER) && source_place(p->env, peek(p).loc).line !=
                                          source_place(p->env, p->tokens[p->position - 1].loc).line;
}

Token glsl_expect(Parser *p, TokenKind kind)
{
    if (at(p, kind))
        return advance(p);
    const char *what = arena_format(p->arena, "'%s'", token_kind_text(kind));
    if (kind == TOKEN_SEMICOLON && starts_statement(p))
        report_unexpected(p, what);
    else
        glsl_expected(p, what);
    return (Token){.kind = kind, .loc = peek(p).loc};
}

static bool is_keyword(Parser *p, uint32_t position, Keyword keyword)
{
    return glsl_keyword(p, p->tokens[position]) == keyword;
}

// The position after the construct that begins at `start`, and holds the error.
static uint32_t find_end(Parser *p, uint32_t start)
{
    uint32_t braces = 0;
    uint32_t parentheses = 0;
    bool has_body = false; // Otherwise its braces are those of a list, a struct or a block.
    for (uint32_t next = start; next < p->end; next++) {
        TokenKind kind = p->tokens[next].kind;
        if (kind == TOKEN_LEFT_BRACE && braces == 0)
            has_body = next == start || p->tokens[next - 1].kind == TOKEN_RIGHT_PAREN ||
                       is_keyword(p, next - 1, KEYWORD_ELSE);
        if (kind == TOKEN_RIGHT_BRACE && braces == 0)
            return next;
        braces += (kind == TOKEN_LEFT_BRACE) - (kind == TOKEN_RIGHT_BRACE);
        parentheses += (kind == TOKEN_LEFT_PAREN) - (kind == TOKEN_RIGHT_PAREN && parentheses);
        bool is_in_header = parentheses && is_keyword(p, start, KEYWORD_FOR);
        bool ends = kind == TOKEN_SEMICOLON ? !is_in_header : kind == TOKEN_RIGHT_BRACE && has_body;
        if (ends && braces == 0 && next >= p->lost_at && !is_keyword(p, next + 1, KEYWORD_ELSE))
            return next + 1;
    }
    return p->end;
}

void glsl_recover(Parser *p, uint32_t start)
{
    uint32_t end = p->lost_at < p->end ? find_end(p, start) : p->end;
    // What lies around it would only miss its own end too.
    if (end == p->end && p->depth > 0) {
        p->lost_at = p->end;
        return;
    }
    for (uint32_t i = start; i < end; i++) {
        if (p->tokens[i].kind == TOKEN_IDENTIFIER)
            p->names[p->tokens[i].atom].is_excused = true;
    }
    // A brace that closes nothing is skipped, and any other is left to its block.
    p->position = end == start && p->depth == 0 ? start + 1 : end;
    p->is_lost = false;
    diag_unmute(p->env, p->mute_state);
}
