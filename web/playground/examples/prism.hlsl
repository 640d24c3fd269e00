// White light meets a prism, and each wavelength bends by its own amount.
// Every uniform becomes a control. A comment such as 0..1 gives its range.

float  time;
float2 resolution;

float  index      = 1.42;  // 1.1..1.6
float  dispersion = 0.16;  // 0..0.3
float  haze       = 0.6;   // 0..1
float3 glassColor = float3(0.45, 0.65, 1.0);

static const float2 leftFace  = float2(-0.866, 0.5);
static const float2 rightFace = float2( 0.866, 0.5);
static const float  size = 0.3;

float3 spectrum(float w)
{
    float3 away = (w - float3(0.12, 0.5, 0.86)) * float3(2.6, 3.4, 3.2);
    return saturate(1 - away * away) + float3(0.5, 0, 0) * saturate(6 * w - 5);
}

// How brightly a ray lights the point p. It widens as it goes.
float beam(float2 p, float2 start, float2 direction, float spread)
{
    float along = max(dot(p - start, direction), 0);
    float width = 0.009 + spread * along;
    float off = length(p - start - along * direction) / width;
    return (exp(-off * off) + 0.05 / (1 + 0.02 * off * off)) * sqrt(0.009 / width);
}

float4 main(float2 uv : TEXCOORD) : SV_Target
{
    float2 p = (2 * uv - 1) * float2(resolution.x / resolution.y, -1);
    p = 0.9 * p + float2(0.16, 0.1);
    float edge = max(max(dot(p, leftFace), dot(p, rightFace)), -p.y) - size;
    float glass = smoothstep(-0.005, 0.005, -edge);

    float2 entry = size * leftFace + float2(0.03, 0.052);
    float2 ray = normalize(float2(1, 0.3 + 0.06 * sin(0.6 * time)));
    float3 light = 2.5 * beam(p, entry, -ray, 0);

    for (int i = 0; i < 24; i++) {
        float w = i / 23.0;
        float n = index + dispersion * (w - 0.5);
        float2 inside = refract(ray, leftFace, 1 / n);
        float way = (size - dot(entry, rightFace)) / dot(inside, rightFace);
        float2 outside = refract(inside, -rightFace, n);
        light += 0.14 * spectrum(w) * beam(p, entry, inside, 0.02) * glass;
        if (any(outside))
            light += 0.7 * spectrum(w) * beam(p, entry + way * inside, outside, 0.014);
    }

    float2 drift = 3 * p + sin(4 * p.yx + 0.4 * time);
    light += glassColor * glassColor * 0.06 * haze / (1 + 3 * dot(p, p));
    light *= 1 + 0.45 * haze * sin(drift.x + sin(2 * drift.y)) * cos(drift.y);
    light += glassColor * 1.5 * exp(-160 * abs(edge));
    light += glassColor * (0.05 + 0.25 * glass) * exp(-12 * abs(edge));
    return float4(pow(1 - exp(-light), 0.7), 1);
}
