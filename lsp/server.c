// Reads messages, hands each to its handler, and checks the changed files in between.
#include "server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "lsp.h"
#include "transport.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMETERS = -32602,
    NOT_INITIALIZED = -32002,
    REQUEST_FAILED = -32803,
};

void lsp_show_warning(const char *message)
{
    Text out = {0};
    lsp_write(&out,
              "{'jsonrpc':'2.0','method':'window/showMessage','params':{'type':2,'message':%s}}",
              message);
    lsp_send(&out);
    lsp_free_text(&out);
}

static void add_root(Server *server, const char *uri)
{
    if (uri)
        LIST_ADD(&server->lasting, &server->roots, lsp_path_of_uri(&server->lasting, uri));
}

static void read_settings(Server *server, const Json *settings)
{
    server->batch_files.count = 0;
    for (const Json *path = lsp_json_items(settings, "batchFiles"); path; path = path->next) {
        const char *root = server->roots.count ? server->roots.items[0] : "/";
        LIST_ADD(&server->lasting, &server->batch_files,
                 lsp_resolve(&server->lasting, root, path->text));
    }
}

static void initialize(Server *server, const Target *target)
{
    const Json *parameters = target->parameters;
    for (const Json *folder = lsp_json_items(parameters, "workspaceFolders"); folder;
         folder = folder->next)
        add_root(server, lsp_json_text(folder, "uri"));
    if (!server->roots.count)
        add_root(server, lsp_json_text(parameters, "rootUri"));
    read_settings(server, lsp_json_at(parameters, "initializationOptions"));
    server->dims_inactive_lines =
        lsp_json_is_true(parameters, "initializationOptions/dimsInactiveLines");
    server->is_initialized = true;
    lsp_write(&server->out,
              "{'serverInfo':{'name':'refract','version':%s},'capabilities':{"
              "'positionEncoding':'utf-16',"
              "'textDocumentSync':{'openClose':true,'change':2,'save':{}},"
              "'hoverProvider':true,"
              "'completionProvider':{'triggerCharacters':['.',':','#','<','/',%s]},"
              "'signatureHelpProvider':{'triggerCharacters':['(',',']},"
              "'definitionProvider':true,"
              "'referencesProvider':true,"
              "'documentHighlightProvider':true,"
              "'documentLinkProvider':{},"
              "'renameProvider':{'prepareProvider':true},"
              "'documentSymbolProvider':true,"
              "'workspaceSymbolProvider':true,"
              "'semanticTokensProvider':{'full':true,'legend':{"
              "'tokenTypes':[" TOKEN_TYPE_NAMES "],'tokenModifiers':[" TOKEN_MODIFIER_NAMES "]}}}}",
              refract_version(), "\"");
}

static void change_configuration(Server *server, const Target *target)
{
    const Json *settings = lsp_json_at(target->parameters, "settings/refract");
    if (settings)
        read_settings(server, settings);
    lsp_forget_project(server);
}

static void shut_down(Server *server, const Target *target)
{
    (void)target;
    server->is_shut_down = true;
}

typedef struct Method {
    const char *name;
    Handler *handler;
    bool is_about_document;
} Method;

static const Method methods[] = {
    {"initialize", initialize, false},
    {"shutdown", shut_down, false},
    {"workspace/didChangeConfiguration", change_configuration, false},
    {"workspace/didChangeWatchedFiles", lsp_did_change_files, false},
    {"workspace/symbol", lsp_workspace_symbols, false},
    {"textDocument/didOpen", lsp_did_open, false},
    {"textDocument/didChange", lsp_did_change, true},
    {"textDocument/didSave", lsp_did_save, true},
    {"textDocument/didClose", lsp_did_close, true},
    {"textDocument/hover", lsp_hover, true},
    {"textDocument/signatureHelp", lsp_signature_help, true},
    {"textDocument/completion", lsp_completion, true},
    {"textDocument/definition", lsp_definition, true},
    {"textDocument/references", lsp_references, true},
    {"textDocument/documentHighlight", lsp_highlights, true},
    {"textDocument/documentLink", lsp_document_links, true},
    {"textDocument/prepareRename", lsp_prepare_rename, true},
    {"textDocument/rename", lsp_rename, true},
    {"textDocument/documentSymbol", lsp_document_symbols, true},
    {"textDocument/semanticTokens/full", lsp_semantic_tokens, true},
    {"refract/inactiveRegions", lsp_inactive_regions, true},
    {"refract/listing", lsp_listing, true},
    {"refract/jobs", lsp_list_jobs, true},
    {"refract/chooseJob", lsp_choose_job, true},
};

static int fail(Server *server, int code, const char *message)
{
    server->failure = message;
    return code;
}

// Returns zero, or the code of an error.
static int dispatch(Server *server, const char *name, const Json *parameters)
{
    const Method *method = methods;
    while (method < methods + COUNT_OF(methods) && strcmp(method->name, name) != 0)
        method++;
    if (method == methods + COUNT_OF(methods))
        return fail(server, METHOD_NOT_FOUND, "the server has no such method");
    if (!server->is_initialized && method->handler != initialize)
        return fail(server, NOT_INITIALIZED, "the first request must be 'initialize'");
    if (server->is_shut_down)
        return fail(server, INVALID_REQUEST, "the server has been shut down");
    Target target = {parameters, NULL, 0};
    if (method->is_about_document) {
        const char *uri = lsp_json_text(parameters, "textDocument/uri");
        target.file = uri ? lsp_read_file(server, lsp_path_of_uri(&server->scratch, uri)) : NULL;
        if (!target.file)
            return fail(server, INVALID_PARAMETERS, "the document is neither open nor on the disk");
        if (lsp_json_at(parameters, "position"))
            target.offset = lsp_offset(target.file, lsp_json_at(parameters, "position"));
    }
    method->handler(server, &target);
    return server->failure ? REQUEST_FAILED : 0;
}

static void write_head(Text *out, const Json *id)
{
    out->size = 0;
    lsp_write(out, "{'jsonrpc':'2.0','id':");
    if (id && id->kind == JSON_STRING)
        lsp_write(out, "%s", id->text);
    else
        lsp_append_text(out, id && id->text[0] && !id->text[strspn(id->text, "-0123456789")]
                                 ? id->text
                                 : "null");
}

static void handle(Server *server, const Json *message)
{
    Text *out = &server->out;
    const Json *id = lsp_json_at(message, "id");
    const char *method = lsp_json_text(message, "method");
    server->has_exited = method && strcmp(method, "exit") == 0;
    write_head(out, id);
    lsp_write(out, ",'result':");
    size_t empty_size = out->size;
    server->failure = NULL;
    int error = !message  ? fail(server, PARSE_ERROR, "the message is not JSON")
                : !method ? fail(server, INVALID_REQUEST, "the message names no method")
                          : dispatch(server, method, lsp_json_at(message, "params"));
    if (method && !id)
        return;
    if (error) {
        write_head(out, id);
        lsp_write(out, ",'error':{'code':%d,'message':%s}", error, server->failure);
    } else if (out->size == empty_size) {
        lsp_write(out, "null");
    }
    lsp_write(out, "}");
    lsp_send(out);
}

static void end_step(Server *server)
{
    lsp_free_region(&server->scratch);
    server->message_number++;
}

// The file that was changed last comes first. A message that is waiting may outdate any check.
static void check_while_quiet(Server *server, const Inbox *inbox)
{
    for (size_t i = server->open_files.count; i-- && !server->is_shut_down;) {
        if (!server->open_files.items[i]->needs_check)
            continue;
        if (lsp_has_mail(inbox))
            return;
        lsp_check(server, server->open_files.items[i]);
        end_step(server);
    }
}

int lsp_main(char **arguments)
{
    // Clients add these two by themselves.
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "--stdio") != 0 &&
            strstr(*arguments, "--clientProcessId") != *arguments) {
            fprintf(stderr, "refract: error: 'refract lsp' takes no argument '%s'\n", *arguments);
            return EXIT_FAILURE;
        }
    }
    Server *server = memset(lsp_reallocate(NULL, sizeof *server), 0, sizeof *server);
    server->context = refract_context_create(NULL);
    server->text_context = refract_context_create(NULL);
    server->message_number = 1;
    Inbox inbox = {0};
    lsp_open_transport();
    const char *message;
    for (size_t size;
         server->context && !server->has_exited && (message = lsp_receive(&inbox, &size));) {
        handle(server, lsp_parse_json(&server->scratch, message, size));
        end_step(server);
        check_while_quiet(server, &inbox);
    }
    int status = server->is_shut_down ? EXIT_SUCCESS : EXIT_FAILURE;
    lsp_free_files(server);
    lsp_free_region(&server->project.region);
    lsp_free_region(&server->lasting);
    lsp_free_text(&server->out);
    lsp_free_text(&inbox.bytes);
    refract_context_destroy(server->context);
    refract_context_destroy(server->text_context);
    free(server);
    return status;
}
