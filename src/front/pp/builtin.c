// The macros whose values the preprocessor computes, such as __LINE__, and its operators.
#include "front/pp/internal.h"

static bool read_defined(Preprocessor *pp, Token keyword)
{
    bool has_parentheses = pp_accept_token(pp, TOKEN_LEFT_PAREN);
    Token name = pp_read_token(pp);
    if (!token_is_name(name))
        pp_report_mistake(pp, keyword.loc, DIAG_DIRECTIVE, "expected a macro name after 'defined'");
    else if (has_parentheses && !pp_accept_token(pp, TOKEN_RIGHT_PAREN))
        pp_report_mistake(pp, name.loc, DIAG_DIRECTIVE, "expected ')' after the macro name");
    return token_is_name(name) && pp_is_defined(pp, name.atom, name.loc);
}

// Reads what stands between the parentheses after `keyword`, and expands it.
static TokenVec *read_operand(Preprocessor *pp, Token keyword)
{
    TokenVec *raw = pp_take_buffer(pp);
    uint32_t depth = pp_accept_token(pp, TOKEN_LEFT_PAREN);
    for (Token token; depth && (token = pp_read_token(pp)).kind != TOKEN_END;) {
        depth += token.kind == TOKEN_LEFT_PAREN;
        depth -= token.kind == TOKEN_RIGHT_PAREN;
        if (depth)
            VEC_PUSH(pp->arena, raw, token);
    }
    if (depth)
        diag_error(pp->env, keyword.loc, DIAG_DIRECTIVE, "the operand has no closing ')'");
    pp_count_work(pp, raw->count, keyword.loc);
    TokenVec *operand = pp_take_buffer(pp);
    pp_expand_span(pp, span_of(raw), operand);
    pp_give_back_buffer(pp, raw);
    return operand;
}

static bool read_has(Preprocessor *pp, MacroKind kind, Token keyword)
{
    TokenVec *operand = read_operand(pp, keyword);
    bool is_found = kind == MACRO_HAS_INCLUDE && pp_has_include(pp, span_of(operand), keyword.loc);
    pp_give_back_buffer(pp, operand);
    return is_found;
}

static void obey_pragma_operator(Preprocessor *pp, Token keyword, TokenVec *out)
{
    TokenVec *tokens = read_operand(pp, keyword);
    if (tokens->count == 1 && tokens->items[0].kind == TOKEN_STRING) {
        pp->spelling.size = 0;
        pp_append_path_text(pp, VEC_POP(tokens), &pp->spelling);
        pp_lex_spelling(pp, keyword.loc, tokens);
        pp_obey_pragma(pp, span_of(tokens), keyword.loc, out);
    } else {
        diag_error(pp->env, keyword.loc, DIAG_DIRECTIVE, "_Pragma takes a string in parentheses");
    }
    pp_give_back_buffer(pp, tokens);
}

static Token make_file_name(Preprocessor *pp, SourceLoc loc)
{
    SourcePlace place = source_place(pp->env, loc);
    if (pp->glsl_version)
        return pp_make_number(pp, place.file_index, loc);
    return pp_make_string(pp, place.file_name ? place.file_name : "", loc);
}

// A macro's body stands in the line where the macro's use ends. In C so does an argument that was
// put into it unexpanded.
static uint32_t line_of(Preprocessor *pp, SourceLoc loc)
{
    bool is_in_body =
        source_is_in_expansion(loc) || (pp->rules->has_c_macros && VEC_LAST(&pp->frames).macro);
    return source_place(pp->env, is_in_body ? pp->expansion_end : loc).line;
}

static uint32_t compute_number(Preprocessor *pp, MacroKind kind, Token name)
{
    switch (kind) {
    case MACRO_LINE:
        return line_of(pp, name.loc);
    case MACRO_INCLUDE_LEVEL:
        return pp->files.count ? pp->files.count - 1 : 0;
    case MACRO_COUNTER:
        return pp->counter++;
    case MACRO_DEFINED:
        return read_defined(pp, name);
    default:
        return read_has(pp, kind, name);
    }
}

bool pp_expand_builtin(Preprocessor *pp, MacroKind kind, Token name, TokenVec *out)
{
    // In an argument, `defined` is a name like any other until the body is scanned.
    if ((kind == MACRO_DEFINED && (!pp->condition_depth || pp->depth != pp->condition_depth)) ||
        (kind == MACRO_HAS_INCLUDE && !pp->condition_depth))
        return false;
    if (kind != MACRO_DEFINED && kind != MACRO_HAS_FEATURE)
        pp_drop_recording(pp);
    if (kind == MACRO_PRAGMA) {
        obey_pragma_operator(pp, name, out);
        return true;
    }
    Token value;
    if (kind == MACRO_FILE)
        value = make_file_name(pp, name.loc);
    else if (kind == MACRO_BASE_FILE)
        value = pp_make_string(pp, source_file(pp->env, 0)->name, name.loc);
    else
        value = pp_make_number(pp, compute_number(pp, kind, name), name.loc);
    value.flags = (name.flags & TOKEN_SPACE_BEFORE) | TOKEN_NO_EXPAND;
    VEC_PUSH(pp->arena, out, value);
    return true;
}
