// flags: -T ms_6_5 -spirv -fspv-target-env=vulkan1.3
struct Payload { float4 at; };

[outputtopology("triangle")]
[numthreads(1, 1, 1)]
void main(out indices uint3 corners[1], // error: without an output of 'vertices'
          out payload Payload given) // error: can only read its payload
{
}
