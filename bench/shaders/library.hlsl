// flags: -T ps_6_0 -E main
// Stands for a shader of a large engine: 256 functions come from headers, and few are called.

cbuffer Settings : register(b0)
{
    float4 weights[8];
    float4x4 transform;
};

#define DEFINE_FILTER(name)                                                    \
    float4 filter_##name(float4 colour, float2 uv)                             \
    {                                                                          \
        float4 sum = 0;                                                        \
        for (int i = 0; i < 8; i++)                                            \
        {                                                                      \
            float2 offset = uv * weights[i].xy + weights[i].zw;                \
            if (dot(offset, offset) > 1)                                       \
                break;                                                         \
            sum += mul(transform, colour) * smoothstep(0, 1, length(offset));  \
        }                                                                      \
        return lerp(colour, saturate(sum), frac(uv.x * uv.y));                 \
    }
#define DEFINE_4(name) \
    DEFINE_FILTER(name##a) DEFINE_FILTER(name##b) DEFINE_FILTER(name##c) DEFINE_FILTER(name##d)
#define DEFINE_16(name) DEFINE_4(name##a) DEFINE_4(name##b) DEFINE_4(name##c) DEFINE_4(name##d)
#define DEFINE_64(name) DEFINE_16(name##a) DEFINE_16(name##b) DEFINE_16(name##c) DEFINE_16(name##d)

DEFINE_64(a)
DEFINE_64(b)
DEFINE_64(c)
DEFINE_64(d)

float4 main(float4 colour : COLOR, float2 uv : TEXCOORD) : SV_Target
{
    colour = filter_abcd(filter_aaaa(colour, uv), uv.yx);
    return filter_dcba(filter_cccc(colour, uv * 2), 1 - uv);
}
