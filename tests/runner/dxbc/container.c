// The signatures and resource declarations of a DXBC container.
#include "dxbc/container.h"

#include "harness/report.h"
#include "harness/scratch.h"

#include <string.h>

enum {
    HEADER_PART_COUNT = 7, // In words.
    PART_HEADER_WORDS = 2,
    CODE_HEADER_WORDS = 2,
    SIGNATURE_HEADER_WORDS = 2,
    ELEMENT_WORDS = 6,
    COMPONENT_UNSIGNED = 1,
    COMPONENT_SIGNED = 2,
    VERSION_5_1 = 0x51,
};

enum {
    OPCODE_CUSTOM_DATA = 53,
    OPCODE_DCL_RESOURCE = 88,
    OPCODE_DCL_CONSTANT_BUFFER = 89,
    OPCODE_DCL_SAMPLER = 90,
    OPCODE_DCL_UAV_TYPED = 156,
    OPCODE_DCL_UAV_RAW = 157,
    OPCODE_DCL_UAV_STRUCTURED = 158,
    OPCODE_DCL_RESOURCE_RAW = 161,
    OPCODE_DCL_RESOURCE_STRUCTURED = 162,
    OPCODE_MASK = 0x7ff,
    LENGTH_SHIFT = 24,
    LENGTH_MASK = 0x7f,
};

// Returns the contents of a part, or NULL. The translator has checked the container already.
static const uint32_t *find_part(GBytes *container, const char *tag)
{
    const uint32_t *words = g_bytes_get_data(container, NULL);
    for (uint32_t i = 1; i <= words[HEADER_PART_COUNT]; i++) {
        const uint32_t *part = words + words[HEADER_PART_COUNT + i] / sizeof(uint32_t);
        if (!memcmp(part, tag, sizeof(uint32_t)))
            return part + PART_HEADER_WORDS;
    }
    return NULL;
}

// The later forms of a signature put a stream before each element, and a precision after it.
static void read_signature(GPtrArray *elements, const uint32_t *part, uint32_t extra_words)
{
    for (uint32_t i = 0; part && i < part[0]; i++) {
        const uint32_t *words = part + SIGNATURE_HEADER_WORDS + i * (ELEMENT_WORDS + extra_words);
        words += extra_words > 0;
        SignatureElement element = {
            .semantic = (const char *)part + words[0],
            .semantic_index = words[1],
            .system_value = words[2],
            .kind = words[3] == COMPONENT_UNSIGNED ? NUMBER_UNSIGNED
                    : words[3] == COMPONENT_SIGNED ? NUMBER_SIGNED
                                                   : NUMBER_FLOAT,
            .register_number = words[4],
            .mask = words[5] & 0xf,
        };
        g_ptr_array_add(elements, scratch_copy(&element, sizeof(element)));
    }
}

GPtrArray *container_inputs(GBytes *container)
{
    GPtrArray *elements = scratch_list();
    read_signature(elements, find_part(container, "ISGN"), 0);
    read_signature(elements, find_part(container, "ISG1"), 2);
    return elements;
}

GPtrArray *container_outputs(GBytes *container)
{
    GPtrArray *elements = scratch_list();
    read_signature(elements, find_part(container, "OSGN"), 0);
    read_signature(elements, find_part(container, "OSG5"), 1);
    read_signature(elements, find_part(container, "OSG1"), 2);
    return elements;
}

// Returns 0 for an instruction that declares no range.
static char declared_class(uint32_t opcode)
{
    switch (opcode) {
    case OPCODE_DCL_CONSTANT_BUFFER:
        return 'b';
    case OPCODE_DCL_SAMPLER:
        return 's';
    case OPCODE_DCL_RESOURCE:
    case OPCODE_DCL_RESOURCE_RAW:
    case OPCODE_DCL_RESOURCE_STRUCTURED:
        return 't';
    case OPCODE_DCL_UAV_TYPED:
    case OPCODE_DCL_UAV_RAW:
    case OPCODE_DCL_UAV_STRUCTURED:
        return 'u';
    default:
        return 0;
    }
}

GPtrArray *container_ranges(GBytes *container)
{
    const uint32_t *code = find_part(container, "SHEX");
    if (!code)
        code = find_part(container, "SHDR");
    if (!code)
        report_abort("the container has no code");
    bool has_spaces = (code[0] & 0xff) >= VERSION_5_1;

    GPtrArray *ranges = scratch_list();
    for (const uint32_t *words = code + CODE_HEADER_WORDS; words < code + code[1];) {
        uint32_t opcode = words[0] & OPCODE_MASK;
        uint32_t length =
            opcode == OPCODE_CUSTOM_DATA ? words[1] : words[0] >> LENGTH_SHIFT & LENGTH_MASK;
        if (declared_class(opcode)) {
            RegisterRange range = {
                .register_class = declared_class(opcode),
                .id = words[2],
                .first = has_spaces ? words[3] : words[2],
                .space = has_spaces ? words[length - 1] : 0,
            };
            g_ptr_array_add(ranges, scratch_copy(&range, sizeof(range)));
        }
        words += MAX(length, 1);
    }
    return ranges;
}
