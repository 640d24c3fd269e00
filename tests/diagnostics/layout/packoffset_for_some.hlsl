// flags: -T ps_5_0
cbuffer Block
{
    float4 placed : packoffset(c1);
    static const float scale = 2;
    float4 loose; // error: either all members of 'Block'
};

float4 main() : SV_Target { return placed; }
