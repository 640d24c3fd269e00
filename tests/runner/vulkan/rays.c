// Builds a ray tracing pipeline and its shader binding table, and records the trace.
//
// Each record of the table gets a shader group of its own, in the order of the table's regions.
#include "vulkan/internal.h"

typedef VkRayTracingShaderGroupCreateInfoKHR Group;

static uint32_t stage_index(const Work *work, const char *entry_point)
{
    if (!entry_point)
        return VK_SHADER_UNUSED_KHR;
    for (guint i = 0; i < work->shaders->len; i++) {
        const Shader *shader = work->shaders->pdata[i];
        if (g_str_equal(shader->entry_point, entry_point))
            return i;
    }
    report_abort("the pipeline has no shader '%s'", entry_point);
}

static void add_group(GArray *groups, const Work *work, const char *general, const HitGroup *hit)
{
    Group group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
        .generalShader = stage_index(work, general),
        .closestHitShader = stage_index(work, hit->closest_hit),
        .anyHitShader = stage_index(work, hit->any_hit),
        .intersectionShader = stage_index(work, hit->intersection),
    };
    if (hit->intersection)
        group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    else if (!general)
        group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR;
    g_array_append_val(groups, group);
}

static void add_general_groups(GArray *groups, const Work *work, const GPtrArray *entry_points)
{
    FOR_EACH (const char, entry_point, entry_points)
        add_group(groups, work, entry_point, &(HitGroup){0});
}

static VkPipeline create_pipeline(const Run *run)
{
    const RayTable *table = &run->work->rays;
    GArray *groups = scratch_array(sizeof(Group));
    add_general_groups(groups, run->work, table->ray_generation);
    add_general_groups(groups, run->work, table->misses);
    FOR_EACH (const HitGroup, hit, table->hit_groups)
        add_group(groups, run->work, NULL, hit);
    add_general_groups(groups, run->work, table->callables);

    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = run->modules->len,
        .pStages = run->stages,
        .groupCount = groups->len,
        .pGroups = (void *)groups->data,
        .maxPipelineRayRecursionDepth = table->recursion_depth,
        .layout = run->layout,
    };
    VkPipeline pipeline;
    VULKAN_CHECK(VULKAN_FUNCTION(run->device, vkCreateRayTracingPipelinesKHR)(
        run->device->handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    device_keep(VK_OBJECT_TYPE_PIPELINE, pipeline);
    return pipeline;
}

static VkStridedDeviceAddressRegionKHR create_region(const Device *device, VkPipeline pipeline,
                                                     uint32_t first_group, uint32_t count)
{
    if (!count)
        return (VkStridedDeviceAddressRegionKHR){0};
    size_t stride = device->ray_properties.shaderGroupHandleSize;
    DeviceBuffer buffer = buffer_create(device, NULL, count * stride);
    VULKAN_CHECK(VULKAN_FUNCTION(device, vkGetRayTracingShaderGroupHandlesKHR)(
        device->handle, pipeline, first_group, count, count * stride, buffer.data));
    return (VkStridedDeviceAddressRegionKHR){buffer_address(device, buffer.handle), stride,
                                             count * stride};
}

void rays_record(const Run *run)
{
    const RayTable *table = &run->work->rays;
    const GPtrArray *records[] = {table->ray_generation, table->misses, table->hit_groups,
                                  table->callables};
    VkPipeline pipeline = create_pipeline(run);
    VkStridedDeviceAddressRegionKHR regions[G_N_ELEMENTS(records)];
    uint32_t first_group = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        regions[i] = create_region(run->device, pipeline, first_group, records[i]->len);
        first_group += records[i]->len;
    }

    descriptors_bind(run, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    const uint32_t *counts = run->work->counts;
    PFN_vkCmdTraceRaysKHR trace = VULKAN_FUNCTION(run->device, vkCmdTraceRaysKHR);
    trace(run->device->commands, &regions[0], &regions[1], &regions[2], &regions[3], counts[0],
          counts[1], counts[2]);
}
