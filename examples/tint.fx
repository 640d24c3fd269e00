// An effect for XNA, FNA and Direct3D 9.
float4 Tint = {1, 0.5, 0.25, 1};

float4 shade(float4 color : COLOR) : COLOR
{
    return saturate(color * Tint);
}

technique Tinted
{
    pass
    {
        AlphaBlendEnable = true;
        PixelShader = compile ps_2_0 shade();
    }
}
