// Lays out what lives outside buffers, and follows pointers into it.
//
// In indexable arrays and the immediate constant buffer, each scalar, vector and row of a matrix
// has a register to itself, as in fxc's code. Group-shared memory is packed tightly.
#include "back/dxbc/address.h"

#include "layout/varying.h"

typedef enum Unit {
    UNIT_ROWS,
    UNIT_BYTES,
} Unit;

static uint32_t saturated(uint64_t size)
{
    return size < INT32_MAX ? (uint32_t)size : INT32_MAX;
}

static uint32_t size_of(DxbcShader *shader, IrType type, Unit unit);

// The offset of each member, and after them the size.
static const uint32_t *member_offsets(DxbcShader *shader, IrType type, Unit unit)
{
    uint32_t *offsets = map_get_pointer(&shader->member_offsets, map_pair_key(type, unit));
    if (offsets)
        return offsets;
    uint32_t count = ir_part_count(shader->module, type);
    offsets = ARENA_ARRAY(shader->arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        offsets[i + 1] = saturated((uint64_t)offsets[i] +
                                   size_of(shader, ir_part_type(shader->module, type, i), unit));
    map_put_pointer(shader->arena, &shader->member_offsets, map_pair_key(type, unit), offsets);
    return offsets;
}

static uint32_t size_of(DxbcShader *shader, IrType type, Unit unit)
{
    if (ir_is_scalar_or_vector(type))
        return unit == UNIT_BYTES ? vec4_lane_count(type) * WORD_SIZE
                                  : (vec4_lane_count(type) + 3) / 4;
    uint32_t count = ir_part_count(shader->module, type);
    if (ir_type_kind(shader->module, type) == IR_TYPE_STRUCT)
        return member_offsets(shader, type, unit)[count];
    return saturated((uint64_t)count *
                     size_of(shader, ir_part_type(shader->module, type, 0), unit));
}

static void append_constant_rows(DxbcSelector *selector, IrRef constant)
{
    DxbcShader *shader = selector->shader;
    IrType type = ir_constant(shader->module, constant)->type;
    if (!ir_is_scalar_or_vector(type)) {
        for (uint32_t i = 0; i < ir_part_count(shader->module, type); i++)
            append_constant_rows(selector, ir_const_part(shader->module, constant, i));
        return;
    }
    Vec4Value value = dxbc_value(selector, constant);
    for (uint32_t k = 0; k < round_up_u32(value.count, 4); k++)
        VEC_PUSH(shader->arena, &shader->constants,
                 k < value.count ? vec4_lane(selector->code, value.lanes[k])->home : 0);
}

static uint32_t add_table(DxbcSelector *selector, const IrGlobal *global)
{
    DxbcShader *shader = selector->shader;
    uint32_t first_row = shader->constants.count / 4;
    if (first_row + size_of(shader, global->type, UNIT_ROWS) > D3D_MAX_CONSTANT_ROWS)
        dxbc_refuse(selector, DIAG_TARGET_LIMIT,
                    "constant arrays of more than 4096 registers in all");
    else
        append_constant_rows(selector, global->initializer
                                           ? global->initializer
                                           : ir_const_zero(shader->module, global->type));
    return first_row;
}

static uint32_t add_shared_memory(DxbcSelector *selector, IrRef ref)
{
    DxbcShader *shader = selector->shader;
    const IrGlobal *global = ir_global(shader->module, ref);
    if (shader->entry->stage != STAGE_COMPUTE)
        dxbc_refuse(selector, DIAG_STAGE, "group-shared memory");
    DxbcSharedMemory memory = {.global = ref, .size = size_of(shader, global->type, UNIT_BYTES)};
    if (ir_type_kind(shader->module, global->type) == IR_TYPE_ARRAY) {
        memory.size = ir_part_count(shader->module, global->type);
        memory.stride = size_of(shader, ir_part_type(shader->module, global->type, 0), UNIT_BYTES);
    } else if (shader->model < MODEL(5, 0)) {
        dxbc_refuse(selector, DIAG_UNSUPPORTED, "group-shared variables that are not arrays");
    }
    VEC_PUSH(shader->arena, &shader->shared, memory);
    return shader->shared.count - 1;
}

static uint32_t home_of(DxbcSelector *selector, IrRef ref)
{
    DxbcShader *shader = selector->shader;
    const IrGlobal *global = ir_global(shader->module, ref);
    if (!map_get(&shader->homes, ref)) {
        uint32_t home = global->space == IR_SPACE_SHARED ? add_shared_memory(selector, ref)
                                                         : add_table(selector, global);
        map_put(shader->arena, &shader->homes, ref, home + 1);
    }
    return map_get(&shader->homes, ref) - 1;
}

DxbcAddress dxbc_address_of(DxbcSelector *selector, IrRef pointer)
{
    if (ir_is_inst(pointer) && selector->addresses[pointer])
        return *selector->addresses[pointer];
    if (!ir_is_global(pointer))
        diag_internal(selector->shader->env, selector->code->loc, "a pointer was not lowered");
    const IrGlobal *global = ir_global(selector->module, pointer);
    DxbcAddress address = {.type = global->type, .space = global->space, .global = pointer};
    switch (global->space) {
    case IR_SPACE_INPUT:
    case IR_SPACE_OUTPUT:
        address.awaits_outer_index = global->varying.is_arrayed;
        address.is_transposed = !global->row_major &&
                                ir_is_matrix(ir_innermost_element(selector->module, global->type));
        break;
    case IR_SPACE_SHARED:
        address.number = home_of(selector, pointer);
        address.awaits_outer_index = selector->shader->shared.items[address.number].stride != 0;
        break;
    case IR_SPACE_CONSTANT:
        address.row.offset = home_of(selector, pointer);
        break;
    default:
        dxbc_refuse(selector, DIAG_UNSUPPORTED, "this kind of variable");
        address.space = IR_SPACE_CONSTANT;
        break;
    }
    return address;
}

DxbcAddress dxbc_address_of_variable(DxbcSelector *selector, IrType type)
{
    DxbcPhase *phase = selector->phase;
    DxbcArray array = {.rows = size_of(selector->shader, type, UNIT_ROWS)};
    VEC_PUSH(selector->shader->arena, &phase->arrays, array);
    uint32_t storage = VEC4_OUTPUT_STORAGE + phase->arrays.count;
    selector->code->storage_count = storage + 1;
    return (DxbcAddress){.type = type,
                         .space = IR_SPACE_FUNCTION,
                         .number = phase->arrays.count - 1,
                         .storage = storage};
}

// How far apart the elements of an array, or the rows of a matrix, lie.
static uint32_t stride_of(DxbcShader *shader, const DxbcAddress *whole, IrType part)
{
    if (!whole->is_transposed)
        return size_of(shader, part, whole->space == IR_SPACE_SHARED ? UNIT_BYTES : UNIT_ROWS);
    return varying_count_vectors(shader->module, part, true);
}

DxbcAddress dxbc_address_of_part(DxbcSelector *selector, DxbcAddress whole, IrRef index)
{
    DxbcShader *shader = selector->shader;
    IrTypeKind kind = ir_type_kind(shader->module, whole.type);
    uint32_t count = ir_part_count(shader->module, whole.type);
    uint32_t member =
        kind == IR_TYPE_STRUCT ? (uint32_t)ir_const_bits(shader->module, index, 0) : 0;
    bool is_shared = whole.space == IR_SPACE_SHARED;
    bool picks_component =
        !is_shared && kind == (whole.is_transposed ? IR_TYPE_MATRIX : IR_TYPE_VECTOR);

    DxbcAddress part = whole;
    part.type = ir_part_type(shader->module, whole.type, member);
    part.awaits_outer_index = false;
    if (whole.awaits_outer_index) {
        // Only a register's index has room for an offset.
        bool takes_offset = !is_shared || ir_is_constant(index);
        part.outer = dxbc_add_to_index(selector, whole.outer, index, 1, takes_offset ? count : 0);
    } else if (kind == IR_TYPE_STRUCT) {
        part.row.offset +=
            member_offsets(shader, whole.type, is_shared ? UNIT_BYTES : UNIT_ROWS)[member];
    } else if (picks_component) {
        part.component = dxbc_add_to_index(selector, whole.component, index, 1,
                                           ir_is_constant(index) ? count : 0);
        part.component_count = count;
    } else {
        part.row = dxbc_add_to_index(selector, whole.row, index,
                                     stride_of(shader, &whole, part.type), count);
    }
    return part;
}

static bool can_be_indexed(const SignatureElement *element, const IrGlobal *global)
{
    return element->system_value == IR_SV_NONE || global->space == IR_SPACE_OUTPUT;
}

static Vec4Lane varying_lane(DxbcSelector *selector, const DxbcAddress *address, Vec4Index part,
                             uint32_t component)
{
    DxbcShader *shader = selector->shader;
    const IrGlobal *global = ir_global(shader->module, address->global);
    const SignatureElement *element = signature_find(shader->signatures, address->global);
    Vec4Place place = {.file = dxbc_varying_file(shader, selector->phase, address->global),
                       .owner = address->global};
    const DxbcFileInfo *file = dxbc_file_info(place.file);
    if (place.file == DXBC_FILE_NULL || shader->model < file->since ||
        !(file->stages >> shader->entry->stage & 1))
        dxbc_refuse(selector, DIAG_SEMANTIC,
                    arena_format(shader->arena, "the semantic '%s' here",
                                 atom_text(shader->env, global->varying.semantic)));
    place.storage = file->access == DXBC_ACCESS_WRITE ? VEC4_OUTPUT_STORAGE : 0;
    place.precision = dxbc_varying_precision(shader, address->global);
    if (!element || element->register_index == SIGNATURE_NO_REGISTER) {
        if (part.offset)
            dxbc_refuse(selector, DIAG_SEMANTIC, "a second element of this system value");
        return vec4_place(selector->code, &place) + component;
    }
    if (part.lane && !can_be_indexed(element, global))
        dxbc_refuse(selector, DIAG_SEMANTIC,
                    arena_format(shader->arena, "an index into '%s' that is not constant",
                                 atom_text(shader->env, global->varying.semantic)));

    // A control point's phase writes only its own outputs, without naming it.
    if (global->varying.is_arrayed && place.file != DXBC_FILE_OUTPUT)
        place.index[place.index_count++] = dxbc_register_index(selector, address->outer);
    element += min_u32(part.offset, dxbc_element_count(shader, address->global) - 1);
    place.index[place.index_count++] =
        dxbc_register_index(selector, (Vec4Index){part.lane, element->register_index});
    return vec4_place(selector->code, &place) + element->first_component + component;
}

static Vec4Lane array_lane(DxbcSelector *selector, const DxbcAddress *address, uint32_t word)
{
    Vec4Place place = {.file = DXBC_FILE_IMMEDIATE_BUFFER, .storage = address->storage};
    if (address->space == IR_SPACE_FUNCTION) {
        place.file = DXBC_FILE_INDEXABLE;
        place.index[place.index_count++].offset = address->number;
    }
    Vec4Index row = {address->row.lane, address->row.offset + word / 4};
    place.index[place.index_count++] = dxbc_register_index(selector, row);
    return vec4_place(selector->code, &place) + word % 4;
}

Vec4Value dxbc_lanes_at(DxbcSelector *selector, const DxbcAddress *address)
{
    Vec4Value value = {.count = vec4_lane_count(address->type)};
    uint32_t first = address->component.offset * vec4_lanes_per_component(address->type);
    for (uint32_t k = 0; k < value.count; k++) {
        if (address->is_transposed)
            value.lanes[k] = varying_lane(
                selector, address, (Vec4Index){address->row.lane, address->row.offset + k}, first);
        else if (k > 0 && (first + k) % 4 != 0)
            value.lanes[k] = value.lanes[k - 1] + 1;
        else if (address->space == IR_SPACE_INPUT || address->space == IR_SPACE_OUTPUT)
            value.lanes[k] = varying_lane(selector, address, address->row, first);
        else
            value.lanes[k] = array_lane(selector, address, first + k);
    }
    return value;
}

DxbcMemory dxbc_shared_memory_at(DxbcSelector *selector, const DxbcAddress *address)
{
    Vec4Place place = {
        .file = DXBC_FILE_SHARED, .index_count = 1, .index = {{.offset = address->number}}};
    DxbcMemory memory = {.resource = dxbc_scalar(vec4_place(selector->code, &place)),
                         .bytes = address->row};
    if (selector->shader->shared.items[address->number].stride)
        memory.structure = dxbc_index_value(selector, address->outer);
    return memory;
}
