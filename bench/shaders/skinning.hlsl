// flags: -T vs_6_0 -E main
// A small vertex shader, which mostly measures the cost of starting.

cbuffer Model : register(b0)
{
    float4x4 to_clip;
    float4x3 bones[64];
};

struct Vertex
{
    float4 position : POSITION;
    float3 normal : NORMAL;
    uint4 joints : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

float4 main(Vertex input, out float3 normal : NORMAL) : SV_Position
{
    float4x3 skin = 0;
    [unroll] for (int i = 0; i < 4; i++)
        skin += bones[input.joints[i]] * input.weights[i];
    normal = normalize(mul(input.normal, (float3x3)skin));
    return mul(float4(mul(input.position, skin), 1), to_clip);
}
