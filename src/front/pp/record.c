// Watches the preprocessor read a piece of a file, and keeps the result as a segment.
#include "front/pp/segment.h"

enum {
    // Smaller segments fit more often, and larger ones have fewer names to check.
    SEGMENT_BYTES = 8192,
    MAX_KEPT_CONDITIONALS = 64,
};

typedef struct Lookup {
    Atom name;
    uint32_t macro_number;
} Lookup;

struct Recorder {
    FileState before;
    VEC(Conditional) conditionals;
    uint32_t first_token;
    uint32_t first_expansion;
    SourceLoc first_expansion_loc;
    uint32_t attempts;
    uint64_t work;
    U32Vec plain_names;
    VEC(Lookup) used_macros;
    VEC(Lookup) definitions;
};

void pp_use_segments(Preprocessor *pp)
{
    pp->recorder = ARENA_NEW(pp->arena, Recorder);
}

FileState pp_file_state(const Preprocessor *pp, const OpenFile *open)
{
    uint32_t count = pp->conditionals.count - open->first_conditional;
    return (FileState){
        .cursor = open->lexer.cursor,
        .stop = open->stop,
        .top_level_items = open->top_level_items,
        .guard = open->guard,
        .conditional_count = count,
        .conditionals = count ? &pp->conditionals.items[open->first_conditional] : NULL,
    };
}

void pp_begin_recording(Preprocessor *pp, const OpenFile *open)
{
    Recorder *recorder = pp->recorder;
    FileState state = pp_file_state(pp, open);
    // A mistake in a macro's body is reported only once, so later uses would seem sound.
    if (diag_error_count(pp->env) || state.conditional_count > MAX_KEPT_CONDITIONALS)
        return;
    recorder->conditionals.count = 0;
    for (uint32_t i = 0; i < state.conditional_count; i++)
        VEC_PUSH(pp->arena, &recorder->conditionals, state.conditionals[i]);
    recorder->before = state;
    recorder->before.conditionals = recorder->conditionals.items;
    recorder->first_token = pp->output->count;
    recorder->first_expansion = source_expansion_count(pp->env);
    recorder->first_expansion_loc = source_next_expansion_loc(pp->env);
    recorder->attempts = diag_attempt_count(pp->env);
    recorder->work = pp->expansion_work;
    recorder->plain_names.count = 0;
    recorder->used_macros.count = 0;
    recorder->definitions.count = 0;
    pp->cache->segments->recording_count++;
    pp->definition_count++; // A remembered search for cycles would look nothing up.
    pp->is_recording = true;
}

void pp_drop_recording(Preprocessor *pp)
{
    pp->is_recording = false;
}

static void cover_atoms(const Preprocessor *pp, U32Vec *uses)
{
    uint32_t needed = atom_count(pp->env);
    VEC_RESERVE(pp->cache->arena, uses, needed);
    memset(uses->items + uses->count, 0, (uses->capacity - uses->count) * sizeof *uses->items);
    uses->count = uses->capacity;
}

static void record_first_lookup(const Preprocessor *pp, Atom name)
{
    Recorder *recorder = pp->recorder;
    uint32_t number = name < pp->macro_numbers.count ? pp->macro_numbers.items[name] : 0;
    if (number)
        VEC_PUSH(pp->arena, &recorder->used_macros, (Lookup){name, number});
    else
        VEC_PUSH(pp->arena, &recorder->plain_names, name);
}

void pp_record_lookup(const Preprocessor *pp, Atom name)
{
    SegmentStore *store = pp->cache->segments;
    if (name >= store->last_use.count)
        cover_atoms(pp, &store->last_use);
    if (store->last_use.items[name] != store->recording_count) {
        store->last_use.items[name] = store->recording_count;
        record_first_lookup(pp, name);
    }
}

void pp_record_lookups(const Preprocessor *pp, const Token *first, const Token *end)
{
    for (const Token *token = first; token < end; token++)
        pp_record_lookup(pp, token->atom);
}

void pp_record_definition(Preprocessor *pp, Atom name, uint32_t number)
{
    pp_record_lookup(pp, name);
    VEC_PUSH(pp->arena, &pp->recorder->definitions, (Lookup){name, number});
}

bool pp_recording_is_full(const Preprocessor *pp, const OpenFile *open)
{
    const char *text = open->lexer.text;
    return (open->lexer.cursor - text) / SEGMENT_BYTES !=
           (pp->recorder->before.cursor - text) / SEGMENT_BYTES;
}

Atom pp_predefined_value(Preprocessor *pp, Macro *macro)
{
    if (macro->kind != MACRO_OBJECT)
        return ATOM_NONE;
    pp_lex_body(pp, macro);
    return macro->body_count ? macro->body[0].atom : ATOM_NONE;
}

static const Atom *keep_parameters(Arena *arena, const Macro *macro)
{
    return arena_copy(arena, macro->parameters, macro->parameter_count * sizeof(Atom));
}

static UsedMacro keep_used_macro(Preprocessor *pp, Lookup lookup)
{
    Arena *arena = pp->cache->arena;
    Macro *macro = pp->macros.items[lookup.macro_number];
    UsedMacro used = {
        .name = lookup.name,
        .kind = macro->kind,
        .is_variadic = macro->is_variadic,
        .parameter_count = macro->parameter_count,
        .parameters = keep_parameters(arena, macro),
    };
    if (!macro->file) {
        used.value = pp_predefined_value(pp, macro);
        return used;
    }
    Lexer lexer = lexer_start(pp->env, macro->file->text + macro->body_offset,
                              macro->file->size - macro->body_offset);
    lexer_skip_line(&lexer);
    size_t size = (size_t)(lexer.cursor - lexer.text) + 1;
    used.body = (Bytes){arena_copy(arena, lexer.text, size), size};
    return used;
}

// As it was when it was defined, before anything was found out about its body.
static const Macro *keep_definition(Arena *arena, const Macro *macro)
{
    Macro *kept = ARENA_NEW(arena, Macro);
    *kept = (Macro){
        .file = macro->file,
        .parameters = keep_parameters(arena, macro),
        .body_offset = macro->body_offset,
        .loc = macro->loc,
        .parameter_count = macro->parameter_count,
        .kind = macro->kind,
        .is_variadic = macro->is_variadic,
    };
    return kept;
}

static void keep_macros(Preprocessor *pp, Segment *segment)
{
    Arena *arena = pp->cache->arena;
    const Recorder *recorder = pp->recorder;
    VEC_APPEND(arena, &segment->plain_names, &recorder->plain_names);
    VEC_RESERVE(arena, &segment->used_macros, recorder->used_macros.count);
    for (uint32_t i = 0; i < recorder->used_macros.count; i++) {
        UsedMacro used = keep_used_macro(pp, recorder->used_macros.items[i]);
        VEC_PUSH(arena, &segment->used_macros, used);
    }
    VEC_RESERVE(arena, &segment->definitions, recorder->definitions.count);
    for (uint32_t i = 0; i < recorder->definitions.count; i++) {
        Lookup made = recorder->definitions.items[i];
        const Macro *macro = pp->macros.items[made.macro_number];
        Definition definition = {made.name, macro ? keep_definition(arena, macro) : NULL};
        VEC_PUSH(arena, &segment->definitions, definition);
    }
}

static void keep_expansions(Preprocessor *pp, const OpenFile *open, Segment *segment)
{
    Arena *arena = pp->cache->arena;
    SourceLoc first = open->start + (SourceLoc)(segment->before.cursor - open->lexer.text);
    uint32_t count = source_expansion_count(pp->env);
    VEC_RESERVE(arena, &segment->expansions, count - pp->recorder->first_expansion);
    for (uint32_t i = pp->recorder->first_expansion; i < count; i++) {
        KeptExpansion kept = {*source_expansion_at(pp->env, i), source_expansion_size(pp->env, i)};
        if (kept.expansion.spelling < first || kept.expansion.spelling > pp_cursor_loc(open))
            kept.expansion.spelling = LOC_NONE;
        VEC_PUSH(arena, &segment->expansions, kept);
    }
}

static FileState keep_state(Arena *arena, FileState state)
{
    size_t size = state.conditional_count * sizeof(Conditional);
    state.conditionals = arena_copy(arena, state.conditionals, size);
    return state;
}

void pp_end_recording(Preprocessor *pp, const OpenFile *open)
{
    pp->is_recording = false;
    const Recorder *recorder = pp->recorder;
    FileState after = pp_file_state(pp, open);
    if (diag_attempt_count(pp->env) != recorder->attempts || open->lexer.open_comment ||
        after.conditional_count > MAX_KEPT_CONDITIONALS)
        return;

    Arena *arena = pp->cache->arena;
    SegmentStore *store = pp->cache->segments;
    uint64_t key = (uintptr_t)recorder->before.cursor;
    uint32_t count = pp->output->count - recorder->first_token;
    const Token *tokens = pp->output->items + recorder->first_token;
    Segment *segment = ARENA_NEW(arena, Segment);
    *segment = (Segment){
        .next = map_get_pointer(&store->variants, key),
        .settings = store->settings,
        .glsl_version = pp->glsl_version,
        .is_glsl_es = pp->is_glsl_es,
        .before = keep_state(arena, recorder->before),
        .file_start = open->start,
        .first_expansion = recorder->first_expansion_loc,
        .after = keep_state(arena, after),
        .tokens = {arena_copy(arena, tokens, count * sizeof(Token)), count},
        .work = pp->expansion_work - recorder->work,
        .has_qualified_name = pp->has_qualified_name || open->lexer.has_qualified_name,
    };
    keep_macros(pp, segment);
    keep_expansions(pp, open, segment);
    map_put_pointer(arena, &store->variants, key, segment);
}
