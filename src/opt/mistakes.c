// Reports the mistakes that show only after inlining and unrolling, as far as the module's meaning
// makes them errors: a path without a return, a value that nothing wrote, an index past an array.
//
// Needs:  no dead code.
// Leaves: no REFUSE. UNWRITTEN is banned, so the next copy of the function makes it zero.
#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/demand.h"
#include "opt/opt.h"

// A boolean output becomes all ones or zero by a select.
static bool only_converts(const IrFunction *fn, const IrInst *inst)
{
    // LLVM makes zero of an undefined integer that becomes a float, or wider.
    if (fn->module->meaning.is_checked_as_dxil && inst->op == OP_CONVERT &&
        !ir_is_float(ir_type_of(fn, inst->args[0])))
        return false;
    if (inst->op != OP_SELECT)
        return inst->op == OP_CONVERT || inst->op == OP_BITCAST;
    return ir_is_integer(inst->type) && inst->args[1] == ir_const_int(fn->module, inst->type, -1) &&
           ir_const_equals(fn->module, inst->args[2], 0);
}

// The UNWRITTEN that a component of a scalar or vector is, or NULL.
static const IrInst *unwritten_lane(const IrFunction *fn, IrRef value, uint32_t component)
{
    const IrInst *source = ir_inst(fn, ir_trace_lane(fn, value, component).source);
    while (only_converts(fn, source)) {
        IrLane lane = ir_trace_lane(fn, value, component);
        value = source->args[0];
        component = lane.component;
        source = ir_inst(fn, ir_trace_lane(fn, value, component).source);
    }
    return source->op == OP_UNWRITTEN ? source : NULL;
}

// An UNWRITTEN among the components in `mask`, or anywhere in an aggregate. Else NULL.
static const IrInst *unwritten_part(const IrFunction *fn, IrRef value, uint32_t mask)
{
    const IrInst *inst = ir_inst(fn, value);
    if (inst->op == OP_UNWRITTEN)
        return inst;
    const IrInst *found = NULL;
    if (inst->op == OP_CONSTRUCT) {
        for (uint32_t i = 0; i < inst->count && !found; i++)
            found = unwritten_part(fn, inst->args[i], UINT32_MAX);
    } else if (ir_is_inst(value) && ir_is_scalar_or_vector(inst->type)) {
        for (uint32_t i = 0; i < ir_width(inst->type) && !found; i++)
            found = mask >> i & 1 ? unwritten_lane(fn, value, i) : NULL;
    }
    return found;
}

static bool is_stray(const IrInst *unwritten)
{
    return ir_ref_index(unwritten->args[1]) != 0;
}

static bool is_refused(const IrFunction *fn, const IrInst *inst)
{
    return inst->op == OP_REFUSE &&
           (!inst->args[2] || unwritten_part(fn, inst->args[2], UINT32_MAX));
}

static bool has_refusal(const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        if (is_refused(fn, ir_inst(fn, ref)))
            return true;
    }
    return false;
}

// A counted loop may always return before its end, which shows only if it is unrolled.
static void report_refusals(const IrFunction *fn)
{
    if (ir_has_op(fn, OP_LOOP)) {
        IrFunction *unrolled = ir_copy_function(fn);
        opt_unroll(unrolled, &(UnrollRules){.unrolls_all = true});
        fn = unrolled;
    }
    Env *env = fn->module->env;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (is_refused(fn, inst))
            diag_error(env, inst->loc, ir_ref_index(inst->args[0]), "%s",
                       atom_text(env, ir_ref_index(inst->args[1])));
    }
}

static void settle_refusals(IrFunction *fn)
{
    if (has_refusal(fn))
        report_refusals(fn);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        if (ir_inst(fn, ref)->op == OP_REFUSE)
            fn->code.insts.items[ref] = (IrInst){.op = OP_NOP};
    }
    opt_dead_code(fn);
}

static void report_stray_index(const IrFunction *fn, SourceLoc loc)
{
    diag_error(fn->module->env, loc, DIAG_INDEX_RANGE,
               "this index is out of bounds once the code is inlined and unrolled");
}

// From model 5.1 the index of a resource goes into a table, which the host may make longer.
static bool is_stray_access(const IrFunction *fn, const IrInst *inst)
{
    return ir_has_stray_index(fn, inst) && (ir_space_of(inst->type) != IR_SPACE_RESOURCE ||
                                            fn->module->profile.model < MODEL(5, 1));
}

static uint32_t stored_mask(IrRef literal)
{
    return ir_ref_index(literal) ? ir_ref_index(literal) : UINT32_MAX;
}

// The components of an operand that the instruction computes with, and does not only move.
static uint32_t consumed_components(const IrFunction *fn, const IrInst *inst, uint32_t operand,
                                    Demand demand)
{
    if (only_converts(fn, inst))
        return 0;
    switch (inst->op) {
    case OP_LOOP:
    case OP_EXIT:
    case OP_REPEAT:
    case OP_VECTOR:
    case OP_CONSTRUCT:
    case OP_EXTRACT:
    case OP_PRECISE:
    case OP_SPIRV_VALUE: // It may be a select.
        return 0;
    case OP_SELECT: // A branch that writes a variable becomes a select, or logic for a boolean.
        return operand == 0 ? demand : 0;
    case OP_AND:
    case OP_OR:
        return ir_is_bool(inst->type) ? 0 : demand;
    case OP_EXTRACT_AT:
    case OP_INSERT_AT:
        return operand == 1 ? UINT32_MAX : 0;
    case OP_STORE: {
        IrSpace space = ir_space_of(ir_type_of(fn, inst->args[0]));
        // Of a struct in shared memory, only the members that are read count.
        bool may_be_unread =
            space == IR_SPACE_SHARED && !ir_is_numeric(ir_type_of(fn, inst->args[1]));
        if (space == IR_SPACE_FUNCTION || space == IR_SPACE_OUTPUT || may_be_unread)
            return 0;
        return stored_mask(inst->args[2]);
    }
    default:
        return ir_op_has_trait(inst->op, IR_TRAIT_PER_COMPONENT) ? demand : UINT32_MAX;
    }
}

static void report_unwritten(const IrFunction *fn, const IrInst *user, IrRef operand,
                             const IrInst *unwritten)
{
    Env *env = fn->module->env;
    const char *message =
        arena_format(env->arena, "'%s' is used here, but has not been given a value in full",
                     atom_text(env, ir_ref_index(unwritten->args[0])));
    bool is_whole_vector = ir_inst(fn, operand) == unwritten && !ir_is_scalar(unwritten->type);
    if (is_whole_vector || !fn->module->meaning.tolerates_unwritten_components)
        diag_error(env, user->loc, DIAG_UNINITIALIZED, "%s", message);
    else
        diag_warning(env, user->loc, DIAG_UNINITIALIZED, "%s", message);
}

static void report_operands(const IrFunction *fn, const IrInst *inst, Demand demand)
{
    const IrMeaning *meaning = &fn->module->meaning;
    for (uint32_t i = 0; i < inst->count; i++) {
        uint32_t mask = consumed_components(fn, inst, i, demand);
        const IrInst *unwritten = mask ? unwritten_part(fn, inst->args[i], mask) : NULL;
        if (!unwritten)
            continue;
        if (is_stray(unwritten) && meaning->stray_indices == IR_STRAY_READS_REFUSED)
            report_stray_index(fn, unwritten->loc);
        if (!is_stray(unwritten) && meaning->refuses_unwritten_operands)
            report_unwritten(fn, inst, inst->args[i], unwritten);
    }
}

static bool may_refuse_operands(const IrFunction *fn)
{
    bool has_stray = false;
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++)
        has_stray |= ir_inst(fn, ref)->op == OP_UNWRITTEN && is_stray(ir_inst(fn, ref));
    return has_stray || fn->module->meaning.refuses_unwritten_operands;
}

// What DXIL's validator refuses

// The sum of an undefined integer is undefined too.
static const IrInst *undefined_part(const IrFunction *fn, IrRef value, uint32_t mask)
{
    const IrInst *inst = ir_inst(fn, value);
    if (!ir_is_integer(inst->type) ||
        (inst->op != OP_ADD && inst->op != OP_SUB && inst->op != OP_XOR))
        return unwritten_part(fn, value, mask);
    if (inst->args[0] == inst->args[1])
        return NULL;
    const IrInst *left = unwritten_part(fn, inst->args[0], mask);
    return left ? left : unwritten_part(fn, inst->args[1], mask);
}

// With a constant or with another undefined value, the operation is folded.
static const IrInst *undefined_in_arithmetic(const IrFunction *fn, const IrInst *inst,
                                             Demand demand)
{
    if (!ir_is_scalar_or_vector(inst->type) || !ir_is_float(inst->type))
        return NULL;
    for (uint32_t i = 0; i < ir_width(inst->type); i++) {
        for (uint32_t side = 0; side < 2 && (demand >> i & 1); side++) {
            const IrInst *unwritten = unwritten_lane(fn, inst->args[side], i);
            IrRef other = inst->args[!side];
            if (unwritten && ir_is_inst(ir_trace_lane(fn, other, i).source) &&
                !unwritten_lane(fn, other, i))
                return unwritten;
        }
    }
    return NULL;
}

static const IrInst *refused_undefined(const IrFunction *fn, const IrInst *inst, Demand demand)
{
    switch (inst->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
        return undefined_in_arithmetic(fn, inst, demand);
    case OP_STORE:
        return ir_space_of(ir_type_of(fn, inst->args[0])) == IR_SPACE_STORAGE
                   ? undefined_part(fn, inst->args[1], stored_mask(inst->args[2]))
                   : NULL;
    case OP_BUFFER_STORE:
        return undefined_part(fn, inst->args[3], stored_mask(inst->args[4]));
    case OP_TEXEL_STORE:
        return undefined_part(fn, inst->args[IR_SLOT_VALUE], UINT32_MAX);
    case OP_SAMPLE:
    case OP_SAMPLE_LEVEL:
    case OP_GATHER:
        return unwritten_part(fn, inst->args[IR_SLOT_COORDINATE], UINT32_MAX);
    default:
        return NULL;
    }
}

// The first instruction that is refused, or NULL.
static const IrInst *find_undefined_use(const IrFunction *fn, const IrInst **unwritten)
{
    const Demand *demand = opt_find_demand(fn, DEMAND_FROM_EFFECTS, fn->module->env->scratch);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        *unwritten = refused_undefined(fn, ir_inst(fn, ref), demand[ref]);
        if (*unwritten && !is_stray(*unwritten))
            return ir_inst(fn, ref);
    }
    return NULL;
}

// The validator sees optimised code, in which a product with zero has taken its operand with it.
static const IrInst *find_lasting_use(const IrFunction *fn, const IrInst **unwritten)
{
    if (!ir_has_op(fn, OP_UNWRITTEN) || !find_undefined_use(fn, unwritten))
        return NULL;
    IrFunction *folded = ir_copy_function(fn);
    folded->allows_inexact = true;
    ir_refold(folded);
    opt_dead_code(folded);
    return find_undefined_use(folded, unwritten);
}

bool opt_uses_undefined(const IrFunction *fn)
{
    const IrInst *unwritten;
    return fn->module->meaning.is_checked_as_dxil && find_lasting_use(fn, &unwritten);
}

void opt_report_undefined(const IrFunction *fn)
{
    const IrInst *unwritten;
    const IrInst *user = find_lasting_use(fn, &unwritten);
    if (user)
        report_unwritten(fn, user, IR_NONE, unwritten);
}

// DXIL has no way to name such a component of a uniform, or such a local resource.
static void report_stray_parts(const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (inst->op != OP_ACCESS || !ir_has_stray_index(fn, inst))
            continue;
        IrSpace space = ir_space_of(inst->type);
        IrType whole = ir_pointee(ir_type_of(fn, inst->args[0]));
        if ((space == IR_SPACE_UNIFORM && ir_is_vector(whole)) ||
            (space == IR_SPACE_FUNCTION && ir_holds_handles(fn->module, whole)))
            report_stray_index(fn, inst->loc);
    }
}

// A hull shader must name its own control point, even if there is no other.
static bool has_needless_index(const IrFunction *fn, const IrInst *inst)
{
    if (inst->op != OP_ACCESS || ir_is_constant(inst->args[1]))
        return false;
    IrSpace space = ir_space_of(inst->type);
    return space != IR_SPACE_RESOURCE && space != IR_SPACE_OUTPUT &&
           ir_part_count(fn->module, ir_pointee(ir_type_of(fn, inst->args[0]))) == 1;
}

// Where no index may stray, one into a single element is zero.
static void settle_strays(IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        IrInst *inst = &fn->code.insts.items[ref];
        if (is_stray_access(fn, inst) || (inst->op == OP_UNWRITTEN && is_stray(inst)))
            report_stray_index(fn, inst->loc);
        else if (has_needless_index(fn, inst))
            ir_editable_args(inst)[1] = ir_const_u32(fn->module, 0);
    }
}

// The signature then shows which components of an output the shader writes.
static void narrow_output_store(IrFunction *fn, IrInst *store)
{
    IrType type = ir_type_of(fn, store->args[1]);
    if (ir_space_of(ir_type_of(fn, store->args[0])) != IR_SPACE_OUTPUT ||
        !ir_is_scalar_or_vector(type))
        return;
    // DXC copies the result of a patch constant function whole.
    if (fn->module->meaning.is_checked_as_dxil &&
        ir_global(fn->module, ir_pointer_root(fn, store->args[0]))->varying.is_per_patch)
        return;
    uint32_t mask =
        ir_ref_index(store->args[2]) ? ir_ref_index(store->args[2]) : ir_full_mask(type);
    for (uint32_t i = 0; i < ir_width(type); i++) {
        if (unwritten_lane(fn, store->args[1], i))
            mask &= ~(1u << i);
    }
    if (mask == 0)
        *store = (IrInst){.op = OP_NOP};
    else if (mask != ir_full_mask(type))
        ir_editable_args(store)[2] = ir_literal(mask);
}

// Other loads may still be joined again, which lets an array be indexed where it lies.
static void split_output_stores(IrFunction *fn)
{
    lower_aggregates(fn, 1 << IR_SPACE_OUTPUT, true);
    fn->keeps_loads_apart = false;
    opt_dead_code(fn);
}

void opt_mistakes(IrFunction *fn, bool leaves_outputs_unwritten)
{
    if (ir_has_op(fn, OP_REFUSE))
        settle_refusals(fn);
    if (fn->module->meaning.stray_indices == IR_STRAY_INDICES_REFUSED)
        settle_strays(fn);
    if (fn->module->meaning.is_checked_as_dxil)
        report_stray_parts(fn);
    if (leaves_outputs_unwritten && ir_has_op(fn, OP_UNWRITTEN))
        split_output_stores(fn);
    ir_ban(fn, OP_UNWRITTEN);
    if (!ir_has_op(fn, OP_UNWRITTEN) || !(leaves_outputs_unwritten || may_refuse_operands(fn)))
        return;

    Arena *scratch = fn->module->env->scratch;
    ArenaMark mark = arena_mark(scratch);
    const Demand *demand = opt_find_demand(fn, DEMAND_FROM_EFFECTS, scratch);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        IrInst *inst = &fn->code.insts.items[ref];
        report_operands(fn, inst, demand[ref]);
        if (inst->op == OP_STORE && leaves_outputs_unwritten)
            narrow_output_store(fn, inst);
    }
    arena_release(scratch, mark);
}
