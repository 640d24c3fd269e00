// flags: -T ps_3_0 -spirv
float4 main(float4 position : POSITION) : COLOR // error: cannot read 'POSITION'
{
    return position;
}
