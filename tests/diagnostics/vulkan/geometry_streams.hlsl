// flags: -T gs_5_0 -spirv
struct Vertex {
    float4 position : SV_Position;
    float2 distances : SV_ClipDistance;
};
struct Extra {
    uint id : ID;
};

[maxvertexcount(4)]
[instance(2)]
void main(lineadj Vertex input[4], uint primitive : SV_PrimitiveID, uint copy : SV_GSInstanceID,
          inout PointStream<Vertex> first, inout PointStream<Extra> second)
{
    first.Append(input[copy]);
    Extra extra = {primitive};
    second.Append(extra);
    second.RestartStrip();
}
