// Stages need no linking here: a location is a register, and Direct3D 11 too links by register.
#include "dxbc/translate.h"

#include "harness/process.h"
#include "harness/report.h"
#include "harness/scratch.h"
#include "refract_bytecode.h"
#include "vulkan/runner.h"

#include <stdlib.h>
#include <string.h>

// The specialisation constant through which the translated code learns the target's sample count.
enum {
    SAMPLE_COUNT_CONSTANT = 0
};

enum {
    VERSION_5_1 = 0x51,
    PROGRAM_TYPE_SHIFT = 16,
};

bool translate_is_available(void)
{
    const char *program = g_getenv("VKD3D_COMPILER");
    return program && *program;
}

// Returns NULL, with the translator's messages, if it fails.
static GBytes *call_translator(GBytes *container, const char *output_type, const char **messages)
{
    if (!translate_is_available())
        report_abort("set VKD3D_COMPILER to vkd3d-compiler 1.17 or later");
    const char *input = process_temporary_path("shader.dxbc");
    const char *output = process_temporary_path("translated");
    process_write_file(input, container);
    const char *command[] = {
        g_getenv("VKD3D_COMPILER"), "-x", "dxbc-tpf", "-b", output_type, "-o", output, input, NULL,
    };
    return process_run(command, messages) ? NULL : process_read_file(output);
}

const char *translate_find_fault(GBytes *container)
{
    const char *messages;
    return call_translator(container, "d3d-asm", &messages) ? NULL : messages;
}

static GBytes *translate(GBytes *container)
{
    static GHashTable *translations;
    if (!translations)
        translations = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    GBytes *code = g_hash_table_lookup(translations, container);
    if (code)
        return code;

    report_activity("translating to SPIR-V");
    const char *fault;
    code = call_translator(container, "spirv-binary", &fault);
    if (code)
        fault = spirv_target.find_fault(code);
    if (fault) {
        report_fail("vkd3d made no valid SPIR-V: %s", fault);
        return NULL;
    }
    g_hash_table_insert(translations, g_bytes_ref(container), g_bytes_ref(code));
    return code;
}

static const refract_d3d_shader *describe(GBytes *container)
{
    refract_bytecode *bytecode;
    const refract_d3d_shader *description;
    refract_status status = refract_bytecode_open(g_bytes_get_data(container, NULL),
                                                  g_bytes_get_size(container), &bytecode);
    scratch_keep(bytecode, (GDestroyNotify)refract_bytecode_close);
    if (status != REFRACT_OK || refract_bytecode_describe(bytecode, &description) != REFRACT_OK)
        report_abort("cannot read the container: %s", refract_bytecode_error(bytecode));
    return description;
}

ShaderStage translate_stage(GBytes *container)
{
    static const ShaderStage stages[] = {
        SHADER_PIXEL, SHADER_VERTEX, SHADER_GEOMETRY, SHADER_HULL, SHADER_DOMAIN, SHADER_COMPUTE,
    };
    return stages[(describe(container)->version >> PROGRAM_TYPE_SHIFT) % G_N_ELEMENTS(stages)];
}

// The translator's names are "t3", "u1_counter", "cb0_0" and so on. The number is the register,
// or from model 5.1 the id of a range of registers.
static void recover_register(Descriptor *descriptor, const refract_d3d_shader *description)
{
    static const char class_of_input_type[] = "bttsututuuuu"; // By D3D_SHADER_INPUT_TYPE.
    const char *name = descriptor->name + (descriptor->name[0] == 'c');
    if (!name[0] || !strchr(class_of_input_type, name[0]))
        report_abort("the translated code has an unknown resource '%s'", descriptor->name);
    uint32_t id = strtoul(name + 1, NULL, 10);
    descriptor->register_class = name[0];
    descriptor->number = id;
    descriptor->is_counter = g_str_has_suffix(name, "_counter");
    if ((uint8_t)description->version < VERSION_5_1)
        return;
    for (uint32_t i = 0; i < description->binding_count; i++) {
        const refract_d3d_binding *binding = description->bindings[i];
        if (binding->kind < strlen(class_of_input_type) &&
            class_of_input_type[binding->kind] == name[0] && binding->range_id == id) {
            descriptor->number = binding->first_register;
            descriptor->space = binding->space;
        }
    }
}

static void recover_semantic(Varying *varying, const refract_d3d_signature *signature)
{
    for (uint32_t i = 0; i < signature->count && !varying->semantic; i++) {
        if (signature->parameters[i]->register_index == varying->location) {
            varying->semantic = signature->parameters[i]->semantic;
            varying->semantic_index = signature->parameters[i]->semantic_index;
        }
    }
}

Module *translate_shader(const Shader *shader)
{
    GBytes *code = translate(shader->code);
    if (!code)
        return NULL;
    Shader *translated = scratch_copy(shader, sizeof(*shader));
    translated->entry_point = "main";
    Module *module = module_read(translated, code);
    const refract_d3d_shader *description = describe(shader->code);
    FOR_EACH (Descriptor, descriptor, module->descriptors)
        recover_register(descriptor, description);
    FOR_EACH (Varying, input, module->inputs)
        recover_semantic(input, description->inputs);
    return module;
}

static GPtrArray *sample_count_constants(const Draw *draw)
{
    const Resource *target = draw->colour_targets[0] ? draw->colour_targets[0] : draw->depth_target;
    SpecializationConstant count = {SAMPLE_COUNT_CONSTANT, sizeof(uint32_t),
                                    target ? target->samples : 1};
    GPtrArray *constants = scratch_list();
    g_ptr_array_add(constants, scratch_copy(&count, sizeof(count)));
    return constants;
}

bool translate_and_run(const Work *work)
{
    GPtrArray *modules = scratch_list();
    FOR_EACH (Shader, shader, work->shaders) {
        if (shader->stage == SHADER_PIXEL)
            shader->constants = sample_count_constants(&work->draw);
        Module *module = translate_shader(shader);
        if (!module)
            return false;
        g_ptr_array_add(modules, module);
    }
    return vulkan_run(work, modules);
}
