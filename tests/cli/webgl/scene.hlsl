// A textured quad over the upper half of the target. The pixel shader declares the varyings in
// another order and with fewer components, so only linking by semantic gives the right picture.
cbuffer Scene : register(b2)
{
    float4x4 transform;
    float gain;
    float3 tint; // At offset 68, where std140 cannot put it.
    float weights[2];
    float alpha; // In the tail of that array.
};
Texture2D pattern : register(t3);
SamplerState nearest : register(s1);

void vertex(float2 corner : POSITION, out float4 position : SV_Position,
            out float3 uv : TEXCOORD0, out float4 blue : COLOR0)
{
    position = mul(transform, float4(corner, 0, 1));
    uv = float3(corner, 9);
    blue = float4(0, 0, 0.2, 0);
}

float4 pixel(float3 blue : COLOR0, float2 uv : TEXCOORD0) : SV_Target
{
    float sum = 0;
    [loop] for (int i = 0; i < 2; i++)
        sum += weights[i];
    return float4(pattern.Sample(nearest, uv).rgb * tint * gain * sum + blue, alpha);
}
