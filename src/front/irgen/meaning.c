#include "front/irgen/meaning.h"

#include "base/language.h"

enum {
    MAX_FXC_TRIPS = 1024,
    MAX_DXC_TRIPS = 16384, // DXC itself has no limit for a loop that it can count.

    // GLSL leaves these undefined, but they cost so little that they hold for it too.
    COMMON_PROMISES = IR_PROMISE_WRAPPED_SHIFTS,
    HLSL_PROMISES = COMMON_PROMISES | IR_PROMISE_CROSSED_LIMITS | IR_PROMISE_UNSIGNED_ZERO |
                    IR_PROMISE_HELPERS | IR_PROMISE_CENTRED_POSITION,
    FXC_PROMISES = HLSL_PROMISES | IR_PROMISE_POLYNOMIAL_ARCS | IR_PROMISE_TRUE_IS_ALL_ONES,
    // Direct3D 10 and later define these. DXC leaves them undefined in its code for Vulkan.
    DIRECT3D_PROMISES = IR_PROMISE_DIVISION | IR_PROMISE_SATURATION | IR_PROMISE_NO_WRAPPING |
                        IR_PROMISE_TRUNCATED_HALVES,
};

static IrMeaning meaning_of_glsl(void)
{
    return (IrMeaning){
        .promises = COMMON_PROMISES,
        .most_unrolled_trips = MAX_DXC_TRIPS,
        .keeps_given_offsets = true,
        .links_by_name = true,
        .domain_describes_tessellator = true,
    };
}

static IrMeaning meaning_of_fxc(const Profile *profile, bool is_checked)
{
    bool has_integers = profile->model >= MODEL(4, 0);
    return (IrMeaning){
        .promises = FXC_PROMISES | (has_integers ? DIRECT3D_PROMISES : IR_PROMISE_NO_WRAPPING),
        .folds_halves_toward_zero = true,
        .multiplies_out_powers = true,
        .bounds_loops_by_arrays = true,
        .most_unrolled_trips = MAX_FXC_TRIPS,
        .refuses_unwritten_operands = is_checked,
        .tolerates_unwritten_components = profile->model == MODEL(5, 1),
        .stray_indices = is_checked ? IR_STRAY_INDICES_REFUSED : IR_STRAY_INDICES_ALLOWED,
        .refuses_divergent_barriers = is_checked,
        .places_as_fxc = true,
    };
}

static IrMeaning meaning_of_dxc(const Options *options, bool is_checked)
{
    bool is_for_vulkan = target_has(options, TARGET_IS_VULKAN);
    return (IrMeaning){
        .promises = HLSL_PROMISES | (is_for_vulkan ? 0 : DIRECT3D_PROMISES),
        .folds_halves_toward_zero = true,
        .most_unrolled_trips = MAX_DXC_TRIPS,
        .is_checked_as_dxil = is_checked && target_has(options, TARGET_HAS_DXC_CHECKS),
        .stray_indices = is_checked ? IR_STRAY_READS_REFUSED : IR_STRAY_INDICES_ALLOWED,
        .places_as_dxc = !is_for_vulkan,
    };
}

// For Vulkan, DXC passes these values on as they come unless a flag asks for Direct3D's.
static uint32_t promises_of_flags(const Options *options, const LanguageOptions *language)
{
    const VulkanOptions *flags = &options->vulkan;
    bool has_clip_w = language->kind != LANGUAGE_GLSL &&
                      (flags->dx_position_w || !target_has(options, TARGET_IS_VULKAN));
    return (has_clip_w ? IR_PROMISE_CLIP_W : 0) |
           (flags->nonzero_base_vertex ? IR_PROMISE_VERTICES_FROM_ZERO : 0) |
           (flags->nonzero_base_instance ? IR_PROMISE_INSTANCES_FROM_ZERO : 0);
}

IrModule *irgen_create_module(Env *env, const Profile *profile)
{
    const LanguageOptions *language = env->language;
    IrModule *module = ir_module_create(env, profile);
    IrMeaning *meaning = &module->meaning;
    // Stride compiles its mixes without fxc and DXC, and so without their checks.
    bool is_checked = language->kind == LANGUAGE_HLSL;
    module->tracks_unwritten = true;
    if (language->kind == LANGUAGE_GLSL)
        *meaning = meaning_of_glsl();
    else if (language->dialect == DIALECT_FXC)
        *meaning = meaning_of_fxc(profile, is_checked);
    else
        *meaning = meaning_of_dxc(env->options, is_checked);
    meaning->promises |= promises_of_flags(env->options, language);
    meaning->keeps_given_offsets |= target_has(env->options, TARGET_IS_VULKAN);
    meaning->has_formal_memory_model = env->options->vulkan.memory_model;
    meaning->has_16_bit_types = language->native_16bit_types;
    meaning->is_row_major_by_default = language->row_major;
    meaning->has_row_major_raw_buffers =
        language->row_major || env->options->vulkan.legacy_buffer_matrix_order;
    return module;
}
