// The frame stack, and the loop that expands macros.
//
// A macro is not expanded again while its frame is on the stack. A frame is left only when a token
// beyond it is wanted, so that this also holds for the macro's last token. fxc has another defence
// against recursion; see cycles.c.
#include "front/pp/internal.h"

enum {
    // The output grows in big steps: memory costs only once it is touched, and copying touches it.
    FIRST_OUTPUT_CAPACITY = 2000,
    FAST_GROWTH_FACTOR = 8,
    FAST_GROWTH_END = 1 << 19,
    WORK_PER_TOKEN_ALLOWED = 4,
    WORK_PER_EXPANSION = 8,
    ARGUMENT_TOKENS_AT_ONCE = 16,
};

uint64_t pp_work_limit(const Preprocessor *pp)
{
    return (uint64_t)pp->env->options->limits.tokens * WORK_PER_TOKEN_ALLOWED;
}

void pp_count_work(Preprocessor *pp, uint32_t token_count, SourceLoc loc)
{
    pp->expansion_work += token_count;
    if (pp->expansion_work > pp_work_limit(pp))
        diag_limit(pp->env, loc, "macro expansion exceeds the limit of %u tokens",
                   pp->env->options->limits.tokens);
}

static void descend(Preprocessor *pp, SourceLoc loc)
{
    uint32_t limit = pp->env->options->limits.macro_depth;
    if (++pp->depth > limit)
        diag_limit(pp->env, loc, "macro calls are nested more than %u deep", limit);
}

static void leave_frame(Preprocessor *pp)
{
    const Frame *frame = &VEC_POP(&pp->frames);
    if (frame->macro)
        frame->macro->is_expanding = false;
    if (frame->buffer)
        pp_give_back_buffer(pp, frame->buffer);
}

// Returns the frame that holds the next token, or NULL at the floor.
static Frame *next_frame(Preprocessor *pp)
{
    for (;;) {
        Frame *frame = &VEC_LAST(&pp->frames);
        if (frame->next != frame->end)
            return frame;
        if (!frame->is_floor)
            leave_frame(pp);
        else if (pp->frames.count > 1 || !pp_refill(pp))
            return NULL;
    }
}

Token pp_read_token(Preprocessor *pp)
{
    Frame *frame = next_frame(pp);
    if (!frame)
        return (Token){.kind = TOKEN_END};
    Token token = *frame->next++;
    token.loc += frame->shift;
    const Macro *macro = pp_find_macro(pp, token.atom);
    if (macro && macro->is_expanding)
        token.flags |= TOKEN_NO_EXPAND;
    return token;
}

bool pp_accept_token(Preprocessor *pp, TokenKind kind)
{
    Frame *frame = next_frame(pp);
    if (!frame || frame->next->kind != kind)
        return false;
    frame->next++;
    return true;
}

// Whether only blanks stand before the next token of the file, back to the token before it.
static bool follows_only_blanks(Preprocessor *pp, const Frame *frame)
{
    const OpenFile *open = pp_open_file(pp);
    const char *at = open->lexer.text + (frame->next->loc + frame->shift - open->start);
    while (is_blank(at[-1]))
        at--;
    return at[-1] != '/' && !is_line_end(at[-1]);
}

// A call's `(` does not come after a directive, and for fxc not after a comment or a line end.
static bool accept_call_opening(Preprocessor *pp)
{
    Frame *frame = &VEC_LAST(&pp->frames);
    for (; frame->next == frame->end && !frame->is_floor; frame--)
        leave_frame(pp);
    bool is_in_file = pp->frames.count == 1;
    if (frame->next == frame->end &&
        (!is_in_file || !pp->rules->has_c_macros || !pp_refill_before_directive(pp)))
        return false;
    if (frame->next->kind != TOKEN_LEFT_PAREN ||
        (is_in_file && !pp->rules->has_c_macros && !follows_only_blanks(pp, frame)))
        return false;
    frame->next++;
    return true;
}

// Gives the expansion its locations, and returns what to add to those of the body.
static SourceLoc locate_expansion(Preprocessor *pp, const Macro *macro, Token name)
{
    if (!macro->file || !macro->body_count)
        return name.loc;
    SourceExpansion expansion = {name.atom, name.loc, macro->file_start + macro->body_offset};
    return source_begin_expansion(pp->env, &expansion, macro->body[macro->body_count - 1].loc + 1);
}

// Pushes the macro's frame. Returns false if the name is to stay as it is.
static bool enter_macro(Preprocessor *pp, Macro *macro, Token name)
{
    if (!pp->rules->has_c_macros && pp_reaches_cycle(pp, macro, name.loc))
        return false;
    if (macro->kind == MACRO_FUNCTION && !accept_call_opening(pp))
        return false;
    if (macro->kind == MACRO_OBJECT && !source_is_in_expansion(name.loc))
        pp->expansion_end = name.loc;
    pp_lex_body(pp, macro);
    Frame frame = {
        .next = macro->body,
        .end = macro->body + macro->body_count,
        .shift = locate_expansion(pp, macro, name),
        .macro = macro,
    };
    if (macro->kind == MACRO_FUNCTION || macro->has_paste) {
        TokenVec *result = pp_take_buffer(pp);
        if (!pp_call_macro(pp, macro, name, frame.shift, result)) {
            pp_give_back_buffer(pp, result);
            return false;
        }
        frame = (Frame){result->items, result->items + result->count, 0, false, macro, result};
    }
    pp_count_work(pp, (uint32_t)(frame.end - frame.next) + WORK_PER_EXPANSION, name.loc);
    macro->is_expanding = pp->rules->has_c_macros;
    VEC_PUSH(pp->arena, &pp->frames, frame);
    return true;
}

static void expand_name(Preprocessor *pp, Token name, TokenVec *out)
{
    Macro *macro = pp_find_macro(pp, name.atom);
    if (macro->is_expanding)
        name.flags |= TOKEN_NO_EXPAND;
    if (token_is_name(name) && !(name.flags & TOKEN_NO_EXPAND)) {
        pp->open_uses++;
        bool is_replaced = macro->kind > MACRO_FUNCTION
                               ? pp_expand_builtin(pp, macro->kind, name, out)
                               : enter_macro(pp, macro, name);
        pp->open_uses--;
        if (is_replaced)
            return;
    }
    VEC_PUSH(pp->arena, out, name);
}

// Copies a few tokens that name no macro, but none after `depth` is zero. Returns the new depth.
static int copy_enclosed_tokens(Preprocessor *pp, Frame *frame, const int8_t *steps, int depth,
                                TokenVec *out)
{
    uint32_t most = min_u32((uint32_t)(frame->end - frame->next), ARGUMENT_TOKENS_AT_ONCE);
    VEC_RESERVE(pp->arena, out, (size_t)out->count + most);
    const uint32_t *macro_numbers = pp->macro_numbers.items;
    const SourceLoc shift = frame->shift;
    const Token *from = frame->next;
    Token *to = out->items + out->count;
    for (const Token *end = from + most; depth && from < end && !macro_numbers[from->atom];
         from++, to++) {
        depth += steps[from->kind];
        *to = *from;
        to->loc = from->loc + shift;
    }
    if (pp->is_recording)
        pp_record_lookups(pp, frame->next, from);
    frame->next = from;
    out->count = (uint32_t)(to - out->items);
    return depth;
}

bool pp_read_to_closing_bracket(Preprocessor *pp, const int8_t *steps, TokenVec *out)
{
    int depth = 1;
    for (Frame *frame; depth && (frame = next_frame(pp));) {
        if (!pp_find_macro(pp, frame->next->atom)) {
            pp_cover_atoms(pp);
            depth = copy_enclosed_tokens(pp, frame, steps, depth, out);
            continue;
        }
        Token name = pp_read_token(pp);
        if (!pp->rules->has_c_macros) {
            descend(pp, name.loc);
            expand_name(pp, name, out);
            pp->depth--;
        } else {
            VEC_PUSH(pp->arena, out, name);
        }
    }
    return !depth;
}

void pp_reserve_output(Preprocessor *pp, TokenVec *out, size_t needed)
{
    if (needed <= out->capacity)
        return;
    if (out->capacity >= FIRST_OUTPUT_CAPACITY && out->capacity < FAST_GROWTH_END)
        needed = max_u32((uint32_t)needed, out->capacity * FAST_GROWTH_FACTOR);
    VEC_RESERVE(pp->arena, out, needed);
}

static void make_room(Preprocessor *pp, TokenVec *out, const Frame *frame)
{
    size_t needed = out->count + (size_t)(frame->end - frame->next);
    uint32_t limit = pp->env->options->limits.tokens;
    if (needed > limit)
        diag_limit(pp->env, frame->next->loc + frame->shift,
                   "the preprocessed source exceeds the limit of %u tokens", limit);
    pp_reserve_output(pp, out, needed);
}

// Copies tokens up to the frame's end or the first name of a macro.
static void copy_plain_tokens(Preprocessor *pp, Frame *frame, TokenVec *out)
{
    pp_cover_atoms(pp);
    make_room(pp, out, frame);
    const uint32_t *macro_numbers = pp->macro_numbers.items;
    const SourceLoc shift = frame->shift;
    const Token *from = frame->next;
    Token *to = out->items + out->count;
    for (const Token *end = frame->end; from < end && !macro_numbers[from->atom]; from++, to++) {
        *to = *from;
        to->loc = from->loc + shift;
    }
    if (pp->is_recording)
        pp_record_lookups(pp, frame->next, from);
    frame->next = from;
    out->count = (uint32_t)(to - out->items);
}

static void expand_to_floor(Preprocessor *pp, TokenVec *out)
{
    // The space before a macro's name passes to the next token that is put out.
    bool owes_space = false;
    for (Frame *frame; (frame = next_frame(pp));) {
        uint32_t first = out->count;
        if (!pp_find_macro(pp, frame->next->atom)) {
            copy_plain_tokens(pp, frame, out);
        } else {
            Token name = *frame->next++;
            name.loc += frame->shift;
            owes_space |= name.flags & TOKEN_SPACE_BEFORE;
            expand_name(pp, name, out);
        }
        if (owes_space && out->count > first) {
            out->items[first].flags |= TOKEN_SPACE_BEFORE;
            owes_space = false;
        }
    }
}

void pp_expand_input(Preprocessor *pp, TokenVec *out)
{
    VEC_RESERVE(pp->arena, out, FIRST_OUTPUT_CAPACITY);
    pp->output = out;
    expand_to_floor(pp, out);
}

void pp_expand_span(Preprocessor *pp, TokenSpan tokens, TokenVec *out)
{
    if (!tokens.count)
        return;
    descend(pp, tokens.items[0].loc);
    Frame floor = {.next = tokens.items, .end = tokens.items + tokens.count, .is_floor = true};
    VEC_PUSH(pp->arena, &pp->frames, floor);
    expand_to_floor(pp, out);
    leave_frame(pp);
    pp->depth--;
}
