// A YAML document as a tree, read with libyaml.
#include "offload/internal.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

// LLVM's parser skips the empty item between two commas, which YAML forbids.
static const char *drop_empty_items(const char *yaml)
{
    g_autoptr(GRegex) doubled = g_regex_new(",(\\s*,)+", G_REGEX_RAW, 0, NULL);
    return scratch_keep(g_regex_replace_literal(doubled, yaml, -1, 0, ",", 0, NULL), g_free);
}

static Node *convert(yaml_document_t *document, const yaml_node_t *source)
{
    Node *node = SCRATCH_NEW(Node, 1);
    if (source->type == YAML_SCALAR_NODE) {
        node->text = scratch_printf("%s", source->data.scalar.value);
        return node;
    }
    node->children = scratch_list();
    if (source->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = source->data.sequence.items.start;
             item < source->data.sequence.items.top; item++)
            g_ptr_array_add(node->children,
                            convert(document, yaml_document_get_node(document, *item)));
        return node;
    }
    for (const yaml_node_pair_t *pair = source->data.mapping.pairs.start;
         pair < source->data.mapping.pairs.top; pair++) {
        Node *child = convert(document, yaml_document_get_node(document, pair->value));
        child->key = convert(document, yaml_document_get_node(document, pair->key))->text;
        g_ptr_array_add(node->children, child);
    }
    return node;
}

const Node *node_parse(const char *yaml)
{
    yaml = drop_empty_items(yaml);
    yaml_parser_t *parser = SCRATCH_NEW(yaml_parser_t, 1);
    yaml_parser_initialize(parser);
    scratch_keep(parser, (GDestroyNotify)yaml_parser_delete);
    yaml_parser_set_input_string(parser, (const unsigned char *)yaml, strlen(yaml));

    yaml_document_t *document = SCRATCH_NEW(yaml_document_t, 1);
    if (!yaml_parser_load(parser, document))
        report_abort("malformed test: line %zu of the pipeline: %s", parser->problem_mark.line + 1,
                     parser->problem);
    scratch_keep(document, (GDestroyNotify)yaml_document_delete);
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root)
        report_abort("malformed test: the pipeline is empty");
    return convert(document, root);
}

const Node *node_get(const Node *map, const char *key)
{
    if (map)
        FOR_EACH (const Node, child, map->children)
            if (!g_strcmp0(child->key, key))
                return child;
    return NULL;
}

const GPtrArray *node_list(const Node *map, const char *key)
{
    const Node *list = node_get(map, key);
    return list && list->children ? list->children : scratch_list();
}

const Node *node_find_named(const Node *map, const char *key, const char *name)
{
    const GPtrArray *items = node_list(map, key);
    FOR_EACH (const Node, item, items)
        if (!g_strcmp0(node_text(item, "Name", NULL), name))
            return item;
    return NULL;
}

const char *node_text(const Node *map, const char *key, const char *otherwise)
{
    const Node *node = node_get(map, key);
    return node && node->text ? node->text : otherwise;
}

const char *node_required_text(const Node *map, const char *key)
{
    const char *text = node_text(map, key, NULL);
    if (!text)
        report_abort("malformed test: the key %s is missing", key);
    return text;
}

uint32_t node_integer(const Node *map, const char *key, uint32_t otherwise)
{
    const char *text = node_text(map, key, NULL);
    return text ? (uint32_t)buffers_parse_number("UInt32", text) : otherwise;
}

uint32_t node_choose(const char *text, const char *const *names, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!g_strcmp0(names[i], text))
            return i;
    report_abort("malformed test: unknown value '%s'", text);
}
