#include "lighting.hlsli"

Texture2D albedo : register(t3);
SamplerState smooth;

struct Varyings {
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

Varyings vertex_main(float4 position : POSITION)
{
    Varyings result = (Varyings)0;
#ifdef SKINNED
    position *= shade(lights[0], UP) + lights[0].intensity * EXPOSURE;
#endif
    result.position = position;
    return result;
}

float4 pixel_main(Varyings input) : SV_Target
{
    /* é😀 */ float total = shade(input.normal);
    for (int i = 0; i < LIGHT_COUNT; i++)
        total += shade(lights[i], input.normal);
    return albedo.Sample(smooth, input.uv) * float4(tint, 1) * SCALED(total);
}
