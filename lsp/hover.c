// Hover and signature help.
#include <string.h>

#include "server.h"

enum {
    MAX_OVERLOADS_SHOWN = 12
};

static Reply ask_at(Server *server, const Target *target, refract_query_kind kind)
{
    return lsp_ask(server, lsp_job_of(server, target->file), target->file,
                   (refract_query_options){.kind = kind, .offset = target->offset});
}

// Some entities take a second, dearer question. CHECK stands for none.
static refract_query_kind next_question(const refract_entity *entity)
{
    if (entity->flags & REFRACT_ENTITY_BUILT_IN)
        return entity->kind == REFRACT_ENTITY_MACRO ? REFRACT_QUERY_CHECK : REFRACT_QUERY_OVERLOADS;
    bool has_layout = entity->kind == REFRACT_ENTITY_UNIFORM ||
                      entity->kind == REFRACT_ENTITY_FIELD || entity->kind == REFRACT_ENTITY_BUFFER;
    return has_layout ? REFRACT_QUERY_LAYOUT : REFRACT_QUERY_CHECK;
}

static void append_code(Server *server, Text *text, const refract_entity *const *entities,
                        size_t count)
{
    lsp_append_text(text, "```hlsl\n");
    for (size_t i = 0; i < count && i <= MAX_OVERLOADS_SHOWN; i++) {
        lsp_append_text(
            text, i < MAX_OVERLOADS_SHOWN ? lsp_explain(server, entities[i])->declaration : "...");
        lsp_append_text(text, *entities[i]->value ? " = " : "");
        lsp_append_text(text, entities[i]->value);
        lsp_append_text(text, "\n");
    }
    lsp_append_text(text, "```");
}

// A comment is not Markdown, and must not be taken for links or pictures.
static void append_paragraph(Text *text, const char *plain)
{
    if (*plain)
        lsp_append_text(text, "\n\n");
    for (; *plain; plain++) {
        lsp_append_text(text, *plain == '\n' ? "  " : strchr("\\`*_[]<>#&|~", *plain) ? "\\" : "");
        lsp_append(text, plain, 1);
    }
}

void lsp_hover(Server *server, const Target *target)
{
    Reply reply = ask_at(server, target, REFRACT_QUERY_DESCRIBE);
    const refract_entity *entity = reply.answer->entity_count ? reply.answer->entities[0] : NULL;
    if (!entity) {
        refract_result_destroy(reply.result);
        return;
    }
    if (next_question(entity) != REFRACT_QUERY_CHECK) {
        Reply better = ask_at(server, target, next_question(entity));
        bool says_more = better.answer->entity_count > 0;
        refract_result_destroy(says_more ? reply.result : better.result);
        if (says_more)
            reply = better;
    }
    const refract_answer *answer = reply.answer;
    entity = lsp_explain(server, answer->entities[0]);
    // Of a keyword or a built-in type there is nothing to say but its name.
    if ((entity->flags & REFRACT_ENTITY_BUILT_IN) && !strchr(entity->declaration, ' ') &&
        !strchr(entity->declaration, '(')) {
        refract_result_destroy(reply.result);
        return;
    }
    Text text = {0};
    append_code(server, &text, answer->entities, 1);
    append_paragraph(&text, entity->layout);
    append_paragraph(&text, entity->comment);
    if (answer->entity_count > 1) {
        append_paragraph(&text, "Other overloads:");
        lsp_append_text(&text, "\n");
        append_code(server, &text, answer->entities + 1, answer->entity_count - 1);
    }
    lsp_write(&server->out, "{'contents':{'kind':'markdown','value':%s},'range':", text.data);
    lsp_write_range(server, target->file, answer->word_start, answer->word_end);
    lsp_write(&server->out, "}");
    lsp_free_text(&text);
    refract_result_destroy(reply.result);
}

// Parameters are given by their places, since two can have one text.
static void write_signature(Server *server, const refract_entity *entity)
{
    lsp_write(&server->out, ",{'label':%s,'documentation':%s,'parameters':[", entity->declaration,
              entity->comment);
    const char *label = entity->declaration;
    const char *at = strstr(label, lsp_join(&server->scratch, entity->name, "(", ""));
    at = at ? at + strlen(entity->name) : label;
    for (size_t i = 0; i < entity->parameter_count && (at = strstr(at, entity->parameters[i]));
         i++) {
        size_t start = lsp_count_units(label, (size_t)(at - label));
        at += strlen(entity->parameters[i]);
        lsp_write(&server->out, ",{'label':[%z,%z]}", start,
                  lsp_count_units(label, (size_t)(at - label)));
    }
    lsp_write(&server->out, "]}");
}

void lsp_signature_help(Server *server, const Target *target)
{
    Reply reply = ask_at(server, target, REFRACT_QUERY_CALL);
    const refract_answer *answer = reply.answer;
    size_t count = 0;
    size_t active = SIZE_MAX;
    for (size_t i = 0; i < answer->entity_count; i++) {
        const refract_entity *entity = answer->entities[i];
        if (entity->kind != REFRACT_ENTITY_FUNCTION && entity->kind != REFRACT_ENTITY_METHOD &&
            !entity->parameter_count)
            continue;
        if (!count)
            lsp_write(&server->out, "{'signatures':[");
        write_signature(server, lsp_explain(server, entity));
        if (active == SIZE_MAX && entity->parameter_count > answer->argument)
            active = count;
        count++;
    }
    if (count)
        lsp_write(&server->out, "],'activeSignature':%z,'activeParameter':%z}",
                  active == SIZE_MAX ? 0 : active, answer->argument);
    refract_result_destroy(reply.result);
}
