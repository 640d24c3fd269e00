// Building structure. Here constant branches lose their dead arms, blocks that nothing leaves early
// dissolve, results that never differ bypass their region, and aggregates travel in parts.
#include "ir/builder_state.h"
#include "ir/range.h"

static OpenRegion *innermost(const IrBuilder *b)
{
    return &VEC_LAST(&b->state->regions);
}

static IrInst *stored(const IrBuilder *b, IrRef ref)
{
    return &b->fn->code.insts.items[ref];
}

static IrRef append(IrBuilder *b, IrOp op, IrType type, const IrRef *args, uint32_t count)
{
    ir_check_operand_count(b->module, b->loc, count);
    IrInst inst = {.op = op, .count = count, .type = type, .loc = b->loc, .args = args};
    return ir_append(b->fn, &inst);
}

// Stores the marker or terminator that has only its region as an operand.
static IrRef append_marker(IrBuilder *b, IrOp op, IrRef opener)
{
    const IrInst inst = {.op = op, .count = 1, .loc = b->loc};
    IrRef *args = ir_make_room(b->fn, &inst);
    args[0] = opener;
    return ir_commit(b->fn, &inst, args);
}

// Aggregates

static bool travels_in_parts(const IrBuilder *b, IrType type)
{
    if (ir_is_scalar_or_vector(type))
        return b->fn->has_only_scalars && ir_is_vector(type);
    return ir_is_aggregate(b->module, type);
}

static void push_leaves(IrBuilder *b, IrRef value)
{
    IrType type = ir_value_type(b, value);
    if (!travels_in_parts(b, type)) {
        VEC_PUSH(builder_arena(b), &b->state->leaves, value);
        return;
    }
    for (uint32_t i = 0; i < ir_part_count(b->module, type); i++)
        push_leaves(b, ir_extract(b, value, i));
}

// Leaves `first`, if there is one, and the leaves of the values in state->leaves.
static void collect_leaves(IrBuilder *b, IrRef first, const IrRef *values, uint32_t count)
{
    b->state->leaves.count = 0;
    if (first)
        VEC_PUSH(builder_arena(b), &b->state->leaves, first);
    for (uint32_t i = 0; i < count; i++) {
        if (travels_in_parts(b, ir_value_type(b, values[i])))
            push_leaves(b, values[i]);
        else
            VEC_PUSH(builder_arena(b), &b->state->leaves, values[i]);
    }
}

static IrRef join_leaves(IrBuilder *b, IrType type, const IrRef **next_leaf)
{
    if (!travels_in_parts(b, type))
        return *(*next_leaf)++;
    Arena *scratch = b->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint32_t count = ir_part_count(b->module, type);
    IrRef *parts = ARENA_ARRAY(scratch, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = join_leaves(b, ir_part_type(b->module, type, i), next_leaf);
    IrRef whole = ir_construct(b, type, parts);
    arena_release(scratch, mark);
    return whole;
}

// Stores an instruction whose operands are its region and the leaves of some values.
static IrRef append_with_leaves(IrBuilder *b, IrOp op, IrRef opener, const IrRef *values,
                                uint32_t count)
{
    if (count == 0)
        return append_marker(b, op, opener);
    collect_leaves(b, opener, values, count);
    return append(b, op, IR_VOID, b->state->leaves.items, b->state->leaves.count);
}

static void note_whole_types(IrBuilder *b, OpenRegion *region, const IrRef *values, uint32_t count)
{
    uint32_t plain = 0;
    while (plain < count && !travels_in_parts(b, ir_value_type(b, values[plain])))
        plain++;
    if (plain == count)
        return;
    IrType *types = ARENA_ARRAY(builder_arena(b), IrType, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = ir_value_type(b, values[i]);
    region->whole_types = types;
    region->whole_count = count;
}

// Terminators

void ir_exit(IrBuilder *b, IrRegion region, const IrRef *values, uint32_t count)
{
    if (!b->is_reachable)
        return;
    if (region == IR_RETURN_REGION) {
        ir_return(b, count ? values[0] : IR_NONE);
        return;
    }
    IrBuilderState *state = b->state;
    OpenRegion *target = &state->regions.items[region];
    if (!target->last_exit)
        note_whole_types(b, target, values, count);
    IrRef exit = append_with_leaves(b, OP_EXIT, target->opener, values, count);
    VEC_PUSH(builder_arena(b), &state->exits, (ExitRecord){exit, region, target->last_exit});
    target->last_exit = state->exits.count;
    b->is_reachable = false;
}

void ir_return(IrBuilder *b, IrRef value)
{
    if (b->is_reachable)
        append(b, OP_EXIT, IR_VOID, (const IrRef[]){IR_FUNCTION_REGION, value}, value ? 2 : 1);
    b->is_reachable = false;
}

void ir_repeat(IrBuilder *b, const IrRef *values, uint32_t count)
{
    if (!b->is_reachable)
        return;
    append_with_leaves(b, OP_REPEAT, innermost(b)->opener, values, count);
    innermost(b)->repeats = true;
    b->is_reachable = false;
}

void ir_unreachable(IrBuilder *b)
{
    if (b->is_reachable)
        append(b, OP_UNREACHABLE, IR_VOID, NULL, 0);
    b->is_reachable = false;
}

// Openers

static IrRegion open_region(IrBuilder *b, IrOp op, IrRef decider, const IrRef *args, uint32_t count,
                            uint32_t flags)
{
    IrBuilderState *state = b->state;
    OpenRegion region = {.op = op,
                         .numbered_before = state->numbered.count,
                         .first_parameter = state->parameters.count};
    if (b->is_reachable) {
        region.decider = decider;
        region.opener =
            decider ? append(b, OP_BLOCK, IR_VOID, NULL, 0) : append(b, op, IR_VOID, args, count);
        stored(b, region.opener)->flags = decider ? 0 : flags;
    }
    VEC_PUSH(builder_arena(b), &state->regions, region);
    return state->regions.count - 1;
}

static IrRef if_constant(IrRef value)
{
    return ir_is_constant(value) ? value : IR_NONE;
}

static void close_arm(IrBuilder *b)
{
    ir_exit(b, b->state->regions.count - 1, NULL, 0);
}

// `matches` matters only if the region has a decider.
static void open_arm(IrBuilder *b, IrOp marker, const IrRef *labels, uint32_t count, bool matches)
{
    OpenRegion *region = innermost(b);
    region->has_last_arm = count == 0;
    if (!region->opener)
        return;
    if (region->decider) {
        b->is_reachable = matches && !region->has_taken_arm;
        region->has_taken_arm |= matches;
        return;
    }
    ir_forget_values(b->state, region->numbered_before);
    append_with_leaves(b, marker, region->opener, labels, count);
    b->is_reachable = true;
}

IrRegion ir_block(IrBuilder *b, uint32_t flags)
{
    return open_region(b, OP_BLOCK, IR_NONE, NULL, 0, flags);
}

// Whether `test` having this value gives `condition` the same one.
static bool implies(const IrFunction *fn, IrRef test, bool value, IrRef condition)
{
    const IrInst *inst = ir_inst(fn, test);
    return test == condition || (inst->op == (value ? OP_AND : OP_OR) &&
                                 (inst->args[0] == condition || inst->args[1] == condition));
}

// The condition, or a constant if one of the nearest branches around it has tested it.
static IrRef as_known_here(const IrBuilder *b, IrRef condition)
{
    enum {
        MOST_REGIONS = 6
    };
    const OpenRegion *regions = b->state->regions.items;
    uint32_t count = b->state->regions.count;
    for (uint32_t i = count - min_u32(count, MOST_REGIONS); i < count; i++) {
        // The opener of a region that began before the condition cannot have tested it.
        if (regions[i].opener <= condition || stored(b, regions[i].opener)->op != OP_IF)
            continue;
        bool holds = !regions[i].has_last_arm;
        if (implies(b->fn, stored(b, regions[i].opener)->args[0], holds, condition))
            return ir_const_bool(b->module, holds);
    }
    return condition;
}

IrRegion ir_if(IrBuilder *b, IrRef condition, uint32_t flags)
{
    condition = as_known_here(b, condition);
    IrRegion depth = open_region(b, OP_IF, if_constant(condition), &condition, 1, flags);
    OpenRegion *region = innermost(b);
    if (region->decider) {
        region->has_taken_arm = ir_const_bits(b->module, condition, 0) != 0;
        b->is_reachable = region->has_taken_arm;
    }
    return depth;
}

void ir_else(IrBuilder *b)
{
    close_arm(b);
    open_arm(b, OP_ELSE, NULL, 0, true);
}

IrRegion ir_switch(IrBuilder *b, IrRef selector, uint32_t flags)
{
    IrRegion depth = open_region(b, OP_SWITCH, if_constant(selector), &selector, 1, flags);
    if (b->is_reachable)
        innermost(b)->selectors = ir_range_of(b->fn, selector);
    b->is_reachable = false;
    return depth;
}

// No two labels are equal, so counting them shows whether a value is left for the default.
static void count_labels(IrBuilder *b, const IrRef *labels, uint32_t count)
{
    OpenRegion *region = innermost(b);
    for (uint32_t i = 0; i < count; i++)
        region->label_count +=
            ir_range_holds(region->selectors, ir_const_as_float(b->module, labels[i], 0));
    if (count == 0 && region->label_count > region->selectors.most - region->selectors.least)
        ir_unreachable(b);
}

void ir_case(IrBuilder *b, const IrRef *labels, uint32_t count)
{
    close_arm(b);
    IrRef decider = innermost(b)->decider;
    bool matches = count == 0;
    for (uint32_t i = 0; i < count && decider; i++)
        matches |= ir_const_bits(b->module, labels[i], 0) == ir_const_bits(b->module, decider, 0);
    open_arm(b, OP_CASE, labels, count, matches);
    count_labels(b, labels, count);
}

IrRegion ir_loop(IrBuilder *b, const IrRef *initial, uint32_t count, uint32_t flags)
{
    IrBuilderState *state = b->state;
    collect_leaves(b, IR_NONE, initial, count);
    IrRef *leaves = state->leaves.items;
    IrRegion depth = open_region(b, OP_LOOP, IR_NONE, leaves, state->leaves.count, flags);
    IrRef opener = innermost(b)->opener;
    if (opener) {
        state->epoch++;
        for (uint32_t i = 0; i < state->leaves.count; i++) {
            const IrRef args[] = {opener, ir_literal(i)};
            leaves[i] = append(b, OP_PARAM, ir_value_type(b, leaves[i]), args, 2);
        }
    }
    const IrRef *next_leaf = leaves;
    for (uint32_t i = 0; i < count; i++) {
        IrRef parameter = join_leaves(b, ir_value_type(b, initial[i]), &next_leaf);
        VEC_PUSH(builder_arena(b), &state->parameters, parameter);
    }
    return depth;
}

IrRef ir_loop_parameter(const IrBuilder *b, IrRegion loop, uint32_t index)
{
    return b->state->parameters.items[b->state->regions.items[loop].first_parameter + index];
}

// Closing a region. Each of these leaves the leaves of its results in state->leaves.

static const ExitRecord *exit_record(const IrBuilder *b, uint32_t link)
{
    return &b->state->exits.items[link - 1];
}

// A block that is left only at its end needs no brackets, and its values stay in sight.
static bool dissolve_block(IrBuilder *b, const OpenRegion *region)
{
    if (stored(b, region->opener)->op != OP_BLOCK)
        return false;
    if (region->last_exit) {
        const ExitRecord *record = exit_record(b, region->last_exit);
        if (record->previous || record->inst != ir_inst_count(b->fn) - 1)
            return false;
        const IrInst *exit = stored(b, record->inst);
        collect_leaves(b, IR_NONE, exit->args + 1, exit->count - 1);
        b->fn->code.insts.count--;
        b->is_reachable = true;
    }
    if (region->opener == ir_inst_count(b->fn) - 1)
        b->fn->code.insts.count--;
    else
        *stored(b, region->opener) = (IrInst){.op = OP_NOP};
    return true;
}

static bool exits_to(const IrInst *inst, IrRef opener)
{
    return inst->op == OP_EXIT && inst->args[0] == opener;
}

// An `if` that only chooses values is a select.
static bool dissolve_empty_if(IrBuilder *b, const OpenRegion *region)
{
    enum {
        IF_EXIT_ELSE_EXIT = 4
    };
    IrRef opener = region->opener;
    if (stored(b, opener)->op != OP_IF || ir_inst_count(b->fn) != opener + IF_EXIT_ELSE_EXIT)
        return false;
    const IrInst then_exit = *stored(b, opener + 1);
    const IrInst else_exit = *stored(b, opener + 3);
    if (!exits_to(&then_exit, opener) || !exits_to(&else_exit, opener))
        return false;
    for (uint32_t i = 1; i < then_exit.count; i++) {
        if (ir_is_spirv_type(b->module, ir_value_type(b, then_exit.args[i])))
            return false;
    }

    IrRef condition = stored(b, opener)->args[0];
    b->fn->code.insts.count = opener;
    b->is_reachable = true;
    for (uint32_t i = 1; i < then_exit.count; i++) {
        IrRef choice = ir_select(b, condition, then_exit.args[i], else_exit.args[i]);
        VEC_PUSH(builder_arena(b), &b->state->leaves, choice);
    }
    return true;
}

// The value that every exit gives as this operand, if it is in sight after the region.
static IrRef common_value(const IrBuilder *b, const OpenRegion *region, uint32_t operand)
{
    IrRef common = IR_NONE;
    for (uint32_t link = region->last_exit; link; link = exit_record(b, link)->previous) {
        IrRef value = stored(b, exit_record(b, link)->inst)->args[operand];
        if (!common || ir_is_undefined(b->module, common))
            common = value;
        else if (value != common && !ir_is_undefined(b->module, value))
            return IR_NONE;
    }
    return ir_is_inst(common) && common > region->opener ? IR_NONE : common;
}

static void append_end(IrBuilder *b, const OpenRegion *region)
{
    IrBuilderState *state = b->state;
    ir_forget_values(state, region->numbered_before);
    IrRef end = append_marker(b, OP_END, region->opener);
    b->is_reachable = true;
    if (!region->last_exit) {
        ir_unreachable(b);
        return;
    }

    const IrInst model = *stored(b, exit_record(b, region->last_exit)->inst);
    for (uint32_t link = region->last_exit; link; link = exit_record(b, link)->previous) {
        if (stored(b, exit_record(b, link)->inst)->count != model.count)
            diag_internal(b->module->env, b->loc, "the exits of a region disagree");
    }
    uint32_t kept = 0;
    for (uint32_t i = 1; i < model.count; i++) {
        IrRef value = common_value(b, region, i);
        if (!value) {
            const IrRef args[] = {region->opener, ir_literal(kept++)};
            value = append(b, OP_RESULT, ir_value_type(b, model.args[i]), args, 2);
        }
        VEC_PUSH(builder_arena(b), &state->leaves, value);
    }
    if (kept == state->leaves.count)
        return;

    for (uint32_t link = region->last_exit; link; link = exit_record(b, link)->previous) {
        IrInst *exit = stored(b, exit_record(b, link)->inst);
        IrRef *args = ir_editable_args(exit);
        exit->count = 1;
        for (uint32_t i = 0; i < state->leaves.count; i++) {
            if (ir_is_inst(state->leaves.items[i]) && state->leaves.items[i] > end)
                args[exit->count++] = args[i + 1];
        }
    }
}

static void publish_results(IrBuilder *b, const OpenRegion *region)
{
    IrBuilderState *state = b->state;
    const IrRef *next_leaf = state->leaves.items;
    uint32_t count = region->whole_types ? region->whole_count : state->leaves.count;
    for (uint32_t i = 0; i < count; i++) {
        IrRef result =
            region->whole_types ? join_leaves(b, region->whole_types[i], &next_leaf) : next_leaf[i];
        VEC_PUSH(builder_arena(b), &state->results, result);
    }
}

void ir_end(IrBuilder *b)
{
    IrBuilderState *state = b->state;
    if (innermost(b)->op == OP_IF && !innermost(b)->has_last_arm)
        ir_else(b);
    else if (innermost(b)->op == OP_SWITCH && !innermost(b)->has_last_arm)
        ir_case(b, NULL, 0);
    close_arm(b);

    const OpenRegion region = VEC_POP(&state->regions);
    state->parameters.count = region.first_parameter;
    state->leaves.count = 0;
    state->results.count = 0;
    if (!region.opener)
        return;

    IrInst *opener = stored(b, region.opener);
    if (region.op == OP_LOOP && !region.repeats && opener->count == 0)
        *opener = (IrInst){.op = OP_BLOCK, .loc = opener->loc};
    if (!dissolve_block(b, &region) && !dissolve_empty_if(b, &region))
        append_end(b, &region);
    if (b->is_reachable)
        publish_results(b, &region);
}

IrRef ir_result(const IrBuilder *b, uint32_t index, IrType type)
{
    const IrRefVec *results = &b->state->results;
    return index < results->count ? results->items[index] : ir_undefined(b->module, type);
}

uint32_t ir_result_count(const IrBuilder *b)
{
    return b->state->results.count;
}

// Taking back

IrCheckpoint ir_checkpoint(const IrBuilder *b)
{
    const IrBuilderState *state = b->state;
    return (IrCheckpoint){.insts = ir_inst_count(b->fn),
                          .regions = state->regions.count,
                          .exits = state->exits.count,
                          .parameters = state->parameters.count,
                          .numbered = state->numbered.count};
}

void ir_roll_back(IrBuilder *b, const IrCheckpoint *checkpoint)
{
    IrBuilderState *state = b->state;
    while (state->exits.count > checkpoint->exits) {
        const ExitRecord *record = &VEC_POP(&state->exits);
        if (record->region < checkpoint->regions)
            state->regions.items[record->region].last_exit = record->previous;
    }
    ir_forget_values(state, checkpoint->numbered);
    state->regions.count = checkpoint->regions;
    state->parameters.count = checkpoint->parameters;
    b->fn->code.insts.count = checkpoint->insts;
    b->is_reachable = true;
}

IrRef ir_emit_if(IrBuilder *b, IrRef condition, const IrInst *inst)
{
    IrRegion guard = ir_if(b, condition, IR_FLAG_BRANCH);
    IrRef value = ir_emit_flagged(b, inst->op, inst->type, inst->flags, inst->args, inst->count);
    if (inst->type == IR_VOID) {
        ir_end(b);
        return IR_NONE;
    }
    ir_exit(b, guard, &value, 1);
    ir_else(b);
    IrRef zero = ir_const_zero(b->module, inst->type);
    ir_exit(b, guard, &zero, 1);
    ir_end(b);
    return ir_result(b, 0, inst->type);
}
