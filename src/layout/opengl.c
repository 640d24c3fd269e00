#include "layout/opengl.h"

#include <string.h>

#include "ir/constant.h"
#include "layout/assign.h"

static bool reads_texture(const IrFunction *fn, const IrInst *inst)
{
    if (!inst->count || ir_inst(fn, inst->args[0])->op != OP_HANDLE)
        return false;
    const IrResourceType *resource = ir_handle_type(fn, inst->args[0]);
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

uint32_t layout_texture_unit(const TextureUnits *units, const IrFunction *fn, const IrInst *inst)
{
    return map_get(&units->unit_index, key_of(describe_read(fn, inst))) - 1;
}

// A load needs no unit of its own if the texture is also sampled, so sampling is collected first.
static void collect_units(TextureUnits *units, const IrFunction *fn, bool collects_sampling)
{
    for (IrRef ref = IR_FUNCTION_REGION; fn && ref < ir_inst_count(fn); ref++) {
        if (!reads_texture(fn, ir_inst(fn, ref)))
            continue;
        Arena *arena = fn->module->env->arena;
        TextureUnit unit = describe_read(fn, ir_inst(fn, ref));
        if ((unit.sampler != IR_NONE) != collects_sampling ||
            map_get(&units->unit_index, key_of(unit)))
            continue;
        VEC_PUSH(arena, &units->list, unit);
        map_put(arena, &units->unit_index, key_of(unit), units->list.count);
        if (!unit.compares)
            map_put(arena, &units->unit_index, key_of((TextureUnit){.texture = unit.texture}),
                    units->list.count);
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

static void number_units(TextureUnits *units, const ProgramLayout *program, Arena *arena)
{
    bool *has_unit = ARENA_ARRAY(arena, bool, program->global_count);
    uint32_t next = end_of_registers(program, 't', false);
    for (uint32_t i = 0; i < units->list.count; i++) {
        TextureUnit *unit = &units->list.items[i];
        const Binding *binding = layout_binding(program, unit->texture);
        // The companions of one sampler differ in dimension, but have the same register.
        IrRef sampler = ir_global(program->module, unit->texture)->binding.sampler;
        uint32_t holder = ir_ref_index(sampler ? sampler : unit->texture);
        bool is_first = !has_unit[holder];
        has_unit[holder] = true;
        unit->unit = is_first ? binding->slot.number : next;
        next += is_first ? 0 : binding->count;
    }
}

// Writable buffers are at their u registers. The others and the counters follow, in order.
static void number_storage(ProgramLayout *program)
{
    uint32_t next = end_of_registers(program, 'u', true);
    for (uint32_t i = 0; i < program->global_count; i++) {
        Binding *binding = &program->bindings[i];
        const IrResourceType *resource =
            layout_resource_of(program->module, program->module->globals.items[i]);
        if (!resource || !layout_is_storage_block(resource))
            continue;
        bool is_writable = resource->flags & IR_RESOURCE_WRITABLE;
        binding->is_bound &= is_writable || binding->is_used;
        if (!binding->is_used)
            continue;
        if (!is_writable)
            binding->slot.number = next;
        next += is_writable ? 0 : binding->count;
        binding->counter_slot.number = next;
        next += binding->has_counter ? binding->count : 0;
    }
}

// There are no spaces, so what lies in a later one follows the last register of its class in space
// 0, by rising space and register.
static void flatten_spaces(ProgramLayout *program)
{
    static const char classes[] = "bstu";
    uint32_t next[sizeof classes] = {0};
    SortItems later = {0};
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        if (!binding->is_bound)
            continue;
        uint32_t *end = &next[strchr(classes, binding->register_class) - classes];
        if (binding->slot.space)
            VEC_PUSH(program->module->env->arena, &later,
                     (SortItem){map_pair_key(binding->slot.space, binding->slot.number), i});
        else
            *end = max_u32(*end, binding->slot.number + binding->count);
    }
    sort_items(&later);
    for (uint32_t i = 0; i < later.count; i++) {
        Binding *binding = &program->bindings[later.items[i].index];
        uint32_t *end = &next[strchr(classes, binding->register_class) - classes];
        binding->slot.number = *end;
        *end += binding->count;
    }
}

static uint32_t end_of_slots(const ProgramLayout *program)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < program->global_count; i++) {
        const Binding *binding = &program->bindings[i];
        if (binding->is_bound)
            end = max_u32(end, binding->slot.number + binding->count);
    }
    return end;
}

// A slot stands for one resource in all stages, so the slots of a texture and its sampler name a
// unit.
void layout_share_texture_units(const ProgramLayout *const *stages, uint32_t count)
{
    Arena *arena = stages[0]->module->env->arena;
    WordMap numbers = {0};
    Map taken_slots = {0};
    uint32_t next = 0;
    for (uint32_t i = 0; i < count; i++)
        next = max_u32(next, end_of_slots(stages[i]));
    for (uint32_t i = 0; i < count; i++) {
        const TextureUnits *units = stages[i]->texture_units;
        for (uint32_t k = 0; k < units->list.count; k++) {
            TextureUnit *unit = &units->list.items[k];
            const Binding *texture = layout_binding(stages[i], unit->texture);
            uint32_t slot = texture->slot.number;
            uint32_t sampler = unit->sampler ? layout_binding(stages[i], unit->sampler)->slot.number
                                             : LAYOUT_UNBOUND;
            const uint32_t key[] = {slot, sampler + unit->sampler_element, unit->compares};
            uint32_t *number = word_map_slot(arena, &numbers, key, COUNT_OF(key));
            if (!*number) {
                bool is_first = !map_get(&taken_slots, slot);
                map_put(arena, &taken_slots, slot, true);
                *number = 1 + (is_first ? slot : next);
                next += is_first ? 0 : texture->count;
            }
            unit->unit = *number - 1;
        }
    }
}

// The stages of an OpenGL program share its binding points.
static void copy_numbers(ProgramLayout *program, TextureUnits *units, const ProgramLayout *whole)
{
    for (uint32_t i = 0; i < program->global_count; i++) {
        program->bindings[i].slot = whole->bindings[i].slot;
        program->bindings[i].counter_slot = whole->bindings[i].counter_slot;
    }
    const TextureUnits *all = whole->texture_units;
    for (uint32_t i = 0; i < units->list.count; i++) {
        TextureUnit *unit = &units->list.items[i];
        unit->unit = all->list.items[map_get(&all->unit_index, key_of(*unit)) - 1].unit;
    }
}

void layout_opengl(ProgramLayout *program, const ProgramLayout *whole)
{
    const IrModule *module = program->module;
    Arena *arena = module->env->arena;
    TextureUnits *units = ARENA_NEW(arena, TextureUnits);
    for (int collects_sampling = 1; collects_sampling >= 0; collects_sampling--) {
        for (uint32_t i = 0; i < module->entry_points.count; i++) {
            const IrEntryPoint *entry = module->entry_points.items[i];
            collect_units(units, entry->function, collects_sampling);
            collect_units(units, entry->patch_function, collects_sampling);
        }
    }
    program->texture_units = units;
    if (whole) {
        copy_numbers(program, units, whole);
    } else if (module->env->options->bindings) {
        layout_share_texture_units((const ProgramLayout *[]){program}, 1);
    } else {
        flatten_spaces(program);
        number_units(units, program, arena);
        number_storage(program);
    }
}
