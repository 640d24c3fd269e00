// flags: -T ps_5_0 --target essl300
uint bits;
float4 main() : SV_Target
{
    return countbits(bits); // error: lacks counting and reversing bits; the lowest version that has it is essl310
}
