// Runs a job in the library, and gives it the files as the editor has them.
#include <string.h>
#include <unistd.h>

#include "refract_mix.h"
#include "server.h"

typedef struct Run {
    Server *server;
    const Job *job;
    Words misses; // The paths that were tried since the last file was found.
    refract_options options;
} Run;

// Unreal's virtual names start with a slash, and Unity's do not.
static File *find_virtual(Run *run, const char *name)
{
    Region *scratch = &run->server->scratch;
    name = run->job->virtual_folders.count ? lsp_resolve(scratch, "/", name) : name;
    for (size_t i = 0; i < run->job->virtual_folders.count; i++) {
        const VirtualFolder *each = &run->job->virtual_folders.items[i];
        size_t length = each->prefix[1] ? strlen(each->prefix) : 0;
        File *file =
            strncmp(name, each->prefix, length) == 0 && name[length] == '/'
                ? lsp_read_file(run->server, lsp_resolve(scratch, each->folder, name + length + 1))
                : NULL;
        if (file)
            return file;
    }
    return NULL;
}

// As the command does on the disk, the search is repeated in any case of letters. Without a batch
// file, the include folders are not known, so then any file of the workspace will do.
static File *find_leniently(Run *run, const refract_include_request *request)
{
    Server *server = run->server;
    for (size_t i = 0; i < run->misses.count; i++) {
        const char *missed = run->misses.items[i];
        const char *path = strcmp(lsp_name_of(missed), lsp_name_of(request->name)) == 0
                               ? lsp_correct_case(&server->scratch, missed)
                               : NULL;
        File *file = path ? lsp_read_file(server, path) : NULL;
        if (file)
            return file;
    }
    if (!run->job->is_guess)
        return NULL;
    return lsp_find_nearest(server, lsp_resolve(&server->scratch, "/", request->name),
                            request->includer);
}

static int give(const File *file, refract_include_file *reply)
{
    if (file)
        *reply = (refract_include_file){file->path, file->text.data, file->text.size};
    return file != NULL;
}

static int include(void *user, const refract_include_request *request, refract_include_file *reply)
{
    Run *run = user;
    Region *scratch = &run->server->scratch;
    const char *path = lsp_resolve(scratch, run->job->folder, request->name);
    File *file = lsp_read_file(run->server, path);
    if (!file) {
        LIST_ADD(scratch, &run->misses, path);
        file = find_virtual(run, request->name);
    }
    // All folders are absolute, so a relative path is the library's last try: the bare name.
    bool is_last_try = !lsp_is_absolute(request->name);
    if (!file && is_last_try)
        file = find_leniently(run, request);
    if (file || is_last_try)
        run->misses.count = 0;
    return give(file, reply);
}

static File *find_class_file(Server *server, const Job *job, const char *name)
{
    if (strcmp(name, lsp_name_of(job->main->path)) == 0)
        return job->main;
    return lsp_find_nearest(server, lsp_join(&server->scratch, "/", name, ""), job->main->path);
}

static int load_class(void *user, const char *name, refract_include_file *reply)
{
    const Run *run = user;
    return give(find_class_file(run->server, run->job, name), reply);
}

// Files of arguments are read from the working folder. It need not exist for an unsaved document.
static bool enter(const char *folder)
{
    return chdir(folder) == 0;
}

static void prepare(Run *run, const Words *more)
{
    const Job *job = run->job;
    Words arguments = {0};
    for (size_t i = 0; i < job->arguments.count + more->count; i++)
        LIST_ADD(&run->server->scratch, &arguments,
                 i < job->arguments.count ? job->arguments.items[i]
                                          : more->items[i - job->arguments.count]);
    lsp_refresh(run->server, job->main);
    enter(job->folder);
    run->options = (refract_options){
        .struct_size = sizeof run->options,
        .source_name = job->main->path,
        .source = job->main->text.data,
        .source_size = job->main->text.size,
        .arguments = arguments.items,
        .argument_count = arguments.count,
        .include = include,
        .include_user = run,
        .flags = REFRACT_INCLUDE_BY_PATH,
    };
}

Reply lsp_ask(Server *server, const Job *job, File *file, refract_query_options query)
{
    Words more = {0};
    if (job->is_guess && query.kind == REFRACT_QUERY_CHECK)
        LIST_ADD(&server->scratch, &more, "-fsyntax-only");
    Run run = {server, job, .misses = {0}};
    prepare(&run, &more);
    query.struct_size = sizeof query;
    query.compile = &run.options;
    query.load = load_class;
    query.load_user = &run;
    if (file && (file != job->main || query.kind == REFRACT_QUERY_NAMES)) {
        query.file = file->path;
        query.file_text = file->text.data;
        query.file_size = file->text.size;
    }
    Reply reply = {.job = job};
    refract_query(server->context, &query, &reply.result, &reply.answer);
    for (size_t i = 0; i < refract_result_source_count(reply.result); i++) {
        const char *name = refract_result_source(reply.result, i);
        File *source =
            lsp_is_sdsl(job->main) && name == lsp_name_of(name)
                ? find_class_file(server, job, name)
                : lsp_read_file(server, lsp_resolve(&server->scratch, job->folder, name));
        LIST_ADD(&server->scratch, &reply.sources, source);
    }
    return reply;
}

refract_result *lsp_compile(Server *server, const Job *job, const Words *more)
{
    Run run = {server, job, .misses = {0}};
    prepare(&run, more);
    run.options.outputs = 1 << REFRACT_OUTPUT_LISTING;
    refract_result *result;
    if (!lsp_is_sdsl(job->main)) {
        refract_compile(server->context, &run.options, &result);
        return result;
    }
    const char *name = lsp_name_of(job->main->path);
    run.options.source = NULL;
    run.options.source_name = lsp_copy(&server->scratch, name, strlen(name) - strlen(".sdsl"));
    refract_mix_options mix = {sizeof mix, .compile = &run.options, .load = load_class,
                               .load_user = &run};
    refract_mix_forget(server->context, NULL);
    refract_mix(server->context, &mix, &result);
    return result;
}

Reply lsp_ask_about_text(Server *server, const File *file, refract_query_kind kind)
{
    refract_options options = {sizeof options, file->path, file->text.data,
                               .source_size = file->text.size};
    if (kind == REFRACT_QUERY_JOBS)
        enter(lsp_folder_of(&server->scratch, file->path));
    Reply reply = {0};
    refract_query_options query = {sizeof query, &options, .kind = kind};
    refract_query(server->text_context, &query, &reply.result, &reply.answer);
    return reply;
}

File *lsp_source(const Reply *reply, refract_span span)
{
    return span.source < reply->sources.count ? reply->sources.items[span.source] : NULL;
}

size_t lsp_count_errors(const Reply *reply)
{
    size_t count = 0;
    for (size_t i = 0; i < refract_result_diagnostic_count(reply->result); i++)
        count += refract_result_diagnostic(reply->result, i)->severity == REFRACT_ERROR;
    return count;
}
