// Reads the sections that define resources, samplers and the input layout.
#include "shader_test/script.h"

#include <string.h>

enum {
    CUBE_FACES = 6
};

static uint32_t scan_extent(const char **text)
{
    scan_expect(text, ",");
    return (uint32_t)scan_integer(text);
}

static void read_buffer_size(Resource *resource, const char *text)
{
    resource->shape = SHAPE_BUFFER;
    if (scan_word(&text, "raw_buffer")) {
        resource->is_raw = true;
        resource->format = (Format){NUMBER_UNSIGNED, sizeof(uint32_t), 1};
    } else if (scan_word(&text, "counter_buffer")) {
        resource->stride = sizeof(uint32_t);
        resource->counter = resource_create_buffer(NULL, sizeof(uint32_t));
    } else {
        scan_expect(&text, "buffer");
    }
    resource->width = scan_extent(&text);
}

static void read_size(Resource *resource, const char *text)
{
    scan_expect(&text, "(");
    if (scan_word(&text, "cube")) {
        resource->shape = SHAPE_CUBE;
        resource->width = resource->height = scan_extent(&text);
        resource->layers = CUBE_FACES;
        return;
    }
    uint32_t *third_extent = NULL;
    resource->shape = SHAPE_2D;
    if (scan_word(&text, "2dms")) {
        resource->samples = scan_extent(&text);
    } else if (scan_word(&text, "2darray")) {
        third_extent = &resource->layers;
    } else if (scan_word(&text, "3d")) {
        resource->shape = SHAPE_3D;
        third_extent = &resource->depth;
    } else if (!scan_word(&text, "2d")) {
        read_buffer_size(resource, text);
        return;
    }
    resource->width = scan_extent(&text);
    resource->height = scan_extent(&text);
    if (third_extent)
        *third_extent = scan_extent(&text);
}

// The spelling of a number makes it a float, whatever the format is.
static void read_data(GArray *words, const char *text)
{
    while (scan_has_number(text)) {
        text += strspn(text, " \t");
        bool is_float = text[strspn(text, "+-0123456789")] == '.';
        uint32_t word;
        scan_value(&text, (Format){is_float ? NUMBER_FLOAT : NUMBER_UNSIGNED, sizeof(word), 1},
                   &word);
        g_array_append_val(words, word);
    }
}

static Resource *read_resource(const Section *section, Format format)
{
    Resource *resource = resource_create(SHAPE_BUFFER, format);
    GArray *words = scratch_array(sizeof(uint32_t));
    resource->width = 0;
    FOR_EACH (const Line, line, section->lines) {
        const char *text = line->text;
        if (scan_word(&text, "format"))
            resource->format = scan_format(&text);
        else if (scan_word(&text, "stride"))
            resource->stride = (uint32_t)scan_integer(&text);
        else if (scan_word(&text, "levels"))
            resource->levels = (uint32_t)scan_integer(&text);
        else if (scan_word(&text, "size"))
            read_size(resource, text);
        else
            read_data(words, text);
    }

    size_t given = words->len * sizeof(uint32_t);
    if (!resource->width)
        return resource_create_buffer(words->data, given);
    resource_allocate(resource);
    if (resource->shape == SHAPE_BUFFER && given > resource->size) {
        resource->data = scratch_allocate(given);
        resource->size = given;
    }
    if (given)
        memcpy(resource->data, words->data, MIN(given, resource->size));
    return resource;
}

static bool scan_is_linear(const char **text)
{
    if (scan_word(text, "linear"))
        return true;
    scan_expect(text, "point");
    return false;
}

static AddressMode scan_address_mode(const char **text)
{
    if (scan_word(text, "wrap"))
        return ADDRESS_WRAP;
    if (scan_word(text, "mirror"))
        return ADDRESS_MIRROR;
    if (scan_word(text, "border"))
        return ADDRESS_BORDER;
    scan_expect(text, "clamp");
    return ADDRESS_CLAMP;
}

static const Sampler *read_sampler(const Section *section)
{
    Sampler *sampler = SCRATCH_NEW(Sampler, 1);
    FOR_EACH (const Line, line, section->lines) {
        const char *text = line->text;
        if (scan_word(&text, "filter")) {
            sampler->is_min_linear = scan_is_linear(&text);
            sampler->is_mag_linear = scan_is_linear(&text);
            sampler->is_mip_linear = scan_is_linear(&text);
        } else if (scan_word(&text, "address")) {
            for (size_t axis = 0; axis < G_N_ELEMENTS(sampler->address); axis++)
                sampler->address[axis] = scan_address_mode(&text);
        } else {
            scan_expect(&text, "comparison");
            sampler->compares = true;
            sampler->comparison = scan_comparison(&text);
        }
    }
    return sampler;
}

static GPtrArray *read_input_layout(const Section *section)
{
    GPtrArray *attributes = scratch_list();
    uint32_t offsets[MAX_VERTEX_STREAMS] = {0};
    FOR_EACH (const Line, line, section->lines) {
        const char *text = line->text;
        Attribute *attribute = SCRATCH_NEW(Attribute, 1);
        attribute->stream = scan_index(&text, MAX_VERTEX_STREAMS);
        attribute->format = scan_format(&text);
        attribute->semantic = scan_name(&text);
        attribute->semantic_index = scan_has_number(text) ? (uint32_t)scan_integer(&text) : 0;
        attribute->offset = offsets[attribute->stream];
        offsets[attribute->stream] += format_size(attribute->format);
        g_ptr_array_add(attributes, attribute);
    }
    return attributes;
}

Resource **resources_scan_slot(Script *script, const char **text)
{
    if (scan_word(text, "srv"))
        return &script->textures[scan_index(text, MAX_REGISTERS)];
    if (scan_word(text, "uav"))
        return &script->uavs[scan_index(text, MAX_REGISTERS)];
    if (scan_word(text, "rtv"))
        return &script->draw.colour_targets[scan_index(text, MAX_COLOUR_TARGETS)];
    if (scan_word(text, "vb"))
        return &script->draw.streams[scan_index(text, MAX_VERTEX_STREAMS)];
    return scan_word(text, "dsv") ? &script->draw.depth_target : NULL;
}

bool resources_read_section(Script *script, const Section *section, bool is_active)
{
    const char *header = section->header.text;
    if (scan_word(&header, "sampler")) {
        uint32_t number = scan_index(&header, MAX_REGISTERS);
        script->samplers[number] = read_sampler(section);
        return true;
    }
    if (scan_word(&header, "input layout")) {
        script->draw.attributes = read_input_layout(section);
        return true;
    }
    Resource **slot = resources_scan_slot(script, &header);
    if (slot && is_active) {
        Format depth = {NUMBER_DEPTH, sizeof(float), 1}, colour = {NUMBER_FLOAT, sizeof(float), 4};
        *slot = read_resource(section, slot == &script->draw.depth_target ? depth : colour);
    }
    return slot != NULL;
}
