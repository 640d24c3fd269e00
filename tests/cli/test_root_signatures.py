"""Root signatures, from their text to the words of the RTS0 part."""

import struct

from command_case import CommandCase

APPEND = UNBOUNDED = 0xFFFFFFFF
PART_OFFSET = 44


def float_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


class RootSignatureTest(CommandCase):
    def arguments(self, text: str, version: str) -> list[str]:
        self.write("a.hlsl", f'#define ROOT "{text}"\n')
        return ["-T", f"rootsig_{version}", "-E", "ROOT", "a.hlsl"]

    def words(self, text: str, version: str = "1_1") -> list[int]:
        part = self.compile(*self.arguments(text, version))[PART_OFFSET:]
        return [word for (word,) in struct.iter_unpack("<I", part)]

    def test_empty(self) -> None:
        self.assertEqual(self.words(""), [2, 0, 24, 0, 24, 0])

    def test_constants_and_descriptors(self) -> None:
        text = (
            "RootFlags(ALLOW_STREAM_OUTPUT | deny_pixel_shader_root_access),"
            "RootConstants(b1, num32BitConstants = 3, space = 2),"
            "UAV(visibility = SHADER_VISIBILITY_HULL, u4, flags = DATA_STATIC)"
        )
        header, parameters = [2, 2, 24, 0, 72, 0x60], [1, 0, 48, 4, 2, 60]
        self.assertEqual(self.words(text), [*header, *parameters, 1, 2, 3, 4, 0, 8])

    def test_version_1_0_has_no_flags(self) -> None:
        text = "DescriptorTable(CBV(b0, offset = 5), SRV(t1, numDescriptors = unbounded))"
        table = [0, 0, 36, 2, 44]
        self.assertEqual(
            self.words(text, "1_0"),
            [1, 1, 24, 0, 84, 0, *table, 2, 1, 0, 0, 5, 0, UNBOUNDED, 1, 0, APPEND],
        )

    def test_static_sampler(self) -> None:
        text = (
            "StaticSampler(s3, filter = FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT,"
            "addressV = TEXTURE_ADDRESS_BORDER, mipLODBias = -1.5f, maxLOD = 4)"
        )
        self.assertEqual(
            self.words(text)[6:],
            [0x94, 1, 4, 1, float_bits(-1.5), 16, 4, 2, 0, float_bits(4), 3, 0, 0],
        )

    def test_errors(self) -> None:
        cases = {
            "CBV(t0)": "expected a 'b' register",
            "CBV(b0": "expected ')' but found the end, at character 7",
            "CBV(b0) CBV(b1)": "expected ','",
            "CBV(b0, space = 1, space = 1)": "space is given twice",
            "CBV(b4294967296)": "expected a 'b' register",
            "RootConstants(b0)": "lacks num32BitConstants",
            "SRV(t1), DescriptorTable(SRV(t0, numDescriptors = 2))": "t0 of space 0 overlaps",
            "DescriptorTable(SRV(t0), Sampler(s0))": "mixes samplers",
            "DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0))": "needs an offset",
            "DescriptorTable(SRV(t0, numDescriptors = 0))": "no descriptors",
            "CBV(b0, flags = DATA_STATIC | DATA_VOLATILE)": "flags that do not suit",
            "RootConstants(b0, num32BitConstants = 62), CBV(b1), DescriptorTable(SRV(t0))": (
                "take 65 words"
            ),
            "StaticSampler(s0, filter = FILTER_)": "a value for filter",
        }
        for text, message in cases.items():
            with self.subTest(text):
                self.assertIn(message, self.errors(*self.arguments(text, "1_1")))
        self.assertIn("need version 1.1", self.errors(*self.arguments("CBV(b0, flags=0)", "1_0")))

    def test_a_shader_must_get_its_resources(self) -> None:
        self.write(
            "a.hlsl", "float4 c; [RootSignature(ROOT)] float4 main() : SV_Target { return c; }"
        )
        shader = ["-T", "ps_5_1", "a.hlsl", "-D"]
        self.assertIn(b"RTS0", self.compile(*shader, 'ROOT="CBV(b0)"'))
        self.assertNotIn(b"RTS0", self.compile(*shader, 'ROOT="CBV(b0)"', "-Qstrip_rootsignature"))
        for text in (
            "CBV(b1)",
            "CBV(b0, visibility = SHADER_VISIBILITY_VERTEX)",
            "RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), CBV(b0)",
        ):
            self.assertIn("'$Globals' at b0", self.errors(*shader, f'ROOT="{text}"'))
