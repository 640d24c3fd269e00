// flags: -T ps_2_0
float4 u;

float4 main() : COLOR // error: allows 64 arithmetic instruction slots, and this needs
{
    return sin(u) * cos(u * u) + sin(u + 1);
}
