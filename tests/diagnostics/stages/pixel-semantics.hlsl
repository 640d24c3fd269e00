// flags: -T ps_5_0 -spirv
struct Input {
    float2 uv;                    // error: the input 'uv' needs a semantic
    float3 id : SV_PrimitiveID;   // error: cannot have the type 'float3'
    uint group : SV_GroupIndex;   // error: not a valid input of a pixel shader
    float4 other : SV_Positions;  // error: is not a system value
    uint view : SV_ViewID;        // error: needs shader model 6.0
};

void main(Input input,
          out float4 old : COLOR,         // error: not a valid output of a pixel shader
          out float4 first : SV_Target0,
          out float4 again : SV_TARGET,   // error: is used twice
          out float4 ninth : SV_Target8)  // error: has no index 8
{
    old = first = again = ninth = 0;
}
