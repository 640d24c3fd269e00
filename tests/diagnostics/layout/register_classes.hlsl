// flags: -T ps_6_0 -spirv
Texture2D image : register(u0); // error: 'image' needs a 't' register, not 'u'
RWBuffer<float> sink : register(t0); // error: needs a 'u' register
float gain : register(s0); // error: needs a 'c' register
cbuffer Block : register(t1) { float bias; }; // error: needs a 'b' register

float4 main() : SV_Target { return 0; }
