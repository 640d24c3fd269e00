// flags: -T fx_2_0
float4 paint() : COLOR
{
    return paint(); // error: calls itself
}
technique { pass { PixelShader = compile ps_2_0 paint(); } }
