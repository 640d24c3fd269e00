// The one place that knows which back end serves a target.
#include "api/compile.h"
#include "back/container/listing.h"
#include "back/cpu/cpu.h"
#include "back/d3d9/d3d9.h"
#include "back/dxbc/dxbc.h"
#include "back/dxbc/listing.h"
#include "back/effect/effect.h"
#include "back/glsl/glsl.h"
#include "back/hlsl/hlsl.h"
#include "back/llvm/llvm.h"
#include "back/spirv/spirv.h"
#include "back/wgsl/wgsl.h"

// The Direct3D 9 copy of a level 9 shader comes first, because it leaves the module as it is.
static Bytes emit_container(IrModule *module, const ProgramLayout *layout)
{
    ProfileVariant variant = module->env->options->profile.variant;
    bool is_level_9 = variant == PROFILE_LEVEL_9_1 || variant == PROFILE_LEVEL_9_3;
    Bytes level_9 = is_level_9 ? d3d9_compile_level_9(module, layout) : (Bytes){0};
    return is_level_9 && !level_9.data ? level_9 : dxbc_compile(module, layout, level_9);
}

Bytes compile_emit(IrModule *module, const ProgramLayout *layout, SymbolVec *symbols)
{
    Env *env = module->env;
    switch (env->options->target) {
    case TARGET_SPIRV:
        return spirv_compile(module, layout);
    case TARGET_DXBC:
        return emit_container(module, layout);
    case TARGET_D3D9:
        return d3d9_compile(module, layout, symbols);
    case TARGET_GLSL:
        return glsl_compile(module, layout, symbols);
    case TARGET_WGSL:
        return wgsl_compile(module, layout, symbols);
    case TARGET_CPU:
        return cpu_compile(module, layout);
    case TARGET_LLVM:
        return llvm_compile(module, layout);
    case TARGET_HLSL:
        return hlsl_write(module, layout);
    default:
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED,
                   "this build has no back end for the target '%s'", env->options->target_name);
    }
}

const char *compile_list_container(Buffer *out, const Container *container)
{
    Bytes code = container_find_code(container);
    if (!code.data)
        return NULL;
    Bytes level_9 = container_find(container, TAG_LEVEL_9_CODE);
    const char *fault = container_list_header(out, container);
    if (!fault && level_9.data)
        fault = d3d9_list_level_9(out, level_9);
    if (!fault)
        fault = dxbc_list_code(out, code);
    if (!fault)
        container_list_footer(out, container);
    return fault;
}

bool compile_is_direct3d9(Bytes object)
{
    return d3d9_is_code(object) || effect_is_binary(object);
}

const char *compile_list_direct3d9(Buffer *out, Bytes object)
{
    return effect_is_binary(object) ? effect_list(out, object) : d3d9_list_code(out, object);
}

static const char *list_container(Buffer *out, Bytes object)
{
    Container container = {0};
    const char *fault = container_parse(out->arena, object, &container);
    return fault ? fault : compile_list_container(out, &container);
}

Bytes compile_list(Env *env, const Request *request, Bytes object)
{
    if (target_has(env->options, TARGET_IS_TEXT))
        return object;
    Buffer listing = {.arena = env->arena};
    if (env->options->target == TARGET_CPU)
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED,
                   "a CPU module has no listing; write it with -Fo, or read --target llvm");
    const char *fault = NULL;
    if (compile_is_direct3d9(object))
        fault = compile_list_direct3d9(&listing, object);
    else if (target_has(env->options, TARGET_IS_CONTAINER))
        fault = list_container(&listing, object);
    else
        spirv_print_listing(&listing, env, object);
    if (fault)
        diag_fatal(env, LOC_NONE, DIAG_BYTECODE, "cannot list '%s': %s", request->input, fault);
    return buffer_bytes(&listing);
}
