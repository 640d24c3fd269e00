"""The header of a program, compiled as C and as C++."""

import shutil
from random import Random

from command_case import PROJECT
from test_program_bindings import COMPUTE, DISPATCH, DRAW
from test_programs import STAGES, ProgramCase

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
LANGUAGES = (("cc", "-xc", "-std=c11"), ("c++", "-xc++", "-std=c++11"))
USER = """\
#include <stdio.h>
#include "draw.h"
#include "draw.h"
#include "work.h"
REFRACT_ASSERT(draw_slot_Camera == 0 && draw_slot_albedo == 6 && sizeof(draw_Material) == 16);
REFRACT_ASSERT(draw_attribute_uv == 0 && draw_attribute_turn == 1 && draw_attribute_last == 4);
REFRACT_ASSERT(work_cs_slot_image == 0 && work_group_size_x == 1);
int main(int argc, char **argv)
{
    const refract_embedded_shader *shader = draw_shader(argv[1], argv[argc - 1]);
    if (!shader || shader->code[shader->size] || (uintptr_t)shader->code % 8)
        return 1;
    fprintf(stderr, "%s", shader->entry_point);
    for (size_t i = 0; i < shader->symbol_count; i++)
        fprintf(stderr, " %s=%u", shader->symbols[i].name, (unsigned)shader->symbols[i].binding);
    return fwrite(shader->code, 1, shader->size, fopen("code", "wb")) != shader->size;
}
"""


def random_members(random: Random, structs: list[str]) -> str:
    members = []
    for number in range(random.randint(1, 5)):
        scalar = random.choice(["float", "float", "uint", "bool", "double"])
        rows, columns = random.randint(1, 4), random.randint(1, 4)
        order = random.choice(["row_major", "column_major"])
        kinds = [scalar, f"{scalar}{columns}", f"{order} float{rows}x{columns}", *structs[-2:]]
        sizes = "".join(f"[{random.randint(1, 3)}]" for _ in range(random.choice([0, 0, 1, 2])))
        members.append(f"{random.choice(kinds)} m{number}{sizes};")
    return " ".join(members)


class HeaderTest(ProgramCase):
    def test_it_holds_the_code_and_the_constants(self) -> None:
        inputs = "float2 uv : UV, float3x3 turn : TURN, float last : LAST, uint i"
        source = DRAW.replace("uint i", inputs).replace("bones[i]", "bones[i] * uv.x")
        self.reflect(DISPATCH, "spirv,msl", *COMPUTE, "--bindings=sdl", "-Fhwork.h", "-Vnwork")
        self.reflect(source, "spirv,dxbc,essl310,msl", *STAGES, "-Fh", "draw.h", "-Vn", "draw")
        self.write("user.c", USER)
        for compiler, *language in LANGUAGES:
            self.run_command(*STRICT, *language, "user.c", program=compiler)
            program = self.folder / "a.out"
            for target, ending in (("spirv", "spv"), ("dxbc", "dxbc"), ("msl", "metal")):
                self.assertEqual(self.run_command(target, "pixel", program=program).stderr, "ps")
                self.assertEqual(self.read("code"), self.read(f"out.ps.{ending}"))
            names = self.run_command("essl310", "vertex", program=program).stderr
            self.assertEqual(names, "main in_UV0=0 Camera_vs=0 bones_vs=4 bumps_sharp_vs=5")
            self.run_command("wgsl", "pixel", status=1, program=program)

    def test_what_lies_behind_a_last_element(self) -> None:
        source = """
            struct Light { float3 where; float power; float2 cone; };
            cbuffer Block { float3x3 turn; float a; float2 list[3]; float near;
                            Light sun; int new_; };
            float4 vs() : SV_Position { return a; }"""
        self.reflect(source, "dxbc", "--vertex=vs", "-Fh", "p.h")
        members = self.text("p.h").split("struct p_Block {")[1].split("}")[0]
        self.assertEqual(
            " ".join(members.split()),
            "float turn[2][4]; float turn_last[3]; float a; float list[2][4]; float list_last[2]; "
            "float near_; uint8_t _pad92[4]; float sun_where[3]; float sun_power; "
            "float sun_cone[2]; int32_t new_; uint8_t _pad124[4];",
        )

    def test_random_buffers(self) -> None:
        """The assertions hold, every target has the same layout, and Vulkan needs no feature."""
        random = Random(1)
        structs: list[str] = []
        source, reads = "", []
        for number in range(40):
            source += f"struct S{number} {{ {random_members(random, structs)} }};\n"
            structs = [*structs, f"S{number}"] if number % 4 < 3 else []
        for first in range(0, 40, 8):
            buffers = ""
            for number in range(first, first + 8):
                buffers += f"struct W{number} {{ S{number} s; float after; }};\n"
                buffers += f"ConstantBuffer<W{number}> c{number};\n"
                buffers += f"StructuredBuffer<W{number}> t{number};\n"
                reads.append(f"c{number}.after + t{number}[1].after")
            main = f"float4 vs() : SV_Position {{ return {' + '.join(reads[first:])}; }}"
            header = ("-Fh", f"p{first}.h", "-Vn", f"p{first}")
            targets = "spirv,dxil,glsl450"
            self.reflect(source + buffers + main, targets, "--vertex=vs", "--model=6_0", *header)
            validator = shutil.which("spirv-val", path=PROJECT / "build/tools/bin") or "spirv-val"
            self.run_command("--target-env", "vulkan1.1", "out.vs.spv", program=validator)
        self.write("user.c", "".join(f'#include "p{first}.h"\n' for first in range(0, 40, 8)))
        for compiler, *language in LANGUAGES:
            self.run_command(*STRICT, *language, "-fsyntax-only", "user.c", program=compiler)

    def test_one_struct_cannot_serve_two_layouts(self) -> None:
        source = "cbuffer B { TYPE a; float b; }; float4 vs() : SV_Position { return b; }"
        flags = ("--for", "msl", "-DTYPE=float", "--for", "wgsl", "-DTYPE=float2", "-Fh", "p.h")
        messages = self.refusal(source, "msl,wgsl", "--vertex=vs", *flags)
        self.assertIn("'B', which has another layout on the target 'wgsl'", messages)

    def test_integers_that_must_be_floats_get_a_warning(self) -> None:
        self.write("p.hlsl", "int n; float4 vs() : SV_Position { return n; }")
        done = self.run_command("program", "p.hlsl", "--vertex=vs", "--target=essl100", "-Fhp.h")
        self.assertIn("must store the integers of '$Globals' as floats", done.stderr)

    def test_the_description_for_sokol(self) -> None:
        self.reflect(DRAW, "glsl430,msl,dxbc", *STAGES, "--bindings=sokol", "-Fh", "p.h")
        for line in (
            "enum { p_ps_slot_spare_sampler = 2 };",
            "desc.views[0].storage_buffer.msl_buffer_n = 8;",
            "desc.views[4].texture.sample_type = SG_IMAGESAMPLETYPE_UNFILTERABLE_FLOAT;",
            "desc.samplers[2].sampler_type = SG_SAMPLERTYPE_NONFILTERING;",
            "desc.texture_sampler_pairs[3].sampler_slot = 2;",
            'desc.texture_sampler_pairs[3].glsl_name = "table";',
            'desc.uniform_blocks[0].glsl_uniforms[0].glsl_name = "Camera_vs";',
            "desc.fragment_func.bytecode.ptr = p_shaders[5].code;",
        ):
            self.assertIn(line, self.text("p.h"))
