// Turns a pipeline's YAML into a Work.
#include "offload/internal.h"
#include "spirv/module.h"

#include <string.h>

typedef struct ResourceKind {
    const char *name;
    DescriptorKind descriptor;
    char register_class;
} ResourceKind;

static const ResourceKind resource_kinds[] = {
    {"ConstantBuffer", DESCRIPTOR_UNIFORM_BUFFER, 'b'},
    {"StructuredBuffer", DESCRIPTOR_STORAGE_BUFFER, 't'},
    {"RWStructuredBuffer", DESCRIPTOR_STORAGE_BUFFER, 'u'},
    {"ByteAddressBuffer", DESCRIPTOR_STORAGE_BUFFER, 't'},
    {"RWByteAddressBuffer", DESCRIPTOR_STORAGE_BUFFER, 'u'},
    {"Buffer", DESCRIPTOR_TEXEL_BUFFER, 't'},
    {"RWBuffer", DESCRIPTOR_STORAGE_TEXEL_BUFFER, 'u'},
    {"Texture2D", DESCRIPTOR_IMAGE, 't'},
    {"RWTexture2D", DESCRIPTOR_STORAGE_IMAGE, 'u'},
    {"Sampler", DESCRIPTOR_SAMPLER, 's'},
    {"SamplerComparison", DESCRIPTOR_SAMPLER, 's'},
    {"SampledTexture2D", DESCRIPTOR_IMAGE_WITH_SAMPLER, 't'},
    {"AccelerationStructure", DESCRIPTOR_SCENE, 't'},
};

static GPtrArray *read_constants(const Node *shader)
{
    GPtrArray *constants = scratch_list();
    const GPtrArray *nodes = node_list(shader, "SpecializationConstants");
    FOR_EACH (const Node, node, nodes) {
        const char *type = node_required_text(node, "Type");
        SpecializationConstant constant = {
            .id = node_integer(node, "ConstantID", 0),
            .size = buffers_parse_format(type).channel_bytes,
            .bits = buffers_parse_number(type, node_required_text(node, "Value")),
        };
        g_ptr_array_add(constants, scratch_copy(&constant, sizeof(constant)));
    }
    return constants->len ? constants : NULL;
}

static int compare_stages(const void *left, const void *right)
{
    return (int)(*(Shader *const *)left)->stage - (int)(*(Shader *const *)right)->stage;
}

static void read_shaders(const Pipeline *pipeline, const GPtrArray *objects)
{
    static const char *const stages[] = {
        [SHADER_VERTEX] = "Vertex",
        [SHADER_HULL] = "Hull",
        [SHADER_DOMAIN] = "Domain",
        [SHADER_GEOMETRY] = "Geometry",
        [SHADER_AMPLIFICATION] = "Amplification",
        [SHADER_MESH] = "Mesh",
        [SHADER_PIXEL] = "Pixel",
        [SHADER_COMPUTE] = "Compute",
        [SHADER_RAY_GENERATION] = "RayGeneration",
        [SHADER_MISS] = "Miss",
        [SHADER_CLOSEST_HIT] = "ClosestHit",
        [SHADER_ANY_HIT] = "AnyHit",
        [SHADER_INTERSECTION] = "Intersection",
        [SHADER_CALLABLE] = "Callable",
    };
    const GPtrArray *nodes = node_list(pipeline->root, "Shaders");
    if (!nodes->len || (objects->len != 1 && objects->len != nodes->len))
        report_abort("malformed test: %u objects for %u shaders", objects->len, nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];
        ShaderStage stage = NODE_CHOOSE(node_required_text(node, "Stage"), stages);
        Shader *shader = work_add_shader(pipeline->work, stage, node_required_text(node, "Entry"),
                                         objects->pdata[objects->len == 1 ? 0 : i]);
        shader->constants = read_constants(node);
    }
    g_ptr_array_sort(pipeline->work->shaders, compare_stages);
}

static const Sampler *read_sampler(const Pipeline *pipeline, const char *name)
{
    static const char *const modes[] = {
        [ADDRESS_CLAMP] = "Clamp",
        [ADDRESS_WRAP] = "Repeat",
        [ADDRESS_MIRROR] = "Mirror",
        [ADDRESS_BORDER] = "Border",
    };
    static const char *const comparisons[] = {
        "Never", "Less", "Equal", "LessEqual", "Greater", "NotEqual", "GreaterEqual", "Always",
    };
    const Node *node = node_find_named(pipeline->root, "Samplers", name);
    if (!node)
        report_abort("malformed test: there is no sampler '%s'", name);
    AddressMode mode = NODE_CHOOSE(node_text(node, "Address", "Clamp"), modes);
    Sampler sampler = {
        .is_min_linear = g_str_equal(node_text(node, "MinFilter", "Linear"), "Linear"),
        .is_mag_linear = g_str_equal(node_text(node, "MagFilter", "Linear"), "Linear"),
        .address = {mode, mode, mode},
        .compares = g_str_equal(node_text(node, "Kind", "Sampler"), "SamplerComparison"),
        .comparison = NODE_CHOOSE(node_text(node, "ComparisonOp", "Never"), comparisons),
    };
    return scratch_copy(&sampler, sizeof(sampler));
}

// The image shares the buffer's memory.
static Resource *as_image(const HostBuffer *buffer, uint32_t element)
{
    const Resource *memory = buffer->elements->pdata[element];
    const Node *properties = node_get(buffer->node, "OutputProps");
    Resource *image = resource_create(SHAPE_2D, buffer->format);
    image->width = node_integer(properties, "Width", 1);
    image->height = node_integer(properties, "Height", 1);
    image->levels = node_integer(properties, "MipLevels", 1);
    resource_allocate(image);
    if (image->size > memory->size)
        report_abort("malformed test: '%s' has too little data for its size", buffer->name);
    image->data = memory->data;
    return image;
}

static const ResourceKind *find_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(resource_kinds); i++)
        if (g_str_equal(resource_kinds[i].name, name))
            return &resource_kinds[i];
    report_abort("malformed test: unknown resource kind '%s'", name);
}

static Binding *add_binding(Work *work, const Node *node, uint32_t set, uint32_t element)
{
    const ResourceKind *kind = find_kind(node_required_text(node, "Kind"));
    const Node *direct3d = node_get(node, "DirectXBinding");
    const Node *vulkan = node_get(node, "VulkanBinding");
    Binding *binding = work_add_binding(work, kind->register_class,
                                        node_integer(direct3d, "Register", 0) + element);
    binding->kind = kind->descriptor;
    binding->space = direct3d ? node_integer(direct3d, "Space", 0) : NONE;
    binding->set = set;
    binding->binding = node_integer(vulkan, "Binding", NONE);
    binding->counter_binding = node_integer(vulkan, "CounterBinding", NONE);
    binding->element = element;
    if (node_get(node, "HeapIndex"))
        binding->heap_index = node_integer(node, "HeapIndex", 0) + element;
    return binding;
}

static void read_memory_resource(const Pipeline *pipeline, const Node *node, uint32_t set)
{
    const HostBuffer *buffer = buffers_find(pipeline, node_required_text(node, "Name"));
    for (uint32_t i = 0; i < buffer->elements->len; i++) {
        Binding *binding = add_binding(pipeline->work, node, set, i);
        bool has_sampler = binding->kind == DESCRIPTOR_IMAGE_WITH_SAMPLER;
        bool is_image = has_sampler || binding->kind == DESCRIPTOR_IMAGE ||
                        binding->kind == DESCRIPTOR_STORAGE_IMAGE;
        binding->resource = is_image ? as_image(buffer, i) : buffer->elements->pdata[i];
        // Direct3D has no such kind, and a translator may read the words as texels.
        if (binding->kind == DESCRIPTOR_STORAGE_BUFFER &&
            pipeline->work->convention == CONVENTION_DIRECT3D) {
            binding->kind = DESCRIPTOR_ANY;
            binding->resource->is_raw = true;
        }
        if (has_sampler)
            binding->sampler = read_sampler(pipeline, buffer->name);
        if (node_integer(node, "HasCounter", false))
            binding->resource->counter = resource_create_buffer(NULL, sizeof(uint32_t));
    }
}

static void read_scene(const Pipeline *pipeline, const Node *node, uint32_t set)
{
    const char *name = node_required_text(node, "Name");
    const Node *scene =
        node_find_named(node_get(pipeline->root, "AccelerationStructures"), "TLAS", name);
    if (!scene)
        report_abort("malformed test: there is no TLAS '%s'", name);
    for (uint32_t i = 0; i < node_integer(scene, "ArraySize", 1); i++)
        add_binding(pipeline->work, node, set, i)->instances =
            rays_read_instances(pipeline, scene, i);
}

static void read_descriptor_sets(const Pipeline *pipeline)
{
    const GPtrArray *sets = node_list(pipeline->root, "DescriptorSets");
    for (uint32_t set = 0; set < sets->len; set++) {
        const GPtrArray *resources = node_list(sets->pdata[set], "Resources");
        FOR_EACH (const Node, node, resources) {
            DescriptorKind kind = find_kind(node_required_text(node, "Kind"))->descriptor;
            if (kind == DESCRIPTOR_SAMPLER)
                add_binding(pipeline->work, node, set, 0)->sampler =
                    read_sampler(pipeline, node_required_text(node, "Name"));
            else if (kind == DESCRIPTOR_SCENE)
                read_scene(pipeline, node, set);
            else
                read_memory_resource(pipeline, node, set);
        }
    }
}

static void read_pushed_address(const Pipeline *pipeline, const Node *value)
{
    size_t index = node_integer(value, "Offset", 0) / sizeof(uint64_t);
    if (index >= G_N_ELEMENTS(pipeline->work->pushed_addresses))
        report_abort("malformed test: the push constants are too large");
    pipeline->work->pushed_addresses[index] =
        buffers_find(pipeline, node_required_text(value, "AddressOf"))->elements->pdata[0];
}

static void read_push_constant(Work *work, const Node *value)
{
    const char *format = node_required_text(value, "Format");
    size_t size = buffers_parse_format(format).channel_bytes;
    size_t offset = node_integer(value, "Offset", 0);
    const GPtrArray *numbers = node_list(value, "Data");
    if (offset + numbers->len * size > sizeof(work->push_constants))
        report_abort("malformed test: the push constants are too large");
    FOR_EACH (const Node, number, numbers) {
        uint64_t bits = buffers_parse_number(format, number->text);
        memcpy(work->push_constants + offset, &bits, size);
        offset += size;
    }
}

static void read_vertex_input(const Pipeline *pipeline, const Node *bindings)
{
    Draw *draw = &pipeline->work->draw;
    const GPtrArray *attributes = node_list(bindings, "VertexAttributes");
    FOR_EACH (const Node, node, attributes) {
        Attribute attribute = {
            .offset = node_integer(node, "Offset", 0),
            .format = buffers_parse_format(node_required_text(node, "Format")),
        };
        Varying named;
        varying_set_semantic(&named, node_text(node, "Name", ""));
        attribute.semantic = named.semantic;
        attribute.semantic_index = named.semantic_index;
        attribute.format.channels = node_integer(node, "Channels", 1);
        g_ptr_array_add(draw->attributes, scratch_copy(&attribute, sizeof(attribute)));
    }
    const char *name = node_text(bindings, "VertexBuffer", NULL);
    uint32_t stride = work_stream_stride(pipeline->work, 0);
    if (name && stride) {
        draw->streams[0] = buffers_find(pipeline, name)->elements->pdata[0];
        draw->vertex_count = draw->streams[0]->size / stride;
    }
    draw->vertex_count = node_integer(node_get(pipeline->root, "DispatchParameters"), "VertexCount",
                                      draw->vertex_count);
}

static void read_draw(const Pipeline *pipeline, const Node *bindings)
{
    static const char *const topologies[] = {
        [TOPOLOGY_TRIANGLE_LIST] = "TriangleList", [TOPOLOGY_TRIANGLE_STRIP] = "TriangleStrip",
        [TOPOLOGY_LINE_LIST] = "LineList",         [TOPOLOGY_POINT_LIST] = "PointList",
        [TOPOLOGY_PATCH_LIST] = "PatchList",
    };
    Draw *draw = &pipeline->work->draw;
    draw->topology = NODE_CHOOSE(node_text(bindings, "Topology", "TriangleList"), topologies);
    draw->control_points = node_integer(bindings, "PatchControlPoints", 0);
    read_vertex_input(pipeline, bindings);

    Resource *target =
        as_image(buffers_find(pipeline, node_required_text(bindings, "RenderTarget")), 0);
    memset(target->data, 0, target->size);
    draw->colour_targets[0] = target;
    draw->depth_target = resource_create_image((Format){NUMBER_DEPTH, sizeof(float), 1},
                                               target->width, target->height);
    resource_fill(draw->depth_target, &(float){1});
    draw->depth_test = COMPARE_LESS_EQUAL;
}

Pipeline pipeline_read(const char *yaml, const GPtrArray *objects, Convention convention)
{
    Pipeline pipeline = {.root = node_parse(yaml), .work = work_create(convention)};
    Work *work = pipeline.work;
    pipeline.buffers = buffers_read(pipeline.root);
    read_shaders(&pipeline, objects);
    read_descriptor_sets(&pipeline);

    const GPtrArray *blocks = node_list(pipeline.root, "PushConstants");
    FOR_EACH (const Node, block, blocks) {
        const GPtrArray *values = node_list(block, "Values");
        FOR_EACH (const Node, value, values) {
            if (node_text(value, "AddressOf", NULL))
                read_pushed_address(&pipeline, value);
            else
                read_push_constant(work, value);
        }
    }
    const GPtrArray *counts =
        node_list(node_get(pipeline.root, "DispatchParameters"), "DispatchGroupCount");
    for (guint i = 0; i < MIN(counts->len, G_N_ELEMENTS(work->counts)); i++)
        work->counts[i] = buffers_parse_number("UInt32", ((const Node *)counts->pdata[i])->text);

    if (work_find_shader(work, SHADER_RAY_GENERATION))
        work->rays = rays_read_table(pipeline.root);
    else if (!work_find_shader(work, SHADER_COMPUTE))
        read_draw(&pipeline, node_get(pipeline.root, "Bindings"));
    return pipeline;
}

bool pipeline_needs_vulkan(const Pipeline *pipeline)
{
    const GPtrArray *sets = node_list(pipeline->root, "DescriptorSets");
    FOR_EACH (const Node, set, sets) {
        const GPtrArray *resources = node_list(set, "Resources");
        FOR_EACH (const Node, node, resources)
            if (!node_get(node, "DirectXBinding") && !node_get(node, "HeapIndex"))
                return true;
    }
    return node_list(pipeline->root, "PushConstants")->len > 0;
}
