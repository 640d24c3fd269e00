// The pipeline's blocks of host memory: reading them from YAML and printing them again.
#include "harness/number.h"
#include "offload/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct NamedFormat {
    const char *name;
    Format format;
    bool is_hex;
} NamedFormat;

static const NamedFormat formats[] = {
    {"Int16", {NUMBER_SIGNED, 2, 1}, false},    {"Int32", {NUMBER_SIGNED, 4, 1}, false},
    {"Int64", {NUMBER_SIGNED, 8, 1}, false},    {"UInt16", {NUMBER_UNSIGNED, 2, 1}, false},
    {"UInt32", {NUMBER_UNSIGNED, 4, 1}, false}, {"UInt64", {NUMBER_UNSIGNED, 8, 1}, false},
    {"Hex16", {NUMBER_UNSIGNED, 2, 1}, true},   {"Hex32", {NUMBER_UNSIGNED, 4, 1}, true},
    {"Hex64", {NUMBER_UNSIGNED, 8, 1}, true},   {"Float16", {NUMBER_FLOAT, 2, 1}, true},
    {"Float32", {NUMBER_FLOAT, 4, 1}, false},   {"Float64", {NUMBER_FLOAT, 8, 1}, false},
    {"Depth32", {NUMBER_DEPTH, 4, 1}, false},   {"Bool", {NUMBER_UNSIGNED, 4, 1}, false},
};

static const NamedFormat *find_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(formats[i].name, name))
            return &formats[i];
    report_abort("malformed test: unknown format '%s'", name);
}

Format buffers_parse_format(const char *name)
{
    return find_format(name)->format;
}

static bool is_integer(Format format)
{
    return format.kind == NUMBER_SIGNED || format.kind == NUMBER_UNSIGNED;
}

uint64_t buffers_parse_number(const char *format_name, const char *text)
{
    const NamedFormat *named = find_format(format_name);
    if (!text)
        report_abort("malformed test: a list stands where a number belongs");
    if (g_str_equal(text, "true") || g_str_equal(text, "false"))
        return g_str_equal(text, "true");

    char *end;
    uint64_t bits = 0;
    if (is_integer(named->format) || named->is_hex)
        bits = strtoull(text, &end, 0);
    else if (named->format.channel_bytes == sizeof(double))
        memcpy(&bits, &(double){strtod(text, &end)}, sizeof(double));
    else
        memcpy(&bits, &(float){(float)strtod(text, &end)}, sizeof(float));
    if (end == text || *end)
        report_abort("malformed test: '%s' is no %s", text, format_name);
    return bits;
}

static Resource *read_element(const HostBuffer *buffer, const GPtrArray *numbers)
{
    const Node *node = buffer->node;
    const char *format_name = node_required_text(node, "Format");
    size_t number_size = buffer->format.channel_bytes;
    size_t size = numbers->len ? numbers->len * number_size : node_integer(node, "FillSize", 0);
    uint64_t bits = buffers_parse_number(format_name, node_text(node, "FillValue", "0"));

    Resource *resource = resource_create_buffer(NULL, size);
    resource->format = buffer->format;
    for (size_t i = 0; i < size / number_size; i++) {
        if (numbers->len)
            bits = buffers_parse_number(format_name, ((const Node *)numbers->pdata[i])->text);
        memcpy(resource->data + i * number_size, &bits, number_size);
    }
    return resource;
}

static HostBuffer *read_buffer(const Node *node)
{
    const NamedFormat *named = find_format(node_required_text(node, "Format"));
    HostBuffer *buffer = SCRATCH_NEW(HostBuffer, 1);
    *buffer = (HostBuffer){node, node_required_text(node, "Name"), named->format, named->is_hex,
                           scratch_list()};
    buffer->format.channels = node_integer(node, "Channels", 1);

    const GPtrArray *data = node_list(node, "Data");
    bool is_nested = data->len && ((const Node *)data->pdata[0])->children;
    uint32_t count = is_nested ? data->len : MAX(node_integer(node, "ArraySize", 1), 1);
    for (uint32_t i = 0; i < count; i++) {
        const GPtrArray *numbers = is_nested ? ((const Node *)data->pdata[i])->children : data;
        g_ptr_array_add(buffer->elements, read_element(buffer, numbers));
    }
    return buffer;
}

GPtrArray *buffers_read(const Node *root)
{
    GPtrArray *buffers = scratch_list();
    const GPtrArray *nodes = node_list(root, "Buffers");
    FOR_EACH (const Node, node, nodes)
        g_ptr_array_add(buffers, read_buffer(node));
    return buffers;
}

const HostBuffer *buffers_find(const Pipeline *pipeline, const char *name)
{
    FOR_EACH (const HostBuffer, buffer, pipeline->buffers)
        if (g_str_equal(buffer->name, name))
            return buffer;
    report_abort("malformed test: there is no buffer '%s'", name);
}

static void print_data(GString *text, const HostBuffer *buffer, const Resource *resource)
{
    Format format = buffer->format;
    g_string_append(text, "[");
    for (size_t at = 0; at < resource->size; at += format.channel_bytes) {
        const uint8_t *number = resource->data + at;
        g_string_append(text, at ? ", " : " ");
        if (buffer->is_hex)
            g_string_append_printf(text, "0x%" PRIX64, number_bits(format, number));
        else if (format.kind == NUMBER_SIGNED)
            g_string_append_printf(text, "%" PRId64, number_signed(format, number));
        else if (format.kind == NUMBER_UNSIGNED)
            g_string_append_printf(text, "%" PRIu64, number_bits(format, number));
        else
            g_string_append_printf(text, "%g", number_float(format, number));
    }
    g_string_append(text, " ]\n");
}

static void print_counters(GString *text, const HostBuffer *buffer)
{
    GString *counters = scratch_string();
    FOR_EACH (const Resource, resource, buffer->elements)
        if (resource->counter)
            g_string_append_printf(counters, "%s%" PRIu64, counters->len ? ", " : "",
                                   number_bits(resource->counter->format, resource->counter->data));
    if (counters->len && buffer->elements->len == 1)
        g_string_append_printf(text, "  Counter: %s\n", counters->str);
    else if (counters->len)
        g_string_append_printf(text, "  Counters: [ %s ]\n", counters->str);
}

static void print_unless_default(GString *text, const Node *node, const char *key, uint32_t usual)
{
    uint32_t value = node_integer(node, key, usual);
    if (value != usual)
        g_string_append_printf(text, "  %s: %u\n", key, value);
}

const char *buffers_print(const Pipeline *pipeline)
{
    GString *text = scratch_string();
    FOR_EACH (const HostBuffer, buffer, pipeline->buffers) {
        g_string_append_printf(text, "- Name: %s\n  Format: %s\n", buffer->name,
                               node_required_text(buffer->node, "Format"));
        print_unless_default(text, buffer->node, "Channels", 1);
        print_unless_default(text, buffer->node, "Stride", 0);
        print_unless_default(text, buffer->node, "ArraySize", 1);
        print_counters(text, buffer);
        bool is_array = buffer->elements->len > 1;
        g_string_append(text, is_array ? "  Data:\n" : "  Data: ");
        FOR_EACH (const Resource, resource, buffer->elements) {
            g_string_append(text, is_array ? "  - " : "");
            print_data(text, buffer, resource);
        }
    }
    return text->str;
}
