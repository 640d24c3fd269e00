// flags: -T cs_4_0
RWStructuredBuffer<float> results;
groupshared float partial[64];
float scale;

[numthreads(64, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    partial[index ^ 1] = scale; // error: does not support writing group-shared memory other than
    GroupMemoryBarrierWithGroupSync();
    results[index] = partial[index];
}
