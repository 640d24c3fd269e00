// flags: -T ps_5_0 -spirv
float4 main() : SV_Target
{
    return GetRenderTargetSampleCount(); // error: samples of the render target
}
