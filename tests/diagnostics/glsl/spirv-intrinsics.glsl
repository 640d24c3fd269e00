// flags: --stage rgen --target-env=vulkan1.2
#version 460
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_shader_invocation_reorder : require
#extension GL_ARM_tensors : require
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 32);
spirv_decorate_string(5635, "name") spirv_decorate(0) float marked;
layout(location = 1) spirv_storage_class(5338) vec4 moved;
spirv_instruction(set = "GLSL.std.450", id = 35) float split(float x, spirv_by_reference float i);
spirv_instruction(id = 70000) void late(spirv_literal int x); // error: an opcode
spirv_instruction(extensions = ["A"]) void nameless(); // error: expected 'id ='
spirv_literal int number; // error: cannot qualify
uniform spirv_type(id = 5341) unbound; // error: needs a binding
layout(binding = 1) uniform hitObjectEXT stored; // error: cannot be a uniform
layout(binding = 2) readonly uniform tensorARM<float, 2> weights;
layout(location = 0) hitObjectAttributeEXT vec2 corner;
void trace(accelerationStructureEXT scene) {}
void main()
{
    trace(accelerationStructureEXT(uvec2(8))); // error: pass the address
    hitObjectEXT hit;
    hitObjectGetAttributesEXT(hit, 0);
    hitObjectExecuteShaderEXT(hit, 3); // error: no payload before this has the location 3
    tensorSizeARM(weights, 2); // error: the dimension
    tensorWriteARM(weights, uint[](0, 0), 1.0); // error: cannot write
    tensorReadARM(weights, uint[](0), marked); // error: no overload
}
