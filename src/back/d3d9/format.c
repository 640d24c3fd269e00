// The tables of opcodes and profiles.
#include "back/d3d9/format.h"

#include <string.h>

enum {
    LANES = D3D9_TRAIT_LANES,
    SCALAR = D3D9_TRAIT_SCALAR,
    THREE = D3D9_TRAIT_THREE,
    TEXTURE = D3D9_TRAIT_TEXTURE,
    FLOW = D3D9_TRAIT_FLOW,
    COMPARES = D3D9_TRAIT_COMPARES,
    DECLARES = D3D9_TRAIT_DECLARES,

    VERTEX_TOKEN = 0xfffe,
    PIXEL_TOKEN = 0xffff,
};

static const D3d9OpcodeInfo opcodes[D3D9_OPCODE_LIMIT] = {
#define OPCODE(id, number, name, writes, reads, vertex_slots, pixel_slots, vertex_since,           \
               pixel_since, traits)                                                                \
    [number] = {name,  writes, reads, {vertex_slots, pixel_slots}, {vertex_since, pixel_since},    \
                traits},
#include "back/d3d9/opcodes.def"
#undef OPCODE
};

typedef enum ProfileIndex {
    VS_1_1,
    VS_2_0,
    VS_2_A,
    VS_3_0,
    PS_1_1,
    PS_1_2,
    PS_1_3,
    PS_1_4,
    PS_2_0,
    PS_2_X,
    PS_2_A,
    PS_2_B,
    PS_LEVEL_9_3,
    PS_3_0,
} ProfileIndex;

// Of those with one version token, the most generous comes first.
// clang-format off
static const D3d9Profile profiles[] = {
    //                name      pixel  model  slots  tex temps consts in samplers order swizzles gradients
    [VS_1_1] =       {"vs_1_1", false, 0x11,  128,   0,  12,   256,   16, 0,      0,    true,    false},
    [VS_2_0] =       {"vs_2_0", false, 0x20,  256,   0,  12,   256,   16, 0,      0,    true,    false},
    [VS_2_A] =       {"vs_2_x", false, 0x21,  256,   0,  13,   256,   16, 0,      0,    true,    false},
    [VS_3_0] =       {"vs_3_0", false, 0x30,  32768, 0,  32,   256,   16, 4,      0,    true,    false},
    [PS_1_1] =       {"ps_1_1", true,  0x11,  8,     4,  2,    8,     2,  4,      0,    false,   false},
    [PS_1_2] =       {"ps_1_2", true,  0x12,  8,     4,  2,    8,     2,  4,      0,    false,   false},
    [PS_1_3] =       {"ps_1_3", true,  0x13,  8,     4,  2,    8,     2,  4,      0,    false,   false},
    [PS_1_4] =       {"ps_1_4", true,  0x14,  8,     6,  6,    8,     2,  6,      0,    false,   false},
    [PS_2_0] =       {"ps_2_0", true,  0x20,  64,    32, 12,   32,    2,  16,     3,    false,   false},
    [PS_2_X] =       {"ps_2_x", true,  0x21,  512,   0,  32,   32,    2,  16,     0,    true,    true},
    [PS_2_A] =       {"ps_2_x", true,  0x21,  512,   0,  22,   32,    2,  16,     0,    true,    true},
    [PS_2_B] =       {"ps_2_x", true,  0x21,  512,   0,  32,   32,    2,  16,     3,    false,   false},
    [PS_LEVEL_9_3] = {"ps_2_x", true,  0x21,  512,   0,  32,   32,    2,  16,     3,    true,    true},
    [PS_3_0] =       {"ps_3_0", true,  0x30,  32768, 0,  32,   224,   10, 16,     0,    true,    true},
};
// clang-format on

const uint8_t d3d9_basic_swizzles[D3D9_BASIC_SWIZZLE_COUNT] = {
    D3D9_SWIZZLE_IDENTITY,
    0x00,
    0x55,
    0xaa,
    0xff,
    0xc9, // yzxw
    0xd2, // zxyw
    0x1b, // wzyx
};

const D3d9OpcodeInfo *d3d9_opcode_info(uint32_t opcode)
{
    return opcode < D3D9_OPCODE_LIMIT && opcodes[opcode].name[0] ? &opcodes[opcode] : NULL;
}

const char *d3d9_usage_name(uint32_t usage)
{
    static const char names[D3D9_USAGE_COUNT][13] = {
        "position", "blendweight", "blendindices", "normal", "psize", "texcoord", "tangent",
        "binormal", "tessfactor",  "positiont",    "color",  "fog",   "depth",    "sample"};
    return usage < D3D9_USAGE_COUNT ? names[usage] : "unknown";
}

const D3d9Profile *d3d9_profile_for(const Profile *profile)
{
    bool is_pixel = profile->stage == STAGE_PIXEL;
    switch (profile->variant) {
    case PROFILE_2_A:
        return &profiles[is_pixel ? PS_2_A : VS_2_A];
    case PROFILE_2_B:
        return &profiles[PS_2_B];
    case PROFILE_LEVEL_9_1:
        return &profiles[is_pixel ? PS_2_0 : VS_2_0];
    case PROFILE_LEVEL_9_3:
        return &profiles[is_pixel ? PS_LEVEL_9_3 : VS_2_A];
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (profiles[i].is_pixel == is_pixel &&
            profiles[i].model == max_u32(profile->model, MODEL(1, 1)))
            return &profiles[i];
    }
    return NULL;
}

uint32_t d3d9_version_token(const D3d9Profile *profile)
{
    return (uint32_t)(profile->is_pixel ? PIXEL_TOKEN : VERTEX_TOKEN) << 16 |
           (profile->model / MODEL(1, 0)) << 8 | profile->model % MODEL(1, 0);
}

const D3d9Profile *d3d9_profile_of_version(uint32_t version)
{
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (d3d9_version_token(&profiles[i]) == version)
            return &profiles[i];
    }
    return NULL;
}

bool d3d9_has_mask(const D3d9Profile *profile, uint32_t mask)
{
    return !profile->is_pixel || profile->model >= MODEL(1, 4) || mask == D3D9_MASK_ALL ||
           mask == D3D9_MASK_COLOR || mask == D3D9_MASK_ALPHA;
}

bool d3d9_has_swizzle(const D3d9Profile *profile, uint32_t swizzle, uint32_t mask)
{
    if (profile->has_any_swizzle || swizzle == D3D9_SWIZZLE_IDENTITY)
        return true;
    if (profile->model < MODEL(1, 4))
        return swizzle == 3 * D3D9_SWIZZLE_REPLICATE ||
               (swizzle == 2 * D3D9_SWIZZLE_REPLICATE && mask == D3D9_MASK_ALPHA);
    if (profile->model < MODEL(2, 0))
        return swizzle % D3D9_SWIZZLE_REPLICATE == 0;
    return memchr(d3d9_basic_swizzles, (int)swizzle, D3D9_BASIC_SWIZZLE_COUNT) != NULL;
}

bool d3d9_has_opcode(const D3d9Profile *profile, D3d9Opcode opcode)
{
    if (opcode == D3D9_DSX || opcode == D3D9_DSY || opcode == D3D9_TEXLDD)
        return profile->has_gradients;
    const D3d9OpcodeInfo *info = &opcodes[opcode];
    bool is_of_model_1 = opcode == D3D9_CND || opcode == D3D9_BEM ||
                         (info->traits & TEXTURE && opcode != D3D9_TEXLD &&
                          opcode != D3D9_TEXKILL && opcode != D3D9_TEXLDL);
    uint32_t since = info->since[profile->is_pixel];
    return since != 0 && profile->model >= since &&
           (!is_of_model_1 || profile->model < MODEL(2, 0));
}

uint32_t d3d9_slot_count(const D3d9Profile *profile, const D3d9Inst *inst)
{
    enum {
        MACRO_FRC = 3,
        MACRO_EXP = 10
    };
    const D3d9OpcodeInfo *info = d3d9_opcode_info(inst->opcode);
    if (!info || inst->is_coissued)
        return 0;
    if (profile->model < MODEL(2, 0) && inst->opcode == D3D9_FRC)
        return MACRO_FRC;
    if (profile->model < MODEL(2, 0) && (inst->opcode == D3D9_EXP || inst->opcode == D3D9_LOG))
        return MACRO_EXP;
    return info->slots[profile->is_pixel];
}
