// Builds the acceleration structures that rays are traced in.
#include "vulkan/internal.h"

#include <string.h>

static VkDeviceAddress copy_to_device(const Device *device, const void *data, size_t size)
{
    return buffer_address(device, buffer_create(device, data, size).handle);
}

static VkAccelerationStructureKHR build(const Device *device, VkAccelerationStructureTypeKHR type,
                                        const VkAccelerationStructureGeometryKHR *geometries,
                                        const uint32_t *primitive_counts, uint32_t count)
{
    VkAccelerationStructureBuildGeometryInfoKHR build_info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .geometryCount = count,
        .pGeometries = geometries,
    };
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR,
    };
    PFN_vkGetAccelerationStructureBuildSizesKHR get_sizes =
        VULKAN_FUNCTION(device, vkGetAccelerationStructureBuildSizesKHR);
    get_sizes(device->handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build_info,
              primitive_counts, &sizes);

    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = buffer_create(device, NULL, sizes.accelerationStructureSize).handle,
        .size = sizes.accelerationStructureSize,
        .type = type,
    };
    VkAccelerationStructureKHR structure;
    VULKAN_CHECK(VULKAN_FUNCTION(device, vkCreateAccelerationStructureKHR)(device->handle, &info,
                                                                           NULL, &structure));
    device_keep(VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, structure);

    build_info.dstAccelerationStructure = structure;
    build_info.scratchData.deviceAddress = copy_to_device(device, NULL, sizes.buildScratchSize);
    VkAccelerationStructureBuildRangeInfoKHR *ranges =
        SCRATCH_NEW(VkAccelerationStructureBuildRangeInfoKHR, count);
    for (uint32_t i = 0; i < count; i++)
        ranges[i].primitiveCount = primitive_counts[i];
    const VkAccelerationStructureBuildRangeInfoKHR *all_ranges = ranges;
    PFN_vkCmdBuildAccelerationStructuresKHR record_build =
        VULKAN_FUNCTION(device, vkCmdBuildAccelerationStructuresKHR);
    record_build(device->commands, 1, &build_info, &all_ranges);
    device_barrier(device);
    return structure;
}

static VkAccelerationStructureGeometryKHR describe_geometry(const Device *device,
                                                            const Geometry *geometry)
{
    VkAccelerationStructureGeometryKHR described = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
    };
    VkDeviceAddress points = buffer_address(device, resource_buffer(device, geometry->points));
    if (geometry->is_boxes) {
        described.geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
        described.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .data.deviceAddress = points,
            .stride = geometry->stride,
        };
        return described;
    }
    described.geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR;
    described.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .vertexData.deviceAddress = points,
        .vertexStride = geometry->stride,
        .maxVertex = geometry->count - 1,
        .indexType = geometry->indices ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
        .transformData.deviceAddress =
            copy_to_device(device, &geometry->transform, sizeof(Transform)),
    };
    if (geometry->indices)
        described.geometry.triangles.indexData.deviceAddress =
            buffer_address(device, resource_buffer(device, geometry->indices));
    return described;
}

static VkDeviceAddress build_bottom_level(const Device *device, const GPtrArray *geometries)
{
    VkAccelerationStructureGeometryKHR *described =
        SCRATCH_NEW(VkAccelerationStructureGeometryKHR, geometries->len);
    uint32_t *primitive_counts = SCRATCH_NEW(uint32_t, geometries->len);
    for (guint i = 0; i < geometries->len; i++) {
        const Geometry *geometry = geometries->pdata[i];
        uint32_t corners = geometry->indices ? geometry->index_count : geometry->count;
        described[i] = describe_geometry(device, geometry);
        primitive_counts[i] = geometry->is_boxes ? geometry->count : corners / 3;
    }
    VkAccelerationStructureDeviceAddressInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = build(device, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                                       described, primitive_counts, geometries->len),
    };
    return VULKAN_FUNCTION(device, vkGetAccelerationStructureDeviceAddressKHR)(device->handle,
                                                                               &info);
}

VkAccelerationStructureKHR scene_build(const Device *device, const GPtrArray *instances)
{
    uint32_t count = instances->len;
    VkAccelerationStructureInstanceKHR *records =
        SCRATCH_NEW(VkAccelerationStructureInstanceKHR, count);
    for (uint32_t i = 0; i < count; i++) {
        const Instance *instance = instances->pdata[i];
        records[i] = (VkAccelerationStructureInstanceKHR){
            .instanceCustomIndex = instance->id,
            .mask = instance->mask,
            .instanceShaderBindingTableRecordOffset = instance->hit_group_offset,
            .flags = instance->flags,
            .accelerationStructureReference = build_bottom_level(device, instance->geometries),
        };
        memcpy(&records[i].transform, &instance->transform, sizeof(Transform));
    }
    VkAccelerationStructureGeometryKHR geometry = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
    };
    geometry.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data.deviceAddress = copy_to_device(device, records, count * sizeof(*records)),
    };
    return build(device, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &geometry, &count, 1);
}
