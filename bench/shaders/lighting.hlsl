// flags: -T ps_6_0 -E main
// A forward pixel shader: normal mapping, microfacet lighting and filtered shadows.

#define MAX_LIGHTS 16
static const float PI = 3.14159265;

struct Light
{
    float3 position;
    float range;
    float3 colour;
    int shadow_layer; // Negative if the light casts no shadow.
    float4x4 to_shadow_map;
};

cbuffer Frame : register(b0)
{
    float3 eye;
    uint light_count;
    float3 ambient;
    float shadow_texel;
    Light lights[MAX_LIGHTS];
};

Texture2D albedo_map : register(t1);
Texture2D normal_map : register(t2);
Texture2D<float2> finish_map : register(t3); // Roughness and metalness.
Texture2DArray<float> shadow_maps : register(t4);
SamplerState surface_sampler : register(s5);
SamplerComparisonState shadow_sampler : register(s6);

struct Pixel
{
    float4 screen : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
};

struct Surface
{
    float3 albedo;
    float3 normal;
    float roughness;
    float metalness;
};

Surface read_surface(Pixel pixel)
{
    float3 normal = normalize(pixel.normal);
    float3 tangent = normalize(pixel.tangent.xyz);
    float3x3 frame = float3x3(tangent, cross(normal, tangent) * pixel.tangent.w, normal);
    float2 finish = finish_map.Sample(surface_sampler, pixel.uv);

    Surface surface;
    surface.albedo = albedo_map.Sample(surface_sampler, pixel.uv).rgb;
    surface.normal = normalize(mul(normal_map.Sample(surface_sampler, pixel.uv).xyz * 2 - 1, frame));
    surface.roughness = max(finish.x, 0.04);
    surface.metalness = finish.y;
    return surface;
}

float visibility(Light light, float3 position)
{
    if (light.shadow_layer < 0)
        return 1;
    float4 projected = mul(light.to_shadow_map, float4(position, 1));
    projected.xyz /= projected.w;

    float sum = 0;
    [unroll] for (int y = -1; y <= 1; y++)
    {
        [unroll] for (int x = -1; x <= 1; x++)
        {
            float3 at = float3(projected.xy + float2(x, y) * shadow_texel, light.shadow_layer);
            sum += shadow_maps.SampleCmpLevelZero(shadow_sampler, at, projected.z);
        }
    }
    return sum / 9;
}

float3 reflectance(Surface surface, float3 to_light, float3 to_eye)
{
    float3 halfway = normalize(to_light + to_eye);
    float light_cosine = saturate(dot(surface.normal, to_light));
    float eye_cosine = saturate(dot(surface.normal, to_eye));
    float half_cosine = saturate(dot(surface.normal, halfway));

    float alpha = surface.roughness * surface.roughness;
    float spread = half_cosine * half_cosine * (alpha * alpha - 1) + 1;
    float distribution = alpha * alpha / (PI * spread * spread);
    float masking = 0.5 / (lerp(2 * light_cosine * eye_cosine, light_cosine + eye_cosine, alpha) + 1e-5);
    float3 head_on = lerp(float3(0.04, 0.04, 0.04), surface.albedo, surface.metalness);
    float3 fresnel = head_on + (1 - head_on) * pow(1 - saturate(dot(halfway, to_eye)), 5);

    float3 diffuse = (1 - fresnel) * (1 - surface.metalness) * surface.albedo / PI;
    return (diffuse + fresnel * distribution * masking) * light_cosine;
}

float4 main(Pixel pixel) : SV_Target
{
    Surface surface = read_surface(pixel);
    float3 to_eye = normalize(eye - pixel.position);
    float3 colour = ambient * surface.albedo;
    for (uint i = 0; i < light_count; i++)
    {
        float3 offset = lights[i].position - pixel.position;
        float reach = length(offset) / lights[i].range;
        if (reach >= 1)
            continue;
        float falloff = (1 - reach * reach) * (1 - reach * reach);
        colour += lights[i].colour * falloff * visibility(lights[i], pixel.position) *
                  reflectance(surface, normalize(offset), to_eye);
    }
    return float4(colour / (1 + colour), 1);
}
