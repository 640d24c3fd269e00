// flags: -T ps_5_0
Texture2D unused : register(s0);
struct Material { Texture2D image; SamplerState filter; };
Material material : register(t1); // error: 'material.filter' needs a 's' register, not 't'

float4 main() : SV_Target { return material.image.Sample(material.filter, 0); }
