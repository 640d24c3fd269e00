// flags: -T ms_6_5 -spirv -fspv-target-env=vulkan1.3
struct Vertex { float4 position : SV_Position; float2 uv : TEXCOORD; };
struct Primitive { uint layer : SV_RenderTargetArrayIndex; };
struct Payload { float offsets[3]; };

void place(uint index, float offset, out vertices Vertex corners[3])
{
    corners[index].position = float4(offset, index, 0, 1);
}

[outputtopology("triangle")]
[numthreads(3, 1, 1)]
void main(uint index : SV_GroupIndex, in payload Payload data, out vertices Vertex corners[3],
          out indices uint3 triangles[1], out primitives Primitive primitives_out[1])
{
    SetMeshOutputCounts(3, 1);
    place(index, data.offsets[index], corners);
    corners[index].uv.y = index;
    triangles[0] = uint3(0, 1, 2);
    primitives_out[0] = (Primitive)2;
}
