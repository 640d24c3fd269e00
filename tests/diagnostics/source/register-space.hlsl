// flags: -T ps_5_1 --target glsl450
Texture2D picture : register(t0, space1); // error: lacks register spaces; only glsl-vulkan has them
float4 main() : SV_Target
{
    return picture[uint2(0, 0)];
}
