// flags: -T ps_5_1 --target wgsl
Texture2D images[4];
float4 main(uint which : WHICH) : SV_Target
{
    return images[which].Load(0); // error: WGSL has no resource arrays that are indexed at run time
}
