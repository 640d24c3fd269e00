// What the parts of the Vulkan device share.
//
// Images stay in the general layout, a full barrier follows every command, and all memory is
// visible to the host. Every object lives until the end of the test.
#ifndef RUNNER_VULKAN_INTERNAL_H
#define RUNNER_VULKAN_INTERNAL_H

#include "harness/report.h"
#include "harness/scratch.h"
#include "vulkan/runner.h"

#include <vulkan/vulkan_core.h>

typedef struct Device {
    VkPhysicalDevice physical;
    VkDevice handle;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    uint32_t memory_type;
    GHashTable *extensions;
    uint32_t features; // A bit for each Feature.
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_properties;
} Device;

// One run of a Work.
typedef struct Run {
    Device *device;
    const Work *work;
    const GPtrArray *modules;
    VkPipelineLayout layout;
    VkDescriptorSet descriptors;
    VkPipelineShaderStageCreateInfo *stages; // One for each module.
    GPtrArray *written;                      // The resources to read back.
} Run;

typedef struct DeviceBuffer {
    VkBuffer handle;
    uint8_t *data;
} DeviceBuffer;

// device.c
Device *device_get(void);
void device_check(VkResult result, const char *call);
void device_keep(VkObjectType type, void *handle);
void device_begin(const Device *device);
void device_barrier(const Device *device);
void device_finish(const Device *device);

#define VULKAN_CHECK(call) device_check(call, #call)
#define VULKAN_FUNCTION(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, #name))

// resources.c. Getting at a resource records its upload, if that is due.
VkFormat resource_vulkan_format(Format format);
DeviceBuffer buffer_create(const Device *device, const void *data, size_t size);
VkDeviceAddress buffer_address(const Device *device, VkBuffer buffer);
VkBuffer resource_buffer(const Device *device, Resource *resource);
VkBufferView resource_buffer_view(const Device *device, Resource *resource, Format format);
VkImageView resource_image_view(const Device *device, Resource *resource, VkImageViewType type,
                                uint32_t levels);
void resource_record_download(const Device *device, const Resource *resource);
void resource_finish_download(Resource *resource);

// descriptors.c: sets the run's layout and descriptors. Returns false after a failure.
bool descriptors_create(Run *run);
void descriptors_bind(const Run *run, VkPipelineBindPoint point, VkPipeline pipeline);

// runner.c
VkShaderStageFlagBits stage_flag(ShaderStage stage);

// draw.c
void draw_record(Run *run);

// scene.c
VkAccelerationStructureKHR scene_build(const Device *device, const GPtrArray *instances);

// rays.c
void rays_record(const Run *run);

#endif
