// Finds the source language, and for GLSL the stage, in the flags or in the file's ending.
#include <string.h>

#include "api/request.h"

typedef struct StageSpelling {
    char ending[6];
    char long_name[12]; // In glslc's -fshader-stage.
    uint8_t stage;
} StageSpelling;

static const StageSpelling stages[] = {
    {"vert", "vertex", STAGE_VERTEX},       {"frag", "fragment", STAGE_PIXEL},
    {"comp", "compute", STAGE_COMPUTE},     {"geom", "geometry", STAGE_GEOMETRY},
    {"tesc", "tesscontrol", STAGE_HULL},    {"tese", "tesseval", STAGE_DOMAIN},
    {"mesh", "mesh", STAGE_MESH},           {"task", "task", STAGE_AMPLIFICATION},
    {"rgen", "rgen", STAGE_RAY_GENERATION}, {"rchit", "rchit", STAGE_CLOSEST_HIT},
    {"rmiss", "rmiss", STAGE_MISS},         {"rahit", "rahit", STAGE_ANY_HIT},
    {"rint", "rint", STAGE_INTERSECTION},   {"rcall", "rcall", STAGE_CALLABLE},
};

static const StageSpelling *find_stage(const char *name)
{
    for (const StageSpelling *row = stages; row < stages + COUNT_OF(stages); row++) {
        if (text_equal_ignoring_case(name, row->ending) ||
            text_equal_ignoring_case(name, row->long_name))
            return row;
    }
    return NULL;
}

static const char *ending_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : "";
}

static bool has_ending(const char *path, const char *ending)
{
    return text_equal_ignoring_case(ending_of(path), ending);
}

// shader.vert, shader.vert.glsl and shader.vert.hlsl name their stage.
static const StageSpelling *stage_of_path(Env *env, const char *path)
{
    if (has_ending(path, "glsl") || has_ending(path, "hlsl"))
        path = arena_copy_text(env->arena, path, strlen(path) - strlen(".glsl"));
    return find_stage(ending_of(path));
}

const char *request_stage_ending(Env *env, const char *name, const char *path)
{
    const StageSpelling *stage = name ? find_stage(name) : path ? stage_of_path(env, path) : NULL;
    return stage ? stage->ending : NULL;
}

const char *request_stage_profile(Env *env, const char *ending, const char *model)
{
    Stage stage = find_stage(ending)->stage;
    return arena_format(env->arena, "%s_%s",
                        stage_prefix(stage > STAGE_MESH ? STAGE_LIBRARY : stage), model);
}

static bool has_assembly_ending(const char *path)
{
    return has_ending(path, "asm") || has_ending(path, "vsh") || has_ending(path, "psh");
}

Language request_find_language(Env *env, const Request *request)
{
    const char *name = request->language_name;
    if (!name) {
        if (has_ending(request->input, "hlsl") && request->names_output_by_stage)
            return LANGUAGE_HLSL;
        // HLSL is found in files of any ending, and only HLSL needs a profile.
        bool is_glsl = has_ending(request->input, "glsl") ||
                       (!request->profile_name && find_stage(ending_of(request->input)));
        if (is_glsl || request->stage_name)
            return LANGUAGE_GLSL;
        if (!request->profile_name && !request->dumps_binary && has_assembly_ending(request->input))
            return LANGUAGE_ASSEMBLY;
        return has_ending(request->input, "sdsl") ? LANGUAGE_SDSL : LANGUAGE_HLSL;
    }
    if (strcmp(name, "glsl") == 0)
        return LANGUAGE_GLSL;
    if (strcmp(name, "sdsl") == 0)
        return LANGUAGE_SDSL;
    if (strcmp(name, "asm") == 0)
        return LANGUAGE_ASSEMBLY;
    if (strcmp(name, "hlsl") != 0)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "--lang takes hlsl, glsl, sdsl or asm, not '%s'",
                   name);
    return LANGUAGE_HLSL;
}

static const StageSpelling *choose_stage(Env *env, const Request *request)
{
    if (!request->stage_name)
        return stage_of_path(env, request->input);
    const StageSpelling *stage = find_stage(request->stage_name);
    if (!stage)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "unknown stage '%s'; the stages are vert, frag, comp, geom, tesc, tese, mesh, "
                   "task, rgen, rchit, rmiss, rahit, rint and rcall",
                   request->stage_name);
    return stage;
}

static void settle_assembly(Env *env, Request *request)
{
    if (request->profile_name)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "assembly names its own version, and takes no -T");
    if (request->target_name && strcmp(request->target_name, "d3d9") != 0)
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT, "assembly needs the target d3d9");
    if (request->wants[REFRACT_OUTPUT_REFLECTION] || request->wants[REFRACT_OUTPUT_DXIL_REFLECTION])
        diag_fatal(env, LOC_NONE, DIAG_UNSUPPORTED, "assembly has no names, and so no reflection");
    // Any profile of Direct3D 9 gives the target, and the preprocessor of fxc.
    request->profile_name = "vs_3_0";
}

void request_choose_language(Env *env, Request *request)
{
    Options *options = &request->options;
    LanguageOptions *language = &request->language;
    language->kind = request->is_mix ? LANGUAGE_SDSL : request_find_language(env, request);
    if (language->kind == LANGUAGE_ASSEMBLY)
        settle_assembly(env, request);
    bool goes_by_stage = request->stage_name || request->names_output_by_stage;
    if (language->kind == LANGUAGE_HLSL && !request->profile_name && goes_by_stage &&
        choose_stage(env, request))
        request->profile_name =
            request_stage_profile(env, choose_stage(env, request)->ending, "6_6");
    if (language->kind != LANGUAGE_GLSL)
        return;
    if (language->row_major)
        diag_error(env, LOC_NONE, DIAG_ARGUMENT,
                   "-Zpr is for HLSL; in GLSL, write layout(row_major)");
    // A column of GLSL is a row of the IR.
    language->row_major = true;
    if (options->vulkan.layout == VULKAN_LAYOUT_DEFAULT)
        options->vulkan.layout = VULKAN_LAYOUT_GL;
    if (!request->target_name)
        request->target_name = "spirv";

    const StageSpelling *stage = choose_stage(env, request);
    if (!stage && !request->profile_name && !request_only_preprocesses(request))
        diag_fatal(env, LOC_NONE, DIAG_ARGUMENT,
                   "the name '%s' tells no stage; add one such as --stage frag", request->input);
    if (!stage)
        return;
    language->glsl_stage = (Stage)stage->stage;
    bool is_modern = strcmp(request->target_name, "spirv") == 0 || stage->stage > STAGE_COMPUTE;
    // From 5.1 on, a set is a register space.
    bool has_sets =
        strcmp(request->target_name, "wgsl") == 0 || strcmp(request->target_name, "msl") == 0;
    const char *older = has_sets ? "5_1" : "5_0";
    options->direct3d.takes_least_model = !request->profile_name;
    if (!request->profile_name)
        request->profile_name =
            request_stage_profile(env, stage->ending, is_modern ? "6_6" : older);
}
