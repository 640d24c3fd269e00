// flags: -T lib_6_5 -spirv -fspv-target-env=vulkan1.2
struct Payload {
    float4 color;
    bool is_lit;
};
struct Attributes {
    float2 at;
};
struct Record {
    float3x3 basis;
};
RaytracingAccelerationStructure scenes[];
RWTexture2D<float4> image : register(u0, space1);
[[vk::shader_record_ext]] ConstantBuffer<Record> record;

[shader("raygeneration")]
void generate()
{
    RayDesc ray = {float3(DispatchRaysIndex()), 0, record.basis[2], 100};
    Payload payload = (Payload)0;
    TraceRay(scenes[NonUniformResourceIndex(WaveGetLaneIndex())], 0, 0xff, 0, 1, 0, ray, payload);
    CallShader(1, payload);
    image[DispatchRaysIndex().xy] = payload.color;
}

[shader("intersection")]
void intersect()
{
    Attributes attributes = {ObjectRayOrigin().xy};
    for (float t = RayTMin(); t < RayTCurrent(); t++)
        if (ReportHit(t, 1, attributes))
            break;
}

[shader("anyhit")]
void filter(inout Payload payload, Attributes attributes)
{
    for (uint i = 0; i < InstanceID(); i++) {
        payload.color.x += RayTCurrent();
        if (attributes.at.x > i)
            IgnoreHit();
    }
    AcceptHitAndEndSearch();
}

[shader("closesthit")]
void shade(inout Payload payload, Attributes attributes)
{
    RayQuery<RAY_FLAG_NONE> query;
    RayDesc ray = {mul(ObjectToWorld3x4(), float4(0, 0, 0, 1)), 0, WorldRayDirection(), 1};
    query.TraceRayInline(scenes[0], 0, 0xff, ray);
    while (query.Proceed())
        query.CommitProceduralPrimitiveHit(query.CandidateObjectToWorld3x4()._m03);
    payload.is_lit = query.CommittedStatus() == COMMITTED_NOTHING;
}

[shader("callable")]
void adjust(inout Payload payload)
{
    payload.color *= payload.is_lit;
}
