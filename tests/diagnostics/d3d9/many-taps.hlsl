// flags: -T ps_2_0
// Reusing one register for every tap would make each read depend on the one before.
sampler2D image;
float2 offsets[15];
float weights[15];

float4 main(float2 at : TEXCOORD0) : COLOR
{
    float4 sum = 0;
    for (int i = 0; i < 15; i++)
        sum += tex2D(image, at + offsets[i]) * weights[i];
    return sum;
}
