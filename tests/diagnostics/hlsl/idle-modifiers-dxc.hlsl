// flags: -T gs_6_0
// DXC accepts all of this.
typedef globallycoherent float4 Place;
uniform groupshared int unused;

cbuffer Block
{
    Texture2D images[] : register(t1);
};

struct Corner
{
    float4 position : SV_Position;
};

[maxvertexcount(1)]
void main(point inout Corner corners[1], inout PointStream<Corner> stream)
{
    Place place = corners[0].position;
    stream.Append((Corner)place);
}
