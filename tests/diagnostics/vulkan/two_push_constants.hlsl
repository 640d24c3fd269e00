// flags: -T vs_6_0 -spirv
struct Block {
    float4 value;
};
[[vk::push_constant]] Block first;
[[vk::push_constant]] Block second;

float4 main() : SV_Position
{
    float4 sum = first.value;
    return sum + second.value; // error: only one block of push constants
}
