// flags: -T vs_6_0 -spirv
// Vulkan links by location, so an array may run over the semantics after it.
struct Output {
    float4 position : SV_Position;
    float3 lights[2] : TEXCOORD0;
    float3 view : TEXCOORD1;
};

Output main(float4 position : POSITION)
{
    return (Output)position.x;
}
