"""GLSL as the input: how the language and stage are found, and glslc's flags."""

import json
import re
import unittest

from command_case import CommandCase

SPIRV_MAGIC = b"\x03\x02\x23\x07"
SHADER = """\
#version 450
#include "gain.glsl"
layout(binding = 3) buffer Data { uint count; vec4 values[]; };
layout(location = 0) out vec4 shade;
void main() { shade = values[count] * GAIN; }
"""


class GlslInputTest(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("gain.glsl", "#define GAIN 2\n")
        for name in ("a.frag", "a.frag.glsl", "a.txt"):
            self.write(name, SHADER)

    def test_the_ending_or_a_flag_gives_the_stage(self) -> None:
        code = self.compile("a.frag")
        self.assertEqual(code[:4], SPIRV_MAGIC)
        self.assertEqual(self.compile("a.frag.glsl"), code)
        self.assertEqual(self.compile("--lang", "glsl", "--stage", "frag", "a.txt"), code)
        self.assertEqual(self.compile("-fshader-stage=fragment", "a.txt"), code)
        self.assertIn("tells no stage", self.errors("--lang", "glsl", "a.txt"))

    def test_other_languages(self) -> None:
        self.assertIn("refract mix", self.errors("--lang", "sdsl", "-T", "ps_5_0", "a.hlsl"))
        self.assertIn("not 'metal'", self.errors("--lang", "metal", "a.frag"))

    def test_glslc_flags(self) -> None:
        self.run_command("-c", "-O", "-g", "--target-env=vulkan1.2", "-MD", "a.frag")
        self.assertEqual(self.read("a.frag.spv")[:8], SPIRV_MAGIC + b"\x00\x05\x01\x00")
        self.assertIn("gain.glsl", self.text("a.frag.spv.d"))
        self.run_command("-c", "a.frag", "-o", "named.spv")
        self.assertEqual(self.read("named.spv"), self.compile("a.frag"))

    def test_preprocessed_text_compiles_alike(self) -> None:
        self.run_command("-P", "-Fi", "b.frag", "a.frag")
        self.assertEqual(self.compile("b.frag"), self.compile("a.frag"))

    def test_a_specialization_constant_sizes_a_shared_array(self) -> None:
        self.write(
            "a.comp",
            "#version 450\n"
            "layout(constant_id = 1) const int N = 2;\n"
            "shared uint cells[N];\n"
            "void main() { cells[5] = cells.length(); }\n",
        )
        listing = self.run_command("-WX", "a.comp").stdout
        constant = re.search(r"(%\w+) = OpSpecConstant ", listing)
        self.assertRegex(listing, rf"OpTypeArray %\w+ {constant and constant[1]}\n")

    def test_reflection_names_the_block(self) -> None:
        self.compile("a.frag", "--reflect", "a.json")
        self.assertIn('"Data"', json.dumps(json.loads(self.text("a.json"))))


if __name__ == "__main__":
    unittest.main()
