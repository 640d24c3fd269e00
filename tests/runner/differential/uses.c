// Follows a descriptor through the code, to learn what its type does not say.
#include "differential/differential.h"

// For each id, whether it is the descriptor at this address or was loaded from it.
static const bool *trace(const Module *module, const Descriptor *descriptor)
{
    bool *is_it = SCRATCH_NEW(bool, module->id_bound);
    FOR_EACH (const Descriptor, own, module->descriptors)
        is_it[own->variable] = own->set == descriptor->set && own->binding == descriptor->binding;
    FOR_EACH_INSTRUCTION (instruction, module) {
        SpvOp op = instruction_op(instruction);
        if (op == SpvOpLoad || op == SpvOpAccessChain || op == SpvOpCopyObject)
            is_it[instruction[2]] = is_it[instruction[3]];
        else if (op == SpvOpSampledImage)
            is_it[instruction[2]] = is_it[instruction[4]];
    }
    return is_it;
}

bool uses_compare_depth(const Module *module, const Descriptor *sampler)
{
    const bool *is_sampler = trace(module, sampler);
    FOR_EACH_INSTRUCTION (instruction, module) {
        SpvOp op = instruction_op(instruction);
        bool compares = op == SpvOpImageSampleDrefImplicitLod ||
                        op == SpvOpImageSampleDrefExplicitLod || op == SpvOpImageDrefGather;
        if (compares && is_sampler[instruction[3]])
            return true;
    }
    return false;
}

static bool is_numeric_type(const Module *module, uint32_t id)
{
    if (id >= module->id_bound || !module->definitions[id])
        return false;
    SpvOp op = instruction_op(module->definitions[id]);
    return op == SpvOpTypeInt || op == SpvOpTypeFloat || op == SpvOpTypeVector;
}

// Among instructions that use values, only those with a result begin with a type.
static uint32_t count_channels(const Module *module, uint32_t value)
{
    uint32_t channels = 4;
    FOR_EACH_INSTRUCTION (instruction, module)
        if (instruction_length(instruction) > 2 && instruction[2] == value &&
            is_numeric_type(module, instruction[1]))
            channels = module_format(module, instruction[1]).channels;
    return channels;
}

uint32_t uses_written_channels(const Module *module, const Descriptor *image)
{
    const bool *is_image = trace(module, image);
    uint32_t fewest = 4;
    FOR_EACH_INSTRUCTION (instruction, module) {
        if (instruction_op(instruction) != SpvOpImageWrite || !is_image[instruction[1]])
            continue;
        uint32_t channels = count_channels(module, instruction[3]);
        fewest = MIN(fewest, channels);
    }
    return fewest;
}
