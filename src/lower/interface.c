// Redirects each access to an input or output to the native globals that stand for it.
//
// A path into the source's varying comes down to an element and a component, as numbers that may be
// known only at run time. A native global is seen as a list of slots, each a scalar or a vector.
#include "lower/interface.h"

#include "ir/rewrite.h"
#include "layout/varying.h"

typedef struct Access {
    IrBuilder *b;
    Interface *interface;
    const IrInst *inst; // A load, a store or an evaluation.
    const IrGlobal *declared;
    const VaryingAdapter *adapter;
    IrRef vertex;       // IR_NONE unless the native globals are arrayed.
    IrType native_type; // Without the vertex.
    bool is_by_columns;
} Access;

// A part of the source's varying.
typedef struct Part {
    IrType type;
    IrRef element;
    IrRef component;
    bool crosses_elements; // It is a row of a matrix whose elements are columns.
} Part;

typedef struct NativePlace {
    IrRef slot;
    IrRef component;
} NativePlace;

static Part part_of(const Access *a, Part whole, IrRef index)
{
    IrBuilder *b = a->b;
    Part part = whole;
    part.type = ir_part_type(b->module, whole.type, 0);
    part.crosses_elements = ir_is_matrix(whole.type) && a->is_by_columns;
    index = ir_convert(b, index, IR_U32);
    if (part.crosses_elements || (ir_is_vector(whole.type) && !whole.crosses_elements)) {
        part.component = index;
    } else {
        IrRef skipped = ir_binary_const(
            b, OP_MUL, index, varying_count_vectors(b->module, part.type, a->is_by_columns));
        part.element = ir_binary(b, OP_ADD, whole.element, skipped);
    }
    return part;
}

static Part part_at(const Access *a, Part whole, uint32_t index)
{
    return ir_is_scalar(whole.type) ? whole : part_of(a, whole, ir_const_u32(a->b->module, index));
}

// Slots

static IrType slot_type(const Access *a)
{
    return ir_row_type(ir_innermost_element(a->b->module, a->native_type));
}

static uint32_t slot_count(const Access *a)
{
    if (a->adapter->is_split)
        return varying_passed_shape(a->interface->entry, a->declared).count;
    return varying_count_vectors(a->b->module, a->native_type, false);
}

// A built-in takes the components one after another, unless it is an array of vectors.
static bool packs_components(const Access *a)
{
    return a->adapter->builtin && (ir_is_numeric(a->native_type) || ir_is_scalar(slot_type(a)));
}

static NativePlace place_of(const Access *a, Part part)
{
    IrBuilder *b = a->b;
    IrRef zero = ir_const_u32(b->module, 0);
    if (!packs_components(a))
        return (NativePlace){ir_binary_const(b, OP_ADD, part.element, a->adapter->first),
                             part.component};
    uint32_t width = varying_passed_shape(a->interface->entry, a->declared).width;
    IrRef number =
        ir_binary(b, OP_ADD, ir_binary_const(b, OP_MUL, part.element, width), part.component);
    number = ir_binary_const(b, OP_ADD, number, a->adapter->first);
    return ir_is_numeric(a->native_type) ? (NativePlace){zero, number}
                                         : (NativePlace){number, zero};
}

static bool is_beyond(const Access *a, IrRef index, uint32_t count)
{
    return ir_is_constant(index) && ir_const_as_index(a->b->module, index) >= count;
}

static bool lies_outside(const Access *a, NativePlace place)
{
    return is_beyond(a, place.slot, slot_count(a)) ||
           is_beyond(a, place.component, ir_width(slot_type(a)));
}

// The slot must then be compared with each number that it may be.
static bool is_unreachable_by_index(const Access *a, IrRef slot)
{
    return a->interface->rules->splits_elements && !ir_is_constant(slot);
}

static IrRef slot_pointer(const Access *a, IrRef slot)
{
    IrBuilder *b = a->b;
    IrRef pointer = a->adapter->native;
    if (a->adapter->is_split)
        pointer += ir_const_as_index(b->module, slot);
    if (a->vertex)
        pointer = ir_access(b, pointer, a->vertex);
    for (IrType type = a->native_type; !ir_is_scalar_or_vector(type);) {
        type = ir_part_type(b->module, type, 0);
        uint32_t step = varying_count_vectors(b->module, type, false);
        pointer = ir_access(b, pointer, ir_binary_const(b, OP_DIV, slot, step));
        slot = ir_binary_const(b, OP_REM, slot, step);
    }
    return pointer;
}

// Reading

static IrRef read_slot(const Access *a, IrRef slot)
{
    IrBuilder *b = a->b;
    if (is_unreachable_by_index(a, slot)) {
        IrRef chosen = read_slot(a, ir_const_u32(b->module, 0));
        for (uint32_t i = 1; i < slot_count(a); i++) {
            IrRef is_this = ir_binary_const(b, OP_EQ, slot, i);
            chosen = ir_select(b, is_this, read_slot(a, ir_const_u32(b->module, i)), chosen);
        }
        return chosen;
    }
    // What is not interpolated is the same everywhere.
    IrRef pointer = slot_pointer(a, slot);
    if (a->inst->op == OP_LOAD || a->adapter->is_per_vertex || !ir_is_float(slot_type(a)))
        return ir_load(b, pointer);
    return IR_EMIT(b, OP_EVALUATE, slot_type(a), pointer, a->inst->args[1], a->inst->args[2]);
}

// An index that varies chooses only among the source's components. The stage before need not write
// the rest of a wider slot, and old OpenGL does not link a shader that reads those.
static IrRef read_component(const Access *a, NativePlace place)
{
    IrRef slot = read_slot(a, place.slot);
    if (!ir_is_constant(place.component) && !a->adapter->builtin)
        slot =
            ir_slice(a->b, slot, 0, varying_passed_shape(a->interface->entry, a->declared).width);
    return ir_extract_at(a->b, slot, place.component);
}

static IrRef read_part(const Access *a, Part part)
{
    IrBuilder *b = a->b;
    uint32_t count = ir_part_count(b->module, part.type);
    IrRef *parts = ARENA_ARRAY(b->module->env->scratch, IrRef, count);
    if (!ir_is_scalar_or_vector(part.type)) {
        for (uint32_t i = 0; i < count; i++)
            parts[i] = read_part(a, part_at(a, part, i));
        return ir_construct(b, part.type, parts);
    }
    for (uint32_t i = 0; i < count; i++) {
        NativePlace place = place_of(a, part_at(a, part, i));
        parts[i] = lies_outside(a, place) ? ir_const_zero(b->module, ir_scalar_of(slot_type(a)))
                                          : read_component(a, place);
    }
    return ir_convert(b, ir_concatenate(b, parts, count), part.type);
}

// Writing

static IrRef native_value(const Access *a, IrRef value)
{
    IrBuilder *b = a->b;
    IrRef converted = ir_convert(b, value, slot_type(a));
    bool is_mask = ir_is_bool(ir_value_type(b, value)) && ir_is_integer(slot_type(a)) &&
                   !a->adapter->builtin && ir_promises(b->module, IR_PROMISE_TRUE_IS_ALL_ONES);
    return is_mask ? ir_unary(b, OP_NEGATE, converted) : converted;
}

// A whole element fills the rest of a wider slot with zeros, so that the store needs no mask.
static void write_slot(const Access *a, NativePlace place, IrRef value, uint32_t mask)
{
    IrBuilder *b = a->b;
    if (is_unreachable_by_index(a, place.slot)) {
        for (uint32_t i = 0; i < slot_count(a); i++) {
            ir_if(b, ir_binary_const(b, OP_EQ, place.slot, i), 0);
            write_slot(a, (NativePlace){ir_const_u32(b->module, i), place.component}, value, mask);
            ir_end(b);
        }
        return;
    }
    IrRef pointer = slot_pointer(a, place.slot);
    if (place.component) {
        ir_store(b, ir_access(b, pointer, place.component), value);
        return;
    }
    IrRef parts[] = {value, ir_const_zero(b->module, slot_type(a))};
    IrRef widened = ir_slice(b, ir_concatenate(b, parts, 2), 0, ir_width(slot_type(a)));
    IR_EMIT(b, OP_STORE, IR_VOID, pointer, widened, ir_literal(mask));
}

// Whether the part is a whole element, which one slot holds from its start.
static bool fills_slot(const Access *a, Part part, NativePlace place)
{
    uint32_t width = ir_width(part.type);
    VaryingShape shape = varying_passed_shape(a->interface->entry, a->declared);
    return !part.crosses_elements && width == shape.width && width <= ir_width(slot_type(a)) &&
           ir_const_equals(a->b->module, place.component, 0) &&
           (shape.count == 1 || !packs_components(a));
}

static void write_part(const Access *a, Part part, IrRef value, uint32_t mask)
{
    IrBuilder *b = a->b;
    if (ir_is_scalar_or_vector(part.type)) {
        NativePlace place = place_of(a, part);
        bool is_whole = fills_slot(a, part, place);
        if (is_whole)
            place.component = IR_NONE;
        if (is_whole || ir_is_scalar(part.type)) {
            if (!lies_outside(a, place))
                write_slot(a, place, native_value(a, value), mask);
            return;
        }
    }
    for (uint32_t i = 0; i < ir_part_count(b->module, part.type); i++) {
        if (!mask || (mask >> i & 1))
            write_part(a, part_at(a, part, i), ir_extract(b, value, i), 0);
    }
}

// Following the code

// A varying holds no struct, so its chain of accesses is short.
static Part follow(Access *a, IrRef pointer)
{
    IrBuilder *b = a->b;
    if (ir_is_global(pointer)) {
        IrRef zero = ir_const_u32(b->module, 0);
        return (Part){varying_type(b->module, a->declared), zero, zero, false};
    }
    const IrRef *operands = ir_inst(b->fn, pointer)->args;
    Part whole = follow(a, operands[0]);
    if (!ir_is_global(operands[0]) || !a->declared->varying.is_arrayed)
        return part_of(a, whole, operands[1]);
    a->vertex = operands[1];
    return whole;
}

static void declare_value(Interface *interface, const IrModule *module, IrSystemValue value,
                          SourceLoc loc)
{
    if (interface_add_value(interface, value))
        return;
    const char *name = ir_system_value_semantic(value);
    diag_fatal(module->env, loc, DIAG_UNSUPPORTED,
               "the target %s has no built-in for %s in a %s shader",
               module->env->options->target.name, *name ? name : ir_system_value_name(value),
               stage_name(interface->entry->stage));
}

static IrRef read_value(IrBuilder *b, Interface *interface, IrSystemValue value, IrType type)
{
    declare_value(interface, b->module, value, b->loc);
    return IR_EMIT(b, OP_SYSTEM_VALUE, type, ir_literal(value));
}

// `value` is IR_NONE unless it is stored.
static IrRef redirect(Access *a, IrRef pointer, IrRef value)
{
    IrBuilder *b = a->b;
    if (ir_is_global(pointer) && a->declared->varying.is_arrayed) {
        uint32_t count = ir_part_count(b->module, a->declared->type);
        IrRef *parts = ARENA_ARRAY(b->module->env->scratch, IrRef, count);
        for (uint32_t i = 0; i < count; i++) {
            IrRef part = value ? ir_extract(b, value, i) : IR_NONE;
            parts[i] = redirect(a, ir_access_part(b, pointer, i), part);
        }
        return value ? IR_NONE : ir_construct(b, a->declared->type, parts);
    }
    Part part = follow(a, pointer);
    if (!value)
        return read_part(a, part);
    // A hull shader writes only its own control point, which GLSL wants to see spelled out.
    if (a->vertex && a->interface->entry->stage == STAGE_HULL &&
        a->interface->rules->splits_elements)
        a->vertex = read_value(b, a->interface, IR_SV_CONTROL_POINT_ID, IR_I32);
    write_part(a, part, value, ir_ref_index(a->inst->args[2]));
    return IR_NONE;
}

static void check_access(const Access *a)
{
    Env *env = a->b->module->env;
    const char *target = env->options->target.name;
    const char *semantic = atom_text(env, a->declared->varying.semantic);
    if (!a->adapter->native)
        diag_fatal(env, a->declared->loc, DIAG_UNSUPPORTED,
                   "the target %s has no built-in for '%s' as an %s of a %s shader", target,
                   semantic, a->declared->space == IR_SPACE_OUTPUT ? "output" : "input",
                   stage_name(a->interface->entry->stage));
    if (a->inst->op != OP_EVALUATE)
        return;
    if (ir_ref_index(a->inst->args[1]) == IR_EVALUATE_AT_VERTEX && !a->adapter->is_per_vertex)
        diag_fatal(env, a->inst->loc, DIAG_UNSUPPORTED,
                   "the target %s does not support reading '%s' for each vertex", target, semantic);
    if (a->adapter->builtin && ir_is_float(a->inst->type))
        diag_fatal(env, a->inst->loc, DIAG_UNSUPPORTED,
                   "the target %s does not support evaluating the system value '%s'", target,
                   semantic);
}

static IrRef lower_access(IrBuilder *b, Interface *interface, const IrInst *inst, IrRef declared)
{
    Access a = {.b = b,
                .interface = interface,
                .inst = inst,
                .declared = ir_global(b->module, declared),
                .adapter = map_get_pointer(&interface->adapters, declared)};
    check_access(&a);
    a.native_type = varying_type(b->module, ir_global(b->module, a.adapter->native));
    a.is_by_columns = varying_is_by_columns(interface->entry, a.declared);
    if (a.adapter->is_per_vertex) {
        bool names_vertex =
            inst->op == OP_EVALUATE && ir_ref_index(inst->args[1]) == IR_EVALUATE_AT_VERTEX;
        a.vertex = names_vertex ? inst->args[2] : ir_const_u32(b->module, 0);
    }
    return redirect(&a, inst->args[0], inst->op == OP_STORE ? inst->args[1] : IR_NONE);
}

// IR_NONE unless the instruction reads or writes a varying that has an adapter.
static IrRef adapted_varying(const Interface *interface, const IrFunction *fn, const IrInst *inst)
{
    if (inst->op != OP_LOAD && inst->op != OP_STORE && inst->op != OP_EVALUATE)
        return IR_NONE;
    IrRef root = ir_pointer_root(fn, inst->args[0]);
    return ir_is_global(root) && map_get_pointer(&interface->adapters, root) ? root : IR_NONE;
}

// Declares the system values that are read up to the first access that must be redirected.
static bool find_adapted_access(Interface *interface, const IrFunction *fn)
{
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        if (adapted_varying(interface, fn, inst))
            return true;
        if (inst->op == OP_SYSTEM_VALUE)
            declare_value(interface, fn->module, ir_ref_index(inst->args[0]), inst->loc);
    }
    return false;
}

void lower_interface(Interface *interface, IrFunction *fn)
{
    bool may_have_work = interface->adapters.count || ir_has_op(fn, OP_SYSTEM_VALUE);
    if (!may_have_work || !find_adapted_access(interface, fn))
        return;
    IrRewrite rw;
    IrBuilder *b = ir_rewrite_begin(&rw, fn);
    for (IrInst in; ir_rewrite_next(&rw, &in);) {
        IrRef declared = adapted_varying(interface, fn, &in);
        if (declared)
            ir_rewrite_as(&rw, lower_access(b, interface, &in, declared));
        else if (in.op == OP_SYSTEM_VALUE)
            ir_rewrite_as(&rw, read_value(b, interface, ir_ref_index(in.args[0]), in.type));
        else
            ir_rewrite_keep(&rw);
    }
    ir_rewrite_end(&rw);
}
