// Reflection as JSON; docs/reflection.md has the format. Keys that would say nothing are left out.
#include "reflect/json_writer.h"
#include "reflect/reflect.h"
#include "reflect/types.h"

enum {
    FORMAT_VERSION = 1
};

typedef char Word[24];

static void write_text_if_any(JsonWriter *json, const char *key, const char *text)
{
    if (text[0])
        json_string(json, key, text);
}

static void write_unless(JsonWriter *json, const char *key, uint32_t value, uint32_t absent)
{
    if (value != absent)
        json_integer(json, key, value);
}

static void write_flags(JsonWriter *json, uint32_t flags, const Word *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (flags >> i & 1)
            json_bool(json, names[i], true);
    }
}

static void write_value(JsonWriter *json, const char *key, const refract_value *value)
{
    if (value->count > 0)
        json_numbers(json, key, value->numbers, value->count);
    else
        json_string(json, key, value->text);
}

static void write_annotations(JsonWriter *json, const refract_annotation *const *annotations,
                              size_t count)
{
    if (count == 0)
        return;
    json_open(json, "annotations", '{');
    for (size_t i = 0; i < count; i++)
        write_value(json, annotations[i]->name, annotations[i]->value);
    json_close(json, '}');
}

static void write_type(JsonWriter *json, const char *key, const refract_type *type,
                       const uint8_t *used_members);

static void write_members(JsonWriter *json, const refract_type *type, const uint8_t *used_members)
{
    json_open(json, "members", '[');
    for (size_t i = 0; i < type->member_count; i++) {
        const refract_member *member = type->members[i];
        json_open(json, NULL, '{');
        json_string(json, "name", member->name);
        write_text_if_any(json, "semantic", member->semantic);
        write_unless(json, "offset", member->offset, REFRACT_NONE);
        if (used_members)
            json_bool(json, "used", used_members[i]);
        write_type(json, "type", member->type, NULL);
        if (member->default_value)
            write_value(json, "default", member->default_value);
        write_annotations(json, member->annotations, member->annotation_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_type(JsonWriter *json, const char *key, const refract_type *type,
                       const uint8_t *used_members)
{
    static const Word kinds[] = {"scalar", "vector", "matrix", "array", "struct"};
    json_open(json, key, '{');
    json_string(json, "kind", kinds[type->kind]);
    write_text_if_any(json, "name", type->name);
    json_integer(json, "size", type->size);
    if (type->kind == REFRACT_TYPE_STRUCT) {
        write_members(json, type, used_members);
    } else if (type->kind == REFRACT_TYPE_ARRAY) {
        json_integer(json, "count", type->element_count);
        json_integer(json, "stride", type->stride);
        write_type(json, "element", type->element, NULL);
    } else {
        json_string(json, "scalar", reflect_scalar_name(type->scalar));
        json_integer(json, "rows", type->rows);
        json_integer(json, "columns", type->columns);
    }
    if (type->kind == REFRACT_TYPE_MATRIX) {
        json_bool(json, "row_major", type->is_row_major);
        json_integer(json, "stride", type->stride);
    }
    json_close(json, '}');
}

static void write_resource(JsonWriter *json, const refract_resource *resource)
{
    static const Word kinds[] = {
        "sampler",        "texture",         "combined_texture", "structured_buffer",
        "raw_buffer",     "constant_buffer", "texture_buffer",   "acceleration_structure",
        "push_constants", "shader_record"};
    static const Word dimensions[] = {"", "1d", "2d", "3d", "cube", "buffer", "subpass"};
    static const Word flags[] = {"writable",   "layered", "multisampled", "rasterizer_ordered",
                                 "comparison", "append",  "consume",      "has_counter",
                                 "coherent",   "heap",    "feedback"};
    json_open(json, NULL, '{');
    json_string(json, "name", resource->name);
    json_string(json, "kind", kinds[resource->kind]);
    write_text_if_any(json, "dimension", dimensions[resource->dimension]);
    write_flags(json, resource->flags, flags, COUNT_OF(flags));
    json_bool(json, "used", resource->is_used);
    json_string(json, "class", (const char[]){resource->register_class, '\0'});
    write_unless(json, "binding", resource->binding, REFRACT_NONE);
    if (resource->binding != REFRACT_NONE || resource->space != 0)
        write_unless(json, "space", resource->space, REFRACT_NONE);
    if (resource->register_number != resource->binding)
        write_unless(json, "register", resource->register_number, REFRACT_NONE);
    write_unless(json, "slot", resource->slot, REFRACT_NONE);
    json_integer(json, "count", resource->count);
    write_unless(json, "counter_binding", resource->counter_binding, REFRACT_NONE);
    write_unless(json, "attachment_index", resource->attachment_index, REFRACT_NONE);
    write_text_if_any(json, "sampler", resource->sampler);
    if (resource->used_members || resource->kind == REFRACT_RESOURCE_STRUCTURED_BUFFER)
        json_integer(json, "size", resource->size);
    if (resource->type)
        write_type(json, "type", resource->type, resource->used_members);
    write_annotations(json, resource->annotations, resource->annotation_count);
    json_close(json, '}');
}

static void write_varyings(JsonWriter *json, const char *key,
                           const refract_varying *const *varyings, size_t count)
{
    static const Word flags[] = {"flat",    "no_perspective", "centroid",     "sample",
                                 "arrayed", "per_patch",      "per_primitive"};
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        const refract_varying *varying = varyings[i];
        json_open(json, NULL, '{');
        json_string(json, "name", varying->name);
        json_string(json, "semantic", varying->semantic);
        json_integer(json, "index", varying->semantic_index);
        write_text_if_any(json, "system_value", varying->system_value);
        write_flags(json, varying->flags, flags, COUNT_OF(flags));
        json_bool(json, "used", varying->is_used);
        write_unless(json, "location", varying->location, REFRACT_NONE);
        write_unless(json, "component", varying->component, 0);
        write_unless(json, "stream", varying->stream, 0);
        write_type(json, "type", varying->type, NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_entry_point(JsonWriter *json, const refract_entry_point *entry)
{
    json_open(json, NULL, '{');
    json_string(json, "name", entry->name);
    json_string(json, "stage", entry->stage);
    const double group_size[] = {entry->group_size[0], entry->group_size[1], entry->group_size[2]};
    if (entry->group_size[0])
        json_numbers(json, "group_size", group_size, COUNT_OF(group_size));
    write_unless(json, "input_vertices", entry->input_vertices, 0);
    write_unless(json, "output_vertices", entry->output_vertices, 0);
    write_unless(json, "output_primitives", entry->output_primitives, 0);
    write_varyings(json, "inputs", entry->inputs, entry->input_count);
    write_varyings(json, "outputs", entry->outputs, entry->output_count);
    json_close(json, '}');
}

static void write_specialization(JsonWriter *json, const refract_specialization *constant)
{
    json_open(json, NULL, '{');
    json_string(json, "name", constant->name);
    json_integer(json, "id", constant->id);
    json_bool(json, "used", constant->is_used);
    write_type(json, "type", constant->type, NULL);
    write_value(json, "default", constant->default_value);
    json_close(json, '}');
}

const char *reflect_symbol_kind_name(refract_symbol_kind kind)
{
    static const Word kinds[] = {"uniform_block",   "uniform_array",    "storage_block",
                                 "counter_block",   "texture_unit",     "image",
                                 "attribute",       "color_output",     "sampler",
                                 "varying",         "integer_register", "boolean_register",
                                 "argument_buffer", "buffer_size",      "entry_point"};
    return kinds[kind];
}

static void write_symbol(JsonWriter *json, const refract_symbol *symbol)
{
    json_open(json, NULL, '{');
    json_string(json, "name", symbol->name);
    json_string(json, "kind", reflect_symbol_kind_name(symbol->kind));
    write_unless(json, "binding", symbol->binding, REFRACT_NONE);
    if (symbol->resource) {
        json_string(json, "resource", symbol->resource->name);
    } else if (symbol->kind != REFRACT_SYMBOL_ENTRY_POINT) {
        json_string(json, "semantic", symbol->semantic);
        json_integer(json, "index", symbol->semantic_index);
    }
    if (symbol->sampler)
        json_string(json, "sampler", symbol->sampler->name);
    write_unless(json, "sampler_element", symbol->sampler_element, 0);
    write_unless(json, "element", symbol->element, 0);
    if (*symbol->type)
        json_string(json, "type", symbol->type);
    json_close(json, '}');
}

static void write_symbols(JsonWriter *json, const refract_reflection *reflection)
{
    if (reflection->symbol_count == 0)
        return;
    json_open(json, "symbols", '[');
    for (size_t i = 0; i < reflection->symbol_count; i++)
        write_symbol(json, reflection->symbols[i]);
    json_close(json, ']');
}

void reflect_open_json(JsonWriter *json, const refract_reflection *reflection)
{
    json_open(json, NULL, '{');
    json_integer(json, "version", FORMAT_VERSION);
    json_string(json, "target", reflection->target);
    json_string(json, "profile", reflection->profile);
    json_open(json, "entry_points", '[');
    for (size_t i = 0; i < reflection->entry_point_count; i++)
        write_entry_point(json, reflection->entry_points[i]);
    json_close(json, ']');
    json_open(json, "resources", '[');
    for (size_t i = 0; i < reflection->resource_count; i++)
        write_resource(json, reflection->resources[i]);
    json_close(json, ']');
    json_open(json, "specializations", '[');
    for (size_t i = 0; i < reflection->specialization_count; i++)
        write_specialization(json, reflection->specializations[i]);
    json_close(json, ']');
    write_symbols(json, reflection);
}

void reflect_write_json(Buffer *out, const refract_reflection *reflection)
{
    JsonWriter json = {.out = out};
    reflect_open_json(&json, reflection);
    json_close(&json, '}');
    buffer_append_char(out, '\n');
}
