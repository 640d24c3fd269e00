// Ripples spread from the pointer. Each 2D texture shows a test pattern.

Texture2D    tiles;
SamplerState bilinear;

cbuffer Pool
{
    float  time;
    float2 resolution;
    float2 mouse;

    float  depth      = 0.4;  // 0..1
    float  frequency  = 38;   // 5..80
    float3 waterColor = float3(0.35, 0.85, 1.0);
};

float4 main(float4 pixel : SV_Position) : SV_Target
{
    float2 away = (pixel.xy - mouse) / resolution.y;
    float reach = length(away) + 0.001;
    float wave = cos(frequency * reach - 4 * time) * exp(-2.5 * reach);
    float3 normal = normalize(float3(away / reach * wave * saturate(12 * reach), 2));

    float2 place = pixel.xy / resolution.y + 0.15 * depth * normal.xy;
    float3 color = tiles.Sample(bilinear, place).rgb * lerp(1, waterColor, depth);
    float glint = pow(saturate(dot(normal, normalize(float3(-0.3, -0.3, 1)))), 90);
    return float4(color * (0.85 - 0.6 * normal.y) + 0.6 * glint, 1);
}
