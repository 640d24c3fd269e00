// Gives one entry point a module of its own. What never changes once it is made stays shared.
#include "ir/builder_state.h"

// Not through the builder, which could fold further.
static IrFunction *copy_function(IrModule *module, const IrFunction *fn)
{
    if (!fn)
        return NULL;
    IrFunction *copy = ir_add_function(module, fn->name, fn->result_type, fn->loc);
    uint32_t index = copy->index;
    *copy = *fn;
    copy->module = module;
    copy->index = index;
    ir_acquire_code(copy);
    ir_reserve_like(copy, fn);
    for (IrRef ref = IR_FUNCTION_REGION; ref < ir_inst_count(fn); ref++)
        ir_append(copy, ir_inst(fn, ref));
    return copy;
}

IrModule *ir_module_for_entry(const IrModule *module, const IrEntryPoint *entry,
                              const Profile *profile)
{
    Arena *arena = module->env->arena;
    IrModule *copy = ir_module_create(module->env, profile);
    copy->meaning = module->meaning;
    copy->marks_constants_non_uniform = module->marks_constants_non_uniform;
    copy->spirv_needs = module->spirv_needs;
    copy->struct_count = module->struct_count;
    VEC_APPEND(arena, &copy->types, &module->types);
    VEC_APPEND(arena, &copy->constants, &module->constants);
    VEC_APPEND(arena, &copy->globals, &module->globals);
    copy->type_index = word_map_copy(arena, &module->type_index);
    copy->constant_index = word_map_copy(arena, &module->constant_index);
    copy->scalar_index = map_copy(arena, &module->scalar_index);
    copy->unroll_counts = module->unroll_counts;
    copy->table_index = map_copy(arena, &module->table_index);
    copy->companion_index = map_copy(arena, &module->companion_index);

    IrEntryPoint *own = ir_add_entry_point(copy, entry->name, entry->stage, entry->loc);
    *own = *entry;
    own->function = copy_function(copy, entry->function);
    own->patch_function = copy_function(copy, entry->patch_function);
    return copy;
}
