// flags: -T ps_5_0 -spirv
Texture2D depths;
SamplerComparisonState compare;

float4 main(float2 at : TEXCOORD) : SV_Target
{
    return depths.GatherCmpGreen(compare, at, 0.5); // error: a component other than red
}
