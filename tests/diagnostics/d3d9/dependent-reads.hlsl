// flags: -T ps_2_0
sampler2D chain;

float4 main(float2 at : TEXCOORD0) : COLOR // error: allows 3 levels of dependent texture reads
{
    for (int i = 0; i < 5; i++)
        at = tex2D(chain, at).xy;
    return at.xyxy;
}
