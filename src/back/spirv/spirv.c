// Lowers and writes each entry point in turn.
#include "back/spirv/spirv.h"

#include "back/spirv/emitter.h"

static Bytes compile(Program *program)
{
    IrModule *module = program->module;
    Env *env = module->env;
    SpirvEmitter emitter = {
        .env = env,
        .arena = env->arena,
        .module = module,
        .layout = program->layout,
        .is_untyped = spirv_find_untyped_buffers(program->layout, env->arena),
        .global_uses = ARENA_ARRAY(env->arena, IrGlobalUse, module->globals.count),
        .options = &env->options->vulkan,
    };
    if (module->entry_points.count == 0) {
        diag_error(env, LOC_NONE, DIAG_ENTRY_POINT,
                   "a module for Vulkan needs an entry point: give a function the attribute "
                   "[shader(\"...\")]");
        return (Bytes){0};
    }
    spirv_writer_init(&emitter.out, env, env->arena);
    spirv_choose_memory_model(&emitter);
    spirv_write_sources(&emitter);
    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        const IrFunction *fn = module->entry_points.items[i]->function;
        if (ir_has_op(fn, OP_TEXEL_POINTER))
            ir_note_uses(fn, emitter.global_uses);
    }

    for (uint32_t i = 0; i < module->entry_points.count; i++) {
        emitter.entry = module->entry_points.items[i];
        IrFunction *fn = emitter.entry->function;
        emitter.fn = fn;
        emitter.quads = target_quad_shape(emitter.entry);
        emitter.varyings =
            lower_for_target(&spirv_target, emitter.layout, emitter.entry, fn, emitter.is_untyped);
        if (diag_error_count(env) > 0)
            return (Bytes){0};
        spirv_write_entry_point(&emitter);
    }
    return spirv_writer_finish(&emitter.out);
}

static const ExitRules exits = {.has_continue_block = true, .has_early_return = true};

static const IrMissingOp missing_ops[] = {
    {.op = OP_SAMPLE_POSITION},
    {.op = OP_F32_TO_F16, .expand = ir_expand_by_components},
    {.op = OP_F16_TO_F32, .expand = ir_expand_by_components},
    {.op = OP_WAVE_ALL_EQUAL, .expand = ir_expand_by_components},
#include "lower/missing_in_khronos.def"
};

const TargetInfo spirv_target = {
    .traits = TARGET_IS_VULKAN | TARGET_HAS_COMBINED_SAMPLERS | TARGET_HAS_FREE_OFFSETS |
              TARGET_HAS_JOINED_HULL | TARGET_HAS_SPECIALIZATION | TARGET_HAS_COMPONENTS |
              TARGET_HAS_FLOAT_FMA | TARGET_HAS_ADDRESSES | TARGET_HAS_TYPED_BLOCKS,
    .stages = ALL_STAGES | 1 << STAGE_LIBRARY,
    .ending = "spv",
    .kept_promises = spirv_kept_promises,
    .has_composite_op = spirv_has_composite_op,
    MISSING_OPS(missing_ops),
    .has_orders = true,
    .reads_words = true,
    .pays_for_parts = true,
    // A struct or array in a buffer has a type of its own there, so it is copied part by part.
    .split_spaces = 1 << IR_SPACE_STORAGE | 1 << IR_SPACE_UNIFORM | 1 << IR_SPACE_READ_ONLY_STORAGE,
    .interface = &spirv_interface_rules,
    .exits = &exits,
    .lower_own = spirv_lower_terminators,
    .compile = compile,
    .list = spirv_print_listing,
    .alignment = sizeof(uint32_t),
};
