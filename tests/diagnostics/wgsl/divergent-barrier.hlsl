// flags: -T cs_6_0 --target wgsl
RWStructuredBuffer<uint> data;
[numthreads(8, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    if (thread >= data[0]) // error: WGSL has no barriers under a condition that depends on the thread
        return;
    data[thread + 1] = 1;
    AllMemoryBarrierWithGroupSync();
    data[thread + 9] = data[8 - thread];
}
