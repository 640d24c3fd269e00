// Enumerations travel as their numbers, and bytes as base64.
#include "webgpu/request.h"

#include "harness/compile.h"
#include "harness/scratch.h"

typedef struct Request {
    const Work *work;
    GString *json;
    GPtrArray *resources;
} Request;

static const char *base64(const void *data, size_t size)
{
    return scratch_keep(g_base64_encode(data, size), g_free);
}

static const char *encoded_code(GBytes *code)
{
    return base64(g_bytes_get_data(code, NULL), g_bytes_get_size(code));
}

const char *webgpu_describe_code(GBytes *code)
{
    return scratch_printf("{\"judge\":\"%s\"}", encoded_code(code));
}

// Each item is followed by a comma, and the last loses it here.
static void close_list(GString *json)
{
    if (json->str[json->len - 1] == ',')
        g_string_truncate(json, json->len - 1);
    g_string_append_c(json, ']');
}

// Returns -1 for none.
static int number_of(const Request *request, Resource *resource)
{
    guint index = request->resources->len;
    if (resource && !g_ptr_array_find(request->resources, resource, &index))
        g_ptr_array_add(request->resources, resource);
    return resource ? (int)index : -1;
}

static const Binding *find_binding(const Work *work, const refract_symbol *symbol)
{
    const refract_resource *declared = symbol->resource;
    FOR_EACH (const Binding, binding, work->bindings)
        if (binding->register_class == declared->register_class &&
            binding->number == declared->register_number + symbol->element &&
            binding->space == declared->space)
            return binding;
    return NULL;
}

static void describe_binding(const Request *request, const refract_symbol *symbol)
{
    const Binding *binding = find_binding(request->work, symbol);
    Resource *resource = binding ? binding->resource : NULL;
    if (resource && symbol->kind == REFRACT_SYMBOL_COUNTER_BLOCK)
        resource = resource->counter;
    const Sampler *sampler = binding && binding->sampler ? binding->sampler : &(const Sampler){0};
    g_string_append_printf(request->json,
                           "\"group\":%u,\"resource\":%d,\"size\":%u,\"isTyped\":%d,"
                           "\"isWritable\":%d,",
                           symbol->resource->space, number_of(request, resource),
                           symbol->resource->size,
                           symbol->resource->dimension == REFRACT_DIMENSION_BUFFER &&
                               symbol->resource->kind == REFRACT_RESOURCE_TEXTURE,
                           symbol->resource->register_class == 'u');
    g_string_append_printf(request->json,
                           "\"sampler\":{\"filters\":[%d,%d,%d],\"address\":[%d,%d,%d],"
                           "\"comparison\":%d},",
                           sampler->is_min_linear, sampler->is_mag_linear, sampler->is_mip_linear,
                           sampler->address[0], sampler->address[1], sampler->address[2],
                           sampler->comparison);
}

static void describe_shader(const Request *request, const Shader *shader)
{
    const refract_reflection *reflection = compile_origin(shader->code)->reflection;
    g_string_append_printf(request->json, "\"%s\":{\"code\":\"%s\",\"symbols\":[",
                           reflection->entry_points[0]->stage, encoded_code(shader->code));
    for (size_t i = 0; i < reflection->symbol_count; i++) {
        const refract_symbol *symbol = reflection->symbols[i];
        g_string_append_c(request->json, '{');
        if (symbol->resource)
            describe_binding(request, symbol);
        g_string_append_printf(request->json,
                               "\"kind\":%d,\"name\":\"%s\",\"binding\":%u,\"type\":\"%s\","
                               "\"semantic\":\"%s%u\"},",
                               symbol->kind, symbol->name, symbol->binding, symbol->type,
                               symbol->semantic, symbol->semantic_index);
    }
    close_list(request->json);
    g_string_append(request->json, "},");
}

static void describe_draw(const Request *request, const Draw *draw)
{
    GString *json = request->json;
    g_string_append_printf(json, "\"isLinked\":%d,\"attributes\":[", request->work->is_linked);
    FOR_EACH (const Attribute, attribute, draw->attributes)
        g_string_append_printf(
            json,
            "{\"semantic\":\"%s%u\",\"resource\":%d,\"stride\":%u,\"offset\":%u,\"channels\":%u},",
            attribute->semantic, attribute->semantic_index,
            number_of(request, draw->streams[attribute->stream]),
            work_stream_stride(request->work, attribute->stream), attribute->offset,
            attribute->format.channels);
    close_list(json);
    g_string_append(json, ",\"targets\":[");
    for (uint32_t i = 0; i < MAX_COLOUR_TARGETS; i++)
        g_string_append_printf(json, "%d,", number_of(request, draw->colour_targets[i]));
    close_list(json);
    const Viewport *area = draw->viewports;
    if (draw->viewport_count)
        g_string_append_printf(json, ",\"viewport\":[%g,%g,%g,%g]", area->x, area->y, area->width,
                               area->height);
    g_string_append_printf(json,
                           ",\"depthTarget\":%d,\"depthTest\":%d,\"topology\":%d,\"vertices\":%u,"
                           "\"instances\":%u,\"sampleMask\":%u,\"isFrontClockwise\":%d,"
                           "\"hasIntegerCentres\":%d,",
                           number_of(request, draw->depth_target), draw->depth_test, draw->topology,
                           draw->vertex_count, draw->instance_count, draw->sample_mask,
                           draw->is_front_clockwise, draw->has_integer_pixel_centres);
}

static void describe_resource(GString *json, const Resource *resource)
{
    uint32_t channels = resource->stride ? resource->stride / (uint32_t)sizeof(uint32_t)
                                         : resource->format.channels;
    g_string_append_printf(json,
                           "{\"shape\":%d,\"kind\":%d,\"channelBytes\":%u,\"channels\":%u,"
                           "\"width\":%u,\"height\":%u,\"depth\":%u,\"layers\":%u,\"levels\":%u,"
                           "\"samples\":%u,\"data\":\"%s\"},",
                           resource->shape, resource->format.kind, resource->format.channel_bytes,
                           channels, resource->width, resource->height, resource->depth,
                           resource->layers, resource->levels, resource->samples,
                           base64(resource->data, resource->size));
}

const char *webgpu_describe_work(const Work *work, GPtrArray *resources)
{
    const Request request = {work, scratch_string(), resources};
    g_string_append_printf(request.json, "{\"counts\":[%u,%u,%u],", work->counts[0],
                           work->counts[1], work->counts[2]);
    FOR_EACH (const Shader, shader, work->shaders)
        describe_shader(&request, shader);
    if (!work_find_shader(work, SHADER_COMPUTE))
        describe_draw(&request, &work->draw);
    g_string_append(request.json, "\"resources\":[");
    FOR_EACH (const Resource, resource, resources)
        describe_resource(request.json, resource);
    close_list(request.json);
    return g_string_append_c(request.json, '}')->str;
}
