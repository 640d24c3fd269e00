// Finds an entity in the reflection, so that the editor shows the numbers that the host will see.
#include <string.h>

#include "api/query/query.h"

enum {
    MAX_VISITS = 1 << 16 // Types are shared, so a walk of them can be far longer than their text.
};

typedef struct MemberSearch {
    const char *owner; // The name of a struct, or NULL for the top of a constant buffer.
    const char *name;
    uint32_t visits;
} MemberSearch;

static const refract_member *member_named(const refract_type *type, const char *name)
{
    for (size_t i = 0; type && i < type->member_count; i++) {
        if (strcmp(type->members[i]->name, name) == 0)
            return type->members[i];
    }
    return NULL;
}

static const refract_member *find_field(const refract_type *type, MemberSearch *search)
{
    while (type && type->kind == REFRACT_TYPE_ARRAY)
        type = type->element;
    if (!type || ++search->visits > MAX_VISITS)
        return NULL;
    const char *colon = strrchr(type->name, ':');
    if (strcmp(colon ? colon + 1 : type->name, search->owner) == 0)
        return member_named(type, search->name);
    const refract_member *found = NULL;
    for (size_t i = 0; i < type->member_count && !found; i++)
        found = find_field(type->members[i]->type, search);
    return found;
}

static void append_binding(Buffer *out, const refract_resource *resource)
{
    if (resource->binding == REFRACT_NONE)
        buffer_append_text(out, resource->is_used ? "no binding" : "unused, so it has no binding");
    else if (resource->binding == resource->register_number)
        buffer_format(out, "register %c%u, space %u", resource->register_class, resource->binding,
                      resource->space);
    else
        buffer_format(out, "binding %u, set %u", resource->binding, resource->space);
    if (resource->size)
        buffer_format(out, ", %u bytes%s", resource->size,
                      resource->kind == REFRACT_RESOURCE_STRUCTURED_BUFFER ? " each" : "");
}

static void append_offset(Buffer *out, const refract_resource *resource, MemberSearch *search)
{
    const refract_member *member = NULL;
    if (search->owner ? strcmp(resource->name, search->owner) == 0 : resource->used_members != NULL)
        member = member_named(resource->type, search->name);
    bool is_direct = member != NULL;
    if (!member && search->owner)
        member = find_field(resource->type, search);
    if (!member || member->offset == REFRACT_NONE)
        return;
    buffer_format(out, "offset %u in %s, %u bytes", member->offset,
                  is_direct ? resource->name : search->owner, member->type->size);
    if (!is_direct)
        buffer_format(out, ", as %s holds it", resource->name);
}

const char *query_layout_text(Query *q, const Entity *entity)
{
    const refract_reflection *reflection = q->call.result->reflection;
    bool is_field = entity->kind == REFRACT_ENTITY_FIELD && entity->owner;
    bool is_global =
        entity->kind == REFRACT_ENTITY_UNIFORM || entity->kind == REFRACT_ENTITY_BUFFER;
    if (!reflection || (!is_field && !is_global))
        return "";
    // Reflection knows a block of GLSL by its own name, and not by that of its instance.
    const AstType *type = entity->variable ? ast_type_innermost(entity->variable->type) : NULL;
    const char *block = NULL;
    if (q->env->language->kind == LANGUAGE_GLSL && type && type->element && type->element->record)
        block = atom_text(q->env, type->element->record->name);

    Buffer out = {.arena = q->kept};
    for (size_t i = 0; is_global && i < reflection->resource_count && !out.size; i++) {
        const refract_resource *resource = reflection->resources[i];
        if (strcmp(resource->name, entity->name) == 0 ||
            (block && strcmp(resource->name, block) == 0))
            append_binding(&out, resource);
    }
    MemberSearch search = {is_field ? atom_text(q->env, entity->owner->name) : NULL, entity->name,
                           0};
    for (size_t i = 0; i < reflection->resource_count && !out.size; i++)
        append_offset(&out, reflection->resources[i], &search);
    return buffer_text(&out);
}
