// A pixel shader that every profile from ps_2_0 on can take.
float4 tint;

float4 main(float4 color : COLOR) : SV_Target
{
    return saturate(color * tint);
}
