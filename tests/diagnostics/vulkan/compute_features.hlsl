// flags: -T cs_6_6 -spirv -fspv-target-env=vulkan1.1 -enable-16bit-types
struct Settings {
    half2 scale;
    bool is_on;
};
[[vk::push_constant]] Settings settings;
[[vk::constant_id(3)]] const bool is_verbose = true;
RWTexture2D<double> doubles;
RWByteAddressBuffer bytes;
globallycoherent RWStructuredBuffer<uint> lists[2];
groupshared uint64_t total;

[numthreads(2, 2, 1)]
void main(uint16_t2 id : SV_DispatchThreadID, int index : SV_GroupIndex)
{
    Texture2D<half4> image = ResourceDescriptorHeap[index];
    SamplerState filtering = SamplerDescriptorHeap[0];
    half4 texel = image.Sample(filtering, ddx(settings.scale * id));
    doubles[id] += texel.x;
    InterlockedAdd(total, (uint64_t)index);
    AllMemoryBarrierWithGroupSync();
    bytes.InterlockedMax64(8, total);
    bytes.Store(2, texel.y);
    uint4 peers = WaveMatch(texel.zw);
    lists[settings.is_on][lists[1].IncrementCounter()] =
        WaveMultiPrefixSum(index, peers) + QuadReadLaneAt(index, id.x) + bytes.Load(0);
    if (is_verbose)
        printf("%d", index);
    while (settings.is_on) {
    }
}
