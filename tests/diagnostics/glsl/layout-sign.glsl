// flags: --stage vert
#version 450
const int first = 2;
layout(location = first + 1) in vec4 a;
layout(location = 1 - first) in vec4 b; // error: location must be from 0
