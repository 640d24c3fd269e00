// flags: -T ps_5_0 -spirv
// Each mistake gets one message, and what follows it is still checked.
struct Light { float3 color; } // error: expected ';' after the definition of 'Light'
float first(float x)
{
    float a = x + ; // error: expected an expression before ';'
    float b = 1 // error: expected ';' after '1'
    if (x > ) { b = 2; } // error: expected an expression before ')'
    for (int i = 0; i < ; i++) { b += i; } // error: expected an expression before ';'
    return a + b + missing; // error: use of undeclared identifier 'missing'
}
float second(float x y) { return x; } // error: expected ')' before 'y'
} // error: this '}' closes nothing
float third() { return 08 + 1.0q; } // error: the number
float fourth() { return @; } // error: stray character

float4 main() : SV_Target { return 0; }
