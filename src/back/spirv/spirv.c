// Lowers and writes each entry point in turn.
#include "back/spirv/spirv.h"

#include "back/spirv/emitter.h"

Bytes spirv_compile(IrModule *module, const ProgramLayout *layout)
{
    Env *env = module->env;
    SpirvProgram program = {
        .module = module,
        .layout = layout,
        .is_untyped = spirv_find_untyped_buffers(layout, env->arena),
    };
    SpirvEmitter emitter = {
        .env = env,
        .arena = env->arena,
        .module = module,
        .program = &program,
        .options = &env->options->vulkan,
    };
    if (module->entry_points.count == 0) {
        diag_error(env, LOC_NONE, DIAG_ENTRY_POINT,
                   "a module for Vulkan needs an entry point: give a function the attribute "
                   "[shader(\"...\")]");
        return (Bytes){0};
    }
    spirv_writer_init(&emitter.out, env, env->arena);
    spirv_write_sources(&emitter);
    for (uint32_t i = 0; i < module->entry_points.count; i++)
        spirv_find_atomic_images(&emitter, module->entry_points.items[i]->function);

    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        emitter.entry = module->entry_points.items[i];
        emitter.fn = spirv_lower(&program, module->entry_points.items[i]);
        if (diag_error_count(env) > 0)
            return (Bytes){0};
        spirv_write_entry_point(&emitter);
    }
    return spirv_writer_finish(&emitter.out);
}
