"""SPIR-V does with one instruction what the IR does to each part. tests/shaders has the values."""

from command_case import CommandCase


class TightSpirvTest(CommandCase):
    def listing(self, declarations: str, body: str) -> str:
        self.write(
            "tight.hlsl",
            f"{declarations}\nfloat4 main(float4 v : V, uint i : I) : SV_Target {{ {body} }}",
        )
        self.run_command("-spirv", "-T", "ps_6_0", "-Fc", "out.txt", "-Fo", "out.spv", "tight.hlsl")
        self.run_command("out.spv", program="spirv-val")
        return self.text("out.txt")

    def test_matrix_is_loaded_and_scaled_once(self) -> None:
        code = self.listing("float4x4 a, b;", "return mul(v, a * v.x + b);")
        self.assertEqual(code.count("OpAccessChain"), 2)
        self.assertEqual(code.count("OpMatrixTimesScalar"), 1)

    def test_product_is_cut_down_in_place_of_each_row(self) -> None:
        code = self.listing("float4x4 m; float3 n;", "return float4(mul(n, (float3x3)m), 1);")
        self.assertEqual(code.count("OpVectorShuffle"), 1)

    def test_stores_to_every_element_are_one(self) -> None:
        body = "float a[3]; a[0] = v.x; a[1] = v.y; a[2] = v.z; a[i] = 0; return a[i / 2];"
        self.assertEqual(self.listing("", body).count("OpStore"), 3)

    def test_branches_share_an_address_but_not_its_load(self) -> None:
        body = "[branch] if (i) v *= scale; else v += scale; return v;"
        code = self.listing("float4 scale;", body)
        before, _, after = code.partition("OpSelectionMerge")
        self.assertEqual((before.count("OpAccessChain"), after.count("OpAccessChain")), (1, 0))
        self.assertEqual(after.count("OpLoad"), 2)

    def test_halves_of_a_word_are_unpacked_together(self) -> None:
        code = self.listing("", "return f16tof32(i) * f16tof32(i >> 16);")
        self.assertEqual(code.count("UnpackHalf2x16"), 1)
