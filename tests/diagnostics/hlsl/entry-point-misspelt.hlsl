// flags: -T ps_5_0 -E psmain -spirv // error: did you mean 'PSMain'?
float4 PSMain() : SV_Target { return 0; }
