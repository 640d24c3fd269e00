// flags: -T hs_5_0 -spirv
void factors(out float edges[2] : SV_TessFactor) // error: needs 4 of SV_TessFactor
{
    edges[0] = edges[1] = 1;
}

[domain("quad")]
[outputtopology("line")]  // error: cannot be made from the shader's domain
[outputcontrolpoints(40)] // error: must be between 0 and 32
[patchconstantfunc("factors")]
float4 main() : POSITION // error: needs the attribute 'partitioning'
{
    return 0;
}
