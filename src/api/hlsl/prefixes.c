// The token lists of all compiles form a tree. A compile follows it as far as its own tokens agree,
// and starts from the last checkpoint on that way. Where it leaves the tree it makes a checkpoint,
// since what two compiles have in common a third will have too.
#include "api/hlsl/prefixes.h"

#include <string.h>

#include "base/arena_image.h"
#include "front/hlsl/hlsl.h"

enum {
    // A checkpoint must spare this many tokens, and this share of all that it holds.
    LEAST_GAIN = 384,
    LEAST_GAIN_SHARE = 12,
    FIRST_CAPACITY = 1 << 15,
    MAX_CAPACITY = 1 << 21,
    CAPACITY_GROWTH = 4,
    COMPARED_AT_ONCE = 64,
    SPARE_TOKENS = 8, // For the header of the page.
};

struct Checkpoint {
    const Checkpoint *next;
    uint32_t position; // Of the next token to parse.
    uint32_t needed;   // This many tokens must be the same.
    const ArenaImage *image;
    AstUnit *unit;
    DiagJournal *warnings;
};

// The tokens of one list from where it left all earlier ones. It includes the end of the file.
struct Branch {
    uint32_t number;
    uint32_t start;
    uint32_t end;
    const uint32_t *meanings;
    const Checkpoint *checkpoints; // Those whose last needed token is here.
};

// One compile's way through the tree.
typedef struct Way {
    VEC(Branch *) branches;
    uint32_t known; // How many of its tokens an earlier compile has had too.
    const Checkpoint *checkpoint;
} Way;

void prefixes_init(Prefixes *prefixes, PagePool *pool)
{
    *prefixes = (Prefixes){
        .arena = {.pool = pool},
        .parser_arena = {.pool = &prefixes->parser_pool},
    };
    pool_init(&prefixes->parser_pool, pool->allocator);
    prefixes->parser_pool.keeps_all_pages = true;
}

void prefixes_finish(Prefixes *prefixes)
{
    arena_release_all(&prefixes->arena);
    arena_release_all(&prefixes->parser_arena);
    pool_finish(&prefixes->parser_pool);
}

// All of a token but its place.
static uint32_t meaning_of(const Token *token)
{
    uint32_t meaning;
    memcpy(&meaning, token, sizeof meaning);
    return meaning;
}

_Static_assert(offsetof(Token, loc) == sizeof(uint32_t), "a token's meaning is its first word");

static Branch *add_branch(Prefixes *prefixes, TokenList tokens, uint32_t start)
{
    Arena *arena = &prefixes->arena;
    uint32_t end = tokens.count + 1;
    uint32_t *meanings = arena_alloc_array(arena, end - start, sizeof *meanings);
    for (uint32_t i = start; i < end; i++)
        meanings[i - start] = meaning_of(&tokens.items[i]);
    Branch *branch = ARENA_NEW(arena, Branch);
    *branch = (Branch){prefixes->branches.count + 1, start, end, meanings, NULL};
    VEC_PUSH(arena, &prefixes->branches, branch);
    return branch;
}

// Returns the position of the first token that differs, or the end of both.
static uint32_t follow_branch(const Branch *branch, TokenList tokens)
{
    uint32_t end = min_u32(branch->end, tokens.count + 1);
    uint32_t position = branch->start;
    // Without an exit, the inner loop takes several tokens at a time.
    for (uint32_t differences = 0; position + COMPARED_AT_ONCE <= end;
         position += COMPARED_AT_ONCE) {
        const uint32_t *meanings = branch->meanings + (position - branch->start);
        const Token *first = tokens.items + position;
        for (size_t i = 0; i < COMPARED_AT_ONCE; i++)
            differences |= meanings[i] ^ meaning_of(first + i);
        if (differences)
            break;
    }
    while (position < end &&
           branch->meanings[position - branch->start] == meaning_of(&tokens.items[position]))
        position++;
    return position;
}

static void choose_checkpoint(Way *way, const Branch *branch)
{
    for (const Checkpoint *other = branch->checkpoints; other; other = other->next) {
        if (other->needed <= way->known &&
            (!way->checkpoint || other->position > way->checkpoint->position))
            way->checkpoint = other;
    }
}

// Adds to the tree what it lacks.
static Way find_way(Env *env, Prefixes *prefixes, const PrefixRequest *request)
{
    TokenList tokens = request->tokens;
    Way way = {0};
    for (uint32_t from = 0; way.known <= tokens.count;) {
        uint32_t fork[] = {request->settings, from, way.known,
                           meaning_of(&tokens.items[way.known])};
        uint32_t *number =
            word_map_slot(&prefixes->arena, &prefixes->branch_numbers, fork, COUNT_OF(fork));
        if (!*number) {
            Branch *added = add_branch(prefixes, tokens, way.known);
            *number = added->number;
            VEC_PUSH(env->arena, &way.branches, added);
            break;
        }
        Branch *branch = prefixes->branches.items[*number - 1];
        VEC_PUSH(env->arena, &way.branches, branch);
        way.known = follow_branch(branch, tokens);
        choose_checkpoint(&way, branch);
        from = branch->number;
    }
    return way;
}

static uint32_t tokens_needed_at(uint32_t position, TokenList tokens)
{
    return min_u32(position + HLSL_LOOKAHEAD, tokens.count + 1);
}

// Guesses the last start of a declaration in (first, last], or gives `first`. If the guess is
// wrong, the checkpoint comes a declaration later, and merely fits fewer compiles.
static uint32_t guess_last_declaration(TokenList tokens, uint32_t first, uint32_t last)
{
    uint32_t found = first;
    uint32_t depth = 0;
    for (uint32_t i = first; i < last; i++) {
        TokenKind kind = tokens.items[i].kind;
        depth += (kind == TOKEN_LEFT_BRACE) - (kind == TOKEN_RIGHT_BRACE);
        bool may_end = kind == TOKEN_SEMICOLON ||
                       (kind == TOKEN_RIGHT_BRACE && tokens.items[i + 1].kind != TOKEN_SEMICOLON);
        if (may_end && depth == 0)
            found = i + 1;
    }
    return found;
}

// Where to stop for a checkpoint that needs only `common` tokens. Zero if it would not pay.
static uint32_t plan_stop(TokenList tokens, uint32_t start, uint32_t common)
{
    uint32_t least = start + max_u32(LEAST_GAIN, common / LEAST_GAIN_SHARE);
    if (common < least)
        return 0;
    uint32_t stop = common > tokens.count
                        ? tokens.count
                        : guess_last_declaration(tokens, start, common - HLSL_LOOKAHEAD);
    return stop >= least ? stop : 0;
}

// The images point into the array, so a larger one makes them useless.
static void make_room_for(Prefixes *prefixes, uint32_t count)
{
    if (count + SPARE_TOKENS < prefixes->capacity)
        return;
    PagePool *pool = prefixes->arena.pool;
    prefixes_finish(prefixes);
    prefixes_init(prefixes, pool);
    uint32_t capacity = FIRST_CAPACITY;
    while (capacity <= count + count / 2 + SPARE_TOKENS)
        capacity *= CAPACITY_GROWTH;
    prefixes->numbered = arena_alloc(&prefixes->arena, (capacity - SPARE_TOKENS) * sizeof(Token));
    prefixes->capacity = capacity;
}

// Returns how many of the tokens were there already, from the last compile.
static uint32_t number_tokens(Env *env, Prefixes *prefixes, const Checkpoint *from,
                              TokenList tokens)
{
    uint32_t first = from && from == prefixes->numbered_for ? from->position : 0;
    prefixes->numbered_for = NULL;
    Token *numbered = prefixes->numbered;
    for (size_t i = first; i <= tokens.count; i++) {
        numbered[i] = tokens.items[i];
        numbered[i].loc = FIRST_NUMBERED_LOC + (uint32_t)i;
    }
    source_number_tokens(env, &tokens.items->loc, sizeof(Token));
    return first;
}

// Leaves `parse` with the unit and its warnings, at the checkpoint or at the start.
static void start_parse(Env *env, Arena *arena, const Checkpoint *from, Checkpoint *parse)
{
    if (from) {
        arena_image_restore(from->image, arena);
        if (!diag_journal_has_error(env, from->warnings)) {
            diag_repeat_journal(env, from->warnings);
            *parse = *from;
            return;
        }
        arena_release_all(arena);
    }
    *parse = (Checkpoint){.unit = ast_unit_new(env), .warnings = ARENA_NEW(arena, DiagJournal)};
    parse->warnings->arena = arena;
    hlsl_begin_parse(parse->unit);
}

static const Checkpoint *keep_checkpoint(Prefixes *prefixes, const Way *way,
                                         const Checkpoint *parse)
{
    uint32_t index = way->branches.count - 1;
    while (way->branches.items[index]->start >= parse->needed)
        index--;
    Branch *branch = way->branches.items[index];
    Checkpoint *kept = arena_copy(&prefixes->arena, parse, sizeof *parse);
    kept->image = arena_image_take(&prefixes->arena, &prefixes->parser_arena);
    kept->next = branch->checkpoints;
    branch->checkpoints = kept;
    return kept;
}

// `stops` ascend, but for those that are zero.
static AstUnit *parse_with_stops(Env *env, Prefixes *prefixes, const Way *way, TokenList tokens,
                                 const uint32_t stops[2])
{
    Arena *task_arena = env->arena;
    prefixes->parser_pool.env = env;
    prefixes->parser_pool.used_limit = env->options->limits.memory_bytes;
    arena_release_all(&prefixes->parser_arena);
    uint32_t old_count = number_tokens(env, prefixes, way->checkpoint, tokens);
    env->arena = &prefixes->parser_arena;

    Checkpoint parse;
    start_parse(env, env->arena, way->checkpoint, &parse);
    prefixes->spared_tokens += parse.position;
    bool is_unchanged = hlsl_give_tokens(parse.unit, prefixes->numbered, tokens.count, old_count);
    const Checkpoint *last = way->checkpoint;
    diag_use_journal(env, parse.warnings);
    uint32_t places = source_place_count(env);
    for (uint32_t i = 0; i < 2; i++) {
        if (stops[i] <= parse.position)
            continue;
        parse.position = hlsl_parse_until(parse.unit, FIRST_NUMBERED_LOC + stops[i]);
        parse.position -= FIRST_NUMBERED_LOC;
        parse.needed = tokens_needed_at(parse.position, tokens);
        bool depends_on_more = parse.unit->has_read_stage || source_place_count(env) != places;
        if (!diag_error_count(env) && !depends_on_more)
            last = keep_checkpoint(prefixes, way, &parse);
    }
    prefixes->numbered_for = is_unchanged ? last : NULL;
    diag_use_journal(env, NULL);
    env->arena = task_arena;
    hlsl_finish_parse(parse.unit);
    return parse.unit;
}

static AstUnit *parse_alone(Env *env, TokenList tokens)
{
    AstUnit *unit = ast_unit_new(env);
    hlsl_parse(unit, tokens);
    return unit;
}

AstUnit *prefixes_parse(Env *env, Prefixes *prefixes, const PrefixRequest *request)
{
    TokenList tokens = request->tokens;
    if (tokens.count < LEAST_GAIN || tokens.count > MAX_CAPACITY / 2)
        return parse_alone(env, tokens);
    make_room_for(prefixes, tokens.count);
    Way way = find_way(env, prefixes, request);

    uint32_t stops[2] = {0};
    if (request->may_grow) {
        uint32_t start = way.checkpoint ? way.checkpoint->position : 0;
        stops[0] = plan_stop(tokens, start, way.known);
        uint32_t likely = min_u32(request->likely_prefix, tokens.count + 1);
        if (likely > way.known)
            stops[1] = plan_stop(tokens, max_u32(start, stops[0]), likely);
    }
    if (!way.checkpoint && !stops[0] && !stops[1])
        return parse_alone(env, tokens);
    return parse_with_stops(env, prefixes, &way, tokens, stops);
}
