// flags: --stage comp --target-env=vulkan1.2
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 3) in;
layout(buffer_reference) buffer Node { Node next; mat3 m; u8vec4 bytes; };
layout(binding = 0) buffer Data { Node first; int8_t small; f16vec2 pair; uint64_t wide; };

void main()
{
    small = int8_t(first.next.bytes.y) + int8_t(gl_WorkGroupSize.x);
    pair *= 2.0hf;
    (first + 1).m[1].zy = vec2(pair);
    wide = uint64_t(first) + subgroupInclusiveAdd(gl_SubgroupID) + subgroupBallotFindMSB(gl_SubgroupLtMask);
}
