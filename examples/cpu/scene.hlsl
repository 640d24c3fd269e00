// A ray-marched scene:  refract render examples/cpu/scene.hlsl -o scene.png --set turn=0.8
#include "shapes.hlsli"

uniform float turn = 0.5; // Of the camera, in radians.

static const float3 sun = normalize(float3(-0.6, 0.7, -0.35));

float scene(float3 p)
{
    float ball = sphere(p - float3(0, 1, 0), 0.7);
    float ring = torus(p - float3(0, 0.45, 0), 1.05, 0.22);
    float block = box(p - float3(2.1, 0.5, 0.6), 0.42) - 0.08;
    return min(p.y, min(smooth_min(ball, ring, 0.45), block));
}

float march(float3 origin, float3 direction)
{
    float t = 0;
    for (int i = 0; i < 96 && t < 40; i++) {
        float gap = scene(origin + t * direction);
        if (gap < 0.001 * t)
            break;
        t += gap;
    }
    return t;
}

float soft_shadow(float3 p)
{
    float light = 1;
    for (float t = 0.03; t < 5 && light > 0.01;) {
        float gap = scene(p + t * sun);
        light = min(light, 10 * gap / t);
        t += max(gap, 0.03);
    }
    return saturate(light);
}

float4 main(float2 uv : TEXCOORD) : SV_Target
{
    float aspect = ddy(uv.y) / ddx(uv.x);
    float2 screen = (2 * uv - 1) * float2(aspect, -1);
    float3 eye = float3(5 * sin(turn), 2.2, -5 * cos(turn));
    float3 ahead = normalize(float3(0.6, 0.6, 0) - eye);
    float3 right = normalize(cross(float3(0, 1, 0), ahead));
    float3 ray = normalize(screen.x * right + screen.y * cross(ahead, right) + 2.6 * ahead);

    float t = min(march(eye, ray), 40);
    float3 p = eye + t * ray;
    const float2 e = float2(0.002, 0);
    float3 normal = normalize(float3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));

    // Derivatives fade the floor's squares before they would shimmer.
    float2 squares = clamp(sin(3.14159 * p.xz) / (3 * fwidth(p.xz) + 0.001), -1, 1);
    float3 colour = p.y < 0.03 + 0.002 * t ? 0.3 + 0.12 * squares.x * squares.y
                    : p.x > 1.5            ? float3(0.05, 0.3, 0.6)
                                           : float3(0.8, 0.2, 0.05);
    float3 sky = lerp(float3(0.7, 0.8, 0.9), float3(0.2, 0.4, 0.8), saturate(3 * ray.y));
    float light = saturate(dot(normal, sun)) * soft_shadow(p + 0.01 * normal);
    float openness = saturate(0.4 + 2 * scene(p + 0.3 * normal));
    colour *= light * float3(1.3, 1.15, 0.95) + 0.4 * openness * sky;
    colour += light * pow(saturate(dot(reflect(ray, normal), sun)), 40);
    return float4(sqrt(lerp(sky, colour, exp(-0.003 * t * t))), 1);
}
