// Rules for building values from parts and taking them apart again. These make copies of structs
// and arrays vanish: a part of a copy is that part of the original.
#include "ir/fold.h"
#include "ir/matrix.h"

// Arrays up to this long are taken apart to serve an index that is known only at run time.
enum {
    MAX_PARTS_TO_SPREAD = 32
};

// Constant lanes are stored as scalars, so that equal vectors look equal.
static IrLane canonical_lane(IrBuilder *b, IrLane lane)
{
    lane = ir_trace_lane(b->fn, lane.source, lane.component);
    if (ir_is_constant(lane.source) && !ir_is_scalar(ir_value_type(b, lane.source)))
        return (IrLane){ir_const_part(b->module, lane.source, lane.component), 0};
    return lane;
}

static IrRef fold_vector(IrBuilder *b, const IrInst *inst)
{
    uint32_t width = inst->count / 2;
    IrLane lanes[IR_MAX_WIDTH];
    uint64_t bits[IR_MAX_WIDTH];
    IrRef first_source = IR_NONE;
    bool has_changed = false;
    bool is_constant = true;
    bool is_identity = true;
    for (uint32_t i = 0; i < width; i++) {
        lanes[i] = canonical_lane(b, ir_vector_lane(inst, i));
        IrRef source = lanes[i].source;
        has_changed |= source != inst->args[i];
        if (ir_is_constant(source))
            bits[i] = ir_const_bits(b->module, source, 0);
        else
            is_constant = false;
        if (ir_is_undefined(b->module, source))
            continue;
        first_source = first_source ? first_source : source;
        is_identity &= source == first_source && lanes[i].component == i;
    }
    if (!first_source)
        return ir_undefined(b->module, inst->type);
    if (is_constant)
        return ir_const_from_bits(b->module, inst->type, bits);
    if (is_identity && ir_value_type(b, first_source) == inst->type)
        return first_source;
    return has_changed ? ir_vector(b, lanes, width) : IR_NONE;
}

// The pointer, if `value` is a load of what never changes and so may be read again, or in parts.
static IrRef pure_load_pointer(const IrBuilder *b, IrRef value)
{
    const IrInst *load = ir_match(b, value, OP_LOAD);
    return load && ir_effect(b->fn, load) == IR_EFFECT_PURE ? load->args[0] : IR_NONE;
}

// The value, or the pointer to read-only memory, of which `part` is part number `index`.
static IrRef whole_of(const IrBuilder *b, IrRef part, uint32_t index)
{
    const IrInst *extract = ir_match(b, part, OP_EXTRACT);
    if (extract)
        return extract->args[1] == ir_literal(index) ? extract->args[0] : IR_NONE;
    const IrInst *access = ir_match(b, pure_load_pointer(b, part), OP_ACCESS);
    if (access && !b->fn->keeps_loads_apart && ir_const_equals(b->module, access->args[1], index))
        return access->args[0];
    return IR_NONE;
}

static IrRef fold_construct(IrBuilder *b, const IrInst *inst)
{
    uint32_t constants = 0;
    while (constants < inst->count && ir_is_constant(inst->args[constants]))
        constants++;
    if (constants == inst->count)
        return ir_const_from_parts(b->module, inst->type, inst->args);

    IrRef whole = whole_of(b, inst->args[0], 0);
    if (!whole || ir_pointee(ir_value_type(b, whole)) != inst->type)
        return IR_NONE;
    for (uint32_t i = 1; i < inst->count; i++) {
        if (whole_of(b, inst->args[i], i) != whole)
            return IR_NONE;
    }
    return ir_is_pointer(ir_value_type(b, whole)) ? ir_load(b, whole) : whole;
}

// array[i].member becomes (that member of each element)[i], which often is an array that exists.
static IrRef extract_member_at(IrBuilder *b, const IrInst *element, uint32_t member, IrType type)
{
    const IrInst *array = ir_match(b, element->args[0], OP_CONSTRUCT);
    if (!array || array->count > MAX_PARTS_TO_SPREAD ||
        ir_type_kind(b->module, element->type) != IR_TYPE_STRUCT)
        return IR_NONE;
    IrRef members[MAX_PARTS_TO_SPREAD];
    for (uint32_t i = 0; i < array->count; i++)
        members[i] = ir_extract(b, array->args[i], member);
    IrRef spread = ir_construct(b, ir_array_type(b->module, type, array->count), members);
    return ir_extract_at(b, spread, element->args[1]);
}

static IrRef stray_part(IrBuilder *b, IrType whole, IrType part)
{
    if (ir_is_matrix(whole) && b->module->meaning.stray_indices != IR_STRAY_INDICES_REFUSED)
        return ir_const_zero(b->module, part);
    return ir_unwritten(b, part, ATOM_NONE, true);
}

static IrRef fold_extract(IrBuilder *b, const IrInst *inst)
{
    IrRef whole = inst->args[0];
    uint32_t index = ir_ref_index(inst->args[1]);
    uint32_t count = ir_part_count(b->module, ir_value_type(b, whole));
    if (count && index >= count)
        return stray_part(b, ir_value_type(b, whole), inst->type);
    if (ir_is_constant(whole))
        return ir_const_part(b->module, whole, index);

    const IrInst *source = ir_inst(b->fn, whole);
    switch (source->op) {
    case OP_UNWRITTEN:
        return IR_EMIT(b, OP_UNWRITTEN, inst->type, source->args[0], source->args[1]);
    case OP_VECTOR: {
        IrLane lane = ir_vector_lane(source, index);
        return ir_extract(b, lane.source, lane.component);
    }
    case OP_CONSTRUCT:
        return source->args[index];
    case OP_TRANSPOSE:
        if (!ir_match(b, source->args[0], OP_CONSTRUCT))
            return IR_NONE;
        return ir_matrix_column(b, source->args[0], index);
    case OP_EXTRACT_AT:
        return extract_member_at(b, source, index, inst->type);
    case OP_LOAD:
        if (ir_is_vector(source->type) || !pure_load_pointer(b, whole))
            return IR_NONE;
        return ir_load(b, ir_access_part(b, source->args[0], index));
    default:
        return IR_NONE;
    }
}

static IrRef fold_extract_at(IrBuilder *b, const IrInst *inst)
{
    IrRef whole = inst->args[0];
    IrRef index = inst->args[1];
    IrType type = ir_value_type(b, whole);
    if (ir_is_constant(index))
        return ir_extract_at(b, whole, index);
    if (ir_part_count(b->module, type) == 1)
        return ir_extract(b, whole, 0);
    if (ir_is_constant(whole) && ir_constant(b->module, whole)->kind >= IR_CONSTANT_ZERO)
        return ir_const_part(b->module, whole, 0);
    if (ir_match(b, whole, OP_UNWRITTEN) && !ir_is_vector(type))
        return ir_const_zero(b->module, inst->type);
    if (ir_is_vector(type)) {
        IrLane lane = ir_splat_lane(b->fn, whole);
        return lane.source ? ir_extract(b, lane.source, lane.component) : IR_NONE;
    }
    IrRef pointer = ir_is_constant(whole) && b->fn->makes_tables
                        ? ir_constant_table(b->module, whole)
                        : pure_load_pointer(b, whole);
    if (pointer)
        return ir_load(b, ir_access(b, pointer, index));
    // Handles cannot be put in memory to be indexed there.
    return ir_type_kind(b->module, inst->type) == IR_TYPE_RESOURCE ? ir_expand(b, inst) : IR_NONE;
}

static IrRef fold_transpose(IrBuilder *b, const IrInst *inst)
{
    IrRef matrix = inst->args[0];
    if (ir_is_constant(matrix))
        return ir_transpose_by_rows(b, matrix);
    const IrInst *inner = ir_match(b, matrix, OP_TRANSPOSE);
    return inner ? inner->args[0] : IR_NONE;
}

IrRef ir_fold_parts(IrBuilder *b, const IrInst *inst)
{
    switch (inst->op) {
    case OP_VECTOR:
        return fold_vector(b, inst);
    case OP_CONSTRUCT:
        return fold_construct(b, inst);
    case OP_EXTRACT:
        return fold_extract(b, inst);
    case OP_EXTRACT_AT:
        return fold_extract_at(b, inst);
    case OP_TRANSPOSE:
        return fold_transpose(b, inst);
    default:
        if (!ir_is_constant(inst->args[1]))
            return IR_NONE;
        return ir_insert(b, inst->args[0], ir_const_as_index(b->module, inst->args[1]),
                         inst->args[2]);
    }
}
