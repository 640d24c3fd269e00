// flags: -T ps_5_1 --target wgsl
Texture2D image : register(t200); // error: WGSL has no binding for the register t200
float4 main() : SV_Target
{
    return image.Load(0);
}
