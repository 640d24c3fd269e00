// flags: -T ds_5_0 --target glsl400
struct Factors { float edges[2] : SV_TessFactor; };
[domain("isoline")]
float4 main(Factors factors, float2 at : SV_DomainLocation) : SV_Position // warning: GLSL needs the hull shader's 'partitioning'
{
    return float4(at, 0, 1);
}
