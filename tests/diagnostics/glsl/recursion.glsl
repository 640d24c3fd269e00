// flags: --stage vert
#version 330
int f(int n) { return n > 0 ? f(n - 1) : 0; } // error: recursion
void main() {}
