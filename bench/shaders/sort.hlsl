// flags: -T cs_6_0 -E main
// A bitonic sort in group-shared memory, whose 55 unrolled steps keep the optimiser busy.

#define COUNT 1024

struct Item
{
    float depth;
    uint index;
};

RWStructuredBuffer<Item> items : register(u0);
groupshared Item tile[COUNT];

void order(uint low, uint high, bool ascending)
{
    Item a = tile[low];
    Item b = tile[high];
    if ((a.depth > b.depth) == ascending)
    {
        tile[low] = b;
        tile[high] = a;
    }
}

[numthreads(COUNT / 2, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint first = group.x * COUNT;
    tile[thread] = items[first + thread];
    tile[thread + COUNT / 2] = items[first + thread + COUNT / 2];

    [unroll] for (uint run = 2; run <= COUNT; run *= 2)
    {
        [unroll] for (uint gap = run / 2; gap > 0; gap /= 2)
        {
            GroupMemoryBarrierWithGroupSync();
            uint low = (thread & ~(gap - 1)) * 2 + (thread & (gap - 1));
            order(low, low + gap, (low & run) == 0);
        }
    }

    GroupMemoryBarrierWithGroupSync();
    items[first + thread] = tile[thread];
    items[first + thread + COUNT / 2] = tile[thread + COUNT / 2];
}
