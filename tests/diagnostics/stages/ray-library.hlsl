// flags: -T lib_6_3 -spirv -fspv-target-env=vulkan1.2
struct Payload { float3 colour; bool hit; };
struct Sphere { float3 normal; };
RaytracingAccelerationStructure scene;
RWTexture2D<float4> image;
static uint bounces = 1;

Payload trace(float3 direction)
{
    RayDesc ray = {0, 0, 0, 0.1, direction, 100};
    Payload payload = (Payload)0;
    TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 0, bounces++, ray, payload);
    return payload;
}

[shader("raygeneration")]
void start() { image[DispatchRaysIndex().xy] = float4(trace(float3(0, 0, 1)).colour, 1); }

[shader("intersection")]
void intersect() { ReportHit(1, 0, (Sphere)1); }

[shader("anyhit")]
void filter(inout Payload payload, Sphere sphere)
{
    payload.hit = true;
    if (sphere.normal.x < 0)
        IgnoreHit();
}

[shader("closesthit")]
void shade(inout Payload payload, Sphere sphere)
{
    payload = trace(sphere.normal);
    CallShader(0, payload);
}

[shader("callable")]
void darken(inout Payload payload) { payload.colour *= 0.5; }
