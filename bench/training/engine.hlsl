// flags: -T vs_6_1 -E vertex_main
// flags: -T ps_6_0 -E pixel_main -D HAS_FOG=1
// flags: -T cs_6_2 -E blur_main -D TILE_SIZE=16 -HV 2021
// flags: -T cs_6_0 -E cull_main -I . -fspv-target-env=vulkan1.2
#include "engine.hlsli"
#include "engine.hlsli"

struct Varyings
{
    float4 screen : SV_POSITION;
    AT_LOCATION(0) float3 position : POSITION0;
    AT_LOCATION(1) float3 normal : NORMAL0;
    AT_LOCATION(2) float2 uv : TEXCOORD0;
    AT_LOCATION(3) nointerpolation uint colour : COLOR0;
};

Varyings vertex_main(float4 tint : COLOR0, uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    const uint address = (draw.first_vertex + vertex) * 32;
    Varyings output = (Varyings)0;
    output.position = asfloat(vertices.Load3(address)) + float(instance) * float3(2, 0, 0);
    output.normal = mul((float3x3)current_camera().inverse_view, vertices.Load<float3>(address + 12));
    output.uv = unpack_halves(vertices.Load(address + 24));
    output.screen = mul(current_camera().view_projection, float4(output.position.xyz, 1.0));
    output.colour = pack_colour(tint);
    return output;
}

float4 pixel_main(Varyings input, bool is_front : SV_IsFrontFace) : SV_TARGET
{
    Material material = materials[draw.material];
    float4 albedo = material.tint;
    [branch]
    if (material.albedo_map >= 0)
        albedo *= textures[NonUniformResourceIndex(material.albedo_map)].Sample(linear_sampler, input.uv);
    if (material.has(MATERIAL_IS_CUT_OUT) && albedo.a < draw.fade)
        discard;

    Surface surface;
    surface.reset();
    surface.position = input.position;
    surface.normal = normalize(is_front ? input.normal : -input.normal);
    surface.albedo = colour::to_linear(albedo.rgb);
    surface.roughness = material.roughness() + length(fwidth(input.normal));
    if (material.has(MATERIAL_HAS_NORMALS))
    {
        float3 bump = textures[material.normal_map].SampleBias(linear_sampler, input.uv, -0.5).xyz;
        surface.normal = mul(bump * 2 - 1, basis_around(surface.normal));
    }

    const float3 to_eye = normalize(current_camera().position - surface.position);
    float3 light = 0.03;
    [loop]
    for (uint index = 0; index < frame.lamp_count; index++)
    {
        float distance_to_lamp;
        if (!hit_sphere(surface.position, reflect(-to_eye, surface.normal), frame.planes[0], distance_to_lamp))
            continue;
        light += light_from(lamps[index], surface, to_eye);
    }
#if HAS_FOG && TILE_SIZE > 4
    light = lerp(light, 0.5.xxx, 1 - exp2(-input.screen.w * 0.01));
#endif
    return float4(colour::tone_map(light), albedo.w);
}

Texture2D<float4> blur_input : register(t4);
AT_BINDING(10, 0) RWTexture2D<float4> blur_output : register(u0);
AT_BINDING(11, 0) RWByteAddressBuffer counters : register(u1);
AT_BINDING(12, 0) RWStructuredBuffer<uint> visible_lamps : register(u2);
groupshared float tile[TILE_PIXELS];
groupshared uint nearest;

[RootSignature(ROOT_SIGNATURE)]
[numthreads(TILE_SIZE, TILE_SIZE, 1)]
void blur_main(uint3 pixel : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    float2 size;
    blur_input.GetDimensions(size.x, size.y);
    const float2 uv = (pixel.xy + 0.5f) / size;
    float4 reds = blur_input.GatherRed(linear_sampler, uv);
    order(reds.xy, reds.zw);
    tile[lane] = colour::luminance(blur_input[pixel.xy].rgb) + ease(reds.x);
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    float weights[4];
    for (int tap = 0; tap < 4; tap++)
    {
        weights[tap] = exp(-abs(tile[lane ^ (1 << tap)] - tile[lane]));
        sum += weights[tap] * blur_input.SampleLevel(linear_sampler, uv + taps[tap] / size, 0);
    }
    if (any(pixel.xy >= frame.resolution))
        return;
    blur_output[int2(pixel.xy)] = sum / weights[group.x % 4] + sin(wrap(frame.time, 2 * PI));
}

[numthreads(64, 1, 1)]
void cull_main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x == 0)
        nearest = ~0u;
    GroupMemoryBarrierWithGroupSync();
    uint index = thread.x;
    while (index < frame.lamp_count && !is_visible(lamps[index].position, lamps[index].range))
        index += 64;
    InterlockedMin(nearest, asuint(distance(lamps[index].position, current_camera().position)));
    uint slot;
    counters.InterlockedAdd(0, WaveActiveCountBits(index < frame.lamp_count), slot);
    visible_lamps[WaveReadLaneFirst(slot) + firstbitlow(index) + countbits(nearest)] = index;
    counters.Store2(4, uint2(slot, nearest));
}
