// Traces every handle to the one global that it comes from.
//
// In between, a handle is only its index into that global's arrays, so a choice between handles
// becomes a choice between indices. Each use gets a HANDLE of its own.
#include "ir/rewrite.h"
#include "opt/opt.h"

// Besides a global, an origin may be unknown so far (IR_NONE), or this.
#define SEVERAL_ORIGINS ir_literal(0)

typedef struct Resolver {
    IrRewrite rw;
    IrBuilder *b;
    const IrFunction *fn; // The old function.
    IrRef *origins;
    bool *is_non_uniform;
    bool *may_be_unset;
    IrRef last_choice; // The latest instruction so far that makes paths part.
    IrRef *ends;
    Map dimensions; // Of the textures behind samplers.
    bool has_marks; // Some value may be non-uniform.
    bool has_changed;
} Resolver;

static bool is_handle(const IrModule *module, IrType type)
{
    return ir_is_compound(type) && ir_compound(module, type)->kind == IR_TYPE_RESOURCE;
}

static IrRef origin_of(const Resolver *r, IrRef value)
{
    if (ir_is_global(value))
        return value;
    return ir_is_inst(value) ? r->origins[value] : IR_NONE;
}

static bool is_non_uniform(const Resolver *r, IrRef value)
{
    return ir_is_inst(value) && r->is_non_uniform[value];
}

static void flow_into(Resolver *r, IrRef receiver, IrRef value)
{
    IrRef origin = origin_of(r, value);
    IrRef *known = &r->origins[receiver];
    r->may_be_unset[receiver] |= !ir_is_inst(value) && !ir_is_global(value);
    if (origin && origin != *known && *known != SEVERAL_ORIGINS) {
        *known = *known ? SEVERAL_ORIGINS : origin;
        r->has_changed |= ir_inst(r->fn, receiver)->op == OP_PARAM;
    }
    if (is_non_uniform(r, value) && !r->is_non_uniform[receiver]) {
        r->is_non_uniform[receiver] = true;
        r->has_changed |= ir_inst(r->fn, receiver)->op == OP_PARAM;
    }
}

static bool may_choose_marked_constant(const Resolver *r, const IrInst *inst)
{
    return r->fn->module->marks_constants_non_uniform &&
           (inst->op == OP_SELECT || inst->op == OP_RESULT);
}

static void trace_value(Resolver *r, IrRef ref, const IrInst *inst)
{
    if (inst->op == OP_NON_UNIFORM)
        r->is_non_uniform[ref] = true;
    bool may_inherit = r->has_marks && ir_op_info[inst->op].effect != IR_EFFECT_WAVE;
    for (uint32_t i = 0; i < inst->count && may_inherit; i++)
        r->is_non_uniform[ref] |= is_non_uniform(r, inst->args[i]);

    if (ir_space_of(inst->type) == IR_SPACE_RESOURCE) {
        r->origins[ref] = origin_of(r, inst->args[0]);
    } else if (!is_handle(r->fn->module, inst->type)) {
        return;
    } else if (inst->op == OP_SELECT) {
        flow_into(r, ref, inst->args[1]);
        flow_into(r, ref, inst->args[2]);
    } else if (inst->op == OP_NON_UNIFORM ||
               (inst->op == OP_LOAD &&
                ir_space_of(ir_type_of(r->fn, inst->args[0])) == IR_SPACE_RESOURCE)) {
        r->origins[ref] = origin_of(r, inst->args[0]);
    } else {
        r->origins[ref] = SEVERAL_ORIGINS;
    }
}

static void trace_once(Resolver *r)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(r->fn); ref++) {
        const IrInst *inst = ir_inst(r->fn, ref);
        r->is_non_uniform[ref] |= may_choose_marked_constant(r, inst);
        if (inst->op == OP_LOOP) {
            for (uint32_t i = 0; i < inst->count; i++)
                flow_into(r, ref + 1 + i, inst->args[i]);
        } else if (inst->op == OP_EXIT || inst->op == OP_REPEAT) {
            IrRef before = inst->op == OP_EXIT ? r->ends[inst->args[0]] : inst->args[0];
            for (uint32_t i = 1; i < inst->count && inst->args[0] != IR_FUNCTION_REGION; i++)
                flow_into(r, before + i, inst->args[i]);
        } else if (ir_op_info[inst->op].effect != IR_EFFECT_CONTROL) {
            trace_value(r, ref, inst);
        }
    }
}

static void trace(Resolver *r, Arena *arena)
{
    uint32_t count = ir_inst_count(r->fn);
    r->origins = ARENA_ARRAY(arena, IrRef, count);
    r->is_non_uniform = ARENA_ARRAY(arena, bool, count);
    r->may_be_unset = ARENA_ARRAY(arena, bool, count);
    r->ends = ir_find_ends(r->fn, arena);
    r->has_marks = ir_has_op(r->fn, OP_NON_UNIFORM) || r->fn->module->marks_constants_non_uniform;
    // Another round is needed only for what comes back to the head of a loop.
    do {
        r->has_changed = false;
        trace_once(r);
    } while (r->has_changed);
}

// The new value of an operand that was a handle, or a pointer to some.
static IrRef index_of(const Resolver *r, IrRef old)
{
    IrRef index = ir_reader_map(&r->rw.reader, old);
    bool is_index = ir_is_inst(old) && ir_value_type(r->b, index) == IR_U32;
    return is_index ? index : ir_const_u32(r->b->module, 0);
}

// Behind a further choice, the paths that have no handle may all have turned away. From model 6.6
// on DXC leaves an undefined handle in its code.
static bool is_used_unset(const Resolver *r, IrRef old_handle)
{
    const IrModule *module = r->fn->module;
    return module->meaning.is_checked_as_dxil && module->profile.model < MODEL(6, 6) &&
           ir_is_inst(old_handle) && r->may_be_unset[old_handle] && r->last_choice < old_handle &&
           ir_inst(r->fn, old_handle)->op != OP_PARAM;
}

static IrRef checked_origin(const Resolver *r, IrRef old_handle)
{
    IrRef origin = origin_of(r, old_handle);
    if (ir_is_global(origin) && is_used_unset(r, old_handle))
        diag_fatal(r->b->module->env, r->b->loc, DIAG_RESOURCE,
                   "this resource is not initialised on every path");
    if (ir_is_global(origin))
        return origin;
    diag_fatal(r->b->module->env, r->b->loc, DIAG_RESOURCE,
               origin ? "this resource must be one global resource, or an element of one global "
                        "array, whichever way the shader runs"
                      : "this resource was never initialised");
}

static IrRef emit_handle(Resolver *r, IrRef global, IrRef old_handle)
{
    IrType type = ir_global(r->b->module, global)->type;
    IrType element = ir_innermost_element(r->b->module, type);
    IrRef index = element == type ? IR_NONE : index_of(r, old_handle);
    uint32_t flags = ir_is_inst(index) && is_non_uniform(r, old_handle) ? IR_FLAG_NON_UNIFORM : 0;
    r->b->flags = 0;
    return ir_emit_flagged(r->b, OP_HANDLE, element, flags, (const IrRef[]){global, index}, 2);
}

static IrType with_element(IrModule *module, IrType type, IrType element)
{
    if (ir_type_kind(module, type) != IR_TYPE_ARRAY)
        return element;
    const IrCompoundType *array = ir_compound(module, type);
    return ir_array_type(module, with_element(module, array->element, element), array->count);
}

// Below model 4 each element of a sampler has its own kind of texture, and 1D is a kind of 2D.
// From then on the whole sampler has one.
static void check_dimension(Resolver *r, IrRef sampler, IrRef index, IrDimension dimension)
{
    IrModule *module = r->b->module;
    uint64_t key = sampler;
    if (module->profile.model < MODEL(4, 0)) {
        key = map_pair_key(ir_is_constant(index) ? index : IR_NONE, sampler);
        dimension = dimension == IR_DIMENSION_1D ? IR_DIMENSION_2D : dimension;
    }
    IrDimension known = map_get(&r->dimensions, key);
    if (known && known != dimension)
        diag_fatal(module->env, r->b->loc, DIAG_RESOURCE,
                   "sampler '%s' is used with textures of different dimensions",
                   atom_text(module->env, ir_global(module, sampler)->name));
    map_put(module->env->arena, &r->dimensions, key, dimension);
}

static IrRef companion_texture(Resolver *r, IrRef sampler, IrDimension dimension)
{
    IrModule *module = r->b->module;
    const IrGlobal *owner = ir_global(module, sampler);
    IrResourceType texture = {
        .kind = IR_RESOURCE_TEXTURE, .dimension = dimension, .element = ir_vector_type(IR_F32, 4)};
    IrType type = with_element(module, owner->type, ir_resource_type(module, &texture));
    uint64_t key = map_pair_key(dimension, sampler);
    IrRef companion = map_get(&module->companion_index, key);
    if (!companion) {
        IrGlobal global = {.name = owner->name,
                           .loc = owner->loc,
                           .type = type,
                           .space = IR_SPACE_RESOURCE,
                           .binding = {.role = IR_ROLE_COMPANION_TEXTURE, .sampler = sampler}};
        companion = ir_add_global(module, &global);
        map_put(module->env->arena, &module->companion_index, key, companion);
    }
    return companion;
}

// Of the instructions that give no handle.
static bool may_take_handles(IrOp op)
{
    return !ir_op_has_trait(op, IR_TRAIT_PER_COMPONENT) && op != OP_VECTOR && op != OP_EXTRACT &&
           op != OP_LOAD && op != OP_ACCESS;
}

static void resolve_operands(Resolver *r, const IrInst *old)
{
    IrRef *operands = r->rw.reader.operands.items;
    bool passes_on = ir_op_info[old->op].effect == IR_EFFECT_CONTROL;
    for (uint32_t i = 0; i < old->count; i++) {
        IrRef operand = old->args[i];
        IrType type = ir_type_of(r->fn, operand);
        if (!is_handle(r->fn->module, type))
            continue;
        if (passes_on)
            operands[i] = index_of(r, operand);
        else if (old->op == OP_STORE || old->op == OP_CONSTRUCT)
            operands[i] = ir_undefined(r->b->module, type); // Its use gets the error.
        else
            operands[i] = emit_handle(r, checked_origin(r, operand), operand);
    }
    if (ir_op_info[old->op].operand_count == IR_SLOT_COUNT && old->args[IR_SLOT_DIMENSION]) {
        IrRef sampler = old->args[IR_SLOT_SAMPLER];
        IrDimension dimension = ir_ref_index(old->args[IR_SLOT_DIMENSION]);
        check_dimension(r, checked_origin(r, sampler), index_of(r, sampler), dimension);
        IrRef texture = companion_texture(r, checked_origin(r, sampler), dimension);
        operands[IR_SLOT_TEXTURE] = emit_handle(r, texture, sampler);
        operands[IR_SLOT_DIMENSION] = IR_NONE;
    }
}

static IrRef flatten_index(Resolver *r, const IrInst *old, IrRef index)
{
    uint32_t stride = ir_flat_length(r->b->module, ir_pointee(old->type));
    IrRef offset = ir_binary_const(r->b, OP_MUL, ir_convert(r->b, index, IR_U32), stride);
    return ir_binary(r->b, OP_ADD, index_of(r, old->args[0]), offset);
}

// The instruction gives a handle, or a pointer to some.
static IrRef resolve_to_index(Resolver *r, const IrInst *old, const IrInst *in)
{
    if (old->op == OP_ACCESS)
        return flatten_index(r, old, in->args[1]);
    if (old->op == OP_SELECT)
        return ir_select(r->b, in->args[0], index_of(r, old->args[1]), index_of(r, old->args[2]));
    return index_of(r, old->args[0]);
}

// Evaluating goes back to the input itself, so the value must be made of inputs' components.
static IrRef resolve_evaluation(Resolver *r, const IrInst *in)
{
    IrBuilder *b = r->b;
    IrLane lanes[IR_MAX_WIDTH] = {{IR_NONE, 0}};
    for (uint32_t i = 0; i < ir_width(in->type); i++) {
        lanes[i] = ir_trace_lane(b->fn, in->args[0], i);
        const IrInst *load = ir_inst(b->fn, lanes[i].source);
        if (load->op != OP_LOAD || ir_space_of(ir_value_type(b, load->args[0])) != IR_SPACE_INPUT)
            diag_fatal(b->module->env, in->loc, DIAG_TYPE, "only a shader input can be evaluated");
        lanes[i].source =
            IR_EMIT(b, OP_EVALUATE, load->type, load->args[0], in->args[1], in->args[2]);
    }
    return ir_vector(b, lanes, ir_width(in->type));
}

void opt_resolve(IrFunction *fn)
{
    Resolver r = {0};
    r.b = ir_rewrite_begin(&r.rw, fn);
    r.fn = &r.rw.old;
    trace(&r, fn->module->env->scratch);
    for (IrInst in; ir_rewrite_next(&r.rw, &in);) {
        const IrInst *old = ir_inst(r.fn, ir_rewrite_position(&r.rw));
        if (old->op == OP_IF || old->op == OP_SWITCH)
            r.last_choice = ir_rewrite_position(&r.rw);
        bool gives_handle =
            ir_space_of(in.type) == IR_SPACE_RESOURCE || is_handle(fn->module, in.type);
        if (gives_handle && ir_op_info[in.op].effect != IR_EFFECT_CONTROL) {
            ir_rewrite_as(&r.rw, resolve_to_index(&r, old, &in));
        } else if (in.op == OP_NON_UNIFORM) {
            ir_rewrite_as(&r.rw, in.args[0]);
        } else if (in.op == OP_EVALUATE) {
            ir_rewrite_as(&r.rw, resolve_evaluation(&r, &in));
        } else if (in.op == OP_LOAD &&
                   ir_space_of(ir_type_of(r.fn, old->args[0])) == IR_SPACE_RESOURCE) {
            // A copy of a whole array. Whatever uses an element of it gets the error.
            ir_rewrite_as(&r.rw, ir_undefined(fn->module, in.type));
        } else {
            if (may_take_handles(in.op))
                resolve_operands(&r, old);
            ir_rewrite_keep(&r.rw);
        }
    }
    ir_rewrite_end(&r.rw);
}
