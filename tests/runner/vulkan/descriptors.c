// Finds the resource for each descriptor that the modules declare, and binds it.
//
// The search goes by the address that the compiler chose. The variable then moves to a binding of
// its own in set 0, because Direct3D lets stages, arrays and heaps overlap as Vulkan does not.
#include "vulkan/internal.h"

static const VkDescriptorType descriptor_types[] = {
    [DESCRIPTOR_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [DESCRIPTOR_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [DESCRIPTOR_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [DESCRIPTOR_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [DESCRIPTOR_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [DESCRIPTOR_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [DESCRIPTOR_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [DESCRIPTOR_IMAGE_WITH_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [DESCRIPTOR_SCENE] = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
};

// A descriptor with what fills it.
typedef struct Filled {
    const Module *module;
    const Descriptor *descriptor;
    GPtrArray *elements; // Of Binding, with NULL where nothing is bound.
} Filled;

static bool has_kind(const Binding *binding, const Descriptor *descriptor)
{
    if (binding->kind != DESCRIPTOR_ANY)
        return binding->kind == descriptor->kind;
    bool wants_image = descriptor->kind == DESCRIPTOR_IMAGE ||
                       descriptor->kind == DESCRIPTOR_STORAGE_IMAGE ||
                       descriptor->kind == DESCRIPTOR_IMAGE_WITH_SAMPLER;
    return !binding->resource || wants_image == (binding->resource->shape != SHAPE_BUFFER);
}

// Returns the element of `descriptor` that `binding` belongs in, or NONE.
static uint32_t element_by_address(const Work *work, const Descriptor *descriptor,
                                   const Binding *binding)
{
    if (work->convention == CONVENTION_VULKAN) {
        bool matches =
            binding->set == descriptor->set && (binding->binding == descriptor->binding ||
                                                binding->counter_binding == descriptor->binding);
        return matches ? binding->element : NONE;
    }
    const Descriptor *owner = descriptor->counted ? descriptor->counted : descriptor;
    bool matches = binding->register_class == owner->register_class &&
                   binding->space == owner->space && binding->number >= owner->number;
    return matches ? binding->number - owner->number : NONE;
}

static void place(Filled *filled, uint32_t element, const Binding *binding)
{
    uint32_t count = filled->descriptor->count;
    if (element == NONE || (count && element >= count))
        return;
    if (element >= filled->elements->len)
        g_ptr_array_set_size(filled->elements, (gint)element + 1);
    filled->elements->pdata[element] = (Binding *)binding;
}

static bool is_empty(const Filled *filled)
{
    FOR_EACH (const Binding, binding, filled->elements)
        if (binding)
            return false;
    return true;
}

static const char *describe_address(const Work *work, const Descriptor *descriptor)
{
    if (work->convention == CONVENTION_VULKAN)
        return scratch_printf("'%s' (set %u, binding %u)", descriptor->name, descriptor->set,
                              descriptor->binding);
    return scratch_printf("'%s' (%c%u)", descriptor->name, descriptor->register_class,
                          descriptor->number);
}

static bool find_elements(const Work *work, Filled *filled)
{
    const Descriptor *descriptor = filled->descriptor;
    filled->elements = scratch_list();
    g_ptr_array_set_size(filled->elements, (gint)MAX(descriptor->count, 1));
    bool has_other_kind = false;
    FOR_EACH (const Binding, binding, work->bindings) {
        uint32_t element = element_by_address(work, descriptor, binding);
        if (descriptor->is_counter || has_kind(binding, descriptor))
            place(filled, element, binding);
        else
            has_other_kind |= element == 0;
    }
    // An unbounded array that the test does not address is a view of a descriptor heap.
    if (!descriptor->count && is_empty(filled))
        FOR_EACH (const Binding, binding, work->bindings)
            if (has_kind(binding, descriptor))
                place(filled, binding->heap_index, binding);
    if (!is_empty(filled) || !descriptor->count)
        return true;

    const char *address = describe_address(work, descriptor);
    if (has_other_kind)
        return report_fail("%s is not the kind of resource that the test binds there", address);
    // Direct3D reads zeros from an empty register.
    if (work->convention == CONVENTION_VULKAN)
        return report_fail("the test binds nothing at %s", address);
    report_note("note: nothing is bound at %s", address);
    return true;
}

static VkSampler create_sampler(const Device *device, const Sampler *sampler)
{
    static const VkSamplerAddressMode modes[] = {
        [ADDRESS_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [ADDRESS_WRAP] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [ADDRESS_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        [ADDRESS_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    };
    static const Sampler default_sampler;
    if (!sampler)
        sampler = &default_sampler;
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = sampler->is_mag_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = sampler->is_min_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode =
            sampler->is_mip_linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = modes[sampler->address[0]],
        .addressModeV = modes[sampler->address[1]],
        .addressModeW = modes[sampler->address[2]],
        .compareEnable = sampler->compares,
        .compareOp = (VkCompareOp)sampler->comparison,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    VkSampler handle;
    VULKAN_CHECK(vkCreateSampler(device->handle, &info, NULL, &handle));
    device_keep(VK_OBJECT_TYPE_SAMPLER, handle);
    return handle;
}

// Under Direct3D's convention the sampler of a combined image has the image's register number.
static const Sampler *find_sampler(const Work *work, const Binding *binding)
{
    if (!binding || binding->sampler)
        return binding ? binding->sampler : NULL;
    FOR_EACH (const Binding, other, work->bindings)
        if (other->register_class == 's' && other->number == binding->number)
            return other->sampler;
    return NULL;
}

static VkImageViewType view_type(const Descriptor *descriptor)
{
    switch (descriptor->dimension) {
    case SpvDim1D:
        return descriptor->is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case SpvDim3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    case SpvDimCube:
        return descriptor->is_arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
        return descriptor->is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

// Direct3D has no 64-bit formats, so shaders mostly see such a channel as two words.
static Format texel_buffer_format(const Filled *filled, const Resource *resource)
{
    Format format = resource->format;
    Format declared = module_format(filled->module, filled->descriptor->texel_type);
    if (resource->stride || resource->is_raw || filled->descriptor->is_counter)
        return (Format){NUMBER_UNSIGNED, 4, 1};
    if (format.channel_bytes == 8 && (declared.channel_bytes != 8 || format.channels > 1))
        return (Format){NUMBER_UNSIGNED, 4, 2 * format.channels};
    return format;
}

static Resource *bound_resource(Run *run, const Descriptor *descriptor, const Binding *binding)
{
    if (!binding || !binding->resource)
        return NULL;
    bool is_counter = descriptor->is_counter || (run->work->convention == CONVENTION_VULKAN &&
                                                 binding->counter_binding == descriptor->binding);
    Resource *resource = is_counter ? binding->resource->counter : binding->resource;
    if (resource && binding->register_class == 'u')
        g_ptr_array_add(run->written, resource);
    return resource;
}

// Direct3D lets a multisampled texture have one sample, and Vulkan does not.
static Resource *multisampled_twin(const Resource *resource)
{
    Resource *twin = scratch_copy(resource, sizeof(*resource));
    twin->samples = VK_SAMPLE_COUNT_4_BIT;
    twin->device_copy = NULL;
    twin->is_on_device = false;
    return twin;
}

static void write_element(Run *run, const Filled *filled, VkWriteDescriptorSet write)
{
    const Device *device = run->device;
    const Descriptor *descriptor = filled->descriptor;
    const Binding *binding = filled->elements->pdata[write.dstArrayElement];
    Resource *resource = bound_resource(run, descriptor, binding);

    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    VkAccelerationStructureKHR scene = VK_NULL_HANDLE;
    VkWriteDescriptorSetAccelerationStructureKHR scene_write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &scene,
    };
    switch (descriptor->kind) {
    case DESCRIPTOR_UNIFORM_BUFFER:
    case DESCRIPTOR_STORAGE_BUFFER:
        if (resource)
            buffer.buffer = resource_buffer(device, resource);
        break;
    case DESCRIPTOR_TEXEL_BUFFER:
    case DESCRIPTOR_STORAGE_TEXEL_BUFFER:
        if (resource)
            texels = resource_buffer_view(device, resource, texel_buffer_format(filled, resource));
        break;
    case DESCRIPTOR_SCENE:
        if (binding && binding->instances)
            scene = scene_build(device, binding->instances);
        write.pNext = &scene_write;
        break;
    default:
        if (descriptor->kind == DESCRIPTOR_SAMPLER ||
            descriptor->kind == DESCRIPTOR_IMAGE_WITH_SAMPLER)
            image.sampler = create_sampler(device, find_sampler(run->work, binding));
        if (resource && descriptor->is_multisampled && resource->samples == 1)
            resource = multisampled_twin(resource);
        if (resource) {
            uint32_t levels = descriptor->kind == DESCRIPTOR_STORAGE_IMAGE ? 1 : resource->levels;
            image.imageView = resource_image_view(device, resource, view_type(descriptor), levels);
        }
    }
    write.pBufferInfo = &buffer;
    write.pImageInfo = &image;
    write.pTexelBufferView = &texels;
    vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
}

static VkDescriptorSetLayout create_layouts(Run *run, const GArray *all)
{
    VkDescriptorSetLayoutBinding *bindings = SCRATCH_NEW(VkDescriptorSetLayoutBinding, all->len);
    for (guint i = 0; i < all->len; i++) {
        const Filled *filled = &g_array_index(all, Filled, i);
        bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = descriptor_types[filled->descriptor->kind],
            .descriptorCount = filled->elements->len,
            .stageFlags = stage_flag(filled->module->shader->stage),
        };
        module_patch(filled->module, filled->descriptor->variable, SpvDecorationDescriptorSet, 0);
        module_patch(filled->module, filled->descriptor->variable, SpvDecorationBinding, i);
    }
    VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = all->len,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout set_layout;
    VULKAN_CHECK(vkCreateDescriptorSetLayout(run->device->handle, &set_info, NULL, &set_layout));
    device_keep(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, set_layout);

    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, MAX_PUSH_CONSTANT_BYTES};
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    VULKAN_CHECK(vkCreatePipelineLayout(run->device->handle, &info, NULL, &run->layout));
    device_keep(VK_OBJECT_TYPE_PIPELINE_LAYOUT, run->layout);
    return set_layout;
}

static void allocate_set(Run *run, const GArray *all, VkDescriptorSetLayout layout)
{
    VkDescriptorPoolSize *sizes = SCRATCH_NEW(VkDescriptorPoolSize, all->len);
    for (guint i = 0; i < all->len; i++) {
        const Filled *filled = &g_array_index(all, Filled, i);
        sizes[i].type = descriptor_types[filled->descriptor->kind];
        sizes[i].descriptorCount = filled->elements->len;
    }
    VkDescriptorPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = all->len,
        .pPoolSizes = sizes,
    };
    VkDescriptorPool pool;
    VULKAN_CHECK(vkCreateDescriptorPool(run->device->handle, &pool_info, NULL, &pool));
    device_keep(VK_OBJECT_TYPE_DESCRIPTOR_POOL, pool);
    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &layout,
    };
    VULKAN_CHECK(vkAllocateDescriptorSets(run->device->handle, &info, &run->descriptors));
}

bool descriptors_create(Run *run)
{
    GArray *all = scratch_array(sizeof(Filled));
    FOR_EACH (const Module, module, run->modules) {
        FOR_EACH (const Descriptor, descriptor, module->descriptors) {
            Filled filled = {.module = module, .descriptor = descriptor};
            if (!find_elements(run->work, &filled))
                return false;
            g_array_append_val(all, filled);
        }
    }
    allocate_set(run, all, create_layouts(run, all));

    for (guint i = 0; i < all->len; i++) {
        const Filled *filled = &g_array_index(all, Filled, i);
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = run->descriptors,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = descriptor_types[filled->descriptor->kind],
        };
        for (; write.dstArrayElement < filled->elements->len; write.dstArrayElement++)
            write_element(run, filled, write);
    }
    return true;
}

void descriptors_bind(const Run *run, VkPipelineBindPoint point, VkPipeline pipeline)
{
    VkCommandBuffer commands = run->device->commands;
    device_barrier(run->device);
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, run->layout, 0, 1, &run->descriptors, 0, NULL);
    uint64_t constants[G_N_ELEMENTS(run->work->pushed_addresses)];
    memcpy(constants, run->work->push_constants, sizeof(constants));
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        Resource *resource = run->work->pushed_addresses[i];
        if (resource)
            constants[i] = buffer_address(run->device, resource_buffer(run->device, resource));
    }
    vkCmdPushConstants(commands, run->layout, VK_SHADER_STAGE_ALL, 0, sizeof(constants), constants);
}
