// Definitions, references, highlights, and the links of #include lines.
#include "uses.h"

void lsp_definition(Server *server, const Target *target)
{
    refract_query_options query = {.kind = REFRACT_QUERY_DESCRIBE, .offset = target->offset};
    Reply reply = lsp_ask(server, lsp_job_of(server, target->file), target->file, query);
    const refract_entity *entity = reply.answer->entity_count ? reply.answer->entities[0] : NULL;
    File *file = entity ? lsp_source(&reply, entity->place) : NULL;
    if (file)
        lsp_write_location(server, file, entity->place.start, entity->place.end);
    refract_result_destroy(reply.result);
}

void lsp_references(Server *server, const Target *target)
{
    Uses uses = lsp_find_uses(server, target, REACH_WORKSPACE);
    bool wants_declarations = lsp_json_is_true(target->parameters, "context/includeDeclaration");
    lsp_write(&server->out, "[");
    for (size_t i = 0; i < uses.list.count; i++) {
        const Use *use = &uses.list.items[i];
        if (use->is_declaration && !wants_declarations)
            continue;
        lsp_write(&server->out, ",");
        lsp_write_location(server, use->file, use->start, use->end);
    }
    lsp_write(&server->out, "]");
}

void lsp_highlights(Server *server, const Target *target)
{
    Uses uses = lsp_find_uses(server, target, REACH_FILE);
    lsp_write(&server->out, "[");
    for (size_t i = 0; i < uses.list.count; i++) {
        const Use *use = &uses.list.items[i];
        if (use->kind == REFRACT_ENTITY_KEYWORD)
            continue;
        lsp_write(&server->out, ",{'range':");
        lsp_write_range(server, use->file, use->start, use->end);
        lsp_write(&server->out, "}");
    }
    lsp_write(&server->out, "]");
}

void lsp_document_links(Server *server, const Target *target)
{
    Reply reply = lsp_ask(server, lsp_job_of(server, target->file), target->file,
                          (refract_query_options){.kind = REFRACT_QUERY_NAMES});
    lsp_write(&server->out, "[");
    for (size_t i = 0; i < reply.answer->name_count; i++) {
        const refract_name *name = reply.answer->names[i];
        File *file = name->entity->kind == REFRACT_ENTITY_FILE
                         ? lsp_source(&reply, name->entity->place)
                         : NULL;
        if (!file)
            continue;
        lsp_write(&server->out, ",{'target':%s,'range':", lsp_uri(server, file));
        lsp_write_range(server, target->file, name->span.start + 1, name->span.end - 1);
        lsp_write(&server->out, "}");
    }
    lsp_write(&server->out, "]");
    refract_result_destroy(reply.result);
}
