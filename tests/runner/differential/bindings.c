// Makes a seeded resource for each descriptor that either build declares.
#include "differential/differential.h"

enum {
    IMAGE_EXTENT = 16,
    PLAIN_IMAGE_EXTENT = 64, // Leaves room for tiles that are numbered by an input.
    IMAGE_LAYERS = 4,
    IMAGE_LEVELS = 3,
    IMAGE_SAMPLES = 4,
    CUBE_FACES = 6,
    BUFFER_TEXELS = 4096,
    UNBOUNDED_ELEMENTS = 64,
    DISTINCT_ELEMENTS = 4, // Longer arrays of resources repeat.
    ALL_RAYS_MASK = 0xff,
    REGISTER_BYTES = 16,
    PUSH_CONSTANT_KEY = 1,
};

Output *trial_add_output(Trial *trial, const char *name, const Resource *resource,
                         uint32_t row_words)
{
    Output *output = SCRATCH_NEW(Output, 1);
    *output = (Output){name, resource, scratch_copy(resource->data, resource->size), row_words,
                       row_words};
    g_ptr_array_add(trial->outputs, output);
    return output;
}

static bool is_same_place(const Descriptor *a, const Descriptor *b)
{
    return a->set == b->set && a->binding == b->binding && a->kind == b->kind;
}

// Each build fills the members that it declares, so that a wrong offset reads a wrong value.
// Returns the size that they take.
static size_t fill_block(const Trial *trial, const Descriptor *descriptor, uint32_t key,
                         uint8_t *data, size_t size)
{
    size_t needed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(trial->pair->builds); i++) {
        const Module *module = trial->pair->builds[i];
        FOR_EACH (const Descriptor, other, module->descriptors) {
            if (!is_same_place(descriptor, other))
                continue;
            size_t end = values_fill_type(trial, module, other->type, key, data, size);
            needed = MAX(needed, end);
        }
    }
    return needed;
}

static Resource *create_block(const Trial *trial, const Descriptor *descriptor, uint32_t key)
{
    size_t registers =
        (fill_block(trial, descriptor, key, NULL, 0) + REGISTER_BYTES - 1) / REGISTER_BYTES;
    Resource *block = resource_create_buffer(NULL, registers * REGISTER_BYTES);
    fill_block(trial, descriptor, key, block->data, block->size);
    values_retype_constants(trial, descriptor, key, block);
    return block;
}

static Format texel_format(const Trial *trial, const Module *module, const Descriptor *descriptor)
{
    Format format = module_format(module, descriptor->texel_type);
    SpvImageFormat declared = descriptor->image_format;
    bool is_raw = trial->pair->is_bytecode && descriptor->dimension == SpvDimBuffer &&
                  format.kind == NUMBER_UNSIGNED;
    bool is_scalar = is_raw || format.channel_bytes == sizeof(uint64_t) ||
                     declared == SpvImageFormatR32ui || declared == SpvImageFormatR32i;
    format.channel_bytes = MAX(format.channel_bytes, sizeof(uint32_t));
    format.channels = is_scalar ? 1 : 4;
    return format;
}

static void shape_image(Resource *image, const Descriptor *descriptor)
{
    image->shape = SHAPE_2D;
    image->width = image->height = IMAGE_EXTENT;
    image->layers = descriptor->is_arrayed ? IMAGE_LAYERS : 1;
    if (descriptor->dimension == SpvDim1D) {
        image->shape = SHAPE_1D;
        image->height = 1;
    } else if (descriptor->dimension == SpvDim3D) {
        image->shape = SHAPE_3D;
        image->depth = IMAGE_EXTENT / 2;
    } else if (descriptor->dimension == SpvDimCube) {
        image->shape = SHAPE_CUBE;
        image->layers *= CUBE_FACES;
    } else if (!descriptor->is_arrayed && descriptor->count == 1) {
        image->width = image->height = PLAIN_IMAGE_EXTENT;
    }
    if (descriptor->is_multisampled)
        image->samples = IMAGE_SAMPLES;
    else if (descriptor->kind != DESCRIPTOR_STORAGE_IMAGE)
        image->levels = IMAGE_LEVELS;
}

static Resource *create_texels(const Trial *trial, const Module *module,
                               const Descriptor *descriptor, uint32_t key)
{
    Resource *resource = resource_create(SHAPE_BUFFER, texel_format(trial, module, descriptor));
    resource->width = BUFFER_TEXELS;
    if (descriptor->dimension != SpvDimBuffer)
        shape_image(resource, descriptor);
    resource_allocate(resource);
    Format all = resource->format;
    all.channels = resource->size / all.channel_bytes;
    values_write(trial->seed, key, all, resource->data);
    return resource;
}

static const Sampler *create_sampler(const Module *module, const Descriptor *descriptor)
{
    // Samplers differ, so that taking the wrong one shows.
    AddressMode mode = descriptor->binding % 2 ? ADDRESS_MIRROR : ADDRESS_WRAP;
    Sampler sampler = {
        .is_min_linear = true,
        .is_mag_linear = true,
        .is_mip_linear = true,
        .address = {mode, mode, mode},
        .compares = uses_compare_depth(module, descriptor),
        .comparison = COMPARE_LESS,
    };
    return scratch_copy(&sampler, sizeof(sampler));
}

// One large slanted triangle, which about half of all rays hit.
static GPtrArray *create_scene(void)
{
    static const float corners[] = {-40, -40, 42, 40, -40, 2, 0, 80, -18};
    static const Transform identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    Geometry geometry = {
        .points = resource_create_buffer(corners, sizeof(corners)),
        .stride = 3 * sizeof(float),
        .count = 3,
        .transform = identity,
    };
    Instance instance = {.geometries = scratch_list(), .transform = identity};
    instance.mask = ALL_RAYS_MASK;
    g_ptr_array_add(instance.geometries, scratch_copy(&geometry, sizeof(geometry)));
    GPtrArray *instances = scratch_list();
    g_ptr_array_add(instances, scratch_copy(&instance, sizeof(instance)));
    return instances;
}

static void create_contents(Trial *trial, const Module *module, const Descriptor *descriptor,
                            Binding *binding)
{
    DescriptorKind kind = descriptor->kind;
    uint32_t key = values_key(values_key(descriptor->set, descriptor->binding), kind);
    key = values_key(key, binding->element);
    if (kind == DESCRIPTOR_SAMPLER || kind == DESCRIPTOR_IMAGE_WITH_SAMPLER)
        binding->sampler = create_sampler(module, descriptor);
    if (kind == DESCRIPTOR_SCENE)
        binding->instances = create_scene();
    else if (kind == DESCRIPTOR_UNIFORM_BUFFER || kind == DESCRIPTOR_STORAGE_BUFFER)
        binding->resource = create_block(trial, descriptor, key);
    else if (kind != DESCRIPTOR_SAMPLER)
        binding->resource = create_texels(trial, module, descriptor, key);

    if (kind == DESCRIPTOR_STORAGE_BUFFER || kind == DESCRIPTOR_STORAGE_IMAGE ||
        kind == DESCRIPTOR_STORAGE_TEXEL_BUFFER) {
        binding->register_class = 'u';
        Output *output = trial_add_output(trial, descriptor->name, binding->resource,
                                          binding->resource->format.channels);
        if (output->row_words > 1)
            output->defined_words =
                uses_written_channels(trial->pair->builds[REFERENCE], descriptor);
    }
}

static bool is_bound(const Work *work, const Descriptor *descriptor)
{
    FOR_EACH (const Binding, binding, work->bindings)
        if (binding->set == descriptor->set && binding->binding == descriptor->binding &&
            binding->kind == descriptor->kind)
            return true;
    return false;
}

static void bind(Trial *trial, const Module *module, const Descriptor *descriptor)
{
    GPtrArray *bindings = trial->work->bindings;
    uint32_t count = descriptor->count ? descriptor->count : UNBOUNDED_ELEMENTS;
    for (uint32_t element = 0; element < count; element++) {
        Binding *binding = work_add_binding(trial->work, 't', 0);
        if (element >= DISTINCT_ELEMENTS)
            *binding = *(Binding *)bindings->pdata[bindings->len - 1 - DISTINCT_ELEMENTS];
        binding->kind = descriptor->kind;
        binding->set = descriptor->set;
        binding->binding = descriptor->binding;
        binding->element = element;
        if (element < DISTINCT_ELEMENTS)
            create_contents(trial, module, descriptor, binding);
    }
}

void bindings_create(Trial *trial)
{
    Work *work = trial->work;
    for (size_t i = 0; i < G_N_ELEMENTS(trial->pair->builds); i++) {
        const Module *module = trial->pair->builds[i];
        FOR_EACH (const Descriptor, descriptor, module->descriptors)
            if (!is_bound(work, descriptor))
                bind(trial, module, descriptor);
        if (module->push_constant_type)
            values_fill_type(trial, module, module->push_constant_type, PUSH_CONSTANT_KEY,
                             work->push_constants, sizeof(work->push_constants));
    }
}
