// One walk guesses of each value whether unrolling would make it constant. A wrong guess costs time
// or leaves a loop as it is, and never changes a result.
#include "opt/loops.h"

#include "ir/constant.h"
#include "ir/range.h"

typedef struct Value {
    IrRef varies_in; // The innermost loop whose parameters it is computed from.
    bool may_fold;
} Value;

typedef struct OpenRegion {
    IrRef opener;
    IrRef loop; // The innermost one, which may be itself.
    IrRef outermost_target;
    uint32_t lasting;     // The instructions in it that each trip of that loop would leave behind.
    uint32_t guard_count; // The branches in it that may leave that loop, and may be decided.
    IrRef last_guard;     // Of those that stand directly in it.
} OpenRegion;

typedef struct Surveyor {
    const IrFunction *fn;
    Arena *arena;
    LoopSurvey survey;
    Value *values;
    VEC(OpenRegion) open;
} Surveyor;

static bool holds_handles(const IrFunction *fn, IrRef pointer)
{
    return ir_holds_handles(fn->module, ir_pointee(ir_type_of(fn, pointer)));
}

// The operand that no target, or not this profile, can take from a value known only at run time.
static IrRef operand_needed_constant(const IrFunction *fn, const IrInst *inst)
{
    switch (inst->op) {
    case OP_ACCESS:
        if (ir_space_of(inst->type) == IR_SPACE_RESOURCE)
            return fn->module->profile.model < MODEL(5, 1) ? inst->args[1] : IR_NONE;
        return holds_handles(fn, inst->args[0]) ? inst->args[1] : IR_NONE;
    case OP_EXTRACT_AT:
        return ir_holds_handles(fn->module, inst->type) ? inst->args[1] : IR_NONE;
    case OP_SELECT:
        return ir_holds_handles(fn->module, inst->type) ? inst->args[0] : IR_NONE;
    case OP_SAMPLE:
    case OP_SAMPLE_LEVEL:
        return inst->args[IR_SLOT_OFFSET];
    case OP_TEXEL_LOAD: {
        IrRef sample = inst->args[IR_SLOT_SAMPLE_INDEX];
        bool needs_constant_sample = fn->module->profile.model == MODEL(4, 0) && ir_is_inst(sample);
        return needs_constant_sample ? sample : inst->args[IR_SLOT_OFFSET];
    }
    case OP_GATHER:
        return fn->module->profile.model < MODEL(5, 0) ? inst->args[IR_SLOT_OFFSET] : IR_NONE;
    default:
        return IR_NONE;
    }
}

// A counter that starts at a thread's place in its group may leave after one trip in every thread.
static bool has_few_values(const IrFunction *fn, IrRef value)
{
    IrRange range = ir_is_integer(ir_type_of(fn, value)) ? ir_range_of(fn, value)
                                                         : (IrRange){0, UINT32_MAX, false};
    return range.most - range.least < UINT16_MAX;
}

static bool may_fold(const Surveyor *s, IrRef value)
{
    return ir_is_inst(value) ? s->values[value].may_fold : ir_is_constant(value);
}

// `hopeful` is how many of its operands may fold.
static bool may_fold_with(const Surveyor *s, const IrInst *inst, uint32_t hopeful)
{
    if (inst->op == OP_LOAD)
        return ir_space_of(ir_type_of(s->fn, inst->args[0])) == IR_SPACE_CONSTANT;
    if (ir_op_info[inst->op].effect > IR_EFFECT_QUAD)
        return false;
    bool one_may_decide = ir_op_class(inst->op) == IR_CLASS_PARTS || inst->op == OP_AND ||
                          inst->op == OP_OR || inst->op == OP_SELECT || inst->op == OP_WITHIN;
    return one_may_decide ? hopeful > 0 : hopeful == inst->count;
}

static void note_value(Surveyor *s, IrRef ref, const IrInst *inst)
{
    Value *value = &s->values[ref];
    uint32_t hopeful = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        hopeful += may_fold(s, inst->args[i]);
        if (ir_is_inst(inst->args[i]))
            value->varies_in = max_u32(value->varies_in, s->values[inst->args[i]].varies_in);
    }
    value->may_fold = may_fold_with(s, inst, hopeful);
    if (!s->survey.loops[value->varies_in])
        return;

    OpenRegion *region = &VEC_LAST(&s->open);
    region->lasting += !value->may_fold && value->varies_in == region->loop &&
                       ir_op_class(inst->op) != IR_CLASS_PARTS;
    IrRef operand = operand_needed_constant(s->fn, inst);
    if (ir_is_inst(operand) && s->survey.loops[s->values[operand].varies_in])
        s->survey.loops[s->values[operand].varies_in]->is_needed_unrolled = true;
}

static void note_parameter(Surveyor *s, IrRef ref, const IrInst *inst)
{
    IrRef loop = inst->args[0];
    if (loop == IR_FUNCTION_REGION)
        return;
    IrRef first = ir_inst(s->fn, loop)->args[ir_ref_index(inst->args[1])];
    s->values[ref] = (Value){loop, may_fold(s, first) || has_few_values(s->fn, first)};
}

// How often the loop repeats, give or take one, if the guard compares a plain counter with a
// constant. Otherwise zero.
static double count_trips(const IrFunction *fn, IrRef loop, IrRef guard, const IrInst *repeat)
{
    const IrInst *test = ir_inst(fn, ir_inst(fn, guard)->args[0]);
    if (test->op == OP_NOT)
        test = ir_inst(fn, test->args[0]);
    if (repeat->op != OP_REPEAT || ir_op_class(test->op) != IR_CLASS_COMPARISON)
        return 0;
    const IrInst *counter = ir_inst(fn, test->args[0]);
    if (counter->op != OP_PARAM || counter->args[0] != loop)
        return 0;
    uint32_t index = ir_ref_index(counter->args[1]);
    IrRef first = ir_inst(fn, loop)->args[index];
    const IrInst *step = ir_inst(fn, repeat->args[index + 1]);
    if (step->op != OP_ADD || step->args[0] != test->args[0] || !ir_is_constant(step->args[1]) ||
        !ir_is_constant(first) || !ir_is_constant(test->args[1]))
        return 0;
    double stride = ir_const_as_float(fn->module, step->args[1], 0);
    double distance =
        ir_const_as_float(fn->module, test->args[1], 0) - ir_const_as_float(fn->module, first, 0);
    return stride * distance > 0 ? distance / stride : 0;
}

static void close_region(Surveyor *s, IrRef end)
{
    const OpenRegion region = VEC_POP(&s->open);
    OpenRegion *outer = &VEC_LAST(&s->open);
    outer->outermost_target = min_u32(outer->outermost_target, region.outermost_target);
    const IrInst *opener = ir_inst(s->fn, region.opener);
    if (opener->op == OP_LOOP) {
        LoopFacts *facts = s->survey.loops[region.opener];
        facts->end = end;
        facts->may_be_counted = region.guard_count > 0;
        if (region.guard_count == 1 && region.last_guard)
            facts->likely_size =
                region.lasting *
                count_trips(s->fn, region.opener, region.last_guard, ir_inst(s->fn, end - 1));
        return;
    }
    bool may_be_decided = opener->op != OP_BLOCK && may_fold(s, opener->args[0]);
    if (!may_be_decided)
        outer->lasting += region.lasting;
    if (region.outermost_target > region.loop)
        return;
    s->survey.guards[region.opener] = region.loop;
    outer->guard_count += region.guard_count + may_be_decided;
    if (may_be_decided)
        outer->last_guard = region.opener;
}

static void note_structure(Surveyor *s, IrRef ref, const IrInst *inst)
{
    OpenRegion *region = &VEC_LAST(&s->open);
    if (inst->op == OP_LOOP)
        s->survey.loops[ref] = ARENA_NEW(s->arena, LoopFacts);
    if (ir_op_has_trait(inst->op, IR_TRAIT_OPENS)) {
        IrRef loop = inst->op == OP_LOOP ? ref : region->loop;
        VEC_PUSH(s->arena, &s->open,
                 (OpenRegion){.opener = ref, .loop = loop, .outermost_target = ref});
    } else if (inst->op == OP_PARAM) {
        note_parameter(s, ref, inst);
    } else if (inst->op == OP_RESULT) {
        s->values[ref].may_fold = true;
    } else if (inst->op == OP_EXIT) {
        region->outermost_target = min_u32(region->outermost_target, inst->args[0]);
    } else if (inst->op == OP_END) {
        close_region(s, ref);
    }
}

LoopSurvey opt_survey_loops(const IrFunction *fn, Arena *arena)
{
    uint32_t count = ir_inst_count(fn);
    Surveyor s = {
        .fn = fn,
        .arena = arena,
        .survey = {ARENA_ARRAY(arena, LoopFacts *, count), ARENA_ARRAY(arena, IrRef, count)},
        .values = ARENA_ARRAY(arena, Value, count)};
    VEC_PUSH(arena, &s.open,
             (OpenRegion){.opener = IR_FUNCTION_REGION, .outermost_target = IR_FUNCTION_REGION});
    for (IrRef ref = IR_FUNCTION_REGION + 1; ref < count - 1; ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (ir_op_info[inst->op].effect == IR_EFFECT_CONTROL)
            note_structure(&s, ref, inst);
        else
            note_value(&s, ref, inst);
    }
    return s.survey;
}
