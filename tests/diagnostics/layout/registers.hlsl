// flags: -T ps_5_0
Texture2D maps[2] : register(t0);
Texture2D second : register(t1); // error: 'second' at t1 overlaps 'maps'
Texture2D unused : register(t1);
SamplerState high : register(s16); // error: the last register of its kind is s15
RWBuffer<float> sink : register(u0); // error: must be at u1 or above

float4 main(uint i : INDEX) : SV_Target
{
    sink[0] = 1;
    float4 color = maps[i].Load(0); // error: must be constant before shader model 5.1
    return color + second.Sample(high, 0);
}
