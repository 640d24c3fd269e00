// flags: -T gs_5_0 -spirv
struct Vertex { float4 position : SV_Position; };
struct Extra { float value : VALUE; };

[maxvertexcount(4)]
void main(point Vertex input[1], inout LineStream<Vertex> lines,
          inout PointStream<Extra> points) // error: all must be of points
{
    lines.Append(input[0]);
    points.Append((Extra)0);
}
