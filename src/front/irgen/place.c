// Narrows, reads and writes places.
//
// A write touches only what the source names wherever a pointer reaches it, because other threads
// may own the neighbouring components of shared memory.
#include "front/builtins/emit.h"
#include "front/irgen/stage.h"

#include <string.h>

// Makes the place a part of what it was.
static void derive(Emitter *e, Place *place, PlaceKind kind, const AstType *type)
{
    const Place *whole = arena_copy(e->gen->env->arena, place, sizeof(*place));
    *place = (Place){
        .kind = (uint8_t)kind,
        .is_precise = whole->is_precise,
        .is_write_only = whole->is_write_only,
        .type = type->plain,
        .whole = whole,
    };
}

static IrRef extract_part(Emitter *e, IrRef value, IrRef index)
{
    IrModule *module = e->gen->module;
    IrType type = ir_value_type(e->b, value);
    if (ir_type_kind(module, type) == IR_TYPE_STRUCT)
        return ir_extract(e->b, value, (uint32_t)ir_const_as_int(module, index, 0));
    return ir_extract_at(e->b, value, index);
}

static void select_part(Emitter *e, Place *place, IrRef index, const AstType *type)
{
    place->name = ATOM_NONE;
    if (place->kind == PLACE_POINTER) {
        place->ref = ir_access(e->b, place->ref, index);
    } else if (place->kind == PLACE_ADDRESS) {
        address_select_part(e, place, index);
    } else if (place->kind == PLACE_VALUE) {
        place->ref = extract_part(e, place->ref, index);
    } else {
        derive(e, place, PLACE_PART, type);
        place->index = index;
    }
    place->type = type->plain;
}

// Once a place among the varyings is down to one global, a pointer reaches it.
static void settle_varying(Emitter *e, Place *place)
{
    IrRef pointer = varying_pointer(e, place->varying, place->type, place->index);
    if (pointer != IR_NONE) {
        place->is_precise |= ir_global(e->gen->module, place->varying->global)->is_precise;
        place->kind = PLACE_POINTER;
        place->ref = pointer;
    }
}

void place_member(Emitter *e, Place *place, const AstVariable *field)
{
    Generator *gen = e->gen;
    place->is_precise |= (field->qualifiers & AST_PRECISE) != 0;
    if (place->kind == PLACE_VARYING && place->varying->parts) {
        place->varying = &place->varying->parts[field->index];
        place->type = field->type->plain;
        settle_varying(e, place);
        return;
    }
    uint32_t member = irgen_member_index(gen, place->type, field);
    select_part(e, place, ir_const_u32(gen->module, member), field->type);
    if (field->bit_width) {
        derive(e, place, PLACE_BITS, field->type);
        place->field = field;
    }
}

static bool is_constant_below(Emitter *e, IrRef index, uint32_t count, uint32_t *value)
{
    if (!ir_is_constant(index))
        return false;
    int64_t number = ir_const_as_int(e->gen->module, index, 0);
    *value = (uint32_t)number;
    return number >= 0 && number < count;
}

void place_element(Emitter *e, Place *place, IrRef index, const AstType *type)
{
    uint32_t number;
    if (place->kind == PLACE_VARYING && place->index == IR_NONE) {
        place->index = index;
        place->type = type->plain;
        settle_varying(e, place);
    } else if (place->kind == PLACE_VARYING && place->varying->parts &&
               is_constant_below(e, index, place->type->count, &number)) {
        place->varying = &place->varying->parts[number];
        place->type = type->plain;
    } else if (place->type->kind == AST_TYPE_VECTOR && place->type->columns == 1) {
        irgen_check_sole_component(e, index);
        place->type = type->plain;
    } else if (place->kind == PLACE_COMPONENTS &&
               is_constant_below(e, index, place->type->columns, &number)) {
        place_swizzle(e, place, &(uint8_t){(uint8_t)number}, type);
    } else {
        select_part(e, place, index, type);
    }
}

static IrRef read_components(Emitter *e, IrRef value, const uint8_t *components, uint32_t count)
{
    if (!ir_is_matrix(ir_value_type(e->b, value)))
        return ir_swizzle(e->b, value, components, count);
    IrLane lanes[AST_MAX_DIMENSION];
    for (uint32_t i = 0; i < count; i++) {
        IrRef row = ir_extract(e->b, value, components[i] / AST_MAX_DIMENSION);
        lanes[i] = (IrLane){row, components[i] % AST_MAX_DIMENSION};
    }
    return ir_vector(e->b, lanes, count);
}

void place_swizzle(Emitter *e, Place *place, const uint8_t *components, const AstType *type)
{
    uint32_t count = type->columns;
    if (place->kind == PLACE_VALUE) {
        *place = place_of_value(read_components(e, place->ref, components, count), type);
        return;
    }
    uint8_t chosen[AST_MAX_DIMENSION] = {0};
    for (uint32_t i = 0; i < count; i++)
        chosen[i] =
            place->kind == PLACE_COMPONENTS ? place->components[components[i]] : components[i];
    if (place->kind != PLACE_COMPONENTS)
        derive(e, place, PLACE_COMPONENTS, type);
    place->type = type;
    memcpy(place->components, chosen, sizeof(chosen));
}

void place_cast(Emitter *e, Place *place, const AstType *type)
{
    if (place->type != type)
        derive(e, place, PLACE_CAST, type);
}

static IrRef load_texel(Emitter *e, const Place *place)
{
    IrRef texel = builtin_load_texel(e->b, place->ref, place->index, place->level);
    return irgen_convert(e, texel, place->texel_type, place->type);
}

static IrRef load_joined(Emitter *e, const Place *place)
{
    uint32_t first = e->gen->operands.count;
    for (uint32_t i = 0; i < place->index; i++)
        irgen_push_leaves(e, place_load(e, &place->parts[i]), place->parts[i].type);
    return irgen_from_leaves(e, first, place->type);
}

static IrRef load(Emitter *e, const Place *place)
{
    switch ((PlaceKind)place->kind) {
    case PLACE_VALUE:
        return place->ref;
    case PLACE_POINTER:
        return ir_load(e->b, place->ref);
    case PLACE_TEXEL:
        return load_texel(e, place);
    case PLACE_VARYING:
        if (place->index == IR_NONE)
            return varying_load_all(e, place->varying, place->type);
        return varying_load(e, place->varying, place->type, place->index);
    case PLACE_ADDRESS:
        return address_load(e, place);
    case PLACE_JOINED:
        return load_joined(e, place);
    case PLACE_PART:
        return extract_part(e, load(e, place->whole), place->index);
    case PLACE_COMPONENTS:
        return read_components(e, load(e, place->whole), place->components, place->type->columns);
    case PLACE_BITS:
        return irgen_read_bits(e, load(e, place->whole), place->field);
    default:
        return irgen_convert(e, load(e, place->whole), place->whole->type, place->type);
    }
}

IrRef place_load(Emitter *e, const Place *place)
{
    if (place->is_write_only && e->b->is_reachable)
        diag_error(e->gen->env, e->b->loc, DIAG_STAGE, "a mesh shader cannot read its outputs");
    return load(e, place);
}

// The position, counted row by row, of a swizzle's component.
static uint32_t lane_of(const Place *swizzle, uint32_t component)
{
    const AstType *whole = swizzle->whole->type;
    uint32_t code = swizzle->components[component];
    if (whole->kind != AST_TYPE_MATRIX)
        return code;
    return code / AST_MAX_DIMENSION * whole->columns + code % AST_MAX_DIMENSION;
}

static IrRef component_pointer(Emitter *e, const Place *swizzle, uint32_t component)
{
    IrRef pointer = swizzle->whole->ref;
    uint32_t code = swizzle->components[component];
    if (swizzle->whole->type->kind == AST_TYPE_MATRIX)
        pointer = ir_access_part(e->b, pointer, code / AST_MAX_DIMENSION);
    return ir_access_part(e->b, pointer, code % AST_MAX_DIMENSION);
}

static Place component_address(Emitter *e, const Place *swizzle, uint32_t component)
{
    Place part = *swizzle->whole;
    if (part.type->columns > 1)
        address_select_part(e, &part, ir_const_u32(e->gen->module, swizzle->components[component]));
    return part;
}

static void store_components(Emitter *e, const Place *place, IrRef value)
{
    const Place *whole = place->whole;
    uint32_t count = place->type->columns;
    if (whole->kind == PLACE_ADDRESS) {
        for (uint32_t i = 0; i < count; i++) {
            Place part = component_address(e, place, i);
            address_store(e, &part, ir_extract(e->b, value, i));
        }
    } else if (whole->kind != PLACE_POINTER) {
        IrLane lanes[IR_MAX_WIDTH];
        irgen_lanes(e, load(e, whole), lanes);
        for (uint32_t i = 0; i < count; i++)
            lanes[lane_of(place, i)] = (IrLane){value, i};
        place_store(e, whole, irgen_from_lanes(e, irgen_type(e->gen, whole->type), lanes));
    } else if (whole->type->kind == AST_TYPE_MATRIX || whole->type->columns == 1) {
        for (uint32_t i = 0; i < count; i++) {
            IrRef pointer = component_pointer(e, place, i);
            ir_store(e->b, pointer, ir_extract(e->b, value, i));
        }
    } else {
        ir_store_components(e->b, whole->ref, value, place->components);
    }
}

static void store_part(Emitter *e, const Place *place, IrRef value)
{
    IrRef whole = load(e, place->whole);
    IrRef copy = ir_variable(e->b, ir_value_type(e->b, whole), ATOM_NONE);
    ir_store(e->b, copy, whole);
    ir_store(e->b, ir_access(e->b, copy, place->index), value);
    place_store(e, place->whole, ir_load(e->b, copy));
}

// Pushes the leaves of a matrix, with those of its top left corner replaced.
static void push_with_corner(Emitter *e, const Place *cast, IrRef corner)
{
    const AstType *type = cast->whole->type;
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    irgen_push_leaves(e, load(e, cast->whole), type);
    irgen_push_leaves(e, corner, cast->type);
    IrRef *leaves = operands->items + first;
    for (uint32_t i = 0; i < cast->type->leaf_count; i++)
        leaves[i / cast->type->columns * type->columns + i % cast->type->columns] =
            leaves[type->leaf_count + i];
    operands->count = first + type->leaf_count;
}

// What the cast cuts off keeps its value.
static void store_cast(Emitter *e, const Place *place, IrRef value)
{
    const Place *whole = place->whole;
    const AstType *from = place->type;
    bool is_spread = whole->type->leaf_count == 1 && from->leaf_count > 1;
    if (from->leaf_count >= whole->type->leaf_count && !is_spread) {
        place_store(e, whole, irgen_convert(e, value, from, whole->type));
        return;
    }
    IrRefVec *operands = &e->gen->operands;
    uint32_t first = operands->count;
    if (is_spread) {
        // Each component is stored in turn, so the last one stays.
        irgen_push_leaves(e, value, from);
        operands->items[first] = VEC_LAST(operands);
        operands->count = first + 1;
    } else if (from->kind == AST_TYPE_MATRIX && whole->type->kind == AST_TYPE_MATRIX) {
        push_with_corner(e, place, value);
    } else {
        irgen_push_leaves(e, load(e, whole), whole->type);
        uint32_t end = operands->count;
        irgen_push_leaves(e, value, from);
        memcpy(operands->items + first, operands->items + end, from->leaf_count * sizeof(IrRef));
        operands->count = end;
    }
    place_store(e, whole, irgen_from_leaves(e, first, whole->type));
}

static void store_joined(Emitter *e, const Place *place, IrRef value)
{
    IrLane lanes[IR_MAX_WIDTH];
    irgen_lanes(e, value, lanes);
    const IrLane *next = lanes;
    for (uint32_t i = 0; i < place->index; i++) {
        const Place *part = &place->parts[i];
        place_store(e, part, irgen_from_lanes(e, irgen_type(e->gen, part->type), next));
        next += part->type->leaf_count;
    }
}

static bool is_writable(Emitter *e, const Place *place)
{
    while (place->whole)
        place = place->whole;
    if (place->kind == PLACE_POINTER)
        return !ir_space_is_read_only(ir_space_of(ir_value_type(e->b, place->ref)));
    return place->kind != PLACE_VALUE;
}

void place_store(Emitter *e, const Place *place, IrRef value)
{
    if (!e->b->is_reachable)
        return;
    if (!is_writable(e, place)) {
        diag_error(e->gen->env, e->b->loc, DIAG_NOT_ASSIGNABLE, "this '%s' cannot be written",
                   ast_type_name(e->gen->unit, place->type));
        return;
    }
    if (place->name != ATOM_NONE)
        ir_name(e->b, value, place->name);
    if (place->is_precise)
        value = irgen_mark_precise(e, value);

    switch ((PlaceKind)place->kind) {
    case PLACE_POINTER:
        ir_store(e->b, place->ref, value);
        break;
    case PLACE_TEXEL:
        value = irgen_convert(e, value, place->type, place->texel_type);
        builtin_store_texel(e->b, place->ref, place->index, place->level, value);
        break;
    case PLACE_VARYING:
        if (place->index == IR_NONE)
            varying_store_all(e, place->varying, place->type, value);
        else
            varying_store(e, place->varying, place->type, place->index, value);
        break;
    case PLACE_ADDRESS:
        address_store(e, place, value);
        break;
    case PLACE_JOINED:
        store_joined(e, place, value);
        break;
    case PLACE_PART:
        store_part(e, place, value);
        break;
    case PLACE_COMPONENTS:
        store_components(e, place, value);
        break;
    case PLACE_BITS:
        value = irgen_write_bits(e, load(e, place->whole), place->field, value);
        place_store(e, place->whole, value);
        break;
    default:
        store_cast(e, place, value);
        break;
    }
}

IrRef place_pointer(Emitter *e, const Place *place)
{
    if (place->kind == PLACE_POINTER)
        return place->ref;
    if (place->kind == PLACE_COMPONENTS && place->type->columns == 1 &&
        place->whole->kind == PLACE_POINTER)
        return component_pointer(e, place, 0);
    if (place->kind == PLACE_COMPONENTS && place->type->columns == 1 &&
        place->whole->kind == PLACE_ADDRESS) {
        Place part = component_address(e, place, 0);
        return address_pointer(e, &part);
    }
    return place->kind == PLACE_ADDRESS ? address_pointer(e, place) : IR_NONE;
}

IrRef place_atomic_pointer(Emitter *e, const Place *place)
{
    bool is_component = place->kind == PLACE_COMPONENTS && place->type->columns == 1 &&
                        place->whole->kind == PLACE_ADDRESS;
    Place part = is_component ? component_address(e, place, 0) : *place;
    if (part.kind != PLACE_ADDRESS || part.index)
        return place_pointer(e, place);
    return IR_EMIT(e->b, OP_ADDRESS_POINTER, ir_pointer_type(IR_SPACE_TEXEL, part.layout->type),
                   part.ref);
}
