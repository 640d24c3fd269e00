// flags: --stage frag
#version 450
#extension GL_FOO_bar : enable // warning: 'GL_FOO_bar' is not supported
layout(location = 0) in int index; // error: must be 'flat'
layout(location = 1) in vec2 uv;
layout(location = 0) flat out vec4 color; // error: 'flat' cannot qualify this output
layout(binding = 0) uniform Inputs { float gain; layout(offset = 6) float bias; }; // error: multiple of 4
layout(binding = 1) readonly buffer Table { float values[]; };
layout(binding = 2, r32ui) uniform image2D image; // error: does not suit
layout(constant_id = 0) const int count = 4;
float sized[count]; // warning: does not resize this array

void scale(const float factor) { factor *= 2; } // error: it is constant

void main()
{
    uv.x = 1; // error: it is an input
    gain = 1; // error: it is a uniform
    values[0] = 1; // error: 'readonly'
    color.xx = uv; // error: names a component twice
    break; // error: cannot be used here
    color = uv; // error: cannot convert from 'vec2' to 'vec4'
}
