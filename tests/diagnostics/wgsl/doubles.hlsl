// flags: -T ps_5_0 --target wgsl
float4 main(float x : X) : SV_Target
{
    return (float)((double)x * x); // error: WGSL has no doubles
}
