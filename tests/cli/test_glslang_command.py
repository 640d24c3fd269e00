"""Under glslang's names the command takes glslang's flags."""

import re
import struct
import subprocess

from command_case import BUILD, REFRACT, CommandCase

OURS = BUILD / "glslang" / "glslangValidator"
GLSL = """\
#version 450
layout(binding = 3) uniform Unused { float never; };
layout(location = 0) out vec4 shade;
#ifndef VULKAN
#error not for Vulkan
#endif
void main() { shade = vec4(GAIN); }
"""
HLSL = """\
cbuffer Tint : register(b1) { float4 tint; };
Texture2D luma : register(t0);
Texture2D chroma : register(t1, space2);
SamplerState smooth : register(s0);
RWTexture2D<float4> sink : register(u4);
float4 shade(float2 uv : TEXCOORD) : SV_Target
{
    sink[int2(uv)] = tint;
    return luma.Sample(smooth, uv) + chroma.Sample(smooth, uv);
}
"""


class GlslangCommandTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.frag", GLSL)
        self.write("b.hlsl", HLSL)

    def glslang(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.run_command(*arguments, program=OURS, status=status)

    def listing(self, name: str) -> str:
        self.run_command("--target-env", "vulkan1.3", name, program="spirv-val")
        return self.run_command(name, program="spirv-dis").stdout

    def bindings(self, name: str) -> list[tuple[int, int]]:
        listing = self.listing(name)
        sets = dict(re.findall(r"(%\w+) DescriptorSet (\d+)", listing))
        found = re.findall(r"(%\w+) Binding (\d+)", listing)
        return sorted((int(sets[variable]), int(binding)) for variable, binding in found)

    def test_the_stage_names_the_output(self) -> None:
        self.glslang("-V", "-DGAIN=2", "a.frag")
        self.assertEqual(self.bindings("frag.spv"), [(0, 3)])
        self.run_command("-V", "--D", "GAIN=2", "-Os", "a.frag", "-o", "small.spv",
                         program=OURS.with_name("glslang"))
        self.assertEqual(self.bindings("small.spv"), [])

    def test_without_a_client_it_only_checks(self) -> None:
        self.assertIn("not for Vulkan", self.glslang("a.frag", status=1).stderr)
        self.write("c.vert", "#version 120\nvoid main() { gl_Position = vec4(1); }\n")
        self.assertEqual(self.glslang("c.vert").stdout, "")
        self.assertFalse((self.folder / "vert.spv").exists())
        self.assertIn("-o needs -V", self.glslang("c.vert", "-o", "c.spv", status=1).stderr)

    def test_environments(self) -> None:
        for names, minor in (("vulkan1.2",), 5), (("spirv1.4", "vulkan1.1"), 4):
            flags = [word for name in names for word in ("--target-env", name)]
            self.glslang(*flags, "-DGAIN=1", "a.frag")
            self.assertEqual(self.read("frag.spv")[5], minor)

    def test_text_outputs(self) -> None:
        self.assertIn("vec4(7)", self.glslang("-V", "-E", "-DGAIN=7", "a.frag").stdout)
        self.assertIn("OpEntryPoint", self.glslang("-H", "-DGAIN=1", "a.frag").stdout)
        self.glslang("-V", "-DGAIN=1", "a.frag", "--vn", "code", "-o", "a.h", "--depfile", "a.d")
        self.glslang("-V", "-DGAIN=1", "a.frag", "-x", "-o", "a.inc")
        self.assertIn("const uint32_t code[] = {", self.text("a.h"))
        self.assertEqual(self.text("a.d"), "a.h: a.frag\n")
        self.assertNotIn("{", self.text("a.inc"))
        for name in ("a.h", "a.inc"):
            words = [int(word, 16) for word in re.findall(r"0x\w+", self.text(name))]
            self.assertEqual(struct.pack(f"<{len(words)}I", *words), self.read("frag.spv"))

    def test_standard_input(self) -> None:
        expected = self.compile("-DGAIN=1", "a.frag")
        for command in ([str(OURS), "-O"], [str(REFRACT)], [str(REFRACT), "--glslang", "-O"]):
            subprocess.run([*command, "--stdin", "-S", "frag", "-V", "-DGAIN=1"], cwd=self.folder,
                           input=(GLSL + " " * 200000).encode(), check=True)
            self.assertEqual(self.read("frag.spv"), expected)
            (self.folder / "frag.spv").unlink()

    def test_hlsl_with_shifts(self) -> None:
        flags = ("-V -S frag -e main --sep shade --hlsl-iomap --scb 10 --stb frag 20 --ssb 30 "
                 "--suavb vert 50 --stb frag 40 2 b.hlsl")
        self.glslang(*flags.split())
        self.assertEqual(self.bindings("frag.spv"), [(0, 4), (0, 11), (0, 20), (0, 30), (2, 41)])
        self.assertRegex(self.listing("frag.spv"), 'OpEntryPoint Fragment %\\w+ "main"')

    def test_textures_that_bring_their_samplers(self) -> None:
        self.write("b.txt", HLSL)
        flags = "-D -e shade -S frag --target-env vulkan1.0 --auto-sampled-textures b.txt"
        self.assertEqual(self.glslang(*flags.split()).stderr, "")
        self.assertEqual(self.bindings("frag.spv"), [(0, 0), (0, 1), (0, 4), (2, 1)])
        self.assertNotRegex(self.listing("frag.spv"), r"OpTypeSampler\b|OpSampledImage")

    def test_samplers_of_direct3d9(self) -> None:
        self.write("c.frag.hlsl", "sampler2D s : register(s2);\n"
                   "float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv); }\n")
        self.glslang("-V", "--hlsl-dx9-compatible", "-e", "main", "c.frag.hlsl")
        self.assertEqual(self.bindings("frag.spv"), [(0, 2)])

    def test_layout_qualifiers_in_hlsl(self) -> None:
        source = """
        struct Pushed { float gain; };
        @PUSH ConstantBuffer<Pushed> pushed;
        @BUFFER cbuffer Tint { float4 tint; };
        @CONSTANT const float bias = 2;
        float4 main(@INPUT float4 c : COLOR) : SV_Target { return c * tint * pushed.gain + bias; }
        """
        for name, spellings in {
            "PUSH": ("layout(push_constant)", "[[vk::push_constant]]"),
            "BUFFER": ("layout(set = 1, binding = 2 + 3)", "[[vk::binding(5, 1)]]"),
            "CONSTANT": ("layout(constant_id = 7)", "[[vk::constant_id(7)]]"),
            "INPUT": ("layout(location = 3)", "[[vk::location(3)]]"),
        }.items():
            source = source.replace(f"@{name}", "SPELL(({}), ({}))".format(*spellings))
        macros = "#define OPEN(...) __VA_ARGS__\n"
        macros += "#define SPELL(first, second) OPEN WHICH(first, second)\n"
        objects = []
        for which in ("first", "second"):
            self.write("c.frag.hlsl", macros.replace("WHICH(first, second)", which) + source)
            objects.append(self.compile("-V", "c.frag.hlsl"))
        self.assertEqual(*objects)

    def test_what_is_missing_is_named(self) -> None:
        for flags, message in (
            ("-G a.frag", "SPIR-V for OpenGL"),
            ("-V -q a.frag", "flag -q"),
            ("-V a.frag a.frag", "several inputs"),
            ("-V --stb 3 a.frag", "bindings and offsets in GLSL"),
            ("-V -S frag --stb 3 b.hlsl", "without --hlsl-iomap"),
            ("-V a.frag -o", "needs a value"),
        ):
            self.assertIn(message, self.glslang(*flags.split(), status=1).stderr)
