// Shader source. GLSL runs on OpenGL and WGSL on Dawn; HLSL and Vulkan's GLSL are compiled again.
#include "harness/process.h"
#include "harness/report.h"
#include "harness/scratch.h"
#include "opengl/glslang.h"
#include "opengl/runner.h"
#include "spirv/module.h"
#include "targets/target.h"
#include "webgpu/runner.h"

#include <string.h>

static const char *const glsl_lacking[] = {
    "the lowest version that has it",
    "only glsl-vulkan has",
    "no version of GLSL",
    "the GLSL targets do not write",
    "has no built-in for",
    "does not support",
    NULL,
};

static const char *const glsl_names[] = {
    "glsl120", "glsl130", "glsl140", "glsl150", "glsl330", "glsl400", "glsl410", "glsl420",
    "glsl430", "glsl440", "glsl450", "essl100", "essl300", "essl310", "essl320",
};

static const Target *glsl_target(const char *name)
{
    static char arguments[sizeof("--target glsl450 --reflect unwritten.json")];
    static char program_arguments[sizeof("--target glsl450 --flip-y --remap-depth")];
    static Target target = {
        .program_arguments = program_arguments,
        .lowest_model = MODEL(2, 0),
        .highest_model = MODEL(6, 9),
        .arguments = {[CONVENTION_DIRECT3D] = arguments},
        .lacking = glsl_lacking,
        .find_fault = opengl_find_fault,
        .has_feature = opengl_has_feature,
        .run = opengl_run,
    };
    target.name = name;
    target.may_round_colours = g_str_equal(name, "essl100"); // Its gl_FragColor is mediump.
    g_snprintf(arguments, sizeof(arguments), "--target %s --reflect unwritten.json", name);
    g_snprintf(program_arguments, sizeof(program_arguments), "--target %s --flip-y --remap-depth",
               name);
    return &target;
}

static const Target wgsl_target = {
    .name = "wgsl",
    .lowest_model = MODEL(2, 0),
    .highest_model = MODEL(6, 9),
    .arguments = {[CONVENTION_DIRECT3D] = "--target wgsl --reflect unwritten.json"},
    .lacking =
        (const char *const[]){"WGSL has no", "has no built-in for", "does not support", NULL},
    .find_fault = webgpu_find_fault,
    .has_feature = webgpu_has_feature,
    .run = webgpu_run,
};

static bool run_written_hlsl(const Work *work)
{
    static const uint8_t none[MAX_PUSH_CONSTANT_BYTES];
    if (memcmp(work->push_constants, none, sizeof(none)) == 0)
        return spirv_target.run(work);
    report_skip("written HLSL has no push constants");
    return false;
}

static const Target *hlsl_target(void)
{
    static Target target;
    target = spirv_target;
    target.runs_mixes = false;
    target.name = "hlsl";
    target.arguments[CONVENTION_DIRECT3D] = "--target hlsl";
    target.arguments[CONVENTION_VULKAN] = "--target hlsl";
    target.find_fault = NULL;
    target.program_arguments = NULL;
    target.next = &spirv_target;
    target.run = run_written_hlsl;
    return &target;
}

// Returns NULL after a failure. glslang is slow to start, and many draws share a shader.
static GBytes *through_glslang(GBytes *text, ShaderStage stage)
{
    static GHashTable *translations;
    if (!translations)
        translations = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    GBytes *code = g_hash_table_lookup(translations, text);
    if (code)
        return code;

    const char *output = process_temporary_path("shader.spv");
    const char *fault = glslang_find_fault(text, stage, output);
    if (fault) {
        report_fail("%s", fault);
        return NULL;
    }
    code = process_read_file(output);
    g_hash_table_insert(translations, g_bytes_ref(text), g_bytes_ref(code));
    return code;
}

// The written GLSL calls a varying `in_TEXCOORD1` or `out_TEXCOORD1`.
static void recover_semantics(const Module *module, const GPtrArray *varyings)
{
    FOR_EACH (Varying, varying, varyings) {
        const char *mark = strchr(module_name(module, varying->variable, NONE), '_');
        if (mark)
            varying_set_semantic(varying, mark + 1);
    }
}

// It calls the counter of a buffer `b` `b_counter`.
static void recover_counters(const Module *module)
{
    FOR_EACH (Descriptor, counter, module->descriptors) {
        FOR_EACH (const Descriptor, buffer, module->descriptors) {
            if (g_str_equal(counter->name, scratch_printf("%s_counter", buffer->name))) {
                counter->is_counter = true;
                counter->counted = buffer;
            }
        }
    }
}

static bool run_through_glslang(const Work *work)
{
    GPtrArray *modules = scratch_list();
    FOR_EACH (const Shader, shader, work->shaders) {
        bool needs_hull = shader->stage == SHADER_DOMAIN &&
                          work->convention == CONVENTION_DIRECT3D && !work->is_linked;
        GBytes *text = needs_hull ? opengl_compile_in_pipeline(work, shader, "") : shader->code;
        GBytes *code = through_glslang(text, shader->stage);
        if (!code)
            return false;
        Shader *translated = scratch_copy(shader, sizeof(*shader));
        translated->entry_point = "main";
        Module *module = module_read(translated, code);
        if (work->convention == CONVENTION_DIRECT3D) {
            recover_semantics(module, module->inputs);
            recover_semantics(module, module->outputs);
            recover_counters(module);
        }
        g_ptr_array_add(modules, module);
    }
    return spirv_run_modules(work, modules);
}

static const Target *vulkan_glsl_target(void)
{
    static Target target;
    target = spirv_target;
    target.runs_mixes = false;
    target.name = "glsl-vulkan";
    target.arguments[CONVENTION_DIRECT3D] = "--target glsl-vulkan " VULKAN_AS_DIRECT3D;
    target.arguments[CONVENTION_VULKAN] = "--target glsl-vulkan";
    target.program_arguments = "--target glsl-vulkan";
    target.lacking = glsl_lacking;
    target.find_fault = NULL;
    target.run = run_through_glslang;
    return &target;
}

const Target *source_target_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(glsl_names); i++)
        if (g_str_equal(glsl_names[i], name))
            return glsl_target(glsl_names[i]);
    if (g_str_equal(name, wgsl_target.name))
        return &wgsl_target;
    if (g_str_equal(name, "glsl-vulkan"))
        return vulkan_glsl_target();
    return g_str_equal(name, "hlsl") ? hlsl_target() : NULL;
}
