// flags: -T ps_4_0_level_9_1
float4 main(float4 color : COLOR) : SV_Target
{
    return ddx(color); // error: does not support the instruction 'dsx'
}
