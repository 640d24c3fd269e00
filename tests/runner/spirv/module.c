// Indexes the declarations of a module and lists its descriptors and varyings.
#include "spirv/module.h"

#include "harness/report.h"
#include "harness/scratch.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEADER_BOUND = 3,
    BYTES_PER_LOCATION = 16,
};

// Where the operands of OpTypeImage are.
enum {
    IMAGE_TEXEL_TYPE = 2,
    IMAGE_DIMENSION = 3,
    IMAGE_ARRAYED = 5,
    IMAGE_MULTISAMPLED = 6,
    IMAGE_SAMPLED = 7,
    IMAGE_FORMAT = 8,
};

SpvOp instruction_op(const uint32_t *instruction)
{
    return instruction[0] & SpvOpCodeMask;
}

uint32_t instruction_length(const uint32_t *instruction)
{
    return instruction[0] >> SpvWordCountShift;
}

uint32_t *module_decoration(const Module *module, uint32_t id, uint32_t member,
                            SpvDecoration decoration)
{
    FOR_EACH (uint32_t, instruction, module->annotations) {
        SpvOp op = instruction_op(instruction);
        if (instruction[1] != id || op == SpvOpName || op == SpvOpMemberName)
            continue;
        bool is_on_member = op == SpvOpMemberDecorate;
        uint32_t *found = &instruction[is_on_member ? 3 : 2];
        if ((is_on_member ? instruction[2] : NONE) == member && *found == decoration)
            return found + 1;
    }
    return NULL;
}

uint32_t module_decoration_value(const Module *module, uint32_t id, uint32_t member,
                                 SpvDecoration decoration, uint32_t otherwise)
{
    const uint32_t *operands = module_decoration(module, id, member, decoration);
    return operands ? *operands : otherwise;
}

void module_patch(const Module *module, uint32_t id, SpvDecoration decoration, uint32_t value)
{
    uint32_t *operands = module_decoration(module, id, NONE, decoration);
    if (operands)
        *operands = value;
}

const char *module_name(const Module *module, uint32_t id, uint32_t member)
{
    FOR_EACH (const uint32_t, instruction, module->annotations) {
        SpvOp op = instruction_op(instruction);
        if (op == SpvOpName && instruction[1] == id && member == NONE)
            return (const char *)&instruction[2];
        if (op == SpvOpMemberName && instruction[1] == id && instruction[2] == member)
            return (const char *)&instruction[3];
    }
    return "";
}

uint32_t module_array_length(const Module *module, uint32_t array_type)
{
    const uint32_t *array = module->definitions[array_type];
    if (instruction_op(array) == SpvOpTypeRuntimeArray)
        return 0;
    const uint32_t *constant = module->definitions[array[3]];
    return constant ? constant[3] : 1;
}

Format module_format(const Module *module, uint32_t type)
{
    const uint32_t *definition = module->definitions[type];
    switch (instruction_op(definition)) {
    case SpvOpTypeFloat:
        return (Format){NUMBER_FLOAT, definition[2] / 8, 1};
    case SpvOpTypeInt:
        return (Format){definition[3] ? NUMBER_SIGNED : NUMBER_UNSIGNED, definition[2] / 8, 1};
    case SpvOpTypeVector: {
        Format format = module_format(module, definition[2]);
        format.channels = definition[3];
        return format;
    }
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return module_format(module, definition[2]);
    default:
        return (Format){NUMBER_UNSIGNED, 4, 1};
    }
}

static bool is_array(const Module *module, uint32_t type)
{
    SpvOp op = instruction_op(module->definitions[type]);
    return op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray;
}

static void describe_image(Descriptor *descriptor, const uint32_t *image)
{
    bool is_storage = image[IMAGE_SAMPLED] == 2;
    descriptor->dimension = image[IMAGE_DIMENSION];
    descriptor->is_arrayed = image[IMAGE_ARRAYED];
    descriptor->is_multisampled = image[IMAGE_MULTISAMPLED];
    descriptor->texel_type = image[IMAGE_TEXEL_TYPE];
    descriptor->image_format = image[IMAGE_FORMAT];
    if (descriptor->dimension == SpvDimBuffer)
        descriptor->kind = is_storage ? DESCRIPTOR_STORAGE_TEXEL_BUFFER : DESCRIPTOR_TEXEL_BUFFER;
    else
        descriptor->kind = is_storage ? DESCRIPTOR_STORAGE_IMAGE : DESCRIPTOR_IMAGE;
}

static void classify(const Module *module, Descriptor *descriptor, SpvStorageClass storage)
{
    const uint32_t *type = module->definitions[descriptor->type];
    switch (instruction_op(type)) {
    case SpvOpTypeImage:
        describe_image(descriptor, type);
        break;
    case SpvOpTypeSampledImage:
        describe_image(descriptor, module->definitions[type[2]]);
        if (descriptor->kind == DESCRIPTOR_IMAGE)
            descriptor->kind = DESCRIPTOR_IMAGE_WITH_SAMPLER;
        break;
    case SpvOpTypeSampler:
        descriptor->kind = DESCRIPTOR_SAMPLER;
        break;
    case SpvOpTypeAccelerationStructureKHR:
        descriptor->kind = DESCRIPTOR_SCENE;
        break;
    default: {
        bool is_storage = storage == SpvStorageClassStorageBuffer ||
                          module_decoration(module, type[1], NONE, SpvDecorationBufferBlock);
        descriptor->kind = is_storage ? DESCRIPTOR_STORAGE_BUFFER : DESCRIPTOR_UNIFORM_BUFFER;
    }
    }
}

static void add_descriptor(Module *module, uint32_t variable, uint32_t type,
                           SpvStorageClass storage)
{
    Descriptor *descriptor = SCRATCH_NEW(Descriptor, 1);
    *descriptor = (Descriptor){
        .variable = variable,
        .type = type,
        .name = module_name(module, variable, NONE),
        .count = 1,
        .set = module_decoration_value(module, variable, NONE, SpvDecorationDescriptorSet, 0),
        .binding = module_decoration_value(module, variable, NONE, SpvDecorationBinding, 0),
    };
    for (; is_array(module, descriptor->type);
         descriptor->type = module->definitions[descriptor->type][2])
        descriptor->count *= module_array_length(module, descriptor->type);
    classify(module, descriptor, storage);
    g_ptr_array_add(module->descriptors, descriptor);
}

// Without -fspv-reflect only its name tells a counter.
static void pair_counters(const Module *module)
{
    const char *prefix = "counter.var.";
    FOR_EACH (Descriptor, counter, module->descriptors) {
        counter->is_counter = g_str_has_prefix(counter->name, prefix);
        FOR_EACH (const Descriptor, buffer, module->descriptors) {
            uint32_t named = module_decoration_value(module, buffer->variable, NONE,
                                                     SpvDecorationCounterBuffer, NONE);
            if (named == counter->variable ||
                (counter->is_counter && g_str_equal(counter->name + strlen(prefix), buffer->name)))
                counter->counted = buffer;
        }
        counter->is_counter |= counter->counted != NULL;
    }
}

static uint32_t count_locations(const Module *module, uint32_t type)
{
    const uint32_t *definition = module->definitions[type];
    switch (instruction_op(definition)) {
    case SpvOpTypeArray:
        return module_array_length(module, type) * count_locations(module, definition[2]);
    case SpvOpTypeMatrix:
        return definition[3] * count_locations(module, definition[2]);
    case SpvOpTypeStruct: {
        uint32_t count = 0;
        for (uint32_t i = 2; i < instruction_length(definition); i++)
            count += count_locations(module, definition[i]);
        return count;
    }
    default:
        return format_size(module_format(module, type)) > BYTES_PER_LOCATION ? 2 : 1;
    }
}

static bool is_per_vertex(const Module *module, uint32_t variable, bool is_input)
{
    if (module_decoration(module, variable, NONE, SpvDecorationPatch))
        return false;
    switch (module->shader->stage) {
    case SHADER_HULL:
    case SHADER_MESH:
        return true;
    case SHADER_DOMAIN:
    case SHADER_GEOMETRY:
        return is_input;
    default:
        return module_decoration(module, variable, NONE, SpvDecorationPerVertexKHR);
    }
}

void varying_set_semantic(Varying *varying, const char *text)
{
    size_t length = strlen(text);
    while (length && g_ascii_isdigit(text[length - 1]))
        length--;
    varying->semantic = scratch_keep(g_ascii_strup(text, (gssize)length), g_free);
    varying->semantic_index = strtoul(text + length, NULL, 10);
}

static void add_varying(Module *module, uint32_t variable, uint32_t type, bool is_input)
{
    const uint32_t *location = module_decoration(module, variable, NONE, SpvDecorationLocation);
    if (!location)
        return;
    if (is_per_vertex(module, variable, is_input) && is_array(module, type))
        type = module->definitions[type][2];
    Varying *varying = SCRATCH_NEW(Varying, 1);
    *varying = (Varying){
        .variable = variable,
        .type = type,
        .location = *location,
        .location_count = count_locations(module, type),
    };
    const uint32_t *semantic = module_decoration(module, variable, NONE, SpvDecorationUserSemantic);
    if (semantic)
        varying_set_semantic(varying, (const char *)semantic);
    g_ptr_array_add(is_input ? module->inputs : module->outputs, varying);
}

static void add_variable(Module *module, const uint32_t *instruction)
{
    uint32_t variable = instruction[2];
    uint32_t type = module->definitions[instruction[1]][3];
    SpvStorageClass storage = instruction[3];
    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput)
        add_varying(module, variable, type, storage == SpvStorageClassInput);
    else if (storage == SpvStorageClassPushConstant)
        module->push_constant_type = type;
    else if (module_decoration(module, variable, NONE, SpvDecorationBinding))
        add_descriptor(module, variable, type, storage);
}

static void add_declaration(Module *module, uint32_t *instruction)
{
    SpvOp op = instruction_op(instruction);
    switch (op) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
        g_ptr_array_add(module->annotations, instruction);
        break;
    case SpvOpVariable:
        module->definitions[instruction[2]] = instruction;
        add_variable(module, instruction);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        module->definitions[instruction[2]] = instruction;
        break;
    default:
        if ((op >= SpvOpTypeVoid && op <= SpvOpTypeFunction) || op == SpvOpTypeRayQueryKHR ||
            op == SpvOpTypeAccelerationStructureKHR)
            module->definitions[instruction[1]] = instruction;
    }
}

Module *module_read(const Shader *shader, GBytes *code)
{
    gsize size;
    const uint32_t *words = g_bytes_get_data(code, &size);
    if (size < MODULE_HEADER_WORDS * sizeof(uint32_t) || words[0] != SpvMagicNumber)
        report_abort("the code is not SPIR-V");

    Module *module = SCRATCH_NEW(Module, 1);
    module->shader = shader;
    module->words = scratch_copy(words, size);
    module->word_count = size / sizeof(uint32_t);
    module->id_bound = words[HEADER_BOUND];
    module->definitions = SCRATCH_NEW(uint32_t *, module->id_bound);
    module->annotations = scratch_list();
    module->descriptors = scratch_list();
    module->inputs = scratch_list();
    module->outputs = scratch_list();

    FOR_EACH_INSTRUCTION (instruction, module) {
        if (instruction_op(instruction) == SpvOpFunction)
            break;
        add_declaration(module, instruction);
    }
    pair_counters(module);
    return module;
}
