// Reads a pipeline's acceleration structures and shader binding table.
#include "offload/internal.h"

#include <string.h>

enum {
    BOX_BYTES = 6 * sizeof(float),
    VERTEX_BYTES = 3 * sizeof(float),
    ALL_RAYS_MASK = 0xff,
};

static Transform read_transform(const Node *node)
{
    Transform transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const GPtrArray *numbers = node_list(node, "Transform");
    for (guint i = 0; i < MIN(numbers->len, sizeof(transform) / sizeof(float)); i++) {
        uint64_t bits = buffers_parse_number("Float32", ((const Node *)numbers->pdata[i])->text);
        memcpy(&transform.rows[i / 4][i % 4], &bits, sizeof(float));
    }
    return transform;
}

static Resource *named_buffer(const Pipeline *pipeline, const Node *node, const char *key)
{
    return buffers_find(pipeline, node_required_text(node, key))->elements->pdata[0];
}

static GPtrArray *read_geometries(const Pipeline *pipeline, const char *name)
{
    const Node *structure =
        node_find_named(node_get(pipeline->root, "AccelerationStructures"), "BLAS", name);
    if (!structure)
        report_abort("malformed test: there is no BLAS '%s'", name);

    GPtrArray *geometries = scratch_list();
    const GPtrArray *meshes = node_list(structure, "Triangles");
    FOR_EACH (const Node, node, meshes) {
        Geometry geometry = {
            .points = named_buffer(pipeline, node, "VertexBuffer"),
            .stride = node_integer(node, "VertexStride", VERTEX_BYTES),
            .count = node_integer(node, "VertexCount", 0),
            .index_count = node_integer(node, "IndexCount", 0),
            .transform = read_transform(node),
        };
        if (node_get(node, "IndexBuffer"))
            geometry.indices = named_buffer(pipeline, node, "IndexBuffer");
        g_ptr_array_add(geometries, scratch_copy(&geometry, sizeof(geometry)));
    }
    const GPtrArray *boxes = node_list(structure, "AABBs");
    FOR_EACH (const Node, node, boxes) {
        Geometry geometry = {
            .is_boxes = true,
            .points = named_buffer(pipeline, node, "AABBBuffer"),
            .stride = node_integer(node, "AABBStride", BOX_BYTES),
            .count = node_integer(node, "AABBCount", 0),
        };
        g_ptr_array_add(geometries, scratch_copy(&geometry, sizeof(geometry)));
    }
    return geometries;
}

static uint32_t read_instance_flags(const Node *instance)
{
    static const char *const bits[] = {
        "TriangleCullDisable",
        "TriangleFrontCounterclockwise",
        "ForceOpaque",
        "ForceNonOpaque",
    };
    uint32_t flags = 0;
    const GPtrArray *names = node_list(instance, "InstanceFlags");
    FOR_EACH (const Node, name, names)
        flags |= 1u << NODE_CHOOSE(name->text, bits);
    return flags;
}

GPtrArray *rays_read_instances(const Pipeline *pipeline, const Node *scene, uint32_t element)
{
    const GPtrArray *nodes = node_list(scene, "Instances");
    if (node_integer(scene, "ArraySize", 1) > 1)
        nodes = element < nodes->len ? ((const Node *)nodes->pdata[element])->children : NULL;
    GPtrArray *instances = scratch_list();
    FOR_EACH (const Node, node, nodes) {
        Instance instance = {
            .geometries = read_geometries(pipeline, node_required_text(node, "BLAS")),
            .transform = read_transform(node),
            .id = node_integer(node, "InstanceID", 0),
            .mask = node_integer(node, "InstanceMask", ALL_RAYS_MASK),
            .hit_group_offset = node_integer(node, "InstanceContributionToHitGroupIndex", 0),
            .flags = read_instance_flags(node),
        };
        g_ptr_array_add(instances, scratch_copy(&instance, sizeof(instance)));
    }
    return instances;
}

static GPtrArray *read_records(const Node *table, const char *key)
{
    GPtrArray *names = scratch_list();
    const GPtrArray *records = node_list(table, key);
    FOR_EACH (const Node, record, records)
        g_ptr_array_add(names, (char *)node_required_text(record, "ShaderName"));
    return names;
}

RayTable rays_read_table(const Node *root)
{
    const Node *table = node_get(root, "ShaderBindingTable");
    const Node *configuration = node_get(root, "RayTracingPipelineConfig");
    RayTable rays = {
        .recursion_depth = node_integer(configuration, "MaxTraceRecursionDepth", 1),
        .ray_generation = scratch_list(),
        .misses = read_records(table, "Miss"),
        .callables = read_records(table, "Callable"),
        .hit_groups = scratch_list(),
    };
    g_ptr_array_add(rays.ray_generation,
                    (char *)node_required_text(node_get(table, "RayGen"), "ShaderName"));
    const GPtrArray *names = read_records(table, "HitGroup");
    FOR_EACH (const char, name, names) {
        const Node *node = node_find_named(root, "HitGroups", name);
        if (!node)
            report_abort("malformed test: there is no hit group '%s'", name);
        HitGroup group = {
            .closest_hit = node_text(node, "ClosestHit", NULL),
            .any_hit = node_text(node, "AnyHit", NULL),
            .intersection = node_text(node, "Intersection", NULL),
        };
        g_ptr_array_add(rays.hit_groups, scratch_copy(&group, sizeof(group)));
    }
    return rays;
}
