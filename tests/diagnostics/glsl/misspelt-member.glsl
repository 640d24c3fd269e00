// flags: --stage frag
#version 450
struct Light { float intensity; } light;
void main() { light.intensty = 1; } // error: did you mean 'intensity'?
