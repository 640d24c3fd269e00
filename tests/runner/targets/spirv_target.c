// SPIR-V, checked by spirv-val and run on Vulkan.
#include "harness/compile.h"
#include "harness/process.h"
#include "harness/scratch.h"
#include "spirv/link.h"
#include "targets/target.h"
#include "vulkan/runner.h"

// In the order of VULKAN_AS_DIRECT3D's shifts.
static const char register_classes[] = {'b', 's', 'u', 't'};
enum {
    REGISTERS_PER_CLASS = 1000
};

static const char *const lacking[] = {
    "asking about the samples of the render target",
    "a geometry shader that takes a patch",
    NULL,
};

static const char *find_fault(GBytes *code)
{
    const char *path = process_temporary_path("module.spv");
    process_write_file(path, code);
    const char *command[] = {
        "spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", path, NULL,
    };
    const char *output;
    return process_run(command, &output) ? output : NULL;
}

static void recover_registers(const Module *module)
{
    FOR_EACH (Descriptor, descriptor, module->descriptors) {
        uint32_t class =
            MIN(descriptor->binding / REGISTERS_PER_CLASS, sizeof(register_classes) - 1);
        descriptor->register_class = register_classes[class];
        descriptor->number = descriptor->binding - class * REGISTERS_PER_CLASS;
        descriptor->space = descriptor->set;
    }
}

static void recover_slots(const Module *module, const refract_reflection *reflection)
{
    FOR_EACH (Descriptor, descriptor, module->descriptors) {
        descriptor->number = descriptor->binding;
        descriptor->space = descriptor->set;
        for (size_t i = 0; i < reflection->resource_count; i++) {
            if (reflection->resources[i]->slot == descriptor->binding)
                descriptor->register_class = reflection->resources[i]->register_class;
        }
    }
}

bool spirv_run_modules(const Work *work, const GPtrArray *modules)
{
    for (guint i = 0; work->is_linked && i < modules->len; i++) {
        const Shader *shader = work->shaders->pdata[i];
        recover_slots(modules->pdata[i], compile_origin(shader->code)->reflection);
    }
    if (work->convention == CONVENTION_DIRECT3D && !work->is_linked) {
        FOR_EACH (const Module, module, modules)
            recover_registers(module);
        link_by_semantic(modules);
    }
    return vulkan_run(work, modules);
}

static bool run(const Work *work)
{
    GPtrArray *modules = scratch_list();
    FOR_EACH (const Shader, shader, work->shaders)
        g_ptr_array_add(modules, module_read(shader, shader->code));
    return spirv_run_modules(work, modules);
}

const Target spirv_target = {
    .name = "spirv",
    .lowest_model = MODEL(2, 0),
    .highest_model = MODEL(6, 9),
    .arguments =
        {
            [CONVENTION_DIRECT3D] =
                "-spirv -fspv-target-env=vulkan1.3 -fspv-reflect " VULKAN_AS_DIRECT3D,
            [CONVENTION_VULKAN] = "-spirv -fspv-target-env=vulkan1.3",
        },
    .program_arguments = "-spirv -fspv-target-env=vulkan1.3 -fspv-reflect",
    .lacking = lacking,
    .runs_mixes = true,
    .find_fault = find_fault,
    .has_feature = vulkan_has_feature,
    .has_extension = vulkan_has_extension,
    .run = run,
};
