// flags: --stage vert
#version 450
layout(location = 1.0) in vec4 a; // error: must be an integer, not 'float'
