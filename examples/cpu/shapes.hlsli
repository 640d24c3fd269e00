// A library of distance functions, with its tests:  refract test examples/cpu/shapes.hlsli

float sphere(float3 p, float radius)
{
    return length(p) - radius;
}

float torus(float3 p, float radius, float thickness)
{
    return length(float2(length(p.xz) - radius, p.y)) - thickness;
}

float box(float3 p, float3 half_size)
{
    float3 beyond = abs(p) - half_size;
    return length(max(beyond, 0)) + min(max(beyond.x, max(beyond.y, beyond.z)), 0);
}

// Blends two shapes where they are nearer to each other than `reach`.
float smooth_min(float a, float b, float reach)
{
    float overlap = max(reach - abs(a - b), 0);
    return min(a, b) - overlap * overlap / (4 * reach);
}

[test] void distances_are_signed()
{
    assert(sphere(float3(3, 4, 0), 1) == 4);
    assert(torus(float3(2, 0, 0), 2, 0.5) == -0.5);
    assert(box(0, float3(1, 2, 3)) == -1);
}

[test] void blending_only_adds_matter()
{
    for (float a = -1; a < 1; a += 0.125)
        assert(smooth_min(a, 0.25, 0.5) <= min(a, 0.25));
    assert(smooth_min(1, 5, 0.5) == 1);
}
