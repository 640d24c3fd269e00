// Gives the usual intrinsics a summary and names for their parameters. The library has only types.
#include <string.h>

#include "server.h"

typedef struct Intrinsic {
    const char *names;
    const char *parameters;
    const char *summary;
} Intrinsic;

static const Intrinsic intrinsics[] = {
#define INTRINSIC(names, parameters, summary) {" " names " ", parameters, summary},
#include "intrinsics.def"
#undef INTRINSIC
};

static size_t count_words(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

static void name_parameters(Region *region, refract_entity *entity, const char *names)
{
    const char **parameters = lsp_allocate(region, entity->parameter_count * sizeof *parameters);
    const char *text = lsp_copy(region, entity->declaration, strcspn(entity->declaration, "("));
    for (size_t i = 0; i < entity->parameter_count; i++) {
        size_t length = strcspn(names, " ");
        parameters[i] =
            lsp_join(region, entity->parameters[i], " ", lsp_copy(region, names, length));
        text = lsp_join(region, text, i ? ", " : "(", parameters[i]);
        names += length + (names[length] == ' ');
    }
    entity->parameters = parameters;
    entity->declaration = lsp_join(region, text, ")", "");
}

const refract_entity *lsp_explain(Server *server, const refract_entity *entity)
{
    if (entity->kind != REFRACT_ENTITY_FUNCTION || !(entity->flags & REFRACT_ENTITY_BUILT_IN))
        return entity;
    Region *region = &server->scratch;
    const char *word = lsp_join(region, " ", entity->name, " ");
    for (const Intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++) {
        if (!strstr(row->names, word))
            continue;
        refract_entity *copy = lsp_allocate(region, sizeof *copy);
        *copy = *entity;
        copy->comment =
            lsp_join(region, row->summary, *entity->comment ? "\n" : "", entity->comment);
        if (count_words(row->parameters) == entity->parameter_count)
            name_parameters(region, copy, row->parameters);
        return copy;
    }
    return entity;
}
