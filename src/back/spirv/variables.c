// Declares variables when they are first used, and lists them in the entry point's interface.
#include "back/spirv/emitter.h"

static const uint16_t storage_classes[IR_SPACE_COUNT] = {
    [IR_SPACE_FUNCTION] = SpvStorageClassFunction,
    [IR_SPACE_PRIVATE] = SpvStorageClassPrivate,
    [IR_SPACE_CONSTANT] = SpvStorageClassPrivate,
    [IR_SPACE_LASTING] = SpvStorageClassPrivate,
    [IR_SPACE_SHARED] = SpvStorageClassWorkgroup,
    [IR_SPACE_INPUT] = SpvStorageClassInput,
    [IR_SPACE_OUTPUT] = SpvStorageClassOutput,
    [IR_SPACE_RAY_PAYLOAD] = SpvStorageClassRayPayloadKHR,
    [IR_SPACE_INCOMING_RAY_PAYLOAD] = SpvStorageClassIncomingRayPayloadKHR,
    [IR_SPACE_HIT_ATTRIBUTE] = SpvStorageClassHitAttributeKHR,
    [IR_SPACE_CALLABLE_DATA] = SpvStorageClassCallableDataKHR,
    [IR_SPACE_INCOMING_CALLABLE_DATA] = SpvStorageClassIncomingCallableDataKHR,
    [IR_SPACE_TASK_PAYLOAD] = SpvStorageClassTaskPayloadWorkgroupEXT,
};

static SpirvVariable *list_in_interface(SpirvEmitter *e, SpirvVariable *variable)
{
    if (variable->listed_by == e->entry)
        return variable;
    variable->listed_by = e->entry;
    if (e->out.version >= SPIRV_VERSION(1, 4) || variable->storage == SpvStorageClassInput ||
        variable->storage == SpvStorageClassOutput)
        VEC_PUSH(e->arena, &e->interface, variable->id);
    return variable;
}

SpirvVariable *spirv_find_variable(SpirvEmitter *e, uint64_t key)
{
    SpirvVariable *variable = map_get_pointer(&e->variables, key);
    return variable ? list_in_interface(e, variable) : NULL;
}

SpirvVariable *spirv_add_variable(SpirvEmitter *e, uint64_t key, SpvStorageClass storage,
                                  SpvId type, SpvId initializer)
{
    uint32_t operands[] = {storage, initializer};
    SpvId pointer = spirv_pointer_type(e, storage, type);
    SpirvVariable *variable = ARENA_NEW(e->arena, SpirvVariable);
    variable->id = spirv_declare(&e->out, SpvOpVariable, pointer, operands, initializer ? 2 : 1);
    variable->storage = storage;
    variable->type = type;
    map_put_pointer(e->arena, &e->variables, key, variable);
    return list_in_interface(e, variable);
}

static void decorate_contents(SpirvEmitter *e, SpvId id, IrType type)
{
    type = ir_innermost_element(e->module, type);
    if (ir_is_minimum_precision(type))
        spirv_decorate(&e->out, id, SpvDecorationRelaxedPrecision);
    else if (spirv_is_device_pointer(e, type))
        spirv_decorate(&e->out, id, SpvDecorationAliasedPointer);
}

const SpirvVariable *spirv_global_variable(SpirvEmitter *e, IrRef ref)
{
    uint64_t key = spirv_variable_key(ref, VIEW_TYPED, 0);
    const SpirvVariable *variable = spirv_find_variable(e, key);
    if (variable)
        return variable;

    const IrGlobal *global = ir_global(e->module, ref);
    if (global->space == IR_SPACE_SHARED)
        target_check_shared_memory(e->env, e->entry->stage, global, e->out.loc);
    IrRef length = global->length_constant;
    SpvId type = spirv_type(e, length ? ir_part_type(e->module, global->type, 0) : global->type);
    if (length)
        type = spirv_specialized_array_type(e, type, length);
    bool has_value = (global->space == IR_SPACE_CONSTANT || global->space == IR_SPACE_LASTING) &&
                     global->initializer;
    SpvId initializer = has_value ? spirv_constant(e, global->initializer) : 0;
    uint32_t storage =
        global->space == IR_SPACE_SPIRV ? global->storage_class : storage_classes[global->space];
    variable = spirv_add_variable(e, key, (SpvStorageClass)storage, type, initializer);
    spirv_inline_decorations(e, variable->id, global->spirv_decorations);
    decorate_contents(e, variable->id, global->type);
    if (global->space == IR_SPACE_INPUT || global->space == IR_SPACE_OUTPUT)
        spirv_decorate_varying(e, ref, variable->id);
    else
        spirv_name(&e->out, variable->id, atom_text(e->env, global->name));
    return variable;
}

IrRef spirv_local_variable(SpirvEmitter *e, const IrInst *inst)
{
    IrType type = ir_pointee(inst->type);
    SpvId pointer = spirv_pointer_type(e, SpvStorageClassFunction, spirv_type(e, type));
    IrRef declaration = spirv_move_to(e, IR_NONE); // They must open the function's first block.
    IrRef variable =
        spirv_op_of(e, SpvOpVariable, pointer, WORDS(ir_literal(SpvStorageClassFunction)));
    spirv_move_to(e, declaration);
    decorate_contents(e, ir_ref_index(variable), type);
    return variable;
}
