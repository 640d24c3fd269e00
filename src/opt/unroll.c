// Unrolls loops by reading the body again with the parameters' new values, until the way back
// cannot be reached. So there is no analysis of trip counts: whatever folds, counts. An attempt
// that goes nowhere or grows too large is taken back.
#include "ir/rewrite.h"
#include "opt/loops.h"
#include "opt/opt.h"

enum {
    MAX_OPTIONAL_TRIPS = 64, // Of a loop that is unrolled only if it stays small.
};

typedef struct Attempt {
    IrRef loop;
    IrCheckpoint checkpoint;
    uint32_t trips;
    uint32_t most_trips;
    uint32_t most_insts;
    bool has_decided_exit; // On this trip, a constant chose whether to leave.
    bool has_open_exit;    // On some trip, that was left to run time.
} Attempt;

typedef struct Unroller {
    IrRewrite rw;
    IrBuilder *b;
    const IrFunction *source;
    Arena *arena;
    const UnrollRules *rules;
    LoopFacts **loops;
    const IrRef *guards;
    VEC(Attempt) attempts;
    bool has_unrolled;
} Unroller;

static bool is_asked_for(const Unroller *u, IrRef loop)
{
    return (ir_inst(u->source, loop)->flags & IR_FLAG_UNROLL) != 0;
}

static bool is_required(const Unroller *u, IrRef loop)
{
    if (u->rules->wishes)
        return u->rules->wishes[loop] != UNROLL_NEVER;
    return is_asked_for(u, loop) || u->rules->unrolls_all || u->loops[loop]->is_needed_unrolled;
}

// An attempt reads a whole body, and the pass the whole function, so hopeless loops are spared it.
static bool may_stay_small(const Unroller *u, IrRef loop)
{
    const LoopFacts *facts = u->loops[loop];
    if (!u->rules->budget || !facts->may_be_counted ||
        (ir_inst(u->source, loop)->flags & IR_FLAG_KEEP_LOOP))
        return false;
    return facts->likely_size <= facts->end - loop + u->rules->budget;
}

static bool is_worth_trying(const Unroller *u, IrRef loop)
{
    if (u->loops[loop]->is_given_up)
        return false;
    return is_required(u, loop) || may_stay_small(u, loop);
}

static void start_trip(Unroller *u, Attempt *attempt, const IrRef *values)
{
    IrReader *reader = &u->rw.reader;
    uint32_t count = ir_inst(u->source, attempt->loop)->count;
    reader->position = attempt->loop;
    for (uint32_t i = 0; i < count; i++)
        reader->map[++reader->position] = values[i];
    attempt->has_decided_exit = false;
}

static bool try_loop(Unroller *u, const IrInst *in)
{
    IrRef loop = ir_rewrite_position(&u->rw);
    if (!is_worth_trying(u, loop))
        return false;

    bool is_optional = !is_required(u, loop);
    uint32_t most_trips = u->b->module->meaning.most_unrolled_trips;
    Attempt attempt = {.loop = loop, .checkpoint = ir_checkpoint(u->b), .most_insts = UINT32_MAX};
    SourceLoc place = source_unnumbered(u->b->module->env, in->loc);
    attempt.most_trips = is_optional
                             ? MAX_OPTIONAL_TRIPS
                             : max_u32(most_trips, map_get(&u->b->module->unroll_counts, place));
    if (is_optional)
        attempt.most_insts =
            attempt.checkpoint.insts + u->loops[loop]->end - loop + u->rules->budget;
    else if (u->rules->wishes)
        attempt.most_insts = u->rules->most_insts;
    u->rw.reader.map[loop] = ir_literal(ir_block(u->b, 0));
    start_trip(u, &attempt, in->args);
    VEC_PUSH(u->arena, &u->attempts, attempt);
    return true;
}

// Reads the loop again from its opener, this time to keep it.
static void give_up(Unroller *u)
{
    const Attempt *attempt = &VEC_POP(&u->attempts);
    ir_roll_back(u->b, &attempt->checkpoint);
    u->loops[attempt->loop]->is_given_up = true;
    u->rw.reader.position = attempt->loop - 1;
}

static void go_round(Unroller *u, const IrInst *repeat)
{
    Attempt *attempt = &VEC_LAST(&u->attempts);
    bool must_end = is_asked_for(u, attempt->loop) || u->rules->wishes;
    if (++attempt->trips > attempt->most_trips && must_end && !attempt->has_open_exit) {
        diag_fatal(u->b->module->env, ir_inst(u->source, attempt->loop)->loc, DIAG_UNROLL,
                   "cannot unroll this loop: it runs more than %u times; [unroll(n)] allows n",
                   attempt->most_trips);
    }
    // The first trip is no growth, whatever the loops inside it have become.
    if (attempt->trips == 1)
        attempt->most_insts =
            max_u32(attempt->most_insts, ir_inst_count(u->b->fn) + u->rules->budget);
    if (attempt->trips > attempt->most_trips)
        give_up(u);
    else
        start_trip(u, attempt, repeat->args + 1);
}

static bool is_attempted(const Unroller *u, IrRef loop)
{
    return u->attempts.count && VEC_LAST(&u->attempts).loop == loop;
}

static bool has_grown_too_large(const Unroller *u)
{
    const Attempt *attempt = u->attempts.count ? &VEC_LAST(&u->attempts) : NULL;
    return attempt && attempt->trips && ir_inst_count(u->b->fn) > attempt->most_insts;
}

// A trip that the loop may never reach is no mistake, even if it would index past an array.
static bool strays_on_uncertain_trip(const Unroller *u, const IrInst *in)
{
    return u->attempts.count && VEC_LAST(&u->attempts).has_open_exit &&
           VEC_LAST(&u->attempts).trips && ir_has_stray_index(u->b->fn, in);
}

static void visit(Unroller *u, const IrInst *in)
{
    bool strays = strays_on_uncertain_trip(u, in);
    if (has_grown_too_large(u) || (strays && !is_required(u, VEC_LAST(&u->attempts).loop))) {
        give_up(u);
        return;
    }
    if (strays)
        u->rw.reader.operands.items[1] = ir_const_u32(u->b->module, 0);
    IrRef position = ir_rewrite_position(&u->rw);
    const IrInst *old = ir_inst(u->source, position);
    if (in->op == OP_LOOP && try_loop(u, in))
        return;
    if (in->op == OP_REPEAT && is_attempted(u, old->args[0])) {
        bool insists = u->rules->wishes && u->rules->wishes[old->args[0]] == UNROLL_UNTIL_IT_ENDS;
        if (VEC_LAST(&u->attempts).has_decided_exit || insists)
            go_round(u, in);
        else
            give_up(u);
        return;
    }
    if ((in->op == OP_IF || in->op == OP_SWITCH) && is_attempted(u, u->guards[position])) {
        VEC_LAST(&u->attempts).has_decided_exit |= ir_is_constant(in->args[0]);
        VEC_LAST(&u->attempts).has_open_exit |= !ir_is_constant(in->args[0]);
    }
    if (in->op == OP_END && is_attempted(u, old->args[0])) {
        u->attempts.count--;
        u->has_unrolled = true;
    }
    ir_rewrite_keep(&u->rw);
}

static bool has_loop_to_try(const Unroller *u)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(u->source); ref++) {
        if (u->loops[ref] && is_worth_trying(u, ref))
            return true;
    }
    return false;
}

bool opt_unroll(IrFunction *fn, const UnrollRules *rules)
{
    if (!ir_has_op(fn, OP_LOOP))
        return false;
    Unroller u = {.source = fn, .arena = fn->module->env->scratch, .rules = rules};
    ArenaMark mark = arena_mark(u.arena);
    LoopSurvey survey = opt_survey_loops(fn, u.arena);
    u.loops = survey.loops;
    u.guards = survey.guards;
    if (has_loop_to_try(&u)) {
        u.b = ir_rewrite_begin(&u.rw, fn);
        u.source = &u.rw.old;
        for (IrInst in; ir_rewrite_next(&u.rw, &in);)
            visit(&u, &in);
        ir_rewrite_end(&u.rw);
    }
    arena_release(u.arena, mark);
    return u.has_unrolled;
}
