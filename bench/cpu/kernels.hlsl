// The six kernels. KERNEL chooses one; all are compute shaders, so that no rasteriser is timed.
#if KERNEL == 0 // Mandelbrot
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    float2 c = float2(int2(id.xy)) * (3.0 / 1024) - float2(2, 1.5), z = c;
    uint i = 0;
    for (; i < 256; i++) {
        if (z.x * z.x + z.y * z.y > 4)
            break;
        z = c + float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y);
    }
    result[id.y * 1024 + id.x] = i;
}

#elif KERNEL == 1 // Black-Scholes
[[vk::binding(0)]] RWStructuredBuffer<float> result;
[[vk::binding(1)]] StructuredBuffer<float> numbers;
float normal(float x)
{
    float k = 1 / (1 + 0.2316419 * abs(x));
    float w = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    w *= 0.39894228 * exp(-0.5 * x * x);
    return x > 0 ? 1 - w : w;
}
[numthreads(256, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    float spot = 1 + numbers[id.x], strike = 1 + numbers[id.x + (1 << 22)], years = 0.5 + numbers[id.x + (2 << 22)];
    float spread = 0.3 * sqrt(years), d = (log(spot / strike) + 0.065 * years) / spread;
    result[id.x] = spot * normal(d) - strike * exp(-0.02 * years) * normal(d - spread);
}

#elif KERNEL == 2 // Four-bone skinning
struct Vertex { float4 position, weights, bones; };
[[vk::binding(0)]] RWStructuredBuffer<float4> result;
[[vk::binding(1)]] StructuredBuffer<Vertex> vertices;
[[vk::binding(2)]] StructuredBuffer<float4> rows;
[numthreads(256, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    Vertex v = vertices[id.x];
    float3 sum = 0;
    [unroll] for (int i = 0; i < 4; i++) {
        int row = 3 * int(v.bones[i] * 64);
        sum += v.weights[i] * float3(dot(rows[row], v.position), dot(rows[row + 1], v.position), dot(rows[row + 2], v.position));
    }
    result[id.x] = float4(sum, 1);
}

#elif KERNEL == 3 // Tiled matrix product
[[vk::binding(0)]] RWStructuredBuffer<float> result;
[[vk::binding(1)]] StructuredBuffer<float> numbers;
groupshared float left[16][16], right[16][16];
[numthreads(16, 16, 1)] void main(uint3 id : SV_DispatchThreadID, uint3 at : SV_GroupThreadID)
{
    float sum = 0;
    for (uint tile = 0; tile < 512; tile += 16) {
        left[at.y][at.x] = floor(8 * numbers[id.y * 512 + tile + at.x]);
        right[at.y][at.x] = floor(8 * numbers[(512 + tile + at.y) * 512 + id.x]);
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0; k < 16; k++)
            sum += left[at.y][k] * right[k][at.x];
        GroupMemoryBarrierWithGroupSync();
    }
    result[id.y * 512 + id.x] = sum;
}

#elif KERNEL == 4 // Histogram
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> words;
groupshared uint bins[256];
[numthreads(256, 1, 1)] void main(uint3 group : SV_GroupID, uint at : SV_GroupIndex)
{
    bins[at] = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint i = 0; i < 16; i++) {
        uint word = words[(group.x * 16 + i) * 256 + at];
        [unroll] for (uint shift = 0; shift < 32; shift += 8)
            InterlockedAdd(bins[word >> shift & 255], 1);
    }
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(result[at], bins[at]);
}

#else // GGX shading with three trilinear textures
[[vk::binding(0)]] RWStructuredBuffer<float4> result;
[[vk::binding(3)]] Texture2D albedo;
[[vk::binding(4)]] Texture2D normals;
[[vk::binding(5)]] Texture2D material;
[[vk::binding(6)]] SamplerState trilinear;
[numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    float2 uv = float2(int2(id.xy)) * (2.8 / 1024), across = float2(2.8 / 1024, 0);
    float3 colour = albedo.SampleGrad(trilinear, uv, across, across.yx).rgb;
    float3 n = normalize(normals.SampleGrad(trilinear, uv, across, across.yx).xyz + float3(-0.5, -0.5, 1));
    float2 surface = material.SampleGrad(trilinear, uv, across, across.yx).xy;
    float3 light = float3(0.48, 0.6, 0.64), halfway = normalize(light + float3(0, 0, 1));
    float rough = 0.5 + 0.5 * surface.x, a = rough * rough, lit = saturate(dot(n, light));
    float d = dot(n, halfway) * dot(n, halfway) * (a * a - 1) + 1;
    float hidden = lerp(lit, 1, a / 2) * lerp(n.z, 1, a / 2);
    float3 fresnel = lerp(lerp((float3)0.04, colour, surface.y), 1, pow(1 - halfway.z, 5));
    result[id.y * 1024 + id.x] = float4(lit * (colour * (1 - surface.y) + fresnel * a * a / (4 * d * d * hidden)) / 3.14159, 1);
}
#endif
