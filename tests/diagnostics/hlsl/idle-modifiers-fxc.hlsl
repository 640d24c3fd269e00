// flags: -T gs_5_0
// fxc accepts all of this.
struct Corner
{
    float4 position : SV_Position;
};

float scale <const float least = 0; precise nointerpolation float most = 1;>;
globallycoherent OutputPatch<float, 2> unused;
groupshared const int length = 2;
float lengths[length];

Corner first(OutputPatch<Corner, 3> patch)
{
    return patch[0];
}

[maxvertexcount(1)]
void main(InputPatch<Corner, 3> patch, inout PointStream<Corner> stream)
{
    stream.Append(first(patch));
}
