// flags: -T ps_6_0 -spirv
float4 main([[vk::location(0)]] float2x2 m : A,
            [[vk::location(1)]] float b : B) : SV_Target // error: at location 1 overlaps
{
    return m[0].x + b;
}
