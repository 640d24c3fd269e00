// flags: --stage frag
#version 300 es
out vec4 color; // error: no default precision
precision mediump float;
void main() { color = vec4(1.0 + 1); } // error: cannot take a 'float' and a 'int'
