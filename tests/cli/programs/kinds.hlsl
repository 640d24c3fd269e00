// Declared in no order that SDL would take. The host gives each resource another number.
struct Item { float3 unread; float3 value; };

RWStructuredBuffer<float> results;
StructuredBuffer<Item> items : register(t9);
Texture2D<float> loaded;
cbuffer Second : register(b7) { float list[2]; float behind; };
SamplerState repeating : register(s3);
Texture2D<float> first;
ByteAddressBuffer words;
RWTexture2D<float> image;
SamplerState clamping;
Texture2D<float> second;
RWByteAddressBuffer more;
float loose;

[numthreads(1, 1, 1)]
void main()
{
    // Each texture has its number, and then a zero.
    results[0] = first.SampleLevel(repeating, float2(1.25, 0), 0);
    results[1] = second.SampleLevel(repeating, float2(1.25, 0), 0);
    results[2] = first.SampleLevel(clamping, float2(1.25, 0), 0);
    results[3] = loaded[uint2(0, 0)];
    results[4] = image[uint2(0, 0)];
    results[5] = items[1].value.y;
    results[6] = asfloat(words.Load(0));
    results[7] = asfloat(more.Load(0));
    results[8] = list[1];
    results[9] = behind;
    results[10] = loose;
}
