"""What a WebGPU host sees of the WGSL: bindings, locations, types and directives."""

from command_case import PROJECT
from reflection_case import Json, ReflectionCase

RESOURCES = """\
cbuffer Frame : register(b1) { float4 tint; };
Texture2D maps[3] : register(t2, space1);
Texture2D shadow : register(t0);
SamplerComparisonState compare : register(s3);
float4 main(float4 p : POSITION) : OUTPUT
{
    return tint + maps[2].Load(0) + shadow.SampleCmpLevelZero(compare, p.xy, p.z);
}
"""


class WgslTest(ReflectionCase):
    def symbols(self, source: str, flags: str) -> dict[str, Json]:
        """Dawn must accept the code too."""
        symbols = self.reflect(source, f"--target wgsl {flags}")["symbols"]
        judge = PROJECT / "tests" / "runner" / "webgpu" / "judge.mjs"
        self.assertEqual(self.run_command(str(judge), "object", program="node").stdout, "")
        return {symbol["name"]: symbol for symbol in symbols}

    def bindings(self, source: str, flags: str) -> dict[str, int]:
        return {name: symbol["binding"] for name, symbol in self.symbols(source, flags).items()}

    def test_each_class_of_register_has_its_own_bindings(self) -> None:
        symbols = self.symbols(RESOURCES.replace("OUTPUT", "SV_Target"), "-T ps_5_1")
        expected = {"Frame": 1, "maps_2": 104, "shadow": 100, "compare": 53}
        self.assertEqual({name: symbols[name]["binding"] for name in expected}, expected)
        self.assertEqual(symbols["maps_2"]["element"], 2)
        self.assertEqual(symbols["shadow"]["type"], "texture_depth_2d")
        self.assertEqual(symbols["compare"]["type"], "sampler_comparison")
        self.assertIn("@group(1) @binding(104) var maps_2", self.text("object"))

    def test_the_vertex_stage_has_its_own_bindings(self) -> None:
        bindings = self.bindings(RESOURCES.replace("OUTPUT", "SV_Position"), "-T vs_5_1")
        self.assertEqual((bindings["Frame"], bindings["maps_2"]), (501, 604))

    def test_storage_textures_and_counters(self) -> None:
        source = """
            AppendStructuredBuffer<float2> list : register(u2);
            RWTexture2D<float> plain;
            [[vk::image_format("rgba16f")]] RWTexture3D<float4> given;
            [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
            {
                plain[id.xy] += 1;
                given[id] = 2;
                list.Append(id.xy);
            }"""
        symbols = self.symbols(source, "-T cs_5_0")
        self.assertEqual(symbols["plain"]["type"], "texture_storage_2d<r32float, read_write>")
        self.assertEqual(symbols["given"]["type"], "texture_storage_3d<rgba16float, write>")
        self.assertEqual(symbols["list"]["binding"], 302)
        self.assertEqual(symbols["list_counter"]["binding"], 402)

    def test_locations_follow_the_declarations(self) -> None:
        source = """
            float4 main(float4 p : SV_Position, float a : A, float2x2 b : B, uint c : C)
                : SV_Target2
            { return b[0].x * b[0].y + c; }"""
        bindings = self.bindings(source, "-T ps_4_0")
        self.assertEqual(bindings, {"in_B0": 1, "in_B1": 2, "in_C0": 3, "SV_TARGET2": 2})

    def test_locations_follow_the_semantics_below_model_4(self) -> None:
        source = """
            float4 main(float4 c : COLOR1, float3 n : NORMAL, float2 uv : TEXCOORD3) : COLOR
            { return c + n.x + uv.x; }"""
        expected = {"in_COLOR1": 11, "in_NORMAL0": 12, "in_TEXCOORD3": 3, "COLOR0": 0}
        self.assertEqual(self.bindings(source, "-T ps_3_0"), expected)

    def test_extensions_are_enabled(self) -> None:
        source = """
            [[vk::constant_id(3)]] const float gain = 2;
            cbuffer Halves { half4 tint; };
            void main(half2 uv : UV, uint id : SV_PrimitiveID,
                      [[vk::location(0), vk::index(0)]] out float4 first : SV_Target0,
                      [[vk::location(0), vk::index(1)]] out float4 second : SV_Target1)
            {
                first = tint * ddx(uv.x) * gain;
                second = id ? WaveActiveSum(uv.y) : 0;
            }"""
        self.symbols(source, "-T ps_6_2 -enable-16bit-types -HV 2021")
        for extension in ("f16", "subgroups", "primitive_index", "dual_source_blending"):
            self.assertIn(f"enable {extension};", self.text("object"))
        self.assertIn("@id(3) override gain: f32 = 2.0;", self.text("object"))
