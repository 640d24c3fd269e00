// flags: -T ps_5_0 -spirv
// Without -E and `main`, the one function whose inputs and result all have semantics is taken.
struct Input { float2 uv : TEXCOORD; };
float helper(float x) { return x; }
float4 almost(float2 uv) : SV_Target { return 0; }
float4 shade(Input input) : SV_Target { return helper(input.uv.x); }
