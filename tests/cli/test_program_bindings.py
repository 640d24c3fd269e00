"""--bindings: the numbers in each target's code. test_sdl.py binds through SDL itself."""

import re
from typing import Any

from test_programs import STAGES, TARGETS, ProgramCase

DRAW = """
cbuffer Camera : register(b4) { float4 camera; };
cbuffer Material { float4 material; };
StructuredBuffer<float4> bones;
Texture2D idle, albedo : register(t6), bumps : register(t2), table;
SamplerState soft, sharp;
float4 vs(uint i : SV_VertexID) : SV_Position
{
    return camera + bones[i] + bumps.SampleLevel(sharp, 0, 0);
}
float4 ps() : SV_Target
{
    return camera * material + albedo.Sample(soft, 0) + bumps.Sample(soft, 0) + table[0..xx];
}"""
DISPATCH = """
cbuffer Sizes { float4 sizes; };
RWStructuredBuffer<float4> written;
StructuredBuffer<float4> read;
RWTexture2D<float4> image;
Texture2D loaded, sampled;
SamplerState sharp;
[numthreads(1, 1, 1)] void main(uint2 i : SV_GroupID)
{
    written[0] = image[i] = sizes + read[0] + loaded[i] + sampled.SampleLevel(sharp, 0, 0);
}"""
COMPUTE = ("--compute", "main")


def used(shader: Any, key: str) -> dict[str, int]:
    return {each["name"]: each.get(key) for each in shader["resources"] if each["used"]}


def places(shader: Any) -> str:
    """As `Camera 1:0`, with the set or space first."""
    spaces = used(shader, "space")
    return " ".join(f"{name} {spaces[name]}:{n}" for name, n in used(shader, "binding").items())


class DenseTest(ProgramCase):
    def test_a_resource_has_one_number_on_every_target(self) -> None:
        targets = TARGETS.replace("glsl330,essl300", "glsl450")
        slots = dict(Camera=0, Material=1, soft=2, sharp=3, bones=4, bumps=5, albedo=6, table=7)
        for place, shader in self.reflect(DRAW, targets, *STAGES).items():
            with self.subTest(place):
                self.assertLessEqual(used(shader, "slot").items(), slots.items())
                self.assertEqual(used(shader, "binding"), used(shader, "slot"))
                self.assertEqual(set(used(shader, "space").values()), {0})
        in_code = {
            "spv": r"%albedo Binding 6\b",
            "dxbc": r"albedo .* t6 ",
            "dxil": r"albedo .* t6 ",
            "glsl450": r"binding = 6\) uniform sampler2D albedo",
            "glsl-vulkan": r"set = 0, binding = 6\) uniform texture2D albedo",
            "wgsl": r"@group\(0\) @binding\(6\) var albedo",
            "metal": r"albedo \[\[texture\(6\)\]\]",
            "hlsl": r"albedo : register\(t6\)",
        }
        targets = targets.replace(",cpu", "")
        self.reflect(DRAW, targets, *STAGES, "-Fc", "listing")
        for ending, pattern in in_code.items():
            self.assertRegex(self.text(f"listing.ps.{ending}.txt"), pattern)

    def test_opengl_has_a_unit_for_each_sampler_of_a_texture(self) -> None:
        self.reflect(DRAW, "glsl450", *STAGES)
        text = self.text("out.vs.glsl450") + self.text("out.ps.glsl450")
        units = {name: int(n) for n, name in re.findall(r"(\d+)\) uniform sampler2D (\w+)", text)}
        self.assertEqual(
            units, {"bumps_sharp_vs": 5, "albedo_soft": 6, "table": 7, "bumps_soft": 8}
        )

    def test_what_one_target_uses_has_a_slot_on_all(self) -> None:
        source = DRAW.replace("camera * material", "camera * EXTRA")
        flags = ("--for", "msl", "-DEXTRA=material", "--for", "wgsl", "-DEXTRA=2")
        shaders = self.reflect(source, "wgsl,msl", *STAGES, *flags)
        self.assertEqual(used(shaders["wgsl", "pixel"], "binding")["albedo"], 6)

    def test_different_things_of_one_name_get_two_slots(self) -> None:
        self.write("v.hlsl", "float4 a; float4 main() : SV_Position { return a; }")
        source = "float4 b; float4 ps() : SV_Target { return b; }"
        shaders = self.reflect(source, "wgsl", "--vertex", "v.hlsl", "--pixel", "ps")
        self.assertEqual(list(map(places, shaders.values())), ["$Globals 0:0", "$Globals 0:1"])

    def test_views_follow_the_render_targets_and_counters_have_slots(self) -> None:
        source = """
            AppendStructuredBuffer<uint> list; Texture2D pair[2], last; float4 k;
            float4 vs() : SV_Position { return 0; }
            float4 ps() : SV_Target1 { list.Append(1); return k + pair[1][0..xx] + last[0..xx]; }"""
        for (target, stage), shader in self.reflect(source, "dxbc,spirv,msl", *STAGES).items():
            if stage == "pixel":
                slots = {"$Globals": 0, "list": 2, "pair": 3, "last": 5}
                self.assertEqual(used(shader, "binding"), slots)
                counter = used(shader, "counter_binding")["list"]
                self.assertEqual(counter, None if target == "dxbc" else 1)

    def test_a_root_signature_would_no_longer_fit(self) -> None:
        source = '[RootSignature("CBV(b0)")] float4 vs() : SV_Position { return 0; }'
        self.assertIn("needs --bindings native", self.refusal(source, "dxil", "--vertex=vs"))

    def test_a_combined_sampler_of_glsl_has_the_slot_of_its_texture(self) -> None:
        self.write("s.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }")
        self.write(
            "s.frag",
            "#version 450\nlayout(set = 1, binding = 5) uniform sampler2D t; out vec4 c;\n"
            "void main() { c = texture(t, vec2(0)); }",
        )
        stages = ("--vertex", "s.vert", "--pixel", "s.frag", "-Werror", "-Fh", "s.h")
        shaders = self.reflect("", "dxbc,spirv", *stages)
        self.assertEqual(places(shaders["dxbc", "pixel"]), "t.texture 0:1 t.sampler 0:0")
        self.assertEqual(places(shaders["spirv", "pixel"]), "t 0:1")
        self.assertIn("s_slot_t_sampler = 0 };\nenum { s_slot_t = 1 };", self.text("s.h"))

    def test_limits(self) -> None:
        source = "Texture2D all[]; RWBuffer<float4> o; [numthreads(1, 1, 1)] void main() { %s; }"
        messages = self.refusal(source % "o[0] = all[1][0..xx]", "dxil", *COMPUTE, "--model", "6_0")
        self.assertIn("'all' takes no fixed number of slots", messages)
        source = source.replace("all[]", "t; SamplerState s[16]")
        body = "o[0] = t.SampleLevel(s[15], 0, 0)"
        self.assertIn("Metal has 16 sampler", self.refusal(source % body, "msl", *COMPUTE))
        self.assertIn("s15", self.refusal(source % body, "dxbc", *COMPUTE))


class SdlTest(ProgramCase):
    def test_drawing(self) -> None:
        shaders = self.reflect(DRAW, "spirv,dxbc,dxil,msl", *STAGES, "--bindings", "sdl")
        for target in ("spirv", "dxbc", "dxil"):
            self.assertEqual(
                places(shaders[target, "vertex"]), "Camera 1:0 bones 0:1 bumps 0:0 sharp 0:0"
            )
            self.assertEqual(
                places(shaders[target, "pixel"]),
                "Camera 3:0 Material 3:1 albedo 2:1 bumps 2:0 table 2:2 soft 2:1",
            )
        in_tables = "Camera 0:0 bones 0:1 bumps 0:0 sharp 0:0"
        self.assertEqual(places(shaders["msl", "vertex"]), in_tables)
        self.assertNotIn("buffer_sizes", self.text("out.vs.metal"))
        self.assertEqual(used(shaders["msl", "pixel"], "slot")["table"], 0)

    def test_computing(self) -> None:
        shaders = self.reflect(DISPATCH, "spirv,dxil,msl", *COMPUTE, "--bindings", "sdl")
        in_sets = "Sizes 2:0 written 1:1 read 0:2 image 1:0 loaded 0:1 sampled 0:0 sharp 0:0"
        in_tables = "Sizes 0:0 written 0:2 read 0:1 image 0:2 loaded 0:1 sampled 0:0 sharp 0:0"
        self.assertEqual([places(each) for each in shaders.values()], [in_sets, in_sets, in_tables])

    def test_attributes_are_texture_coordinates_on_direct3d(self) -> None:
        source = "float4 vs(float4x2 m : M, float4 p : SV_Position) : SV_Position { return p; }"
        for shader in self.reflect(source, "dxbc,dxil", "--vertex=vs", "--bindings=sdl").values():
            inputs = shader["entry_points"][0]["inputs"]
            semantics = [(each["semantic"], each["index"]) for each in inputs]
            self.assertEqual(semantics, [("TEXCOORD", 0), ("TEXCOORD", 2)])

    def test_what_it_lacks(self) -> None:
        blocks = "".join(f"cbuffer B{i} {{ float b{i}; }};" for i in range(5))
        cases = {
            "Buffer<float> b;|b[0]": "SDL has no typed buffers",
            "Texture2D t[2];|t[1][0..xx]": "no arrays of resources",
            "RWByteAddressBuffer b;|b.Load(0)": "no writable resources outside compute",
            f"{blocks}|b0 + b1 + b2 + b3 + b4": "'B4' does not fit: SDL has slots for 4 constant",
            "ByteAddressBuffer b; uint f() { uint n; b.GetDimensions(n); return n; }|f()": "size",
        }
        for case, message in cases.items():
            source = "%s float4 vs() : SV_Position { return %s; }" % tuple(case.split("|"))
            self.assertIn(message, self.refusal(source, "msl", "--vertex=vs", "--bindings=sdl"))
        self.assertIn("no rules", self.refusal(DRAW, "wgsl", *STAGES, "--bindings=sdl"))


class SokolTest(ProgramCase):
    def test_each_stage_has_slots_of_its_own(self) -> None:
        shaders = self.reflect(DRAW, "wgsl,spirv,msl,dxbc,glsl430", *STAGES, "--bindings", "sokol")
        in_sets = "Camera 0:0 bones 1:0 bumps 1:1 sharp 1:33"
        vertex = {
            "wgsl": in_sets,
            "spirv": in_sets,
            "msl": "Camera 0:0 bones 0:8 bumps 0:1 sharp 0:1",
            "dxbc": "Camera 0:0 bones 0:0 bumps 0:1 sharp 0:1",
        }
        for target, expected in vertex.items():
            self.assertEqual(places(shaders[target, "vertex"]), expected)
        slots = dict(Camera=1, Material=2, bumps=2, albedo=3, table=4, soft=0)
        self.assertEqual(used(shaders["wgsl", "pixel"], "slot"), slots)

    def test_opengl_has_no_uniform_blocks_and_keeps_the_bits_of_integers(self) -> None:
        source = "uint4 n; float4 vs() : SV_Position { return n >> 3; }"
        self.reflect(source, "essl300", "--vertex=vs", "--bindings=sokol")
        self.assertIn("uniform vec4 Globals_vs[1];", self.text("out.vs.essl300"))
        self.assertIn("floatBitsToUint(Globals_vs[0])", self.text("out.vs.essl300"))


class OpenGlSpaceTest(ProgramCase):
    def test_later_spaces_follow_the_first(self) -> None:
        source = """
            Texture2D far : register(t1, space7), near : register(t90, space1);
            Texture2D pair[2] : register(t0, space1), plain : register(t2);
            cbuffer A : register(b0) { float4 a; }; cbuffer B : register(b0, space2) { float4 b; };
            RWByteAddressBuffer w : register(u0, space1), v : register(u0);
            ByteAddressBuffer r : register(t0, space3);
            [numthreads(1, 1, 1)] void main(uint2 i : SV_GroupID)
            {
                w.Store4(v.Load(r.Load(0)), far[i] + near[i] + plain[i] + pair[1][i] + a + b);
            }"""
        flags = ("--model=5_1", "--bindings=native")
        [shader] = self.reflect(source, "glsl450", *COMPUTE, *flags).values()
        found = re.findall(r"binding = (\d+)\).* ([A-Za-z]+)[_\[;]", self.text("out.cs.glsl450"))
        expected = dict(plain=2, pair=3, near=5, far=7, A=0, B=1, v=0, w=1, r=2)
        self.assertEqual({name: int(number) for number, name in found}, expected)
        self.assertEqual(used(shader, "binding"), expected)
        self.assertEqual((used(shader, "register")["near"], used(shader, "space")["near"]), (90, 1))
