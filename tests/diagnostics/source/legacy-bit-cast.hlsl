// flags: -T ps_4_0 --target glsl120
float value;
float4 main() : SV_Target
{
    return asint(value); // error: lacks reinterpreting floats; the lowest version that has it is glsl330
}
