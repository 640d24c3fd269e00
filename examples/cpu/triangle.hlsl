// The shaders of renderer.c.
cbuffer Scene { float angle; };

float4 turn(float2 corner : POSITION, inout float3 colour : COLOR) : SV_Position
{
    return float4(mul(float2x2(cos(angle), -sin(angle), sin(angle), cos(angle)), corner), 0, 1);
}

float4 paint(float3 colour : COLOR) : SV_Target
{
    clip(length(colour - 1.0 / 3) - 0.15); // A hole in the middle.
    return float4(sqrt(colour), 1);
}
