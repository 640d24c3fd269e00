// flags: --stage frag
#version 450
void main() { float c = normalise(1.0); } // error: did you mean 'normalize'?
