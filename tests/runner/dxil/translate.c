// Only what vkd3d is known to lack is a reason to skip. Any other refusal may be the fault of the
// code, and fails the test.
#include "dxil/translate.h"

#include "dxil/container.h"
#include "harness/process.h"
#include "harness/scratch.h"
#include "targets/target.h"

#include <string.h>

static const char *other_translator(void)
{
    const char *program = g_getenv("DXIL_TRANSLATOR");
    return program && *program ? program : NULL;
}

static const char *translator(void)
{
    return other_translator() ? other_translator() : process_neighbour_path("dxil-to-spirv");
}

const char *dxil_find_obstacle(GBytes *code)
{
    if (other_translator())
        return NULL;
    if (!g_file_test(translator(), G_FILE_TEST_EXISTS))
        return "running DXIL, since tools/install.sh found no vkd3d that reads it";
    ShaderStage stage = dxil_stage(code);
    if (dxil_is_library(code))
        return "vkd3d cannot translate libraries";
    if (stage == SHADER_MESH || stage == SHADER_AMPLIFICATION)
        return "vkd3d cannot translate mesh and amplification shaders";
    if (dxil_features(code) & DXIL_FEATURE_16_BIT_TYPES)
        return "vkd3d cannot translate 16-bit types";
    return NULL;
}

GBytes *dxil_translate(GBytes *code, const char *export, const char **messages)
{
    const char *input = process_temporary_path("dxil");
    const char *output = process_temporary_path("translated");
    process_write_file(input, code);
    const char *command[] = {translator(), input, output, export, NULL};
    return process_run(command, messages) ? NULL : process_read_file(output);
}

const char *dxil_find_lack(GBytes *code, const char *messages)
{
    static const struct {
        const char *words, *name;
    } lacks[] = {
        {"Unhandled global flags 0x1000.", "what needs tiled resources"},
        {"Unhandled global flags 0x800000.", "16-bit types"},
        {"32-bit int type for Base operand: BitReverse", "reversebits of 64 bits"},
        {"Resource kind 16 is unhandled", "ray queries"},
        {"dx.op.gsInstanceID.", "SV_GSInstanceID"},
        {"dx.op.waveMatch.", "WaveMatch"},
        {"dx.op.dot4AddPacked.", "packed dot products"},
        {"dx.op.tertiary.i32 is unhandled", "msad4"},
        {"dx.op.binaryWithCarryOrBorrow.", "AddUint64"},
        {"Non-constant quad read lane", "QuadReadLaneAt of a variable lane"},
        {"64-bit source for instruction", "bit scans of 64 bits"},
        {"64-bit atomic ops", "atomics of 64 bits"},
        {"Raw TGSM byte count 8", "group-shared scalars of 64 bits"},
        {"dx.op.createHandleFrom", "the handles of model 6.6"},
    };
    if (other_translator())
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(lacks); i++)
        if (strstr(messages, lacks[i].words))
            return lacks[i].name;
    // Earlier models move such values as pairs of words. vkd3d takes the whole for one word.
    bool mistakes_width = strstr(messages, "same total bit width as Result Type: Bitcast") ||
                          strstr(messages, "Unhandled data type \"u32\"");
    if (mistakes_width && dxil_model(code) >= MODEL(6, 3) &&
        dxil_features(code) & (DXIL_FEATURE_DOUBLES | DXIL_FEATURE_INT64))
        return "64-bit values in buffers from model 6.3";
    return NULL;
}
