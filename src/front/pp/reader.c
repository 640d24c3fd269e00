// The stack of open files, which feeds the bottom frame with runs of tokens.
#include "base/hash.h"
#include "front/pp/internal.h"

enum {
    // Includes that multiply can keep a compile busy without making a single token.
    BYTES_PER_TOKEN_ALLOWED = 32,
    BYTES_PER_INCLUDE = 256,
};

Atom pp_file_identity(Preprocessor *pp, const SourceFile *file)
{
    if (file->identity)
        return file->identity;
    // A host may give two files one name, such as the "common.h" of two folders.
    Atom identity = map_get(&pp->identities, (uintptr_t)file);
    if (!identity) {
        uint64_t key[] = {atom_from_text(pp->env, file->name), file->size, 0};
        for (uint32_t at = 0; at < file->size; at += sizeof(uint64_t)) {
            uint64_t word;
            memcpy(&word, file->text + at, sizeof word);
            key[2] = hash_add(key[2], word);
        }
        identity = atom_intern(pp->env, (const char *)key, sizeof key);
        map_put(pp->arena, &pp->identities, (uintptr_t)file, identity);
    }
    return identity;
}

void pp_enter_file(Preprocessor *pp, const SourceFile *file, SourceLoc included_from)
{
    Env *env = pp->env;
    const Limits *limits = &env->options->limits;
    if (pp->files.count > limits->include_depth)
        diag_limit(env, included_from, "includes are nested more than %u deep",
                   limits->include_depth);
    pp->bytes_read += file->size + BYTES_PER_INCLUDE;
    if (pp->bytes_read > (uint64_t)limits->tokens * BYTES_PER_TOKEN_ALLOWED)
        diag_limit(env, included_from, "the included text is too long for the limit of %u tokens",
                   limits->tokens);

    source_add_file(env, file);
    const char *text = env->language->kind == LANGUAGE_ASSEMBLY
                           ? lexer_blank_semicolon_comments(env, file->text, file->size)
                           : file->text;
    OpenFile open = {
        .file = file,
        .lexer = lexer_start(env, text, file->size),
        .start = source_begin_reading(env, file, included_from),
        .first_conditional = pp->conditionals.count,
    };
    VEC_PUSH(pp->arena, &pp->files, open);
    source_set_warning_rules(env, open.start, pp->warning_rules);
}

static void leave_file(Preprocessor *pp)
{
    const OpenFile *open = &VEC_POP(&pp->files);
    pp->has_qualified_name |= open->lexer.has_qualified_name;
    if (open->lexer.open_comment) {
        SourceLoc loc = open->start + (SourceLoc)(open->lexer.open_comment - open->lexer.text);
        pp_report_mistake(pp, loc, DIAG_UNTERMINATED, "unterminated comment");
    }
    while (pp->conditionals.count > open->first_conditional) {
        SourceLoc loc = VEC_POP(&pp->conditionals).loc;
        pp_report_mistake(pp, loc, DIAG_UNTERMINATED, "unterminated #if: there is no #endif");
    }
    if (open->guard && open->top_level_items == 1) {
        Atom identity = pp_file_identity(pp, open->file);
        if (!map_get(&pp->guards, identity))
            map_put(pp->arena, &pp->guards, identity, open->guard);
    }
    if (pp->files.count == 1)
        pp->header_tokens = pp->output->count;
    if (pp->files.count)
        source_set_warning_rules(pp->env, pp_cursor_loc(pp_open_file(pp)), pp->warning_rules);
}

static bool refill(Preprocessor *pp, bool stays_in_text)
{
    while (pp->files.count) {
        OpenFile *open = pp_open_file(pp);
        if (stays_in_text && open->stop != LEXER_AT_LINE_START)
            return false;
        if (pp->recorder && pp_replay_segment(pp, open))
            continue;
        bool is_top_level = pp->conditionals.count == open->first_conditional;
        TokenSpan tokens = {0};
        SourceLoc shift = 0;
        if (open->stop == LEXER_AT_END) {
            leave_file(pp);
        } else if (open->stop == LEXER_AT_DIRECTIVE) {
            open->top_level_items += is_top_level;
            open->stop = LEXER_AT_LINE_START;
            pp->run.count = 0;
            pp_obey_directive(pp, &pp->run);
            tokens = span_of(&pp->run);
        } else {
            open->stop = lexer_read_run(&open->lexer, &pp->run);
            tokens = span_of(&pp->run);
            shift = open->start;
            open->top_level_items += is_top_level && tokens.count;
        }
        if (tokens.count) {
            Frame *frame = &pp->frames.items[0];
            frame->next = tokens.items;
            frame->end = tokens.items + tokens.count;
            frame->shift = shift;
            return true;
        }
    }
    return false;
}

bool pp_refill(Preprocessor *pp)
{
    return refill(pp, false);
}

bool pp_refill_before_directive(Preprocessor *pp)
{
    return refill(pp, true);
}

TokenVec *pp_read_line(Preprocessor *pp)
{
    OpenFile *open = pp_open_file(pp);
    TokenVec *line = pp_take_buffer(pp);
    for (Token token; lexer_next(&open->lexer, &token);) {
        token.loc += open->start;
        VEC_PUSH(pp->arena, line, token);
    }
    return line;
}

TokenVec *pp_read_expanded_line(Preprocessor *pp)
{
    TokenVec *line = pp_read_line(pp);
    TokenVec *expanded = pp_take_buffer(pp);
    pp_expand_span(pp, span_of(line), expanded);
    pp_give_back_buffer(pp, line);
    return expanded;
}
