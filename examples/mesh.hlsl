// A lit, textured mesh.
//
//     refract -T vs_5_0 -E vertex_main mesh.hlsl -Fo mesh_vs.dxbc
//     refract -T ps_6_0 -E pixel_main -spirv -D LIGHT_COUNT=4 mesh.hlsl -Fo mesh_ps.spv
#include "lighting.hlsli"

#ifndef LIGHT_COUNT
#define LIGHT_COUNT 2
#endif

cbuffer Scene : register(b0) {
    float4x4 world;
    float4x4 view_projection;
    float3 eye;
    float shininess;
    Light lights[LIGHT_COUNT];
};

Texture2D albedo_map : register(t1);
SamplerState albedo_sampler : register(s2);

struct Varyings {
    float4 clip_position : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

Varyings vertex_main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    Varyings output;
    output.position = mul(world, float4(position, 1)).xyz;
    output.clip_position = mul(view_projection, float4(output.position, 1));
    output.normal = mul((float3x3)world, normal);
    output.uv = uv;
    return output;
}

float4 pixel_main(Varyings input) : SV_Target
{
    float4 albedo = albedo_map.Sample(albedo_sampler, input.uv);
    float3 normal = normalize(input.normal);
    float3 view = normalize(eye - input.position);
    float3 color = 0;
    [unroll] for (int i = 0; i < LIGHT_COUNT; i++)
        color += shade(lights[i], normal, view, albedo.rgb, shininess);
    return float4(color, albedo.a);
}
