// flags: -T ps_5_0 -spirv
float4 red() : SV_Target { return float4(1, 0, 0, 1); } // error: several could be the entry point: 'red', 'green'
float4 green() : SV_Target { return float4(0, 1, 0, 1); }
