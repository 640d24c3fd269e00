// Checks an open file, and tells the client its errors and warnings.
#include <string.h>

#include "server.h"
#include "transport.h"

enum {
    MAX_CHECKED_JOBS = 32,
    AS_ERROR = 1,
    AS_WARNING = 2,
};

static void begin_diagnostics(Server *server, File *file)
{
    server->out.size = 0;
    lsp_write(&server->out,
              "{'jsonrpc':'2.0','method':'textDocument/publishDiagnostics','params':{'uri':%s,",
              lsp_uri(server, file));
    if (file->is_open)
        lsp_write(&server->out, "'version':%d,", file->version);
    lsp_write(&server->out, "'diagnostics':[");
}

static void end_diagnostics(Server *server)
{
    lsp_write(&server->out, "]}}");
    lsp_send(&server->out);
}

void lsp_clear_diagnostics(Server *server, File *file)
{
    begin_diagnostics(server, file);
    end_diagnostics(server);
}

static void write_related(Server *server, const Reply *reply, const refract_diagnostic *diagnostic)
{
    File *file = lsp_source(reply, diagnostic->span);
    if (!file)
        return;
    lsp_write(&server->out, ",{'message':%s,'location':", diagnostic->message);
    lsp_write_location(server, file, diagnostic->span.start, diagnostic->span.end);
    lsp_write(&server->out, "}");
}

// A main file also shows the errors of its headers, at the #include, and those that have no place.
static void write_diagnostic(Server *server, const Reply *reply, File *file, size_t index)
{
    const refract_diagnostic *diagnostic = refract_result_diagnostic(reply->result, index);
    const File *source = lsp_source(reply, diagnostic->span);
    refract_span span = diagnostic->span;
    const char *message = diagnostic->message;
    if (source != file) {
        if (file != reply->job->main || (source && diagnostic->severity != REFRACT_ERROR))
            return;
        span = diagnostic->include;
        if (source)
            message = lsp_join(&server->scratch, lsp_name_of(source->path), ": ", message);
    }
    lsp_write(&server->out, ",{'source':'refract','severity':%d,'code':%s,'message':%s,'range':",
              diagnostic->severity == REFRACT_ERROR ? AS_ERROR : AS_WARNING, diagnostic->id,
              message);
    lsp_write_range(server, file, span.start, span.end);
    lsp_write(&server->out, ",'relatedInformation':[");
    if (source != file)
        write_related(server, reply, diagnostic);
    while ((diagnostic = refract_result_diagnostic(reply->result, ++index)) &&
           diagnostic->severity == REFRACT_NOTE)
        write_related(server, reply, diagnostic);
    lsp_write(&server->out, "]}");
}

static Reply check_with(Server *server, const Job *job)
{
    return lsp_ask(server, job, NULL, (refract_query_options){.kind = REFRACT_QUERY_CHECK});
}

// While one types, only one job runs. So it is one that fails, if opening or saving has found such.
static void prefer_failing_job(Server *server, File *file, Reply *reply)
{
    for (size_t i = 0; i < file->jobs.count && i < MAX_CHECKED_JOBS && !lsp_count_errors(reply);
         i++) {
        if (file->jobs.items[i] == file->job)
            continue;
        Reply other = check_with(server, file->jobs.items[i]);
        bool fails = lsp_count_errors(&other) > 0;
        refract_result_destroy(fails ? reply->result : other.result);
        if (fails) {
            *reply = other;
            file->job = other.job;
        }
    }
}

void lsp_check(Server *server, File *file)
{
    Reply reply = check_with(server, lsp_job_of(server, file));
    if (file->job->main != file && !lsp_is_among(&reply.sources, file)) {
        refract_result_destroy(reply.result);
        file->job = NULL;
        reply = check_with(server, lsp_job_of(server, file));
    }
    if (file->needs_all_jobs && !file->chosen_label.size)
        prefer_failing_job(server, file, &reply);
    file->needs_check = file->needs_all_jobs = false;
    lsp_free_region(&file->checked);
    file->sources = (Files){0};
    for (size_t i = 0; i < reply.sources.count; i++)
        LIST_ADD(&file->checked, &file->sources, reply.sources.items[i]);

    begin_diagnostics(server, file);
    for (size_t i = 0; i < refract_result_diagnostic_count(reply.result); i++) {
        if (refract_result_diagnostic(reply.result, i)->severity != REFRACT_NOTE)
            write_diagnostic(server, &reply, file, i);
    }
    end_diagnostics(server);
    refract_result_destroy(reply.result);
}
