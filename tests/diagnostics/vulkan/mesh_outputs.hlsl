// flags: -T ms_6_5 -spirv -fspv-target-env=vulkan1.3 -fvk-invert-y
struct Vertex {
    float4 position : SV_Position;
    float distance : SV_CullDistance;
};
struct Primitive {
    bool is_culled : SV_CullPrimitive;
    uint layer : SV_RenderTargetArrayIndex;
    bool is_marked : MARK;
};
struct Payload {
    float4 offset;
};

[outputtopology("line")]
[numthreads(2, 1, 1)]
void main(uint id : SV_GroupThreadID, in payload Payload task, out vertices Vertex points[2],
          out indices uint2 lines[1], out primitives Primitive extras[1])
{
    SetMeshOutputCounts(2, 1);
    points[id].position.xy = task.offset.xy;
    points[id].position.zw = 1;
    points[id].distance = id;
    lines[0] = uint2(0, 1);
    extras[0].is_culled = id;
    extras[0].layer = 2;
    extras[0].is_marked = task.offset.w > 0;
}
