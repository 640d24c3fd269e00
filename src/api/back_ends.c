// The one place that knows which back end serves a target.
#include "api/compile.h"
#include "back/cpu/cpu.h"
#include "back/d3d9/d3d9.h"
#include "back/dxbc/dxbc.h"
#include "back/glsl/glsl.h"
#include "back/hlsl/hlsl.h"
#include "back/llvm/llvm.h"
#include "back/spirv/spirv.h"
#include "back/wgsl/wgsl.h"

_Noreturn void compile_report_missing_target(Env *env, const char *name)
{
    diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED, LEFT_OUT_TEXT("the target '%s'"), name);
}

// The Direct3D 9 copy of a level 9 shader comes first, because it leaves the module as it is.
static Bytes emit_level_9(IrModule *module, const ProgramLayout *layout)
{
    ProfileVariant variant = module->env->options->profile.variant;
    if (variant != PROFILE_LEVEL_9_1 && variant != PROFILE_LEVEL_9_3)
        return (Bytes){0};
    if (BUILD_HAS(TARGET_PART_D3D9))
        return d3d9_compile_level_9(module, layout);
    compile_report_missing_target(module->env, "d3d9");
}

Bytes compile_emit(IrModule *module, const ProgramLayout *layout, SymbolVec *symbols)
{
    Env *env = module->env;
    Target target = env->options->target;
    if (BUILD_HAS(TARGET_PART_SPIRV) && target == TARGET_SPIRV)
        return spirv_compile(module, layout);
    if (BUILD_HAS(TARGET_PART_DXBC) && target == TARGET_DXBC) {
        Bytes level_9 = emit_level_9(module, layout);
        return diag_error_count(env) ? (Bytes){0} : dxbc_compile(module, layout, level_9);
    }
    if (BUILD_HAS(TARGET_PART_D3D9) && target == TARGET_D3D9)
        return d3d9_compile(module, layout, symbols);
    if (BUILD_HAS(TARGET_PART_GLSL) && target == TARGET_GLSL)
        return glsl_compile(module, layout, symbols);
    if (BUILD_HAS(TARGET_PART_WGSL) && target == TARGET_WGSL)
        return wgsl_compile(module, layout, symbols);
    if (BUILD_HAS(TARGET_PART_HLSL) && target == TARGET_HLSL)
        return hlsl_write(module, layout);
    if (BUILD_HAS(TARGET_PART_CPU) && target == TARGET_CPU)
        return cpu_compile(module, layout);
    if (BUILD_HAS(TARGET_PART_LLVM) && target == TARGET_LLVM)
        return llvm_compile(module, layout);
    compile_report_missing_target(env, env->options->target_name);
}

Bytes compile_list(Env *env, const Request *request, Bytes object)
{
    if (target_has(env->options, TARGET_IS_TEXT))
        return object;
    if (env->options->target == TARGET_CPU)
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED,
                   "a CPU module has no listing; write it with -Fo, or read --target llvm");
    Buffer listing = {.arena = env->arena};
    const char *fault = NULL;
    if (BUILD_HAS(TARGET_PARTS_DIRECT3D) && target_has(env->options, TARGET_IS_DIRECT3D))
        fault = compile_list_direct3d(&listing, object);
    else if (BUILD_HAS(TARGET_PART_SPIRV))
        spirv_print_listing(&listing, env, object);
    if (fault)
        diag_fatal(env, LOC_NONE, DIAG_BYTECODE, "cannot list '%s': %s", request->input, fault);
    return buffer_bytes(&listing);
}
