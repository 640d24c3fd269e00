// flags: -T cs_5_0 --target wgsl
RWTexture2D<uint> counts;
[numthreads(8, 1, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    InterlockedAdd(counts[id], 1); // error: WGSL has no atomics on textures
}
