// flags: -T cs_6_0 -spirv
Texture2D image;
TextureCube cube;
Buffer<uint> typed;
ByteAddressBuffer bytes;
RWBuffer<float> reals;
SamplerState plain;
float4 v;
float2x2 m;

[numthreads(1, 1, 1)]
void main()
{
    max(v);                        // error: no overload of 'max' takes 1 argument
    max(v, m);                     // error: no overload of 'max' takes (float4, float2x2)
    dot(m, m);                     // error: no overload of 'dot'
    cross(v.xy, v.xy);             // error: no overload of 'cross'
    transpose(v);                  // error: no overload of 'transpose'
    lit(v, 1, 1);                  // error: no overload of 'lit'
    asuint(true);                  // error: no overload of 'asuint'
    asfloat16(1);                  // error: no overload of 'asfloat16'
    fma(v, v, v);                  // error: no overload of 'fma'
    abs(image);                    // error: no overload of 'abs'
    noise(v);                      // error: 'noise' does not exist in profile cs_6_0
    InterlockedAdd(reals[0], 1);   // error: no overload of 'InterlockedAdd'
    typed.Sample(plain, 0);        // error: has no method 'Sample'
    cube.Load(0);                  // error: has no method 'Load'
    bytes.Store(0, 1);             // error: has no method 'Store'
    bytes.Load2<float>(0);         // error: 'Load2' takes no template argument
    image.SampleCmp(plain, 0, 0);  // error: no overload of 'SampleCmp'
    image.Load(int2(0, 0));        // error: no overload of 'Load' takes (int2)
}
