// flags: -T ps_3_0 -spirv
float4 table[2] : register(c0);
float4 second : register(c1); // error: 'second' at c1 overlaps
int count : register(i0); // error: needs a 'c' register too

float4 main() : COLOR { return table[1] + second + count; }
