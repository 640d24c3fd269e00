// flags: -T ps_3_0 -spirv
float4 main(float4 position : SV_Position) : COLOR // error: has only x and y
{
    return position.x * position.w;
}
