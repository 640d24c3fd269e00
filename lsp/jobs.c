// Chooses how a file is checked: by a job of its own, inside a file that includes it, or by a
// guess.
#include <string.h>

#include "server.h"

enum {
    MAX_TRIED_INCLUDERS = 16,
    MAX_TRIED_VARIANTS = 32,
    MAX_LISTED_JOBS = 500,
};

// The first with the fewest errors wins.
static const char *const hlsl_guesses[] = {
    "-T lib_6_8",          "-T lib_6_8 -enable-16bit-types",
    "-T lib_6_8 -HV 2018", "-T lib_6_8 -HV 2018 -enable-16bit-types",
    "-T lib_6_8 -spirv",   "-T lib_5_0",
    "-T lib_5_0 -Gec",     "-T fx_5_0",
    "-T fx_2_0",           NULL,
};
static const char *const effect_guesses[] = {
    "-T lib_5_0", "-T lib_5_0 -Gec", "-T fx_5_0", "-T fx_2_0", "-T lib_6_8", NULL,
};
static const char *const glsl_guesses[] = {
    "--lang glsl",  "--stage frag", "--stage vert",  "--stage comp", "--stage geom", "--stage tesc",
    "--stage tese", "--stage rgen", "--stage rchit", "--stage mesh", "--stage task", NULL,
};
static const char *const sdsl_guesses[] = {"", NULL};

static const char *const *guesses_for(const File *file)
{
    static const char glsl_endings[][7] = {".glsl",  ".vert",  ".frag",  ".comp", ".geom",
                                           ".tesc",  ".tese",  ".mesh",  ".task", ".rgen",
                                           ".rchit", ".rmiss", ".rahit", ".rint", ".rcall"};
    if (lsp_is_sdsl(file))
        return sdsl_guesses;
    if (lsp_ends_with(file->path, ".fx") || lsp_ends_with(file->path, ".fxh"))
        return effect_guesses;
    // Both languages are found in files such as shader.vert, but only GLSL has #version.
    const char *version = strstr(file->text.data, "#version");
    bool is_glsl = version && (version == file->text.data || version[-1] == '\n');
    bool looks_like_hlsl = strstr(file->text.data, "float4") || strstr(file->text.data, "SV_");
    for (size_t i = 0; i < COUNT_OF(glsl_endings); i++)
        is_glsl |=
            (file->is_glsl || lsp_ends_with(file->path, glsl_endings[i])) && !looks_like_hlsl;
    return is_glsl ? glsl_guesses : hlsl_guesses;
}

static const Job *guess(Server *server, File *file)
{
    const Job *best = NULL;
    size_t fewest = SIZE_MAX;
    for (const char *const *flags = guesses_for(file); *flags && (fewest || !best); flags++) {
        const Job *job = lsp_new_guess(server, file, *flags);
        Reply reply =
            lsp_ask(server, job, NULL, (refract_query_options){.kind = REFRACT_QUERY_CHECK});
        // Nothing is read if the flags are wrong, as they are for GLSL whose name tells no stage.
        size_t errors = reply.sources.count ? lsp_count_errors(&reply) : SIZE_MAX;
        refract_result_destroy(reply.result);
        if (!best || errors < fewest) {
            best = job;
            fewest = errors;
        }
        if (flags == glsl_guesses && errors != SIZE_MAX)
            break;
    }
    return best;
}

const Job *lsp_own_job(Server *server, File *file)
{
    lsp_load_jobs(server, file);
    if (file->jobs.count)
        return file->jobs.items[0];
    if (!file->guess) {
        lsp_refresh(server, file);
        file->guess = guess(server, file);
    }
    return file->guess;
}

// The first job of the includer that reads the header, which may be only one of its variants.
static const Job *find_reading_job(Server *server, File *includer, File *header, size_t *errors)
{
    const Job *own = lsp_own_job(server, includer);
    Jobs jobs = includer->jobs.count ? includer->jobs : (Jobs){&own, 1, 1};
    for (size_t i = 0; i < jobs.count && i < MAX_TRIED_VARIANTS; i++) {
        refract_query_options query = {.kind = REFRACT_QUERY_CHECK};
        Reply reply = lsp_ask(server, jobs.items[i], NULL, query);
        *errors = lsp_count_errors(&reply);
        refract_result_destroy(reply.result);
        if (lsp_is_among(&reply.sources, header))
            return jobs.items[i];
    }
    return NULL;
}

// Files with jobs come first. Of the others the nearest is best, unless it needs a context itself.
static const Job *find_including_job(Server *server, File *header)
{
    for (size_t i = server->open_files.count; i--;) {
        const File *open = server->open_files.items[i];
        if (open != header && open->job && open->job->main != header &&
            lsp_is_among(&open->sources, header))
            return open->job;
    }
    Files includers = lsp_find_includers(server, header);
    const Job *best = NULL;
    size_t fewest = SIZE_MAX;
    size_t tries = 0;
    for (int has_jobs = 1; has_jobs >= 0 && !best; has_jobs--) {
        for (size_t i = 0; i < includers.count && fewest && tries < MAX_TRIED_INCLUDERS; i++) {
            File *includer = includers.items[i];
            if ((includer->jobs.count > 0) != has_jobs)
                continue;
            tries++;
            size_t errors = SIZE_MAX;
            const Job *job = find_reading_job(server, includer, header, &errors);
            if (job && errors < fewest) {
                best = job;
                fewest = errors;
            }
        }
    }
    return best;
}

Jobs lsp_possible_jobs(Server *server, File *file)
{
    Jobs jobs = {0};
    lsp_load_jobs(server, file);
    Files files =
        file->jobs.count || lsp_is_sdsl(file) ? (Files){0} : lsp_find_includers(server, file);
    LIST_ADD(&server->scratch, &files, file);
    for (size_t i = 0; i < files.count && jobs.count < MAX_LISTED_JOBS; i++) {
        File *main = files.items[i];
        for (size_t at = 0; at < main->jobs.count; at++)
            LIST_ADD(&server->scratch, &jobs, main->jobs.items[at]);
        if (!main->jobs.count && (main == file || i < MAX_TRIED_INCLUDERS))
            LIST_ADD(&server->scratch, &jobs, lsp_own_job(server, main));
    }
    return jobs;
}

const Job *lsp_job_of(Server *server, File *file)
{
    if (file->job && lsp_refresh(server, file->job->main))
        return file->job;
    file->job = NULL;
    Jobs jobs = file->chosen_label.size ? lsp_possible_jobs(server, file) : (Jobs){0};
    for (size_t i = 0; i < jobs.count && !file->job; i++) {
        if (strcmp(jobs.items[i]->label, file->chosen_label.data) == 0)
            file->job = jobs.items[i];
    }
    lsp_load_jobs(server, file);
    if (!file->job && !file->jobs.count && !lsp_is_sdsl(file))
        file->job = find_including_job(server, file);
    if (!file->job)
        file->job = lsp_own_job(server, file);
    return file->job;
}
