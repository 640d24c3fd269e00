#pragma once

struct Light {
    float3 direction;
    float3 color;
};

// Blinn-Phong. All vectors have unit length and point away from the surface.
float3 shade(Light light, float3 normal, float3 view, float3 albedo, float shininess)
{
    float diffuse = saturate(dot(normal, light.direction));
    float specular = pow(saturate(dot(normal, normalize(light.direction + view))), shininess);
    return light.color * diffuse * (albedo + specular);
}
