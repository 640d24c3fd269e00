// The server's own requests: the compiled code of a file, and the choice of its job.
#include <string.h>

#include "server.h"

static bool has_listing(const refract_result *result)
{
    return refract_result_output(result, REFRACT_OUTPUT_LISTING) != NULL;
}

// A guess for HLSL is a library without entry points. The stage whose compile succeeds is the right
// one.
static refract_result *compile_guess(Server *server, const Job *job, const Words *given)
{
    static const char stages[][3] = {"ps", "vs", "cs", "gs", "hs", "ds", "ms", "as"};
    const char *library = strstr(job->label, "-T lib_");
    refract_result *first = NULL;
    for (size_t i = 0; library && i < COUNT_OF(stages); i++) {
        Words more = {0};
        const char *model = lsp_copy(&server->scratch, library + strlen("-T lib"), strlen("_6_8"));
        LIST_ADD(&server->scratch, &more, lsp_join(&server->scratch, "-T", stages[i], model));
        for (size_t at = 0; at < given->count; at++)
            LIST_ADD(&server->scratch, &more, given->items[at]);
        refract_result *result = lsp_compile(server, job, &more);
        if (has_listing(result)) {
            refract_result_destroy(first);
            return result;
        }
        refract_result_destroy(first ? result : NULL);
        first = first ? first : result;
    }
    // A library is right for shaders that name their stages. Else the first error says the most.
    if (first && !strstr(job->main->text.data, "[shader("))
        return first;
    refract_result_destroy(first);
    return lsp_compile(server, job, given);
}

void lsp_listing(Server *server, const Target *target)
{
    const Job *job = lsp_job_of(server, target->file);
    Words given = {0};
    bool names_profile = false;
    for (const Json *word = lsp_json_items(target->parameters, "arguments"); word;
         word = word->next) {
        LIST_ADD(&server->scratch, &given, word->text);
        names_profile |= strncmp(word->text, "-T", 2) == 0;
    }
    for (size_t i = 1; i < job->arguments.count; i++)
        names_profile |= strncmp(job->arguments.items[i], "-T", 2) == 0;
    refract_result *result = job->is_guess && !names_profile ? compile_guess(server, job, &given)
                                                             : lsp_compile(server, job, &given);
    Text code = {0};
    lsp_append_text(&code, "");
    for (size_t i = 0; i < refract_result_output_count(result); i++) {
        const refract_output *output = refract_result_output_at(result, i);
        if (output->kind != REFRACT_OUTPUT_LISTING)
            continue;
        if (output->stage)
            lsp_append_text(&code, lsp_join(&server->scratch, code.size ? "\n// " : "// ",
                                            output->stage, "\n"));
        lsp_append_text(&code, output->data);
    }
    lsp_write(&server->out, "{'job':%s,'code':%s,'messages':%s}", job->label, code.data,
              refract_result_messages(result));
    lsp_free_text(&code);
    refract_result_destroy(result);
}

void lsp_list_jobs(Server *server, const Target *target)
{
    const Job *current = lsp_job_of(server, target->file);
    Jobs jobs = lsp_possible_jobs(server, target->file);
    lsp_write(&server->out, "{'current':%s,'jobs':[", current->label);
    for (size_t i = 0; i < jobs.count; i++)
        lsp_write(&server->out, ",%s", jobs.items[i]->label);
    lsp_write(&server->out, "]}");
}

void lsp_choose_job(Server *server, const Target *target)
{
    File *file = target->file;
    const char *label = lsp_json_text(target->parameters, "job");
    file->chosen_label.size = 0;
    lsp_append_text(&file->chosen_label, label ? label : "");
    file->job = NULL;
    file->needs_check = true;
    if (label && strcmp(lsp_job_of(server, file)->label, label) != 0) {
        file->chosen_label.size = 0;
        server->failure = "the file has no such job";
    }
}
