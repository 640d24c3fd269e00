// flags: -T ps_6_0 -spirv
[[vk::stencil_ref_unchanged_front]] // error: needs 'vk::early_and_late_tests'
float4 main(centroid int id : ID) : SV_Target // error: can only be 'nointerpolation'
{
    return id;
}
