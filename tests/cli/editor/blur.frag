#version 450
layout(set = 1, binding = 2) uniform sampler2D image;
layout(binding = 0) uniform Settings {
    float radius;
    vec2 direction;
} settings;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const int TAPS = 2 + 3;

vec4 tap(float distance);

void main()
{
    color = vec4(0);
    for (int i = 0; i < TAPS; i++)
        color += tap(i * settings.radius) * gl_FragCoord.w;
}

// One sample along the direction.
vec4 tap(float distance)
{
    return texture(image, uv + settings.direction * distance);
}
