// flags: -T cs_4_0 -spirv
groupshared uint slots[8];
RWStructuredBuffer<uint> results;

[numthreads(8, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    slots[index] = index;
    slots[0] = 1; // error: only in its own element
    GroupMemoryBarrierWithGroupSync();
    results[index] = slots[7 - index];
}
