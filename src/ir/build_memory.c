// The builder's helpers for variables, pointers, loads and stores.
#include "ir/builder.h"

IrRef ir_variable(IrBuilder *b, IrType type, Atom name)
{
    IrRef variable = ir_emit(b, OP_VARIABLE, ir_pointer_type(IR_SPACE_FUNCTION, type), NULL, 0);
    ir_name(b, variable, name);
    return variable;
}

IrRef ir_unwritten(IrBuilder *b, IrType type, Atom name, bool is_stray)
{
    IrModule *module = b->module;
    bool is_data =
        ir_is_numeric(type) || (ir_is_aggregate(module, type) && !ir_holds_handles(module, type));
    if (is_data && module->tracks_unwritten)
        return IR_EMIT(b, OP_UNWRITTEN, type, ir_literal(name), ir_literal(is_stray));
    return ir_undefined(module, type);
}

IrRef ir_access(IrBuilder *b, IrRef pointer, IrRef index)
{
    IrType type = ir_value_type(b, pointer);
    if (ir_is_scalar(ir_pointee(type)))
        return pointer;

    // Equal addresses merge only if their indices agree in type.
    uint32_t part = 0;
    const IrInst *cast = ir_inst(b->fn, index);
    if (ir_is_constant(index)) {
        const IrConstant *constant = ir_constant(b->module, index);
        bool is_usual = constant->type == IR_U32 && constant->kind == IR_CONSTANT_NUMERIC;
        part = (uint32_t)(is_usual ? constant->bits[0]
                                   : (uint64_t)ir_const_as_int(b->module, index, 0));
        index = is_usual ? index : ir_const_u32(b->module, part);
    } else if (ir_space_of(type) == IR_SPACE_RESOURCE &&
               ir_part_count(b->module, ir_pointee(type)) == 1) {
        index = ir_const_u32(b->module, 0);
    } else if (cast->op == OP_BITCAST && ir_is_integer(ir_value_type(b, cast->args[0]))) {
        index = cast->args[0];
    }
    IrType part_type = ir_part_type(b->module, ir_pointee(type), part);
    return IR_EMIT(b, OP_ACCESS, ir_pointer_type(ir_space_of(type), part_type), pointer, index);
}

IrRef ir_access_part(IrBuilder *b, IrRef pointer, uint32_t index)
{
    return ir_access(b, pointer, ir_const_u32(b->module, index));
}

IrRef ir_load(IrBuilder *b, IrRef pointer)
{
    return ir_emit(b, OP_LOAD, ir_pointee(ir_value_type(b, pointer)), &pointer, 1);
}

void ir_store(IrBuilder *b, IrRef pointer, IrRef value)
{
    IR_EMIT(b, OP_STORE, IR_VOID, pointer, value, ir_literal(0));
}

void ir_store_components(IrBuilder *b, IrRef pointer, IrRef value, const uint8_t *components)
{
    IrType type = ir_pointee(ir_value_type(b, pointer));
    uint32_t count = ir_width(ir_value_type(b, value));
    if (count == 1) {
        ir_store(b, ir_access_part(b, pointer, components[0]), value);
        return;
    }
    IrLane lanes[IR_MAX_WIDTH];
    IrRef unwritten = ir_undefined(b->module, ir_scalar_of(type));
    for (uint32_t i = 0; i < IR_MAX_WIDTH; i++)
        lanes[i] = (IrLane){unwritten, 0};
    uint32_t mask = 0;
    for (uint32_t i = 0; i < count; i++) {
        lanes[components[i]] = (IrLane){value, i};
        mask |= 1u << components[i];
    }
    IrRef spread = ir_vector(b, lanes, ir_width(type));
    IR_EMIT(b, OP_STORE, IR_VOID, pointer, spread,
            ir_literal(mask == ir_full_mask(type) ? 0 : mask));
}

static IrSpace storage_space(const IrResourceType *buffer)
{
    return buffer->flags & IR_RESOURCE_WRITABLE ? IR_SPACE_STORAGE : IR_SPACE_READ_ONLY_STORAGE;
}

IrRef ir_buffer_pointer(IrBuilder *b, IrRef handle)
{
    const IrResourceType *buffer = ir_handle_type(b->fn, handle);
    IrType type = ir_pointer_type(IR_SPACE_UNIFORM, buffer->element);
    if (buffer->flags & IR_RESOURCE_BLOCK)
        type = ir_pointer_type(storage_space(buffer), buffer->element);
    else if (buffer->kind == IR_RESOURCE_STRUCTURED_BUFFER)
        type = ir_pointer_type(storage_space(buffer), ir_array_type(b->module, buffer->element, 0));
    return ir_emit(b, OP_BUFFER_POINTER, type, &handle, 1);
}

IrRef ir_raw_pointer(IrBuilder *b, IrRef handle, IrRef byte_offset, IrType pointee)
{
    IrSpace space = storage_space(ir_handle_type(b->fn, handle));
    return IR_EMIT(b, OP_RAW_POINTER, ir_pointer_type(space, pointee), handle, byte_offset);
}
