#pragma once
// The strength of all light.
#define EXPOSURE 1.5
#define SCALED(value) ((value) * EXPOSURE)

struct Light {
    float3 direction; // Towards the light.
    float intensity;
};

cbuffer Lights : register(b1) {
    float ambient;
    float3 tint;
    Light lights[LIGHT_COUNT];
};

static const float3 UP = float3(0, 1, 0) * 2;

// Lambert's law.
float shade(Light light, float3 normal)
{
    return saturate(dot(light.direction, normal)) * light.intensity;
}

float shade(float3 normal)
{
    return SCALED(ambient * dot(normal, UP));
}
