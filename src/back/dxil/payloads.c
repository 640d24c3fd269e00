// The variables that keep their shape: the structs that shaders hand to each other, and what the
// functions of a library take by address.
//
// They have the types that DXC gives them, by name too, since its linker compares those.
#include "back/dxil/emitter.h"

// The payloads of mesh shaders may not have vectors in memory.
static bool has_vectors(const DxilEmitter *e, const IrGlobal *global)
{
    return global->space == IR_SPACE_PARAMETER || !((MS | AS) >> e->entry->source->stage & 1);
}

static IrType stored_type(IrType numeric)
{
    return ir_is_bool(numeric) ? IR_U32 : ir_scalar_of(numeric);
}

BcType dxil_matrix_type(DxilShader *shader, IrType matrix, const IrMember *declaration)
{
    BcType row =
        bc_simple_type(&shader->bc, BC_TYPE_VECTOR, ir_width(matrix), dxil_type(shader, matrix));
    BcType rows = bc_simple_type(&shader->bc, BC_TYPE_ARRAY, ir_rows(matrix), row);
    const char *name = declaration->linked_type
                           ? atom_text(shader->env, declaration->linked_type)
                           : arena_format(shader->arena, "class.matrix.%s.%u.%u",
                                          dxil_overload_name(shader, dxil_type(shader, matrix)),
                                          ir_rows(matrix), ir_width(matrix));
    return bc_struct_type(&shader->bc, name, &rows, 1);
}

// As in C++, it takes no room.
static uint32_t count_empty_bases(const IrCompoundType *record)
{
    return record->count > 0 && record->members[0].is_base && record->members[0].leaf_count == 0;
}

static void annotate_payload(DxilShader *shader, BcType type, const IrMember *members,
                             uint32_t count)
{
    if (count == 0 || !members[0].has_payload_mask || map_get(&shader->annotated_payloads, type))
        return;
    map_put(shader->arena, &shader->annotated_payloads, type, true);
    BcNode *fields = ARENA_ARRAY(shader->arena, BcNode, count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = dxil_words_node(shader, BC_LIST(0, members[i].payload_mask));
    BcNode subject = bc_value_node(&shader->bc, dxil_undefined(shader, type));
    BcNode annotation = bc_tuple(&shader->bc, fields, count);
    VEC_PUSH(shader->arena, &shader->payload_annotations, subject);
    VEC_PUSH(shader->arena, &shader->payload_annotations, annotation);
}

static BcType part_type(DxilEmitter *e, IrType type, const IrMember *declaration, bool vectors)
{
    DxilShader *shader = e->shader;
    const IrModule *module = shader->module;
    if (ir_is_matrix(type) && vectors)
        return dxil_matrix_type(shader, type, declaration);
    if (ir_is_scalar(type) && !(vectors && declaration->is_vector1))
        return dxil_type(shader, stored_type(type));
    if (ir_is_numeric(type))
        return bc_simple_type(e->bc, vectors ? BC_TYPE_VECTOR : BC_TYPE_ARRAY,
                              ir_component_count(type), dxil_type(shader, stored_type(type)));
    if (ir_holds_handles(module, type))
        dxil_refuse(e, "resources in a payload");
    const IrCompoundType *compound = ir_compound(module, type);
    if (compound->kind == IR_TYPE_ARRAY)
        return bc_simple_type(e->bc, BC_TYPE_ARRAY, compound->count,
                              part_type(e, compound->element, declaration, vectors));

    const IrMember *members = compound->members + count_empty_bases(compound);
    uint32_t count = compound->count - count_empty_bases(compound);
    BcType *types = ARENA_ARRAY(e->arena, BcType, count + 1);
    for (uint32_t i = 0; i < count; i++)
        types[i] = part_type(e, members[i].type, &members[i], vectors);
    const char *name =
        declaration->linked_type
            ? atom_text(module->env, declaration->linked_type)
            : arena_format(e->arena, "struct.%s", atom_text(module->env, compound->name));
    BcType result = bc_struct_type(e->bc, name, types, count);
    annotate_payload(shader, result, members, count);
    return result;
}

// GLSL's payloads may be of any type, and then get a struct around them.
static bool needs_wrapper(const DxilEmitter *e, const IrGlobal *payload)
{
    return payload->space != IR_SPACE_PARAMETER &&
           ir_type_kind(e->shader->module, payload->type) != IR_TYPE_STRUCT;
}

static IrMember declaration_of(const IrGlobal *global)
{
    return global->declaration ? *global->declaration : (IrMember){.row_major = global->row_major};
}

BcType dxil_payload_type(DxilEmitter *e, const IrGlobal *payload)
{
    IrMember declaration = declaration_of(payload);
    BcType type = part_type(e, payload->type, &declaration, has_vectors(e, payload));
    return needs_wrapper(e, payload) ? bc_struct_type(e->bc, "struct.payload", &type, 1) : type;
}

uint32_t dxil_payload_size(const DxilEmitter *e, const IrGlobal *payload)
{
    return layout_of_type(e->shader->module, payload->type, LAYOUT_D3D_STRUCTURED, true)->size;
}

static BcValue make_payload(DxilEmitter *e, const IrGlobal *payload)
{
    BcType type = dxil_payload_type(e, payload);
    if (payload->space != IR_SPACE_SHARED && payload->space != IR_SPACE_TASK_PAYLOAD)
        return dxil_allocate(e, type, sizeof(uint64_t));
    if (e->entry->source->stage != STAGE_MESH) {
        dxil_note_shared_variable(e, payload);
        return dxil_add_variable(e, payload, type, sizeof(uint64_t), 0);
    }

    BcType pointer = dxil_pointer_type(e->shader, type, DXIL_SPACE_DEFAULT);
    e->entry->payload_size = dxil_payload_size(e, payload);
    e->is_in_prologue = true;
    BcValue received = dxil_call(e, DXIL_GET_MESH_PAYLOAD, pointer, pointer, NULL, 0);
    e->is_in_prologue = false;
    return received;
}

BcValue dxil_payload(DxilEmitter *e, IrRef global)
{
    BcValue pointer = map_get(&e->places, global);
    if (!pointer) {
        pointer = make_payload(e, ir_global(e->shader->module, global));
        map_put(e->arena, &e->places, global, pointer);
    }
    return pointer;
}

// It leads to a number, a vector or a matrix, and maybe on to a part of that.
typedef struct Path {
    IrRef global;
    U32Vec indices;
    IrType whole;
    IrMember declaration;
    BcValue row;
    BcValue column;
} Path;

static bool is_known(const DxilEmitter *e, BcValue index)
{
    return !index || bc_value(e->bc, index)->kind == BC_NUMBER;
}

static BcValue scale_and_add(DxilEmitter *e, BcValue major, uint32_t stride, BcValue minor)
{
    if (!is_known(e, major))
        return dxil_binary(e, BC_ADD, dxil_binary(e, BC_MUL, major, dxil_i32(e, stride)), minor);
    uint32_t first = (uint32_t)bc_value(e->bc, major)->bits * stride;
    if (is_known(e, minor))
        return dxil_i32(e, first + (uint32_t)bc_value(e->bc, minor)->bits);
    return dxil_binary(e, BC_ADD, minor, dxil_i32(e, first));
}

static void step(DxilEmitter *e, Path *path, BcValue index)
{
    const IrModule *module = e->shader->module;
    uint32_t part = is_known(e, index) ? (uint32_t)bc_value(e->bc, index)->bits : 0;
    if (part >= ir_part_count(module, path->row ? ir_row_type(path->whole) : path->whole)) {
        index = dxil_i32(e, 0);
        part = 0;
    }
    if (ir_is_numeric(path->whole)) {
        *(ir_is_matrix(path->whole) && !path->row ? &path->row : &path->column) = index;
        return;
    }
    const IrCompoundType *compound = ir_compound(module, path->whole);
    if (compound->kind == IR_TYPE_STRUCT) {
        path->declaration = compound->members[part];
        index = dxil_i32(e, part - count_empty_bases(compound));
    }
    VEC_PUSH(e->arena, &path->indices, index);
    path->whole = ir_part_type(module, path->whole, part);
}

static Path path_to(DxilEmitter *e, IrRef pointer)
{
    if (!ir_is_global(pointer)) {
        const IrInst *access = ir_inst(e->fn, pointer);
        Path path = path_to(e, access->args[0]);
        step(e, &path, dxil_lane_as(e, access->args[1], 0, IR_U32));
        return path;
    }
    const IrGlobal *global = ir_global(e->shader->module, pointer);
    Path path = {.global = pointer, .whole = global->type, .declaration = declaration_of(global)};
    if (needs_wrapper(e, global))
        VEC_PUSH(e->arena, &path.indices, dxil_i32(e, 0));
    return path;
}

// Where a component of what the path leads to lies in the whole.
static BcValue lane_of(DxilEmitter *e, const Path *path, uint32_t component)
{
    BcValue column = path->column ? path->column : dxil_i32(e, component);
    if (!path->row)
        return column;
    return path->declaration.row_major ? scale_and_add(e, path->row, ir_width(path->whole), column)
                                       : scale_and_add(e, column, ir_rows(path->whole), path->row);
}

static bool ends_in_vector(const DxilEmitter *e, const Path *path)
{
    return has_vectors(e, ir_global(e->shader->module, path->global)) &&
           (!ir_is_scalar(path->whole) || path->declaration.is_vector1);
}

// A matrix is reached as one vector.
static BcValue pointer_to_whole(DxilEmitter *e, const Path *path)
{
    BcValue pointer = dxil_payload(e, path->global);
    if (path->indices.count > 0)
        pointer = dxil_address(e, pointer, path->indices.items, path->indices.count);
    if (!ir_is_matrix(path->whole))
        return pointer;
    BcType lanes = bc_simple_type(e->bc, BC_TYPE_VECTOR, ir_component_count(path->whole),
                                  dxil_type(e->shader, stored_type(path->whole)));
    return dxil_cast(e, BC_BITCAST, pointer,
                     dxil_pointer_type(e->shader, lanes, DXIL_SPACE_DEFAULT));
}

BcValue dxil_payload_part(DxilEmitter *e, IrRef pointer, uint32_t component)
{
    Path path = path_to(e, pointer);
    if (ends_in_vector(e, &path)) {
        BcValue lane = lane_of(e, &path, component);
        return dxil_address(e, pointer_to_whole(e, &path), BC_LIST(lane));
    }
    if (ir_is_scalar(path.whole))
        return pointer_to_whole(e, &path);
    BcValue lane = lane_of(e, &path, component);
    VEC_PUSH(e->arena, &path.indices, lane);
    return dxil_address(e, dxil_payload(e, path.global), path.indices.items, path.indices.count);
}

static void load_vector(DxilEmitter *e, const Path *path)
{
    IrType type = e->inst->type;
    BcValue whole = dxil_load(e, pointer_to_whole(e, path), ir_bit_size(type) / 8);
    for (uint32_t i = 0; i < ir_width(type); i++) {
        if (!dxil_needs(e, i))
            continue;
        BcValue value = dxil_extract_lane(e, whole, lane_of(e, path, i));
        dxil_give(e, i, dxil_convert(e, value, stored_type(type), type));
    }
}

static void store_vector(DxilEmitter *e, const Path *path)
{
    IrType type = dxil_operand_type(e, 1);
    uint32_t size = ir_bit_size(type) / 8;
    uint32_t mask = ir_ref_index(e->inst->args[2]);
    mask = mask ? mask : ir_full_mask(type);
    BcValue pointer = pointer_to_whole(e, path);
    bool replaces_all =
        mask == ir_full_mask(type) && ir_width(type) == ir_component_count(path->whole);
    BcValue lanes[IR_MAX_WIDTH] = {0};
    for (uint32_t i = 0; i < ir_width(type); i++) {
        if (!(mask >> i & 1))
            continue;
        BcValue lane = lane_of(e, path, i);
        BcValue value = dxil_lane_as(e, e->inst->args[1], i, stored_type(type));
        lanes[bc_value(e->bc, lane)->bits] = value;
    }
    BcValue old = replaces_all ? 0 : dxil_load(e, pointer, size);
    dxil_store(e, pointer, dxil_insert_lanes(e, bc_pointee(e->bc, pointer), old, lanes), size);
}

bool dxil_move_payload_vector(DxilEmitter *e)
{
    Path path = path_to(e, e->inst->args[0]);
    if (!ends_in_vector(e, &path) || !is_known(e, path.row) || !is_known(e, path.column))
        return false;
    if (e->inst->op == OP_LOAD)
        load_vector(e, &path);
    else
        store_vector(e, &path);
    return true;
}
