#include "layout/opengl.h"

#include "ir/constant.h"

bool layout_is_storage_block(const IrResourceType *resource)
{
    return resource->kind == IR_RESOURCE_STRUCTURED_BUFFER ||
           resource->kind == IR_RESOURCE_RAW_BUFFER || resource->kind == IR_RESOURCE_TEXTURE_BUFFER;
}

static bool reads_texture(const IrFunction *fn, const IrInst *inst)
{
    if (!inst->count || ir_inst(fn, inst->args[0])->op != OP_HANDLE)
        return false;
    const IrResourceType *resource = ir_resource(fn->module, ir_type_of(fn, inst->args[0]));
    return (resource->kind == IR_RESOURCE_TEXTURE ||
            resource->kind == IR_RESOURCE_COMBINED_TEXTURE) &&
           !(resource->flags & IR_RESOURCE_WRITABLE);
}

static TextureUnit describe_read(const IrFunction *fn, const IrInst *inst)
{
    TextureUnit unit = {.texture = ir_root_global(fn, inst->args[0])};
    if (ir_op_info[inst->op].operand_count != IR_SLOT_COUNT)
        return unit;
    unit.compares = inst->args[IR_SLOT_COMPARE] != IR_NONE;
    if (!inst->args[IR_SLOT_SAMPLER])
        return unit;
    const IrInst *sampler = ir_inst(fn, inst->args[IR_SLOT_SAMPLER]);
    if (ir_is_inst(sampler->args[1])) {
        diag_fatal(fn->module->env, inst->loc, DIAG_UNSUPPORTED,
                   "OpenGL lacks choosing a sampler at run time; only glsl-vulkan has that");
    }
    unit.sampler = sampler->args[0];
    unit.sampler_element = sampler->args[1] ? ir_const_as_index(fn->module, sampler->args[1]) : 0;
    return unit;
}

static uint64_t key_of(TextureUnit unit)
{
    enum {
        GLOBAL_BITS = 24
    };
    uint64_t sampler = unit.sampler ? ir_ref_index(unit.sampler) + 1 : 0;
    uint64_t globals = sampler << GLOBAL_BITS | ir_ref_index(unit.texture);
    return ((uint64_t)unit.sampler_element << 2 * GLOBAL_BITS | globals) << 1 | unit.compares;
}

uint32_t layout_texture_unit(const OpenGLBindings *bindings, const IrFunction *fn,
                             const IrInst *inst)
{
    return map_get(&bindings->unit_index, key_of(describe_read(fn, inst))) - 1;
}

// A load needs no unit of its own if the texture is also sampled, so sampling is collected first.
static void collect_units(OpenGLBindings *bindings, const IrFunction *fn, bool collects_sampling)
{
    for (IrRef ref = IR_FUNCTION_REGION; fn && ref < ir_inst_count(fn); ref++) {
        if (!reads_texture(fn, ir_inst(fn, ref)))
            continue;
        Arena *arena = fn->module->env->arena;
        TextureUnit unit = describe_read(fn, ir_inst(fn, ref));
        if ((unit.sampler != IR_NONE) != collects_sampling ||
            map_get(&bindings->unit_index, key_of(unit)))
            continue;
        VEC_PUSH(arena, &bindings->units, unit);
        map_put(arena, &bindings->unit_index, key_of(unit), bindings->units.count);
        if (!unit.compares)
            map_put(arena, &bindings->unit_index, key_of((TextureUnit){.texture = unit.texture}),
                    bindings->units.count);
    }
}

static uint32_t end_of_registers(const ProgramLayout *program, char register_class, bool of_storage)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        const IrResourceType *resource =
            layout_resource_of(program->module, program->module->globals.items[i]);
        if (resource && binding->is_used && binding->register_class == register_class &&
            layout_is_storage_block(resource) == of_storage)
            end = max_u32(end, binding->slot.number + binding->count);
    }
    return end;
}

static void number_units(OpenGLBindings *bindings, const ProgramLayout *program, Arena *arena)
{
    bool *has_unit = ARENA_ARRAY(arena, bool, program->global_count);
    uint32_t next = end_of_registers(program, 't', false);
    for (uint32_t i = 0; i < bindings->units.count; i++) {
        TextureUnit *unit = &bindings->units.items[i];
        const Binding *binding = layout_binding(program, unit->texture);
        bool is_first = !has_unit[ir_ref_index(unit->texture)];
        has_unit[ir_ref_index(unit->texture)] = true;
        unit->unit = is_first ? binding->slot.number : next;
        next += is_first ? 0 : binding->count;
    }
}

static void number_storage(OpenGLBindings *bindings, const ProgramLayout *program)
{
    uint32_t next = end_of_registers(program, 'u', true);
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        const IrResourceType *resource =
            layout_resource_of(program->module, program->module->globals.items[i]);
        if (!resource || !binding->is_used || !layout_is_storage_block(resource))
            continue;
        bool is_writable = resource->flags & IR_RESOURCE_WRITABLE;
        bindings->storage[i] = is_writable ? binding->slot.number : next;
        next += is_writable ? 0 : binding->count;
        bindings->counters[i] = next;
        next += binding->has_counter ? binding->count : 0;
    }
}

const OpenGLBindings *layout_opengl(const ProgramLayout *program)
{
    const IrModule *module = program->module;
    Arena *arena = module->env->arena;
    for (uint32_t i = 0; i < program->global_count; i++) {
        if (program->bindings[i].is_used && program->bindings[i].slot.space) {
            diag_fatal(module->env, module->globals.items[i]->loc, DIAG_UNSUPPORTED,
                       "OpenGL lacks register spaces; only glsl-vulkan has them");
        }
    }
    OpenGLBindings *bindings = ARENA_NEW(arena, OpenGLBindings);
    bindings->storage = ARENA_ARRAY(arena, uint32_t, program->global_count);
    bindings->counters = ARENA_ARRAY(arena, uint32_t, program->global_count);
    const IrEntryPoint *entry = module->entry_points.items[0];
    for (int collects_sampling = 1; collects_sampling >= 0; collects_sampling--) {
        collect_units(bindings, entry->function, collects_sampling);
        collect_units(bindings, entry->patch_function, collects_sampling);
    }
    number_units(bindings, program, arena);
    number_storage(bindings, program);
    return bindings;
}
