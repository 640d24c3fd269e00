// flags: --stage vert
#version 450
layout(xfb_buffer = 1, xfb_stride = 16) out;
layout(location = 0, xfb_offset = 0) out vec2 first;
layout(location = 1, xfb_offset = 4) out float inside; // error: overlaps
layout(location = 2, xfb_offset = 12) out vec2 beyond; // error: 'xfb_stride'
layout(location = 3, xfb_buffer = 2, xfb_offset = 4) out double odd; // error: a multiple
void main() {}
