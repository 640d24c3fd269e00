// Counts the instructions of finished code for the container's STAT part.
#include "back/dxbc/shader.h"

// STAT_COUNT where a class has no counter.
static Statistic counter_of(const DxbcInst *inst, DxbcClass opcode_class)
{
    static const uint8_t counters[DXBC_CLASS_COUNT] = {
        [DXBC_CLASS_OTHER] = STAT_COUNT,
        [DXBC_CLASS_FLOAT] = STAT_FLOAT_INSTRUCTIONS,
        [DXBC_CLASS_INT] = STAT_INT_INSTRUCTIONS,
        [DXBC_CLASS_UINT] = STAT_UINT_INSTRUCTIONS,
        [DXBC_CLASS_CONVERSION] = STAT_CONVERSIONS,
        [DXBC_CLASS_MOV] = STAT_MOVES,
        [DXBC_CLASS_MOVC] = STAT_CONDITIONAL_MOVES,
        [DXBC_CLASS_STATIC_FLOW] = STAT_STATIC_FLOW_CONTROL,
        [DXBC_CLASS_DYNAMIC_FLOW] = STAT_DYNAMIC_FLOW_CONTROL,
        [DXBC_CLASS_SAMPLE] = STAT_TEXTURE_SAMPLES,
        [DXBC_CLASS_SAMPLE_BIAS] = STAT_TEXTURE_BIASES,
        [DXBC_CLASS_SAMPLE_COMPARE] = STAT_TEXTURE_COMPARISONS,
        [DXBC_CLASS_SAMPLE_GRADIENT] = STAT_TEXTURE_GRADIENTS,
        [DXBC_CLASS_LOAD] = STAT_TEXTURE_LOADS,
        [DXBC_CLASS_STORE] = STAT_TEXTURE_STORES,
        [DXBC_CLASS_ATOMIC] = STAT_ATOMICS,
        [DXBC_CLASS_BARRIER] = STAT_BARRIERS,
        [DXBC_CLASS_EMIT] = STAT_EMITS,
        [DXBC_CLASS_CUT] = STAT_CUTS,
    };
    if (inst->opcode == DXBC_LOD)
        return STAT_LEVEL_QUERIES;
    if (dxbc_opcode_info(inst->opcode)->traits & DXBC_TRAIT_GATHERS)
        return STAT_GATHERS;
    if (inst->opcode == DXBC_MOV && (inst->operands[0].file == DXBC_FILE_INDEXABLE ||
                                     inst->operands[1].file == DXBC_FILE_INDEXABLE))
        return STAT_ARRAY_INSTRUCTIONS;
    return (Statistic)counters[opcode_class];
}

static void count_declaration(const DxbcInst *inst, uint32_t *statistics)
{
    uint32_t setting = dxbc_control_value(inst);
    switch (inst->opcode) {
    case DXBC_DCL_TEMPS:
        statistics[STAT_TEMPORARIES] = max_u32(statistics[STAT_TEMPORARIES], dxbc_word(inst, 0));
        break;
    case DXBC_DCL_INDEXABLE_TEMP:
        statistics[STAT_TEMPORARY_ARRAYS] += dxbc_word(inst, 1);
        break;
    case DXBC_CUSTOM_DATA:
        statistics[STAT_DEFINITIONS] += dxbc_word_count(inst) / 4;
        break;
    case DXBC_DCL_INPUT_PRIMITIVE:
        statistics[STAT_INPUT_PRIMITIVE] = setting;
        break;
    case DXBC_DCL_OUTPUT_TOPOLOGY:
        statistics[STAT_GS_OUTPUT_TOPOLOGY] = setting;
        break;
    case DXBC_DCL_MAXOUT:
        statistics[STAT_GS_MAX_VERTICES] = dxbc_word(inst, 0);
        break;
    case DXBC_DCL_GS_INSTANCES:
        statistics[STAT_GS_INSTANCES] = dxbc_word(inst, 0);
        break;
    case DXBC_DCL_INPUT_CONTROL_POINT_COUNT:
        statistics[STAT_CONTROL_POINTS] = setting;
        break;
    case DXBC_DCL_OUTPUT_CONTROL_POINT_COUNT:
        statistics[STAT_INPUT_PRIMITIVE] = DXBC_PRIMITIVE_PATCH + statistics[STAT_CONTROL_POINTS];
        statistics[STAT_CONTROL_POINTS] = setting;
        break;
    case DXBC_DCL_TESSELLATOR_OUTPUT_PRIMITIVE:
        statistics[STAT_HS_OUTPUT_PRIMITIVE] = setting;
        break;
    case DXBC_DCL_TESSELLATOR_PARTITIONING:
        statistics[STAT_HS_PARTITIONING] = setting;
        break;
    case DXBC_DCL_TESSELLATOR_DOMAIN:
        statistics[STAT_TESSELLATOR_DOMAIN] = setting;
        break;
    case DXBC_DCL_INPUT_PS:
    case DXBC_DCL_INPUT_PS_SGV:
    case DXBC_DCL_INPUT_PS_SIV:
        statistics[STAT_IS_SAMPLE_FREQUENCY] |=
            setting >= DXBC_INTERPOLATE_SAMPLE || dxbc_word(inst, 0) == DXBC_NAME_SAMPLE_INDEX;
        break;
    default:
        break;
    }
}

void dxbc_count(Bytes code, uint32_t *statistics)
{
    DxbcReader reader;
    dxbc_read_begin(&reader, code);
    for (DxbcInst inst; dxbc_read(&reader, &inst);) {
        DxbcClass opcode_class = dxbc_opcode_info(inst.opcode)->opcode_class;
        if (opcode_class >= DXBC_CLASS_DECLARATION) {
            statistics[STAT_DECLARATIONS] += opcode_class == DXBC_CLASS_INTERFACE;
            count_declaration(&inst, statistics);
            continue;
        }
        statistics[STAT_INSTRUCTIONS]++;
        Statistic counter = counter_of(&inst, opcode_class);
        if (counter != STAT_COUNT)
            statistics[counter]++;
    }
}
