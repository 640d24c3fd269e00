// flags: -T ps_6_0 -spirv -fspv-flatten-resource-arrays
Texture2D layers[4];

float4 main(nointerpolation uint layer : LAYER) : SV_Target
{
    return layers[layer].Load(0); // error: an index of 'layers' must be a constant
}
