// Doubles four numbers.
RWStructuredBuffer<float> data;

[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    data[id] *= 2;
}
