// flags: -T cs_6_6 -spirv -fspv-target-env=vulkan1.3
RWBuffer<float> data;

[numthreads(3, 3, 1)]
void main(uint id : SV_GroupIndex) // error: derivatives need a thread group
{
    data[id] = ddx(data[id]);
}
