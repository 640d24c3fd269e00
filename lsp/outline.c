// What is made of all the names of a file: its symbols, its colours and its inactive lines.
#include <string.h>

#include "kinds.h"
#include "server.h"

enum {
    MAX_WORKSPACE_SYMBOLS = 300,
    MAX_SEARCHED_FILES = 100,
};

static Reply ask_for_names(Server *server, const Job *job, File *file)
{
    return lsp_ask(server, job, file, (refract_query_options){.kind = REFRACT_QUERY_NAMES});
}

// The entity that a name defines, if it belongs in an outline. Otherwise NULL.
static const refract_entity *symbol_at(const refract_answer *answer, size_t index)
{
    const refract_name *name = answer->names[index];
    const refract_entity *entity = name->entity;
    bool is_definition = name->is_declaration && entity->place.source == name->span.source &&
                         entity->place.start == name->span.start;
    return is_definition && lsp_kind_of(entity).symbol && !(entity->flags & REFRACT_ENTITY_LOCAL)
               ? entity
               : NULL;
}

static bool holds(const refract_entity *outer, const refract_entity *inner)
{
    bool has_members = outer->kind >= REFRACT_ENTITY_STRUCT && outer->kind <= REFRACT_ENTITY_BUFFER;
    return has_members && outer->extent.start <= inner->extent.start &&
           inner->extent.end <= outer->extent.end;
}

void lsp_document_symbols(Server *server, const Target *target)
{
    Text *out = &server->out;
    Reply reply = ask_for_names(server, lsp_job_of(server, target->file), target->file);
    LIST(const refract_entity *) open = {0};
    lsp_write(out, "[");
    for (size_t i = 0; i < reply.answer->name_count; i++) {
        const refract_entity *entity = symbol_at(reply.answer, i);
        if (!entity)
            continue;
        for (; open.count && !holds(open.items[open.count - 1], entity); open.count--)
            lsp_write(out, "]}");
        LIST_ADD(&server->scratch, &open, entity);
        lsp_write(out, ",{'name':%s,'kind':%d,'range':", entity->name, lsp_kind_of(entity).symbol);
        lsp_write_range(server, target->file, entity->extent.start, entity->extent.end);
        lsp_write(out, ",'selectionRange':");
        lsp_write_range(server, target->file, entity->place.start, entity->place.end);
        lsp_write(out, ",'children':[");
    }
    for (; open.count; open.count--)
        lsp_write(out, "]}");
    lsp_write(out, "]");
    refract_result_destroy(reply.result);
}

// Returns how many it has written.
static size_t write_matching_symbols(Server *server, File *file, const char *sought)
{
    // Declarations are found in spite of errors, so a header needs no includer.
    Reply reply = ask_for_names(server, file->job ? file->job : lsp_own_job(server, file), file);
    size_t count = 0;
    for (size_t i = 0; i < reply.answer->name_count; i++) {
        const refract_entity *entity = symbol_at(reply.answer, i);
        if (!entity || !lsp_contains(entity->name, sought))
            continue;
        lsp_write(&server->out, ",{'name':%s,'kind':%d,'location':", entity->name,
                  lsp_kind_of(entity).symbol);
        lsp_write_location(server, file, entity->place.start, entity->place.end);
        lsp_write(&server->out, "}");
        count++;
    }
    refract_result_destroy(reply.result);
    return count;
}

void lsp_workspace_symbols(Server *server, const Target *target)
{
    const char *sought = lsp_json_text(target->parameters, "query");
    lsp_list_workspace(server);
    lsp_write(&server->out, "[");
    size_t found = 0;
    size_t searched = 0;
    for (size_t i = 0; sought && i < server->files.count && found < MAX_WORKSPACE_SYMBOLS &&
                       searched < MAX_SEARCHED_FILES;
         i++) {
        File *file = server->files.items[i];
        if (lsp_is_shader(file) && lsp_refresh(server, file) &&
            lsp_contains(file->text.data, sought)) {
            found += write_matching_symbols(server, file, sought);
            searched++;
        }
    }
    lsp_write(&server->out, "]");
}

typedef struct TokenWriter {
    Server *server;
    File *file;
    size_t offset; // Of the last token, as is the position.
    Position position;
    size_t end; // Tokens may not overlap.
} TokenWriter;

static void write_token(TokenWriter *writer, size_t start, size_t end, TokenType type,
                        int modifiers)
{
    const File *file = writer->file;
    if (start < writer->end || start >= end || end > file->text.size || type == AS_NOTHING)
        return;
    // Counting from the last token keeps a very long line from taking quadratic time.
    const char *last = file->text.data + writer->offset;
    size_t distance = start - writer->offset;
    bool is_in_same_line = !memchr(last, '\n', distance) && !memchr(last, '\r', distance);
    Position position = writer->position;
    if (is_in_same_line)
        position.column += lsp_count_units(last, distance);
    else
        position = lsp_position(writer->file, start);
    lsp_write(&writer->server->out, ",%z,%z,%z,%d,%d", position.line - writer->position.line,
              position.column - (is_in_same_line ? writer->position.column : 0),
              lsp_count_units(file->text.data + start, end - start), (int)type, modifiers);
    *writer = (TokenWriter){writer->server, writer->file, start, position, end};
}

// Every editor can show these, as a comment in each line.
static void write_inactive_lines(TokenWriter *writer, refract_span span)
{
    const Text *text = &writer->file->text;
    for (size_t at = span.start; at < span.end && at < text->size;) {
        size_t length = strcspn(text->data + at, "\r\n");
        write_token(writer, at, at + length, AS_COMMENT, 0);
        at += length + 1;
    }
}

void lsp_semantic_tokens(Server *server, const Target *target)
{
    Reply reply = ask_for_names(server, lsp_job_of(server, target->file), target->file);
    const refract_answer *answer = reply.answer;
    TokenWriter writer = {server, .file = target->file};
    size_t next_inactive = server->dims_inactive_lines ? answer->inactive_count : 0;
    lsp_write(&server->out, "{'data':[");
    for (size_t i = 0; i < answer->name_count; i++) {
        const refract_name *name = answer->names[i];
        while (next_inactive < answer->inactive_count &&
               answer->inactive[next_inactive].start <= name->span.start)
            write_inactive_lines(&writer, answer->inactive[next_inactive++]);
        const refract_entity *entity = name->entity;
        bool is_read_only =
            (entity->flags & REFRACT_ENTITY_CONSTANT) || entity->kind == REFRACT_ENTITY_UNIFORM;
        write_token(&writer, name->span.start, name->span.end, lsp_kind_of(entity).token,
                    (name->is_declaration ? IS_DECLARATION : 0) |
                        (is_read_only ? IS_READ_ONLY : 0) |
                        (entity->flags & REFRACT_ENTITY_BUILT_IN ? IS_OF_LIBRARY : 0));
    }
    while (next_inactive < answer->inactive_count)
        write_inactive_lines(&writer, answer->inactive[next_inactive++]);
    lsp_write(&server->out, "]}");
    refract_result_destroy(reply.result);
}

void lsp_inactive_regions(Server *server, const Target *target)
{
    // No name is spelled so, which spares the work for all of them.
    refract_query_options query = {.kind = REFRACT_QUERY_NAMES, .name = "#"};
    Reply reply = lsp_ask(server, lsp_job_of(server, target->file), target->file, query);
    lsp_write(&server->out, "[");
    for (size_t i = 0; i < reply.answer->inactive_count; i++) {
        lsp_write(&server->out, ",");
        lsp_write_range(server, target->file, reply.answer->inactive[i].start,
                        reply.answer->inactive[i].end);
    }
    lsp_write(&server->out, "]");
    refract_result_destroy(reply.result);
}
