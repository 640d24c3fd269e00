// flags: --stage frag
#version 450
layout(location = 0) in vec4 ambient;
void main() { vec4 c = ambeint; } // error: did you mean 'ambient'?
