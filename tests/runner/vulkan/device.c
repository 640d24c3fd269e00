// Opens the Vulkan device with every feature that it offers, and submits commands to it.
#include "vulkan/internal.h"

#include <string.h>

enum {
    MAX_PHYSICAL_DEVICES = 16
};

// Each is enabled if the driver has it. Some are newer than the headers.
static const char *const wanted_extensions[] = {
    "VK_EXT_fragment_shader_interlock",
    "VK_EXT_mesh_shader",
    "VK_EXT_robustness2",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_image_atomic_int64",
    "VK_EXT_shader_stencil_export",
    "VK_EXT_shader_viewport_index_layer",
    "VK_GOOGLE_decorate_string",
    "VK_GOOGLE_hlsl_functionality1",
    "VK_GOOGLE_user_type",
    "VK_KHR_acceleration_structure",
    "VK_KHR_compute_shader_derivatives",
    "VK_KHR_deferred_host_operations",
    "VK_KHR_ray_query",
    "VK_KHR_ray_tracing_pipeline",
    "VK_KHR_shader_maximal_reconvergence",
    "VK_KHR_shader_quad_control",
    "VK_KHR_workgroup_memory_explicit_layout",
};

typedef struct Features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features core11;
    VkPhysicalDeviceVulkan12Features core12;
    VkPhysicalDeviceVulkan13Features core13;
    VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_atomics;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR scenes;
    VkPhysicalDeviceRayQueryFeaturesKHR ray_queries;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_pipelines;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_blocks;
} Features;

void device_check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS)
        report_abort("Vulkan error %d from %s", result, call);
}

// Prefers the software driver, on which the tests' tolerances are known to hold.
static VkPhysicalDevice choose_physical_device(void)
{
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VkInstance instance;
    VULKAN_CHECK(vkCreateInstance(&info, NULL, &instance));

    VkPhysicalDevice devices[MAX_PHYSICAL_DEVICES];
    uint32_t count = MAX_PHYSICAL_DEVICES;
    VULKAN_CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    if (!count)
        report_abort("there is no Vulkan device: install lavapipe, as `make test` does");
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            return devices[i];
    }
    return devices[0];
}

static GHashTable *list_extensions(VkPhysicalDevice physical)
{
    uint32_t count;
    VULKAN_CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    VkExtensionProperties *extensions = SCRATCH_NEW(VkExtensionProperties, count);
    VULKAN_CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < count; i++)
        g_hash_table_add(names, g_strdup(extensions[i].extensionName));
    return names;
}

static void query_features(const Device *device, Features *features)
{
#define PART(field, type, extension)                                                               \
    {                                                                                              \
        &features->field, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, extension                      \
    }
    const struct {
        void *structure;
        VkStructureType type;
        const char *extension;
    } parts[] = {
        PART(core11, VULKAN_1_1_FEATURES, NULL),
        PART(core12, VULKAN_1_2_FEATURES, NULL),
        PART(core13, VULKAN_1_3_FEATURES, NULL),
        PART(interlock, FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, "VK_EXT_fragment_shader_interlock"),
        PART(mesh, MESH_SHADER_FEATURES_EXT, "VK_EXT_mesh_shader"),
        PART(robustness, ROBUSTNESS_2_FEATURES_EXT, "VK_EXT_robustness2"),
        PART(float_atomics, SHADER_ATOMIC_FLOAT_FEATURES_EXT, "VK_EXT_shader_atomic_float"),
        PART(image_atomics, SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT,
             "VK_EXT_shader_image_atomic_int64"),
        PART(shared_blocks, WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR,
             "VK_KHR_workgroup_memory_explicit_layout"),
        PART(scenes, ACCELERATION_STRUCTURE_FEATURES_KHR, "VK_KHR_acceleration_structure"),
        PART(ray_queries, RAY_QUERY_FEATURES_KHR, "VK_KHR_ray_query"),
        PART(ray_pipelines, RAY_TRACING_PIPELINE_FEATURES_KHR, "VK_KHR_ray_tracing_pipeline"),
    };
#undef PART
    *features = (Features){.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].extension && !g_hash_table_contains(device->extensions, parts[i].extension))
            continue;
        VkBaseOutStructure header = {parts[i].type, features->core.pNext};
        memcpy(parts[i].structure, &header, sizeof(header));
        features->core.pNext = parts[i].structure;
    }
    vkGetPhysicalDeviceFeatures2(device->physical, &features->core);
    // It needs an extension that is not enabled.
    features->mesh.primitiveFragmentShadingRateMeshShader = VK_FALSE;
}

static void note_features(Device *device, const Features *features)
{
    device->ray_properties.sType =
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR;
    VkPhysicalDeviceVulkan12Properties properties12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
        .pNext = features->ray_pipelines.rayTracingPipeline ? &device->ray_properties : NULL,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &properties12,
    };
    vkGetPhysicalDeviceProperties2(device->physical, &properties);
    bool is_llvmpipe = properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    uint32_t version = properties.properties.driverVersion;

    const VkPhysicalDeviceFeatures *core = &features->core.features;
    const bool present[] = {
        [FEATURE_FLOAT16] = features->core12.shaderFloat16,
        [FEATURE_FLOAT64] = core->shaderFloat64,
        [FEATURE_INT16] = core->shaderInt16,
        [FEATURE_INT64] = core->shaderInt64,
        [FEATURE_INT64_SHARED_ATOMICS] = features->core12.shaderSharedInt64Atomics,
        [FEATURE_INT64_BUFFER_ATOMICS] = features->core12.shaderBufferInt64Atomics,
        [FEATURE_INT64_IMAGE_ATOMICS] = features->image_atomics.shaderImageInt64Atomics,
        [FEATURE_WAVE_OPERATIONS] = true,
        // lavapipe offers the interlock, but does not keep the order.
        [FEATURE_ORDERED_VIEWS] = features->interlock.fragmentShaderPixelInterlock && !is_llvmpipe,
        [FEATURE_GEOMETRY_SHADERS] = core->geometryShader,
        [FEATURE_TESSELLATION] = core->tessellationShader,
        [FEATURE_EARLY_LAYER_INDEX] = features->core12.shaderOutputLayer,
        [FEATURE_DEPTH_BOUNDS] = core->depthBounds,
        [FEATURE_TYPED_UAV_LOADS] = true,
        [FEATURE_MESH_SHADERS] = features->mesh.meshShader,
        [FEATURE_RAY_QUERIES] = features->ray_queries.rayQuery,
        [FEATURE_RAY_PIPELINES] = features->ray_pipelines.rayTracingPipeline,
        [FEATURE_IS_LLVMPIPE] = is_llvmpipe,
        [FEATURE_IS_OLD_MESA] = is_llvmpipe && version < VK_MAKE_API_VERSION(0, 23, 3, 0),
    };
    for (uint32_t feature = 0; feature < G_N_ELEMENTS(present); feature++)
        device->features |= (uint32_t)present[feature] << feature;
}

static uint32_t find_host_memory(VkPhysicalDevice physical)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    uint32_t type = 0;
    while ((memory.memoryTypes[type].propertyFlags & needed) != needed)
        type++;
    return type;
}

static void create_logical_device(Device *device, const Features *features)
{
    GPtrArray *extensions = scratch_list();
    for (size_t i = 0; i < G_N_ELEMENTS(wanted_extensions); i++)
        if (g_hash_table_contains(device->extensions, wanted_extensions[i]))
            g_ptr_array_add(extensions, (char *)wanted_extensions[i]);
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features->core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extensions->len,
        .ppEnabledExtensionNames = (const char *const *)extensions->pdata,
    };
    VULKAN_CHECK(vkCreateDevice(device->physical, &info, NULL, &device->handle));
    vkGetDeviceQueue(device->handle, 0, 0, &device->queue);
}

static void create_command_buffer(Device *device)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VULKAN_CHECK(vkCreateCommandPool(device->handle, &pool, NULL, &device->command_pool));
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = device->command_pool,
        .commandBufferCount = 1,
    };
    VULKAN_CHECK(vkAllocateCommandBuffers(device->handle, &info, &device->commands));
}

Device *device_get(void)
{
    static Device device;
    if (device.commands)
        return &device;

    report_activity("opening the Vulkan device");
    device.physical = choose_physical_device();
    device.extensions = list_extensions(device.physical);
    device.memory_type = find_host_memory(device.physical);
    Features features;
    query_features(&device, &features);
    note_features(&device, &features);
    create_logical_device(&device, &features);
    create_command_buffer(&device);
    return &device;
}

bool vulkan_has_feature(Feature feature)
{
    return device_get()->features >> feature & 1;
}

bool vulkan_has_extension(const char *name)
{
    return g_hash_table_contains(device_get()->extensions, name);
}

typedef struct Object {
    VkObjectType type;
    void *handle;
} Object;

static void destroy_object(void *kept)
{
    const Device *device = device_get();
    const Object *object = kept;
#define DESTROY(type, function)                                                                    \
    case VK_OBJECT_TYPE_##type:                                                                    \
        function(device->handle, object->handle, NULL);                                            \
        break
    switch (object->type) {
        DESTROY(DEVICE_MEMORY, vkFreeMemory);
        DESTROY(BUFFER, vkDestroyBuffer);
        DESTROY(BUFFER_VIEW, vkDestroyBufferView);
        DESTROY(IMAGE, vkDestroyImage);
        DESTROY(IMAGE_VIEW, vkDestroyImageView);
        DESTROY(SAMPLER, vkDestroySampler);
        DESTROY(SHADER_MODULE, vkDestroyShaderModule);
        DESTROY(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout);
        DESTROY(DESCRIPTOR_POOL, vkDestroyDescriptorPool);
        DESTROY(PIPELINE_LAYOUT, vkDestroyPipelineLayout);
        DESTROY(PIPELINE, vkDestroyPipeline);
        DESTROY(ACCELERATION_STRUCTURE_KHR,
                VULKAN_FUNCTION(device, vkDestroyAccelerationStructureKHR));
    default:
        g_assert_not_reached();
    }
#undef DESTROY
}

void device_keep(VkObjectType type, void *handle)
{
    Object object = {type, handle};
    scratch_keep(scratch_copy(&object, sizeof(object)), destroy_object);
}

void device_begin(const Device *device)
{
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    VULKAN_CHECK(vkResetCommandPool(device->handle, device->command_pool, 0));
    VULKAN_CHECK(vkBeginCommandBuffer(device->commands, &info));
}

void device_barrier(const Device *device)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(device->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void device_finish(const Device *device)
{
    device_barrier(device);
    VULKAN_CHECK(vkEndCommandBuffer(device->commands));
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &device->commands,
    };
    VULKAN_CHECK(vkQueueSubmit(device->queue, 1, &submit, VK_NULL_HANDLE));
    VULKAN_CHECK(vkQueueWaitIdle(device->queue));
}
