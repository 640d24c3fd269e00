"""Where vk::RawBufferStore puts the parts of a value."""

import re

from command_case import CommandCase

COPY = """
struct Record { float a; float3 b; float2 c; float4 d; bool e; };
uint64_t source, destination;
[numthreads(1, 1, 1)]
void main()
{
    vk::RawBufferStore(destination, vk::RawBufferLoad<Record>(source, 16), 16);
}
"""


class DeviceAddressTest(CommandCase):
    def accesses(self, *flags: str) -> tuple[list[int], list[int]]:
        """The offsets that are added to either address, and the alignment of each access."""
        self.write("copy.hlsl", COPY)
        self.run_command("-T", "cs_6_0", "-spirv", *flags, "-Fo", "copy.spv", "copy.hlsl")
        self.run_command("copy.spv", program="spirv-val")
        text = self.run_command("copy.spv", program="spirv-dis").stdout
        offsets = re.findall(r"OpIAdd %ulong %\w+ %ulong_(\d+)", text)
        return list(map(int, offsets)), list(map(int, re.findall(r"Aligned (\d+)", text)))

    def test_default_layout(self) -> None:
        self.assertEqual(self.accesses(), ([4, 16, 32, 48] * 2, [16, 4, 16, 16, 16] * 2))

    def test_scalar_layout(self) -> None:
        expected = ([4, 16, 24, 40] * 2, [16, 4, 16, 8, 8] * 2)
        self.assertEqual(self.accesses("-fvk-use-scalar-layout"), expected)

    def test_gl_layout(self) -> None:
        self.assertEqual(self.accesses("-fvk-use-gl-layout"), ([16, 32, 48, 64] * 2, [16] * 10))
