#version 450
// tint.hlsl in GLSL.
layout(binding = 0) uniform Material { vec4 tint; };
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 result;

void main()
{
    result = clamp(color * tint, 0.0, 1.0);
}
