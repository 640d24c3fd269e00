"""`refract program`: linking, outputs and arguments. tests/shaders/programs draws with programs."""

import json
from typing import Any

from command_case import CommandCase

PAIR = """\
cbuffer Skin { float4x4 bones[2]; };
struct Output { float4 position : SV_Position; float3 normal : NORMAL; float2 uv : TEXCOORD1; };
Output vs(float4 p : POSITION, float3 n : NORMAL)
{
    Output o = {p, mul((float3x3)bones[1], n), p.xy};
    return o;
}
float4 ps(float2 uv : TEXCOORD1) : SV_Target { return uv.xyxy; }
"""
STAGES = ("--vertex", "vs", "--pixel", "ps")
TARGETS = "spirv,dxbc,dxil,glsl330,essl300,glsl-vulkan,wgsl,msl,hlsl,cpu"


class ProgramCase(CommandCase):
    def reflect(self, source: str, targets: str, *flags: str) -> dict[tuple[str, str], Any]:
        """Returns the reflection by target and stage. The code is in files named out.*."""
        self.write("p.hlsl", source)
        outputs = ("-Fo", "out", "--reflect", "out.json")
        self.run_command("program", "p.hlsl", "--target", targets, "--validate", *outputs, *flags)
        shaders = json.loads(self.read("out.json"))["shaders"]
        return {(shader["target"], shader["stage"]): shader for shader in shaders}

    def refusal(self, source: str, targets: str, *flags: str) -> str:
        self.write("p.hlsl", source)
        return self.errors("program", "p.hlsl", "--target", targets, "-Fo", "out", *flags)


class LinkTest(ProgramCase):
    def test_an_unread_output_goes_with_all_that_only_it_needs(self) -> None:
        shaders = self.reflect(PAIR, TARGETS, *STAGES)
        for target in TARGETS.split(","):
            with self.subTest(target):
                [vertex] = shaders[target, "vertex"]["entry_points"]
                [pixel] = shaders[target, "pixel"]["entry_points"]
                self.assertEqual([each["name"] for each in vertex["outputs"]], ["position", "uv"])
                self.assertEqual([each["used"] for each in vertex["inputs"]], [True, False])
                self.assertFalse(shaders[target, "vertex"]["resources"][0]["used"])
                places = [
                    (uv["semantic"], uv.get("location"), uv.get("component"))
                    for uv in (vertex["outputs"][-1], pixel["inputs"][-1])
                ]
                self.assertEqual(places[0], places[1])

    def test_mismatches_name_both_places(self) -> None:
        cases = {
            "float2 uv : TEXCOORD0": ("does not write the input 'uv' (TEXCOORD0)", "3:8"),
            "float3 uv : TEXCOORD1": ("3 components, but the vertex shader writes only 2", "2:79"),
            "int2 uv : TEXCOORD1": ("has integers, but its source has floats", "2:79"),
        }
        for declaration, (message, other_place) in cases.items():
            source = PAIR.replace("ps(float2 uv : TEXCOORD1", f"ps({declaration}")
            source = source.replace("uv.xyxy", "dot(uv, 1)")
            for target in ("spirv", "dxbc", "essl300"):
                with self.subTest(f"{declaration} on {target}"):
                    lines = self.refusal(source, target, *STAGES).splitlines()
                    self.assertRegex(lines[0], "^p.hlsl:8:..: error: ")
                    self.assertIn(message, lines[0])
                    self.assertRegex(lines[3], f"^p.hlsl:{other_place}: note: the vertex shader")
                    self.assertEqual(list(self.folder.glob("out*")), [])

    def test_one_output_has_one_interpolation(self) -> None:
        source = """
            float4 vs(out float a[2] : A) : SV_Position { a[0] = a[1] = 1; return 0; }
            float4 ps(float a : A0, nointerpolation float b : A1) : SV_Target { return a + b; }"""
        self.assertIn("'b' (A1) is interpolated otherwise", self.refusal(source, "wgsl", *STAGES))

    def test_a_narrower_input_can_be_evaluated(self) -> None:
        source = PAIR.replace("ps(float2", "ps(float").replace(
            "uv.xyxy", "EvaluateAttributeCentroid(uv)"
        )
        self.reflect(source, "glsl450", *STAGES)
        self.assertRegex(self.text("out.ps.glsl450"), r"interpolateAtCentroid\(in_TEXCOORD1\.")

    def test_direct3d9_keeps_its_fog(self) -> None:
        source = """
            float4 vs(out float f : FOG, out float2 a : TEXCOORD0, out float2 b : TEXCOORD1)
                : POSITION { f = 1; a = 2; b = 3; return 0; }
            float4 ps(float4 b : TEXCOORD1) : COLOR { return b.y; }"""
        shaders = self.reflect(source, "d3d9", *STAGES, "--bindings", "native", "--model", "2_0")
        [vertex] = shaders["d3d9", "vertex"]["entry_points"]
        self.assertCountEqual([each["name"] for each in vertex["outputs"]], ["vs", "f", "b"])


class ParseTest(ProgramCase):
    def test_the_source_is_parsed_once(self) -> None:
        # A second parse would see other places, and so give its warning again.
        self.write("p.hlsl", "static float2 cut = float3(1, 2, 3);\n" + PAIR)
        for targets, model in ((TARGETS, "5_0"), ("dxil,spirv,msl", "6_0")):
            done = self.run_command(
                "program", "p.hlsl", *STAGES, "--target", targets, "--model", model, "-Fo", "out"
            )
            self.assertEqual(done.stderr.count("warning"), 1, done.stderr)

    def test_macros_still_tell_targets_and_stages_apart(self) -> None:
        source = """
            #ifdef __spirv__
            #define BASE 700
            #endif
            static const float number = BASE + __SHADER_TARGET_STAGE;
            float4 vs() : SV_Position { return number; }
            float4 ps() : SV_Target { return number; }"""
        flags = ("--model", "6_0", "--for", "wgsl", "-DBASE=800", "--for", "msl", "-D BASE=900")
        self.reflect(source, "wgsl,glsl-vulkan,msl", *STAGES, *flags)
        for ending, base in (("glsl-vulkan", 700), ("wgsl", 800), ("metal", 900)):
            self.assertIn(f"{base + 1}.0", self.text(f"out.vs.{ending}"))
            self.assertIn(f"{base}.0", self.text(f"out.ps.{ending}"))

    def test_a_lone_stage_is_what_a_plain_compile_gives(self) -> None:
        source = """
            RWStructuredBuffer<float4> data; Texture2D t; float gain;
            [numthreads(4, 2, 1)] void main(uint i : SV_GroupIndex) { data[i] = t[i.xx] * gain; }"""
        endings = {"dxbc": "dxbc", "dxil": "dxil", "glsl450": "glsl450", "msl": "metal"}
        shaders = self.reflect(source, ",".join(endings), "--compute", "main")
        for target, ending in endings.items():
            plain = self.compile("p.hlsl", "-Tcs_5_0", "--target", target, "--bindings", "dense")
            self.assertEqual(self.read(f"out.cs.{ending}"), plain, target)
            [entry] = shaders[target, "compute"]["entry_points"]
            self.assertEqual(entry["group_size"], [4, 2, 1])

    def test_an_error_names_its_target(self) -> None:
        source = "RWBuffer<uint> b; [numthreads(1, 1, 1)] void main() { b[0] = 1; }"
        messages = self.refusal(source, "spirv,glsl330", "--compute", "main")
        self.assertIn("note: in the compute shader for the target 'glsl330'", messages)


class ArgumentTest(ProgramCase):
    def test_outputs(self) -> None:
        self.write("ps.hlsl", '#include "a.hlsl"')
        self.write("vs.hlsl", "float4 f(out float4 c : COLOR) : SV_Position { return c = 1; }")
        stages = ("--vertex", "vs.hlsl:f", "--pixel", "ps.hlsl", "--target", "spirv,essl300")
        self.run_command("program", *stages, "-Fo", "o", "-Fc", "l", "-MD")
        names = {f"{stage}.{ending}" for stage in ("vs", "ps") for ending in ("spv", "essl300")}
        self.assertEqual(
            {path.name for path in self.folder.glob("[ol].*")},
            {f"o.{name}" for name in names} | {f"l.{name}.txt" for name in names} | {"o.d"},
        )
        self.assertEqual(self.text("o.d").split()[0], "o.vs.spv:")
        self.assertEqual(self.text("o.d").split()[1::2], ["vs.hlsl", "ps.hlsl", "a.hlsl"])
        self.assertIn("OpEntryPoint Fragment", self.run_command("program", *stages).stdout)

    def test_batch_lines(self) -> None:
        self.write("p.hlsl", PAIR.replace("uv.xyxy", "uv.xyxy * N"))
        line = f"program p.hlsl {' '.join(STAGES)} --target spirv,msl -D N={{3,4}} -Fo n{{N}}\n"
        self.write("jobs", line)
        self.run_command("batch", "jobs")
        self.reflect(self.text("p.hlsl"), "spirv,msl", *STAGES, "-DN=4")
        for name in ("vs.spv", "ps.spv", "vs.metal", "ps.metal"):
            self.assertEqual(self.read(f"n4.{name}"), self.read(f"out.{name}"))
        self.assertNotEqual(self.read("n3.ps.spv"), self.read("n4.ps.spv"))
        self.write("jobs", line + "a.hlsl -Tps_5_0 -Fo n3.ps.metal\n")
        self.assertIn("clashes with job 1", self.errors("batch", "jobs"))

    def test_mistakes(self) -> None:
        cases = {
            "--pixel ps": "needs either --vertex",
            "--vertex vs --compute vs": "needs either --vertex",
            "--vertex vs --hull vs": "need each other",
            "--vertex vs -T vs_5_0": "takes --model",
            "--vertex vs --model 7_7": "unknown profile 'vs_7_7'",
            "--vertex vs --model 6_0": "DXBC is for models",
            "--vertex vs --target spirv,metal": "unknown target 'metal'",
            "--vertex vs --target msl,msl": "named twice",
            "--vertex vs --target d3d9": "needs --bindings native",
            "--vertex vs --for msl -O0": "not among the program's targets",
            "--vertex vs --for dxbc -Fox": "--for cannot name",
            "--vertex vs --for dxbc -P": "do not apply to a program",
            "--vertex vs --bindings tight": "takes native, dense, sdl or sokol",
            "--vertex vs -fvk-t-shift 1 0": "needs --bindings native",
            "--vertex none.hlsl": "cannot read the input file 'none.hlsl'",
            "--vertex vs --pixel none": "'none'",
            "--vertex vs -Fh p.hlsl": "p.hlsl",
        }
        for flags, message in cases.items():
            with self.subTest(flags):
                self.assertIn(message, self.refusal(PAIR, "dxbc", *flags.split()))
        self.assertIn("needs its targets", self.errors("program", "p.hlsl", *STAGES))
        self.assertIn("no input file", self.errors("program", *STAGES, "-spirv"))
        self.assertIn("belong to 'refract program'", self.errors("-Tvs_5_0", "p.hlsl", *STAGES))
