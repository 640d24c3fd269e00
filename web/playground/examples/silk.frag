#version 450
// Waves that bend waves, lit as if they were cloth.

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

uniform float time;
uniform vec2  resolution;

uniform float folds     = 0.55;  // 0..1
uniform float zoom      = 1.5;   // 0.5..6
uniform vec3  deepColor = vec3(0.16, 0.05, 0.45);
uniform vec3  highColor = vec3(1.0, 0.42, 0.38);

float height(vec2 p)
{
    for (float i = 1.0; i < 5.0; i++)
        p += folds / i * sin(i * (p.yx + vec2(0.0, 1.7)) + 0.3 * time);
    return 0.5 + 0.5 * sin(3.5 * (p.x + p.y));
}

void main()
{
    vec2 p = zoom * (2.0 * uv - 1.0) * vec2(resolution.x / resolution.y, 1.0);
    float h = height(p);
    vec2 slope = vec2(height(p + vec2(0.01, 0.0)), height(p + vec2(0.0, 0.01))) - h;
    vec3 normal = normalize(vec3(-slope, 0.02));

    float facing = max(dot(normal, normalize(vec3(0.45, 0.5, 0.75))), 0.0);
    vec3 cloth = mix(deepColor, highColor, h * (0.3 + 0.7 * uv.x)) * (0.3 + facing);
    float sheen = 0.25 * pow(facing, 8.0) + 0.5 * pow(facing, 60.0);
    color = vec4(cloth + sheen * vec3(1.0, 0.85, 0.8), 1.0);
}
