// flags: -T cs_4_0 -spirv
RWByteAddressBuffer results;
groupshared uint2 own[4];
groupshared uint common;

[numthreads(4, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    own[thread].y = thread;
    own[0].x = 1; // error: only in its own element
    common = 2;   // error: only in its own element
    GroupMemoryBarrierWithGroupSync();
    results.Store2(8 * thread, own[3 - thread] + common);
}
