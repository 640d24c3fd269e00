// flags: -T lib_6_3 -spirv -fspv-target-env=vulkan1.1
[shader("raygeneration")]
void generate() // error: ray tracing needs -fspv-target-env=vulkan1.1spirv1.4
{
}
