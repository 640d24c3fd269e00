// Stages need no linking here: a location is a register, and Direct3D 11 too links by register.
#include "dxbc/translate.h"

#include "dxbc/container.h"
#include "harness/process.h"
#include "harness/report.h"
#include "harness/scratch.h"
#include "vulkan/runner.h"

#include <stdlib.h>
#include <string.h>

// The specialisation constant through which the translated code learns the target's sample count.
enum {
    SAMPLE_COUNT_CONSTANT = 0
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

// The translator's names are "t3", "u1_counter", "cb0_0" and so on, with the id of the range.
static void recover_registers(const Module *module, const GPtrArray *ranges)
{
    FOR_EACH (Descriptor, descriptor, module->descriptors) {
        const char *name = descriptor->name + (descriptor->name[0] == 'c');
        uint32_t id = name[0] ? strtoul(name + 1, NULL, 10) : NONE;
        descriptor->is_counter = g_str_has_suffix(name, "_counter");
        FOR_EACH (const RegisterRange, range, ranges) {
            if (range->register_class != name[0] || range->id != id)
                continue;
            descriptor->register_class = range->register_class;
            descriptor->number = range->first;
            descriptor->space = range->space;
        }
        if (!descriptor->register_class)
            report_abort("the translated code has an unknown resource '%s'", descriptor->name);
    }
}

static void recover_semantics(const GPtrArray *varyings, const GPtrArray *elements)
{
    FOR_EACH (Varying, varying, varyings) {
        FOR_EACH (const SignatureElement, element, elements) {
            if (element->register_number == varying->location && !varying->semantic) {
                varying->semantic = element->semantic;
                varying->semantic_index = element->semantic_index;
            }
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
    recover_registers(module, container_ranges(shader->code));
    if (shader->stage == SHADER_VERTEX)
        recover_semantics(module->inputs, container_inputs(shader->code));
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
