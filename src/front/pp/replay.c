// Finds a segment that fits where the reading stands, and does again what it did.
#include "base/pool.h"
#include "front/pp/segment.h"

enum {
    // Beyond these, a recording starts at the next line or directive, where it may fit more often.
    MAX_VARIANTS = 8
};

// What to add to the locations of a segment.
typedef struct Shifts {
    SourceLoc in_file;
    SourceLoc in_expansion;
} Shifts;

static SourceLoc shifted(Shifts shifts, SourceLoc loc)
{
    // Without a branch, which could not be predicted.
    SourceLoc mask = 0 - (SourceLoc)source_is_in_expansion(loc);
    return loc + shifts.in_file + ((shifts.in_expansion - shifts.in_file) & mask);
}

static bool states_are_equal(const FileState *a, const FileState *b)
{
    if (a->stop != b->stop || a->top_level_items != b->top_level_items || a->guard != b->guard ||
        a->conditional_count != b->conditional_count)
        return false;
    for (uint32_t i = 0; i < a->conditional_count; i++) {
        if (a->conditionals[i].was_taken != b->conditionals[i].was_taken ||
            a->conditionals[i].has_else != b->conditionals[i].has_else)
            return false;
    }
    return true;
}

static bool means_the_same(Preprocessor *pp, const UsedMacro *used)
{
    Macro *macro = pp_find_macro(pp, used->name);
    if (!macro || macro->kind != used->kind || macro->is_variadic != used->is_variadic ||
        macro->parameter_count != used->parameter_count || !macro->file != !used->body.data)
        return false;
    if (!macro->file)
        return pp_predefined_value(pp, macro) == used->value;
    for (uint32_t i = 0; i < used->parameter_count; i++) {
        if (macro->parameters[i] != used->parameters[i])
            return false;
    }
    return used->body.size <= macro->file->size - macro->body_offset + 1 &&
           memcmp(macro->file->text + macro->body_offset, used->body.data, used->body.size) == 0;
}

static bool names_mean_the_same(Preprocessor *pp, const Segment *segment)
{
    pp_cover_atoms(pp);
    uint32_t any_macro = 0;
    for (uint32_t i = 0; i < segment->plain_names.count; i++)
        any_macro |= pp->macro_numbers.items[segment->plain_names.items[i]];
    if (any_macro)
        return false;
    for (uint32_t i = 0; i < segment->used_macros.count; i++) {
        if (!means_the_same(pp, &segment->used_macros.items[i]))
            return false;
    }
    return true;
}

// Otherwise the text is read, so that the error names the right place.
static bool keeps_limits(const Preprocessor *pp, const Segment *segment)
{
    return pp->output->count + segment->tokens.count <= pp->env->options->limits.tokens &&
           pp->expansion_work + segment->work <= pp_work_limit(pp);
}

static void replay_expansions(Preprocessor *pp, const Segment *segment, Shifts shifts)
{
    for (uint32_t i = 0; i < segment->expansions.count; i++) {
        const KeptExpansion *kept = &segment->expansions.items[i];
        SourceExpansion expansion = kept->expansion;
        expansion.use = shifted(shifts, expansion.use);
        if (expansion.spelling == LOC_NONE) {
            const Macro *macro = pp_find_macro(pp, expansion.macro);
            expansion.spelling = macro->file_start + macro->body_offset;
        } else {
            expansion.spelling += shifts.in_file;
        }
        source_begin_expansion(pp->env, &expansion, kept->size);
    }
}

static void replay_definitions(Preprocessor *pp, const OpenFile *open, const Segment *segment,
                               Shifts shifts)
{
    for (uint32_t i = 0; i < segment->definitions.count; i++) {
        const Definition *definition = &segment->definitions.items[i];
        if (!definition->macro) {
            pp_undefine(pp, definition->name);
            continue;
        }
        Macro macro = *definition->macro;
        macro.file_start = open->start;
        macro.loc += shifts.in_file;
        pp_add_macro(pp, definition->name, &macro);
    }
}

static void replay_tokens(Preprocessor *pp, TokenSpan tokens, Shifts shifts)
{
    TokenVec *out = pp->output;
    pp_reserve_output(pp, out, (size_t)out->count + tokens.count);
    Token *restrict to = out->items + out->count;
    const Token *restrict from = tokens.items;
    for (size_t i = 0; i < tokens.count; i++) {
        to[i] = from[i];
        to[i].loc = shifted(shifts, from[i].loc);
    }
    out->count += tokens.count;
}

static void replay(Preprocessor *pp, OpenFile *open, const Segment *segment)
{
    Shifts shifts = {open->start - segment->file_start,
                     source_next_expansion_loc(pp->env) - segment->first_expansion};
    // In this order, since the expansions look up macros that the definitions may replace.
    replay_expansions(pp, segment, shifts);
    replay_definitions(pp, open, segment, shifts);
    replay_tokens(pp, segment->tokens, shifts);
    pp->cache->segments->spared_tokens += segment->tokens.count;
    pp->expansion_work += segment->work;
    pp->has_qualified_name |= segment->has_qualified_name;

    const FileState *after = &segment->after;
    open->lexer.cursor = after->cursor;
    open->stop = after->stop;
    open->top_level_items = after->top_level_items;
    open->guard = after->guard;
    pp->conditionals.count = open->first_conditional;
    for (uint32_t i = 0; i < after->conditional_count; i++) {
        Conditional conditional = after->conditionals[i];
        conditional.loc += shifts.in_file;
        VEC_PUSH(pp->arena, &pp->conditionals, conditional);
    }
}

// Starts a recording if no segment fits.
static bool replay_or_record(Preprocessor *pp, OpenFile *open)
{
    const SegmentStore *store = pp->cache->segments;
    FileState state = pp_file_state(pp, open);
    uint32_t variants = 0;
    const Segment *segment = map_get_pointer(&store->variants, (uintptr_t)state.cursor);
    for (; segment; segment = segment->next) {
        if (segment->settings != store->settings)
            continue;
        variants++;
        if (segment->glsl_version == pp->glsl_version && segment->is_glsl_es == pp->is_glsl_es &&
            states_are_equal(&segment->before, &state) && names_mean_the_same(pp, segment) &&
            keeps_limits(pp, segment)) {
            replay(pp, open, segment);
            return true;
        }
    }
    if (variants < MAX_VARIANTS && pp->cache->arena->pool->used_bytes < store->most_bytes)
        pp_begin_recording(pp, open);
    return false;
}

bool pp_replay_segment(Preprocessor *pp, OpenFile *open)
{
    bool is_at_border = open->stop == LEXER_AT_END ||
                        (open->stop == LEXER_AT_DIRECTIVE && !pp_is_at_plain_directive(open));
    // A macro's arguments are being read, so no segment can start or end here.
    if (pp->open_uses) {
        if (is_at_border)
            pp_drop_recording(pp);
        return false;
    }
    if (pp->is_recording && (is_at_border || pp_recording_is_full(pp, open)))
        pp_end_recording(pp, open);
    return !pp->is_recording && !is_at_border && open->file->is_cached &&
           replay_or_record(pp, open);
}
