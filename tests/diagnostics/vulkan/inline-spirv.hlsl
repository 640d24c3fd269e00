// flags: -T cs_6_0 -spirv
[[vk::ext_instruction(81)]] uint lane(uint4 v, [[vk::ext_literal]] uint index);
[[vk::ext_instruction(62)]] void store([[vk::ext_reference]] uint place, uint value);
[[vk::ext_builtin_input(24)]] static uint3 count; // error: must be 'static const'
[[vk::ext_decorate_string(5636, "a")]] void helper() {} // error: a function cannot be decorated

struct Base { int a; };
struct Other { int b; };
vk::BufferPointer<Base, 4> base;

[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    lane(0, index); // error: must be a constant scalar
    store(index + 1, 0); // error: must be a variable of type 'uint'
    vk::static_pointer_cast<Other, 4>(base); // error: only gives a pointer to a base
    vk::reinterpret_pointer_cast<Other, 8>(base); // error: cannot raise a pointer's alignment
}
