// flags: -T cs_6_0 -spirv
[[vk::image_format("rgba8ui")]] RWTexture2D<float4> image; // error: does not suit the texels

[numthreads(1, 1, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    image[id] = 1;
}
