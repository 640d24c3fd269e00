// flags: -T vs_4_0 -E SkinnedVS -Zpc
// flags: -T vs_4_0_level_9_1 -E PlainVS -Ges
// flags: -T ps_4_0 -E LitPS
// flags: -T ps_5_0 -E BloomPS -D TAP_COUNT=7
// flags: -T gs_4_0 -E SpriteGS
//--------------------------------------------------------------------------------------------------
// One file with many entry points, as games for Direct3D 9 to 11 have them.
//--------------------------------------------------------------------------------------------------
#pragma warning(disable : 3571)
#ifndef TAP_COUNT
#define TAP_COUNT 5
#endif

Texture2D<float4> Diffuse : register(t0);
TextureCube Sky : register(t1);
Texture2D Shadow;
sampler Linear : register(s0);
SamplerComparisonState Nearer;

SamplerState Wrapping
{
    Filter = MIN_MAG_MIP_LINEAR;
    AddressU = Wrap;
};

cbuffer Scene : register(b0)
{
    float4 DiffuseColour : packoffset(c0);
    float3 EyePosition : packoffset(c1);
    float Shininess : packoffset(c1.w);
    float3 LightDirection[3] : packoffset(c2);
    float4x4 World : packoffset(c5);
    matrix WorldViewProjection : packoffset(c9);
    float4x3 Bones[24] : packoffset(c13);
};

float2 TexelSize = {0.001f, 0.001f};
bool UsesFog;

struct Vertex
{
    float4 Position : POSITION;
    float3 Normal : NORMAL;
    float2 TexCoord : TEXCOORD0;
};

struct Pixel
{
    float4 Screen : SV_Position;
    float4 Colour : COLOR0;
    float3 Normal : TEXCOORD1;
    float2 TexCoord : TEXCOORD0;
};

float3 Lighting(float3 toEye, float3 normal, uniform int count)
{
    float3x3 directions = 0;
    [unroll]
    for (int i = 0; i < count; i++)
        directions[i] = LightDirection[i];
    float3 facing = mul(-directions, normal);
    float3 shine = pow(max(mul(directions, reflect(toEye, normal)), 0), Shininess);
    return step(0, facing) * (facing * DiffuseColour.rgb + shine);
}

Pixel PlainVS(Vertex input)
{
    Pixel output;
    float3 world = mul(input.Position, World);
    output.Screen = mul(input.Position, WorldViewProjection);
    output.Normal = normalize(mul(input.Normal, (float3x3)World));
    output.Colour = float4(Lighting(normalize(EyePosition - world), output.Normal, 3), 1);
    output.TexCoord = input.TexCoord;
    return output;
}

Pixel SkinnedVS(Vertex input, uint4 indices : BLENDINDICES0, float4 weights : BLENDWEIGHT0)
{
    float4x3 skin = 0;
    for (int i = 0; i < 4; i++)
        skin += Bones[indices[i]] * weights[i];
    input.Position.xyz = mul(input.Position, skin);
    input.Normal = mul(input.Normal, (float3x3)skin);
    return PlainVS(input);
}

float4 LitPS(Pixel input) : SV_Target0
{
    float4 colour = Diffuse.Sample(Wrapping, input.TexCoord) * input.Colour;
    clip(colour.a < 0.1 ? -1 : 1);
    colour.rgb += Sky.Sample(Linear, input.Normal).rgb * colour.a;
    colour.rgb *= Shadow.SampleCmpLevelZero(Nearer, input.TexCoord, input.Screen.z, int2(1, 0));
    if (UsesFog)
        colour.rgb = lerp(colour.rgb, 0.5f, smoothstep(10, 100, input.Screen.w));
    return colour;
}

float4 BloomPS(float4 screen : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
    half4 sum = Diffuse.Load(int3(screen.xy, 0));
    for (int y = 0; y < TAP_COUNT; ++y)
    {
        for (int x = -1; x <= 1; ++x)
            sum += Diffuse.Sample(Linear, uv + float2(x, y) * TexelSize) * cos(0.2 * y);
    }
    return log(1 + sum / TAP_COUNT);
}

[maxvertexcount(4)]
void SpriteGS(point Pixel centre[1], inout TriangleStream<Pixel> stream)
{
    for (uint corner = 0; corner < 4; corner++)
    {
        Pixel output = centre[0];
        output.TexCoord = float2(corner & 1, corner / 2);
        output.Screen.xy += output.TexCoord * TexelSize;
        stream.Append(output);
    }
    stream.RestartStrip();
}

technique10 Lit
{
    pass P0
    {
        SetVertexShader(CompileShader(vs_4_0, PlainVS()));
        SetGeometryShader(NULL);
        SetPixelShader(CompileShader(ps_4_0, LitPS()));
    }
}
