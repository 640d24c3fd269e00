// flags: -T cs_5_0
RWStructuredBuffer<float4> results;
groupshared float4 tile[4096];

[numthreads(64, 1, 1)]
void main(uint index : SV_GroupIndex) // error: allows 32768 bytes of group-shared memory, and this needs 65536
{
    tile[index] = results[index];
    GroupMemoryBarrierWithGroupSync();
    results[index] = tile[index ^ 1];
}
