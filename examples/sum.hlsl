// Each group adds up 64 numbers in group-shared memory.
//
//     refract -T cs_6_0 -spirv sum.hlsl -Fo sum.spv
#define GROUP_SIZE 64

StructuredBuffer<float> numbers : register(t0);
RWStructuredBuffer<float> sums : register(u1);

groupshared float partial[GROUP_SIZE];

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    partial[lane] = numbers[id.x];
    for (uint step = GROUP_SIZE / 2; step > 0; step /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (lane < step)
            partial[lane] += partial[lane + step];
    }
    if (lane == 0)
        sums[group.x] = partial[0];
}
