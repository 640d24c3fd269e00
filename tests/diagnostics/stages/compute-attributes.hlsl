// flags: -T cs_5_0 -spirv
[numthreads(64, 32, 1)] // error: a group has 2048 threads
float main() : SV_Target // error: cannot have a result
{
    return 0;
}
