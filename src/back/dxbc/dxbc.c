// Runs the back end: lowers, selects, allocates and encodes each function, then wraps the code.
#include "back/dxbc/dxbc.h"

#include "back/dxbc/check.h"
#include "back/dxbc/shader.h"
#include "ir/pass.h"

// It counts even where such a value is only read, and computed with in full precision. A value that
// is only converted on its way to memory does not count, unless it is a constant texel of floats.
static bool has_minimum_precision(const IrFunction *fn)
{
    for (IrRef ref = 1; ref < ir_inst_count(fn); ref++) {
        const IrInst *inst = ir_inst(fn, ref);
        IrType type = inst->type;
        if (inst->op == OP_CONVERT || inst->op == OP_VECTOR || inst->op == OP_EXTRACT)
            continue;
        if (inst->op == OP_TEXEL_STORE && ir_is_constant(inst->args[IR_SLOT_VALUE]) &&
            ir_is_float(ir_type_of(fn, inst->args[IR_SLOT_VALUE])))
            type = ir_type_of(fn, inst->args[IR_SLOT_VALUE]);
        if (ir_is_minimum_precision(type))
            return true;
    }
    return false;
}

static void compile_phase(DxbcShader *shader, const IrFunction *fn)
{
    Env *env = shader->env;
    DxbcPhase *phase = &shader->phases[shader->phase_count++];
    phase->is_patch_phase = fn == shader->entry->patch_function;
    phase->code.arena = shader->arena;
    uint64_t begin = phase_begin(env);
    Vec4Code *code = dxbc_select(shader, phase, fn);
    phase_end(env, "select", begin);
    if (diag_error_count(env) > 0)
        return;
    begin = phase_begin(env);
    vec4_finish(code, &(Vec4Rules){.optimizes = env->options->optimization_level > 0});
    phase_end(env, "allocate", begin);
    begin = phase_begin(env);
    dxbc_emit(shader, phase, code);
    if (shader->entry->stage == STAGE_GEOMETRY)
        dxbc_keep_all_inputs(shader, phase);
    phase_end(env, "encode", begin);
}

static Bytes write_container(DxbcShader *shader, Bytes level_9_part)
{
    Env *env = shader->env;
    ContainerShader parts = {
        .entry = shader->entry, .layout = shader->layout, .signatures = shader->signatures};
    parts.code = dxbc_assemble(shader);
    parts.level_9_code = level_9_part;
    if (shader->linkage.slot_count > 0)
        parts.linkage = linkage_write(shader->arena, shader->layout, &shader->linkage);
    parts.features = shader->features;
    const char *broken_rule = env->options->validate ? dxbc_check(shader->arena, parts.code) : NULL;
    if (broken_rule)
        diag_internal(env, shader->entry->loc, "the bytecode breaks a rule: %s", broken_rule);
    dxbc_count(parts.code, parts.statistics);
    if (level_9_part.data && parts.statistics[REFRACT_D3D_TEXTURE_COMPARISONS] > 0)
        parts.features |= FEATURE_COMPARISON_AT_LEVEL_9;
    return container_write_shader(env, &parts);
}

static Bytes compile(Program *program)
{
    IrModule *module = program->module;
    const ProgramLayout *layout = program->layout;
    Env *env = module->env;
    const IrEntryPoint *entry = module->entry_points.items[0];
    DxbcShader shader = {
        .env = env,
        .arena = env->arena,
        .module = module,
        .entry = entry,
        .layout = layout,
        .signatures = layout_signatures(module, entry),
        .model = module->profile.model,
    };
    signature_check(module, entry, shader.signatures);
    if (!env->options->ieee_strict)
        shader.global_flags = DXBC_GLOBAL_REFACTORING;
    IrFunction *functions[] = {entry->function, entry->patch_function};
    for (size_t i = 0; i < COUNT_OF(functions) && functions[i] && diag_error_count(env) == 0; i++) {
        if (has_minimum_precision(functions[i]))
            shader.global_flags |= DXBC_GLOBAL_MIN_PRECISION;
        IR_PASS(functions[i], PASS_LOWER_TARGET, dxbc_remove_idle_shared(functions[i]));
        lower_for_target(&dxbc_target, layout, entry, functions[i], NULL);
        compile_phase(&shader, functions[i]);
    }
    if (diag_error_count(env) == 0) {
        dxbc_link(&shader);
        dxbc_check_limits(&shader);
        dxbc_check_varyings(&shader);
    }
    if (diag_error_count(env) > 0)
        return (Bytes){0};
    uint64_t begin = phase_begin(env);
    Bytes container = write_container(&shader, program->level_9_code);
    phase_end(env, "container", begin);
    return container;
}

static const ExitRules exits = {.has_early_return = true};

static const IrMissingOp missing_ops[] = {
    {.op = OP_DIV},
    {.op = OP_REM},
    {.op = OP_ABS},
    {.op = OP_POW},
    {.op = OP_LERP},
    {.op = OP_IS_INF},
    {.op = OP_ANY},
    {.op = OP_RCP, .until = MODEL(5, 0)},
    {.op = OP_F32_TO_F16, .until = MODEL(5, 0)},
    {.op = OP_F16_TO_F32, .until = MODEL(5, 0)},
    {.op_class = IR_CLASS_BIT_SCAN, .until = MODEL(5, 0)},
    {.op = OP_DOT, .scalars = 1 << IR_F64},
    // dfma belongs to an extension, which a multiply-add that need not be fused should not ask for.
    {.op = OP_MAD, .scalars = 1 << IR_F64},
    // fxc computes these in single precision.
    {.op = OP_FLOOR, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_CEIL, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_TRUNC, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_ROUND, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_FRAC, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_SQRT, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_RSQRT, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_EXP2, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_LOG2, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_SIN, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op = OP_COS, .scalars = 1 << IR_F64, .expand = ir_expand_in_single_precision},
    {.op_class = IR_CLASS_DERIVATIVE,
     .scalars = 1 << IR_F64,
     .expand = ir_expand_in_single_precision},
};

const TargetInfo dxbc_target = {
    .traits = TARGET_IS_DIRECT3D | TARGET_IS_CONTAINER | TARGET_HAS_ROOT_SIGNATURES |
              TARGET_HAS_FXC_REGISTERS,
    .stages = VS | HS | DS | GS | PS | CS,
    .has_composite_op = dxbc_has_composite_op,
    MISSING_OPS(missing_ops),
    .split_spaces = ALL_SPACE_BITS,
    .has_matrices_from = NO_VERSION,
    .exits = &exits,
    .compile = compile,
};
