/* What the shaders of a modern engine have in common: constants that are shared with C++, bindless
   resources, packing, and a library of functions of which each shader calls a few. */
#ifndef ENGINE_HLSLI
#define ENGINE_HLSLI

#ifdef __cplusplus
#include <cstdint>
#define CONSTANT_BUFFER(name, Type, slot) static const int name##_slot = slot
#else
#define JOIN(a, b) a##b
#define CONSTANT_BUFFER(name, Type, slot) ConstantBuffer<Type> name : register(JOIN(b, slot))
#endif

#if defined(__spirv__) && !defined(NO_PUSH_CONSTANTS)
#define PUSH_CONSTANTS(name, Type) [[vk::push_constant]] Type name
#define AT_BINDING(number, set) [[vk::binding(number, set)]]
#define AT_LOCATION(number) [[vk::location(number)]]
#else
#define PUSH_CONSTANTS(name, Type) ConstantBuffer<Type> name : register(b9)
#define AT_BINDING(number, set)
#define AT_LOCATION(number)
#endif

#ifndef TILE_SIZE
#define TILE_SIZE 8
#endif
#define real min16float
#define real3 min16float3
#define SQUARE(x) ((x) * (x))
#define ROOT_SIGNATURE                                                                           \
    "RootFlags(0), CBV(b0), RootConstants(b9, num32BitConstants = 4), "                          \
    "DescriptorTable(SRV(t0, numDescriptors = 8), UAV(u0, numDescriptors = 4)), "                \
    "DescriptorTable(SRV(t0, space = 1, numDescriptors = unbounded)), "                          \
    "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR, addressU = TEXTURE_ADDRESS_CLAMP)"

static const float PI = 3.14159265f;
static const uint TILE_PIXELS = TILE_SIZE * TILE_SIZE;
static const float2 taps[4] = {float2(-0.5, -1.5), float2(1.5, -0.5), float2(0.5, 1.5), {-1.5, 0.5}};
static const float3x3 to_wide_gamut = {0.627, 0.329, 0.043, 0.069, 0.919, 0.011, 0.016, 0.088, 0.895};

enum MaterialFlag
{
    MATERIAL_IS_CUT_OUT = 1 << 0,
    MATERIAL_HAS_NORMALS = 1 << 1,
    MATERIAL_GLOWS = 1u << 2u,
};

inline float2 unpack_halves(in uint word)
{
    return float2(f16tof32(word & 0xFFFF), f16tof32(word >> 16u));
}

inline uint pack_colour(in float4 colour)
{
    uint4 bytes = (uint4)(saturate(colour) * 255.0 + 0.5);
    uint word = 0;
    word |= bytes.r | bytes.g << 8;
    word |= bytes.b << 16 | bytes.a << 24;
    return word;
}

template <typename T> T remap(T value, T low, T high)
{
    return saturate((value - low) / max(high - low, (T)1e-5));
}

struct Material
{
    float4 tint;
    uint finish; // Roughness and metalness, as halves.
    uint flags;
    int albedo_map;
    int normal_map;

    bool has(uint flag) { return (flags & flag) != 0; }
    real roughness() { return (real)unpack_halves(finish).x; }
};

struct Lamp
{
    float3 position;
    float range;
    float3 colour;
    uint kind;
};

struct Camera
{
    float4x4 view_projection;
    row_major float3x4 inverse_view;
    float3 position;
    float near_plane;
};

struct Frame
{
    Camera cameras[2];
    float4 planes[6];
    uint2 resolution;
    float time;
    uint lamp_count;
};

struct Draw
{
    uint material;
    uint first_vertex;
    uint eye;
    float fade;
};

CONSTANT_BUFFER(frame, Frame, 0);
PUSH_CONSTANTS(draw, Draw);
StructuredBuffer<Material> materials : register(t1);
StructuredBuffer<Lamp> lamps : register(t2);
ByteAddressBuffer vertices : register(t3);
AT_BINDING(0, 1) Texture2D textures[] : register(t0, space1);
AT_BINDING(20, 0) SamplerState linear_sampler : register(s0);

Camera current_camera() { return frame.cameras[draw.eye]; }

namespace colour
{
float luminance(float3 value) { return dot(value, float3(0.2126, 0.7152, 0.0722)); }
float3 to_linear(float3 x) { return select(x < 0.04045, x / 12.92, pow(abs(x + 0.055) / 1.055, 2.4)); }
float3 tone_map(float3 x) { return mul(to_wide_gamut, x) * rcp(1.0f + luminance(x)); }
}

// The same functions for several widths, as engines spell them without templates.
#define DEFINE_HELPERS(Type)                                                                     \
    Type ease(Type x) { return x * x * (3.0 - 2.0 * x); }                                        \
    Type wrap(Type x, Type period) { return x - period * floor(x / period); }                    \
    void order(inout Type low, inout Type high)                                                  \
    {                                                                                            \
        const Type least = min(low, high);                                                       \
        high = max(low, high);                                                                   \
        low = least;                                                                             \
    }
DEFINE_HELPERS(float)
DEFINE_HELPERS(float2)
DEFINE_HELPERS(float3)
DEFINE_HELPERS(float4)

// Returns false if the ray passes the sphere.
bool hit_sphere(float3 origin, float3 direction, float4 sphere, out float distance_to_hit)
{
    const float3 offset = origin - sphere.xyz;
    const float along = dot(offset, direction);
    const float gap = SQUARE(along) - dot(offset, offset) + SQUARE(sphere.w);
    distance_to_hit = 0;
    if (gap < 0 || along > 0)
        return false;
    distance_to_hit = -along - sqrt(gap);
    return true;
}

bool is_visible(float3 centre, float radius)
{
    [unroll]
    for (int side = 0; side < 6; ++side)
    {
        if (dot(frame.planes[side], float4(centre, 1)) < -radius)
            return false;
    }
    return true;
}

float3x3 basis_around(float3 normal)
{
    float3 helper = abs(normal.x) > 0.99 ? float3(0, 0, 1) : float3(1, 0, 0);
    float3 tangent = normalize(cross(normal, helper));
    return float3x3(tangent, cross(normal, tangent), normal);
}

struct Surface
{
    float3 position;
    real3 normal;
    real3 albedo;
    real roughness;

    void reset()
    {
        position = 0;
        normal = real3(0, 1, 0);
        albedo = 1;
        roughness = 0.5;
    }
};

float3 light_from(in Lamp lamp, in Surface surface, float3 to_eye)
{
    float3 to_lamp = lamp.position - surface.position;
    float strength = 1;
    switch (lamp.kind)
    {
    case 0:
        to_lamp = lamp.position;
        break;
    case 1:
        strength = SQUARE(1 - remap(length(to_lamp), 0.0f, lamp.range));
        break;
    default:
        return 0;
    }
    to_lamp = normalize(to_lamp);
    float facing = clamp(dot(surface.normal, normalize(to_lamp + to_eye)), 0, 1);
    float width = SQUARE(surface.roughness);
    float gloss = width / (PI * SQUARE(facing * facing * (width - 1) + 1));
    return lamp.colour * strength * saturate(dot(surface.normal, to_lamp)) * (surface.albedo + gloss);
}

#endif // ENGINE_HLSLI
