// flags: -T ps_5_0 -spirv
struct Surface { float3 normal; };
Texture2D albedo;
SamplerState smooth;
Textur2D other; // error: unknown type name 'Textur2D'; did you mean 'Texture2D'?
float4x4 world;

float4 main(float4 position : POSITION) : SV_Target
{
    Surface surface;
    Surfce second; // error: did you mean 'Surface'?
    flaot3 color; // error: did you mean 'float3'?
    surface.nromal = 0; // error: did you mean 'normal'?
    color = normalise(position.xyz); // error: did you mean 'normalize'?
    albedo.sample(smooth, position.xy); // error: did you mean 'Sample'?
    position = position * world; // error: did you mean mul()?
    return postion; // error: did you mean 'position'?
}
