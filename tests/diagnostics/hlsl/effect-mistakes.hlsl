// flags: -T ps_5_0 -spirv
float4 tint(uniform float by) : SV_Target { return by; }
PixelShader a = compile ps_2_0 tint(); // error: do not match the uniform parameters
PixelShader b = compile ps_9_9 tint(1); // error: is not a profile
float c < int n = 1; int n = 2; >; // error: redefinition of 'n'
float4 d = sampler_state {}; // error: cannot convert
SamplerState e[2] { {}, {}, {} }; // error: needs 2 state blocks, not 3
technique10 { pass { SetBlendState(1); } } // error: cannot take 1 arguments
technique10 { pass { SetMood(1); } } // error: is not a function that sets a state

float4 main() : SV_Target { return 0; }
