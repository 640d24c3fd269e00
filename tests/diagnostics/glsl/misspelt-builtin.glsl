// flags: --stage frag
#version 450
void main() { vec4 c = gl_FragCord; } // error: did you mean 'gl_FragCoord'?
