// Declares capabilities and extensions as they are first used, if the options allow them.
#include <string.h>

#include "back/spirv/writer.h"

enum {
    NEVER = 0xff
};

typedef struct CapabilityInfo {
    uint16_t capability;
    uint8_t least_minor;
    uint8_t core_minor;
    char name[44];
    char extension[42];
    char feature[46];
} CapabilityInfo;

static const CapabilityInfo capabilities[] = {
#define CAPABILITY(name, least, core, extension, feature)                                          \
    {SpvCapability##name, least, core, #name, extension, feature},
#include "back/spirv/capabilities.def"
#undef CAPABILITY
};

static const CapabilityInfo *find_capability(uint32_t capability)
{
    for (uint32_t i = 0; i < COUNT_OF(capabilities); i++) {
        if (capabilities[i].capability == capability)
            return &capabilities[i];
    }
    return NULL;
}

bool spirv_extension_is_listed(const Env *env, const char *extension)
{
    const TextVec *listed = &env->options->vulkan.extensions;
    bool is_khronos = strncmp(extension, "SPV_KHR_", strlen("SPV_KHR_")) == 0;
    for (uint32_t i = 0; i < listed->count; i++) {
        if (strcmp(listed->items[i], extension) == 0)
            return true;
        if (is_khronos && text_equal_ignoring_case(listed->items[i], "KHR"))
            return true;
    }
    return false;
}

bool spirv_extension_is_allowed(const Env *env, const char *extension)
{
    return env->options->vulkan.extensions.count == 0 || spirv_extension_is_listed(env, extension);
}

void spirv_require_extension(SpirvWriter *w, const char *extension, const char *feature)
{
    if (text_is_listed(&w->extensions, extension))
        return;
    VEC_PUSH(w->arena, &w->extensions, extension);
    spirv_write_text(w, SECTION_EXTENSIONS, SpvOpExtension, NULL, 0, extension);
    if (!spirv_extension_is_allowed(w->env, extension))
        diag_error(w->env, w->loc, DIAG_UNSUPPORTED,
                   "%s needs the extension %s, which -fspv-extension does not list", feature,
                   extension);
}

SpvId spirv_import(SpirvWriter *w, const char *name)
{
    for (uint32_t i = 0; i < w->imports.count; i++) {
        if (strcmp(w->import_names.items[i], name) == 0)
            return w->imports.items[i];
    }
    static const char non_semantic[] = "NonSemantic.";
    if (w->version < SPIRV_VERSION(1, 6) && strncmp(name, non_semantic, strlen(non_semantic)) == 0)
        spirv_require_extension(w, "SPV_KHR_non_semantic_info", name);
    // A vendor's set comes with the extension of the same name.
    if (strncmp(name, "SPV_", strlen("SPV_")) == 0)
        spirv_require_extension(w, name, "an extended instruction");
    SpvId id = spirv_new_id(w);
    spirv_write_text(w, SECTION_IMPORTS, SpvOpExtInstImport, &id, 1, name);
    VEC_PUSH(w->arena, &w->import_names, name);
    VEC_PUSH(w->arena, &w->imports, id);
    return id;
}

static void require_support(SpirvWriter *w, const CapabilityInfo *info)
{
    if (w->version < SPIRV_VERSION(1, info->least_minor)) {
        bool fits_vulkan_1_1 = SPIRV_VERSION(1, info->least_minor) <= SPIRV_VERSION(1, 3);
        diag_error(w->env, w->loc, DIAG_UNSUPPORTED, "%s needs -fspv-target-env=%s or later",
                   info->feature, fits_vulkan_1_1 ? "vulkan1.1" : "vulkan1.1spirv1.4");
    }
    if (w->version >= SPIRV_VERSION(1, info->core_minor))
        return;
    static const char older_derivatives[] = "SPV_NV_compute_shader_derivatives";
    bool takes_older = strcmp(info->extension, "SPV_KHR_compute_shader_derivatives") == 0 &&
                       (spirv_extension_is_listed(w->env, older_derivatives) ||
                        text_is_listed(&w->extensions, older_derivatives));
    spirv_require_extension(w, takes_older ? older_derivatives : info->extension, info->feature);
}

void spirv_require(SpirvWriter *w, uint32_t capability)
{
    for (uint32_t i = 0; i < w->capabilities.count; i++) {
        if (w->capabilities.items[i] == capability)
            return;
    }
    VEC_PUSH(w->arena, &w->capabilities, capability);
    spirv_write(w, SECTION_CAPABILITIES, SpvOpCapability, &capability, 1);
    const CapabilityInfo *info = find_capability(capability);
    if (info)
        require_support(w, info);
}

const char *spirv_capability_name(uint32_t capability)
{
    const CapabilityInfo *info = find_capability(capability);
    return info ? info->name : NULL;
}
