// flags: -T ps_6_4 -spirv
// Everything here is valid on Vulkan 1.0 with extensions.
RasterizerOrderedTexture2D<float4> layers;
Texture2D sparse;
Texture2DMS<min16float4> samples;
TextureCubeArray<int4> cubes;
SamplerState linear_sampler;

struct Input {
    sample float4 position : SV_Position;
    centroid float2 at : TEXCOORD;
    nointerpolation float3 corner : CORNER;
    noperspective float3 weights : SV_Barycentrics;
    uint coverage : SV_Coverage;
    uint layer : SV_RenderTargetArrayIndex;
    uint rate : SV_ShadingRate;
    bool is_front : SV_IsFrontFace;
};

float4 main(Input input, out uint stencil : SV_StencilRef, out float depth : SV_DepthLessEqual,
            out uint coverage : SV_Coverage) : SV_Target
{
    uint status;
    float4 color = sparse.Sample(linear_sampler, input.at, int2(1, 2), 0.5, status);
    if (!CheckAccessFullyMapped(status))
        discard;
    color.xy += EvaluateAttributeSnapped(input.at, int2(2, -2));
    color.xyz += GetAttributeAtVertex(input.corner, 2) * input.weights;
    color += samples.Load(input.position.xy, 1) + cubes.Gather(linear_sampler, color);
    layers[input.position.xy] += color;
    stencil = input.layer + input.rate;
    depth = input.is_front;
    coverage = input.coverage;
    return ddx_fine(color);
}
