// flags: -T cs_6_0 -spirv
RWBuffer<uint> data;

[numthreads(8, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    data[id] = WaveActiveSum(id); // error: a wave operation needs -fspv-target-env=vulkan1.1
}
