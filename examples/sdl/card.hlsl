// A card that turns. Change anything here while the program runs, and save the file.
cbuffer Placement
{
    float2 scale;
    float angle;
};

cbuffer Paint
{
    float3 tint;
    float brightness;
};

Texture2D pattern;
SamplerState nearest;

struct Corner
{
    float4 position : SV_Position;
    float2 turned : TURNED; // The pixel shader does not read this, so it is dropped.
    float2 uv : TEXCOORD;
    float shade : SHADE;
};

Corner place(float2 position : POSITION, float2 uv : TEXCOORD)
{
    float s = sin(angle), c = cos(angle);
    Corner corner;
    corner.turned = mul(float2x2(c, -s, s, c), position);
    corner.position = float4(corner.turned * scale, 0, 1);
    corner.uv = uv;
    corner.shade = 0.5;
    return corner;
}

float4 paint(float shade : SHADE, float2 uv : TEXCOORD) : SV_Target
{
    float3 colour = pattern.Sample(nearest, uv).rgb * tint;
    return float4(colour * shade * brightness, 1);
}
