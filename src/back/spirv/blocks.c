// The types of buffers, with the offsets and strides of their layout.
//
// SPIR-V sees each matrix transposed, so HLSL's row-major is its column-major. A matrix that lies
// in memory as one vector is declared as that vector.
#include "back/spirv/emitter.h"

static SpvId strided_array(SpirvEmitter *e, SpvId element, uint32_t count, uint32_t stride)
{
    SpvId id;
    if (count == 0) {
        id = spirv_declare(&e->out, SpvOpTypeRuntimeArray, 0, &element, 1);
    } else {
        SpvId length = spirv_constant(e, spirv_u32(e, count));
        id = spirv_declare(&e->out, SpvOpTypeArray, 0, WORDS(element, length));
    }
    spirv_decorate_with(&e->out, id, SpvDecorationArrayStride, stride);
    return id;
}

static void decorate_member(SpirvEmitter *e, SpvId id, uint32_t index, LayoutMember member)
{
    SpirvWriter *w = &e->out;
    spirv_decorate_member(w, id, WORDS(index, SpvDecorationOffset, member.offset));
    const Layout *inner = member.layout;
    while (!ir_is_numeric(inner->type) && inner->element)
        inner = inner->element;
    if (ir_is_regular_matrix(inner->type)) {
        spirv_decorate_member(w, id, WORDS(index, SpvDecorationMatrixStride, inner->matrix_stride));
        spirv_decorate_member(
            w, id, WORDS(index, inner->row_major ? SpvDecorationColMajor : SpvDecorationRowMajor));
    }
    if (ir_is_minimum_precision(inner->type))
        spirv_decorate_member(w, id, WORDS(index, SpvDecorationRelaxedPrecision));
}

static SpvId declare_struct(SpirvEmitter *e, const Layout *layout, LayoutRule rule,
                            bool is_read_only)
{
    const IrCompoundType *type = ir_compound(e->module, layout->type);
    SpvId *members = ARENA_ARRAY(e->arena, SpvId, type->count);
    uint32_t *indices = ARENA_ARRAY(e->arena, uint32_t, type->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        indices[i] = count;
        if (layout->members[i].offset != LAYOUT_UNPLACED)
            members[count++] = spirv_stored_type(e, layout->members[i].layout, rule);
    }
    if (count < type->count)
        map_put_pointer(e->arena, &e->member_indices, (uintptr_t)layout, indices);

    SpvId id = spirv_declare(&e->out, SpvOpTypeStruct, 0, members, count);
    for (uint32_t i = 0; i < type->count; i++) {
        if (layout->members[i].offset == LAYOUT_UNPLACED)
            continue;
        spirv_write_text(&e->out, SECTION_NAMES, SpvOpMemberName, WORDS(id, indices[i]),
                         atom_text(e->env, type->members[i].name));
        decorate_member(e, id, indices[i], layout->members[i]);
        spirv_inline_member_decorations(e, id, indices[i], type->members[i].spirv_decorations);
        uint32_t access = type->members[i].access | (is_read_only ? IR_ACCESS_NO_WRITES : 0);
        while (access) {
            SpvDecoration decoration = spirv_take_access(&access);
            spirv_decorate_member(&e->out, id, WORDS(indices[i], decoration));
        }
    }
    return id;
}

uint32_t spirv_block_member(const SpirvEmitter *e, const Layout *layout, uint32_t member)
{
    const uint32_t *indices = map_get_pointer(&e->member_indices, (uintptr_t)layout);
    return indices ? indices[member] : member;
}

static SpvId declare_stored_type(SpirvEmitter *e, const Layout *layout, LayoutRule rule)
{
    if (layout->type != IR_VOID && ir_type_kind(e->module, layout->type) == IR_TYPE_STRUCT) {
        SpvId id = declare_struct(e, layout, rule, false);
        spirv_name(&e->out, id, atom_text(e->env, ir_compound(e->module, layout->type)->name));
        return id;
    }
    uint32_t count = layout->type == IR_VOID ? 0 : ir_part_count(e->module, layout->type);
    return strided_array(e, spirv_stored_type(e, layout->element, rule), count, layout->stride);
}

SpvId spirv_stored_type(SpirvEmitter *e, const Layout *layout, LayoutRule rule)
{
    IrType type = layout->type;
    if (layout_is_one_vector(layout))
        type = ir_vector_type(ir_scalar_of(type), ir_component_count(type));
    if (ir_is_spirv_type(e->module, type))
        return spirv_type(e, type);
    if (ir_is_scalar_or_vector(type) || ir_is_regular_matrix(type))
        return spirv_type(e, spirv_stored_numeric(type, rule));

    SpvId id = map_get(&e->stored_types, (uintptr_t)layout);
    if (!id) {
        id = declare_stored_type(e, layout, rule);
        map_put(e->arena, &e->stored_types, (uintptr_t)layout, id);
    }
    return id;
}

IrType spirv_view_element(SpirvView view)
{
    switch (view) {
    case VIEW_HALF_WORDS:
        return IR_U16;
    case VIEW_DOUBLE_WORDS:
        return IR_U64;
    case VIEW_REGISTERS:
        return ir_vector_type(IR_F32, 4);
    default:
        return IR_U32;
    }
}

static SpvId declare_wrapper(SpirvEmitter *e, SpvId contents, const Layout *layout,
                             bool is_read_only)
{
    SpvId id = spirv_declare(&e->out, SpvOpTypeStruct, 0, &contents, 1);
    if (layout)
        decorate_member(e, id, 0, (LayoutMember){0, layout});
    else
        spirv_decorate_member(&e->out, id, WORDS(0, SpvDecorationOffset, 0));
    if (is_read_only)
        spirv_decorate_member(&e->out, id, WORDS(0, SpvDecorationNonWritable));
    return id;
}

static SpvId declare_view(SpirvEmitter *e, const Binding *binding, SpirvView view,
                          bool is_read_only)
{
    const Layout *layout = binding->layout;
    if (view == VIEW_COUNTER)
        return declare_wrapper(e, spirv_type(e, IR_U32), NULL, false);
    if (view == VIEW_TYPED && layout->members)
        return declare_struct(e, layout, binding->rule, is_read_only);
    if (view == VIEW_TYPED)
        return declare_wrapper(e, spirv_stored_type(e, layout, binding->rule), layout,
                               is_read_only);

    IrType element = spirv_view_element(view);
    uint32_t stride = ir_width(element) * ir_bit_size(element) / 8;
    bool has_end = layout && layout->type != IR_VOID;
    uint32_t count = has_end ? max_u32(round_up_u32(layout->size, stride) / stride, 1) : 0;
    SpvId array = strided_array(e, spirv_type(e, element), count, stride);
    return declare_wrapper(e, array, NULL, is_read_only);
}

// These are the names that tools know from DXC.
static const char *block_name(SpirvEmitter *e, const IrGlobal *global, SpirvView view)
{
    const IrResourceType *type = layout_resource_of(e->module, global);
    const char *access = type->flags & IR_RESOURCE_APPEND     ? "Append"
                         : type->flags & IR_RESOURCE_CONSUME  ? "Consume"
                         : type->flags & IR_RESOURCE_WRITABLE ? "RW"
                                                              : "";
    if (view == VIEW_COUNTER)
        return "type.ACSBuffer.counter";
    if (e->module->meaning.links_by_name && global->element_type_name)
        return atom_text(e->env, global->element_type_name);
    if (type->kind == IR_RESOURCE_RAW_BUFFER)
        return arena_format(e->arena, "type.%sByteAddressBuffer", access);
    if (type->kind == IR_RESOURCE_STRUCTURED_BUFFER)
        return arena_format(e->arena, "type.%sStructuredBuffer.%s", access,
                            atom_text(e->env, global->element_type_name));

    IrResourceRole role = global->binding.role;
    if (ir_is_open_block(global) || !ir_is_compound(type->element))
        return arena_format(e->arena, "type.%s", atom_text(e->env, global->name));
    const char *kind = role == IR_ROLE_PUSH_CONSTANTS             ? "PushConstant"
                       : role == IR_ROLE_SHADER_RECORD            ? "ShaderRecordBufferKHR"
                       : type->kind == IR_RESOURCE_TEXTURE_BUFFER ? "TextureBuffer"
                                                                  : "ConstantBuffer";
    return arena_format(e->arena, "type.%s.%s", kind,
                        atom_text(e->env, ir_compound(e->module, type->element)->name));
}

SpvId spirv_block_type(SpirvEmitter *e, IrRef ref, SpirvView view, SpvStorageClass storage)
{
    const IrGlobal *global = ir_global(e->module, ref);
    const IrResourceType *type = layout_resource_of(e->module, global);
    bool is_storage = type->kind != IR_RESOURCE_CONSTANT_BUFFER;
    bool is_read_only = is_storage && !(type->flags & IR_RESOURCE_WRITABLE);

    SpvId id = declare_view(e, layout_binding(e->layout, ref), view, is_read_only);
    bool is_old_storage = is_storage && storage == SpvStorageClassUniform;
    spirv_decorate(&e->out, id, is_old_storage ? SpvDecorationBufferBlock : SpvDecorationBlock);
    spirv_name(&e->out, id, block_name(e, global, view));

    if (storage == SpvStorageClassWorkgroup) {
        spirv_require(&e->out, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
        if (spirv_holds_size(e, type->element, 16))
            spirv_require(&e->out, SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
        if (spirv_holds_size(e, type->element, 8))
            spirv_require(&e->out, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR);
        return id;
    }
    if (view == VIEW_HALF_WORDS || (view == VIEW_TYPED && spirv_holds_size(e, type->element, 16)))
        spirv_require(&e->out, storage == SpvStorageClassPushConstant
                                   ? SpvCapabilityStoragePushConstant16
                               : is_storage ? SpvCapabilityStorageBuffer16BitAccess
                                            : SpvCapabilityUniformAndStorageBuffer16BitAccess);
    if (view == VIEW_TYPED && spirv_holds_size(e, type->element, 8))
        spirv_require(&e->out, storage == SpvStorageClassPushConstant
                                   ? SpvCapabilityStoragePushConstant8
                               : storage == SpvStorageClassUniform
                                   ? SpvCapabilityUniformAndStorageBuffer8BitAccess
                                   : SpvCapabilityStorageBuffer8BitAccess);
    return id;
}
