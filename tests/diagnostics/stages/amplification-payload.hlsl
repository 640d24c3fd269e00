// flags: -T as_6_5 -spirv -fspv-target-env=vulkan1.3
struct Payload { uint count; uint items[32]; };
groupshared Payload visible;

[numthreads(32, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    uint slot;
    InterlockedAdd(visible.count, 1, slot);
    visible.items[slot] = index;
    DispatchMesh(32, 1, 1, visible);
}
