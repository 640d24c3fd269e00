// Refuses a flag that would change what the output means, where nothing implements it.
//
// A flag passes where its wish is met anyway or concerns nothing in the shader, since builds give
// one set of flags to all their shaders: -fvk-use-dx-layout for DXBC, or --flip-y for a pixel
// shader.
#include <string.h>

#include "api/request.h"
#include "base/stage_set.h"

typedef struct Check {
    Env *env;
    const Request *request;
    const Options *options;
    const LanguageOptions *language;
} Check;

static void refuse_if(const Check *check, bool is_unmet, const char *flag)
{
    if (is_unmet)
        diag_error(check->env, LOC_NONE, DIAG_UNSUPPORTED,
                   "%s is not implemented for the target '%s'; leave it out", flag,
                   check->options->target.name);
}

static bool is_cpu(const Check *check)
{
    return check->request->back_end == TARGET_PART_CPU ||
           check->request->back_end == TARGET_PART_LLVM;
}

// A mix, a library and an effect may hold any stage.
static bool may_have_stage(const Check *check, uint32_t stages)
{
    Stage stage = check->language->profile.stage;
    return check->request->is_mix || stage == STAGE_LIBRARY || stage == STAGE_EFFECT ||
           (stages >> stage & 1);
}

static void check_varyings(const Check *check)
{
    const Options *options = check->options;
    const VulkanOptions *vulkan = &options->vulkan;
    bool is_glsl = check->request->back_end == TARGET_PART_GLSL;
    bool writes_position = may_have_stage(check, VS | DS | GS | MS);
    // On the CPU, a pixel shader alone draws a picture, which the flag would seem to turn over.
    bool draws_alone = is_cpu(check) && may_have_stage(check, PS);
    bool can_flip = is_glsl || check->request->back_end == TARGET_PART_SPIRV ||
                    target_has(options, TARGET_IS_WEBGPU | TARGET_IS_METAL);
    refuse_if(check, vulkan->invert_y && !can_flip && (writes_position || draws_alone),
              "--flip-y (-fvk-invert-y)");
    refuse_if(check, options->remap_depth && !is_glsl && writes_position, "--remap-depth");
    if (may_have_stage(check, VS | HS | DS | GS | MS | PS)) {
        refuse_if(check,
                  vulkan->packs_locations &&
                      !target_has(options, TARGET_HAS_COMPONENTS | TARGET_HAS_DXC_REGISTERS),
                  "-pack-optimized");
        refuse_if(check, vulkan->alphabetical_locations && !target_has(options, TARGET_IS_VULKAN),
                  "-fvk-stage-io-order=alpha");
    }
}

static bool shifts_bindings(const VulkanOptions *vulkan)
{
    for (uint32_t i = 0; i < vulkan->shifts.count; i++) {
        if (vulkan->shifts.items[i].shift)
            return true;
    }
    return false;
}

static void check_bindings(const Check *check)
{
    const Options *options = check->options;
    const VulkanOptions *vulkan = &options->vulkan;
    bool is_vulkan = target_has(options, TARGET_IS_VULKAN);
    bool places_bindings = vulkan->register_bindings.count || vulkan->globals_binding.is_given;
    bool places_heaps = vulkan->resource_heap_binding.is_given ||
                        vulkan->sampler_heap_binding.is_given ||
                        vulkan->counter_heap_binding.is_given;
    bool has_own_layout =
        vulkan->layout == VULKAN_LAYOUT_GL || vulkan->layout == VULKAN_LAYOUT_SCALAR;
    if (!is_vulkan) {
        refuse_if(check, shifts_bindings(vulkan), "a shift of bindings (-fvk-*-shift)");
        refuse_if(check, places_bindings || places_heaps, "placing a binding (-fvk-bind-*)");
        // GLSL's blocks have OpenGL's layouts on every target.
        if (check->language->kind != LANGUAGE_GLSL || vulkan->layout != VULKAN_LAYOUT_GL)
            refuse_if(check, has_own_layout,
                      vulkan->layout == VULKAN_LAYOUT_GL ? "-fvk-use-gl-layout"
                                                         : "-fvk-use-scalar-layout");
    } else if (vulkan->fxc_bindings && places_bindings) {
        diag_error(
            check->env, LOC_NONE, DIAG_ARGUMENT,
            "--fxc-bindings cannot be combined with -fvk-bind-register or -fvk-bind-globals");
    }
    if (options->default_space && (!is_vulkan || vulkan->fxc_bindings) &&
        check->language->profile.model < MODEL(5, 1))
        diag_error(check->env, LOC_NONE, DIAG_ARGUMENT,
                   "-auto-binding-space needs register spaces, which begin at model 5_1");
}

// What only the SPIR-V writer reads. Direct3D and the CPU have no such choices to make.
static void check_spirv_choices(const Check *check)
{
    const Options *options = check->options;
    const VulkanOptions *vulkan = &options->vulkan;
    if (check->request->back_end == TARGET_PART_SPIRV)
        return;
    bool is_khronos_source = check->request->back_end == TARGET_PART_GLSL ||
                             check->request->back_end == TARGET_PART_WGSL;
    const char *name = check->request->back_end == TARGET_PART_GLSL || !check->language->entry_point
                           ? "main"
                           : check->language->entry_point;
    bool renames = vulkan->entry_point_name && strcmp(vulkan->entry_point_name, name) != 0;
    refuse_if(check, renames && !target_has(options, TARGET_IS_DIRECT3D), "-fspv-entrypoint-name");
    refuse_if(check, vulkan->flatten_resource_arrays && target_has(options, TARGET_IS_VULKAN),
              "-fspv-flatten-resource-arrays");
    refuse_if(check, vulkan->unknown_image_format && is_khronos_source,
              "-fspv-use-unknown-image-format");
    refuse_if(check, vulkan->maximal_reconvergence && is_khronos_source,
              "-fspv-enable-maximal-reconvergence");
    refuse_if(check, vulkan->memory_model && is_khronos_source, "-fspv-use-vulkan-memory-model");
    refuse_if(check, vulkan->combines_textures, "--auto-sampled-textures");
    refuse_if(check, check->request->has_header_of_words, "--words");
}

// Direct3D's bytecode always flushes denormals, and the CPU never does.
static void check_execution(const Check *check)
{
    const Options *options = check->options;
    if (check->request->back_end == TARGET_PART_DXIL) {
        if (options->denormals != DENORMALS_ANY && check->language->profile.model < MODEL(6, 2))
            diag_error(check->env, LOC_NONE, DIAG_ARGUMENT, "-denorm needs shader model 6.2");
    } else if (check->request->back_end != TARGET_PART_SPIRV) {
        refuse_if(check, options->denormals == DENORMALS_PRESERVE && !is_cpu(check),
                  "-denorm preserve");
        refuse_if(check,
                  options->denormals == DENORMALS_FLUSH &&
                      check->request->back_end != TARGET_PART_DXBC,
                  "-denorm ftz");
    }
    refuse_if(check, options->check_faults && !is_cpu(check), "--check-faults");
    refuse_if(check, options->traces && !is_cpu(check), "--trace");
    refuse_if(check, options->wave_size && !is_cpu(check), "--wave-size");
    refuse_if(check,
              check->language->exports_all_functions &&
                  check->language->profile.stage == STAGE_LIBRARY &&
                  check->request->back_end == TARGET_PART_HLSL,
              "-default-linkage external");
    const LanguageOptions *language = check->language;
    if ((language->exports.count > 0 || language->exports_only_shaders) &&
        (language->profile.stage != STAGE_LIBRARY || language->kind != LANGUAGE_HLSL))
        diag_error(check->env, LOC_NONE, DIAG_ARGUMENT,
                   "-exports and -export-shaders-only need HLSL and a profile such as lib_6_3");
}

void request_refuse_container_flags(Env *env, const Request *request, const char *what)
{
    const struct {
        bool is_given;
        const char *name;
    } flags[] = {
        {request->root_signature_to_set != NULL, "-setrootsignature"},
        {request->root_signature_to_verify != NULL, "-verifyrootsignature"},
        {request->extracts_root_signature, "-extractrootsignature"},
        {request->private_data_to_set != NULL, "-setprivate"},
        {request->output_paths[REFRACT_OUTPUT_PRIVATE_DATA] != NULL, "-getprivate"},
        {request->output_paths[REFRACT_OUTPUT_ROOT_SIGNATURE] != NULL, "-Frs"},
        {request->output_paths[REFRACT_OUTPUT_HASH] != NULL, "-Fsh"},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].is_given)
            diag_error(env, LOC_NONE, DIAG_UNSUPPORTED,
                       "%s needs one container of DXIL or DXBC, which %s does not give",
                       flags[i].name, what);
    }
}

static void check_container_flags(const Check *check)
{
    const Request *request = check->request;
    if (request->is_mix)
        request_refuse_container_flags(check->env, request, "a mix");
    else if (!target_has(check->options, TARGET_IS_CONTAINER) && !request->dumps_binary)
        request_refuse_container_flags(check->env, request, "this target");
    if (request->private_data_to_set && check->options->direct3d.strip_private)
        diag_error(check->env, LOC_NONE, DIAG_ARGUMENT,
                   "-setprivate cannot be combined with -Qstrip_priv");
}

void request_check_effects(Env *env, const Request *request)
{
    Check check = {env, request, &request->options, &request->language};
    if (request->output_paths[REFRACT_OUTPUT_PREPROCESSED] &&
        !request->wants[REFRACT_OUTPUT_PREPROCESSED])
        diag_error(env, LOC_NONE, DIAG_ARGUMENT, "-Fi names the output of -P, which is not given");
    if (request_only_preprocesses(request) || request->only_syntax)
        return;
    check_container_flags(&check);
    if (request->dumps_binary || request->language.profile.stage == STAGE_ROOT_SIGNATURE)
        return;
    check_varyings(&check);
    check_bindings(&check);
    check_spirv_choices(&check);
    check_execution(&check);
}
