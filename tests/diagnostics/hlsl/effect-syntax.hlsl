// flags: -T ps_3_0 -E Shade -spirv
// An entry point compiles out of a whole effect.
string Description = "a" "b";
float Gain < string UIName = "Gain"; float Range[2] = {0, 4}; > = 1;
texture Picture : DIFFUSE < string Name = "a.png"; >;
sampler2D Linear = sampler_state { Texture = <Picture>; MinFilter = linear; AddressU = clamp; };
SamplerState Pair[2] { { Filter = MIN_MAG_MIP_POINT; }, { Filter = ANISOTROPIC; } };
BlendState Additive { BlendEnable[0] = TRUE; };
shared cbuffer Frame { float Time; };

float4 Shade(float2 uv : TEXCOORD(0)) : COLOR { return tex2D(Linear, uv) * Gain; }
float4 Tint(float4 color : COLOR, uniform float by = 2) : COLOR { return color * by; }
PixelShader Shaders[] = {compile ps_2_0 Tint(), compile ps_2_0 Tint(Gain * 2), NULL};

Technique Old < bool Best = true; >
{
    Pass { ColorWriteEnable = RED | GREEN; PixelShader = (Shaders[Time]); VertexShader = asm { vs_1_1 }; }
}
fxgroup Group
{
    technique11 New
    {
        pass One
        {
            SetBlendState(Additive, float4(0, 0, 0, 0), 0xffffffff);
            SetVertexShader(BindInterfaces(Shaders[0], Gain));
            SetPixelShader(CompileShader(ps_5_0, Shade()));
        }
    }
}
