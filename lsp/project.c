// Makes jobs of a project's batch files and its shadertoolsconfig.json files.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server.h"

#define CONFIGURATION_NAME "shadertoolsconfig.json"

bool lsp_is_setting(const char *path)
{
    return lsp_ends_with(path, ".batch") || lsp_ends_with(path, "/" CONFIGURATION_NAME);
}

void lsp_forget_project(Server *server)
{
    lsp_free_region(&server->project.region);
    server->project = (Project){0};
    for (size_t i = 0; i < server->files.count; i++) {
        File *file = server->files.items[i];
        file->jobs = (Jobs){0};
        file->job = file->guess = NULL;
    }
    lsp_check_all_again(server);
}

void lsp_forget_stale_project(Server *server)
{
    const Project *project = &server->project;
    for (size_t i = 0; i < project->settings.count; i++) {
        lsp_refresh(server, project->settings.items[i]);
        if (project->settings.items[i]->stamp != project->stamps.items[i]) {
            lsp_forget_project(server);
            return;
        }
    }
}

// Returns false if it has been read before.
static bool note_setting(Project *project, File *file)
{
    if (lsp_is_among(&project->settings, file))
        return false;
    LIST_ADD(&project->region, &project->settings, file);
    LIST_ADD(&project->region, &project->stamps, file->stamp);
    return true;
}

static void add_argument(Region *region, Job *job, const char *argument)
{
    LIST_ADD(region, &job->arguments, lsp_join(region, argument, "", ""));
}

static void add_include_folder(Region *region, Job *job, const char *base, const char *folder)
{
    LIST_ADD(region, &job->include_folders, lsp_resolve(region, base, folder));
    add_argument(region, job, "-I");
    add_argument(region, job, job->include_folders.items[job->include_folders.count - 1]);
}

// Takes the argument after it too if that is its value, and returns how many it took.
static size_t add_flag(Region *region, Job *job, const char *base, const char *argument,
                       const char *next)
{
    bool is_include = strcmp(argument, "/I") == 0 || (argument[0] == '-' && argument[1] == 'I') ||
                      (strncmp(argument, "/I", 2) == 0 && access(argument, F_OK) != 0);
    if (!is_include || (!argument[2] && !next)) {
        add_argument(region, job, argument);
        return 1;
    }
    add_include_folder(region, job, base, argument[2] ? argument + 2 : next);
    return argument[2] ? 1 : 2;
}

// Editors for these files allow comments.
static char *without_comments(Region *region, const Text *text)
{
    char *copy = lsp_copy(region, text->data, text->size);
    bool is_in_string = false;
    for (char *at = copy; *at; at++) {
        if (is_in_string && at[0] == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
            memset(at, ' ', end ? (size_t)(end - at) + 2 : strcspn(at, "\n"));
        }
    }
    return copy;
}

static void add_virtual_folders(Region *region, Job *job, const char *base, const Json *settings)
{
    for (const Json *item = lsp_json_items(settings, "hlsl.virtualDirectoryMappings"); item;
         item = item->next)
        LIST_ADD(region, &job->virtual_folders,
                 (VirtualFolder){lsp_resolve(region, "/", item->key),
                                 lsp_resolve(region, base, item->text)});
}

// A nearer file's value replaces that of one further up.
static void define(Region *region, Job *job, const Json *macro)
{
    const char *start = lsp_join(region, "-D", macro->key, "=");
    const char *argument = lsp_join(region, start, macro->text, "");
    for (size_t i = 0; i < job->arguments.count; i++) {
        if (strncmp(job->arguments.items[i], start, strlen(start)) == 0) {
            job->arguments.items[i] = argument;
            return;
        }
    }
    LIST_ADD(region, &job->arguments, argument);
}

static void add_settings(Region *region, Job *job, const char *base, const Json *settings)
{
    for (const Json *item = lsp_json_items(settings, "hlsl.preprocessorDefinitions"); item;
         item = item->next)
        define(region, job, item);
    for (const Json *item = lsp_json_items(settings, "refract.arguments"); item;
         item = item->next) {
        if (add_flag(region, job, base, item->text, item->next ? item->next->text : NULL) == 2)
            item = item->next;
    }
}

// The folders of a nearer file are searched first, and its macros and arguments come last, and win.
static void configure(Server *server, Job *job, const char *folder)
{
    Region *region = &server->project.region;
    File *file = lsp_read_file(server, lsp_resolve(&server->scratch, folder, CONFIGURATION_NAME));
    const Json *settings = NULL;
    if (file) {
        settings = lsp_parse_json(&server->scratch, without_comments(&server->scratch, &file->text),
                                  file->text.size);
        if (note_setting(&server->project, file) && !settings)
            lsp_show_warning(lsp_join(&server->scratch, file->path, " is not valid JSON", ""));
    }
    add_virtual_folders(region, job, folder, settings);
    for (const Json *item = lsp_json_items(settings, "hlsl.additionalIncludeDirectories");
         item && job->is_guess; item = item->next)
        add_include_folder(region, job, folder, item->text);
    const char *parent = lsp_folder_of(&server->scratch, folder);
    if (!lsp_json_is_true(settings, "root") && strcmp(parent, folder) != 0)
        configure(server, job, parent);
    if (job->is_guess)
        add_settings(region, job, folder, settings);
}

Job *lsp_new_guess(Server *server, File *file, const char *first)
{
    Region *region = &server->project.region;
    Job *job = lsp_allocate(region, sizeof *job);
    *job = (Job){file, lsp_folder_of(region, file->path), .is_guess = true};
    job->label = lsp_join(region, lsp_name_of(file->path), *first ? " " : "", first);
    while (*first) {
        size_t length = strcspn(first, " ");
        LIST_ADD(region, &job->arguments, lsp_copy(region, first, length));
        first += length + (first[length] == ' ');
    }
    configure(server, job, job->folder);
    return job;
}

static void add_batch_job(Server *server, const Job *pattern, const refract_job *line)
{
    Region *region = &server->project.region;
    Job *job = lsp_allocate(region, sizeof *job);
    *job = *pattern;
    const char *path = lsp_resolve(&server->scratch, job->folder, line->input);
    const char *corrected = access(path, F_OK) ? lsp_correct_case(&server->scratch, path) : NULL;
    job->main = lsp_file(server, corrected ? corrected : path);
    Text label = {0};
    for (size_t i = 0; i < line->argument_count; i++) {
        lsp_append_text(&label, i ? " " : "");
        lsp_append_text(&label, line->arguments[i]);
    }
    job->label = lsp_copy(region, label.data, label.size);
    lsp_free_text(&label);
    for (size_t i = 0; i < line->argument_count;) {
        const char *argument = line->arguments[i];
        const char *next = i + 1 < line->argument_count ? line->arguments[i + 1] : NULL;
        i += add_flag(region, job, job->folder,
                      strcmp(argument, line->input) ? argument : job->main->path, next);
    }
    LIST_ADD(region, &job->main->jobs, job);
}

static void load_batch(Server *server, File *file)
{
    if (!lsp_refresh(server, file) || !note_setting(&server->project, file))
        return;
    Job pattern = {.folder = lsp_folder_of(&server->project.region, file->path)};
    configure(server, &pattern, pattern.folder);
    Reply reply = lsp_ask_about_text(server, file, REFRACT_QUERY_JOBS);
    for (size_t i = 0; i < reply.answer->job_count; i++) {
        if (*reply.answer->jobs[i]->input)
            add_batch_job(server, &pattern, reply.answer->jobs[i]);
    }
    if (lsp_count_errors(&reply))
        lsp_show_warning(lsp_join(&server->scratch, file->path, ": ",
                                  refract_result_diagnostic(reply.result, 0)->message));
    refract_result_destroy(reply.result);
}

// Returns false if the folder, and so all above it, has been searched before.
static bool search_folder(Server *server, const char *folder)
{
    Project *project = &server->project;
    for (size_t i = 0; i < project->searched_folders.count; i++) {
        if (strcmp(project->searched_folders.items[i], folder) == 0)
            return false;
    }
    LIST_ADD(&project->region, &project->searched_folders,
             lsp_join(&project->region, folder, "", ""));
    Words names = lsp_list_folder(&server->scratch, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (lsp_ends_with(names.items[i], ".batch"))
            load_batch(server,
                       lsp_file(server, lsp_resolve(&server->scratch, folder, names.items[i])));
    }
    return true;
}

void lsp_load_jobs(Server *server, File *file)
{
    if (!server->project.is_loaded) {
        server->project.is_loaded = true;
        for (size_t i = 0; i < server->batch_files.count; i++)
            load_batch(server, lsp_file(server, server->batch_files.items[i]));
        lsp_list_workspace(server);
        for (size_t i = 0; i < server->files.count && !server->batch_files.count; i++) {
            File *listed = server->files.items[i];
            if (listed->is_listed && lsp_ends_with(listed->path, ".batch"))
                load_batch(server, listed);
        }
    }
    for (const char *folder = file->path; !server->batch_files.count;) {
        folder = lsp_folder_of(&server->scratch, folder);
        if (!search_folder(server, folder))
            break;
    }
}
