// Decides which outputs the caller gets, once a compile has ended in whatever way.
#include <string.h>

#include "api/claims.h"
#include "api/compile.h"
#include "base/system.h"

// A failed compile keeps its dependencies, so that a build tool knows which files to watch. If it
// ended before it had read them all, an earlier list is worth more.
static void drop_outputs_of_failure(Env *env, Compile *compile)
{
    const Request *request = &compile->request;
    Bytes dependencies = compile->outputs[REFRACT_OUTPUT_DEPENDENCIES];
    const char *path = request->output_paths[REFRACT_OUTPUT_DEPENDENCIES];
    memset(compile->outputs, 0, sizeof compile->outputs);
    compile->stage_outputs.count = compile->result->shaders.count = 0;
    if (!request->wants[REFRACT_OUTPUT_DEPENDENCIES] || request->only_dependencies)
        return;
    if (!dependencies.data && source_file_count(env) && !(path && system_file_exists(env, path)))
        dependencies = compile_write_dependencies(env, request);
    compile->outputs[REFRACT_OUTPUT_DEPENDENCIES] = dependencies;
}

// For a file from the disk, the cache has asked the system already.
static bool identify_source(Env *env, const SourceFile *file, FileIdentity *identity)
{
    if (!file->identity)
        return system_identify_file(env, file->name, identity);
    *identity = file_cache_identity(env, file);
    return true;
}

// Returns a description of the first clash, or NULL.
static const char *find_clash(Env *env, const Compile *compile)
{
    const Request *request = &compile->request;
    VEC(Claim) wanted = {0};
    for (uint32_t i = 0; i < compile->stage_outputs.count; i++)
        VEC_PUSH(env->arena, &wanted, (Claim){compile->stage_outputs.items[i].path, true, 0});
    for (uint32_t kind = 0; kind < OUTPUT_KIND_COUNT; kind++) {
        if (compile->outputs[kind].data || kind == REFRACT_OUTPUT_MESSAGES)
            VEC_PUSH(env->arena, &wanted, (Claim){request->output_paths[kind], true, 0});
    }
    for (uint32_t i = 0; i < request->other_inputs.count; i++)
        VEC_PUSH(env->arena, &wanted, (Claim){request->other_inputs.items[i], false, 0});
    // It is among the sources, unless it is a binary or the compile has failed early.
    if (!source_file_count(env) && !request->is_mix)
        VEC_PUSH(env->arena, &wanted, (Claim){request->input, false, 0});

    Claims claims = {.arena = env->arena};
    for (const Claim *claim = wanted.items; claim < wanted.items + wanted.count; claim++) {
        const Claim *earlier = claim->path ? claims_add(env, &claims, *claim) : NULL;
        if (earlier)
            return claims_describe_clash(env->arena, earlier, claim);
    }
    for (uint32_t i = 0; claims.replaced.count && i < source_file_count(env); i++) {
        const SourceFile *file = source_file(env, i);
        FileIdentity identity;
        bool is_on_disk = identify_source(env, file, &identity);
        const Claim *output = is_on_disk ? claims_find_replacing(&claims, identity) : NULL;
        if (output)
            return claims_describe_clash(env->arena, output, &(Claim){file->name, false, 0});
    }
    return NULL;
}

// As when reflection is asked of a root signature.
static void check_all_are_made(Env *env, const Compile *compile)
{
    const Request *request = &compile->request;
    if (request->is_mix || request->is_program || request->shows_help || request->shows_version)
        return;
    for (refract_output_kind kind = 0; kind < (refract_output_kind)OUTPUT_KIND_COUNT; kind++) {
        // Builds give DXC -Frs for all shaders, with a root signature or without.
        bool may_lack = kind == REFRACT_OUTPUT_MESSAGES || kind == REFRACT_OUTPUT_ROOT_SIGNATURE;
        if (request_writes(request, kind) && !compile->outputs[kind].data && !may_lack)
            diag_error(env, LOC_NONE, DIAG_UNSUPPORTED, "this compile has nothing to write to '%s'",
                       request->output_paths[kind]);
    }
}

void compile_settle_outputs(Env *env, void *user)
{
    Compile *compile = user;
    if (compile->has_valid_arguments && !diag_error_count(env))
        check_all_are_made(env, compile);
    if (diag_error_count(env))
        drop_outputs_of_failure(env, compile);
    const char *clash = find_clash(env, compile);
    if (!clash)
        return;
    memset(compile->outputs, 0, sizeof compile->outputs);
    compile->stage_outputs.count = compile->result->shaders.count = 0;
    compile->request.output_paths[REFRACT_OUTPUT_MESSAGES] = NULL;
    compile->has_valid_arguments = false;
    diag_error(env, LOC_NONE, DIAG_FILE, "%s", clash);
}
