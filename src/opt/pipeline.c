// The order of the passes. It is fixed: nothing runs until quiet.
#include "ir/pass.h"
#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/barriers.h"
#include "opt/opt.h"

enum {
    UNROLL_ROUNDS = 4,
    UNROLL_BUDGET = 16,
    FLATTEN_BUDGET = 12,
};

// Done once for a function, however often it is then inlined.
static void prepare_callee(IrFunction *fn)
{
    bool has_promoted = false;
    IR_PASS(fn, PASS_PROMOTE, has_promoted = opt_promote(fn));
    if (has_promoted)
        IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
}

// Unrolling makes indices constant, which frees arrays, whose elements may bound further loops.
static void unroll_loops(IrFunction *fn, const Options *options)
{
    UnrollRules rules = {.budget = options->optimization_level ? UNROLL_BUDGET : 0};
    for (uint32_t round = 0; round < UNROLL_ROUNDS; round++) {
        bool has_unrolled = false;
        IR_PASS(fn, PASS_UNROLL, has_unrolled = opt_unroll(fn, &rules));
        if (!has_unrolled)
            return;
        bool has_promoted = false;
        IR_PASS(fn, PASS_PROMOTE, has_promoted = opt_promote(fn));
        IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
        // With nothing new to fold, only the loops that must go are worth another attempt.
        if (!has_promoted)
            rules.budget = 0;
    }
}

// Where an array of resources needs constant indices, its length may be all that bounds a loop.
static void unroll_over_resources(IrFunction *fn, const Options *options)
{
    if (!fn->module->meaning.bounds_loops_by_arrays || fn->module->profile.model >= MODEL(5, 1))
        return;
    static const LoopBoundRules rules = {.only_resources = true};
    bool has_bounded = false;
    IR_PASS(fn, PASS_BOUND_LOOPS, has_bounded = opt_bound_loops(fn, &rules));
    if (has_bounded)
        unroll_loops(fn, options);
}

// Direct3D 9, and so level 9, wants whole outputs.
static bool declares_written_components(const IrModule *module)
{
    return target_has(module->env->options, TARGET_IS_CONTAINER) &&
           module->profile.variant == PROFILE_PLAIN;
}

static bool may_be_inexact(const Options *options)
{
    return options->optimization_level && !options->ieee_strict;
}

static void simplify(IrFunction *fn, const Options *options)
{
    if (!fn->allows_inexact && may_be_inexact(options)) {
        fn->allows_inexact = true;
        IR_PASS(fn, PASS_REFOLD, ir_refold(fn));
    }
    IR_PASS(fn, PASS_NEST, opt_nest(fn));
    bool keeps_branches = fn->module->env->options->direct3d.flow_preference == FLOW_PREFERRED &&
                          fn->module->profile.model < MODEL(4, 0);
    IR_PASS(fn, PASS_FLATTEN, opt_flatten(fn, keeps_branches ? 0 : FLATTEN_BUDGET));
}

static void optimize_entry(IrFunction *fn)
{
    const Options *options = fn->module->env->options;
    IR_PASS(fn, PASS_INLINE, opt_inline(fn));
    IR_PASS(fn, PASS_LOCALIZE, opt_localize(fn));
    IR_PASS(fn, PASS_PROMOTE, opt_promote(fn));
    IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
    // DXC unrolls other loops, so such a use must be there both before and after.
    bool uses_undefined = opt_uses_undefined(fn);
    unroll_loops(fn, options);
    unroll_over_resources(fn, options);
    if (uses_undefined)
        opt_report_undefined(fn);
    IR_PASS(fn, PASS_MISTAKES, opt_mistakes(fn, declares_written_components(fn->module)));
    // The copy that resolves handles also does these two, which spares most functions another.
    fn->makes_tables = true;
    fn->allows_inexact = may_be_inexact(options) && !ir_has_op(fn, OP_PRECISE);
    IR_PASS(fn, PASS_RESOLVE, opt_resolve(fn));
    IR_PASS(fn, PASS_ZERO_VARIABLES, opt_zero_variables(fn));
    IR_PASS(fn, PASS_PRECISE, opt_precise(fn));
    if (options->optimization_level)
        simplify(fn, options);
    IR_PASS(fn, PASS_LOWER_INDEXING, lower_indexing(fn));
    IR_PASS(fn, PASS_DEAD_CODE, opt_dead_code(fn));
}

void opt_program(IrModule *module)
{
    Arena *scratch = module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint32_t count = module->functions.count; // A pass may add copies.
    bool *is_entry = ARENA_ARRAY(scratch, bool, count);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrEntryPoint *entry = module->entry_points.items[i];
        is_entry[entry->function->index] = true;
        if (entry->patch_function)
            is_entry[entry->patch_function->index] = true;
    }

    for (uint32_t i = 0; i < count; i++) {
        IrFunction *fn = module->functions.items[i];
        if (ir_inst_count(fn) == 0)
            continue;
        ir_pass_finished(fn, PASS_GENERATE, phase_begin(module->env));
        if (!is_entry[i])
            prepare_callee(fn);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (is_entry[i])
            optimize_entry(module->functions.items[i]);
    }
    module->tracks_unwritten = false;
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        if (module->meaning.refuses_divergent_barriers)
            opt_check_barriers(module->entry_points.items[i]);
    }
    arena_release(scratch, mark);
}
