// The order of the passes.
#include "back/vec4/passes.h"

// Each pass that says it changed something leaves lanes to remove and counts to correct.
static void sweep_if(Vec4Code *code, bool has_changed)
{
    if (has_changed)
        vec4_remove_dead_lanes(code);
}

void vec4_finish(Vec4Code *code, const Vec4Rules *rules)
{
    code->rules = *rules;
    vec4_remove_dead_lanes(code);
    sweep_if(code, rules->optimizes && vec4_remove_unread_columns(code));
    sweep_if(code, vec4_combine(code));
    sweep_if(code, vec4_combine_moves(code));
    sweep_if(code, rules->optimizes && vec4_form_dots(code));
    sweep_if(code, rules->optimizes && vec4_turn_dots(code));
    sweep_if(code, rules->optimizes && rules->is_short_of_slots && vec4_spread_dots(code));
    sweep_if(code, rules->is_short_of_slots && vec4_widen(code));
    sweep_if(code, vec4_forward_stores(code));
    sweep_if(code, rules->saves_registers && vec4_schedule(code));
    sweep_if(code, vec4_sink_increments(code));
    sweep_if(code, vec4_group(code) && rules->optimizes);
    if (rules->optimizes) {
        vec4_merge(code);
        sweep_if(code, vec4_forward_loads(code));
    }
    if (rules->legalize)
        rules->legalize(code, rules->user);

    vec4_number_instructions(code);
    Vec4Lifetime *lifetimes = vec4_liveness(code);
    vec4_coalesce(code, lifetimes);
    vec4_allocate(code, lifetimes);
    vec4_sequence_copies(code);
    if (!rules->legalize)
        vec4_merge_neighbours(code);
    vec4_tidy_jumps(code);
}
