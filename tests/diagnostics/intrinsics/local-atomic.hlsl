// flags: -T cs_5_0 -spirv
RWBuffer<uint> results;

[numthreads(1, 1, 1)]
void main()
{
    uint local = 0;
    InterlockedAdd(local, 1); // error: groupshared
    results[0] = local;
}
