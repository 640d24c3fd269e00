// flags: -T ms_6_5
struct Vertex
{
    float4 position : SV_Position;
    uint instance : SV_InstanceID; // error: cannot be the output of a mesh shader
};

[outputtopology("triangle")]
[numthreads(1, 1, 1)]
void main(out indices uint3 triangles[1], out vertices Vertex corners[1])
{
    SetMeshOutputCounts(1, 1);
    corners[0] = (Vertex)1;
}
