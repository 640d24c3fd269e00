// flags: -T ps_6_1 -spirv -fspv-extension=SPV_KHR_ray_query
float4 main(uint view : SV_ViewID) : SV_Target // error: needs the extension SPV_KHR_multiview
{
    return view;
}
