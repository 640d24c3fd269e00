// flags: -T ps_5_0 --target essl320
uint2 words;
float4 main() : SV_Target
{
    return (float)asdouble(words.x, words.y); // error: lacks doubles; the lowest version that has it is glsl400
}
