// flags: -T ps_6_0 -spirv
sampler2D image;

float4 main(float2 uv : TEXCOORD) : SV_Target
{
    return tex2D(image, uv); // error: 'tex2D' needs -Gec
}
