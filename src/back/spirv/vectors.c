// Builds vectors and takes values apart, in the fewest instructions that we can find.
#include "back/spirv/emitter.h"

enum {
    MAX_LANES = 4,
    MAX_PATH = 8,
};

// The lanes of a VECTOR. All that are constant come from one constant vector of its type.
typedef struct Lanes {
    IrType type;
    uint32_t count;
    IrLane items[MAX_LANES];
    IrRef vectors[MAX_LANES]; // The distinct sources that are vectors.
    uint32_t vector_count;
    uint32_t scalar_count; // Of lanes.
} Lanes;

static uint32_t width_of(const SpirvEmitter *e, IrRef value)
{
    return ir_width(spirv_type_of(e, value));
}

static bool is_at_hand(const SpirvEmitter *e, IrLane lane)
{
    return !ir_is_inst(lane.source) || width_of(e, lane.source) == 1 ||
           map_get(&e->components, map_pair_key(lane.source, lane.component));
}

// Extracts a part of `value`, and reaches through the extracts that `value` is not written for yet.
static IrRef extract_part(SpirvEmitter *e, IrRef value, uint32_t index, IrType type)
{
    IrRef path[MAX_PATH];
    uint32_t first = MAX_PATH;
    path[--first] = ir_literal(index);
    for (const IrInst *outer = ir_inst(e->fn, value);
         outer->op == OP_EXTRACT && !e->slots[value].id && first > 1;
         outer = ir_inst(e->fn, value)) {
        path[--first] = outer->args[1];
        value = outer->args[0];
    }
    path[--first] = value;
    return spirv_op(e, SpvOpCompositeExtract, type, path + first, MAX_PATH - first);
}

// A component is extracted next to its vector, where every later use can share it.
IrRef spirv_component(SpirvEmitter *e, IrLane lane)
{
    IrType type = spirv_type_of(e, lane.source);
    if (ir_is_scalar(type))
        return lane.source;
    if (ir_is_constant(lane.source))
        return ir_const_part(e->module, lane.source, lane.component);

    uint64_t key = map_pair_key(lane.source, lane.component);
    IrRef component = map_get(&e->components, key);
    if (!component) {
        IrRef user = spirv_move_to(e, lane.source);
        component = extract_part(e, lane.source, lane.component, ir_scalar_of(type));
        spirv_move_to(e, user);
        map_put(e->arena, &e->components, key, component);
    }
    return component;
}

IrRef spirv_extract(SpirvEmitter *e, const IrInst *inst)
{
    uint32_t index = ir_ref_index(inst->args[1]);
    if (ir_is_scalar_or_vector(spirv_type_of(e, inst->args[0])))
        return spirv_component(e, (IrLane){inst->args[0], index});
    return extract_part(e, inst->args[0], index, inst->type);
}

static void add_source(const SpirvEmitter *e, Lanes *lanes, IrRef source)
{
    if (width_of(e, source) == 1) {
        lanes->scalar_count++;
        return;
    }
    for (uint32_t i = 0; i < lanes->vector_count; i++) {
        if (lanes->vectors[i] == source)
            return;
    }
    lanes->vectors[lanes->vector_count++] = source;
}

// Any value will do for an undefined lane, so it takes one from a vector that is there anyway.
static IrLane cheapest_lane(const SpirvEmitter *e, const IrInst *inst, uint32_t index)
{
    IrLane lane = ir_vector_lane(inst, index);
    for (uint32_t i = 0; i < inst->count / 2 && ir_is_undefined(e->module, lane.source); i++) {
        if (ir_is_inst(inst->args[i]) && spirv_type_of(e, inst->args[i]) == inst->type)
            return (IrLane){inst->args[i], index};
    }
    return lane;
}

static Lanes read_lanes(SpirvEmitter *e, const IrInst *inst)
{
    Lanes lanes = {.type = inst->type, .count = ir_width(inst->type)};
    uint64_t bits[MAX_LANES] = {0};
    bool has_constant = false;
    for (uint32_t i = 0; i < lanes.count; i++) {
        IrLane lane = lanes.items[i] = cheapest_lane(e, inst, i);
        has_constant |= ir_is_constant(lane.source);
        if (ir_is_constant(lane.source) && !ir_is_undefined(e->module, lane.source))
            bits[i] = ir_const_bits(e->module, lane.source, lane.component);
    }
    IrRef constants = has_constant ? ir_const_from_bits(e->module, inst->type, bits) : IR_NONE;
    for (uint32_t i = 0; i < lanes.count; i++) {
        if (ir_is_constant(lanes.items[i].source))
            lanes.items[i] = (IrLane){constants, i};
        add_source(e, &lanes, lanes.items[i].source);
    }
    return lanes;
}

// One OpCompositeConstruct, with a part for each run of lanes that share a source

static uint32_t run_length(const SpirvEmitter *e, const Lanes *lanes, uint32_t first)
{
    IrRef source = lanes->items[first].source;
    if (ir_is_constant(source) || width_of(e, source) == 1)
        return 1;
    uint32_t length = 1;
    while (first + length < lanes->count && lanes->items[first + length].source == source)
        length++;
    return length;
}

static bool is_whole_source(const SpirvEmitter *e, const IrLane *run, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++) {
        if (run[i].component != i)
            return false;
    }
    return length == width_of(e, run->source);
}

static uint32_t missing_components(const SpirvEmitter *e, const IrLane *run, uint32_t length)
{
    uint32_t missing = 0;
    for (uint32_t i = 0; i < length; i++)
        missing += !is_at_hand(e, run[i]);
    return missing;
}

static uint32_t construct_cost(const SpirvEmitter *e, const Lanes *lanes)
{
    uint32_t cost = 1;
    for (uint32_t i = 0, length; i < lanes->count; i += length) {
        length = run_length(e, lanes, i);
        cost += !is_whole_source(e, &lanes->items[i], length) &&
                missing_components(e, &lanes->items[i], length) > 0;
    }
    return cost;
}

static IrRef construct(SpirvEmitter *e, const Lanes *lanes)
{
    IrRef parts[MAX_LANES];
    uint32_t count = 0;
    for (uint32_t i = 0, length; i < lanes->count; i += length) {
        const IrLane *run = &lanes->items[i];
        length = run_length(e, lanes, i);
        if (is_whole_source(e, run, length)) {
            parts[count++] = run->source;
        } else if (missing_components(e, run, length) <= 1) {
            for (uint32_t j = 0; j < length; j++)
                parts[count++] = spirv_component(e, run[j]);
        } else {
            IrRef operands[2 + MAX_LANES] = {run->source, run->source};
            for (uint32_t j = 0; j < length; j++)
                operands[2 + j] = ir_literal(run[j].component);
            IrType type = ir_vector_type(ir_scalar_of(lanes->type), length);
            parts[count++] = spirv_op(e, SpvOpVectorShuffle, type, operands, 2 + length);
        }
    }
    return spirv_op(e, SpvOpCompositeConstruct, lanes->type, parts, count);
}

// Shuffles that bring in one vector after another, then an insert for each scalar

static bool lies_in_place(const SpirvEmitter *e, const Lanes *lanes)
{
    if (lanes->vector_count != 1 || spirv_type_of(e, lanes->vectors[0]) != lanes->type)
        return false;
    for (uint32_t i = 0; i < lanes->count; i++) {
        if (lanes->items[i].source == lanes->vectors[0] && lanes->items[i].component != i)
            return false;
    }
    return true;
}

static uint32_t shuffle_cost(const SpirvEmitter *e, const Lanes *lanes)
{
    if (lanes->vector_count == 0)
        return UINT32_MAX;
    uint32_t shuffles = lies_in_place(e, lanes) ? 0 : max_u32(lanes->vector_count - 1, 1);
    return shuffles + lanes->scalar_count;
}

static IrRef shuffle_vectors(SpirvEmitter *e, const Lanes *lanes)
{
    IrRef value = lanes->vectors[0];
    uint32_t width = width_of(e, value);
    uint32_t places[MAX_LANES]; // Of each lane in `value`, once it is there.
    for (uint32_t i = 0; i < lanes->count; i++)
        places[i] = lanes->items[i].source == value ? lanes->items[i].component : 0;

    for (uint32_t next = lanes->vector_count > 1; next < lanes->vector_count; next++) {
        IrRef operands[2 + MAX_LANES] = {value, lanes->vectors[next]};
        for (uint32_t i = 0; i < lanes->count; i++) {
            bool arrives = next > 0 && lanes->items[i].source == lanes->vectors[next];
            operands[2 + i] = ir_literal(arrives ? width + lanes->items[i].component : places[i]);
            places[i] = i;
        }
        value = spirv_op(e, SpvOpVectorShuffle, lanes->type, operands, 2 + lanes->count);
        width = lanes->count;
    }
    return value;
}

static IrRef shuffle(SpirvEmitter *e, const Lanes *lanes)
{
    IrRef value = lies_in_place(e, lanes) ? lanes->vectors[0] : shuffle_vectors(e, lanes);
    for (uint32_t i = 0; i < lanes->count; i++) {
        IrRef source = lanes->items[i].source;
        if (width_of(e, source) == 1)
            value =
                spirv_op(e, SpvOpCompositeInsert, lanes->type, WORDS(source, value, ir_literal(i)));
    }
    return value;
}

IrRef spirv_vector(SpirvEmitter *e, const IrInst *inst)
{
    spirv_type(e, inst->type); // Refuses more than MAX_LANES.
    Lanes lanes = read_lanes(e, inst);
    // On a tie the construct wins, because later code can share its extracts.
    bool is_swizzle = lanes.vector_count == 1 && lanes.scalar_count == 0;
    if (is_swizzle || shuffle_cost(e, &lanes) < construct_cost(e, &lanes))
        return shuffle(e, &lanes);
    return construct(e, &lanes);
}
