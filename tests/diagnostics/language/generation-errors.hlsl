// flags: -T cs_5_0 -spirv
float scale;
float twice = scale * 2; // error: must be constant
RWBuffer<int> results;

[numthreads(1, 1, 1)]
void main()
{
    const int none = 0;
    results[0] /= none; // error: integer division by zero
}
