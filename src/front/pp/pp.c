// The preprocessor's entry points, and helpers that all its files use.
#include "front/pp/pp.h"

#include <string.h>

#include "front/pp/internal.h"

Preprocessor *pp_create(Env *env, TextVec definitions)
{
    Preprocessor *pp = ARENA_NEW(env->arena, Preprocessor);
    pp->env = env;
    pp->arena = env->arena;
    pp->rules = rules_of(env->language);
    pp->spelling.arena = env->arena;
    pp->cache = ARENA_NEW(env->arena, FileCache);
    pp->cache->arena = env->arena;
    VEC_PUSH(pp->arena, &pp->macros, NULL);
    VEC_PUSH(pp->arena, &pp->frames, (Frame){.is_floor = true});
    pp_predefine(pp, definitions);
    if (env->notes)
        VEC_PUSH(env->arena, &env->notes->preprocessors, pp);
    return pp;
}

void pp_use_file_cache(Preprocessor *pp, FileCache *cache)
{
    pp->cache = cache;
}

void pp_use_include_handler(Preprocessor *pp, IncludeHandler *handler, void *user, bool takes_paths)
{
    pp->include_handler = handler;
    pp->handler_takes_paths = takes_paths;
    pp->include_user = user;
}

static TokenList finish_list(Preprocessor *pp, TokenVec *tokens, SourceLoc end)
{
    if (pp->has_qualified_name)
        pp_split_qualified_names(pp, tokens);
    VEC_PUSH(pp->arena, tokens, (Token){.kind = TOKEN_END, .loc = end});
    return (TokenList){tokens->items, tokens->count - 1};
}

TokenList pp_run(Preprocessor *pp, const SourceFile *file)
{
    pp_enter_file(pp, file, LOC_NONE);
    // A message about the end of the file shows its last line, not the empty one after it.
    uint32_t end = file->size;
    while (end && (file->text[end - 1] == '\n' || file->text[end - 1] == '\r'))
        end--;
    SourceLoc end_loc = pp_open_file(pp)->start + end;

    TokenVec *tokens = ARENA_NEW(pp->arena, TokenVec);
    pp_expand_input(pp, tokens);
    return finish_list(pp, tokens, end_loc);
}

uint32_t pp_header_token_count(const Preprocessor *pp)
{
    return pp->header_tokens;
}

void pp_run_to_text(Preprocessor *pp, const SourceFile *file, Buffer *out)
{
    pp->is_writing_text = true;
    pp->recorder = NULL;
    pp_print(pp, pp_run(pp, file), out);
}

bool pp_expand_macro(Preprocessor *pp, const char *name, TokenList *tokens)
{
    Atom atom = atom_from_text(pp->env, name);
    const Macro *macro = pp_find_macro(pp, atom);
    if (!macro || macro->kind != MACRO_OBJECT)
        return false;
    Token use = {.kind = TOKEN_IDENTIFIER, .atom = atom, .loc = macro->loc};
    TokenVec expansion = {0};
    pp_expand_span(pp, (TokenSpan){&use, 1}, &expansion);
    *tokens = finish_list(pp, &expansion, use.loc);
    return true;
}

const char *pp_macro_string(Preprocessor *pp, const char *name, SourceLoc *loc)
{
    TokenList tokens;
    if (!pp_expand_macro(pp, name, &tokens)) {
        diag_error(pp->env, LOC_NONE, DIAG_MACRO, "the macro '%s' is not defined", name);
        return NULL;
    }
    *loc = tokens.items[0].loc;
    Buffer text = {.arena = pp->arena};
    if (pp->rules->has_c_macros && tokens.count > 0 && tokens.items[0].kind != TOKEN_STRING) {
        Token quoted = pp_stringify(pp, (TokenSpan){tokens.items, tokens.count}, '"', *loc);
        token_append_unquoted(pp->env, quoted, &text);
        return buffer_text(&text);
    }
    uint32_t count = 0;
    for (; tokens.items[count].kind == TOKEN_STRING; count++)
        token_append_unquoted(pp->env, tokens.items[count], &text);
    if (count && count == tokens.count)
        return buffer_text(&text);
    diag_error(pp->env, tokens.items[count].loc, DIAG_MACRO,
               "the macro '%s' must expand to a string", name);
    return NULL;
}

TokenVec *pp_take_buffer(Preprocessor *pp)
{
    const uint32_t first_capacity = 32;
    if (pp->spare_buffers.count)
        return VEC_POP(&pp->spare_buffers);
    TokenVec *buffer = ARENA_NEW(pp->arena, TokenVec);
    VEC_RESERVE(pp->arena, buffer, first_capacity);
    return buffer;
}

void pp_give_back_buffer(Preprocessor *pp, TokenVec *buffer)
{
    buffer->count = 0;
    VEC_PUSH(pp->arena, &pp->spare_buffers, buffer);
}

bool pp_is_word(const Preprocessor *pp, Token token, const char *word)
{
    return token.kind == TOKEN_IDENTIFIER && strcmp(atom_text(pp->env, token.atom), word) == 0;
}

void pp_report_mistake(Preprocessor *pp, SourceLoc loc, DiagId id, const char *message)
{
    if (pp->is_writing_text && pp->rules->prints_despite_mistakes)
        diag_warning(pp->env, loc, id, "%s", message);
    else
        diag_error(pp->env, loc, id, "%s", message);
}
