// Moves over the tokens: expecting, skipping, replaying, and recovering from syntax errors.
#include "front/hlsl/parser.h"

#include <string.h>

#include "front/ast/notes.h"

static uint32_t count_before_pragma(TokenList tokens, uint32_t plain_count)
{
    uint32_t count = plain_count;
    while (count < tokens.count && tokens.items[count].kind != TOKEN_PACK_MATRIX)
        count++;
    return count;
}

// A pragma may stand anywhere, so the parser is given tokens without them, and their positions.
// Returns how many tokens are left.
static uint32_t lift_pragmas(Parser *p, Token *tokens, uint32_t count, uint32_t plain_count)
{
    uint32_t kept = count_before_pragma((TokenList){tokens, count}, plain_count);
    for (uint32_t i = kept; i <= count; i++) {
        Token token = tokens[i];
        if (token.kind != TOKEN_PACK_MATRIX) {
            tokens[kept++] = token;
            continue;
        }
        bool is_row_major = strcmp(text_of(p, token.atom), "row_major") == 0;
        MajornessPragma pragma = {kept,
                                  is_row_major ? QUALIFIER_ROW_MAJOR : QUALIFIER_COLUMN_MAJOR};
        VEC_PUSH(p->arena, &p->pragmas, pragma);
    }
    return kept - 1;
}

void hlsl_start(Parser *p, TokenList tokens)
{
    if (count_before_pragma(tokens, 0) < tokens.count) {
        Token *copy = arena_copy(p->arena, tokens.items, (tokens.count + 1) * sizeof(Token));
        tokens = (TokenList){copy, lift_pragmas(p, copy, tokens.count, 0)};
    }
    p->first = tokens.items;
    p->at = tokens.items;
    p->end = tokens.items + tokens.count;
}

void hlsl_replace_tokens(Parser *p, Token *tokens, uint32_t count, uint32_t plain_count)
{
    p->pragmas.count = 0;
    p->at = tokens + (p->at - p->first);
    p->first = tokens;
    p->end = tokens + lift_pragmas(p, tokens, count, plain_count);
}

uint32_t hlsl_pragma_majorness(const Parser *p)
{
    uint32_t position = (uint32_t)(p->at - p->first);
    uint32_t low = 0;
    uint32_t high = p->pragmas.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (p->pragmas.items[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? p->pragmas.items[low - 1].qualifier : 0;
}

void hlsl_abandon(Parser *p)
{
    if (!p->error_at) {
        notes_watch_syntax_error(p->env, p, NULL);
        p->error_at = p->at;
        p->error_mute = diag_mute(p->env);
    }
    p->at = p->end;
}

static SourceLoc error_loc(const Parser *p)
{
    return p->at->loc == LOC_NONE && p->at > p->first ? p->at[-1].loc : p->at->loc;
}

void hlsl_syntax_error(Parser *p, const char *expected)
{
    if (at(p, TOKEN_END))
        diag_error(p->env, error_loc(p), DIAG_SYNTAX, "expected %s, but the file ends", expected);
    else if (at(p, TOKEN_OTHER))
        diag_error(p->env, p->at->loc, DIAG_SYNTAX, "stray character or unclosed quote");
    else
        diag_error(p->env, p->at->loc, DIAG_SYNTAX, "expected %s before '%s'", expected,
                   token_text(p->env, *p->at));
    hlsl_abandon(p);
}

static bool starts_line(Parser *p)
{
    return p->at > p->first && !at(p, TOKEN_END) &&
           source_place(p->env, p->at->loc).line != source_place(p->env, p->at[-1].loc).line;
}

void hlsl_expect_failed(Parser *p, TokenKind kind)
{
    if (p->error_at)
        return;
    // A semicolon that is missing at the end of a line is best taken as read.
    if (kind == TOKEN_SEMICOLON && starts_line(p)) {
        diag_error(p->env, p->at[-1].loc, DIAG_SYNTAX, "expected ';' after '%s'",
                   token_text(p->env, p->at[-1]));
        return;
    }
    hlsl_syntax_error(p, arena_format(p->arena, "'%s'", token_kind_text(kind)));
}

Atom hlsl_expect_identifier(Parser *p)
{
    if (at(p, TOKEN_IDENTIFIER))
        return (p->at++)->atom;
    hlsl_syntax_error(p, "a name");
    return ATOM_NONE;
}

bool hlsl_accept_closing_angle(Parser *p)
{
    if (!at(p, TOKEN_SHIFT_RIGHT))
        return accept(p, TOKEN_GREATER);
    if (p->half_taken == p->at) {
        p->half_taken = NULL;
        p->at++;
    } else {
        p->half_taken = p->at;
    }
    return true;
}

static void stop_abandoning(Parser *p)
{
    diag_unmute(p->env, p->error_mute);
    p->error_at = NULL;
    p->half_taken = NULL;
    p->lookahead_start = NULL;
}

void hlsl_recover(Parser *p, const Token *start)
{
    if (!p->error_at || p->error_at == p->end)
        return;
    const Token *error_at = p->error_at;
    stop_abandoning(p);

    uint32_t braces = 0;
    bool in_for_head = keyword_of(p, start) == KEYWORD_FOR;
    for (p->at = start; !at(p, TOKEN_END); p->at++) {
        bool is_past_error = p->at >= error_at;
        if (at(p, TOKEN_LEFT_BRACE)) {
            braces++;
        } else if (at(p, TOKEN_RIGHT_BRACE) && braces == 0) {
            if (is_past_error && p->at != start)
                return;
        } else if (at(p, TOKEN_RIGHT_BRACE)) {
            if (--braces == 0 && is_past_error)
                break;
        } else if (at(p, TOKEN_SEMICOLON) && braces == 0 && is_past_error && !in_for_head) {
            break;
        }
    }
    if (at(p, TOKEN_END))
        hlsl_abandon(p);
    else
        p->at++;
}

// NULL if the bracket is never closed.
static const Token *closing_bracket(const Token *open)
{
    TokenKind opener = open->kind;
    TokenKind closer = opener == TOKEN_LEFT_PAREN     ? TOKEN_RIGHT_PAREN
                       : opener == TOKEN_LEFT_BRACKET ? TOKEN_RIGHT_BRACKET
                                                      : TOKEN_RIGHT_BRACE;
    uint32_t depth = 0;
    for (const Token *token = open; token->kind != TOKEN_END; token++) {
        if (token->kind == opener)
            depth++;
        else if (token->kind == closer && --depth == 0)
            return token;
    }
    return NULL;
}

const Token *hlsl_after_brackets(const Token *open)
{
    const Token *close = closing_bracket(open);
    if (close)
        return close + 1;
    while (open->kind != TOKEN_END)
        open++;
    return open;
}

void hlsl_skip_brackets(Parser *p)
{
    const Token *close = closing_bracket(p->at);
    if (close) {
        p->at = close + 1;
        return;
    }
    diag_error(p->env, p->at->loc, DIAG_SYNTAX, "this '%s' is never closed",
               token_text(p->env, *p->at));
    p->at = p->end;
    hlsl_abandon(p);
}

_Noreturn void hlsl_too_deep(Parser *p)
{
    diag_limit(p->env, error_loc(p), "the code is nested more than %u deep",
               p->options->limits.nesting_depth);
}

Replay hlsl_begin_replay(Parser *p, const Token *tokens, Scope *scope)
{
    Replay replay = {p->at,         p->half_taken,    p->error_at,
                     p->error_mute, p->effect_values, p->context};
    p->at = tokens;
    p->half_taken = NULL;
    p->error_at = NULL;
    p->effect_values = NULL;
    p->context = (Context){
        .scope = scope,
        .visible_locals = p->locals.count,
        .inner_locals = p->locals.count,
        .block_start = p->locals.count,
        .last_visible = UINT32_MAX,
    };
    return replay;
}

void hlsl_end_replay(Parser *p, const Replay *replay)
{
    if (p->error_at)
        stop_abandoning(p);
    p->at = replay->at;
    p->half_taken = replay->half_taken;
    p->error_at = replay->error_at;
    p->error_mute = replay->error_mute;
    p->effect_values = replay->effect_values;
    p->context = replay->context;
    p->lookahead_start = NULL;
}

void hlsl_require_version(Parser *p, SourceLoc loc, uint32_t version, const char *feature)
{
    if (p->version < version)
        diag_error(p->env, loc, DIAG_UNSUPPORTED, "%s need HLSL %u; use -HV %u", feature, version,
                   version);
}
