// flags: -T vs_5_0 -spirv
Texture2D image;
SamplerState plain;
int2 moving;

float4 fetch(float2 uv, bool has_derivatives)
{
    if (has_derivatives)
        return image.Sample(plain, uv);
    return image.SampleLevel(plain, uv, 0);
}

float4 main(float2 uv : TEXCOORD) : SV_Position
{
    float4 sum = fetch(uv, false);
    sum.x += ddx(uv.x);                // error: a derivative is not available in vertex shaders
    sum += image.Sample(plain, uv);    // error: sampling without a level
    clip(uv);                          // error: 'clip' is not available
    GroupMemoryBarrierWithGroupSync(); // error: a barrier for the thread group
    sum += image.SampleLevel(plain, uv, 0, moving); // error: offset must be a constant
    sum += image.Load(0, int2(8, 0));               // error: from -8 to 7
    return sum;
}
