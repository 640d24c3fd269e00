// flags: -T ps_4_0 -spirv
Texture2D image;
Texture2D<uint> counts;
SamplerState plain;

float never_called(float x)
{
    return WaveActiveSum(x) + noise(x);
}

float4 main(float2 uv : TEXCOORD) : SV_Target
{
    float4 sum = image.Gather(plain, uv); // error: 'Gather' needs shader model 4.1
    sum += WaveActiveSum(uv.x);           // error: 'WaveActiveSum' needs shader model 6.0
    sum += noise(uv);                     // error: 'noise' is not supported
    return sum + counts.Sample(plain, uv); // error: needs a texture of floating-point values
}
